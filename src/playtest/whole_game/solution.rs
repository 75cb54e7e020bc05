//! Searches for a run that wins a game, and says why if there is none.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::control::{Deadline, SearchProgress};
use super::graph::{Graph, NodeId, ROOT, Step};
use super::model::{ActionEffect, GameModel, MapIndex};
use super::relaxation::{Explanation, Mode, Relaxation, prove_unwinnable};
use super::replay::{MapPosition, Replay};
use super::search::{GraphSearch, SearchEnd, SearchPlan};
use crate::engine::{Outcome, cell_at};
use crate::geometry::DVec2;
use crate::playtest::Limits;
use crate::project::{Error, Result, Workspace};

/// At this effort one step may simulate several billion ticks.
const MAX_EFFORT: u32 = 5;
/// At most this many failed steps are named.
const MAX_NAMED_COUNT: usize = 3;

/// The answer to "can it be won?". A reason is a sentence without its capital and full stop.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// A run was replayed, and it wins.
    Won,
    /// It is proved that no inputs win, for this reason.
    Unwinnable(String),
    /// No win was found, which does not mean that there is none. The search got no further for this reason.
    NotFound(String),
}

/// The result of [`solve_game`].
#[derive(Clone, Debug, PartialEq)]
pub struct GameSolution {
    /// Whether the game can be won.
    pub verdict: Verdict,
    /// The winning run, or else the one with the most progress.
    pub replay: Replay,
    /// For each visit to a map in `replay`, the path of the player's centre in that map's pixels.
    pub route: Vec<(PathBuf, Vec<DVec2>)>,
    /// The objects that the reason names.
    pub obstacles: Vec<MapPosition>,
    /// The maps that doors and edges connect to the start map, whether or not they can be reached.
    pub map_paths: Vec<PathBuf>,
}

impl GameSolution {
    /// Returns the number of different maps on the route.
    pub fn count_route_maps(&self) -> usize {
        self.route.iter().map(|(path, _)| path).collect::<IndexSet<_>>().len()
    }
}

/// Loads the game that starts at `start_path`, and creates its graph.
pub(super) fn create_graph<'a>(
    workspace: &Workspace,
    start_path: &Path,
    deadline: Deadline<'a>,
    progress: &'a SearchProgress,
) -> Result<Graph<'a>> {
    let mut game = GameModel::load_map(workspace, start_path)?;
    game.load_destinations(|| deadline.has_passed());
    Graph::new(game, deadline, progress)
}

/// Returns a node that has won. The search gives up after `stall_ticks` without a new fact or location.
pub(super) fn find_win(graph: &mut Graph, stall_ticks: u64) -> Option<NodeId> {
    let plan =
        SearchPlan { seeks_win: true, prunes_lost: true, max_effort: MAX_EFFORT, stall_ticks, ..SearchPlan::default() };
    if let SearchEnd::Reached(node) = GraphSearch::new(graph, plan).search_from(ROOT) { Some(node) } else { None }
}

/// Returns what seems to keep the player from winning at `node`, taking scripts to do only what they were seen to.
pub(super) fn find_probable_cause(graph: &Graph, node: NodeId) -> Option<Explanation> {
    let relaxation = Relaxation::new(&graph.game, &graph.nodes[node].playthrough, Mode::ReusableKeys, true);
    let explanation = Some(&relaxation).filter(|relaxation| !relaxation.reaches_win)?.explain_loss();
    let was_obtained = |item| graph.obtained_items.contains(item);
    (!explanation.blockers.iter().filter_map(|blocker| blocker.get_item()).any(was_obtained)).then_some(explanation)
}

/// Describes the destination of `step`, and returns that with its position.
fn describe_step(game: &GameModel, map_index: MapIndex, step: Step) -> Option<(String, DVec2)> {
    let map = &game.maps[map_index];
    let level = &map.stage.level;
    let (subject, area) = match step {
        Step::Win => match level.zones().iter().find(|zone| zone.goal().is_some()) {
            Some(zone) => (zone.kind.to_string(), zone.area),
            None => return Some((format!("defeat the enemies in {}", map.get_name()), level.bounds.center())),
        },
        Step::Door(id) | Step::Use(id) => map.find_object(id).map(|object| (object.kind.to_string(), object.area))?,
        Step::Edge(index) => ("edge".into(), map.list_openings().get(index)?.inside),
        Step::Visit(_) | Step::Die => return None,
    };
    let cell = cell_at(area.center());
    let verb = if matches!(step, Step::Use(_)) { "reach and use" } else { "get to" };
    Some((format!("{verb} the {subject} in cell {},{} of {}", cell.x, cell.y, map.get_name()), area.center()))
}

/// Whether a failure of `step` has kept the search from something new.
fn is_obstacle(graph: &Graph, map_index: MapIndex, step: Step) -> bool {
    let map = &graph.game.maps[map_index];
    let exit = match step {
        Step::Door(id) => map.stage.level.zone(id).and_then(|zone| zone.exit()),
        Step::Edge(index) => Some(&*map.stage.level.neighbors()[map.list_openings()[index].neighbor_index].destination),
        Step::Use(id) => {
            return map.find_object(id).is_some_and(|object| {
                let is_opaque = map.get_actions(object).iter().any(|action| action.effect == ActionEffect::Unknown);
                graph.game.is_relevant_object(map, object) && !is_opaque
            });
        }
        _ => return step == Step::Win,
    };
    let destination = exit.and_then(|exit| graph.game.get_destination(map_index, exit)?.as_ref().ok());
    destination.is_some_and(|next_index| !graph.reached_maps.contains(next_index))
}

fn locate_blockers(game: &GameModel, explanation: &Explanation) -> Vec<MapPosition> {
    let objects = explanation.blockers.iter().map(|blocker| blocker.object);
    objects
        .map(|(map_index, index)| {
            MapPosition::new(game, map_index, Some(game.maps[map_index].objects[index].area.center()))
        })
        .collect()
}

/// Says why the search of `graph` has found no win. `best_node` has the most progress.
fn explain_failure(graph: &Graph, best_node: NodeId) -> (Verdict, Vec<MapPosition>) {
    let game = &graph.game;
    let prove_from = |node: NodeId| {
        prove_unwinnable(game, &graph.nodes[node].playthrough).map(|relaxation| relaxation.explain_loss())
    };
    if let Some(explanation) = prove_from(ROOT) {
        let obstacles = locate_blockers(game, &explanation);
        return (Verdict::Unwinnable(explanation.text), obstacles);
    }
    let failed_steps = graph.failed_steps.iter().filter(|(map_index, step)| is_obstacle(graph, *map_index, *step));
    let descriptions = failed_steps.filter_map(|&(map_index, step)| {
        let (text, point) = describe_step(game, map_index, step)?;
        Some((text, MapPosition::new(game, map_index, Some(point))))
    });
    let (texts, obstacles): (Vec<_>, Vec<_>) = descriptions.take(MAX_NAMED_COUNT).unzip();
    let explanation =
        find_probable_cause(graph, ROOT).filter(|explanation| !explanation.blockers.is_empty() || texts.is_empty());
    if let Some(explanation) = explanation.or_else(|| prove_from(best_node).filter(|_| texts.is_empty())) {
        let obstacles = locate_blockers(game, &explanation);
        return (Verdict::NotFound(explanation.text), obstacles);
    }
    let reason = if texts.is_empty() {
        format!("the search got as far as {}", game.maps[graph.nodes[best_node].map_index].get_name())
    } else {
        format!("the search did not {}", texts.join(", or "))
    };
    (Verdict::NotFound(reason), obstacles)
}

/// Creates the result of a search. The inputs to `winning_node` are replayed from the start.
pub(super) fn create_solution(graph: &Graph, winning_node: Option<NodeId>) -> Result<GameSolution> {
    if let Some(error) = &graph.error {
        return Err(error.clone());
    }
    let get_progress = |node: &NodeId| (!graph.is_known_lost(*node), graph.nodes[*node].history.len(), *node);
    let node = winning_node.or_else(|| (0..graph.nodes.len()).max_by_key(get_progress)).unwrap_or(ROOT);
    let replay = Replay::from_start(&graph.game, graph.collect_inputs(node));
    let (end, route) = replay.trace_route(&graph.game)?;
    let (verdict, obstacles) = match winning_node {
        Some(_) if end.state().outcome == Some(Outcome::Won) => (Verdict::Won, Vec::new()),
        Some(_) => {
            return Err(Error::new(
                &replay.map_path,
                "a winning run did not replay; a custom trait is not deterministic",
            ));
        }
        None => explain_failure(graph, node),
    };
    let map_paths = graph.game.maps.iter().map(|map| map.stage.path.clone()).collect();
    Ok(GameSolution { verdict, replay, route, obstacles, map_paths })
}

/// Searches for inputs that win the game which starts in the map at `start_path`, through all maps.
///
/// It is an error if that map cannot be played or has no player, or if a script fails.
pub fn solve_game(
    workspace: &Workspace,
    start_path: &Path,
    limits: Limits,
    progress: &SearchProgress,
) -> Result<GameSolution> {
    let mut graph = create_graph(workspace, start_path, Deadline::new(limits), progress)?;
    let winning_node = find_win(&mut graph, u64::MAX);
    create_solution(&graph, winning_node)
}
