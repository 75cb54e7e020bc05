//! The largest input that is accepted. The limits are chosen so that a map at all of them needs less than 4 GiB.

use crate::map::{CellEncoding, Syntax};

/// Bytes in one file.
pub const FILE_BYTES: u64 = 1 << 28;
/// XML elements, JSON objects and polygon points in one file. Cells do not count.
pub const FILE_ELEMENTS: usize = 1 << 21;
/// Elements, attributes and JSON values in one file. Cells do not count.
pub const FILE_VALUES: usize = 1 << 23;
/// Elements inside one another. JSON may nest twice as deep, as it spends two levels on each. Reading and writing
/// recurse, and at this depth fit a stack of 1 MiB without optimization.
pub const NESTING: usize = 64;
/// Cells along one side of a map, layer or chunk.
pub const SIDE_CELLS: i32 = 1 << 18;
/// Cells in one layer: 16,384 × 16,384.
pub const LAYER_CELLS: u64 = 1 << 28;
/// Cells in all layers of a map, counted in the blocks of 32 × 32 in which they are stored.
pub const MAP_CELLS: u64 = 1 << 28;
/// Layers in one map, groups included.
pub const MAP_LAYERS: usize = 1 << 14;
/// Objects in all layers of a map.
pub const MAP_OBJECTS: usize = 1 << 19;
/// Pixels along one side of a tile or an image.
pub const IMAGE_SIDE: i32 = 1 << 15;
/// Pixels in one image that is read: 16,384 × 8,192.
pub const IMAGE_PIXELS: u64 = 1 << 27;
/// Pixels in all images of one map.
pub const TOTAL_IMAGE_PIXELS: u64 = 1 << 28;
/// Pixels in one picture that is written: 32,768 × 32,768.
pub const PICTURE_PIXELS: u64 = 1 << 30;
/// Pixels along one side of a picture that is written.
pub const PICTURE_SIDE: i32 = 1 << 20;
/// Bytes in one PNG file that is written.
pub const PICTURE_BYTES: u64 = 1 << 29;
/// Frames in one atlas.
pub const ATLAS_FRAMES: usize = 1 << 20;
/// Bytes in one `.world` file.
pub const WORLD_BYTES: usize = 1 << 25;
/// Maps in one world.
pub const WORLD_MAPS: usize = 1 << 16;
/// Patterns in one world.
pub const WORLD_PATTERNS: usize = 1 << 8;

/// Returns a lower bound on the size of one cell in a file.
pub(crate) fn get_min_cell_bytes(encoding: CellEncoding, syntax: Syntax) -> u64 {
    match encoding {
        CellEncoding::Xml if syntax == Syntax::Xml => "<tile/>".len() as u64,
        CellEncoding::Xml | CellEncoding::Csv => "0,".len() as u64,
        CellEncoding::Base64 => 5,
        CellEncoding::Zlib | CellEncoding::Gzip | CellEncoding::Zstd => 0,
    }
}
