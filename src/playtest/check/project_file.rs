//! Checks the keys and values of `playtile.json`, and the map's `world.*` properties.

use std::path::Path;

use serde_json::Value;

use super::{Checker, Location, ProblemCode};
use crate::Keyword;
use crate::engine::{Settings, World};
use crate::playtest::suggestions::{find_similar_name, format_suggestion};
use crate::project::{AssetCache, LoadedMap, binding, files, read_map, syntax_of};

/// Keys that are consumed before the rules are deserialized, and so are absent from serialized rules.
const PREPROCESSED_KEYS: [&str; 4] = ["version", "preset", "start", "extends"];

/// Whether `path` is a map. Only extensions that other files share require parsing.
pub(super) fn is_map_file(path: &Path, assets: &AssetCache) -> bool {
    let has_map_extension = ["tmx", "tmj"].contains(&files::extension(path).as_str());
    assets.source().is_file(path) && (has_map_extension || (syntax_of(path).is_ok() && read_map(path, assets).is_ok()))
}

impl Checker<'_> {
    pub(super) fn check_project_file(&mut self) {
        let project = &self.loaded.project;
        self.check_keys("", &project.file.json, &serde_json::to_value(&project.rules).unwrap_or_default());
        self.check_world_settings();
        self.check_map_references();
        self.check_muted_codes();
    }

    pub(super) fn locate_project_file(&self) -> Location {
        Location::File(self.loaded.project.file.path.clone())
    }

    /// Unknown keys may belong to other tools, so only probable typos are reported.
    fn check_keys(&mut self, key_prefix: &str, actual: &Value, recognized: &Value) {
        let (Some(actual), Some(recognized)) = (actual.as_object(), recognized.as_object()) else { return };
        for (key, value) in actual {
            if value.is_null() || PREPROCESSED_KEYS.contains(&key.as_str()) {
                continue;
            }
            let known_keys = recognized.keys().map(String::as_str).chain(PREPROCESSED_KEYS);
            if let Some(recognized_value) = recognized.get(key) {
                self.check_keys(&format!("{key_prefix}{key}."), value, recognized_value);
            } else if let Some(similar_key) = find_similar_name(key, known_keys) {
                let message = format!("The project file's `{key_prefix}{key}` has no effect");
                let fix = format_suggestion(Some(similar_key), "");
                self.add_warning(ProblemCode::UnknownField, self.locate_project_file(), message, fix);
            }
        }
    }

    fn check_world_settings(&mut self) {
        let LoadedMap { map, project, .. } = self.loaded;
        let fields = World::fields();
        for (name, value) in &project.rules.world {
            self.check_setting(&self.locate_project_file(), &format!("`world.{name}`"), &fields, name, value);
        }
        for property in map.properties.iter() {
            if let Some(name) = property.name.strip_prefix("world.")
                && let Some(value) = binding::setting(&property.value)
            {
                self.check_setting(&Location::Map, &format!("`world.{name}`"), &fields, name, &value);
            }
        }
    }

    fn check_map_references(&mut self) {
        let project = &self.loaded.project;
        let directory = project.file.directory();
        if let Some(start) = project.file.get(&["start"]).filter(|start| !start.is_null())
            && !start.as_str().is_some_and(|path| is_map_file(&files::resolve(directory, path), &self.workspace.assets))
        {
            let message = format!("The project's `start` is {start}, which is not an existing map");
            let fix = "Set `start` in playtile.json to the first map of the game";
            self.add_error(ProblemCode::MissingMap, self.locate_project_file(), message, fix);
        }
        for path in project.rules.exports.iter().filter_map(|export| export.map.as_ref()) {
            if !is_map_file(path, &self.workspace.assets) {
                let message =
                    format!("An export names {}, which is not an existing map", files::reference(directory, path));
                let fix = "Correct or remove it under `exports` in playtile.json";
                self.add_error(ProblemCode::MissingMap, self.locate_project_file(), message, fix);
            }
        }
    }

    fn check_muted_codes(&mut self) {
        let muted_checks = &self.loaded.project.rules.muted_checks;
        for word in muted_checks.iter().filter(|word| ProblemCode::from_word(word).is_none()) {
            let similar_code = find_similar_name(word, ProblemCode::WORDS.iter().map(|(_, word)| *word));
            let message = format!("`muted_checks` lists `{word}`, which is not a problem code");
            let fix = format_suggestion(similar_code, "Remove it");
            self.add_warning(ProblemCode::UnknownCheck, self.locate_project_file(), message, fix);
        }
    }
}
