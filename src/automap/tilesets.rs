//! Finding the tiles of a rule map in the map that it is applied to.

use std::path::PathBuf;
use std::sync::Arc;

use super::rule::RuleTile;
use crate::map::{Gid, Image, Map, Tileset, TilesetSlot, slot_of};
use crate::project::{AssetCache, Result, files, rebased_tileset};

/// A tileset of a rule map.
#[derive(Debug)]
pub(super) struct RuleTileset {
    /// If it is embedded, it has the actual size of its sheet.
    pub tileset: Arc<Tileset>,
    /// Its file, unless it is embedded.
    path: Option<PathBuf>,
    /// The number of tiles in its sheet, if that is readable.
    sheet_tile_count: Option<u32>,
}

/// The gids that a map has for one tileset.
#[derive(Clone, Copy)]
struct GidRange {
    first_gid: u32,
    length: u32,
}

/// For each tileset of a rule map, its gid ranges in a map. A tileset that the map lacks has none.
pub(super) struct TilesetBinding(Vec<Vec<GidRange>>);

impl RuleTileset {
    /// Fails only if the size of the sheet is pending.
    pub fn new(slot: &TilesetSlot, rule_map: &Map, assets: &AssetCache) -> Result<Self> {
        let path = (!slot.source.is_empty()).then(|| files::resolve(&rule_map.directory, &slot.source));
        let mut tileset = slot.tileset.clone();
        let mut sheet_tile_count = None;
        if let Some(image) = slot.tileset.image.as_ref().filter(|image| image.embedded.is_none()) {
            match assets.get_image_size(&files::resolve(&tileset.directory, &image.source)) {
                Err(error) if error.is_pending() => return Err(error),
                Err(_) => {}
                Ok(size) => {
                    let layout = tileset.sheet_layout(size);
                    sheet_tile_count = Some(layout.element_product() as u32);
                    if path.is_none() && size != image.size {
                        let resized = Arc::make_mut(&mut tileset);
                        resized.image = Some(Image { size, ..image.clone() });
                        resized.columns = Some(layout.x as u32);
                        resized.tile_count = sheet_tile_count;
                    }
                }
            }
        }
        Ok(Self { tileset, path, sheet_tile_count })
    }

    /// Fails if the tileset is unreadable or certainly has no tile `id`.
    pub fn check_tile_id(&self, id: u32) -> std::result::Result<(), String> {
        if let Some(path) = self.path.as_ref().filter(|_| self.tileset.missing) {
            return Err(format!("its tileset {} cannot be read", files::display_path(path)));
        }
        let tile_count = if self.tileset.image.is_some() { self.sheet_tile_count } else { Some(0) };
        if tile_count.is_some_and(|count| id >= count) && self.tileset.tiles.get(id).is_none() {
            return Err(format!("the tileset {:?} has no tile with id {id}", self.tileset.name));
        }
        Ok(())
    }

    /// Whether `slot` of `map` has the same tiles: it is the same file or, for an embedded tileset, cuts the same
    /// images in the same way.
    fn matches_slot(&self, slot: &TilesetSlot, map: &Map) -> bool {
        let (expected, actual) = (&*self.tileset, &*slot.tileset);
        if let Some(path) = &self.path {
            let is_same_file = || !slot.source.is_empty() && files::resolve(&map.directory, &slot.source) == *path;
            return std::ptr::eq(expected, actual) || is_same_file();
        }
        let is_same_image = |left: &Option<Image>, right: &Option<Image>| match (left, right) {
            (Some(left), Some(right)) if left.source.is_empty() => left.embedded == right.embedded,
            (Some(left), Some(right)) => {
                files::resolve(&expected.directory, &left.source) == files::resolve(&actual.directory, &right.source)
            }
            _ => left.is_none() && right.is_none(),
        };
        let has_same_tiles = || {
            expected.tiles.as_slice().len() == actual.tiles.as_slice().len()
                && (expected.tiles.iter())
                    .all(|tile| actual.tiles.get(tile.id).is_some_and(|other| is_same_image(&tile.image, &other.image)))
        };
        let get_layout = |tileset: &Tileset| (tileset.tile_size, tileset.spacing, tileset.margin, tileset.offset);
        get_layout(expected) == get_layout(actual)
            && is_same_image(&expected.image, &actual.image)
            && (expected.image.is_some() || has_same_tiles())
    }

    /// Appends the tileset to `map`, where it then has a gid for every id.
    pub fn add_to_map(&self, map: &mut Map) {
        match &self.path {
            Some(path) => map.add_tileset(&files::reference(&map.directory, path), self.tileset.clone()),
            None => map.add_tileset("", Arc::new(rebased_tileset(&self.tileset, &map.directory))),
        };
    }
}

impl TilesetBinding {
    pub fn new(tilesets: &[RuleTileset], map: &Map) -> Self {
        let get_range = |&TilesetSlot { first_gid, .. }: &TilesetSlot| {
            let next_gid = map.tilesets.iter().map(|slot| slot.first_gid).filter(|gid| *gid > first_gid).min();
            GidRange { first_gid, length: next_gid.unwrap_or(u32::MAX) - first_gid }
        };
        let list_ranges = |tileset: &RuleTileset| {
            map.tilesets.iter().filter(|slot| tileset.matches_slot(slot, map)).map(get_range).collect()
        };
        Self(tilesets.iter().map(list_ranges).collect())
    }

    /// Returns the gid of `tile` in the map, which is empty for `None`. Returns `None` if the map lacks the tile.
    pub fn get_gid(&self, tile: Option<RuleTile>) -> Option<Gid> {
        let Some(RuleTile { slot_index, id, flags }) = tile else { return Some(Gid::EMPTY) };
        // A sheet that has grown since the map was saved has ids that would be gids of the next tileset.
        let range = self.0[slot_index].iter().find(|range| id < range.length)?;
        Some(Gid(range.first_gid.saturating_add(id) | flags))
    }
}

/// Removes the tilesets from `first_index` on that no cell and no object of `map` uses.
pub(super) fn remove_unused_tilesets(map: &mut Map, first_index: usize) {
    for index in (first_index..map.tilesets.len()).rev() {
        let first_gid = map.tilesets[index].first_gid;
        if !map.gids().any(|gid| gid.number() >= first_gid && slot_of(&map.tilesets, gid) == Some(index)) {
            map.tilesets.remove(index);
        }
    }
}
