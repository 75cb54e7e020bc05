//! Undo and redo in a tab, including the writes that a transaction with file changes needs.

use std::sync::Arc;

use crate::editor::Editor;
use crate::editor::control::gestures::end_gesture;
use crate::editor::document::{DocumentId, DocumentKind, HistoryDirection, HistoryError, Transaction};
use crate::editor::io::file_edit::{finish_writing, write_with_moves};
use crate::editor::io::refresh::request_refresh;
use crate::editor::io::write::WriteRequest;
use crate::editor::tasks::{TaskKind, run_exclusively};
use crate::project::files;
use crate::{Keyword, format_count};

/// Undoes or redoes one transaction of a tab.
pub fn step_history(editor: &mut Editor, map_id: DocumentId, direction: HistoryDirection) {
    end_gesture(editor);
    let applied_count = editor.store.get_history(map_id).applied_count();
    let target_count = match direction {
        HistoryDirection::Undo => applied_count.saturating_sub(1),
        HistoryDirection::Redo => applied_count + 1,
    };
    go_to_history_step(editor, map_id, target_count);
}

/// Undoes or redoes transactions of a tab until `target_count` of them are applied, or until one is refused.
pub fn go_to_history_step(editor: &mut Editor, map_id: DocumentId, target_count: usize) {
    end_gesture(editor);
    while editor.store.is_open(map_id) && editor.store.get_history(map_id).applied_count() != target_count {
        let history = editor.store.get_history(map_id);
        let direction =
            if history.applied_count() > target_count { HistoryDirection::Undo } else { HistoryDirection::Redo };
        let Some(transaction) = history.get_next(direction).cloned() else { break };
        let writes_files = transaction.writes_files();
        if writes_files && editor.tasks.is_accessing_files() {
            run_exclusively(editor, move |editor| go_to_history_step(editor, map_id, target_count));
            break;
        }
        if !apply_step(editor, map_id, &transaction, direction) {
            break;
        }
        if writes_files {
            write_file_changes(editor, map_id, transaction, direction, target_count);
            break;
        }
    }
    editor.tabs.synchronize_with_store(&editor.store);
}

/// Applies one step in memory, and tells the designer of effects outside the tab. Returns whether it was applied.
fn apply_step(editor: &mut Editor, map_id: DocumentId, transaction: &Transaction, direction: HistoryDirection) -> bool {
    let verb = if direction == HistoryDirection::Undo { "undone" } else { "redone" };
    let label = transaction.kind.word();
    match editor.store.step_history(map_id, direction) {
        Ok(true) => editor
            .notifications
            .show_info(format!("“{label}” was {verb} only in part, to keep later changes made elsewhere.")),
        Ok(false) => {
            let changed_documents =
                transaction.changes.iter().filter_map(|change| editor.store.get_document(change.id));
            let other_maps: Vec<_> = changed_documents
                .filter(|document| document.kind() == DocumentKind::Map && document.id() != map_id)
                .collect();
            match other_maps[..] {
                [] => {}
                [other_map] => {
                    editor.notifications.show_info(format!("“{label}” was {verb} in {} too.", other_map.title()))
                }
                _ => editor
                    .notifications
                    .show_info(format!("“{label}” was {verb} in {} too.", format_count(other_maps.len(), "other map"))),
            }
        }
        Err(HistoryError::LaterChanges(path)) => {
            let name = files::name(&path);
            editor
                .notifications
                .show_error(format!("“{label}” cannot be {verb}, because {name} has been changed elsewhere since."));
            return false;
        }
        Err(HistoryError::Empty) => return false,
    }
    true
}

/// Writes the files of a transaction that was just undone or redone in memory, and then continues to `target_count`.
/// If that fails, the step is taken back.
fn write_file_changes(
    editor: &mut Editor,
    map_id: DocumentId,
    transaction: Arc<Transaction>,
    direction: HistoryDirection,
    target_count: usize,
) {
    let mut requests = Vec::new();
    for change in &transaction.file_changes {
        let Some(document) = editor.store.get_document(change.id) else { continue };
        let (source, target) = change.get_endpoints(direction);
        // Edits that were unsaved when the transaction was made stay so, unless they have been saved since.
        let is_as_written = document.saved().revision == source.revision;
        let snapshot = if is_as_written { target.clone() } else { document.current().clone() };
        let snapshot = editor.store.update_references(change.id, &snapshot);
        requests.extend(editor.store.get_document(change.id).map(|document| WriteRequest::new(document, &snapshot)));
    }
    let assets = editor.store.workspace().assets.clone();
    let applied_count = editor.store.get_history(map_id).applied_count();
    let moves = transaction.list_moves(direction);
    editor.tasks.spawn(
        TaskKind::EditFiles,
        move |_| write_with_moves(requests, &moves, &assets),
        move |editor, result| {
            request_refresh(editor);
            let opposite =
                if direction == HistoryDirection::Undo { HistoryDirection::Redo } else { HistoryDirection::Undo };
            match result {
                Ok(written) => {
                    finish_writing(editor, &transaction, written);
                    if applied_count != target_count {
                        go_to_history_step(editor, map_id, target_count);
                    }
                }
                Err(error) => {
                    editor
                        .notifications
                        .show_error(format!("The files of “{}” were not changed. {error}", transaction.kind.word()));
                    let is_next = |editor: &Editor| {
                        editor
                            .store
                            .get_history(map_id)
                            .get_next(opposite)
                            .is_some_and(|next| Arc::ptr_eq(next, &transaction))
                    };
                    if editor.store.is_open(map_id) && is_next(editor) {
                        _ = editor.store.step_history(map_id, opposite);
                    }
                }
            }
        },
    );
}
