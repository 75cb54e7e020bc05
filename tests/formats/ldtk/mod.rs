//! Importing LDtk projects.

mod corpus;
mod definitions;
mod peers;
mod rules;

use std::path::{Path, PathBuf};

use image::{Pixel, RgbaImage};
use playtile::automap::{apply_rules, load_rules};
use playtile::import::{ImportReport, import_project};
use playtile::map::{Map, find_tile_layer};
use playtile::project::{LoadedMap, Picture, Workspace, files};
use playtile::render::{RenderOptions, render_png};
use serde_json::Value;

use crate::ldtk_project::LdtkProject;

/// An imported project in a temporary directory.
struct ImportFixture {
    root: tempfile::TempDir,
    source: PathBuf,
    workspace: Workspace,
    report: ImportReport,
}

impl ImportFixture {
    fn new(project: &LdtkProject) -> Self {
        let root = tempfile::tempdir().unwrap();
        Self::import(project.save(&root.path().join("source")), root)
    }

    fn import(source: PathBuf, root: tempfile::TempDir) -> Self {
        let report = import_project(&source, &root.path().join("output"), &Workspace::default()).unwrap();
        Self { root, source, workspace: Workspace::default(), report }
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.root.path().join("output").join(name)
    }

    fn open_level(&self, level: &Value) -> LoadedMap {
        self.workspace.open(&self.get_path(&format!("{}.tmx", level["identifier"].as_str().unwrap()))).unwrap()
    }

    fn rerun_rules(&self, loaded: &mut LoadedMap) {
        let rules = load_rules(&self.get_path("rules.txt"), &loaded.path, &self.workspace.assets).unwrap();
        apply_rules(&mut loaded.map, &rules, None, 0).unwrap();
    }

    /// Asserts that the tile layers of `loaded` look as the tiles that `level` of `project` lists.
    #[track_caller]
    fn assert_same_picture(&self, loaded: &LoadedMap, project: &Value, level: &Value, context: &str) {
        let options = RenderOptions {
            no_smoothing: true,
            hide_object_layers: true,
            hide_image_layers: true,
            ..Default::default()
        };
        let actual = Picture::decode(&render_png(loaded, &self.workspace.assets, &options).unwrap(), None).unwrap();
        let expected = compose_level(files::parent_directory(&self.source), project, level);
        for (x, y, pixel) in expected.enumerate_pixels() {
            let expected_pixel = playtile::geometry::Color(pixel.0).premultiplied();
            let actual_pixel = actual.pixels[(y * actual.size.x as u32 + x) as usize];
            // Each translucent tile adds a rounding error.
            let is_equal = actual_pixel.iter().zip(expected_pixel).all(|(left, right)| left.abs_diff(right) <= 4);
            assert!(is_equal, "{context}: pixel ({x}, {y}) is {actual_pixel:?}, expected {expected_pixel:?}");
        }
    }
}

fn list_items(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// Draws the `autoLayerTiles` and `gridTiles` of `level`.
fn compose_level(directory: &Path, project: &Value, level: &Value) -> RgbaImage {
    let get_number = |json: &Value| json.as_i64().unwrap_or(0);
    let mut picture = RgbaImage::new(get_number(&level["pxWid"]) as u32, get_number(&level["pxHei"]) as u32);
    for layer in list_items(&level["layerInstances"]).iter().rev().filter(|layer| layer["visible"] != false) {
        let mut tilesets = list_items(&project["defs"]["tilesets"]).iter();
        let Some(tileset) = tilesets.find(|tileset| tileset["uid"] == layer["__tilesetDefUid"]) else { continue };
        let sheet =
            files::parse(&directory.join(tileset["relPath"].as_str().unwrap()), Picture::decode_straight).unwrap();
        let size = get_number(&tileset["tileGridSize"]);
        for tile in list_items(&layer["autoLayerTiles"]).iter().chain(list_items(&layer["gridTiles"])) {
            let opacity = tile["a"].as_f64().unwrap() * layer["__opacity"].as_f64().unwrap_or(1.0);
            let origin = [(0, "__pxTotalOffsetX"), (1, "__pxTotalOffsetY")]
                .map(|(axis, key)| get_number(&tile["px"][axis]) + get_number(&layer[key]));
            let (source, flip_bits) = ([0, 1].map(|axis| get_number(&tile["src"][axis])), get_number(&tile["f"]));
            for offset in (0..size * size).map(|index| [index % size, index / size]) {
                let [source_x, source_y] = [0, 1].map(|axis| {
                    (source[axis] + if flip_bits >> axis & 1 == 1 { size - 1 - offset[axis] } else { offset[axis] })
                        as u32
                });
                let [x, y] = [0, 1].map(|axis| (origin[axis] + offset[axis]) as u32);
                if let Some((target, pixel)) =
                    picture.get_pixel_mut_checked(x, y).zip(sheet.get_pixel_checked(source_x, source_y))
                {
                    target.blend(
                        &pixel.map_with_alpha(|channel| channel, |alpha| (f64::from(alpha) * opacity).round() as u8),
                    );
                }
            }
        }
    }
    picture
}

/// Returns the column, the row, the tileset, the id and the flips of each tile of the layer `name`.
fn list_tiles(map: &Map, name: &str) -> Vec<(i32, i32, String, u32, u32)> {
    let tiles = find_tile_layer(map, name).unwrap().grid().unwrap().tiles().map(|(cell, gid)| {
        let tile = map.tile(gid).unwrap();
        (cell.x, cell.y, tile.tileset.name.to_string(), tile.id, gid.flags())
    });
    tiles.collect()
}
