//! The web export, and the session that it shares with `playtile play`.

mod browser;
mod export;
mod session;

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::level_builder::LevelBuilder;
use crate::support::{exits_with, playtile};

/// Writes a project whose start map has a key and a door to a map with a goal. Returns the path of the start map.
fn write_two_maps(directory: &Path) -> PathBuf {
    let level = LevelBuilder::flat().rules(json!({ "start": "one.tmx" }));
    level.clone().fill(b'G', [30, 10, 1, 1]).save(directory, "two.tmx");
    level.put("key", 4, 10, json!({})).put("door", 8, 10, json!({ "map": "two.tmx" })).save(directory, "one.tmx")
}

/// Exports the project in `directory/game` to `directory/out`, and returns the path of the page.
fn export_page(directory: &Path) -> PathBuf {
    exits_with(0, playtile().current_dir(directory).args(["export", "game", "out", "--format", "web"]));
    directory.join("out/index.html")
}
