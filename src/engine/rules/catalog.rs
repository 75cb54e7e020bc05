//! The tables of triggers, conditions and commands.

use super::triggers::TRIGGERS;
use super::{COMMANDS, CONDITIONS, Clause};
use crate::engine::{Field, Setting, Settings, Symbol};

/// The names of the text fields whose values must be interned, because trait memory or an event refers to them.
pub const SYMBOL_FIELDS: [&str; 3] = ["state", "pose", "event"];

/// What can use a clause or a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subjects {
    /// Entities and zones.
    All,
    /// Entities only.
    Entities,
    /// Zones only.
    Zones,
}

impl Subjects {
    /// Whether it includes zones if `is_zone` is set, and otherwise entities.
    pub fn includes(self, is_zone: bool) -> bool {
        self != if is_zone { Self::Entities } else { Self::Zones }
    }
}

/// What editors, checks and the manual know of a trigger, a condition or a command.
pub struct ClauseDescription {
    /// The `type` of a rule's clause, and the name of the function in scripts.
    pub name: Symbol,
    /// The words that follow "When", "If" or "Do" in the rule editor.
    pub label: Symbol,
    /// What it means.
    pub help: Symbol,
    /// What can use it.
    pub subjects: Subjects,
    /// The fields, in the order of a script's arguments.
    pub fields: Vec<(Symbol, Field)>,
}

/// A trigger, a condition or a command with its factory.
pub struct ClauseType<T: ?Sized> {
    /// Its names and fields.
    pub description: ClauseDescription,
    /// Builds it from the values of its first fields. The other fields have their defaults.
    pub build: crate::engine::TraitFactory<T>,
}

impl<T: ?Sized + 'static> ClauseType<T> {
    /// Describes the clause whose fields `S` declares.
    pub(super) fn new<S: Settings + 'static>(
        name: Symbol,
        label: Symbol,
        subjects: Subjects,
        convert: fn(S) -> Box<T>,
    ) -> Self {
        let description = ClauseDescription { name, label, help: S::HELP, subjects, fields: S::fields() };
        Self { description, build: std::sync::Arc::new(move |values: &[Setting]| convert(S::from_settings(values))) }
    }
}

/// All clause types of one [`ClauseGroup`], in the order of the menus.
pub struct Catalog<T: ?Sized>(pub Vec<ClauseType<T>>);

impl<T: ?Sized> Catalog<T> {
    /// Builds `clause`, whose values are resolved. Returns `None` if its type is unknown or does not suit the subject.
    pub(super) fn build_clause(&self, clause: &Clause, is_zone: bool) -> Option<Box<T>> {
        let ClauseType { description, build } = self.0.iter().find(|entry| entry.description.name == clause.name)?;
        let get_value = |(name, field): &(Symbol, Field)| {
            clause.values.get(*name).cloned().unwrap_or_else(|| field.default_value())
        };
        let values: Vec<_> = description.fields.iter().map(get_value).collect();
        description.subjects.includes(is_zone).then(|| build(&values))
    }

    fn list_descriptions(&self) -> Vec<&ClauseDescription> {
        self.0.iter().map(|entry| &entry.description).collect()
    }
}

/// Builds a [`Catalog`] from lines of the form `"name", "label", Subjects: Settings;`.
macro_rules! catalog {
    ($target:ty: $($name:literal, $label:literal, $subjects:ident: $settings:ty;)*) => {
        $crate::engine::rules::Catalog(vec![$($crate::engine::rules::ClauseType::new(
            $name,
            $label,
            $crate::engine::rules::Subjects::$subjects,
            |settings: $settings| Box::new(settings) as Box<$target>,
        )),*])
    };
}
pub(super) use catalog;

crate::keywords! {
    /// A part of a rule.
    ClauseGroup { Trigger = "when", Condition = "if", Command = "do" }
}

impl ClauseGroup {
    /// Returns the clause types of this group.
    pub fn list_descriptions(self) -> Vec<&'static ClauseDescription> {
        match self {
            Self::Trigger => TRIGGERS.list_descriptions(),
            Self::Condition => CONDITIONS.list_descriptions(),
            Self::Command => COMMANDS.list_descriptions(),
        }
    }

    /// Returns the clause type called `name`.
    pub fn find_description(self, name: &str) -> Option<&'static ClauseDescription> {
        self.list_descriptions().into_iter().find(|description| description.name == name)
    }
}
