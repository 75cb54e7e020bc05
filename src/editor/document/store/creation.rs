//! Documents that an edit creates. Their files are written by the next Save.

use std::path::{Path, PathBuf};

use super::DocumentStore;
use crate::editor::document::{
    Document, DocumentContent, DocumentId, DocumentKind, EditStep, LoadedFile, Snapshot, next_sequence_number,
};

impl DocumentStore {
    /// Adds a document for `path`, where there must be no file, as part of the transaction for `step`. Undoing that
    /// leaves the document unmodified, so that it is not saved.
    pub fn create_document(&mut self, step: EditStep, path: PathBuf, content: DocumentContent) -> DocumentId {
        let (kind, real_path) = (content.kind(), path.clone());
        let id =
            self.insert_files([LoadedFile { kind, path, real_path, file_version: None, content: Ok(content.clone()) }])
                [0];
        // A creation that was undone has left a document with other content.
        let document = &mut self.documents[&id];
        document.saved = Snapshot::new(content);
        document.current = document.saved.clone();
        self.edit_content(step, id, |_| {});
        id
    }

    /// Returns whether the transaction for `step` creates document `id`, which was `before` at its start. That is a
    /// change even if the content is the same.
    pub(super) fn is_creation(&self, step: EditStep, id: DocumentId, before: &Snapshot) -> bool {
        let document = &self.documents[&id];
        let is_new = document.file_version.is_none() && before.revision == document.saved.revision;
        is_new && id != step.origin && document.kind() != DocumentKind::Project
    }

    /// Returns the document at `path`. If there is none, it will be among [`Self::take_unloaded_files`].
    pub fn request_document(&mut self, kind: DocumentKind, path: &Path) -> Option<DocumentId> {
        let id = self.find_document(kind, path).map(Document::id);
        if id.is_none() {
            self.unloaded_files.insert((kind, path.into()));
        }
        id
    }

    /// Makes saving the open map `map_id` also save document `id`.
    pub fn add_dependency(&mut self, map_id: DocumentId, id: DocumentId) {
        if self.open_maps.get_mut(&map_id).is_some_and(|open_map| open_map.dependencies.insert(id)) {
            self.version = next_sequence_number();
        }
    }
}
