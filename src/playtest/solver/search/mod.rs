//! The search loop, which selects tasks and gives them time slices.

mod archiving;
mod rollout;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::rollout::WaitKey;
use super::archive::{Archive, Entry};
use super::bias::compute_bias;
use super::distance_field::DISCONNECTED;
use super::guide::Guide;
use super::level_model::LevelModel;
use super::navigation_grid::{GridLayout, NavigationGrid, compute_grid_area};
use super::random::Random;
use super::scheduler::{Phase, STRATEGIES, Strategy, Task, select_task};
use super::search_tree::{NodeId, ROOT, SearchTree};
use super::stall_detector::StallDetector;
use super::subgoals::{Objective, collect_subgoals};
use super::variables::{Snapshot, Variable, VariableReader};
use super::{Deadline, SearchOptions, SearchOutcome, Target};
use crate::engine::{Entity, Event, Input, Level, Outcome, State, Tags, step};
use crate::geometry::{DVec2, IRect, IVec2};

/// The search ends when its tree has this many nodes, or its archive this many buckets, which bounds its memory.
const MAX_NODES: usize = 8_000_000;
const MAX_BUCKETS: usize = 500_000;
/// In a level with custom logic, every entity becomes a subgoal after this many ticks without getting closer.
const WIDENING_TICKS: u64 = 20_000;
/// A time slice ends when its task has stalled for this many ticks.
const SLICE_TICKS: f64 = 400.0;
/// The ticks of a rollout that finds no new bucket count this many times.
const NO_DISCOVERY_FACTOR: f64 = 2.0;
/// A carrier that does not move within this many ticks is modeled as stationary.
const CARRIER_LOOKAHEAD_TICKS: u32 = 30;

/// Receives each simulated state with the events of its tick.
pub type TickObserver<'a> = &'a mut dyn FnMut(&State, &[Event]);

/// The task that is running, with its phase's model.
struct Context {
    phase_index: usize,
    task_index: usize,
    objective: Objective,
    layout: Rc<GridLayout>,
    grid: Arc<NavigationGrid>,
}

pub struct Search<'a> {
    model: &'a LevelModel,
    level: &'a Level,
    start: &'a State,
    target: &'a Target<'a>,
    options: &'a SearchOptions<'a>,
    pub observer: Option<TickObserver<'a>>,
    grid_area: IRect,
    buttons: Input,
    random: Random,
    reader: VariableReader<'a>,
    /// A buffer for the variables of the state being archived.
    variables: Vec<Variable>,
    start_snapshot: Snapshot,
    tree: SearchTree<'a>,
    archive: Archive,
    phases: Vec<Phase>,
    phase_indices: FxHashMap<u64, usize>,
    /// The phases that have received a bucket from a task of another phase since the last time slice.
    entered_phases: Vec<usize>,
    /// The state at the end of the last wait at each location, or `None` if the player did not last a lap there.
    waits: FxHashMap<WaitKey, Option<Entry>>,
    /// How often touching a subgoal has had no persistent effect, by interaction key.
    no_effect_counts: FxHashMap<u64, u32>,
    /// The estimated distance and the node of the state that is closest to the target.
    closest: (f64, NodeId),
    /// Set by the rollout that ends the search, with its last node.
    result: Option<(SearchOutcome, NodeId)>,
    pub simulated_ticks: u64,
    /// The value of `simulated_ticks` when the last new bucket was found.
    last_discovery_tick: u64,
    seeks_death: bool,
    pub stall_detector: StallDetector,
    /// The cells that the player has stood in before any persistent change.
    pub visited_cells: FxHashSet<IVec2>,
}

impl<'a> Search<'a> {
    pub fn new(
        model: &'a LevelModel,
        start: &'a State,
        target: &'a Target<'a>,
        options: &'a SearchOptions<'a>,
    ) -> Self {
        let level = &*model.level;
        let reader = VariableReader::new(model, target.collect_entity_ids(), model.get_autonomous_variables().clone());
        let mut variables = Vec::new();
        reader.read_variables(start, &mut variables);
        let target_areas = target.find_areas(level, start);
        Self {
            model,
            level,
            start,
            target,
            options,
            observer: None,
            grid_area: compute_grid_area(level, start, &target_areas),
            buttons: model.collect_buttons(start),
            random: Random::default(),
            reader,
            start_snapshot: Snapshot::new(&variables),
            variables,
            tree: SearchTree::new(level, start),
            archive: Archive::default(),
            phases: Vec::new(),
            phase_indices: FxHashMap::default(),
            entered_phases: Vec::new(),
            waits: FxHashMap::default(),
            no_effect_counts: FxHashMap::default(),
            closest: (f64::MAX, ROOT),
            result: None,
            simulated_ticks: 0,
            last_discovery_tick: 0,
            seeks_death: target.includes_death(),
            stall_detector: StallDetector::new(options.explored_cells, &target_areas),
            visited_cells: FxHashSet::default(),
        }
    }

    /// Returns the inputs that reach the target, or else those that got closest. The search is exhausted when it has
    /// simulated `ticks_per_bucket` for each bucket without finding a new one.
    pub fn find_inputs(&mut self, deadline: &Deadline, ticks_per_bucket: u64) -> (SearchOutcome, Vec<Input>) {
        if self.is_finished(self.start) {
            return (SearchOutcome::Reached, Vec::new());
        }
        let Some(player) = self.start.player().filter(|_| self.start.outcome.is_none()) else {
            return (SearchOutcome::Exhausted, Vec::new());
        };
        let mut rollout = self.start_rollout(Entry { node: ROOT, age: 0, speed: 0.0, take_off: player.feet().y }, 0);
        self.archive_state(&mut rollout, 0);
        let mut slice_count = 0;
        let mut last_progress_tick = 0;
        let (outcome, node) = loop {
            if let Some(result) = self.result.take() {
                self.stall_detector.record_progress(self.simulated_ticks);
                break result;
            }
            let is_full = self.tree.node_count() > MAX_NODES || self.archive.buckets.len() > MAX_BUCKETS;
            if is_full || self.is_over_budget() || deadline.has_passed() {
                break (SearchOutcome::LimitReached, self.closest.1);
            }
            let idle_ticks = self.simulated_ticks - self.last_discovery_tick;
            let is_exhausted = idle_ticks > ticks_per_bucket * (self.archive.bucket_ids.len() as u64 + 32);
            if self.stall_detector.record_rank(self.closest.0, self.simulated_ticks) {
                last_progress_tick = self.simulated_ticks;
            }
            let is_slow = self.simulated_ticks - last_progress_tick > WIDENING_TICKS;
            let is_stalled = self.stall_detector.is_stalled(self.simulated_ticks, self.options.stall_ticks);
            let can_widen = self.model.has_custom_logic && !self.reader.tracks_all_entities;
            if can_widen && (is_exhausted || is_slow) {
                self.track_all_entities();
            } else if is_exhausted {
                break (SearchOutcome::Exhausted, self.closest.1);
            } else if is_stalled {
                break (SearchOutcome::Stalled, self.closest.1);
            }
            self.run_time_slice(STRATEGIES[slice_count % STRATEGIES.len()], deadline);
            slice_count += 1;
        };
        (outcome, self.tree.collect_inputs(node))
    }

    /// Makes every entity a subgoal. States are assigned to new phases as rollouts pass them.
    fn track_all_entities(&mut self) {
        self.reader.tracks_all_entities = true;
        self.phase_indices.clear();
        self.last_discovery_tick = self.simulated_ticks;
    }

    fn is_over_budget(&self) -> bool {
        self.simulated_ticks >= self.options.tick_budget
    }

    fn is_grounded(&self, player: &Entity) -> bool {
        player.on_ground || self.level.world.gravity == 0.0
    }

    fn is_finished(&self, state: &State) -> bool {
        let is_stable = |player: &Entity| player.is_alive() && self.is_grounded(player);
        let has_left = state.outcome.as_ref().is_some_and(|outcome| *outcome != Outcome::Died);
        self.target.is_reached(self.level, self.start, state)
            && (!self.options.ends_on_ground || has_left || state.player().is_some_and(is_stable))
    }

    /// Returns the model of a phase. The first call also creates its tasks.
    fn prepare_phase(&mut self, phase_index: usize) -> Rc<GridLayout> {
        let phase = &mut self.phases[phase_index];
        if let Some(layout) = &phase.layout {
            return layout.clone();
        }
        let state = self.tree.load_state(phase.first_node, &mut self.simulated_ticks);
        let mut later_state = state.clone();
        if state.entities().any(|entity| entity.tags.has(Tags::CARRIER)) {
            for _ in 0..CARRIER_LOOKAHEAD_TICKS {
                later_state.outcome = None;
                step(self.level, &mut later_state, Input::default());
            }
            self.simulated_ticks += u64::from(CARRIER_LOOKAHEAD_TICKS);
        }
        let get_speed = |carrier: &Entity| {
            let later_velocity = later_state.entity(carrier.id).map_or(DVec2::ZERO, |entity| entity.velocity);
            if later_velocity == DVec2::ZERO { 0.0 } else { later_velocity.length().max(carrier.velocity.length()) }
        };
        let layout = Rc::new(GridLayout::new(self.model, &self.reader, self.grid_area, state, get_speed));
        for mut subgoal in collect_subgoals(self.model, &self.reader, self.target, state) {
            subgoal.weight *=
                f64::from(1 + self.no_effect_counts.get(&subgoal.interaction_key).map_or(0, |count| 2 * count));
            phase.tasks.push(Task::new(subgoal));
        }
        phase.layout = Some(layout.clone());
        phase.update_candidates();
        layout
    }

    fn create_context(&mut self, phase_index: usize, task_index: usize) -> Context {
        let layout = self.prepare_phase(phase_index);
        let objective = self.phases[phase_index].tasks[task_index].subgoal.objective.clone();
        Context { phase_index, task_index, objective, grid: self.model.get_grid(&layout), layout }
    }

    fn get_task(&mut self, context: &Context) -> &mut Task {
        &mut self.phases[context.phase_index].tasks[context.task_index]
    }

    /// Updates `guide` for the objective's position in `state`.
    fn update_guide(model: &LevelModel, context: &Context, state: &State, guide: &mut Option<Guide>) {
        if guide.is_none() || matches!(context.objective, Objective::MovingEntity { .. }) {
            let areas = context.objective.find_areas(state);
            *guide = (!areas.is_empty()).then(|| Guide::new(model, context.grid.clone(), areas));
        }
    }

    /// Queues the buckets that the task's phase has gained since the last call.
    fn sync_task(&mut self, context: &Context, guide: &mut Option<Guide>) {
        let phase = &mut self.phases[context.phase_index];
        let task = &mut phase.tasks[context.task_index];
        let start_health = self.start.player().map_or(0.0, |player| player.health);
        for &bucket_id in &phase.bucket_ids[task.synced_count..] {
            let bucket = &self.archive.buckets[bucket_id as usize];
            if bucket.is_for_value != (context.objective == Objective::NewValues) {
                continue;
            }
            let health_loss = (start_health - bucket.health) * if self.seeks_death { -1.0 } else { 1.0 };
            let bias = compute_bias(bucket, health_loss, &context.layout, &context.grid);
            if context.objective.is_exploratory() {
                task.add_bucket(bucket_id, 0.0, bias.exploratory_cost, bias.penalty_factor);
                continue;
            }
            let node = bucket.get_earliest_entry().node;
            let is_moving = matches!(context.objective, Objective::MovingEntity { .. });
            let state = if is_moving { self.tree.load_state(node, &mut self.simulated_ticks) } else { self.start };
            Self::update_guide(self.model, context, state, guide);
            let distance = guide.as_ref().map_or(f64::MAX, |guide| guide.estimate_distance(bucket.placement));
            task.add_bucket(bucket_id, distance, bias.guided_cost, bias.penalty_factor);
            let is_final = task.subgoal.is_target && distance < DISCONNECTED;
            let rank = if is_final {
                distance.floor() - phase.progress as f64 / 1024.0
            } else {
                rank_detour(phase.progress, distance)
            };
            if bucket.is_grounded && rank < self.closest.0 {
                self.closest = (rank, node);
            }
        }
        task.synced_count = phase.bucket_ids.len();
    }

    /// Runs the task that `strategy` selects until it stalls or enters another phase.
    fn run_time_slice(&mut self, strategy: Strategy, deadline: &Deadline) {
        let mut guide = None;
        // Preparing a phase or a task may show that it is out of reach, so the selection is repeated after each.
        let context = loop {
            let selection = select_task(&self.phases, strategy).filter(|_| !deadline.has_passed());
            let Some((phase_index, task_index)) = selection else { return };
            if self.phases[phase_index].layout.is_none() {
                self.prepare_phase(phase_index);
                continue;
            }
            let context = self.create_context(phase_index, task_index);
            let task = self.get_task(&context);
            let is_ready = task.has_started();
            self.sync_task(&context, &mut guide);
            if is_ready {
                break context;
            }
            guide = None;
            self.phases[phase_index].update_candidates();
        };
        let phase_index = context.phase_index;
        let slice_ticks = SLICE_TICKS.max(self.phases.len() as f64 / 4.0);
        let stall_limit = self.get_task(&context).stalled_ticks + slice_ticks;
        while let Some(item) = self.get_task(&context).select_bucket() {
            let (tick_before, bucket_count) = (self.simulated_ticks, self.archive.buckets.len());
            self.expand_bucket(&context, &mut guide, item.bucket_id, item.expansion_count);
            let factor = if self.archive.buckets.len() > bucket_count { 1.0 } else { NO_DISCOVERY_FACTOR };
            self.get_task(&context).stalled_ticks += factor * (self.simulated_ticks - tick_before + 1) as f64;
            self.sync_task(&context, &mut guide);
            let is_stalled = self.get_task(&context).stalled_ticks > stall_limit;
            let is_over = self.result.is_some() || self.is_over_budget() || deadline.has_passed();
            if is_stalled || is_over || !self.entered_phases.is_empty() {
                break;
            }
        }
        self.phases[phase_index].update_candidates();
        // A new entry into a phase may lie beyond an obstacle at which its tasks have stalled.
        for entered_index in std::mem::take(&mut self.entered_phases) {
            for task_index in 0..self.phases[entered_index].tasks.len() {
                if self.phases[entered_index].tasks[task_index].has_started() {
                    let context = self.create_context(entered_index, task_index);
                    self.sync_task(&context, &mut None);
                    self.phases[entered_index].update_candidates();
                }
            }
        }
    }
}

/// Ranks a state from which no way to the target is known, by the `progress` of its phase and then by its `distance`
/// from a subgoal. Lower is closer, and every state with a known way is closer.
fn rank_detour(progress: u64, distance: f64) -> f64 {
    (1e6 - progress as f64) * 2.0 * DISCONNECTED + distance.min(DISCONNECTED)
}
