//! The export formats, and the files that commands may replace.

mod bundles;
mod formats;
mod godot;
mod loaders;
mod lua;
mod overwrite;
mod peers;
mod random_project;
mod resolution;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use playtile::engine::{Start, State};
use playtile::export::Format;
use playtile::playtest::replay;
use playtile::project::{Workspace, files};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::level_builder::{FIRST, LevelBuilder, inputs};
use crate::support::{copy_directory, exits_with, in_tree, playtile, shared};

/// A temporary working directory for the command line.
struct ExportFixture(TempDir);

/// Returns a level with a door to `two.tmx`, a cannon, a moving platform and a spawner.
fn create_busy_level() -> LevelBuilder {
    let level = LevelBuilder::flat().put("door", 38, 10, json!({ "map": "two.tmx" })).put("cannon", 30, 8, json!({}));
    let level = level.put("platform", 9, 8, json!({ "path": FIRST + 3 })).line("", &[[0, 0], [3, -2]]);
    let level = level.zone("spawner", [12, 2, 9, 3], json!({ "kind": "shell", "count": 3, "walk.speed": 17.3 }));
    level
        .fill(b'<', [6, 10, 1, 1])
        .traits("player", json!({ "jump": { "speed": 231.7 }, "player": { "respawn": "always" } }))
}

/// Reads every file below `directory`, by its relative path.
fn read_tree(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut tree = BTreeMap::new();
    for path in files::list(directory) {
        let name = PathBuf::from(path.file_name().unwrap());
        if path.is_dir() {
            tree.extend(read_tree(&path).into_iter().map(|(relative_path, bytes)| (name.join(relative_path), bytes)));
        } else {
            tree.insert(name, fs::read(path).unwrap());
        }
    }
    tree
}

impl ExportFixture {
    fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Creates a project in `game` with the linked maps `one.tmx` and `two.tmx`.
    fn new() -> Self {
        let fixture = Self::empty();
        LevelBuilder::flat().fill(b'G', [9, 10, 1, 1]).save(&fixture.path("game"), "two.tmx");
        create_busy_level().save(&fixture.path("game"), "one.tmx");
        fixture
    }

    /// Copies the files of `tests/cases/NAME`.
    fn from_case(name: &str) -> Self {
        let fixture = Self::empty();
        copy_directory(&in_tree("tests/cases").join(name), fixture.0.path());
        fixture
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        files::write_all([(self.path(name).as_path(), text.as_bytes())]).unwrap();
    }

    /// Replaces `old_text`, which must occur, in the file `name`.
    #[track_caller]
    fn replace(&self, name: &str, old_text: &str, new_text: &str) {
        assert!(self.read(name).contains(old_text), "{name} lacks {old_text}");
        self.write(name, &self.read(name).replace(old_text, new_text));
    }

    /// Runs `playtile` with space-separated `arguments`, and returns its standard output and standard error.
    #[track_caller]
    fn run(&self, expected_status: i32, arguments: &str) -> (String, String) {
        exits_with(expected_status, playtile().current_dir(&self.0).args(arguments.split(' ')))
    }
}

/// Returns the corpus maps that have all the files that they refer to.
pub fn list_complete_corpus_maps() -> Vec<PathBuf> {
    let table = fs::read_to_string(shared("corpus/maps.tsv")).unwrap();
    let rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let maps: Vec<_> = rows.filter(|row| row[8] == "yes").map(|row| shared("corpus").join(row[0])).collect();
    assert!(maps.len() > 200);
    maps
}

/// Exports `map` to `target`, and returns the map's output path and the warnings.
pub fn export_map(workspace: &Workspace, format: &str, map: &Path, target: &Path) -> (PathBuf, Vec<String>) {
    let export = Format::named(format).unwrap().prepare(workspace, map, target).unwrap();
    let result = (export.maps[0].1.clone(), export.notes.clone());
    export.write(false).unwrap();
    result
}

/// Asserts that a map and its bundled copy reach the same state, starting at the center if there is no player.
pub fn assert_same_play(workspace: &Workspace, source: &Path, bundled: &Path) {
    let [source_state, bundled_state] = [workspace.stage(source), Workspace::default().stage(bundled)].map(|stage| {
        let level = stage.ok()?.level;
        let has_player = State::new(&level, &Start::default()).player().is_some();
        let start = Start { at: (!has_player).then(|| level.bounds.center()), ..Start::default() };
        Some(replay(&level, &start, inputs("40 right;20 right+jump+action;40 left+down;30 up")).end)
    });
    assert!(source_state == bundled_state, "{} plays differently in its bundle", source.display());
}
