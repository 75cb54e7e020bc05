//! The six large maps that timings are taken on. Another seed gives other content of the same kind.
//!
//! They are written here as plain text, so that what is timed does not depend on Playtile's own writer.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use base64::Engine;
use fastrand::Rng;
use rayon::prelude::*;

const TILE: u32 = 16;
const COLUMNS: u32 = 16;
/// The share of cells in use, bottom layer first.
const FILL: [f64; 4] = [1.0, 0.45, 0.15, 0.03];

/// One of the maps.
#[derive(Clone, Copy)]
pub struct BigMap {
    /// Its file name without the extension.
    pub name: &'static str,
    /// Cells along each side.
    pub side: u32,
    /// Objects on its one object layer.
    pub objects: u32,
    storage: Storage,
}

#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Csv,
    Array,
    Zlib,
}

/// All of them.
pub const BIG_MAPS: [BigMap; 6] = [
    BigMap { name: "small-csv", side: 64, objects: 50, storage: Storage::Csv },
    BigMap { name: "medium-csv", side: 256, objects: 2_000, storage: Storage::Csv },
    BigMap { name: "large-csv", side: 1024, objects: 10_000, storage: Storage::Csv },
    BigMap { name: "large-array", side: 1024, objects: 10_000, storage: Storage::Array },
    BigMap { name: "huge-zlib", side: 4096, objects: 10_000, storage: Storage::Zlib },
    BigMap { name: "crowd-zlib", side: 512, objects: 100_000, storage: Storage::Zlib },
];

struct Thing {
    id: u32,
    class: &'static str,
    x: u32,
    y: u32,
    rank: u32,
}

/// The path of the map called `name`. It is written with its tile image the first time that it is asked for.
pub fn big_map(name: &str, seed: u64) -> PathBuf {
    let map = BIG_MAPS.iter().find(|map| map.name == name).unwrap_or_else(|| panic!("there is no map {name}"));
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("big-maps-{seed}"));
    let path = directory.join(name).with_extension(if map.storage == Storage::Array { "tmj" } else { "tmx" });
    if !path.exists() {
        std::fs::create_dir_all(&directory).unwrap();
        tile_image(&mut Rng::with_seed(seed)).save(directory.join("tiles.png")).unwrap();
        playtile::project::files::write(&path, map.text(seed).as_bytes()).unwrap();
    }
    path
}

/// A sheet of 256 tiles: the first half opaque, the second with transparent corners.
fn tile_image(rng: &mut Rng) -> image::RgbaImage {
    let colors: Vec<[u8; 3]> = (0..COLUMNS * COLUMNS).map(|_| [(); 3].map(|()| rng.u8(40..216))).collect();
    image::RgbaImage::from_fn(TILE * COLUMNS, TILE * COLUMNS, |x, y| {
        let (tile, shade) = (y / TILE * COLUMNS + x / TILE, [-24, 0, 0, 24][rng.usize(..4)]);
        let from_center = [x, y].map(|at| (f64::from(at % TILE) - 7.5).powi(2));
        let is_hole = tile >= 128 && from_center[0] + from_center[1] > 40.0;
        let [r, g, b] = colors[tile as usize].map(|channel| channel.wrapping_add_signed(shade));
        image::Rgba([r, g, b, if is_hole { 0 } else { 255 }])
    })
}

/// Runs of related tiles, each row partly carried over from the one above.
fn layer_cells(side: usize, depth: usize, rng: &mut Rng) -> Vec<u32> {
    let first = if depth == 0 { 1 } else { 129 };
    let (mut cells, mut row) = (Vec::with_capacity(side * side), vec![0; side]);
    for y in 0..side {
        let mut x = 0;
        while x < side {
            let run = rng.usize(4..=48).min(side - x);
            if y == 0 || rng.f64() < 0.3 {
                let base = (first + rng.u32(..124)) | u32::from(rng.f64() < 0.05) << 31;
                let is_used = rng.f64() < FILL[depth];
                row[x..x + run].fill_with(|| if is_used { base + rng.u32(..6).saturating_sub(2) } else { 0 });
            }
            x += run;
        }
        cells.extend(&row);
    }
    cells
}

fn joined(cells: &[u32], separator: &str) -> String {
    cells.iter().map(u32::to_string).collect::<Vec<_>>().join(separator)
}

impl BigMap {
    fn text(self, seed: u64) -> String {
        let mut rng = Rng::with_seed(seed << 32 | u64::from(self.side));
        let seeds = FILL.map(|_| rng.u64(..));
        let layer =
            |(depth, &seed)| self.layer(depth + 1, &layer_cells(self.side as usize, depth, &mut Rng::with_seed(seed)));
        let layers: String = seeds.par_iter().enumerate().map(layer).collect();
        let things = (1..=self.objects).map(|id| Thing {
            id,
            class: ["walker", "coin", "shell"][rng.usize(..3)],
            x: rng.u32(..self.side * TILE - TILE),
            y: rng.u32(..self.side * TILE - TILE),
            rank: rng.u32(..100),
        });
        if self.storage == Storage::Array { self.as_tmj(&layers, things) } else { self.as_tmx(&layers, things) }
    }

    fn layer(self, id: usize, cells: &[u32]) -> String {
        let side = self.side;
        let data = match self.storage {
            Storage::Array => {
                let data = joined(cells, ", ");
                return format!(
                    "{{\"data\": [{data}], \"height\": {side}, \"id\": {id}, \"name\": \"layer {id}\", \"opacity\": 1, \
                     \"type\": \"tilelayer\", \"visible\": true, \"width\": {side}, \"x\": 0, \"y\": 0}}, "
                );
            }
            Storage::Csv => {
                let rows: Vec<_> = cells.chunks(side as usize).map(|row| joined(row, ",")).collect();
                format!("<data encoding=\"csv\">\n{}\n</data>", rows.join(",\n"))
            }
            Storage::Zlib => {
                let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
                packer.write_all(&cells.iter().flat_map(|cell| cell.to_le_bytes()).collect::<Vec<_>>()).unwrap();
                let text = base64::prelude::BASE64_STANDARD.encode(packer.finish().unwrap());
                format!("<data encoding=\"base64\" compression=\"zlib\">\n   {text}\n  </data>")
            }
        };
        format!(" <layer id=\"{id}\" name=\"layer {id}\" width=\"{side}\" height=\"{side}\">\n  {data}\n </layer>\n")
    }

    fn as_tmx(self, layers: &str, things: impl Iterator<Item = Thing>) -> String {
        let (side, next) = (self.side, self.objects + 1);
        let mut text = format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.8" tiledversion="1.8.2" orientation="orthogonal" renderorder="right-down" width="{side}" height="{side}" tilewidth="16" tileheight="16" infinite="0" nextlayerid="6" nextobjectid="{next}">
 <tileset firstgid="1" name="tiles" tilewidth="16" tileheight="16" tilecount="256" columns="16">
  <image source="tiles.png" width="256" height="256"/>
 </tileset>
{layers} <objectgroup id="5" name="things">
"#
        );
        for Thing { id, class, x, y, rank } in things {
            let number = id - 1;
            _ = writeln!(
                text,
                r#"  <object id="{id}" name="thing {number}" type="{class}" x="{x}" y="{y}" width="16" height="16">
   <properties>
    <property name="rank" type="int" value="{rank}"/>
   </properties>
  </object>"#
            );
        }
        text + " </objectgroup>\n</map>\n"
    }

    fn as_tmj(self, layers: &str, things: impl Iterator<Item = Thing>) -> String {
        let objects = things.map(|Thing { id, class, x, y, rank }| {
            format!(
                "{{\"height\": 16, \"id\": {id}, \"name\": \"thing {}\", \"properties\": [{{\"name\": \"rank\", \
                 \"type\": \"int\", \"value\": {rank}}}], \"rotation\": 0, \"type\": \"{class}\", \"visible\": true, \
                 \"width\": 16, \"x\": {x}, \"y\": {y}}}",
                id - 1
            )
        });
        let (side, next, objects) = (self.side, self.objects + 1, objects.collect::<Vec<_>>().join(", "));
        format!(
            "{{\"height\": {side}, \"infinite\": false, \"layers\": [{layers}{{\"draworder\": \"topdown\", \"id\": 5, \
             \"name\": \"things\", \"objects\": [{objects}], \"opacity\": 1, \"type\": \"objectgroup\", \
             \"visible\": true, \"x\": 0, \"y\": 0}}], \"nextlayerid\": 6, \"nextobjectid\": {next}, \
             \"orientation\": \"orthogonal\", \"renderorder\": \"right-down\", \"tiledversion\": \"1.8.2\", \
             \"tileheight\": 16, \"tilesets\": [{{\"columns\": 16, \"firstgid\": 1, \"image\": \"tiles.png\", \
             \"imageheight\": 256, \"imagewidth\": 256, \"margin\": 0, \"name\": \"tiles\", \"spacing\": 0, \
             \"tilecount\": 256, \"tileheight\": 16, \"tilewidth\": 16}}], \"tilewidth\": 16, \"type\": \"map\", \
             \"version\": \"1.8\", \"width\": {side}}}"
        )
    }
}
