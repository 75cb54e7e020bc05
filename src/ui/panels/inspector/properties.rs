//! Editors for Tiled's custom properties of every type.

use egui::{Id, Label, RichText, Ui};

use crate::editor::edit::properties::{
    PropertyEdit, PropertyOperation, choose_enum_entry, create_list_item, is_enum_entry_selected, list_property_types,
};
use crate::editor::edit::property_summary::{PropertySummary, ValueDifferences};
use crate::map::{ClassUsage, CustomTypes, EnumType, Properties, Property, PropertyValue};
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::fields::{
    edit_bool, edit_integer, edit_number, edit_option, edit_optional_color, edit_text, show_dropdown, show_name_input,
};
use crate::ui::widgets::focus::{request_field_focus, show_focus_target};
use crate::ui::widgets::mixed::show_mixed;
use crate::ui::widgets::rows::{reserve_icon_space, show_labelled_row, show_section};
use crate::ui::widgets::text_value::TextValueField;

/// How one property row is shown.
#[derive(Clone, Copy)]
struct RowOptions<'a> {
    label: &'a str,
    /// The key under which the value editor takes a focus request.
    focus_key: Id,
    /// Whether the owner stores the property. An inherited one is dimmed, and an edit overrides it.
    is_stored: bool,
    /// Whether an object reference has a button for picking its target on the canvas.
    can_pick_object: bool,
    /// Where the value differs among several owners.
    differences: Option<&'a ValueDifferences>,
    /// The number of owners that have the property and the number of all owners, if these differ.
    partial_counts: Option<(usize, usize)>,
}

impl RowOptions<'_> {
    /// Returns the options for the class member or list item `label` of this row.
    fn create_child<'a>(&'a self, label: &'a str, is_stored: bool) -> RowOptions<'a> {
        RowOptions {
            label,
            focus_key: self.focus_key.with(label),
            is_stored,
            can_pick_object: false,
            differences: self.differences.and_then(|differences| differences.children.get(label)),
            partial_counts: None,
        }
    }
}

/// Returns the focus key of the top-level property `name` in the window that contains `ui`.
pub fn get_property_focus_key(ui: &Ui, name: &str) -> Id {
    Id::unique(("property", ui.layer_id(), name))
}

fn edit_enum(ui: &mut Ui, value: &PropertyValue, enum_type: &EnumType) -> Option<PropertyValue> {
    let names = &enum_type.values;
    let is_selected = |index| is_enum_entry_selected(enum_type, value, index);
    let selected_names: Vec<_> =
        (0..names.len()).filter(|&index| is_selected(index)).map(|index| names[index].as_str()).collect();
    let options = names.iter().enumerate().map(|(index, name)| (index, name.as_str()));
    let clicked_index = show_dropdown(ui, &selected_names.join(", "), options, |&index| is_selected(index))?;
    Some(choose_enum_entry(enum_type, value, clicked_index))
}

/// Shows the editor of a scalar value other than text, or the type name of a class value.
fn edit_value(ui: &mut Ui, property: &Property, types: &CustomTypes) -> Option<PropertyValue> {
    if let Some(enum_type) = types.enums.get(&property.custom_type) {
        return edit_enum(ui, &property.value, enum_type);
    }
    match &property.value {
        PropertyValue::String(_) | PropertyValue::File(_) => None,
        PropertyValue::Int(integer) => edit_integer(ui, *integer, None).map(PropertyValue::Int),
        PropertyValue::Float(number) => edit_number(ui, *number, None).map(PropertyValue::Float),
        PropertyValue::Bool(flag) => edit_bool(ui, *flag).map(PropertyValue::Bool),
        PropertyValue::Color(color) => edit_optional_color(ui, *color).map(PropertyValue::Color),
        PropertyValue::Object(id) => {
            edit_integer(ui, (*id).into(), Some([0.0, u32::MAX.into()])).map(|id| PropertyValue::Object(id as u32))
        }
        PropertyValue::Other { type_name, text } => edit_text(ui, text)
            .map(|text| PropertyValue::Other { type_name: type_name.clone(), text: text.as_str().into() }),
        PropertyValue::Class(_) | PropertyValue::List(_) => {
            ui.add(Label::new(RichText::new(&*property.custom_type).weak()).truncate());
            None
        }
    }
}

/// Shows the button that appends a copy of the last of `items`.
fn show_append_button(ui: &mut Ui, items: &[Property], focus_key: Id) -> Option<PropertyOperation> {
    if !ui.button("Add item").clicked() {
        return None;
    }
    request_field_focus(ui, focus_key.with(items.len().to_string().as_str()));
    Some(PropertyOperation::AppendItem(create_list_item(items).into()))
}

/// Shows the members of a class value or the items of a list value, indented.
fn edit_children(
    ui: &mut Ui,
    property: &Property,
    types: &CustomTypes,
    parent: RowOptions,
) -> Option<PropertyOperation> {
    let mut operation = None;
    match &property.value {
        PropertyValue::Class(members) => {
            let mut resolved_members = members.clone();
            if let Some(class) = types.classes.find(&property.custom_type, ClassUsage::PROPERTY) {
                resolved_members.inherit(&class.members);
            }
            ui.indent(&property.name, |ui| {
                for member in resolved_members.iter() {
                    let options = parent.create_child(&member.name, members.get(&member.name).is_some());
                    if let Some(edit) = show_property_row(ui, member, types, options) {
                        operation = Some(PropertyOperation::EditMember(edit.into()));
                    }
                }
            });
        }
        PropertyValue::List(items) => {
            ui.indent(&property.name, |ui| {
                for (index, item) in items.iter().enumerate() {
                    let label = index.to_string();
                    let options = parent.create_child(&label, true);
                    if let Some(edit) = show_property_row(ui, item, types, options) {
                        operation = Some(PropertyOperation::EditItem(index, edit.into()));
                    }
                }
            });
        }
        _ => {}
    }
    operation
}

fn show_property_row(
    ui: &mut Ui,
    property: &Property,
    types: &CustomTypes,
    options: RowOptions,
) -> Option<PropertyEdit> {
    let RowOptions { label, focus_key, is_stored, can_pick_object, differences, partial_counts } = options;
    let has_pick_button = can_pick_object && matches!(property.value, PropertyValue::Object(_));
    let is_mixed = differences.is_some_and(|differences| differences.is_mixed);
    let mut text_field = match &property.value {
        PropertyValue::String(text) | PropertyValue::File(text) if types.enums.get(&property.custom_type).is_none() => {
            Some(TextValueField::new(ui, label, text))
        }
        _ => None,
    };
    let mut new_text = None;
    let mut new_value = None;
    let mut operation = None;
    let show_value = |ui: &mut Ui| {
        if !is_stored {
            ui.multiply_opacity(0.6);
        }
        reserve_icon_space(ui, 1 + usize::from(has_pick_button), |ui| match (&property.value, &mut text_field) {
            (PropertyValue::List(items), _) => operation = show_append_button(ui, items, focus_key),
            (_, Some(field)) => new_text = show_focus_target(ui, focus_key, |ui| field.show_in_row(ui)),
            _ => new_value = show_focus_target(ui, focus_key, |ui| edit_value(ui, property, types)),
        });
        if has_pick_button && show_icon_button(ui, "crosshair", &format!("Pick {label} on the map")).clicked() {
            operation = Some(PropertyOperation::PickObject);
        }
        if is_stored && show_icon_button(ui, "x", &format!("Remove {label}")).clicked() {
            operation = Some(PropertyOperation::Remove);
        }
    };
    show_mixed(ui, is_mixed, |ui| show_labelled_row(ui, label, property.value.type_name(), show_value));
    if let Some(text) = text_field.and_then(|field| field.show_below_row(ui)).or(new_text) {
        let is_file = matches!(property.value, PropertyValue::File(_));
        new_value = Some(if is_file { PropertyValue::File(text) } else { PropertyValue::String(text) });
    }
    if let Some((owner_count, total_count)) = partial_counts {
        ui.add_space(-ui.spacing().item_spacing.y);
        ui.label(RichText::new(format!("on {owner_count} of {total_count}")).small().weak())
            .on_hover_text("The other objects do not have this property. An edit gives it to all.");
    }
    let child_operation = ui.push_id(label, |ui| edit_children(ui, property, types, options)).inner;
    if let Some(operation) = child_operation.or(operation) {
        return Some(PropertyEdit { property: property.clone(), operation });
    }
    Some(PropertyEdit {
        property: Property { value: new_value?, ..property.clone() },
        operation: PropertyOperation::Set,
    })
}

/// Shows the name and type inputs for a new property. Returns the property once its name is submitted.
fn show_new_property_row(ui: &mut Ui, types: &CustomTypes) -> Option<Property> {
    let property_types = list_property_types(types);
    let id = ui.scope_id().with("type");
    let mut type_index = ui.data(|data| data.get_temp(id)).filter(|index| *index < property_types.len()).unwrap_or(0);
    let name = show_name_input(ui, "New property", |ui| {
        let options = property_types.iter().map(|property_type| property_type.name()).enumerate();
        type_index = edit_option(ui, type_index, options).unwrap_or(type_index);
    });
    ui.data_mut(|data| data.insert_temp(id, type_index));
    Some(property_types[type_index].create_property(&name?))
}

/// Shows the `stored` and `inherited` properties whose name passes `is_listed`, and a row for adding one.
pub fn edit_properties(
    ui: &mut Ui,
    stored: &Properties,
    inherited: &[&Properties],
    types: &CustomTypes,
    can_pick_object: bool,
    is_listed: impl Fn(&str) -> bool,
) -> Option<PropertyEdit> {
    let mut summary = PropertySummary::default();
    summary.add_owner(stored, inherited);
    edit_summarized_properties(ui, &summary, types, can_pick_object, is_listed)
}

/// As [`edit_properties`], for the properties of any number of owners.
pub fn edit_summarized_properties(
    ui: &mut Ui,
    summary: &PropertySummary,
    types: &CustomTypes,
    can_pick_object: bool,
    is_listed: impl Fn(&str) -> bool,
) -> Option<PropertyEdit> {
    show_section(ui, "Properties", |_| {});
    let mut edit = None;
    ui.push_id("properties", |ui| {
        for entry in summary.properties.values().filter(|entry| is_listed(&entry.property.name)) {
            let property = &entry.property;
            let options = RowOptions {
                label: &property.name,
                focus_key: get_property_focus_key(ui, &property.name),
                is_stored: entry.is_stored,
                can_pick_object,
                differences: Some(&entry.differences),
                partial_counts: (entry.owner_count < summary.owner_count)
                    .then_some((entry.owner_count, summary.owner_count)),
            };
            if let Some(row_edit) = show_property_row(ui, property, types, options) {
                edit = Some(row_edit);
            }
        }
    });
    let Some(property) = show_new_property_row(ui, types) else { return edit };
    request_field_focus(ui, get_property_focus_key(ui, &property.name));
    Some(PropertyEdit { property, operation: PropertyOperation::Add })
}

/// Edits the `properties` of a single owner of `class` in place. Returns whether an edit was made.
pub fn edit_own_properties(
    ui: &mut Ui,
    properties: &mut Properties,
    class: &str,
    usage: ClassUsage,
    types: &CustomTypes,
) -> bool {
    let class_defaults = types.get_class_members(class, usage);
    let Some(edit) = edit_properties(ui, properties, class_defaults.as_slice(), types, false, |_| true) else {
        return false;
    };
    edit.apply_to_properties(properties, class_defaults.as_slice());
    true
}
