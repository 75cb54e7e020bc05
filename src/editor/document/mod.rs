//! Documents and their history: one in-memory copy of each map, tileset, template, world and project file.
//!
//! This module performs no I/O and knows nothing about tabs, tools or dialogs.

mod content;
mod diff;
mod history;
mod linking;
mod merge;
mod overlay;
mod script_text;
mod store;
mod transaction;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

pub use content::{DocumentContent, DocumentKind, LoadedFile, Snapshot};
pub use diff::MapDiff;
pub use history::{History, HistoryDirection};
pub use linking::link_content;
pub use merge::{MergeResult, merge_contents};
pub use script_text::ScriptText;
pub use store::{DocumentStore, FileMove, HistoryError, MovedFile, RULE_MAP_DIRECTORY, SavedFile};
pub use transaction::{DocumentChange, EditKind, EditStep, Transaction};

use crate::editor::edit::references::MovedFiles;
use crate::project::{Error, FileVersion, files, is_builtin};

/// Returns a number that is greater than all earlier ones. Revisions, versions and ids come from here.
pub fn next_sequence_number() -> u64 {
    static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);
    NEXT_NUMBER.fetch_add(1, Ordering::Relaxed)
}

/// Identifies a document of a [`DocumentStore`]. A tab is identified by its map's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DocumentId(u64);

/// The in-memory state of one file.
pub struct Document {
    id: DocumentId,
    /// For an untitled map, the path that Save As suggests.
    path: PathBuf,
    is_untitled: bool,
    /// Whether the file has never been readable, so that the content is empty.
    is_placeholder: bool,
    current: Snapshot,
    /// The content of the file as last read or written.
    saved: Snapshot,
    /// The file's metadata at that time, or `None` if it did not exist.
    file_version: Option<FileVersion>,
    /// Whether `saved` has changes from another program that `current` lacks.
    has_unmerged_changes: bool,
    /// Why the last read failed.
    load_error: Option<Error>,
    /// The built-in files that saving has copied. Snapshots older than `relocation_revision` still refer to the originals.
    copied_files: MovedFiles,
    relocation_revision: u64,
}

impl Document {
    fn new(path: PathBuf, content: DocumentContent) -> Self {
        let snapshot = Snapshot::new(content);
        Self {
            id: DocumentId(next_sequence_number()),
            path,
            is_untitled: false,
            is_placeholder: false,
            current: snapshot.clone(),
            saved: snapshot,
            file_version: None,
            has_unmerged_changes: false,
            load_error: None,
            copied_files: MovedFiles::default(),
            relocation_revision: 0,
        }
    }

    pub fn id(&self) -> DocumentId {
        self.id
    }

    pub fn kind(&self) -> DocumentKind {
        self.current.content.kind()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The content with all edits.
    pub fn current(&self) -> &Snapshot {
        &self.current
    }

    /// The content of the file as last read or written.
    pub fn saved(&self) -> &Snapshot {
        &self.saved
    }

    /// The metadata of the file as last read or written.
    pub fn file_version(&self) -> Option<FileVersion> {
        self.file_version
    }

    /// Why the last read of the file failed.
    pub fn load_error(&self) -> Option<&Error> {
        self.load_error.as_ref()
    }

    /// The file name, or `Untitled`.
    pub fn title(&self) -> String {
        if self.is_untitled { "Untitled".into() } else { files::name(&self.path).into() }
    }

    pub fn is_untitled(&self) -> bool {
        self.is_untitled
    }

    /// Whether the file has never been readable, so that the content is empty.
    pub fn is_placeholder(&self) -> bool {
        self.is_placeholder
    }

    /// Whether `path` can be written to: the document is neither untitled nor built in.
    pub fn has_file(&self) -> bool {
        !self.is_untitled && !is_builtin(&self.path)
    }

    pub fn is_modified(&self) -> bool {
        self.current.revision != self.saved.revision
    }

    /// Whether closing would lose content: the document is modified, or it is a map whose file was deleted.
    pub fn needs_saving(&self) -> bool {
        self.is_modified() || self.kind() == DocumentKind::Map && self.has_file() && self.file_version.is_none()
    }

    /// Whether saving would overwrite changes that another program made.
    pub fn has_conflict(&self) -> bool {
        let is_unreadable = self.load_error.is_some() && self.file_version.is_some();
        self.is_modified() && (self.has_unmerged_changes || is_unreadable)
    }
}
