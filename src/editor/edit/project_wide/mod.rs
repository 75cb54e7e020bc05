//! Edits that apply to every file of a project. Each is a [`ProjectEdit`]: a pure function of one file at a time.

pub mod class_rename;
pub mod file_rename;
pub mod kind_rename;
mod owners;
pub mod project_settings;
pub mod property_rename;
pub mod rearrangement;
pub mod tile_matching;
pub mod tile_replacement;
pub mod value_replacement;

use std::path::PathBuf;

pub use self::owners::Owner;
use self::owners::{edit_definition_owners, edit_map_owners, edit_template_owner, edit_tileset_owners};
use crate::format::TiledProject;
use crate::map::{Map, Template, Tileset, World};
use crate::project::ProjectFile;

/// An error is the reason why the file cannot be edited. It cancels the edit of all files.
pub type EditResult = Result<(), String>;

/// A file, and how it relates to the map from which an edit was started.
#[derive(Clone, Debug, Default)]
pub struct FileContext {
    pub path: PathBuf,
    /// Whether the map's `playtile.json` governs it, or will once that is saved.
    pub shares_kinds: bool,
    /// Whether the map's `.tiled-project` governs it.
    pub shares_types: bool,
    /// Whether another `playtile.json` or `.tiled-project` governs it, and neither of the map's does.
    pub is_foreign: bool,
}

/// An edit of a whole project. By default, each method passes the owners in its file to [`Self::edit_owner`].
pub trait ProjectEdit: Send + Sync {
    /// Returns whether `file` is edited at all.
    fn applies_to(&self, _file: &FileContext) -> bool {
        true
    }

    fn edit_owner(&self, _file: &FileContext, _owner: Owner) -> EditResult {
        Ok(())
    }

    fn edit_map(&self, file: &FileContext, map: &mut Map) -> EditResult {
        edit_map_owners(map, &|owner| self.edit_owner(file, owner))
    }

    fn edit_tileset(&self, file: &FileContext, tileset: &mut Tileset) -> EditResult {
        edit_tileset_owners(tileset, &|owner| self.edit_owner(file, owner))
    }

    fn edit_template(&self, file: &FileContext, template: &mut Template) -> EditResult {
        edit_template_owner(template, &|owner| self.edit_owner(file, owner))
    }

    fn edit_tiled_project(&self, file: &FileContext, project: &mut TiledProject) -> EditResult {
        edit_definition_owners(project, &|owner| self.edit_owner(file, owner))
    }

    fn edit_project_file(&self, _file: &FileContext, _project_file: &mut ProjectFile) {}

    fn edit_world(&self, _file: &FileContext, _world: &mut World) {}

    /// Edits a rules file, playtest or script. The variations of a stamp go to [`Self::edit_map`].
    fn edit_text(&self, _file: &FileContext, _text: &mut String) {}
}
