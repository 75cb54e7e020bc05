//! Rewrites the JSON layout from before Tiled 1.2 as the current one, so that readers know only that.

use std::collections::BTreeMap;

use crate::map::{Entry, Value};

/// Keys under which a node holds other nodes that may have properties.
const OWNERS: &[&str] =
    &["layers", "objects", "tilesets", "tiles", "objectgroup", "terrains", "wangsets", "object", "tileset"];

/// Returns whether anything was in the old layout.
pub fn upgrade(root: &mut Value) -> bool {
    let upgraded = upgrade_value(root);
    if let (true, Value::Node(entries)) = (upgraded, root)
        && let Some((_, version)) =
            entries.iter_mut().find(|(key, version)| key == "version" && version.as_f64() < Some(1.2))
        && version.as_str().is_none()
    {
        *version = Value::Float(1.2);
    }
    upgraded
}

fn upgrade_value(value: &mut Value) -> bool {
    match value {
        Value::List(items) => items.iter_mut().fold(false, |any, item| upgrade_value(item) | any),
        Value::Node(entries) => {
            let own = upgrade_tiles(entries) | upgrade_properties(entries);
            let children = entries.iter_mut().filter(|(key, value)| !value.is_scalar() && OWNERS.contains(&&**key));
            children.fold(own, |any, (_, child)| upgrade_value(child) | any)
        }
        _ => false,
    }
}

/// Removes `key` if it holds an object, and returns its place and entries.
fn take_object<'a>(entries: &mut Vec<Entry<'a>>, expected_key: &str) -> Option<(usize, Vec<Entry<'a>>)> {
    let index = entries.iter().position(|(key, value)| matches!(value, Value::Node(_)) && key == expected_key)?;
    match entries.remove(index) {
        (_, Value::Node(content)) => Some((index, content)),
        _ => None,
    }
}

fn upgrade_properties(entries: &mut Vec<Entry>) -> bool {
    let Some((index, values)) = take_object(entries, "properties") else { return false };
    let types: BTreeMap<_, _> =
        take_object(entries, "propertytypes").into_iter().flat_map(|(_, types)| types).collect();
    let properties = values.into_iter().map(|(name, value)| {
        let by_shape = match value {
            Value::Bool(_) => "bool",
            Value::Int(_) => "int",
            Value::Float(_) => "float",
            _ => "string",
        };
        let type_name = types.get(&name).cloned().unwrap_or(Value::Text(by_shape.into()));
        Value::Node(vec![("name".into(), Value::Text(name)), ("type".into(), type_name), ("value".into(), value)])
    });
    let properties: Vec<_> = properties.collect();
    if !properties.is_empty() {
        entries.insert(index.min(entries.len()), ("properties".into(), Value::List(properties)));
    }
    true
}

/// Merges `tiles`, `tileproperties` and `tilepropertytypes`, all keyed by tile id, into one array.
fn upgrade_tiles(entries: &mut Vec<Entry>) -> bool {
    let is_keyed_by_id = |(key, value): &Entry| {
        matches!(&**key, "tiles" | "tileproperties" | "tilepropertytypes")
            && matches!(value, Value::Node(tiles) if tiles.iter().all(|(id, tile)| id.parse::<u32>().is_ok() && matches!(tile, Value::Node(_))))
    };
    let has_array = |(key, value): &Entry| key == "tiles" && matches!(value, Value::List(_));
    let Some(index) = entries.iter().position(is_keyed_by_id).filter(|_| !entries.iter().any(has_array)) else {
        return false;
    };
    let mut tiles = BTreeMap::<u32, Vec<Entry>>::new();
    for (key, value) in entries.extract_if(.., |entry| is_keyed_by_id(entry)) {
        let Value::Node(by_id) = value else { continue };
        for (id, content) in by_id {
            let id = id.parse().unwrap_or_default();
            let tile = tiles.entry(id).or_insert_with(|| vec![("id".into(), Value::Int(id.into()))]);
            match (key.strip_prefix("tile"), content) {
                (Some("s"), Value::Node(fields)) => tile.extend(fields),
                (name, content) => tile.push((name.unwrap_or_default().to_owned().into(), content)),
            }
        }
    }
    let tiles = tiles.into_values().map(|mut tile| {
        tile.sort_by(|(a, _), (b, _)| a.cmp(b));
        Value::Node(tile)
    });
    entries.insert(index, ("tiles".into(), Value::List(tiles.collect())));
    true
}
