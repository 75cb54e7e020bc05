//! Tiled's own test cases, and the rules of two public games.

use std::path::Path;

use playtile::automap::{RuleSet, load_rules};
use playtile::geometry::{IRect, ivec2};
use playtile::map::{Layer, Map};
use playtile::project::{AssetCache, files, read_map};
use serde_json::Value;

use super::get_automapped;
use super::live::LiveMap;
use super::rule_maps::format_cells;
use crate::support::shared;

const CASES: &str = "corpus/tiled/tests/automapping";

fn load_case(map_path: &Path, rules_path: &Path) -> (Map, RuleSet) {
    let assets = AssetCache::default();
    (read_map(map_path, &assets).unwrap(), load_rules(rules_path, map_path, &assets).unwrap())
}

fn load_named_case(name: &str) -> (Map, RuleSet) {
    let directory = shared(CASES).join(name);
    load_case(&directory.join("map.tmx"), &directory.join("rules.txt"))
}

/// Returns `IMAGE:TILE_ID:FLIP_BITS` for each cell in `area`, or an empty string for an empty one.
fn list_cells(map: &Map, layer: &Layer, area: IRect) -> Vec<String> {
    let format_cell = |cell| {
        let tile = map.tile(layer.grid()?.get(cell))?;
        Some(format!(
            "{}:{}:{}",
            files::name(Path::new(&tile.tileset.image.as_ref()?.source)),
            tile.id,
            tile.gid.0 >> 28
        ))
    };
    area.cells().map(|cell| format_cell(cell).unwrap_or_default()).collect()
}

/// Returns the cells of the layer `auto` for 200 seeds.
fn sample_cells(name: &str) -> Vec<char> {
    let (map, rules) = load_named_case(name);
    let maps = (0..200).map(|seed| get_automapped(&map, &rules, seed));
    maps.flat_map(|map| Vec::from_iter(format_cells(&map, "auto").replace('/', "").chars())).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn each_case_of_tiled_gives_its_result() {
    let directories =
        Vec::from_iter(files::list(&shared(CASES)).into_iter().filter(|it| it.join("map-result.tmx").exists()));
    assert_eq!(directories.len(), 14);
    for directory in directories {
        let (map, rules) = load_named_case(&files::name(&directory));
        let maps = [
            get_automapped(&map, &rules, 0),
            read_map(&directory.join("map-result.tmx"), &AssetCache::default()).unwrap(),
        ];
        let area = maps[0].cell_bounds().union(maps[1].cell_bounds());
        let [actual, expected] = maps.each_ref().map(|map| {
            let layers = map.all_layers().map(|layer| (layer.name.clone(), list_cells(map, layer, area)));
            (map.tilesets.len(), Vec::from_iter(layers))
        });
        assert_eq!(actual, expected, "{}", directory.display());
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_rules_of_two_games_give_the_cells_that_tiled_does() {
    for name in ["sewers", "source-of-tales"] {
        let expected: Value =
            serde_json::from_slice(&files::read(&shared(&format!("expected/automap/{name}.json"))).unwrap()).unwrap();
        let [map_path, rules_path] = ["map", "rules"].map(|key| shared("corpus").join(expected[key].as_str().unwrap()));
        let (map, rules) = load_case(&map_path, &rules_path);
        let map = get_automapped(&map, &rules, 0);
        let layers = Vec::from_iter(map.all_layers().filter(|layer| layer.grid().is_some()));
        assert_eq!(layers.len(), expected["layers"].as_object().unwrap().len());
        for layer in layers {
            let expected_layer = &expected["layers"][layer.name.as_str()];
            for (index, cell) in list_cells(&map, layer, map.cell_bounds()).into_iter().map(Value::from).enumerate() {
                let expected_cell = &expected_layer["cells"][index];
                let is_random_value =
                    expected_cell.is_null() && expected_layer["random_values"].as_array().unwrap().contains(&cell);
                assert!(cell == *expected_cell || is_random_value, "{name}, {}, cell {index}: {cell}", layer.name);
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn drawing_with_the_rules_of_source_of_tales_equals_applying_them_afterwards() {
    let directory = shared("corpus/source-of-tales");
    let (input, rules) = load_case(&directory.join("automapping/testmap.tmx"), &directory.join("maps/rules.txt"));
    let mut live = LiveMap::new(get_automapped(&input, &rules, 0), &rules);
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..150 {
        live.draw_cell("set", ivec2(rng.i32(0..32), rng.i32(0..32)), rng.u32(..6));
    }
    let expected = get_automapped(&Map { layers: live.map.layers[..1].to_vec(), ..input }, &rules, 0);
    for layer in &live.map.layers {
        assert_eq!(format_cells(&live.map, &layer.name), format_cells(&expected, &layer.name), "{}", layer.name);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn while_drawing_a_later_rule_map_covers_the_output_of_an_earlier_one() {
    let (map, rules) = load_named_case("grow-region-while-drawing");
    let mut live = LiveMap::new(map, &rules);
    live.draw_cell("set", ivec2(1, 1), 2);
    assert_eq!(format_cells(&live.map, "set"), ".3./.3./.5./.4./...");
    live.draw_cell("set", ivec2(0, 1), 3);
    live.draw_cell("set", ivec2(0, 2), 3);
    assert_eq!(format_cells(&live.map, "set"), ".3./53./55./54./...");
}

#[test]
#[ignore = "needs ../shared"]
fn output_indices_are_chosen_by_their_weights() {
    let cells = sample_cells("output-probability");
    let counts = count_symbols(&cells);
    assert_eq!(counts.len(), 2, "{counts:?}");
    assert!((2.7..3.3).contains(&(counts[1] as f64 / counts[0] as f64)), "{counts:?}");
}

#[test]
#[ignore = "needs ../shared"]
fn rules_apply_with_their_probabilities() {
    let cells = sample_cells("rule-probability");
    let shares = Vec::from_iter(count_symbols(&cells).into_iter().map(|count| count as f64 / cells.len() as f64));
    assert_eq!(shares.len(), 3);
    // Each rule overwrites the earlier ones.
    for (share, expected) in shares.iter().zip([0.1, 0.25 * 0.9, 0.75 * 0.9]) {
        assert!((share - expected).abs() < 0.02, "{shares:?}");
    }
}

/// Returns how often each distinct symbol occurs, in ascending order.
fn count_symbols(cells: &[char]) -> Vec<usize> {
    let mut cells = cells.to_vec();
    cells.sort_unstable();
    let mut counts = Vec::from_iter(cells.chunk_by(PartialEq::eq).map(<[char]>::len));
    counts.sort_unstable();
    counts
}

#[test]
#[ignore = "needs ../shared"]
fn a_rules_file_that_includes_itself_is_refused() {
    let directory = shared(CASES).join("rules-file-recursive");
    let error =
        load_rules(&directory.join("rules.txt"), &directory.join("map.tmx"), &AssetCache::default()).unwrap_err();
    assert!(error.to_string().contains("cycle"), "{error}");
}

#[test]
#[ignore = "needs ../shared"]
fn a_map_that_is_its_own_rule_map_is_not_overwritten() {
    let directory = tempfile::tempdir().unwrap();
    crate::support::copy_directory(&shared(CASES), directory.path());
    let path = directory.path().join("rules-file-references-work-map/map.tmx");
    let (_, errors) = crate::support::exits_with(2, crate::support::playtile().arg("automap").arg(&path));
    assert!(errors.contains("it is one of the rule maps"), "{errors}");
    let (map, rules) = load_named_case("rules-file-references-work-map");
    assert_eq!(rules.rule_maps[0].source.layers, map.layers);
}
