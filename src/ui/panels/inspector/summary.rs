//! The cached summary of the selected objects.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use egui::{Id, Ui};
use rustc_hash::FxHasher;

use crate::editor::Editor;
use crate::editor::commands::selection_summary::SelectionSummary;

#[derive(Clone, Default)]
struct CacheEntry {
    summary: Arc<SelectionSummary>,
    selection_hash: u64,
    tab_version: u64,
    /// The last pass in which the entry was validated.
    pass_number: u64,
}

/// Returns the summary of the active tab's selection. It does not follow the edits of a drag on the canvas.
pub fn get_selection_summary(ui: &Ui, editor: &Editor) -> Arc<SelectionSummary> {
    let Some(tab) = editor.active_tab() else { return Arc::default() };
    let id = Id::unique("selection summary");
    let pass_number = ui.ctx().cumulative_pass_nr();
    let cached_entry = ui.data(|data| data.get_temp::<CacheEntry>(id));
    if let Some(entry) = cached_entry.as_ref().filter(|entry| entry.pass_number == pass_number) {
        return entry.summary.clone();
    }
    let mut hasher = FxHasher::default();
    tab.id().hash(&mut hasher);
    for handle in &tab.view.selection.objects {
        handle.object.hash(&mut hasher);
    }
    let selection_hash = hasher.finish();
    let is_valid = |entry: &CacheEntry| {
        entry.selection_hash == selection_hash
            && (entry.tab_version == tab.version() || editor.tools().gesture().is_some())
    };
    let (summary, tab_version) = match cached_entry.filter(is_valid) {
        Some(entry) => (entry.summary, entry.tab_version),
        None => (Arc::new(SelectionSummary::new(tab)), tab.version()),
    };
    let entry = CacheEntry { summary: summary.clone(), selection_hash, tab_version, pass_number };
    ui.data_mut(|data| data.insert_temp(id, entry));
    summary
}
