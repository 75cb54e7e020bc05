//! Playtests that span maps.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use playtile::engine::Start;
use playtile::playtest::{Expected, Playtest, PlaytestRunner};
use playtile::project::{StageCache, Workspace, files};
use serde_json::json;

use crate::edges::{create_corridor, create_world};
use crate::level_builder::{LevelBuilder, inputs};
use crate::playthrough::create_two_map_game;
use crate::support::{exits_with, playtile};

fn record_game(map_path: &Path, lines: &str) -> Playtest {
    Playtest::record_game(&StageCache::new(Workspace::default()), map_path, &Start::default(), &inputs(lines)).unwrap()
}

#[test]
fn deleting_a_key_in_one_map_fails_the_playtest_in_the_next() {
    let second = create_corridor().put("lock", 10, 10, json!({})).fill(b'G', [20, 10, 1, 1]);
    let fixture = create_world(LevelBuilder::flat().put("key", 5, 10, json!({})), second, [640, 0], 16);
    let directory = fixture.directory.path();
    let playtest = record_game(&directory.join("a.tmx"), "900 right");
    let text = playtest.to_string();
    assert!(text.starts_with("version 2\nmap a.tmx\nexpect won\nenter "), "{text}");
    assert_eq!(Playtest::read(text.as_bytes()).unwrap(), playtest);
    fs::write(directory.join("a.win.inputs"), text).unwrap();

    let run_command =
        |status, arguments: &[&str]| exits_with(status, playtile().current_dir(directory).args(arguments)).0;
    for path in ["a.tmx", "game.world", "."] {
        let output = run_command(0, &["run", path, "--inputs", "a.win.inputs"]);
        assert!(output.lines().last().unwrap().starts_with("won"), "{path}: {output}");
        assert!(run_command(0, &["test", path]).ends_with("1 of 1 playtest passed\n"), "{path}");
    }
    LevelBuilder::flat().save(directory, "a.tmx");
    let report = run_command(1, &["test", "b.tmx"]);
    assert!(report.contains("should win") && report.contains("in cell 9,10 of b.tmx"), "{report}");
}

#[test]
fn a_position_counts_only_on_the_recorded_map() {
    let directory = create_two_map_game();
    let map_path = directory.path().join("a.tmx");
    let mut playtest = record_game(&map_path, "100 right;60 -");
    assert!(matches!(playtest.expected, Some(Expected::Reached(_))));
    let judge = |playtest: &Playtest| playtest.judge(&StageCache::new(Workspace::default()), &map_path).unwrap();
    assert!(judge(&playtest).passed);
    playtest.entries[0].1 = "other.tmx".into();
    assert!(judge(&playtest).summary.contains("of other.tmx"));

    fs::remove_file(directory.path().join("deep/b.tmx")).unwrap();
    let result = judge(&playtest);
    assert!(!result.passed && result.summary.contains("no such file"), "{}", result.summary);
}

#[test]
fn a_version_1_playtest_ends_at_its_exit() {
    let directory = create_two_map_game();
    fs::remove_file(directory.path().join("deep/b.tmx")).unwrap();
    for text in ["version 1\nexpect left deep/b.tmx\n600 right", "600 right"] {
        let stages = StageCache::new(Workspace::default());
        let result = Playtest::read(text.as_bytes()).unwrap().judge(&stages, &directory.path().join("a.tmx")).unwrap();
        assert!(result.passed, "{}", result.summary);
    }
}

#[test]
fn only_the_playtests_that_entered_an_edited_map_run_again() {
    let directory = create_two_map_game();
    let map_path = directory.path().join("a.tmx");
    let playtests = [("a.short.inputs", "10 right"), ("a.win.inputs", "400 right")]
        .map(|(name, lines)| (directory.path().join(name), Arc::new(record_game(&map_path, lines))));
    let mut runner = PlaytestRunner::new(Workspace::default());
    let mut results = playtests.each_ref().map(|(path, playtest)| runner.run_playtest(path, playtest).unwrap());
    let mut list_reruns = || {
        runner = runner.renew(Workspace::default());
        let latest = playtests.each_ref().map(|(path, playtest)| runner.run_playtest(path, playtest).unwrap());
        let previous = std::mem::replace(&mut results, latest);
        [0, 1].map(|index| !Arc::ptr_eq(&previous[index], &results[index]))
    };
    assert_eq!(list_reruns(), [false, false]);
    LevelBuilder::flat().save(&directory.path().join("deep"), "b.tmx");
    assert_eq!(list_reruns(), [false, true]);
    files::write(&directory.path().join("playtile.json"), br#"{ "version": 1, "world": { "gravity": 1999 } }"#)
        .unwrap();
    assert_eq!(list_reruns(), [true, true]);
}
