//! Restoring the previous session at start-up, and storing this one in the settings.

use std::path::PathBuf;

use super::open::{open_map, show_opened_map};
use super::recovery::recover_edits;
use crate::editor::Editor;
use crate::editor::settings::{Settings, StoredView};
use crate::editor::tasks::TaskKind;
use crate::project::starter::STARTERS;
use crate::project::{Error, files};

const MAX_STORED_VIEWS: usize = 200;

/// Recovers unsaved edits, and opens `paths`: without any, the previous session's maps, or else the sample.
pub fn start_session(editor: &mut Editor, paths: &[PathBuf]) {
    let is_recovering = recover_edits(editor);
    let settings = &editor.settings;
    editor.files.startup_order = settings.open.iter().chain(paths).map(|path| files::absolute(path)).collect();
    let previous_paths = if paths.is_empty() { settings.open.clone() } else { Vec::new() };
    let previous_active_path = settings.front.clone();
    let recent_paths = settings.recent.clone();
    let may_open_sample = paths.is_empty() && recent_paths.is_empty() && !is_recovering;
    let inspect_paths = move |_: &_| {
        let mut existing_paths: Vec<_> = previous_paths.into_iter().filter(|path| files::is_file(path)).collect();
        if existing_paths.is_empty() && may_open_sample {
            existing_paths.push(STARTERS[0].first_map());
        }
        let recent_directories = recent_paths.iter().map(|path| files::parent_directory(path).to_owned());
        (existing_paths, recent_directories.filter(|directory| !directory.is_dir()).collect())
    };
    editor.tasks.spawn(TaskKind::RestoreSession, inspect_paths, |editor, (existing_paths, missing_directories)| {
        editor.panels.missing_directories = missing_directories;
        open_session_maps(editor, &existing_paths, previous_active_path);
    });
    open_session_maps(editor, paths, None);
}

/// Opens `paths`, and shows the tab of `active_path` if it is one of them, or else that of the last.
fn open_session_maps(editor: &mut Editor, paths: &[PathBuf], active_path: Option<PathBuf>) {
    let active_path = active_path.as_ref().filter(|path| paths.contains(path)).or(paths.last());
    for path in paths {
        if Some(path) == active_path {
            open_map(editor, path, show_opened_map);
        } else {
            open_map(editor, path, |editor, result| {
                editor.notifications.report(result);
                store_session(editor);
            });
        }
    }
}

/// Records the tabs and their views in the settings, and schedules writing these.
pub fn store_session(editor: &mut Editor) {
    let settings = &mut editor.settings;
    settings.open.clear();
    settings.front = None;
    for view in editor.tabs.views() {
        // JSON cannot hold a path that is not UTF-8.
        let document = editor.store.get_document(view.id());
        let Some(path) = document
            .filter(|document| !document.is_untitled())
            .map(|document| document.path())
            .filter(|path| path.to_str().is_some())
        else {
            continue;
        };
        settings.open.push(path.into());
        if editor.tabs.active_id() == Some(view.id()) {
            settings.front = Some(path.into());
        }
        let session = editor.play.as_ref().filter(|session| session.map_id == view.id());
        let stored_view = StoredView {
            viewport: session.map_or(view.viewport, |session| session.editing_viewport),
            layer_index: editor
                .store
                .get_map(view.id())
                .all_layers()
                .position(|layer| Some(*layer.key) == view.layer)
                .unwrap_or(0),
            last_export: view.last_export.clone(),
        };
        settings.views.shift_insert(0, path.into(), stored_view);
    }
    settings.views.truncate(MAX_STORED_VIEWS);
    editor.files.has_unsaved_settings = true;
}

/// Returns the function that writes the current settings, unless they need not or must not be written.
fn prepare_settings_write(editor: &mut Editor) -> Option<impl FnOnce() -> Result<(), Error> + Send + use<>> {
    let is_due = std::mem::take(&mut editor.files.has_unsaved_settings) && !editor.settings.is_read_only();
    let path = editor.files.directories.as_ref().filter(|_| is_due)?.get_settings_path();
    let settings: Settings = editor.settings.clone();
    Some(move || {
        let bytes = serde_json::to_vec_pretty(&settings).map_err(|cause| Error::new(&path, cause))?;
        files::write_all([(path.as_path(), &bytes[..])])
    })
}

/// Starts writing the settings if they have changed, one write at a time.
pub(super) fn update_settings_file(editor: &mut Editor) {
    if !editor.tasks.is_running(&TaskKind::WriteSettings)
        && let Some(write) = prepare_settings_write(editor)
    {
        editor.tasks.spawn(
            TaskKind::WriteSettings,
            |_| write(),
            |editor, result| _ = editor.notifications.report(result),
        );
    }
}

/// Stores the session, and blocks until the settings are written.
pub(super) fn write_settings_now(editor: &mut Editor) {
    store_session(editor);
    if let Some(write) = prepare_settings_write(editor) {
        editor.notifications.report(write());
    }
}
