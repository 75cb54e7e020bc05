//! A `.tiled-project` that can be edited and written back.

use std::sync::Arc;

use serde_json::Value;

use super::{output, property, read_custom_types};
use crate::format::json_patching::patch_json;
use crate::format::tree::{self, Source, When, encode};
use crate::format::{FormatError, Result, decode_text};
use crate::map::{CustomTypes, FileStyle, Property, Syntax};

/// A project without types, as Tiled writes it.
const EMPTY_PROJECT: &str = r#"{
    "automappingRulesFile": "",
    "commands": [
    ],
    "compatibilityVersion": 1100,
    "extensionsPath": "extensions",
    "folders": [
        "."
    ],
    "propertyTypes": [
    ]
}
"#;

/// The content of a `.tiled-project`, with the text that it was read from.
#[derive(Clone, Debug)]
pub struct TiledProject {
    json: Value,
    types: CustomTypes,
    source: Arc<[u8]>,
}

impl Default for TiledProject {
    fn default() -> Self {
        Self::parse(EMPTY_PROJECT.as_bytes()).expect("`EMPTY_PROJECT` is valid")
    }
}

impl TiledProject {
    /// Reads a project file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let types = read_custom_types(bytes)?;
        let json: Value = serde_json::from_str(&decode_text(bytes)?)?;
        if !json.is_object() {
            return Err(FormatError::new("it is not a Tiled project"));
        }
        Ok(Self { json, types, source: bytes.into() })
    }

    /// The whole content.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// The classes and enums, with paths relative to the project file.
    pub fn types(&self) -> &CustomTypes {
        &self.types
    }

    /// The definition of each class and enum, in file order.
    pub fn definitions(&self) -> &[Value] {
        self.json["propertyTypes"].as_array().map_or(&[], Vec::as_slice)
    }

    /// Returns this project with other `definitions`. Fails if they are invalid, as when a class expands beyond the limits.
    pub fn with_definitions(&self, definitions: Vec<Value>) -> Result<Self> {
        let mut json = self.json.clone();
        json["propertyTypes"] = definitions.into();
        self.with_json(json)
    }

    /// Returns this project with other content.
    pub fn with_json(&self, json: Value) -> Result<Self> {
        Ok(Self { types: read_custom_types(json.to_string().as_bytes())?, json, source: self.source.clone() })
    }

    /// Returns the file's content. Only the values that were edited differ from the text that was read.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let Source { text, encoding, byte_order_mark } = Source::decode(&self.source)?;
        let patched_text = patch_json(&text, &serde_json::from_str(&text)?, &self.json, "\n")?;
        Ok(encode(patched_text, &FileStyle { encoding, byte_order_mark, ..FileStyle::new(Syntax::Json) }))
    }
}

/// Returns the entry for `member` in the `members` of a class.
pub fn write_class_member(member: &Property, types: &CustomTypes) -> Result<Value> {
    let output = output(Syntax::Json, "", types);
    let style = FileStyle::new(Syntax::Json);
    let bytes = tree::print("", property::write(member, When::Always, &output), &style, 0, &output.notes)?;
    let mut json: Value = serde_json::from_slice(&bytes)?;
    rename_type_keys(&mut json);
    json.sort_all_objects();
    Ok(json)
}

/// A member and its list items spell the key `propertyType`, unlike a property of a map.
fn rename_type_keys(json: &mut Value) {
    if let Some(type_name) = json.as_object_mut().and_then(|object| object.shift_remove("propertytype")) {
        json["propertyType"] = type_name;
    }
    for item in json.get_mut("value").and_then(Value::as_array_mut).into_iter().flatten() {
        rename_type_keys(item);
    }
}
