//! `playtile.json` and preset files as JSON documents.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use super::{AssetCache, FileSystemSource, Result, files, is_preset_file, merge_patch};
use crate::format::{self, FormatError};

/// The name of a project's file.
pub const PROJECT_FILE: &str = "playtile.json";

const VERSION: u32 = 1;

/// A project's own settings, as written. Unknown keys are preserved.
#[derive(Clone, Debug, PartialEq)]
pub struct ProjectFile {
    /// Where the file is, or would be created. Paths in `json` are relative to its directory.
    pub path: PathBuf,
    /// A JSON object. It is empty if the file does not exist.
    pub json: Arc<Value>,
}

impl ProjectFile {
    /// No settings, for a `directory` that has no project file yet.
    pub fn empty(directory: &Path) -> Self {
        Self { path: directory.join(PROJECT_FILE), json: Arc::new(json!({})) }
    }

    /// Whether it has no keys.
    pub fn is_empty(&self) -> bool {
        self.json.as_object().is_none_or(|json| json.is_empty())
    }

    /// [`AssetCache::find_project_file`] on the file system, uncached.
    pub fn find(directory: &Path) -> Result<Self> {
        AssetCache::new(FileSystemSource, None).find_project_file(directory)
    }

    /// Reads a project file or a preset from the file system, uncached.
    pub fn read(path: &Path) -> Result<Self> {
        files::parse(path, |bytes| Self::parse(path, bytes))
    }

    /// Parses `bytes` as the content of the project file or preset at `path`.
    pub fn parse(path: &Path, bytes: &[u8]) -> format::Result<Self> {
        let json: Value = serde_json::from_str(&format::decode_text(bytes)?)?;
        if !json.is_object() {
            return Err(FormatError::new("it must hold a JSON object"));
        }
        if !(json["preset"].is_null() || json["preset"].is_string()) {
            return Err(FormatError::new(format!("`preset` must be a string, found {}", json["preset"])));
        }
        if let Some(version) = json.get("version")
            && version.as_f64().or_else(|| version.as_str()?.trim().parse().ok()) != Some(VERSION.into())
        {
            let cause = format!("its version is {version}, and this Playtile reads version {VERSION}");
            return Err(FormatError::new(cause));
        }
        Ok(Self { path: path.into(), json: Arc::new(json) })
    }

    /// The directory that its paths are relative to.
    pub fn directory(&self) -> &Path {
        files::parent_directory(&self.path)
    }

    /// The file's content, with `version` as the first key.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut json = json!({ "version": VERSION });
        merge_patch(&mut json, &self.json);
        format!("{json:#}\n").into_bytes()
    }

    /// Sets the value at the path `keys`. `None` removes it, so that the preset's value applies.
    pub fn set(&mut self, keys: &[&str], value: Option<Value>) {
        let Some((last_key, parent_keys)) = keys.split_last() else { return };
        let root = Arc::make_mut(&mut self.json);
        let Some(value) = value else {
            if let Some(Value::Object(parent)) = parent_keys.iter().try_fold(root, |json, key| json.get_mut(key)) {
                parent.shift_remove(*last_key);
            }
            return;
        };
        let mut target = root;
        for key in keys {
            if !target.is_object() {
                *target = json!({});
            }
            target = &mut target[key];
        }
        *target = value;
    }

    /// The value that this file itself has at the path `keys`.
    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().try_fold(&*self.json, |json, key| json.get(key))
    }

    /// Returns the path of the map that `start` names.
    pub fn get_start_path(&self) -> Option<PathBuf> {
        Some(files::resolve(self.directory(), self.get(&["start"])?.as_str()?))
    }

    /// Replaces each file reference in `json` by the result of `change`.
    pub fn change_paths(json: &mut Value, mut change: impl FnMut(&str) -> String) {
        let mut visit = |value: Option<&mut Value>| {
            if let Some(Value::String(path)) = value {
                *path = change(path);
            }
        };
        visit(json.get_mut("preset").filter(|preset| preset.as_str().is_some_and(is_preset_file)));
        visit(json.get_mut("start"));
        visit(json.get_mut("web_player"));
        for (_, atlas) in json.get_mut("atlases").and_then(Value::as_object_mut).into_iter().flatten() {
            visit(atlas.get_mut("file"));
            for image in atlas.get_mut("images").and_then(Value::as_array_mut).into_iter().flatten() {
                visit(Some(image));
            }
        }
        for export in json.get_mut("exports").and_then(Value::as_array_mut).into_iter().flatten() {
            visit(export.get_mut("map"));
            visit(export.get_mut("target"));
        }
        for path in Self::iter_sound_references(json) {
            *path = change(path);
        }
    }

    /// The same settings for a file at `path`, with their references rebased.
    #[cfg(feature = "editing")]
    pub fn moved(&self, path: &Path, relocation: &mut super::Relocation) -> Self {
        let mut json = (*self.json).clone();
        Self::change_paths(&mut json, |reference| relocation.reference(self.directory(), reference));
        Self { path: path.into(), json: Arc::new(json) }
    }
}
