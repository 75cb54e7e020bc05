//! The classes and enums of a Tiled project, and the rules by which Tiled applies them to property values.

use std::ops::Index;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Name, Properties, Property, PropertyValue};
use crate::geometry::Color;

/// The maximum number of values in one class once all nested defaults are expanded.
const MAX_EXPANDED_VALUES: usize = 1 << 16;
/// The maximum nesting depth of an expanded class.
const MAX_CLASS_DEPTH: usize = 64;

/// Custom types by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CustomTypes {
    /// In file order.
    pub classes: ClassTable,
    /// In file order.
    pub enums: IndexMap<Name, EnumType>,
    /// The object types file of a project from before Tiled 1.9, relative to the project, or empty.
    pub object_types_file: Name,
}

bitflags::bitflags! {
    /// The owners that a class applies to: Tiled's `useAs`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ClassUsage: u8 {
        /// The value of a property.
        const PROPERTY = 1;
        /// A map.
        const MAP = 1 << 1;
        /// A layer of any type.
        const LAYER = 1 << 2;
        /// An object or a collision shape.
        const OBJECT = 1 << 3;
        /// A tile.
        const TILE = 1 << 4;
        /// A tileset.
        const TILESET = 1 << 5;
        /// A color of a Wang set.
        const WANGCOLOR = 1 << 6;
        /// A Wang set.
        const WANGSET = 1 << 7;
    }
}

/// A class: members with their defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassType {
    /// The color of objects of this class.
    pub color: Option<Color>,
    /// The owners that it applies to.
    pub usage: ClassUsage,
    /// With their types and defaults.
    pub members: Properties,
}

/// Classes by case-sensitive name. Several classes with different [`ClassUsage`] may share a name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassTable(IndexMap<Name, Vec<ClassType>>);

impl ClassTable {
    /// Appends a class. An earlier class with the same name and usage takes precedence.
    pub fn insert(&mut self, name: Name, class: ClassType) {
        self.0.entry(name).or_default().push(class);
    }

    /// Adds a class in place of the first one with the same name and an overlapping usage.
    pub fn replace(&mut self, name: Name, class: ClassType) {
        match self.find_mut(&name, class.usage) {
            Some(existing) => *existing = class,
            None => self.insert(name, class),
        }
    }

    /// Returns the first class named `name` that applies to `usage`.
    pub fn find(&self, name: &str, usage: ClassUsage) -> Option<&ClassType> {
        self.0.get(name)?.iter().find(|class| class.usage.intersects(usage))
    }

    fn find_mut(&mut self, name: &str, usage: ClassUsage) -> Option<&mut ClassType> {
        self.0.get_mut(name)?.iter_mut().find(|class| class.usage.intersects(usage))
    }

    /// Whether any class is named `name`.
    pub fn contains_key(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Whether there are no classes.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The distinct class names.
    pub fn keys(&self) -> impl Iterator<Item = &Name> {
        self.0.keys()
    }

    /// The names of the classes that apply to `usage`.
    pub fn iter_names(&self, usage: ClassUsage) -> impl Iterator<Item = &Name> {
        self.keys().filter(move |name| self.find(name, usage).is_some())
    }

    /// All classes, mutably.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut ClassType> {
        self.0.values_mut().flatten()
    }
}

impl Index<&str> for ClassTable {
    type Output = ClassType;

    fn index(&self, name: &str) -> &ClassType {
        &self.0[name][0]
    }
}

/// A choice among names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EnumType {
    /// In index order.
    pub values: Vec<Name>,
    /// Whether several values may be selected. They are stored comma-separated, or as a bit mask.
    pub flags: bool,
    /// Whether values are stored as integers instead of names: Tiled's `storageType`.
    pub stores_integers: bool,
}

impl EnumType {
    /// Returns the index or bit mask for `text`, or `None` if it contains an undeclared name.
    fn parse_names(&self, text: &str) -> Option<i64> {
        let find_index = |name: &str| self.values.iter().position(|value| value == name);
        if !self.flags {
            return find_index(text).map(|index| index as i64);
        }
        let mut names = text.split(',').filter(|name| !name.is_empty());
        names.try_fold(0, |mask, name| Some(mask | 1_i64.checked_shl(find_index(name)? as u32)?))
    }

    /// Returns the names for an index or bit mask, or `None` if the index is out of range.
    fn format_names(&self, number: i64) -> Option<Name> {
        if !self.flags {
            return self.values.get(usize::try_from(number).ok()?).cloned();
        }
        let selected = self.values.iter().zip(0..i64::BITS).filter(|(_, bit)| number >> bit & 1 == 1);
        Some(selected.map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(",").into())
    }

    /// Converts `value` to the storage type. Returns `None` for a value that the enum does not declare.
    fn convert_to_storage(&self, value: &PropertyValue) -> Option<PropertyValue> {
        let number = match value {
            PropertyValue::Int(number) => *number,
            PropertyValue::String(text) => self.parse_names(text)?,
            _ => return None,
        };
        if self.stores_integers {
            Some(PropertyValue::Int(number))
        } else {
            self.format_names(number).map(PropertyValue::String)
        }
    }
}

/// The size of a value with all class defaults expanded. It is an upper bound.
#[derive(Clone, Copy, Default)]
struct ExpandedSize {
    value_count: usize,
    depth: usize,
}

/// The expanded size of each visited class, or `None` while its members are being visited.
type ClassSizes = FxHashMap<Name, Option<ExpandedSize>>;

impl CustomTypes {
    /// Returns the members of the class named `class` that applies to `usage`.
    pub fn get_class_members(&self, class: &str, usage: ClassUsage) -> Option<&Properties> {
        if class.is_empty() {
            return None;
        }
        self.classes.find(class, usage).map(|class| &class.members)
    }

    /// Gives the members of a class value their declared types, which JSON does not store. A value keeps its JSON
    /// representation: one that would be written differently afterwards is not converted.
    pub fn restore_member_types(&self, property: &mut Property) {
        let PropertyValue::Class(members) = &mut property.value else { return };
        let Some(declarations) = self.get_class_members(&property.custom_type, ClassUsage::PROPERTY) else { return };
        for member in &mut members.0 {
            let Some(declaration) = declarations.find(&member.name) else { continue };
            if member.custom_type.is_empty() {
                member.custom_type = declaration.custom_type.clone();
            }
            let is_lossless = match (&declaration.value, &member.value) {
                (PropertyValue::Float(_), PropertyValue::Int(_)) => true,
                (PropertyValue::File(_), PropertyValue::String(_)) => true,
                (PropertyValue::Object(_), PropertyValue::Int(id)) => u32::try_from(*id).is_ok(),
                (PropertyValue::Color(_), PropertyValue::String(text)) => {
                    Color::parse(text).map(Color::to_argb).unwrap_or_default() == *text
                }
                _ => false,
            };
            if is_lossless {
                member.value.convert_to_type_of(&declaration.value);
            }
        }
    }

    /// Adds the default of every unset class member and converts enums to their storage type, at any depth.
    pub fn expand_value(&self, property: &mut Property) {
        match &mut property.value {
            PropertyValue::List(items) => {
                for item in items {
                    self.expand_value(item);
                }
            }
            PropertyValue::Class(members) => {
                if let Some(declarations) = self.get_class_members(&property.custom_type, ClassUsage::PROPERTY) {
                    self.expand_members(members, declarations);
                }
            }
            value => {
                let enum_type = self.enums.get(&property.custom_type);
                if let Some(stored) = enum_type.and_then(|enum_type| enum_type.convert_to_storage(value)) {
                    *value = stored;
                }
            }
        }
    }

    fn expand_members(&self, members: &mut Properties, declarations: &Properties) {
        members.inherit(declarations);
        for member in &mut members.0 {
            let Some(declaration) = declarations.find(&member.name) else { continue };
            if declaration.custom_type.is_empty() {
                member.value.convert_to_type_of(&declaration.value);
            } else if member.custom_type.is_empty() {
                member.custom_type = declaration.custom_type.clone();
            }
            self.expand_value(member);
        }
    }

    /// Prepares parsed classes for [`Self::expand_value`]: types their nested defaults and, like Tiled, removes the
    /// members through which a class would contain itself. Fails if a class expands beyond the limits.
    pub fn link_classes(&mut self) -> Result<(), String> {
        let declarations = self.clone();
        for member in self.classes.values_mut().flat_map(|class| &mut class.members.0) {
            member.visit_mut(&mut |property| declarations.restore_member_types(property));
        }
        let mut sizes = ClassSizes::default();
        for name in declarations.classes.keys() {
            self.link_class(name, &mut sizes, 0)?;
        }
        Ok(())
    }

    /// Returns the expanded size of the property class `name`, or `None` if it is being visited.
    fn link_class(
        &mut self,
        name: &Name,
        sizes: &mut ClassSizes,
        depth: usize,
    ) -> Result<Option<ExpandedSize>, String> {
        if let Some(size) = sizes.get(name) {
            return Ok(*size);
        }
        let Some(class) = self.classes.find(name, ClassUsage::PROPERTY) else {
            return Ok(Some(ExpandedSize::default()));
        };
        let depth_error = || format!("class `{name}` exceeds the nesting limit of {MAX_CLASS_DEPTH} levels");
        if depth > MAX_CLASS_DEPTH {
            return Err(depth_error());
        }
        let mut members = class.members.clone();
        sizes.insert(name.clone(), None);
        let size = self.link_values(&mut members.0, sizes, depth + 1)?;
        if size.depth > MAX_CLASS_DEPTH {
            return Err(depth_error());
        }
        if size.value_count > MAX_EXPANDED_VALUES {
            return Err(format!("class `{name}` expands to more than the limit of {MAX_EXPANDED_VALUES} values"));
        }
        if let Some(class) = self.classes.find_mut(name, ClassUsage::PROPERTY) {
            class.members = members;
        }
        sizes.insert(name.clone(), Some(size));
        Ok(Some(size))
    }

    /// Removes the `values` that close a cycle, and returns the expanded size of the others.
    fn link_values(
        &mut self,
        values: &mut Vec<Property>,
        sizes: &mut ClassSizes,
        depth: usize,
    ) -> Result<ExpandedSize, String> {
        let mut total = ExpandedSize::default();
        for mut property in std::mem::take(values) {
            let Some(defaults) = self.link_class(&property.custom_type, sizes, depth)? else { continue };
            let children = match &mut property.value {
                PropertyValue::Class(Properties(children)) | PropertyValue::List(children) => {
                    self.link_values(children, sizes, depth + 1)?
                }
                _ => ExpandedSize::default(),
            };
            total.value_count += 1 + defaults.value_count + children.value_count;
            total.depth = total.depth.max(1 + defaults.depth.max(children.depth));
            values.push(property);
        }
        Ok(total)
    }
}
