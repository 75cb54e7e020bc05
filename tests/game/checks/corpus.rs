//! `check` on maps from other people's games.

use std::collections::BTreeSet;

use playtile::playtest::check::ProblemCode::{self, *};
use playtile::playtest::{Problem, check};
use playtile::project::Workspace;
use rayon::prelude::*;

use crate::support::shared;

/// The defects of the corpus's complete maps, by path prefix.
const FILE_DEFECTS: [(&str, ProblemCode); 8] = [
    ("aaaaxy/assets/maps/level.tmx", DuplicateId),
    ("dottiled/Maps/map-duplicate-object-id-bug/", StaleNextId),
    ("rs-tiled/assets/tiled_repeat.tmx", StaleNextId),
    ("rs-tiled/assets/templates/example.tmx", SheetResized),
    ("source-of-tales/automapping/rulecave", SheetResized),
    ("source-of-tales/automapping/rulecave", GidOverlap),
    ("tiled/tests/automapping/", IgnoredRule),
    ("tiled/tests/automapping/rules-file-recursive/", BrokenRule),
];

/// What other games' maps lack when they are played with the `platformer` preset, by path prefix.
const PLATFORMER_DEFECTS: [(&str, ProblemCode); 7] = [
    ("aaaaxy/assets/maps/level.tmx", DanglingLink),
    ("aaaaxy/assets/maps/level.tmx", InWall),
    ("", NoSpawn),
    ("", UnknownClass),
    ("", RequiredField),
    ("source-of-tales/maps/goldenfields/cave.tmx", InWall),
    ("tiny-platformer/level.", NoLanding),
];

fn create_workspace(preset: Option<&str>) -> Workspace {
    Workspace { preset: preset.map(Into::into), ..Workspace::default() }
}

/// Checks each corpus map that has all its files, and returns the problems with the maps' relative paths.
fn check_corpus(preset: Option<&str>) -> Vec<(String, Problem)> {
    let table = std::fs::read_to_string(shared("corpus/maps.tsv")).unwrap();
    let rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let paths: Vec<_> = rows.filter(|row| row[8] == "yes").map(|row| row[0]).collect();
    assert!(paths.len() > 200);
    let workspace = create_workspace(preset);
    let check_map = |path: &str| {
        let problems = check(&workspace.open(&shared("corpus").join(path)).unwrap(), &workspace);
        problems.into_iter().map(|problem| (path.to_owned(), problem)).collect::<Vec<_>>()
    };
    paths.into_par_iter().flat_map(check_map).filter(|(_, problem)| problem.code != OldLayout).collect()
}

/// Asserts that each problem matches one of `expected`, and that each of `expected` occurs.
#[track_caller]
fn assert_defects(problems: &[(String, Problem)], expected: &[(&str, ProblemCode)]) {
    let mut matched_indices = BTreeSet::new();
    for (path, problem) in problems {
        let index = expected.iter().position(|(prefix, code)| path.starts_with(prefix) && problem.code == *code);
        matched_indices.insert(index.unwrap_or_else(|| panic!("unexpected in {path}: {problem:#?}")));
    }
    assert_eq!(matched_indices, (0..expected.len()).collect());
}

#[test]
#[ignore = "needs ../shared"]
fn without_a_preset_only_defects_of_the_files_are_reported() {
    assert_defects(&check_corpus(None), &FILE_DEFECTS);
}

#[test]
#[ignore = "needs ../shared"]
fn with_a_preset_only_what_cannot_be_played_is_added() {
    let problems = check_corpus(Some("platformer"));
    assert_defects(&problems, &[&FILE_DEFECTS[..], &PLATFORMER_DEFECTS].concat());
    assert!(!problems.iter().any(|(_, problem)| problem.message.to_lowercase().contains("`collision`")));
}

#[test]
#[ignore = "needs ../shared"]
fn browserquest_is_clean_with_its_preset() {
    let workspace = create_workspace(Some("browserquest"));
    let loaded = workspace.open(&shared("corpus/browserquest/tools/maps/tmx/map.tmx")).unwrap();
    assert_eq!(check(&loaded, &workspace), []);
}
