//! Background tasks, and the callbacks that take their results in on the window's thread.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::Editor;
use crate::progress::Progress;
use crate::project::files;

/// A function that runs later on the window's thread.
pub type Callback = Box<dyn FnOnce(&mut Editor)>;

/// Requests a repaint from any thread.
#[derive(Clone, Default)]
pub struct Waker(Arc<OnceLock<Box<dyn Fn() + Send + Sync>>>);

impl Waker {
    /// Sets the function that requests a repaint. Only the first call has an effect.
    pub fn connect(&self, wake: impl Fn() + Send + Sync + 'static) {
        _ = self.0.set(Box::new(wake));
    }

    pub fn wake(&self) {
        if let Some(wake) = self.0.get() {
            wake();
        }
    }
}

/// Identifies what a task does.
#[derive(Clone, Debug, PartialEq)]
pub enum TaskKind {
    Open(PathBuf),
    /// Reads a file that the designer chose or that a document references.
    LoadFile,
    /// Reads the assets that the window's thread did not find in the cache.
    LoadAssets,
    ListFiles,
    /// Reads the metadata of a path for a dialog.
    InspectPath,
    RestoreSession,
    Refresh,
    Recover,
    Save,
    Remap,
    /// Reads the stamps, prefabs and templates of a project.
    LoadLibrary,
    DrawThumbnail,
    UpdateInstances,
    Find,
    /// Reads a project and computes the preview of an edit of it.
    PrepareEdit,
    /// Writes the files of a transaction.
    EditFiles,
    /// Checks whether the tiles of a reloaded image have moved.
    CompareSheets,
    AutoMap,
    /// Updates and writes the closed maps that use a rule map which was saved.
    UpdateRuleUsers,
    /// Writes a file that is no document, or that is new.
    WriteFile,
    CreateProject,
    WriteSettings,
    PrepareExport,
    WriteExport,
    ScanWorld,
    Check,
    Playtests,
    /// Replays the testers' runs that were added.
    LoadRuns,
    /// Computes the statistics of the testers' runs after an edit.
    UpdateRuns,
    GuessPerspective,
    /// Compiles the maps that a running game may enter.
    PreloadMaps,
    Compare,
    Solve,
    SolveGame,
    CheckGame,
    Explore,
    /// Searches the timeline for the last change of a value.
    FindChange,
}

impl TaskKind {
    /// Returns the text for the status bar, or `None` for work that is not shown.
    pub fn get_label(&self) -> Option<String> {
        let label = match self {
            Self::Open(path) => return Some(format!("Opening {}", files::name(path))),
            Self::RestoreSession => "Restoring the session",
            Self::Recover => "Recovering edits",
            Self::Save | Self::WriteFile | Self::CreateProject => "Saving",
            Self::Remap => "Remapping tiles",
            Self::PrepareEdit => "Reading the project",
            Self::EditFiles => "Updating files",
            Self::AutoMap | Self::UpdateRuleUsers => "Automapping",
            Self::UpdateInstances => "Updating instances",
            Self::PrepareExport => "Preparing the export",
            Self::WriteExport => "Exporting",
            Self::Solve => "Searching for a win",
            Self::SolveGame => "Searching for a win across maps",
            Self::CheckGame => "Searching for softlocks",
            Self::FindChange => "Searching for the last change",
            Self::Explore => "Exploring",
            Self::LoadRuns => "Replaying the runs",
            Self::LoadFile
            | Self::LoadAssets
            | Self::LoadLibrary
            | Self::DrawThumbnail
            | Self::ListFiles
            | Self::Compare
            | Self::CompareSheets
            | Self::Find
            | Self::InspectPath
            | Self::Refresh
            | Self::ScanWorld
            | Self::WriteSettings
            | Self::Playtests
            | Self::UpdateRuns
            | Self::GuessPerspective
            | Self::PreloadMaps
            | Self::Check => {
                return None;
            }
        };
        Some(label.into())
    }

    /// Whether it writes files. Such a task cannot be cancelled, and quitting waits for it.
    pub fn writes_files(&self) -> bool {
        matches!(
            self,
            Self::Save
                | Self::Remap
                | Self::EditFiles
                | Self::UpdateRuleUsers
                | Self::WriteFile
                | Self::CreateProject
                | Self::WriteSettings
                | Self::WriteExport
        )
    }

    /// Whether it compares or changes the files of documents, so that no other such task may overlap it.
    fn is_exclusive(&self) -> bool {
        matches!(
            self,
            Self::Save | Self::Remap | Self::EditFiles | Self::UpdateRuleUsers | Self::WriteFile | Self::Refresh
        )
    }
}

/// A running task.
pub struct Task {
    pub kind: TaskKind,
    pub started_at: Instant,
    pub progress: Progress,
    is_cancelled: Arc<AtomicBool>,
    is_finished: Arc<AtomicBool>,
    /// Joins the thread and passes its result on.
    complete: Callback,
}

/// The running tasks, and the callbacks that wait for the exclusive ones.
#[derive(Default)]
pub struct Tasks {
    running: Vec<Task>,
    deferred: VecDeque<Callback>,
    waker: Waker,
}

/// Signals the end of a task's thread, even if it panics.
struct FinishGuard(Arc<AtomicBool>, Waker);

impl Drop for FinishGuard {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Release);
        self.1.wake();
    }
}

impl Tasks {
    pub fn running(&self) -> &[Task] {
        &self.running
    }

    pub fn waker(&self) -> &Waker {
        &self.waker
    }

    pub fn is_running(&self, kind: &TaskKind) -> bool {
        self.running.iter().any(|task| task.kind == *kind)
    }

    /// Returns whether no task is running or waiting to start.
    pub fn is_idle(&self) -> bool {
        self.running.is_empty() && self.deferred.is_empty()
    }

    /// Returns whether an exclusive task is running.
    pub fn is_accessing_files(&self) -> bool {
        self.running.iter().any(|task| task.kind.is_exclusive())
    }

    /// Runs `work` on a new thread, and then `on_finish` with its result on the window's thread. `work` may return
    /// early once its argument is true.
    pub fn spawn<T: Send + 'static>(
        &mut self,
        kind: TaskKind,
        work: impl FnOnce(&AtomicBool) -> T + Send + 'static,
        on_finish: impl FnOnce(&mut Editor, T) + 'static,
    ) {
        let is_cancelled = Arc::<AtomicBool>::default();
        let is_finished = Arc::<AtomicBool>::default();
        let guard = FinishGuard(is_finished.clone(), self.waker.clone());
        let cancel_flag = is_cancelled.clone();
        let progress = Progress::default();
        let thread_progress = progress.clone();
        let thread = std::thread::spawn(move || {
            let _guard = guard;
            thread_progress.attach_to_thread();
            work(&cancel_flag)
        });
        let description = format!("{kind:?}");
        let complete = Box::new(move |editor: &mut Editor| match thread.join() {
            Ok(result) => on_finish(editor, result),
            Err(_) => editor.notifications.show_error(format!("Internal error: the task {description} panicked.")),
        });
        self.running.push(Task { kind, started_at: Instant::now(), progress, is_cancelled, is_finished, complete });
    }

    /// Stops the tasks of `kind` and discards their results, unless they write files.
    pub fn cancel(&mut self, kind: &TaskKind) {
        for task in self.running.extract_if(.., |task| task.kind == *kind && !kind.writes_files()) {
            task.is_cancelled.store(true, Ordering::Relaxed);
        }
    }
}

/// Runs `callback` now, or else once no exclusive task is running. Every exclusive task is started from such a callback.
pub fn run_exclusively(editor: &mut Editor, callback: impl FnOnce(&mut Editor) + 'static) {
    if editor.tasks.is_accessing_files() {
        editor.tasks.deferred.push_back(Box::new(callback));
    } else {
        callback(editor);
    }
}

/// Completes the first task that satisfies `predicate`, blocking until it ends, and starts the callbacks that waited
/// for it. Returns whether there was one.
pub fn complete_task(editor: &mut Editor, predicate: impl Fn(&Task) -> bool) -> bool {
    let Some(index) = editor.tasks.running.iter().position(predicate) else { return false };
    (editor.tasks.running.remove(index).complete)(editor);
    while !editor.tasks.is_accessing_files()
        && let Some(callback) = editor.tasks.deferred.pop_front()
    {
        callback(editor);
    }
    true
}

/// Completes the first task that has ended, and returns whether there was one.
pub fn complete_finished_task(editor: &mut Editor) -> bool {
    complete_task(editor, |task| task.is_finished.load(Ordering::Acquire))
}

/// Blocks until all writes, and those that wait for their turn, have completed.
pub fn wait_for_writes(editor: &mut Editor) {
    while complete_task(editor, |task| task.kind.writes_files() || task.kind.is_exclusive()) {}
}
