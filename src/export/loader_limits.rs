//! Finds the features of a resolved map that Phaser or Excalibur's Tiled plugin loads incorrectly.
//!
//! Each warning ends with its name in brackets, which starts with the name of the loader.

use std::collections::BTreeSet;

use super::gids::collect_used_gids;
use crate::Keyword;
use crate::geometry::IVec2;
use crate::map::{Content, Map, Orientation, Tile, Tileset, slot_of};

/// Returns the warnings for a map whose GID ranges are disjoint.
pub fn list_warnings(map: &Map) -> Vec<String> {
    let mut warnings = Vec::new();
    let orientation = map.orientation.word();
    if map.orientation == Orientation::Oblique {
        warnings.push("Phaser draws an oblique map as orthogonal, without its skew [phaser-orientation]".into());
    }
    if !matches!(map.orientation, Orientation::Orthogonal | Orientation::Isometric) {
        warnings.push(format!("Excalibur loads no tile layers of {orientation} maps [excalibur-orientation]"));
    }
    for layer in &map.layers {
        if matches!(&layer.content, Content::Group(children) if !children.is_empty()) {
            warnings.push(format!("Excalibur skips the layers in the group `{}` [excalibur-group]", layer.name));
        }
    }
    let mut used_ids = vec![BTreeSet::new(); map.tilesets.len()];
    for gid in collect_used_gids(map) {
        if let Some(index) = slot_of(&map.tilesets, gid) {
            used_ids[index].insert(gid.number() - map.tilesets[index].first_gid);
        }
    }
    for (slot, used_ids) in map.tilesets.iter().zip(used_ids) {
        match (&slot.tileset.image, used_ids.last()) {
            (_, None) => {}
            (Some(image), Some(&highest_id)) => check_sheet(&slot.tileset, image.size, highest_id, &mut warnings),
            (None, Some(_)) => check_collection(&slot.tileset, &used_ids, &mut warnings),
        }
    }
    warnings
}

/// Tiled subtracts the margin from the image size once, Phaser twice, and Excalibur not at all.
fn check_sheet(tileset: &Tileset, image_size: IVec2, highest_id: u32, warnings: &mut Vec<String>) {
    let layout = tileset.sheet_layout(image_size);
    for (loader, loader_size) in [("Phaser", image_size - tileset.margin), ("Excalibur", image_size + tileset.margin)] {
        let loader_layout = tileset.sheet_layout(loader_size);
        let is_shifted = loader_layout.x != layout.x && highest_id >= loader_layout.x.min(layout.x) as u32;
        if is_shifted || highest_id >= loader_layout.element_product() as u32 {
            warnings.push(format!(
                "{loader} cuts tileset `{}` into {}×{} tiles instead of {}×{}; give its image exactly the margin of {} px on all four sides [{}-margin]",
                tileset.name,
                loader_layout.x,
                loader_layout.y,
                layout.x,
                layout.y,
                tileset.margin,
                loader.to_lowercase()
            ));
        }
    }
}

fn check_collection(tileset: &Tileset, used_ids: &BTreeSet<u32>, warnings: &mut Vec<String>) {
    let name = &tileset.name;
    let is_cropped = |tile: &Tile| {
        let image_size = tile.image.as_ref().map(|image| image.size);
        tile.crop_size.min_element() > 0
            && image_size.is_some_and(|size| tile.crop_origin != IVec2::ZERO || tile.crop_size != size)
    };
    let lacks_image = |id: &&u32| tileset.tiles.get(**id).is_none_or(|tile| tile.image.is_none());
    if let Some(id) = used_ids.iter().find(|id| tileset.tiles.get(**id).is_some_and(is_cropped)) {
        warnings.push(format!(
            "Phaser and Excalibur draw the whole image of tile {id} of tileset `{name}`, not its sub-rectangle [phaser-subrect] [excalibur-subrect]"
        ));
    }
    if let Some(id) = used_ids.iter().find(lacks_image) {
        warnings.push(format!(
            "Phaser and Excalibur cannot load tile {id} of tileset `{name}`, which has no image [phaser-no-image] [excalibur-no-image]"
        ));
    }
    let ids_by_index: Vec<u32> = tileset.tiles.iter().filter(|tile| tile.image.is_some()).map(|tile| tile.id).collect();
    let is_misindexed = |id: &&u32| !lacks_image(id) && ids_by_index.get(**id as usize) != Some(*id);
    if let Some(id) = used_ids.iter().find(is_misindexed) {
        warnings.push(format!(
            "Excalibur misreads tile {id} of tileset `{name}`: it requires a collection's ids to count up from 0 without gaps [excalibur-tile-ids]"
        ));
    }
}
