//! The cells of tile layers: sequences of GIDs or base64 strings, whole or in chunks.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::table::{Key, Table};
use crate::export::table::append_integer;
use crate::geometry::{IRect, IVec2, ivec2};
use crate::map::{CellEncoding, Content, Gid, Layer, Map, TileGrid, TileLayer};
use crate::parallel::map_in_parallel;
use crate::{Keyword, format};

/// The approximate number of cells that one thread formats at a time.
const CELLS_PER_TASK: usize = 1 << 14;

/// A chunk of an infinite layer or all of a finite one, with its base64 text if the map is encoded.
type Region = (IRect, Option<String>);

/// Writes the tile layers of one map. As in Tiled, all have the encoding of the last one.
pub struct CellWriter<'a> {
    map: &'a Map,
    encoding: CellEncoding,
    /// By layer id, which is unique in a resolved map.
    regions: FxHashMap<u32, Vec<Region>>,
}

impl<'a> CellWriter<'a> {
    /// Encodes all layers of `map` in parallel. An error is the cause of a failure.
    pub fn new(map: &'a Map, warnings: &mut Vec<String>) -> Result<Self, String> {
        let mut layers = Vec::new();
        for layer in map.all_layers() {
            if let Content::Tiles(tiles) = &layer.content {
                layers.push((layer, tiles, list_areas(map, layer, &tiles.grid)));
            }
        }
        let cell_count: u64 = layers.iter().flat_map(|(.., areas)| areas).map(|area| area.area()).sum();
        if cell_count > format::limits::MAP_CELLS {
            let limit = format::limits::MAP_CELLS;
            return Err(format!("its layers have {cell_count} cells, and a Lua export is limited to {limit}"));
        }
        let encoding = layers.last().map_or(CellEncoding::Csv, |(_, tiles, _)| *tiles.encoding);
        if encoding == CellEncoding::Zstd {
            warnings.push("LÖVE cannot decompress Zstandard; store the map's layers as CSV, zlib or gzip".into());
        } else if map.infinite && !matches!(encoding, CellEncoding::Csv | CellEncoding::Xml) {
            warnings.push("The STI library cannot load an infinite map in Base64; store its layers as CSV".into());
        }
        let regions: Result<_, String> = map_in_parallel(layers, |(layer, tiles, areas)| {
            let regions = areas.into_iter().map(|area| Ok((area, encode_area(map, tiles, area, encoding)?)));
            Ok((layer.id, regions.collect::<Result<_, String>>()?))
        });
        Ok(Self { map, encoding, regions: regions? })
    }

    /// Adds the bounds, the encoding and the cells of `layer`.
    pub fn write_cells(&self, table: &mut Table, layer: &Layer, grid: &TileGrid) {
        table.add_pair(["x", "y"], [0, 0]);
        table.add_pair(["width", "height"], get_layer_size(self.map, layer).to_array());
        match self.encoding {
            CellEncoding::Csv | CellEncoding::Xml => table.add_value("encoding", "lua"),
            CellEncoding::Base64 => table.add_value("encoding", "base64"),
            compression => table.add_pair(["encoding", "compression"], ["base64", compression.word()]),
        }
        let regions = self.regions.get(&layer.id).into_iter().flatten();
        if self.map.infinite {
            table.add_sequence("chunks", regions, |chunk, region| {
                chunk.add_pair(["x", "y"], region.0.min.to_array());
                chunk.add_pair(["width", "height"], region.0.size().to_array());
                write_region(chunk, grid, region);
            });
        } else {
            for region in regions {
                write_region(table, grid, region);
            }
        }
    }
}

fn get_layer_size(map: &Map, layer: &Layer) -> IVec2 {
    if layer.size == IVec2::ZERO { map.size } else { layer.size }
}

/// Returns the area of a finite layer, or the chunks of an infinite one that have tiles, row by row.
fn list_areas(map: &Map, layer: &Layer, grid: &TileGrid) -> Vec<IRect> {
    if !map.infinite {
        return vec![IRect::new(IVec2::ZERO, get_layer_size(map, layer))];
    }
    let size = format::chunk_size(map);
    let mut indices = BTreeSet::new();
    let mut last_area = IRect::default();
    for (cell, _) in grid.tiles() {
        if !last_area.contains(cell) {
            let index = cell.div_euclid(size);
            indices.insert((index.y, index.x));
            last_area = IRect::new(index * size, size);
        }
    }
    indices.into_iter().map(|(y, x)| IRect::new(ivec2(x, y) * size, size)).collect()
}

/// Returns the base64 text of `area`, which is that of the source file if the cells are unchanged.
fn encode_area(map: &Map, tiles: &TileLayer, area: IRect, encoding: CellEncoding) -> Result<Option<String>, String> {
    if matches!(encoding, CellEncoding::Csv | CellEncoding::Xml) {
        return Ok(None);
    }
    if let Some(stored) = tiles.stored.as_deref()
        && let [region] = &stored.regions[..]
        && let Some(text) = &region.text
        && (region.area, stored.encoding) == (area, encoding)
        && stored.grid == tiles.grid
    {
        return Ok(Some(text.split_ascii_whitespace().collect()));
    }
    let text = format::encode_cells(&tiles.grid, area, encoding, map.compression_level.unwrap_or(-1));
    text.map(Some).map_err(|error| format!("compressing failed: {error}"))
}

fn write_region(table: &mut Table, grid: &TileGrid, (area, text): &Region) {
    if let Some(text) = text {
        return table.add_value("data", text.as_str());
    }
    let width = area.size().x.max(0) as usize;
    let rows = Vec::from_iter((area.min.y..area.max.y).filter(|_| width > 0));
    table.add_parallel_sequence("data", &rows, CELLS_PER_TASK.div_ceil(width.max(1)), |data, y| {
        let mut gids = vec![Gid::EMPTY; width];
        grid.read_row(ivec2(area.min.x, *y), &mut gids);
        append_row(data.start_entry(Key::Next), &gids);
    });
}

/// Appends `gids`, which is not empty, with commas between them.
fn append_row(output: &mut Vec<u8>, gids: &[Gid]) {
    /// The digits and the comma of each small GID, and their length. A copy of a fixed size needs no call or branch.
    static TEXTS: LazyLock<Vec<([u8; 8], usize)>> = LazyLock::new(|| {
        let format_number = |number: u32| {
            let (mut bytes, mut digits) = ([b','; 8], itoa::Buffer::new());
            let digits = digits.format(number).as_bytes();
            bytes[..digits.len()].copy_from_slice(digits);
            (bytes, digits.len() + 1)
        };
        (0..2048).map(format_number).collect()
    });
    let texts = &**TEXTS;
    for gid in gids {
        if let Some((bytes, length)) = texts.get(gid.0 as usize) {
            let end = output.len() + length;
            output.extend_from_slice(bytes);
            output.truncate(end);
        } else {
            append_integer(output, gid.0);
            output.push(b',');
        }
    }
    output.pop();
}
