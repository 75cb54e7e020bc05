//! Closing tabs and quitting, after asking about unsaved edits.

use rustc_hash::FxHashSet;

use super::save::save_tab;
use super::session::{store_session, write_settings_now};
use crate::editor::Editor;
use crate::editor::control::gestures::end_gesture;
use crate::editor::control::navigation::{show_tab, stop_game};
use crate::editor::dialogs::question::{AnswerId, ask_question};
use crate::editor::document::{Document, DocumentId};
use crate::editor::tasks::{run_exclusively, wait_for_writes};

/// The most file names that the question about unsaved edits lists.
const MAX_LISTED_FILES: usize = 8;

/// Returns the title and text of the question whether to save `documents`, or `None` if there are none.
fn describe_unsaved<'a>(documents: impl Iterator<Item = &'a Document>) -> Option<(String, String)> {
    let titles: Vec<_> = documents.map(Document::title).collect();
    match &titles[..] {
        [] => None,
        [title] => Some((format!("Save {title}?"), "It has changes that are not saved.".into())),
        _ => {
            let listed_titles = titles[..titles.len().min(MAX_LISTED_FILES)].join("\n");
            Some((
                format!("Save {} files?", titles.len()),
                format!("These have changes that are not saved:\n{listed_titles}"),
            ))
        }
    }
}

/// Closes a tab, after asking about the edits that no other tab would keep.
pub fn close_tab(editor: &mut Editor, map_id: DocumentId) {
    run_exclusively(editor, move |editor| {
        end_gesture(editor);
        if !editor.store.is_open(map_id) {
            return;
        }
        let Some((title, text)) = describe_unsaved(editor.store.list_unsaved_on_close(map_id)) else {
            discard_tab(editor, map_id);
            return;
        };
        show_tab(editor, map_id);
        ask_question(editor, title, text, &[AnswerId::Save, AnswerId::DontSave], move |editor, answer| match answer {
            AnswerId::Save => save_tab(editor, map_id, move |editor| close_tab(editor, map_id)),
            _ => discard_tab(editor, map_id),
        });
    });
}

/// Closes a tab without asking.
pub fn discard_tab(editor: &mut Editor, map_id: DocumentId) {
    end_gesture(editor);
    stop_game(editor);
    store_session(editor);
    let Some(path) = editor.get_tab(map_id).map(|tab| tab.document().path().to_owned()) else { return };
    editor.files.startup_order.retain(|other| *other != path);
    editor.tabs.remove(map_id);
    editor.store.close_map(map_id);
    editor.tabs.synchronize_with_store(&editor.store);
    editor.tools.reset_tool();
    store_session(editor);
}

/// Asks about each tab with unsaved edits, and then lets the window close.
pub fn quit(editor: &mut Editor) {
    end_gesture(editor);
    stop_game(editor);
    wait_for_writes(editor);
    editor.dialogs.clear();
    confirm_quit(editor, FxHashSet::default());
}

/// `declined_ids` are the documents for which the answer was not to save them. They keep their edits as long as
/// possible, in case a later question is cancelled.
fn confirm_quit(editor: &mut Editor, mut declined_ids: FxHashSet<DocumentId>) {
    let list_undecided =
        |map_id| editor.store.list_unsaved(map_id).filter(|document| !declined_ids.contains(&document.id()));
    let next_question = editor.tabs().find_map(|tab| Some((tab.id(), describe_unsaved(list_undecided(tab.id()))?)));
    let Some((map_id, (title, text))) = next_question else {
        wait_for_writes(editor);
        write_settings_now(editor);
        if let Some(recovery) = editor.files.recovery.take() {
            recovery.finish();
        }
        editor.files.may_quit = true;
        return;
    };
    let document_ids: Vec<_> = list_undecided(map_id).map(Document::id).collect();
    show_tab(editor, map_id);
    ask_question(editor, title, text, &[AnswerId::Save, AnswerId::DontSave], move |editor, answer| {
        if answer == AnswerId::Save {
            // Saving the tab would write the declined documents that it shares.
            for id in Vec::from_iter(editor.store.list_unsaved(map_id).map(Document::id)) {
                if declined_ids.contains(&id) {
                    editor.store.revert_document(id);
                }
            }
            save_tab(editor, map_id, |editor| confirm_quit(editor, declined_ids));
        } else {
            declined_ids.extend(document_ids);
            confirm_quit(editor, declined_ids);
        }
    });
}
