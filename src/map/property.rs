//! Custom properties.

use super::{Name, SourceLayout};
use crate::geometry::Color;

/// The properties of one owner, in file order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties(pub Vec<Property>);

/// A named value. Items of a list have no name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Property {
    /// Empty for an item of a list.
    pub name: Name,
    /// Its type and content.
    pub value: PropertyValue,
    /// The class or enum of the Tiled project that the value belongs to, if any.
    pub custom_type: Name,
    /// How it stood in its file.
    pub form: SourceLayout,
}

/// A value of one of Tiled's property types.
#[derive(Clone, Debug, PartialEq)]
pub enum PropertyValue {
    /// Text, of one line or several.
    String(Name),
    /// A whole number.
    Int(i64),
    /// A real number.
    Float(f64),
    /// On or off.
    Bool(bool),
    /// `None` is a colour that was left unset.
    Color(Option<Color>),
    /// A path relative to the file that holds the property.
    File(Name),
    /// The id of an object, or 0.
    Object(u32),
    /// The members that differ from the class's defaults.
    Class(Properties),
    /// Values of any types, in order.
    List(Vec<Property>),
    /// A type that is unknown here, or text that does not fit its type.
    Other {
        /// The type as the file spells it.
        type_name: Box<str>,
        /// The value as the file spells it.
        text: Box<str>,
    },
}

impl Default for PropertyValue {
    fn default() -> Self {
        Self::String(Name::default())
    }
}

impl PropertyValue {
    /// The type as files spell it.
    pub fn type_name(&self) -> &str {
        match self {
            Self::String(_) => "string",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Bool(_) => "bool",
            Self::Color(_) => "color",
            Self::File(_) => "file",
            Self::Object(_) => "object",
            Self::Class(_) => "class",
            Self::List(_) => "list",
            Self::Other { type_name, .. } => type_name,
        }
    }

    /// The empty value of the type with this name.
    pub fn blank(type_name: &str) -> Self {
        match type_name {
            "string" | "" => Self::default(),
            "int" => Self::Int(0),
            "float" => Self::Float(0.0),
            "bool" => Self::Bool(false),
            "color" => Self::Color(None),
            "file" => Self::File(Name::default()),
            "object" => Self::Object(0),
            "class" => Self::Class(Properties::default()),
            "list" => Self::List(Vec::new()),
            _ => Self::Other { type_name: type_name.into(), text: "".into() },
        }
    }

    /// The value as a number. Old maps store numbers as text.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(*int as f64),
            Self::Float(float) => Some(*float),
            Self::Bool(flag) => Some(f64::from(*flag)),
            Self::String(text) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
            _ => None,
        }
    }

    /// Whether the value switches something on. Old maps say so with an empty text.
    pub fn is_on(&self) -> bool {
        match self {
            Self::String(text) => !["false", "no", "0"].iter().any(|no| text.trim().eq_ignore_ascii_case(no)),
            other => other.as_f64() != Some(0.0),
        }
    }

    /// The text of a string or the path of a file.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::File(text) => Some(text),
            _ => None,
        }
    }

    /// Formats a scalar as in a TMX file. A class or list gives an empty string.
    pub fn to_text(&self) -> Name {
        match self {
            Self::String(text) | Self::File(text) => text.clone(),
            Self::Int(int) => int.to_string().into(),
            Self::Float(float) => float.to_string().into(),
            Self::Bool(flag) => flag.to_string().into(),
            Self::Color(color) => color.map(Color::to_argb).unwrap_or_default().into(),
            Self::Object(id) => id.to_string().into(),
            Self::Other { text, .. } => (&**text).into(),
            Self::Class(_) | Self::List(_) => Name::default(),
        }
    }

    /// Converts a scalar to the type of `declared`, as Tiled does for a class member whose declared type has changed.
    pub(super) fn convert_to_type_of(&mut self, declared: &Self) {
        if self.type_name() == declared.type_name() || !self.is_scalar() {
            return;
        }
        let text = self.to_text();
        let number = if let Self::Object(id) = self { f64::from(*id) } else { self.as_f64().unwrap_or(0.0) };
        *self = match declared {
            Self::String(_) => Self::String(text),
            Self::File(_) => Self::File(text),
            Self::Int(_) => Self::Int(number.round() as i64),
            Self::Float(_) => Self::Float(number),
            Self::Bool(_) => Self::Bool(!["", "0", "false"].contains(&text.to_ascii_lowercase().as_str())),
            Self::Color(_) => Self::Color(Color::parse(&text)),
            Self::Object(_) => Self::Object(number as u32),
            Self::Class(_) | Self::List(_) | Self::Other { .. } => return,
        };
    }

    /// Whether the value is neither a class nor a list.
    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::Class(_) | Self::List(_))
    }

    /// The members of a class or the items of a list.
    pub fn children(&self) -> &[Property] {
        match self {
            Self::Class(Properties(children)) | Self::List(children) => children,
            _ => &[],
        }
    }

    /// As [`Self::children`], mutably.
    pub fn children_mut(&mut self) -> &mut [Property] {
        match self {
            Self::Class(Properties(children)) | Self::List(children) => children,
            _ => &mut [],
        }
    }
}

impl Property {
    /// A property of one of the plain types.
    pub fn new(name: &str, value: PropertyValue) -> Self {
        Self { name: name.into(), value, ..Self::default() }
    }

    /// Visits this property and all that are nested in it.
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        for child in self.value.children_mut() {
            child.visit_mut(visit);
        }
    }
}

impl Properties {
    /// In file order.
    pub fn iter(&self) -> std::slice::Iter<'_, Property> {
        self.0.iter()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The value with exactly this name. As in Tiled, the last of several counts.
    pub fn get(&self, name: &str) -> Option<&PropertyValue> {
        self.find(name).map(|property| &property.value)
    }

    /// As [`Self::get`], but returns the whole property.
    pub fn find(&self, name: &str) -> Option<&Property> {
        self.iter().rfind(|property| property.name == name)
    }

    /// Changes a value, or adds the property in name order, where Tiled would put it.
    pub fn set(&mut self, name: &str, value: PropertyValue) {
        self.put(Property::new(name, value));
    }

    /// As [`Self::set`], with the custom type if the property is new.
    pub fn put(&mut self, new: Property) {
        match self.0.iter_mut().rfind(|property| property.name == new.name) {
            Some(property) => property.value = new.value,
            None => {
                let index = self.iter().position(|property| property.name > new.name).unwrap_or(self.0.len());
                self.0.insert(index, new);
            }
        }
    }

    /// Removes the property, if there is one.
    pub fn remove(&mut self, name: &str) {
        self.0.retain(|property| property.name != name);
    }

    /// Adds those of `defaults` that are not set here. As in Tiled, a class value overrides a default as a whole.
    pub fn inherit(&mut self, defaults: &Self) {
        for default in defaults.iter().rev() {
            if self.find(&default.name).is_none() {
                self.put(default.clone());
            }
        }
    }

    /// Sorts by name and keeps the last property of each name, as Tiled does when it reads a file.
    pub fn sort_and_deduplicate(&mut self) {
        self.0.reverse();
        self.0.sort_by(|a, b| a.name.cmp(&b.name));
        self.0.dedup_by(|a, b| a.name == b.name);
    }
}
