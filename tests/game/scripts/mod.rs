//! Rules and scripts, loaded from project files.

mod manual;
mod recipes;
mod rules;
mod sandbox;
mod tools;

use std::path::PathBuf;
use std::sync::Arc;

use playtile::engine::{ScriptError, Start};
use playtile::project::{Stage, Workspace};
use serde_json::json;
use tempfile::TempDir;

use crate::level_builder::{FIRST, Game, LevelBuilder};
use crate::support::in_tree;

/// A project directory with one map and some scripts.
struct ScriptProject {
    directory: TempDir,
    map_path: PathBuf,
}

impl ScriptProject {
    /// `scripts` holds the name and the source of each script.
    fn new(level: &LevelBuilder, scripts: &[(&str, &str)]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let map_path = level.save(directory.path(), "level.tmx");
        std::fs::create_dir(directory.path().join("scripts")).unwrap();
        for (name, source) in scripts {
            std::fs::write(directory.path().join(format!("scripts/{name}.rhai")), source).unwrap();
        }
        Self { directory, map_path }
    }

    /// Creates a flat level with one entity, of id [`FIRST`], whose only trait is the script `probe`.
    fn with_probe(source: &str) -> Self {
        let level = LevelBuilder::flat().traits("robot", json!({ "probe": {} })).put("robot", 9, 10, json!({}));
        Self::new(&level, &[("probe", source)])
    }

    fn compile_stage(&self) -> Stage {
        Workspace::default().stage(&self.map_path).unwrap()
    }

    fn start_game(&self) -> Game {
        Game::new(self.compile_stage().level, &Start::default())
    }

    /// Returns the game after `inputs`, in which no script may fail.
    #[track_caller]
    fn play(&self, inputs: &str) -> Game {
        let mut game = self.start_game();
        assert_eq!(game.play(inputs).state.error, None);
        game
    }
}

/// Returns the error that the script `source` has within three ticks.
#[track_caller]
fn find_error(source: &str) -> Arc<ScriptError> {
    let mut game = ScriptProject::with_probe(source).start_game();
    let error = game.play("3").state.error.clone().unwrap_or_else(|| panic!("no error in: {source}"));
    assert!(game.is_lost());
    assert_eq!((error.entity, error.kind.as_str()), (FIRST, "robot"));
    error
}

/// Returns the first code block of the manual that starts with `prefix`.
fn read_code_block(language: &str, prefix: &str) -> String {
    let page = std::fs::read_to_string(in_tree("docs/scripts.md")).unwrap().replace("\r\n", "\n");
    let (_, rest) = page.split_once(&format!("```{language}\n{prefix}")).expect(prefix);
    format!("{prefix}{}", rest.split_once("```").unwrap().0)
}
