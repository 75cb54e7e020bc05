//! Compares exports with those of Tiled 1.12, whose launcher is in the directory `PLAYTILE_PEERS`.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use playtile::map::{Gid, Layer, Map, Object, Properties, Property, PropertyValue};
use playtile::project::{Workspace, export_mark, files};
use rayon::prelude::*;

use super::random_project::generate_project;
use super::{export_map, list_complete_corpus_maps, read_tree};
use crate::support::{copy_directory, shared};

const RANDOM_PROJECT_COUNT: u64 = 100;

/// The comparable values of a map, by their paths within it.
#[derive(Default)]
struct MapSummary {
    values: BTreeMap<String, String>,
    /// TMX exports omit unset colors, because the `tiled` crate rejects them.
    skips_unset_colors: bool,
    /// Without a project, Tiled drops the names of custom types, and an export keeps them.
    skips_custom_types: bool,
}

impl MapSummary {
    fn add_values(&mut self, path: &str, properties: &[Property]) {
        let is_skipped = |property: &&Property| self.skips_unset_colors && property.value == PropertyValue::Color(None);
        let properties: Vec<_> = properties.iter().filter(|property| !is_skipped(property)).collect();
        for (index, Property { name, value, custom_type, .. }) in properties.into_iter().enumerate() {
            let path = if name.is_empty() { format!("{path}[{index}]") } else { format!("{path}.{name}") };
            let custom_type = if self.skips_custom_types { "" } else { custom_type };
            // Tiled 1.12.1 writes this name for an integer enum member that it has read from JSON.
            let type_name = value.type_name().replace("qlonglong", "int");
            self.values.insert(path.clone(), format!("{type_name} {custom_type} {:?}", value.to_text()));
            self.add_values(&path, value.children());
        }
    }

    fn add_owner(&mut self, path: &str, class: &str, properties: &Properties) {
        if !class.is_empty() {
            self.values.insert(format!("{path} class"), class.into());
        }
        self.add_values(path, &properties.0);
    }

    fn add_layer(&mut self, path: &str, layer: &Layer, map: &Map) {
        self.add_owner(path, &layer.class, &layer.properties);
        if let Some(grid) = layer.grid() {
            let mut hasher = std::hash::DefaultHasher::new();
            for (cell, gid) in grid.tiles() {
                (cell, identify_tile(map, gid)).hash(&mut hasher);
            }
            self.values.insert(format!("{path} cells"), hasher.finish().to_string());
        }
        for (index, object) in layer.objects().iter().enumerate() {
            let path = format!("{path} object {index}");
            let Object { name, gid, position, size, rotation, opacity, visible, shape, .. } = &**object;
            let tile = identify_tile(map, *gid);
            // Tiled writes six significant digits to TMX.
            let numbers = [position.x, position.y, size.x, size.y, *rotation, *opacity]
                .map(|number| format!("{:.3e}", number as f32 + 0.0));
            let shape = (std::mem::discriminant(shape), shape.points().map(Vec::len));
            self.values.insert(path.clone(), format!("{name:?} {tile:?} {numbers:?} {visible} {shape:?}"));
            self.add_owner(&path, &object.class, &object.properties);
        }
    }

    fn read(path: &Path, has_project: bool) -> Self {
        let map = playtile::format::read_map(&std::fs::read(path).unwrap()).unwrap();
        let mut summary = Self {
            skips_unset_colors: files::extension(path) == "tmx",
            skips_custom_types: !has_project,
            ..Self::default()
        };
        summary.values.insert("geometry".into(), format!("{:?}", (map.orientation, map.skew, map.tile_size)));
        summary.add_owner("map", &map.class, &map.properties);
        for (index, layer) in map.all_layers().enumerate() {
            summary.add_layer(&format!("layer {index}"), layer, &map);
        }
        for (index, tileset) in map.tilesets.iter().map(|slot| &slot.tileset).enumerate() {
            let path = format!("tileset {index}");
            summary.add_owner(&path, &tileset.class, &tileset.properties);
            for tile in tileset.tiles.iter() {
                let path = format!("{path} tile {}", tile.id);
                summary.add_owner(&path, &tile.class, &tile.properties);
                if let Some(layer) = &tile.collision {
                    summary.add_layer(&format!("{path} collision"), layer, &map);
                }
            }
            for set in &tileset.wang_sets {
                let path = format!("{path} Wang set {}", set.name);
                summary.add_owner(&path, &set.class, &set.properties);
                for color in &set.colors {
                    summary.add_owner(&format!("{path} color {}", color.name), &color.class, &color.properties);
                }
            }
        }
        summary
    }
}

/// Returns the tileset name, id and flags of a tile, which do not depend on the first GIDs. Exports omit hex rotation.
fn identify_tile(map: &Map, gid: Gid) -> Option<(&str, u32, u32)> {
    map.tile(gid).map(|tile| (tile.tileset.name.as_str(), tile.id, gid.flags() & !Gid::TURN_120))
}

fn find_tiled_project(map: &Path) -> Option<PathBuf> {
    let mut entries = map.ancestors().skip(1).flat_map(files::list);
    entries.find(|path| files::extension(path) == "tiled-project")
}

/// Exports `map` with Tiled, and returns whether Tiled could read it.
fn export_with_tiled(map: &Path, project: Option<&Path>, format: &str, output: &Path) -> bool {
    let peers = std::env::var_os("PLAYTILE_PEERS").expect("PLAYTILE_PEERS must name the directory of Tiled 1.12");
    let mut command = Command::new(Path::new(&peers).join("tiled"));
    if let Some(project) = project {
        command.arg("--project").arg(project);
    }
    command.args(["--resolve-types-and-properties", "--detach-templates", "--embed-tilesets", "--export-map", format]);
    std::fs::create_dir_all(files::parent_directory(output)).unwrap();
    command.arg(map).arg(output).output().unwrap().status.success()
}

/// Returns the differences between Tiled's exports of `map` and ours, or `None` if Tiled cannot read it or it uses
/// Tiled's internal tiles.
fn compare_exports(map: &Path, directory: &Path) -> Option<Vec<String>> {
    let workspace = Workspace::default();
    let loaded = workspace.open(map).unwrap();
    let project = find_tiled_project(map);
    let kinds = loaded.project.rules.all_kinds().filter(|_| workspace.has_opted_in(&loaded));
    let field_suffixes: Vec<_> =
        kinds.flat_map(|matched| matched.kind.fields.keys()).map(|name| format!(".{name}")).collect();
    let mut differences = Vec::new();
    for format in ["json", "tmx"] {
        let [expected_path, actual_path] =
            ["expected", "actual"].map(|name| directory.join(format!("{name}.{format}")));
        export_with_tiled(map, project.as_deref(), format, &expected_path).then_some(())?;
        let (_, warnings) = export_map(&workspace, format, map, &actual_path);
        if warnings.concat().contains("exist only inside Tiled") {
            return None;
        }
        let [expected, actual] =
            [expected_path, actual_path].map(|path| MapSummary::read(&path, project.is_some()).values);
        // Exports add kind defaults, and the class defaults in list items, which Tiled adds only since 1.12.2.
        let is_added_default = |key: &str| {
            let is_in_list_item = key.contains("].");
            !expected.contains_key(key)
                && (is_in_list_item || field_suffixes.iter().any(|suffix| key.ends_with(suffix)))
        };
        // Without a project, Tiled turns class values or their members into empty strings.
        let class_values = actual.iter().filter(|(_, value)| project.is_none() && value.starts_with("class "));
        let undeclared_keys: Vec<_> = class_values.map(|(key, _)| key.as_str()).collect();
        let is_exempt =
            |key: &str| is_added_default(key) || undeclared_keys.iter().any(|prefix| key.starts_with(prefix));
        let mut keys = expected.keys().chain(actual.keys());
        if let Some(key) = keys.find(|key| expected.get(*key) != actual.get(*key) && !is_exempt(key)) {
            differences.push(format!("{format}: {key}: {:?}, expected {:?}", actual.get(key), expected.get(key)));
        }
    }
    export_with_tiled(map, project.as_deref(), "csv", &directory.join("expected/map.csv")).then_some(())?;
    let (_, warnings) = export_map(&workspace, "tiled-csv", map, &directory.join("actual/map.csv"));
    // Tiled writes layers with equal names to the same file.
    if warnings.concat().contains("is another table") {
        return Some(differences);
    }
    let [expected, mut actual] = ["expected", "actual"].map(|name| read_tree(&directory.join(name)));
    actual.remove(Path::new(export_mark::MANIFEST));
    // Tiled does not quote a tile name that contains a comma.
    for bytes in actual.values_mut() {
        bytes.retain(|byte| *byte != b'"');
    }
    if let Some(name) = expected.keys().chain(actual.keys()).find(|name| expected.get(*name) != actual.get(*name)) {
        differences.push(format!("tiled-csv: {} differs", name.display()));
    }
    Some(differences)
}

fn assert_no_differences(results: Vec<(String, Option<Vec<String>>)>) {
    let compared: Vec<_> =
        results.iter().filter_map(|(name, differences)| Some((name, differences.as_ref()?))).collect();
    let failures: Vec<_> = compared
        .iter()
        .filter(|(_, differences)| !differences.is_empty())
        .map(|failure| format!("{failure:?}"))
        .collect();
    println!("compared {} of {} maps; {} differ", compared.len(), results.len(), failures.len());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(compared.len() * 10 > results.len() * 9, "too few maps were compared");
}

#[test]
#[ignore = "needs Tiled 1.12"]
fn exports_of_random_projects_equal_tileds() {
    let compare_seed = |seed: u64| {
        let fixture = generate_project(seed);
        let mut map = "maps/map.tmx";
        if seed % 2 == 1 {
            fixture.run(0, "convert maps/map.tmx maps/map.tmj");
            map = "maps/map.tmj";
        }
        (format!("seed {seed}"), compare_exports(&fixture.path(map), &fixture.path("out")))
    };
    assert_no_differences((0..RANDOM_PROJECT_COUNT).into_par_iter().map(compare_seed).collect());
}

#[test]
#[ignore = "needs ../shared and Tiled 1.12"]
fn exports_of_the_corpus_equal_tileds() {
    let directory = tempfile::tempdir().unwrap();
    copy_directory(&shared("corpus"), &directory.path().join("corpus"));
    let compare_map = |(index, map): (usize, &PathBuf)| {
        let relative_path = map.strip_prefix(shared(".")).unwrap();
        let differences =
            compare_exports(&directory.path().join(relative_path), &directory.path().join(format!("out/{index}")));
        (relative_path.display().to_string(), differences)
    };
    assert_no_differences(list_complete_corpus_maps().par_iter().enumerate().map(compare_map).collect());
}
