//! "Can it be won?", and where the player can get to.

mod puzzles;
mod targets;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use playtile::engine::{Level, Outcome, Start, State};
use playtile::geometry::ivec2;
use playtile::playtest::{
    Limits, SearchOptions, SearchOutcome, SearchResult, SolveResult, Solver, Target, explore, replay, solve,
};
use playtile::project::Workspace;
use serde_json::json;

use crate::generator::Generator;
use crate::level_builder::{FIRST, GOAL, LevelBuilder};
use crate::support::{exits_with, playtile};

/// About one second of an optimized build.
const TICK_BUDGET: u64 = 500_000;

fn get_unlimited() -> Limits<'static> {
    SearchOptions::with_tick_budget(0).limits
}

fn search_from_start(level: &Arc<Level>, target: &Target, options: &SearchOptions) -> SearchResult {
    Solver::new(level.clone()).search(&State::new(level, &Start::default()), target, options)
}

fn search_for_win(level: &Arc<Level>) -> SearchResult {
    search_from_start(level, &Target::Win, &SearchOptions::with_tick_budget(TICK_BUDGET))
}

#[track_caller]
fn assert_solved(builder: &LevelBuilder) {
    let level = builder.level();
    let result = search_for_win(&level);
    assert_eq!(result.outcome, SearchOutcome::Reached, "the player ended at {:?}", result.end.player());
    assert_eq!(replay(&level, &Start::default(), result.inputs).end.outcome, Some(Outcome::Won));
}

/// A side view, 60 by 24 cells, with the player in cell 2,22 on a floor.
fn hall() -> LevelBuilder {
    LevelBuilder::new("platformer", &[[b'.'; 60]; 24]).fill(b'#', [0, 23, 60, 1]).fill(b'P', [2, 22, 1, 1])
}

fn wide_gap() -> LevelBuilder {
    hall().fill(b'.', [12, 23, 30, 1]).fill(b'G', [50, 22, 1, 1])
}

fn sealed_goal() -> LevelBuilder {
    hall().fill(b'#', [30, 20, 3, 3]).fill(b'G', [31, 22, 1, 1])
}

/// The goal is at the end of a tunnel whose mouth is cell 50,22.
fn tunnel() -> LevelBuilder {
    hall().fill(b'#', [50, 0, 10, 23]).fill(b'.', [50, 22, 8, 1]).fill(b'G', [57, 22, 1, 1])
}

/// The goal is on a ledge that no jump reaches.
fn ledge(row: usize) -> LevelBuilder {
    hall().fill(b'#', [30, row, 5, 1]).fill(b'G', [33, row - 1, 1, 1])
}

#[test]
fn generated_levels_are_solved() {
    let generator = Generator::new();
    (0..20).for_each(|seed| assert_solved(&generator.level(seed).0));
}

#[test]
fn it_passes_enemies_spikes_and_cannons() {
    let level =
        (0..8).fold(tunnel(), |level, at| level.put(["walker", "shell"][at as usize % 2], 12 + 4 * at, 22, json!({})));
    assert_solved(&level.fill(b'^', [7, 22, 3, 1]).put("cannon", 46, 22, json!({})));
}

#[test]
fn it_waits_for_platforms_and_rides_them() {
    assert_solved(&wide_gap().put("platform", 38, 22, json!({ "path": FIRST + 1 })).line("", &[[38, 22], [15, 22]]));
    assert_solved(&ledge(4).put("platform", 27, 5, json!({ "path": FIRST + 1 })).line("", &[[27, 5], [27, 21]]));
}

#[test]
fn it_uses_ladders_springs_water_and_doors() {
    assert_solved(&ledge(4).fill(b'H', [29, 4, 1, 19]));
    assert_solved(&ledge(16).put("spring", 27, 22, json!({})));
    assert_solved(&ledge(4).zone("water", [24, 3, 5, 20], json!({})));
    assert_solved(&sealed_goal().put("door", 55, 22, json!({ "target": GOAL })));
}

#[test]
fn it_goes_back_for_keys_and_switches() {
    let locked = tunnel().put("lock", 50, 22, json!({})).fill(b'#', [0, 19, 3, 1]);
    assert_solved(&locked.clone().put("key", 0, 18, json!({})));
    assert_solved(&locked.clone().put("trigger", 0, 18, json!({ "target": FIRST })));
    assert_solved(&locked.clone().put("bonus", 20, 19, json!({ "contents": "key" })));
    assert_solved(&locked.put("lock", 53, 22, json!({})).put("key", 0, 18, json!({})).put("key", 30, 18, json!({})));
}

#[test]
fn it_pulls_the_switch_that_starts_a_platform() {
    let ferry = wide_gap().put("platform", 38, 22, json!({ "path": FIRST + 1, "follow_path.waits": true }));
    assert_solved(&ferry.line("", &[[38, 22], [15, 22]]).put("trigger", 0, 19, json!({ "target": FIRST })));
}

#[test]
fn it_fights_through_an_adventure() {
    let level =
        LevelBuilder::field("adventure").fill(b'#', [14, 0, 1, 12]).fill(b'.', [14, 9, 1, 1]).fill(b'G', [18, 1, 1, 1]);
    let locked = level.put("lock", 14, 9, json!({})).put("slime", 9, 3, json!({})).put("bat", 10, 8, json!({}));
    assert_solved(&locked.clone().put("chest", 1, 1, json!({ "items": "key" })).fill(b'B', [5, 0, 1, 12]));
    assert_solved(&locked.clone().put("slime", 6, 10, json!({ "enemy.drops": "key" })));
    assert_solved(&locked.zone("guarded", [6, 0, 8, 12], json!({ "reward": "key" })));
}

#[test]
fn it_clears_an_arena_of_tanks() {
    let level = LevelBuilder::field("tanks").fill(b'B', [6, 0, 2, 12]).fill(b'#', [11, 3, 2, 6]);
    let level = level.put("raider", 16, 2, json!({})).put("brute", 17, 9, json!({})).put("turret", 14, 6, json!({}));
    assert_solved(&level.zone("spawner", [15, 0, 5, 2], json!({ "kind": "raider", "spawner.total": 3 })));
}

#[test]
fn a_sealed_goal_is_proved_so() {
    assert!(matches!(solve(&sealed_goal().level(), &Start::default(), get_unlimited()), SolveResult::SealedOff(_)));
}

#[test]
fn what_is_not_proved_is_only_not_found() {
    let result = search_from_start(&wide_gap().level(), &Target::Win, &SearchOptions::with_tick_budget(20_000));
    assert_eq!((result.outcome, result.simulated_ticks), (SearchOutcome::LimitReached, 20_000));
    assert!((10.0..13.0).contains(&(result.end.player().unwrap().feet().x / 16.0)), "it ends at the edge of the gap");

    // Another map may lead back into the enclosure.
    let closet = LevelBuilder::new("adventure", &["......#G"]).fill(b'P', [2, 0, 1, 1]);
    let with_exit = closet.clone().put("door", 0, 0, json!({ "map": "cellar.tmx" }));
    assert!(matches!(solve(&closet.level(), &Start::default(), get_unlimited()), SolveResult::SealedOff(_)));
    assert!(matches!(solve(&with_exit.level(), &Start::default(), get_unlimited()), SolveResult::NotFound { .. }));
}

#[test]
fn abilities_do_not_affect_the_proof() {
    let abilities = json!({ "air_jump": {}, "dash": {}, "wall_jump": {}, "drop_through": {} });
    let result = search_for_win(&sealed_goal().traits("player", abilities).level());
    assert!(matches!(result.outcome, SearchOutcome::Unreachable(_)));
}

#[test]
fn a_rule_that_teleports_or_wins_prevents_the_proof() {
    for command in [json!({ "type": "teleport_player", "target": "$target" }), json!({ "type": "win_level" })] {
        let rules = json!([{ "when": { "type": "touch" }, "do": [command] }]);
        let project = json!({ "entities": { "orb": { "rules": rules, "fields": { "target": { "type": "link" } } } } });
        assert_solved(&sealed_goal().rules(project).put("orb", 9, 22, json!({ "target": GOAL })));
    }
}

#[test]
fn a_script_error_ends_the_search() {
    let directory = tempfile::tempdir().unwrap();
    let map_path = tunnel().traits("player", json!({ "fault": {} })).save(directory.path(), "level.tmx");
    std::fs::write(directory.path().join("fault.rhai"), "fn update(me) { if me.x > 200.0 { loop {} } }").unwrap();
    let result = search_for_win(&Workspace::default().stage(&map_path).unwrap().level);
    assert_eq!(result.outcome, SearchOutcome::LimitReached);
    assert!(result.end.error.is_some() && result.simulated_ticks < 1000);
}

#[test]
fn a_search_can_be_cancelled() {
    let limits = Limits { time: Duration::MAX, cancel: &AtomicBool::new(true) };
    assert!(matches!(solve(&wide_gap().level(), &Start::default(), limits), SolveResult::NotFound { .. }));
}

#[test]
fn exploring_names_what_is_out_of_reach() {
    let level = LevelBuilder::flat().fill(b'#', [12, 0, 1, 11]).fill(b'G', [20, 10, 1, 1]).put("coin", 6, 7, json!({}));
    let level = level.put("coin", 6, 0, json!({})).put("checkpoint", 9, 10, json!({})).put(
        "door",
        0,
        10,
        json!({ "map": "a.tmx" }),
    );
    let reach = explore(&level.level(), &Start::default(), get_unlimited());
    assert_eq!(reach.missed.iter().map(|(id, _)| *id).collect::<Vec<_>>(), [FIRST + 1, GOAL]);
    assert!(reach.cells.contains(&ivec2(11, 7)) && !reach.cells.contains(&ivec2(13, 10)));
}

#[test]
fn the_command_writes_a_playtest_or_says_no() {
    let directory = tempfile::tempdir().unwrap();
    let run = |status, words: &str| exits_with(status, playtile().current_dir(&directory).args(words.split(' '))).0;
    for (level, name) in [(tunnel(), "open.tmx"), (sealed_goal(), "sealed.tmx"), (wide_gap(), "gap.tmx")] {
        level.save(directory.path(), name);
    }
    assert!(run(0, "solve open.tmx --out runs/a.inputs").starts_with("won in"));
    assert!(run(1, "solve sealed.tmx --out runs/a.inputs").starts_with("sealed off"));
    assert!(run(1, "solve gap.tmx --out runs/a.inputs --seconds 0.2").starts_with("not found"));
    assert!(run(0, "run open.tmx --inputs runs/a.inputs").starts_with("won"));
    assert!(run(0, "test .").contains("1 of 1"));
}

#[test]
fn a_large_level_and_one_seen_from_above_are_solved_too() {
    let mut maze =
        LevelBuilder::new("adventure", &[[b'.'; 120]; 60]).fill(b'P', [1, 1, 1, 1]).fill(b'G', [118, 58, 1, 1]);
    for wall in 1..12 {
        maze = maze.fill(b'#', [wall * 10, 0, 1, 60]).fill(b'.', [wall * 10, wall % 2 * 57 + 1, 1, 1]);
        maze = maze.put("slime", wall as i32 * 10 - 5, 30, json!({}));
    }
    assert_solved(&maze);
    let road =
        LevelBuilder::new("platformer", &[[b'.'; 3000]; 12]).fill(b'#', [0, 11, 3000, 1]).fill(b'P', [2, 10, 1, 1]);
    let road = (1..100).fold(road, |road, gap| road.fill(b'.', [gap * 30, 11, 4, 1]));
    assert_solved(&road.fill(b'G', [2995, 10, 1, 1]));
}

#[test]
fn a_zone_has_the_roles_of_all_its_traits() {
    let pool = json!({ "zones": { "pool": { "traits": { "flow": {}, "goal": {} } } } });
    assert_solved(&LevelBuilder::flat().rules(pool).put("pool", 9, 10, json!({})));
}

#[test]
fn a_level_without_a_goal_is_left_by_its_furthest_door() {
    let level = LevelBuilder::flat()
        .put("door", 0, 10, json!({ "map": "back.tmx" }))
        .put("door", 30, 10, json!({ "map": "on.tmx" }))
        .level();
    let SolveResult::Won(inputs) = solve(&level, &Start::default(), get_unlimited()) else {
        panic!("no way was found")
    };
    assert!(
        matches!(replay(&level, &Start::default(), inputs).end.outcome, Some(Outcome::Left(door)) if door.map == "on.tmx")
    );
}
