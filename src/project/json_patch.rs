//! Merging JSON documents.

use serde_json::{Value, json};

/// Merges `patch` into `target`: objects merge by key, and other values replace. A `null` is kept to mark a removal.
pub fn merge_patch(target: &mut Value, patch: &Value) {
    let Value::Object(changes) = patch else { return target.clone_from(patch) };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, change) in changes {
        merge_patch(&mut target[key], change);
    }
}
