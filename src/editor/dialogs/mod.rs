//! Dialogs as data. The window draws the top one, and calls [`accept_dialog`] or [`cancel_dialog`].

pub mod form;
pub mod path;
pub mod preview;
pub mod question;

use self::form::FormDialog;
use self::path::PathDialog;
use self::preview::PreviewDialog;
use self::question::{AnswerId, QuestionDialog};
use super::Editor;

pub enum Dialog {
    Question(QuestionDialog),
    Path(PathDialog),
    Form(FormDialog),
    Preview(PreviewDialog),
}

/// Accepts the top dialog: a question with `answer`, or else with its first; any other with its current values.
pub fn accept_dialog(editor: &mut Editor, answer: Option<AnswerId>) {
    match editor.dialogs.pop() {
        Some(Dialog::Question(dialog)) => dialog.accept_input(editor, answer),
        Some(Dialog::Path(dialog)) => dialog.accept_input(editor),
        Some(Dialog::Form(dialog)) => dialog.accept_input(editor),
        Some(Dialog::Preview(dialog)) => dialog.accept_input(editor),
        None => {}
    }
    editor.store.commit_transaction();
}

/// Closes the top dialog without any effect.
pub fn cancel_dialog(editor: &mut Editor) {
    editor.dialogs.pop();
}
