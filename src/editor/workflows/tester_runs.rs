//! Adding, selecting, watching and keeping the runs that testers sent back.

use std::path::{Path, PathBuf};

use super::world::navigation::go_to_map;
use crate::editor::Editor;
use crate::editor::control::docking::show_panel;
use crate::editor::control::navigation::get_default_directory;
use crate::editor::dialogs::path::{PathPurpose, ask_path};
use crate::editor::panel_id::PanelId;
use crate::editor::play::playtests::keep_run;
use crate::editor::play::watch_run;
use crate::editor::tasks::TaskKind;
use crate::playtest::tester_runs::TesterRun;

pub const RUN_EXTENSIONS: &[&str] = &["inputs"];

/// Shows the run in the inputs file at `path`, or all runs in and below that directory.
pub fn add_tester_runs(editor: &mut Editor, path: PathBuf) {
    editor.tester_runs.added_paths.push(path);
    show_panel(editor, PanelId::Runs);
}

pub fn ask_add_tester_runs(editor: &mut Editor) {
    let directory = get_default_directory(editor).join("");
    ask_path(
        editor,
        "Add a Run, or a Directory of Runs",
        PathPurpose::Any,
        RUN_EXTENSIONS,
        &directory,
        add_tester_runs,
    );
}

/// Stops showing the run from `path`. Its file stays.
pub fn remove_tester_run(editor: &mut Editor, path: &Path) {
    editor.tester_runs.removed_paths.push(path.into());
}

/// Stops showing all runs.
pub fn clear_tester_runs(editor: &mut Editor) {
    editor.tasks.cancel(&TaskKind::LoadRuns);
    editor.tasks.cancel(&TaskKind::UpdateRuns);
    editor.tester_runs = Default::default();
}

/// Emphasizes the trail of the run from `path`, and goes to where it gave up unless the world view is shown. A second
/// call deselects it.
pub fn toggle_run_selection(editor: &mut Editor, path: &Path) {
    let state = &mut editor.tester_runs;
    state.selected_path = (state.selected_path.as_deref() != Some(path)).then(|| path.into());
    let Some(run_index) = state.find_selected_index().filter(|_| !editor.world.is_shown) else { return };
    let report = state.report.clone();
    for (map_path, statistics) in &report.statistics {
        if let Some((_, position)) = statistics.quits.iter().find(|(index, _)| *index == run_index) {
            go_to_map(editor, map_path, Some(*position));
        }
    }
}

/// Replays `run` on the current maps, with the timeline to scrub it.
pub fn watch_tester_run(editor: &mut Editor, run: &TesterRun) {
    watch_run(editor, run.route.get_map(0), run.playtest.beginning(), run.playtest.inputs().collect(), None);
}

/// Records the inputs of `run` on the current maps as a new playtest.
pub fn keep_tester_run(editor: &mut Editor, run: &TesterRun) {
    keep_run(editor, run.route.get_map(0), run.playtest.beginning(), run.playtest.inputs().collect(), None);
}
