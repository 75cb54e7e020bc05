//! Keeping runs as playtest files beside a map, and renaming, replacing and deleting those.

use std::path::{Path, PathBuf};

use super::watch_run;
use crate::editor::Editor;
use crate::editor::control::docking::show_panel;
use crate::editor::control::play_session::get_latest_run;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField};
use crate::editor::dialogs::question::{AnswerId, ask_question};
use crate::editor::document::DocumentId;
use crate::editor::io::refresh::request_refresh;
use crate::editor::io::save::ask_save_as;
use crate::editor::panel_id::PanelId;
use crate::editor::tasks::{TaskKind, run_exclusively};
use crate::engine::{DT, Input, Start};
use crate::playtest::{Expected, Playtest, PlaytestResult, Visit};
use crate::project::{Error, StageCache, files};

/// A run to keep: its first map, its start and its inputs.
struct Recording {
    map_path: PathBuf,
    start: Start,
    inputs: Vec<Input>,
}

fn get_latest_recording(editor: &Editor) -> Option<Recording> {
    let run = get_latest_run(editor)?;
    let Visit { stage, start, .. } = run.get_visit(0);
    // The latest version has the current path of a map that was saved under another name since.
    let mut map_path = run.find_stage(&stage.path).unwrap_or(stage).path.clone();
    if run.is_on_current_map(0) {
        map_path = editor.active_tab()?.document().path().into();
    }
    Some(Recording { map_path, start: start.clone(), inputs: run.inputs().to_vec() })
}

/// Writes the latest run, through all of its maps, as one playtest beside the first.
pub fn keep_latest_run(editor: &mut Editor) {
    if let Some(Recording { map_path, start, inputs }) = get_latest_recording(editor) {
        keep_run(editor, &map_path, start, inputs, None);
    }
}

/// As [`keep_playtest`], for a run that starts on the map at `map_path`, which need not be open.
pub fn keep_run(
    editor: &mut Editor,
    map_path: &Path,
    start: Start,
    inputs: Vec<Input>,
    replaced_path: Option<PathBuf>,
) {
    match editor.store.find_open_map(map_path) {
        Some(map_id) => keep_playtest(editor, map_id, start, inputs, replaced_path),
        None => write_playtest(editor, Recording { map_path: map_path.into(), start, inputs }, replaced_path),
    }
}

/// Writes `inputs` as a playtest that starts on a map: to `replaced_path`, or else to a new file beside the map.
pub fn keep_playtest(
    editor: &mut Editor,
    map_id: DocumentId,
    start: Start,
    inputs: Vec<Input>,
    replaced_path: Option<PathBuf>,
) {
    let Some(tab) = editor.get_tab(map_id) else { return };
    if tab.document().has_file() {
        let map_path = tab.document().path().into();
        return write_playtest(editor, Recording { map_path, start, inputs }, replaced_path);
    }
    editor.notifications.show_info("A playtest is kept beside its map, so the map needs a file first.");
    ask_save_as(editor, map_id, move |editor| keep_playtest(editor, map_id, start, inputs, None));
}

fn write_playtest(
    editor: &mut Editor,
    Recording { map_path, start, inputs }: Recording,
    replaced_path: Option<PathBuf>,
) {
    // Exclusive, because two playtests may choose the same name.
    run_exclusively(editor, move |editor| {
        let workspace = editor.store.create_overlay_workspace();
        let write = move |_: &_| {
            let stages = StageCache::new(workspace);
            let source = stages.load_source(&map_path)?;
            let preset = stages.workspace().find_unnamed_preset(&source.project.file, &source.map).map(str::to_owned);
            let mut playtest = Playtest { preset, ..Playtest::record_game(&stages, &map_path, &start, &inputs)? };
            if let Some(path) = &replaced_path {
                playtest.map = Some(files::reference(files::parent_directory(path), &map_path));
            }
            let name = match playtest.expected {
                Some(Expected::Won) => "win",
                Some(Expected::Left(_)) => "exit",
                Some(Expected::Died) => "death",
                _ => "run",
            };
            let text = playtest.to_string();
            let is_free = |path: &Path| !path.exists() || files::read(path).is_ok_and(|bytes| bytes == text.as_bytes());
            let path = replaced_path
                .unwrap_or_else(|| files::free_name(&map_path.with_extension(format!("{name}.inputs")), is_free));
            files::write(&path, text.as_bytes()).map(|()| path)
        };
        editor.tasks.spawn(TaskKind::WriteFile, write, |editor, result| {
            let Some(path) = editor.notifications.report(result) else { return };
            editor.notifications.show_info(format!("Kept as {}", files::name(&path)));
            if editor.play.is_none() {
                show_panel(editor, PanelId::Playtests);
            }
            request_refresh(editor);
        });
    });
}

/// Plays a playtest from its first map. If it has failed, the game pauses where it did, in the tab of that map.
pub fn watch_playtest(editor: &mut Editor, playtest: &Playtest, result: &PlaytestResult) {
    let pause_tick = result.failure.map(|(tick, _)| tick);
    watch_run(editor, result.route.get_map(0), playtest.beginning(), playtest.inputs().collect(), pause_tick);
}

/// Asks for a new name for the playtest at `path`. The file name keeps the map's name as its prefix.
pub fn ask_rename_playtest(editor: &mut Editor, path: PathBuf) {
    let Some(analysis) = editor.active_tab().map(|tab| &tab.view.analysis) else { return };
    let entry = analysis.playtests.iter().chain(&analysis.other_playtests).find(|entry| entry.path == path);
    let first_map = entry.and_then(|entry| entry.result.as_ref().ok()).map(|(_, result)| result.route.get_map(0));
    let Some(map_path) = first_map.or(editor.active_tab().map(|tab| tab.document().path())) else { return };
    let prefix = format!("{}.", files::stem(map_path));
    let stem = files::stem(&path);
    let fields = vec![FormField::new_text(FieldId::Name, stem.strip_prefix(&prefix).unwrap_or(&stem))];
    let form = FormDialog::new("Rename Playtest", "Rename", fields, move |editor, form| {
        let name = form.get_text(FieldId::Name);
        if name.is_empty() {
            return Err("Give it a name.".into());
        }
        let new_path = path.with_file_name(format!("{prefix}{}.inputs", files::safe_name(&name)));
        let path = path.clone();
        let rename = move || {
            if new_path.exists() && !files::same_file(&new_path, &path) {
                return Err(format!("{} exists already.", files::name(&new_path)));
            }
            std::fs::rename(&path, &new_path).map_err(|error| Error::io(&path, &error).to_string())
        };
        let form = form.clone();
        run_exclusively(editor, move |editor| {
            form.submit_in_background(editor, TaskKind::WriteFile, rename, |editor, ()| request_refresh(editor));
        });
        Ok(())
    });
    form.open(editor);
}

/// Offers to replace the playtest at `path` by the latest run.
pub fn ask_replace_playtest(editor: &mut Editor, path: PathBuf) {
    let Some(Recording { map_path, start, inputs }) = get_latest_recording(editor) else { return };
    let title = format!("Replace {}?", files::name(&path));
    let text = format!("It becomes the last run, of {:.1} s.", inputs.len() as f64 * DT);
    ask_question(editor, title, text, &[AnswerId::Replace], move |editor, _| {
        keep_run(editor, &map_path, start, inputs, Some(path))
    });
}

/// Offers to delete the playtest at `path`.
pub fn ask_delete_playtest(editor: &mut Editor, path: PathBuf) {
    let title = format!("Delete {}?", files::name(&path));
    ask_question(editor, title, "The file is removed for good.", &[AnswerId::Delete], move |editor, _| {
        let delete = move |_: &_| std::fs::remove_file(&path).map_err(|error| Error::io(&path, &error));
        run_exclusively(editor, |editor| {
            editor.tasks.spawn(TaskKind::WriteFile, delete, |editor, result| {
                editor.notifications.report(result);
                request_refresh(editor);
            });
        });
    });
}
