//! The output and exit status of `playtile check`.

use std::path::Path;

use playtile::playtest::check::{ProblemCode, ProblemReport, group_problems, list_muted_codes};
use playtile::project::Workspace;
use serde_json::{Value, json};

use super::{check_level, create_level_with};
use crate::level_builder::LevelBuilder;
use crate::support::{exits_with, in_tree, playtile};

/// Returns the standard output and error of `playtile check`, which must exit with `expected_status`.
fn run_check(directory: &Path, expected_status: i32, arguments: &[&str]) -> (String, String) {
    exits_with(expected_status, playtile().current_dir(directory).arg("check").args(arguments))
}

fn run_json_check(directory: &Path, expected_status: i32) -> Vec<Value> {
    serde_json::from_str(&run_check(directory, expected_status, &[".", "--json"]).0).unwrap()
}

fn create_level_with_dangling_links(link_count: u32) -> LevelBuilder {
    (0..link_count)
        .fold(LevelBuilder::flat(), |level, index| level.put("door", 9, 10, json!({ "target": 1000 + index })))
}

#[test]
fn the_output_names_file_object_fix_and_code() {
    let directory = tempfile::tempdir().unwrap();
    create_level_with("coin", json!({})).save(directory.path(), "valid.tmx");
    assert_eq!(run_check(directory.path(), 0, &["."]).0, "0 errors, 0 warnings in 1 map\n");

    create_level_with("door", json!({ "target": 77 })).save(directory.path(), "invalid.tmx");
    let message = "`target` links to object 77, which does not exist";
    let expected_text = format!(
        "invalid.tmx: object 10 in cell 9,10: error: {message}. Pick its target again. [dangling-link]\n\
         1 error, 0 warnings in 2 maps\n"
    );
    assert_eq!(run_check(directory.path(), 1, &["."]).0, expected_text);
    let expected_entry = json!({
        "file": "invalid.tmx", "severity": "error", "code": "dangling-link", "message": message,
        "fix": "Pick its target again", "object": 10, "cell": [9, 10],
    });
    assert_eq!(run_json_check(directory.path(), 1), [expected_entry]);
    assert!(run_check(directory.path(), 2, &["gone.tmx"]).1.contains("gone.tmx"));
}

#[test]
fn the_starters_have_no_problems() {
    assert!(run_check(&in_tree("maps"), 0, &["."]).0.starts_with("0 errors, 0 warnings in "));
}

#[test]
fn a_repeated_problem_is_summarized_in_text_and_complete_in_json() {
    let directory = tempfile::tempdir().unwrap();
    create_level_with_dangling_links(500).save(directory.path(), "level.tmx");
    let (output, _) = run_check(directory.path(), 1, &["."]);
    let last_lines: Vec<_> = output.lines().skip(5).collect();
    assert_eq!(last_lines, ["  and 495 more like this in 1 file; --json lists all", "500 errors, 0 warnings in 1 map"]);
    assert_eq!(run_json_check(directory.path(), 1).len(), 500);
}

#[test]
fn groups_ignore_the_object_but_not_the_rest_of_the_message() {
    let level = create_level_with_dangling_links(2).put("wlaker", 5, 10, json!({})).put("coiin", 6, 10, json!({}));
    let problems = check_level(&level.put("wlaker", 7, 10, json!({})));
    let groups: Vec<_> = group_problems(&problems).into_iter().map(|group| group.indices).collect();
    assert_eq!(groups, [vec![0, 1], vec![2, 4], vec![3]]);
}

#[test]
fn muted_problems_are_counted_and_do_not_affect_the_exit_status() {
    let directory = tempfile::tempdir().unwrap();
    let level = create_level_with_dangling_links(3).rules(json!({ "muted_checks": ["dangling-link"] }));
    level.save(directory.path(), "level.tmx");
    assert_eq!(run_check(directory.path(), 0, &["."]).0, "0 errors, 0 warnings in 1 map (3 muted)\n");
    assert!(run_json_check(directory.path(), 0).is_empty());

    let rules = &level.open(&Workspace::default()).project.rules;
    assert_eq!(list_muted_codes(rules), [ProblemCode::DanglingLink]);
    let report = ProblemReport::new(check_level(&level.put("wlaker", 5, 10, json!({}))), rules);
    assert_eq!([report.active.len(), report.muted.len()], [1, 3]);
}

#[test]
fn playtests_without_a_map_are_reported() {
    let directory = tempfile::tempdir().unwrap();
    LevelBuilder::flat().save(directory.path(), "level.tmx");
    let playtests = [
        ("a.inputs", "map gone.tmx\n10 right"),
        ("b.inputs", "10 right"),
        ("c.inputs", "10 sideways"),
        ("d.inputs", "map level.tmx\n10 right"),
        ("level.walk.inputs", "10 right"),
    ];
    for (name, text) in playtests {
        std::fs::write(directory.path().join(name), text).unwrap();
    }
    let entries = run_json_check(directory.path(), 1);
    let actual: Vec<_> = entries.iter().map(|entry| json!([entry["file"], entry["severity"], entry["code"]])).collect();
    let expected = [
        json!(["a.inputs", "error", "missing-map"]),
        json!(["b.inputs", "warning", "missing-map"]),
        json!(["c.inputs", "error", "unreadable-file"]),
    ];
    assert_eq!(actual, expected);
}

#[test]
fn a_broken_project_file_is_reported_once() {
    let directory = tempfile::tempdir().unwrap();
    for name in ["a.tmx", "b.tmx"] {
        LevelBuilder::flat().save(directory.path(), name);
    }
    std::fs::write(directory.path().join("playtile.json"), "{").unwrap();
    let (output, error_output) = run_check(directory.path(), 2, &["."]);
    assert_eq!(output, "1 error, 0 warnings in 2 maps\n");
    assert_eq!(error_output.matches("playtile.json").count(), 1);
    assert_eq!(run_json_check(directory.path(), 2)[0]["path"], "playtile.json");
}

#[test]
fn an_empty_playtest_is_rejected_by_check_and_test() {
    let directory = tempfile::tempdir().unwrap();
    LevelBuilder::flat().save(directory.path(), "a.tmx");
    std::fs::write(directory.path().join("a.win.inputs"), "# truncated\n").unwrap();
    assert!(run_check(directory.path(), 1, &["."]).0.contains("it has no inputs"));
    assert!(
        exits_with(2, playtile().current_dir(directory.path()).arg("test"))
            .1
            .contains("a.win.inputs: it has no inputs")
    );
}
