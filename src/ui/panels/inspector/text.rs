//! The inspector rows of text objects. Each row edits one attribute in all selected texts.

use egui::Ui;

use crate::editor::commands::objects::edit_selected_objects;
use crate::editor::commands::selection_summary::SelectionSummary;
use crate::editor::document::EditKind;
use crate::editor::edit::text_objects::set_object_text;
use crate::editor::tab::TabMut;
use crate::ui::widgets::fields::{
    edit_bool, edit_color, edit_integer, edit_keyword, edit_text, edit_text_with_response, edit_value_row,
};
use crate::ui::widgets::focus::focus_text;
use crate::ui::widgets::mixed::show_mixed;
use crate::ui::widgets::rows::show_labelled_row;

use crate::map::{Shape, Text};

/// Shows a row for the attribute that `get_attribute` selects in `text`.
fn show_attribute_row<T: Clone + PartialEq>(
    ui: &mut Ui,
    tab: &mut TabMut,
    summary: &SelectionSummary,
    text: &mut Text,
    label: &str,
    get_attribute: fn(&mut Text) -> &mut T,
    edit: impl FnOnce(&mut Ui, T) -> Option<T>,
) {
    let value = get_attribute(text);
    let is_mixed = summary.is_text_attribute_mixed(get_attribute);
    if show_mixed(ui, is_mixed, |ui| edit_value_row(ui, label, value, edit)) {
        edit_selected_objects(tab, EditKind::EditObject, |object| {
            if let Shape::Text(text) = &mut object.shape {
                *get_attribute(text) = value.clone();
            }
        });
    }
}

pub fn show_text_rows(ui: &mut Ui, tab: &mut TabMut, summary: &SelectionSummary, text: &Text, should_focus: bool) {
    let is_mixed = summary.is_text_attribute_mixed(|text| &mut text.text);
    let (edited, response) = show_mixed(ui, is_mixed, |ui| {
        show_labelled_row(ui, "Text", "", |_| {});
        ui.name_inputs("Text", |ui| edit_text_with_response(ui, &text.text, true))
    });
    if should_focus {
        focus_text(&response);
    }
    if let Some(edited) = edited {
        edit_selected_objects(tab, EditKind::EditObject, |object| set_object_text(object, &edited));
    }
    let text = &mut text.clone();
    show_attribute_row(ui, tab, summary, text, "Font", |text| &mut text.font_family, |ui, name| edit_text(ui, &name));
    let edit_size = |ui: &mut Ui, size: i32| edit_integer(ui, size.into(), Some([1.0, 999.0])).map(|size| size as i32);
    show_attribute_row(ui, tab, summary, text, "Font size", |text| &mut text.pixel_size, edit_size);
    show_attribute_row(ui, tab, summary, text, "Colour", |text| &mut text.color, edit_color);
    show_attribute_row(ui, tab, summary, text, "Across", |text| &mut text.horizontal, edit_keyword);
    show_attribute_row(ui, tab, summary, text, "Down", |text| &mut text.vertical, edit_keyword);
    show_attribute_row(ui, tab, summary, text, "Wrap", |text| &mut text.wrap, edit_bool);
    show_attribute_row(ui, tab, summary, text, "Bold", |text| &mut text.bold, edit_bool);
    show_attribute_row(ui, tab, summary, text, "Italic", |text| &mut text.italic, edit_bool);
    show_attribute_row(ui, tab, summary, text, "Underline", |text| &mut text.underline, edit_bool);
    show_attribute_row(ui, tab, summary, text, "Strikeout", |text| &mut text.strikeout, edit_bool);
}
