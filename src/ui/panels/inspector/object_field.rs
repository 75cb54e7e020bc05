//! The row of a field that the selected objects store as a property.

use std::path::Path;
use std::sync::Arc;

use egui::{Button, Id, Popup, ScrollArea, Ui};

use crate::editor::Editor;
use crate::editor::commands::objects::{set_field, set_property};
use crate::editor::control::gestures::set_link_mode;
use crate::editor::dialogs::path::MAP_EXTENSIONS;
use crate::editor::edit::doors::get_door_property;
use crate::editor::edit::names::get_object_title;
use crate::editor::tasks::TaskKind;
use crate::editor::tools::LinkMode;
use crate::editor::workflows::door_linking::{get_selected_door, list_arrival_names};
use crate::editor::workflows::shared::ask_open_path;
use crate::engine::{Field, FieldType, Setting};
use crate::map::{Name, PropertyValue};
use crate::project::{binding, files, names_map};
use crate::ui::panels::inspector::properties::get_property_focus_key;
use crate::ui::panels::inspector::summary::get_selection_summary;
use crate::ui::panels::inspector::traits::show_resettable_row;
use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button};
use crate::ui::widgets::fields::{edit_setting, edit_text_with_response, list_spawnable_kinds, show_none_button};
use crate::ui::widgets::focus::show_focus_target;
use crate::ui::widgets::mixed::{MIXED_TEXT, is_mixed, show_mixed};
use crate::ui::widgets::rows::{reserve_icon_space, show_labelled_row, show_list_row};
use crate::ui::widgets::text_value::TextValueField;
use crate::ui::widgets::update_stored_value;

pub fn show_object_field(
    ui: &mut Ui,
    editor: &mut Editor,
    label: &str,
    property: &str,
    field: &Field,
    value: Option<Setting>,
) {
    let is_unset = value.is_none();
    let value = value.unwrap_or_else(|| field.default_value());
    let Some(tab) = editor.active_tab() else { return };
    let summary = get_selection_summary(ui, editor);
    let is_set = summary.properties.properties.get(property).is_some_and(|entry| entry.is_stored);
    let is_arrival = get_selected_door(tab)
        .and_then(|door| get_door_property(tab.map(), tab.project(), &door, "arrive_at"))
        .is_some_and(|name| name == property);
    let project = tab.project().clone();
    let label = if field.label.is_empty() { label } else { &field.label };
    let label = if field.required { format!("{label} *") } else { label.into() };
    let text = value.text();
    let text_label = label.replace('_', " ");
    let show_row = |ui: &mut Ui| {
        if is_arrival {
            return show_labelled_row(ui, &text_label, &field.help, |ui| edit_arrival(ui, editor, &text))
                .map(|name| (!name.is_empty()).then_some(Setting::Text(name)));
        }
        let mut text_field = TextValueField::new(ui, &text_label, &text);
        let focus_key = get_property_focus_key(ui, property);
        let edited = show_resettable_row(ui, &label, &field.help, is_set, |ui| match field.field_type {
            FieldType::Link => show_link_button(ui, editor, property, field, value.number() as u32),
            FieldType::File => show_file_button(ui, editor, property, &text),
            FieldType::Text => show_focus_target(ui, focus_key, |ui| text_field.show_in_row(ui)).map(Setting::Text),
            // An unset integer, such as the column of a door that names its target, is not shown as 0.
            FieldType::Integer if is_unset && !is_mixed(ui) => show_none_button(ui).then(|| value.clone()),
            _ => show_focus_target(ui, focus_key, |ui| edit_setting(ui, field, &value, list_spawnable_kinds(&project))),
        });
        text_field.show_below_row(ui).map(|text| Some(Setting::Text(text))).or(edited)
    };
    let edited = ui.push_id(property, |ui| show_mixed(ui, summary.properties.is_mixed(property), show_row)).inner;
    if let Some((edited, mut tab)) = edited.zip(editor.active_tab_mut()) {
        set_field(&mut tab, property, edited.map(|value| binding::property(&value, field)));
    }
}

/// Shows the button that starts picking an object on the canvas. Returns `None`, because the pick sets the value.
fn show_link_button(ui: &mut Ui, editor: &mut Editor, property: &str, field: &Field, id: u32) -> Option<Setting> {
    let map = editor.active_tab()?.map();

    let target = match map.objects().take_while(|_| id != 0).find(|object| object.id == id) {
        _ if is_mixed(ui) => MIXED_TEXT.into(),
        Some(target) => get_object_title(map, target),
        None if id == 0 => "Pick".into(),
        None => format!("{id} is gone"),
    };
    let is_picking = matches!(editor.tools().link_mode(), Some(LinkMode::Property { name, .. }) if name == property);
    let button = Button::new(format_icon_label("crosshair", &target)).selected(is_picking).truncate();
    let response = ui.add_sized([ui.available_width(), ROW_HEIGHT], button).accessible_name(format!("Pick {property}"));
    if response.on_hover_text("Click here, then the object on the map.").clicked() {
        let link_mode = LinkMode::Property { name: property.into(), allowed_kinds: field.values.clone() };
        set_link_mode(editor, (!is_picking).then_some(link_mode));
    }
    None
}

/// Shows the button that opens a file dialog. Returns `None`, because the dialog's callback sets the value.
fn show_file_button(ui: &mut Ui, editor: &mut Editor, property: &str, file: &str) -> Option<Setting> {
    let name = match file {
        _ if is_mixed(ui) => MIXED_TEXT.into(),
        "" => "Choose…".into(),
        _ => files::stem(Path::new(file)),
    };
    let response = ui
        .add_sized([ui.available_width(), ROW_HEIGHT], Button::new(name).truncate())
        .accessible_name(format!("Choose {property}"));
    let response = if file.is_empty() { response } else { response.on_hover_text(file) };
    if response.clicked() {
        let title = format!("Choose a File for “{property}”");
        let extensions = if names_map(property) { MAP_EXTENSIONS } else { &[] };
        let property = property.to_owned();
        let map_id = editor.active_tab()?.id();
        ask_open_path(editor, &title, extensions, move |editor, path| {
            let Some(mut tab) = editor.get_tab_mut(map_id) else { return };
            let value = PropertyValue::File(files::reference(&tab.map().directory, &path).into());
            set_property(&mut tab, &property, Some(value));
        });
    }
    None
}

/// Edits a door's arrival object name, with a list of the named objects in the destination map.
fn edit_arrival(ui: &mut Ui, editor: &Editor, name: &str) -> Option<Name> {
    let (mut edited, field) = reserve_icon_space(ui, 1, |ui| edit_text_with_response(ui, name, false));
    if !name.is_empty() {
        field.accessible_name("arrive at").on_hover_text(name);
    }
    let button = show_icon_button(ui, "chevron-down", "Choose an object to arrive at");
    let id = Id::unique("arrivals");
    let show_list = |ui: &mut Ui| {
        let Some(tab) = editor.active_tab() else { return };
        // The store version changes when the destination map has been loaded in the background.
        if update_stored_value(ui, id.with("version"), tab.store.version()) || button.clicked() {
            let names = Arc::new(Vec::from_iter(list_arrival_names(tab)));
            ui.data_mut(|data| data.insert_temp(id, names));
        }
        let names: Arc<Vec<Name>> = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        ui.set_width(180.0);
        if names.is_empty() && !editor.tasks().is_running(&TaskKind::LoadAssets) {
            ui.weak("No object there has a name.");
        }
        // The popup keeps the size of its first frame, in which the names may not have been loaded.
        let height = (names.len() as f32 * (ROW_HEIGHT + ui.spacing().item_spacing.y)).min(400.0);
        ScrollArea::vertical().min_scrolled_height(height).max_height(height).show_rows(
            ui,
            ROW_HEIGHT,
            names.len(),
            |ui, range| {
                for option in &names[range] {
                    if show_list_row(ui, option == name, option.as_str()).clicked() {
                        edited = Some(option.clone());
                    }
                }
            },
        );
    };
    Popup::menu(&button).show(show_list);
    edited
}
