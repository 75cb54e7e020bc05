//! The saved game format: versioned JSON.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Playthrough, VisitedMap};
use crate::engine::{Start, State};
use crate::project::{Error, Result, Stage, Workspace, files};

const FORMAT_VERSION: u32 = 1;
/// The upper bound of a saved counter, which leaves room to go on counting in a `u32`.
const MAX_COUNTER: u64 = 1 << 31;

/// The part of a saved game that is the same in every version.
#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct SavedMap {
    /// The map's file, relative to the game directory.
    map: String,
    /// The layout hash of the level that `state` belongs to, in hexadecimal.
    layout_hash: String,
    state: State,
}

#[derive(Serialize, Deserialize)]
struct SavedGame {
    version: u32,
    entry_tick: u32,
    tick_offset: u32,
    start: Start,
    current: SavedMap,
    visited: Vec<SavedMap>,
}

fn format_layout_hash(stage: &Stage) -> String {
    format!("{:016x}", stage.level.compute_layout_hash())
}

impl SavedGame {
    fn parse(bytes: &[u8]) -> std::result::Result<Self, String> {
        let describe_error = |error| format!("invalid saved game: {error}");
        let Header { version } = serde_json::from_slice(bytes).map_err(describe_error)?;
        if version != FORMAT_VERSION {
            return Err(format!("saved game has version {version}, expected {FORMAT_VERSION}"));
        }
        let saved: Self = serde_json::from_slice(bytes).map_err(describe_error)?;
        saved.validate_counters().map_err(|cause| format!("invalid saved game: {cause}"))?;
        Ok(saved)
    }

    fn validate_counters(&self) -> std::result::Result<(), String> {
        let tick = u64::from(self.tick_offset) + u64::from(self.current.state.tick);
        let mut counters = vec![
            ("tick", tick, MAX_COUNTER),
            ("entry_tick", self.entry_tick.into(), tick),
            ("deaths", self.start.deaths.max(self.current.state.deaths).into(), MAX_COUNTER),
            ("defeated", self.current.state.defeated.into(), MAX_COUNTER),
        ];
        for SavedMap { state, .. } in &self.visited {
            counters.push(("the tick of a visited map", state.tick.into(), self.entry_tick.into()));
            counters.push(("defeated", state.defeated.into(), MAX_COUNTER));
        }
        match counters.into_iter().find(|(_, value, limit)| value > limit) {
            Some((name, value, limit)) => Err(format!("{name} is {value}, expected at most {limit}")),
            None => Ok(()),
        }
    }
}

impl SavedMap {
    fn new(stage: &Stage, state: &State, game_directory: &Path) -> Self {
        let map = files::reference(game_directory, &stage.path);
        Self { map, layout_hash: format_layout_hash(stage), state: state.clone() }
    }

    fn load(self, save_path: &Path, game_directory: &Path, workspace: &Workspace) -> Result<VisitedMap> {
        let stage = workspace.stage(&files::resolve(game_directory, &self.map))?;
        if self.layout_hash != format_layout_hash(&stage) {
            let cause = format!("the entities, zones or kinds of {} have changed since the game was saved", self.map);
            return Err(Error::new(save_path, cause));
        }
        let validation = self.state.validate(&stage.level);
        validation.map_err(|cause| Error::new(save_path, format!("invalid saved game: {cause}")))?;
        Ok(VisitedMap { stage: Arc::new(stage), state: self.state })
    }
}

impl Playthrough {
    /// Serializes the game. Map paths are stored relative to `game_directory`, so that the game can be moved.
    pub fn save(&self, game_directory: &Path, workspace: &Workspace) -> Vec<u8> {
        let directory = workspace.assets.source().to_absolute(game_directory);
        let saved = SavedGame {
            version: FORMAT_VERSION,
            entry_tick: self.entry_tick,
            tick_offset: self.tick_offset,
            start: self.start().clone(),
            current: SavedMap::new(&self.stage, &self.state, &directory),
            visited: self.visited_maps.iter().map(|map| SavedMap::new(&map.stage, &map.state, &directory)).collect(),
        };
        serde_json::to_vec(&saved).expect("every map key in a saved game is a string")
    }

    /// Restores a game from the output of [`Self::save`], with its maps from `workspace`. `save_path` is only used in
    /// error messages.
    ///
    /// The maps' tiles, object positions and field values may have changed since. It is an error if entities, zones,
    /// kinds or traits with state were added to or removed from a visited map.
    pub fn load(bytes: &[u8], save_path: &Path, game_directory: &Path, workspace: &Workspace) -> Result<Self> {
        let saved = SavedGame::parse(bytes).map_err(|cause| Error::new(save_path, cause))?;
        let directory = workspace.assets.source().to_absolute(game_directory);
        let load_map = |map: SavedMap| map.load(save_path, &directory, workspace);
        let VisitedMap { stage, state } = load_map(saved.current)?;
        let visited_maps = saved.visited.into_iter().map(|map| load_map(map).map(Arc::new)).collect::<Result<_>>()?;
        Ok(Self {
            stage,
            state,
            start: Arc::new(saved.start),
            entry_tick: saved.entry_tick,
            tick_offset: saved.tick_offset,
            visited_maps: Arc::new(visited_maps),
        })
    }
}
