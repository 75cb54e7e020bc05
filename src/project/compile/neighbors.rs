//! The neighbours of a stage in its world.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;

use super::Stage;
use crate::engine::{Neighbor, Start, State};
use crate::geometry::DVec2;
use crate::project::files;

/// A map that shares an edge with a [`Stage`].
#[derive(Clone)]
pub struct NeighborStage {
    /// The compiled map, without neighbours of its own.
    pub stage: Arc<Stage>,
    /// The position of its origin, in pixels of the map that it is a neighbour of.
    pub offset: DVec2,
    initial_state: OnceLock<Arc<State>>,
}

impl NeighborStage {
    /// A neighbour whose origin is at `offset`.
    pub fn new(stage: Arc<Stage>, offset: DVec2) -> Self {
        Self { stage, offset, initial_state: OnceLock::new() }
    }

    /// Returns the state in which the map is shown before it is visited.
    pub fn get_initial_state(&self) -> &State {
        self.initial_state.get_or_init(|| Arc::new(State::new(&self.stage.level, &Start::default())))
    }
}

impl Stage {
    /// Returns this stage with `neighbors`, into which the player can then walk.
    pub fn with_neighbors(&self, neighbors: Arc<[NeighborStage]>) -> Self {
        if neighbors.is_empty() && self.neighbors.is_empty() {
            return self.clone();
        }
        let to_engine_neighbor = |NeighborStage { stage, offset, .. }: &NeighborStage| {
            let reference = files::reference(&self.map.directory, &stage.path);
            Neighbor::new(reference.into(), &stage.level, self.pixel / stage.pixel, -*offset / stage.pixel)
        };
        let mut level = (*self.level).clone();
        level.set_neighbors(neighbors.iter().map(to_engine_neighbor).collect());
        Self { level: Arc::new(level), neighbors, ..self.clone() }
    }

    /// Returns the maps that the doors and edges of this one lead to, each once.
    pub fn list_next_maps(&self) -> IndexSet<PathBuf> {
        self.level.iter_exits().map(|(_, destination)| self.map_beyond(destination)).collect()
    }

    /// Whether `other` was compiled from an equal map, rules and neighbours, and therefore plays identically.
    pub fn has_same_source(&self, other: &Self) -> bool {
        let is_same_neighbor = |(first, second): (&NeighborStage, &NeighborStage)| {
            first.offset == second.offset && first.stage.has_same_source(&second.stage)
        };
        Arc::ptr_eq(&self.level, &other.level)
            || (self.path == other.path
                && self.project.has_same_rules(&other.project)
                && self.map == other.map
                && self.neighbors.len() == other.neighbors.len()
                && self.neighbors.iter().zip(&*other.neighbors).all(is_same_neighbor))
    }
}
