//! Writes a world by patching the text that it was read from.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{
    ADJACENT_KEY, GRID_KEYS, MAP_SIZE_KEYS, MULTIPLIER_KEYS, OFFSET_KEYS, POSITION_KEYS, SIZE_KEYS, read_world,
};
use crate::format::Result;
use crate::format::json_text::Container;
use crate::format::tree::{Source, encode};
use crate::geometry::IVec2;
use crate::map::{FileStyle, Syntax, World, WorldEntry, WorldPattern};

/// A world without maps, as Tiled writes it.
const EMPTY_WORLD: &str = "{\n    \"onlyShowAdjacentMaps\": false,\n    \"type\": \"world\"\n}\n";

/// The keys and values of one JSON object. In a list item, the first field identifies the item.
type Fields = Vec<(&'static str, Value)>;

fn create_fields<const N: usize>(
    first_field: (&'static str, Value),
    vectors: [([&'static str; 2], IVec2); N],
) -> Fields {
    let components =
        vectors.into_iter().flat_map(|(keys, vector)| keys.into_iter().zip(vector.to_array().map(Value::from)));
    std::iter::once(first_field).chain(components).collect()
}

fn list_entry_fields(entry: &WorldEntry) -> Fields {
    let name_field = ("fileName", entry.file_name.as_str().into());
    if entry.size == IVec2::ZERO {
        return create_fields(name_field, [(POSITION_KEYS, entry.position)]);
    }
    create_fields(name_field, [(POSITION_KEYS, entry.position), (SIZE_KEYS, entry.size)])
}

fn list_pattern_fields(pattern: &WorldPattern) -> Fields {
    let vectors =
        [(MULTIPLIER_KEYS, pattern.multiplier), (OFFSET_KEYS, pattern.offset), (MAP_SIZE_KEYS, pattern.map_size)];
    create_fields(("regexp", pattern.regexp.as_str().into()), vectors)
}

/// Writes a `.world` file. Only the values that differ from [`World::source`] change.
pub fn write_world(world: &World) -> Result<Vec<u8>> {
    let source_bytes = world.source.as_deref().unwrap_or(EMPTY_WORLD.as_bytes());
    let original = read_world(source_bytes)?;
    let Source { text, encoding, byte_order_mark } = Source::decode(source_bytes)?;
    let mut root = Container::parse(&text)?;
    let versions = [&original, world];
    let [old_fields, new_fields] = versions.map(|version| {
        create_fields((ADJACENT_KEY, version.only_show_adjacent_maps.into()), [(GRID_KEYS, version.grid_size)])
    });
    patch_object(&mut root, &old_fields, &new_fields);
    patch_list(&mut root, "maps", versions.map(|version| version.maps.iter().map(list_entry_fields).collect()))?;
    patch_list(
        &mut root,
        "patterns",
        versions.map(|version| version.patterns.iter().map(list_pattern_fields).collect()),
    )?;
    Ok(encode(root.to_text(), &FileStyle { encoding, byte_order_mark, ..FileStyle::new(Syntax::Json) }))
}

fn patch_object(object: &mut Container, old_fields: &[(&str, Value)], new_fields: &[(&str, Value)]) {
    let has_key = |fields: &[(&str, Value)], key: &str| fields.iter().any(|(other_key, _)| *other_key == key);
    object.members.retain(|member| has_key(new_fields, &member.key) || !has_key(old_fields, &member.key));
    for (key, value) in new_fields.iter().filter(|field| !old_fields.contains(field)) {
        object.set_value(key, value.to_string());
    }
}

/// Returns a list with one object, indented as Tiled does below members that start with `prefix`.
fn create_model_list(prefix: &str) -> String {
    let indent = prefix.rsplit_once('\n').map_or("", |(_, indent)| indent);
    format!("[{prefix}{indent}{{{prefix}{indent}{indent}\"\": 0{prefix}{indent}}}{prefix}]")
}

/// Changes the list at `key` from `old_items` to `new_items`. New items are laid out like the last existing one.
fn patch_list(root: &mut Container, key: &str, [old_items, new_items]: [Vec<Fields>; 2]) -> Result<()> {
    if old_items == new_items {
        return Ok(());
    }
    if new_items.is_empty() {
        root.members.retain(|member| member.key != key);
        return Ok(());
    }
    let mut list = match root.get_value(key).filter(|_| !old_items.is_empty()) {
        Some(text) => Container::parse(text)?,
        None => Container::parse(&create_model_list(root.member_prefix()))?,
    };
    let old_members = std::mem::take(&mut list.members);
    let mut old_indices = FxHashMap::<_, VecDeque<_>>::default();
    for (index, fields) in old_items.iter().enumerate() {
        old_indices.entry(fields[0].1.as_str()).or_default().push_back(index);
    }
    for fields in &new_items {
        let old_index = old_indices.get_mut(&fields[0].1.as_str()).and_then(VecDeque::pop_front);
        let mut member = old_members[old_index.unwrap_or(old_members.len() - 1)].clone();
        let mut object = Container::parse(&member.value)?;
        patch_object(&mut object, old_index.map_or(&[], |index| &old_items[index]), fields);
        if old_index.is_none() {
            object.members.retain(|member| fields.iter().any(|(key, _)| member.key == *key));
        }
        member.value = object.to_text();
        list.members.push(member);
    }
    root.set_value(key, list.to_text());
    Ok(())
}
