//! A dense copy of a rectangle of a grid, for fast random access.

use crate::geometry::{IRect, IVec2};
use crate::map::{Gid, TileGrid};

/// Reads the cells of `area` on first use. Cells outside it read as empty, and writes to them are dropped.
pub(super) struct Window {
    grid: TileGrid,
    area: IRect,
    width: usize,
    /// Row by row; empty until first use.
    cells: Vec<Gid>,
}

impl Window {
    pub fn new(grid: &TileGrid, area: IRect) -> Self {
        Self { grid: grid.clone(), area, width: area.size().x as usize, cells: Vec::new() }
    }

    pub fn area(&self) -> IRect {
        self.area
    }

    /// Whether all cells are certainly empty.
    pub fn is_blank(&self) -> bool {
        self.cells.is_empty() && self.grid.chunks_in(self.area).next().is_none()
    }

    /// Returns all cells, row by row.
    #[inline]
    pub fn get_cells(&mut self) -> &mut [Gid] {
        if self.cells.is_empty() {
            self.grid.read(self.area, &mut self.cells);
        }
        &mut self.cells
    }

    /// Returns the cells of row `y`, which must be within the area.
    pub fn get_row(&mut self, y: i32) -> &[Gid] {
        let range = (y - self.area.min.y) as usize * self.width..(y + 1 - self.area.min.y) as usize * self.width;
        &self.get_cells()[range]
    }

    #[inline]
    fn get_index(&self, cell: IVec2) -> Option<usize> {
        let offset = cell - self.area.min;
        self.area.contains(cell).then(|| offset.y as usize * self.width + offset.x as usize)
    }

    #[inline]
    pub fn get(&mut self, cell: IVec2) -> Gid {
        self.get_index(cell).map_or(Gid::EMPTY, |index| self.get_cells()[index])
    }

    #[inline]
    pub fn set(&mut self, cell: IVec2, gid: Gid) {
        if let Some(index) = self.get_index(cell) {
            self.get_cells()[index] = gid;
        }
    }

    /// Returns the grid with all writes. Unchanged chunks stay shared with the original.
    pub fn into_grid(mut self) -> TileGrid {
        if !self.cells.is_empty() {
            self.grid.write(self.area, &self.cells);
        }
        self.grid
    }
}
