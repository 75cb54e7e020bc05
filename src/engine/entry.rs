//! Entering a map: what the player brings, where it is put, and what a map that was visited before resets.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Actor, Belongings, Camera, Destination, Entity, Input, Level, Passage, Role, Spawn, State, Tags, Trait, ZoneTrait,
};
use crate::Name;
use crate::geometry::{DVec2, dvec2};

/// Seconds for which a respawned player cannot be hurt.
pub(super) const RESPAWN_INVULNERABILITY_SECONDS: f32 = 1.5;

/// How a game begins, or how it continues on another map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// Where the player's feet are, instead of where the level has them.
    pub at: Option<DVec2>,
    /// The door, edge or respawn that the player came by.
    pub arrival: Option<Arc<Destination>>,
    /// What the player brings.
    pub belongings: Belongings,
    /// The kind that the player was on the previous map. A map without a player object continues with it.
    pub kind: Option<Name>,
    /// The player's health on the previous map.
    pub health: Option<f32>,
    /// How often the player has died so far.
    pub deaths: u32,
    /// The last checkpoint, as a [`Passage::Respawn`]. Its `map` is empty if it is on the map that is entered.
    pub checkpoint: Option<Arc<Destination>>,
    /// What continues unchanged when `arrival` is a [`Passage::Edge`].
    pub crossing: Option<Arc<Crossing>>,
}

/// The state that crosses an edge, in the coordinates of the previous map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crossing {
    /// The player with the state of its traits.
    pub player: Actor,
    /// The centre of the view, from which the camera slides.
    pub camera_center: DVec2,
    /// The input of the last tick, so that a held button is not pressed again.
    pub last_input: Input,
    /// The music that is playing.
    pub music: Name,
}

impl Start {
    /// How the game goes on in another map, after `state` has left for `destination`. `kind` and `checkpoint` stay
    /// unset, because they depend on the map; a [`Transition`](crate::playthrough::Transition) has them.
    pub fn through(destination: &Destination, state: &State) -> Self {
        let player = state.index_of(state.player_id).map(|index| &state.actors[index]);
        let player = player.filter(|player| player.entity.is_alive());
        let facing = destination.facing.or(player.map(|player| player.entity.facing));
        let crossing = player.filter(|_| matches!(destination.passage, Passage::Edge { .. })).map(|player| Crossing {
            player: player.clone(),
            camera_center: state.camera.center,
            last_input: state.last_input,
            music: state.music.clone(),
        });
        Self {
            arrival: Some(Arc::new(Destination { facing, ..destination.clone() })),
            belongings: state.belongings.clone(),
            health: player.map(|player| player.entity.health),
            deaths: state.deaths,
            crossing: crossing.map(Arc::new),
            ..Self::default()
        }
    }

    fn get_passage(&self) -> Passage {
        self.arrival.as_ref().map(|arrival| arrival.passage).unwrap_or_default()
    }

    /// Returns `crossing`, with the scale and offset that convert its coordinates.
    fn get_crossing(&self) -> Option<(&Crossing, DVec2, DVec2)> {
        let Passage::Edge { scale, offset } = self.get_passage() else { return None };
        Some((self.crossing.as_deref()?, scale, offset))
    }
}

/// Returns the archetype of a player without an object: that of `kind`, or else of the first player kind.
fn find_player_archetype(level: &Level, kind: Option<&Name>) -> Option<u32> {
    let is_player = |index: &u32| level.prototype(*index).tags.has(Tags::PLAYER);
    let indices = 0..level.archetypes.len() as u32;
    let mut of_kind = indices.clone().filter(|&index| Some(&level.archetypes[index as usize].kind) == kind);
    of_kind.find(is_player).or_else(|| indices.into_iter().find(is_player))
}

/// Continues the motion of `previous`, the player on the neighbouring map, in `player`.
fn continue_motion(player: &mut Actor, previous: &Actor, is_same_kind: bool, convert: impl Fn(DVec2) -> DVec2) {
    let Entity { id, archetype, size, health, .. } = player.entity;
    if is_same_kind && player.memory.len() == previous.memory.len() {
        player.entity = Entity { id, archetype, size, health, riding: 0, ..previous.entity };
        player.memory = previous.memory.clone();
    }
    let (entity, previous) = (&mut player.entity, &previous.entity);
    entity.velocity = previous.velocity;
    entity.drift = previous.drift;
    entity.on_ground = previous.on_ground;
    entity.position = convert(previous.feet()) - size * dvec2(0.5, 1.0);
    entity.previous = entity.position;
}

impl State {
    /// Returns this state, in which the player left `level`, with the player entering again by `start`. Entities,
    /// zones and broken cells are as they were left, unless the level or their kinds reset.
    pub fn reenter(&self, level: &Level, start: &Start) -> Self {
        if level.world.reset_on_entry {
            return Self::new(level, start);
        }
        let resetting: Vec<bool> =
            level.archetypes.iter().map(|archetype| archetype.traits.iter().any(Trait::resets_on_entry)).collect();
        let is_reset = |id: u32, archetype: u32| id == self.player_id || resetting[archetype as usize];
        let resets_zone =
            |id: u32| level.zone(id).is_some_and(|zone| zone.traits.iter().any(ZoneTrait::resets_on_entry));
        let mut state = self.clone();
        state.actors.retain(|Actor { entity, .. }| {
            let is_transient = entity.tags.has(Tags::PROJECTILE) && entity.id >= Entity::FIRST_SPAWNED_ID;
            !is_reset(entity.id, entity.archetype) && !is_transient && !resets_zone(entity.spawner_id)
        });
        let spawns = level.spawns.iter().filter(|spawn| is_reset(spawn.id, spawn.archetype));
        let missing: Vec<_> = spawns.filter(|spawn| state.index_of(spawn.id).is_none()).collect();
        state.actors.extend(missing.into_iter().map(|&spawn| level.actor(spawn)));
        state.actors.sort_by_key(|actor| actor.entity.id);
        for zone in level.zones().iter().filter(|zone| resets_zone(zone.id)) {
            state.zone_memory[zone.traits.memory()].fill(0.0);
        }
        state.begin_visit(level, start);
        state
    }

    /// Sets everything that comes from `start`: the player, its belongings and checkpoint, and the camera.
    pub(super) fn begin_visit(&mut self, level: &Level, start: &Start) {
        let crossing = start.get_crossing();
        self.belongings = start.belongings.clone();
        self.deaths = start.deaths;
        self.remote_checkpoint = start.checkpoint.clone();
        self.checkpoint = self.remote_checkpoint.take_if(|last| last.map.is_empty()).and_then(|last| last.get_feet());
        self.message = None;
        self.outcome = None;
        self.music = crossing.map(|(crossing, ..)| crossing.music.clone()).unwrap_or_default();
        self.last_input = crossing.map(|(crossing, ..)| crossing.last_input).unwrap_or_default();
        self.inside.clear();
        self.player_id = 0;
        self.player_spawn = None;
        self.add_player(level, start);
        self.camera = Camera::cut(
            level,
            self.player(),
            &self.belongings,
            start.arrival.as_ref().and_then(|arrival| arrival.camera),
        );
        if let Some((crossing, scale, offset)) = crossing {
            self.camera.slide_from(crossing.camera_center * scale + offset);
        }
    }

    fn add_player(&mut self, level: &Level, start: &Start) {
        let placed_index = self.actors.iter().position(|actor| actor.entity.tags.has(Tags::PLAYER));
        let create_player = || {
            let archetype = find_player_archetype(level, start.kind.as_ref())?;
            Some(level.actor(Spawn { id: self.next_id, archetype, feet: DVec2::ZERO }))
        };
        let Some(mut player) = placed_index.map(|index| self.actors[index].clone()).or_else(create_player) else {
            return;
        };
        let is_same_kind = start.kind.as_ref().is_none_or(|kind| *kind == level.archetype(&player.entity).kind);
        if let Some(health) = start.health.filter(|_| is_same_kind && !level.world.heal_on_entry) {
            // Only a player object limits the health. Without one, the previous map's player continues.
            player.entity.health = if placed_index.is_some() { health.min(player.entity.health) } else { health };
        }
        if let Some((crossing, scale, offset)) = start.get_crossing() {
            continue_motion(&mut player, &crossing.player, is_same_kind, |point| point * scale + offset);
            self.back_out_of_obstacles(level, &mut player.entity);
        } else if !self.position_player(level, start, &mut player.entity, placed_index.is_some()) {
            return;
        }
        let entity = &mut player.entity;
        if matches!(start.get_passage(), Passage::Respawn { .. }) {
            entity.safe_until = RESPAWN_INVULNERABILITY_SECONDS;
        }
        if start.at.is_some() || start.arrival.is_some() {
            entity.facing = start.arrival.as_ref().and_then(|arrival| arrival.facing).unwrap_or(entity.facing);
            self.disarm_doors(level, entity);
        }
        self.player_id = entity.id;
        self.player_spawn = Some(Spawn { id: entity.id, archetype: entity.archetype, feet: entity.feet() });
        match placed_index {
            Some(index) => self.actors[index] = player,
            None => {
                self.next_id = self.next_id.saturating_add(1);
                self.actors.push(player);
            }
        }
    }

    /// Moves `player` to where `start` or a start zone says. Returns `false` if it has no position at all.
    fn position_player(&self, level: &Level, start: &Start, player: &mut Entity, has_object: bool) -> bool {
        let find_start_zone = || {
            let zone = level.zones().iter().find(|zone| zone.is(Role::Start)).filter(|_| !has_object)?;
            Some(level.standing_point(zone.area, player.size))
        };
        let arrival =
            start.arrival.as_ref().and_then(|arrival| arrival.get_feet().or(level.arrival(arrival, player.size)));
        let Some(feet) = start.at.or(arrival).or_else(find_start_zone) else { return has_object };
        player.place(feet);
        self.move_out_of_walls(level, player);
        true
    }
}
