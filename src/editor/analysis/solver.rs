//! Running the solver on the active map, and on the game that it is part of.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::editor::Editor;
use crate::editor::control::docking::show_panel;
use crate::editor::document::DocumentId;
use crate::editor::panel_id::PanelId;
use crate::editor::tasks::TaskKind;
use crate::editor::view::analysis_results::Versioned;
use crate::editor::view::game_analysis::{GameAnalysis, GameProblems};
use crate::editor::view::world::{WorldMarker, WorldOverlay, WorldOverlayId};
use crate::engine::{Level, Start};
use crate::playtest::whole_game::{
    GameScope, GameSolution, MapPosition, SearchProgress, Verdict, check_game, solve_game, solve_map,
};
use crate::playtest::{Limits, explore};
use crate::project::{Result, Workspace};

const SOLVE_TIMEOUT: Duration = Duration::from_secs(30);
const GAME_SOLVE_TIMEOUT: Duration = Duration::from_secs(60);
const GAME_CHECK_TIMEOUT: Duration = Duration::from_secs(180);
const EXPLORE_TIMEOUT: Duration = Duration::from_secs(3);

/// Returns the time after which a search of `kind` ends. Its share of that time is all that a search can report.
pub fn get_search_timeout(kind: &TaskKind) -> Option<Duration> {
    match kind {
        TaskKind::Solve => Some(SOLVE_TIMEOUT),
        TaskKind::SolveGame => Some(GAME_SOLVE_TIMEOUT),
        TaskKind::CheckGame => Some(GAME_CHECK_TIMEOUT),
        TaskKind::Explore => Some(EXPLORE_TIMEOUT),
        _ => None,
    }
}

/// Cancels the previous search of `kind`, pauses the game, and returns the active map's id, revision and level.
fn prepare_search(editor: &mut Editor, kind: &TaskKind) -> Option<(DocumentId, u64, Arc<Level>)> {
    editor.tasks.cancel(kind);
    if let Some(session) = &mut editor.play {
        session.is_paused = true;
    }
    show_panel(editor, PanelId::Playtests);
    let map_id = editor.tabs.active_id()?;
    let stage = editor.notifications.report(editor.store.compile_stage(map_id))?;
    Some((map_id, editor.store.get_map_revision(map_id), stage.level))
}

/// Stops the searches across maps and discards their results.
pub fn clear_game_analysis(editor: &mut Editor) {
    editor.tasks.cancel(&TaskKind::SolveGame);
    editor.tasks.cancel(&TaskKind::CheckGame);
    editor.game_analysis = GameAnalysis::default();
    update_overlays(editor);
}

/// Replaces the results of the last search across maps by none. Returns what the next search needs: a workspace with
/// the unsaved edits, the path of the map `map_id`, and the progress to report to.
fn begin_game_search(editor: &mut Editor, map_id: DocumentId) -> (Workspace, PathBuf, Arc<SearchProgress>) {
    clear_game_analysis(editor);
    let loaded = editor.store.get_loaded_map(map_id);
    editor.game_analysis.project_path = loaded.project.file.path.clone();
    compare_revisions(editor);
    (editor.store.create_overlay_workspace(), loaded.path, editor.game_analysis.progress.clone())
}

fn compare_revisions(editor: &mut Editor) {
    let analysis = &mut editor.game_analysis;
    analysis.store_version = editor.store.version();
    analysis.is_outdated = false;
    for document in editor.store.documents() {
        let revision = *analysis.revisions.entry(document.id()).or_insert(document.current().revision);
        analysis.is_outdated |= revision != document.current().revision;
    }
}

/// Notes whether the results of the last search across maps are outdated.
pub(in crate::editor) fn update_game_analysis(editor: &mut Editor) {
    let analysis = &editor.game_analysis;
    if !analysis.revisions.is_empty() && analysis.store_version != editor.store.version() {
        compare_revisions(editor);
    }
}

fn create_marker(position: &MapPosition, label: &str, is_error: bool) -> WorldMarker {
    WorldMarker {
        map_path: position.map_path.clone(),
        position: position.point,
        label: label.replace('`', ""),
        is_error,
    }
}

/// Draws the route and the problems on the world view.
fn update_overlays(editor: &mut Editor) {
    let GameAnalysis { solution, problems, .. } = &editor.game_analysis;
    let mut route = WorldOverlay::default();
    let mut markers = Vec::new();
    if let Some(solution) = solution {
        route.points.clone_from(&solution.route);
        if let Verdict::Unwinnable(reason) | Verdict::NotFound(reason) = &solution.verdict {
            let is_proved = matches!(solution.verdict, Verdict::Unwinnable(_));
            markers.extend(solution.obstacles.iter().map(|position| create_marker(position, reason, is_proved)));
        }
    }
    let problems = problems.iter().flat_map(|report| &report.problems);
    markers.extend(problems.map(|found| create_marker(&found.position, &found.problem.message, found.is_proved)));
    editor.world.set_overlay(WorldOverlayId::Route, route);
    editor.world.set_overlay(WorldOverlayId::Problems, WorldOverlay { markers, ..WorldOverlay::default() });
}

/// Searches for inputs that win the active map and reach its exits, and for inputs that win its game.
pub fn search_for_win(editor: &mut Editor) {
    let Some((map_id, revision, _)) = prepare_search(editor, &TaskKind::Solve) else { return };
    let (workspace, map_path, progress) = begin_game_search(editor, map_id);
    let (map_workspace, solved_path) = (workspace.clone(), map_path.clone());
    let search_game = move |cancel: &AtomicBool| -> Result<Option<GameSolution>> {
        let (scope, map_count) = GameScope::from_edited_map(&workspace, &map_path)?;
        let limits = Limits { time: GAME_SOLVE_TIMEOUT, cancel };
        (map_count > 1).then(|| solve_game(&workspace, &scope.start_path, limits, &progress)).transpose()
    };
    editor.tasks.spawn(TaskKind::SolveGame, search_game, |editor, result| {
        editor.game_analysis.solution = editor.notifications.report(result).flatten();
        update_overlays(editor);
    });
    let search_map =
        move |cancel: &AtomicBool| solve_map(&map_workspace, &solved_path, Limits { time: SOLVE_TIMEOUT, cancel });
    editor.tasks.spawn(TaskKind::Solve, search_map, move |editor, result| {
        let report = editor.notifications.report(result);
        if let Some(view) = editor.tabs.get_view_mut(map_id) {
            view.analysis.solve_result = report.map(|value| Versioned { revision, value });
        }
    });
}

/// Searches the game of the active map for softlocks, unreachable maps and unobtainable items.
pub fn search_for_softlocks(editor: &mut Editor) {
    let Some((map_id, ..)) = prepare_search(editor, &TaskKind::CheckGame) else { return };
    let (workspace, map_path, progress) = begin_game_search(editor, map_id);
    let search = move |cancel: &AtomicBool| {
        let (scope, _) = GameScope::from_edited_map(&workspace, &map_path)?;
        check_game(&workspace, &scope, Limits { time: GAME_CHECK_TIMEOUT, cancel }, &progress)
    };
    editor.tasks.spawn(TaskKind::CheckGame, search, |editor, result| {
        let Some(report) = editor.notifications.report(result) else { return };
        editor.game_analysis.solution = Some(report.solution);
        editor.game_analysis.problems = Some(GameProblems {
            problems: report.problems,
            muted_count: report.muted_count,
            is_complete: report.is_complete,
        });
        update_overlays(editor);
    });
}

/// Shows the cells that the player can reach, or hides them.
pub fn toggle_reach(editor: &mut Editor) {
    if editor.active_tab_mut().is_some_and(|tab| tab.view.analysis.reach.take().is_some()) {
        return;
    }
    let Some((map_id, revision, level)) = prepare_search(editor, &TaskKind::Explore) else { return };
    let search = move |cancel: &AtomicBool| {
        Arc::new(explore(&level, &Start::default(), Limits { time: EXPLORE_TIMEOUT, cancel }))
    };
    editor.tasks.spawn(TaskKind::Explore, search, move |editor, value| {
        if let Some(view) = editor.tabs.get_view_mut(map_id) {
            view.analysis.reach = Some(Versioned { revision, value });
        }
    });
}
