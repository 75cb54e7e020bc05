//! A question with a few answers.

use std::fmt::Display;
use std::path::PathBuf;

use super::Dialog;
use crate::editor::Editor;

crate::keywords! {
    /// An answer, with the label of its button.
    AnswerId {
        Save = "Save", DontSave = "Don't Save", SaveAs = "Save As…", Overwrite = "Overwrite", Replace = "Replace",
        Delete = "Delete", Export = "Export", MapOnly = "Save the Map Only", MapAndSettings = "Save Map and Settings",
        SideView = "Side View", TopDown = "Top-Down",
    }
}

type AnswerCallback = Box<dyn FnOnce(&mut Editor, AnswerId)>;

/// A choice among `answers`. Cancelling is always possible too.
pub struct QuestionDialog {
    pub title: String,
    pub text: String,
    /// The first is the default.
    pub answers: Vec<AnswerId>,
    /// For each answer, a map whose thumbnail illustrates it. Empty for a question with buttons only.
    pub pictures: Vec<PathBuf>,
    on_answer: AnswerCallback,
}

impl QuestionDialog {
    pub(super) fn accept_input(self, editor: &mut Editor, answer: Option<AnswerId>) {
        if let Some(answer) = answer.or(self.answers.first().copied()) {
            (self.on_answer)(editor, answer);
        }
    }
}

/// Opens a question. `on_answer` is not called if it is cancelled.
pub fn ask_question(
    editor: &mut Editor,
    title: impl Display,
    text: impl Display,
    answers: &[AnswerId],
    on_answer: impl FnOnce(&mut Editor, AnswerId) + 'static,
) {
    let dialog = QuestionDialog {
        title: title.to_string(),
        text: text.to_string(),
        answers: answers.into(),
        pictures: Vec::new(),
        on_answer: Box::new(on_answer),
    };
    editor.dialogs.push(Dialog::Question(dialog));
}

/// As [`ask_question`], with a map that illustrates each answer. The first answer is shown as the best guess.
pub fn ask_picture_question(
    editor: &mut Editor,
    title: &str,
    text: String,
    choices: impl IntoIterator<Item = (AnswerId, PathBuf)>,
    on_answer: impl FnOnce(&mut Editor, AnswerId) + 'static,
) {
    let (answers, pictures) = choices.into_iter().unzip();
    let dialog = QuestionDialog { title: title.into(), text, answers, pictures, on_answer: Box::new(on_answer) };
    editor.dialogs.push(Dialog::Question(dialog));
}
