//! The data of tile layers. It bypasses the tree: layers are decoded and compressed side by side.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cell_codec;
use crate::format::tree::{Input, Items, Out, Output, Reader, Scalar, When, Writer, check_byte_count};
use crate::format::{FormatError, Result, excerpt, limits};
use crate::geometry::{IRect, IVec2, ivec2};
use crate::map::{
    Aside, CELL_RANGE, CHUNK_SIDE, CellEncoding, Content, ElementKey, Gid, Keyword, Layer, Map, Name, SourceLayout,
    StoredCells, StoredRegion, Syntax, TileGrid, TileLayer, Value,
};
use crate::parallel::map_in_parallel;

const USUAL_CHUNK_SIDE: i32 = 16;

/// The size of new chunks in an infinite map's file.
pub fn chunk_size(map: &Map) -> IVec2 {
    map.editor_settings.chunk_size.map(|side| if side > 0 { side.clamp(4, 1024) } else { USUAL_CHUNK_SIDE })
}

pub fn check_size(reader: &Reader, size: IVec2) -> Result<()> {
    size_fault(size).map_or(Ok(()), |cause| Err(reader.error(cause)))
}

fn size_fault(size: IVec2) -> Option<String> {
    let (IVec2 { x: width, y: height }, side, cells) = (size, limits::SIDE_CELLS, limits::LAYER_CELLS);
    if size.min_element() < 0 {
        return Some(format!("the size {width}×{height} is negative"));
    }
    (size.max_element() > side || IRect::new(IVec2::ZERO, size).area() > cells)
        .then(|| format!("{width}×{height} is over the limit of {cells} cells, or {side} along a side"))
}

/// The number of cells that a layer with data for `areas` can take in memory: those of each block that they touch.
fn count_stored_cells(areas: impl Iterator<Item = IRect> + Clone) -> u64 {
    let declared_count: u64 = areas.clone().map(IRect::area).sum();
    let mut blocks = FxHashSet::default();
    let block_cells = CHUNK_SIDE.pow(2) as u64;
    for area in areas {
        if declared_count.max(blocks.len() as u64 * block_cells) > limits::MAP_CELLS {
            break;
        }
        blocks.extend(area.in_blocks(IVec2::splat(CHUNK_SIDE)).cells());
    }
    declared_count.max(blocks.len() as u64 * block_cells)
}

fn check_cell_count(cell_count: u64) -> Result<()> {
    if cell_count > limits::MAP_CELLS {
        return Err(FormatError::new(format!(
            "the layers are over the limit of {} cells in all, counted in blocks of {CHUNK_SIDE}×{CHUNK_SIDE}",
            limits::MAP_CELLS
        )));
    }
    Ok(())
}

/// The data of a map's tile layers between reading the tree and decoding.
pub struct PendingCells<'a> {
    map_size: IVec2,
    infinite: bool,
    cell_count: u64,
    layers: Vec<PendingLayer<'a>>,
}

struct PendingLayer<'a> {
    key: ElementKey,
    name: Name,
    encoding: CellEncoding,
    chunked: bool,
    bounds: IRect,
    regions: Vec<PendingRegion<'a>>,
}

struct PendingRegion<'a> {
    area: IRect,
    data: Option<Value<'a>>,
    /// Where it stands in the source.
    offset: usize,
    form: SourceLayout,
}

impl<'a> PendingCells<'a> {
    pub fn new(map: &Map) -> Self {
        Self { map_size: map.size, infinite: map.infinite, cell_count: 0, layers: Vec::new() }
    }

    pub fn read(&mut self, reader: &mut Reader<'_, 'a>, layer: &mut Layer) -> Result<()> {
        let start = if reader.is_xml() { IVec2::ZERO } else { read_corner(reader, "startx", "starty")? };
        let stated = if layer.size == IVec2::ZERO { self.map_size } else { layer.size };
        let mut pending = PendingLayer {
            key: *layer.key,
            name: layer.name.clone(),
            encoding: CellEncoding::Csv,
            chunked: self.infinite,
            bounds: IRect::new(start, stated),
            regions: Vec::new(),
        };
        if reader.is_xml() {
            reader.nested("data", |data| pending.read_data(data))?;
        } else {
            pending.read_data(reader)?;
        }
        layer.size = if pending.chunked { self.map_size } else { stated };
        if pending.chunked && stated.min_element() >= 0 {
            self.cell_count += count_stored_cells(pending.regions.iter().map(|region| region.area));
        } else {
            check_size(reader, stated)?;
            self.cell_count += count_stored_cells([IRect::new(IVec2::ZERO, stated)].into_iter());
        }
        check_cell_count(self.cell_count).map_err(|error| reader.error(error.cause))?;
        self.layers.push(pending);
        Ok(())
    }

    pub fn decode_into(self, map: &mut Map, input: &Input) -> Result<()> {
        let (source, syntax, map_size) = (input.source, input.syntax, (!self.infinite).then_some(self.map_size));
        let decoded: Vec<_> =
            map_in_parallel(self.layers, |layer| Ok((layer.key, layer.decode(source, syntax, map_size)?)));
        let mut decoded = decoded.into_iter().collect::<Result<FxHashMap<_, _>>>()?;
        map.visit_layers_mut(|layer| {
            if let Some(tiles) = decoded.remove(&layer.key) {
                layer.content = Content::Tiles(tiles);
            }
        });
        Ok(())
    }
}

impl<'a> PendingLayer<'a> {
    fn read_data(&mut self, reader: &mut Reader<'_, 'a>) -> Result<()> {
        let (encoding, compression): (Name, Name) = (reader.get("encoding")?, reader.get("compression")?);
        self.encoding = match (&*encoding, &*compression) {
            ("", _) => reader.pick(CellEncoding::Xml, CellEncoding::Csv),
            ("csv", _) => CellEncoding::Csv,
            ("base64", "") => CellEncoding::Base64,
            ("base64", "zlib") => CellEncoding::Zlib,
            ("base64", "gzip") => CellEncoding::Gzip,
            ("base64", "zstd") => CellEncoding::Zstd,
            ("base64", other) => return Err(reader.error(format!("the compression {} is unknown", excerpt(other)))),
            (other, _) => return Err(reader.error(format!("the encoding {} is unknown", excerpt(other)))),
        };
        self.regions = reader.items("chunks", &["chunk"], |_, chunk| {
            let (corner, size) = (read_corner(chunk, "x", "y")?, ivec2(chunk.get("width")?, chunk.get("height")?));
            check_size(chunk, size)?;
            let data = take_cells(chunk);
            Ok(PendingRegion { area: IRect::new(corner, size), data, offset: chunk.offset, form: chunk.finish() })
        })?;
        self.chunked |= !self.regions.is_empty();
        if let Some(data) = take_cells(reader) {
            check_size(reader, self.bounds.size())?;
            let area = if self.chunked { self.bounds } else { IRect::new(IVec2::ZERO, self.bounds.size()) };
            self.regions.push(PendingRegion {
                area,
                data: Some(data),
                offset: reader.offset,
                form: SourceLayout::default(),
            });
        }
        Ok(())
    }

    fn decode(self, source: &str, syntax: Syntax, map_size: Option<IVec2>) -> Result<TileLayer> {
        let Self { name, encoding, chunked, bounds, .. } = self;
        let mut grid = TileGrid::default();
        let mut regions = Vec::with_capacity(self.regions.len());
        for PendingRegion { area, data, offset, form } in self.regions {
            let mut text = None;
            let outcome = match data {
                None => Ok(()),
                Some(Value::Text(data)) => {
                    // A form feed passes for white space here, but XML cannot hold one.
                    text = is_compressed(encoding).then(|| data.replace('\x0c', " ").into());
                    cell_codec::decode(&data, encoding, area, &mut grid)
                }
                Some(Value::Cells(cells)) => place(bytemuck::cast_slice(&cells), area, syntax, &mut grid),
                Some(Value::List(items)) => match items.iter().map(Gid::parse).collect::<Option<Vec<_>>>() {
                    Some(cells) => place(&cells, area, syntax, &mut grid),
                    None => Err(FormatError::new("its data holds something that is not a tile number")),
                },
                Some(_) => Err(FormatError::new("its data is neither an array nor text")),
            };
            outcome.map_err(|inner| {
                let mut error = FormatError::at(source, offset, format!("layer {}: {}", excerpt(&name), inner.cause));
                if let (Some(line), Some(inner_line), Syntax::Xml) = (&mut error.line, inner.line, syntax) {
                    *line += inner_line - 1;
                }
                error
            })?;
            regions.push(StoredRegion { area, text, form });
        }
        let stored = StoredCells { grid: grid.clone(), syntax, encoding, chunked, map_size, bounds, regions };
        Ok(TileLayer { grid, encoding: Aside(encoding), stored: Aside(Some(Arc::new(stored))) })
    }
}

fn read_corner(reader: &mut Reader, x: &'static str, y: &'static str) -> Result<IVec2> {
    let corner = ivec2(reader.get(x)?, reader.get(y)?);
    if corner.clamp(IVec2::splat(-CELL_RANGE), IVec2::splat(CELL_RANGE)) != corner {
        return Err(reader.error(format!("tiles lie beyond the limit of {CELL_RANGE} cells from the origin")));
    }
    Ok(corner)
}

fn take_cells<'a>(reader: &mut Reader<'_, 'a>) -> Option<Value<'a>> {
    let data =
        if reader.is_xml() { reader.raw("tile").or_else(|| reader.raw(Value::TEXT)) } else { reader.raw("data") };
    data.filter(|data| match data {
        Value::Cells(cells) => !cells.is_empty(),
        other => other.as_str().is_none_or(|text| !text.trim_ascii_start().is_empty()),
    })
}

fn place(cells: &[Gid], area: IRect, syntax: Syntax, grid: &mut TileGrid) -> Result<()> {
    match (cells.len() as u64).cmp(&area.area()) {
        Ordering::Equal => grid.write(area, cells),
        // Tiled lets `<tile>` elements stop early.
        Ordering::Less if syntax == Syntax::Xml => area.cells().zip(cells).for_each(|(cell, gid)| grid.set(cell, *gid)),
        Ordering::Less => return Err(cell_codec::wrong_count("fewer", area)),
        Ordering::Greater => return Err(cell_codec::wrong_count("more", area)),
    }
    Ok(())
}

fn is_compressed(encoding: CellEncoding) -> bool {
    matches!(encoding, CellEncoding::Zlib | CellEncoding::Gzip | CellEncoding::Zstd)
}

/// Tile layers, ready to print. They go by their addresses, as a copy of a layer may still have its key.
pub struct PackedLayers(FxHashMap<usize, PackedLayer>);

impl PackedLayers {
    pub fn get(&self, layer: &Layer) -> Option<&PackedLayer> {
        self.0.get(&std::ptr::from_ref(layer).addr())
    }
}

pub struct PackedLayer {
    /// The bounds to state.
    pub bounds: IRect,
    chunked: bool,
    /// Whether some tiles lie outside the bounds.
    is_cut: bool,
    /// Whether the layer is as it was read, in the same syntax.
    as_read: bool,
    /// Their text is set for all base64 encodings.
    regions: Vec<StoredRegion>,
    /// A lower bound on the size of its data in the file.
    min_byte_count: u64,
}

pub fn pack_layers(map: &Map, output: &Output) -> Result<PackedLayers> {
    let syntax = output.syntax;
    let tile_layers = map.all_layers().filter_map(|layer| match &layer.content {
        Content::Tiles(tiles) => Some((layer, tiles)),
        _ => None,
    });
    let packed: Result<_> = map_in_parallel(tile_layers, |(layer, tiles)| {
        Ok((std::ptr::from_ref(layer).addr(), pack(map, layer, tiles, syntax)?))
    });
    let packed = PackedLayers(packed?);
    let get_areas = |layer: &PackedLayer| layer.regions.iter().map(|region| region.area).collect::<Vec<_>>();
    check_cell_count(packed.0.values().map(|layer| count_stored_cells(get_areas(layer).into_iter())).sum())?;
    check_byte_count(packed.0.values().map(|layer| layer.min_byte_count).sum())?;
    for layer in map.all_layers().filter(|layer| packed.get(layer).is_some_and(|packed| packed.is_cut)) {
        output.notes.add(format!("Layer {} has tiles outside the map, which are left out", excerpt(&layer.name)));
    }
    Ok(packed)
}

/// The size to write a layer at. One that had the size of its map keeps up with it, and any grows to hold its tiles.
fn written_size(map: &Map, layer: &Layer, stored: Option<&StoredCells>, content: IRect) -> IVec2 {
    let follows_map = stored.is_some_and(|stored| stored.map_size.is_none_or(|as_read| as_read == layer.size));
    match layer.size {
        _ if follows_map || layer.size == IVec2::ZERO => map.size,
        size if content.max.cmpgt(size).any() => size.max(map.size),
        size => size,
    }
}

fn pack(map: &Map, layer: &Layer, tiles: &TileLayer, syntax: Syntax) -> Result<PackedLayer> {
    let stored = tiles.stored.as_deref();
    let changed = stored.map(|stored| stored.grid.changed_chunks(&tiles.grid)).unwrap_or_default();
    let chunked = map.infinite || stored.is_some_and(|stored| stored.chunked && stored.map_size == Some(map.size));
    let content = if chunked { IRect::default() } else { tiles.grid.content_bounds() };
    let mut bounds = IRect { min: IVec2::ZERO, max: written_size(map, layer, stored, content) };
    if let Some(cause) = size_fault(bounds.max).filter(|_| !chunked) {
        return Err(FormatError::new(cause));
    }
    let is_cut = !content.is_empty() && content.intersection(bounds) != content;
    let old_regions = stored.filter(|stored| stored.chunked == chunked).map_or(&[][..], |stored| &stored.regions);
    let mut regions = match old_regions {
        _ if chunked => chunk_regions(&tiles.grid, old_regions, stored.map(|stored| &stored.grid), chunk_size(map)),
        [whole] if whole.area == bounds => vec![whole.clone()],
        _ => vec![StoredRegion { area: bounds, ..StoredRegion::default() }],
    };
    let as_read = stored.filter(|stored| stored.syntax == syntax && stored.chunked == chunked && changed.is_empty());
    if chunked && syntax == Syntax::Json {
        let around = regions.iter().map(|region| region.area).fold(IRect::default(), IRect::union);
        bounds = as_read.map_or(if around.is_empty() { bounds } else { around }, |stored| stored.bounds);
    } else if let Some(stored) = stored.filter(|stored| chunked && stored.chunked && stored.syntax == syntax) {
        bounds = stored.bounds;
    }
    let min_bytes_per_cell = limits::get_min_cell_bytes(*tiles.encoding, syntax);
    let min_byte_count = min_bytes_per_cell * regions.iter().map(|region| region.area.area()).sum::<u64>();
    check_byte_count(min_byte_count)?;
    if !matches!(*tiles.encoding, CellEncoding::Csv | CellEncoding::Xml) {
        let result: std::io::Result<()> = map_in_parallel(&mut regions, |region| {
            let intact = stored.filter(|stored| {
                stored.encoding == *tiles.encoding
                    && (changed.is_empty() || chunked && same_cells(&stored.grid, &tiles.grid, region.area))
            });
            let text = match (intact, region.text.take()) {
                (Some(stored), Some(text)) if stored.syntax == syntax => {
                    region.text = Some(text);
                    return Ok(());
                }
                (Some(_), Some(text)) => text.split_ascii_whitespace().collect(),
                _ => {
                    cell_codec::encode(&tiles.grid, region.area, *tiles.encoding, map.compression_level.unwrap_or(-1))?
                }
            };
            let indented = syntax == Syntax::Xml && !(map.style.minimized && map.style.syntax == syntax);
            region.text = Some(if indented { format!("\n   {text}\n  ") } else { text }.into());
            Ok(())
        });
        result.map_err(|error| FormatError::new(format!("compressing failed: {error}")))?;
    }
    Ok(PackedLayer { bounds, chunked, is_cut, as_read: as_read.is_some(), regions, min_byte_count })
}

fn same_cells(a: &TileGrid, b: &TileGrid, area: IRect) -> bool {
    let pointers = |grid| TileGrid::chunks_in(grid, area).map(|(place, chunk)| (place, Arc::as_ptr(chunk)));
    pointers(a).eq(pointers(b)) || area.cells().all(|cell| a.get(cell) == b.get(cell))
}

/// The chunks that the file had, less those that were erased, plus new ones for tiles outside them.
fn chunk_regions(grid: &TileGrid, old: &[StoredRegion], old_grid: Option<&TileGrid>, size: IVec2) -> Vec<StoredRegion> {
    if old_grid == Some(grid) && !old.is_empty() {
        return old.to_vec();
    }
    let is_blank = |grid: &TileGrid, area| same_cells(grid, &TileGrid::default(), area);
    let erased = |area| is_blank(grid, area) && !old_grid.is_some_and(|old_grid| is_blank(old_grid, area));
    let mut regions: Vec<_> = old.iter().filter(|region| !erased(region.area)).cloned().collect();
    let mut uncovered = grid.clone();
    regions.iter().for_each(|region| uncovered.write(region.area, &vec![Gid::EMPTY; region.area.area() as usize]));
    let places: BTreeSet<_> =
        uncovered.tiles().map(|(cell, _)| cell.div_euclid(size)).map(|place| (place.y, place.x)).collect();
    let in_order = regions.is_sorted_by_key(|region| (region.area.min.y, region.area.min.x));
    let new_region = |(y, x)| StoredRegion { area: IRect::new(ivec2(x, y) * size, size), ..StoredRegion::default() };
    regions.extend(places.into_iter().map(new_region));
    if in_order {
        regions.sort_by_key(|region| (region.area.min.y, region.area.min.x));
    }
    regions
}

pub fn write<'a>(writer: &mut Writer<'a>, tiles: &'a TileLayer, packed: &'a PackedLayer) {
    if writer.is_xml() {
        return writer.nested("data", true, |data| write_data(data, tiles, packed));
    }
    if *tiles.encoding == CellEncoding::Xml {
        writer.output.notes.add("Layer data stored as XML elements becomes plain arrays");
    }
    writer.flattened("data");
    if packed.chunked && (!packed.as_read || writer.had("startx") || writer.had("starty")) {
        writer.put("startx", Out::Value(Value::Int(packed.bounds.min.x.into())));
        writer.put("starty", Out::Value(Value::Int(packed.bounds.min.y.into())));
    }
    write_data(writer, tiles, packed);
}

fn write_data<'a>(writer: &mut Writer<'a>, tiles: &'a TileLayer, packed: &'a PackedLayer) {
    let states_csv = writer.is_xml() || writer.output.is_fresh || (writer.keeps_form() && writer.had("encoding"));
    let (encoding, compression) = match *tiles.encoding {
        CellEncoding::Csv if states_csv => ("csv", ""),
        CellEncoding::Csv | CellEncoding::Xml => ("", ""),
        CellEncoding::Base64 => ("base64", ""),
        compressed => ("base64", compressed.word()),
    };
    let when = if encoding == "base64" { When::InJson } else { When::Changed };
    writer.computed("encoding", Name::from(encoding), Name::default(), When::Changed);
    writer.computed("compression", Name::from(compression), Name::default(), when);
    let cells = move |writer: &mut Writer<'a>, region: &'a StoredRegion| {
        let key = writer.pick(if *tiles.encoding == CellEncoding::Xml { "tile" } else { Value::TEXT }, "data");
        match region.text.as_deref().filter(|_| encoding == "base64") {
            Some(text) => writer.put(key, Out::Value(Value::Text(Cow::from(text)))),
            None => writer.put(key, Out::Cells(&tiles.grid, region.area)),
        }
    };
    if !packed.chunked {
        return packed.regions.iter().for_each(|region| cells(writer, region));
    }
    let output = writer.output;
    let chunks = Items::new(&packed.regions, move |region| {
        let mut chunk = Writer::new(output, "a chunk", &region.form);
        let (corner, size) = (region.area.min, region.area.size());
        for (key, number) in [("x", corner.x), ("y", corner.y), ("width", size.x), ("height", size.y)] {
            chunk.put(key, Out::Value(Value::Int(number.into())));
        }
        cells(&mut chunk, region);
        ("chunk", chunk.finish())
    });
    writer.put("chunks", Out::Items(chunks));
}
