//! Properties as Godot variants: node metadata, and the custom data of tiles.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::project::GodotProject;
use super::text::{Lines, Literal, Quoted};
use super::{ExportJob, SCENE_EXTENSION};
use crate::export::paths::get_file_reference;
use crate::map::{Properties, PropertyValue};
use crate::project::files;

/// The metadata entry that holds the properties whose names cannot be metadata names.
const OTHER_PROPERTIES: &str = "tiled_properties";

/// Returns the value of Godot's `Variant.Type` for `value` as custom data.
pub fn get_variant_type(value: &PropertyValue) -> u8 {
    match value {
        PropertyValue::Bool(_) => 1,
        PropertyValue::Int(_) | PropertyValue::Object(_) => 2,
        PropertyValue::Float(_) => 3,
        PropertyValue::String(_) | PropertyValue::File(_) | PropertyValue::Other { .. } => 4,
        PropertyValue::Color(_) => 20,
        PropertyValue::Class(_) => 27,
        PropertyValue::List(_) => 28,
    }
}

/// Formats the property values of one file.
#[derive(Clone, Copy)]
pub struct ValueFormatter<'a> {
    pub job: &'a ExportJob<'a>,
    pub project: &'a GodotProject,
    /// The directory that `file` values are relative to.
    pub directory: &'a Path,
    /// Formats a link to the object with an id.
    pub format_link: &'a dyn Fn(u32) -> String,
}

impl ValueFormatter<'_> {
    /// Returns the literal for the `value` of the property `name`.
    pub fn format_value(&self, name: &str, value: &PropertyValue) -> String {
        if let Some(path) = self.format_file(name, value) {
            return Quoted(&path).to_string();
        }
        match value {
            PropertyValue::Bool(flag) => flag.to_string(),
            PropertyValue::Int(int) => int.to_string(),
            PropertyValue::Float(float) => format!("{:?}", if float.is_finite() { *float } else { 0.0 }),
            PropertyValue::Color(color) => Literal(color.unwrap_or_default()).to_string(),
            PropertyValue::Object(id) => (self.format_link)(*id),
            PropertyValue::Class(members) => self.format_dictionary(members),
            PropertyValue::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.format_value("", &item.value)).collect();
                format!("[{}]", items.join(", "))
            }
            text => Quoted(&text.to_text()).to_string(),
        }
    }

    /// Returns the path by which Godot finds the file that a property names. An exported map becomes its scene.
    fn format_file(&self, name: &str, value: &PropertyValue) -> Option<String> {
        let reference = get_file_reference(name, value)?;
        let path = files::resolve(self.directory, reference);
        if let Some(index) = self.job.find_map_index(&path) {
            return Some(self.project.format_output_path(&self.job.get_map_file(index, SCENE_EXTENSION)));
        }
        let is_url = reference.contains("://") && files::parse_file_url(reference).is_none();
        (matches!(value, PropertyValue::File(_)) && !is_url).then(|| self.project.format_path(&path))
    }

    fn format_dictionary(&self, properties: &Properties) -> String {
        let entries = properties.iter().map(|property| {
            format!("{}: {}", Quoted(&property.name), self.format_value(&property.name, &property.value))
        });
        format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
    }

    /// Adds `properties` as metadata. Godot accepts only ASCII identifiers as names, so dots, hyphens and spaces
    /// become underscores. A property whose name is then invalid or in use goes into a dictionary.
    pub fn add_metadata(&self, lines: &mut Lines, properties: &Properties) {
        let mut other_properties = Properties::default();
        let mut derived_names = FxHashSet::default();
        for property in properties.iter() {
            let name = property.name.replace(['.', '-', ' '], "_");
            let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let is_unused =
                name == property.name || (properties.find(&name).is_none() && derived_names.insert(name.clone()));
            if is_identifier && is_unused && name != OTHER_PROPERTIES {
                lines.add_property(format_args!("metadata/{name}"), self.format_value(&property.name, &property.value));
            } else {
                other_properties.0.push(property.clone());
            }
        }
        if !other_properties.is_empty() {
            lines.add_property(format_args!("metadata/{OTHER_PROPERTIES}"), self.format_dictionary(&other_properties));
        }
    }
}
