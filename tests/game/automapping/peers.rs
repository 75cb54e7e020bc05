//! Comparisons with Tiled 1.12, whose launchers are in the directory that `PLAYTILE_PEERS` names.

#[path = "../../support/tiled_automap.rs"]
mod tiled_automap;

use fastrand::Rng;
use playtile::automap::load_rules;
use playtile::map::Map;
use playtile::project::AssetCache;

use self::tiled_automap::automap_with_tiled;
use super::generator::{RuleProfile, generate_map, generate_rule_map};
use super::rule_maps::{MapText, format_area};
use super::{RuleFixture, get_automapped};
use crate::support::tiled;

/// Returns each case as Playtile and as Tiled automap it.
fn automap_with_both(fixture: &RuleFixture, cases: &[(MapText, Vec<MapText>)]) -> Vec<[Map; 2]> {
    let get_map_name = |index: usize| format!("map{index}.tmx");
    let mut rules_files = Vec::new();
    let mut actual_maps = Vec::new();
    for (index, (map, rule_maps)) in cases.iter().enumerate() {
        let map_path = fixture.get_path(&get_map_name(index));
        map.write(&map_path);
        rules_files.push(fixture.write_rules(&format!("rules{index}-"), rule_maps));
        let rules = load_rules(&rules_files[index], &map_path, &AssetCache::default()).unwrap();
        actual_maps.push(get_automapped(&fixture.read_map(&get_map_name(index)), &rules, 0));
    }
    let directory = std::env::var("PLAYTILE_PEERS").expect("PLAYTILE_PEERS must name the directory of Tiled 1.12");
    let jobs =
        rules_files.iter().enumerate().map(|(index, path)| (fixture.get_path(&get_map_name(index)), path.as_path()));
    automap_with_tiled(tiled(&format!("{directory}/tiled")), &Vec::from_iter(jobs));
    actual_maps.into_iter().enumerate().map(|(index, map)| [map, fixture.read_map(&get_map_name(index))]).collect()
}

#[test]
#[ignore = "needs Tiled 1.12"]
fn random_rules_without_chance_give_the_same_cells_as_tiled() {
    let profile =
        RuleProfile { input_layers: &["A", "A", "B", "X", "Y"], output_layers: &["A", "X", "Y"], has_chance: false };
    let cases = Vec::from_iter((0..300).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let map = generate_map(rng, 12);
        let mut rule_maps = Vec::from_iter((0..rng.usize(1..4)).map(|_| generate_rule_map(rng, &profile)));
        // Once an earlier rule map has written beyond the chunks of an infinite map, Tiled restarts the count of a
        // modulus in each rectangle of the grown region. Playtile keeps one phase, so that a rerun changes nothing.
        for rule_map in rule_maps.iter_mut().skip(1).filter(|_| map.origin.is_some()) {
            rule_map.properties = rule_map.properties.replace("Mod", "Offset");
            rule_map.extra_xml = rule_map.extra_xml.replace("Mod", "Offset");
        }
        (map, rule_maps)
    }));
    let mut failures = Vec::new();
    for (seed, maps) in automap_with_both(&RuleFixture::new(), &cases).iter().enumerate() {
        let area = maps[0].cell_bounds().union(maps[1].cell_bounds());
        let [actual, expected] = maps.each_ref().map(|map| ["A", "X", "Y"].map(|name| format_area(map, name, area)));
        if actual != expected {
            let (map, rule_maps) = &cases[seed];
            let options = Vec::from_iter(rule_maps.iter().map(|it| (&it.properties, it.extra_xml.contains("Mod"))));
            failures.push(format!("seed {seed}, origin {:?}, options {options:?}", map.origin));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs Tiled 1.12"]
fn objects_are_placed_and_deleted_as_in_tiled() {
    let cases = Vec::from_iter((0..100).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut generate_objects = |name: &str, count: u32, extent: u32| {
            let objects = (1..=count).map(|id| {
                let [x, y, width, height] = [extent, extent, 5, 5].map(|end| rng.u32(..end) * 4);
                let gid = if rng.bool() && width * height > 0 { r#"gid="2""# } else { "" };
                format!(
                    r#"<object id="{id}" name="{name}{id}" {gid} x="{x}" y="{y}" width="{width}" height="{height}"/>"#
                )
            });
            format!(r#"<objectgroup name="{name}">{}</objectgroup>"#, String::from_iter(objects))
        };
        let [map_objects, rule_objects] = [generate_objects("O", 6, 24), generate_objects("output_O", 3, 12)];
        let map = generate_map(rng, 6).with_xml(&map_objects);
        let properties = if rng.bool() { "DeleteTiles=true" } else { "" };
        let rule_map = MapText::new(&[("input_A", ".../.1./...")]).with_properties(properties).with_xml(&rule_objects);
        let rule_map = MapText { attributes: map.attributes.clone(), ..rule_map };
        (map, vec![rule_map])
    }));
    let mut failures = Vec::new();
    for (seed, maps) in automap_with_both(&RuleFixture::new(), &cases).iter().enumerate() {
        let [actual, expected] = maps.each_ref().map(|map| {
            let mut objects =
                Vec::from_iter(map.objects().map(|it| format!("{} {} {}", it.name, it.position, it.gid.0)));
            objects.sort();
            objects
        });
        if actual != expected {
            failures.push(format!("seed {seed}, {:?}: {actual:?}, expected {expected:?}", maps[0].orientation));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
