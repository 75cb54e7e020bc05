//! Inheritance from classes, templates and tiles, in exports and in play.

use std::fs;

use playtile::engine::Start;
use playtile::map::{Properties, PropertyValue};
use playtile::playtest::replay;
use playtile::project::Workspace;
use serde_json::{Value, json};

use super::ExportFixture;
use super::random_project::generate_project;
use crate::level_builder::{FIRST, LevelBuilder, inputs};

fn convert_to_json(value: &PropertyValue) -> Value {
    match value {
        PropertyValue::Class(members) => convert_properties(members),
        PropertyValue::List(items) => {
            items.iter().map(|item| json!([item.custom_type, convert_to_json(&item.value)])).collect()
        }
        scalar => serde_json::from_str(&scalar.to_text()).unwrap_or_else(|_| json!(scalar.to_text())),
    }
}

fn convert_properties(properties: &Properties) -> Value {
    Value::Object(
        properties.iter().map(|property| (property.name.to_string(), convert_to_json(&property.value))).collect(),
    )
}

/// Asserts that both exports of `map` give the first object the `expected` properties, without warnings.
#[track_caller]
fn assert_exported_properties(fixture: &ExportFixture, map: &str, expected: &Value) {
    for output in ["out.json", "out.tmx"] {
        assert_eq!(fixture.run(0, &format!("export {map} {output}")).1, "");
        let exported = playtile::format::read_map(fixture.read(output).as_bytes()).unwrap();
        assert_eq!(convert_properties(&exported.objects().next().unwrap().properties), *expected, "{output}");
    }
}

#[test]
fn objects_inherit_as_in_tiled() {
    for (case, expected) in [
        ("nested-class-defaults", json!({ "weapon": { "label": "club", "damage": { "min": 1, "max": 4 } } })),
        ("tile-object-properties", json!({ "shiny": true, "worth": 50 })),
        ("template-class-merge", json!({ "stats": { "hp": 5, "speed": 1 } })),
        ("use-as", json!({ "radius": 5 })),
        ("class-letter-case", json!({})),
        ("list-default-item-type", json!({ "drops": [["Drop", { "item": "gem", "chance": 1 }]] })),
    ] {
        assert_exported_properties(&ExportFixture::from_case(case), "map.tmx", &expected);
    }
}

#[test]
fn a_layer_inherits_from_the_class_that_is_used_as_a_layer() {
    let fixture = ExportFixture::from_case("use-as");
    fixture.run(0, "export map.tmx out.json");
    assert_eq!(
        fixture.read_json("out.json")["layers"][0]["properties"],
        json!([{ "name": "ambient", "type": "float", "value": 0.5 }])
    );
}

#[test]
fn only_a_map_that_has_opted_in_gets_kind_defaults() {
    let fixture = ExportFixture::from_case("preset-field-injected");
    assert_exported_properties(&fixture, "m.tmx", &json!({}));
    assert!(!fixture.read("out.tmx").contains("count"));
    fixture.replace("m.tmx", "\"spawner\"", "\"player\"");
    assert_exported_properties(&fixture, "m.tmx", &json!({ "facing": "same" }));
}

#[test]
fn the_object_types_file_of_an_old_project_gives_defaults() {
    let xml = r##"<objecttypes><objecttype name="Lamp" color="#ff0000"><property name="radius" type="int" default="4"/>
<property name="count" type="int"/><property name="lit" type="bool"/><property name="sound" type="file" default="a.ogg"/>
</objecttype></objecttypes>"##;
    let members = json!([
        { "name": "radius", "type": "int", "value": 4 }, { "name": "count", "type": "int", "value": 0 },
        { "name": "lit", "type": "bool", "value": false }, { "name": "sound", "type": "file", "value": "a.ogg" },
    ]);
    let json = json!([{ "name": "Lamp", "color": "#ffff0000", "properties": members }]).to_string();
    for (path, text) in [("types/objects.xml", xml), ("types/objects.json", &json)] {
        let fixture = ExportFixture::from_case("use-as");
        let mut project = fixture.read_json("p.tiled-project");
        project["objectTypesFile"] = path.into();
        fixture.write("p.tiled-project", &project.to_string());
        assert!(fixture.run(2, "export map.tmx out.json").1.contains(path));
        assert!(fixture.run(1, "check map.tmx").0.contains(path));

        fixture.write(path, text);
        let expected = json!({ "radius": 4, "count": 0, "lit": false, "sound": "types/a.ogg" });
        assert_exported_properties(&fixture, "map.tmx", &expected);
        assert_eq!(fixture.read_json("out.json")["layers"][0]["properties"][0]["name"], "ambient");
    }
}

#[test]
fn a_tile_takes_the_properties_of_its_collision_layer() {
    let fixture = ExportFixture::from_case("use-as");
    let tile =
        r#"<tile id="0"><objectgroup><properties><property name="old" value="x"/></properties></objectgroup></tile>"#;
    fixture.replace("map.tmx", "</tileset>", &format!("{tile}</tileset>"));
    fixture.replace("map.tmx", r#"type="Lamp""#, r#"gid="1""#);
    assert_exported_properties(&fixture, "map.tmx", &json!({ "old": "x" }));
}

#[test]
fn enums_are_exported_in_their_storage_type() {
    let fixture = ExportFixture::from_case("use-as");
    let create_enum = |name: &str, storage_type: &str| json!({ "type": "enum", "name": name, "storageType": storage_type, "values": ["a", "b", "c"], "valuesAsFlags": true });
    fixture.write(
        "p.tiled-project",
        &json!({ "propertyTypes": [create_enum("Words", "string"), create_enum("Mask", "int")] }).to_string(),
    );
    let properties = r#"y="0"><properties><property name="words" type="int" propertytype="Words" value="5"/>
        <property name="mask" propertytype="Mask" value="c,b"/><property name="unknown" propertytype="Mask" value="z"/>
        </properties></object>"#;
    fixture.replace("map.tmx", r#"y="0"/>"#, properties);
    assert_exported_properties(&fixture, "map.tmx", &json!({ "words": "a,c", "mask": 6, "unknown": "z" }));
}

#[test]
fn cyclic_classes_are_cut_and_exponential_ones_are_rejected() {
    let create_class = |name: &str, member_types: &[&str]| {
        let members = member_types.iter().enumerate().map(|(index, member_type)| {
            json!({ "name": format!("m{index}"), "type": "class", "propertyType": member_type, "value": {} })
        });
        json!({ "type": "class", "name": name, "useAs": ["property", "object"], "members": members.collect::<Value>() })
    };
    let fixture = ExportFixture::from_case("use-as");
    let types = [create_class("Lamp", &["Bulb", "Lamp"]), create_class("Bulb", &["Lamp"])];
    fixture.write("p.tiled-project", &json!({ "propertyTypes": types }).to_string());
    assert_exported_properties(&fixture, "map.tmx", &json!({ "m0": {} }));

    let types = (0..40).map(|level| create_class(&format!("C{level}"), &[format!("C{}", level + 1).as_str(); 2]));
    fixture.write("p.tiled-project", &json!({ "propertyTypes": types.collect::<Value>() }).to_string());
    assert!(fixture.run(2, "export map.tmx out.json").1.contains("p.tiled-project: class `C"));
}

#[test]
fn resolved_map_and_tileset_properties_are_stable_under_a_second_export() {
    for seed in 0..10 {
        let fixture = generate_project(seed);
        fixture.run(0, "export maps/map.tmx out/first.json");
        fixture.run(0, "export out/first.json out/second.json");
        let [first, second] = ["out/first.json", "out/second.json"].map(|name| fixture.read_json(name));
        for key in ["properties", "tilesets"] {
            assert_eq!(first[key], second[key], "seed {seed}");
        }
    }
}

#[test]
fn a_file_property_of_a_template_is_relative_to_the_template() {
    let fixture = ExportFixture::from_case("template-door-path");
    let (output, _) = fixture.run(0, "run a.tmx --inputs right.txt");
    assert!(output.contains("left for b.tmx") && output.contains("won"), "{output}");
}

#[test]
fn an_object_is_solid_by_a_property_of_its_template() {
    let fixture = ExportFixture::new();
    let template = r#"<template><object width="16" height="176"><properties>
        <property name="solid" type="bool" value="true"/></properties></object></template>"#;
    fixture.write("game/wall.tx", template);
    fixture.replace(
        "game/two.tmx",
        "</objectgroup></map>",
        r#"<object id="9" template="wall.tx" x="80" y="0"/></objectgroup></map>"#,
    );
    fixture.write("a.inputs", "200 right");
    assert!(fixture.run(0, "run game/two.tmx --inputs a.inputs").0.contains("in cell 4,10"));
}

#[test]
fn tmx_and_json_resolve_templates_and_defaults() {
    let fixture = ExportFixture::new();
    let template = r#"<template><object type="cannon" width="16" height="16"><properties>
        <property name="loud" type="bool" value="true"/></properties></object></template>"#;
    fixture.write("game/gun.tx", template);
    let instance = r#"<object id="9" template="gun.tx" x="64" y="32"/></objectgroup></map>"#;
    fixture.write("game/two.tmx", &fixture.read("game/two.tmx").replace("</objectgroup></map>", instance));
    fixture.run(0, "export game/two.tmx out/two.tmx --format tmx");
    fixture.run(0, "export game/two.tmx out/two.json --format json");
    fs::remove_file(fixture.path("game/gun.tx")).unwrap();

    let map = tiled::Loader::new().load_tmx_map(fixture.path("out/two.tmx")).unwrap();
    let gun = map.get_layer(1).unwrap().as_object_layer().unwrap().objects().last().unwrap();
    assert_eq!(gun.user_type, "cannon");
    assert_eq!(gun.properties["facing"], tiled::PropertyValue::StringValue("left".into()));
    assert_eq!(gun.properties["loud"], tiled::PropertyValue::BoolValue(true));
    assert!(map.tilesets()[0].get_tile(0).unwrap().image.as_ref().unwrap().source.is_file());

    let map: Value = serde_json::from_str(&fixture.read("out/two.json")).unwrap();
    let gun = &map["layers"][1]["objects"][2];
    assert_eq!((&gun["type"], &gun["width"], &gun["template"]), (&json!("cannon"), &json!(16), &Value::Null));
    assert_eq!(map["layers"][0]["data"].as_array().unwrap().len(), 40 * 12);
}

#[test]
fn the_classes_of_a_tiled_project_hold_in_play_and_in_exports() {
    let fixture = ExportFixture::new();
    let class = |name: &str, member: &str, kind: &str, value: Value| json!({ "name": name, "type": "class", "useAs": ["object", "tile"], "members": [{ "name": member, "type": kind, "value": value }] });
    let types = [
        class("Granite", "solid", "bool", true.into()),
        class("Walker", "walk.speed", "float", 90.into()),
        class("coin", "sound", "file", "sfx/a.wav".into()),
    ];
    fixture.write("types.tiled-project", &json!({ "propertyTypes": types }).to_string());
    let level = LevelBuilder::flat().put("Walker", 9, 10, json!({})).put("coin", 20, 5, json!({}));
    fixture.write("game/one.tmx", &level.tmx().replace("\"ground\"", "\"Granite\""));
    let end = replay(
        &Workspace::default().stage(&fixture.path("game/one.tmx")).unwrap().level,
        &Start::default(),
        inputs("60 -"),
    )
    .end;
    assert!(end.entity(FIRST).is_some_and(|walker| walker.on_ground && walker.velocity.x == 90.0));
    fixture.run(0, "export game/one.tmx web/one.tmx");
    assert!(
        fixture.read("web/one.tmx").contains("\"../sfx/a.wav\"")
            && fixture.read("web/one.tmx").contains("name=\"solid\"")
    );
    assert!(fixture.run(0, "check game/one.tmx").0.contains("a.wav, which a property names, is not an existing file"));
}

#[test]
fn a_collision_shapes_template_is_resolved_from_its_own_directory_and_required() {
    let fixture = ExportFixture::new();
    let shape = r#"<object id="1" x="0" y="8" width="16" height="8"/>"#;
    fixture.write(
        "game/two.tmx",
        &fixture.read("game/two.tmx").replace(shape, r#"<object id="1" template="parts/a.tx" x="0" y="8"/>"#),
    );
    assert!(
        fixture.run(2, "export game/two.tmx game/out.tmx").1.contains("a.tx")
            && fixture.run(1, "check game/two.tmx").0.contains("a.tx")
    );
    let sound = r#"<properties><property name="sound" type="file" value="s.wav"/></properties>"#;
    fixture
        .write("game/parts/a.tx", &format!(r#"<template><object width="16" height="8">{sound}</object></template>"#));
    fixture.run(0, "export game/two.tmx game/out.tmx");
    assert!(fixture.read("game/out.tmx").contains("\"parts/s.wav\""));
}
