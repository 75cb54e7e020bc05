//! The query and the results of the Find panel.

use std::path::PathBuf;

use crate::editor::document::{DocumentId, DocumentKind};
use crate::project::Error;
use crate::project::find::{Match, Query};

/// The matches in one file.
pub struct FileMatches {
    pub kind: DocumentKind,
    pub path: PathBuf,
    /// Set if the file was a document when it was searched. It identifies an untitled map.
    pub document_id: Option<DocumentId>,
    /// For a tileset, a map that uses it.
    pub user_path: Option<PathBuf>,
    pub matches: Vec<Match>,
}

/// A row of the result list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResultRow {
    pub file_index: usize,
    /// `None` for the file's heading.
    pub match_index: Option<usize>,
}

#[derive(Default)]
pub struct FindResults {
    pub query: Query,
    /// The directory that was searched.
    pub root: PathBuf,
    pub files: Vec<FileMatches>,
    pub rows: Vec<ResultRow>,
    /// The files that could not be searched.
    pub errors: Vec<Error>,
}

impl FindResults {
    pub fn count_matches(&self) -> usize {
        self.rows.len() - self.files.len()
    }

    pub fn get_match(&self, row_index: usize) -> Option<(&FileMatches, &Match)> {
        let row = self.rows.get(row_index)?;
        let file = &self.files[row.file_index];
        Some((file, &file.matches[row.match_index?]))
    }
}
