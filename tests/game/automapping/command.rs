//! `playtile automap`, rules files, and how other commands treat rules.

use std::process::Command;

use playtile::automap::list_map_rules;
use playtile::project::{AssetCache, files, find_maps};

use super::RuleFixture;
use super::rule_maps::{MapText, format_cells};
use crate::support::{exits_with, playtile};

impl RuleFixture {
    /// Creates `map.tmx`, and `rules.txt` with one rule map that makes a random choice.
    fn with_random_rule() -> Self {
        let fixture = Self::new();
        fixture.create_map(&MapText::new(&[("A", &"1".repeat(40))]));
        fixture.write_rules("rules", &[MapText::new(&[("input_A", "#"), ("output1_X", "5"), ("output2_X", "6")])]);
        fixture
    }

    fn build_command(&self, arguments: &str) -> Command {
        let mut command = playtile();
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    fn read_file(&self, name: &str) -> String {
        std::fs::read_to_string(self.get_path(name)).unwrap()
    }
}

#[test]
fn the_command_saves_in_place_or_elsewhere_and_a_rerun_changes_no_byte() {
    let fixture = RuleFixture::with_random_rule();
    let original_text = fixture.read_file("map.tmx");
    exits_with(0, &mut fixture.build_command("automap map.tmx --rules rules0.tmx --out other.tmj --seed 5"));
    assert_eq!(fixture.read_file("map.tmx"), original_text);
    exits_with(0, &mut fixture.build_command("automap map.tmx"));
    let [cells, other_cells] = ["map.tmx", "other.tmj"].map(|name| format_cells(&fixture.read_map(name), "X"));
    assert!(cells != other_cells && !cells.contains('.') && !other_cells.contains('.'));
    let text = fixture.read_file("map.tmx");
    assert!(!text.contains("automap-tiles") && !text.contains("AutomapSeed"));
    exits_with(0, &mut fixture.build_command("automap map.tmx"));
    assert_eq!(fixture.read_file("map.tmx"), text);
}

#[test]
fn a_broken_rule_names_its_file_layer_and_cell_and_changes_nothing() {
    let fixture = RuleFixture::with_random_rule();
    let original_text = fixture.read_file("map.tmx");
    fixture.write_file("rules.txt", "rules0.tmx\nbroken.tmx");
    let layer = |name: &str, gid: u32| {
        format!(r#"<layer name="{name}" width="2" height="1"><data encoding="csv">0,{gid}</data></layer>"#)
    };
    for (extra_xml, expected) in [
        (
            layer("output_Y", 99),
            r#"broken.tmx: layer "output_Y", cell (1, 0): the tileset "tiles" has no tile with id 98"#,
        ),
        (layer("outputY", 1), r#"broken.tmx: layer "outputY", cell (1, 0): its name has no underscore"#),
        (layer("rule_options", 1), r#"broken.tmx: layer "rule_options", cell (1, 0): rule_options must be an object"#),
        (layer("regions", 1).repeat(2), r#"broken.tmx: layer "regions", cell (1, 0): it repeats"#),
    ] {
        MapText::new(&[("input_A", ".1"), ("output_X", ".5")])
            .with_xml(&extra_xml)
            .write(&fixture.get_path("broken.tmx"));
        let (_, errors) = exits_with(2, &mut fixture.build_command("automap map.tmx"));
        assert!(errors.contains(expected), "{errors}");
        assert_eq!(fixture.read_file("map.tmx"), original_text);
        let (report, _) = exits_with(1, &mut fixture.build_command("check ."));
        assert!(report.contains(expected) && report.contains("broken-rule"), "{report}");
    }
}

#[test]
fn a_cycle_or_a_missing_file_names_its_line() {
    let fixture = RuleFixture::with_random_rule();
    fixture.write_file("rules.txt", "rules0.tmx\nmore/inner.txt");
    for (text, expected) in [
        ("\n../rules.txt", "inner.txt: line 2: the includes form a cycle: rules.txt → more/inner.txt → rules.txt"),
        ("gone.tmx", "inner.txt: line 1: there is no file"),
    ] {
        fixture.write_file("more/inner.txt", text);
        let (_, errors) = exits_with(2, &mut fixture.build_command("automap map.tmx"));
        assert!(errors.replace('\\', "/").contains(expected), "{errors}");
    }
}

#[test]
fn filters_includes_and_the_project_select_the_rule_maps() {
    let fixture = RuleFixture::new();
    for name in ["a", "b", "c", "d"] {
        fixture.write_file(&format!("{name}.tmx"), "");
    }
    fixture.write_file("game.tiled-project", r#"{"automappingRulesFile": "all.txt"}"#);
    fixture.write_file("all.txt", "\u{feff}# comment\r\n// comment\r\n a.tmx \r\n[town*]\r\nmore\\inner.TXT\r\nd.tmx");
    fixture.write_file("more/inner.TXT", "../b.tmx\n[*[0-9].t?x]\n../c.tmx");
    fixture.write_file("own/rules.txt", "../d.tmx");
    for (map_name, expected) in [
        ("maps/Town1.tmx", "abcd"),
        ("town.tmx", "abd"),
        ("cave1.tmx", "ac"),
        ("cave.tmx", "a"),
        ("own/town1.tmx", "d"),
    ] {
        let paths = list_map_rules(&fixture.get_path(map_name), &AssetCache::default()).unwrap();
        assert_eq!(String::from_iter(paths.iter().map(|path| files::stem(path))), expected, "{map_name}");
    }
}

#[test]
fn a_rule_map_is_no_level_and_keeps_its_reference_to_the_special_tiles() {
    let fixture = RuleFixture::with_random_rule();
    assert_eq!(find_maps(fixture.0.path()).unwrap(), [fixture.get_path("map.tmx")]);
    exits_with(0, &mut fixture.build_command("convert rules0.tmx moved/rules.tmx"));
    assert!(fixture.read_file("moved/rules.tmx").contains(r#"source=":/automap-tiles.tsx""#));
    assert_eq!(files::list(&fixture.get_path("moved")).len(), 1);
    let (_, warnings) =
        exits_with(0, &mut fixture.build_command("render moved/rules.tmx out.png --show-layer input_A"));
    assert_eq!(warnings, "");
    assert_eq!(image::open(fixture.get_path("out.png")).unwrap().into_rgba8()[(8, 8)].0[3], 255);
}
