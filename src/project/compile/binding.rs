//! Where a trait's field gets its value: the object, its kind, or the trait's default, in that order.

use crate::engine::{Field, FieldType, Setting};
use crate::geometry::Color;
use crate::map::{ClassUsage, CustomTypes, Map, Name, Object, Properties, PropertyValue};
use crate::project::Kind;
use crate::project::inheritance::PropertyChain;

/// The property by which one object overrides a trait's field, such as `walk.speed`.
pub fn property_name(trait_name: &str, field: &str) -> String {
    format!("{trait_name}.{field}")
}

/// The kind's field that a value such as `$target` reads.
pub fn bound_name(value: &Setting) -> Option<&str> {
    match value {
        Setting::Text(text) => text.strip_prefix('$'),
        _ => None,
    }
}

/// All that a value reads, in order: `$creature|class` is the field `creature` if it is set, and else the class.
pub fn bound_names(value: &Setting) -> impl Iterator<Item = &str> {
    bound_name(value).into_iter().flat_map(|names| names.split('|'))
}

/// A property's value as a setting.
pub fn setting(value: &PropertyValue) -> Option<Setting> {
    Some(match value {
        PropertyValue::String(text) | PropertyValue::File(text) => Setting::Text(text.clone()),
        PropertyValue::Bool(flag) => Setting::Flag(*flag),
        PropertyValue::Object(id) => Setting::Number((*id).into()),
        PropertyValue::Color(color) => Setting::Text(color.map(|color| color.to_string()).unwrap_or_default().into()),
        PropertyValue::Other { text, .. } => Setting::Text((&**text).into()),
        other => Setting::Number(other.as_f64()?),
    })
}

/// A setting as the property that Tiled would show for a field of this type.
pub fn property(value: &Setting, field: &Field) -> PropertyValue {
    match field.field_type {
        FieldType::Number => PropertyValue::Float(value.number()),
        FieldType::Integer => PropertyValue::Int(value.number() as i64),
        FieldType::Flag => PropertyValue::Bool(crate::engine::SettingType::from_setting(value)),
        FieldType::Link => PropertyValue::Object(value.number() as u32),
        FieldType::Color => PropertyValue::Color(Color::parse(&value.text())),
        FieldType::File => PropertyValue::File(value.text()),
        FieldType::Text | FieldType::Choice | FieldType::Kind => PropertyValue::String(value.text()),
    }
}

/// The value, or the field's default, kept within the field's range.
pub fn within_range(value: Option<Setting>, field: &Field) -> Setting {
    match value {
        Some(value) if field.range.is_some() => Setting::Number(field.clamp(value.number())),
        value => value.unwrap_or_else(|| field.default_value()),
    }
}

/// Returns the name of the class-valued map property that holds the [spawn defaults](find_spawn_defaults) of a kind.
pub fn format_spawn_defaults_name(kind_name: &str) -> String {
    format!("kind.{kind_name}")
}

/// Returns the properties of the entities of a kind that have no object of their own, such as projectiles: the members
/// of the map property `kind.NAME`, or else those of the Tiled class `NAME`.
pub fn find_spawn_defaults<'a>(map: &'a Map, types: &'a CustomTypes, kind_name: &str) -> Option<&'a Properties> {
    match map.properties.get(&format_spawn_defaults_name(kind_name)) {
        Some(PropertyValue::Class(members)) => Some(members),
        _ => types.get_class_members(kind_name, ClassUsage::OBJECT),
    }
}

/// Returns the resolved property `name` of `chain` as a setting.
pub fn resolve_setting(chain: &PropertyChain, name: &str) -> Option<Setting> {
    setting(&chain.resolve(name)?.value)
}

/// Resolves the trait fields of one entity or zone.
#[derive(Clone, Copy)]
pub struct PropertyResolver<'a> {
    /// The map, for the object's template and tile.
    pub map: &'a Map,
    /// The classes of the Tiled project.
    pub types: &'a CustomTypes,
    /// `None` for an entity that is spawned during play.
    pub object: Option<&'a Object>,
    /// The value of `$class`. Without an object, it is the name of the kind.
    pub class: &'a str,
}

impl<'a> PropertyResolver<'a> {
    /// Returns the properties of the object, or without one the spawn defaults of the kind.
    pub fn get_chain(&self) -> PropertyChain<'a> {
        match self.object {
            Some(object) => PropertyChain::for_object(self.types, self.map, object),
            None => {
                PropertyChain::empty(self.types).with_fallback(find_spawn_defaults(self.map, self.types, self.class))
            }
        }
    }

    /// Returns the value of a trait's field. `given` is the kind's value for it.
    pub fn value(&self, kind: &Kind, trait_name: &str, field: &(&str, Field), given: Option<&Setting>) -> Setting {
        self.resolve_field(&self.get_chain(), kind, trait_name, field, given)
    }

    /// As [`Self::value`], with the properties of `chain`.
    pub(super) fn resolve_field(
        &self,
        chain: &PropertyChain,
        kind: &Kind,
        trait_name: &str,
        (name, field): &(&str, Field),
        given: Option<&Setting>,
    ) -> Setting {
        let value = resolve_setting(chain, &property_name(trait_name, name)).or_else(|| match given? {
            literal if bound_name(literal).is_none() => Some(literal.clone()),
            binding => {
                let values = bound_names(binding).filter_map(|name| self.resolve_binding(chain, kind, name));
                values.reduce(|first, next| if first == Setting::Text(Name::default()) { next } else { first })
            }
        });
        within_range(value, field)
    }

    /// Returns the value of the binding `$name`.
    fn resolve_binding(&self, chain: &PropertyChain, kind: &Kind, name: &str) -> Option<Setting> {
        match name {
            "class" => Some(Setting::Text(self.class.into())),
            "name" => self.object.map(|object| Setting::Text(Name::clone(&object.name))),
            _ => resolve_setting(chain, name).or_else(|| kind.fields.get(name)?.stated_default()),
        }
    }
}
