//! Following a rename in `playtile.json`, whose settings are merged over a preset that cannot be edited.

use std::sync::Arc;

use serde_json::Value;

use crate::project::{ProjectFile, Rules, merge_patch};

/// The document that a project file is merged over.
#[derive(Clone)]
pub struct Preset(pub Value);

impl Preset {
    pub(super) fn merge_file(&self, file: &ProjectFile) -> Value {
        let mut merged = self.0.clone();
        merge_patch(&mut merged, &file.json);
        merged
    }

    /// As [`Self::merge_file`], with what each kind inherits from its bases.
    pub(super) fn resolve_file(&self, file: &ProjectFile) -> Value {
        Rules::flattened(&self.merge_file(file)).unwrap_or_default()
    }

    /// Puts `new_name` into each list `list_key` of the tile rules that has `old_name`, in any letter case. It replaces
    /// an exact `old_name`, unless `keeps_old_name`.
    pub(super) fn rename_in_tile_rules(
        &self,
        file: &mut ProjectFile,
        list_key: &str,
        [old_name, new_name]: [&str; 2],
        keeps_old_name: bool,
    ) {
        let merged = self.merge_file(file);
        for (rule_name, rule) in merged["tiles"].as_object().into_iter().flatten() {
            let mut names = Vec::from_iter(rule[list_key].as_array().into_iter().flatten().filter_map(Value::as_str));
            let contains_name = |expected: &str| names.iter().any(|name| name.eq_ignore_ascii_case(expected));
            if contains_name(old_name) && !contains_name(new_name) {
                names.retain(|name| keeps_old_name || *name != old_name);
                names.push(new_name);
                file.set(&["tiles", rule_name, list_key], Some(names.into()));
            }
        }
    }
}

/// Returns the value that `file` itself has at the path `keys`.
pub(super) fn get_setting_mut<'a>(file: &'a mut ProjectFile, keys: &[&str]) -> Option<&'a mut Value> {
    keys.iter().try_fold(Arc::make_mut(&mut file.json), |json, key| json.get_mut(key))
}

pub(super) fn iter_members(json: Option<&mut Value>) -> impl Iterator<Item = (&String, &mut Value)> {
    json.and_then(Value::as_object_mut).into_iter().flatten()
}

/// Moves a member of the object `json` to `new_key`, at the same position.
pub(super) fn rename_key(json: Option<&mut Value>, old_key: &str, new_key: &str) {
    if let Some(members) = json.and_then(Value::as_object_mut)
        && let Some(index) = members.keys().position(|key| key == old_key)
        && let Some(value) = members.shift_remove(old_key)
    {
        members.shift_remove(new_key);
        members.shift_insert(index.min(members.len()), new_key.into(), value);
    }
}

/// Passes every string in `json`, at any depth, to `visit`.
pub(super) fn visit_strings(json: &mut Value, visit: &impl Fn(&mut String)) {
    match json {
        Value::String(text) => visit(text),
        Value::Array(items) => {
            for item in items {
                visit_strings(item, visit);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                visit_strings(member, visit);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// Writes to `file` what turns the merged value `actual` at the path `keys` into `expected`. A key that only `actual`
/// has gets its value in `resolved`, which includes what kinds inherit, or else `null`, which removes it.
pub(super) fn write_difference(
    file: &mut ProjectFile,
    keys: &[&str],
    actual: &Value,
    expected: &Value,
    resolved: &Value,
) {
    if let (Some(actual_members), Some(expected_members)) = (actual.as_object(), expected.as_object()) {
        let extra_keys = actual_members.keys().filter(|key| !expected_members.contains_key(*key));
        for key in expected_members.keys().chain(extra_keys) {
            let expected_member = expected_members.get(key).unwrap_or(&resolved[key]);
            write_difference(file, &[keys, &[key]].concat(), &actual[key], expected_member, &resolved[key]);
        }
    } else if actual != expected {
        file.set(keys, Some(expected.clone()));
    }
}
