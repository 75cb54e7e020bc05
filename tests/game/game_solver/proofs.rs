//! Games that look lost to a simple model and that can be won, so that no proof may succeed.

use playtile::engine::Start;
use playtile::playtest::whole_game::Verdict;
use playtile::playtest::{SolveResult, solve};
use serde_json::json;

use super::{GameFixture, ROW, create_corridor, create_limits, create_start_corridor};
use crate::level_builder::{FIRST, LevelBuilder};

#[track_caller]
fn assert_won(level: LevelBuilder) {
    assert_eq!(GameFixture::new(&[level]).solve_game().verdict, Verdict::Won);
}

/// Creates a level with the goal at the end of the tunnel, and a sealed chamber below the start.
fn create_chamber_level() -> LevelBuilder {
    create_start_corridor().fill(b'G', [28, 10, 1, 1]).fill(b'.', [3, 13, 8, 3])
}

#[test]
fn a_second_player_object_collects_the_key() {
    let level = create_chamber_level().put("lock", 22, ROW, json!({})).put("key", 9, 15, json!({}));
    assert_won(level.put("player", 5, 15, json!({})));
}

#[test]
fn a_crate_that_the_player_spawns_presses_a_plate() {
    let spawn_crate = json!({ "type": "spawn_entity", "kind": "crate", "y": 3 });
    let rule = json!({ "when": { "type": "interval", "seconds": 0.1 }, "do": [spawn_crate], "once": true });
    let level = create_chamber_level()
        .rules(json!({ "entities": { "player": { "rules": [rule] }, "crate": { "traits": { "block": {} } } } }))
        .put("gate", 22, ROW, json!({ "variable": "weight" }));
    assert_won(level.put("plate", 5, 15, json!({ "variable": "weight" })));
}

#[test]
fn the_buoyancy_of_overlapping_flows_adds_up() {
    let level = LevelBuilder::new("platformer", &[[b'.'; 8]; 32]).fill(b'#', [0, 31, 8, 1]).fill(b'P', [3, 30, 1, 1]);
    let level = level.rules(json!({ "zones": { "lift": { "traits": { "flow": { "buoyancy": 1 } } } } }));
    let level = (0..3).fold(level, |level, _| level.zone("lift", [0, 21, 8, 10], json!({})));
    assert_won(level.zone("goal", [0, 6, 8, 1], json!({})));
}

#[test]
fn a_platform_pushes_a_row_of_crates_and_these_push_the_lock() {
    let kinds = json!({
        "crate": { "size": [16, 16], "traits": { "block": {}, "health": {} } },
        "ram": { "size": [16, 16], "traits": { "block": {}, "follow_path": { "path": "$path" } } },
    });
    let level = create_corridor("adventure").rules(json!({ "entities": kinds })).fill(b'.', [22, 8, 7, 3]);
    let level = level.fill(b'P', [16, 7, 1, 1]).fill(b'G', [27, 8, 1, 1]).line("", &[[16, 10], [18, 10]]);
    let level = level.put("ram", 16, ROW, json!({ "path": FIRST })).put("lock", 21, ROW, json!({}));
    assert_won((17..21).fold(level, |level, column| level.put("crate", column, ROW, json!({}))));
}

#[test]
fn an_item_lets_the_player_pass_walls() {
    let level = LevelBuilder::field("adventure").fill(b'#', [10, 0, 1, 12]).fill(b'G', [12, 5, 1, 1]);
    let level = level.traits("player", json!({ "float": { "through_walls": true, "requires": "key" } }));
    let level = level.put("key", 8, 5, json!({}));
    assert!(matches!(solve(&level.level(), &Start::default(), create_limits()), SolveResult::Won(_)));
    assert_won(level);
}

#[test]
fn a_respawn_brings_a_key_into_a_map_that_no_door_enters() {
    let first = create_start_corridor().put("lock", 22, ROW, json!({})).fill(b'G', [28, 10, 1, 1]);
    let door = json!({ "map": "b.tmx", "door.x": 2, "door.y": 10 });
    let first = first.put("checkpoint", 3, ROW, json!({})).put("door", 1, ROW, door);
    let dead_end = create_corridor("platformer").put("key", 8, ROW, json!({})).fill(b'^', [15, 10, 2, 1]);
    let game = GameFixture::new(&[first, dead_end]);
    assert_eq!(game.solve_game().verdict, Verdict::Won);
    assert_eq!(
        game.solve_map("a.tmx").goal.unwrap().to_string(),
        "reached from the start, with `key` from another map"
    );
}

#[test]
fn a_door_without_an_arrival_leads_to_any_door_of_the_next_map() {
    let first = create_start_corridor().put("door", 1, ROW, json!({ "map": "b.tmx" }));
    let second = create_corridor("platformer").fill(b'.', [12, 18, 6, 6]);
    let second = second.put("door", 1, ROW, json!({ "map": "c.tmx" })).fill(b'G', [28, 10, 1, 1]);
    let game = GameFixture::new(&[first, second, create_corridor("platformer")]);
    assert_eq!(game.solve_game().verdict, Verdict::Won);
    assert_eq!(game.solve_map("b.tmx").goal.unwrap().to_string(), "reached from the door from a.tmx");
}

#[test]
fn the_speed_from_a_ladder_raises_a_jump() {
    let level = LevelBuilder::new("platformer", &[[b'.'; 12]; 24]).rules(json!({ "world": { "walled": true } }));
    let level = level.fill(b'#', [0, 23, 12, 1]).fill(b'P', [2, 22, 1, 1]).fill(b'H', [3, 22, 1, 1]);
    let traits = json!({ "climb": { "speed": 600 }, "go": { "run_ease": 2000 }, "jump": { "run_bonus": 2 } });
    assert_won(level.traits("player", traits).zone("goal", [0, 3, 12, 1], json!({})));
}
