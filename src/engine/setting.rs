//! Fields, declared once: the inspector, the checks and the reference all come from these.

use crate::Name;
use serde::{Deserialize, Serialize};

use crate::{Keyword, keywords};

/// The value of a field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a number, a text, true or false")]
pub enum Setting {
    /// Yes or no.
    Flag(bool),
    /// Any number, also the id of a linked object.
    Number(f64),
    /// Text, a choice or the name of a kind.
    Text(Name),
}

impl Setting {
    /// The value as a number; text that is none counts as 0.
    pub fn number(&self) -> f64 {
        match self {
            Self::Flag(flag) => f64::from(*flag),
            Self::Number(number) => *number,
            Self::Text(text) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()).unwrap_or(0.0),
        }
    }

    /// The value as yes or no, unless it is text that says neither.
    pub fn flag(&self) -> Option<bool> {
        match &*self.text().trim().to_lowercase() {
            "true" | "yes" => Some(true),
            "false" | "no" | "" => Some(false),
            other => other.parse::<f64>().ok().map(|number| number != 0.0),
        }
    }

    /// The value as text.
    pub fn text(&self) -> Name {
        match self {
            Self::Flag(flag) => flag.to_string().into(),
            Self::Number(number) => number.to_string().into(),
            Self::Text(text) => text.clone(),
        }
    }
}

keywords! {
    /// What a field holds.
    FieldType {
        Text = "text", Number = "number", Integer = "integer", Flag = "flag", Choice = "choice", Color = "color",
        File = "file", Link = "link", Kind = "kind",
    }
}

/// The declaration of a trait's or kind's field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    /// What the field holds.
    #[serde(rename = "type")]
    pub field_type: FieldType,
    /// What the inspector calls it, where its name is too terse.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub label: Name,
    /// A sentence for tooltips and the reference.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub help: Name,
    /// The value where none is given. `None` is the type's empty value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Setting>,
    /// The lowest and highest number allowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    /// The words of a choice, or the kinds that a link may point to (any, if empty).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Name>,
    /// Whether every object must set it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub required: bool,
}

impl Field {
    /// The value where none is given.
    pub fn default_value(&self) -> Setting {
        self.default.clone().unwrap_or_else(|| match self.field_type {
            FieldType::Flag => Setting::Flag(false),
            FieldType::Number | FieldType::Integer | FieldType::Link => Setting::Number(self.clamp(0.0)),
            FieldType::Choice => Setting::Text(self.values.first().cloned().unwrap_or_default()),
            _ => Setting::Text(Name::default()),
        })
    }

    /// The default, if the declaration gives one or it is a choice. Other fields are simply not set.
    pub fn stated_default(&self) -> Option<Setting> {
        (self.default.is_some() || self.field_type == FieldType::Choice).then(|| self.default_value())
    }

    /// The nearest number within the field's range.
    pub fn clamp(&self, number: f64) -> f64 {
        self.range.map_or(number, |[low, high]| number.max(low).min(high))
    }
}

/// The id of an object of the level; 0 is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link(pub u32);

/// An entity kind to spawn, as its place among the level's archetypes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KindRef(pub Option<u32>);

/// A Rust type that a field can have.
pub trait SettingType: Sized {
    /// The field's declaration, with this value as its default.
    fn declare(self) -> Field;

    /// The value that a setting stands for.
    fn from_setting(setting: &Setting) -> Self;
}

fn field(field_type: FieldType, default: Option<Setting>) -> Field {
    Field { field_type, default, ..Field::default() }
}

impl SettingType for f64 {
    fn declare(self) -> Field {
        field(FieldType::Number, Some(Setting::Number(self)))
    }

    fn from_setting(setting: &Setting) -> Self {
        setting.number()
    }
}

impl SettingType for i32 {
    fn declare(self) -> Field {
        field(FieldType::Integer, Some(Setting::Number(self.into())))
    }

    fn from_setting(setting: &Setting) -> Self {
        setting.number() as Self
    }
}

impl SettingType for bool {
    fn declare(self) -> Field {
        field(FieldType::Flag, Some(Setting::Flag(self)))
    }

    fn from_setting(setting: &Setting) -> Self {
        setting.flag() == Some(true)
    }
}

impl SettingType for Name {
    fn declare(self) -> Field {
        field(FieldType::Text, Some(Setting::Text(self)))
    }

    fn from_setting(setting: &Setting) -> Self {
        setting.text()
    }
}

impl SettingType for Link {
    fn declare(self) -> Field {
        field(FieldType::Link, None)
    }

    fn from_setting(setting: &Setting) -> Self {
        Self(setting.number() as u32)
    }
}

impl SettingType for KindRef {
    fn declare(self) -> Field {
        field(FieldType::Kind, None)
    }

    /// Whoever builds the level replaces a kind's name by its number.
    fn from_setting(setting: &Setting) -> Self {
        Self(matches!(setting, Setting::Number(_)).then(|| setting.number() as u32))
    }
}

impl<T: Keyword + Default> SettingType for T {
    fn declare(self) -> Field {
        let values = T::WORDS.iter().map(|(_, word)| Name::from(*word)).collect();
        Field { values, ..field(FieldType::Choice, Some(Setting::Text(self.word().into()))) }
    }

    /// The start of a word is enough, so `u` is `up`.
    fn from_setting(setting: &Setting) -> Self {
        let text = setting.text().to_lowercase();
        let by_start =
            || T::WORDS.iter().find(|(_, word)| word.starts_with(text.as_str())).map(|(variant, _)| *variant);
        T::from_word(&text).or_else(by_start).unwrap_or_default()
    }
}

/// A struct whose fields designers can set. [`settings!`](crate::settings) implements it.
pub trait Settings: Sized {
    /// What it is for, in a sentence or two.
    const HELP: &'static str;

    /// The fields with their names.
    fn fields() -> Vec<(&'static str, Field)>;

    /// Makes the struct from one value per field, in the order of [`Self::fields`].
    fn from_settings(values: &[Setting]) -> Self;

    /// The struct with every field at its default.
    fn defaults() -> Self {
        Self::from_settings(&Self::fields().iter().map(|(_, field)| field.default_value()).collect::<Vec<_>>())
    }
}

/// Declares a struct of [`Settings`]. Each field has a doc comment, a default and, for numbers, a range.
///
/// ```
/// playtile::settings! {
///     /// Hops by itself.
///     pub struct Hop {
///         /// Upward speed of a hop, in px/s.
///         speed: f64 = 180.0, 0..=1000;
///     }
/// }
/// ```
#[macro_export]
macro_rules! settings {
    (
        $(#[doc = $doc:literal])+
        $visibility:vis struct $name:ident {
            $($(#[doc = $help:literal])+ $field:ident: $type:ty = $default:expr $(, $low:literal..=$high:literal)?;)*
        }
    ) => {
        $(#[doc = $doc])+
        #[derive(Clone, Debug, PartialEq)]
        $visibility struct $name {
            $($(#[doc = $help])+ pub $field: $type,)*
        }

        impl $crate::engine::Settings for $name {
            const HELP: &'static str = concat!($($doc),+).trim_ascii();

            fn fields() -> Vec<(&'static str, $crate::engine::Field)> {
                vec![$((stringify!($field), $crate::engine::Field {
                    help: concat!($($help),+).trim().into(),
                    $(range: Some([f64::from($low), f64::from($high)]),)?
                    ..<$type as $crate::engine::SettingType>::declare($default)
                }),)*]
            }

            fn from_settings(values: &[$crate::engine::Setting]) -> Self {
                let mut _values = values.iter();
                Self { $($field: _values.next().map_or_else(|| $default, $crate::engine::SettingType::from_setting),)* }
            }
        }
    };
}
