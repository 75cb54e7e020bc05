//! Sets of cells.

use crate::geometry::{IRect, IVec2};
use crate::map::{Gid, TileGrid};

/// A rectangle and any further cells.
#[derive(Clone, Default)]
pub(super) struct Region {
    rectangle: IRect,
    /// Non-empty for the cells outside `rectangle`.
    mask: TileGrid,
    bounds: IRect,
}

impl Region {
    pub fn new(rectangle: IRect) -> Self {
        Self { rectangle, mask: TileGrid::default(), bounds: rectangle }
    }

    /// Returns the union of `rectangles`.
    pub fn from_rectangles(rectangles: &[IRect]) -> Self {
        let largest = rectangles.iter().copied().max_by_key(|rectangle| rectangle.area()).unwrap_or_default();
        let mut region = Self::new(largest);
        for cell in rectangles.iter().filter(|rectangle| **rectangle != largest).flat_map(|rectangle| rectangle.cells())
        {
            region.insert(cell);
        }
        region
    }

    pub fn bounds(&self) -> IRect {
        self.bounds
    }

    pub fn insert(&mut self, cell: IVec2) {
        if !self.rectangle.contains(cell) {
            self.mask.set(cell, Gid(1));
            self.bounds = self.bounds.union(IRect::new(cell, IVec2::ONE));
        }
    }

    /// Inserts those cells of `area` for which `flags`, in row order, is true.
    pub fn insert_cells(&mut self, area: IRect, flags: impl Iterator<Item = bool>) {
        let mut mask = Vec::new();
        self.mask.read(area, &mut mask);
        for ((cell, gid), _) in area.cells().zip(&mut mask).zip(flags).filter(|(_, is_inserted)| *is_inserted) {
            *gid = Gid(1);
            self.bounds = self.bounds.union(IRect::new(cell, IVec2::ONE));
        }
        self.mask.write(area, &mask);
    }

    #[inline]
    pub fn contains(&self, cell: IVec2) -> bool {
        self.rectangle.contains(cell) || self.bounds.contains(cell) && !self.mask.get(cell).is_empty()
    }

    /// Whether `area` is certainly a subset.
    #[inline]
    pub fn covers(&self, area: IRect) -> bool {
        self.rectangle.intersection(area) == area
    }

    #[inline]
    pub fn intersects(&self, area: IRect) -> bool {
        let intersects_mask = || {
            let mut read_cell = self.mask.cursor();
            self.bounds.intersection(area).cells().any(|cell| !read_cell(cell).is_empty())
        };
        !self.rectangle.intersection(area).is_empty() || intersects_mask()
    }
}

/// Returns the smallest rectangle that contains `cells`.
pub(super) fn get_cell_bounds(cells: &[IVec2]) -> IRect {
    cells.iter().map(|cell| IRect::new(*cell, IVec2::ONE)).fold(IRect::default(), IRect::union)
}
