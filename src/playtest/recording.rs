//! Turning inputs into a playtest.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;

use super::replay::GameReplay;
use super::{Expected, Playtest};
use crate::engine::{Destination, Input, Outcome, Start, State};
use crate::project::{Result, Stage, StageCache, files};

/// Ticks between a playtest's waypoints.
const WAYPOINT_TICKS: usize = 30;

impl Playtest {
    /// Plays `inputs` on one map until they end or the player leaves it, and keeps them with what they achieve.
    pub fn record(stage: &Stage, start: &Start, inputs: &[Input]) -> Self {
        Self::record_run(Arc::new(stage.clone()), None, start, inputs).expect("no map is loaded without a cache").0
    }

    /// Plays `inputs` from the map at `map_path` through all maps, and keeps them with what they achieve. `map` is set
    /// to the name of that map, which suits a file beside it.
    pub fn record_game(stages: &StageCache, map_path: &Path, start: &Start, inputs: &[Input]) -> Result<Self> {
        Ok(Self::record_run(stages.load_stage(map_path)?, Some(stages), start, inputs)?.0)
    }

    /// As [`Self::record_game`], with the deaths and the maps' fingerprints. These let the editor show the run after
    /// the maps have changed.
    pub fn record_tester_run(stages: &StageCache, map_path: &Path, start: &Start, inputs: &[Input]) -> Result<Self> {
        let stage = stages.load_stage(map_path)?;
        let (mut playtest, replay) = Self::record_run(stage.clone(), Some(stages), start, inputs)?;
        playtest.deaths = replay.list_deaths();
        let map_paths: IndexSet<_> = replay.route.0.iter().map(|(_, path)| path).collect();
        for path in map_paths {
            let name = files::reference(&stage.map.directory, path);
            playtest.fingerprints.push((stages.load_stage(path)?.compute_fingerprint(), name));
        }
        Ok(playtest)
    }

    fn record_run(
        stage: Arc<Stage>,
        stages: Option<&StageCache>,
        start: &Start,
        inputs: &[Input],
    ) -> Result<(Self, GameReplay)> {
        // An arrival is stored as its position, because the file must not depend on the previous map.
        let has_position = start.at.is_some() || start.arrival.is_some();
        let mut playtest = Self {
            map: Some(files::name(&stage.path).into()),
            start: State::new(&stage.level, start).player().filter(|_| has_position).map(|player| player.feet()),
            facing: start.arrival.as_ref().and_then(|arrival| arrival.facing),
            items: start.belongings.items.iter().map(|(name, count)| (name.to_string(), *count)).collect(),
            variables: start.belongings.variables.iter().map(|(name, value)| (name.to_string(), value)).collect(),
            ..Self::default()
        };
        let mut replay = GameReplay::new(stage.clone(), playtest.beginning());
        let mut played_inputs = Vec::new();
        loop {
            // A dead player's position is not a useful expectation, so the run is extended until the respawn.
            let is_dead = replay.game.state().player().is_some_and(|player| !player.is_alive());
            let Some(input) = inputs.get(played_inputs.len()).copied().or(is_dead.then(Input::default)) else { break };
            if !replay.play_tick(input, stages)? {
                break;
            }
            played_inputs.push(input);
        }
        let GameReplay { game, trail, route, .. } = &replay;
        playtest.set_inputs(&played_inputs);
        playtest.waypoints = (0..).zip(trail.iter().map(|feet| feet.round())).step_by(WAYPOINT_TICKS).skip(1).collect();
        let to_entry = |(tick, path): &(u32, std::path::PathBuf)| (*tick, files::reference(&stage.map.directory, path));
        playtest.entries = route.0[1..].iter().map(to_entry).collect();
        playtest.spans_maps = !playtest.entries.is_empty() || !playtest.variables.is_empty();
        playtest.expected = Some(match &game.state().outcome {
            Some(Outcome::Won) => Expected::Won,
            Some(Outcome::Died) => Expected::Died,
            Some(Outcome::Left(door)) => Expected::Left(door.map.to_string()),
            None => Expected::Reached(trail[trail.len() - 1].round()),
        });
        Ok((playtest, replay))
    }

    /// How its game begins.
    pub fn beginning(&self) -> Start {
        let arrival = self.facing.map(|facing| Destination { facing: Some(facing), ..Destination::default() }.into());
        let mut start = Start { at: self.start, arrival, ..Start::default() };
        for (name, count) in &self.items {
            start.belongings.add(name, *count);
        }
        for (name, value) in &self.variables {
            start.belongings.variables.set(name, *value);
        }
        start
    }
}
