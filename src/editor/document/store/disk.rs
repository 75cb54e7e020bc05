//! Taking in what background threads have read from or written to disk. None of it is a step of the history.

use std::path::PathBuf;
use std::sync::Arc;

use super::DocumentStore;
use crate::editor::document::{
    Document, DocumentChange, DocumentContent, DocumentId, DocumentKind, EditKind, History, LoadedFile, MapDiff,
    Snapshot, Transaction, merge_contents, next_sequence_number,
};
use crate::editor::edit::references::MovedFiles;
use crate::editor::edit::remap::{compare_layouts, follow_map_layout, follow_tileset_layout};
use crate::map::Map;
use crate::project::sheet_layout::SheetLayoutChange;
use crate::project::{AssetCache, FileVersion, Workspace, is_builtin};

/// The result of writing a document.
pub struct SavedFile {
    pub id: DocumentId,
    /// The version that was written.
    pub snapshot: Snapshot,
    /// Where it was written. The document moves there.
    pub path: PathBuf,
    /// `path` with symbolic links resolved.
    pub real_path: PathBuf,
    pub file_version: Option<FileVersion>,
    /// The built-in files that the written map refers to by their copies.
    pub copied_files: MovedFiles,
}

impl DocumentStore {
    /// Adds a document for each file that has none, and returns the ids in the order of `files`.
    pub fn insert_files(&mut self, files: impl IntoIterator<Item = LoadedFile>) -> Vec<DocumentId> {
        let ids = files.into_iter().map(|file| self.insert_file(file)).collect();
        self.link_open_maps(true);
        self.version = next_sequence_number();
        ids
    }

    fn insert_file(&mut self, LoadedFile { kind, path, real_path, file_version, content }: LoadedFile) -> DocumentId {
        let keys = [(kind, path.clone()), (kind, real_path)];
        let id = keys.iter().find_map(|key| self.ids_by_path.get(key).copied()).unwrap_or_else(|| {
            let load_error = content.as_ref().err().cloned();
            let content = content.unwrap_or_else(|_| DocumentContent::create_placeholder(kind, &path));
            let document = Document {
                is_placeholder: load_error.is_some(),
                file_version,
                load_error,
                ..Document::new(path, content)
            };
            let id = document.id;
            self.documents.insert(id, document);
            id
        });
        for key in keys {
            self.ids_by_path.entry(key).or_insert(id);
        }
        id
    }

    /// Adds a map that has no file. `path` lies in the directory that its references are relative to.
    pub fn insert_untitled_map(&mut self, path: PathBuf, map: Arc<Map>) -> DocumentId {
        let document = Document { is_untitled: true, ..Document::new(path, DocumentContent::Map(map)) };
        let id = document.id;
        self.documents.insert(id, document);
        id
    }

    /// Replaces the asset cache by one in which changed files were read again.
    pub fn set_assets(&mut self, assets: Arc<AssetCache>) {
        self.cached_workspace = Workspace { assets: Arc::new(assets.to_cache_only()), ..self.workspace.clone() };
        self.workspace.assets = assets;
        self.invalidate_assets();
    }

    /// Resets all that was derived from the asset cache, after it gained or replaced entries.
    pub fn invalidate_assets(&mut self) {
        self.invalidate_projects();
    }

    /// Takes in files that were read again.
    ///
    /// A document without edits takes the new content. One with edits keeps them, and has a conflict, unless it is a
    /// project file or world whose changes merge.
    pub fn reload_files(&mut self, mut files: Vec<(DocumentId, LoadedFile)>) {
        self.commit_transaction();
        files.retain(|(id, _)| self.documents.contains_key(id));
        // Tilesets come first, because maps with edits have to follow a change of their layout.
        files.sort_by_key(|(_, file)| file.kind != DocumentKind::Tileset);
        let mut layout_changes = Vec::new();
        let mut snapshots = Vec::new();
        for (id, file) in files {
            let document = &mut self.documents[&id];
            let is_file_changed = std::mem::replace(&mut document.file_version, file.file_version) != file.file_version;
            let had_error = std::mem::replace(&mut document.load_error, file.content.as_ref().err().cloned()).is_some();
            let was_deleted = file.file_version.is_none() && document.has_file();
            match file.content {
                Ok(_) if was_deleted && document.is_modified() => {}
                Ok(content) if is_file_changed || had_error => {
                    document.is_placeholder = false;
                    snapshots.push((id, self.take_external_version(id, content, &mut layout_changes)));
                }
                // Only data that is derived from other files can differ, such as measured image sizes.
                Ok(content) if !document.is_modified() => {
                    document.saved.content = content;
                    snapshots.push((id, document.saved.clone()));
                }
                _ => {}
            }
        }
        // The history of a map holds GIDs in the old numbering, which undo must not mix with the new one.
        for open_map in self.open_maps.values_mut() {
            if layout_changes.iter().any(|(id, _)| open_map.dependencies.contains(id)) {
                open_map.history = History::default();
            }
        }
        self.replace_snapshots(snapshots);
        self.invalidate_projects();
    }

    /// Records `content` as the saved version of a document, and returns what its current version becomes.
    fn take_external_version(
        &mut self,
        id: DocumentId,
        content: DocumentContent,
        layout_changes: &mut Vec<(DocumentId, SheetLayoutChange)>,
    ) -> Snapshot {
        let document = &self.documents[&id];
        let is_modified = document.is_modified();
        let snapshots = [document.saved.clone(), document.current.clone(), Snapshot::new(content)];
        let [base, mine, theirs] = snapshots.map(|snapshot| self.update_references(id, &snapshot));
        self.documents[&id].saved = theirs.clone();
        if let Some((old, new)) = base.content.as_tileset().zip(theirs.content.as_tileset()) {
            layout_changes.extend(compare_layouts(old, new).map(|change| (id, change)));
        }
        if !is_modified || mine.content.is_equal(&theirs.content) {
            self.documents[&id].has_unmerged_changes = false;
            return theirs;
        }
        // If only the formatting or unknown data changed, the edits are applied to the new version.
        if base.content.is_equal(&theirs.content)
            && !self.documents[&id].has_unmerged_changes
            && let Some(merged) = merge_contents(&base.content, &theirs.content, &mine.content)
        {
            return mine.with_content(merged.content);
        }
        let mut content = mine.content.clone();
        let mut has_conflict = true;
        match (&mut content, &base.content, &theirs.content) {
            (DocumentContent::Project(_) | DocumentContent::World(_) | DocumentContent::TiledProject(_), ..) => {
                if let Some(merged) = merge_contents(&base.content, &mine.content, &theirs.content) {
                    content = merged.content;
                    has_conflict = merged.has_collision;
                }
            }
            (DocumentContent::Tileset(tileset), DocumentContent::Tileset(old), DocumentContent::Tileset(new)) => {
                follow_tileset_layout(tileset, old, new);
            }
            (DocumentContent::Map(map), DocumentContent::Map(old), DocumentContent::Map(new)) => {
                for slot_index in 0..map.tilesets.len() {
                    let tileset_id = self.find_tileset_id(id, slot_index);
                    if let Some((_, change)) = layout_changes.iter().find(|(other, _)| Some(*other) == tileset_id) {
                        follow_map_layout(map, slot_index, change, old, new);
                    }
                }
            }
            _ => {}
        }
        self.documents[&id].has_unmerged_changes |= has_conflict;
        if content.is_equal(&mine.content) { mine } else { mine.with_content(content) }
    }

    /// Records that documents were written.
    pub fn mark_saved(&mut self, files: Vec<SavedFile>) {
        let mut moved_ids = Vec::new();
        for SavedFile { id, snapshot, path, real_path, file_version, copied_files } in files {
            let Some(document) = self.documents.get_mut(&id) else { continue };
            let kind = document.kind();
            document.saved = snapshot;
            document.file_version = file_version;
            document.has_unmerged_changes = false;
            document.load_error = None;
            if document.path != path || document.is_untitled || !copied_files.is_empty() {
                document.is_untitled = false;
                document.copied_files.extend(copied_files);
                document.relocation_revision = next_sequence_number();
                if std::mem::replace(&mut document.path, path.clone()) != path {
                    self.ids_by_path.retain(|_, other| *other != id);
                }
                moved_ids.push(id);
            }
            for key in [(kind, path), (kind, real_path)] {
                // A closed document for a file that Save As replaced is obsolete.
                if let Some(replaced_id) =
                    self.ids_by_path.insert(key, id).filter(|other| *other != id && !self.is_open(*other))
                {
                    self.remove_document(replaced_id);
                }
            }
        }
        self.version = next_sequence_number();
        if moved_ids.is_empty() {
            return;
        }
        self.commit_transaction();
        for id in &moved_ids {
            if let Some(open_map) = self.open_maps.get_mut(id) {
                open_map
                    .dependencies
                    .retain(|id| self.documents.get(id).is_some_and(|document| !is_builtin(&document.path)));
            }
            let saved = self.documents[id].saved.clone();
            self.documents[id].saved = self.update_references(*id, &saved);
        }
        let snapshots: Vec<_> = moved_ids.iter().map(|id| (*id, self.documents[id].current.clone())).collect();
        self.replace_snapshots(snapshots);
        self.invalidate_projects();
    }

    /// Flags a document whose file has changes that its recovered content lacks.
    pub fn mark_conflict(&mut self, id: DocumentId) {
        self.documents[&id].has_unmerged_changes = true;
    }

    /// Resolves a conflict in favour of the edits here, so that the next save replaces the file.
    pub fn keep_edits(&mut self, id: DocumentId) {
        if let Some(document) = self.documents.get_mut(&id).filter(|document| !document.is_placeholder) {
            document.has_unmerged_changes = false;
            document.load_error = None;
            self.invalidate_projects();
        }
    }

    /// Replaces the edits of a document by its saved version, as a step in the history of the map `origin`.
    pub fn discard_edits(&mut self, origin: DocumentId, id: DocumentId) {
        self.commit_transaction();
        let Some(document) = self.documents.get_mut(&id).filter(|document| document.is_modified()) else { return };
        let mut transaction = Transaction::new(EditKind::Reload);
        transaction.subject = document.title();
        transaction.resolves_conflict = std::mem::take(&mut document.has_unmerged_changes);
        let change = DocumentChange { id, before: document.current.clone(), after: document.saved.clone() };
        let diff =
            change.before.content.as_map().zip(change.after.content.as_map()).map(|(old, new)| MapDiff::new(old, new));
        transaction.add_change(change, diff.as_ref());
        self.apply_transaction(origin, transaction);
    }

    /// Replaces the edits of a document by its saved version, without a step in any history.
    pub fn revert_document(&mut self, id: DocumentId) {
        let Some(document) = self.documents.get_mut(&id) else { return };
        document.has_unmerged_changes = false;
        let saved = document.saved.clone();
        self.replace_snapshots([(id, saved)]);
    }
}
