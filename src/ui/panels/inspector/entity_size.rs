//! The size row of the selected entities.

use egui::Ui;

use crate::editor::commands::entity_sizes::{get_entity_size, has_own_size, reset_entity_size, set_entity_size};
use crate::editor::tab::TabMut;
use crate::ui::panels::inspector::traits::show_resettable_row;
use crate::ui::widgets::fields::edit_pair_components;

/// Shows the size of the first selected object if that is an entity, and returns whether it is.
pub fn show_entity_size_row(ui: &mut Ui, tab: &mut TabMut) -> bool {
    let tab_ref = tab.as_ref();
    let Some(located) = tab_ref.selected_objects().next() else { return false };
    let Some(size) = get_entity_size(tab_ref, &located) else { return false };
    let help = "The box, in the map's pixels. It is that of the kind until it is changed here or with a handle.";
    let is_set = has_own_size(tab_ref, &located);
    match show_resettable_row(ui, "Size", help, is_set, |ui| edit_pair_components(ui, size, Some([1.0, 1e6]))) {
        Some(Some((new_size, components))) => set_entity_size(tab, new_size, components),
        Some(None) => reset_entity_size(tab),
        None => {}
    }
    true
}
