//! A game in progress together with the inputs that led to it, and its stored form: versioned JSON.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::{Event, Input, Outcome, Start};
use crate::geometry::DVec2;
use crate::playtest::Playtest;
use crate::playthrough::Playthrough;
use crate::project::{Error, Project, Result, Stage, StageCache, files};

const FORMAT_VERSION: u32 = 1;
/// The keys of the project file that affect the simulation.
const RULE_KEYS: [&str; 4] = ["world", "tiles", "entities", "zones"];

/// A game, with the run that reproduces it.
#[derive(Clone)]
pub struct Progress {
    pub(super) playthrough: Playthrough,
    /// The map on which the run began.
    run_map: PathBuf,
    run_start: Start,
    /// One input for each tick of `playthrough`, run-length encoded.
    spans: Vec<(u32, Input)>,
    /// The deaths since the current map was entered or restarted. Each has the first tick of that visit, and the
    /// position of the player's feet.
    visit_deaths: Vec<(u32, DVec2)>,
    /// The same for the attempts that a restart has removed from `spans`.
    discarded_deaths: Vec<(u32, DVec2)>,
}

#[derive(Serialize, Deserialize)]
struct StoredProgress {
    version: u32,
    /// The result of [`compute_content_checksum`].
    content_checksum: u32,
    /// The output of [`Playthrough::save`].
    game: String,
    /// This and `current_map` are relative to the game directory.
    run_map: String,
    run_start: Start,
    /// The run as an inputs file.
    inputs: String,
    visit_deaths: Vec<(u32, DVec2)>,
    discarded_deaths: Vec<(u32, DVec2)>,
    current_map: String,
    /// How the visit to `current_map` began. `None` if the game was won.
    entry: Option<Start>,
}

/// Returns a checksum of what a replay of `playthrough` depends on: the engine, and the visited maps with their rules.
fn compute_content_checksum(playthrough: &Playthrough, stages: &StageCache) -> Result<u32> {
    let mut checksum = flate2::Crc::new();
    checksum.update(env!("CARGO_PKG_VERSION").as_bytes());
    let mut previous_rules: Option<&Value> = None;
    for (stage, _) in playthrough.iter_maps() {
        checksum.update(&stages.workspace().assets.source().read(&stage.path)?);
        let Project { merged, scripts, rules, .. } = &*stage.project;
        if previous_rules.replace(merged) == Some(merged) {
            continue;
        }
        for key in RULE_KEYS {
            checksum.update(merged[key].to_string().as_bytes());
        }
        for (_, script) in scripts.iter_used(rules) {
            checksum.update(script.source.as_bytes());
        }
    }
    Ok(checksum.sum())
}

impl Progress {
    /// Starts a game and its run on `stage`. If the map has no player, one starts in its middle.
    pub(super) fn new(stage: Arc<Stage>, mut start: Start) -> Self {
        let mut playthrough = Playthrough::from_shared(stage.clone(), start.clone());
        if playthrough.state().player().is_none() {
            start.at = Some(stage.level.bounds.center());
            playthrough = Playthrough::from_shared(stage.clone(), start.clone());
        }
        Self {
            playthrough,
            run_map: stage.path.clone(),
            run_start: start,
            spans: Vec::new(),
            visit_deaths: Vec::new(),
            discarded_deaths: Vec::new(),
        }
    }

    /// Completes the pending transition with `stage`.
    pub(super) fn enter_map(&mut self, stage: Arc<Stage>) {
        self.playthrough.enter_map(stage);
        self.visit_deaths.clear();
    }

    /// Plays and records one tick. The current map must have no outcome.
    pub(super) fn play_tick(&mut self, input: Input) -> Vec<Event> {
        match self.spans.last_mut() {
            Some((tick_count, last_input)) if *last_input == input => *tick_count += 1,
            _ => self.spans.push((1, input)),
        }
        let player = self.playthrough.state().player().map(|player| (player.id, player.feet()));
        let events = self.playthrough.step(input);
        if let Some((id, feet)) = player
            && events.iter().any(|event| event.entity == id && event.name == Event::DIED)
        {
            self.visit_deaths.push((self.playthrough.entry_tick() + 1, feet.round()));
        }
        events
    }

    /// Returns the game and its run to the moment at which the current map was entered.
    pub(super) fn restart_map(&mut self) {
        self.playthrough.restart_map();
        self.discarded_deaths.append(&mut self.visit_deaths);
        let mut remaining_ticks = self.playthrough.tick();
        self.spans.retain_mut(|(tick_count, _)| {
            *tick_count = remaining_ticks.min(*tick_count);
            remaining_ticks -= *tick_count;
            *tick_count > 0
        });
    }

    /// Whether anyone has played: a button was pressed, or the run continues an earlier one.
    pub fn has_input(&self) -> bool {
        self.run_start.arrival.is_some()
            || !self.discarded_deaths.is_empty()
            || self.spans.iter().any(|(_, input)| *input != Input::default())
    }

    fn to_playtest(&self) -> Playtest {
        Playtest { spans: self.spans.clone(), ..Playtest::default() }
    }

    /// Replays the run, and returns it as a tester's run whose `map` suits a file beside its first map.
    pub fn record_run(&self, stages: &StageCache) -> Result<Playtest> {
        let inputs: Vec<_> = self.to_playtest().inputs().collect();
        let run = Playtest::record_tester_run(stages, &self.run_map, &self.run_start, &inputs)?;
        Ok(Playtest { discarded_deaths: self.discarded_deaths.clone(), ..run })
    }

    /// Serializes the game and its run. Map paths are stored relative to `game_directory`.
    pub fn save(&self, game_directory: &Path, stages: &StageCache) -> Result<String> {
        let playthrough = &self.playthrough;
        let is_won = playthrough.state().outcome == Some(Outcome::Won);
        let stored = StoredProgress {
            version: FORMAT_VERSION,
            content_checksum: compute_content_checksum(playthrough, stages)?,
            game: String::from_utf8_lossy(&playthrough.save(game_directory, stages.workspace())).into(),
            run_map: files::reference(game_directory, &self.run_map),
            run_start: self.run_start.clone(),
            inputs: self.to_playtest().to_string(),
            visit_deaths: self.visit_deaths.clone(),
            discarded_deaths: self.discarded_deaths.clone(),
            current_map: files::reference(game_directory, &playthrough.stage().path),
            // These two fields hold state that is only valid for the present version of the maps.
            entry: (!is_won).then(|| Start { crossing: None, checkpoint: None, ..playthrough.start().clone() }),
        };
        Ok(serde_json::to_string(&stored).expect("every map key in saved progress is a string"))
    }
}

/// The result of [`load_progress`].
pub enum LoadedProgress {
    /// The game as it was saved.
    Unchanged(Progress),
    /// A visited map or its rules have changed, so that the run would no longer reproduce the game. This is a new run
    /// from the entry of the saved map, with what the player carried there.
    Restarted(Progress),
    /// Nothing is left to continue: the game has changed, and it was won or was still on its first map.
    Outdated,
}

/// Restores the output of [`Progress::save`]. `save_path` is only used in error messages.
pub fn load_progress(
    text: &str,
    save_path: &Path,
    game_directory: &Path,
    stages: &StageCache,
) -> Result<LoadedProgress> {
    let describe_error = |cause: &dyn std::fmt::Display| Error::new(save_path, format!("invalid progress: {cause}"));
    let stored: StoredProgress = serde_json::from_str(text).map_err(|cause| describe_error(&cause))?;
    if stored.version != FORMAT_VERSION {
        return Err(describe_error(&format!("version is {}, expected {FORMAT_VERSION}", stored.version)));
    }
    let spans = Playtest::read(stored.inputs.as_bytes()).map_err(|cause| describe_error(&cause))?.spans;
    let input_count: u32 = spans.iter().map(|(tick_count, _)| tick_count).sum();
    if let Ok(playthrough) = Playthrough::load(stored.game.as_bytes(), save_path, game_directory, stages.workspace())
        && playthrough.tick() == input_count
        && compute_content_checksum(&playthrough, stages)? == stored.content_checksum
    {
        let run_map = files::resolve(game_directory, &stored.run_map);
        let StoredProgress { run_start, visit_deaths, discarded_deaths, .. } = stored;
        let progress = Progress { playthrough, run_map, run_start, spans, visit_deaths, discarded_deaths };
        return Ok(LoadedProgress::Unchanged(progress));
    }
    let Some(entry) = stored.entry.filter(|entry| entry.arrival.is_some() || entry.belongings != Default::default())
    else {
        return Ok(LoadedProgress::Outdated);
    };
    let stage = stages.load_stage(&files::resolve(game_directory, &stored.current_map))?;
    // An inputs file must be able to express the start.
    let mut start = Playtest::record(&stage, &entry, &[]).beginning();
    start.belongings.score = entry.belongings.score;
    Ok(LoadedProgress::Restarted(Progress::new(stage, start)))
}
