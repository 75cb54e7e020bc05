//! Loads exports in Phaser and in Excalibur's Tiled plugin, and compares the tile that each resolves for each cell.

use std::path::{Path, PathBuf};
use std::process::Command;

use playtile::map::{Layer, Map};
use playtile::project::starter::STARTERS;
use playtile::project::{Workspace, files, find_maps};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{export_map, list_complete_corpus_maps};
use crate::support::{copy_directory, exits_with, in_tree};

const CASE_MAPS: [&str; 8] = [
    "grown-tileset-overlap/map.tmx",
    "list-default-item-type/map.tmx",
    "missing-ids-in-export/m.tmx",
    "phaser-empty-collection/map.tmx",
    "phaser-margin/map.tmx",
    "phaser-stray-tile/map.tmx",
    "phaser-subrect/map.tmx",
    "sheet-widened/map.tmx",
];

struct ExportedMap {
    source: PathBuf,
    expectation_file: PathBuf,
    warnings: String,
    /// Whether a warning may concern a group or a tile object, which `compare.js` does not examine.
    has_uncompared_parts: bool,
}

/// Describes the tiles of the source `map` as Playtile draws them, in the format that `compare.js` reads.
fn describe_tiles(map: &Map, workspace: &Workspace, exported_path: &Path) -> Value {
    let mut tiles = serde_json::Map::new();
    let mut layers = Vec::new();
    for grid in map.all_layers().filter_map(Layer::grid) {
        let mut cells = Vec::new();
        for (cell, gid) in grid.tiles() {
            let description = tiles.entry(gid.number().to_string()).or_insert_with(|| {
                let Some(tile) = map.tile(gid) else { return Value::Null };
                let Some(area) = workspace.assets.art(tile.tileset).pixels(tile.id).map(|pixels| pixels.area) else {
                    return Value::Null;
                };
                let image = tile.tile().and_then(|tile| tile.image.as_ref()).or(tile.tileset.image.as_ref()).unwrap();
                // Embedded and built-in images get new paths.
                let path = Some(files::resolve(&tile.tileset.directory, &image.source)).filter(|path| path.is_file());
                json!({ "image": path, "rectangle": [area.min.x, area.min.y, area.size().x, area.size().y] })
            });
            if !description.is_null() {
                cells.push(json!([cell.x, cell.y, gid.number()]));
            }
        }
        layers.push(cells);
    }
    json!({ "path": exported_path, "layers": layers, "tiles": tiles, "objectCount": map.objects().count() })
}

fn export_with_expectation(source: &Path, format: &str, directory: &Path) -> ExportedMap {
    let workspace = Workspace::default();
    let (path, warnings) = export_map(&workspace, format, source, &directory.join(format!("map.{format}")));
    let map = workspace.open(source).unwrap().map;
    let has_uncompared_parts = map.layers.iter().any(|layer| !layer.children().is_empty())
        || map.objects().any(|object| map.tile_of(object).is_some());
    let expectation = describe_tiles(&map, &workspace, &path);
    let expectation_file = directory.join("expected.json");
    std::fs::write(&expectation_file, expectation.to_string()).unwrap();
    ExportedMap { source: source.into(), expectation_file, warnings: warnings.concat(), has_uncompared_parts }
}

/// Returns the maps that `loader` loads incorrectly without a warning, or correctly in spite of one.
fn list_failures(loader: &str, maps: &[ExportedMap], directory: &Path) -> Vec<String> {
    let mut command = Command::new("node");
    command.args(["compare.js", loader]).args(maps.iter().map(|map| &map.expectation_file)).current_dir(directory);
    let (output, _) = exits_with(0, &mut command);
    let differences: Vec<Option<String>> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(differences.len(), maps.len());
    let mut failures = Vec::new();
    for (map, difference) in maps.iter().zip(&differences) {
        // Phaser resolves the tiles of an oblique map, and only positions them incorrectly.
        let has_warning = map.warnings.replace("[phaser-orientation]", "").contains(&format!("[{loader}-"));
        match (difference, has_warning) {
            (Some(difference), false) => failures.push(format!("{loader}: {}: {difference}", map.source.display())),
            (None, true) if !map.has_uncompared_parts => {
                failures.push(format!("{loader}: {}: false warning {}", map.source.display(), map.warnings))
            }
            _ => {}
        }
    }
    let equal_count = differences.iter().filter(|difference| difference.is_none()).count();
    println!("{loader}: {equal_count} of {} maps load with equal tiles", maps.len());
    failures
}

#[test]
#[ignore = "needs ../shared, Node.js and npm"]
fn phaser_and_excalibur_resolve_every_tile_or_the_export_warns() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    copy_directory(&in_tree("tests/game/exports/loaders"), directory);
    let install_arguments = ["install", "--ignore-scripts", "--no-audit", "--no-package-lock", "--engine-strict"];
    exits_with(0, Command::new("npm").args(install_arguments).current_dir(directory));

    let mut sources = list_complete_corpus_maps();
    sources
        .extend(STARTERS.iter().flat_map(|starter| find_maps(files::parent_directory(&starter.first_map())).unwrap()));
    sources.extend(CASE_MAPS.map(|name| in_tree("tests/cases").join(name)));
    let export = |(index, source): (usize, &PathBuf)| {
        export_with_expectation(source, "json", &directory.join(index.to_string()))
    };
    let maps: Vec<_> = sources.par_iter().enumerate().map(export).collect();
    let mut failures: Vec<_> =
        ["phaser", "excalibur"].par_iter().flat_map(|loader| list_failures(loader, &maps, directory)).collect();

    // Excalibur validates only TMX against its schema, which requires the ids.
    let without_ids = in_tree("tests/cases/missing-ids-in-export/m.tmx");
    let tmx_export = export_with_expectation(&without_ids, "tmx", &directory.join("tmx"));
    failures.extend(list_failures("excalibur", &[tmx_export], directory));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
