//! Opening maps in tabs, and loading the files that documents and the window ask for later.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::load::{MapDependencies, load_files, load_map};
use super::refresh::update_watched_files;
use super::session::store_session;
use crate::editor::Editor;
use crate::editor::control::navigation::{choose_world, show_tab, show_world_view};
use crate::editor::document::{Document, DocumentId, DocumentKind, LoadedFile};
use crate::editor::tasks::TaskKind;
use crate::editor::view::MapView;
use crate::editor::view::world::WorldSource;
use crate::map::Map;
use crate::project::{Error, PROJECT_FILE, Workspace, files, first_map, is_world_path};

/// Reads the map at `path`, or the first map of the project that the directory or project file at `path` belongs to.
pub fn load_first_map(workspace: &Workspace, path: &Path) -> Result<(LoadedFile, MapDependencies), Error> {
    let is_project_file = files::name(path) == PROJECT_FILE || files::extension(path) == "tiled-project";
    load_map(workspace, &first_map(if is_project_file { files::parent_directory(path) } else { path })?)
}

/// Gives the map or project at `path` a tab, unless it has one, and then calls `on_finish` with the tab or the error.
/// A world opens its first map, and the world view.
pub fn open_map(
    editor: &mut Editor,
    path: &Path,
    on_finish: impl FnOnce(&mut Editor, Result<DocumentId, Error>) + 'static,
) {
    let path = files::absolute(path);
    let existing_id = editor.store.find_document(DocumentKind::Map, &path).map(Document::id);
    if let Some(id) = existing_id.filter(|id| editor.store.is_open(*id)) {
        on_finish(editor, Ok(id));
        return;
    }
    let workspace = editor.store.workspace().clone();
    let world_path = is_world_path(&path).then(|| path.clone());
    editor.tasks.spawn(
        TaskKind::Open(path.clone()),
        move |_| load_first_map(&workspace, &path),
        |editor, result| {
            let result = result.map(|(file, dependencies)| add_map_tab(editor, file, dependencies));
            let world_path = world_path.filter(|_| result.is_ok());
            on_finish(editor, result);
            if let Some(world_path) = world_path {
                show_world_view(editor);
                choose_world(editor, WorldSource::File(world_path));
            }
        },
    );
}

/// Shows the tab in `result`, or else the error. An open dialog refers to the active tab, which therefore stays.
pub fn show_opened_map(editor: &mut Editor, result: Result<DocumentId, Error>) {
    let Some(id) = editor.notifications.report(result) else { return };
    if let Some(document) = editor.store.get_document(id).filter(|document| document.has_file()) {
        editor.settings.add_recent_file(document.path());
    }
    if editor.dialogs.is_empty() {
        show_tab(editor, id);
    }
    store_session(editor);
}

/// Adds a tab for a map that was read from a file, unless it has one.
pub fn add_map_tab(editor: &mut Editor, file: LoadedFile, dependencies: MapDependencies) -> DocumentId {
    let id = editor.store.insert_files([file])[0];
    add_tab(editor, id, dependencies);
    id
}

/// Adds a tab for a map that has no file yet. `path` is the suggested one.
pub fn add_untitled_tab(
    editor: &mut Editor,
    path: PathBuf,
    map: Arc<Map>,
    dependencies: MapDependencies,
) -> DocumentId {
    let id = editor.store.insert_untitled_map(path, map);
    add_tab(editor, id, dependencies);
    id
}

fn add_tab(editor: &mut Editor, id: DocumentId, MapDependencies { project_file, files, project }: MapDependencies) {
    if editor.store.is_open(id) {
        return;
    }
    let project_id = editor.store.insert_files(std::iter::once(project_file).chain(files))[0];
    editor.store.open_map(id, project_id, project);
    let mut view = MapView::new(&editor.store, id);
    let get_path =
        |id| editor.store.get_document(id).filter(|document| !document.is_untitled()).map(|document| document.path());
    if let Some(stored_view) = get_path(id).and_then(|path| editor.settings.views.get(path)) {
        view.last_export.clone_from(&stored_view.last_export);
        if stored_view.viewport.zoom > 0.0 {
            view.viewport = stored_view.viewport;
            view.layer = editor
                .store
                .get_map(id)
                .all_layers()
                .nth(stored_view.layer_index)
                .map(|layer| *layer.key)
                .or(view.layer);
        }
    }
    // The maps of the start-up are read concurrently, so their tabs are ordered by rank and not by arrival.
    let get_rank = |id| {
        editor.files.startup_order.iter().position(|path| Some(path.as_path()) == get_path(id)).unwrap_or(usize::MAX)
    };
    let views = editor.tabs.views();
    let index = views.iter().position(|other| get_rank(other.id()) > get_rank(id)).unwrap_or(views.len());
    editor.tabs.insert(index, view);
    update_watched_files(editor);
}

/// Starts loading the referenced files that have no document, and the assets that the window did not find cached.
pub(super) fn load_missing_files(editor: &mut Editor) {
    let requests = editor.store.take_unloaded_files();
    if !requests.is_empty() {
        let assets = editor.store.workspace().assets.clone();
        editor.tasks.spawn(
            TaskKind::LoadFile,
            move |_| load_files(&assets, requests),
            |editor, files| {
                editor.store.insert_files(files);
                update_watched_files(editor);
            },
        );
    }
    if editor.tasks.is_running(&TaskKind::LoadAssets) {
        return;
    }
    let misses = editor.store.cached_assets().take_misses();
    if !misses.is_empty() {
        let assets = editor.store.workspace().assets.clone();
        editor.tasks.spawn(
            TaskKind::LoadAssets,
            move |_| assets.load_misses(misses),
            |editor, ()| {
                editor.store.invalidate_assets();
                update_watched_files(editor);
            },
        );
    }
}
