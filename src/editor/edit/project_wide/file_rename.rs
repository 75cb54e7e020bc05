//! Updating the references to a map, tileset or template whose file gets another name in the same directory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::owners::{edit_map_owners, edit_template_owner, edit_tileset_owners};
use super::project_settings::visit_strings;
use super::{EditResult, FileContext, Owner, ProjectEdit};
use crate::editor::edit::world::add_entry;
use crate::format::TiledProject;
use crate::map::{HasParts, Map, Property, PropertyValue, Template, Tileset, World};
use crate::playtest::{Expected, Playtest};
use crate::project::{PlacedMap, ProjectFile, files};

pub struct FileRename {
    pub old_path: PathBuf,
    pub new_path: PathBuf,
    /// The directory of the project.
    pub root: PathBuf,
    /// The files of the project. They decide which file an ambiguous reference names.
    pub project_paths: FxHashSet<PathBuf>,
    /// For each playtest, the directories of its first and its last map.
    pub playtest_directories: FxHashMap<PathBuf, [PathBuf; 2]>,
    /// For each world in which a pattern matches only the old name, the entry that keeps the map at its position.
    pub world_entries: FxHashMap<PathBuf, PlacedMap>,
    /// Whether `[NAME]` filters of rules files change. They do not if another map has the old file name too.
    pub renames_filters: bool,
}

/// Returns `text` with each line replaced by the result of `edit`, if that has one.
fn edit_lines(text: &str, edit: impl Fn(&str) -> Option<String>) -> String {
    let edit_line = |line: &str| edit(line.trim()).map_or(line.into(), |edited| line.replacen(line.trim(), &edited, 1));
    Vec::from_iter(text.split('\n').map(edit_line)).join("\n")
}

impl FileRename {
    /// Returns whether `path` is the renamed file. The letter case of its name may differ, as it may on Windows.
    pub fn is_old_path(&self, path: &Path) -> bool {
        let [name, old_name] = [path, &self.old_path].map(files::name);
        (name == old_name || name.eq_ignore_ascii_case(&old_name) && !self.project_paths.contains(path))
            && files::same_file(files::parent_directory(path), files::parent_directory(&self.old_path))
    }

    /// Returns the new spelling of `reference`, which is relative to `directory`, if it names the file.
    fn rename_reference(&self, directory: &Path, reference: &str) -> Option<String> {
        if !self.is_old_path(&files::resolve(directory, reference)) {
            return None;
        }
        if files::parse_file_url(reference).is_some() {
            return Some(files::reference(directory, &self.new_path));
        }
        let name_start = reference.rfind(['/', '\\']).map_or(0, |index| index + 1);
        Some(format!("{}{}", &reference[..name_start], files::name(&self.new_path)))
    }

    /// As [`Self::rename_reference`], for text that a game may resolve from any directory between `directory` and the
    /// root. The nearest existing file decides.
    fn rename_text_reference(&self, directory: &Path, text: &str) -> Option<String> {
        if !text.ends_with(&*files::name(&self.old_path)) {
            return None;
        }
        let mut bases = directory.ancestors().filter(|base| *base == directory || base.starts_with(&self.root));
        let base = bases.find(|base| self.project_paths.contains(&files::resolve(base, text)));
        self.rename_reference(base.unwrap_or(directory), text)
    }

    /// As [`Self::rename_text_reference`], for a map's path without its extension.
    fn rename_stem_reference(&self, directory: &Path, text: &str) -> Option<String> {
        let suffix = format!(".{}", self.old_path.extension()?.display());
        self.rename_text_reference(directory, &format!("{text}{suffix}"))?.strip_suffix(&suffix).map(String::from)
    }

    fn rename_paths(&self, file: &FileContext, content: &mut impl HasParts) {
        content.visit_paths(|reference| {
            if let Some(renamed) = self.rename_reference(files::parent_directory(&file.path), reference) {
                *reference = renamed.into();
            }
        });
    }

    fn rename_in_text_property(&self, directory: &Path, property: &mut Property) {
        let PropertyValue::String(text) = &mut property.value else { return };
        if !text.ends_with(&*files::name(&self.old_path)) && !text.ends_with(&*files::stem(&self.old_path)) {
            return;
        }
        let is_map = crate::project::syntax_of(&self.old_path).is_ok();
        let names_map = is_map && ["map", "level"].iter().any(|word| property.name.to_lowercase().contains(word));
        let renamed = self.rename_text_reference(directory, text);
        if let Some(renamed) = renamed.or_else(|| self.rename_stem_reference(directory, text).filter(|_| names_map)) {
            *text = renamed.into();
        }
    }

    /// Renames a path in a settings file or script. It is relative to that file, or like a door's to a map.
    fn rename_literal(&self, file: &FileContext, text: &str) -> Option<String> {
        let directory = files::parent_directory(&file.path);
        let is_other_file = self.project_paths.contains(&files::resolve(directory, text));
        let is_door_target = self.renames_filters && !is_other_file && !file.is_foreign;
        self.rename_text_reference(directory, text).or_else(|| {
            (is_door_target && text == files::name(&self.old_path)).then(|| files::name(&self.new_path).into())
        })
    }

    fn rename_in_json(&self, file: &FileContext, json: &mut Value) {
        visit_strings(json, &|text| {
            if let Some(renamed) = self.rename_literal(file, text) {
                *text = renamed;
            }
        });
    }

    fn rename_in_rules_line(&self, directory: &Path, line: &str) -> Option<String> {
        match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(filter) => (self.renames_filters
                && filter.to_lowercase() == files::name(&self.old_path).to_lowercase())
            .then(|| format!("[{}]", files::name(&self.new_path))),
            None => self.rename_reference(directory, line),
        }
    }

    /// Parses and prints `line` alone, so that the other lines keep their comments and their order.
    fn rename_in_playtest_line(&self, path: &Path, line: &str) -> Option<String> {
        let [first_directory, last_directory] = self.playtest_directories.get(path)?;
        if !line.starts_with(char::is_alphabetic) {
            return None;
        }
        let mut playtest = Playtest::read(format!("version 2\n{line}").as_bytes()).ok()?;
        let (directory, reference) = match &mut playtest {
            Playtest { map: Some(map), .. } => (files::parent_directory(path), map),
            Playtest { expected: Some(Expected::Left(map)), .. } => (last_directory.as_path(), map),
            Playtest { entries, .. } => (first_directory.as_path(), &mut entries.first_mut()?.1),
        };
        *reference = self.rename_reference(directory, reference)?;
        playtest.to_string().lines().nth(1).map(String::from)
    }
}

impl ProjectEdit for FileRename {
    fn edit_owner(&self, file: &FileContext, owner: Owner) -> EditResult {
        let directory = files::parent_directory(&file.path);
        for property in &mut owner.properties.0 {
            property.visit_mut(&mut |property| self.rename_in_text_property(directory, property));
        }
        Ok(())
    }

    fn edit_map(&self, file: &FileContext, map: &mut Map) -> EditResult {
        self.rename_paths(file, map);
        edit_map_owners(map, &|owner| self.edit_owner(file, owner))
    }

    fn edit_tileset(&self, file: &FileContext, tileset: &mut Tileset) -> EditResult {
        self.rename_paths(file, tileset);
        edit_tileset_owners(tileset, &|owner| self.edit_owner(file, owner))
    }

    fn edit_template(&self, file: &FileContext, template: &mut Template) -> EditResult {
        self.rename_paths(file, template);
        edit_template_owner(template, &|owner| self.edit_owner(file, owner))
    }

    fn edit_tiled_project(&self, file: &FileContext, project: &mut TiledProject) -> EditResult {
        let mut json = project.json().clone();
        self.rename_in_json(file, &mut json);
        *project = project.with_json(json).map_err(|error| error.to_string())?;
        Ok(())
    }

    fn edit_project_file(&self, file: &FileContext, project_file: &mut ProjectFile) {
        self.rename_in_json(file, Arc::make_mut(&mut project_file.json));
    }

    fn edit_world(&self, file: &FileContext, world: &mut World) {
        for entry in &mut world.maps {
            if let Some(renamed) = self.rename_reference(files::parent_directory(&file.path), &entry.file_name) {
                entry.file_name = renamed.into();
            }
        }
        if let Some(map) = self.world_entries.get(&file.path) {
            add_entry(world, &file.path, map);
        }
    }

    fn edit_text(&self, file: &FileContext, text: &mut String) {
        *text = match &*files::extension(&file.path) {
            "txt" => edit_lines(text, |line| self.rename_in_rules_line(files::parent_directory(&file.path), line)),
            "inputs" => edit_lines(text, |line| self.rename_in_playtest_line(&file.path, line)),
            _ => {
                let parts = text.split('"').map(|part| self.rename_literal(file, part).unwrap_or_else(|| part.into()));
                Vec::from_iter(parts).join("\"")
            }
        };
    }
}
