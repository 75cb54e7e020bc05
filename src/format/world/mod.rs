//! Tiled's `.world` files.

mod writer;

use serde_json::Value;

pub use self::writer::write_world;
use super::{FormatError, Result, decode_text, excerpt, limits};
use crate::geometry::{IVec2, ivec2};
use crate::map::{Aside, World, WorldEntry, WorldPattern};

const POSITION_KEYS: [&str; 2] = ["x", "y"];
const SIZE_KEYS: [&str; 2] = ["width", "height"];
const GRID_KEYS: [&str; 2] = ["gridWidth", "gridHeight"];
const MULTIPLIER_KEYS: [&str; 2] = ["multiplierX", "multiplierY"];
const OFFSET_KEYS: [&str; 2] = ["offsetX", "offsetY"];
const MAP_SIZE_KEYS: [&str; 2] = ["mapWidth", "mapHeight"];
const ADJACENT_KEY: &str = "onlyShowAdjacentMaps";

/// Reads a `.world` file. Its patterns are not compiled.
pub fn read_world(bytes: &[u8]) -> Result<World> {
    if bytes.len() > limits::WORLD_BYTES {
        let limit = limits::WORLD_BYTES >> 20;
        return Err(FormatError::new(format!("world has {} bytes, over the limit of {limit} MiB", bytes.len())));
    }
    let root: Value = serde_json::from_str(&decode_text(bytes)?)?;
    if !root.is_object() || root["type"].as_str().is_some_and(|file_type| file_type != "world") {
        return Err(FormatError::new("it is not a Tiled world"));
    }
    Ok(World {
        maps: read_list(&root, "maps", limits::WORLD_MAPS, read_entry)?,
        patterns: read_list(&root, "patterns", limits::WORLD_PATTERNS, read_pattern)?,
        only_show_adjacent_maps: root[ADJACENT_KEY] == true,
        grid_size: read_vector(&root, GRID_KEYS, IVec2::ZERO)?,
        source: Aside(Some(bytes.into())),
    })
}

fn read_entry(object: &Value) -> Result<WorldEntry> {
    Ok(WorldEntry {
        file_name: read_string(object, "fileName")?.into(),
        position: read_vector(object, POSITION_KEYS, IVec2::ZERO)?,
        size: read_vector(object, SIZE_KEYS, IVec2::ZERO)?,
    })
}

fn read_pattern(object: &Value) -> Result<WorldPattern> {
    let multiplier = read_vector(object, MULTIPLIER_KEYS, IVec2::ONE)?;
    Ok(WorldPattern {
        regexp: read_string(object, "regexp")?.into(),
        multiplier,
        offset: read_vector(object, OFFSET_KEYS, IVec2::ZERO)?,
        map_size: read_vector(object, MAP_SIZE_KEYS, multiplier.abs())?,
    })
}

fn read_list<T>(root: &Value, key: &str, max_count: usize, read_item: fn(&Value) -> Result<T>) -> Result<Vec<T>> {
    let items = match &root[key] {
        Value::Null => return Ok(Vec::new()),
        Value::Array(items) => items,
        value => return Err(create_type_error(key, "an array", value)),
    };
    if items.len() > max_count {
        return Err(FormatError::new(format!("`{key}` has {} items, over the limit of {max_count}", items.len())));
    }
    let add_context = |index: usize, error: FormatError| FormatError::new(format!("at `{key}[{index}]`: {error}"));
    items.iter().enumerate().map(|(index, item)| read_item(item).map_err(|error| add_context(index, error))).collect()
}

fn read_string<'a>(object: &'a Value, key: &str) -> Result<&'a str> {
    object[key].as_str().ok_or_else(|| create_type_error(key, "a string", &object[key]))
}

fn read_vector(object: &Value, [x_key, y_key]: [&str; 2], default: IVec2) -> Result<IVec2> {
    Ok(ivec2(read_integer(object, x_key, default.x)?, read_integer(object, y_key, default.y)?))
}

fn read_integer(object: &Value, key: &str, default: i32) -> Result<i32> {
    let value = &object[key];
    match value.as_f64() {
        Some(number) if number.fract() == 0.0 && number.abs() <= f64::from(i32::MAX) => Ok(number as i32),
        None if value.is_null() => Ok(default),
        _ => Err(create_type_error(key, "a 32-bit integer", value)),
    }
}

fn create_type_error(key: &str, expected: &str, actual: &Value) -> FormatError {
    FormatError::new(format!("`{key}` must be {expected}, found {}", excerpt(&actual.to_string())))
}
