//! Finds states that the player can get into alive, and from which the game cannot be won.
//!
//! One survey reaches all that it can. Then, for each fact on the winning route, another reaches all that it can
//! without that fact: it passes one-way drops before taking the item, and spends keys on every other lock. Each state
//! at which a survey ends must lead back to a win.

use rustc_hash::FxHashSet;

use super::graph::{
    Fact, Facts, Graph, Location, NodeId, ROOT, Step, StepPurpose, StepSearch, find_action_step, find_settling_inputs,
    list_steps, update_facts,
};
use super::model::{Action, ActionEffect, Depletion, GameModel, MapIndex, MapModel};
use super::relaxation::{Explanation, Mode, Relaxation, prove_unwinnable};
use super::search::{GraphSearch, SearchEnd, SearchPlan};
use super::solution::find_probable_cause;
use crate::Name;
use crate::engine::{Input, cell_of_feet};
use crate::geometry::IVec2;
use crate::playtest::SearchOutcome;
use crate::playthrough::Playthrough;

/// A survey ends after this many ticks without a new fact or location.
const SURVEY_STALL_TICKS: u64 = 3_000_000;
/// The search for a way on from a state gives up after this many ticks without a new fact or location.
const ESCAPE_STALL_TICKS: u64 = 2_000_000;

/// What made a game unwinnable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The lock with this ID took the item.
    SpentKey { id: u32, item: Name },
    /// The object with this ID changed.
    UsedObject { id: u32 },
    /// The player can go on, but not back.
    OneWay,
    /// The player can neither leave the map nor die.
    Trap,
}

pub struct Softlock {
    /// The inputs from the start of the game.
    pub inputs: Vec<Input>,
    /// The game after `inputs`.
    pub end: Playthrough,
    pub map_index: MapIndex,
    pub cause: Cause,
    /// What the player then lacks, if that is known.
    pub reason: Option<String>,
    pub is_proved: bool,
}

pub struct SoftlockFinder<'s, 'a> {
    graph: &'s mut Graph<'a>,
    /// Whether the game is known to be winnable. Otherwise only proofs count, since no search would succeed.
    is_winnable: bool,
    pub softlocks: Vec<Softlock>,
    /// Identifies each softlock, whatever way led to it.
    keys: FxHashSet<(MapIndex, Cause, Option<String>, Option<IVec2>)>,
    /// The nodes that a known softlock accounts for.
    explained_nodes: FxHashSet<NodeId>,
    /// The steps that are known to lead into a trap.
    trap_steps: FxHashSet<(MapIndex, Step)>,
}

/// Whether avoiding `fact` may lead to states that avoiding the objects on the route does not.
fn is_worth_avoiding(game: &GameModel, fact: &Fact) -> bool {
    let count_sources = |is_source: &dyn Fn(&ActionEffect) -> bool| {
        let actions = game.maps.iter().flat_map(|map| map.actions.iter().map(move |action| (map, action)));
        let sources = actions.filter(|(_, action)| is_source(&action.effect));
        // A rule may give an item without a change of its object, so that avoiding the object does not avoid the item.
        let is_rule = |map: &MapModel, action: &Action| {
            map.objects[action.object_index].is_scripted && action.depletion == Depletion::Never
        };
        sources.map(|(map, action)| if is_rule(map, action) { 2 } else { 1 }).sum::<usize>()
    };
    match fact {
        Fact::Object { map_index, id } => {
            let map = &game.maps[*map_index];
            let Some(object) = map.find_object(*id) else { return false };
            let is_usable = object.action_indices.clone().any(|index| {
                find_action_step(game, *map_index, index).is_some_and(|(_, purpose)| purpose == StepPurpose::Progress)
            });
            let is_signal = |action: &&Action| matches!(&action.effect, ActionEffect::Signal(ids) if ids.contains(id));
            is_usable || map.actions.iter().filter(is_signal).count() > 1
        }
        Fact::SpawnedItems(_) => false,
        Fact::Item(name) => {
            count_sources(&|effect| matches!(effect, ActionEffect::Give { item, .. } if item == name)) != 1
        }
        Fact::Variable(name) => {
            count_sources(&|effect| matches!(effect, ActionEffect::SetVariable(variable) if variable == name)) != 1
        }
    }
}

fn is_possible_trap(location: Location) -> bool {
    matches!(location, Location::After(Step::Visit(_), _))
}

/// Returns the spending of a key or the use of a switch that turned the facts `before` into `after`.
fn find_change(game: &GameModel, before: &Facts, after: &Facts) -> Option<(MapIndex, Cause)> {
    let changed_facts = after.keys().chain(before.keys()).filter(|fact| before.get(fact) != after.get(fact));
    let mut used_object = None;
    for fact in changed_facts {
        let (Fact::Object { map_index, id }, Some(object)) = (fact, fact.find_object(game)) else { continue };
        for action in game.maps[*map_index].get_actions(object) {
            match &action.effect {
                ActionEffect::Unlock(item)
                    if after.get(&Fact::Item(item.clone())) < before.get(&Fact::Item(item.clone())) =>
                {
                    return Some((*map_index, Cause::SpentKey { id: *id, item: item.clone() }));
                }
                ActionEffect::Signal(_) | ActionEffect::SetVariable(_) => {
                    used_object = Some((*map_index, Cause::UsedObject { id: *id }));
                }
                _ => {}
            }
        }
    }
    used_object
}

impl<'s, 'a> SoftlockFinder<'s, 'a> {
    pub fn new(graph: &'s mut Graph<'a>) -> Self {
        let (softlocks, keys, explained_nodes, trap_steps) = Default::default();
        Self { is_winnable: graph.nodes[ROOT].is_winnable, graph, softlocks, keys, explained_nodes, trap_steps }
    }

    /// Runs all surveys. `winning_node` is the end of the winning route, if there is one.
    pub fn find_softlocks(&mut self, winning_node: Option<NodeId>) {
        let route_facts = winning_node.map(|node| self.graph.nodes[node].history.clone()).unwrap_or_default();
        let avoided_facts: Vec<_> =
            route_facts.iter().filter(|fact| is_worth_avoiding(&self.graph.game, fact)).collect();
        let is_lost_from_start = self.graph.prove_lost(ROOT);
        let mut unproved_nodes = Vec::new();
        for avoided_fact in [None].into_iter().chain(avoided_facts.into_iter().map(Some)) {
            let candidates = self.survey_game(avoided_fact);
            for node in candidates.into_iter().filter(|_| !is_lost_from_start) {
                if self.graph.should_stop() {
                    return;
                }
                if self.needs_test(node) && !self.report_proved(node) {
                    unproved_nodes.push(node);
                }
            }
        }
        // These tests are slow if they fail, so they come after all proofs.
        unproved_nodes.retain(|_| self.is_winnable);
        for node in unproved_nodes {
            if self.needs_test(node) && !self.graph.should_stop() {
                self.report_unproved(node);
            }
        }
    }

    /// Reaches all that can be reached without `avoided_fact`, and returns the possible traps and the nodes that no
    /// other one improves on.
    fn survey_game(&mut self, avoided_fact: Option<&Fact>) -> Vec<NodeId> {
        let plan = SearchPlan {
            avoided_fact,
            is_survey: true,
            // The first survey also finds out what can be reached at all.
            prunes_lost: avoided_fact.is_some(),
            max_effort: 1,
            stall_ticks: SURVEY_STALL_TICKS,
            ..SearchPlan::default()
        };
        let mut search = GraphSearch::new(self.graph, plan);
        search.search_from(ROOT);
        let is_candidate = |node_id: &NodeId| {
            let node = &search.graph.nodes[*node_id];
            node.is_stable && (is_possible_trap(node.location) || !search.is_dominated(*node_id))
        };
        search.visited_nodes.iter().copied().filter(is_candidate).collect()
    }

    fn get_step(&self, node: NodeId) -> Option<(MapIndex, Step)> {
        let (parent, step, _) = self.graph.nodes[node].origin.as_ref()?;
        Some((self.graph.nodes[*parent].map_index, *step))
    }

    fn needs_test(&self, node: NodeId) -> bool {
        !self.graph.nodes[node].is_winnable
            && !self.graph.iter_ancestors(node).any(|ancestor| self.explained_nodes.contains(&ancestor))
            && self.get_step(node).is_some_and(|step| !self.trap_steps.contains(&step))
    }

    /// Returns `node` and its ancestors that are not known to be winnable, with the earliest first.
    fn list_suspects(&self, node: NodeId) -> Vec<NodeId> {
        let is_suspect = |node: &NodeId| !self.graph.nodes[*node].is_winnable && *node != ROOT;
        let mut suspects: Vec<_> = self.graph.iter_ancestors(node).take_while(is_suspect).collect();
        suspects.reverse();
        suspects
    }

    /// Returns `playthrough` with the player at rest, and the inputs that bring that about.
    fn settle_player(playthrough: &Playthrough) -> Option<(Playthrough, Vec<Input>)> {
        let inputs = find_settling_inputs(playthrough.level(), playthrough.state(), true)?;
        let mut settled = playthrough.clone();
        for &input in &inputs {
            settled.step(input);
        }
        Some((settled, inputs))
    }

    fn is_proved_lost(&self, playthrough: &Playthrough) -> bool {
        Self::settle_player(playthrough)
            .is_some_and(|(settled, _)| prove_unwinnable(&self.graph.game, &settled).is_some())
    }

    /// Returns the earliest state on the step to `node` that is proved to be lost, with the number of ticks to it.
    fn find_first_lost_tick(&self, node: NodeId) -> Option<(usize, Playthrough)> {
        let (parent, _, inputs) = self.graph.nodes[node].origin.as_ref()?;
        let play_inputs = |tick_count: usize| {
            let mut playthrough = self.graph.nodes[*parent].playthrough.clone();
            for &input in &inputs[..tick_count] {
                playthrough.step(input);
            }
            playthrough
        };
        let tick_counts: Vec<_> = (1..inputs.len()).collect();
        let index = tick_counts.partition_point(|&tick_count| !self.is_proved_lost(&play_inputs(tick_count)));
        let tick_count = *tick_counts.get(index)?;
        Some((tick_count, play_inputs(tick_count))).filter(|(_, playthrough)| self.is_proved_lost(playthrough))
    }

    /// Reports the point of no return on the way to `node`, if `node` is proved to be lost.
    fn report_proved(&mut self, node: NodeId) -> bool {
        let is_lost = |node: &NodeId| self.is_proved_lost(&self.graph.nodes[*node].playthrough);
        if !is_lost(&node) {
            return false;
        }
        let first_lost = self.list_suspects(node).into_iter().find(is_lost).unwrap_or(node);
        let earlier_cause = self.find_earlier_cause(first_lost);
        self.add_softlock(first_lost, self.find_first_lost_tick(first_lost), earlier_cause, true);
        true
    }

    /// Whether the game is known to be winnable from some position with exactly `facts`.
    fn is_winnable_with(&self, facts: &Facts) -> bool {
        self.graph.nodes.iter().any(|node| node.is_winnable && *node.facts == *facts)
    }

    /// Whether it is proved that the game is lost at the player's position in `end`, even without the other changes
    /// since `start`.
    fn is_lost_by_position(&self, start: &Playthrough, end: &Playthrough) -> bool {
        let mut state = start.state().clone();
        let player_id = state.player_id;
        let actor = state.actors.iter_mut().find(|actor| actor.entity.id == player_id);
        let Some((actor, moved_player)) = actor.zip(end.state().player()) else { return false };
        actor.entity = *moved_player;
        start.stage().path == end.stage().path && prove_unwinnable(&self.graph.game, &start.with_state(state)).is_some()
    }

    /// Returns a lock or switch before `node` after which no win is found. The proof may succeed only later, such as when
    /// a gate in another map has closed.
    fn find_earlier_cause(&mut self, node: NodeId) -> Option<(MapIndex, Cause)> {
        for suspect in self.list_suspects(node).into_iter().filter(|suspect| *suspect != node) {
            let nodes = &self.graph.nodes;
            let change =
                find_change(&self.graph.game, &nodes[nodes[suspect].get_parent()?].facts, &nodes[suspect].facts);
            let is_untested =
                self.is_winnable && nodes[suspect].is_stable && !self.is_winnable_with(&nodes[suspect].facts);
            if change.is_some() && is_untested && self.find_dead_end_nodes(suspect).is_some() {
                self.explained_nodes.insert(suspect);
                return change;
            }
        }
        None
    }

    /// Searches for a win from `node`. Returns the nodes that it has visited if it gives up.
    fn find_dead_end_nodes(&mut self, node: NodeId) -> Option<Vec<NodeId>> {
        let plan = SearchPlan {
            seeks_win: true,
            // The surveys have taken each exit themselves, and what lies behind it is tested separately.
            seeks_exit: is_possible_trap(self.graph.nodes[node].location),
            prunes_lost: true,
            max_effort: 2,
            stall_ticks: ESCAPE_STALL_TICKS,
            ..SearchPlan::default()
        };
        let mut search = GraphSearch::new(self.graph, plan);
        (search.search_from(node) == SearchEnd::GaveUp).then(|| search.visited_nodes.into_iter().collect())
    }

    /// Reports the first node on the way to `node` from which no win is found, if there is one.
    fn report_unproved(&mut self, node: NodeId) {
        // A way on from `node` is also one from each node before it.
        let Some(mut visited_nodes) = self.find_dead_end_nodes(node) else { return };
        let mut first_stuck = node;
        for suspect in self.list_suspects(node).into_iter().filter(|suspect| *suspect != node) {
            let is_untested = self.graph.nodes[suspect].is_stable && !self.graph.nodes[suspect].is_winnable;
            if let Some(nodes) = is_untested.then(|| self.find_dead_end_nodes(suspect)).flatten() {
                visited_nodes.extend(nodes);
                first_stuck = suspect;
                break;
            }
        }
        // A proved softlock that lies beyond is the same one.
        if !visited_nodes.iter().any(|node| self.explained_nodes.contains(node)) && !self.graph.should_stop() {
            self.add_softlock(first_stuck, None, None, false);
        }
        self.explained_nodes.extend(visited_nodes);
    }

    /// Whether the player can die from `playthrough` so that the game ends, which is a way out of a trap.
    fn can_end_game(&self, map_index: MapIndex, playthrough: &Playthrough) -> bool {
        let game = &self.graph.game;
        let respawns = game.maps[map_index].movement.always_respawns || playthrough.find_checkpoint().is_some();
        let search_death =
            || StepSearch::new(game, map_index, playthrough, Step::Die, 1).run_solver(self.graph.deadline.get_limits());
        !respawns
            && Relaxation::new(game, playthrough, Mode::Movement, false).may_die()
            && search_death().outcome == SearchOutcome::Reached
    }

    /// Whether the player at `node` has found, or with a proof may have, a way to another map.
    fn can_leave_map(&self, node: NodeId, playthrough: &Playthrough, map_index: MapIndex, is_proved: bool) -> bool {
        if !is_proved {
            return self.graph.has_left_map(node);
        }
        let steps = list_steps(&self.graph.game, map_index, playthrough, false, None);
        steps.iter().any(|option| matches!(option.purpose, StepPurpose::Travel(_)))
    }

    /// Adds the softlock that begins on the step to `node_id`: at its end, or at `earlier_state` within it.
    fn add_softlock(
        &mut self,
        node_id: NodeId,
        earlier_state: Option<(usize, Playthrough)>,
        earlier_cause: Option<(MapIndex, Cause)>,
        is_proved: bool,
    ) {
        self.explained_nodes.insert(node_id);
        let (game, node) = (&self.graph.game, &self.graph.nodes[node_id]);
        let Some((parent_id, step, step_inputs)) = &node.origin else { return };
        let parent = &self.graph.nodes[*parent_id];
        let mut facts = (*node.facts).clone();
        let (tick_count, playthrough, map_index) = match &earlier_state {
            Some((tick_count, playthrough)) => {
                facts.clone_from(&parent.facts);
                (*tick_count, playthrough, parent.map_index)
            }
            None => (step_inputs.len(), &node.playthrough, node.map_index),
        };
        let Some((mut end, mut settling_inputs)) = Self::settle_player(playthrough) else { return };
        if settling_inputs.is_empty() && end.tick() == end.entry_tick() {
            // A replay enters a map only with its next tick.
            end.step(*settling_inputs.push_mut(Input::default()));
        }
        update_facts(&mut facts, game, map_index, end.state());
        let explanation = if is_proved {
            prove_unwinnable(game, &end).map(|relaxation| relaxation.explain_loss())
        } else {
            find_probable_cause(self.graph, node_id)
        };
        let is_proved = is_proved && explanation.is_some();
        let has_blockers = explanation.as_ref().is_some_and(|explanation| !explanation.blockers.is_empty());
        let is_trap = !has_blockers && !self.can_leave_map(node_id, &end, map_index, is_proved);
        let movement_cause = (map_index, if is_trap { Cause::Trap } else { Cause::OneWay });
        // A switch that the player has touched on its way into a pit is not the cause.
        let change = find_change(game, &parent.facts, &facts)
            .filter(|_| !self.is_winnable_with(&facts) && !self.is_lost_by_position(&parent.playthrough, &end));
        let (cause_map_index, cause) = earlier_cause.or(change).unwrap_or(movement_cause);
        if cause == Cause::Trap && matches!(step, Step::Visit(_)) {
            self.trap_steps.insert((parent.map_index, *step));
        }
        if cause == Cause::Trap && self.can_end_game(map_index, &end) {
            return;
        }
        let reason = explanation.filter(|_| cause != Cause::Trap).map(|Explanation { text, .. }| text);
        let trap_cell = end.state().player().filter(|_| cause == Cause::Trap).map(|player| {
            let find_lowest_cell = || Relaxation::new(game, &end, Mode::Movement, false).find_lowest_cell(map_index);
            let region_id = game.maps[map_index].get_regions().find_region(player);
            is_proved.then(find_lowest_cell).flatten().or(region_id).unwrap_or(cell_of_feet(player.feet()))
        });
        let distinguishing_reason = reason.clone().filter(|_| cause == Cause::OneWay);
        if self.keys.insert((cause_map_index, cause.clone(), distinguishing_reason, trap_cell)) {
            let inputs =
                [&self.graph.collect_inputs(*parent_id), &step_inputs[..tick_count], &settling_inputs].concat();
            self.softlocks.push(Softlock { inputs, end, map_index: cause_map_index, cause, reason, is_proved });
        }
    }
}
