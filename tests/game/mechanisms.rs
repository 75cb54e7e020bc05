//! Switches, plates, gates, temporary blocks and conveyors.

use playtile::engine::{Blocking, CELL};
use serde_json::json;

use crate::level_builder::{FIRST, Game, LevelBuilder};

fn is_open(game: &Game, id: u32) -> bool {
    game.entity(id).blocking == Blocking::None
}

fn get_variable(game: &Game, name: &str) -> f64 {
    game.state.belongings.variables.get(name)
}

#[test]
fn each_touch_of_a_switch_flips_it_and_its_gate() {
    let level = LevelBuilder::flat().put("gate", 12, 10, json!({})).put("switch", 5, 10, json!({ "target": FIRST }));
    let get_poses = |game: &Game| [FIRST, FIRST + 1].map(|id| game.entity(id).pose);
    let mut game = level.play("1 -");
    assert_eq!(get_poses(&game), ["idle", "idle"]);
    assert_eq!(get_poses(game.play("150 right")), ["open", "on"]);
    assert!(game.player().position.x > 13.0 * CELL);
    assert_eq!(get_poses(game.until("left", |game| game.player().position.x < 3.0 * CELL)), ["idle", "idle"]);
    assert_eq!(game.count("switch"), 2);
}

#[test]
fn a_switch_can_need_the_action_button_or_a_hit() {
    let create_level = |activation| {
        LevelBuilder::field("adventure").put(
            "switch",
            4,
            5,
            json!({ "switch.activation": activation, "variable": "power" }),
        )
    };
    let mut game = create_level("action").play("1 action;20 -;24 right");
    assert_eq!(get_variable(&game, "power"), 0.0);
    assert_eq!(get_variable(game.play("1 action"), "power"), 1.0);
    let mut game = create_level("hit").play("10 right;1 action;20 -");
    assert_eq!(get_variable(&game, "power"), 1.0);
    assert_eq!(get_variable(game.play("1 action;20 -"), "power"), 0.0);
    assert!(game.entity(FIRST).is_alive());
}

#[test]
fn a_tank_flips_a_switch_with_a_shot_and_does_not_push_it() {
    let properties = json!({ "switch.activation": "hit", "variable": "power" });
    let level = LevelBuilder::field("tanks").put("switch", 6, 5, properties);
    let mut game = level.play("1 right;1 action;40 -");
    assert_eq!(get_variable(&game, "power"), 1.0);
    assert_eq!(game.play("120 right").entity(FIRST).position, level.game().entity(FIRST).position);
}

#[test]
fn a_timed_switch_closes_its_gate_again_and_moves_switches_of_the_same_variable() {
    let level = LevelBuilder::flat()
        .put("gate", 30, 10, json!({ "variable": "power" }))
        .put("switch", 4, 10, json!({ "variable": "power", "switch.seconds": 1 }))
        .put("switch", 35, 10, json!({ "variable": "power" }));
    let mut game = level.play("50 right");
    assert_eq!((is_open(&game, FIRST), game.entity(FIRST + 2).pose), (true, "on"));
    game.play("50 right");
    assert_eq!((is_open(&game, FIRST), game.entity(FIRST + 2).pose), (false, "idle"));
}

#[test]
fn a_gate_with_a_threshold_needs_both_plates_and_an_enemy_can_hold_one() {
    let level = LevelBuilder::flat()
        .put("gate", 30, 10, json!({ "variable": "plates", "gate.threshold": 2 }))
        .put("plate", 5, 10, json!({ "variable": "plates" }))
        .put("plate", 20, 10, json!({ "variable": "plates" }))
        .put("walker", 20, 10, json!({ "walk.speed": 0 }));
    let mut game = level.play("10 -");
    assert_eq!((is_open(&game, FIRST), game.entity(FIRST + 2).pose), (false, "pressed"));
    game.until("right", |game| is_open(game, FIRST));
    assert_eq!(get_variable(&game, "plates"), 2.0);
    game.until("right", |game| !is_open(game, FIRST));
    assert_eq!((get_variable(&game, "plates"), game.count("switch")), (1.0, 3));
}

#[test]
fn a_gate_does_not_close_on_the_player() {
    let level = LevelBuilder::flat().put("gate", 4, 10, json!({ "gate.seconds": 1 })).put(
        "trigger",
        2,
        10,
        json!({ "target": FIRST }),
    );
    let mut game = level.play("2 -");
    game.until("right", |game| game.player().bounds().max.x > 4.0 * CELL).play("120 -");
    assert!(is_open(&game, FIRST));
    game.until("right", |game| !is_open(game, FIRST));
    assert!(game.player().position.x >= 5.0 * CELL - 0.1);
}

#[test]
fn triggers_set_and_test_variables() {
    let level = LevelBuilder::flat()
        .put("trigger", 4, 10, json!({ "trigger.condition": "power", "trigger.variable": "alarm", "trigger.value": 3 }))
        .put("trigger", 7, 10, json!({ "trigger.variable": "power" }));
    let mut game = level.play("80 right");
    assert_eq!(["power", "alarm"].map(|name| get_variable(&game, name)), [1.0, 0.0]);
    assert_eq!(get_variable(game.play("120 left"), "alarm"), 3.0);
}

#[test]
fn a_crumbling_block_gives_way_and_returns() {
    let level = LevelBuilder::flat().fill(b'.', [2, 10, 1, 1]).fill(b'P', [2, 6, 1, 1]);
    let mut game = level.put("crumbling_block", 2, 7, json!({})).play("20 -");
    assert_eq!((game.entity(FIRST).pose, game.player().feet().y), ("warning", 7.0 * CELL));
    game.play("60 -");
    assert_eq!((game.entity(FIRST).pose, game.player().feet().y), ("gone", 11.0 * CELL));
    game.play("150 -");
    assert_eq!((game.entity(FIRST).pose, game.entity(FIRST).blocking), ("idle", Blocking::Solid));
}

#[test]
fn a_one_way_platform_that_crumbles_returns_as_one_way() {
    let level = LevelBuilder::flat().traits("platform", json!({ "crumble": { "return_seconds": 1 } }));
    let mut game = level.put("platform", 2, 8, json!({})).play("3 -;20 jump");
    game.until("-", |game| is_open(game, FIRST)).until("-", |game| !is_open(game, FIRST));
    assert_eq!(game.entity(FIRST).blocking, Blocking::Top);
}

#[test]
fn timed_blocks_with_an_offset_alternate() {
    let level = LevelBuilder::flat().put("timed_block", 10, 5, json!({})).put(
        "timed_block",
        12,
        5,
        json!({ "timed_block.offset_seconds": 2 }),
    );
    let mut game = level.game();
    for tick in 1..500 {
        game.play("1 -");
        let is_first_half = tick % 240 < 120;
        assert_eq!([FIRST, FIRST + 1].map(|id| is_open(&game, id)), [!is_first_half, is_first_half], "tick {tick}");
    }
}

#[test]
fn a_conveyor_carries_its_rider_and_a_signal_reverses_it() {
    let level = LevelBuilder::flat().fill(b'.', [0, 11, 9, 1]);
    let level = level.zone("conveyor", [0, 11, 9, 1], json!({ "fit_box": true }));
    let mut game = level.put("trigger", 6, 10, json!({ "target": FIRST })).play("10 -");
    let start_x = game.player().position.x;
    assert!((game.play("30 -").player().position.x - start_x - 20.0).abs() < 1e-6);
    let turn_x = game.until("-", |game| game.count("trigger") == 1).player().position.x;
    assert!(game.play("30 -").player().position.x < turn_x - 15.0);
}

#[test]
fn a_belt_without_gravity_carries_what_is_inside_it() {
    let properties = json!({ "fit_box": true, "facing": "down" });
    let game = LevelBuilder::field("adventure").zone("conveyor", [2, 5, 1, 4], properties).play("200 -");
    assert!((9.0 * CELL..9.5 * CELL).contains(&game.player().center().y));
}
