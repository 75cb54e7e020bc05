//! Keeping unsaved edits in the user's state directory, and restoring them after a crash.
//!
//! Each running editor holds a lock on `OWNER.lock` and keeps all of its modified documents in one file,
//! `OWNER.edits.recovery`, so a transaction is recovered whole or not at all. Files whose lock is free are orphans.

mod format;
mod restore;
mod writer;

pub(super) use self::restore::recover_edits;
pub(super) use self::writer::RecoveryWriter;
use crate::editor::Editor;

/// Hands the modified documents to the writer if any document has changed.
pub(super) fn update_recovery_file(editor: &mut Editor) {
    let Some(writer) = &mut editor.files.recovery else { return };
    let tab_ids = editor.tabs.views().iter().map(|view| view.id());
    writer.update(&editor.store, tab_ids);
    if let Some(error) = writer.take_error() {
        editor.notifications.show_error(format!("Unsaved edits cannot be kept safe from a crash. {error}"));
    }
}
