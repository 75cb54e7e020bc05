//! Loads the runs that testers sent back, and keeps their statistics current while the maps are edited.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use crate::editor::Editor;
use crate::editor::io::open::{open_map, show_opened_map};
use crate::editor::tasks::TaskKind;
use crate::editor::threads::{drop_in_background, run_at_low_priority};
use crate::editor::view::tester_runs::{RunEntry, RunReport};
use crate::parallel::map_in_parallel;
use crate::playtest::list_inputs_files;
use crate::playtest::tester_runs::{TesterRun, compute_statistics};
use crate::project::{Result, StageCache, Workspace};

/// The inputs of one update.
struct ReportRequest {
    workspace: Workspace,
    /// The active map and the directory of its project.
    project: Option<(PathBuf, PathBuf)>,
    previous_stages: Option<StageCache>,
    previous_report: Arc<RunReport>,
    added_paths: Vec<PathBuf>,
    removed_paths: Vec<PathBuf>,
}

impl ReportRequest {
    /// Returns the maps of the active map's project and world.
    fn list_project_maps(&self) -> Vec<PathBuf> {
        let Some((map_path, directory)) = &self.project else { return Vec::new() };
        let mut paths = IndexSet::from([map_path.clone()]);
        paths.extend(self.workspace.find_maps(directory).unwrap_or_default());
        if let Ok(Some(world)) = self.workspace.find_world(map_path) {
            paths.extend(world.maps().iter().map(|map| map.path.clone()));
        }
        paths.into_iter().collect()
    }

    fn load_added_runs(
        &self,
        stages: &StageCache,
        is_cancelled: &AtomicBool,
    ) -> Vec<(PathBuf, Result<Arc<TesterRun>>)> {
        if self.added_paths.is_empty() {
            return Vec::new();
        }
        let map_paths = self.list_project_maps();
        let list_files =
            |path: &PathBuf| if path.is_dir() { list_inputs_files([], Some(path)) } else { vec![path.clone()] };
        let runs: Vec<_> = map_in_parallel(self.added_paths.iter().flat_map(list_files), |path| {
            let load_run = || TesterRun::load(&path, &map_paths, stages).map(Arc::new);
            (!is_cancelled.load(Ordering::Relaxed)).then(|| (path.clone(), load_run()))
        });
        runs.into_iter().flatten().collect()
    }

    fn create_report(mut self, is_cancelled: &AtomicBool) -> (RunReport, StageCache) {
        let stages = match self.previous_stages.take() {
            Some(stages) => stages.renew(self.workspace.clone()),
            None => StageCache::new(self.workspace.clone()),
        };
        let RunReport { entries, errors, .. } = &*self.previous_report;
        let mut results: IndexMap<_, _> =
            entries.iter().map(|entry| (entry.run.path.clone(), Ok(entry.run.clone()))).collect();
        results.extend(errors.iter().map(|(path, error)| (path.clone(), Err(error.clone()))));
        results.retain(|path, _| !self.removed_paths.contains(path));
        results.extend(self.load_added_runs(&stages, is_cancelled));
        let runs: Vec<_> = results.values().flatten().collect();
        let statistics = compute_statistics(runs.iter().map(|run| &***run), &stages);
        let fingerprints: FxHashMap<&Path, _> = statistics
            .keys()
            .flat_map(|path| Some((path.as_path(), stages.load_stage(path).ok()?.compute_fingerprint())))
            .collect();
        let create_entry = |run: &&Arc<TesterRun>| RunEntry {
            changed_maps: run.list_changed_maps(|path| fingerprints.get(path).copied()),
            run: Arc::clone(run),
        };
        let entries = runs.iter().map(create_entry).collect();
        let errors = results.iter().filter_map(|(path, result)| Some((path.clone(), result.clone().err()?))).collect();
        (RunReport { entries, errors, statistics }, stages)
    }
}

/// Starts an update if runs were added or removed, or if a document or file has changed while some are shown.
pub(in crate::editor) fn update_tester_runs(editor: &mut Editor) {
    let versions = Some((editor.store.version(), editor.files.generation()));
    let state = &editor.tester_runs;
    let is_due = !state.added_paths.is_empty()
        || !state.removed_paths.is_empty()
        || !state.report.entries.is_empty() && state.versions != versions;
    let is_running = [TaskKind::LoadRuns, TaskKind::UpdateRuns].iter().any(|kind| editor.tasks.is_running(kind));
    if !is_due || is_running || editor.store.has_pending_transaction() {
        return;
    }
    let project = editor.active_tab().map(|tab| (tab.document().path().into(), tab.project().file.directory().into()));
    let state = &mut editor.tester_runs;
    state.versions = versions;
    let request = ReportRequest {
        workspace: editor.store.create_overlay_workspace(),
        project,
        previous_stages: state.stages.take(),
        previous_report: state.report.clone(),
        added_paths: std::mem::take(&mut state.added_paths),
        removed_paths: std::mem::take(&mut state.removed_paths),
    };
    let kind = if request.added_paths.is_empty() { TaskKind::UpdateRuns } else { TaskKind::LoadRuns };
    let create_report = move |is_cancelled: &AtomicBool| run_at_low_priority(|| request.create_report(is_cancelled));
    editor.tasks.spawn(kind.clone(), create_report, move |editor, (report, stages)| {
        if kind == TaskKind::LoadRuns && report.entries.is_empty() && report.errors.is_empty() {
            editor.notifications.show_info("There are no .inputs files in that directory.");
        }
        // The start page has no panel to show the result in.
        if kind == TaskKind::LoadRuns && editor.active_tab().is_none() {
            if let Some(path) = report.statistics.keys().next() {
                open_map(editor, path, show_opened_map);
            } else if let Some((_, error)) = report.errors.last() {
                editor.notifications.show_error(error);
            }
        }
        editor.tester_runs.stages = Some(stages);
        drop_in_background(std::mem::replace(&mut editor.tester_runs.report, Arc::new(report)));
    });
}
