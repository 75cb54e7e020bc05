//! The types of fields, as fields of kinds and as Tiled's custom types.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::schema::{EnumDefinition, FieldDefinition};
use super::source::Source;
use crate::engine::{Field, FieldType};
use crate::format::{self, TiledProject};
use crate::geometry::Color;
use crate::map::{Name, Properties, Property, PropertyValue};
use crate::project::binding;

/// The class of a reference to an entity of another map.
pub const REFERENCE_CLASS: &str = "LdtkEntityRef";
/// The class of a rectangle of a tileset's image.
pub const TILE_CLASS: &str = "LdtkTile";
/// Stands for a missing bound of a number.
const UNBOUNDED: f64 = 1e9;

/// The type of a field, or of each item if it is an array.
#[derive(Clone, Copy)]
pub enum ItemType<'a> {
    Integer,
    Number,
    Flag,
    Text,
    Color,
    File,
    /// With the name of its custom type.
    Choice(&'a Name, &'a EnumDefinition),
    Point,
    Reference,
    Tile,
}

/// The location of an entity.
pub struct EntityLocation<'a> {
    pub level_index: usize,
    pub map_file: &'a Name,
    pub object_id: u32,
}

/// What the values of fields refer to.
pub struct FieldTypes<'a> {
    /// By identifier, each with the name of its custom type.
    enums: IndexMap<&'a str, (Name, &'a EnumDefinition)>,
    /// By iid.
    pub entities: FxHashMap<&'a str, EntityLocation<'a>>,
}

impl FieldDefinition {
    fn get_item_type_name(&self) -> Option<&str> {
        self.type_name.strip_prefix("Array<")?.strip_suffix('>')
    }

    /// Whether it is an array of points that LDtk draws as a line from the entity. It becomes one linked shape.
    pub fn is_path(&self) -> bool {
        self.get_item_type_name() == Some("Point") && self.editor_display_mode.starts_with("PointPath")
    }

    pub fn is_list(&self) -> bool {
        self.get_item_type_name().is_some() && !self.is_path()
    }
}

impl ItemType<'_> {
    /// Converts a number, boolean or text. Any other `value` gives the type's empty value.
    pub fn create_property(self, name: &str, value: &Value) -> Property {
        let text = Name::from(value.as_str().unwrap_or_default());
        let (value, custom_type) = match self {
            Self::Integer => (PropertyValue::Int(value.as_i64().unwrap_or(value.as_f64().unwrap_or(0.0) as i64)), ""),
            Self::Number => (PropertyValue::Float(value.as_f64().unwrap_or(0.0)), ""),
            Self::Flag => (PropertyValue::Bool(value.as_bool().unwrap_or(false)), ""),
            Self::Text => (PropertyValue::String(text), ""),
            Self::Color => {
                let text = value.as_u64().map_or(text, |number| format!("#{:06x}", number & 0xff_ffff).into());
                (PropertyValue::Color(Color::parse(&text)), "")
            }
            Self::File => (PropertyValue::File(text), ""),
            Self::Choice(type_name, _) => (PropertyValue::String(text), type_name.as_str()),
            Self::Point | Self::Reference => (PropertyValue::Object(0), ""),
            Self::Tile => (PropertyValue::Class(Properties::default()), TILE_CLASS),
        };
        Property { custom_type: custom_type.into(), ..Property::new(name, value) }
    }
}

impl<'a> FieldTypes<'a> {
    /// `map_files` has the file name of each level.
    pub fn new(source: &'a Source, map_files: &'a [Name]) -> Self {
        let definitions = &source.definitions;
        let enums = definitions.enums.iter().chain(&definitions.external_enums).map(|definition| {
            // Tiled has one namespace for classes and enums.
            let is_taken = definitions.entities.iter().any(|entity| entity.identifier == definition.identifier);
            let type_name = format!("{}{}", definition.identifier, if is_taken { "Enum" } else { "" });
            (definition.identifier.as_str(), (type_name.into(), definition))
        });
        let mut entities = FxHashMap::default();
        for (level_index, (level, map_file)) in source.iter_levels().zip(map_files).enumerate() {
            for (object_id, entity) in (1..).zip(level.iter_entities()) {
                entities.insert(entity.iid.as_str(), EntityLocation { level_index, map_file, object_id });
            }
        }
        Self { enums: enums.collect(), entities }
    }

    pub fn get_item_type(&self, field: &FieldDefinition) -> ItemType<'_> {
        match field.get_item_type_name().unwrap_or(&field.type_name) {
            "Int" => ItemType::Integer,
            "Float" => ItemType::Number,
            "Bool" => ItemType::Flag,
            "Color" => ItemType::Color,
            "FilePath" => ItemType::File,
            "Point" => ItemType::Point,
            "EntityRef" => ItemType::Reference,
            "Tile" => ItemType::Tile,
            name => match name.split_once('.').and_then(|(_, identifier)| self.enums.get(identifier)) {
                Some((type_name, definition)) => ItemType::Choice(type_name, definition),
                None => ItemType::Text,
            },
        }
    }

    /// Returns the member of a class for `field`, with its default value.
    fn create_member(&self, field: &FieldDefinition) -> Property {
        if field.is_list() {
            return Property::new(&field.identifier, PropertyValue::List(Vec::new()));
        }
        self.get_item_type(field).create_property(&field.identifier, &field.default_override["params"][0])
    }

    /// Returns the field of a kind for `field`. A list or a tile is only a member of the kind's class.
    pub fn create_kind_field(&self, field: &FieldDefinition) -> Option<Field> {
        let mut values = Vec::new();
        let field_type = match self.get_item_type(field) {
            _ if field.is_list() => return None,
            ItemType::Tile => return None,
            ItemType::Integer => FieldType::Integer,
            ItemType::Number => FieldType::Number,
            ItemType::Flag => FieldType::Flag,
            ItemType::Text => FieldType::Text,
            ItemType::Color => FieldType::Color,
            ItemType::File => FieldType::File,
            ItemType::Point | ItemType::Reference => FieldType::Link,
            ItemType::Choice(_, definition) => {
                values.extend(definition.values.iter().map(|value| value.id.clone()));
                FieldType::Choice
            }
        };
        let has_range =
            matches!(field_type, FieldType::Integer | FieldType::Number) && field.min.or(field.max).is_some();
        let range = [field.min.unwrap_or(-UNBOUNDED), field.max.unwrap_or(UNBOUNDED)];
        Some(Field {
            field_type,
            values,
            help: field.doc.clone().unwrap_or_default(),
            default: binding::setting(&self.create_member(field).value).filter(|_| !field.default_override.is_null()),
            range: (has_range && range[0] <= range[1]).then_some(range),
            ..Field::default()
        })
    }

    /// Returns a Tiled project with the enums, and a class for each entity definition.
    pub fn create_tiled_project(&self, source: &Source) -> format::Result<TiledProject> {
        let mut types = Vec::from_iter(self.enums.values().map(|(name, definition)| {
            let values = Value::from_iter(definition.values.iter().map(|value| value.id.as_str()));
            json!({ "name": name, "storageType": "string", "type": "enum", "values": values, "valuesAsFlags": false })
        }));
        let create_members = |file_name: &str, integer_names: &[&str]| {
            let integers = integer_names.iter().map(|name| ItemType::Integer.create_property(name, &Value::Null));
            Vec::from_iter(integers.chain([ItemType::File.create_property(file_name, &Value::Null)]))
        };
        let value_classes = [
            (REFERENCE_CLASS, create_members("map", &["object"])),
            (TILE_CLASS, create_members("image", &["height", "width", "x", "y"])),
        ];
        let entity_classes = source.definitions.entities.iter().map(|entity| {
            let members = entity.field_defs.iter().map(|field| self.create_member(field)).collect();
            (entity.identifier.as_str(), members, Color::parse(&entity.color), "object")
        });
        let classes = value_classes.into_iter().map(|(name, members)| (name, members, None, "property"));
        let project = TiledProject::default();
        for (name, mut members, color, usage) in classes.chain(entity_classes) {
            members.sort_by(|left: &Property, right| left.name.cmp(&right.name));
            let members = members.iter().map(|member| format::write_class_member(member, project.types()));
            let members = members.collect::<format::Result<Vec<_>>>()?;
            let color = color.unwrap_or(Color([160, 160, 164, 255])).to_argb();
            types.push(json!({ "color": color, "members": members, "name": name, "type": "class", "useAs": [usage] }));
        }
        for (id, definition) in (1..).zip(&mut types) {
            definition["id"] = json!(id);
        }
        project.with_definitions(types)
    }
}
