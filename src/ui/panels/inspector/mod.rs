//! The inspector, which edits the selected objects, the current layer or the map.

mod entity_size;
mod layer;
mod live;
mod map;
pub mod object;
mod object_field;
pub mod properties;
mod rules;
mod summary;
mod text;
pub mod traits;

use egui::{Id, ScrollArea, Ui};

use crate::editor::Editor;
use crate::map::Name;
use crate::ui::panels::inspector::layer::show_layer_inspector;
use crate::ui::panels::inspector::map::show_map_inspector;
use crate::ui::panels::inspector::object::show_object_inspector;
use crate::ui::widgets::fields::edit_text_with_response;
use crate::ui::widgets::focus::{focus_text, is_submitted, request_field_focus};
use crate::ui::widgets::rows::show_labelled_row;

fn show_scrolling_page(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui)) {
    // Horizontal scrolling keeps a wide row from widening the panel.
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        // Without this margin, rows rounded up to whole pixels would overflow and add a scroll bar.
        ui.set_max_width(ui.available_width() - 2.0);
        add_contents(ui);
    });
}

pub fn show_map_panel(ui: &mut Ui, editor: &mut Editor) {
    show_scrolling_page(ui, |ui| show_map_inspector(ui, editor));
}

pub fn show_inspector(ui: &mut Ui, editor: &mut Editor) {
    show_scrolling_page(ui, |ui| {
        live::show_game_values(ui, editor);
        live::show_live_state(ui, editor);
        if editor.active_tab().is_some_and(|tab| tab.view.selection.objects.is_empty()) {
            show_layer_inspector(ui, editor)
        } else {
            show_object_inspector(ui, editor)
        }
    });
    editor.panels_mut().focuses_name = false;
}

/// Edits `name` in place and returns whether it changed. Enter passes the focus to the target `next_focus_key`.
fn edit_name_row(ui: &mut Ui, name: &mut Name, should_focus: bool, next_focus_key: Option<Id>) -> bool {
    let (edited, response) = show_labelled_row(ui, "Name", "", |ui| edit_text_with_response(ui, name, false));
    if should_focus {
        focus_text(&response);
    }
    if let Some(key) = next_focus_key
        && is_submitted(&response)
    {
        request_field_focus(ui, key);
    }
    let Some(edited) = edited else { return false };
    *name = edited;
    true
}
