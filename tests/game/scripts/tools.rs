//! Scripts with the rest of Playtile: reference motion, saved games, checks, playtests and bundles.

use playtile::engine::{Start, State, step};
use playtile::playtest::Timeline;
use playtile::project::{Workspace, files};
use serde_json::{Value, json};

use super::{ScriptProject, read_code_block};
use crate::level_builder::{FIRST, LevelBuilder, inputs};
use crate::support::{copy_directory, exits_with, in_tree, playtile};

#[test]
fn go_jump_and_walk_as_scripts_reproduce_the_reference_traces() {
    let directory = tempfile::tempdir().unwrap();
    copy_directory(&in_tree("tests/game/traces"), directory.path());
    copy_directory(&in_tree("tests/game/scripts/reference"), &directory.path().join("scripts"));
    let stage = Workspace::default().stage(&directory.path().join("flat.tmx")).unwrap();
    let state = State::new(&stage.level, &Start::default());
    let player = state.actors.iter().find(|actor| actor.entity.id == state.player_id).unwrap();
    assert!(
        stage.level.iter_slots(player).all(|value| value.slot.name != "coyote time"),
        "the script must replace `jump`"
    );
    crate::reference::assert_traces(directory.path());
}

#[test]
fn state_is_rewound_hashed_and_serialized() {
    let source = "let count = 5; let is_odd = false; let timer = seconds(0.0);
        fn update(me) { count += 1; is_odd = !is_odd; timer += DT; if count == 8 { set_state(\"late\"); } }";
    let stage = ScriptProject::with_probe(source).compile_stage();
    let mut timeline = Timeline::new(stage.clone(), Start::default());
    let describe_slots = |state: &State| {
        let actor = state.actors.iter().find(|actor| actor.entity.id == FIRST).unwrap();
        stage.level.iter_slots(actor).take(4).map(|value| format!("{}: {value}", value.slot.name)).collect::<Vec<_>>()
    };
    for input in inputs("60") {
        timeline.play(input);
    }
    let end = timeline.state().clone();
    assert_eq!(
        describe_slots(&end),
        ["state: late", "count (probe): 65", "is odd (probe): no", "timer (probe): 1.00 s"]
    );
    timeline.seek(1);
    let expected_slots = ["state: default", "count (probe): 6", "is odd (probe): yes", "timer (probe): 0.02 s"];
    assert_eq!(describe_slots(timeline.state()), expected_slots);
    let mut restored: State = serde_json::from_str(&serde_json::to_string(timeline.state()).unwrap()).unwrap();
    for input in inputs("59") {
        step(&stage.level, &mut restored, input);
    }
    assert_eq!(restored.compute_hash(), end.compute_hash());
}

#[test]
fn fields_come_from_the_object_then_the_kind_then_the_script() {
    let source = "const a = field(1); const b = field(1.5); const c = choice_field([\"x\", \"y\"]); const LIST = [7];
        fn describe() { `${a} ${b} ${c} ${LIST[0]}` } fn update(me) { show_text(describe()); }";
    let level = LevelBuilder::flat().traits("robot", json!({ "probe": { "a": 2, "b": 2.5 } }));
    let project = ScriptProject::new(&level.put("robot", 9, 10, json!({ "probe.a": 3 })), &[("probe", source)]);
    assert_eq!(project.play("1").message(), Some("3 2.5 x 7"));
}

#[test]
fn a_zone_starts_with_its_declared_state() {
    let source = "let count = 3; fn inside(me, other) { count += 1; show_text(`${count} ${me.width}`); }";
    let level = LevelBuilder::flat().rules(json!({ "zones": { "field": { "traits": { "probe": {} } } } }));
    let project = ScriptProject::new(&level.zone("field", [1, 9, 3, 2], Value::Null), &[("probe", source)]);
    assert_eq!(project.play("2").message(), Some("5 48.0"));
}

#[test]
fn check_reports_errors_with_file_and_line() {
    let run_check = |project: ScriptProject| exits_with(1, playtile().arg("check").arg(project.directory.path())).0;
    let output = run_check(ScriptProject::with_probe("\u{feff}// É\r\n\r\nfn update(me) { let = 1; }\r\n"));
    assert_eq!(output.matches("probe.rhai:3: syntax error").count(), 1, "{output}");
    let output = run_check(ScriptProject::with_probe("fn update(me) { loop {} }"));
    assert!(output.contains("probe.rhai:1: exceeded the limit") && output.contains("robot #10"), "{output}");
    let level = LevelBuilder::flat().traits("player", json!({ "probe": { "speed": 11 } }));
    let output = run_check(ScriptProject::new(&level, &[("probe", "const speed = field(1.0, 0, 10);")]));
    assert!(output.contains("`probe.speed`") && output.contains("out of range"), "{output}");
}

#[test]
fn a_bundle_plays_tick_for_tick_and_has_only_the_used_scripts() {
    let object_rules =
        json!([{ "when": { "type": "touch" }, "do": [{ "type": "spawn_entity", "kind": "shell", "x": 6 }] }]);
    let level = LevelBuilder::flat()
        .rules(serde_json::from_str(&read_code_block("json", "{")).unwrap())
        .traits("boss", json!({ "hop": {} }))
        .put("boss", 14, 10, Value::Null)
        .zone("area", [2, 9, 2, 2], json!({ "rules.zone": object_rules.to_string().replace('"', "&quot;") }));
    let project = ScriptProject::new(&level, &[("hop", playtile::script::TEMPLATE), ("unused", "")]);
    let output_directory = tempfile::tempdir().unwrap();
    let bundle = output_directory.path().join("bundle");
    exits_with(0, playtile().arg("export").arg(project.directory.path()).arg(&bundle).args(["--format", "bundle"]));
    assert_eq!(files::list(&bundle.join("scripts")), [bundle.join("scripts/hop.rhai")]);
    let bundled_level = Workspace::default().stage(&bundle.join("level.tmx")).unwrap().level;
    let mut bundled_game = crate::level_builder::Game::new(bundled_level, &Start::default());
    let mut game = project.start_game();
    for _ in 0..200 {
        assert_eq!(game.play("1").state, bundled_game.play("1").state);
    }
    assert!(game.all("shell").len() == 1 && game.state.tick > 100);
}

#[test]
fn a_bundle_has_the_maps_that_a_script_travels_to() {
    let level = LevelBuilder::flat().traits("robot", json!({ "lift": {} })).put("robot", 9, 10, json!({}));
    let project = ScriptProject::new(&level, &[("lift", r#"fn update(me) { travel_to("caves/deep.tmx", ""); }"#)]);
    let caves = project.directory.path().join("caves");
    LevelBuilder::flat().fill(b'G', [4, 10, 1, 1]).save(&caves, "deep.tmx");
    std::fs::remove_file(caves.join("playtile.json")).unwrap();
    let output_directory = tempfile::tempdir().unwrap();
    let [bundle, inputs_path] = ["bundle", "run.inputs"].map(|name| output_directory.path().join(name));
    exits_with(0, playtile().arg("export").arg(&project.map_path).arg(&bundle).args(["--format", "bundle"]));
    std::fs::write(&inputs_path, "version 2\n120 right\n").unwrap();
    let (output, _) = exits_with(0, playtile().arg("run").arg(&bundle).arg("--inputs").arg(&inputs_path));
    assert!(output.lines().last().unwrap().starts_with("won"), "{output}");
}

#[test]
fn a_script_that_does_not_compile_is_not_bundled() {
    let project = ScriptProject::with_probe("fn");
    let bundle = project.directory.path().join("bundle");
    let output =
        playtile().arg("export").arg(&project.map_path).arg(&bundle).args(["--format", "bundle"]).output().unwrap();
    assert!(!output.status.success() && !bundle.exists());
}
