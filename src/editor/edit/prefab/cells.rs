//! Merging the tiles of a prefab into an instance.

use super::record::LayerRecord;
use super::{Instance, MergeMode};
use crate::editor::edit::region::adoption::AdoptedLayer;
use crate::editor::edit::region::frame::RegionFrame;
use crate::editor::edit::tiles::{PaintTarget, paint_blocks};
use crate::geometry::{IVec2, ivec2};
use crate::map::{AUTO_TILES_CLASS, Gid, Map, TileGrid};

/// If a prefab's size changed by up to this many cells along an axis, every offset is tried.
const MAX_EXHAUSTIVE_GROWTH: i32 = 8;

/// Returns the cell of the prefab's new version, of `new_size`, that corresponds to the first cell of the old one.
///
/// A prefab may have been resized at any of its sides, so this is the offset at which most tiles agree.
pub(super) fn find_alignment(old: &Instance, layers: &[AdoptedLayer], new_size: IVec2) -> IVec2 {
    let list_offsets = |growth: i32| match growth.abs() {
        0..=MAX_EXHAUSTIVE_GROWTH => Vec::from_iter((0..=growth.abs()).map(|distance| distance * growth.signum())),
        _ => vec![0, growth / 2, growth - growth / 2, growth],
    };
    let growth = new_size - old.record.size;
    if growth == IVec2::ZERO {
        return IVec2::ZERO;
    }
    let list_placed_tiles =
        |layer: &AdoptedLayer| Some(Vec::from_iter(old.record.find_layer(layer.key)?.placed.tiles()));
    let placed_tiles: Vec<_> = layers.iter().filter_map(|layer| Some((layer, list_placed_tiles(layer)?))).collect();
    let count_matches = |offset: IVec2| {
        let count_in_layer = |(layer, tiles): &(&AdoptedLayer, Vec<(IVec2, Gid)>)| {
            let mut get_gid = layer.tiles.cursor();
            tiles.iter().filter(|(cell, gid)| get_gid(cell + offset) == *gid).count()
        };
        placed_tiles.iter().map(count_in_layer).sum::<usize>()
    };
    let columns = list_offsets(growth.x);
    let offsets = list_offsets(growth.y).into_iter().flat_map(|y| columns.iter().map(move |&x| ivec2(x, y)));
    offsets.min_by_key(|offset| std::cmp::Reverse(count_matches(*offset))).unwrap_or_default()
}

/// Returns `tile`, or `fallback` if it is empty.
pub(super) fn overlay_gid(tile: Gid, fallback: Gid) -> Gid {
    if tile.is_empty() { fallback } else { tile }
}

/// Merges `layers`, which lie at `frame`, into the cells of `old`, and returns the new record of each layer.
///
/// A cell that differs from the record is an override. If the prefab changes it too, it is added to `kept_cells`.
pub(super) fn merge_cells(
    map: &mut Map,
    old: &Instance,
    frame: &RegionFrame,
    layers: &[AdoptedLayer],
    mode: MergeMode,
    kept_cells: &mut Vec<IVec2>,
) -> Vec<LayerRecord> {
    let block = old.frame.to_map_block(old.frame.area()).union(frame.to_map_block(frame.area()));
    let map_layers: Vec<_> = map.all_layers().map(|layer| (*layer.key, layer.class == AUTO_TILES_CLASS)).collect();
    let empty_grid = TileGrid::default();
    let mut records = Vec::new();
    for (key, is_rule_output) in map_layers {
        let layer = layers.iter().find(|layer| layer.key == key);
        let old_record = old.record.find_layer(key);
        let placed = layer.map_or(&empty_grid, |layer| &layer.tiles);
        let discards_overrides = mode == MergeMode::DiscardOverrides && placed.tiles().next().is_some();
        let mut get_placed = placed.cursor();
        let mut get_old_placed = old_record.map_or(&empty_grid, |record| &record.placed).cursor();
        let mut get_old_covered = old_record.map_or(&empty_grid, |record| &record.covered).cursor();
        let mut covered = TileGrid::default();
        paint_blocks(map, &PaintTarget { layer: key, mask: None }, &[block], |map_cell, current_gid| {
            let old_cell = old.frame.to_region_cell(map_cell);
            let covered_gid = if old.frame.area().contains(old_cell) { get_old_covered(old_cell) } else { current_gid };
            let base_gid = overlay_gid(get_old_placed(old_cell), covered_gid);
            let cell = frame.to_region_cell(map_cell);
            let mut new_gid = covered_gid;
            if frame.area().contains(cell) {
                covered.set(cell, covered_gid);
                new_gid = overlay_gid(get_placed(cell), covered_gid);
            }
            if current_gid == base_gid || discards_overrides {
                return new_gid;
            }
            if new_gid != base_gid && new_gid != current_gid && !is_rule_output {
                kept_cells.push(map_cell);
            }
            current_gid
        });
        let source_name = layer.map(|layer| layer.source_name.clone());
        records.push(LayerRecord { key, source_name, placed: placed.clone(), covered });
    }
    records
}
