//! The rows of the playtests: those of the active map, then the others of its project.

use std::path::PathBuf;
use std::sync::Arc;

use egui::Ui;

use crate::editor::Editor;
use crate::editor::control::play_session::get_latest_run;
use crate::editor::play::playtests::{ask_delete_playtest, ask_rename_playtest, ask_replace_playtest, watch_playtest};
use crate::editor::view::analysis_results::PlaytestEntry;
use crate::format_count;
use crate::playtest::{Playtest, PlaytestResult};
use crate::project::files;
use crate::ui::panels::playtests::show_row_with_trailing_control;
use crate::ui::theme::{ERROR_COLOR, SUCCESS_COLOR};
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::rows::show_result_row;

type FileCommand = fn(&mut Editor, PathBuf);

/// The icon, verb and function of each button of a row. The last needs a run.
const FILE_COMMANDS: [(&str, &str, FileCommand); 3] = [
    ("trash-2", "Delete", ask_delete_playtest),
    ("pencil", "Rename", ask_rename_playtest),
    ("refresh-cw", "Put the last run in place of", ask_replace_playtest),
];

/// What was clicked in this frame.
#[derive(Default)]
struct Clicks {
    file_command: Option<(FileCommand, PathBuf)>,
    watched: Option<(Arc<Playtest>, Arc<PlaytestResult>)>,
}

fn show_playtest_row(ui: &mut Ui, PlaytestEntry { path, result }: &PlaytestEntry, has_run: bool, clicks: &mut Clicks) {
    let name = files::name(path);
    let show_commands = |ui: &mut Ui| {
        for (glyph, verb, command) in FILE_COMMANDS.into_iter().take(2 + usize::from(has_run)) {
            if show_icon_button(ui, glyph, &format!("{verb} {name}")).clicked() {
                clicks.file_command = Some((command, path.clone()));
            }
        }
    };
    show_row_with_trailing_control(ui, show_commands, |ui| match result {
        Ok((playtest, result)) => {
            let (glyph, color, button) = if result.passed {
                ("circle-check", SUCCESS_COLOR, "Watch")
            } else {
                ("circle-x", ERROR_COLOR, "Show Where")
            };
            if show_result_row(ui, glyph, color, &format!("{name}: {}", result.summary), Some(button)) {
                clicks.watched = Some((playtest.clone(), result.clone()));
            }
        }
        Err(error) => _ = show_result_row(ui, "circle-x", ERROR_COLOR, &error.to_string(), None),
    });
}

pub fn show_playtest_list(ui: &mut Ui, editor: &mut Editor) {
    let Some(analysis) = editor.active_tab().map(|tab| &tab.view.analysis) else { return };
    let has_run = get_latest_run(editor).is_some();
    let mut clicks = Clicks::default();
    for entry in &analysis.playtests {
        show_playtest_row(ui, entry, has_run, &mut clicks);
    }
    if analysis.playtests.is_empty() {
        ui.weak("No playtests yet. Play, then keep the run: it is replayed after every edit.");
    }
    let other_entries = &analysis.other_playtests;
    if !other_entries.is_empty() {
        let failed_entries: Vec<_> = other_entries.iter().filter(|entry| !entry.has_passed()).collect();
        let passed_count = other_entries.len() - failed_entries.len();
        ui.weak(format!("On other maps: {passed_count} of {} passed", format_count(other_entries.len(), "playtest")));
        for entry in failed_entries {
            show_playtest_row(ui, entry, has_run, &mut clicks);
        }
    }
    if let Some((playtest, result)) = clicks.watched {
        watch_playtest(editor, &playtest, &result);
    }
    if let Some((command, path)) = clicks.file_command {
        command(editor, path);
    }
}
