//! Reloading the documents and assets whose files have changed.

use std::path::PathBuf;
use std::sync::Arc;

use super::load::{find_project_path, get_file_version, load_files};
use super::watcher::WatchSignal;
use crate::editor::Editor;
use crate::editor::control::gestures::commit_transaction;
use crate::editor::document::{DocumentContent, DocumentId, DocumentKind, LoadedFile};
use crate::editor::tasks::{TaskKind, run_exclusively};
use crate::map::{Map, Syntax, adopt_keys};
use crate::project::{AssetCache, FileVersion, ProjectFile, Workspace, files};

/// A document as the background thread compares it with its file.
struct DocumentState {
    id: DocumentId,
    path: PathBuf,
    file_version: Option<FileVersion>,
    saved_content: DocumentContent,
}

/// A tab, whose project file is looked up again and whose assets are cached again.
struct TabState {
    map_id: DocumentId,
    map: Arc<Map>,
    project_file: ProjectFile,
}

/// What has changed on disk.
#[derive(Default)]
struct RefreshResult {
    /// A new cache, if any cached file has changed.
    assets: Option<Arc<AssetCache>>,
    documents: Vec<(DocumentId, LoadedFile)>,
    /// The project file of each tab, if `assets` is set.
    project_files: Vec<(DocumentId, LoadedFile)>,
}

fn find_changes(mut workspace: Workspace, mut documents: Vec<DocumentState>, tabs: Vec<TabState>) -> RefreshResult {
    let mut result = RefreshResult::default();
    let stale_paths = workspace.assets.find_stale_paths();
    if !stale_paths.is_empty() {
        workspace.assets = Arc::new(workspace.assets.without(&stale_paths));
        result.assets = Some(workspace.assets.clone());
    }
    let assets = &*workspace.assets;
    let have_types_changed = stale_paths.iter().any(|path| files::extension(path) == "tiled-project");
    documents.retain(|document| {
        let may_derive_from_stale_file = match &document.saved_content {
            // JSON stores no types for class members; they come from the `.tiled-project`.
            DocumentContent::Map(map) => have_types_changed && map.style.syntax == Syntax::Json,
            DocumentContent::Tileset(_) | DocumentContent::Template(_) => !stale_paths.is_empty(),
            DocumentContent::Project(_)
            | DocumentContent::World(_)
            | DocumentContent::TiledProject(_)
            | DocumentContent::Script(_) => false,
        };
        may_derive_from_stale_file || get_file_version(assets, &document.path) != document.file_version
    });
    let requests = documents.iter().map(|document| (document.saved_content.kind(), document.path.clone()));
    for (document, mut file) in documents.iter().zip(load_files(assets, requests)) {
        if let (Ok(DocumentContent::Map(map)), DocumentContent::Map(old_map)) =
            (&mut file.content, &document.saved_content)
        {
            adopt_keys(Arc::make_mut(map), old_map);
            assets.preload(map);
        }
        result.documents.push((document.id, file));
    }
    if result.assets.is_some() {
        let requests = tabs.iter().map(|tab| (DocumentKind::Project, find_project_path(assets, &tab.map.directory)));
        result.project_files = tabs.iter().map(|tab| tab.map_id).zip(load_files(assets, requests)).collect();
        for tab in tabs {
            assets.preload(&tab.map);
            _ = workspace.project(tab.project_file, &tab.map);
        }
    }
    result
}

/// Reloads what has changed on disk, and then calls `on_finish`.
pub fn refresh_files(editor: &mut Editor, on_finish: impl FnOnce(&mut Editor) + 'static) {
    run_exclusively(editor, |editor| {
        editor.files.is_refresh_due = false;
        let store = &editor.store;
        let mut documents = Vec::new();
        for document in store.documents().filter(|document| document.has_file()) {
            let saved_content = document.saved().content.clone();
            documents.push(DocumentState {
                id: document.id(),
                path: document.path().into(),
                file_version: document.file_version(),
                saved_content,
            });
        }
        let to_tab_state = |map_id| TabState {
            map_id,
            map: store.get_map(map_id).clone(),
            project_file: store.get_project_file(map_id).clone(),
        };
        let tabs = editor.tabs().map(|tab| to_tab_state(tab.id())).collect();
        let workspace = store.workspace().clone();
        editor.tasks.spawn(
            TaskKind::Refresh,
            |_| find_changes(workspace, documents, tabs),
            |editor, result| {
                apply_changes(editor, result);
                on_finish(editor);
            },
        );
    });
}

fn apply_changes(editor: &mut Editor, RefreshResult { assets, documents, project_files }: RefreshResult) {
    if assets.is_none() && documents.is_empty() {
        return;
    }
    commit_transaction(editor);
    if let Some(assets) = assets {
        editor.store.set_assets(assets);
    }
    for (id, file) in &documents {
        let is_new_version =
            editor.store.get_document(*id).is_some_and(|document| document.file_version() != file.file_version);
        if let Some(content) = file.content.as_ref().ok().filter(|_| is_new_version) {
            editor.files.sheets.forget_sheets(content);
        }
        // Errors of other files are listed by the checks, which see only the loaded version of a map or tileset.
        if let Err(error) = &file.content
            && is_new_version
            && !error.is_not_found()
            && file.kind != DocumentKind::Project
        {
            editor.notifications.show_error(format!("Not reloaded. {error}"));
        }
    }
    editor.store.reload_files(documents);
    let (map_ids, project_files): (Vec<_>, Vec<_>) = project_files.into_iter().unzip();
    for (map_id, project_id) in map_ids.into_iter().zip(editor.store.insert_files(project_files)) {
        editor.store.set_project_id(map_id, project_id);
    }
    editor.tabs.synchronize_with_store(&editor.store);
    update_watched_files(editor);
}

/// Schedules a refresh after a file was written or may have changed.
pub fn request_refresh(editor: &mut Editor) {
    editor.files.is_refresh_due = true;
    editor.files.generation += 1;
}

/// Replaces the edits of a document by the content of its file, as a step in the history of the tab `map_id`.
pub fn reload_document(editor: &mut Editor, map_id: DocumentId, id: DocumentId) {
    refresh_files(editor, move |editor| {
        let Some(document) = editor.store.get_document(id).filter(|_| editor.store.is_open(map_id)) else { return };
        if let Some(error) = document.load_error().filter(|_| !document.is_placeholder()) {
            editor.notifications.show_error(format!("Not reloaded. {error}"));
            return;
        }
        editor.store.discard_edits(map_id, id);
        editor.tabs.synchronize_with_store(&editor.store);
    });
}

/// Resolves the conflict of a document in favour of the edits here.
pub fn keep_edits(editor: &mut Editor, id: DocumentId) {
    editor.store.keep_edits(id);
}

/// Tells the watcher which files the documents, the world view and the asset cache come from.
pub(in crate::editor) fn update_watched_files(editor: &Editor) {
    let paths = editor.store.documents().filter(|document| document.has_file()).map(|document| document.path().into());
    let paths = paths.chain(editor.world.scan.summaries.keys().cloned());
    editor.files.watcher.set_files(paths.collect(), editor.store.workspace().assets.clone());
}

/// Handles the watcher's signals, and starts a refresh if one is due.
pub(super) fn update_refresh(editor: &mut Editor) {
    while let Some(signal) = editor.files.watcher.take_signal() {
        match signal {
            WatchSignal::Changed => request_refresh(editor),
            WatchSignal::Unsure => editor.files.is_refresh_due = true,
            WatchSignal::Failed(cause) => {
                editor.notifications.show_error(format!("Files cannot be watched, so changes may show late: {cause}"));
            }
        }
    }
    if editor.files.is_refresh_due && !editor.tasks.is_accessing_files() {
        refresh_files(editor, |_| {});
    }
}
