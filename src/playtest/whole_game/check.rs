//! The problems of a game as a whole.

use super::control::{Deadline, SearchProgress};
use super::coverage::{CoverageChecker, ReachBound, complete_coverage, load_other_maps};
use super::model::{GameModel, MapIndex};
use super::replay::{MapPosition, Replay};
use super::softlocks::{Cause, Softlock, SoftlockFinder};
use super::solution::{GameSolution, Verdict, create_graph, create_solution, find_win};
use super::start::GameScope;
use crate::engine::cell_at;
use crate::geometry::DVec2;
use crate::playtest::check::{ProblemCode, list_muted_codes};
use crate::playtest::{Limits, Location, Problem};
use crate::project::{Result, Workspace};

/// The search for a win gives up after this many ticks without a new fact or location.
const WIN_STALL_TICKS: u64 = 5_000_000;

/// A problem that only a search of the whole game finds. It is an error if it is proved, and otherwise a warning.
#[derive(Clone, Debug, PartialEq)]
pub struct GameProblem {
    /// The map that `problem` is located in, and the point in it.
    pub position: MapPosition,
    /// The description.
    pub problem: Problem,
    /// Whether it is proved, or else only no way was found.
    pub is_proved: bool,
    /// For a softlock, a run that gets into it.
    pub replay: Option<Replay>,
}

impl GameProblem {
    /// Creates a problem of the map `map_index` as a whole.
    pub(super) fn new(
        game: &GameModel,
        map_index: MapIndex,
        code: ProblemCode,
        is_proved: bool,
        message: String,
        fix: &str,
    ) -> Self {
        let create_problem = if is_proved { Problem::error } else { Problem::warning };
        let problem = create_problem(code, Location::Map, message, fix);
        Self { position: MapPosition::new(game, map_index, None), problem, is_proved, replay: None }
    }

    fn at_point(mut self, game: &GameModel, map_index: MapIndex, point: DVec2) -> Self {
        self.position = MapPosition::new(game, map_index, Some(point));
        self.problem.location = Location::Cell(cell_at(point));
        self
    }

    pub(super) fn at_object(self, game: &GameModel, map_index: MapIndex, id: u32) -> Self {
        let map = &game.maps[map_index];
        let Some(center) = map.find_object(id).map(|object| object.area.center()) else { return self };
        let mut problem = self.at_point(game, map_index, center);
        if let Some(&key) = map.stage.objects.get(&id) {
            problem.problem.location = Location::Object { key, id, cell: cell_at(center) };
        }
        problem
    }

    fn from_softlock(game: &GameModel, softlock: Softlock) -> Self {
        let Softlock { inputs, end, map_index, cause, reason, is_proved } = softlock;
        let map = &game.maps[map_index];
        let get_kind = |id| map.find_object(id).map(|object| object.kind.clone()).unwrap_or_default();
        let (event, fix, object_id) = match cause {
            Cause::SpentKey { id, item } => (
                format!("The player can spend `{item}` on this `{}`", get_kind(id)),
                "Give this lock a key of its own, or add another key",
                Some(id),
            ),
            Cause::UsedObject { id } => (
                format!("The player can use this `{}`", get_kind(id)),
                "Let the player undo that, or add another way on",
                Some(id),
            ),
            Cause::OneWay => (
                "The player can get here with no way back".into(),
                "Add a way back, or keep the player from coming here too early",
                None,
            ),
            Cause::Trap if end.find_checkpoint().is_some() || map.movement.always_respawns => (
                "The player can get stuck here, with no way out and no death that leads out".into(),
                "Add a way out, or a hazard",
                None,
            ),
            Cause::Trap => (
                "The player can get stuck here, with no way out and no death".into(),
                "Add a way out, or a hazard",
                None,
            ),
        };
        let outcome = if is_proved {
            "and then the game cannot be won (proved)"
        } else {
            "and then no way on was found (not proved)"
        };
        let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        let mut problem =
            Self::new(game, map_index, ProblemCode::Softlock, is_proved, format!("{event}, {outcome}{reason}"), fix);
        problem.replay = Some(Replay::from_start(game, inputs));
        match (object_id, end.state().player()) {
            (Some(id), _) => problem.at_object(game, map_index, id),
            (None, Some(player)) => problem.at_point(game, map_index, player.center()),
            (None, None) => problem,
        }
    }

    fn from_verdict(game: &GameModel, verdict: &Verdict) -> Option<Self> {
        let (is_proved, message) = match verdict {
            Verdict::Won => return None,
            Verdict::Unwinnable(reason) => (true, format!("The game cannot be won (proved): {reason}")),
            Verdict::NotFound(reason) => (false, format!("No way to win the game was found (not proved): {reason}")),
        };
        Some(Self::new(
            game,
            0,
            ProblemCode::Unwinnable,
            is_proved,
            message,
            "Correct that first, because it hides softlocks",
        ))
    }
}

/// The result of [`check_game`].
#[derive(Clone, Debug, PartialEq)]
pub struct GameReport {
    /// The result of the search for a win, with which the check begins.
    pub solution: GameSolution,
    /// The problems that the project does not mute, proved ones first.
    pub problems: Vec<GameProblem>,
    /// The number of problems that the project mutes.
    pub muted_count: usize,
    /// Whether every search ended before the timeout. Otherwise there may be more problems.
    pub is_complete: bool,
    /// The work of all searches in ticks, which unlike their duration is equal on every machine.
    pub simulated_ticks: u64,
}

/// Searches a game for unreachable maps, unobtainable items and softlocks. The errors are those of
/// [`solve_game`](super::solve_game).
pub fn check_game(
    workspace: &Workspace,
    scope: &GameScope,
    limits: Limits,
    progress: &SearchProgress,
) -> Result<GameReport> {
    let deadline = Deadline::new(limits);
    let mut graph = create_graph(workspace, &scope.start_path, deadline, progress)?;
    graph.deadline = deadline.halve_timeout();
    let winning_node = find_win(&mut graph, WIN_STALL_TICKS);
    let solution = create_solution(&graph, winning_node)?;
    graph.deadline = deadline;
    let mut finder = SoftlockFinder::new(&mut graph);
    finder.find_softlocks(winning_node);
    let softlocks = finder.softlocks;
    let reach_bound = ReachBound::new(&graph);
    complete_coverage(&mut graph, &reach_bound);
    if let Some(error) = graph.error {
        return Err(error);
    }
    let is_complete = !graph.should_stop();
    load_other_maps(&mut graph, workspace, &scope.map_paths);

    let game = &graph.game;
    let mut problems = Vec::from_iter(GameProblem::from_verdict(game, &solution.verdict));
    problems.extend(softlocks.into_iter().map(|softlock| GameProblem::from_softlock(game, softlock)));
    problems.extend(CoverageChecker::check_coverage(&graph, &reach_bound, is_complete));
    problems.sort_by_key(|problem| !problem.is_proved);
    let muted_codes = list_muted_codes(&game.maps[0].stage.project.rules);
    let muted_count = problems.extract_if(.., |problem| muted_codes.contains(&problem.problem.code)).count();
    Ok(GameReport { solution, problems, muted_count, is_complete, simulated_ticks: graph.simulated_ticks })
}
