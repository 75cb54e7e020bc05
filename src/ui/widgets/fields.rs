//! Editors for single values. Each returns the new value in the frame in which it changes.

use std::cell::Cell;
use std::path::Path;

use egui::{
    Align2, Button, Checkbox, ComboBox, DragValue, Label, Response, RichText, TextEdit, TextStyle, Ui, Vec2, vec2,
};
use glam::BVec2;

use crate::Keyword;
use crate::engine::{Field, FieldType, Setting, SettingType};
use crate::geometry::{Color, DVec2, dvec2};
use crate::map::Name;
use crate::project::{Project, files, is_builtin};
use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::focus::{accept_focus_request, focus_text_end, is_submitted};
use crate::ui::widgets::mixed::{MIXED_TEXT, create_mixed_label, get_mixed_components, is_mixed};
use crate::ui::widgets::rows::{reserve_icon_space, show_labelled_row};

pub const FIELD_MARGIN: Vec2 = vec2(5.0, 3.0);

fn get_field_width(ui: &Ui) -> f32 {
    ui.available_width().max(30.0)
}

pub fn edit_text(ui: &mut Ui, text: &str) -> Option<Name> {
    edit_text_with_response(ui, text, false).0
}

/// Edits `text`, in a multiline field if `is_multiline` or if it contains a line break.
pub fn edit_text_with_response(ui: &mut Ui, text: &str, is_multiline: bool) -> (Option<Name>, Response) {
    let is_multiline = is_multiline || text.contains('\n') && !is_mixed(ui);
    show_text_edit(ui, text, |text| {
        if is_multiline { TextEdit::multiline(text).desired_rows(2) } else { TextEdit::singleline(text) }
    })
}

/// Shows the field that `create_field` returns for a copy of `text`, at the full available width.
pub fn show_text_edit(
    ui: &mut Ui,
    text: &str,
    create_field: impl FnOnce(&mut String) -> TextEdit,
) -> (Option<Name>, Response) {
    let mut edited = if is_mixed(ui) { String::new() } else { text.to_owned() };
    let response = ui.add(create_field(&mut edited).desired_width(get_field_width(ui)).margin(FIELD_MARGIN));
    // A hint text would replace the row's label as the field's accessible name.
    if is_mixed(ui) && edited.is_empty() {
        let font = TextStyle::Body.resolve(ui.style());
        let position = response.rect.min + FIELD_MARGIN;
        ui.painter().text(position, Align2::LEFT_TOP, MIXED_TEXT, font, ui.visuals().weak_text_color());
    }
    accept_focus_request(&response);
    (response.changed().then(|| edited.into()), response)
}

/// Edits `text`, and returns the new text only once the field loses the focus.
pub fn edit_text_until_submitted(ui: &mut Ui, text: &str) -> Option<Name> {
    let id = ui.next_auto_id().with("draft");
    let draft: Name = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| text.into());
    let (edited, response) = edit_text_with_response(ui, &draft, false);
    let draft = edited.unwrap_or(draft);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft));
        return None;
    }
    ui.data_mut(|data| data.remove::<Name>(id));
    (response.lost_focus() && draft != text).then_some(draft)
}

/// Edits `path`. Without focus, a long path is shortened to its end.
pub fn edit_path(ui: &mut Ui, path: &str) -> (Option<Name>, Response) {
    let has_focus = ui.memory(|memory| memory.has_focus(ui.next_auto_id()));
    let max_character_count = (get_field_width(ui) / 7.0) as usize;
    let built_in = is_builtin(Path::new(path)).then(|| format!("{} (built in)", files::name(Path::new(path))));
    let shortened =
        || path.char_indices().rev().nth(max_character_count).map(|(start, _)| format!("…{}", &path[start..]));
    match built_in.or_else(shortened).filter(|_| !has_focus) {
        Some(display_text) => {
            let (_, response) = edit_text_with_response(ui, &display_text, false);
            ui.data_mut(|data| data.insert_temp(response.id.with("shortened"), true));
            (None, response)
        }
        None => {
            let (edited, response) = edit_text_with_response(ui, path, false);
            // A cursor index in the shortened text does not correspond to one in the full path.
            if !response.is_pointer_button_down_on()
                && ui.data_mut(|data| data.remove_temp::<bool>(response.id.with("shortened"))).is_some()
                && response.clicked()
            {
                focus_text_end(&response);
            }
            (edited, response)
        }
    }
}

/// Shows a number that can be dragged or typed. If `is_mixed`, it shows no value and can only be typed.
fn show_drag_value(
    ui: &mut Ui,
    width: f32,
    value: f64,
    range: Option<[f64; 2]>,
    is_integer: bool,
    is_mixed: bool,
) -> Option<f64> {
    let [minimum, maximum] = range.unwrap_or([-1e15, 1e15]);
    let speed = if is_integer {
        0.2
    } else if maximum - minimum <= 20.0 {
        0.01
    } else {
        (value.abs() / 300.0).clamp(0.25, 10.0)
    };
    let mut edited = value;
    let format_number = |number: f64, _| {
        let unit = if number.abs() < 10.0 { 1e6 } else { 100.0 };
        ((number * unit).round() / unit + 0.0).to_string()
    };
    // A typed number replaces mixed values even if it equals `value`, which `DragValue` does not report as a change.
    let is_typed = Cell::new(false);
    let mut drag = DragValue::new(&mut edited)
        .speed(speed)
        .range(minimum.min(value)..=maximum.max(value))
        .clamp_existing_to_range(false)
        .custom_formatter(format_number);
    let previous_style = ui.style().clone();
    if is_mixed {
        let parse_number = |text: &str| text.trim().parse().ok().inspect(|_| is_typed.set(true));
        drag = drag.custom_formatter(|_, _| MIXED_TEXT.into()).custom_parser(parse_number);
        ui.visuals_mut().override_text_color = Some(ui.visuals().weak_text_color());
        ui.spacing_mut().button_padding.x = 0.0;
    }
    let response = ui.add_sized([width, ROW_HEIGHT], drag.max_decimals(if is_integer { 0 } else { 6 }));
    ui.set_style(previous_style);
    accept_focus_request(&response);
    let edited = if is_integer { edited.round() } else { edited };
    let has_changed = if is_mixed {
        is_typed.get()
    } else {
        response.changed() && format_number(edited, 0..=0) != format_number(value, 0..=0)
    };
    (has_changed && edited.is_finite()).then_some(edited)
}

pub fn edit_number(ui: &mut Ui, value: f64, range: Option<[f64; 2]>) -> Option<f64> {
    show_drag_value(ui, get_field_width(ui), value, range, false, is_mixed(ui))
}

pub fn edit_integer(ui: &mut Ui, value: i64, range: Option<[f64; 2]>) -> Option<i64> {
    show_drag_value(ui, get_field_width(ui), value as f64, range, true, is_mixed(ui)).map(|number| number as i64)
}

pub fn edit_pair(ui: &mut Ui, value: DVec2, range: Option<[f64; 2]>) -> Option<DVec2> {
    edit_pair_components(ui, value, range).map(|(edited, _)| edited)
}

/// As [`edit_pair`], and also returns which components were edited.
pub fn edit_pair_components(ui: &mut Ui, value: DVec2, range: Option<[f64; 2]>) -> Option<(DVec2, BVec2)> {
    let width = (get_field_width(ui) - ui.spacing().item_spacing.x) / 2.0;
    let mixed = get_mixed_components(ui);
    let [x, y] = [0, 1].map(|axis| show_drag_value(ui, width, value[axis], range, false, mixed.test(axis)));
    x.or(y).map(|_| (dvec2(x.unwrap_or(value.x), y.unwrap_or(value.y)), BVec2::new(x.is_some(), y.is_some())))
}

/// Edits a flag. A click on a mixed one sets it.
pub fn edit_bool(ui: &mut Ui, value: bool) -> Option<bool> {
    let is_mixed = is_mixed(ui);
    let mut is_set = value && !is_mixed;
    let label = if is_mixed { create_mixed_label(ui) } else { RichText::new("") };
    ui.add(Checkbox::new(&mut is_set, label).indeterminate(is_mixed)).changed().then_some(is_set)
}

/// Shows a dropdown of `options`, each a key with its label, and returns the clicked key. An empty label shows as "none".
pub fn show_dropdown<'a, K>(
    ui: &mut Ui,
    selected_label: &str,
    options: impl IntoIterator<Item = (K, &'a str)>,
    is_selected: impl Fn(&K) -> bool,
) -> Option<K> {
    let format_label = |label: &str| if label.is_empty() { "none".to_owned() } else { label.to_owned() };
    let mut clicked_key = None;
    let is_mixed = is_mixed(ui);
    let selected_text = if is_mixed { create_mixed_label(ui) } else { format_label(selected_label).into() };
    let dropdown = ComboBox::from_id_salt(ui.next_auto_id()).selected_text(selected_text);
    dropdown.width(get_field_width(ui)).truncate().show_ui(ui, |ui| {
        for (key, label) in options {
            if ui.selectable_label(!is_mixed && is_selected(&key), format_label(label)).clicked() {
                clicked_key = Some(key);
            }
        }
    });
    clicked_key
}

/// Selects one of `options` by key, so that labels need not be unique.
pub fn edit_option<'a, K: PartialEq>(
    ui: &mut Ui,
    selected_key: K,
    options: impl Iterator<Item = (K, &'a str)> + Clone,
) -> Option<K> {
    let selected_label = options.clone().find(|(key, _)| *key == selected_key).map_or("", |(_, label)| label);
    show_dropdown(ui, selected_label, options, |key| *key == selected_key)
}

/// Selects one of `choices`, for a value that is stored as that string.
pub fn edit_choice<'a>(ui: &mut Ui, value: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    show_dropdown(ui, value, choices.into_iter().map(|choice| (choice, choice)), |choice| *choice == value)
}

pub fn edit_keyword<T: Keyword>(ui: &mut Ui, value: T) -> Option<T> {
    T::from_word(edit_choice(ui, value.word(), T::WORDS.iter().map(|(_, word)| *word))?)
}

pub fn edit_color(ui: &mut Ui, Color(mut channels): Color) -> Option<Color> {
    ui.spacing_mut().interact_size.x = get_field_width(ui);
    let response = ui.color_edit_button_srgba_unmultiplied(&mut channels);
    if is_mixed(ui) {
        ui.painter().rect_filled(response.rect, 2, ui.visuals().widgets.inactive.weak_bg_fill);
        ui.place(response.rect, Label::new(create_mixed_label(ui)));
    }
    response.changed().then_some(Color(channels))
}

/// Shows a placeholder for an unset value. Returns whether it was clicked.
pub fn show_none_button(ui: &mut Ui) -> bool {
    let label = if is_mixed(ui) { create_mixed_label(ui) } else { RichText::new("none").weak() };
    ui.add_sized([get_field_width(ui), ROW_HEIGHT], Button::new(label)).clicked()
}

pub fn edit_optional_color(ui: &mut Ui, value: Option<Color>) -> Option<Option<Color>> {
    let Some(color) = value else {
        return show_none_button(ui).then_some(Some(Color::WHITE));
    };
    let edited = reserve_icon_space(ui, 1, |ui| edit_color(ui, color));
    if show_icon_button(ui, "x", "No colour").clicked() { Some(None) } else { edited.map(Some) }
}

/// Shows the editor for the type of `field`. `kinds` are the options for `FieldType::Kind`.
pub fn edit_setting<'a>(
    ui: &mut Ui,
    field: &Field,
    value: &Setting,
    kinds: impl Iterator<Item = &'a Name>,
) -> Option<Setting> {
    let text = |word: &str| Setting::Text(word.into());
    match field.field_type {
        FieldType::Number => edit_number(ui, value.number(), field.range).map(Setting::Number),
        FieldType::Integer if value.number() == f64::from(crate::engine::zones::NO_CELL) => {
            show_none_button(ui).then_some(Setting::Number(0.0))
        }
        FieldType::Integer | FieldType::Link => {
            edit_integer(ui, value.number() as i64, field.range).map(|integer| Setting::Number(integer as f64))
        }
        FieldType::Flag => edit_bool(ui, bool::from_setting(value)).map(Setting::Flag),
        FieldType::Choice => edit_choice(ui, &value.text(), field.values.iter().map(Name::as_str)).map(text),
        FieldType::Kind => edit_choice(ui, &value.text(), std::iter::once("").chain(kinds.map(Name::as_str))).map(text),
        FieldType::Color => edit_optional_color(ui, Color::parse(&value.text()))
            .map(|color| text(&color.map(|color| color.to_string()).unwrap_or_default())),
        FieldType::Text | FieldType::File => edit_text(ui, &value.text()).map(Setting::Text),
    }
}

/// Shows a labelled row that edits `value` in place. Returns whether it changed.
pub fn edit_value_row<T: Clone>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    edit: impl FnOnce(&mut Ui, T) -> Option<T>,
) -> bool {
    let Some(edited) = show_labelled_row(ui, label, "", |ui| edit(ui, value.clone())) else { return false };
    *value = edited;
    true
}

pub fn edit_text_row(ui: &mut Ui, label: &str, text: &mut Name) -> bool {
    edit_value_row(ui, label, text, |ui, text| edit_text(ui, &text))
}

/// Shows a name field, the widget `add_type_picker` and an add button. Returns the name when it is submitted.
pub fn show_name_input(ui: &mut Ui, hint: &str, add_type_picker: impl FnOnce(&mut Ui)) -> Option<Name> {
    let id = ui.scope_id().with(hint);
    let mut name: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let mut submitted_name = None;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let field = TextEdit::singleline(&mut name).id(id.with("field")).hint_text(hint).margin(FIELD_MARGIN);
        let response = ui.add(field.desired_width(ui.available_width() * 0.47)).accessible_name(hint);
        reserve_icon_space(ui, 1, |ui| ui.name_inputs("Type", add_type_picker));
        let is_clicked = show_icon_button(ui, "plus", &format!("Add: {hint}")).clicked();
        if (is_clicked || is_submitted(&response)) && !name.trim().is_empty() {
            submitted_name = Some(std::mem::take(&mut name).trim().into());
        }
        // The field keeps the focus until another takes it, so that further typing runs no shortcut.
        if is_clicked || submitted_name.is_some() {
            response.request_focus();
        }
    });
    ui.data_mut(|data| data.insert_temp(id, name));
    submitted_name
}

/// Lists the entity kinds, with hidden, unique and layer-bound kinds last.
pub fn list_spawnable_kinds(project: &Project) -> impl Iterator<Item = &Name> {
    [false, true].into_iter().flat_map(|is_secondary| {
        project
            .rules
            .entities
            .iter()
            .filter(move |(_, kind)| (kind.hidden || kind.unique || !kind.layer.is_empty()) == is_secondary)
            .map(|(name, _)| name)
    })
}
