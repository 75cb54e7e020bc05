//! The declarations of a kind's fields, which each object of the kind can set.

use egui::{CollapsingHeader, Id, Ui};

use crate::Keyword;
use crate::editor::commands::kind_values::remove_kind_field;
use crate::editor::commands::kinds::declare_field;
use crate::editor::tab::TabMut;
use crate::engine::{Field, FieldType};
use crate::map::Name;
use crate::project::{KindMatch, Project};
use crate::ui::widgets::buttons::format_icon_label;
use crate::ui::widgets::fields::{
    edit_bool, edit_keyword, edit_pair, edit_setting, edit_text_row, edit_text_with_response, edit_value_row,
    list_spawnable_kinds, show_name_input,
};
use crate::ui::widgets::rows::{show_labelled_row, show_section};

pub fn show_field_declarations(ui: &mut Ui, tab: &mut TabMut, kind_match: KindMatch) {
    show_section(ui, "Fields", |_| {});
    let project = tab.project().clone();

    for (name, field) in &kind_match.kind.fields {
        let mut edited = field.clone();
        CollapsingHeader::new(format!("{name}: {}", field.field_type.word())).id_salt(name).show_unindented(ui, |ui| {
            edit_declaration(ui, &mut edited, &project);
            if ui.button(format_icon_label("trash-2", &format!("Remove {name}"))).clicked() {
                remove_kind_field(tab, kind_match, name);
            }
        });
        if edited != *field {
            declare_field(tab, kind_match, name, &edited);
        }
    }
    let id = Id::unique("new field's type");
    let mut field_type: FieldType = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let name = show_name_input(ui, "New field", |ui| field_type = edit_keyword(ui, field_type).unwrap_or(field_type));
    ui.data_mut(|data| data.insert_temp(id, field_type));
    if let Some(name) = name.filter(|name| !kind_match.kind.fields.contains_key(name)) {
        declare_field(tab, kind_match, &name, &Field { field_type, ..Field::default() });
    }
}

fn edit_declaration(ui: &mut Ui, field: &mut Field, project: &Project) {
    if edit_value_row(ui, "Type", &mut field.field_type, edit_keyword) {
        field.default = None;
        field.range = None;
        field.values.clear();
    }
    match field.field_type {
        FieldType::Number | FieldType::Integer => {
            if let Some(is_limited) = show_labelled_row(ui, "Limited", "", |ui| edit_bool(ui, field.range.is_some())) {
                field.range = is_limited.then_some([0.0, 100.0]);
            }
            if let Some(range) = &mut field.range {
                edit_value_row(ui, "Range", range, |ui, range| {
                    edit_pair(ui, range.into(), None).map(|range| [range.x, range.y.max(range.x)])
                });
            }
        }
        FieldType::Choice => edit_name_list(ui, "Values", "The choices, with commas between them.", &mut field.values),
        FieldType::Link => edit_name_list(
            ui,
            "Leads to",
            "The kinds that it may lead to, with commas between them. Empty allows any.",
            &mut field.values,
        ),
        _ => {}
    }
    if field.field_type != FieldType::Link
        && let Some(value) = show_labelled_row(ui, "Default", "", |ui| {
            edit_setting(ui, field, &field.default_value(), list_spawnable_kinds(project))
        })
    {
        field.default = Some(value);
    }
    edit_value_row(ui, "Required", &mut field.required, edit_bool);
    edit_text_row(ui, "Label", &mut field.label);
    edit_text_row(ui, "Help", &mut field.help);
}

/// Edits `names` as comma-separated text. The text is not normalized while the field has focus.
fn edit_name_list(ui: &mut Ui, label: &str, help: &str, names: &mut Vec<Name>) {
    let id = ui.scope_id().with(label);
    let text: Name = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| names.join(", ").into());
    let (edited, response) = show_labelled_row(ui, label, help, |ui| edit_text_with_response(ui, &text, false));
    if let Some(edited) = edited {
        *names = edited.split(',').map(str::trim).filter(|name| !name.is_empty()).map(Name::from).collect();
        ui.data_mut(|data| data.insert_temp(id, edited));
    }
    if !response.has_focus() {
        ui.data_mut(|data| data.remove::<Name>(id));
    }
}
