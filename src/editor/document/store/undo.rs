//! Undo and redo. A step takes back what its transaction changed, and never a later edit from another tab or from disk.

use std::path::PathBuf;
use std::sync::Arc;

use super::DocumentStore;
use crate::editor::document::{
    DocumentChange, DocumentId, History, HistoryDirection, Snapshot, Transaction, merge_contents,
};

/// Why a history step was refused. Nothing has changed.
#[derive(Clone, Debug, PartialEq)]
pub enum HistoryError {
    /// There is no transaction in that direction.
    Empty,
    /// The file at this path has later changes that the step cannot be combined with.
    LaterChanges(PathBuf),
}

impl DocumentChange {
    /// Returns the snapshots that a step in `direction` starts from and leads to.
    pub fn get_endpoints(&self, direction: HistoryDirection) -> (&Snapshot, &Snapshot) {
        match direction {
            HistoryDirection::Undo => (&self.after, &self.before),
            HistoryDirection::Redo => (&self.before, &self.after),
        }
    }
}

impl DocumentStore {
    /// Undoes or redoes one transaction of a map, in memory. Returns whether a part of it was left out because a later
    /// edit changed the same value.
    pub fn step_history(&mut self, map_id: DocumentId, direction: HistoryDirection) -> Result<bool, HistoryError> {
        self.commit_transaction();
        let transaction = self.get_history(map_id).get_next(direction).ok_or(HistoryError::Empty)?.clone();
        let moves = transaction.list_moves(direction);
        if let Some(path) = self.find_occupied_target(&moves) {
            return Err(HistoryError::LaterChanges(path));
        }
        let mut snapshots = Vec::new();
        let mut has_collision = false;
        for change in &transaction.changes {
            if self.documents.contains_key(&change.id) {
                let error = HistoryError::LaterChanges(self.documents[&change.id].path.clone());
                let (snapshot, is_partial) = self.compute_step(&transaction, change, direction).ok_or(error)?;
                snapshots.push((change.id, snapshot));
                has_collision |= is_partial;
            }
        }
        // Either version may lack what the file has by now. The flag is cleared if the step leads to the saved one.
        if transaction.resolves_conflict {
            for (id, _) in &snapshots {
                self.documents[id].has_unmerged_changes = true;
            }
        }
        self.move_documents(&moves);
        self.replace_snapshots(snapshots);
        self.record_step(&transaction, direction);
        Ok(has_collision)
    }

    /// Returns the snapshot that a document gets by the step, and whether there was a collision.
    fn compute_step(
        &mut self,
        transaction: &Transaction,
        change: &DocumentChange,
        direction: HistoryDirection,
    ) -> Option<(Snapshot, bool)> {
        let (source, target) = change.get_endpoints(direction);
        let document = &self.documents[&change.id];
        let is_all_or_nothing = transaction.writes_files();
        if is_all_or_nothing && document.has_conflict() {
            return None;
        }
        if document.current.revision == source.revision {
            return Some((target.clone(), false));
        }
        let [base, current, target, saved] = [source, &document.current, target, &document.saved].map(Snapshot::clone);
        let [base, current, target, saved] =
            [base, current, target, saved].map(|snapshot| self.update_references(change.id, &snapshot));
        if is_all_or_nothing && !base.content.is_equal(&current.content) {
            return None;
        }
        let merged = merge_contents(&base.content, &current.content, &target.content)?;
        let mut snapshot =
            if merged.content.is_equal(&saved.content) { saved } else { current.with_content(merged.content) };
        if is_all_or_nothing {
            snapshot.remapped_columns = target.remapped_columns;
        }
        Some((snapshot, merged.has_collision))
    }

    /// Updates the histories of all open maps after `transaction` was undone or redone.
    fn record_step(&mut self, transaction: &Arc<Transaction>, direction: HistoryDirection) {
        for (map_id, open_map) in &mut self.open_maps {
            let is_changed = transaction.changes.iter().any(|change| change.id == *map_id);
            if open_map.history.record_step(transaction, direction) {
                open_map.dependencies.extend(transaction.changes.iter().map(|change| change.id));
            } else if is_changed && transaction.writes_files() {
                // This map's own steps assume the tile numbering from before this step.
                open_map.history = History::default();
            }
        }
    }
}
