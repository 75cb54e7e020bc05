//! A best-first search of the graph, which proves an edge only when it is about to use it.
//!
//! It prefers the nodes with the most progress, and among those the steps nearest to more. A failed step returns to
//! the queue with a larger tick budget.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{
    Attempt, Fact, Graph, Location, NodeId, Step, StepOption, StepPurpose, compute_hash, includes_progress, list_steps,
};
use super::guidance::Guidance;
use super::model::MapIndex;
use crate::engine::CELL;

// Costs are in units of one door or edge on the way to the next useful step.
/// The cost of a step that seems to lead to nothing useful.
const DETOUR_COST: i64 = 2_000;
/// The reward for each fact in a node's history.
const FACT_REWARD: i64 = 10_000;
/// The cost of effort 1, and of a step that is tried only as an alternative.
const RETRY_COST: i64 = 3 * FACT_REWARD;
/// The cost of each further way to end a step. Retries of failed steps come first.
const VARIANT_COST: i64 = RETRY_COST + FACT_REWARD;
/// The cost of a node that has no progress over another at its location.
const DOMINATED_COST: i64 = 6 * FACT_REWARD;
/// The cost of each effort above 1. All cheaper attempts come first.
const HIGH_EFFORT_COST: i64 = 1_000 * FACT_REWARD;
/// The cost of each earlier node with as much progress at the same location. It ends cycles of switches and counters.
const REVISIT_COST: i64 = FACT_REWARD / 4;
/// A node is not expanded if this many with as much progress were at its location.
const MAX_REVISIT_COUNT: usize = 64;
/// The number of ways to end one step from one node.
const MAX_VARIANT_COUNT: usize = 6;
/// After this many attempts without a new fact, each node is tested for being lost.
const STALL_ATTEMPT_COUNT: u32 = 24;
/// The search is interrupted when the graph has this many nodes.
const MAX_NODE_COUNT: usize = 100_000;

#[derive(Clone, Copy, Default)]
pub struct SearchPlan<'a> {
    /// Whether the search ends at a winnable node. Otherwise it surveys all that can be reached without winning.
    pub seeks_win: bool,
    /// Whether the search also ends at a node in another map than its start.
    pub seeks_exit: bool,
    /// A fact that must not become true.
    pub avoided_fact: Option<&'a Fact>,
    /// Whether it is one of several surveys. It then expands no node that has no progress over another, and does not
    /// insist on steps that stall.
    pub is_survey: bool,
    /// Whether nodes that are proved to be lost are not expanded.
    pub prunes_lost: bool,
    pub max_effort: u32,
    /// The search gives up after simulating this many ticks without reaching a new fact or location.
    pub stall_ticks: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SearchEnd {
    /// The search reached this node, which is winnable or, with `seeks_exit`, in another map.
    Reached(NodeId),
    GaveUp,
    /// The deadline passed, or a script failed.
    Interrupted,
}

#[derive(Clone, Copy)]
struct QueuedAttempt {
    attempt: Attempt,
    /// The cost without that of the effort.
    base_cost: i64,
    /// Whether `base_cost` includes [`DOMINATED_COST`].
    is_dominated: bool,
}

pub struct GraphSearch<'s, 'a> {
    pub graph: &'s mut Graph<'a>,
    plan: SearchPlan<'s>,
    /// The cost of each open attempt with its index in `attempts`. Of equal costs, the later attempt comes first.
    queue: BinaryHeap<(Reverse<i64>, usize)>,
    attempts: Vec<QueuedAttempt>,
    pub visited_nodes: IndexSet<NodeId>,
    nodes_by_location: FxHashMap<(MapIndex, Location), Vec<NodeId>>,
    guidance_by_facts: FxHashMap<u64, Guidance>,
    seen_facts: FxHashSet<Fact>,
    attempts_since_fact: u32,
    /// The value of `Graph::simulated_ticks` when a new fact or location was last reached.
    discovery_tick: u64,
}

impl<'s, 'a> GraphSearch<'s, 'a> {
    pub fn new(graph: &'s mut Graph<'a>, plan: SearchPlan<'s>) -> Self {
        let (queue, attempts, visited_nodes, nodes_by_location, guidance_by_facts, seen_facts) = Default::default();
        let discovery_tick = graph.simulated_ticks;
        Self {
            graph,
            plan,
            queue,
            attempts,
            visited_nodes,
            nodes_by_location,
            guidance_by_facts,
            seen_facts,
            attempts_since_fact: 0,
            discovery_tick,
        }
    }

    /// Whether another visited node at the location of `node_id` has all of its progress.
    pub fn is_dominated(&self, node_id: NodeId) -> bool {
        let node = &self.graph.nodes[node_id];
        let dominates = |&other_id: &NodeId| {
            let other_node = &self.graph.nodes[other_id];
            let is_better = if other_node.facts == node.facts {
                (other_node.is_stable, other_node.get_health()) > (node.is_stable, node.get_health())
            } else {
                (other_node.is_stable || !node.is_stable)
                    && other_node.history.len() > node.history.len()
                    && includes_progress(&self.graph.game, &other_node.facts, &node.facts)
            };
            is_better && !self.graph.is_known_lost(other_id)
        };
        self.nodes_by_location
            .get(&(node.map_index, node.location))
            .is_some_and(|nodes| nodes.iter().rev().any(dominates))
    }

    fn push_attempt(&mut self, queued: QueuedAttempt) {
        let effort = i64::from(queued.attempt.effort);
        let effort_cost = if effort <= 1 { effort * RETRY_COST } else { effort * HIGH_EFFORT_COST };
        // A death only returns to a checkpoint that the survey has passed.
        let max_effort = if self.plan.is_survey && queued.attempt.step == Step::Die { 0 } else { self.plan.max_effort };
        if queued.attempt.effort <= max_effort {
            self.queue.push((Reverse(queued.base_cost + effort_cost), self.attempts.len()));
            self.attempts.push(queued);
        }
    }

    /// Returns the cost of taking `option` from `node_id`, or `None` if this search has no use for it.
    fn compute_step_cost(&self, node_id: NodeId, option: StepOption, guidance: &Guidance) -> Option<i64> {
        let node = &self.graph.nodes[node_id];
        let id = if let Step::Use(id) = option.step { id } else { 0 };
        let fact = Fact::Object { map_index: node.map_index, id };
        let cost = match option.purpose {
            _ if self.plan.avoided_fact.is_some_and(|avoided| avoided.follows_from(&self.graph.game, &fact)) => {
                return None;
            }
            StepPurpose::Win => self.plan.seeks_win.then_some(-1)?,
            StepPurpose::Travel(destination) => {
                guidance.distances.get(&destination?).map_or(DETOUR_COST, |distance| i64::from(*distance) + 1)
            }
            StepPurpose::Progress if node.history.contains(&fact) => DETOUR_COST + 1,
            StepPurpose::Progress if guidance.leads_to_win => DETOUR_COST - 1,
            StepPurpose::Progress => 0,
            StepPurpose::Recovery => RETRY_COST - 1,
            StepPurpose::Collection => {
                let is_needed = !self.plan.seeks_win && self.plan.avoided_fact.is_none();
                (is_needed && !self.graph.collected_objects.contains(&(node.map_index, id))).then_some(DETOUR_COST)?
            }
            // The other steps come first, because they may pass through the possible trap.
            StepPurpose::Survey => DETOUR_COST + 2,
        };
        Some(cost + if option.is_indirect { RETRY_COST } else { 0 })
    }

    fn visit_node(&mut self, node_id: NodeId) {
        if !self.visited_nodes.insert(node_id) {
            return;
        }
        let node = &self.graph.nodes[node_id];
        let facts_hash = compute_hash(&node.facts);
        let seen_count = self.seen_facts.len();
        self.seen_facts.extend(node.facts.keys().cloned());
        let earlier_nodes = self.nodes_by_location.entry((node.map_index, node.location)).or_default();
        if self.seen_facts.len() > seen_count {
            self.attempts_since_fact = 0;
        }
        if self.seen_facts.len() > seen_count || earlier_nodes.is_empty() {
            self.discovery_tick = self.graph.simulated_ticks;
        }
        let progress = node.history.len();
        let revisit_count =
            earlier_nodes.iter().filter(|other| self.graph.nodes[**other].history.len() == progress).count();
        if revisit_count >= MAX_REVISIT_COUNT {
            return;
        }
        earlier_nodes.push(node_id);
        let is_dominated = self.is_dominated(node_id);
        // All that a survey can reach from a possible trap, it can reach from the node before.
        let is_leaf = matches!(self.graph.nodes[node_id].location, Location::After(Step::Visit(_), _));
        if (is_dominated || is_leaf) && self.plan.is_survey {
            return;
        }
        let is_new_phase = !self.guidance_by_facts.contains_key(&facts_hash);
        let is_lost = if is_new_phase {
            self.graph.prove_lost(node_id)
        } else {
            self.graph.is_known_lost(node_id) && self.graph.prove_lost(node_id)
        };
        if is_lost && self.plan.prunes_lost {
            return;
        }
        if is_new_phase {
            self.guidance_by_facts.insert(facts_hash, Guidance::new(self.graph, node_id, self.plan.seeks_win));
        }
        let node = &self.graph.nodes[node_id];
        let has_same_progress = |ancestor: &NodeId| self.graph.nodes[*ancestor].history.len() == progress;
        let step_count = self.graph.iter_ancestors(node_id).take_while(has_same_progress).count();
        let node_cost = step_count as i64 + revisit_count as i64 * REVISIT_COST - progress as i64 * FACT_REWARD
            + if is_dominated { DOMINATED_COST } else { 0 };
        let SearchPlan { is_survey, avoided_fact, .. } = self.plan;
        for option in list_steps(&self.graph.game, node.map_index, &node.playthrough, is_survey, avoided_fact) {
            if let Some(cost) = self.compute_step_cost(node_id, option, &self.guidance_by_facts[&facts_hash]) {
                let accepts_side_effects = self.plan.seeks_exit && matches!(option.purpose, StepPurpose::Travel(_));
                let attempt = Attempt {
                    node: node_id,
                    step: option.step,
                    effort: 0,
                    stall_level: 0,
                    accepts_side_effects,
                    variant: 0,
                };
                self.push_attempt(QueuedAttempt { attempt, base_cost: node_cost + cost, is_dominated });
            }
        }
    }

    /// Whether `queued` should be made now. If it should be made later, it is queued again.
    fn admit_attempt(&mut self, queued: QueuedAttempt) -> bool {
        let Attempt { node, effort, step, .. } = queued.attempt;
        let may_be_lost =
            self.attempts_since_fact > STALL_ATTEMPT_COUNT || effort > 0 || self.graph.is_known_lost(node);
        if self.plan.prunes_lost && may_be_lost && self.graph.prove_lost(node) {
            return false;
        }
        if matches!(step, Step::Visit(_))
            && self.graph.surveyed_traps.contains(&self.graph.compute_step_key(node, step))
        {
            return false;
        }
        if let Step::Use(id) = step {
            let (map_index, game) = (self.graph.nodes[node].map_index, &self.graph.game);
            let map = &game.maps[map_index];
            let is_collection = map.find_object(id).is_some_and(|object| !game.is_relevant_object(map, object));
            if is_collection && self.graph.collected_objects.contains(&(map_index, id)) {
                return false;
            }
        }
        if queued.is_dominated || !self.is_dominated(node) {
            return true;
        }
        if !self.plan.is_survey {
            self.push_attempt(QueuedAttempt {
                base_cost: queued.base_cost + DOMINATED_COST,
                is_dominated: true,
                ..queued
            });
        }
        false
    }

    fn choose_stall_level(&self, Attempt { node, step, effort, .. }: Attempt) -> u32 {
        // A survey repeats steps with fewer items and open locks. If one stalls that was possible before, it needs them.
        let is_new = self.plan.avoided_fact.is_none()
            && !matches!(step, Step::Visit(_) | Step::Die)
            && !self.graph.completed_steps.contains(&(self.graph.nodes[node].map_index, step));
        if is_new || !self.plan.is_survey { effort } else { 0 }
    }

    /// Returns the extra cost of trying `attempt`, which has led to `end_id`, again for a different end. Returns `None`
    /// if that is of no use.
    fn compute_variant_cost(&mut self, attempt: Attempt, end_id: NodeId) -> Option<i64> {
        let (start, end) = (&self.graph.nodes[attempt.node], &self.graph.nodes[end_id]);
        match (attempt.step, end.location) {
            // Where and how fast the player crosses an edge decides what it can reach on the other side.
            // Of two crossings in a row only one is varied, because the combinations multiply along a row of maps.
            (Step::Edge(_), _) => {
                let is_varied = matches!(start.location, Location::Crossing { crossing: Some(_), .. });
                (!self.plan.is_survey && !is_varied).then_some(VARIANT_COST)
            }
            // After touching an object in mid-air, the player may have fallen into a pit that it could have missed.
            (Step::Use(id), Location::After(_, Some(region_id))) => {
                let map = &self.graph.game.maps[start.map_index];
                let start_state = start.playthrough.state();
                let object_area = start_state
                    .entity(id)
                    .map(|entity| entity.bounds())
                    .or(map.find_object(id).map(|object| object.area))?;
                let has_fallen = end.playthrough.state().player()?.feet().y > object_area.max.y + CELL / 2.0;
                let regions = map.get_regions();
                if !has_fallen || regions.find_region(start_state.player()?) == Some(region_id) {
                    return None;
                }
                let is_suspect = regions.is_sink(region_id) || !self.plan.is_survey;
                if self.graph.prove_lost(end_id) { Some(0) } else { is_suspect.then_some(VARIANT_COST) }
            }
            _ => None,
        }
    }

    /// Searches from `start` until the plan ends it, or `is_finished` returns true after an attempt.
    pub fn search_until(&mut self, start: NodeId, is_finished: impl Fn(&Graph) -> bool) -> SearchEnd {
        self.visit_node(start);
        while let Some((_, index)) = self.queue.pop() {
            if self.graph.should_stop() || self.graph.nodes.len() > MAX_NODE_COUNT {
                return SearchEnd::Interrupted;
            }
            if self.graph.simulated_ticks - self.discovery_tick > self.plan.stall_ticks || is_finished(self.graph) {
                break;
            }
            let queued = self.attempts[index];
            if !self.admit_attempt(queued) {
                continue;
            }
            let attempt = Attempt { stall_level: self.choose_stall_level(queued.attempt), ..queued.attempt };
            self.attempts_since_fact += 1;
            let Some(node) = self.graph.follow_edge(attempt, self.plan.avoided_fact) else {
                self.push_attempt(QueuedAttempt {
                    attempt: Attempt { effort: attempt.effort + 1, ..attempt },
                    ..queued
                });
                continue;
            };
            let has_left = self.graph.nodes[node].map_index != self.graph.nodes[start].map_index;
            if (self.plan.seeks_win && self.graph.nodes[node].is_winnable) || (self.plan.seeks_exit && has_left) {
                return SearchEnd::Reached(node);
            }
            if attempt.variant + 1 < MAX_VARIANT_COUNT
                && let Some(variant_cost) = self.compute_variant_cost(attempt, node)
            {
                self.push_attempt(QueuedAttempt {
                    attempt: Attempt { variant: attempt.variant + 1, ..attempt },
                    base_cost: queued.base_cost + variant_cost,
                    ..queued
                });
            }
            if !self.graph.nodes[node].playthrough.is_over() {
                self.visit_node(node);
            }
        }
        if self.graph.should_stop() { SearchEnd::Interrupted } else { SearchEnd::GaveUp }
    }

    pub fn search_from(&mut self, start: NodeId) -> SearchEnd {
        self.search_until(start, |_| false)
    }
}
