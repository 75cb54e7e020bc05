//! A recorded game that can be rewound to any tick on any map, and adapted to edits of its maps.

mod history;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::history::History;
pub use self::history::{Mark, Visit};
use crate::engine::{Entity, Event, Input, Level, Start, State};
use crate::playthrough::Playthrough;
use crate::project::Stage;

const DEFAULT_MAX_EDIT_BYTES: usize = 256 << 20;

/// One game from its start. It reads no files: it stops at a door until [`Self::supply_stage`] provides the next map.
#[derive(Clone)]
pub struct Timeline {
    /// The limit on the estimated size of the level versions that are kept for rewinding. Above it the oldest are
    /// dropped, and [`Self::seek`] skips the ticks that were played on them.
    pub max_edit_bytes: usize,
    history: History,
    /// Every recorded input. After an edit, the game may end before they do.
    inputs: Vec<Input>,
    current: Playthrough,
    last_events: Vec<Event>,
    /// The game at the last recorded tick, while there are later inputs to replay.
    frontier: Option<Playthrough>,
    /// The latest version of each map, by its path and by each path that a door names it by. New ticks are played on
    /// these versions, also after rewinding to before an edit.
    latest_stages: FxHashMap<PathBuf, Arc<Stage>>,
    /// The game before the last edit. Further edits at that tick start from it, so only the last step of a drag counts.
    before_edit: Option<Playthrough>,
}

impl Timeline {
    /// Starts a game with nothing recorded.
    pub fn new(stage: Stage, start: Start) -> Self {
        let current = Playthrough::new(stage, start);
        Self {
            max_edit_bytes: DEFAULT_MAX_EDIT_BYTES,
            history: History::new(&current),
            inputs: Vec::new(),
            latest_stages: FxHashMap::from_iter([(current.stage().path.clone(), current.stage().clone())]),
            current,
            last_events: Vec::new(),
            frontier: None,
            before_edit: None,
        }
    }

    /// Starts a game whose future is `inputs`. [`Self::catch_up`] replays them.
    pub fn with_inputs(stage: Stage, start: Start, inputs: Vec<Input>) -> Self {
        let timeline = Self::new(stage, start);
        Self { inputs, frontier: Some(timeline.current.clone()), ..timeline }
    }

    /// The game at the current tick.
    pub fn playthrough(&self) -> &Playthrough {
        &self.current
    }

    /// The state of the current map at the current tick.
    pub fn state(&self) -> &State {
        self.current.state()
    }

    /// The events of the current tick, if [`Self::play`] or a [`Self::seek`] by one tick forward has just reached it.
    pub fn last_events(&self) -> &[Event] {
        &self.last_events
    }

    /// The level version that [`Self::state`] belongs to.
    pub fn level(&self) -> &Arc<Level> {
        &self.current.stage().level
    }

    /// The path of the current map.
    pub fn map_path(&self) -> &Path {
        &self.current.stage().path
    }

    /// Returns the latest version of the current map.
    pub fn get_latest_stage(&self) -> &Arc<Stage> {
        self.latest_stages.get(self.map_path()).unwrap_or(self.current.stage())
    }

    /// Returns the latest version of the map at `path`, if it has been supplied.
    pub fn find_stage(&self, path: &Path) -> Option<&Arc<Stage>> {
        self.latest_stages.get(path)
    }

    /// The current tick, counted over all maps.
    pub fn tick(&self) -> u32 {
        self.current.tick()
    }

    /// The last tick that [`Self::seek`] can reach.
    pub fn last_tick(&self) -> u32 {
        self.history.trail.len() as u32 - 1
    }

    /// One input for each recorded tick, future included.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The player at the start and after each tick, on all maps, future included.
    pub fn trail(&self) -> &[Option<Entity>] {
        &self.history.trail
    }

    /// The player's jumps, injuries and deaths, on all maps, future included.
    pub fn marks(&self) -> &[Mark] {
        &self.history.marks
    }

    /// Returns each visit to a map with its inputs, in order, future included.
    pub fn iter_visits(&self) -> impl Iterator<Item = (&Visit, &[Input])> {
        let visits = &self.history.visits;
        visits.iter().enumerate().map(|(index, visit)| {
            let end_index = visits.get(index + 1).map_or(self.inputs.len(), |next| next.entry_tick as usize);
            (visit, &self.inputs[visit.entry_tick as usize..end_index])
        })
    }

    /// Returns the visit that `tick` belongs to.
    pub fn get_visit(&self, tick: u32) -> &Visit {
        self.history.get_visit(tick)
    }

    /// Whether `tick` was played on the same map as the current tick.
    pub fn is_on_current_map(&self, tick: u32) -> bool {
        self.get_visit(tick).stage.path == self.get_visit(self.tick()).stage.path
    }

    /// Returns the estimated size that [`Self::max_edit_bytes`] limits.
    pub fn count_edit_bytes(&self) -> usize {
        self.history.count_edit_bytes()
    }

    /// Provides `stage` for transitions to `path`, in place of any earlier version. The past does not change, and a
    /// map that was visited keeps its state. If the recorded future enters the map, [`Self::catch_up`] replays it.
    pub fn supply_stage(&mut self, path: &Path, stage: Stage) {
        let stage = self.update_latest_stage(path, stage);
        let tick = self.tick();
        if self.history.visits[1..].iter().any(|visit| visit.entry_tick >= tick && visit.stage.path == stage.path) {
            self.history.truncate_after(tick);
            self.frontier = Some(self.current.clone());
        }
        self.latest_stages.insert(path.into(), stage);
    }

    /// Makes `stage` the latest version of its own path, and of each path that resolved to it or to `previous_path`.
    fn update_latest_stage(&mut self, previous_path: &Path, stage: Stage) -> Arc<Stage> {
        let stage = Arc::new(stage);
        for latest in self.latest_stages.values_mut() {
            if latest.path == previous_path || latest.path == stage.path {
                *latest = stage.clone();
            }
        }
        self.latest_stages.insert(stage.path.clone(), stage.clone());
        stage
    }

    /// Returns the path of the map that [`Self::catch_up`] is waiting for.
    pub fn find_missing_map(&self) -> Option<PathBuf> {
        let path = self.frontier.as_ref()?.get_pending_transition()?.path;
        (!self.latest_stages.contains_key(&path)).then_some(path)
    }

    /// Returns the stage that completes the pending transition of `game`, if it has one and the stage was supplied.
    fn find_next_stage(&self, game: &Playthrough) -> Option<Arc<Stage>> {
        self.latest_stages.get(&game.get_pending_transition()?.path).cloned()
    }

    /// Plays one tick from the current one, and discards the recorded future. Returns `false` and does nothing if the
    /// game is over, or if the map of its pending transition has not been supplied.
    pub fn play(&mut self, input: Input) -> bool {
        let next_stage = self.find_next_stage(&self.current);
        if self.state().outcome.is_some() && next_stage.is_none() {
            return false;
        }
        if !Arc::ptr_eq(self.level(), &self.get_latest_stage().level) {
            self.apply_edit(self.get_latest_stage().clone());
        }
        self.discard_future();
        self.inputs.push(input);
        self.before_edit = None;
        self.last_events = self.history.record_tick(&mut self.current, next_stage, input);
        true
    }

    /// Discards everything that was recorded after the current tick.
    pub fn discard_future(&mut self) {
        self.history.truncate_after(self.tick());
        self.inputs.truncate(self.tick() as usize);
        self.frontier = None;
    }

    /// Moves to `tick`, and reproduces exactly the state that was recorded there. A tick that was evicted for
    /// [`Self::max_edit_bytes`] is skipped in the direction of travel.
    pub fn seek(&mut self, tick: u32) {
        let mut tick = tick.min(self.last_tick());
        let evicted_ticks = &self.history.evicted_ticks;
        if evicted_ticks.contains(&tick) {
            tick = if tick < self.tick() { evicted_ticks.start - 1 } else { evicted_ticks.end };
        }
        let has_closer_keyframe =
            self.history.find_keyframe(tick).is_some_and(|keyframe| keyframe.tick() > self.tick());
        if tick < self.tick() || (has_closer_keyframe && tick > self.tick() + 1) {
            self.current = self.history.restore_keyframe(tick);
        }
        self.last_events = self.history.replay_until(&mut self.current, tick, &self.inputs);
    }

    /// Continues on `stage`, an edited version of the current map, from the current tick. [`Self::catch_up`] then
    /// replays the recorded future.
    pub fn change_stage(&mut self, stage: Stage) {
        let previous_path = self.get_latest_stage().path.clone();
        let stage = self.update_latest_stage(&previous_path, stage);
        self.apply_edit(stage);
    }

    fn apply_edit(&mut self, stage: Arc<Stage>) {
        let tick = self.tick();
        self.history.truncate_after(tick);
        let before_edit = self.before_edit.take().filter(|game| game.tick() == tick);
        let edited = before_edit.as_ref().unwrap_or(&self.current).with_edited_stage(stage);
        self.history.record_edit(&edited, before_edit.is_some());
        self.history.evict_edits(self.max_edit_bytes, &self.inputs);
        let replaced = std::mem::replace(&mut self.current, edited);
        self.before_edit = Some(before_edit.unwrap_or(replaced));
        self.frontier = (self.inputs.len() > tick as usize).then(|| self.current.clone());
    }

    /// Replays up to `max_ticks` more of the recorded future. Returns whether another call can make progress.
    pub fn catch_up(&mut self, max_ticks: u32) -> bool {
        let Some(mut game) = self.frontier.take() else { return false };
        let mut can_continue = true;
        for _ in 0..max_ticks {
            let Some(&input) = self.inputs.get(game.tick() as usize).filter(|_| !game.is_over()) else { return false };
            let next_stage = self.find_next_stage(&game);
            if game.state().outcome.is_some() && next_stage.is_none() {
                can_continue = false;
                break;
            }
            self.history.record_tick(&mut game, next_stage, input);
        }
        if (game.tick() as usize) < self.inputs.len() {
            self.frontier = Some(game);
        }
        can_continue && self.frontier.is_some()
    }
}
