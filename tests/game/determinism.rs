//! Golden state hashes. They are the same on every platform; a change breaks recorded playtests.

use playtile::engine::{Input, Start};
use playtile::playtest::Playtest;
use playtile::playthrough::Playthrough;
use playtile::project::{Workspace, files};
use serde_json::json;

use crate::level_builder::{LevelBuilder, inputs};
use crate::support::in_tree;

/// Plays `inputs` on the map at `path`, and combines the hashes of all ticks.
fn hash_run(path: &std::path::Path, inputs: impl IntoIterator<Item = Input>) -> String {
    let workspace = Workspace::default();
    let mut game = Playthrough::new(workspace.stage(path).unwrap(), Start::default());
    let mut hash = game.compute_hash();
    for input in inputs {
        game.advance(input, &workspace).unwrap();
        hash = hash.rotate_left(1).wrapping_add(game.compute_hash());
    }
    format!("{hash:016x}")
}

#[test]
fn the_released_playtests_keep_their_state_hashes() {
    let hashes = ["platformer/meadow", "adventure/village", "tanks/outpost"].map(|name| {
        let path = in_tree("tests/released/c0f63a2").join(name);
        let playtest = files::parse(&path.with_extension("win.inputs"), Playtest::read).unwrap();
        hash_run(&path.with_extension("tmx"), playtest.inputs().chain(inputs("60 right")))
    });
    assert_eq!(hashes, ["6b782f48e33c1c72", "27382c90ae95ff70", "d8b17d9e92b80eae"]);
}

#[test]
fn a_level_with_rotated_objects_keeps_its_state_hash() {
    let directory = tempfile::tempdir().unwrap();
    let level = LevelBuilder::flat().put("platform", 20, 6, json!({ "path": 21 }));
    let path = level.save(directory.path(), "rotated.tmx");
    let hash_rotated = |angle_offset: f64| {
        let [wall, route, ellipse, walker, wind] = [-17.3, 33.7, 61.1, 12.5, 101.9].map(|angle| angle + angle_offset);
        let objects = format!(
            r#"<object id="20" type="wall" x="70" y="178" width="140" height="8" rotation="{wall}"/>
            <object id="21" x="320" y="112" rotation="{route}"><polyline points="0,0 50,0 50,-70"/></object>
            <object id="22" type="wall" x="260" y="150" width="70" height="40" rotation="{ellipse}"><ellipse/></object>
            <object id="23" type="walker" x="560" y="100" width="16" height="16" rotation="{walker}"/>
            <object id="24" type="water" x="420" y="120" width="60" height="30" rotation="{wind}"/>"#
        );
        std::fs::write(&path, level.tmx().replace("</objectgroup></map>", &(objects + "</objectgroup></map>")))
            .unwrap();
        hash_run(&path, inputs("150 right;20 right+jump;90 right;120 left"))
    };
    assert_eq!(hash_rotated(0.0), "4d4d27dae90e63be");
    assert_ne!(hash_rotated(1e-9), hash_rotated(0.0), "the hash must depend on the rotations");
}
