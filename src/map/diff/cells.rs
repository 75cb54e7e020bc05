//! Grouping the cells in which two grids differ.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::geometry::{IRect, IVec2, ivec2};
use crate::map::{CHUNK_SIDE, TileGrid};

/// Cells are grouped by squares of this side. Squares that touch form one region.
const BLOCK_SIDE: i32 = 4;

/// Returns the differing cells as regions, each a list of horizontal runs in row order.
pub(super) fn list_changed_regions(old: &TileGrid, new: &TileGrid) -> Vec<Vec<IRect>> {
    // Each block has one bit for each of its cells.
    let mut blocks = IndexMap::<IVec2, u16, FxBuildHasher>::default();
    let mut old_cells = Vec::new();
    let mut new_cells = Vec::new();
    for chunk in old.changed_chunks(new) {
        old.read(chunk, &mut old_cells);
        new.read(chunk, &mut new_cells);
        for block in IRect::new(IVec2::ZERO, IVec2::splat(CHUNK_SIDE / BLOCK_SIDE)).cells() {
            let mut mask = 0;
            for (bit, cell) in IRect::new(block * BLOCK_SIDE, IVec2::splat(BLOCK_SIDE)).cells().enumerate() {
                let index = (cell.y * CHUNK_SIDE + cell.x) as usize;
                mask |= u16::from(old_cells[index] != new_cells[index]) << bit;
            }
            if mask != 0 {
                blocks.insert(chunk.min / BLOCK_SIDE + block, mask);
            }
        }
    }
    let mut regions = Vec::new();
    for index in 0..blocks.len() {
        let mut pending = vec![*blocks.get_index(index).expect("`index` is below the length").0];
        let mut runs = Vec::new();
        while let Some(block) = pending.pop() {
            let mask = blocks.get_mut(&block).map_or(0, std::mem::take);
            if mask != 0 {
                let cells = IRect::new(block * BLOCK_SIDE, IVec2::splat(BLOCK_SIDE)).cells().enumerate();
                for (_, cell) in cells.filter(|(bit, _)| mask >> bit & 1 != 0) {
                    append_run(&mut runs, IRect::new(cell, IVec2::ONE));
                }
                pending.extend(IRect::new(block - 1, ivec2(3, 3)).cells());
            }
        }
        runs.sort_unstable_by_key(|run| (run.min.y, run.min.x));
        let mut joined_runs = Vec::new();
        for run in runs {
            append_run(&mut joined_runs, run);
        }
        if !joined_runs.is_empty() {
            regions.push(joined_runs);
        }
    }
    regions
}

/// Adds `run` to `runs`, as part of the last one if it continues that.
fn append_run(runs: &mut Vec<IRect>, run: IRect) {
    match runs.last_mut() {
        Some(last) if last.min.y == run.min.y && last.max.x == run.min.x => last.max.x = run.max.x,
        _ => runs.push(run),
    }
}
