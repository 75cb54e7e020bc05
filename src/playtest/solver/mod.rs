//! "Can it be won?": a search over the real simulation, guided by coarse distances over cells.
//!
//! The search keeps an archive of states, one bucket per cell and kind of motion, and extends it with short randomized
//! rollouts, as Go-Explore does. States with equal persistent variables (items, locks, switches) form a *phase*. Each
//! phase has a task for the target and one for each subgoal, and a scheduler gives ticks to the tasks that advance.

mod archive;
mod bias;
mod cache;
mod distance_field;
mod guide;
mod level_model;
mod navigation_grid;
mod policy;
mod probes;
mod proof;
mod random;
mod scheduler;
mod search;
mod search_tree;
mod stall_detector;
mod subgoals;
mod target;
mod variables;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use self::level_model::LevelModel;
use self::search::Search;
pub use self::target::{StatePredicate, Target};
use crate::Name;
use crate::engine::{Destination, Entity, Event, Input, Level, Outcome, Role, Start, State, Tags, cell_at, step};
use crate::geometry::{DVec2, IVec2, Rect};

/// [`Solver::search`] is exhausted after this many ticks per bucket without a new one.
const SEARCH_TICKS_PER_BUCKET: u64 = 500;
/// The same for [`solve`], whose caller waits for a definite answer.
const SOLVE_TICKS_PER_BUCKET: u64 = 20_000;
/// The same for [`explore`].
const EXPLORE_TICKS_PER_BUCKET: u64 = 100;

/// When a search must stop.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// How long it may take.
    pub time: Duration,
    /// Set from another thread to stop at once.
    pub cancel: &'a AtomicBool,
}

/// The result of a search.
#[derive(Clone, Debug, PartialEq)]
pub enum SolveResult {
    /// These inputs were replayed, and they win.
    Won(Vec<Input>),
    /// It is proved that the level cannot be won, for this reason.
    SealedOff(String),
    /// No win was found, which does not mean that there is none.
    NotFound {
        /// The inputs that got furthest.
        inputs: Vec<Input>,
        /// The player's feet after them.
        furthest: DVec2,
    },
}

/// The limits and constraints of [`Solver::search`].
#[derive(Clone, Copy)]
pub struct SearchOptions<'a> {
    /// The maximum number of ticks to simulate. Unlike `limits`, it gives the same result on every machine.
    pub tick_budget: u64,
    /// The search ends after this many ticks in which it has neither got closer to the target nor stood in a new cell,
    /// or after four times as many while the target appears to be within reach.
    pub stall_ticks: u64,
    /// The [`SearchResult::visited_cells`] of a search that has stalled around the same start. Standing in them again is
    /// no progress.
    pub explored_cells: Option<&'a FxHashSet<IVec2>>,
    /// The wall-clock timeout and the cancellation flag.
    pub limits: Limits<'a>,
    /// States for which this returns false are pruned.
    pub is_allowed: Option<StatePredicate<'a>>,
    /// Whether the player must stand on the ground in the end state, unless it has won or left the map.
    pub ends_on_ground: bool,
}

impl SearchOptions<'_> {
    /// Creates options with no timeout, no cancellation and no constraints.
    pub fn with_tick_budget(tick_budget: u64) -> Self {
        static NOT_CANCELLED: AtomicBool = AtomicBool::new(false);
        let limits = Limits { time: Duration::MAX, cancel: &NOT_CANCELLED };
        Self {
            tick_budget,
            stall_ticks: u64::MAX,
            explored_cells: None,
            limits,
            is_allowed: None,
            ends_on_ground: false,
        }
    }
}

/// Why a search ended.
#[derive(Clone, Debug, PartialEq)]
pub enum SearchOutcome {
    /// The target was reached.
    Reached,
    /// It is proved that the target cannot be reached without leaving the map, for this reason.
    Unreachable(String),
    /// The search has stopped finding new states. This is no proof, because it samples inputs and merges states.
    Exhausted,
    /// The search has made no progress for [`SearchOptions::stall_ticks`].
    Stalled,
    /// The tick budget or the timeout was exceeded, the search was cancelled, or a script failed, which sets the `error` of the end state.
    LimitReached,
}

/// The result of [`Solver::search`].
#[derive(Clone, Debug, PartialEq)]
pub struct SearchResult {
    /// Why the search ended.
    pub outcome: SearchOutcome,
    /// One input per tick. They reach the target, or else the state that is estimated to be closest to it.
    pub inputs: Vec<Input>,
    /// The state after `inputs`.
    pub end: State,
    /// The number of ticks that the search simulated.
    pub simulated_ticks: u64,
    /// The most ticks between two steps of progress, in the sense of [`SearchOptions::stall_ticks`].
    pub longest_stall_ticks: u64,
    /// The cells that the player stood in before any item, lock or switch had changed.
    pub visited_cells: FxHashSet<IVec2>,
}

/// Searches one level. Threads can share it, and no result depends on earlier calls.
pub struct Solver {
    model: LevelModel,
}

impl Solver {
    /// Creates a solver. Precomputation is deferred to the searches that need it.
    pub fn new(level: Arc<Level>) -> Self {
        Self { model: LevelModel::new(level) }
    }

    /// The level that it searches.
    pub fn level(&self) -> &Arc<Level> {
        &self.model.level
    }

    /// Returns the reason why no inputs lead from `start` to `target` within this map, if that can be proved.
    pub fn prove_unreachable(&self, start: &State, target: &Target) -> Option<String> {
        let deadline = Deadline::new(SearchOptions::with_tick_budget(0).limits);
        proof::prove_unreachable(self.level(), start, target, &deadline)
    }

    /// Searches for inputs that lead from `start` to `target`, without dying or leaving the map on the way.
    pub fn search(&self, start: &State, target: &Target, options: &SearchOptions) -> SearchResult {
        self.run_search(start, target, options, SEARCH_TICKS_PER_BUCKET)
    }

    fn run_search(
        &self,
        start: &State,
        target: &Target,
        options: &SearchOptions,
        ticks_per_bucket: u64,
    ) -> SearchResult {
        let deadline = Deadline::new(options.limits);
        let mut end = start.clone();
        if let Some(reason) = proof::prove_unreachable(self.level(), start, target, &deadline) {
            let outcome = SearchOutcome::Unreachable(reason);
            let (inputs, simulated_ticks, longest_stall_ticks, visited_cells) = Default::default();
            return SearchResult { outcome, inputs, end, simulated_ticks, longest_stall_ticks, visited_cells };
        }
        let mut search = Search::new(&self.model, start, target, options);
        let (outcome, inputs) = search.find_inputs(&deadline, ticks_per_bucket);
        for &input in &inputs {
            step(self.level(), &mut end, input);
        }
        SearchResult {
            outcome,
            inputs,
            end,
            simulated_ticks: search.simulated_ticks,
            longest_stall_ticks: search.stall_detector.longest_stall_ticks,
            visited_cells: search.visited_cells,
        }
    }
}

/// The cells and objects that an exploration reached.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// The cells that the player's centre was in.
    pub cells: FxHashSet<IVec2>,
    /// The pickups, checkpoints, doors and goals that were not reached, by id and area.
    pub missed: Vec<(u32, Rect)>,
}

struct Deadline<'a> {
    end: Option<Instant>,
    cancel: &'a AtomicBool,
}

impl<'a> Deadline<'a> {
    fn new(limits: Limits<'a>) -> Self {
        Self { end: Instant::now().checked_add(limits.time), cancel: limits.cancel }
    }

    fn has_passed(&self) -> bool {
        self.cancel.load(Ordering::Relaxed) || self.end.is_some_and(|end| Instant::now() >= end)
    }
}

/// Returns the map that finishes a level which cannot be won. It is the destination of the exit that is furthest from
/// `origin`, since a near one usually leads back.
fn find_next_map(level: &Level, origin: DVec2) -> Option<&Name> {
    if level.world.win_when_clear || level.zones().iter().any(|zone| zone.goal().is_some()) {
        return None;
    }
    let get_distance = |area: Rect| area.keep_inside(origin, DVec2::ZERO).distance(origin);
    let furthest = level.iter_exits().max_by(|first, second| get_distance(first.0).total_cmp(&get_distance(second.0)));
    furthest.map(|(_, destination)| &destination.map)
}

/// Searches for inputs that win a level. One that has no goal is finished by leaving it through a door.
pub fn solve(level: &Arc<Level>, start: &Start, limits: Limits) -> SolveResult {
    let start_state = State::new(level, start);
    let Some(player) = start_state.player() else { return SolveResult::SealedOff("the level has no player".into()) };
    let next_map = find_next_map(level, player.center());
    let is_next_map = |destination: &Destination| Some(&destination.map) == next_map;
    let has_left =
        |state: &State| matches!(&state.outcome, Some(Outcome::Left(destination)) if is_next_map(destination));
    let areas = level.iter_exits().filter(|(_, destination)| is_next_map(destination)).map(|(area, _)| area).collect();
    let target = Target::Any(vec![Target::Win, Target::Predicate { areas, is_reached: &has_left }]);
    // Another map may lead back into a part of this one that is disconnected from the start.
    let exits = level.iter_exits().map(|(area, _)| Target::Area(area));
    let win_or_exit = Target::Any(exits.chain([Target::Win]).collect());
    if let Some(reason) = proof::prove_unreachable(level, &start_state, &win_or_exit, &Deadline::new(limits)) {
        return SolveResult::SealedOff(reason);
    }
    let options = SearchOptions { limits, ..SearchOptions::with_tick_budget(u64::MAX) };
    let SearchResult { outcome, inputs, end, .. } =
        Solver::new(level.clone()).run_search(&start_state, &target, &options, SOLVE_TICKS_PER_BUCKET);
    if outcome == SearchOutcome::Reached {
        SolveResult::Won(inputs)
    } else {
        SolveResult::NotFound { furthest: end.player().unwrap_or(player).feet(), inputs }
    }
}

/// Explores the level until `limits` stop it, and returns what the player reached.
pub fn explore(level: &Level, start: &Start, limits: Limits) -> Reach {
    let start_state = State::new(level, start);
    if start_state.player().is_none() {
        return Reach::default();
    }
    let (mut cells, mut touched_ids) = (FxHashSet::default(), FxHashSet::default());
    let mut record_tick = |state: &State, events: &[Event]| {
        let Some(player) = state.player() else { return };
        cells.insert(cell_at(player.center()));
        touched_ids.extend(level.zones_holding(player).iter().map(|zone| zone.id));
        for event in events {
            match event.name {
                "pickup" => _ = touched_ids.insert(event.entity),
                "door" => {
                    let entering = Entity::new(0, 0, event.at + DVec2::Y * player.size.y / 2.0, player.size);
                    touched_ids.extend(level.zones_holding(&entering).iter().map(|zone| zone.id));
                }
                _ => {}
            }
        }
    };
    let model = LevelModel::new(Arc::new(level.clone()));
    let (target, options) = (Target::Any(Vec::new()), SearchOptions::with_tick_budget(u64::MAX));
    let mut search = Search::new(&model, &start_state, &target, &options);
    search.observer = Some(&mut record_tick);
    search.find_inputs(&Deadline::new(limits), EXPLORE_TICKS_PER_BUCKET);
    drop(search);
    let pickups = start_state
        .entities()
        .filter(|entity| entity.tags.has(Tags::PICKUP))
        .map(|entity| (entity.id, entity.bounds()));
    let zones =
        level.zones().iter().filter(|zone| zone.is(Role::Checkpoint) || zone.door().is_some() || zone.goal().is_some());
    let missed =
        pickups.chain(zones.map(|zone| (zone.id, zone.area))).filter(|(id, _)| !touched_ids.contains(id)).collect();
    Reach { cells, missed }
}
