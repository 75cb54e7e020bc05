//! Replacing the value of properties.

use super::project_settings::{get_setting_mut, iter_members};
use super::{EditResult, FileContext, Owner, ProjectEdit};
use crate::editor::edit::kinds::get_kind_section;
use crate::geometry::Color;
use crate::map::{Name, Property, PropertyValue};
use crate::project::ProjectFile;

#[derive(Clone)]
pub struct ValueReplacement {
    pub old_value: Name,
    pub new_value: Name,
    /// The only property or member that changes, or empty for all.
    pub property_name: Name,
    /// Whether `old_value` is also replaced within longer text.
    pub replaces_substrings: bool,
    pub includes_object_names: bool,
}

/// Parses `text` as a value of the type of `value`, which is a number, flag, color or object reference.
fn parse_like(value: &PropertyValue, text: &str) -> Option<PropertyValue> {
    let text = text.trim();
    Some(match value {
        PropertyValue::Int(_) => PropertyValue::Int(text.parse().ok()?),
        PropertyValue::Float(_) => PropertyValue::Float(text.parse().ok().filter(|number: &f64| number.is_finite())?),
        PropertyValue::Bool(_) => PropertyValue::Bool(text.parse().ok()?),
        PropertyValue::Color(_) => PropertyValue::Color(Some(Color::parse(text).filter(|_| text.starts_with('#'))?)),
        PropertyValue::Object(_) => PropertyValue::Object(text.parse().ok()?),
        _ => return None,
    })
}

impl ValueReplacement {
    fn replace_text(&self, text: &str) -> Name {
        if text == self.old_value {
            self.new_value.clone()
        } else if self.replaces_substrings && !self.old_value.is_empty() {
            text.replace(&*self.old_value, &self.new_value).into()
        } else {
            text.into()
        }
    }

    fn includes_property(&self, name: &str) -> bool {
        self.property_name.is_empty() || self.property_name == name
    }

    /// A value keeps its type. An object reference changes only if its property is named, because it is no quantity.
    fn replace_value(&self, name: &str, value: &mut PropertyValue) -> EditResult {
        match value {
            PropertyValue::String(text) | PropertyValue::File(text) => *text = self.replace_text(text),
            PropertyValue::Object(_) if self.property_name.is_empty() => {}
            _ if parse_like(value, &self.old_value).as_ref() == Some(&*value) => {
                *value = parse_like(value, &self.new_value).ok_or_else(|| {
                    format!("`{name}` is of type {}, which cannot hold `{}`", value.type_name(), self.new_value)
                })?;
            }
            _ => {}
        }
        Ok(())
    }

    /// `name` is that of `property`, or that of its list if it is an item.
    fn replace_in_property(&self, name: &str, property: &mut Property) -> EditResult {
        if self.includes_property(name) {
            self.replace_value(name, &mut property.value)?;
        }
        for child in property.value.children_mut() {
            let child_name = if child.name.is_empty() { name.into() } else { child.name.clone() };
            self.replace_in_property(&child_name, child)?;
        }
        Ok(())
    }
}

impl ProjectEdit for ValueReplacement {
    fn applies_to(&self, file: &FileContext) -> bool {
        !file.is_foreign
    }

    fn edit_owner(&self, _: &FileContext, owner: Owner) -> EditResult {
        if let Some(name) = owner.object_name.filter(|name| self.includes_object_names && !name.is_empty()) {
            *name = self.replace_text(name);
        }
        owner
            .properties
            .0
            .iter_mut()
            .try_for_each(|property| self.replace_in_property(&property.name.clone(), property))
    }

    /// Replaces the text defaults of the kinds' fields.
    fn edit_project_file(&self, _: &FileContext, project_file: &mut ProjectFile) {
        for section in [false, true].map(get_kind_section) {
            let kinds = iter_members(get_setting_mut(project_file, &[section]));
            let fields = kinds.flat_map(|(_, kind)| iter_members(kind.get_mut("fields")));
            for (_, field) in fields.filter(|(name, _)| self.includes_property(name)) {
                if let Some(serde_json::Value::String(text)) = field.get_mut("default") {
                    *text = self.replace_text(text).into();
                }
            }
        }
    }
}
