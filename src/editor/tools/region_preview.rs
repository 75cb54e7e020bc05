//! The preview of a region that is being placed or moved.

use std::sync::Arc;

use super::ToolOverlay;
use crate::editor::commands::tiles::get_visible_cells;
use crate::editor::tab::TabRef;
use crate::geometry::{IRect, IVec2};
use crate::map::Map;

/// The most cells in view, summed over all layers, that are previewed.
const MAX_PREVIEW_CELLS: u64 = 256 * 256;

/// Returns the picture of `region` with its first cell on `origin`, unless it is too large or has another grid.
pub(super) fn create_region_overlay(tab: TabRef, region: &Arc<Map>, origin: IVec2) -> Option<ToolOverlay> {
    let map = tab.map();
    let visible_area = get_visible_cells(tab).intersection(IRect::new(origin, region.size)).area();
    let layer_count = region.all_layers().filter_map(|layer| layer.grid()?.chunks().next()).count() as u64;
    let has_same_grid = (region.orientation, region.tile_size) == (map.orientation, map.tile_size);
    let offset = map.projection().tile_origin(origin) - region.projection().tile_origin(IVec2::ZERO);
    (has_same_grid && visible_area * layer_count <= MAX_PREVIEW_CELLS)
        .then(|| ToolOverlay::Region { map: region.clone(), offset })
}
