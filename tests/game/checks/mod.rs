//! The problems that `check` reports, and those that it must not.

mod command;
mod controls;
mod corpus;
mod definitions;
mod files;
mod items;
mod placement;

use std::path::Path;

use playtile::Keyword;
use playtile::export::problems;
use playtile::playtest::Problem;
use playtile::playtest::check::ProblemCode;
use playtile::project::Workspace;
use serde_json::Value;

use crate::level_builder::LevelBuilder;
use crate::support::in_tree;

fn check_level(level: &LevelBuilder) -> Vec<Problem> {
    let workspace = Workspace::default();
    problems(&level.open(&workspace), &workspace)
}

fn check_file(path: &Path) -> Vec<Problem> {
    let workspace = Workspace::default();
    problems(&workspace.open(path).unwrap(), &workspace)
}

/// Asserts that `actual` is exactly one problem, with `expected_code` and with `expected_text` in its message or fix.
#[track_caller]
fn assert_only_problem(actual: &[Problem], expected_code: ProblemCode, expected_text: &str) {
    let [problem] = actual else { panic!("expected one problem, found {actual:#?}") };
    assert_eq!(problem.code, expected_code, "{problem:#?}");
    assert!(format!("{} {}", problem.message, problem.fix).contains(expected_text), "{problem:#?}");
}

#[track_caller]
fn assert_reports(level: LevelBuilder, expected_code: ProblemCode, expected_text: &str) {
    assert_only_problem(&check_level(&level), expected_code, expected_text);
}

#[track_caller]
fn assert_clean(level: LevelBuilder) {
    assert_eq!(check_level(&level), []);
}

/// Returns a flat platformer level with one object on the floor, in cell 9,10.
fn create_level_with(class: &str, properties: Value) -> LevelBuilder {
    LevelBuilder::flat().put(class, 9, 10, properties)
}

#[test]
fn the_manual_lists_exactly_the_existing_codes() {
    let page = std::fs::read_to_string(in_tree("docs/checks.md")).unwrap();
    let mut documented_codes: Vec<_> =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let mut expected_codes: Vec<_> = ProblemCode::WORDS.iter().map(|(_, word)| *word).collect();
    documented_codes.sort_unstable();
    expected_codes.sort_unstable();
    assert_eq!(documented_codes, expected_codes);
}
