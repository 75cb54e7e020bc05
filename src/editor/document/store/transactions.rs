//! Editing documents. Edits gather in a pending transaction until it is committed or rolled back.

use std::sync::Arc;

use indexmap::IndexMap;

use super::DocumentStore;
use crate::editor::document::{
    DocumentChange, DocumentContent, DocumentId, DocumentKind, EditKind, EditStep, MapDiff, Snapshot, Transaction,
    next_sequence_number,
};
use crate::editor::edit::map_limits::{LimitError, check_limits};
use crate::editor::edit::tilesets::get_tileset_path;
use crate::map::{Map, Tileset};
use crate::project::ProjectFile;

pub(super) struct PendingTransaction {
    pub step: EditStep,
    /// Used if the changes themselves suggest no subject.
    subject: String,
    /// Each edited document as it was before the transaction.
    pub before: IndexMap<DocumentId, Snapshot>,
    /// Each edited document as it was after the last [`DocumentStore::update_automapping`].
    pub automapped: IndexMap<DocumentId, Snapshot>,
}

impl DocumentStore {
    /// Returns whether a transaction has begun and is not committed.
    pub fn has_pending_transaction(&self) -> bool {
        self.pending.is_some()
    }

    /// Applies `edit` to a document as part of the transaction for `step`. A pending one of another step is committed.
    pub fn edit_content<T>(
        &mut self,
        step: EditStep,
        id: DocumentId,
        edit: impl FnOnce(&mut DocumentContent) -> T,
    ) -> T {
        if self.pending.as_ref().is_some_and(|pending| pending.step != step) {
            self.commit_transaction();
        }
        let pending = self.pending.get_or_insert_with(|| PendingTransaction {
            step,
            subject: String::new(),
            before: IndexMap::new(),
            automapped: IndexMap::new(),
        });
        let document = &mut self.documents[&id];
        // Recovery can give content to a tileset or template whose file is missing.
        document.is_placeholder &= document.kind() == DocumentKind::Project;
        let current = &mut document.current;
        pending.before.entry(id).or_insert_with(|| current.clone());
        current.revision = next_sequence_number();
        let result = edit(&mut current.content);
        self.propagate_change(id);
        result
    }

    /// As [`Self::edit_content`], for the map `id`. External tilesets are documents of their own and cannot be edited
    /// through it.
    ///
    /// # Panics
    /// If `id` is no map of this store.
    pub fn edit_map<T>(&mut self, step: EditStep, id: DocumentId, edit: impl FnOnce(&mut Map) -> T) -> T {
        self.edit_content(step, id, |content| match content {
            DocumentContent::Map(map) => edit(Arc::make_mut(map)),
            _ => panic!("{id:?} is no map document"),
        })
    }

    /// As [`Self::edit_content`], for the tileset in a slot of the map `step.origin`, embedded or external. Does nothing
    /// if its file is missing.
    pub fn edit_tileset(&mut self, step: EditStep, slot_index: usize, edit: impl FnOnce(&mut Tileset)) {
        let slot = self.get_map(step.origin).tilesets.get(slot_index);
        // Tiled has its own copy of the special tiles, so an edit of ours could not be saved.
        let Some(slot) = slot.filter(|slot| slot.source != crate::automap::SPECIAL_TILESET) else { return };
        if slot.source.is_empty() {
            self.edit_map(step, step.origin, |map| edit(Arc::make_mut(&mut map.tilesets[slot_index].tileset)));
        } else if let Some(id) = self.find_tileset_id(step.origin, slot_index) {
            self.edit_content(step, id, |content| {
                if let DocumentContent::Tileset(tileset) = content {
                    edit(Arc::make_mut(tileset));
                }
            });
        }
    }

    /// Returns the document of the external tileset in a slot of a map, if its file could be read.
    pub fn find_tileset_id(&self, map_id: DocumentId, slot_index: usize) -> Option<DocumentId> {
        let map = self.get_map(map_id);
        let path = get_tileset_path(&map.directory, map.tilesets.get(slot_index)?)?;
        let document = self.find_document(DocumentKind::Tileset, &path)?;
        (!document.is_placeholder).then_some(document.id)
    }

    /// As [`Self::edit_content`], for the project file that governs the map `step.origin`.
    pub fn edit_project<T>(&mut self, step: EditStep, edit: impl FnOnce(&mut ProjectFile) -> T) -> T {
        // A new project file names the preset that its maps have played by, so that they go on doing so for everyone.
        let default_preset =
            self.workspace.find_default_preset(&self.get_map(step.origin).directory).map(str::to_owned);
        let default_preset = default_preset.filter(|_| self.uses_default_preset(step.origin));
        self.edit_content(step, self.get_project_id(step.origin), |content| match content {
            DocumentContent::Project(file) => {
                let result = edit(file);
                if default_preset.is_some() && !file.is_empty() && file.get(&["preset"]).is_none() {
                    file.set(&["preset"], default_preset.map(Into::into));
                }
                result
            }
            _ => panic!("the project of {:?} is no project document", step.origin),
        })
    }

    /// Replaces the content of document `id` without a step in any history, so that it is saved with the map `map_id`.
    pub fn replace_content(&mut self, map_id: DocumentId, id: DocumentId, content: DocumentContent) {
        self.commit_transaction();
        let snapshot = self.documents[&id].current.with_content(content);
        self.replace_snapshots([(id, snapshot)]);
        self.add_dependency(map_id, id);
    }

    /// Names what the pending transaction edits.
    pub fn set_pending_subject(&mut self, subject: String) {
        if let Some(pending) = &mut self.pending {
            pending.subject = subject;
        }
    }

    /// Ends the pending transaction. Documents that it left unchanged get their old revision back. One that takes a
    /// map over a limit of the file format is reverted instead; see [`Self::take_limit_error`].
    pub fn commit_transaction(&mut self) {
        self.update_moved_instances();
        self.update_automapping();
        if let Err(error) = self.check_pending_limits() {
            self.limit_error = Some(error);
            self.roll_back();
        }
        let Some(PendingTransaction { step, subject, before, .. }) = self.pending.take() else { return };
        let mut transaction = Transaction::new(step.kind);
        transaction.subject = subject;
        for (id, before) in before {
            let current_content = &self.documents[&id].current.content;
            let diff = before.content.as_map().zip(current_content.as_map()).map(|(old, new)| MapDiff::new(old, new));
            let is_unchanged =
                diff.as_ref().map_or_else(|| before.content.is_equal(current_content), MapDiff::is_empty);
            if is_unchanged && !self.is_creation(step, id, &before) {
                self.restore_snapshot(id, before);
                continue;
            }
            if let Some(diff) = &diff {
                let may_have_new_instances = diff.objects.iter().any(|(_, object)| object.instance.is_some());
                if may_have_new_instances && self.link_document(id, true) {
                    self.invalidate_map(id);
                }
                if let Some(summary) = diff.get_summary(self.get_map(id)).filter(|_| id == step.origin) {
                    transaction.subject = summary;
                }
            }
            transaction
                .add_change(DocumentChange { id, before, after: self.documents[&id].current.clone() }, diff.as_ref());
        }
        if !transaction.changes.is_empty() {
            self.record_transaction(step.origin, transaction);
        }
    }

    /// Checks the maps that the pending transaction has edited against the limits of the file format.
    fn check_pending_limits(&self) -> Result<(), LimitError> {
        let Some(pending) = &self.pending else { return Ok(()) };
        // Counting the cells of an infinite map visits every chunk, which is too slow for each stroke.
        let is_stroke = matches!(pending.step.kind, EditKind::Paint | EditKind::PaintTerrain | EditKind::Erase);
        for (id, before) in &pending.before {
            if let Some(previous_map) = before.content.as_map().filter(|map| !(is_stroke && map.infinite)) {
                check_limits(self.get_map(*id), Some(previous_map))?;
            }
        }
        Ok(())
    }

    /// Returns why [`Self::commit_transaction`] reverted a transaction, if it did since the last call.
    pub fn take_limit_error(&mut self) -> Option<LimitError> {
        self.limit_error.take()
    }

    /// Reverts the pending transaction.
    pub fn roll_back(&mut self) {
        for (id, before) in self.pending.take().into_iter().flat_map(|pending| pending.before) {
            self.restore_snapshot(id, before);
        }
    }

    /// Applies a transaction whose snapshots were computed elsewhere from the documents' current ones.
    pub fn apply_transaction(&mut self, origin: DocumentId, transaction: Transaction) {
        self.commit_transaction();
        self.replace_snapshots(transaction.changes.iter().map(|change| (change.id, change.after.clone())));
        self.record_transaction(origin, transaction);
    }

    /// Adds an applied transaction to the history of `origin` and of each open map that it changed.
    fn record_transaction(&mut self, origin: DocumentId, transaction: Transaction) {
        let transaction = Arc::new(transaction);
        for (map_id, open_map) in &mut self.open_maps {
            if *map_id == origin
                || transaction.root.as_ref().is_some_and(|root| self.documents[map_id].path.starts_with(root))
                || transaction.changes.iter().any(|change| change.id == *map_id)
            {
                open_map.dependencies.extend(transaction.changes.iter().map(|change| change.id));
                open_map.history.push(transaction.clone());
            }
        }
    }

    /// Makes a snapshot from the start of the pending transaction current again. Its templates are still up to date.
    fn restore_snapshot(&mut self, id: DocumentId, snapshot: Snapshot) {
        self.documents[&id].current = snapshot;
        self.propagate_change(id);
    }

    /// Makes snapshots of any age current.
    pub(super) fn replace_snapshots(&mut self, snapshots: impl IntoIterator<Item = (DocumentId, Snapshot)>) {
        let mut has_shared_change = false;
        for (id, snapshot) in snapshots {
            self.documents[&id].current = self.update_references(id, &snapshot);
            let document = &mut self.documents[&id];
            document.has_unmerged_changes &= document.is_modified();
            match snapshot.content {
                DocumentContent::Map(_) => self.invalidate_map(id),
                DocumentContent::Project(_) | DocumentContent::World(_) | DocumentContent::TiledProject(_) => {
                    self.invalidate_projects()
                }
                DocumentContent::Script(_) => {}
                DocumentContent::Tileset(_) | DocumentContent::Template(_) => has_shared_change = true,
            }
        }
        if has_shared_change {
            self.link_open_maps(true);
        }
        self.version = next_sequence_number();
    }
}
