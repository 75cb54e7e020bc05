//! A game across maps. It has no clock and no window, and only [`Playthrough::advance`] and [`Playthrough::load`]
//! read files.

mod saved_game;
mod transition;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::transition::Transition;
use crate::engine::{Event, Input, Level, Outcome, StableHasher, Start, State, Zone, step};
use crate::geometry::DVec2;
use crate::project::{Result, Stage, Workspace, files};

/// A map in the state in which the player last left it.
struct VisitedMap {
    stage: Arc<Stage>,
    state: State,
}

/// A game at one tick. A clone copies the current [`State`] and shares everything else.
///
/// The tick in which the player leaves a map ends on that map, with a pending [`Transition`]. [`Self::advance`] loads
/// the next map when it needs it. A caller that must not block calls [`Self::step`] instead, loads the map of
/// [`Self::get_pending_transition`] as it likes, and passes it to [`Self::enter_map`].
///
/// A map that the player has left keeps its state, and no time passes on it.
#[derive(Clone)]
pub struct Playthrough {
    stage: Arc<Stage>,
    state: State,
    /// How the visit to the current map began.
    start: Arc<Start>,
    /// The number of ticks played before the current map was entered.
    entry_tick: u32,
    /// The number of ticks played, less `state.tick`.
    tick_offset: u32,
    /// In the order in which they were first left. An entry for the current map is its state before this visit.
    visited_maps: Arc<Vec<Arc<VisitedMap>>>,
}

impl AsRef<Level> for Stage {
    fn as_ref(&self) -> &Level {
        &self.level
    }
}

/// Returns where a player that comes from `previous_path` stands if `stage` has no other position for it: in the door
/// that leads back, or else in any door, or else in the middle.
pub(crate) fn find_fallback_arrival(stage: &Stage, previous_path: &Path, player_size: DVec2) -> DVec2 {
    let leads_back = |zone: &&Zone| zone.exit().is_some_and(|door| stage.map_beyond(door) == previous_path);
    let zones = stage.level.zones();
    let door = zones.iter().find(leads_back).or_else(|| zones.iter().find(|zone| zone.door().is_some()));
    door.map_or(stage.level.bounds.center(), |door| stage.level.standing_point(door.area, player_size))
}

impl Playthrough {
    /// Starts a game on `stage`.
    pub fn new(stage: Stage, start: Start) -> Self {
        Self::from_shared(Arc::new(stage), start)
    }

    /// Starts a game on a shared stage.
    pub fn from_shared(stage: Arc<Stage>, start: Start) -> Self {
        let state = State::new(&stage.level, &start);
        Self { stage, state, start: Arc::new(start), entry_tick: 0, tick_offset: 0, visited_maps: Arc::default() }
    }

    /// The current map.
    pub fn stage(&self) -> &Arc<Stage> {
        &self.stage
    }

    /// The current level.
    pub fn level(&self) -> &Level {
        &self.stage.level
    }

    /// The state of the current map. Its `tick` counts the ticks of all visits to that map.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Returns the state of the current map.
    pub fn into_state(self) -> State {
        self.state
    }

    /// Returns this game in `state`, which must be the result of calling [`step`] on a clone of [`Self::state`].
    pub fn with_state(&self, state: State) -> Self {
        let (stage, start, visited_maps) = (self.stage.clone(), self.start.clone(), self.visited_maps.clone());
        Self { stage, state, start, visited_maps, ..*self }
    }

    /// How the visit to the current map began.
    pub fn start(&self) -> &Start {
        &self.start
    }

    /// The number of ticks played on all maps.
    pub fn tick(&self) -> u32 {
        self.tick_offset + self.state.tick
    }

    /// The number of ticks played before the current map was entered.
    pub fn entry_tick(&self) -> u32 {
        self.entry_tick
    }

    /// Whether the game is won or lost.
    pub fn is_over(&self) -> bool {
        matches!(self.state.outcome, Some(Outcome::Won | Outcome::Died))
    }

    /// Returns each visited map with its state: the others in the order in which they were first left, then the
    /// current one. The `belongings`, player and checkpoint in the state of another map are outdated.
    pub fn iter_maps(&self) -> impl Iterator<Item = (&Arc<Stage>, &State)> {
        let others = self.visited_maps.iter().filter(|visited| visited.stage.path != self.stage.path);
        others.map(|visited| (&visited.stage, &visited.state)).chain([(&self.stage, &self.state)])
    }

    /// Returns the map at `path` with its state, if it has been visited.
    pub fn find_map(&self, path: &Path) -> Option<(&Arc<Stage>, &State)> {
        self.iter_maps().find(|(stage, _)| stage.path == path)
    }

    /// Returns the map and the position of the player's feet at the last checkpoint.
    pub fn find_checkpoint(&self) -> Option<(PathBuf, DVec2)> {
        transition::find_checkpoint(&self.stage, &self.state)
    }

    /// Plays one tick on the current map and returns its events. Does nothing if the game is over or a transition
    /// is pending.
    pub fn step(&mut self, input: Input) -> Vec<Event> {
        step(&self.stage.level, &mut self.state, input)
    }

    /// Returns the transition that must be completed before the next tick, if the player has left the current map.
    pub fn get_pending_transition(&self) -> Option<Transition> {
        match &self.state.outcome {
            Some(Outcome::Left(destination)) => Some(Transition::new(&self.stage, &self.state, destination)),
            _ => None,
        }
    }

    /// Completes the pending transition with `stage`, the compiled map at its path. Does nothing if none is pending.
    /// If `stage` was edited since an earlier visit, the state of that visit is adapted to it.
    pub fn enter_map(&mut self, stage: Arc<Stage>) {
        let Some(Transition { start, .. }) = self.get_pending_transition() else { return };
        self.entry_tick = self.tick();
        let previous =
            Arc::new(VisitedMap { stage: std::mem::replace(&mut self.stage, stage), state: self.state.clone() });
        let visited_maps = Arc::make_mut(&mut self.visited_maps);
        match visited_maps.iter_mut().find(|visited| visited.stage.path == previous.stage.path) {
            Some(visited) => *visited = previous.clone(),
            None => visited_maps.push(previous.clone()),
        }
        self.start = Arc::new(start);
        self.restart_map();
        if let (None, Some(player)) = (self.state.player(), previous.state.player()) {
            let feet = find_fallback_arrival(&self.stage, &previous.stage.path, player.size);
            Arc::make_mut(&mut self.start).at = Some(feet);
            self.restart_map();
        }
    }

    /// Returns to the moment at which the current map was entered.
    pub fn restart_map(&mut self) {
        let level = &self.stage.level;
        self.state = match self.visited_maps.iter().find(|visited| visited.stage.path == self.stage.path) {
            None => State::new(level, &self.start),
            Some(visited) if Arc::ptr_eq(&visited.stage.level, level) => visited.state.reenter(level, &self.start),
            Some(visited) => visited.state.adapted(&visited.stage.level, level).reenter(level, &self.start),
        };
        self.tick_offset = self.entry_tick - self.state.tick;
    }

    /// Completes any pending transition with a map from `workspace`, then plays one tick and returns its events.
    /// A map that was visited before is not read again. If the map cannot be loaded, the game is unchanged.
    /// A script error, which ends the game, is returned too.
    pub fn advance(&mut self, input: Input, workspace: &Workspace) -> Result<Vec<Event>> {
        if let Some(transition) = self.get_pending_transition() {
            let stage = match self.find_map(&transition.path) {
                Some((stage, _)) => stage.clone(),
                None => Arc::new(workspace.stage(&transition.path)?),
            };
            self.enter_map(stage);
        }
        let events = self.step(input);
        self.state.error.as_deref().map_or(Ok(events), |error| Err(error.into()))
    }

    /// Returns this game adapted to `stage`, an edited version of the current map.
    pub fn with_edited_stage(&self, stage: Arc<Stage>) -> Self {
        let state = if self.tick() == 0 {
            State::new(&stage.level, &self.start)
        } else {
            self.state.adapted(self.level(), &stage.level)
        };
        Self { stage, ..self.with_state(state) }
    }

    /// Returns a hash of the whole game. It is equal on every platform, and in every directory that the game is in.
    pub fn compute_hash(&self) -> u64 {
        let mut hasher = StableHasher::default();
        hasher.write(&self.tick_offset);
        hasher.write(&*self.start);
        for (stage, state) in self.iter_maps() {
            hasher.write(&*files::name(&stage.path));
            hasher.write(state);
        }
        hasher.finish()
    }
}
