//! Keeps the scan and the scene of the world view up to date.

use std::hash::BuildHasher;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::world_scan::{ScanRequest, measure_map};
use crate::editor::Editor;
use crate::editor::control::play_session::is_game_running;
use crate::editor::document::{Document, DocumentKind, LoadedFile};
use crate::editor::io::load::load_single_file;
use crate::editor::io::refresh::update_watched_files;
use crate::editor::tab::TabRef;
use crate::editor::tasks::TaskKind;
use crate::editor::threads::drop_in_background;
use crate::editor::view::world::{WorldScan, WorldScene, WorldSource};
use crate::project::WorldLayout;

/// Closes the world view if a game has started, derives the scene, and starts a scan if its inputs have changed.
pub fn update_world(editor: &mut Editor) {
    if is_game_running(editor) || editor.tabs.active_id().is_none() {
        editor.world.is_shown = false;
    }
    if !editor.world.is_shown {
        editor.world.source = WorldSource::Automatic;
        editor.world.drag = None;
    }
    update_scene(editor);
    if editor.tasks.is_running(&TaskKind::ScanWorld) || editor.store.has_pending_transaction() {
        return;
    }
    let Some(tab) = editor.active_tab() else { return };
    let neighbour_paths = (!editor.world.is_shown).then(|| {
        let neighbours = editor.world.scene.list_neighbours(tab.document().path(), tab.view.viewport.area());
        Vec::from_iter(neighbours.into_iter().map(|(map, _)| map.path.clone()))
    });
    // The edited map is not drawn from its summary, so its edits need no scan.
    let documents = editor.store.documents().filter(|document| editor.world.is_shown || document.id() != tab.id());
    let key = FxBuildHasher.hash_one((
        (tab.document().path(), &editor.world.source, &neighbour_paths),
        (editor.files.generation(), tab.assets().revision()),
        Vec::from_iter(documents.map(|document| document.current().revision)),
    ));
    if editor.world.scan_key == Some(key) {
        return;
    }
    let request = create_request(editor, tab, neighbour_paths);
    editor.world.scan_key = Some(key);
    let world_documents = editor.store.documents().filter(|document| document.kind() == DocumentKind::World);
    let loaded_paths: Vec<_> = world_documents.map(|document| document.path().to_owned()).collect();
    let source = editor.world.source.clone();
    let run_scan = move |_: &_| {
        let scan = request.run_scan();
        let new_path = scan.world_path.as_ref().filter(|path| !loaded_paths.contains(path));
        (new_path.map(|path| load_single_file(&request.workspace.assets, DocumentKind::World, path)), scan)
    };
    editor.tasks.spawn(TaskKind::ScanWorld, run_scan, move |editor, (world_file, scan)| {
        if editor.world.source == source {
            apply_scan(editor, world_file, scan);
        } else {
            editor.world.scan_key = None;
        }
    });
}

fn create_request(editor: &Editor, tab: TabRef, neighbour_paths: Option<Vec<PathBuf>>) -> ScanRequest {
    let store = &editor.store;
    let is_shared_edit = |document: &&Document| {
        document.is_modified() && ![DocumentKind::Map, DocumentKind::World].contains(&document.kind())
    };
    let shared_revisions: Vec<_> =
        store.documents().filter(is_shared_edit).map(|document| document.current().revision).collect();
    let edited_maps = store.documents().filter(|document| document.is_modified() || document.is_untitled());
    let project_file = store.get_project_file(tab.id());
    ScanRequest {
        workspace: store.create_overlay_workspace(),
        map_path: tab.document().path().into(),
        project_directory: project_file.directory().into(),
        start_path: project_file.get_start_path(),
        source: editor.world.source.clone(),
        neighbour_paths,
        document_revisions: edited_maps.map(|document| (document.path().into(), document.current().revision)).collect(),
        shared_revision: FxBuildHasher.hash_one((tab.assets().revision(), shared_revisions)),
        previous: editor.world.scan.clone(),
    }
}

fn apply_scan(editor: &mut Editor, world_file: Option<LoadedFile>, scan: WorldScan) {
    let view = &mut editor.world;
    let has_new_paths =
        world_file.is_some() || scan.summaries.keys().any(|path| !view.scan.summaries.contains_key(path));
    let subject = scan.is_complete.then(|| scan.world_path.clone().unwrap_or_else(|| scan.root.clone()));
    if let Some(subject) = subject.filter(|subject| *subject != view.viewport_subject) {
        view.viewport_subject = subject;
        view.viewport.zoom = 0.0;
    }
    // The view stays on this world even if the active map is removed from it.
    if let Some(path) = scan.world_path.as_ref().filter(|_| scan.is_complete && view.is_shown) {
        view.source = WorldSource::File(path.clone());
    }
    drop_in_background(std::mem::replace(&mut view.scan, Arc::new(scan)));
    view.scene_key = None;
    if let Some(file) = world_file {
        editor.store.insert_files([file]);
    }
    if has_new_paths {
        update_watched_files(editor);
    }
    update_scene(editor);
}

/// Derives the scene from the scan and the world's document, unless both are unchanged.
pub fn update_scene(editor: &mut Editor) {
    let scan = editor.world.scan.clone();
    let document = scan.world_path.as_ref().and_then(|path| editor.store.find_document(DocumentKind::World, path));
    let document = document.filter(|document| document.get_existing_world().is_some());
    let world_id = document.map(Document::id);
    let key = FxBuildHasher
        .hash_one((document.map(|document| document.current().revision), editor.store.cached_assets().revision()));
    if editor.world.scene_key.replace(key) == Some(key) {
        return;
    }
    let world_layout = match world_id.map(|id| editor.store.resolve_world(id)) {
        None => WorldLayout::default(),
        Some(Some(layout)) => layout,
        // Loading the pending assets changes the key.
        Some(None) => return,
    };
    let mut listed_paths = FxHashSet::default();
    let listed_maps = world_layout.maps().iter().filter(|map| listed_paths.insert(&map.path));
    let mut maps: Vec<_> = listed_maps.map(|map| measure_map(map, &scan.summaries)).collect();
    let unlisted_maps = scan.unlisted_maps.iter().filter(|map| !listed_paths.contains(&map.path));
    maps.extend(unlisted_maps.clone().cloned());
    let unlisted_paths = unlisted_maps.map(|map| map.path.clone()).collect();
    let member_tabs = editor.tabs().filter(|tab| world_layout.find_map(tab.document().path()).is_some());
    for (map_id, id) in Vec::from_iter(member_tabs.filter_map(|tab| Some((tab.id(), world_id?)))) {
        editor.store.add_dependency(map_id, id);
    }
    let mut layout = WorldLayout::from_maps(&world_layout.path, world_layout.world.clone(), maps);
    layout.pattern_errors.clone_from(&world_layout.pattern_errors);
    editor.world.scene = Arc::new(WorldScene { world_id, layout, unlisted_paths });
}
