//! The graph of game states. A node is a real [`Playthrough`], and an edge is a step whose inputs were simulated.
//!
//! States with the same facts at the same location are merged. The chain of a node's parents is never affected by
//! that, so its inputs always replay exactly.

mod facts;
mod failures;
mod settle;
mod step_search;
mod steps;
mod traversal;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::facts::{Fact, Facts, compute_hash, includes_progress, update_facts};
use self::failures::FailureCache;
use self::settle::can_survive;
pub use self::settle::find_settling_inputs;
pub use self::step_search::StepSearch;
use self::step_search::classify_crossing;
pub use self::steps::{Step, StepOption, StepPurpose, find_action_step, list_steps};
use super::control::{Deadline, SearchProgress};
use super::model::{GameModel, MapIndex, RegionId};
use super::relaxation::prove_unwinnable;
use crate::Name;
use crate::engine::{Input, Outcome, Passage, Start, State, TICK_RATE, cell_of_feet};
use crate::geometry::IVec2;
use crate::playthrough::Playthrough;
use crate::project::{Error, Result};

/// Alternative inputs for one step.
type InputSequences = Vec<Rc<[Input]>>;

/// The longest wait for a respawn.
const MAX_RESPAWN_TICKS: u32 = 12 * TICK_RATE;

/// An index into [`Graph::nodes`].
pub type NodeId = usize;

/// The node in which the game starts.
pub const ROOT: NodeId = 0;

/// Where in its map a node is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// In the cell in which the player appeared.
    Arrival(IVec2),
    /// Just across an opening of another map. `crossing` tells apart the second and later ways to cross it.
    Crossing { source_index: MapIndex, opening_index: usize, crossing: Option<u64> },
    /// At the end of this step, and on a ledge of this region. An object that is used in mid-air may have landings in
    /// several regions.
    After(Step, Option<RegionId>),
}

pub struct Node {
    pub playthrough: Playthrough,
    pub map_index: MapIndex,
    pub location: Location,
    /// The parent, and the step and inputs that lead from there.
    pub origin: Option<(NodeId, Step, Rc<[Input]>)>,
    pub facts: Rc<Facts>,
    /// The facts that have held at any node on the way here.
    pub history: Rc<BTreeSet<Fact>>,
    /// Whether the player can come to rest, and is not about to be killed.
    pub is_stable: bool,
    /// Whether edges lead from here to a win.
    pub is_winnable: bool,
    /// The result of [`Graph::prove_lost`], once it is known.
    is_proved_lost: Option<bool>,
    predecessors: Vec<NodeId>,
}

impl Node {
    pub fn get_health(&self) -> f32 {
        self.playthrough.state().player().map_or(0.0, |player| player.health)
    }

    pub fn get_parent(&self) -> Option<NodeId> {
        self.origin.as_ref().map(|(parent, ..)| *parent)
    }
}

/// A request to follow an edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attempt {
    pub node: NodeId,
    pub step: Step,
    /// The higher it is, the longer the solver may search.
    pub effort: u32,
    /// The higher it is, the longer the solver may search without progress. It is at most `effort`.
    pub stall_level: u32,
    /// Whether the first inputs will do, even if they cost health or flip a switch.
    pub accepts_side_effects: bool,
    /// The number of results of the same step to skip.
    pub variant: usize,
}

pub struct Graph<'a> {
    pub game: GameModel,
    pub nodes: Vec<Node>,
    nodes_by_key: FxHashMap<u64, NodeId>,
    /// The nodes that each step has led to, each with the result of `classify_end`.
    edges: FxHashMap<(NodeId, Step), Vec<(NodeId, u64)>>,
    cached_inputs: FxHashMap<(MapIndex, Location, Step), InputSequences>,
    failures: FailureCache,
    /// For each map, the longest stall that a successful search has overcome, in ticks.
    longest_stalls: FxHashMap<MapIndex, u64>,
    /// The steps that have failed and never succeeded.
    pub failed_steps: indexmap::IndexSet<(MapIndex, Step)>,
    pub completed_steps: FxHashSet<(MapIndex, Step)>,
    /// The step keys of the possible traps that a step has entered. Whether one is a trap depends on nothing else.
    pub surveyed_traps: FxHashSet<u64>,
    pub reached_maps: FxHashSet<MapIndex>,
    /// The map and ID of each object whose item was collected in some node.
    pub collected_objects: FxHashSet<(MapIndex, u32)>,
    /// The items that the player held in some node.
    pub obtained_items: FxHashSet<Name>,
    pub simulated_ticks: u64,
    /// The error of a script, which ends every search.
    pub error: Option<Error>,
    pub deadline: Deadline<'a>,
    progress: &'a SearchProgress,
}

impl<'a> Graph<'a> {
    /// Creates a graph with the root node. It is an error if the start map has no player.
    pub fn new(game: GameModel, deadline: Deadline<'a>, progress: &'a SearchProgress) -> Result<Self> {
        let playthrough = Playthrough::from_shared(game.maps[0].stage.clone(), Start::default());
        let Some(player) = playthrough.state().player() else {
            let cause = "the game starts in this map, which has no player; place one, or choose another start map";
            return Err(Error::new(&playthrough.stage().path, cause));
        };
        let location = Location::Arrival(cell_of_feet(player.feet()));
        let mut graph = Self {
            game,
            nodes: Vec::new(),
            nodes_by_key: FxHashMap::default(),
            edges: FxHashMap::default(),
            cached_inputs: FxHashMap::default(),
            failures: FailureCache::default(),
            longest_stalls: FxHashMap::default(),
            failed_steps: indexmap::IndexSet::new(),
            completed_steps: FxHashSet::default(),
            surveyed_traps: FxHashSet::default(),
            reached_maps: FxHashSet::default(),
            collected_objects: FxHashSet::default(),
            obtained_items: FxHashSet::default(),
            simulated_ticks: 0,
            error: None,
            deadline,
            progress,
        };
        graph.add_node(playthrough, 0, location, None, Facts::new());
        Ok(graph)
    }

    pub fn should_stop(&self) -> bool {
        self.error.is_some() || self.deadline.has_passed()
    }

    /// Iterates over `node` and its ancestors, from `node` to the root.
    pub fn iter_ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.nodes[node].get_parent())
    }

    /// Returns the inputs that lead from the start of the game to `node`.
    pub fn collect_inputs(&self, node: NodeId) -> Vec<Input> {
        let origins: Vec<_> = self.iter_ancestors(node).filter_map(|node| self.nodes[node].origin.as_ref()).collect();
        origins.into_iter().rev().flat_map(|(.., inputs)| inputs.iter().copied()).collect()
    }

    /// Whether it is proved that the game cannot be won from `node`.
    pub fn prove_lost(&mut self, node: NodeId) -> bool {
        let is_lost = self.is_known_lost(node)
            || (self.nodes[node].is_proved_lost.is_none()
                && !self.nodes[node].is_winnable
                && prove_unwinnable(&self.game, &self.nodes[node].playthrough).is_some());
        self.nodes[node].is_proved_lost = Some(is_lost);
        is_lost
    }

    /// Whether [`Self::prove_lost`] has succeeded for `node` or its parent.
    pub fn is_known_lost(&self, node: NodeId) -> bool {
        self.iter_ancestors(node).take(2).any(|node| self.nodes[node].is_proved_lost == Some(true))
    }

    /// Whether the edges that were found lead from `node` to another map.
    pub fn has_left_map(&self, node: NodeId) -> bool {
        let mut pending: Vec<_> =
            (0..self.nodes.len()).filter(|&other| self.nodes[other].map_index != self.nodes[node].map_index).collect();
        let mut seen_nodes = FxHashSet::default();
        while let Some(other) = pending.pop() {
            pending
                .extend(self.nodes[other].predecessors.iter().filter(|predecessor| seen_nodes.insert(**predecessor)));
        }
        seen_nodes.contains(&node)
    }

    fn mark_winnable(&mut self, node: NodeId) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut self.nodes[node].is_winnable, true) {
                pending.extend(&self.nodes[node].predecessors);
            }
        }
    }

    fn record_coverage(&mut self, map_index: MapIndex, state: &State) {
        let map = &self.game.maps[map_index];
        for action in map.actions.iter().filter(|action| action.get_item().is_some()) {
            let object = &map.objects[action.object_index];
            if action.is_depleted(object, &map.stage.level, state) {
                self.collected_objects.insert((map_index, object.id));
            }
        }
        self.obtained_items.extend(state.belongings.items.keys().cloned());
        self.reached_maps.insert(map_index);
    }

    /// Adds a node, or returns an equivalent one. `facts` may be outdated for the node's own map.
    fn add_node(
        &mut self,
        playthrough: Playthrough,
        map_index: MapIndex,
        location: Location,
        origin: Option<(NodeId, Step, Rc<[Input]>)>,
        mut facts: Facts,
    ) -> NodeId {
        let state = playthrough.state();
        self.record_coverage(map_index, state);
        update_facts(&mut facts, &self.game, map_index, state);
        let is_won = state.outcome == Some(Outcome::Won);
        let level = playthrough.level();
        let is_stable = find_settling_inputs(level, state, true).is_some() && can_survive(level, state);
        let key = compute_hash((map_index, location, &facts, is_stable, is_won));
        let health = state.player().map_or(0.0, |player| player.health);
        if let Some(&node) = self.nodes_by_key.get(&key).filter(|node| self.nodes[**node].get_health() >= health) {
            return node;
        }
        let parent = origin.as_ref().map(|(parent, ..)| &self.nodes[*parent]);
        let mut history = parent.map(|parent| parent.history.clone()).unwrap_or_default();
        // Using a scripted object may leave no trace in its own state.
        let used_fact = origin.as_ref().zip(parent).and_then(|((_, step, _), parent)| {
            let Step::Use(id) = *step else { return None };
            Some(Fact::Object { map_index: parent.map_index, id })
        });
        let used_fact = used_fact.filter(|fact| fact.find_object(&self.game).is_some_and(|object| object.is_scripted));
        if facts.keys().chain(&used_fact).any(|fact| !history.contains(fact)) {
            Rc::make_mut(&mut history).extend(facts.keys().chain(&used_fact).cloned());
        }
        let facts = parent
            .filter(|parent| *parent.facts == facts)
            .map_or_else(|| Rc::new(facts.clone()), |parent| parent.facts.clone());
        self.nodes_by_key.insert(key, self.nodes.len());
        self.nodes.push(Node {
            playthrough,
            map_index,
            location,
            origin,
            facts,
            history,
            is_stable,
            is_winnable: is_won,
            is_proved_lost: None,
            predecessors: Vec::new(),
        });
        self.progress.map_count.store(self.game.maps.len(), Ordering::Relaxed);
        self.progress.reached_map_count.store(self.reached_maps.len(), Ordering::Relaxed);
        self.progress.state_count.store(self.nodes.len(), Ordering::Relaxed);
        self.nodes.len() - 1
    }

    /// Completes a step that ended in `end`: waits for a respawn, and enters the next map. Returns `None` if the game
    /// is lost or that map cannot be loaded.
    fn add_successor(&mut self, attempt: Attempt, mut inputs: Rc<[Input]>, end: State) -> Option<NodeId> {
        let parent = &self.nodes[attempt.node];
        let (source_index, mut facts) = (parent.map_index, (*parent.facts).clone());
        let mut playthrough = parent.playthrough.with_state(end);
        let awaits_respawn =
            |state: &State| state.outcome.is_none() && state.player().is_some_and(|player| !player.is_alive());
        if awaits_respawn(playthrough.state()) {
            let mut extended_inputs = inputs.to_vec();
            while awaits_respawn(playthrough.state())
                && extended_inputs.len() < inputs.len() + MAX_RESPAWN_TICKS as usize
            {
                playthrough.step(*extended_inputs.push_mut(Input::default()));
            }
            inputs = extended_inputs.into();
        }
        let mut map_index = source_index;
        let landing = playthrough.state().player().filter(|_| matches!(attempt.step, Step::Use(_)));
        let region_id = landing.and_then(|player| self.game.maps[map_index].get_regions().find_region(player));
        let mut location = (attempt.step != Step::Die).then_some(Location::After(attempt.step, region_id));
        if let Some(transition) = playthrough.get_pending_transition() {
            self.record_coverage(source_index, playthrough.state());
            update_facts(&mut facts, &self.game, source_index, playthrough.state());
            let is_crossing =
                transition.start.arrival.as_ref().is_some_and(|exit| matches!(exit.passage, Passage::Edge { .. }));
            location = match attempt.step {
                Step::Edge(opening_index) if is_crossing => {
                    let crossing = (attempt.variant > 0).then(|| classify_crossing(playthrough.state()));
                    Some(Location::Crossing { source_index, opening_index, crossing })
                }
                _ => None,
            };
            // A script may lead to a map that no door does.
            map_index = self.game.add_map(&transition.path).ok()?;
            let deadline = self.deadline;
            self.game.load_destinations(|| deadline.has_passed());
            playthrough.enter_map(self.game.maps[map_index].stage.clone());
        }
        let state = playthrough.state();
        let player = state.player().filter(|player| player.is_alive() && state.outcome != Some(Outcome::Died))?;
        let location = location.unwrap_or(Location::Arrival(cell_of_feet(player.feet())));
        Some(self.add_node(playthrough, map_index, location, Some((attempt.node, attempt.step, inputs)), facts))
    }
}
