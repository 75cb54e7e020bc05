//! Documents whose files are renamed as part of a transaction.

use std::path::{Path, PathBuf};

use super::DocumentStore;
use crate::editor::document::{Document, HistoryDirection, Transaction, next_sequence_number};
use crate::project::FileVersion;

/// The renaming of a file within its directory.
#[derive(Clone, Debug, PartialEq)]
pub struct FileMove {
    pub old_path: PathBuf,
    pub new_path: PathBuf,
}

/// The result of renaming a file.
pub struct MovedFile {
    /// Its new path.
    pub path: PathBuf,
    /// `path` with symbolic links resolved.
    pub real_path: PathBuf,
    pub old_version: Option<FileVersion>,
    /// It differs from `old_version` where a rename changes the status time.
    pub new_version: Option<FileVersion>,
}

impl MovedFile {
    /// Returns the version that replaces `version`. One that was outdated before the rename stays so.
    pub fn update_version(&self, version: Option<FileVersion>) -> Option<FileVersion> {
        if version == self.old_version { self.new_version } else { version }
    }
}

impl Transaction {
    /// Returns the renames that a step in `direction` performs.
    pub fn list_moves(&self, direction: HistoryDirection) -> Vec<FileMove> {
        let reverse = |it: &FileMove| FileMove { old_path: it.new_path.clone(), new_path: it.old_path.clone() };
        match direction {
            HistoryDirection::Undo => self.file_moves.iter().rev().map(reverse).collect(),
            HistoryDirection::Redo => self.file_moves.clone(),
        }
    }
}

impl DocumentStore {
    fn find_documents_at<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Document> {
        self.ids_by_path.iter().filter(move |((_, other), _)| other == path).map(|(_, id)| &self.documents[id])
    }

    /// Returns the first target of `moves` that an open or modified document occupies.
    pub fn find_occupied_target(&self, moves: &[FileMove]) -> Option<PathBuf> {
        let is_in_use = |document: &Document| self.is_open(document.id) || document.is_modified();
        moves.iter().map(|it| &it.new_path).find(|path| self.find_documents_at(path).any(is_in_use)).cloned()
    }

    /// Gives the documents of `moves` their new paths. The relative paths in them stay valid.
    pub fn move_documents(&mut self, moves: &[FileMove]) {
        for FileMove { old_path, new_path } in moves {
            // Such a document stands in for a missing file.
            let obsolete_documents = self.find_documents_at(new_path).filter(|document| !self.is_open(document.id));
            for id in Vec::from_iter(obsolete_documents.map(Document::id)) {
                self.remove_document(id);
            }
            for id in Vec::from_iter(self.find_documents_at(old_path).map(Document::id)) {
                let document = &mut self.documents[&id];
                document.path.clone_from(new_path);
                self.ids_by_path.retain(|_, other| *other != id);
                self.ids_by_path.insert((document.kind(), new_path.clone()), id);
            }
            self.invalidate_projects();
        }
    }

    /// Records that the files of moved documents have been renamed too.
    pub fn mark_moved(&mut self, files: &[MovedFile]) {
        for file in files {
            for id in Vec::from_iter(self.find_documents_at(&file.path).map(Document::id)) {
                let document = &mut self.documents[&id];
                document.file_version = file.update_version(document.file_version);
                self.ids_by_path.insert((document.kind(), file.real_path.clone()), id);
            }
        }
        self.version = next_sequence_number();
    }
}
