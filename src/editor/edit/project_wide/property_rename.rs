//! Renaming a property, a member of a class, or a value of an enum.

use std::sync::Arc;

use serde_json::Value;

use super::owners::edit_definition_owners;
use super::project_settings::{Preset, get_setting_mut, rename_key, visit_strings, write_difference};
use super::{EditResult, FileContext, Owner, ProjectEdit};
use crate::editor::edit::custom_types::{TypeEdit, apply_type_edit};
use crate::editor::edit::kinds::get_kind_section;
use crate::format::TiledProject;
use crate::map::{ClassUsage, CustomTypes, Name, Properties, Property, PropertyValue};
use crate::project::{ProjectFile, binding};

/// The class to which a [`PropertyRename`] is limited.
#[derive(Clone)]
pub struct ClassFilter {
    pub name: Name,
    pub usage: ClassUsage,
    /// Whether the class is a kind, which objects name in any letter case.
    pub is_kind: bool,
}

pub struct PropertyRename {
    pub old_name: Name,
    pub new_name: Name,
    /// `None` renames the property of every owner, and the member of every class.
    pub class: Option<ClassFilter>,
    /// `None` leaves `playtile.json` as it is.
    pub preset: Option<Preset>,
}

impl PropertyRename {
    fn includes_class(&self, class: &str, usage: ClassUsage) -> bool {
        self.class.as_ref().is_none_or(|filter| {
            let is_named = filter.name == class || filter.is_kind && filter.name.eq_ignore_ascii_case(class);
            is_named && filter.usage.intersects(usage)
        })
    }

    fn rename_in_list(&self, properties: &mut Properties) -> EditResult {
        let Self { old_name, new_name, .. } = self;
        if properties.find(old_name).is_some() && properties.find(new_name).is_some() {
            return Err(format!("an element has both `{old_name}` and `{new_name}`, so one value would be lost"));
        }
        for property in properties.0.iter_mut().filter(|property| property.name == *old_name) {
            property.name.clone_from(new_name);
        }
        Ok(())
    }

    fn rename_in_members(&self, property: &mut Property) -> EditResult {
        let holds_spawn_defaults =
            |filter: &ClassFilter| filter.is_kind && property.name == binding::format_spawn_defaults_name(&filter.name);
        let is_included = self.includes_class(&property.custom_type, ClassUsage::PROPERTY)
            || self.class.as_ref().is_some_and(holds_spawn_defaults);
        if let PropertyValue::Class(members) = &mut property.value
            && is_included
        {
            self.rename_in_list(members)?;
        }
        property.value.children_mut().iter_mut().try_for_each(|child| self.rename_in_members(child))
    }

    /// Renames a field of the kind `definition`, and the bindings such as `$name` that read it.
    fn rename_in_kind(&self, definition: &mut Value) {
        rename_key(definition.get_mut("fields"), &self.old_name, &self.new_name);
        visit_strings(definition, &|text| {
            // These two bindings read the object itself, and not a property.
            if let Some(names) = text.strip_prefix('$').filter(|_| !["name", "class"].contains(&self.old_name.as_str()))
            {
                let names = names.split('|').map(|name| if name == self.old_name { &*self.new_name } else { name });
                *text = format!("${}", Vec::from_iter(names).join("|"));
            }
        });
    }

    fn rename_in_kinds(&self, file: &mut ProjectFile, preset: &Preset) {
        let mut expected = preset.resolve_file(file);
        let mut kind_keys = Vec::new();
        for section in [false, true].map(get_kind_section) {
            let names = expected[section].as_object().into_iter().flat_map(|kinds| kinds.keys());
            kind_keys.extend(names.map(|name| (section, name.clone())));
        }
        for (section, name) in kind_keys.iter().filter(|(_, name)| self.includes_class(name, ClassUsage::OBJECT)) {
            self.rename_in_kind(&mut expected[section][name]);
            if let Some(definition) = get_setting_mut(file, &[section, name]) {
                self.rename_in_kind(definition);
            }
        }
        // An override also reaches the kinds that extend its kind, which a second pass corrects.
        let mut actual = preset.resolve_file(file);
        for (section, name) in kind_keys.iter().chain(&kind_keys) {
            if actual[section][name] != expected[section][name] {
                write_difference(
                    file,
                    &[section, name],
                    &actual[section][name],
                    &expected[section][name],
                    &Value::Null,
                );
                actual = preset.resolve_file(file);
            }
        }
    }
}

impl ProjectEdit for PropertyRename {
    fn applies_to(&self, file: &FileContext) -> bool {
        !file.is_foreign
    }

    fn edit_owner(&self, _: &FileContext, owner: Owner) -> EditResult {
        if self.includes_class(&owner.effective_class, owner.usage) {
            self.rename_in_list(owner.properties)?;
        }
        owner.properties.0.iter_mut().try_for_each(|property| self.rename_in_members(property))
    }

    fn edit_project_file(&self, file: &FileContext, project_file: &mut ProjectFile) {
        let Some(preset) = self.preset.as_ref().filter(|_| file.shares_kinds) else { return };
        self.rename_in_kinds(project_file, preset);
        preset.rename_in_tile_rules(project_file, "properties", [&self.old_name, &self.new_name], self.class.is_some());
        let merged = preset.merge_file(project_file);
        for [rule_name, key] in [["spawn", "property"], ["animation", "length"], ["animation", "delay"]] {
            if self.class.is_none() && merged["tiles"][rule_name][key] == *self.old_name {
                project_file.set(&["tiles", rule_name, key], Some(self.new_name.as_str().into()));
            }
        }
    }
}

/// Renames one value of an enum. Values that are stored as integers need no change.
pub struct EnumValueRename {
    /// The types before the rename.
    pub types: Arc<CustomTypes>,
    pub enum_name: Name,
    /// The index of the enum's definition in the map's `.tiled-project`.
    pub definition_index: usize,
    pub old_value: Name,
    pub new_value: Name,
}

impl EnumValueRename {
    fn rename_value<'a>(&'a self, value: &'a str) -> &'a str {
        if value == self.old_value { &self.new_value } else { value }
    }

    /// A property without a type of its own has that of its declaration in `declarations`.
    fn rename_in_list(&self, properties: &mut [Property], declarations: Option<&Properties>) {
        for property in properties {
            let declaration = declarations.and_then(|members| members.find(&property.name));
            let type_name =
                declaration.filter(|_| property.custom_type.is_empty()).unwrap_or(property).custom_type.clone();
            if let PropertyValue::String(text) = &mut property.value
                && type_name == self.enum_name
            {
                let has_flags = self.types.enums.get(&type_name).is_some_and(|enum_type| enum_type.flags);
                let values = text.split(|character| has_flags && character == ',');
                *text = Vec::from_iter(values.map(|value| self.rename_value(value))).join(",").into();
            }
            let members = self.types.get_class_members(&type_name, ClassUsage::PROPERTY);
            self.rename_in_list(property.value.children_mut(), members);
        }
    }
}

impl ProjectEdit for EnumValueRename {
    fn applies_to(&self, file: &FileContext) -> bool {
        file.shares_types
    }

    fn edit_owner(&self, _: &FileContext, owner: Owner) -> EditResult {
        self.rename_in_list(&mut owner.properties.0, self.types.get_class_members(&owner.effective_class, owner.usage));
        Ok(())
    }

    fn edit_tiled_project(&self, file: &FileContext, project: &mut TiledProject) -> EditResult {
        let Some(enum_type) = project.types().enums.get(&self.enum_name) else { return Ok(()) };
        if enum_type.values.contains(&self.new_value) {
            return Err(format!("`{}` has a value `{}` already", self.enum_name, self.new_value));
        }
        if self.new_value.is_empty() || enum_type.flags && self.new_value.contains(',') {
            return Err("a value must not be empty, and that of an enum with several choices must have no comma".into());
        }
        let values = enum_type.values.iter().map(|value| self.rename_value(value).into()).collect();
        let edit = TypeEdit::SetValues(self.definition_index, values);
        *project = apply_type_edit(project, edit).map_err(|error| error.to_string())?;
        edit_definition_owners(project, &|owner| self.edit_owner(file, owner))
    }
}
