//! Everything that reads or writes the files of documents. The reading and writing runs on background threads.

mod auto_layer_files;
pub mod close;
pub mod file_edit;
pub mod library;
pub mod load;
pub mod open;
pub mod project_scan;
mod recovery;
pub mod refresh;
pub mod remap;
mod rule_users;
pub mod save;
mod save_job;
pub mod session;
pub mod sheet_history;
pub mod stamp_edit;
mod watcher;
pub mod write;

use std::path::PathBuf;

use self::recovery::RecoveryWriter;
use self::sheet_history::SheetHistory;
use self::watcher::FileWatcher;
use super::notifications::Notifications;
use super::settings::UserDirectories;
use super::tasks::Waker;

/// The editor's connection to the file system.
pub struct FileState {
    directories: Option<UserDirectories>,
    watcher: FileWatcher,
    recovery: Option<RecoveryWriter>,
    pub(in crate::editor) sheets: SheetHistory,
    /// Whether files have to be compared with the documents and the asset cache.
    is_refresh_due: bool,
    /// Whether the settings have changed since they were written.
    has_unsaved_settings: bool,
    /// The maps that are opened at start-up, in the order of their tabs.
    startup_order: Vec<PathBuf>,
    generation: u64,
    may_quit: bool,
}

impl FileState {
    pub(super) fn new(directories: Option<UserDirectories>, waker: &Waker, notifications: &mut Notifications) -> Self {
        let recovery = directories
            .as_ref()
            .map(|directories| RecoveryWriter::start(&directories.state.join("recovery"), waker.clone()));
        Self {
            recovery: recovery.and_then(|result| notifications.report(result)),
            directories,
            watcher: FileWatcher::start(waker.clone()),
            sheets: SheetHistory::default(),
            is_refresh_due: false,
            has_unsaved_settings: false,
            startup_order: Vec::new(),
            generation: 0,
            may_quit: false,
        }
    }

    /// The user's directories, unless this editor keeps no state.
    pub fn directories(&self) -> Option<&UserDirectories> {
        self.directories.as_ref()
    }

    /// Changes whenever a file near an open map may have.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Whether every edit has been saved or discarded after Quit, so that the window may close.
    pub fn may_quit(&self) -> bool {
        self.may_quit
    }
}

/// Starts the file work that is due.
pub(super) fn update_files(editor: &mut super::Editor) {
    refresh::update_refresh(editor);
    open::load_missing_files(editor);
    sheet_history::update_sheet_history(editor);
    session::update_settings_file(editor);
    recovery::update_recovery_file(editor);
}
