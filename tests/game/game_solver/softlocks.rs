//! "Can the player get stuck?"

use playtile::engine::cell_of_feet;
use playtile::geometry::ivec2;
use playtile::playtest::check::ProblemCode;
use playtile::playtest::{Location, Severity};
use playtile::project::files;
use serde_json::json;

use super::{
    GameFixture, ROW, create_corridor, create_hub_levels, create_key_levels, create_start_corridor, link_door,
    play_replay,
};
use crate::level_builder::{FIRST, LevelBuilder};

/// Creates a level whose goal lies beyond a pit in columns 10 and 11.
fn create_pit_level(depth: usize) -> LevelBuilder {
    create_start_corridor().fill(b'.', [10, 11, 2, depth]).fill(b'G', [28, 10, 1, 1])
}

/// Creates a level with a key at the left of the start, and at the right a drop to a lock before the goal.
fn create_drop_level() -> LevelBuilder {
    let level =
        create_start_corridor().fill(b'.', [18, 11, 3, 10]).fill(b'.', [21, 20, 8, 1]).fill(b'G', [28, 20, 1, 1]);
    level.put("key", 1, ROW, json!({})).put("lock", 24, 20, json!({}))
}

#[test]
fn a_game_with_one_key_for_one_lock_has_no_problem() {
    GameFixture::new(&create_key_levels()).assert_no_problems();
}

#[test]
fn a_key_can_be_spent_on_the_wrong_lock() {
    let [hub, side_room, goal_room] = create_key_levels();
    let side_room = side_room.put("lock", 21, ROW, json!({}));
    let game = GameFixture::new(&[hub.clone(), side_room.clone(), goal_room.clone()]);
    let game_problem = game.find_only_softlock();
    assert!(
        game_problem.is_proved
            && game_problem.problem.severity == Severity::Error
            && game_problem.position.map_path.ends_with("b.tmx")
    );
    assert!(matches!(game_problem.problem.location, Location::Object { id, .. } if id == FIRST + 2));
    assert!(
        game_problem.problem.message.starts_with("The player can spend `key` on this `lock`"),
        "{}",
        game_problem.problem.message
    );
    let end = play_replay(&game_problem.replay.unwrap());
    assert!(end.state().entity(FIRST + 2).is_none() && end.state().belongings.count("key") == 0);

    GameFixture::new(&[hub, side_room.put("key", 26, ROW, json!({})), goal_room]).assert_no_problems();
}

#[test]
fn a_drop_can_be_taken_before_the_key() {
    let game = GameFixture::new(&[create_drop_level()]);
    let game_problem = game.find_only_softlock();
    assert!(
        game_problem.is_proved && game_problem.problem.message.contains("no way back"),
        "{}",
        game_problem.problem.message
    );
    assert!(
        game_problem.problem.message.ends_with("the lock in a.tmx needs `key`, and the one in a.tmx cannot be reached")
    );
    let end = play_replay(&game_problem.replay.unwrap());
    assert_eq!((cell_of_feet(end.state().player().unwrap().feet()).y, end.state().belongings.count("key")), (20, 0));

    GameFixture::new(&[create_drop_level().fill(b'H', [18, 11, 1, 10])]).assert_no_problems();
}

#[test]
fn a_drop_into_the_map_below_can_be_taken_before_the_wings() {
    let top = create_start_corridor().fill(b'.', [18, 11, 3, 13]).put("wings", 1, ROW, json!({}));
    let bottom =
        create_corridor("platformer").fill(b'.', [18, 0, 3, 5]).fill(b'.', [1, 1, 12, 4]).fill(b'#', [1, 4, 3, 7]);
    let levels =
        [top.traits("player", json!({ "air_jump": { "requires": "wings" } })), bottom.fill(b'G', [1, 3, 1, 1])];
    let game_problem = GameFixture::new(&levels).with_world(&[[0, 0], [0, 1]]).find_only_softlock();
    assert!(game_problem.is_proved && game_problem.position.map_path.ends_with("b.tmx"));
    assert!(game_problem.problem.message.contains("needs `wings`"), "{}", game_problem.problem.message);
}

#[test]
fn a_switch_can_close_the_way_for_good() {
    let gate = ("gate", json!({ "variable": "alarm", "open": true }));
    let create_game = |is_final: bool| {
        let switch = ("switch", json!({ "variable": "alarm", "switch.once": is_final }));
        GameFixture::new(&create_hub_levels("platformer", gate.clone(), Some(switch)))
    };
    let game_problem = create_game(true).find_only_softlock();
    assert!(game_problem.is_proved && game_problem.problem.message.starts_with("The player can use this `switch`"));
    assert!(
        game_problem.problem.message.ends_with("is closed by the variable `alarm`, which nothing reachable resets")
    );
    create_game(false).assert_no_problems();
}

#[test]
fn a_deep_pit_is_proved_and_a_shallow_one_is_no_problem() {
    let game_problem = GameFixture::new(&[create_pit_level(9)]).find_only_softlock();
    assert!(game_problem.is_proved && game_problem.problem.message.contains("no way out and no death"));
    assert_eq!(game_problem.problem.location.cell().unwrap().y, 19);
    GameFixture::new(&[create_pit_level(4)]).assert_no_problems();
}

#[test]
fn a_pit_that_only_a_running_jump_would_clear_is_not_proved() {
    let game_problem = GameFixture::new(&[create_pit_level(6)]).find_only_softlock();
    assert!(!game_problem.is_proved && game_problem.problem.severity == Severity::Warning);
    assert!(game_problem.problem.message.contains("no way on was found (not proved)"));
}

#[test]
fn a_pit_with_any_way_out_is_no_softlock() {
    let wide_pit = create_pit_level(9).fill(b'.', [12, 19, 3, 1]);
    let levels = [
        wide_pit.clone().fill(b'^', [14, 19, 1, 1]),
        wide_pit.clone().fill(b'^', [14, 19, 1, 1]).put("checkpoint", 7, ROW, json!({})).fill(b'#', [7, 5, 1, 5]),
        wide_pit.clone().put("door", 14, 19, json!({ "x": 0, "door.x": 5, "door.y": 10 })),
        create_pit_level(9).put("spring", 10, 19, json!({ "spring.speed": 900 })),
        create_pit_level(9).zone("water", [10, 11, 2, 9], json!({})),
        create_pit_level(9).traits("player", json!({ "wall_jump": {} })),
        create_pit_level(9).traits("player", json!({ "air_jump": { "count": 2 } })),
        create_pit_level(9)
            .rules(json!({ "zones": { "geyser": { "rules": [
            { "when": { "type": "touch" }, "do": [{ "type": "launch_player", "speed": 1000 }] },
        ] } } }))
            .zone("geyser", [10, 19, 1, 1], json!({})),
    ];
    for level in levels {
        GameFixture::new(&[level]).assert_no_problems();
    }
}

#[test]
fn a_death_is_no_way_out_if_the_checkpoint_is_in_the_pit() {
    let level = create_pit_level(9).fill(b'.', [12, 19, 3, 1]).fill(b'^', [14, 19, 1, 1]).zone(
        "checkpoint",
        [10, 19, 2, 1],
        json!({}),
    );
    assert!(GameFixture::new(&[level]).find_only_softlock().is_proved);
}

#[test]
fn three_softlocks_in_one_game_are_all_found() {
    let [hub, side_room, _] = create_key_levels();
    let last_room = create_drop_level().fill(b'.', [5, 10, 1, 1]).put("door", 8, ROW, link_door("c", "a"));
    let levels = [hub.fill(b'.', [10, 11, 2, 9]), side_room.put("lock", 21, ROW, json!({})), last_room];
    let problems = GameFixture::new(&levels).check_game();
    let mut map_names: Vec<_> =
        problems.iter().map(|game_problem| files::stem(&game_problem.position.map_path)).collect();
    map_names.sort();
    map_names.dedup();
    assert_eq!(map_names, ["a", "b", "c"], "{}", super::list_messages(&problems));
    assert!(
        problems
            .iter()
            .all(|game_problem| game_problem.is_proved && game_problem.problem.has_code(ProblemCode::Softlock))
    );
}

#[test]
fn unreachable_maps_and_unobtainable_items_are_reported() {
    let [hub, side_room, goal_room] = create_key_levels();
    let side_room = side_room.fill(b'#', [23, 10, 1, 1]).put("key", 26, ROW, json!({ "pickup.item": "crown" }));
    let problems = GameFixture::new(&[hub, side_room, goal_room, create_corridor("platformer")]).check_game();
    let summaries: Vec<_> = problems
        .iter()
        .map(|game_problem| {
            (
                game_problem.problem.code,
                files::stem(&game_problem.position.map_path),
                game_problem.problem.location.cell(),
                game_problem.is_proved,
            )
        })
        .collect();
    let expected = [
        (ProblemCode::UnobtainableItem, "b".into(), Some(ivec2(26, ROW)), true),
        (ProblemCode::UnreachableMap, "d".into(), None, true),
    ];
    assert_eq!(summaries, expected);
}

#[test]
fn a_deleted_key_makes_the_game_unwinnable_and_the_map_behind_the_lock_unreachable() {
    let problems = GameFixture::new(&create_hub_levels("adventure", ("lock", json!({})), None)).check_game();
    let codes: Vec<_> = problems.iter().map(|game_problem| game_problem.problem.code).collect();
    assert_eq!(codes, [ProblemCode::Unwinnable, ProblemCode::UnreachableMap, ProblemCode::UnobtainableItem]);
    assert!(problems[1].problem.message.ends_with("the lock in a.tmx needs `key`, which no reachable map gives"));
}

#[test]
fn a_map_behind_more_locks_than_there_are_keys_is_proved_unreachable() {
    let [hub, side_room, goal_room] = create_key_levels();
    let problems = GameFixture::new(&[hub.put("lock", 25, ROW, json!({})), side_room, goal_room]).check_game();
    let [_, unreachable_map] = &problems[..] else { panic!("{}", super::list_messages(&problems)) };
    assert!(unreachable_map.problem.message.ends_with("(proved): there are too few keys for the locks on the way"));
}

#[test]
fn a_muted_code_is_not_listed() {
    GameFixture::new(&[create_pit_level(9).rules(json!({ "muted_checks": ["softlock"] }))]).assert_no_problems();
}

#[test]
fn a_distant_pit_is_found_although_other_steps_from_the_same_start_fail() {
    // The walker may go anywhere, so that no model rules out the ledges on the high wall at the left.
    let level = LevelBuilder::new("platformer", &[[b'.'; 90]; 36]).rules(json!({ "world": { "walled": true } }));
    let level = level.fill(b'#', [0, 24, 90, 12]).fill(b'#', [0, 4, 8, 20]).fill(b'.', [2, 4, 2, 8]);
    let level = level.fill(b'P', [12, 23, 1, 1]).fill(b'G', [9, 23, 1, 1]).put("walker", 30, 18, json!({}));
    let level = (0..4).fold(level, |level, index| level.fill(b'^', [24 + 14 * index, 24, 6, 1]));
    let problems = GameFixture::new(&[level.fill(b'.', [84, 24, 2, 9]).fill(b'#', [82, 22, 1, 2])]).check_game();
    let cells: Vec<_> =
        problems.iter().map(|game_problem| game_problem.problem.location.cell().map(|cell| cell.y)).collect();
    assert_eq!(cells, [Some(32)], "{}", super::list_messages(&problems));
}
