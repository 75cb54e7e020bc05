//! The undo history list.

use egui::{Id, RichText, ScrollArea, Ui};
use rustc_hash::FxHashMap;

use crate::Keyword;
use crate::editor::Editor;
use crate::editor::document::Snapshot;
use crate::editor::tab::TabRef;
use crate::editor::workflows::history::go_to_history_step;
use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::buttons::format_icon_label;
use crate::ui::widgets::rows::show_list_row;
use crate::ui::widgets::update_stored_value;

/// Returns the number of applied transactions at which the documents of `tab` equal their files, if there is one.
fn find_saved_step(tab: TabRef) -> Option<usize> {
    let transactions = tab.store.get_history(tab.id()).transactions();
    let is_saved = |id, snapshot: &Snapshot| {
        tab.store.get_document(id).is_some_and(|document| document.saved().revision == snapshot.revision)
    };
    // Whether each changed document equals its file, starting with the state before the first transaction.
    let mut saved_states = FxHashMap::default();
    for change in transactions.iter().flat_map(|transaction| &transaction.changes) {
        saved_states.entry(change.id).or_insert_with(|| is_saved(change.id, &change.before));
    }
    let mut saved_index = saved_states.values().all(|is_saved| *is_saved).then_some(0);
    for (index, transaction) in transactions.iter().enumerate() {
        for change in &transaction.changes {
            saved_states.insert(change.id, is_saved(change.id, &change.after));
        }
        if saved_states.values().all(|is_saved| *is_saved) {
            saved_index = Some(index + 1);
        }
    }
    saved_index
}

/// Shows one row for the initial state, and one for each transaction.
pub fn show_history_panel(ui: &mut Ui, editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let map_id = tab.id();
    let history = tab.store.get_history(map_id);
    let current_index = history.applied_count();
    let saved_index = find_saved_step(tab);
    let mut clicked_index = None;
    ui.spacing_mut().item_spacing.y = 1.0;
    let mut area = ScrollArea::vertical().id_salt("history").auto_shrink(false);
    if update_stored_value(ui, Id::unique("current undo step"), (map_id, current_index)) {
        area = area
            .vertical_scroll_offset(((current_index + 3) as f32 * (ROW_HEIGHT + 1.0) - ui.available_height()).max(0.0));
    }
    area.show_rows(ui, ROW_HEIGHT, history.transactions().len() + 1, |ui, range| {
        for index in range {
            let label = match index.checked_sub(1).map(|index| &history.transactions()[index]) {
                None => "Open".into(),
                Some(transaction) if transaction.subject.is_empty() => transaction.kind.word().into(),
                Some(transaction) => format!("{}: {}", transaction.kind.word(), transaction.subject),
            };
            let text = RichText::new(format_icon_label(if Some(index) == saved_index { "save" } else { "" }, &label));
            let text = if index > current_index { text.weak() } else { text };
            if show_list_row(ui, index == current_index, text).clicked() {
                clicked_index = Some(index);
            }
        }
    });
    if let Some(index) = clicked_index {
        go_to_history_step(editor, map_id, index);
    }
}
