//! The example programs of release c0f63a2, compiled unchanged against the current library.
#![allow(dead_code, reason = "the examples' `main` functions are only compiled")]
#![allow(non_local_definitions, reason = "see the `println` macro")]
#![allow(clippy::duplicate_mod, reason = "both examples declare the module `hop`")]

use std::cell::RefCell;
use std::fs;

use serde_json::json;

use crate::support::{copy_directory, in_tree};

thread_local! {
    static OUTPUT_LINES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// The receiver of `play`, the example game's private entry point.
struct ExampleGame;

/// Shadows `std::println` in the examples to capture their output. The last `println` of the game also defines
/// `ExampleGame::play`, because only code inside the example can call its private function.
macro_rules! println {
    ("{}, score {}", $($argument:expr),+) => {{
        impl super::ExampleGame {
            pub(super) fn play(bundle: &Path) -> Result<()> {
                play(bundle)
            }
        }
        super::OUTPUT_LINES.with_borrow_mut(|lines| lines.push(format!("{}, score {}", $($argument),+)))
    }};
    ($($token:tt)+) => {
        super::OUTPUT_LINES.with_borrow_mut(|lines| lines.push(format!($($token)+)))
    };
}

#[rustfmt::skip]
#[path = "../released/c0f63a2/examples/editor.rs"]
mod editor;
#[rustfmt::skip]
#[path = "../released/c0f63a2/examples/game.rs"]
mod game;

#[test]
fn the_game_plays_the_released_bundle_with_its_own_trait() {
    let directory = tempfile::tempdir().unwrap();
    copy_directory(&in_tree("tests/released/c0f63a2/bundle"), directory.path());
    let project_path = directory.path().join("playtile.json");
    let mut project: serde_json::Value = serde_json::from_slice(&fs::read(&project_path).unwrap()).unwrap();
    project["entities"]["player"]["traits"]["hop"] = json!({ "rest_seconds": 0.1 });
    fs::write(project_path, project.to_string()).unwrap();

    ExampleGame::play(directory.path()).unwrap();
    let lines = OUTPUT_LINES.take();
    for event in ["hop", "jump"] {
        assert!(lines.iter().any(|line| line.contains(&format!(": {event} by entity "))), "{event}: {lines:?}");
    }
    assert!(lines.last().unwrap().contains(", score "));
}

#[test]
fn the_game_follows_a_door_to_the_next_map() {
    use crate::level_builder::LevelBuilder;
    let directory = tempfile::tempdir().unwrap();
    LevelBuilder::flat().zone("door", [5, 0, 1, 11], json!({ "map": "b.tmx" })).save(directory.path(), "a.tmx");
    LevelBuilder::flat().zone("goal", [9, 0, 1, 11], json!({})).save(directory.path(), "b.tmx");
    ExampleGame::play(directory.path()).unwrap();
    assert!(OUTPUT_LINES.take().last().unwrap().starts_with("won at tick"));
}
