//! The runs and positions that results refer to.

use std::path::PathBuf;

use super::model::{GameModel, MapIndex};
use crate::engine::{Input, Start};
use crate::geometry::DVec2;
use crate::playtest::Playtest;
use crate::playthrough::Playthrough;
use crate::project::{Result, StageCache, Workspace};

/// The positions of the player in each visit to a map.
pub(super) type RoutePoints = Vec<(PathBuf, Vec<DVec2>)>;

/// The number of ticks between two points of a route.
const ROUTE_STEP_TICKS: u32 = 4;

/// Inputs, with where they begin.
#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    /// The absolute path of the first map.
    pub map_path: PathBuf,
    /// How the game begins there.
    pub start: Start,
    /// One input per tick.
    pub inputs: Vec<Input>,
}

impl Replay {
    /// Creates a replay from the start of `game`.
    pub(super) fn from_start(game: &GameModel, inputs: Vec<Input>) -> Self {
        Self { map_path: game.maps[0].stage.path.clone(), start: Start::default(), inputs }
    }

    /// Plays it through all maps, and returns it as a playtest that expects what happened.
    pub fn record_playtest(&self, workspace: &Workspace) -> Result<Playtest> {
        Playtest::record_game(&StageCache::new(workspace.clone()), &self.map_path, &self.start, &self.inputs)
    }

    /// Plays it in `game`. Returns the end, and for each visit to a map the player's centre in that map's pixels.
    pub(super) fn trace_route(&self, game: &GameModel) -> Result<(Playthrough, RoutePoints)> {
        let mut playthrough = Playthrough::from_shared(game.stages.load_stage(&self.map_path)?, self.start.clone());
        let get_point =
            |playthrough: &Playthrough| Some(playthrough.state().player()?.center() * playthrough.stage().pixel);
        let mut route = Vec::new();
        let mut points = Vec::from_iter(get_point(&playthrough));
        for &input in &self.inputs {
            if let Some(transition) = playthrough.get_pending_transition() {
                let path = playthrough.stage().path.clone();
                playthrough.enter_map(game.stages.load_stage(&transition.path)?);
                route.push((path, std::mem::replace(&mut points, Vec::from_iter(get_point(&playthrough)))));
            }
            playthrough.step(input);
            if playthrough.tick().is_multiple_of(ROUTE_STEP_TICKS) || playthrough.state().outcome.is_some() {
                points.extend(get_point(&playthrough));
            }
        }
        route.push((playthrough.stage().path.clone(), points));
        Ok((playthrough, route))
    }
}

/// A point of a map.
#[derive(Clone, Debug, PartialEq)]
pub struct MapPosition {
    /// The absolute path of the map.
    pub map_path: PathBuf,
    /// In the map's pixels. `None` stands for the map as a whole.
    pub point: Option<DVec2>,
}

impl MapPosition {
    /// Converts `point` from px of the game.
    pub(super) fn new(game: &GameModel, map_index: MapIndex, point: Option<DVec2>) -> Self {
        let stage = &game.maps[map_index].stage;
        Self { map_path: stage.path.clone(), point: point.map(|point| point * stage.pixel) }
    }
}
