//! Inputs files, and the commands `run` and `test`.

use std::fs;

use playtile::engine::{Destination, Direction, Start};
use playtile::playtest::{Expected, Playtest, playtests_of};
use playtile::project::Workspace;
use serde_json::json;

use crate::level_builder::{LevelBuilder, inputs};
use crate::support::{exits_with, playtile};

fn course() -> LevelBuilder {
    LevelBuilder::flat().fill(b'G', [20, 10, 1, 1])
}

#[test]
fn a_file_reads_back_as_it_was_written() {
    let text = "version 1\nmap \"level #1.tmx\"\npreset tanks\nstart 8.5,16\nfacing up\nitem 2 red key\n\
        expect left cave.tmx\n3 right+jump+run\n10 -\n1 goto:-4,7\nat 30 40,176\n";
    assert_eq!(Playtest::read(text.as_bytes()).unwrap().to_string(), text);
}

#[test]
fn a_file_may_be_typed_loosely() {
    let loose =
        "\u{feff}# a run\r\n\r\nExpect Won\r\nauthor someone\r\n  3\tRight + RUN  # go\r\n2 jump, left\r\n4\r\n";
    assert_eq!(Playtest::read(loose.as_bytes()), Playtest::read(b"expect won\n3 right+run\n2 left+jump\n4 -"));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (line, cause) in [
        ("10 rigth", "rigth"),
        ("right 10", "number of ticks"),
        ("-3 left", "number of ticks"),
        ("1 goto:3", "goto:X,Y"),
        ("expcet won", "did you mean `expect`"),
        ("version 3", "reads versions 1 and 2"),
        ("start nan,0", "`start`"),
    ] {
        let error = Playtest::read(format!("1 -\n{line}").as_bytes()).unwrap_err();
        assert!(error.line == Some(2) && error.cause.contains(cause), "{error}");
    }
    assert!(Playtest::read(b"4000000000 right").unwrap_err().cause.contains("limit"));
}

#[test]
fn an_edit_that_blocks_the_route_fails_its_playtest() {
    let directory = tempfile::tempdir().unwrap();
    let map = course().save(directory.path(), "course.tmx");
    let playtest =
        Playtest::record(&Workspace::default().stage(&map).unwrap(), &Start::default(), &inputs("400 right"));
    assert_eq!(playtest.expected, Some(Expected::Won));
    fs::write(directory.path().join("kept.inputs"), playtest.to_string()).unwrap();
    assert_eq!(playtests_of(&map).len(), 1);
    assert!(exits_with(0, playtile().arg("test").arg(directory.path())).0.ends_with("1 of 1 playtest passed\n"));

    course().fill(b'#', [12, 10, 1, 1]).save(directory.path(), "course.tmx");
    let (report, _) = exits_with(1, playtile().arg("test").arg(&map));
    assert!(report.contains("FAILED") && report.contains("should win") && report.contains("cell 11,10"), "{report}");
}

#[test]
fn a_run_that_began_at_a_door_is_kept_as_it_was_played() {
    let level = LevelBuilder::field("adventure").put("door", 9, 5, json!({ "name": "gate", "map": "outside.tmx" }));
    let stage = level.fill(b'B', [9, 4, 1, 1]).fill(b'G', [9, 2, 1, 1]).stage_in(&Workspace::default());
    let door = Destination { name: "gate".into(), facing: Some(Direction::Up), ..Destination::default() };
    let start = Start { arrival: Some(door.into()), ..Start::default() };
    assert_eq!(Playtest::record(&stage, &start, &inputs("1 action;90 up")).expected, Some(Expected::Won));
}

#[test]
fn run_tells_the_outcome_and_follows_doors() {
    let directory = tempfile::tempdir().unwrap();
    course().save(directory.path(), "two.tmx");
    LevelBuilder::flat().put("door", 5, 10, json!({ "map": "two.tmx" })).save(directory.path(), "one.tmx");
    fs::write(directory.path().join("a.inputs"), "600 right").unwrap();
    let run = |status, inputs| {
        exits_with(status, playtile().current_dir(&directory).args(["run", "one.tmx", "--inputs", inputs]))
    };
    let (told, _) = run(0, "a.inputs");
    assert!(told.starts_with("left for two.tmx at tick") && told.lines().nth(1).unwrap().starts_with("won"), "{told}");
    assert!(run(2, "gone.inputs").1.contains("gone.inputs: no such file"));
}

#[test]
fn a_playtest_without_a_map_line_belongs_to_the_map_with_the_longest_matching_name() {
    let directory = tempfile::tempdir().unwrap();
    let short_map = course().save(directory.path(), "level.Tmx");
    let long_map = course().save(directory.path(), "level.2.tmx");
    fs::write(directory.path().join("level.win.json"), "{}").unwrap();
    let find_map = |name| Playtest::default().map_path(&directory.path().join(name));
    for (name, expected) in [("level.win.inputs", &short_map), ("level.2.win.inputs", &long_map)] {
        assert!(playtile::project::files::same_file(&find_map(name).unwrap(), expected), "{name}");
    }
    assert!(find_map("level2.win.inputs").is_err());
}
