//! The dropdowns and fields of an open rule.

use egui::{Align, Button, ComboBox, Layout, Popup, RichText, ScrollArea, Ui, vec2};

use super::RuleList;
use crate::editor::Editor;
use crate::editor::edit::rules::{RuleEdit, list_name_suggestions};
use crate::engine::rules::{Clause, ClauseGroup, Rule};
use crate::engine::{Field, FieldType, Setting, Symbol};
use crate::project::binding;
use crate::project::inheritance::PropertyChain;
use crate::ui::panels::inspector::object_field::show_object_field;
use crate::ui::theme::{ACCENT_COLOR, ROW_HEIGHT};
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button};
use crate::ui::widgets::fields::{edit_setting, edit_text, list_spawnable_kinds};
use crate::ui::widgets::rows::{reserve_icon_space, show_labelled_row, show_read_only_value};
use crate::ui::widgets::text::replace_backticks;

const KEYWORD_WIDTH: f32 = 38.0;
const FIELD_INDENT: f32 = 10.0;
const MAX_LIST_HEIGHT: f32 = 420.0;

/// Lists the clause types of `group` that suit the rules' owner, and returns the name of the clicked one.
fn show_type_options(ui: &mut Ui, group: ClauseGroup, is_zone: bool, selected_name: &str) -> Option<Symbol> {
    let mut clicked_name = None;
    ui.spacing_mut().item_spacing.y = 0.0;
    for description in group.list_descriptions().into_iter().filter(|found| found.subjects.includes(is_zone)) {
        let option = ui.selectable_label(description.name == selected_name, description.label);
        if option.on_hover_text(replace_backticks(description.help)).clicked() {
            clicked_name = Some(description.name);
        }
    }
    clicked_name
}

/// Shows the row with the keyword, the type and the remove button of the clause at `index` of its group.
fn show_type_row(ui: &mut Ui, is_zone: bool, group: ClauseGroup, index: usize, clause: &Clause) -> Option<RuleEdit> {
    let mut edit = None;
    ui.spacing_mut().item_spacing.x = 2.0;
    let keyword = match group {
        ClauseGroup::Trigger => "When",
        ClauseGroup::Condition if clause.is_negated => "If not",
        ClauseGroup::Condition => "If",
        ClauseGroup::Command => "Do",
    };
    let keyword_text = RichText::new(keyword).color(ACCENT_COLOR);
    ui.allocate_ui_with_layout(vec2(KEYWORD_WIDTH, ROW_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(KEYWORD_WIDTH);
        ui.spacing_mut().button_padding.x = 3.0;
        if group != ClauseGroup::Condition {
            ui.label(keyword_text);
        } else if ui
            .add(Button::new(keyword_text).min_size(vec2(KEYWORD_WIDTH, ROW_HEIGHT)))
            .on_hover_text("Switch between “If” and “If not”")
            .clicked()
        {
            edit = Some(RuleEdit::NegateCondition(index));
        }
    });
    let is_removable = group != ClauseGroup::Trigger;
    let label = group.find_description(&clause.name).map_or(clause.name.as_str(), |description| description.label);
    let chosen_name = reserve_icon_space(ui, usize::from(is_removable), |ui| {
        ui.spacing_mut().button_padding.x = 4.0;
        ui.spacing_mut().icon_width = 9.0;
        let dropdown = ComboBox::from_id_salt("type").selected_text(label).width(ui.available_width()).truncate();
        let show_options = |ui: &mut Ui| show_type_options(ui, group, is_zone, &clause.name);
        ui.name_inputs(keyword, |ui| dropdown.show_ui(ui, show_options).inner.flatten())
    });
    if is_removable && show_icon_button(ui, "x", &format!("Remove “{label}”")).clicked() {
        edit = Some(RuleEdit::RemoveClause(group, index));
    }
    edit.or(chosen_name.map(|name| RuleEdit::SetClause(group, index, name)))
}

/// Edits a name, with a list of the names in use.
fn edit_name(ui: &mut Ui, editor: &Editor, field_name: &str, name: &str) -> Option<Setting> {
    let mut edited = reserve_icon_space(ui, 1, |ui| edit_text(ui, name));
    let button = show_icon_button(ui, "chevron-down", &format!("Choose the {field_name}"));
    if button.clicked()
        && let Some(tab) = editor.active_tab()
    {
        let suggestions = list_name_suggestions(tab.project(), tab.map(), field_name);
        ui.data_mut(|data| data.insert_temp(button.id, suggestions));
    }
    Popup::menu(&button).show(|ui| {
        let suggestions: Vec<crate::Name> = ui.data(|data| data.get_temp(button.id)).unwrap_or_default();
        ScrollArea::vertical().max_height(MAX_LIST_HEIGHT).show(ui, |ui| {
            for suggestion in suggestions {
                if ui.selectable_label(suggestion == name, suggestion.as_str()).clicked() {
                    edited = Some(suggestion);
                }
            }
        });
    });
    edited.map(Setting::Text)
}

fn show_field(
    ui: &mut Ui,
    editor: &mut Editor,
    list: RuleList,
    clause: &Clause,
    (name, field): &(Symbol, Field),
) -> Option<Setting> {
    let tab = editor.active_tab()?;
    let project = tab.project().clone();
    let value = clause.values.get(*name).cloned().unwrap_or_else(|| field.default_value());
    let property = binding::bound_name(&value);
    if let (FieldType::Link, Some(property), Some(object)) = (field.field_type, property, list.object) {
        let target = binding::resolve_setting(&PropertyChain::for_object(&project.types, tab.map(), object), property);
        show_object_field(ui, editor, name, property, field, target);
        return None;
    }
    let label = name.strip_suffix("_seconds").map_or(name.to_string(), |prefix| format!("{prefix}, s"));
    show_labelled_row(ui, &label, &replace_backticks(&field.help), |ui| match property {
        Some(property) if field.field_type != FieldType::Text => {
            let text = if field.field_type == FieldType::Link {
                "picked for each object".into()
            } else {
                format!("from field “{property}”")
            };
            show_read_only_value(ui, RichText::new(text).weak());
            None
        }
        _ if ["state", "pose", "variable", "item", "event"].contains(name) => {
            edit_name(ui, editor, name, &value.text())
        }
        _ => edit_setting(ui, field, &value, list_spawnable_kinds(&project)),
    })
}

fn show_clause(
    ui: &mut Ui,
    editor: &mut Editor,
    list: RuleList,
    (group, index): (ClauseGroup, usize),
    clause: &Clause,
) -> Option<RuleEdit> {
    let mut edit = ui.horizontal(|ui| show_type_row(ui, list.kind.is_zone, group, index, clause)).inner;
    let fields = group.find_description(&clause.name).map_or(&[][..], |description| &description.fields);
    for field in fields {
        ui.horizontal(|ui| {
            ui.add_space(FIELD_INDENT);
            if let Some(value) = ui.vertical(|ui| show_field(ui, editor, list, clause, field)).inner {
                edit = Some(RuleEdit::SetValue(group, index, field.0, value));
            }
        });
    }
    edit
}

/// Shows all clauses of `rule`, and the buttons that add more.
pub(super) fn show_clauses(ui: &mut Ui, editor: &mut Editor, list: RuleList, rule: &Rule) -> Option<RuleEdit> {
    let mut edit = None;
    let groups = [
        (ClauseGroup::Trigger, std::slice::from_ref(&rule.trigger)),
        (ClauseGroup::Condition, &rule.conditions),
        (ClauseGroup::Command, &rule.commands),
    ];
    for (group, clauses) in groups {
        for (index, clause) in clauses.iter().enumerate() {
            let address = (group, index);
            edit = ui.push_id(address, |ui| show_clause(ui, editor, list, address, clause)).inner.or(edit);
        }
    }
    ui.horizontal(|ui| {
        for ((group, clauses), label, name) in
            [(groups[1], "If", "Add a condition"), (groups[2], "Do", "Add a command")]
        {
            let button = ui.button(format_icon_label("plus", label)).accessible_name(name).on_hover_text(name);
            Popup::menu(&button).show(|ui| {
                ScrollArea::vertical().max_height(MAX_LIST_HEIGHT).show(ui, |ui| {
                    if let Some(name) = show_type_options(ui, group, list.kind.is_zone, "") {
                        edit = Some(RuleEdit::SetClause(group, clauses.len(), name));
                    }
                });
            });
        }
    });
    edit
}
