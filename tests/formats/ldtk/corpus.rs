//! LDtk's own sample projects.

use playtile::auto_layer::AutoLayer;
use playtile::engine::{Button, Input, Start};
use playtile::playthrough::Playthrough;
use playtile::project::{files, read_map};
use serde_json::Value;

use super::{ImportFixture, list_items, list_tiles};
use crate::support::shared;

fn read_json(path: &std::path::Path) -> Value {
    files::parse(path, |bytes| serde_json::from_slice(bytes)).unwrap()
}

/// Whether the tiles of `layer` depend on no random number other than Perlin noise.
fn is_deterministic(layer: &Value) -> bool {
    let mut rules = list_items(&layer["autoRuleGroups"]).iter().flat_map(|group| list_items(&group["rules"]));
    rules.all(|rule| {
        rule["chance"] == 1
            && list_items(&rule["tileRectsIds"]).len() <= 1
            && rule["tileRandomXMax"] == 0
            && rule["tileRandomYMax"] == 0
    })
}

#[test]
#[ignore = "needs the corpus in ../shared"]
fn every_sample_looks_as_in_ldtk_and_its_rules_give_the_same_tiles() {
    let directory = shared("corpus/ldtk");
    let paths = Vec::from_iter(files::list(&directory).into_iter().filter(|path| files::extension(path) == "ldtk"));
    assert_eq!(paths.len(), 9);
    let mut compared_tile_count = 0;
    for path in paths {
        let project = read_json(&path);
        let fixture = ImportFixture::import(path.clone(), tempfile::tempdir().unwrap());
        for level in list_items(&project["levels"]) {
            let level =
                level["externalRelPath"].as_str().map_or(level.clone(), |name| read_json(&directory.join(name)));
            let context = format!("{}, {}", files::name(&path), level["identifier"]);
            let mut loaded = fixture.open_level(&level);
            fixture.assert_same_picture(&loaded, &project, &level, &context);
            if !fixture.get_path("rules.txt").exists() {
                continue;
            }
            let imported_map = loaded.map.clone();
            fixture.rerun_rules(&mut loaded);
            for definition in list_items(&project["defs"]["layers"]).iter().filter(|layer| is_deterministic(layer)) {
                let prefix = format!("{} (auto", definition["identifier"].as_str().unwrap());
                for layer in imported_map.all_layers().filter(|layer| layer.name.starts_with(&prefix)) {
                    let expected = list_tiles(&imported_map, &layer.name);
                    assert_eq!(list_tiles(&loaded.map, &layer.name), expected, "{context}, {}", layer.name);
                    compared_tile_count += expected.len();
                }
            }
        }
        for path in files::list(&fixture.get_path("rules")) {
            let rule_map = read_map(&path, &fixture.workspace.assets).unwrap();
            assert!(AutoLayer::from_rule_map(&rule_map).is_some(), "{} is not editable", path.display());
        }
    }
    assert!(compared_tile_count > 500);
}

#[test]
#[ignore = "needs the corpus in ../shared"]
fn the_platformer_sample_plays() {
    let source = shared("corpus/ldtk/Typical_2D_platformer_example.ldtk");
    let fixture = ImportFixture::import(source, tempfile::tempdir().unwrap());
    let mut playthrough =
        Playthrough::new(fixture.workspace.stage(&fixture.report.start_map).unwrap(), Start::default());
    let mut advance = |input: Input, tick_count: usize| {
        for _ in 0..tick_count {
            playthrough.advance(input, &fixture.workspace).unwrap();
        }
        playthrough.state().player().unwrap().bounds().bottom_center()
    };
    assert_eq!(advance(Input::default(), 30).to_array(), [184.0, 208.0]);
    assert!(advance(Input::of(&[Button::Right]), 20).x > 190.0);
}
