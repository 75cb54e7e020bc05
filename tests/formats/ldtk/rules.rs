//! Tiles and auto-layer rules.

use playtile::auto_layer::AutoLayer;
use playtile::automap::{CoveredTiles, load_rules, update_for_edit};
use playtile::geometry::ivec2;
use playtile::map::{Gid, find_tile_layer};
use playtile::project::read_map;
use serde_json::json;

use super::{ImportFixture, list_tiles};
use crate::ldtk_project::{LdtkProject, create_rule, create_tile};

const STONE_PATTERN: [i64; 9] = [0, 0, 0, 0, 1, 0, 0, 0, 0];

#[test]
fn random_rules_give_the_picture_of_ldtk_before_and_after_a_rerun_and_stay_editable() {
    for seed in 0..30 {
        let project = LdtkProject::generate(seed, 8, 1, [12, 9]);
        let fixture = ImportFixture::new(&project);
        assert_eq!(fixture.report.warnings, [""; 0], "seed {seed}");
        let level = &project.json["levels"][0];
        let mut loaded = fixture.open_level(level);
        fixture.assert_same_picture(&loaded, &project.json, level, &format!("seed {seed}"));
        assert!(loaded.map.all_layers().all(|layer| !layer.name.contains("kept")), "seed {seed}");
        fixture.rerun_rules(&mut loaded);
        fixture.assert_same_picture(&loaded, &project.json, level, &format!("seed {seed}, rerun"));
        let rule_map = read_map(&fixture.get_path("rules/Walls.tmx"), &fixture.workspace.assets).unwrap();
        assert!(AutoLayer::from_rule_map(&rule_map).is_some(), "seed {seed}");
    }
}

#[test]
fn stacked_shifted_and_translucent_tiles_keep_their_order_on_a_finer_grid() {
    let mut project = LdtkProject::generate(1, 6, 1, [6, 5]);
    // An IntGrid of half the size makes the maps' cells smaller than those of the other layers.
    let fine_layer = json!({ "uid": 6, "identifier": "Fine", "__type": "IntGrid", "gridSize": 4, "intGridValues": [{ "value": 1 }] });
    project.json["defs"]["layers"].as_array_mut().unwrap().push(fine_layer);
    let level = &mut project.json["levels"][0];
    level["pxHei"] = json!(36);
    let mut tiles =
        [create_tile(1, [8, 8], 0), create_tile(9, [8, 8], 3), create_tile(2, [11, 5], 1), create_tile(3, [8, 32], 2)];
    tiles[2]["a"] = json!(0.5);
    level["layerInstances"][1]["gridTiles"] = json!(tiles);
    level["layerInstances"][1]["__pxTotalOffsetX"] = json!(3);
    level["layerInstances"].as_array_mut().unwrap().push(json!({ "layerDefUid": 6, "__cWid": 12, "intGridCsv": [1] }));
    let fixture = ImportFixture::new(&project);
    let level = &project.json["levels"][0];
    let mut loaded = fixture.open_level(level);
    assert_eq!((loaded.map.tile_size, loaded.map.size), (ivec2(4, 4), ivec2(12, 9)));
    fixture.assert_same_picture(&loaded, &project.json, level, "imported");
    fixture.rerun_rules(&mut loaded);
    fixture.assert_same_picture(&loaded, &project.json, level, "rerun");
}

#[test]
fn mirror_images_that_overlap_their_neighbours_keep_their_order_on_layers_of_the_rules() {
    let mut rule = create_rule(100, [0, 1, 0, 0, 1, 0, 0, 0, 0], 9);
    rule["flipY"] = json!(true);
    rule["breakOnMatch"] = json!(false);
    rule["tileYOffset"] = json!(3);
    let mut project = LdtkProject::new(vec![rule]);
    project.add_level(1, &[1; 6]);
    let fixture = ImportFixture::new(&project);
    let level = &project.json["levels"][0];
    let loaded = fixture.open_level(level);
    fixture.assert_same_picture(&loaded, &project.json, level, "imported");
    assert!(loaded.map.all_layers().all(|layer| !layer.name.contains("kept")));
}

#[test]
fn a_rule_with_perlin_noise_is_named_and_its_tiles_survive_a_rerun() {
    let mut noise_rule = create_rule(100, STONE_PATTERN, 1);
    noise_rule["perlinActive"] = json!(true);
    let mut project = LdtkProject::new(vec![noise_rule, create_rule(101, STONE_PATTERN, 2)]);
    let tiles = &mut project.add_level(4, &[1; 4])["layerInstances"][2]["autoLayerTiles"];
    tiles[0] = create_tile(2, [0, 0], 0);
    tiles[0]["d"] = json!([101, 0]);
    let fixture = ImportFixture::new(&project);
    assert!(fixture.report.warnings[0].contains("group `All`, rule 1 (uid 100) uses Perlin noise"));
    let mut loaded = fixture.open_level(&project.json["levels"][0]);
    fixture.rerun_rules(&mut loaded);
    assert_eq!(Vec::from_iter(list_tiles(&loaded.map, "Walls (auto)").into_iter().map(|tile| tile.3)), [2, 1, 1, 1]);
}

#[test]
fn an_optional_group_applies_only_in_the_levels_that_enable_it() {
    let mut project = LdtkProject::new(vec![create_rule(100, STONE_PATTERN, 1)]);
    project.json["defs"]["layers"][2]["autoRuleGroups"][0]["isOptional"] = json!(true);
    project.add_level(2, &[1, 1])["layerInstances"][2]["optionalRules"] = json!([5]);
    project.add_level(2, &[1, 1]);
    let fixture = ImportFixture::new(&project);
    let tile_counts = [0, 1].map(|index| {
        let mut loaded = fixture.open_level(&project.json["levels"][index]);
        fixture.rerun_rules(&mut loaded);
        list_tiles(&loaded.map, "Walls (auto)").len()
    });
    assert_eq!(tile_counts, [2, 0]);
}

#[test]
fn erasing_a_cell_removes_the_random_tile_that_ldtk_chose_beside_it() {
    let mut flower_rule = create_rule(100, [0, 0, 0, 0, -1, 0, 0, 1, 0], 9);
    flower_rule["chance"] = json!(1e-9);
    let mut project = LdtkProject::new(vec![flower_rule]);
    project.add_level(9, &[[0; 9], [1; 9]].concat());
    let fixture = ImportFixture::new(&project);
    let loaded = fixture.open_level(&project.json["levels"][0]);
    let rules = load_rules(&fixture.get_path("rules.txt"), &loaded.path, &fixture.workspace.assets).unwrap();
    let mut map = loaded.map.clone();
    let key = *find_tile_layer(&map, "Walls").unwrap().key;
    map.layer_mut(key).unwrap().grid_mut().unwrap().set(ivec2(0, 1), Gid::EMPTY);
    update_for_edit(&mut map, &loaded.map, &rules, &mut CoveredTiles::default()).unwrap();
    assert_eq!(Vec::from_iter(list_tiles(&map, "Walls (auto)").into_iter().map(|tile| tile.0)), Vec::from_iter(2..9));
}

#[test]
fn rules_that_cannot_be_converted_are_named_and_their_tiles_are_kept() {
    let mut project = LdtkProject::generate(2, 5, 1, [6, 5]);
    project.json["defs"]["layers"][2]["__type"] = json!("AutoLayer");
    let fixture = ImportFixture::new(&project);
    assert!(fixture.report.warnings[0].contains("the rules of `All` are not converted"), "{:?}", fixture.report);
    let level = &project.json["levels"][0];
    fixture.assert_same_picture(&fixture.open_level(level), &project.json, level, "kept");
}
