//! Writing documents to disk. These functions block, so they run on background threads.

use std::path::{Path, PathBuf};

use super::load::{get_file_version, get_real_path};
use crate::editor::document::{Document, DocumentContent, DocumentId, SavedFile, Snapshot};
use crate::editor::edit::references::MovedFiles;
use crate::format::{self, Written};
use crate::map::Syntax;
use crate::progress::track_items;
use crate::project::{AssetCache, Error, FileVersion, files, syntax_of};

/// Why nothing was written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The file is not the version that its document last read or wrote.
    #[error("{} was changed by another program", files::display_path(.0))]
    ChangedOnDisk(PathBuf),
    #[error(transparent)]
    Failed(#[from] Error),
}

/// A version of a document to write.
pub struct WriteRequest {
    pub id: DocumentId,
    pub snapshot: Snapshot,
    /// The document's path.
    pub path: PathBuf,
    /// The version of the file that may be replaced.
    pub file_version: Option<FileVersion>,
}

impl WriteRequest {
    pub fn new(document: &Document, snapshot: &Snapshot) -> Self {
        Self {
            id: document.id(),
            snapshot: snapshot.clone(),
            path: document.path().into(),
            file_version: document.file_version(),
        }
    }
}

/// Serializes `content` for `path`. Without `syntax`, a map follows the extension and other files keep their own.
pub fn encode_content(
    content: &DocumentContent,
    path: &Path,
    syntax: Option<Syntax>,
    assets: &AssetCache,
) -> Result<Written, Error> {
    let types = assets.custom_types(files::parent_directory(path)).unwrap_or_default();
    let result = match content {
        DocumentContent::Map(map) => {
            format::write_map(map, syntax.or(syntax_of(path).ok()).unwrap_or(map.style.syntax), &types)
        }
        DocumentContent::Tileset(tileset) => {
            format::write_tileset(tileset, syntax.unwrap_or(tileset.style.syntax), &types)
        }
        DocumentContent::Template(template) => {
            format::write_template(template, syntax.unwrap_or(template.style.syntax), &types)
        }
        DocumentContent::TiledProject(project) => project.to_bytes().map(|bytes| Written { bytes, notes: Vec::new() }),
        DocumentContent::World(world) => format::write_world(world).map(|bytes| Written { bytes, notes: Vec::new() }),
        DocumentContent::Script(script) => Ok(Written { bytes: script.encode(), notes: Vec::new() }),
        DocumentContent::Project(file) => Ok(Written { bytes: file.to_bytes(), notes: Vec::new() }),
    };
    result.map_err(|cause| Error::new(path, cause))
}

/// Files that are written together: none is replaced unless all could be written.
#[derive(Default)]
pub struct WriteBatch {
    contents: Vec<(PathBuf, Vec<u8>)>,
    documents: Vec<SavedFile>,
    /// The files that documents replace in place, with the versions that they must still have.
    expected_versions: Vec<(PathBuf, Option<FileVersion>)>,
    /// What serializing changed or could not carry.
    notes: Vec<String>,
}

/// What a [`WriteBatch`] wrote.
pub struct WriteResult {
    pub documents: Vec<SavedFile>,
    pub notes: Vec<String>,
}

impl WriteBatch {
    /// Adds a file that is no document, unless the batch has one at `path`.
    pub fn add_file(&mut self, path: PathBuf, bytes: Vec<u8>) {
        if self.contents.iter().all(|(other, _)| *other != path) {
            self.contents.push((path, bytes));
        }
    }

    /// Adds a document that is written to `target` as `content`, which has its references adjusted to `target` and to
    /// `copied_files`.
    pub fn add_relocated_document(
        &mut self,
        request: WriteRequest,
        content: &DocumentContent,
        target: PathBuf,
        copied_files: MovedFiles,
        assets: &AssetCache,
    ) -> Result<(), Error> {
        let Written { bytes, notes } = encode_content(content, &target, None, assets)?;
        self.notes.extend(notes.iter().map(|note| format!("{}: {note}", files::name(&target))));
        self.contents.push((target.clone(), bytes));
        if request.path == target {
            self.expected_versions.push((request.path, request.file_version));
        }
        let WriteRequest { id, snapshot, .. } = request;
        self.documents.push(SavedFile {
            id,
            snapshot,
            real_path: PathBuf::new(),
            path: target,
            file_version: None,
            copied_files,
        });
        Ok(())
    }

    /// Adds a document that is written to its own path.
    pub fn add_document(&mut self, request: WriteRequest, assets: &AssetCache) -> Result<(), Error> {
        let content = request.snapshot.content.clone();
        let target = request.path.clone();
        self.add_relocated_document(request, &content, target, MovedFiles::default(), assets)
    }

    /// Writes the files, unless another program has changed one that a document would replace.
    pub fn write(mut self, assets: &AssetCache) -> Result<WriteResult, WriteError> {
        for (path, expected_version) in self.expected_versions {
            if get_file_version(assets, &path).is_some_and(|version| Some(version) != expected_version) {
                return Err(WriteError::ChangedOnDisk(path));
            }
        }
        files::write_all(self.contents.iter().map(|(path, bytes)| (path.as_path(), &bytes[..])))?;
        for document in &mut self.documents {
            document.real_path = get_real_path(&document.path);
            document.file_version = get_file_version(assets, &document.path);
        }
        Ok(WriteResult { documents: self.documents, notes: self.notes })
    }
}

/// Writes each document to its own path.
pub fn write_documents(requests: Vec<WriteRequest>, assets: &AssetCache) -> Result<WriteResult, WriteError> {
    let mut batch = WriteBatch::default();
    for request in track_items(requests) {
        batch.add_document(request, assets)?;
    }
    batch.write(assets)
}
