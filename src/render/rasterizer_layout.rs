//! Where `tmxrasterizer` places things differently from the exact projection.
//!
//! On an isometric map with an odd tile width or height, it steps from row to row in whole pixels, starting at a corner
//! of each layer's bounds. That shifts alternate rows by up to one pixel. The editor and the game use exact positions.

use rustc_hash::FxHashSet;

use super::{RasterizerLayout, Scene};
use crate::geometry::{DVec2, IRect, IVec2, dvec2};
use crate::map::{Layer, Orientation, RenderSize, TileGrid, slot_of};

/// Tiled measures the bounds of tiles in chunks of this size.
const TILED_CHUNK_SIZE: IVec2 = IVec2::splat(16);

/// The smallest rectangle of Tiled's chunks around `cells`.
pub(super) fn align_to_chunks(cells: IRect) -> IRect {
    let chunks = cells.in_blocks(TILED_CHUNK_SIZE);
    IRect::new(chunks.min * TILED_CHUNK_SIZE, chunks.size() * TILED_CHUNK_SIZE)
}

pub(super) fn compute_layout(scene: &Scene) -> RasterizerLayout {
    let mut layout = RasterizerLayout::default();
    if scene.map.orientation == Orientation::Isometric && scene.map.tile_size % 2 != IVec2::ZERO {
        for layer in scene.map.all_layers() {
            if let Some(grid) = layer.grid() {
                layout.insert(*layer.key, compute_row_shifts(scene, layer, grid));
            }
        }
    }
    layout
}

/// How far the tiles that `grid` uses can extend to the right of and below their cells.
fn compute_overhang(scene: &Scene, grid: &TileGrid) -> DVec2 {
    let gids: FxHashSet<_> = grid.tiles().map(|(_, gid)| gid).collect();
    let mut max_side = 0;
    let mut max_offset = IVec2::ZERO;
    for index in gids.into_iter().filter_map(|gid| slot_of(&scene.map.tilesets, gid)) {
        let tileset = &scene.map.tilesets[index].tileset;
        max_offset = max_offset.max(tileset.offset);
        if tileset.render_size == RenderSize::Tile {
            max_side = max_side.max(scene.assets.art(tileset).max_size.max(tileset.tile_size).max_element());
        }
    }
    (max_offset.as_dvec2() + dvec2(f64::from(max_side - scene.map.tile_size.x), 0.0)).max(DVec2::ZERO)
}

fn compute_row_shifts(scene: &Scene, layer: &Layer, grid: &TileGrid) -> [DVec2; 2] {
    let projection = &scene.projection;
    let tile_size = projection.tile_size;
    let whole_half = (tile_size / 2.0).floor();
    let origin = projection.to_plane(DVec2::ZERO);
    let cells = align_to_chunks(grid.content_bounds()).translated(layer.first_cell()).as_rect();
    let half_steps = dvec2(cells.min.x - cells.max.y, cells.min.x + cells.min.y);
    let corner = (half_steps * tile_size / 2.0).trunc() + origin - compute_overhang(scene, grid);

    let relative = (corner - origin) / tile_size;
    let mut cell = dvec2(relative.y + relative.x, relative.y - relative.x).floor().as_ivec2();
    let mut position = projection.tile_origin(cell) + dvec2(tile_size.x / 2.0 - whole_half.x, 0.0);
    position = (position * 2.0).round() / 2.0;
    let in_upper_half = position.y - corner.y > whole_half.y;
    let in_left_half = corner.x - position.x < whole_half.x;
    if in_upper_half {
        cell -= if in_left_half { IVec2::X } else { IVec2::Y };
        position += dvec2(if in_left_half { -whole_half.x } else { whole_half.x }, -whole_half.y);
    }
    let (cell_step, x_step) =
        if in_upper_half == in_left_half { (IVec2::X, whole_half.x) } else { (IVec2::Y, -whole_half.x) };
    let mut shifts = [DVec2::ZERO; 2];
    for (cell, position) in [(cell, position), (cell + cell_step, position + dvec2(x_step, tile_size.y / 2.0))] {
        shifts[((cell.x ^ cell.y) & 1) as usize] = dvec2(position.x.trunc(), position.y) - projection.tile_origin(cell);
    }
    shifts
}
