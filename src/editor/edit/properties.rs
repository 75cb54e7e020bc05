//! Edits of custom properties, described so that one edit applies to several owners without copying unrelated values.

use crate::map::{Aside, ClassUsage, CustomTypes, EnumType, Map, Name, Object, Properties, Property, PropertyValue};

const BUILTIN_TYPES: [&str; 8] = ["string", "int", "float", "bool", "color", "file", "object", "list"];
/// The number of flags that an integer enum value can store.
const MAX_FLAG_COUNT: usize = 63;

/// A change to one property in a [`Properties`] list.
pub struct PropertyEdit {
    /// The edited property. It supplies the name and type, and the value for `Add` and `Set`.
    pub property: Property,
    pub operation: PropertyOperation,
}

/// The change that a [`PropertyEdit`] makes.
pub enum PropertyOperation {
    /// Inserts the property, unless the owner already has or inherits one with that name.
    Add,
    /// Replaces the value and the custom type.
    Set,
    Remove,
    /// Changes nothing. The caller lets the user pick the referenced object on the canvas.
    PickObject,
    /// Edits one member of a class value.
    EditMember(Box<PropertyEdit>),
    /// Edits the list item at an index.
    EditItem(usize, Box<PropertyEdit>),
    AppendItem(Box<Property>),
}

impl PropertyEdit {
    /// Applies the edit to `object`, whose defaults come from `map` and `types`.
    pub fn apply_to_object(&self, object: &mut Object, map: &Map, types: &CustomTypes) {
        let mut properties = std::mem::take(&mut object.properties);
        self.apply_to_properties(&mut properties, &list_inherited_properties(map, types, object));
        object.properties = properties;
    }

    /// Applies the edit to `properties`. `inherited` holds the owner's defaults, highest precedence first.
    pub fn apply_to_properties(&self, properties: &mut Properties, inherited: &[&Properties]) {
        let name = &self.property.name;
        let default = inherited.iter().find_map(|defaults| defaults.iter().rfind(|default| default.name == *name));
        match (&self.operation, properties.0.iter_mut().rfind(|property| property.name == *name)) {
            (PropertyOperation::Remove, _) => properties.remove(name),
            (_, Some(property)) => {
                self.update_property(property, default);
            }
            (PropertyOperation::Add, None) if default.is_some() => {}
            (PropertyOperation::Add | PropertyOperation::Set, None) => properties.put(self.property.clone()),
            (_, None) => {
                let mut property = match default {
                    Some(default) => default.clone(),
                    None => Property {
                        value: PropertyValue::blank(self.property.value.type_name()),
                        ..self.property.clone()
                    },
                };
                if self.update_property(&mut property, default) {
                    properties.put(property);
                }
            }
        }
    }

    /// Applies the edit to the existing `target`. Returns `false`, with `target` unchanged, if the operation does not
    /// apply to its type or the item index is out of range.
    fn update_property(&self, target: &mut Property, default: Option<&Property>) -> bool {
        match (&self.operation, &mut target.value) {
            (PropertyOperation::Set, value) => {
                *value = self.property.value.clone();
                target.custom_type = self.property.custom_type.clone();
            }
            (PropertyOperation::EditMember(edit), PropertyValue::Class(members))
                if target.custom_type == self.property.custom_type || target.custom_type.is_empty() =>
            {
                match default.map(|default| &default.value) {
                    Some(PropertyValue::Class(defaults)) => edit.apply_to_properties(members, &[defaults]),
                    _ => edit.apply_to_properties(members, &[]),
                }
            }
            (PropertyOperation::EditItem(index, edit), PropertyValue::List(items)) if *index < items.len() => {
                if !matches!(edit.operation, PropertyOperation::Remove) {
                    return edit.update_property(&mut items[*index], None);
                }
                items.remove(*index);
            }
            (PropertyOperation::AppendItem(item), PropertyValue::List(items)) => items.push(Property::clone(item)),
            _ => return false,
        }
        true
    }
}

/// Returns the properties of `object`'s template, tile and class, highest precedence first.
pub fn list_inherited_properties<'a>(map: &'a Map, types: &'a CustomTypes, object: &'a Object) -> Vec<&'a Properties> {
    let class_members = types.get_class_members(map.class_of(object), ClassUsage::OBJECT);
    map.property_sources(object).skip(1).chain(class_members).collect()
}

/// Returns whether `value` selects the entry at `index` of `enum_type.values`.
pub fn is_enum_entry_selected(enum_type: &EnumType, value: &PropertyValue, index: usize) -> bool {
    let name = &enum_type.values[index];
    match value {
        PropertyValue::Int(bits) if enum_type.flags => index < MAX_FLAG_COUNT && bits >> index & 1 == 1,
        PropertyValue::Int(selected_index) => *selected_index == index as i64,
        other => other
            .as_str()
            .is_some_and(|text| name == text || enum_type.flags && text.split(',').any(|part| name == part)),
    }
}

/// Returns `value` with the entry at `chosen_index` selected, or toggled if `enum_type` has flags. Its type is kept.
pub fn choose_enum_entry(enum_type: &EnumType, value: &PropertyValue, chosen_index: usize) -> PropertyValue {
    let is_set_flag = |index| enum_type.flags && is_enum_entry_selected(enum_type, value, index);
    let indices = (0..enum_type.values.len()).filter(|&index| (index == chosen_index) != is_set_flag(index));
    match value {
        PropertyValue::Int(_) if enum_type.flags => {
            PropertyValue::Int(indices.filter(|index| *index < MAX_FLAG_COUNT).map(|index| 1 << index).sum())
        }
        PropertyValue::Int(_) => PropertyValue::Int(chosen_index as i64),
        _ => PropertyValue::String(
            Vec::from_iter(indices.map(|index| enum_type.values[index].as_str())).join(",").into(),
        ),
    }
}

/// A type that a new property can have.
#[derive(Clone, Copy)]
pub enum PropertyType<'a> {
    Builtin(&'static str),
    Enum(&'a Name, &'a EnumType),
    Class(&'a Name),
}

impl<'a> PropertyType<'a> {
    pub fn name(self) -> &'a str {
        match self {
            Self::Builtin(name) => name,
            Self::Enum(name, _) | Self::Class(name) => name,
        }
    }

    /// Creates a property `name` with the initial value of this type.
    pub fn create_property(self, name: &str) -> Property {
        let value = match self {
            Self::Builtin(type_name) => return Property::new(name, PropertyValue::blank(type_name)),
            Self::Enum(_, enum_type) if enum_type.stores_integers => PropertyValue::Int(0),
            Self::Enum(_, enum_type) if enum_type.flags => PropertyValue::default(),
            Self::Enum(_, enum_type) => PropertyValue::String(enum_type.values.first().cloned().unwrap_or_default()),
            Self::Class(_) => PropertyValue::Class(Properties::default()),
        };
        Property { custom_type: self.name().into(), ..Property::new(name, value) }
    }
}

/// Returns the built-in types, followed by the enums and the property classes of `types`.
pub fn list_property_types(types: &CustomTypes) -> Vec<PropertyType<'_>> {
    let enums = types.enums.iter().map(|(name, enum_type)| PropertyType::Enum(name, enum_type));
    let classes = types.classes.iter_names(ClassUsage::PROPERTY).map(PropertyType::Class);
    BUILTIN_TYPES.into_iter().map(PropertyType::Builtin).chain(enums).chain(classes).collect()
}

/// Creates the item to append to `items`: a copy of the last one, or else an empty string.
pub fn create_list_item(items: &[Property]) -> Property {
    items.last().map_or_else(Property::default, |last| Property { form: Aside::default(), ..last.clone() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choosing_an_enum_entry_selects_it_or_toggles_its_flag() {
        let create_string = |text: &str| PropertyValue::String(text.into());
        for (flags, value, chosen_index, expected) in [
            (false, PropertyValue::Int(0), 2, PropertyValue::Int(2)),
            (false, create_string("a"), 0, create_string("a")),
            (true, PropertyValue::Int(0b001), 2, PropertyValue::Int(0b101)),
            (true, PropertyValue::Int(0b101), 0, PropertyValue::Int(0b100)),
            (true, create_string("c"), 0, create_string("a,c")),
            (true, create_string("a,c"), 2, create_string("a")),
        ] {
            let enum_type = EnumType { values: ["a", "b", "c"].map(Name::from).into(), flags, ..EnumType::default() };
            assert_eq!(choose_enum_entry(&enum_type, &value, chosen_index), expected);
        }
    }
}
