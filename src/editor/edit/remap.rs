//! Renumbering tiles after a sheet's column count changed, so that every tile keeps its pixels.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::gids::renumber_tiles;
use crate::map::{Map, PropertyValue, Template, Tile, Tileset, get_declared_layout};
use crate::project::sheet_layout::SheetLayoutChange;

/// Returns the change from the layout that `old` declares to the one that `new` declares, if the columns differ.
pub fn compare_layouts(old: &Tileset, new: &Tileset) -> Option<SheetLayoutChange> {
    let old_layout = get_declared_layout(old)?;
    let new_layout = get_declared_layout(new)?;
    let image_size = new.image.as_ref()?.size;
    (old_layout.x != new_layout.x).then(|| SheetLayoutChange {
        tileset_name: new.name.clone(),
        old_layout,
        new_layout,
        image_size,
    })
}

/// Makes `tileset` declare the new layout, and leaves all tile ids as they are.
pub fn set_declared_layout(tileset: &mut Tileset, change: &SheetLayoutChange) {
    tileset.columns = Some(change.new_layout.x as u32);
    tileset.tile_count = Some(change.new_layout.element_product() as u32);
    if let Some(image) = &mut tileset.image {
        image.size = change.image_size;
    }
}

/// Makes `tileset` declare the new layout, and moves its tile data to the new ids. Data of removed columns is dropped.
pub fn remap_tileset(tileset: &mut Tileset, change: &SheetLayoutChange) {
    set_declared_layout(tileset, change);
    move_tile_data(tileset, |id| change.remap_tile_id(id));
}

/// Renumbers the frames that The Mana World's maps give as the properties `animation-frame0`, `animation-frame1` and so on.
fn renumber_frame_properties(tile: &mut Tile, get_new_id: impl Fn(u32) -> Option<u32>) {
    for property in tile.properties.0.iter_mut().filter(|property| property.name.starts_with("animation-frame")) {
        let Some(new_id) = property.value.as_f64().and_then(|id| get_new_id(id as u32)) else { continue };
        property.value = match property.value {
            PropertyValue::String(_) => PropertyValue::String(new_id.to_string().into()),
            _ => PropertyValue::Int(new_id.into()),
        };
    }
}

/// Moves the tile data, animation frames and terrain marks of `tileset` to the result of `get_new_id`, or drops them
/// for `None`. If several tiles get one ID, the data of the first remains.
pub fn move_tile_data(tileset: &mut Tileset, get_new_id: impl Fn(u32) -> Option<u32>) {
    let remap_id = |id: &mut u32| get_new_id(*id).map(|new_id| *id = new_id).is_some();
    let mut tiles = tileset.tiles.as_slice().to_vec();
    let is_sorted = tiles.is_sorted_by_key(|tile| tile.id);
    let mut described_ids = FxHashSet::default();
    tiles.retain_mut(|tile| {
        tile.animation.retain_mut(|frame| remap_id(&mut frame.tile));
        renumber_frame_properties(tile, &get_new_id);
        remap_id(&mut tile.id) && described_ids.insert(tile.id)
    });
    if is_sorted {
        tiles.sort_by_key(|tile| tile.id);
    }
    tileset.tiles = tiles.into();

    let mut icon_ids: Vec<&mut i32> = tileset.terrains.iter_mut().map(|terrain| &mut terrain.tile).collect();
    for set in &mut tileset.wang_sets {
        let is_sorted = set.tiles.is_sorted_by_key(|tile| tile.tile);
        set.tiles.retain_mut(|tile| remap_id(&mut tile.tile));
        if is_sorted {
            set.tiles.sort_by_key(|tile| tile.tile);
        }
        let colors = set.colors.iter_mut().chain(&mut set.corner_colors).chain(&mut set.edge_colors);
        icon_ids.extend(colors.map(|color| &mut color.tile));
        icon_ids.push(&mut set.tile);
    }
    for icon_id in icon_ids.into_iter().filter(|id| **id >= 0) {
        *icon_id = get_new_id(*icon_id as u32).map_or(-1, |id| id as i32);
    }
}

/// Renumbers the cells and objects that use the tileset at `slot_index`. An embedded tileset is remapped too.
pub fn remap_map(map: &mut Map, slot_index: usize, change: &SheetLayoutChange) {
    let slot = &mut map.tilesets[slot_index];
    if slot.source.is_empty() {
        remap_tileset(Arc::make_mut(&mut slot.tileset), change);
    }
    let first_gid = slot.first_gid;
    renumber_tiles(map, first_gid, change.new_layout.element_product() as u32, |id| {
        change.remap_tile_id(id).unwrap_or(id)
    });
}

/// Renumbers the tile of a template whose tileset changed.
pub fn renumber_template_tile(template: &mut Template, get_new_id: impl Fn(u32) -> Option<u32>) {
    let gid = template.object.gid;
    if let Some(slot) = &template.tileset
        && let Some(id) = gid.number().checked_sub(slot.first_gid)
        && let Some(new_id) = get_new_id(id)
    {
        template.object.gid = gid.with_number(slot.first_gid.saturating_add(new_id));
    }
}

/// Brings `edited`, a descendant of `old`, to the layout of `new`, so that it is not remapped a second time.
///
/// Its tile data moves unless `new` shows that the other program kept the tile ids.
pub fn follow_tileset_layout(edited: &mut Arc<Tileset>, old: &Tileset, new: &Tileset) {
    let Some(change) = compare_layouts(edited, new).filter(|_| compare_layouts(old, edited).is_none()) else { return };
    let mut remapped = old.clone();
    remap_tileset(&mut remapped, &change);
    let count_matches =
        |tileset: &Tileset| tileset.tiles.iter().filter(|tile| new.tiles.get(tile.id) == Some(tile)).count();
    if count_matches(old) > count_matches(&remapped) {
        set_declared_layout(Arc::make_mut(edited), &change);
    } else {
        remap_tileset(Arc::make_mut(edited), &change);
    }
}

/// Remaps `edited`, a descendant of `old`, if `new` shows that another program remapped `old` by `change`.
pub fn follow_map_layout(edited: &mut Arc<Map>, slot_index: usize, change: &SheetLayoutChange, old: &Map, new: &Map) {
    let Some(old_index) = old.tilesets.iter().position(|slot| slot.source == edited.tilesets[slot_index].source) else {
        return;
    };
    let mut remapped = old.clone();
    remap_map(&mut remapped, old_index, change);
    let count_matches = |map: &Map| {
        let grid_pairs = map.all_layers().filter_map(|layer| layer.grid().zip(new.layer(*layer.key)?.grid()));
        let cell_matches =
            grid_pairs.map(|(grid, new_grid)| grid.tiles().filter(|(cell, gid)| new_grid.get(*cell) == *gid).count());
        cell_matches.sum::<usize>() + map.objects().zip(new.objects()).filter(|(a, b)| a.gid == b.gid).count()
    };
    if count_matches(&remapped) > count_matches(old) {
        remap_map(Arc::make_mut(edited), slot_index, change);
    }
}
