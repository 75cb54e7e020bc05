//! Presets: project files that other project files are merged over.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{AssetCache, Error, ProjectFile, Result, builtin_path, files, merge_patch};
use crate::format;
use crate::map::{Map, PropertyValue};

/// The presets that designers choose from.
pub const PRESETS: &[&str] = &["platformer", "adventure", "top-down", "tanks", "browserquest"];
/// The map property that names a preset.
pub const PRESET_PROPERTY: &str = "preset";

/// The preset of a file that names none.
const DEFAULT_PRESET: &str = PRESETS[0];
/// The name that ends a chain of base presets.
pub(super) const NO_PRESET: &str = "none";
/// The longest chain of base presets.
const MAX_PRESET_DEPTH: usize = 16;

/// Whether a preset's `name` is the path of a file.
pub fn is_preset_file(name: &str) -> bool {
    files::extension(Path::new(name)) == "json"
}

/// Returns the entry of [`PRESETS`] that `name` matches in any letter case, or `name` if it is the path of a file.
pub fn known_preset(name: &str) -> Option<&str> {
    let builtin = PRESETS.iter().copied().find(|preset| preset.eq_ignore_ascii_case(name.trim()));
    builtin.or(is_preset_file(name).then_some(name))
}

/// The preset that the property of `map` names. Other values are ignored: another tool may use the same property.
pub fn preset_named_by(map: &Map) -> Option<&str> {
    map.properties.get(PRESET_PROPERTY).and_then(PropertyValue::as_str).and_then(known_preset)
}

fn normalize_name(name: &str) -> &str {
    known_preset(name).unwrap_or(name)
}

fn get_base_name(file: &ProjectFile) -> &str {
    normalize_name(file.json["preset"].as_str().unwrap_or(DEFAULT_PRESET))
}

/// Returns the file of the preset `name`, which `referrer` uses; `None` for [`NO_PRESET`].
fn resolve_preset(name: &str, directory: &Path, referrer: &Path) -> Result<Option<PathBuf>> {
    if name == NO_PRESET {
        return Ok(None);
    }
    if is_preset_file(name) {
        return Ok(Some(files::resolve(directory, name)));
    }
    let path = builtin_path(&format!("assets/presets/{name}.json"));
    if super::is_builtin(&path) && files::is_file(&path) {
        return Ok(Some(path));
    }
    Err(Error::new(referrer, format!("there is no preset {}; there are {}", format::excerpt(name), PRESETS.join(", "))))
}

/// Merges `file` over `merged`, making its paths absolute.
fn merge_file(merged: &mut Value, file: &ProjectFile) {
    let mut json = (*file.json).clone();
    ProjectFile::change_paths(&mut json, |path| files::resolve(file.directory(), path).to_string_lossy().into());
    merge_patch(merged, &json);
}

/// Reads the preset file at `path`, and merges it over its base presets.
pub(super) fn load_preset(path: &Path, assets: &AssetCache) -> Result<Value> {
    let mut chain = Vec::new();
    let mut next_path = Some(path.to_owned());
    while let Some(preset_path) = next_path {
        if chain.len() == MAX_PRESET_DEPTH {
            let cause = format!("`preset` keys form a cycle, or a chain of more than {MAX_PRESET_DEPTH} files");
            return Err(Error::new(path, cause));
        }
        let preset = assets.get_project_file(&preset_path)?;
        next_path = resolve_preset(get_base_name(&preset), preset.directory(), &preset.path)?;
        chain.push(preset);
    }
    let mut merged = json!({});
    for preset in chain.iter().rev() {
        merge_file(&mut merged, preset);
    }
    Ok(merged)
}

/// Returns the name of the preset of `file`, and `file` merged over it. `override_name` replaces the preset that
/// `file` names, and is relative to `map_directory`.
pub(super) fn apply_preset(
    file: &ProjectFile,
    override_name: Option<&str>,
    map_directory: &Path,
    assets: &AssetCache,
) -> Result<(String, Value)> {
    let (name, directory) = match override_name {
        Some(name) => (normalize_name(name), map_directory),
        None => (get_base_name(file), file.directory()),
    };
    let mut merged = match resolve_preset(name, directory, &file.path)? {
        Some(path) => (*assets.get_preset(&path)?).clone(),
        None => json!({}),
    };
    merge_file(&mut merged, file);
    Ok((name.into(), merged))
}
