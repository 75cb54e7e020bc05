//! The position of a region in a map.

use crate::editor::edit::stamp::translate_cell;
use crate::geometry::{DVec2, IRect, IVec2, dvec2};
use crate::map::{Map, Projection};

/// Returns the top left corner of `cell` in object space.
pub fn get_cell_corner(projection: &Projection, cell: IVec2) -> DVec2 {
    if projection.is_staggered() {
        projection.tile_origin(cell) - dvec2(0.0, projection.tile_size.y)
    } else {
        cell.as_dvec2() * projection.object_cell
    }
}

/// Returns the cell whose top left corner is nearest to `point` in object space.
pub fn find_cell_at_corner(projection: &Projection, point: DVec2) -> IVec2 {
    if projection.is_staggered() {
        projection.cell_at(point + projection.tile_size / 2.0)
    } else {
        projection.cell_at(projection.to_plane(point + projection.object_cell / 2.0))
    }
}

/// Converts between the cells of a region and those of the map that it lies in.
#[derive(Clone, Copy)]
pub struct RegionFrame {
    projection: Projection,
    /// The map cell of the region's first cell.
    pub origin: IVec2,
    /// The region's size in cells.
    pub size: IVec2,
    /// A map cell with the stagger parity of the region's first cell.
    parity_cell: IVec2,
}

impl RegionFrame {
    /// `is_shifted` says whether the region's first cell is in a shifted row or column of its own map.
    pub fn new(map: &Map, origin: IVec2, size: IVec2, is_shifted: bool) -> Self {
        let projection = map.projection();
        let parity_cell = if projection.is_shifted(IVec2::ZERO) == is_shifted { IVec2::ZERO } else { IVec2::ONE };
        Self { projection, origin, size, parity_cell }
    }

    pub fn from_region(map: &Map, origin: IVec2, region: &Map) -> Self {
        Self::new(map, origin, region.size, is_first_cell_shifted(region))
    }

    pub fn with_origin(self, origin: IVec2) -> Self {
        Self { origin, ..self }
    }

    pub fn to_map_cell(&self, region_cell: IVec2) -> IVec2 {
        translate_cell(&self.projection, region_cell + self.parity_cell, self.parity_cell, self.origin)
    }

    /// The result may lie outside [`Self::area`].
    #[inline]
    pub fn to_region_cell(&self, map_cell: IVec2) -> IVec2 {
        translate_cell(&self.projection, map_cell, self.origin, self.parity_cell) - self.parity_cell
    }

    /// The region's cells in its own coordinates.
    pub fn area(&self) -> IRect {
        IRect::new(IVec2::ZERO, self.size)
    }

    /// Returns a block of the map that contains `region_block`.
    pub fn to_map_block(&self, region_block: IRect) -> IRect {
        region_block.translated(self.origin).grown(i32::from(self.projection.is_staggered()))
    }

    /// The top left corner of the region's first cell in the map's object space.
    pub fn corner(&self) -> DVec2 {
        get_cell_corner(&self.projection, self.origin)
    }
}

pub fn is_first_cell_shifted(region: &Map) -> bool {
    region.projection().is_shifted(IVec2::ZERO)
}
