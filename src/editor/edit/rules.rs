//! Edit operations on a list of rules.

use std::collections::BTreeSet;

use serde_json::Value;

use super::kinds::setting_to_json;
use crate::Name;
use crate::engine::rules::{Clause, ClauseGroup, Rule};
use crate::engine::{DEFAULT_SYMBOL, FieldType, POSES, Setting};
use crate::map::{Map, Object, PropertyValue};
use crate::project::inheritance::PropertyChain;
use crate::project::rule_sets::{get_rules_property, iter_bound_names, read_object_rules};
use crate::project::{Project, binding};

/// The start of the names of the properties that hold the links of a kind's rules.
const KIND_LINK_PREFIX: &str = "rules.link";
/// The same for an object's own rules.
const OBJECT_LINK_PREFIX: &str = "rules.object_link";

/// A change to one rule. A clause is identified by its group and its index in that group.
#[derive(Clone, Debug, PartialEq)]
pub enum RuleEdit {
    Duplicate,
    Remove,
    /// Swaps it with the rule at this index.
    SwapWith(usize),
    SetOnce(bool),
    /// Replaces a clause by one of this type, or appends it if the index is the length of the group.
    SetClause(ClauseGroup, usize, &'static str),
    RemoveClause(ClauseGroup, usize),
    NegateCondition(usize),
    SetValue(ClauseGroup, usize, &'static str, Setting),
}

/// The list that is edited.
#[derive(Clone, Copy)]
pub struct RuleListContext<'a> {
    pub project: &'a Project,
    pub is_zone: bool,
    /// Whether it belongs to an object and not to a kind.
    pub is_of_object: bool,
}

impl RuleListContext<'_> {
    /// Creates a clause that works without further choices, apart from its links, which get unused properties.
    fn create_clause(self, rules: &[Rule], group: ClauseGroup, name: &str) -> Clause {
        let mut clause = Clause::new(name);
        for (field_name, field) in group.find_description(name).into_iter().flat_map(|found| &found.fields) {
            let value = match field.field_type {
                FieldType::Link => {
                    let prefix = if self.is_of_object { OBJECT_LINK_PREFIX } else { KIND_LINK_PREFIX };
                    let is_unused = |property: &String| iter_bound_names(rules).all(|bound| bound != property);
                    let property = (1..).map(|number| format!("{prefix}{number}")).find(is_unused);
                    property.map(|property| format!("${property}").into())
                }
                FieldType::Kind => {
                    let preferred_trait = if name == "fire" { "projectile" } else { "enemy" };
                    let mut kinds = self.project.rules.entities.iter();
                    kinds.find(|(_, kind)| kind.traits.contains_key(preferred_trait)).map(|(name, _)| name.clone())
                }
                _ => None,
            };
            clause.values.extend(value.map(|value| (Name::from(*field_name), Setting::Text(value))));
        }
        clause
    }

    /// Appends a rule that has a visible effect.
    pub fn add_rule(self, rules: &mut Vec<Rule>) {
        let (trigger, command) = if self.is_zone { ("touch", "show_text") } else { ("player_near", "jump_at_player") };
        rules.push(Rule { trigger: Clause::new(trigger), commands: vec![Clause::new(command)], ..Rule::default() });
    }

    /// Applies `edit` to the rule at `rule_index`. Returns `None` if an index is out of range.
    pub fn apply_edit(self, rules: &mut Vec<Rule>, rule_index: usize, edit: &RuleEdit) -> Option<()> {
        let rule = rules.get(rule_index)?;
        match *edit {
            RuleEdit::Duplicate => rules.insert(rule_index + 1, rule.clone()),
            RuleEdit::Remove => _ = rules.remove(rule_index),
            RuleEdit::SwapWith(other_index) => {
                (other_index < rules.len()).then(|| rules.swap(rule_index, other_index))?
            }
            RuleEdit::SetOnce(fires_once) => rules[rule_index].fires_once = fires_once,
            RuleEdit::SetClause(group, index, name) => {
                let clause = self.create_clause(rules, group, name);
                match get_clause(&mut rules[rule_index], group, index) {
                    Some(existing) if existing.name == name => {}
                    Some(existing) => *existing = clause,
                    None => get_clause_list(&mut rules[rule_index], group)?.push(clause),
                }
            }
            RuleEdit::RemoveClause(group, index) => {
                get_clause_list(&mut rules[rule_index], group).filter(|list| index < list.len())?.remove(index);
            }
            RuleEdit::NegateCondition(index) => rules[rule_index].conditions.get_mut(index)?.is_negated ^= true,
            RuleEdit::SetValue(group, index, field_name, ref value) => {
                get_clause(&mut rules[rule_index], group, index)?.values.insert(field_name.into(), value.clone());
            }
        }
        Some(())
    }
}

fn get_clause_list(rule: &mut Rule, group: ClauseGroup) -> Option<&mut Vec<Clause>> {
    match group {
        ClauseGroup::Trigger => None,
        ClauseGroup::Condition => Some(&mut rule.conditions),
        ClauseGroup::Command => Some(&mut rule.commands),
    }
}

fn get_clause(rule: &mut Rule, group: ClauseGroup, index: usize) -> Option<&mut Clause> {
    if group == ClauseGroup::Trigger { Some(&mut rule.trigger) } else { get_clause_list(rule, group)?.get_mut(index) }
}

/// Returns `rules` as JSON, with whole numbers written without a fraction.
pub fn rules_to_json(rules: &[Rule]) -> Value {
    fn shorten_numbers(json: &mut Value) {
        match json {
            Value::Number(number) => *json = setting_to_json(&Setting::Number(number.as_f64().unwrap_or_default())),
            Value::Array(elements) => elements.iter_mut().for_each(shorten_numbers),
            Value::Object(members) => members.values_mut().for_each(shorten_numbers),
            _ => {}
        }
    }
    let mut json = serde_json::json!(rules);
    shorten_numbers(&mut json);
    json
}

/// Stores `rules` as the object's own, and removes the links that they no longer read. With `is_inherited`, its
/// template or class has rules too, which an empty list must override.
pub fn store_object_rules(object: &mut Object, is_zone: bool, rules: &[Rule], is_inherited: bool) {
    let property = get_rules_property(is_zone);
    if rules.is_empty() && !is_inherited {
        object.properties.remove(property);
    } else {
        object.properties.set(property, PropertyValue::String(rules_to_json(rules).to_string().into()));
    }
    object.properties.0.retain(|property| {
        !property.name.starts_with(OBJECT_LINK_PREFIX) || iter_bound_names(rules).any(|name| name == property.name)
    });
}

/// Returns the names to offer for the text field `field_name` of a clause: those that the project and `map` use, and
/// some defaults.
pub fn list_name_suggestions(project: &Project, map: &Map, field_name: &str) -> Vec<Name> {
    let (defaults, related_fields): (&[&str], &[&str]) = match field_name {
        "state" => (&[DEFAULT_SYMBOL, "phase 2", "phase 3", "angry", "resting"], &["state"]),
        "pose" => (&POSES, &["pose"]),
        "variable" => (&["flag", "counter", "boss defeated"], &["variable"]),
        "item" => (&["key"], &["item", "key", "needs", "requires"]),
        _ => (&["trigger", "jump", "shot", "hurt", "pickup", "unlock"], &["event"]),
    };
    let mut names = BTreeSet::<Name>::new();
    let mut add_value = |name: &str, value: &Setting| {
        let is_related = related_fields.contains(&name.rsplit('.').next().unwrap_or(name));
        if is_related && binding::bound_name(value).is_none() {
            names.insert(value.text());
        }
    };
    let mut rules = Vec::new();
    for object in map.objects() {
        for property in object.properties.iter() {
            if let Some(text) = property.value.as_str() {
                add_value(&property.name, &Setting::Text(text.into()));
            }
        }
        let chain = PropertyChain::empty(&project.types).with_fallback(Some(&object.properties));
        rules.extend([false, true].into_iter().flat_map(|is_zone| read_object_rules(&chain, is_zone)).flatten());
    }
    for matched in project.rules.all_kinds() {
        rules.extend(matched.kind.rules.iter().cloned());
        for (name, value) in matched.kind.traits.values().flatten() {
            add_value(name, value);
        }
        for pose in matched.kind.sprite.poses.keys() {
            add_value("pose", &Setting::Text(pose.clone()));
        }
    }
    for (name, value) in rules.iter().flat_map(Rule::iter_clauses).flat_map(|(_, clause)| &clause.values) {
        add_value(name, value);
    }
    names.retain(|name| !name.is_empty() && !defaults.contains(&name.as_str()));
    let reset_pose = (field_name == "pose").then_some(DEFAULT_SYMBOL);
    names.into_iter().chain(reset_pose.iter().chain(defaults).map(|name| Name::from(*name))).collect()
}
