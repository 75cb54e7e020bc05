//! The one owner of the maths between cells, object coordinates and the drawn plane.
//!
//! Three spaces: *cells*; *object space*, in which files give object positions; and the *plane*, the pixels of
//! the map as drawn at 100%. The last two differ only on isometric and oblique maps.

use super::{Map, keywords};
use crate::geometry::{DAffine2, DVec2, IRect, IVec2, Rect, dvec2, ivec2};

keywords! {
    /// The shape and arrangement of a map's cells.
    Orientation {
        Orthogonal = "orthogonal", Isometric = "isometric", Staggered = "staggered",
        Hexagonal = "hexagonal", Oblique = "oblique",
    }
}

keywords! {
    /// Whether rows (`y`) or columns (`x`) alternate between shifted and not.
    StaggerAxis { Y = "y", X = "x" }
}

keywords! {
    /// Which rows or columns are shifted.
    StaggerIndex { Odd = "odd", Even = "even" }
}

/// Cells further out than this are not addressed, which keeps sums of cell coordinates in range.
pub const CELL_RANGE: i32 = 1 << 28;

/// A map's geometry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// The shape of the cells.
    pub orientation: Orientation,
    /// The size of a cell's bounding box on the plane, not counting skew.
    pub tile_size: DVec2,
    /// Takes object space to the plane.
    pub plane_from_object: DAffine2,
    /// The size of a cell in object space.
    pub object_cell: DVec2,
    stagger: Option<Stagger>,
}

/// The layout of staggered and hexagonal maps, stated for shifted rows. Shifted columns swap the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Stagger {
    columns: bool,
    shifted_parity: i32,
    size: DVec2,
    /// The height of a cell's pointed cap.
    cap: f64,
}

impl Stagger {
    fn swap(self, point: DVec2) -> DVec2 {
        if self.columns { dvec2(point.y, point.x) } else { point }
    }

    fn swap_cell(self, cell: IVec2) -> IVec2 {
        if self.columns { ivec2(cell.y, cell.x) } else { cell }
    }

    fn step(self) -> DVec2 {
        dvec2(self.size.x, self.size.y - self.cap)
    }

    fn is_shifted(self, cell: IVec2) -> bool {
        self.swap_cell(cell).y & 1 == self.shifted_parity
    }

    fn top_left(self, cell: IVec2) -> DVec2 {
        let shift = if self.is_shifted(cell) { self.size.x / 2.0 } else { 0.0 };
        self.swap(self.swap_cell(cell).as_dvec2() * self.step() + dvec2(shift, 0.0))
    }

    fn cell_at(self, point: DVec2) -> IVec2 {
        let row = clamped_floor(self.swap(point) / self.step()).y;
        let in_row = |row: i32| {
            let origin = self.top_left(self.swap_cell(ivec2(0, row)));
            let inside = self.swap(point - origin);
            let column = clamped_floor(inside / self.size).x;
            (self.swap_cell(ivec2(column, row)), inside - dvec2(f64::from(column) * self.size.x, 0.0))
        };
        let (cell, inside) = in_row(row);
        let above_cap = inside.y < self.cap * (2.0 * inside.x / self.size.x - 1.0).abs();
        if above_cap { in_row(row - 1).0 } else { cell }
    }
}

fn clamped_floor(point: DVec2) -> IVec2 {
    point.floor().as_ivec2().clamp(IVec2::splat(-CELL_RANGE), IVec2::splat(CELL_RANGE))
}

impl Map {
    /// The geometry that follows from the orientation and sizes.
    pub fn projection(&self) -> Projection {
        let tile = self.tile_size.max(IVec2::ONE).as_dvec2();
        let mut projection = Projection {
            orientation: self.orientation,
            tile_size: tile,
            plane_from_object: DAffine2::IDENTITY,
            object_cell: tile,
            stagger: None,
        };
        match self.orientation {
            Orientation::Orthogonal => {}
            Orientation::Isometric => {
                let half = tile / tile.y / 2.0;
                let origin = dvec2((f64::from(self.size.y) * tile.x / 2.0).trunc(), 0.0);
                projection.plane_from_object = DAffine2::from_cols(half, dvec2(-half.x, half.y), origin);
                projection.object_cell = DVec2::splat(tile.y);
            }
            Orientation::Oblique => {
                let skew = self.skew.as_dvec2();
                let skewed = DAffine2::from_cols(dvec2(1.0, skew.y / tile.x), dvec2(skew.x / tile.y, 1.0), DVec2::ZERO);
                // A skew that folds the map onto a line could not be inverted.
                if skewed.matrix2.determinant().abs() > 1e-9 {
                    projection.plane_from_object = skewed;
                }
            }
            Orientation::Staggered | Orientation::Hexagonal => {
                let mut stagger = Stagger {
                    columns: self.stagger_axis == Some(StaggerAxis::X),
                    shifted_parity: i32::from(self.stagger_index != Some(StaggerIndex::Even)),
                    size: tile,
                    cap: 0.0,
                };
                let side =
                    if self.orientation == Orientation::Hexagonal { f64::from(self.hex_side.max(0)) } else { 0.0 };
                // Tiled lays these out in whole pixels, so halves round down.
                let size = stagger.swap(tile).max(DVec2::splat(2.0));
                stagger.cap = ((size.y - side) / 2.0).trunc();
                stagger.size = dvec2((size.x / 2.0).trunc() * 2.0, 2.0 * stagger.cap + side);
                projection.tile_size = stagger.swap(stagger.size);
                projection.stagger = Some(stagger);
            }
        }
        projection
    }
}

impl Projection {
    /// From object space to the plane.
    pub fn to_plane(&self, object_point: DVec2) -> DVec2 {
        self.plane_from_object.transform_point2(object_point)
    }

    /// From the plane to object space.
    pub fn to_object(&self, plane_point: DVec2) -> DVec2 {
        self.plane_from_object.inverse().transform_point2(plane_point)
    }

    /// Whether alternate rows or columns are shifted.
    pub fn is_staggered(&self) -> bool {
        self.stagger.is_some()
    }

    /// Whether the cell is in a shifted row or column.
    pub fn is_shifted(&self, cell: IVec2) -> bool {
        self.stagger.is_some_and(|stagger| stagger.is_shifted(cell))
    }

    /// Whether it is columns that alternate.
    pub fn staggers_columns(&self) -> bool {
        self.stagger.is_some_and(|stagger| stagger.columns)
    }

    /// The cell under a point of the plane.
    pub fn cell_at(&self, point: DVec2) -> IVec2 {
        match self.stagger {
            Some(stagger) => stagger.cell_at(point),
            None => clamped_floor(self.to_object(point) / self.object_cell),
        }
    }

    /// Where the bottom left corner of a tile in this cell is drawn.
    #[inline]
    pub fn tile_origin(&self, cell: IVec2) -> DVec2 {
        if let Some(stagger) = self.stagger {
            return stagger.top_left(cell) + dvec2(0.0, self.tile_size.y);
        }
        let corner = self.to_plane((cell.as_dvec2() + DVec2::Y) * self.object_cell);
        if self.orientation == Orientation::Isometric { corner + dvec2(0.0, self.tile_size.y / 2.0) } else { corner }
    }

    /// The corners of a cell on the plane, clockwise.
    pub fn cell_outline(&self, cell: IVec2) -> Vec<DVec2> {
        let Some(stagger) = self.stagger else { return self.block_outline(IRect::new(cell, IVec2::ONE)).to_vec() };
        let (DVec2 { x: width, y: height }, cap) = (stagger.size, stagger.cap);
        let corners = [
            (width / 2.0, 0.0),
            (width, cap),
            (width, height - cap),
            (width / 2.0, height),
            (0.0, height - cap),
            (0.0, cap),
        ];
        let mut outline = corners.map(|corner| stagger.top_left(cell) + stagger.swap(corner.into())).to_vec();
        outline.dedup();
        outline
    }

    /// The middle of a cell on the plane.
    pub fn cell_center(&self, cell: IVec2) -> DVec2 {
        Rect::around(self.cell_outline(cell)).center()
    }

    /// The corners of a block of cells on the plane; on staggered maps, those of its bounds.
    pub fn block_outline(&self, cells: IRect) -> [DVec2; 4] {
        let Some(stagger) = self.stagger else {
            return cells.as_rect().scaled(self.object_cell).corners().map(|corner| self.to_plane(corner));
        };
        let count = stagger.swap_cell(cells.size()).as_dvec2();
        let mut corner = stagger.top_left(cells.min);
        let mut size = count * stagger.step() + dvec2(0.0, stagger.cap);
        if count.y > 1.0 {
            size.x += stagger.size.x / 2.0;
            if stagger.is_shifted(cells.min) {
                corner -= stagger.swap(dvec2(stagger.size.x / 2.0, 0.0));
            }
        }
        Rect::new(corner, stagger.swap(size)).corners()
    }

    /// The bounds of a block of cells on the plane.
    pub fn bounds(&self, cells: IRect) -> Rect {
        Rect::around(self.block_outline(cells))
    }

    /// A block that includes every cell which touches `area` of the plane.
    pub fn cells_touching(&self, area: Rect) -> IRect {
        let cells = area.corners().map(|corner| IRect::new(self.cell_at(corner), IVec2::ONE));
        cells.into_iter().fold(IRect::default(), IRect::union).grown(i32::from(self.is_staggered()))
    }

    /// The cells that share a side with `cell`.
    pub fn neighbours(&self, cell: IVec2) -> impl Iterator<Item = IVec2> + use<> {
        let stagger = self.stagger;
        let side = if self.is_shifted(cell) { 1 } else { -1 };
        let (steps, count) = match self.orientation {
            Orientation::Hexagonal => ([(0, -1), (0, 1), (side, -1), (side, 1), (-1, 0), (1, 0)], 6),
            Orientation::Staggered => ([(0, -1), (0, 1), (side, -1), (side, 1), (0, 0), (0, 0)], 4),
            _ => ([(0, -1), (0, 1), (-1, 0), (1, 0), (0, 0), (0, 0)], 4),
        };
        let steps = steps.into_iter().take(count).map(IVec2::from);
        steps.map(move |step| cell + stagger.map_or(step, |stagger| stagger.swap_cell(step)))
    }

    /// The grid point nearest to a point in object space.
    pub fn snap(&self, object_point: DVec2) -> DVec2 {
        if self.is_staggered() {
            let corners = self.cell_outline(self.cell_at(object_point)).into_iter();
            let nearest = corners.min_by(|a, b| a.distance(object_point).total_cmp(&b.distance(object_point)));
            return nearest.unwrap_or(object_point);
        }
        // Adding zero turns -0 into 0.
        (object_point / self.object_cell).round() * self.object_cell + 0.0
    }
}
