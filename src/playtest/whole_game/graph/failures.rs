//! The searches that have failed, so that later attempts and later surveys do not repeat them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::step_search::RECKLESS_EFFORT;
use super::{Attempt, Location, Node, Step};
use crate::engine::cell_of_feet;
use crate::geometry::IVec2;
use crate::playtest::{SearchOutcome, SearchResult};

/// One failed search for a step.
struct Failure {
    attempt: Attempt,
    is_careful: bool,
    location: Location,
    is_stable: bool,
    health: f32,
    outcome: SearchOutcome,
    /// The cells that the search has covered. It is empty if the budget cut the search short.
    covered_cells: FxHashSet<IVec2>,
}

impl Failure {
    /// Whether a search from `node` can reach only what this one could.
    fn covers_start(&self, attempt: Attempt, node: &Node) -> bool {
        // A failure from an unstable state says little about another state, and the last resort is tried from each.
        if !self.is_stable || !node.is_stable || attempt.effort >= RECKLESS_EFFORT {
            return self.attempt.node == attempt.node;
        }
        let cell = node.playthrough.state().player().map(|player| cell_of_feet(player.feet()));
        let is_covered = self.location == node.location || cell.is_some_and(|cell| self.covered_cells.contains(&cell));
        is_covered && self.health >= node.get_health()
    }

    /// Whether `attempt` would end no later than this search did.
    fn covers_limits(&self, attempt: Attempt) -> bool {
        // The constraints on a step change at `RECKLESS_EFFORT`.
        let has_same_constraints = attempt.effort < RECKLESS_EFFORT || self.attempt.effort >= RECKLESS_EFFORT;
        match self.outcome {
            SearchOutcome::LimitReached => attempt.effort <= self.attempt.effort,
            SearchOutcome::Stalled => has_same_constraints && attempt.stall_level <= self.attempt.stall_level,
            SearchOutcome::Exhausted => has_same_constraints,
            SearchOutcome::Unreachable(_) | SearchOutcome::Reached => true,
        }
    }
}

/// Failures by their context: a hash of the map, of the facts that it depends on, and of the avoided fact.
#[derive(Default)]
pub struct FailureCache(FxHashMap<u64, Vec<Failure>>);

impl FailureCache {
    /// Iterates over the failures in one of `contexts` that could reach all that `attempt` from `node` can.
    fn iter_covering(&self, contexts: [u64; 2], attempt: Attempt, node: &Node) -> impl Iterator<Item = &Failure> {
        let failures = contexts.into_iter().filter_map(|context| self.0.get(&context)).flatten();
        failures.filter(move |failure| failure.covers_limits(attempt) && failure.covers_start(attempt, node))
    }

    /// Whether `attempt` from `node` would repeat a search that has failed, or add constraints to one.
    pub fn predicts_failure(&self, contexts: [u64; 2], attempt: Attempt, is_careful: bool, node: &Node) -> bool {
        self.iter_covering(contexts, attempt, node).any(|failure| {
            failure.attempt.step == attempt.step
                && [0, attempt.variant].contains(&failure.attempt.variant)
                && (is_careful || !failure.is_careful)
        })
    }

    /// Returns the largest region around `node` that a search for another step has explored.
    pub fn find_explored_cells<'a>(
        &'a self,
        contexts: [u64; 2],
        attempt: Attempt,
        node: &'a Node,
    ) -> Option<&'a FxHashSet<IVec2>> {
        let is_unconstrained = |failure: &&Failure| {
            !failure.is_careful && failure.attempt.variant == 0 && failure.attempt.step != Step::Die
        };
        let regions =
            self.iter_covering(contexts, attempt, node).filter(is_unconstrained).map(|failure| &failure.covered_cells);
        regions.filter(|cells| !cells.is_empty() && attempt.stall_level == 0).max_by_key(|cells| cells.len())
    }

    pub fn record_failure(
        &mut self,
        context: u64,
        attempt: Attempt,
        is_careful: bool,
        node: &Node,
        result: SearchResult,
    ) {
        let is_cut_short = result.outcome == SearchOutcome::LimitReached;
        self.0.entry(context).or_default().push(Failure {
            attempt,
            is_careful,
            location: node.location,
            is_stable: node.is_stable,
            health: node.get_health(),
            outcome: result.outcome,
            covered_cells: if is_cut_short { FxHashSet::default() } else { result.visited_cells },
        });
    }
}
