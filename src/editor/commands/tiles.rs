//! Commands on the cells of the current layer, or of several selected layers.

use super::layer_selection::has_several_layers;
use super::layers::require_tile_layer;
use super::regions::get_editable_region;
use crate::editor::document::EditKind;
use crate::editor::edit::cells::find_used_blocks;
use crate::editor::edit::region::erase_region;
use crate::editor::edit::region::painting::{fill_with_brush, move_region};
use crate::editor::edit::terrain::{Terrain, fill_terrain};
use crate::editor::edit::tiles::{self, PaintTarget};
use crate::editor::tab::{TabMut, TabRef};
use crate::editor::view::selection::SelectionMode;
use crate::geometry::{IRect, IVec2};
use crate::map::Map;

/// Calls `paint` with the current layer, limited to the selected cells if there are any.
pub fn paint_current_layer(tab: &mut TabMut, kind: EditKind, paint: impl FnOnce(&mut Map, &PaintTarget)) {
    if let Some(layer) = tab.view.layer {
        let target = PaintTarget { layer, mask: tab.view.selection.mask().cloned() };
        tab.edit_map(kind, |map| paint(map, &target));
    }
}

/// Returns the cells that the current layer can store.
pub fn get_paintable_bounds(tab: TabRef) -> IRect {
    tiles::get_paintable_bounds(tab.map(), tab.tile_layer())
}

/// Returns the cells of the current layer that are in view, with a margin for oversized tiles.
pub fn get_visible_cells(tab: TabRef) -> IRect {
    tab.map().projection().cells_touching(tab.view.viewport.area().translated(-tab.layer_offset())).grown(2)
}

/// Returns the cells of the current layer that are connected to `start` and have its tile.
pub fn find_connected_cells(tab: TabRef, start: IVec2, is_within_selection: bool) -> Vec<IRect> {
    let Some(layer) = tab.tile_layer() else { return Vec::new() };
    let bounds = tiles::get_fill_bounds(tab.map(), layer, start, get_visible_cells(tab));
    tiles::find_connected_cells(
        tab.map(),
        layer,
        start,
        bounds,
        tab.view.selection.mask().filter(|_| is_within_selection),
    )
}

/// Returns all cells of the current layer that have the tile of `start`.
pub fn find_equal_cells(tab: TabRef, start: IVec2) -> Vec<IRect> {
    let Some(layer) = tab.tile_layer() else { return Vec::new() };
    tiles::find_equal_cells(layer, start, tiles::get_fill_bounds(tab.map(), layer, start, get_visible_cells(tab)))
}

/// Returns the chosen terrain, if the map has it.
pub fn get_terrain(tab: TabRef) -> Option<Terrain> {
    Terrain::new(tab.map(), tab.view.tool_options.terrain?)
}

/// As [`get_terrain`], and notifies the designer if there is none.
pub fn require_terrain(tab: &mut TabMut) -> Option<Terrain> {
    let terrain = get_terrain(tab.as_ref());
    if terrain.is_none() {
        tab.notifications.show_info("Pick a terrain first. Tileset › Edit Tileset makes new ones.");
    }
    terrain
}

/// Covers `blocks` with the stamp or the terrain, whichever is chosen. With `is_inset`, terrain stays within them.
pub fn fill_blocks(tab: &mut TabMut, kind: EditKind, blocks: &[IRect], is_inset: bool) {
    let options = &tab.view.tool_options;
    if !options.fills_terrain {
        let stamp = options.stamp.clone();
        let is_random = options.is_random;
        paint_current_layer(tab, kind, |map, target| match &stamp.brush {
            Some(brush) => fill_with_brush(map, target, blocks, brush),
            None => tiles::fill_with_stamp(map, target, blocks, &stamp, is_random),
        });
    } else if let Some(mut terrain) = require_terrain(tab) {
        paint_current_layer(tab, kind, |map, target| fill_terrain(map, target, &mut terrain, blocks, is_inset));
    }
}

/// Empties the selected cells. With several selected layers, their objects in those cells are removed too.
pub fn erase_selected_cells(tab: &mut TabMut, kind: EditKind) {
    let blocks = tab.view.selection.blocks().clone();
    if has_several_layers(tab.as_ref()) {
        let selection = get_editable_region(tab, &blocks);
        tab.edit_map(kind, |map| erase_region(map, &selection));
    } else if !blocks.is_empty() && require_tile_layer(tab, kind) {
        paint_current_layer(tab, kind, |map, target| tiles::erase_blocks(map, target, &blocks));
    }
}

/// Moves or copies the selected tiles, and the selection with them, so that the cell `from` lands on `to`. With several
/// selected layers, their objects in those cells go along.
pub fn move_selected_cells(tab: &mut TabMut, from: IVec2, to: IVec2, is_copy: bool) {
    if from == to || !tab.view.selection.has_cells() {
        return;
    }
    if has_several_layers(tab.as_ref()) {
        let selection = get_editable_region(tab, &tab.view.selection.blocks().clone());
        let blocks = tab.edit_map(EditKind::MoveTiles, |map| move_region(map, &selection, from, to, is_copy));
        tab.view.selection.select_cells(&blocks, SelectionMode::Replace);
    } else if require_tile_layer(tab, EditKind::MoveTiles)
        && let Some((layer, mask)) = tab.view.layer.zip(tab.view.selection.mask().cloned())
    {
        let blocks = tab.edit_map(EditKind::MoveTiles, |map| tiles::move_tiles(map, layer, &mask, from, to, is_copy));
        tab.view.selection.select_cells(&blocks, SelectionMode::Replace);
    }
}

/// Selects all cells of the current layer; on an infinite map, all that are not empty.
pub fn select_all_cells(tab: &mut TabMut) {
    let blocks = match tab.as_ref().tile_layer().and_then(|layer| layer.grid()) {
        Some(grid) if tab.map().infinite => find_used_blocks(grid),
        None if tab.map().infinite => Vec::new(),
        _ => vec![get_paintable_bounds(tab.as_ref())],
    };
    tab.view.selection.select_cells(&blocks, SelectionMode::Replace);
}
