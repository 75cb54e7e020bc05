//! Renaming a class, a kind or an enum.

use super::kind_rename::KindRename;
use super::owners::{edit_definition_owners, edit_map_owners, edit_template_owner, edit_tileset_owners};
use super::project_settings::Preset;
use super::{EditResult, FileContext, Owner, ProjectEdit};
use crate::editor::edit::custom_types::{TypeEdit, apply_type_edit};
use crate::format::TiledProject;
use crate::map::{ClassUsage, Map, Name, Template, Tileset};
use crate::project::ProjectFile;

pub struct ClassRename {
    pub old_name: Name,
    pub new_name: Name,
    /// The owners whose class changes. With [`ClassUsage::PROPERTY`], the types of values do.
    pub usage: ClassUsage,
    /// The indices of the definitions to rename in the map's `.tiled-project`.
    pub definition_indices: Vec<usize>,
    /// Set if the class is a kind. It then decides for the objects and tiles that `playtile.json` governs.
    pub kind: Option<KindRename>,
    /// `None` leaves `playtile.json` as it is.
    pub preset: Option<Preset>,
}

impl ClassRename {
    fn get_kind(&self, file: &FileContext) -> Option<&KindRename> {
        self.kind.as_ref().filter(|_| file.shares_kinds)
    }
}

impl ProjectEdit for ClassRename {
    fn applies_to(&self, file: &FileContext) -> bool {
        match self.kind {
            Some(_) => file.shares_kinds || file.shares_types && !self.definition_indices.is_empty(),
            None => !file.is_foreign,
        }
    }

    fn edit_owner(&self, file: &FileContext, owner: Owner) -> EditResult {
        let is_left_to_kind =
            self.get_kind(file).is_some() && owner.usage.intersects(ClassUsage::OBJECT | ClassUsage::TILE);
        if self.usage.intersects(owner.usage) && !is_left_to_kind && *owner.class == self.old_name {
            owner.class.clone_from(&self.new_name);
        }
        for property in owner.properties.0.iter_mut().filter(|_| self.usage.contains(ClassUsage::PROPERTY)) {
            property.visit_mut(&mut |property| {
                if property.custom_type == self.old_name {
                    property.custom_type.clone_from(&self.new_name);
                }
            });
        }
        Ok(())
    }

    fn edit_map(&self, file: &FileContext, map: &mut Map) -> EditResult {
        if let Some(kind) = self.get_kind(file) {
            kind.rename_in_map(map);
        }
        edit_map_owners(map, &|owner| self.edit_owner(file, owner))
    }

    fn edit_tileset(&self, file: &FileContext, tileset: &mut Tileset) -> EditResult {
        if let Some(kind) = self.get_kind(file) {
            kind.rename_in_tileset(tileset);
        }
        edit_tileset_owners(tileset, &|owner| self.edit_owner(file, owner))
    }

    fn edit_template(&self, file: &FileContext, template: &mut Template) -> EditResult {
        if let Some(kind) = self.get_kind(file) {
            kind.rename_in_template(template);
        }
        edit_template_owner(template, &|owner| self.edit_owner(file, owner))
    }

    fn edit_tiled_project(&self, file: &FileContext, project: &mut TiledProject) -> EditResult {
        if !file.shares_types {
            return Ok(());
        }
        for index in &self.definition_indices {
            let edit = TypeEdit::Rename(*index, self.new_name.clone());
            *project = apply_type_edit(project, edit).map_err(|error| error.to_string())?;
        }
        edit_definition_owners(project, &|owner| self.edit_owner(file, owner))
    }

    fn edit_project_file(&self, file: &FileContext, project_file: &mut ProjectFile) {
        let Some(preset) = self.preset.as_ref().filter(|_| file.shares_kinds) else { return };
        if let Some(kind) = &self.kind {
            kind.rename_in_project_file(project_file, preset);
        } else if self.usage.contains(ClassUsage::TILE) {
            preset.rename_in_tile_rules(project_file, "classes", [&self.old_name, &self.new_name], false);
        }
    }
}
