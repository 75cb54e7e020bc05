//! The editor's per-frame work.

use super::Editor;
use super::analysis::checks::update_checks;
use super::analysis::comparison::update_comparison;
use super::analysis::playtests::update_playtests;
use super::analysis::solver::update_game_analysis;
use super::analysis::tester_runs::update_tester_runs;
use super::analysis::world::update_world;
use super::control::gestures::report_limit_error;
use super::io::update_files;
use super::tasks::{complete_finished_task, complete_task};
use super::workflows::auto_layers::update_auto_layers;
use super::workflows::automapping::update_automapping;
use super::workflows::prefabs::update_prefab_brush;

/// Takes in the results of background tasks, and starts the tasks that are due. Call it after every input.
pub fn update_editor(editor: &mut Editor) {
    // A task's callback may commit the pending transaction, which must not happen in the middle of a drag.
    while editor.tools.gesture.is_none() && complete_finished_task(editor) {}
    update_automapping(editor);
    report_limit_error(editor);
    editor.tabs.synchronize_with_store(&editor.store);
    update_auto_layers(editor);
    update_prefab_brush(editor);
    update_checks(editor);
    update_comparison(editor);
    update_game_analysis(editor);
    update_world(editor);
    update_playtests(editor);
    update_tester_runs(editor);
    update_files(editor);
}

/// Blocks until no task is running or due.
pub fn wait_until_idle(editor: &mut Editor) {
    update_editor(editor);
    while complete_task(editor, |_| true) {
        update_editor(editor);
    }
}
