//! Finds the inputs of an edge: among those of earlier attempts, or else with the solver.

use std::rc::Rc;

use super::step_search::{EFFORT_FACTOR, RECKLESS_EFFORT, classify_end};
use super::{Attempt, Fact, Graph, Node, NodeId, Step, StepSearch, compute_hash};
use crate::engine::{Input, State, step};
use crate::playtest::SearchOutcome;

/// The number of input sequences that are kept for one step from one location.
const MAX_CACHED_COUNT: usize = 3;
/// The ticks that each attempt is charged for the work around the simulation.
const ATTEMPT_TICKS: u64 = 500;
/// The stall limit in a map whose searches have all been easy.
const MIN_STALL_TICKS: u64 = 12_000;
/// The stall limit of a map is at least this many times the longest stall that a search in it has overcome.
const STALL_MARGIN: u64 = 2;

/// The inputs of a step, and the state after them.
type StepRun = (Rc<[Input]>, State);

impl Graph<'_> {
    /// Returns the stall limit of `attempt`, which grows with the difficulty of its map.
    fn compute_stall_ticks(&self, attempt: Attempt) -> u64 {
        let longest_stall = self.longest_stalls.get(&self.nodes[attempt.node].map_index).copied().unwrap_or(0);
        MIN_STALL_TICKS
            .max(STALL_MARGIN * longest_stall)
            .saturating_mul(EFFORT_FACTOR.saturating_pow(attempt.stall_level))
    }

    /// Whether `fact` may affect what happens in the map of `node`.
    fn is_local_fact(&self, node: &Node, fact: &Fact) -> bool {
        match fact {
            Fact::Object { map_index, .. } | Fact::SpawnedItems(map_index) => *map_index == node.map_index,
            Fact::Item(name) | Fact::Variable(name) => self.game.maps[node.map_index].may_depend_on(name),
        }
    }

    /// Hashes the map of `node` with the part of the node's progress that this map depends on.
    fn compute_local_key(&self, node: &Node) -> u64 {
        let local_facts: Vec<_> = node.facts.iter().filter(|(fact, _)| self.is_local_fact(node, fact)).collect();
        compute_hash((node.map_index, local_facts))
    }

    /// Hashes `step` with all that should decide it, other than the player's position at `node`.
    pub fn compute_step_key(&self, node: NodeId, step: Step) -> u64 {
        compute_hash((self.compute_local_key(&self.nodes[node]), step))
    }

    /// Finds inputs for `attempt`. If `is_careful`, they have no side effects.
    fn find_inputs(&mut self, attempt: Attempt, avoided_fact: Option<&Fact>, is_careful: bool) -> Option<StepRun> {
        let node = &self.nodes[attempt.node];
        let avoided_fact = avoided_fact
            .filter(|fact| matches!(fact, Fact::Item(_) | Fact::Variable(_)) || self.is_local_fact(node, fact));
        // What fails without an avoided fact also fails with one.
        let local_key = self.compute_local_key(node);
        let contexts = [avoided_fact, None].map(|fact| compute_hash((local_key, fact)));
        let mut search = StepSearch::new(&self.game, node.map_index, &node.playthrough, attempt.step, attempt.effort);
        search.avoided_fact = avoided_fact;
        search.is_careful = is_careful;
        search.stall_ticks = self.compute_stall_ticks(attempt);
        if attempt.variant > 0 {
            let results = self.edges.get(&(attempt.node, attempt.step)).into_iter().flatten();
            search.known_ends = results.map(|(_, end_class)| *end_class).collect();
        }
        let cached_inputs = self.cached_inputs.entry((node.map_index, node.location, attempt.step)).or_default();
        for inputs in cached_inputs.iter().rev() {
            self.simulated_ticks += inputs.len() as u64;
            if let Some(end) = search.try_inputs(inputs) {
                return Some((inputs.clone(), end));
            }
        }
        if self.failures.predicts_failure(contexts, attempt, is_careful, node) {
            return None;
        }
        search.explored_cells = self.failures.find_explored_cells(contexts, attempt, node);
        let result = search.run_solver(self.deadline.get_limits());
        self.simulated_ticks += result.simulated_ticks;
        if let Some(error) = &result.end.error {
            self.error = Some((&**error).into());
            return None;
        }
        if result.outcome == SearchOutcome::Reached {
            if !is_careful && attempt.variant == 0 && attempt.step != Step::Die {
                let longest_stall = self.longest_stalls.entry(node.map_index).or_default();
                *longest_stall = result.longest_stall_ticks.max(*longest_stall);
            }
            if cached_inputs.len() == MAX_CACHED_COUNT {
                cached_inputs.remove(0);
            }
            return Some((cached_inputs.push_mut(result.inputs.into()).clone(), result.end));
        }
        if !self.deadline.has_passed() {
            self.failures.record_failure(contexts[0], attempt, is_careful, node, result);
        }
        if avoided_fact.is_none() && !self.completed_steps.contains(&(node.map_index, attempt.step)) {
            self.failed_steps.insert((node.map_index, attempt.step));
        }
        None
    }

    /// Finds inputs for `attempt`. Damage and flipped switches last, so it accepts them only if it must.
    fn find_best_inputs(&mut self, attempt: Attempt, avoided_fact: Option<&Fact>) -> Option<StepRun> {
        let (inputs, end) = self.find_inputs(attempt, avoided_fact, false)?;
        let node = &self.nodes[attempt.node];
        let map_step = (node.map_index, attempt.step);
        let search = StepSearch::new(&self.game, node.map_index, &node.playthrough, attempt.step, attempt.effort);
        let may_improve = !attempt.accepts_side_effects
            && attempt.effort < RECKLESS_EFFORT
            && attempt.step != Step::Die
            && search.has_side_effects(&end);
        self.completed_steps.insert(map_step);
        self.failed_steps.shift_remove(&map_step);
        may_improve.then(|| self.find_inputs(attempt, avoided_fact, true)).flatten().or(Some((inputs, end)))
    }

    /// Records the possible traps that need no further visit once `inputs` have taken the step of `attempt`: the one that
    /// it visits, and those that it passes through, since it also leads out of them.
    fn record_surveyed_traps(&mut self, attempt: Attempt, inputs: &[Input]) {
        if matches!(attempt.step, Step::Visit(_)) {
            self.surveyed_traps.insert(self.compute_step_key(attempt.node, attempt.step));
        }
        if !matches!(attempt.step, Step::Win | Step::Door(_) | Step::Edge(_)) {
            return;
        }
        let node = &self.nodes[attempt.node];
        let (level, regions) = (node.playthrough.level(), self.game.maps[node.map_index].get_regions());
        let keys = (0..regions.survey_areas.len())
            .map(|index| (index, self.compute_step_key(attempt.node, Step::Visit(index))));
        let mut open_traps: Vec<_> = keys.filter(|(_, key)| !self.surveyed_traps.contains(key)).collect();
        let search = StepSearch::new(&self.game, node.map_index, &node.playthrough, attempt.step, attempt.effort);
        let mut state = node.playthrough.state().clone();
        for &input in inputs {
            step(level, &mut state, input);
            self.simulated_ticks += 1;
            // After a new item or a flipped switch, the run says nothing about the facts of `node`.
            let has_same_items = state.belongings.items == node.playthrough.state().belongings.items;
            if open_traps.is_empty() || !has_same_items || search.has_flipped_switch(&state) {
                return;
            }
            if let Some(player) = state.player().filter(|player| player.on_ground || level.world.gravity == 0.0) {
                let passed_traps = open_traps.extract_if(.., |(index, _)| regions.is_in_survey_area(*index, player));
                self.surveyed_traps.extend(passed_traps.map(|(_, key)| key));
            }
        }
    }

    /// Returns the node that `attempt` leads to without `avoided_fact` coming true, if inputs for it are found.
    pub fn follow_edge(&mut self, attempt: Attempt, avoided_fact: Option<&Fact>) -> Option<NodeId> {
        self.simulated_ticks += ATTEMPT_TICKS;
        let is_allowed = |node: &Node| avoided_fact.is_none_or(|fact| !node.facts.contains_key(fact));
        let results = self.edges.get(&(attempt.node, attempt.step)).into_iter().flatten();
        if let Some((node, _)) = results.filter(|(node, _)| is_allowed(&self.nodes[*node])).nth(attempt.variant) {
            return Some(*node);
        }
        let (inputs, end) = self.find_best_inputs(attempt, avoided_fact)?;
        let end_class = classify_end(&self.game.maps[self.nodes[attempt.node].map_index], attempt.step, &end);
        self.record_surveyed_traps(attempt, &inputs);
        let node = self.add_successor(attempt, inputs, end)?;
        self.edges.entry((attempt.node, attempt.step)).or_default().push((node, end_class));
        self.nodes[node].predecessors.push(attempt.node);
        if self.nodes[node].is_winnable {
            self.mark_winnable(attempt.node);
        }
        is_allowed(&self.nodes[node]).then_some(node)
    }
}
