//! The static description of a game: its maps, and what each object in them can do.

mod actions;
mod classification;
mod grid;
mod ledges;
mod movement;
mod ranges;
mod trait_source;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::actions::{Action, ActionEffect, Depletion, ObjectModel, is_spawned_item};
use self::classification::{Classification, Classifier};
pub use self::grid::{CellFlags, CellGrid, Opening};
pub use self::ledges::RegionId;
use self::ledges::Regions;
pub use self::movement::Movement;
use crate::Name;
use crate::engine::{Destination, Entity, Neighbor, Start, State};
use crate::geometry::DVec2;
use crate::playtest::Solver;
use crate::project::{Result, Stage, StageCache, Workspace, files};

/// An index into [`GameModel::maps`].
pub type MapIndex = usize;

/// One map of a game.
pub struct MapModel {
    pub stage: Arc<Stage>,
    pub solver: Solver,
    /// The state of the map before its first visit. It has a player even if the map does not place one.
    pub initial_state: State,
    pub movement: Movement,
    /// The height of the highest bounce, in px.
    max_bounce: f64,
    /// The entities and zones that affect routes.
    pub objects: Vec<ObjectModel>,
    pub actions: Vec<Action>,
    /// Whether a script or a custom trait may do anything while the player is in this map.
    pub has_unknown_effects: bool,
    grid: OnceLock<Option<CellGrid>>,
    regions: OnceLock<Regions>,
}

impl MapModel {
    pub fn new(stage: Arc<Stage>) -> Self {
        let start = Start { at: Some(stage.level.bounds.center()), ..Start::default() };
        let initial_state = State::new(&stage.level, &start);
        let Classification { movement, max_bounce, objects, actions } =
            Classifier::classify_map(&stage, &initial_state);
        let solver = Solver::new(stage.level.clone());
        let (grid, regions) = Default::default();
        let has_unknown_effects = actions.iter().any(|action| action.effect == ActionEffect::Unknown);
        Self {
            stage,
            solver,
            initial_state,
            movement,
            max_bounce,
            objects,
            actions,
            has_unknown_effects,
            grid,
            regions,
        }
    }

    /// Returns the file name.
    pub fn get_name(&self) -> String {
        files::name(&self.stage.path).into()
    }

    /// Returns the cells, or `None` if the map is too large to flood.
    pub fn get_grid(&self) -> Option<&CellGrid> {
        self.grid.get_or_init(|| CellGrid::new(&self.stage.level, &self.movement)).as_ref()
    }

    /// Returns the openings of the map's edges. Without a grid, each neighbour is one opening.
    pub fn list_openings(&self) -> Vec<Opening> {
        let neighbors = self.stage.level.neighbors().iter().enumerate();
        let to_opening = |(neighbor_index, neighbor): (_, &Neighbor)| Opening {
            neighbor_index,
            outside: neighbor.area,
            inside: neighbor.area,
        };
        self.get_grid().map_or_else(|| neighbors.map(to_opening).collect(), |grid| grid.openings.clone())
    }

    pub fn get_regions(&self) -> &Regions {
        self.regions.get_or_init(|| Regions::new(self))
    }

    /// Returns the object with the entity or zone `id`.
    pub fn find_object(&self, id: u32) -> Option<&ObjectModel> {
        self.find_object_index(id).map(|index| &self.objects[index])
    }

    pub fn find_object_index(&self, id: u32) -> Option<usize> {
        self.objects.binary_search_by_key(&id, |object| object.id).ok()
    }

    pub fn is_player(&self, object: &ObjectModel) -> bool {
        object.id == self.initial_state.player_id || object.id >= Entity::FIRST_SPAWNED_ID
    }

    /// Whether the item or variable `name` may affect what happens in this map.
    pub fn may_depend_on(&self, name: &Name) -> bool {
        let is_tested_by_action = |action: &Action| {
            action.condition == *name
                || action.required_items.contains(name)
                || matches!(&action.effect, ActionEffect::Unlock(key) if key == name)
        };
        let is_tested_by_object = |object: &ObjectModel| {
            object.is_scripted
                || object.tested_names.contains(name)
                || object.followed_variable == *name
                || object.gate.as_ref().is_some_and(|gate| gate.variable == *name)
        };
        self.actions.iter().any(is_tested_by_action) || self.objects.iter().any(is_tested_by_object)
    }

    /// Returns the actions of `object`.
    pub fn get_actions(&self, object: &ObjectModel) -> &[Action] {
        &self.actions[object.action_indices.clone()]
    }

    /// Returns the feet of a player who arrives by `door`, or `None` if they depend on the previous map.
    pub fn find_arrival(&self, door: &Destination) -> Option<DVec2> {
        let level = &self.stage.level;
        level
            .arrival(door, self.movement.max_size)
            .or_else(|| Some(State::new(level, &Start::default()).player()?.feet()))
    }
}

/// The maps that doors and edges connect to a start map, which has index 0.
pub struct GameModel {
    pub maps: Vec<Arc<MapModel>>,
    /// The result of loading the destination of each door and edge, by map and by `Destination::map`.
    destinations: Vec<FxHashMap<Name, Result<MapIndex>>>,
    indices: FxHashMap<PathBuf, MapIndex>,
    /// The items that something needs other than as a key.
    held_items: FxHashSet<Name>,
    /// The map and ID of each lock, by its key.
    locks: FxHashMap<Name, Vec<(MapIndex, u32)>>,
    has_unknown_effects: bool,
    /// The height of the highest bounce in any map, in px. Its speed may be carried over an edge.
    pub max_bounce: f64,
    pub stages: StageCache,
}

impl GameModel {
    /// Loads the map at `start_path` and no other.
    pub fn load_map(workspace: &Workspace, start_path: &Path) -> Result<Self> {
        let (destinations, indices, held_items, locks) = Default::default();
        let mut game = Self {
            maps: Vec::new(),
            destinations,
            indices,
            held_items,
            locks,
            has_unknown_effects: false,
            max_bounce: 0.0,
            stages: StageCache::new(workspace.clone()),
        };
        game.add_map(&workspace.assets.source().to_absolute(start_path))?;
        Ok(game)
    }

    /// Loads the destinations of all doors and edges, transitively, until `should_stop` returns true.
    pub fn load_destinations(&mut self, should_stop: impl Fn() -> bool) {
        while let Some(map) = self.maps.get(self.destinations.len()).cloned() {
            if should_stop() {
                return;
            }
            let exits = map.stage.level.iter_exits();
            let destinations = exits.map(|(_, exit)| (exit.map.clone(), self.add_map(&map.stage.map_beyond(exit))));
            let destinations = destinations.collect();
            self.destinations.push(destinations);
        }
    }

    /// Returns the index of the map at the absolute `path`, which is loaded if it is new.
    pub fn add_map(&mut self, path: &Path) -> Result<MapIndex> {
        if let Some(index) = self.find_map(path) {
            return Ok(index);
        }
        let index = self.maps.len();
        let map = MapModel::new(self.stages.load_stage(path)?);
        for action in &map.actions {
            self.held_items.extend(action.required_items.iter().cloned());
            if let ActionEffect::Unlock(key) = &action.effect {
                self.locks.entry(key.clone()).or_default().push((index, map.objects[action.object_index].id));
            }
        }
        self.held_items.extend(map.objects.iter().flat_map(|object| object.tested_names.iter().cloned()));
        self.has_unknown_effects |= map.has_unknown_effects;
        self.max_bounce = self.max_bounce.max(map.max_bounce);
        self.maps.push(Arc::new(map));
        self.indices.insert(path.into(), index);
        Ok(index)
    }

    pub fn find_map(&self, path: &Path) -> Option<MapIndex> {
        self.indices.get(path).copied()
    }

    /// Returns the map that `exit` leads to from the map `map_index`, or `None` if that has not been loaded.
    pub fn get_destination(&self, map_index: MapIndex, exit: &Destination) -> Option<&Result<MapIndex>> {
        self.destinations.get(map_index)?.get(&exit.map)
    }

    /// Returns the map and ID of each lock that `item` opens.
    pub fn get_locks(&self, item: &str) -> &[(MapIndex, u32)] {
        self.locks.get(item).map_or(&[], Vec::as_slice)
    }

    /// Whether holding `item` may have an effect other than opening a lock.
    pub fn is_held_item(&self, item: &str) -> bool {
        self.has_unknown_effects || self.held_items.contains(item)
    }

    /// Whether `item` may affect what the player can reach.
    pub fn is_relevant_item(&self, item: &str) -> bool {
        self.is_held_item(item) || self.locks.contains_key(item)
    }

    /// Whether the state of `object` in `map` may affect what the player can reach.
    pub fn is_relevant_object(&self, map: &MapModel, object: &ObjectModel) -> bool {
        let gives_relevant_item = |action: &Action| action.get_item().is_some_and(|item| self.is_relevant_item(item));
        let may_be_removed = object.barrier_cells.is_some() && map.has_unknown_effects;
        object.is_mechanism || may_be_removed || map.get_actions(object).iter().any(gives_relevant_item)
    }
}
