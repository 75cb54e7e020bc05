//! Sets of cells as lists of rectangular blocks: lines, ellipses and flood fills.

use crate::geometry::{IRect, IVec2, dvec2, ivec2};
use crate::map::{Gid, Projection, TileGrid, rewrite_blocks};

/// The value of a set cell in a grid that is used as a mask.
pub const MASK_GID: Gid = Gid(1);

/// Returns the block that contains only `cell`.
pub fn to_block(cell: IVec2) -> IRect {
    IRect::new(cell, IVec2::ONE)
}

/// Returns the bounding block of `blocks`.
pub fn get_bounds(blocks: &[IRect]) -> IRect {
    blocks.iter().copied().fold(IRect::default(), IRect::union)
}

/// Returns a grid with [`MASK_GID`] in every cell of `blocks`.
pub fn build_mask(blocks: impl IntoIterator<Item = IRect>) -> TileGrid {
    let mut mask = TileGrid::default();
    rewrite_blocks(&mut mask, blocks, |_, _| MASK_GID);
    mask
}

/// Returns the stored cells that satisfy `predicate`. Equal runs in consecutive rows of a chunk form one block.
pub fn find_blocks(grid: &TileGrid, predicate: impl Fn(Gid) -> bool) -> Vec<IRect> {
    let mut blocks: Vec<IRect> = Vec::new();
    for (area, chunk) in grid.chunks() {
        for (y, row) in (area.min.y..).zip(chunk.chunks_exact(area.size().x as usize)) {
            let mut x = area.min.x;
            for run in row.chunk_by(|a, b| predicate(*a) == predicate(*b)) {
                let block = IRect::new(ivec2(x, y), ivec2(run.len() as i32, 1));
                x = block.max.x;
                if !predicate(run[0]) {
                    continue;
                }
                if let Some(last) = blocks.last_mut()
                    && (last.min.x, last.max.x, last.max.y) == (block.min.x, block.max.x, y)
                {
                    last.max.y += 1;
                } else {
                    blocks.push(block);
                }
            }
        }
    }
    blocks
}

/// Returns the cells of `grid` that are not zero.
pub fn find_used_blocks(grid: &TileGrid) -> Vec<IRect> {
    find_blocks(grid, |gid| gid.0 != 0)
}

/// Returns the cells on the straight line from the centre of `from` to the centre of `to`, without gaps.
pub fn rasterize_line(projection: &Projection, from: IVec2, to: IVec2) -> Vec<IVec2> {
    let samples_per_cell = if projection.is_staggered() { 4 } else { 1 };
    let step_count = (to - from).abs().max_element().clamp(1, 1 << 16) * samples_per_cell;
    // The offset keeps samples off cell boundaries, where rounding would select either neighbour.
    let [start, end] = [from, to].map(|cell| projection.cell_center(cell) + dvec2(1e-3, 2e-3));
    let get_cell = |step| projection.cell_at(start.lerp(end, f64::from(step) / f64::from(step_count)));
    let mut cells: Vec<_> = (0..=step_count).map(get_cell).collect();
    cells.dedup();
    cells
}

/// Returns the rows of the ellipse that is inscribed in `block`.
pub fn rasterize_ellipse(block: IRect) -> Vec<IRect> {
    let radius = block.size().as_dvec2() / 2.0;
    let shorten_row = |row: IRect| {
        let height = (f64::from(row.min.y - block.min.y) + 0.5 - radius.y) / radius.y;
        let inset = ((radius.x * (1.0 - (1.0 - height * height).sqrt())).round() as i32).min((block.size().x - 1) / 2);
        IRect { min: row.min + ivec2(inset, 0), max: row.max - ivec2(inset, 0) }
    };
    block.bands(1).map(shorten_row).collect()
}

/// Returns the cells within `bounds` that are connected to `start` through cells that satisfy `predicate`.
pub fn flood_fill(
    projection: &Projection,
    bounds: IRect,
    start: IVec2,
    mut predicate: impl FnMut(IVec2) -> bool,
) -> Vec<IRect> {
    let mut is_visited = vec![false; bounds.area() as usize];
    let mut visit = |cell: IVec2| {
        if !bounds.contains(cell) {
            return false;
        }
        let index = (cell.y - bounds.min.y) as usize * bounds.size().x as usize + (cell.x - bounds.min.x) as usize;
        let is_added = !is_visited[index] && predicate(cell);
        is_visited[index] |= is_added;
        is_added
    };
    let mut runs = Vec::from_iter(visit(start).then_some(to_block(start)));
    let mut run_index = 0;
    while let Some(mut run) = runs.get(run_index).copied() {
        if projection.is_staggered() {
            runs.extend(projection.neighbours(run.min).filter(|&cell| visit(cell)).map(to_block));
        } else {
            while visit(run.min - IVec2::X) {
                run.min.x -= 1;
            }
            while visit(ivec2(run.max.x, run.min.y)) {
                run.max.x += 1;
            }
            runs[run_index] = run;
            for y in [run.min.y - 1, run.max.y] {
                let mut x = run.min.x;
                while x < run.max.x {
                    let first_x = x;
                    while x < run.max.x && visit(ivec2(x, y)) {
                        x += 1;
                    }
                    if x > first_x {
                        runs.push(IRect { min: ivec2(first_x, y), max: ivec2(x, y + 1) });
                    }
                    x += 1;
                }
            }
        }
        run_index += 1;
    }
    runs
}
