//! The rules of a kind and of one object, with their bindings resolved.

use super::binding::{self, PropertyResolver};
use crate::engine::rules::{Rule, RuleSet};
use crate::engine::{FieldType, Setting};
use crate::project::inheritance::PropertyChain;
use crate::project::{KindMatch, Project};

/// The prefix of the object properties that belong to rules, such as `rules.link1`.
pub const RULE_PROPERTY_PREFIX: &str = "rules.";

/// Returns the name of the property that holds an object's own rules as JSON. Zones and entities have different
/// ones, because an entity inherits the properties of the zone that spawns it.
pub fn get_rules_property(is_zone: bool) -> &'static str {
    if is_zone { "rules.zone" } else { "rules.entity" }
}

/// Parses the rules that the properties of `chain` add to those of the object's kind.
pub fn read_object_rules(chain: &PropertyChain, is_zone: bool) -> Result<Vec<Rule>, serde_json::Error> {
    let property = chain.resolve(get_rules_property(is_zone));
    let json = property.as_ref().and_then(|property| property.value.as_str()).filter(|json| !json.trim().is_empty());
    json.map_or(Ok(Vec::new()), serde_json::from_str)
}

/// The rules of one archetype or zone, in which every field has a value and kinds are archetype indices.
pub struct ResolvedRules {
    rules: Vec<Rule>,
    is_zone: bool,
    /// The ids of the objects that the rules link to.
    pub linked_ids: Vec<u32>,
}

impl ResolvedRules {
    /// Resolves the rules of a kind, followed by those of the object that `chain` belongs to.
    pub fn new(project: &Project, matched: KindMatch, resolver: PropertyResolver, chain: &PropertyChain) -> Self {
        let mut rules = matched.kind.rules.clone();
        rules.extend(read_object_rules(chain, matched.is_zone).unwrap_or_default());
        let mut linked_ids = Vec::new();
        for (group, clause) in rules.iter_mut().flat_map(Rule::iter_clauses_mut) {
            for field in group.find_description(&clause.name).into_iter().flat_map(|found| &found.fields) {
                let mut value = resolver.resolve_field(chain, matched.kind, "rules", field, clause.values.get(field.0));
                match field.1.field_type {
                    FieldType::Link => linked_ids.push(value.number() as u32),
                    FieldType::Kind => {
                        let spawned = project.rules.kind_named(&value.text()).filter(|spawned| !spawned.is_zone);
                        value = spawned.map_or(Setting::Flag(false), |spawned| Setting::Number(spawned.index as f64));
                    }
                    _ => {}
                }
                clause.values.insert(field.0.into(), value);
            }
        }
        Self { rules, is_zone: matched.is_zone, linked_ids }
    }

    /// Returns a text that is equal for two lists only if their rules are.
    pub fn format_signature(&self) -> String {
        if self.rules.is_empty() { String::new() } else { format!("{:?}", self.rules) }
    }

    /// Compiles the rules, if there are any. Sets `is_opaque` if tools cannot foresee where they lead the player.
    pub fn build_trait(&self, project: &Project, is_opaque: &mut bool) -> Option<Box<RuleSet>> {
        let rule_set = (!self.rules.is_empty()).then(|| RuleSet::new(&self.rules, self.is_zone, &project.file.path))?;
        *is_opaque |= rule_set.facts.can_win || rule_set.facts.can_teleport;
        Some(Box::new(rule_set))
    }
}

/// Iterates over the names of the object properties that `rules` read.
pub fn iter_bound_names(rules: &[Rule]) -> impl Iterator<Item = &str> {
    rules.iter().flat_map(Rule::iter_values).flat_map(binding::bound_names)
}
