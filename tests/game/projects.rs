//! The project file, and the starter projects.

use std::fs;

use playtile::engine::Direction;
use playtile::project::starter::STARTERS;
use playtile::project::{PRESETS, Workspace, files, find_maps};
use serde_json::json;

use crate::exports::assert_same_play;
use crate::level_builder::{FIRST, LevelBuilder};
use crate::support::{exits_with, playtile};

#[test]
fn every_starter_is_made_checked_tested_solved_and_exported() {
    for starter in STARTERS {
        let directory = tempfile::tempdir().unwrap();
        let run = |status, words: &str| exits_with(status, playtile().current_dir(&directory).args(words.split(' ')));
        run(0, &format!("new game --template {}", starter.name));
        assert!(run(2, &format!("new game --template {}", starter.name)).1.contains("exists already"));
        let maps = find_maps(&directory.path().join("game")).unwrap();
        assert!(maps.len() >= 2 && run(0, "check game").0.starts_with("0 errors, 0 warnings"), "{}", starter.name);
        for format in ["tmx", "json", "csv", "bundle"] {
            run(0, &format!("export game {format} --format {format}"));
        }
        for map in &maps {
            let name = files::name(map);
            assert!(run(0, &format!("test game/{name}")).0.starts_with("ok"), "{name} has no playtest");
            // A map with neighbours may need an item from another map.
            if Workspace::default().stage(map).unwrap().neighbors.is_empty() {
                run(0, &format!("solve game/{name} --seconds 120 --out found.inputs"));
                run(0, "test found.inputs");
            }
            assert_same_play(&Workspace::default(), map, &directory.path().join("bundle").join(&*name));
        }
        let inputs = format!("--inputs game/{}.game.inputs", files::stem(&starter.first_map()));
        assert!(run(0, &format!("run game {inputs}")).0.lines().last().unwrap().starts_with("won"));
        let [source_trace, bundle_trace] =
            ["game", "bundle"].map(|path| run(0, &format!("run {path} {inputs} --trace")).0);
        assert!(source_trace == bundle_trace, "the bundle of {} plays differently", starter.name);
    }
}

#[test]
fn every_kind_of_every_preset_has_known_traits_and_a_sprite() {
    let workspace = Workspace::default();
    for preset in PRESETS {
        let project = LevelBuilder::field(preset).open(&workspace).project;
        assert_eq!(project.errors, []);
        for known in project.rules.all_kinds() {
            for (name, values) in &known.kind.traits {
                let (_, fields) = workspace.registry.describe(name, known.is_zone).unwrap();
                assert!(values.keys().all(|key| fields.iter().any(|(field, _)| key == field)), "{}", known.name);
            }
            let look = project.sprites.look(&known.kind.sprite, "idle", Direction::Right);
            assert!(known.is_zone || look.is_some(), "{preset}: {}", known.name);
        }
    }
}

#[test]
fn a_kind_extends_another_and_an_object_overrides_it() {
    let runner = json!({ "extends": "walker", "box": [8, 8], "traits": { "walk": { "speed": 90 }, "harmful": null } });
    let level = LevelBuilder::flat().rules(json!({ "entities": { "runner": runner } })).put("Runner", 2, 10, json!({}));
    let game = level.put("runner", 9, 10, json!({ "walk.speed": 5 })).play("5 -");
    assert_eq!(
        [game.entity(FIRST).velocity.x, game.entity(FIRST + 1).velocity.x, game.entity(FIRST).size.x],
        [90.0, 5.0, 8.0]
    );
    assert!(game.player().is_alive());
}

#[test]
fn a_sprite_with_one_frame_is_turned_and_one_with_four_is_not() {
    let level = LevelBuilder::flat().rules(json!({ "entities": { "key": { "sprite": { "turns": true } } } }));
    let project = level.open(&Workspace::default()).project;
    let across = |facing| {
        let look = project.sprites.look(&project.rules.entities["key"].sprite, "idle", facing).unwrap();
        look.place(look.sprite(0.0, 0.0), Default::default()).matrix2.x_axis.normalize()
    };
    assert_eq!(Direction::ALL.map(across), Direction::ALL.map(Direction::vector));

    let directory = tempfile::tempdir().unwrap();
    let frame = |(x, way)| (format!("rocket_{way}"), json!({ "frame": { "x": x, "y": 0, "w": 1, "h": 1 } }));
    let frames: serde_json::Value = (0..).zip(["right", "left", "up", "down"]).map(frame).collect();
    fs::write(
        directory.path().join("a.json"),
        json!({ "frames": frames, "meta": { "image": "block.png" } }).to_string(),
    )
    .unwrap();
    let map = LevelBuilder::field("tanks").rules(json!({ "atlases": { "a": { "file": "a.json" }, "tanks": null } }));
    let project = Workspace::default().open(&map.save(directory.path(), "a.tmx")).unwrap().project;
    for (x, facing) in (0..).zip(Direction::ALL) {
        let look = project.sprites.look(&project.rules.entities["rocket"].sprite, "idle", facing).unwrap();
        let sprite = look.sprite(0.0, 0.0);
        assert_eq!((sprite.frame.area.min.x, look.place(sprite, Default::default()).matrix2.x_axis.x), (x, 1.0));
    }
}

#[test]
fn a_faulty_project_file_is_named_with_the_cause() {
    let directory = tempfile::tempdir().unwrap();
    let map = LevelBuilder::flat().save(directory.path(), "a.tmx");
    for (text, cause) in [
        ("{ \"version\": 2 }", "reads version 1"),
        ("{\n\"preset\": }", "line 2"),
        ("[]", "JSON object"),
        (r#"{ "preset": 3 }"#, "`preset`"),
        (r#"{ "preset": "racing" }"#, "there are platformer"),
        (r#"{ "preset": "playtile.json" }"#, "cycle"),
        (r#"{ "entities": { "a": { "extends": "a" } } }"#, "extends itself"),
        (r#"{ "entities": { "coin": { "box": "big" } } }"#, "entities.coin.box"),
        (r#"{ "entities": { "coin": { "box": [1e300, 0] } } }"#, "entities.coin.box"),
    ] {
        fs::write(directory.path().join("playtile.json"), text).unwrap();
        let error = Workspace::default().open(&map).err().unwrap().to_string();
        assert!(error.contains("playtile.json") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_map_plays_the_same_at_any_tile_size_and_only_if_orthogonal() {
    let directory = tempfile::tempdir().unwrap();
    let map = LevelBuilder::flat().save(directory.path(), "a.tmx");
    fs::write(directory.path().join("a.inputs"), "5 -\n60 right+jump").unwrap();
    let run = |status, text: String| {
        fs::write(&map, text).unwrap();
        exits_with(status, playtile().current_dir(&directory).args(["run", "a.tmx", "--inputs", "a.inputs", "--trace"]))
    };
    let usual = LevelBuilder::flat().tmx();
    let doubled = usual.replace("\"32\"", "\"64\"").replace("\"160\"", "\"320\"").replace("\"16\"", "\"32\"");
    assert_eq!(run(0, doubled), run(0, usual.clone()));
    assert!(run(2, usual.replace("orthogonal", "isometric")).1.contains("needs an orthogonal map"));
}

#[test]
fn a_project_file_may_be_typed_loosely() {
    let directory = tempfile::tempdir().unwrap();
    let map = LevelBuilder::flat().save(directory.path(), "a.tmx");
    fs::write(directory.path().join("Base.JSON"), r#"{ "version": "1", "preset": " Tanks" }"#).unwrap();
    fs::write(
        directory.path().join("playtile.json"),
        "\u{feff}{ \"version\": 1.0,\r\n\"preset\": \".\\\\Base.JSON\" }",
    )
    .unwrap();
    assert!(Workspace::default().stage(&map).unwrap().level.world.win_when_clear);
}

#[test]
fn art_may_face_left_and_a_pose_may_list_its_frames() {
    let walk = json!({ "frames": "coin, key" });
    let level = LevelBuilder::flat()
        .rules(json!({ "entities": { "walker": { "sprite": { "faces": "left", "poses": { "walk": walk } } } } }));
    let project = level.open(&Workspace::default()).project;
    let look = |facing| project.sprites.look(&project.rules.entities["walker"].sprite, "walk", facing).unwrap();
    let count = |name| project.sprites.clip(name).unwrap().sprites.len();
    assert_eq!(look(Direction::Left).clip.sprites.len(), count("coin") + count("key"));
    let is_mirrored =
        |facing| look(facing).place(look(facing).sprite(0.0, 0.0), Default::default()).matrix2.determinant() < 0.0;
    assert_eq!([Direction::Left, Direction::Right].map(is_mirrored), [false, true]);
}
