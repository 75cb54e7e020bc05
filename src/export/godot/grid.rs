//! The settings of a `TileSet` that give each cell the coordinates and the position that it has in the map.

use super::text::{Lines, Literal};
use crate::Keyword;
use crate::geometry::{DAffine2, DVec2, IVec2, Rect, dvec2};
use crate::map::{Map, Orientation, Projection};

/// `TileSet.TileShape`.
#[derive(Clone, Copy)]
enum TileShape {
    Square,
    Isometric,
    HalfOffsetSquare,
    Hexagon,
}

/// `TileSet.TileLayout`.
#[derive(Clone, Copy)]
enum TileLayout {
    Stacked = 0,
    StackedOffset = 1,
    DiamondDown = 5,
}

/// The cells of a map in Godot's terms.
#[derive(Clone)]
pub struct Grid {
    /// Maps with the same name share a `TileSet`.
    pub name: String,
    pub projection: Projection,
    /// The corners of a cell, relative to its center.
    pub cell_outline: Vec<DVec2>,
    /// The transform of a `TileMapLayer` without an offset.
    pub map_from_layer: DAffine2,
    shape: TileShape,
    layout: TileLayout,
    tile_size: IVec2,
}

impl Grid {
    pub fn new(map: &Map) -> Self {
        let projection = map.projection();
        let cell_size = projection.tile_size;
        let orientation =
            if map.orientation == Orientation::Oblique { Orientation::Orthogonal } else { map.orientation };
        let mut grid = Self {
            name: format!("{}-{}x{}", orientation.word(), cell_size.x, cell_size.y),
            projection,
            cell_outline: Rect::new(-cell_size / 2.0, cell_size).corners().into(),
            map_from_layer: projection.plane_from_object,
            shape: TileShape::Square,
            layout: TileLayout::Stacked,
            tile_size: cell_size.as_ivec2(),
        };
        if orientation == Orientation::Orthogonal {
            return grid;
        }
        let center = projection.cell_center(IVec2::ZERO);
        grid.cell_outline = projection.cell_outline(IVec2::ZERO).into_iter().map(|corner| corner - center).collect();
        (grid.shape, grid.layout) = (TileShape::Isometric, TileLayout::DiamondDown);
        let mut first_shift = DVec2::ZERO;
        if projection.is_staggered() {
            let axis = map.stagger_axis.unwrap_or_default().word();
            grid.name += &format!("-{axis}-{}", map.stagger_index.unwrap_or_default().word());
            grid.layout = TileLayout::Stacked;
            if projection.is_shifted(IVec2::ZERO) {
                grid.layout = TileLayout::StackedOffset;
                first_shift = if projection.staggers_columns() { dvec2(0.0, 0.5) } else { dvec2(0.5, 0.0) };
            }
        }
        if orientation == Orientation::Hexagonal {
            grid.name += &format!("-{}", map.hex_side);
            grid.fit_hexagon();
        }
        let godot_center = (first_shift + 0.5) * grid.tile_size.as_dvec2();
        grid.map_from_layer = DAffine2::from_translation(center - godot_center);
        grid
    }

    /// Godot's rows of hexagons are always 3/4 of the tile size apart. For a row distance that no whole tile size gives,
    /// half-offset squares have the same centers and neighbors.
    fn fit_hexagon(&mut self) {
        let axis = usize::from(!self.projection.staggers_columns());
        let distance =
            (self.projection.tile_origin(IVec2::ONE) - self.projection.tile_origin(IVec2::ZERO))[axis] as i32;
        (self.shape, self.tile_size[axis]) = match distance % 3 {
            0 => (TileShape::Hexagon, (distance / 3).saturating_mul(4).max(1)),
            _ => (TileShape::HalfOffsetSquare, distance.max(1)),
        };
    }

    /// Adds the properties of the `TileSet`.
    pub fn add_properties(&self, lines: &mut Lines) {
        lines.add_property("tile_shape", self.shape as u8);
        lines.add_property("tile_layout", self.layout as u8);
        lines.add_property("tile_offset_axis", u8::from(self.projection.staggers_columns()));
        lines.add_property("tile_size", Literal(self.tile_size));
    }
}
