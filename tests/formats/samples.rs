//! Small files for the tests, and short ways to read and write them.

use std::path::{Path, PathBuf};

use playtile::format::{self, Written};
use playtile::map::{CustomTypes, Map, Object, Syntax};
use playtile::project::{self, AssetCache};
use tempfile::TempDir;

use crate::support::{copy_directory, in_tree, tiled};

pub const SYNTAXES: [(Syntax, &str); 2] = [(Syntax::Xml, "tmx"), (Syntax::Json, "tmj")];

/// Four tiles of 4×4 pixels, from `tiles.png`.
pub const SHEET: &str = r#"<tileset firstgid="1" name="t" tilewidth="4" tileheight="4" tilecount="4" columns="2">
<image source="tiles.png" width="8" height="8"/></tileset>"#;

/// A TMX map of 2×2 cells of 4×4 pixels. `attributes` replace those of the same name.
pub fn tmx_with(attributes: &str, body: &str) -> String {
    let usual =
        [("orientation", "orthogonal"), ("width", "2"), ("height", "2"), ("tilewidth", "4"), ("tileheight", "4")];
    let kept = usual.iter().filter(|(key, _)| !format!(" {attributes}").contains(&format!(" {key}=")));
    let kept: String = kept.map(|(key, value)| format!("{key}=\"{value}\" ")).collect();
    format!("<map version=\"1.10\" {kept}{attributes}>\n{body}\n</map>\n")
}

pub fn tmx(body: &str) -> String {
    tmx_with("", body)
}

/// The same map as TMJ, with more keys.
pub fn tmj(keys: &str) -> String {
    format!(r#"{{"type":"map","orientation":"orthogonal","width":2,"height":2,"tilewidth":4,"tileheight":4,{keys}}}"#)
}

/// A tile layer of the map's size.
pub fn csv_layer(attributes: &str, cells: &str) -> String {
    format!("<layer {attributes}><data encoding=\"csv\">{cells}</data></layer>")
}

pub fn parse(text: &str) -> Map {
    format::read_map(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub fn write(map: &Map, syntax: Syntax) -> Written {
    format::write_map(map, syntax, &CustomTypes::default()).unwrap()
}

pub fn text(map: &Map, syntax: Syntax) -> String {
    String::from_utf8(write(map, syntax).bytes).unwrap()
}

/// The map with explicit sizes on its tile objects, which conversion to JSON adds.
pub fn resolve_tile_object_sizes(map: &Map) -> Map {
    let get_size =
        |object: &Object| map.tile_of(object).map_or(object.size, |tile| tile.resolve_object_size(object.size));
    let mut resolved = map.clone();
    resolved.edit_objects(|object| get_size(object) != object.size, |object| object.size = get_size(object));
    resolved
}

/// Reads a map and checks that it means the same after a save in either syntax, and that saving is stable.
pub fn survives(source: &str) -> Map {
    let map = parse(source);
    for (syntax, _) in SYNTAXES {
        let saved = text(&map, syntax);
        assert_eq!(resolve_tile_object_sizes(&parse(&saved)), resolve_tile_object_sizes(&map), "{saved}");
        assert_eq!(text(&parse(&saved), syntax), saved);
    }
    map
}

pub fn objects(map: &Map) -> Vec<&Object> {
    map.objects().map(|object| &**object).collect()
}

/// Fails with the first lines in which two long texts differ.
#[track_caller]
pub fn assert_same_text(got: &str, wanted: &str, context: &str) {
    assert!(got == wanted, "{context}\n{}", first_difference(got, wanted));
}

pub fn first_difference(got: &str, wanted: &str) -> String {
    let same = got.lines().zip(wanted.lines()).take_while(|(a, b)| a == b).count();
    let around = |text: &str| {
        let lines = text.lines().skip(same.saturating_sub(4)).take(8);
        lines.map(|line| format!("{:.200}\n", line.trim())).collect::<String>()
    };
    format!("at line {}, got:\n{}wanted:\n{}", same + 1, around(got), around(wanted))
}

/// The colour of a pixel of `tiles.png`, which tells where it came from.
pub fn sheet_pixel(x: u32, y: u32) -> [u8; 4] {
    [x as u8 * 30, y as u8 * 30, 200, 255]
}

/// A temporary folder with the fixtures and `tiles.png`.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        copy_directory(&in_tree("tests/formats/fixtures"), directory.0.path());
        directory.image("tiles.png", 8, 8);
        directory
    }

    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub fn image(&self, name: &str, width: u32, height: u32) -> PathBuf {
        let image = image::RgbaImage::from_fn(width, height, |x, y| image::Rgba(sheet_pixel(x % 8, y % 8)));
        image.save(self.path(name)).unwrap();
        self.path(name)
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Reads a map with its tilesets and templates.
    pub fn map(&self, name: &str) -> Map {
        project::read_map(&self.path(name), &AssetCache::default()).unwrap()
    }

    /// Saves a map, and returns the notes.
    pub fn save(&self, map: &Map, name: &str) -> Vec<String> {
        project::save_map_as(map, &self.path(name), &AssetCache::default()).unwrap()
    }
}

/// Has Tiled read a map and write it as JSON.
pub fn export_with_tiled(flags: &[&str], map: &Path, to: &Path) -> Result<(), String> {
    let output =
        tiled("tiled").args(flags).args(["--export-map", "json"]).args([map, to]).output().expect("Tiled is needed");
    output.status.success().then_some(()).ok_or_else(|| String::from_utf8_lossy(&output.stderr).into())
}
