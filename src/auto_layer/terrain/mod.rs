//! Rules from a block of tiles in a common terrain layout.
//!
//! A *mask* has one bit for each of the eight neighbours that continue the terrain, clockwise from north. A layout gives
//! the mask of each of its tiles. A mask that has no tile is composed of quarters of those that there are.

mod arrangements;
mod pixels;

use std::path::Path;

use super::sheet::create_generated_tileset;
use super::{Condition, Output, PatternRule};
use crate::geometry::{IRect, IVec2, ivec2};
use crate::map::{Gid, Tileset};
use crate::project::{Error, TilesetArt};

/// The offset of the neighbour for each bit of a mask.
pub const NEIGHBORS: [IVec2; 8] =
    [ivec2(0, -1), ivec2(1, -1), ivec2(1, 0), ivec2(1, 1), ivec2(0, 1), ivec2(-1, 1), ivec2(-1, 0), ivec2(-1, -1)];
/// The most tiles that a block may have.
pub const MAX_BLOCK_TILES: u64 = 144;
const EDGE_BITS: u8 = 0b0101_0101;
/// The most layouts of one family that are offered for a block.
const MAX_LAYOUTS_PER_FAMILY: usize = 2;

crate::keywords! {
    /// A kind of tileset layout.
    LayoutFamily {
        Block = "3×3",
        BlockWithInnerCorners = "3×3 with inner corners",
        BlockOnDualGrid = "3×3 with inner corners, dual grid",
        Edges = "16-tile edge",
        Corners = "16-tile corner",
        DualGrid = "16-tile corner, dual grid",
        Blob = "47-tile blob",
        RpgMakerA2 = "RPG Maker A2",
        Detected = "Detected from the pixels",
    }
}

/// An interpretation of a block of tiles as a terrain.
#[derive(Clone, Debug, PartialEq)]
pub struct TerrainLayout {
    /// Its kind.
    pub family: LayoutFamily,
    /// The mask and the id of each tile that it uses.
    pub tiles: Vec<(u8, u32)>,
}

/// The ids of the tiles that supply the quarters of one tile, clockwise from the north-east quarter.
pub type Quarters = [u32; 4];

/// Returns the corner bits of `mask` whose two adjacent edge bits are set.
fn get_enclosed_corners(mask: u8) -> u8 {
    let edges = mask & EDGE_BITS;
    edges.rotate_left(1) & edges.rotate_right(1)
}

/// Clears the corner bits that do not affect a tile's look. 47 masks remain.
pub fn normalize_mask(mask: u8) -> u8 {
    mask & (EDGE_BITS | get_enclosed_corners(mask))
}

/// Returns the mask of a tile that is filled in the given corners.
fn connect_corners(mask: u8) -> u8 {
    let corners = mask & !EDGE_BITS;
    corners | corners.rotate_left(1) | corners.rotate_right(1)
}

/// Returns the three bits of `mask` that decide the look of a quarter: an edge, the corner and the next edge.
fn get_quarter_state(mask: u8, quarter_index: usize) -> u8 {
    mask.rotate_right(2 * quarter_index as u32) & 0b111
}

/// Returns the offset of the cell under a quarter of a dual-grid tile.
fn get_dual_grid_offset(quarter_index: usize) -> IVec2 {
    NEIGHBORS[2 * quarter_index + 1].min(IVec2::ZERO)
}

/// Returns the pixels of a quarter of a tile of `tile_size`.
pub fn get_quarter_area(tile_size: IVec2, quarter_index: usize) -> IRect {
    let is_far = NEIGHBORS[2 * quarter_index + 1].cmpgt(IVec2::ZERO);
    IRect {
        min: IVec2::select(is_far, tile_size / 2, IVec2::ZERO),
        max: IVec2::select(is_far, tile_size, tile_size / 2),
    }
}

/// Returns the layouts that fit `block` of the sheet `art`, in descending order of their agreement with its pixels.
pub fn find_layouts(art: &TilesetArt, block: IRect) -> Vec<TerrainLayout> {
    let block = block.intersection(IRect::new(IVec2::ZERO, art.layout));
    if block.area() > MAX_BLOCK_TILES {
        return Vec::new();
    }
    let ids = Vec::from_iter(block.cells().map(|cell| (cell.y * art.layout.x + cell.x) as u32));
    let colors = pixels::BorderColors::measure(art, &ids);
    let mut scored_layouts = Vec::new();
    for layout in arrangements::list_layouts(block.size(), &ids).into_iter().chain(colors.detect_layout()) {
        scored_layouts.extend(colors.score_layout(&layout).map(|score| (score, layout)));
    }
    scored_layouts.sort_by(|left, right| right.0.total_cmp(&left.0));
    let mut layouts: Vec<TerrainLayout> = Vec::new();
    for (_, layout) in scored_layouts {
        let family_count = layouts.iter().filter(|other| other.family == layout.family).count();
        if family_count < MAX_LAYOUTS_PER_FAMILY && layouts.iter().all(|other| !other.has_same_result(&layout)) {
            layouts.push(layout);
        }
    }
    layouts
}

impl TerrainLayout {
    /// Whether its tiles are centred on the corners of the cells.
    pub fn is_dual_grid(&self) -> bool {
        matches!(self.family, LayoutFamily::DualGrid | LayoutFamily::BlockOnDualGrid)
    }

    fn has_same_result(&self, other: &Self) -> bool {
        self.is_dual_grid() == other.is_dual_grid()
            && (0..=u8::MAX).map(normalize_mask).all(|mask| self.find_quarters(mask) == other.find_quarters(mask))
    }

    fn has_inner_corners(&self) -> bool {
        self.tiles.iter().any(|(mask, _)| get_enclosed_corners(*mask) & !mask != 0)
    }

    /// Returns the mask of the tile that stands for the neighbours in `mask`.
    fn reduce_mask(&self, mask: u8) -> u8 {
        if self.is_dual_grid() {
            connect_corners(mask)
        } else if self.has_inner_corners() {
            normalize_mask(mask)
        } else {
            mask & EDGE_BITS | get_enclosed_corners(mask)
        }
    }

    /// Takes each quarter from the most similar tile among those in which it looks as `mask` requires.
    fn find_quarters(&self, mask: u8) -> Option<Quarters> {
        let mut quarters = [0; 4];
        for (quarter_index, id) in quarters.iter_mut().enumerate() {
            let count_differences = |bits: u8| 3 * (bits & EDGE_BITS).count_ones() + bits.count_ones();
            let get_cost = |(other_mask, _): &&(u8, u32)| {
                let difference = mask ^ other_mask;
                [get_quarter_state(difference, quarter_index), difference].map(count_differences)
            };
            *id = self.tiles.iter().min_by_key(get_cost)?.1;
        }
        Some(quarters)
    }

    /// Returns the tile for a cell, where `is_filled` tells for an offset from it whether that cell has the terrain.
    pub fn get_quarters(&self, is_filled: impl Fn(IVec2) -> bool) -> Option<Quarters> {
        let mut mask = 0;
        for (bit, offset) in NEIGHBORS.into_iter().enumerate() {
            mask |=
                u8::from(is_filled(if self.is_dual_grid() { get_dual_grid_offset(bit / 2) } else { offset })) << bit;
        }
        let has_tile = if self.is_dual_grid() { mask != 0 } else { is_filled(IVec2::ZERO) };
        self.find_quarters(self.reduce_mask(mask)).filter(|_| has_tile)
    }

    /// Returns each mask that needs a rule with its tile, starting with the interior.
    fn list_cases(&self) -> Vec<(u8, Quarters)> {
        let masks = (0..=u8::MAX).rev().filter(|mask| self.reduce_mask(*mask) == *mask);
        let mut masks = Vec::from_iter(masks.filter(|mask| *mask != 0 || !self.is_dual_grid()));
        masks.sort_by_key(|mask| ((mask & EDGE_BITS).count_zeros(), mask.count_zeros()));
        masks.into_iter().filter_map(|mask| Some((mask, self.find_quarters(mask)?))).collect()
    }

    fn list_composed_tiles(&self) -> Vec<Quarters> {
        let tiles = self.list_cases().into_iter().map(|(_, quarters)| quarters);
        tiles.filter(|quarters| *quarters != [quarters[0]; 4]).collect()
    }

    /// Creates the tileset, to be saved at `path`, of the tiles that have to be composed from quarters of `source`, whose
    /// pixels are `art`. Returns `None` if there are none.
    pub fn compose_tileset(&self, path: &Path, source: &Tileset, art: &TilesetArt) -> Result<Option<Tileset>, Error> {
        let tiles = self.list_composed_tiles();
        if tiles.is_empty() {
            return Ok(None);
        }
        let quarter_areas = [0, 1, 2, 3].map(|quarter_index| get_quarter_area(source.tile_size, quarter_index));
        let tileset = create_generated_tileset(path, source.tile_size, tiles.len(), |tile_index, position| {
            let quarter_index = quarter_areas.iter().position(|area| area.contains(position)).unwrap_or(0);
            art.pixels(tiles[tile_index][quarter_index]).map_or([0; 4], |tile| pixels::get_pixel(tile, position))
        })?;
        Ok(Some(Tileset {
            offset: source.offset,
            render_size: source.render_size,
            fill_mode: source.fill_mode,
            ..tileset
        }))
    }

    fn create_pattern(&self, mask: u8, cell_gid: Gid) -> Vec<(IVec2, Condition)> {
        let create_condition = |bit: usize| Condition { tiles: vec![cell_gid], is_negated: mask >> bit & 1 == 0 };
        if self.is_dual_grid() {
            return (0..4).map(|index| (get_dual_grid_offset(index), create_condition(2 * index + 1))).collect();
        }
        let tested_bits = EDGE_BITS | if self.has_inner_corners() { get_enclosed_corners(mask) } else { 0 };
        let neighbors =
            (0..8).filter(|bit| tested_bits >> bit & 1 == 1).map(|bit| (NEIGHBORS[bit], create_condition(bit)));
        neighbors.chain([(IVec2::ZERO, Condition::must(cell_gid))]).collect()
    }

    /// Returns the rules that draw the cells of `cell_gid` with this terrain. `get_source_gid` maps a tile id of the
    /// source tileset to its GID, and `composed_first_gid` is that of the result of [`Self::compose_tileset`].
    pub fn create_rules(
        &self,
        cell_gid: Gid,
        mut get_source_gid: impl FnMut(u32) -> Gid,
        composed_first_gid: u32,
    ) -> Vec<PatternRule> {
        let composed_tiles = self.list_composed_tiles();
        let create_rule = |(mask, quarters): (u8, Quarters)| {
            let gid = match composed_tiles.iter().position(|other| *other == quarters) {
                Some(index) => Gid(composed_first_gid + index as u32),
                None => get_source_gid(quarters[0]),
            };
            PatternRule::new(self.create_pattern(mask, cell_gid), vec![Output::from_gid(gid)])
        };
        self.list_cases().into_iter().map(create_rule).collect()
    }
}
