//! Divides the simulated ticks between phases and their subgoals.
//!
//! A task is one subgoal in one phase. It runs while it gets closer, and its cost rises while it does not. No task is
//! ever dropped, so a wrong estimate delays a solution and does not lose it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::archive::BucketId;
use super::distance_field::{DISCONNECTED, NO_JUMP_PATH_PENALTY};
use super::navigation_grid::GridLayout;
use super::search_tree::NodeId;
use super::subgoals::Subgoal;

/// A bucket that is closer than all before it gains this many cells of priority.
const RECORD_BONUS: f64 = 5.0;
/// A bucket from which the grid has no sequence of jumps loses this many cells of priority.
const UNMODELED_BUCKET_COST: f64 = 40.0;
/// The ticks that a task is assumed to need at any distance.
const BASE_TICKS: f64 = 600.0;
/// A task is no longer promising after it has stalled for this many ticks.
const MAX_PROMISING_STALL_TICKS: f64 = 1000.0;
/// The factor on the cost of a complete task, which may still find a better end state.
const COMPLETE_COST_FACTOR: f64 = 16.0;
/// The factor on the cost of a task for which the grid has no sequence of jumps.
const UNMODELED_COST_FACTOR: f64 = 6.0;
/// What each persistent change subtracts from the logarithm of the cost in a depth-first selection.
const PROGRESS_BONUS: f64 = 0.5;

/// A bucket in the queue of a task. The greatest is expanded first, and among equals the newest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueueItem {
    /// The estimated distance plus the penalty for earlier expansions, in 1/256 cells.
    priority: Reverse<i64>,
    pub bucket_id: BucketId,
    pub expansion_count: u32,
    /// The factor on its revisit penalty.
    penalty_factor: u8,
}

/// The search for one subgoal within one phase.
pub struct Task {
    pub subgoal: Subgoal,
    queue: BinaryHeap<QueueItem>,
    /// The number of the phase's buckets that have been considered for `queue`.
    pub synced_count: usize,
    /// The lowest estimated distance of any bucket, or `None` before the task has run.
    best_distance: Option<f64>,
    /// The ticks spent since `best_distance` last fell.
    pub stalled_ticks: f64,
    /// Whether a rollout has touched the subgoal and survived.
    pub is_complete: bool,
}

impl Task {
    pub fn new(subgoal: Subgoal) -> Self {
        let queue = BinaryHeap::new();
        Self { subgoal, queue, synced_count: 0, best_distance: None, stalled_ticks: 0.0, is_complete: false }
    }

    /// Queues a bucket at an estimated `distance` from the subgoal. `bias` is added to its priority only.
    pub fn add_bucket(&mut self, bucket_id: BucketId, distance: f64, mut bias: f64, penalty_factor: u8) {
        if self.best_distance.is_none_or(|best_distance| distance < best_distance - 0.5) {
            self.best_distance = Some(distance);
            self.stalled_ticks = 0.0;
            bias -= RECORD_BONUS;
        }
        if distance < DISCONNECTED {
            // The grid is approximate, so a bucket without a modeled path stays within reach of the revisit penalty.
            let discount =
                if distance < NO_JUMP_PATH_PENALTY { 0.0 } else { NO_JUMP_PATH_PENALTY - UNMODELED_BUCKET_COST };
            let priority = Reverse(((distance - discount + bias) * 256.0) as i64);
            self.queue.push(QueueItem { priority, bucket_id, expansion_count: 0, penalty_factor });
        }
    }

    /// Returns the next bucket to expand, and lowers its priority: by one cell, then by two, and so on.
    pub fn select_bucket(&mut self) -> Option<QueueItem> {
        let mut head = self.queue.peek_mut()?;
        let item = *head;
        let penalty = f64::from(item.expansion_count + 1);
        head.priority.0 += (penalty * f64::from(item.penalty_factor) * 256.0) as i64;
        head.expansion_count += 1;
        Some(item)
    }

    pub fn has_started(&self) -> bool {
        self.synced_count > 0
    }

    /// Returns whether the grid has no sequence of jumps to the subgoal.
    fn is_unmodeled(&self) -> bool {
        self.best_distance.is_some_and(|distance| distance >= NO_JUMP_PATH_PENALTY)
    }

    /// Returns whether the subgoal appears to be within easy reach.
    fn is_promising(&self) -> bool {
        !self.subgoal.objective.is_exploratory()
            && !self.is_complete
            && !self.is_unmodeled()
            && self.stalled_ticks < MAX_PROMISING_STALL_TICKS
    }

    /// Returns the cost by which tasks are ordered. `bucket_count` is the number of buckets in its phase.
    fn compute_cost(&self, bucket_count: usize) -> f64 {
        if self.queue.is_empty() && (self.synced_count == bucket_count || self.best_distance.is_some()) {
            return f64::INFINITY;
        }
        let factor = if self.is_complete {
            COMPLETE_COST_FACTOR
        } else if self.is_unmodeled() {
            UNMODELED_COST_FACTOR
        } else {
            1.0
        };
        factor * self.subgoal.weight * (BASE_TICKS + 8.0 * self.subgoal.distance + self.stalled_ticks)
    }
}

/// The states that have equal persistent variables.
pub struct Phase {
    /// The first state that was found.
    pub first_node: NodeId,
    /// The number of persistent changes since the start.
    pub progress: u64,
    pub bucket_ids: Vec<BucketId>,
    /// `None` until the phase is first selected, which also creates its tasks.
    pub layout: Option<std::rc::Rc<GridLayout>>,
    pub tasks: Vec<Task>,
    /// The cheapest of all tasks, and the cheapest of the promising ones.
    candidates: [Candidate; 2],
}

/// A task of a phase, with the logarithm of its cost.
#[derive(Clone, Copy)]
struct Candidate {
    task_index: usize,
    log_cost: f64,
}

/// A rule for choosing the next task. The search rotates through them, so that each covers the others' worst cases.
#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    /// Each persistent change divides the cost of a phase's tasks by a constant.
    DepthFirst,
    /// Like `DepthFirst`, among the promising tasks only. It enumerates orders of keys and switches.
    Promising,
    /// Ignores progress, which escapes deep dead ends.
    Fair,
}

pub const STRATEGIES: [Strategy; 5] =
    [Strategy::DepthFirst, Strategy::Promising, Strategy::DepthFirst, Strategy::Promising, Strategy::Fair];

impl Phase {
    pub fn new(first_node: NodeId, progress: u64) -> Self {
        let candidates = [Candidate { task_index: 0, log_cost: libm::log(BASE_TICKS) }; 2];
        Self { first_node, progress, bucket_ids: Vec::new(), layout: None, tasks: Vec::new(), candidates }
    }

    /// Must be called after the tasks have changed.
    pub fn update_candidates(&mut self) {
        self.candidates = [false, true].map(|must_be_promising| {
            let tasks = self.tasks.iter().enumerate().filter(|(_, task)| !must_be_promising || task.is_promising());
            let costs = tasks.map(|(index, task)| (index, task.compute_cost(self.bucket_ids.len())));
            let (task_index, cost) =
                costs.min_by(|first, second| first.1.total_cmp(&second.1)).unwrap_or((0, f64::INFINITY));
            Candidate { task_index, log_cost: libm::log(cost) }
        });
    }
}

/// Returns the index of the phase and of the task to run next, or `None` if `strategy` has no candidate.
pub fn select_task(phases: &[Phase], strategy: Strategy) -> Option<(usize, usize)> {
    let bonus = if strategy == Strategy::Fair { 0.0 } else { PROGRESS_BONUS };
    let mut cheapest_task = (f64::INFINITY, None);
    for (phase_index, phase) in phases.iter().enumerate().rev() {
        let candidate = phase.candidates[usize::from(strategy == Strategy::Promising)];
        let score = candidate.log_cost - bonus * phase.progress as f64;
        if score < cheapest_task.0 {
            cheapest_task = (score, Some((phase_index, candidate.task_index)));
        }
    }
    cheapest_task.1
}
