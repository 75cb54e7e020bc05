//! Rules as they are stored in `playtile.json` and in object properties.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::ClauseGroup;
use crate::Name;
use crate::engine::Setting;

/// A trigger, a condition or a command, with the values of its fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clause {
    /// Its name in the catalog of its [`ClauseGroup`].
    #[serde(rename = "type")]
    pub name: Name,
    /// Whether a condition is inverted.
    #[serde(rename = "not", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_negated: bool,
    /// The values that differ from the defaults. `$name` reads a property of the object.
    #[serde(flatten)]
    pub values: IndexMap<Name, Setting>,
}

impl Clause {
    /// Creates a clause whose fields have their defaults.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// Commands that run when a trigger occurs and all conditions hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The event that it waits for.
    #[serde(rename = "when")]
    pub trigger: Clause,
    /// What must hold at that moment.
    #[serde(rename = "if", default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Clause>,
    /// What it does, in order.
    #[serde(rename = "do", default)]
    pub commands: Vec<Clause>,
    /// Whether it fires at most once for each entity or zone.
    #[serde(rename = "once", default, skip_serializing_if = "std::ops::Not::not")]
    pub fires_once: bool,
}

impl Rule {
    /// Iterates over the trigger, the conditions and the commands.
    pub fn iter_clauses(&self) -> impl Iterator<Item = (ClauseGroup, &Clause)> {
        std::iter::once((ClauseGroup::Trigger, &self.trigger))
            .chain(self.conditions.iter().map(|clause| (ClauseGroup::Condition, clause)))
            .chain(self.commands.iter().map(|clause| (ClauseGroup::Command, clause)))
    }

    /// As [`Self::iter_clauses`], with mutable references.
    pub fn iter_clauses_mut(&mut self) -> impl Iterator<Item = (ClauseGroup, &mut Clause)> {
        std::iter::once((ClauseGroup::Trigger, &mut self.trigger))
            .chain(self.conditions.iter_mut().map(|clause| (ClauseGroup::Condition, clause)))
            .chain(self.commands.iter_mut().map(|clause| (ClauseGroup::Command, clause)))
    }

    /// Iterates over the stored values of all clauses.
    pub fn iter_values(&self) -> impl Iterator<Item = &Setting> {
        self.iter_clauses().flat_map(|(_, clause)| clause.values.values())
    }
}
