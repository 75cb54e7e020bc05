//! Changes JSON text to a new value with the smallest difference. What is new is laid out as Tiled does.

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::Result;
use super::json_text::Container;

const INDENT: &str = "    ";

/// Returns `text`, whose value is `old`, changed to have the value `new`. `line_start` is the line break and the
/// indentation of the line on which it starts.
pub(super) fn patch_json(text: &str, old: &Value, new: &Value, line_start: &str) -> Result<String> {
    if old == new {
        return Ok(text.into());
    }
    match (old, new) {
        (Value::Object(old), Value::Object(new)) if !old.is_empty() && !new.is_empty() => {
            let mut object = Container::parse(text)?;
            let prefix = object.member_prefix().to_owned();
            for (key, value) in new {
                let value_text = match object.get_value(key).zip(old.get(key)) {
                    Some((text, old_value)) => patch_json(text, old_value, value, &prefix)?,
                    None => format_json(value, &prefix)?,
                };
                object.set_value(key, value_text);
            }
            object.members.retain(|member| new.contains_key(&member.key));
            Ok(object.to_text())
        }
        (Value::Array(old), Value::Array(new)) if !old.is_empty() && !new.is_empty() => {
            let mut array = Container::parse(text)?;
            let prefix = array.member_prefix().to_owned();
            let old_members = std::mem::take(&mut array.members);
            for (index, item) in new.iter().enumerate() {
                let has_name = |other: &Value| item["name"].is_string() && other["name"] == item["name"];
                let old_index = match old.get(index) {
                    Some(old_item) if old_item == item || old.len() == new.len() && !old.contains(item) => Some(index),
                    _ => old.iter().position(|other| other == item).or_else(|| old.iter().position(has_name)),
                };
                let mut member = old_members[old_index.unwrap_or(0)].clone();
                member.value = match old_index {
                    Some(old_index) => patch_json(&member.value, &old[old_index], item, &prefix)?,
                    None => format_json(item, &prefix)?,
                };
                array.members.push(member);
            }
            Ok(array.to_text())
        }
        _ => format_json(new, line_start),
    }
}

fn format_json(value: &Value, line_start: &str) -> Result<String> {
    if !line_start.contains('\n') {
        return Ok(value.to_string());
    }
    let mut bytes = Vec::new();
    value.serialize(&mut Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(INDENT.as_bytes())))?;
    Ok(String::from_utf8_lossy(&bytes).replace('\n', line_start))
}
