//! Cells, entities, worlds, old versions and bad input.

use playtile::auto_layer::{CellBehavior, find_cell_slot, list_cell_types};
use playtile::engine::{FieldType, Input, Start};
use playtile::format;
use playtile::geometry::{dvec2, ivec2};
use playtile::import::import_project;
use playtile::map::{PropertyValue, find_tile_layer};
use playtile::playthrough::Playthrough;
use playtile::project::{Workspace, files};
use serde_json::{Value, json};

use super::{ImportFixture, list_tiles};
use crate::ldtk_project::LdtkProject;
use crate::support::{exits_with, playtile};

/// Returns two levels with a floor. The first has a player and a chest, which refers to a chest in the second.
fn create_game() -> LdtkProject {
    let mut project = LdtkProject::new(Vec::new());
    let values = [[0; 4], [0; 4], [0, 0, 0, 3], [1, 2, 1, 1]].concat();
    let fields = [
        json!(7),
        json!("Sword"),
        json!(["Key", "Key"]),
        json!({ "cx": 1, "cy": 0 }),
        json!([{ "cx": 3, "cy": 2 }]),
        json!([{ "entityIid": "hero" }, { "entityIid": "far" }]),
    ];
    let fields =
        Value::from_iter((20..).zip(fields).map(|(uid, value): (i32, _)| json!({ "defUid": uid, "__value": value })));
    project.add_level(4, &values)["layerInstances"][0]["entityInstances"] = json!([
        { "defUid": 10, "iid": "hero", "px": [12, 8] },
        { "defUid": 11, "iid": "near", "px": [16, 16], "fieldInstances": fields },
    ]);
    project.add_level(4, &values)["layerInstances"][0]["entityInstances"] =
        json!([{ "defUid": 11, "iid": "far", "px": [0, 0] }]);
    project
}

#[test]
fn the_player_lands_on_hidden_cells_that_collide_by_their_names() {
    let project = create_game();
    let fixture = ImportFixture::new(&project);
    let map = fixture.open_level(&project.json["levels"][0]).map;
    assert!(!find_tile_layer(&map, "Walls").unwrap().visible);
    let behaviors = list_cell_types(&find_cell_slot(&map).unwrap().tileset).into_iter().map(|(_, cell)| cell.behavior);
    assert_eq!(Vec::from_iter(behaviors), [CellBehavior::Solid, CellBehavior::Solid, CellBehavior::Ladder]);
    let mut playthrough =
        Playthrough::new(fixture.workspace.stage(&fixture.report.start_map).unwrap(), Start::default());
    for _ in 0..60 {
        playthrough.advance(Input::default(), &fixture.workspace).unwrap();
    }
    assert_eq!(playthrough.state().player().unwrap().bounds().max.y, 48.0);
}

#[test]
fn fields_keep_their_types_points_and_references() {
    let project = create_game();
    let loaded = ImportFixture::new(&project).open_level(&project.json["levels"][0]);
    let kind = &loaded.project.rules.entities["Chest"];
    let field_types = Vec::from_iter(kind.fields.values().map(|field| field.field_type));
    assert_eq!(field_types, [FieldType::Integer, FieldType::Choice, FieldType::Link, FieldType::Link]);
    assert_eq!(kind.fields["coins"].default_value().number(), 5.0);
    assert_eq!(kind.fields["item"].values, ["Key", "Sword"]);
    assert!(loaded.project.sprites.clip(&kind.sprite.name).is_some());

    let find_object =
        |value: &PropertyValue| loaded.map.objects().find(|it| PropertyValue::Object(it.id) == *value).unwrap();
    let get_value = |name: &str| find_object(&PropertyValue::Object(2)).properties.get(name).unwrap();
    assert_eq!(*get_value("coins"), PropertyValue::Int(7));
    let loot =
        get_value("loot").children().iter().map(|item| (item.custom_type.as_str(), item.value.as_str().unwrap()));
    assert_eq!(Vec::from_iter(loot), [("Item", "Key"); 2]);
    assert_eq!(find_object(get_value("target")).position, dvec2(12.0, 4.0));
    assert_eq!(find_object(get_value("route")).shape.points().unwrap()[..], [dvec2(0.0, 0.0), dvec2(8.0, 0.0)]);
    let [near, far] = get_value("links").children() else { panic!("expected two links") };
    assert_eq!(find_object(&near.value).position, dvec2(8.0, 0.0));
    assert_eq!(Vec::from_iter(far.value.children().iter().map(|member| member.value.to_text())), ["Level_1.tmx", "1"]);
}

#[test]
fn several_worlds_and_separate_level_files_become_world_files() {
    let mut project = create_game();
    let root = tempfile::tempdir().unwrap();
    let mut levels = project.json["levels"].take();
    std::fs::write(root.path().join("level.ldtkl"), format!("\u{feff}{}", levels[1])).unwrap();
    levels[1]["layerInstances"] = Value::Null;
    levels[1]["externalRelPath"] = json!(".\\level.ldtkl");
    project.json["levels"] = json!([]);
    project.json["worlds"] = json!([
        { "identifier": "Row", "worldLayout": "Free", "levels": levels },
        { "identifier": "../Column", "worldLayout": "LinearVertical", "levels": levels },
    ]);
    let fixture = ImportFixture::import(project.save(root.path()), root);
    let worlds = files::list(&fixture.get_path("")).into_iter().filter(|path| files::extension(path) == "world");
    let entries = worlds.flat_map(|path| files::parse(&path, format::read_world).unwrap().maps);
    let mut entries = Vec::from_iter(entries.map(|entry| (entry.file_name.to_string(), entry.position.to_array())));
    entries.sort();
    let expected =
        [("Level_0-2.tmx", [0, 0]), ("Level_0.tmx", [0, 0]), ("Level_1-2.tmx", [0, 32]), ("Level_1.tmx", [32, 0])];
    assert_eq!(entries, expected.map(|(name, position)| (name.to_owned(), position)));
    assert_eq!(list_tiles(&fixture.open_level(&levels[1]).map, "Walls").len(), 5);
}

#[test]
fn the_sparse_cells_of_old_versions_are_read() {
    let mut project = create_game();
    project.json["jsonVersion"] = json!("0.6.1");
    project.json["levels"][0]["layerInstances"][2] =
        json!({ "layerDefUid": 4, "__cWid": 4, "intGrid": [{ "coordId": 6, "v": 1 }] });
    let map = ImportFixture::new(&project).open_level(&project.json["levels"][0]).map;
    assert_eq!(map.size, ivec2(4, 4));
    assert_eq!(list_tiles(&map, "Walls"), [(2, 1, "Walls-cells".into(), 1, 0)]);
}

#[test]
fn bad_input_is_refused_with_its_cause_and_nothing_is_written() {
    let cases = [
        ("/jsonVersion", json!("0.3.1"), "older than 0.4"),
        ("/levels/0/pxWid", json!(16_000_000), "over the limit"),
        ("/levels/0/pxHei", json!("tall"), "at `levels[0].pxHei`"),
        ("/defs/layers/2/gridSize", json!(0), "grid size of 0"),
        ("/levels", json!([{ "externalRelPath": "gone.ldtkl" }]), "gone.ldtkl"),
    ];
    for (pointer, value, expected_cause) in cases {
        let mut project = create_game();
        *project.json.pointer_mut(pointer).unwrap() = value;
        let root = tempfile::tempdir().unwrap();
        let output = root.path().join("output");
        let error = import_project(&project.save(root.path()), &output, &Workspace::default()).unwrap_err();
        assert!(error.to_string().contains(expected_cause) && !output.exists(), "{error}");
    }
}

#[test]
fn the_command_replaces_no_file() {
    let root = tempfile::tempdir().unwrap();
    let source = create_game().save(root.path());
    let run_import = |status| exits_with(status, playtile().arg("import").arg(&source).arg(root.path()));
    assert!(run_import(0).0.contains("Imported 2 levels"));
    std::fs::write(root.path().join("Level_0.tmx"), "edited").unwrap();
    assert!(run_import(2).1.contains("exists already"));
    assert_eq!(std::fs::read(root.path().join("Level_0.tmx")).unwrap(), b"edited");
}
