//! Replacing one tile by another, in cells and tile objects.

use std::path::{Path, PathBuf};

use super::{EditResult, FileContext, ProjectEdit};
use crate::editor::edit::prefab::renumbering::renumber_with_records;
use crate::editor::edit::tilesets::{get_image_path, get_tileset_path};
use crate::map::{Gid, Map, Template, Tileset, TilesetSlot, replace_gids};
use crate::project::{adopt_slot, files};

/// A tile, identified so that other maps can be searched for it.
#[derive(Clone)]
pub struct ProjectTile {
    pub slot: TilesetSlot,
    /// The directory that the source of `slot` is relative to.
    pub directory: PathBuf,
    pub id: u32,
}

/// Returns whether two tilesets divide an image into the same tiles.
pub(super) fn has_same_grid(left: &Tileset, right: &Tileset) -> bool {
    left.tile_size == right.tile_size && left.margin == right.margin && left.spacing == right.spacing
}

fn get_tile_image_path(tileset: &Tileset, id: u32) -> Option<PathBuf> {
    let image = tileset.tiles.get(id)?.image.as_ref().filter(|image| !image.source.is_empty())?;
    Some(files::resolve(&tileset.directory, &image.source))
}

fn is_same_file(left: Option<PathBuf>, right: Option<PathBuf>) -> bool {
    left.zip(right)
        .is_some_and(|(left, right)| left.file_name() == right.file_name() && files::same_file(&left, &right))
}

impl ProjectTile {
    /// Returns whether `slot`, of a file in `directory`, has this tile: it names the same tileset file, or one of the
    /// two tilesets is embedded and both cut the same image alike.
    fn is_in_slot(&self, slot: &TilesetSlot, directory: &Path) -> bool {
        let [left, right] = [&*self.slot.tileset, &*slot.tileset];
        if !slot.source.is_empty() && !self.slot.source.is_empty() {
            is_same_file(get_tileset_path(&self.directory, &self.slot), get_tileset_path(directory, slot))
        } else if left.image.is_some() {
            has_same_grid(left, right) && is_same_file(get_image_path(left), get_image_path(right))
                || get_image_path(left).is_none() && left == right
        } else {
            is_same_file(get_tile_image_path(left, self.id), get_tile_image_path(right, self.id))
        }
    }

    /// Returns the numbers that this tile has in `map`.
    fn list_numbers(&self, map: &Map) -> Vec<u32> {
        let slots = map.tilesets.iter().filter(|slot| self.is_in_slot(slot, &map.directory));
        let numbers = slots.map(|slot| (slot.first_gid.saturating_add(self.id), map.get_gid_range(slot.first_gid)));
        numbers.filter(|(number, range)| range.contains(number)).map(|(number, _)| number).collect()
    }
}

/// Flips and rotations are kept. A map that lacks the new tile's tileset gains it.
pub struct TileReplacement {
    pub old_tile: ProjectTile,
    pub new_tile: ProjectTile,
}

impl ProjectEdit for TileReplacement {
    fn applies_to(&self, file: &FileContext) -> bool {
        !file.is_foreign
    }

    fn edit_map(&self, _: &FileContext, map: &mut Map) -> EditResult {
        let old_numbers = self.old_tile.list_numbers(map);
        let is_replaced = |gid: Gid| old_numbers.contains(&gid.number());
        if old_numbers.is_empty() || !map.gids().any(is_replaced) {
            return Ok(());
        }
        let ProjectTile { slot, directory, id } = &self.new_tile;
        let existing_number = self.new_tile.list_numbers(map).first().copied();
        let new_number = existing_number.unwrap_or_else(|| adopt_slot(map, slot, directory).saturating_add(*id));
        if map.tile(Gid(new_number)).is_none_or(|tile| tile.id != *id) {
            return Err(format!("tile {id} of `{}` overlaps the GIDs of the next tileset", slot.tileset.name));
        }
        renumber_with_records(map, |map| {
            replace_gids(map, |gid| if is_replaced(gid) { gid.with_number(new_number) } else { gid })
        });
        Ok(())
    }

    fn edit_template(&self, _: &FileContext, template: &mut Template) -> EditResult {
        let gid = template.object.gid;
        let is_replaced = self.old_tile.list_numbers(&template.create_object_map()).contains(&gid.number());
        let Some(slot) = template.tileset.as_mut().filter(|_| is_replaced) else { return Ok(()) };
        if !self.new_tile.is_in_slot(slot, &template.directory) {
            let path = get_tileset_path(&self.new_tile.directory, &self.new_tile.slot)
                .ok_or("a template cannot use an embedded tileset; save the new tile's tileset as a file first")?;
            slot.source = files::reference(&template.directory, &path).into();
            slot.tileset = self.new_tile.slot.tileset.clone();
        }
        template.object.gid = gid.with_number(slot.first_gid.saturating_add(self.new_tile.id));
        Ok(())
    }
}
