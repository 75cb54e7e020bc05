//! Finds the maps and items that the player cannot get to.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::check::GameProblem;
use super::graph::{Graph, ROOT};
use super::model::{Action, ActionEffect, GameModel, MapIndex};
use super::relaxation::{Mode, Relaxation, visit_key_orders};
use super::search::{GraphSearch, SearchPlan};
use crate::playtest::check::ProblemCode;
use crate::project::Workspace;

/// The last search for what is missing ends after this many ticks without a new fact or location.
const STALL_TICKS: u64 = 2_000_000;

fn is_collected(graph: &Graph, map_index: MapIndex, action: &Action) -> bool {
    let object = &graph.game.maps[map_index].objects[action.object_index];
    graph.collected_objects.contains(&(map_index, object.id))
        || (action.is_indirect || object.is_scripted)
            && action.get_item().is_some_and(|item| graph.obtained_items.contains(item))
}

/// The maps and item sources that are not proved to be out of reach.
#[derive(Default)]
pub struct ReachBound {
    map_indices: FxHashSet<MapIndex>,
    /// The map and index of each action that gives an item.
    item_actions: FxHashSet<(MapIndex, usize)>,
}

impl ReachBound {
    pub fn new(graph: &Graph) -> Self {
        let (game, start) = (&graph.game, &graph.nodes[ROOT].playthrough);
        let mut loose_bound = Self::default();
        loose_bound.add_relaxation(game, &Relaxation::new(game, start, Mode::ReusableKeys, true));
        if loose_bound.is_covered(graph) {
            return loose_bound;
        }
        let mut bound = Self::default();
        let is_complete = visit_key_orders(game, start, |relaxation| {
            bound.add_relaxation(game, relaxation);
            !graph.should_stop()
        });
        if is_complete { bound } else { loose_bound }
    }

    fn add_relaxation(&mut self, game: &GameModel, relaxation: &Relaxation) {
        for map_index in relaxation.iter_maps() {
            self.map_indices.insert(map_index);
            for (index, action) in game.maps[map_index].actions.iter().enumerate() {
                if action.get_item().is_some() && relaxation.is_enabled(map_index, index) {
                    self.item_actions.insert((map_index, index));
                }
            }
        }
    }

    /// Whether the nodes of `graph` have reached all of it.
    fn is_covered(&self, graph: &Graph) -> bool {
        let get_action = |map_index: MapIndex, index: usize| &graph.game.maps[map_index].actions[index];
        self.map_indices.is_subset(&graph.reached_maps)
            && self
                .item_actions
                .iter()
                .all(|&(map_index, index)| is_collected(graph, map_index, get_action(map_index, index)))
    }
}

/// Searches harder for the maps and items within `bound` that the surveys have missed.
pub fn complete_coverage(graph: &mut Graph, bound: &ReachBound) {
    let plan = SearchPlan { max_effort: 2, stall_ticks: STALL_TICKS, ..SearchPlan::default() };
    GraphSearch::new(graph, plan).search_until(ROOT, |graph| bound.is_covered(graph));
}

/// Adds the levels among `map_paths` that no door or edge connects to the start.
pub fn load_other_maps(graph: &mut Graph, workspace: &Workspace, map_paths: &[PathBuf]) {
    for path in map_paths {
        let is_level = || {
            let loaded = graph.game.stages.load_source(path);
            loaded.is_ok_and(|loaded| workspace.has_opted_in(&loaded) && !loaded.map.is_rule_map())
        };
        if graph.game.find_map(path).is_none() && is_level() {
            // The checks of the map itself report why it cannot be played.
            _ = graph.game.add_map(path);
        }
    }
}

pub struct CoverageChecker<'s, 'a> {
    graph: &'s Graph<'a>,
    relaxation: Relaxation<'s>,
    bound: &'s ReachBound,
    /// Whether the searches ran to their end, so that what they missed is worth reporting without a proof.
    is_complete: bool,
    problems: Vec<GameProblem>,
}

impl<'s, 'a> CoverageChecker<'s, 'a> {
    /// Returns the problems of the maps and items that no node of `graph` has reached.
    pub fn check_coverage(graph: &'s Graph<'a>, bound: &'s ReachBound, is_complete: bool) -> Vec<GameProblem> {
        let relaxation = Relaxation::new(&graph.game, &graph.nodes[ROOT].playthrough, Mode::ReusableKeys, true);
        let mut checker = Self { graph, relaxation, bound, is_complete, problems: Vec::new() };
        for map_index in 0..graph.game.maps.len() {
            checker.check_map(map_index);
            checker.check_item_sources(map_index);
        }
        checker.check_needed_items();
        checker.problems
    }

    /// Returns whether the failure of `is_success` is proved, and the suffix of a message that gives its causes.
    /// Returns `None` if the failure is not worth reporting.
    fn judge_failure(&self, is_within_bound: bool, is_success: &dyn Fn(&Relaxation) -> bool) -> Option<(bool, String)> {
        if is_within_bound || self.relaxation.reaches_unknown {
            return self.is_complete.then(|| (false, String::new()));
        }
        if is_success(&self.relaxation) {
            return Some((true, ": there are too few keys for the locks on the way".into()));
        }
        let causes = self.relaxation.find_causes(is_success);
        Some((
            true,
            if causes.is_empty() { String::new() } else { format!(": {}", self.relaxation.describe_blockers(&causes)) },
        ))
    }

    fn check_map(&mut self, map_index: MapIndex) {
        let game = &self.graph.game;
        if self.graph.reached_maps.contains(&map_index) {
            return;
        }
        let Some((is_proved, causes)) = self
            .judge_failure(self.bound.map_indices.contains(&map_index), &|relaxation| {
                relaxation.reaches_map(map_index)
            })
        else {
            return;
        };
        let start_name = game.maps[0].get_name();
        let message = if is_proved {
            format!("This map cannot be reached from {start_name} (proved){causes}")
        } else {
            format!("No way from {start_name} to this map was found (not proved)")
        };
        let fix = if causes.is_empty() {
            "Connect it by a door or an edge that the player can reach"
        } else {
            "Provide what is missing"
        };
        self.problems.push(GameProblem::new(game, map_index, ProblemCode::UnreachableMap, is_proved, message, fix));
    }

    fn check_item_sources(&mut self, map_index: MapIndex) {
        let game = &self.graph.game;
        let map = &game.maps[map_index];
        for object in map.objects.iter().filter(|object| !map.is_player(object)) {
            let Some(index) = object.action_indices.clone().find(|&index| map.actions[index].get_item().is_some())
            else {
                continue;
            };
            let (action, kind) = (&map.actions[index], &object.kind);
            let Some(item) = action.get_item().filter(|_| !is_collected(self.graph, map_index, action)) else {
                continue;
            };
            let Some((is_proved, causes)) = self
                .judge_failure(self.bound.item_actions.contains(&(map_index, index)), &|relaxation| {
                    relaxation.is_enabled(map_index, index)
                })
            else {
                continue;
            };
            let message = if is_proved {
                format!("The item `{item}` of this `{kind}` cannot be obtained (proved){causes}")
            } else {
                format!("No way to obtain the item `{item}` of this `{kind}` was found (not proved)")
            };
            let problem = GameProblem::new(
                game,
                map_index,
                ProblemCode::UnobtainableItem,
                is_proved,
                message,
                "Move it, or open a way to it",
            );
            self.problems.push(problem.at_object(game, map_index, object.id));
        }
    }

    /// Reports the objects that need an item which has no source in any map.
    fn check_needed_items(&mut self) {
        let game = &self.graph.game;
        let given_items: FxHashSet<_> =
            game.maps.iter().flat_map(|map| map.actions.iter().filter_map(Action::get_item)).collect();
        let is_proved = !self.relaxation.reaches_unknown;
        let mut reported_items = FxHashSet::default();
        for map_index in self.relaxation.iter_maps().filter(|_| is_proved || self.is_complete) {
            let map = &game.maps[map_index];
            for action in &map.actions {
                let object = &map.objects[action.object_index];
                let key = if let ActionEffect::Unlock(key) = &action.effect { Some(key) } else { None };
                // An ability that no map grants is a property of the player's kind, and no problem of a map.
                for item in action.required_items.iter().chain(key).filter(|_| !map.is_player(object)) {
                    if given_items.contains(item)
                        || self.graph.obtained_items.contains(item)
                        || !reported_items.insert((map_index, object.id, item))
                    {
                        continue;
                    }
                    let proof = if is_proved { "proved" } else { "not proved" };
                    let message =
                        format!("This `{}` needs `{item}`, which no reachable map gives ({proof})", object.kind);
                    let fix = "Place a pickup or a chest that gives it";
                    let problem =
                        GameProblem::new(game, map_index, ProblemCode::UnobtainableItem, is_proved, message, fix);
                    self.problems.push(problem.at_object(game, map_index, object.id));
                }
            }
        }
    }
}
