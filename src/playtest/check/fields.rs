//! Checks the values of fields against their declarations.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{Checker, Location, ProblemCode};
use crate::engine::{Field, FieldType, Registry, Setting, list_fields};
use crate::map::{Object, PropertyValue};
use crate::playtest::suggestions::{find_similar_name, format_suggestion};
use crate::project::{KindMatch, binding, files};

/// Field declarations by property name.
type FieldsByName = IndexMap<String, Field>;

/// Returns the fields of `kind` and of its traits.
pub(super) fn collect_fields(kind: KindMatch, registry: &Registry) -> FieldsByName {
    let mut fields: FieldsByName =
        kind.kind.fields.iter().map(|(name, field)| (name.to_string(), field.clone())).collect();
    for trait_name in kind.kind.traits.keys() {
        for (name, field) in list_fields(registry.describe(trait_name, kind.is_zone).unwrap_or_default().1) {
            fields.insert(binding::property_name(trait_name, name), field.clone());
        }
    }
    fields
}

fn is_set(value: &PropertyValue) -> bool {
    *value != PropertyValue::Object(0) && value.as_str() != Some("")
}

impl<'a> Checker<'a> {
    /// Checks `value`, which the project file or a map property assigns to the field `name` among `fields`.
    pub(super) fn check_setting(
        &mut self,
        location: &Location,
        label: &str,
        fields: &[(&str, Field)],
        name: &str,
        value: &Setting,
    ) {
        let Some((_, field)) = fields.iter().find(|(field_name, _)| *field_name == name) else {
            let fix = format_suggestion(find_similar_name(name, fields.iter().map(|(name, _)| *name)), "Remove it");
            let message = format!("There is no such field as {label}");
            return self.add_warning(ProblemCode::UnknownField, location.clone(), message, fix);
        };
        // Links and paths are relative to a map, so they are checked only in the maps that use the kind.
        let is_relative = matches!(field.field_type, FieldType::Link | FieldType::File);
        let is_unresolvable = is_relative && matches!(location, Location::File(_));
        if binding::bound_name(value).is_none() && !is_unresolvable {
            self.check_value(location.clone(), label, field, value);
        }
    }

    pub(super) fn check_object_fields(&mut self, object: &'a Object, kind: KindMatch<'a>, fields: &FieldsByName) {
        let chain = self.reader.create_resolver(kind, Some(object)).get_chain();
        let resolve_if_set = |name: &str| chain.resolve(name).filter(|property| is_set(&property.value));
        // A trigger that sets a variable needs no target.
        let is_exempt = |name: &str| name == "target" && resolve_if_set("trigger.variable").is_some();
        for (name, field) in kind.kind.fields.iter().filter(|(_, field)| field.required) {
            if field.default.is_none() && resolve_if_set(name).is_none() && !is_exempt(name) {
                self.report_required_field(object, kind, name);
            }
        }
        if kind.is_zone {
            self.check_class_bindings(object, kind, fields);
        }
        let mut visited_names = FxHashSet::default();
        for name in chain.iter_names().filter(|&name| visited_names.insert(name)) {
            let Some(field) = fields.get(name) else {
                self.check_undeclared_property(object, kind, fields, name);
                continue;
            };
            if let Some(value) = resolve_if_set(name).and_then(|property| binding::setting(&property.value)) {
                self.check_value(self.locate_object(object), &format!("`{name}`"), field, &value);
            }
        }
    }

    fn report_required_field(&mut self, object: &Object, kind: KindMatch, field_name: &str) {
        let message = format!("This `{}` has no value for its required field `{field_name}`", kind.name);
        self.add_error(ProblemCode::RequiredField, self.locate_object(object), message, "Set it in the inspector");
    }

    /// Undeclared properties may belong to the user's game, so only probable typos are reported.
    fn check_undeclared_property(&mut self, object: &Object, kind: KindMatch, fields: &FieldsByName, name: &str) {
        if name.split_once('.').is_some_and(|(prefix, _)| self.is_invalid_script(prefix)) {
            return;
        }
        let similar_name = find_similar_name(name, fields.keys().map(String::as_str));
        let has_trait_prefix = name.split_once('.').is_some_and(|(prefix, _)| kind.kind.traits.contains_key(prefix));
        let mut kind_values = kind.kind.traits.values().flat_map(IndexMap::values);
        let is_bound = kind_values.any(|value| binding::bound_names(value).any(|bound_name| bound_name == name));
        if (similar_name.is_some() || has_trait_prefix) && !is_bound {
            let message = format!("A `{}` has no field `{name}`", kind.name);
            let fix = format_suggestion(similar_name, "Remove it");
            self.add_warning(ProblemCode::UnknownField, self.locate_object(object), message, fix);
        }
    }

    /// Checks bindings such as `$creature|class`, which need either the field or a class that is valid for it.
    fn check_class_bindings(&mut self, object: &'a Object, kind: KindMatch<'a>, fields: &FieldsByName) {
        let class = self.loaded.map.class_of(object);
        for (trait_name, kind_values) in &kind.kind.traits {
            for (name, kind_value) in kind_values {
                if binding::bound_names(kind_value).any(|bound_name| bound_name == "class")
                    && let Some(field) = fields.get(&binding::property_name(trait_name, name))
                    && let Some(value) = self.reader.read_field(kind, Some(object), trait_name, name)
                    && value.text() == class
                {
                    let field_name = binding::bound_names(kind_value).next().unwrap_or(name);
                    if class == kind.name.as_str() {
                        self.report_required_field(object, kind, field_name);
                    } else {
                        let label = format!("With no `{field_name}` set, the class");
                        self.check_value(self.locate_object(object), &label, field, &value);
                    }
                }
            }
        }
    }

    /// `label` names the value at the start of a message.
    fn check_value(&mut self, location: Location, label: &str, field: &Field, value: &Setting) {
        let text = value.text();
        match field.field_type {
            FieldType::Number | FieldType::Integer => self.check_number(location, label, field, &text),
            FieldType::Choice => {
                let prefix = text.to_lowercase();
                if !field.values.iter().any(|choice| choice.to_lowercase().starts_with(prefix.as_str())) {
                    let fix = format!("Choose one of {}", field.values.join(", "));
                    self.add_error(ProblemCode::OutOfRange, location, format!("{label} cannot be `{text}`"), fix);
                }
            }
            FieldType::Flag if value.flag().is_none() => {
                let message = format!("{label} is `{text}`, which is not a boolean");
                self.add_error(ProblemCode::WrongType, location, message, "Enter true or false");
            }
            FieldType::Link if *value != Setting::Number(0.0) => self.check_link(location, label, field, value),
            FieldType::Kind => self.check_kind_name(location, label, &text),
            FieldType::File
                if !self.workspace.assets.source().is_file(&files::resolve(&self.loaded.map.directory, &text)) =>
            {
                self.report_missing_target(location, format!("{label} names {text}, which is missing"));
            }
            _ => {}
        }
    }

    fn check_number(&mut self, location: Location, label: &str, field: &Field, text: &str) {
        let Some(number) = text.trim().parse().ok().filter(|number: &f64| number.is_finite()) else {
            let message = format!("{label} is `{text}`, which is not a number");
            return self.add_error(ProblemCode::WrongType, location, message, "Enter a number");
        };
        if let Some([min, max]) = field.range.filter(|_| field.clamp(number) != number) {
            let message = format!("{label} is {number}, which is out of range");
            self.add_error(ProblemCode::OutOfRange, location, message, format!("Choose a value from {min} to {max}"));
        }
    }

    fn check_link(&mut self, location: Location, label: &str, field: &Field, value: &Setting) {
        let id = value.number() as u32;
        let Some(target_kind) = self.kind_names_by_id.get(&id).filter(|_| id != 0) else {
            let message = format!("{label} links to object {}, which does not exist", value.text());
            return self.add_error(ProblemCode::DanglingLink, location, message, "Pick its target again");
        };
        if !field.values.is_empty() && !field.values.iter().any(|allowed_kind| allowed_kind == target_kind) {
            let message = format!("{label} links to the wrong kind of object");
            let fix = format!("Link it to one of {}", field.values.join(", "));
            self.add_error(ProblemCode::WrongLink, location, message, fix);
        }
    }

    pub(super) fn check_kind_name(&mut self, location: Location, label: &str, name: &str) {
        let rules = &self.loaded.project.rules;
        if !name.is_empty() && rules.kind_named(name).is_none_or(|kind| kind.is_zone) {
            let message = format!("{label} names `{name}`, which is not an entity kind");
            let similar_name = find_similar_name(name, rules.entities.keys().map(|name| name.as_str()));
            let fix = format_suggestion(similar_name, "Choose an entity kind");
            self.add_error(ProblemCode::UnknownKind, location, message, fix);
        }
    }

    /// Reports a missing file once for each object, because both a field and the door that reads it may find it.
    pub(super) fn report_missing_target(&mut self, location: Location, message: String) {
        if let Location::Object { key, .. } = location
            && !self.objects_with_missing_target.insert(key)
        {
            return;
        }
        self.add_error(ProblemCode::MissingTarget, location, message, "Choose the file again");
    }
}
