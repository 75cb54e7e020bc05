//! `solve` and `check` with `--whole-game`.

use serde_json::{Value, json};

use super::{GameFixture, ROW, create_hub_levels, create_key_levels};
use crate::support::{exits_with, playtile};

/// Runs a command in the project's directory, and returns its standard output.
#[track_caller]
fn run_command(game: &GameFixture, expected_status: i32, arguments: &str) -> String {
    exits_with(expected_status, playtile().current_dir(&game.directory).args(arguments.split(' '))).0
}

#[test]
fn the_solution_is_a_playtest_that_run_replays_to_a_win() {
    let game = GameFixture::new(&create_key_levels()).with_world(&[[0, 0], [0, 2], [0, 4]]);
    for path in [".", "game.world", "a.tmx", "c.tmx"] {
        let output = run_command(&game, 0, &format!("solve {path} --whole-game --out runs/game.inputs"));
        assert!(output.starts_with("won in") && output.trim_end().ends_with("from a.tmx through 3 maps"), "{output}");
        let output = run_command(&game, 0, &format!("run {path} --inputs runs/game.inputs"));
        assert!(output.lines().last().unwrap().starts_with("won"), "{output}");
    }
    assert!(run_command(&game, 0, "test .").contains("1 of 1"));
    std::fs::write(game.get_path("printed.inputs"), run_command(&game, 0, "solve . --whole-game")).unwrap();
    assert!(run_command(&game, 0, "run . --inputs printed.inputs").lines().last().unwrap().starts_with("won"));
    assert_eq!(run_command(&game, 0, "check . --whole-game"), "0 errors, 0 warnings in 3 maps\n");
}

#[test]
fn a_game_without_its_key_is_sealed_off_and_its_hub_is_not_won() {
    let game = GameFixture::new(&create_hub_levels("platformer", ("lock", json!({})), None));
    let output = run_command(&game, 1, "solve . --whole-game");
    assert_eq!(output, "sealed off: the lock in a.tmx needs `key`, which no reachable map gives\n");
    assert!(run_command(&game, 1, "solve a.tmx").starts_with("no goal in this map; 1 of 2 exits can be reached"));
    assert!(run_command(&game, 0, "solve c.tmx").starts_with("# won in"));
}

#[test]
fn check_writes_or_prints_the_replay_of_a_softlock() {
    let [hub, side_room, goal_room] = create_key_levels();
    let game = GameFixture::new(&[hub, side_room.put("lock", 21, ROW, json!({})), goal_room]);
    run_command(&game, 0, "check .");
    let output = run_command(&game, 1, "check . --whole-game --out stuck");
    assert!(
        output.starts_with("b.tmx: object 12 in cell 21,10: error:") && output.contains("[softlock]\n  replay: "),
        "{output}"
    );
    assert!(
        run_command(&game, 0, "run . --inputs stuck/softlock-1.inputs")
            .lines()
            .last()
            .unwrap()
            .starts_with("still playing")
    );

    let problems: Value = serde_json::from_str(&run_command(&game, 1, "check b.tmx --whole-game --json")).unwrap();
    assert_eq!((&problems[0]["code"], &problems[0]["proved"]), (&json!("softlock"), &json!(true)));
    std::fs::write(game.get_path("printed.inputs"), problems[0]["replay"]["inputs"].as_str().unwrap()).unwrap();
    assert!(run_command(&game, 0, "run . --inputs printed.inputs").contains("of b.tmx"));
}

#[test]
fn check_counts_the_error_of_a_script_that_fails_during_the_search() {
    let [hub, side_room, goal_room] = create_key_levels();
    let hub = hub.rules(json!({ "zones": { "shrine": { "traits": { "curse": {} } } } }));
    let game = GameFixture::new(&[hub, side_room.zone("shrine", [8, 5, 1, 6], json!({})), goal_room]);
    std::fs::write(game.get_path("curse.rhai"), r#"fn enter(me, player) { throw "cursed"; }"#).unwrap();
    assert_eq!(run_command(&game, 2, "check . --whole-game"), "1 error, 0 warnings in 3 maps\n");
    let problems: Value = serde_json::from_str(&run_command(&game, 2, "check . --whole-game --json")).unwrap();
    assert_eq!((&problems[0]["code"], &problems[0]["file"]), (&json!("script-error"), &json!("curse.rhai")));
}
