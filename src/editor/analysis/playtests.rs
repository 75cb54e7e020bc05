//! Rerunning the playtests of the active map's project after each change.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use crate::editor::Editor;
use crate::editor::document::DocumentId;
use crate::editor::io::refresh::update_watched_files;
use crate::editor::tasks::TaskKind;
use crate::editor::threads::run_at_low_priority;
use crate::editor::view::analysis_results::PlaytestEntry;
use crate::playtest::{Playtest, PlaytestRunner, list_inputs_files, list_recorded_maps};
use crate::project::{Result, Workspace, files};

/// An inputs file as it was last read.
struct PlaytestFile {
    path: PathBuf,
    playtest: Result<Arc<Playtest>>,
    recorded_maps: IndexSet<PathBuf>,
}

/// What the last round of playtests leaves for the next.
#[derive(Default)]
pub(in crate::editor) struct PlaytestCache {
    /// The active map, store version and file generation of the last round.
    versions: Option<(DocumentId, u64, u64)>,
    files: Option<Arc<[PlaytestFile]>>,
    runner: Option<Arc<PlaytestRunner>>,
}

/// Reads the playtests beside the map at `map_path` and the maps of its world, and all in its project.
fn read_playtest_files(map_path: &Path, workspace: &Workspace) -> Arc<[PlaytestFile]> {
    let directory = files::parent_directory(map_path);
    let project_file = workspace.assets.find_project_file(directory).ok().filter(|file| files::is_file(&file.path));
    let world = workspace.find_world(map_path).ok().flatten();
    let world_paths = world.iter().flat_map(|world| world.maps().iter().map(|map| &map.path).chain([&world.path]));
    let directories = std::iter::once(directory).chain(world_paths.map(|path| files::parent_directory(path)));
    let read_file = |path: PathBuf| {
        let playtest = files::parse(&path, Playtest::read);
        let recorded_maps = list_recorded_maps(&path, playtest.as_ref().ok());
        PlaytestFile { path, playtest: playtest.map(Arc::new), recorded_maps }
    };
    let paths = list_inputs_files(directories, project_file.as_ref().map(|file| file.directory()));
    paths.into_iter().map(read_file).filter(|file| !file.recorded_maps.is_empty()).collect()
}

/// Returns the results of the playtests that were recorded on the map at `map_path`, and those of the others.
fn run_playtests(playtest_files: &[PlaytestFile], runner: &PlaytestRunner, map_path: &Path) -> [Vec<PlaytestEntry>; 2] {
    let (mut map_entries, mut other_entries) = (Vec::new(), Vec::new());
    let is_this_map = |path: &PathBuf| path == map_path || files::same_file(path, map_path);
    for PlaytestFile { path, playtest, recorded_maps } in playtest_files {
        let result =
            playtest.clone().and_then(|playtest| Ok((playtest.clone(), runner.run_playtest(path, &playtest)?)));
        let entries = if recorded_maps.iter().any(is_this_map) { &mut map_entries } else { &mut other_entries };
        entries.push(PlaytestEntry { path: path.clone(), result });
    }
    [map_entries, other_entries]
}

/// Starts a round of playtests if any document or nearby file has changed: one at a time, and never during an edit.
pub(in crate::editor) fn update_playtests(editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let (map_id, generation) = (tab.id(), editor.files.generation());
    let versions = Some((map_id, editor.store.version(), generation));
    let is_busy = editor.store.has_pending_transaction() || editor.tasks.is_running(&TaskKind::Playtests);
    if editor.playtest_cache.versions == versions || is_busy {
        return;
    }
    let map_path = tab.document().path().to_owned();
    let previous_versions = std::mem::replace(&mut editor.playtest_cache.versions, versions);
    let has_same_files = previous_versions.is_some_and(|previous| (previous.0, previous.2) == (map_id, generation));
    let cached_files = editor.playtest_cache.files.take().filter(|_| has_same_files);
    let previous_runner = editor.playtest_cache.runner.take();
    let workspace = editor.store.create_overlay_workspace();
    let run_round = move || {
        // This also caches the map's world, so that a game can tell at once whether to wait for neighbours.
        _ = workspace.find_world(&map_path);
        let playtest_files = cached_files.unwrap_or_else(|| read_playtest_files(&map_path, &workspace));
        let runner = match previous_runner {
            Some(runner) => runner.renew(workspace),
            None => PlaytestRunner::new(workspace),
        };
        (run_playtests(&playtest_files, &runner, &map_path), playtest_files, runner)
    };
    editor.tasks.spawn(
        TaskKind::Playtests,
        move |_| run_at_low_priority(run_round),
        move |editor, ([map_entries, other_entries], playtest_files, runner)| {
            editor.playtest_cache.files = Some(playtest_files);
            editor.playtest_cache.runner = Some(Arc::new(runner));
            // The round may have cached files of other maps.
            update_watched_files(editor);
            if let Some(view) = editor.tabs.get_view_mut(map_id) {
                view.analysis.playtests = map_entries;
                view.analysis.other_playtests = other_entries;
            }
        },
    );
}
