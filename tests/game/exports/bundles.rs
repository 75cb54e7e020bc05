//! A bundle plays exactly as its source.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use playtile::engine::{Start, State, step};
use playtile::map::Properties;
use playtile::playtest::replay;
use playtile::project::{Stage, Workspace};
use serde_json::{Value, json};

use super::{ExportFixture, create_busy_level, export_map, read_tree};
use crate::level_builder::{FIRST, LevelBuilder, inputs};

#[test]
fn the_same_inputs_give_the_same_states_in_the_library_in_run_and_in_a_bundle() {
    let fixture = ExportFixture::new();
    let lines = "30 right;20 right+jump;40 right+run;25 left+jump;".repeat(4);
    fixture.write("a.inputs", &lines.replace(';', "\n"));
    let level = Workspace::default().stage(&fixture.path("game/one.tmx")).unwrap().level;
    let mut state = State::new(&level, &Start::default());
    let mut rows = Vec::new();
    for input in inputs(&lines) {
        step(&level, &mut state, input);
        rows.extend(state.entities().map(|entity| (state.tick, entity.id, entity.position)));
    }
    let (trace, _) = fixture.run(0, "run game/one.tmx --inputs a.inputs --trace");
    assert_eq!(trace.lines().count(), rows.len() + 1);
    for (line, (tick, id, position)) in trace.lines().skip(1).zip(rows) {
        let numbers: Vec<f64> = line.split(',').map(|number| number.parse().unwrap()).collect();
        assert!(
            numbers[..2] == [tick, id].map(f64::from) && position.abs_diff_eq([numbers[2], numbers[3]].into(), 1e-4)
        );
    }

    fixture.run(0, "export game/one.tmx dist --format bundle");
    fs::remove_dir_all(fixture.path("game")).unwrap();
    fs::rename(fixture.path("dist"), fixture.path("moved")).unwrap();
    assert_eq!(fixture.run(0, "run moved --inputs a.inputs --trace").0, trace);
    let bundled = Workspace::default().stage(&fixture.path("moved/one.tmx")).unwrap();
    assert_eq!(replay(&bundled.level, &Start::default(), inputs(&lines)).end, state);
    assert_eq!(fixture.run(0, "check moved").0, "0 errors, 0 warnings in 2 maps\n");
}

#[test]
fn a_bundle_has_the_maps_beyond_its_doors_and_only_the_atlases_in_use() {
    let fixture = ExportFixture::new();
    let unused = json!({ "atlases": { "spare": { "file": "block.png", "grid": { "size": [8, 8] } } } });
    create_busy_level().rules(unused).save(&fixture.path("game"), "one.tmx");
    fixture.run(0, "export game/one.tmx dist");
    let names: Vec<_> = read_tree(&fixture.path("dist")).into_keys().collect();
    let expected = [
        ".playtile-export.json",
        "atlases/blocks/sprites.json",
        "atlases/blocks/sprites.png",
        "atlases/platformer/sprites.json",
        "atlases/platformer/sprites.png",
        "images/block.png",
        "one.tmx",
        "playtile.json",
        "two.tmx",
    ];
    assert_eq!(names, expected.map(PathBuf::from));
}

#[test]
fn a_bundle_keeps_a_games_own_trait() {
    let fixture = ExportFixture::new();
    let level = LevelBuilder::flat().put("walker", 30, 10, json!({ "hop.speed": 123 }));
    level.traits("walker", json!({ "hop": {} })).save(&fixture.path("hops"), "a.tmx");
    assert!(fixture.run(1, "check hops").0.contains("unknown trait `hop`"));
    fixture.run(0, "export hops dist");
    let workspace = Workspace::new(crate::hop::registry());
    let opened = workspace.open(&fixture.path("dist/a.tmx")).unwrap();
    assert_eq!(playtile::export::problems(&opened, &workspace), []);
    let mut game = crate::level_builder::Game::new(workspace.stage(&opened.path).unwrap().level, &Start::default());
    assert!(game.until("-", |game| game.count("hop") == 1).entity(FIRST).velocity.y.round() == -90.0);
}

#[test]
fn spawned_entities_keep_the_defaults_of_their_tiled_class() {
    let fixture = ExportFixture::from_case("bundle-spawned-class-defaults");
    let (expected, _) = fixture.run(0, "run map.tmx --inputs fire.inputs --trace");
    assert!(expected.contains(",30,0\n"), "{expected}");
    fixture.run(0, "export map.tmx dist");
    fs::remove_file(fixture.path("p.tiled-project")).unwrap();
    assert_eq!(fixture.run(0, "run dist --inputs fire.inputs --trace").0, expected);
}

#[test]
fn a_bundle_inside_its_project_ignores_later_changes_to_classes() {
    let fixture = ExportFixture::from_case("bundle-spawned-class-defaults");
    fixture.run(0, "export map.tmx dist");
    let (expected, _) = fixture.run(0, "run dist --inputs fire.inputs --trace");
    let class = json!({ "type": "class", "name": "player", "useAs": ["object"], "members": [{ "name": "gun.kind", "type": "string", "value": "" }] });
    fixture.write("p.tiled-project", &json!({ "propertyTypes": [class] }).to_string());
    assert_ne!(fixture.run(0, "run map.tmx --inputs fire.inputs --trace").0, expected);
    assert_eq!(fixture.run(0, "run dist --inputs fire.inputs --trace").0, expected);
}

#[test]
fn a_door_whose_map_is_a_trait_value_leads_to_the_bundled_map_or_the_export_fails() {
    let fixture = ExportFixture::from_case("bundle-breaks-kind-door");
    fixture.run(0, "export src dist");
    let [source, bundled] = ["src", "dist"].map(|path| fixture.run(0, &format!("run {path} --inputs i.inputs")).0);
    assert!(source.contains("left for w2/b.tmx"));
    assert_eq!(bundled, source.replace("w2/", ""));
    assert!(!fixture.read("dist/playtile.json").contains("w2/"));

    fs::remove_file(fixture.path("src/w2/b.tmx")).unwrap();
    assert!(fixture.run(2, "export src broken").1.contains("b.tmx"));
    fixture.replace("src/playtile.json", "\"a.tmx\"", "\"missing.tmx\"");
    assert!(fixture.run(2, "export src broken").1.contains("missing.tmx"));
    assert!(!fixture.path("broken").exists());
}

#[test]
fn a_bundle_has_the_files_that_properties_and_field_defaults_name() {
    let fixture = ExportFixture::empty();
    let rules =
        json!({ "entities": { "lamp": { "fields": { "hum": { "type": "file", "default": "sfx/hum.wav" } } } } });
    fixture.write("game/playtile.json", &rules.to_string());
    let format_property = |name: &str, path: &str| format!(r#"<property name="{name}" type="file" value="{path}"/>"#);
    let format_map = |content: &str| {
        format!(r#"<map orientation="orthogonal" width="1" height="1" tilewidth="16" tileheight="16">{content}</map>"#)
    };
    let tile_properties = format_property("step", "../sfx/a.wav") + &format_property("interior", "../house/b.tmx");
    let tile = format!(r#"<tile id="0"><properties>{tile_properties}</properties></tile>"#);
    fixture.write("game/art/t.tsx", &format!(r#"<tileset name="t" tilewidth="16" tileheight="16">{tile}</tileset>"#));
    let properties = format_property("music", r"music\a.wav") + &format_property("help", "https://example.com/a");
    let content = format!(r#"<properties>{properties}</properties><tileset firstgid="1" source="art/t.tsx"/>"#);
    fixture.write("game/a.tmx", &format_map(&content));
    fixture.write("game/house/b.tmx", &format_map(""));
    for path in ["sfx/a.wav", "sfx/hum.wav", "music/a.wav"] {
        fixture.write(&format!("game/{path}"), path);
    }

    assert_eq!(fixture.run(0, "export game/a.tmx dist").1, "");
    let map = Workspace::default().open(&fixture.path("dist/a.tmx")).unwrap().map;
    let tile = map.tilesets[0].tileset.tiles.iter().next().unwrap();
    let get_text = |properties: &Properties, name: &str| properties.get(name).unwrap().to_text();
    assert_eq!(fixture.read(&format!("dist/{}", get_text(&map.properties, "music"))), "music/a.wav");
    assert_eq!(fixture.read(&format!("dist/{}", get_text(&tile.properties, "step"))), "sfx/a.wav");
    assert_eq!(get_text(&map.properties, "help"), "https://example.com/a");
    assert_eq!(get_text(&tile.properties, "interior"), "b.tmx");
    assert!(fixture.path("dist/b.tmx").is_file());
    assert_eq!(
        fixture.read_json("dist/playtile.json")["entities"]["lamp"]["fields"]["hum"]["default"],
        "files/hum.wav"
    );
    assert_eq!(fixture.read("dist/files/hum.wav"), "sfx/hum.wav");

    fs::remove_file(fixture.path("game/sfx/a.wav")).unwrap();
    assert!(fixture.run(2, "export game/a.tmx broken").1.contains("sfx/a.wav"));
    assert!(!fixture.path("broken").exists());
    fs::remove_file(fixture.path("game/playtile.json")).unwrap();
    assert!(fixture.run(0, "export game/a.tmx foreign").1.contains("sfx/a.wav"));
}

/// Two of the maps share a file name, and both directories are at the same depth.
const MAP_PATHS: [&str; 3] = ["w1/a.tmx", "w1/b.tmx", "w2/b.tmx"];
const OBJECT_CLASSES: [&str; 9] = ["", "walker", "Walker", "shell", "spawner", "door", "exit", "gate", "Granite"];

/// Generates projects in which every value that play reads may come from any source.
struct GameGenerator(Rng);

impl GameGenerator {
    /// Returns the path of a random map, from a directory that is `depth` levels below the project's root.
    fn generate_map_path(&mut self, depth: usize) -> String {
        "../".repeat(depth) + self.0.choice(MAP_PATHS).unwrap()
    }

    /// Returns properties as name, type and value, for a file that is `depth` levels below the project's root.
    fn generate_properties(&mut self, depth: usize) -> Vec<(&'static str, &'static str, Value)> {
        let mut properties = vec![
            ("walk.speed", "float", json!(self.0.i32(-90..90))),
            ("pace", "int", json!(self.0.i32(-90..90))),
            ("solid", "bool", json!(self.0.bool())),
            ("count", "int", json!(self.0.i32(1..4))),
            ("kind", "string", json!(self.0.choice(["walker", "shell"]))),
            ("facing", "string", json!(self.0.choice(["left", "right"]))),
            ("world.gravity", "float", json!(self.0.i32(500..3000))),
            ("map", "file", json!(self.generate_map_path(depth))),
            ("door.map", "file", json!(self.generate_map_path(depth))),
            // Text is relative to the map that uses it.
            ("level", "string", json!(self.generate_map_path(1))),
        ];
        properties.retain(|_| self.0.u32(..4) == 0);
        properties
    }

    /// Returns the class attribute and the properties of an owner, up to and excluding its other children.
    fn generate_owner(&mut self, class_attribute: &str, depth: usize) -> String {
        let mut xml = format!(r#"{class_attribute}="{}"><properties>"#, self.0.choice(OBJECT_CLASSES).unwrap());
        for (name, type_name, value) in self.generate_properties(depth) {
            let value = value.as_str().map_or(value.to_string(), Into::into);
            write!(xml, r#"<property name="{name}" type="{type_name}" value="{value}"/>"#).unwrap();
        }
        xml + "</properties>"
    }

    fn generate_classes(&mut self, depth: usize) -> String {
        let mut classes = Vec::new();
        for name in &OBJECT_CLASSES[1..] {
            let usages: Vec<_> = ["object", "tile", "layer", "map"].into_iter().filter(|_| self.0.bool()).collect();
            let members = self.generate_properties(depth).into_iter();
            let members: Value = members
                .map(|(name, type_name, value)| json!({ "name": name, "type": type_name, "value": value }))
                .collect();
            classes.push(json!({ "type": "class", "name": name, "useAs": usages, "members": members }));
        }
        json!({ "propertyTypes": classes }).to_string()
    }

    fn generate_rules(&mut self) -> String {
        let literal = self.generate_map_path(1);
        let exit_map = self.0.choice([&literal, "$name", "$level|map"]);
        let level_field = json!({ "default": self.generate_map_path(1) });
        let rules = json!({
            "entities": { "shell": { "traits": { "walk": { "speed": "$pace" } }, "fields": { "pace": { "type": "number", "default": 11 } } } },
            "zones": {
                "exit": { "traits": { "door": { "map": exit_map } } },
                "gate": { "traits": { "door": { "map": "$level" } }, "fields": { "level": level_field } },
            },
        });
        rules.to_string()
    }

    fn generate_map(&mut self) -> String {
        let mut objects = String::from(r#"<object id="1" type="player" x="16" y="32" width="16" height="16"/>"#);
        for index in 2..14 {
            let id = self.0.choice([0, 2, index, index, index]).unwrap();
            let name = if self.0.bool() { self.generate_map_path(1) } else { String::new() };
            let source = match self.0.u32(..3) {
                0 => format!(r#"template="../parts/deep/{}.tx""#, self.0.u32(..2)),
                1 => format!(r#"gid="{}""#, self.0.u32(1..=4)),
                _ => r#"width="16" height="16""#.into(),
            };
            let owner = self.generate_owner("type", 1);
            write!(objects, r#"<object id="{id}" name="{name}" x="{}" y="32" {source} {owner}</object>"#, index * 24)
                .unwrap();
        }
        // GID 6 is in no tileset.
        let cells: Vec<_> =
            (0..24 * 5).map(|index| if index < 24 * 3 { 0 } else { self.0.u32(0..=6) }.to_string()).collect();
        let [map, tile_layer, object_layer] = ["class"; 3].map(|attribute| self.generate_owner(attribute, 1));
        format!(
            r#"<map orientation="orthogonal" width="24" height="5" tilewidth="16" tileheight="16" {map}
<tileset firstgid="1" source="../parts/deep/tiles.tsx"/>
<layer name="tiles" width="24" height="5" {tile_layer}<data encoding="csv">{}</data></layer>
<objectgroup name="objects" {object_layer}{objects}</objectgroup></map>"#,
            cells.join(",")
        )
    }

    fn generate_project(&mut self) -> ExportFixture {
        let fixture = ExportFixture::empty();
        fixture.write("game/p.tiled-project", &self.generate_classes(0));
        fixture.write("game/playtile.json", &self.generate_rules());
        if self.0.bool() {
            fixture.write("game/w2/p.tiled-project", &self.generate_classes(1));
            fixture.write("game/w2/playtile.json", &self.generate_rules());
        }
        let tiles: String =
            (0..4).map(|id| format!(r#"<tile id="{id}" {}</tile>"#, self.generate_owner("type", 2))).collect();
        let image = r#"<image source="sheet.png" width="32" height="32"/>"#;
        fixture.write(
            "game/parts/deep/tiles.tsx",
            &format!(r#"<tileset name="t" tilewidth="16" tileheight="16">{image}{tiles}</tileset>"#),
        );
        fs::copy(crate::support::in_tree("tests/cases/use-as/sheet.png"), fixture.path("game/parts/deep/sheet.png"))
            .unwrap();
        for gid in 0..2 {
            let name = self.generate_map_path(1);
            let object = format!(
                r#"<object name="{name}" gid="{gid}" width="16" height="16" {}</object>"#,
                self.generate_owner("type", 2)
            );
            let template = format!(r#"<template><tileset firstgid="1" source="tiles.tsx"/>{object}</template>"#);
            fixture.write(&format!("game/parts/deep/{gid}.tx"), &template);
        }
        for path in MAP_PATHS {
            fixture.write(&format!("game/{path}"), &self.generate_map());
        }
        fixture
    }
}

/// Returns what can be observed of a stage apart from the paths of doors: its collision grid, zones and entities.
fn describe_play(stage: &Stage) -> String {
    let level = &stage.level;
    let mut description = format!("{:?}\n", level.world);
    for cell in level.terrain.bounds().cells() {
        write!(description, "{:?}", level.terrain.cell(cell)).unwrap();
    }
    for zone in level.zones() {
        writeln!(description, "{:?}", (zone.id, &zone.kind, zone.area, zone.door().map(|door| door.facing))).unwrap();
    }
    let mut state = State::new(level, &Start::default());
    for input in inputs("10 -;20 right+jump") {
        step(level, &mut state, input);
        for entity in state.entities() {
            writeln!(description, "{entity:?}").unwrap();
        }
    }
    description
}

/// Compares two maps, and then the maps that their doors lead to. `visited` holds the compared pairs.
fn assert_same_game(source: &Path, bundled: &Path, visited: &mut Vec<(PathBuf, PathBuf)>, seed: u64) {
    if let Some((_, earlier)) = visited.iter().find(|(path, _)| path == source) {
        assert_eq!(bundled, earlier, "seed {seed}");
        return;
    }
    visited.push((source.into(), bundled.into()));
    let [source, bundled] = [source, bundled].map(|path| Workspace::default().stage(path).unwrap());
    let [expected, actual] = [&source, &bundled].map(describe_play);
    assert_eq!(actual.lines().zip(expected.lines()).find(|(actual, expected)| actual != expected), None, "seed {seed}");
    assert_eq!(actual.len(), expected.len(), "seed {seed}");
    for (source_zone, bundled_zone) in source.level.zones().iter().zip(bundled.level.zones()) {
        assert_eq!(source_zone.exit().is_some(), bundled_zone.exit().is_some(), "seed {seed}");
        if let Some((source_exit, bundled_exit)) = source_zone.exit().zip(bundled_zone.exit()) {
            assert_same_game(&source.map_beyond(source_exit), &bundled.map_beyond(bundled_exit), visited, seed);
        }
    }
}

#[test]
fn bundles_of_random_projects_play_as_their_sources() {
    const SEED_COUNT: u64 = 40;
    let mut compared_count = 0;
    for seed in 0..SEED_COUNT {
        let fixture = GameGenerator(Rng::with_seed(seed)).generate_project();
        let source = fixture.path("game/w1/a.tmx");
        let (bundled, _) = export_map(&Workspace::default(), "bundle", &source, &fixture.path("dist"));
        let mut visited = Vec::new();
        assert_same_game(&source, &bundled, &mut visited, seed);
        assert!(visited.iter().all(|(_, bundled)| bundled.starts_with(fixture.path("dist"))), "seed {seed}");
        compared_count += visited.len() as u64;
    }
    assert!(compared_count > 2 * SEED_COUNT, "only {compared_count} maps were reached through doors");
}
