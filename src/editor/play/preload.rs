//! Compiling in the background the maps that a running game has visited or can enter next, and keeping them current.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indexmap::IndexSet;

use crate::editor::Editor;
use crate::editor::control::play_session::TabOpener;
use crate::editor::document::{DocumentContent, DocumentKind, LoadedFile};
use crate::editor::io::load::{get_file_version, get_real_path, load_dependencies};
use crate::editor::io::open::add_map_tab;
use crate::editor::io::refresh::update_watched_files;
use crate::editor::tasks::TaskKind;
use crate::editor::threads::drop_in_background;
use crate::project::{Result, Stage, StageCache, Workspace};

struct MapRequest {
    path: PathBuf,
    /// The version that the timeline has.
    known_stage: Option<Arc<Stage>>,
    is_open: bool,
    has_tab_opener: bool,
}

struct MapUpdate {
    /// `None` if the timeline's version is current.
    stage: Option<Stage>,
    tab_opener: Option<TabOpener>,
}

/// Whether the map at `path` has neighbours, or that is not known without reading a file.
pub(super) fn may_have_neighbors(editor: &Editor, path: &Path) -> bool {
    let workspace = editor.store.create_overlay_workspace();
    let workspace = Workspace { assets: Arc::new(workspace.assets.to_cache_only()), ..workspace };
    let Ok(world) = workspace.find_world(path) else { return true };
    world.is_some_and(|world| world.find_map(path).is_some_and(|map| world.find_neighbours(map).next().is_some()))
}

fn load_map_update(stages: &StageCache, request: &MapRequest) -> Result<MapUpdate> {
    let MapRequest { path, known_stage, is_open, has_tab_opener } = request;
    let workspace = stages.workspace();
    let file_version = get_file_version(&workspace.assets, path);
    let stage = stages.preload_stage(path)?;
    let is_changed = known_stage.as_ref().is_none_or(|known| !known.has_same_source(&stage));
    let mut tab_opener: Option<TabOpener> = None;
    if !is_open && (is_changed || !has_tab_opener) {
        // The tab gets the map that was compiled, so that both have the same element keys.
        let map = Arc::new(stages.load_source(path)?.map.clone());
        let dependencies = load_dependencies(workspace, &map)?;
        let (kind, content) = (DocumentKind::Map, Ok(DocumentContent::Map(map)));
        let file = LoadedFile { kind, path: path.clone(), real_path: get_real_path(path), file_version, content };
        tab_opener = Some(Box::new(move |editor| add_map_tab(editor, file, dependencies)));
    }
    Ok(MapUpdate { stage: is_changed.then(|| Stage::clone(&stage)), tab_opener })
}

/// Starts loading the map that the game waits for, or else after any change all maps that it may need.
pub(super) fn preload_maps(editor: &mut Editor) {
    let Some(session) = editor.play.as_mut().filter(|_| !editor.tasks.is_running(&TaskKind::PreloadMaps)) else {
        return;
    };
    let versions = Some((session.map_id, editor.store.version(), editor.files.generation()));
    let mut paths = IndexSet::new();
    if let Some(path) = session.find_required_map().filter(|path| !session.maps.errors.contains_key(path)) {
        paths.insert(path);
        session.maps.versions = None;
    } else if session.maps.versions != versions && !editor.store.has_pending_transaction() {
        session.maps.versions = versions;
        paths.extend(session.stage.list_next_maps());
        let visited_stages =
            session.timeline.iter_visits().filter_map(|(visit, _)| session.timeline.find_stage(&visit.stage.path));
        paths.extend(visited_stages.map(|stage| stage.path.clone()));
        paths.extend(session.maps.errors.keys().cloned());
    } else {
        return;
    }
    let create_request = |path: PathBuf| MapRequest {
        known_stage: session.timeline.find_stage(&path).filter(|_| !session.maps.awaits_neighbors).cloned(),
        is_open: editor.store.find_open_map(&path).is_some(),
        has_tab_opener: session.maps.tab_openers.contains_key(&path),
        path,
    };
    let requests: Vec<_> = paths.into_iter().map(create_request).collect();
    let workspace = editor.store.create_overlay_workspace();
    let previous_stages = session.maps.stages.take();
    let map_version = (session.map_id, editor.store.get_map_version(session.map_id));
    let load_maps = move |is_cancelled: &AtomicBool| {
        let stages = match previous_stages {
            Some(stages) => stages.renew(workspace),
            None => StageCache::new(workspace),
        };
        let requests = requests.into_iter().take_while(|_| !is_cancelled.load(Ordering::Relaxed));
        let updates: Vec<_> = requests.map(|request| (load_map_update(&stages, &request), request.path)).collect();
        (stages, updates)
    };
    editor.tasks.spawn(TaskKind::PreloadMaps, load_maps, move |editor, (stages, updates)| {
        update_watched_files(editor);
        let Some(session) = &mut editor.play else { return drop_in_background(stages) };
        session.maps.stages = Some(stages);
        let is_edited =
            editor.store.is_open(map_version.0) && editor.store.get_map_version(map_version.0) != map_version.1;
        let edited_path =
            editor.store.get_document(map_version.0).filter(|_| is_edited).map(|document| document.path());
        for (update, path) in updates {
            let is_current_map = path == session.stage.path;
            session.maps.awaits_neighbors &= !is_current_map;
            let MapUpdate { stage, tab_opener } = match update {
                Ok(update) => update,
                Err(error) => {
                    session.maps.errors.insert(path, error);
                    continue;
                }
            };
            session.maps.errors.remove(&path);
            session.maps.tab_openers.extend(tab_opener.map(|opener| (path.clone(), opener)));
            let Some(mut stage) = stage else { continue };
            // The timeline has a newer version of a map that was edited meanwhile, so only the neighbours are taken.
            if let Some(newer) = session.timeline.find_stage(&path).filter(|_| edited_path == Some(&path)) {
                stage = newer.with_neighbors(stage.neighbors);
            }
            session.update_stage(&path, stage);
        }
    });
}
