//! Stamps: blocks of tiles that can be moved, flipped, rotated and sampled at random.

use super::cells::to_block;
use super::region::brush::RegionBrush;
use crate::geometry::{DVec2, IRect, IVec2, dvec2};
use crate::map::{Gid, Map, Orientation, Projection, TileGrid, TileRef, rewrite_blocks};

/// A block of tiles. It keeps the coordinates that it was captured at, because row parity matters on staggered maps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stamp {
    /// The tiles. It is empty if there is a `brush`.
    pub grid: TileGrid,
    /// The captured block, including its empty cells.
    pub area: IRect,
    /// What is placed instead of `grid`: a region with its own layers, objects and tilesets.
    pub brush: Option<RegionBrush>,
}

/// A flip, or a rotation by one step of the grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TileTransform {
    FlipX,
    FlipY,
    RotateClockwise,
    RotateAnticlockwise,
}

impl TileTransform {
    /// Returns `gid` with the flags that this transform gives a tile of a square or isometric grid.
    pub fn apply_to_gid(self, gid: Gid) -> Gid {
        let rotate = |flip_x: bool, flip_y: bool| {
            let flags = [(flip_x, Gid::FLIP_X), (flip_y, Gid::FLIP_Y), (!gid.has(Gid::DIAGONAL), Gid::DIAGONAL)];
            Gid(flags.iter().filter(|(is_set, _)| *is_set).fold(gid.number(), |bits, (_, flag)| bits | flag))
        };
        match self {
            Self::FlipX => gid.toggled(Gid::FLIP_X),
            Self::FlipY => gid.toggled(Gid::FLIP_Y),
            Self::RotateClockwise => rotate(!gid.has(Gid::FLIP_Y), gid.has(Gid::FLIP_X)),
            Self::RotateAnticlockwise => rotate(gid.has(Gid::FLIP_Y), !gid.has(Gid::FLIP_X)),
        }
    }

    /// As [`Self::apply_to_gid`] for a hexagonal grid, where rotations are by 60° and are applied after the flips.
    fn apply_to_hexagonal_gid(self, gid: Gid) -> Gid {
        let old_sixths = i32::from(gid.has(Gid::DIAGONAL)) + 2 * i32::from(gid.has(Gid::TURN_120));
        let (flip_flag, sixths) = match self {
            Self::FlipX => (Gid::FLIP_X, -old_sixths),
            Self::FlipY => (Gid::FLIP_Y, -old_sixths),
            Self::RotateClockwise => (0, old_sixths + 1),
            Self::RotateAnticlockwise => (0, old_sixths - 1),
        };
        let half_turn_flags = if sixths.rem_euclid(6) >= 3 { Gid::FLIP_X | Gid::FLIP_Y } else { 0 };
        let rotation_flag = [0, Gid::DIAGONAL, Gid::TURN_120][sixths.rem_euclid(3) as usize];
        Gid((gid.0 & !(Gid::DIAGONAL | Gid::TURN_120) ^ flip_flag ^ half_turn_flags) | rotation_flag)
    }

    /// Returns `vector` flipped, or rotated by `step_degrees`.
    pub fn apply_to_vector(self, vector: DVec2, step_degrees: f64) -> DVec2 {
        match self {
            Self::FlipX => dvec2(-vector.x, vector.y),
            Self::FlipY => dvec2(vector.x, -vector.y),
            Self::RotateClockwise => DVec2::from_angle(step_degrees.to_radians()).rotate(vector),
            Self::RotateAnticlockwise => DVec2::from_angle(-step_degrees.to_radians()).rotate(vector),
        }
    }
}

/// Returns the cell that `cell` lands on under the translation that takes `from` to `to`.
#[inline]
pub fn translate_cell(projection: &Projection, cell: IVec2, from: IVec2, to: IVec2) -> IVec2 {
    if !projection.is_staggered() {
        return cell + to - from;
    }
    let [cell, from, to] = [cell, from, to].map(|cell| projection.tile_origin(cell));
    projection.cell_at(cell + to - from + projection.tile_size * dvec2(0.5, -0.5))
}

impl Stamp {
    /// Creates a stamp of one tile.
    pub fn from_gid(gid: Gid) -> Self {
        Self::from_tiles([(IVec2::ZERO, gid)])
    }

    /// Creates a stamp that places `brush`.
    pub fn from_brush(brush: RegionBrush) -> Self {
        Self { brush: Some(brush), ..Self::default() }
    }

    /// Creates a stamp whose area is the bounding block of `tiles`.
    pub fn from_tiles(tiles: impl IntoIterator<Item = (IVec2, Gid)>) -> Self {
        let mut stamp = Self::default();
        for (cell, gid) in tiles {
            stamp.grid.set(cell, gid);
            stamp.area = stamp.area.union(to_block(cell));
        }
        stamp
    }

    /// Returns the first tile that is not empty.
    pub fn get_first_gid(&self) -> Option<Gid> {
        self.grid.tiles().next().map(|(_, gid)| gid)
    }

    /// Returns the cell of the stamp that lies under the pointer.
    pub fn get_anchor(&self) -> IVec2 {
        self.area.min + self.area.size() / 2
    }

    /// Returns the tiles under the translation that takes `from` to `to`, clipped to `bounds`.
    pub fn translate(&self, projection: &Projection, from: IVec2, to: IVec2, bounds: IRect) -> TileGrid {
        let margin = i32::from(projection.is_staggered());
        let source_chunks = self.grid.chunks_in(bounds.translated(from - to).grown(margin));
        let target_blocks = source_chunks
            .map(|(block, _)| block.intersection(self.area).translated(to - from).grown(margin).intersection(bounds));
        let mut get_gid = self.grid.cursor();
        let mut translated = TileGrid::default();
        rewrite_blocks(&mut translated, target_blocks, |cell, _| get_gid(translate_cell(projection, cell, to, from)));
        translated
    }

    /// Returns the stamp flipped or rotated as a whole.
    pub fn transform(&self, projection: &Projection, transform: TileTransform) -> Self {
        if let Some(brush) = &self.brush {
            return Self::from_brush(brush.transform(transform));
        }
        let is_hexagonal = projection.orientation == Orientation::Hexagonal;
        let pivot = projection.cell_center(self.get_anchor());
        // This scale makes the cells of a staggered map regular polygons, so that a rotation maps cells to cells.
        let cell_step = (projection.cell_center(IVec2::splat(2)) - projection.cell_center(IVec2::ZERO)) / 2.0;
        let row_distance = if is_hexagonal { 0.75_f64.sqrt() } else { 0.5 };
        let regular_step =
            if projection.staggers_columns() { dvec2(row_distance, 1.0) } else { dvec2(1.0, row_distance) };
        let scale = regular_step / cell_step;
        let transform_cell = |cell: IVec2| {
            if !projection.is_staggered() {
                return transform.apply_to_vector(cell.as_dvec2(), 90.0).round().as_ivec2();
            }
            let offset = (projection.cell_center(cell) - pivot) * scale;
            projection
                .cell_at(pivot + transform.apply_to_vector(offset, if is_hexagonal { 60.0 } else { 90.0 }) / scale)
        };
        let transform_gid =
            |gid| if is_hexagonal { transform.apply_to_hexagonal_gid(gid) } else { transform.apply_to_gid(gid) };
        let mut result =
            Self::from_tiles(self.grid.tiles().map(|(cell, gid)| (transform_cell(cell), transform_gid(gid))));
        if !self.area.is_empty() {
            for corner in [self.area.min, self.area.max - 1] {
                result.area = result.area.union(to_block(transform_cell(corner)));
            }
        }
        result
    }
}

/// Samples tiles at random, in proportion to their weights.
#[derive(Clone)]
pub struct WeightedSampler {
    /// Each tile with its cumulative weight.
    entries: Vec<(Gid, f64)>,
    random: fastrand::Rng,
}

impl WeightedSampler {
    /// Creates a sampler. A tile of weight 0 is sampled only if all weights are 0.
    pub fn new(weighted_tiles: impl IntoIterator<Item = (Gid, f64)>) -> Self {
        let mut total_weight = 0.0;
        let mut entries = Vec::new();
        for (gid, weight) in weighted_tiles {
            total_weight += weight.max(1e-9);
            entries.push((gid, total_weight));
        }
        Self { entries, random: fastrand::Rng::new() }
    }

    /// Creates a sampler of the tiles of `stamp`, weighted by their `probability` in the tilesets of `map`.
    pub fn from_stamp(stamp: &Stamp, map: &Map) -> Self {
        let get_weight = |gid| map.tile(gid).and_then(TileRef::tile).map_or(1.0, |tile| tile.probability);
        Self::new(stamp.grid.tiles().map(|(_, gid)| (gid, get_weight(gid))))
    }

    /// Returns the first tile, or the empty one.
    pub fn get_first_gid(&self) -> Gid {
        self.entries.first().map_or(Gid::EMPTY, |(gid, _)| *gid)
    }

    /// Returns a random tile, or the empty one if there is none.
    pub fn sample(&mut self) -> Gid {
        match self.entries[..] {
            [] => Gid::EMPTY,
            [(gid, _)] => gid,
            [ref others @ .., (_, total_weight)] => {
                let threshold = self.random.f64() * total_weight;
                self.entries[others.partition_point(|(_, weight)| *weight <= threshold)].0
            }
        }
    }
}
