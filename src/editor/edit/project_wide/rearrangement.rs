//! Renumbering the tiles of every tileset that cuts a rearranged image, so that each keeps its pixels.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::tile_matching::{TileMapping, TileMatch, match_tiles};
use super::tile_replacement::has_same_grid;
use super::{EditResult, FileContext, ProjectEdit};
use crate::editor::edit::gids::renumber_tiles;
use crate::editor::edit::prefab::renumbering::renumber_with_records;
use crate::editor::edit::remap::{move_tile_data, renumber_template_tile, set_declared_layout};
use crate::editor::edit::tilesets::get_image_path;
use crate::map::{Map, Template, Tileset};
use crate::project::{Picture, files};

/// One way of cutting the image.
pub struct SheetGrid {
    /// The first tileset that cuts it this way.
    pub tileset: Arc<Tileset>,
    /// The old IDs that a map uses or a tileset describes.
    pub used_ids: FxHashSet<u32>,
    pub mapping: TileMapping,
}

impl SheetGrid {
    /// Returns the used old IDs that were matched as `kind`, in order.
    pub fn list_used_ids(&self, kind: TileMatch) -> Vec<u32> {
        let entries = (0..).zip(&self.mapping.entries);
        entries.filter(|(id, entry)| entry.1 == kind && self.used_ids.contains(id)).map(|(id, _)| id).collect()
    }
}

pub struct Rearrangement {
    /// Every path by which tilesets name the image.
    image_paths: FxHashSet<PathBuf>,
    /// The file that the tilesets use from now on, if that is another one.
    new_image_path: Option<PathBuf>,
    pub grids: Vec<SheetGrid>,
}

/// Adds the IDs that `tileset` has data for, or that its animations and terrains refer to.
fn add_described_ids(tileset: &Tileset, ids: &mut FxHashSet<u32>) {
    for tile in tileset.tiles.iter() {
        ids.insert(tile.id);
        ids.extend(tile.frames().iter().map(|frame| frame.tile));
    }
    ids.extend(tileset.wang_sets.iter().flat_map(|set| &set.tiles).map(|tile| tile.tile));
}

impl Rearrangement {
    /// Matches `[old_picture, new_picture]` for the tilesets of `maps` that cut the image at `image_path`.
    pub fn new(
        image_path: &Path,
        new_image_path: Option<PathBuf>,
        [old_picture, new_picture]: [&Picture; 2],
        maps: &[Arc<Map>],
    ) -> Self {
        let mut image_paths = FxHashSet::default();
        let mut usages: Vec<(Arc<Tileset>, FxHashSet<u32>)> = Vec::new();
        for map in maps {
            for slot in &map.tilesets {
                let Some(path) = get_image_path(&slot.tileset) else { continue };
                if !image_paths.contains(&path) && !files::same_file(&path, image_path) {
                    continue;
                }
                image_paths.insert(path);
                let index = usages.iter().position(|(tileset, _)| has_same_grid(tileset, &slot.tileset));
                let (_, ids) = match index {
                    Some(index) => &mut usages[index],
                    None => usages.push_mut((slot.tileset.clone(), FxHashSet::default())),
                };
                add_described_ids(&slot.tileset, ids);
                let range = map.get_gid_range(slot.first_gid);
                let numbers = map.gids().map(|gid| gid.number()).filter(|number| range.contains(number));
                ids.extend(numbers.map(|number| number - slot.first_gid));
            }
        }
        let create_grid = |(tileset, used_ids): (Arc<Tileset>, FxHashSet<u32>)| SheetGrid {
            mapping: match_tiles(&tileset, old_picture, new_picture, |id| used_ids.contains(&id)),
            tileset,
            used_ids,
        };
        Self { image_paths, new_image_path, grids: usages.into_iter().map(create_grid).collect() }
    }

    fn find_grid(&self, tileset: &Tileset) -> Option<&SheetGrid> {
        get_image_path(tileset).filter(|path| self.image_paths.contains(path))?;
        self.grids.iter().find(|grid| has_same_grid(&grid.tileset, tileset))
    }
}

impl ProjectEdit for Rearrangement {
    fn edit_map(&self, file: &FileContext, map: &mut Map) -> EditResult {
        for slot_index in 0..map.tilesets.len() {
            let slot = &map.tilesets[slot_index];
            let Some(grid) = self.find_grid(&slot.tileset) else { continue };
            let first_gid = slot.first_gid;
            let sheet_id_count = grid.mapping.layout.new_layout.element_product() as u32;
            let id_count = sheet_id_count + grid.list_used_ids(TileMatch::Missing).len() as u32;
            renumber_with_records(map, |map| {
                renumber_tiles(map, first_gid, id_count, |id| grid.mapping.get_new_id(id))
            });
        }
        // The records of prefab instances are decoded with the old layout, so this comes last.
        for slot in map.tilesets.iter_mut().filter(|slot| slot.source.is_empty()) {
            self.edit_tileset(file, Arc::make_mut(&mut slot.tileset))?;
        }
        Ok(())
    }

    fn edit_tileset(&self, _: &FileContext, tileset: &mut Tileset) -> EditResult {
        let Some(SheetGrid { mapping, .. }) = self.find_grid(tileset) else { return Ok(()) };
        move_tile_data(tileset, |id| Some(mapping.get_new_id(id)));
        if tileset.image.as_ref().is_some_and(|image| image.size != mapping.layout.image_size) {
            set_declared_layout(tileset, &mapping.layout);
        }
        if let Some((image, path)) = tileset.image.as_mut().zip(self.new_image_path.as_ref()) {
            image.source = files::reference(&tileset.directory, path).into();
        }
        Ok(())
    }

    fn edit_template(&self, _: &FileContext, template: &mut Template) -> EditResult {
        if let Some(grid) = template.tileset.as_ref().and_then(|slot| self.find_grid(&slot.tileset)) {
            renumber_template_tile(template, |id| Some(grid.mapping.get_new_id(id)));
        }
        Ok(())
    }
}
