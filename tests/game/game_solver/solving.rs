//! "Can the game be won?"

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use playtile::playtest::Limits;
use playtile::playtest::whole_game::{SearchProgress, Verdict, solve_game};
use playtile::project::{Workspace, files};
use serde_json::{Value, json};

use super::{
    GameFixture, ROW, create_corridor, create_hub_levels, create_key_levels, create_start_corridor, link_door,
};
use crate::level_builder::{FIRST, LevelBuilder};

fn list_route(game: &GameFixture) -> String {
    let solution = game.solve_game();
    assert_eq!(solution.verdict, Verdict::Won);
    solution.route.iter().map(|(path, _)| files::stem(path)).collect()
}

fn create_unwinnable(reason: &str) -> Verdict {
    Verdict::Unwinnable(reason.into())
}

/// Creates the hub game with a lock, in whose side room the zone `shrine` has `rules`.
fn create_shrine_levels(rules: Value) -> [LevelBuilder; 3] {
    let [hub, side_room, goal_room] = create_hub_levels("platformer", ("lock", json!({})), Some(("shrine", json!({}))));
    [hub.rules(json!({ "zones": { "shrine": { "rules": rules } } })), side_room, goal_room]
}

#[test]
fn the_route_fetches_the_key_and_comes_back() {
    assert_eq!(list_route(&GameFixture::new(&create_key_levels())), "abac");
    let chest = ("chest", json!({ "items": "key" }));
    assert_eq!(
        list_route(&GameFixture::new(&create_hub_levels("adventure", ("lock", json!({})), Some(chest)))),
        "abac"
    );
}

#[test]
fn keys_that_enemies_and_blocks_give_are_fetched() {
    let slime = ("slime", json!({ "enemy.drops": "key" }));
    assert_eq!(
        list_route(&GameFixture::new(&create_hub_levels("adventure", ("lock", json!({})), Some(slime)))),
        "abac"
    );
    let [hub, side_room, goal_room] = create_hub_levels("platformer", ("lock", json!({})), None);
    let side_room = side_room.put("bonus", 12, ROW - 2, json!({ "contents": "key" }));
    assert_eq!(list_route(&GameFixture::new(&[hub, side_room, goal_room])), "abac");
}

#[test]
fn a_switch_in_another_map_opens_a_gate() {
    for activation in ["touch", "action"] {
        let switch = ("switch", json!({ "variable": "power", "switch.activation": activation }));
        let levels = create_hub_levels("platformer", ("gate", json!({ "variable": "power" })), Some(switch));
        assert_eq!(list_route(&GameFixture::new(&levels)), "abac");
    }
}

#[test]
fn a_tank_clears_an_arena_and_then_the_last_map() {
    let [hub, side_room, _] = create_hub_levels("tanks", ("gate", json!({})), None);
    let hub = hub.zone("guarded", [10, 5, 8, 6], json!({ "target": FIRST })).put("turret", 15, 6, json!({}));
    let last_room = create_corridor("tanks").put("door", 1, ROW, link_door("c", "a")).put("turret", 15, 6, json!({}));
    let game = GameFixture::new(&[hub.rules(json!({ "world": { "win_when_clear": false } })), side_room, last_room]);
    let property =
        r#"<properties><property name="world.win_when_clear" type="bool" value="true"/></properties><tileset"#;
    let text = std::fs::read_to_string(game.get_path("c.tmx")).unwrap();
    std::fs::write(game.get_path("c.tmx"), text.replacen("<tileset", property, 1)).unwrap();
    assert_eq!(list_route(&game), "ac");
}

#[test]
fn abilities_are_collected_in_the_order_that_they_need() {
    // The door to the boots is too high without wings, and the gap before the goal is too wide without boots.
    let hub = create_start_corridor().fill(b'.', [1, 1, 20, 4]).fill(b'#', [1, 4, 2, 7]).put(
        "door",
        1,
        3,
        link_door("a", "b"),
    );
    let hub = hub.put("door", 12, ROW, link_door("a", "c")).put("door", 28, ROW, link_door("a", "d"));
    let abilities = json!({ "air_jump": { "requires": "wings" }, "dash": { "requires": "boots", "seconds": 0.8 } });
    let create_room = |name| create_corridor("platformer").put("door", 1, ROW, link_door(name, "a"));
    let goal_room = create_room("d").fill(b'.', [21, 9, 8, 2]).fill(b'#', [1, 5, 20, 4]).fill(b'^', [8, 11, 11, 1]);
    let goal_room = goal_room.fill(b'G', [28, 10, 1, 1]);
    let mut levels = [
        hub.traits("player", abilities),
        create_room("b").put("boots", 15, ROW, json!({})),
        create_room("c").put("wings", 15, ROW, json!({})),
        goal_room,
    ];
    assert_eq!(list_route(&GameFixture::new(&levels)), "acabad");
    levels[2] = create_room("c");
    let game = GameFixture::new(&levels);
    let problems = game.check_game();
    assert!(
        problems.iter().any(|game_problem| game_problem.is_proved
            && game_problem.problem.message.contains("player in a.tmx needs `wings`"))
    );
}

#[test]
fn the_route_crosses_side_edges_and_jumps_up_through_the_top() {
    let first = create_start_corridor().fill(b'.', [29, 10, 1, 1]);
    let second = create_corridor("platformer").fill(b'.', [0, 10, 1, 1]).fill(b'.', [8, 0, 4, 5]);
    let second = second.fill(b'=', [8, 8, 4, 1]).fill(b'=', [8, 5, 4, 1]).fill(b'=', [8, 2, 4, 1]);
    let third =
        create_corridor("platformer").fill(b'.', [8, 23, 4, 1]).fill(b'.', [2, 18, 20, 5]).fill(b'G', [20, 22, 1, 1]);
    let game = GameFixture::new(&[first, second, third]).with_world(&[[0, 0], [1, 0], [1, -1]]);
    assert_eq!(list_route(&game), "abc");
}

#[test]
fn a_key_is_not_spent_on_the_nearer_lock() {
    let [hub, side_room, goal_room] = create_key_levels();
    let side_room = side_room.put("lock", 21, ROW, json!({}));
    assert_eq!(list_route(&GameFixture::new(&[hub, side_room, goal_room])), "abac");
}

#[test]
fn a_death_is_the_way_back_to_a_checkpoint_in_another_map() {
    let [hub, _, goal_room] = create_key_levels();
    let dead_end = create_corridor("platformer").put("", 1, ROW, json!({ "name": "a" })).put("key", 8, ROW, json!({}));
    let levels = [hub.put("checkpoint", 3, ROW, json!({})), dead_end.fill(b'^', [15, 10, 2, 1]), goal_room];
    assert_eq!(list_route(&GameFixture::new(&levels)), "abac");
}

#[test]
fn an_item_that_a_rule_gives_is_fetched() {
    let rules = json!([{ "when": { "type": "touch" }, "do": [{ "type": "give_item", "item": "key" }] }]);
    assert_eq!(list_route(&GameFixture::new(&create_shrine_levels(rules))), "abac");
}

/// Creates the hub game with a lock, in whose side room the zone `shrine` runs the script `source`.
fn create_scripted_game(source: &str) -> GameFixture {
    let [hub, side_room, goal_room] = create_shrine_levels(json!([]));
    let game = GameFixture::new(&[
        hub.rules(json!({ "zones": { "shrine": { "traits": { "blessing": {} } } } })),
        side_room,
        goal_room,
    ]);
    std::fs::write(game.get_path("blessing.rhai"), source).unwrap();
    game
}

#[test]
fn a_script_may_give_the_key_so_its_absence_is_not_proved() {
    assert_eq!(list_route(&create_scripted_game(r#"fn enter(me, player) { give_item("key", 1); }"#)), "abac");
    let game = create_scripted_game(r#"fn enter(me, player) { give_item("gem", 1); }"#);
    let problems = game.check_game();
    assert!(!problems.is_empty() && problems.iter().all(|game_problem| !game_problem.is_proved));
    assert!(problems[0].problem.message.ends_with("the lock in a.tmx needs `key`, which no reachable map gives"));
}

#[test]
fn a_failure_names_the_lock_and_the_item() {
    let solve_levels = |levels: &[LevelBuilder]| GameFixture::new(levels).solve_game().verdict;
    let [hub, side_room, goal_room] = create_hub_levels("platformer", ("lock", json!({})), None);
    let reason = "the lock in a.tmx needs `key`, which no reachable map gives";
    assert_eq!(solve_levels(&[hub.clone(), side_room.clone(), goal_room.clone()]), create_unwinnable(reason));

    let key_behind_lock = goal_room.clone().put("key", 9, ROW, json!({}));
    assert_eq!(
        solve_levels(&[hub.clone(), side_room.clone(), key_behind_lock]),
        create_unwinnable(&format!("{reason} (c.tmx does)"))
    );

    let walled_key = side_room.clone().fill(b'#', [23, 10, 1, 1]).put("key", 26, ROW, json!({}));
    let reason = "the lock in a.tmx needs `key`, and the one in b.tmx cannot be reached";
    assert_eq!(solve_levels(&[hub.clone(), walled_key, goal_room.clone()]), create_unwinnable(reason));

    let second_lock = goal_room.put("lock", 23, ROW, json!({}));
    let reason = "the lock in c.tmx needs `key`, and too few of them can be reached";
    assert_eq!(solve_levels(&[hub, side_room.put("key", 9, ROW, json!({})), second_lock]), create_unwinnable(reason));
}

#[test]
fn a_failure_names_a_gate_a_missing_map_or_the_lack_of_a_goal() {
    let levels = create_hub_levels("platformer", ("gate", json!({ "variable": "power" })), None);
    let reason = "the gate in a.tmx needs the variable `power`, which nothing reachable sets";
    assert_eq!(GameFixture::new(&levels).solve_game().verdict, create_unwinnable(reason));

    let [hub, side_room, _] = create_key_levels();
    let reason = "the door in a.tmx leads to c.tmx, which is missing";
    assert_eq!(GameFixture::new(&[hub.clone(), side_room.clone()]).solve_game().verdict, create_unwinnable(reason));

    let empty_room = create_corridor("platformer").put("door", 1, ROW, link_door("c", "a"));
    assert_eq!(
        GameFixture::new(&[hub, side_room, empty_room]).solve_game().verdict,
        create_unwinnable("no reachable map has a goal")
    );
}

#[test]
fn a_key_that_resets_opens_two_locks() {
    let [hub, side_room, goal_room] = create_key_levels();
    let levels = [hub.traits("key", json!({ "reset": {} })), side_room, goal_room.put("lock", 23, ROW, json!({}))];
    assert_eq!(GameFixture::new(&levels).solve_game().verdict, Verdict::Won);
}

#[test]
fn a_cancelled_search_claims_nothing() {
    let game = GameFixture::new(&create_key_levels());
    let limits = Limits { time: Duration::MAX, cancel: &AtomicBool::new(true) };
    let solution = solve_game(&Workspace::default(), &game.get_path("a.tmx"), limits, &SearchProgress::default());
    assert!(matches!(solution.unwrap().verdict, Verdict::NotFound(_)));
}
