//! The `tile_map_data` of a `TileMapLayer`.

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustc_hash::FxHashMap;

use super::tile_set::CellTile;
use crate::geometry::{IRect, IVec2};
use crate::map::{CHUNK_SIDE, Gid, TileGrid};

/// The coordinates that a cell can have, which are 16-bit integers.
pub const CELL_BOUNDS: IRect = IRect { min: IVec2::splat(i16::MIN as i32), max: IVec2::splat(i16::MAX as i32 + 1) };
/// The bytes that are encoded at a time.
const BUFFER_LENGTH: usize = 1 << 16;

/// The cells of a layer. They are encoded while the file is written.
pub struct CellData {
    grid: TileGrid,
    /// The bytes that follow a cell's coordinates. A GID without an entry is left out.
    records: FxHashMap<Gid, [u8; 8]>,
}

impl CellData {
    pub fn new(grid: TileGrid, tiles: impl IntoIterator<Item = (Gid, CellTile)>) -> Self {
        let encode_tile = |CellTile { source_id, coordinates, alternative }| {
            bytemuck::cast([source_id, coordinates.x as u16, coordinates.y as u16, alternative].map(u16::to_le))
        };
        Self { grid, records: tiles.into_iter().map(|(gid, tile)| (gid, encode_tile(tile))).collect() }
    }

    /// Returns the number of cells in the stored chunks, which is at least that of the tiles.
    pub fn count_stored_cells(&self) -> usize {
        self.grid.chunks().map(|(_, chunk)| chunk.len()).sum()
    }

    /// Writes the line of the property.
    pub fn write_property(&self, writer: &mut dyn Write) -> io::Result<()> {
        writer.write_all(b"tile_map_data = PackedByteArray(\"")?;
        // The data starts with the 16-bit number of its format, 0.
        let mut bytes = vec![0; 2];
        let mut text = String::new();
        let mut flush_bytes = |bytes: &mut Vec<u8>, length: usize| {
            text.clear();
            STANDARD.encode_string(&bytes[..length], &mut text);
            bytes.drain(..length);
            writer.write_all(text.as_bytes())
        };
        for (area, chunk) in self.grid.chunks() {
            for (y, row) in (area.min.y..).zip(chunk.chunks(CHUNK_SIDE as usize)) {
                for (x, gid) in (area.min.x..).zip(row).filter(|(_, gid)| !gid.is_empty()) {
                    if let Some(record) = self.records.get(gid) {
                        bytes.extend_from_slice(&(u32::from(x as u16) | u32::from(y as u16) << 16).to_le_bytes());
                        bytes.extend_from_slice(record);
                    }
                }
            }
            if bytes.len() >= BUFFER_LENGTH {
                // Base64 needs no padding for a multiple of three bytes.
                let length = bytes.len() / 3 * 3;
                flush_bytes(&mut bytes, length)?;
            }
        }
        let length = bytes.len();
        flush_bytes(&mut bytes, length)?;
        writer.write_all(b"\")\n")
    }
}
