//! The arrangements in which tilesets commonly list the tiles of a terrain.

use super::{LayoutFamily, TerrainLayout, connect_corners, get_enclosed_corners, normalize_mask};
use crate::geometry::{IRect, IVec2, ivec2};

/// Marks a position in a table that holds no tile. It is not a normalized mask.
const NONE: u8 = 2;
/// The longest side of a block in which a 3×3 group and its inner corners are searched.
const MAX_SEARCH_SIDE: i32 = 7;

const BLOCK: [u8; 9] = [28, 124, 112, 31, 255, 241, 7, 199, 193];
/// Four inner corners, around a hole and pointing outwards.
const INNER_CORNERS: [[u8; 4]; 2] = [[247, 223, 253, 127], [127, 253, 223, 247]];

/// Tables of masks, each with its column count. A count of 0 stands for a sequence that may wrap at any width.
#[rustfmt::skip]
const MASK_TABLES: [(LayoutFamily, i32, &[u8]); 7] = [
    (LayoutFamily::RpgMakerA2, 2, &[NONE, 85, 28, 112, 7, 193]),
    // RPG Maker XP
    (LayoutFamily::BlockWithInnerCorners, 3, &[NONE, NONE, 85, 28, 124, 112, 31, 255, 241, 7, 199, 193]),
    // The two packings in which all neighbours match
    (LayoutFamily::Blob, 7, &[
        0, 4, 92, 124, 116, 80, NONE,
        16, 20, 87, 223, 241, 21, 64,
        29, 117, 85, 71, 221, 125, 112,
        31, 253, 113, 28, 127, 247, 209,
        23, 199, 213, 95, 255, 245, 81,
        5, 84, 93, 119, 215, 193, 17,
        NONE, 1, 7, 197, 69, 68, 65,
    ]),
    (LayoutFamily::Blob, 8, &[
        20, 68, 92, 112, 28, 124, 116, 80,
        21, 84, 87, 221, 127, 255, 241, 17,
        29, 117, 85, 95, 247, 215, 209, 1,
        23, 213, 81, 31, 253, 125, 113, 16,
        5, 69, 93, 119, 223, NONE, 245, 65,
        0, 4, 71, 193, 7, 199, 197, 64,
    ]),
    // Godot
    (LayoutFamily::Blob, 12, &[
        16, 20, 84, 80, 213, 92, 116, 87, 28, 125, 124, 112,
        17, 21, 85, 81, 29, 127, 253, 113, 31, 119, NONE, 245,
        1, 5, 69, 65, 23, 223, 247, 209, 95, 255, 221, 241,
        0, 4, 68, 64, 117, 71, 197, 93, 7, 199, 215, 193,
    ]),
    // A 3×3 group with its strips, followed by the tiles with inner corners
    (LayoutFamily::Blob, 11, &[
        28, 124, 112, 16, 20, 116, 92, 80, 84, 221, NONE,
        31, 255, 241, 17, 23, 247, 223, 209, 215, 119, NONE,
        7, 199, 193, 1, 29, 253, 127, 113, 125, 93, 117,
        4, 68, 64, 0, 5, 197, 71, 65, 69, 87, 213,
        NONE, NONE, NONE, NONE, 21, 245, 95, 81, 85, NONE, NONE,
    ]),
    // The order of RPG Maker's shapes
    (LayoutFamily::Blob, 0, &[
        255, 127, 253, 125, 247, 119, 245, 117, 223, 95, 221, 93, 215, 87, 213, 85,
        31, 29, 23, 21, 124, 116, 92, 84, 241, 209, 113, 81, 199, 71, 197, 69,
        17, 68, 28, 20, 112, 80, 193, 65, 7, 5, 16, 4, 1, 64, 0,
    ]),
];

/// A 3×3 group with a column on its right and a row below, as bits for north, east, south and west.
const EDGE_TABLE: [u8; 16] = [6, 14, 12, 4, 7, 15, 13, 5, 3, 11, 9, 1, 2, 10, 8, 0];
/// The packing in which all neighbours match, as bits for the corners clockwise from north-east.
const CORNER_TABLE: [u8; 16] = [4, 3, 14, 6, 10, 7, 15, 13, 1, 9, 11, 12, 0, 2, 5, 8];

fn create_layout(family: LayoutFamily, masks: impl IntoIterator<Item = u8>, ids: &[u32]) -> TerrainLayout {
    let tiles = masks.into_iter().zip(ids.iter().copied()).filter(|(mask, _)| *mask != NONE);
    TerrainLayout { family, tiles: tiles.collect() }
}

/// Moves each bit of `value` to the position that `positions` has at its index.
fn permute_bits(value: u8, positions: &[usize]) -> u8 {
    positions.iter().enumerate().map(|(index, position)| (value >> index & 1) << position).sum()
}

/// Returns every layout that a block of `size` can have. `ids` are its tiles, row by row.
pub(super) fn list_layouts(size: IVec2, ids: &[u32]) -> Vec<TerrainLayout> {
    // The last row of a sequence may be incomplete.
    let fits_sequence = |length: usize| (length..length + size.x as usize).contains(&ids.len());
    let mut layouts = Vec::new();
    for (family, column_count, masks) in MASK_TABLES {
        if column_count == size.x && masks.len() == ids.len() || column_count == 0 && fits_sequence(masks.len()) {
            layouts.push(create_layout(family, masks.iter().copied(), ids));
        }
    }
    if fits_sequence(47) {
        // Ascending masks, with the bits clockwise or in reading order.
        for positions in [[0, 1, 2, 3, 4, 5, 6, 7], [7, 0, 1, 6, 2, 5, 4, 3]] {
            let masks = (0..=u8::MAX).map(|value| permute_bits(value, &positions));
            layouts.push(create_layout(LayoutFamily::Blob, masks.filter(|mask| normalize_mask(*mask) == *mask), ids));
        }
    }
    if ids.len() == 16 {
        add_16_tile_layouts(&mut layouts, size, ids);
    }
    if size.min_element() >= 3 && size.max_element() <= MAX_SEARCH_SIDE {
        add_block_layouts(&mut layouts, size, ids);
    }
    layouts
}

fn add_16_tile_layouts(layouts: &mut Vec<TerrainLayout>, size: IVec2, ids: &[u32]) {
    let mut edge_tables = Vec::new();
    let mut corner_tables = Vec::new();
    if size.x == 4 {
        for (column_shift, row_shift) in [(0, 0), (3, 0), (0, 3), (3, 3)] {
            let get_value = |index: usize| EDGE_TABLE[(index / 4 + row_shift) % 4 * 4 + (index + column_shift) % 4];
            edge_tables.push(std::array::from_fn(get_value));
        }
        corner_tables.push(CORNER_TABLE);
    }
    // Binary order, for every assignment of the four bits.
    for code in 0..256 {
        let positions = [0, 2, 4, 6].map(|shift| code >> shift & 3);
        if (0..4).all(|position| positions.contains(&position)) {
            let table: [u8; 16] = std::array::from_fn(|index| permute_bits(index as u8, &positions));
            edge_tables.push(table);
            corner_tables.push(table);
        }
    }
    for table in edge_tables {
        let masks = table.map(|value| permute_bits(value, &[0, 2, 4, 6]));
        layouts.push(create_layout(LayoutFamily::Edges, masks.map(|mask| mask | get_enclosed_corners(mask)), ids));
    }
    for table in corner_tables {
        // The tile without any filled corner shows only the background.
        let masks =
            table.map(|value| if value == 0 { NONE } else { connect_corners(permute_bits(value, &[1, 3, 5, 7])) });
        for family in [LayoutFamily::DualGrid, LayoutFamily::Corners] {
            layouts.push(create_layout(family, masks, ids));
        }
    }
}

/// Adds a layout for each position of a 3×3 group, alone and with each position of four inner corners beside it.
fn add_block_layouts(layouts: &mut Vec<TerrainLayout>, size: IVec2, ids: &[u32]) {
    let get_id = |cell: IVec2| ids[cell.dot(ivec2(1, size.x)) as usize];
    let list_squares = |side_length: i32| {
        IRect::new(IVec2::ZERO, size - side_length + 1)
            .cells()
            .map(move |cell| IRect::new(cell, IVec2::splat(side_length)))
    };
    for block in list_squares(3) {
        let block_layout = create_layout(LayoutFamily::Block, BLOCK, &Vec::from_iter(block.cells().map(get_id)));
        // The inner corners are a 2×2 group, or the corners of a 3×3 ring.
        for square in list_squares(2).chain(list_squares(3)).filter(|square| square.intersection(block).is_empty()) {
            let corner_cells = IRect::new(IVec2::ZERO, IVec2::splat(2)).cells();
            let corner_ids = Vec::from_iter(corner_cells.map(|cell| get_id(square.min + cell * (square.size() - 1))));
            for masks in INNER_CORNERS {
                let mut layout = create_layout(LayoutFamily::BlockWithInnerCorners, masks, &corner_ids);
                layout.tiles.extend(&block_layout.tiles);
                layouts.push(TerrainLayout { family: LayoutFamily::BlockOnDualGrid, ..layout.clone() });
                layouts.push(layout);
            }
        }
        layouts.push(block_layout);
    }
}
