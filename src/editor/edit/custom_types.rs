//! Edits of the classes and enums in a `.tiled-project`. Each changes only the JSON values that it concerns.

use serde_json::{Value, json};

use super::names::make_unique_name;
use super::properties::PropertyEdit;
use crate::format::{FormatError, TiledProject, write_class_member};
use crate::geometry::Color;
use crate::map::{ClassType, ClassUsage, CustomTypes, Name};

/// The color that Tiled gives a new class.
const DEFAULT_CLASS_COLOR: &str = "#ffa0a0a4";

/// A change to the list of types, or to the type at an index.
pub enum TypeEdit {
    AddClass,
    AddEnum,
    /// Adds these classes, each in place of the one with its name and an overlapping usage.
    Import(Vec<(Name, ClassType)>),
    Remove(usize),
    Rename(usize, Name),
    SetColor(usize, Color),
    SetUsage(usize, ClassUsage),
    EditMember(usize, Box<PropertyEdit>),
    SetValues(usize, Vec<Name>),
    SetFlags(usize, bool),
    SetStoresIntegers(usize, bool),
}

pub fn get_type_name(definition: &Value) -> &str {
    definition["name"].as_str().unwrap_or_default()
}

pub fn is_class(definition: &Value) -> bool {
    definition["type"] == "class"
}

/// Returns the owners that the class `definition` applies to.
pub fn get_usage(definition: &Value) -> ClassUsage {
    let Some(names) = definition["useAs"].as_array() else { return ClassUsage::PROPERTY };
    names.iter().filter_map(|name| ClassUsage::from_name(&name.as_str()?.to_ascii_uppercase())).collect()
}

/// Returns the parsed form of the class `definition`.
pub fn find_class<'a>(project: &'a TiledProject, definition: &Value) -> Option<&'a ClassType> {
    project.types().classes.find(get_type_name(definition), get_usage(definition))
}

fn write_usage(usage: ClassUsage) -> Value {
    usage.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
}

fn write_class(name: &str, class: &ClassType, types: &CustomTypes) -> Result<Value, FormatError> {
    let members: Result<Vec<_>, _> = class.members.iter().map(|member| write_class_member(member, types)).collect();
    let color = class.color.map_or(DEFAULT_CLASS_COLOR.into(), Color::to_argb);
    Ok(json!({
        "color": color, "drawFill": true, "id": 0, "members": members?, "name": name, "type": "class",
        "useAs": write_usage(class.usage),
    }))
}

fn append_definition(definitions: &mut Vec<Value>, mut definition: Value) {
    let highest_id = definitions.iter().filter_map(|definition| definition["id"].as_u64()).max().unwrap_or(0);
    definition["id"] = highest_id.saturating_add(1).into();
    definitions.push(definition);
}

/// Passes each member of any class that has the custom type `name` to `visit`.
fn visit_members_of_type(definitions: &mut [Value], name: &str, mut visit: impl FnMut(&mut Value)) {
    let members = definitions.iter_mut().filter_map(|definition| definition.get_mut("members")?.as_array_mut());
    for member in members.flatten().filter(|member| member["propertyType"] == name) {
        visit(member);
    }
}

/// Returns `project` with `edit` applied, or why that would be invalid.
pub fn apply_type_edit(project: &TiledProject, edit: TypeEdit) -> Result<TiledProject, FormatError> {
    let mut definitions = project.definitions().to_vec();
    let create_name =
        |base_name| make_unique_name(base_name, |name| definitions.iter().any(|other| other["name"] == name));
    let is_value_type =
        |definition: &Value| !is_class(definition) || get_usage(definition).contains(ClassUsage::PROPERTY);
    match edit {
        TypeEdit::AddClass => {
            let class = ClassType { usage: ClassUsage::all(), ..ClassType::default() };
            let definition = write_class(&create_name("Class"), &class, project.types())?;
            append_definition(&mut definitions, definition);
        }
        TypeEdit::AddEnum => {
            let name = create_name("Enum");
            let definition = json!({ "id": 0, "name": name, "storageType": "string", "type": "enum", "values": [], "valuesAsFlags": false });
            append_definition(&mut definitions, definition);
        }
        TypeEdit::Import(classes) => {
            for (name, class) in classes {
                let imported = write_class(&name, &class, project.types())?;
                let is_replaced = |other: &&mut Value| {
                    is_class(other) && other["name"] == *name && get_usage(other).intersects(class.usage)
                };
                if let Some(existing) = definitions.iter_mut().find(is_replaced) {
                    existing["color"] = imported["color"].clone();
                    existing["members"] = imported["members"].clone();
                } else {
                    append_definition(&mut definitions, imported);
                }
            }
        }
        TypeEdit::Remove(index) => _ = definitions.remove(index),
        TypeEdit::Rename(index, name) => {
            let definition = &definitions[index];
            let is_clashing = |other: &Value| {
                let is_shared_usage =
                    is_class(other) && is_class(definition) && get_usage(other).intersects(get_usage(definition));
                other["name"] == *name && (is_shared_usage || is_value_type(other) && is_value_type(definition))
            };
            if name.is_empty() {
                return Err(FormatError::new("a type needs a name"));
            }
            if definitions.iter().enumerate().any(|(other_index, other)| other_index != index && is_clashing(other)) {
                return Err(FormatError::new(format!("a type named `{name}` exists already")));
            }
            if is_value_type(definition) {
                let old_name = get_type_name(&project.definitions()[index]);
                visit_members_of_type(&mut definitions, old_name, |member| {
                    member["propertyType"] = name.as_str().into()
                });
            }
            definitions[index]["name"] = name.as_str().into();
        }
        TypeEdit::SetColor(index, color) => definitions[index]["color"] = color.to_argb().into(),
        TypeEdit::SetUsage(_, usage) if usage.is_empty() => {
            return Err(FormatError::new("a class needs at least one use"));
        }
        TypeEdit::SetUsage(index, usage) => definitions[index]["useAs"] = write_usage(usage),
        TypeEdit::EditMember(index, edit) => {
            edit_member(project, &mut definitions[index], &edit)?;
            let edited_project = project.with_definitions(definitions)?;
            // Reading drops a member through which a class contains itself, so the count then does not rise.
            let is_new = find_class(project, &project.definitions()[index])
                .is_none_or(|class| class.members.find(&edit.property.name).is_none());
            if is_new && count_members(&edited_project) <= count_members(project) {
                return Err(FormatError::new("a class cannot contain itself"));
            }
            return Ok(edited_project);
        }
        TypeEdit::SetValues(index, values) => definitions[index]["values"] = json!(values),
        TypeEdit::SetFlags(index, has_flags) => definitions[index]["valuesAsFlags"] = has_flags.into(),
        TypeEdit::SetStoresIntegers(index, stores_integers) => {
            definitions[index]["storageType"] = if stores_integers { "int" } else { "string" }.into();
        }
    }
    project.with_definitions(definitions)
}

fn count_members(project: &TiledProject) -> usize {
    let classes = project.definitions().iter().filter_map(|definition| find_class(project, definition));
    classes.map(|class| class.members.0.len()).sum()
}

fn edit_member(project: &TiledProject, definition: &mut Value, edit: &PropertyEdit) -> Result<(), FormatError> {
    let mut members = find_class(project, definition).map(|class| class.members.clone()).unwrap_or_default();
    edit.apply_to_properties(&mut members, &[]);
    let name = &edit.property.name;
    let mut entries = definition["members"].as_array().cloned().unwrap_or_default();
    let old_index = entries.iter().position(|entry| entry["name"] == **name);
    entries.retain(|entry| entry["name"] != **name);
    if let Some(member) = members.find(name) {
        // Tiled keeps the members sorted by name.
        let sorted_index = entries.partition_point(|entry| entry["name"].as_str() < Some(name));
        entries.insert(old_index.unwrap_or(sorted_index), write_class_member(member, project.types())?);
    }
    definition["members"] = entries.into();
    Ok(())
}
