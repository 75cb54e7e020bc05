//! Reading and painting the cells of tile layers. All cells are in map coordinates.

use super::cells::{find_blocks, find_used_blocks, flood_fill, get_bounds, to_block};
use super::stamp::{Stamp, WeightedSampler};
use crate::geometry::{IRect, IVec2};
use crate::map::{CELL_RANGE, ElementKey, Gid, Layer, Map, TileGrid, rewrite_blocks};

/// The maximum distance of a flood fill from its start on an infinite map, in cells.
const MAX_FLOOD_DISTANCE: i32 = 2048;

/// The cells that a paint operation may change.
#[derive(Clone)]
pub struct PaintTarget {
    /// The tile layer.
    pub layer: ElementKey,
    /// If set, only the cells that are not zero in this grid.
    pub mask: Option<TileGrid>,
}

/// Returns a function that reads the cells of `layer`. A layer without cells reads as empty.
pub fn get_cell_reader(layer: Option<&Layer>) -> impl FnMut(IVec2) -> Gid {
    let origin = layer.map_or(IVec2::ZERO, Layer::first_cell);
    let mut cursor = layer.and_then(Layer::grid).map(TileGrid::cursor);
    move |cell| cursor.as_mut().map_or(Gid::EMPTY, |get_gid| get_gid(cell - origin))
}

/// Returns the tile of `layer` in one cell.
pub fn get_gid(layer: &Layer, cell: IVec2) -> Gid {
    layer.grid().map_or(Gid::EMPTY, |grid| grid.get(cell - layer.first_cell()))
}

/// Returns the cells that `layer` can store.
pub fn get_paintable_bounds(map: &Map, layer: Option<&Layer>) -> IRect {
    match layer {
        _ if map.infinite => IRect::default().grown(CELL_RANGE),
        Some(layer) if layer.grid().is_some() && layer.size.min_element() > 0 => {
            IRect::new(layer.first_cell(), layer.size)
        }
        _ => IRect::new(IVec2::ZERO, map.size),
    }
}

/// Returns the cells that a fill from `start` may reach. On an infinite map these are the content's bounds, extended
/// by `visible_cells` if `start` lies outside them.
pub fn get_fill_bounds(map: &Map, layer: &Layer, start: IVec2, visible_cells: IRect) -> IRect {
    if !map.infinite {
        return get_paintable_bounds(map, Some(layer));
    }
    let mut bounds = map.cell_bounds();
    if !bounds.contains(start) {
        bounds = bounds.union(visible_cells).union(to_block(start));
    }
    bounds.intersection(to_block(start).grown(MAX_FLOOD_DISTANCE))
}

/// Returns the cells within `bounds` and `mask` that are connected to `start` and have its tile.
pub fn find_connected_cells(
    map: &Map,
    layer: &Layer,
    start: IVec2,
    bounds: IRect,
    mask: Option<&TileGrid>,
) -> Vec<IRect> {
    let mut read_cell = get_cell_reader(Some(layer));
    let start_gid = read_cell(start);
    let mut mask_cursor = mask.map(TileGrid::cursor);
    flood_fill(&map.projection(), bounds, start, |cell| {
        read_cell(cell) == start_gid && mask_cursor.as_mut().is_none_or(|read_mask| read_mask(cell).0 != 0)
    })
}

/// Returns all cells of `layer` that have the tile of `start`. Empty cells are searched within `bounds` only.
pub fn find_equal_cells(layer: &Layer, start: IVec2, bounds: IRect) -> Vec<IRect> {
    let Some(grid) = layer.grid() else { return Vec::new() };
    let start_gid = get_gid(layer, start);
    if start_gid.0 != 0 {
        let blocks = find_blocks(grid, |gid| gid == start_gid);
        return blocks.into_iter().map(|block| block.translated(layer.first_cell())).collect();
    }
    let mut read_cell = get_cell_reader(Some(layer));
    let mut empty_mask = TileGrid::default();
    rewrite_blocks(&mut empty_mask, [bounds], |cell, _| Gid(u32::from(read_cell(cell).0 == 0)));
    find_used_blocks(&empty_mask)
}

/// Replaces each cell of `blocks` that `target` allows by the result of `get_gid(cell, old_gid)`.
pub fn paint_blocks(map: &mut Map, target: &PaintTarget, blocks: &[IRect], mut get_gid: impl FnMut(IVec2, Gid) -> Gid) {
    let bounds = get_paintable_bounds(map, map.layer(target.layer));
    let Some(layer) = map.layer_mut(target.layer) else { return };
    let origin = layer.first_cell();
    let Some(grid) = layer.grid_mut() else { return };
    let mut mask_cursor = target.mask.as_ref().map(TileGrid::cursor);
    let local_blocks = blocks.iter().map(|block| block.intersection(bounds).translated(-origin));
    rewrite_blocks(grid, local_blocks, |local_cell, old_gid| {
        let cell = local_cell + origin;
        let is_allowed = mask_cursor.as_mut().is_none_or(|read_mask| read_mask(cell).0 != 0);
        if is_allowed { get_gid(cell, old_gid) } else { old_gid }
    });
}

/// Empties the cells of `blocks`.
pub fn erase_blocks(map: &mut Map, target: &PaintTarget, blocks: &[IRect]) {
    paint_blocks(map, target, blocks, |_, _| Gid::EMPTY);
}

/// Copies the cells of `tiles` that are not empty.
pub fn paint_tiles(map: &mut Map, target: &PaintTarget, tiles: &TileGrid) {
    let mut get_gid = tiles.cursor();
    paint_blocks(map, target, &find_used_blocks(tiles), |cell, _| get_gid(cell));
}

/// Covers `blocks` with repetitions of `stamp`, or with random tiles of it if `is_random`.
pub fn fill_with_stamp(map: &mut Map, target: &PaintTarget, blocks: &[IRect], stamp: &Stamp, is_random: bool) {
    if is_random || stamp.area.area() <= 1 {
        let mut sampler = WeightedSampler::from_stamp(stamp, map);
        paint_blocks(map, target, blocks, |_, _| sampler.sample());
        return;
    }
    let origin = get_bounds(blocks).min;
    let mut get_gid = stamp.grid.cursor();
    paint_blocks(map, target, blocks, |cell, old_gid| {
        let gid = get_gid(stamp.area.min + (cell - origin).rem_euclid(stamp.area.size()));
        if gid.0 == 0 { old_gid } else { gid }
    });
}

/// Paints `stamp` with its anchor on `cell`.
pub fn paint_stamp(map: &mut Map, target: &PaintTarget, stamp: &Stamp, cell: IVec2) {
    let bounds = get_paintable_bounds(map, map.layer(target.layer));
    paint_tiles(map, target, &stamp.translate(&map.projection(), stamp.get_anchor(), cell, bounds));
}

/// Moves the tiles in `mask` by the translation that takes `from` to `to`, and returns the blocks that they land on.
pub fn move_tiles(
    map: &mut Map,
    layer: ElementKey,
    mask: &TileGrid,
    from: IVec2,
    to: IVec2,
    is_copy: bool,
) -> Vec<IRect> {
    let projection = map.projection();
    let bounds = get_paintable_bounds(map, map.layer(layer));
    let blocks = find_used_blocks(mask);
    let tiles = capture_stamp(map.layer(layer), &blocks).translate(&projection, from, to, bounds);
    let target = PaintTarget { layer, mask: None };
    if !is_copy {
        erase_blocks(map, &target, &blocks);
    }
    paint_tiles(map, &target, &tiles);
    let footprint = Stamp { grid: mask.clone(), area: get_bounds(&blocks), ..Stamp::default() };
    find_used_blocks(&footprint.translate(&projection, from, to, bounds))
}

/// Returns the tiles of `layer` in `blocks`.
pub fn capture_stamp(layer: Option<&Layer>, blocks: &[IRect]) -> Stamp {
    let mut stamp = Stamp { area: get_bounds(blocks), ..Stamp::default() };
    if let Some(layer) = layer
        && let Some(grid) = layer.grid()
    {
        let stored_bounds = grid.chunk_bounds().translated(layer.first_cell());
        let mut read_cell = get_cell_reader(Some(layer));
        let stored_blocks = blocks.iter().map(|block| block.intersection(stored_bounds));
        rewrite_blocks(&mut stamp.grid, stored_blocks, |cell, _| read_cell(cell));
    }
    stamp
}

/// Returns the topmost visible layer with tiles in a third of `block`, or else in any cell of it.
pub fn find_layer_with_tiles(map: &Map, block: IRect) -> Option<&Layer> {
    const MAX_TILE_COUNT: u64 = 10_000;
    let count_tiles = |layer: &Layer| {
        let Some(grid) = layer.grid() else { return 0 };
        let local_block = block.translated(-layer.first_cell());
        let cells = grid.chunks_in(local_block).flat_map(|(chunk, _)| chunk.intersection(local_block).cells());
        cells.filter(|&cell| !grid.get(cell).is_empty()).take(MAX_TILE_COUNT as usize).count() as u64
    };
    let visible_layers = map.placed_layers().into_iter().rev().filter(|placed| placed.visible);
    let tile_counts: Vec<_> = visible_layers.map(|placed| (placed.layer, count_tiles(placed.layer))).collect();
    let find_layer = |minimum| tile_counts.iter().find(|(_, count)| *count >= minimum).map(|(layer, _)| *layer);
    find_layer((block.area() / 3).clamp(1, MAX_TILE_COUNT)).or_else(|| find_layer(1))
}
