//! Tiled's `.stamp` files: a name, a number key, and variations that are each a map in JSON.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{FormatError, Result, decode_text, read_map, write_fresh_map};
use crate::map::{CustomTypes, Map, Syntax};

/// The extension of stamp files.
pub const STAMP_EXTENSION: &str = "stamp";
/// The number of keys, from `1`, that stamps can be bound to.
pub const STAMP_KEY_COUNT: u8 = 9;

const KEY_INDEX: &str = "quickStampIndex";
const VARIATIONS: &str = "variations";

/// One of the maps of a stamp.
#[derive(Clone, Debug, PartialEq)]
pub struct StampVariation {
    /// The tiles and objects.
    pub map: Arc<Map>,
    /// Its weight relative to the other variations.
    pub probability: f64,
}

/// The content of a stamp file. An edit leaves all other data as it was read.
#[derive(Clone, Debug)]
pub struct StampFile {
    /// An object whose `variations` is an array of objects.
    json: Value,
}

impl StampFile {
    /// Creates a stamp without variations.
    pub fn new(name: &str) -> Self {
        Self { json: json!({ "name": name, VARIATIONS: [] }) }
    }

    /// Reads a stamp file, without parsing its maps.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let json: Value = serde_json::from_str(&decode_text(bytes)?)?;
        if !json[VARIATIONS].as_array().is_some_and(|variations| variations.iter().all(Value::is_object)) {
            return Err(FormatError::new("it is not a Tiled stamp: `variations` must be an array of objects"));
        }
        Ok(Self { json })
    }

    /// Returns the file's bytes, which are one line of JSON as in Tiled.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.json.to_string().into_bytes()
    }

    /// The name, which may be empty.
    pub fn name(&self) -> &str {
        self.json["name"].as_str().unwrap_or_default()
    }

    /// Replaces the name.
    pub fn set_name(&mut self, name: &str) {
        self.json["name"] = name.into();
    }

    /// The number key that chooses it, from 1 to [`STAMP_KEY_COUNT`].
    pub fn key(&self) -> Option<u8> {
        let index = self.json[KEY_INDEX].as_f64().filter(|index| (0.0..f64::from(STAMP_KEY_COUNT)).contains(index))?;
        Some(index as u8 + 1)
    }

    /// Binds it to the number `key`, or to none.
    pub fn set_key(&mut self, key: Option<u8>) {
        match key {
            Some(key) => self.json[KEY_INDEX] = key.saturating_sub(1).into(),
            None => _ = self.json.as_object_mut().map(|members| members.shift_remove(KEY_INDEX)),
        }
    }

    /// Parses the variations, and passes each map through `complete_map`. External files are named but not loaded.
    pub fn read_variations(&self, complete_map: impl Fn(Map) -> Map) -> Result<Vec<StampVariation>> {
        let read_variation = |(index, variation): (usize, &Value)| {
            let map = read_map(variation["map"].to_string().as_bytes())
                .map_err(|error| FormatError::new(format!("variation {}: {}", index + 1, error.cause)))?;
            let probability = variation["probability"].as_f64().unwrap_or(1.0).clamp(0.0, 1e9);
            Ok(StampVariation { map: Arc::new(complete_map(map)), probability })
        };
        self.json[VARIATIONS].as_array().into_iter().flatten().enumerate().map(read_variation).collect()
    }

    fn variations_mut(&mut self) -> &mut Vec<Value> {
        self.json[VARIATIONS].as_array_mut().expect("`parse` and `new` ensure that `variations` is an array")
    }

    /// Appends `map`, whose paths must be relative to the stamp's directory.
    pub fn add_variation(&mut self, map: &Map, probability: f64, types: &CustomTypes) -> Result<()> {
        let map: Value = serde_json::from_slice(&write_fresh_map(map, Syntax::Json, types)?.bytes)?;
        self.variations_mut().push(json!({ "map": map, "probability": probability }));
        Ok(())
    }

    /// Removes the variation at `index`, unless it is the only one.
    pub fn remove_variation(&mut self, index: usize) {
        let variations = self.variations_mut();
        if variations.len() > 1 && index < variations.len() {
            variations.remove(index);
        }
    }

    /// Sets the weight of the variation at `index`, if there is one.
    pub fn set_probability(&mut self, index: usize, probability: f64) {
        if let Some(variation) = self.variations_mut().get_mut(index) {
            variation["probability"] = probability.into();
        }
    }
}
