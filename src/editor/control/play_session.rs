//! The state of a game that runs in the editor, and what remains of it when it ends.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::editor::Editor;
use crate::editor::document::DocumentId;
use crate::editor::ids::ToolId;
use crate::editor::tools::Scope;
use crate::editor::view::analysis_results::Versioned;
use crate::editor::view::viewport::Viewport;
use crate::engine::{Button, Event, Input};
use crate::player::{AudioCues, Framing, Player, compute_filling_framing};
use crate::playtest::Timeline;
use crate::project::{Error, Stage, StageCache};

/// The time in each frame for replaying the future after an edit.
const CATCH_UP_BUDGET: Duration = Duration::from_millis(2);
/// The same while the designer waits for a tick that is still to be replayed.
const SEEK_BUDGET: Duration = Duration::from_millis(10);
/// The number of ticks replayed between two checks of [`CATCH_UP_BUDGET`].
const CATCH_UP_TICKS: u32 = 16;

/// The state of loading the maps of a game.
#[derive(Default)]
pub(in crate::editor) struct GameMaps {
    /// The cache of the last preload. The running preload has taken it.
    pub stages: Option<StageCache>,
    /// The current map, store version and file generation of the last complete preload.
    pub versions: Option<(DocumentId, u64, u64)>,
    /// For each preloaded map that is not open, the function that gives it a tab.
    pub tab_openers: FxHashMap<PathBuf, TabOpener>,
    pub errors: FxHashMap<PathBuf, Error>,
    /// Whether the first tick must wait for the neighbours of the first map.
    pub awaits_neighbors: bool,
    /// Whether the map that the game needs next is among `errors`.
    pub has_failed: bool,
}

/// Adds a tab from files that are already read, and returns its id.
pub(in crate::editor) type TabOpener = Box<dyn FnOnce(&mut Editor) -> DocumentId + Send>;

/// The tab and the tool to restore when the game stops.
#[derive(Clone, Copy)]
pub(in crate::editor) struct PlayOrigin {
    pub map_id: DocumentId,
    pub tool: ToolId,
}

pub struct PlaySession {
    /// The tab of the timeline's current map.
    pub map_id: DocumentId,
    /// The latest version of that map.
    pub stage: Stage,
    pub timeline: Timeline,
    pub is_paused: bool,
    /// Whether recorded inputs drive the player.
    pub is_watching: bool,
    /// Game seconds per real second.
    pub speed: f64,
    /// Whether the canvas follows the game's camera. Panning while paused clears it.
    pub follows_camera: bool,
    /// The entity whose state is shown.
    pub inspected_entity: Option<u32>,
    /// The viewport to restore when the game leaves `map_id`.
    pub editing_viewport: Viewport,
    /// Whether the future is still being replayed after an edit.
    pub is_catching_up: bool,
    /// The sounds of the ticks that were played or watched in real time.
    pub audio_cues: AudioCues,
    pub(in crate::editor) player: Player,
    /// The map version that `stage` was last compared with.
    pub(in crate::editor) map_version: u64,
    pub(in crate::editor) maps: GameMaps,
    /// The tick to pause at, once the replay has reached it.
    pub(in crate::editor) pending_seek: Option<u32>,
    /// The tick up to which deaths were added to the maps' marks before a restart.
    pub(in crate::editor) marked_tick: u32,
    pub(in crate::editor) origin: PlayOrigin,
}

impl PlaySession {
    pub(in crate::editor) fn new(
        (map_id, map_version): (DocumentId, u64),
        timeline: Timeline,
        editing_viewport: Viewport,
        origin: PlayOrigin,
    ) -> Self {
        Self {
            map_id,
            stage: Stage::clone(timeline.get_latest_stage()),
            timeline,
            is_paused: false,
            is_watching: false,
            speed: 1.0,
            follows_camera: true,
            inspected_entity: None,
            editing_viewport,
            is_catching_up: true,
            audio_cues: AudioCues::default(),
            player: Player::default(),
            map_version,
            maps: GameMaps::default(),
            pending_seek: None,
            marked_tick: 0,
            origin,
        }
    }

    /// Returns the fraction of the last tick at which to draw the game.
    pub fn get_interpolation(&self) -> f64 {
        if self.is_paused { 1.0 } else { self.player.get_interpolation_for(self.timeline.state()) }
    }

    /// Whether the game cannot continue: it is won or lost, or it ends at a door.
    pub fn is_over(&self) -> bool {
        let is_recording_finished = self.is_watching && self.timeline.tick() as usize >= self.timeline.inputs().len();
        self.timeline.playthrough().is_over()
            || (self.timeline.state().outcome.is_some() && (is_recording_finished || self.maps.has_failed))
    }

    /// Pauses at `tick`.
    pub fn seek(&mut self, tick: u32) {
        self.is_paused = true;
        self.follows_camera = true;
        self.pending_seek = None;
        self.timeline.seek(tick);
    }

    /// Pauses one tick earlier.
    pub fn step_back(&mut self) {
        self.seek(self.timeline.tick().saturating_sub(1));
    }

    /// Pauses one tick later. At the end of the recording, the new tick has no input.
    pub fn step_forward(&mut self) {
        let tick = self.timeline.tick();
        if tick == self.timeline.last_tick() && !self.maps.awaits_neighbors {
            self.timeline.play(Input::default());
        }
        self.seek(tick + 1);
    }

    /// Continues from the current tick: with the recorded inputs if `is_watching`, and otherwise with the user's.
    pub fn resume(&mut self, is_watching: bool) {
        self.is_paused = false;
        self.is_watching = is_watching;
        self.follows_camera = true;
        self.pending_seek = None;
        self.player.reset();
    }

    /// Sets `viewport` to the game's camera.
    pub fn apply_camera(&self, viewport: &mut Viewport) {
        let Framing { center, zoom } =
            compute_filling_framing(self.timeline.playthrough(), viewport.size, self.get_interpolation());
        viewport.center = center;
        viewport.zoom = zoom;
    }

    /// Continues on `stage`, an edited version of the current map.
    pub(in crate::editor) fn change_stage(&mut self, stage: Stage) {
        self.stage = stage.clone();
        // The tick that failed is undone, so that a corrected script clears the error.
        if self.timeline.state().error.is_some() {
            self.timeline.seek(self.timeline.tick().saturating_sub(1));
            if self.timeline.map_path() != stage.path {
                return self.timeline.supply_stage(&stage.path.clone(), stage);
            }
        }
        self.timeline.change_stage(stage);
    }

    /// Gives the timeline `stage`, the latest version of the map at `path`, whichever map is current.
    pub(in crate::editor) fn update_stage(&mut self, path: &Path, stage: Stage) {
        if path == self.stage.path && path == self.timeline.map_path() {
            self.change_stage(stage);
        } else {
            self.timeline.supply_stage(path, stage);
        }
        self.is_catching_up = true;
    }

    /// Returns the map without which the next tick or the replay of the future cannot continue.
    pub(in crate::editor) fn find_required_map(&self) -> Option<PathBuf> {
        if self.maps.awaits_neighbors {
            return Some(self.stage.path.clone());
        }
        let transition = self.timeline.playthrough().get_pending_transition().filter(|_| !self.is_watching);
        let next_map = transition.map(|transition| transition.path);
        next_map.filter(|path| self.timeline.find_stage(path).is_none()).or_else(|| self.timeline.find_missing_map())
    }

    /// Replays the future for up to `time_budget`, and completes `pending_seek` if the replay has reached it or ended.
    fn catch_up(&mut self, time_budget: Duration) {
        let started_at = Instant::now();
        self.is_catching_up = self.timeline.catch_up(CATCH_UP_TICKS);
        while self.is_catching_up && started_at.elapsed() < time_budget {
            self.is_catching_up = self.timeline.catch_up(CATCH_UP_TICKS);
        }
        let Some(tick) = self.pending_seek else { return };
        let awaits_map = self.timeline.find_missing_map().is_some() && !self.maps.has_failed;
        if tick <= self.timeline.last_tick() || !(self.is_catching_up || awaits_map) {
            self.seek(tick);
        }
    }

    /// Replays the future within a time budget, and unless paused plays the ticks that are due after `seconds`. It
    /// stops at an exit whose map has not been loaded yet.
    pub(in crate::editor) fn run_frame(&mut self, seconds: f64, input: Input) {
        if self.maps.awaits_neighbors {
            return;
        }
        self.catch_up(if self.pending_seek.is_some() { SEEK_BUDGET } else { CATCH_UP_BUDGET });
        if self.is_paused {
            return;
        }
        self.player.begin_frame(seconds * self.speed, input, self.timeline.state());
        // `Run` alone does not take over, because Shift is part of the shortcut that starts watching.
        self.is_watching &= self.player.latched_input().with(Button::Run) == Input::of(&[Button::Run]);
        while let Some(input) = self.player.take_tick() {
            let has_advanced = if self.is_watching { self.replay_tick() } else { self.timeline.play(input) };
            if has_advanced {
                self.audio_cues.record_tick(self.timeline.playthrough(), self.timeline.last_events());
            } else {
                self.player.reset();
            }
        }
        self.is_paused |= self.timeline.state().error.is_some();
    }

    /// Moves to the next recorded tick, or pauses if the recording ends without an outcome. Returns whether it moved.
    fn replay_tick(&mut self) -> bool {
        let tick = self.timeline.tick();
        self.timeline.catch_up(1);
        self.timeline.seek(tick + 1);
        let has_advanced = self.timeline.tick() > tick;
        self.is_paused = !has_advanced && self.timeline.state().outcome.is_none();
        has_advanced
    }
}

/// Returns whether a game is running, and therefore has the keyboard.
pub fn is_game_running(editor: &Editor) -> bool {
    editor.play.as_ref().is_some_and(|session| !session.is_paused)
}

/// Returns the running game, or else the last one of the active tab.
pub fn get_latest_run(editor: &Editor) -> Option<&Timeline> {
    match &editor.play {
        Some(session) => Some(&session.timeline),
        None => editor.active_tab()?.view.analysis.last_run.as_ref().map(|run| &run.value),
    }
}

/// Ends the game without changing tabs. Each visited map keeps the run as its trail.
pub(in crate::editor) fn leave_game(editor: &mut Editor) -> Option<PlaySession> {
    let session = editor.play.take()?;
    if editor.tools.tool_type().scope == Scope::Play {
        editor.tools.set_tool(session.origin.tool);
    }
    editor.tabs.get_view_mut(session.map_id)?.viewport = session.editing_viewport;
    if session.timeline.last_tick() > 0 {
        store_trails(editor, &session);
    }
    Some(session)
}

fn store_trails(editor: &mut Editor, session: &PlaySession) {
    // One tick on each visited map. The overlay draws the part of a run that is on the run's current map.
    let mut map_ticks = FxHashMap::default();
    for (visit, _) in session.timeline.iter_visits() {
        map_ticks.insert(&visit.stage.path, visit.entry_tick + 1);
    }
    for tick in map_ticks.into_values() {
        let mut run = session.timeline.clone();
        run.seek(tick);
        let path = &run.get_latest_stage().path;
        let map_id = if *path == session.stage.path { Some(session.map_id) } else { editor.store.find_open_map(path) };
        let Some(tab) = map_id.and_then(|id| editor.get_tab_mut(id)) else { continue };
        for mark in run.marks() {
            if mark.name == Event::DIED
                && !session.is_watching
                && mark.tick > session.marked_tick
                && run.is_on_current_map(mark.tick)
            {
                tab.view.analysis.deaths.push(mark.at);
            }
        }
        run.seek(if run.is_on_current_map(run.last_tick()) { run.last_tick() } else { tick });
        tab.view.analysis.last_run = Some(Versioned { revision: tab.as_ref().revision(), value: run });
    }
}
