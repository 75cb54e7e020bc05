//! Replaying a playtest and comparing the result with its expectation.

use std::path::{Path, PathBuf};

use super::replay::{GameReplay, Route, describe_game};
use super::{Expected, Playtest};
use crate::engine::{CELL, Outcome, cell_of_feet};
use crate::geometry::DVec2;
use crate::project::{Result, StageCache, files};

/// A replay has diverged when the player is further than this, in px, from a waypoint.
const MAX_WAYPOINT_ERROR: f64 = 2.0;

/// The result of a playtest.
#[derive(Clone, Debug, PartialEq)]
pub struct PlaytestResult {
    /// Whether it came to what it expects.
    pub passed: bool,
    /// What happened, and if it failed, what should have.
    pub summary: String,
    /// If it failed: the tick at which it first diverged or ended, and the player's feet then.
    pub failure: Option<(u32, DVec2)>,
    /// The player's feet, tick by tick.
    pub trail: Vec<DVec2>,
    /// The map of each tick.
    pub route: Route,
    /// The map that the run needed next and that could not be loaded.
    pub missing_map: Option<PathBuf>,
}

/// Compares maps by stem, so that a playtest also passes on an export in another format or directory.
fn is_same_map(first: impl AsRef<Path>, second: impl AsRef<Path>) -> bool {
    files::stem(first.as_ref()) == files::stem(second.as_ref())
}

/// Formats the cell of `feet`, with the map of `tick` if the run has several.
fn format_position(route: &Route, tick: u32, feet: DVec2) -> String {
    let cell = cell_of_feet(feet);
    let map = if route.0.len() > 1 { format!(" of {}", files::name(route.get_map(tick))) } else { String::new() };
    format!("cell {},{}{map}", cell.x, cell.y)
}

impl Playtest {
    /// Replays it from the map at `map_path`. One that expects nothing passes unless the player dies. It is an error
    /// if that map cannot be loaded; a later one that cannot fails the playtest.
    pub fn judge(&self, stages: &StageCache, map_path: &Path) -> Result<PlaytestResult> {
        let mut replay = GameReplay::new(stages.load_stage(map_path)?, self.beginning());
        let mut load_error = None;
        for input in self.inputs() {
            match replay.play_tick(input, (!self.is_at_final_exit(&replay)).then_some(stages)) {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => load_error = Some(error),
            }
            break;
        }
        let (is_met, expectation) = self.check_expectation(&replay);
        let passed = is_met && load_error.is_none() && replay.game.state().error.is_none();
        let (game, route) = (&replay.game, &replay.route);
        let end = (game.tick(), replay.trail[replay.trail.len() - 1]);
        let mut summary =
            if game.state().player().is_some() { describe_game(game) } else { "there is no player".into() };
        let mut failure = None;
        if !passed {
            summary += &format!(", but it should {expectation}");
            if let Some(error) = &load_error {
                summary += &format!("; {error}");
            }
            let deaths = game.state().deaths;
            if deaths > 0 && game.state().outcome != Some(Outcome::Died) {
                summary +=
                    if deaths == 1 { "; there was a death on the way" } else { "; there were deaths on the way" };
            }
            let divergence = self.find_divergence(&replay);
            if let Some((tick, feet)) = divergence {
                let position = format_position(route, tick, feet);
                summary += &format!("; it left its recorded path by tick {tick} in {position}");
            }
            failure = divergence.or(Some(end));
        } else if matches!(self.expected, Some(Expected::Reached(_))) {
            summary = format!("in {} at tick {}, as it should be", format_position(route, end.0, end.1), end.0);
        }
        let missing_map = load_error.and(game.get_pending_transition()).map(|transition| transition.path);
        Ok(PlaytestResult { passed, summary, failure, trail: replay.trail, route: replay.route, missing_map })
    }

    /// Whether the player is leaving a map and the playtest ends there.
    fn is_at_final_exit(&self, replay: &GameReplay) -> bool {
        let Some(Outcome::Left(destination)) = &replay.game.state().outcome else { return false };
        match &self.expected {
            Some(Expected::Left(map)) if self.spans_maps => {
                replay.route.0.len() > self.entries.len() && is_same_map(destination.map.as_str(), map)
            }
            Some(Expected::Left(_)) | None => !self.spans_maps,
            Some(_) => false,
        }
    }

    /// Returns whether the end of `replay` is as expected, and the expectation as a verb phrase.
    pub(super) fn check_expectation(&self, replay: &GameReplay) -> (bool, String) {
        let state = replay.game.state();
        match &self.expected {
            None => (state.player().is_some() && state.outcome != Some(Outcome::Died), "stay alive".into()),
            Some(Expected::Won) => (state.outcome == Some(Outcome::Won), "win".into()),
            Some(Expected::Died) => (state.outcome == Some(Outcome::Died), "die".into()),
            Some(Expected::Left(map)) => {
                let has_left = matches!(&state.outcome, Some(Outcome::Left(door))
                    if door.get_feet().is_none() && is_same_map(door.map.as_str(), map));
                (has_left, format!("leave for {map}"))
            }
            Some(Expected::Reached(feet)) => {
                let last_map = self.entries.last().map(|(_, map)| Path::new(map));
                let is_on_map = is_same_map(last_map.unwrap_or(replay.route.get_map(0)), &replay.game.stage().path);
                let is_near = state.player().is_some_and(|player| player.feet().distance(*feet) <= CELL);
                let cell = cell_of_feet(*feet);
                let map = last_map.map(|map| format!(" of {}", files::name(map))).unwrap_or_default();
                (state.outcome.is_none() && is_on_map && is_near, format!("reach cell {},{}{map}", cell.x, cell.y))
            }
        }
    }

    /// Returns the first waypoint's tick at which the player is elsewhere or on another map, with its feet then.
    pub(super) fn find_divergence(&self, GameReplay { trail, route, .. }: &GameReplay) -> Option<(u32, DVec2)> {
        self.waypoints.iter().find_map(|&(tick, expected_feet)| {
            let feet = *trail.get(tick as usize)?;
            let entry = self.entries[..self.entries.partition_point(|(entry_tick, _)| *entry_tick < tick)].last();
            let is_on_map = is_same_map(entry.map_or(route.get_map(0), |(_, map)| Path::new(map)), route.get_map(tick));
            (!is_on_map || feet.distance(expected_feet) > MAX_WAYPOINT_ERROR).then_some((tick, feet))
        })
    }
}
