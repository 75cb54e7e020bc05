//! The recipes of the manual, read from the page and played.

use std::time::Duration;

use playtile::engine::{Direction, Outcome, Start};
use playtile::playtest::{Limits, SolveResult, replay, solve};
use serde_json::{Value, json};

use super::{ScriptProject, read_code_block};
use crate::level_builder::{FIRST, LevelBuilder};

/// Creates a project in which the entity kind `kind` has the recipe `name` as its last trait.
fn add_recipe(level: LevelBuilder, kind: &str, name: &str) -> ScriptProject {
    create_project(level.traits(kind, json!({ name: {} })), name)
}

fn add_zone_recipe(level: LevelBuilder, name: &str) -> ScriptProject {
    create_project(level.rules(json!({ "zones": { name: { "traits": { name: {} } } } })), name)
}

fn create_project(level: LevelBuilder, name: &str) -> ScriptProject {
    ScriptProject::new(&level, &[(name, &read_code_block("rhai", &format!("//! {name}.rhai")))])
}

fn create_level_with(kind: &str, x: i32, y: i32) -> LevelBuilder {
    LevelBuilder::flat().put(kind, x, y, Value::Null)
}

#[test]
fn double_jump_lets_the_solver_reach_a_high_goal() {
    let level = LevelBuilder::new("platformer", &[[b'.'; 8]; 12])
        .fill(b'#', [0, 11, 8, 1])
        .fill(b'P', [2, 10, 1, 1])
        .fill(b'G', [2, 2, 1, 1])
        .rules(json!({ "world": { "walled": true } }));
    let cancel = false.into();
    let scripted_level = add_recipe(level.clone(), "player", "double_jump").compile_stage().level;
    let limits = Limits { time: Duration::from_secs(60), cancel: &cancel };
    let SolveResult::Won(inputs) = solve(&scripted_level, &Start::default(), limits) else { panic!("not won") };
    assert_eq!(replay(&scripted_level, &Start::default(), inputs).end.outcome, Some(Outcome::Won));
    let limits = Limits { time: Duration::from_secs(1), cancel: &cancel };
    assert!(!matches!(solve(&level.level(), &Start::default(), limits), SolveResult::Won(_)));
}

#[test]
fn glide_keeps_the_player_in_the_air() {
    assert!(LevelBuilder::flat().play("5; 60 jump").player().on_ground);
    assert!(!add_recipe(LevelBuilder::flat(), "player", "glide").play("5; 60 jump").player().on_ground);
}

#[test]
fn wave_returns_to_its_height_and_turns_at_a_wall() {
    let project = add_recipe(create_level_with("bat", 9, 5).fill(b'#', [13, 0, 1, 11]), "bat", "wave");
    let mut game = project.play("30");
    assert!(game.entity(FIRST).position.y > 80.0 + 15.0);
    let bat = game.play("90").entity(FIRST);
    assert!((bat.position.y - 80.0).abs() < 1.0, "{bat:?}");
    assert_eq!(bat.facing, Direction::Left);
}

#[test]
fn magnet_brings_only_near_coins() {
    let game = add_recipe(create_level_with("coin", 5, 8).put("coin", 20, 8, Value::Null), "coin", "magnet").play("60");
    assert_eq!((game.state.belongings.score, game.has(FIRST + 1)), (10, true));
}

#[test]
fn shield_stops_shots_from_the_front_only() {
    for (speed, survives) in [(-1, true), (1, false)] {
        let level = create_level_with("walker", 6, 10)
            .traits("walker", json!({ "walk": { "speed": speed } }))
            .traits("player", json!({ "gun": { "projectile": "bullet" } }))
            .rules(json!({ "entities": { "bullet": { "box": [4, 4], "traits": { "projectile": {} } } } }));
        let game = add_recipe(level, "walker", "shield").play("5; 1 action; 40");
        assert_eq!((game.all("walker").len() == 1, game.count("clang") == 1), (survives, survives));
    }
}

#[test]
fn split_leaves_two_children() {
    let level = create_level_with("slime", 9, 10).rules(json!({ "entities": { "slime": {
        "extends": "walker", "rules": [{ "when": { "type": "start" }, "do": [{ "type": "kill_self" }] }],
    } } }));
    let facings: Vec<_> =
        add_recipe(level, "slime", "split").play("2").all("walker").iter().map(|child| child.facing).collect();
    assert_eq!(facings, [Direction::Left, Direction::Right]);
}

#[test]
fn mine_explodes_after_a_second() {
    let mut game = add_recipe(create_level_with("bomb", 4, 10), "bomb", "mine").play("59");
    assert!(game.has(FIRST) && !game.is_lost());
    game.play("3");
    assert!(!game.has(FIRST) && game.is_lost());
}

#[test]
fn turret_fires_only_with_a_line_of_sight() {
    let level = create_level_with("tower", 11, 10);
    let game = add_recipe(level.clone(), "tower", "turret").play("30");
    assert_eq!(game.all("cannonball").iter().map(|shot| shot.facing).collect::<Vec<_>>(), [Direction::Left]);
    assert_eq!(add_recipe(level.fill(b'#', [6, 10, 1, 1]), "tower", "turret").play("30").count("shot"), 0);
}

#[test]
fn toll_opens_the_gate_for_two_gems() {
    let level = create_level_with("lock", 20, 10).zone("toll", [8, 9, 1, 2], json!({ "toll.gate": FIRST }));
    let level = level.traits("gem", json!({ "pickup": { "item": "gem" } })).put("gem", 4, 10, Value::Null);
    let game = add_zone_recipe(level.clone(), "toll").play("80 right");
    assert_eq!((game.message(), game.has(FIRST)), (Some("Bring 1 more."), true));
    let game = add_zone_recipe(level.put("gem", 5, 10, Value::Null), "toll").play("80 right");
    assert_eq!((game.state.belongings.count("gem"), game.has(FIRST)), (0, false));
}

#[test]
fn updraft_lifts_the_player_and_enemies() {
    let level = create_level_with("walker", 12, 10).zone("updraft", [0, 2, 20, 9], Value::Null);
    let game = add_zone_recipe(level, "updraft").play("60");
    assert!(game.player().position.y < 120.0 && game.entity(FIRST).position.y < 120.0);
}

#[test]
fn the_template_of_a_new_script_hops() {
    let mut game = ScriptProject::with_probe(playtile::script::TEMPLATE).play("50");
    assert!(game.entity(FIRST).on_ground);
    let robot = game.play("20").entity(FIRST);
    assert!(!robot.on_ground && robot.facing == Direction::Left);
}
