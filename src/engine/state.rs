//! Everything about a game that play changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Name;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    BrokenCells, CELL, Camera, Destination, Entity, Input, Level, SlotValue, Spawn, Start, StoppedBy, Variables, Zone,
    cell_at,
};
use crate::geometry::{DVec2, IRect, IVec2, Rect, dvec2};

/// How many cells away a place is looked for when an entity is put inside a wall.
const FREE_SPOT_REACH: i32 = 12;

/// An entity with the memory of its traits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Actor {
    /// What all traits share.
    pub entity: Entity,
    /// The traits' own numbers, one trait after another.
    #[serde(with = "super::serialization::memory")]
    pub memory: SmallVec<f64, 4>,
}

/// How a game ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    /// The level is won.
    Won,
    /// The player died and does not come back.
    Died,
    /// The player left for another map: by a door, over an edge, or to respawn at a checkpoint there.
    Left(Arc<Destination>),
}

/// What the player takes along from map to map.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Belongings {
    /// Points.
    pub score: i64,
    /// How many there are of each item.
    pub items: Arc<BTreeMap<Name, i32>>,
    /// The game's variables.
    pub variables: Variables,
}

impl Belongings {
    /// How many of an item the player has.
    pub fn count(&self, item: &str) -> i32 {
        self.items.get(item).copied().unwrap_or(0)
    }

    /// Adds to the count of an item, or takes from it.
    pub fn add(&mut self, item: &str, count: i32) {
        let total = self.count(item).saturating_add(count);
        let items = Arc::make_mut(&mut self.items);
        if total > 0 {
            items.insert(item.into(), total)
        } else {
            items.remove(item)
        };
    }
}

/// A game at one tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// The number of ticks played on this map.
    pub tick: u32,
    /// The entities, by id.
    pub actors: Vec<Actor>,
    /// The id of the player, or 0.
    pub player_id: u32,
    /// Score, items and variables.
    pub belongings: Belongings,
    /// The breakable cells that are gone.
    pub broken: BrokenCells,
    /// Where the player's feet are put after a death, once a checkpoint is reached.
    pub checkpoint: Option<DVec2>,
    /// The last checkpoint on another map. It applies while `checkpoint` is `None`.
    pub remote_checkpoint: Option<Arc<Destination>>,
    /// How often the player has died.
    pub deaths: u32,
    /// How many enemies are dead and gone.
    pub defeated: u32,
    /// The line of text on show, and the tick until which it stays.
    pub message: Option<(Name, u32)>,
    /// The name of the music that should be playing.
    pub music: Name,
    /// What is in view.
    pub camera: Camera,
    /// Set once the game is over, after which [`step`](super::step) changes nothing.
    pub outcome: Option<Outcome>,
    /// The error of the script or rule that has stopped the game. The outcome is then [`Outcome::Died`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Arc<super::ScriptError>>,
    /// The input of the last tick.
    pub last_input: Input,
    /// The zones' own numbers.
    #[serde(with = "super::serialization::memory")]
    pub zone_memory: Vec<f64>,
    /// The ids of the zones that the player is in.
    #[serde(with = "super::serialization::ids")]
    pub(super) inside: SmallVec<u32, 4>,
    /// The player as it began, for coming back.
    pub(super) player_spawn: Option<Spawn>,
    pub(super) next_id: u32,
    pub(super) seed: u64,
}

impl State {
    /// The first state of a level. With no player among its entities, one of the first player kind is put at the
    /// start point or in a start zone; with neither there is none.
    pub fn new(level: &Level, start: &Start) -> Self {
        let mut state = Self {
            tick: 0,
            actors: level.spawns.iter().map(|&spawn| level.actor(spawn)).collect(),
            player_id: 0,
            belongings: Belongings::default(),
            broken: BrokenCells::default(),
            checkpoint: None,
            remote_checkpoint: None,
            deaths: 0,
            defeated: 0,
            message: None,
            music: Name::default(),
            camera: Camera::default(),
            outcome: None,
            error: None,
            last_input: Input::default(),
            zone_memory: vec![0.0; level.zone_memory],
            inside: SmallVec::new(),
            player_spawn: None,
            next_id: Entity::FIRST_SPAWNED_ID,
            seed: 0,
        };
        state.begin_visit(level, start);
        state
    }

    /// A door that the player is put on stays shut until the player has left it.
    pub(super) fn disarm_doors(&mut self, level: &Level, player: &Entity) {
        let doors = level.zones_holding(player).into_iter().filter(|zone| zone.door().is_some());
        self.inside = doors.map(|zone| zone.id).collect();
    }

    /// Moves an entity that is inside a wall to the nearest cell where it fits.
    pub(super) fn move_out_of_walls(&self, level: &Level, entity: &mut Entity) {
        if entity.stopped_by != StoppedBy::Nothing
            && let Some(feet) = self.find_free_position(level, entity, FREE_SPOT_REACH)
            && feet != entity.feet()
        {
            entity.place(feet);
        }
    }

    /// Returns the feet of `entity` if it fits there, or else the nearest cell within `reach` cells where it does.
    pub(crate) fn find_free_position(&self, level: &Level, entity: &Entity, reach: i32) -> Option<DVec2> {
        let fits = |feet: DVec2| {
            level.terrain.is_free(Rect::new(feet - entity.size * dvec2(0.5, 1.0), entity.size), &self.broken)
        };
        let from = entity.feet();
        if fits(from) {
            return Some(from);
        }
        let around = IRect::new(cell_at(entity.center()), IVec2::ONE).grown(reach).intersection(level.terrain.bounds());
        let spots = around.cells().map(|cell| (cell.as_dvec2() + dvec2(0.5, 1.0)) * CELL).filter(|&feet| fits(feet));
        spots.min_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)))
    }

    /// All entities, by id.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = &Entity> + Clone {
        self.actors.iter().map(|actor| &actor.entity)
    }

    pub(super) fn index_of(&self, id: u32) -> Option<usize> {
        self.actors.binary_search_by_key(&id, |actor| actor.entity.id).ok()
    }

    /// The entity with this id.
    pub fn entity(&self, id: u32) -> Option<&Entity> {
        self.index_of(id).map(|index| &self.actors[index].entity)
    }

    /// A zone's share of [`Self::zone_memory`].
    pub fn memory_of(&self, zone: &Zone) -> &[f64] {
        &self.zone_memory[zone.traits.memory()]
    }

    /// Returns the state of a zone's traits, slot by slot.
    pub fn iter_zone_slots<'a>(&'a self, zone: &'a Zone) -> impl Iterator<Item = SlotValue<'a>> {
        zone.traits.iter_slots(&self.zone_memory, |behavior| behavior.state_slots())
    }

    /// Returns where the player's feet are put after a death on this map.
    pub fn get_respawn_point(&self) -> Option<DVec2> {
        self.checkpoint.or(self.player_spawn.map(|spawn| spawn.feet))
    }

    /// The player, alive or not.
    pub fn player(&self) -> Option<&Entity> {
        self.entity(self.player_id)
    }
}
