//! Checks scripts and rules.

use super::{Checker, Location, ProblemCode};
use crate::Keyword;
use crate::engine::rules::Rule;
use crate::engine::{FieldType, Input, Level, ScriptError, Setting, Start, State, step};
use crate::map::Object;
use crate::playtest::suggestions::{find_similar_name, format_suggestion};
use crate::project::rule_sets::{get_rules_property, read_object_rules};
use crate::project::{KindMatch, binding};

/// The number of ticks that a level is played without input, to find the errors that scripts have at once.
const TRIAL_TICK_COUNT: u32 = 10;

impl<'a> Checker<'a> {
    fn report_script_error(&mut self, error: &ScriptError) {
        let location = Location::File(error.path.clone());
        self.add_error(ProblemCode::ScriptError, location, error.to_string(), "Correct the script");
    }

    /// Reports each script that does not compile.
    pub(super) fn check_scripts(&mut self) {
        #[cfg(feature = "scripts")]
        for error in self.loaded.project.scripts.iter().filter_map(|(_, script)| script.compiled.as_ref().err()) {
            self.report_script_error(error);
        }
    }

    /// Whether the trait `name` is a script that does not compile, so that its fields are unknown.
    pub(super) fn is_invalid_script(&self, name: &str) -> bool {
        self.loaded.project.scripts.get(name).is_some_and(|script| self.has_script_error(&script.path))
    }

    fn has_script_error(&self, path: &std::path::Path) -> bool {
        let is_at_path = |location: &Location| matches!(location, Location::File(file) if file == path);
        self.problems.iter().any(|problem| problem.has_code(ProblemCode::ScriptError) && is_at_path(&problem.location))
    }

    /// Plays the first ticks of `level`, and reports the error of any script that fails in them.
    pub(super) fn check_first_ticks(&mut self, level: &Level) {
        let project = &self.loaded.project;
        if project.scripts.iter_used(&project.rules).next().is_none() {
            return;
        }
        let mut state = State::new(level, &Start::default());
        for _ in 0..TRIAL_TICK_COUNT {
            step(level, &mut state, Input::default());
        }
        if let Some(error) = state.error.filter(|error| !self.has_script_error(&error.path)) {
            self.report_script_error(&error);
        }
    }

    /// Checks the clauses of `rules`. `owner` names their kind or object in messages.
    pub(super) fn check_rules(&mut self, rules: &[Rule], is_zone: bool, owner: &str, location: &Location) {
        for (number, rule) in (1..).zip(rules) {
            for (group, clause) in rule.iter_clauses() {
                let name = &clause.name;
                let mut descriptions = group.list_descriptions();
                descriptions.retain(|description| description.subjects.includes(is_zone));
                let Some(description) = descriptions.iter().find(|description| description.name == *name) else {
                    let subjects = if is_zone { "zones" } else { "entities" };
                    let message =
                        format!("Rule {number} of {owner} never fires: {subjects} have no `{}` `{name}`", group.word());
                    let similar_name = find_similar_name(name, descriptions.iter().map(|found| found.name));
                    let fix = format_suggestion(similar_name, "Choose another in the inspector");
                    self.add_error(ProblemCode::InvalidRule, location.clone(), message, fix);
                    continue;
                };
                for (field_name, value) in &clause.values {
                    let label = format!("`{name}.{field_name}` in rule {number} of {owner}");
                    self.check_setting(location, &label, &description.fields, field_name, value);
                }
                for (field_name, field) in &description.fields {
                    let is_set = clause.values.get(*field_name).is_some_and(|value| !value.text().is_empty());
                    if matches!(field.field_type, FieldType::Kind | FieldType::Link) && !is_set {
                        let message = format!("`{name}` in rule {number} of {owner} has no `{field_name}`");
                        self.add_warning(ProblemCode::InvalidRule, location.clone(), message, "Choose one");
                    }
                }
            }
        }
    }

    /// Checks the rules that `object` has besides those of its kind, and the links that both read from it.
    pub(super) fn check_object_rules(&mut self, object: &'a Object, kind: KindMatch<'a>) {
        let chain = self.reader.create_resolver(kind, Some(object)).get_chain();
        let object_rules = read_object_rules(&chain, kind.is_zone).unwrap_or_else(|error| {
            let message = format!("`{}` is not a list of rules: {error}", get_rules_property(kind.is_zone));
            self.add_error(ProblemCode::InvalidRule, self.locate_object(object), message, "Correct or remove it");
            Vec::new()
        });
        if object_rules.is_empty() && kind.kind.rules.is_empty() {
            return;
        }
        let location = self.locate_object(object);
        self.check_rules(&object_rules, kind.is_zone, &format!("this `{}`", kind.name), &location);
        for (group, clause) in kind.kind.rules.iter().chain(&object_rules).flat_map(Rule::iter_clauses) {
            let fields = group.find_description(&clause.name).map_or(&[][..], |description| &description.fields);
            for (name, _) in fields.iter().filter(|(_, field)| field.field_type == FieldType::Link) {
                // A declared field of the kind has its own checks.
                let property = clause.values.get(*name).and_then(binding::bound_name);
                let Some(property) = property.filter(|property| !kind.kind.fields.contains_key(*property)) else {
                    continue;
                };
                let label = format!("`{}` in a rule of this `{}`", clause.name, kind.name);
                match binding::resolve_setting(&chain, property).filter(|value| *value != Setting::Number(0.0)) {
                    Some(value) => self.check_setting(&location, &label, fields, name, &value),
                    None => {
                        let message = format!("{label} has no `{name}`");
                        self.add_warning(
                            ProblemCode::InvalidRule,
                            location.clone(),
                            message,
                            "Pick it in the inspector",
                        );
                    }
                }
            }
        }
    }
}
