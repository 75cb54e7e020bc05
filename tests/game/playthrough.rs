//! Transitions between maps, state hashes and saved games.

use std::path::Path;
use std::sync::Arc;

use playtile::engine::{Input, Outcome, Start};
use playtile::playtest::Playtest;
use playtile::playthrough::Playthrough;
use playtile::project::{Result, Workspace, files};
use serde_json::{Value, json};

use crate::level_builder::{LevelBuilder, inputs};
use crate::support::{copy_directory, in_tree};

/// Writes `a.tmx`, with a key and a door to `deep/b.tmx`, whose goal needs that key.
pub fn create_two_map_game() -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    let first = LevelBuilder::flat().put("key", 3, 10, json!({})).put("door", 8, 10, json!({ "map": "deep/b.tmx" }));
    first.save(directory.path(), "a.tmx");
    LevelBuilder::flat().put("goal", 20, 10, json!({ "needs": "key" })).save(&directory.path().join("deep"), "b.tmx");
    directory
}

fn start_game(map: &Path) -> Playthrough {
    Playthrough::new(Workspace::default().stage(map).unwrap(), Start::default())
}

fn advance_game(game: &mut Playthrough, lines: &str) {
    let workspace = Workspace::default();
    for input in inputs(lines) {
        game.advance(input, &workspace).unwrap();
    }
}

fn load_game(bytes: &[u8], directory: &Path) -> Result<Playthrough> {
    Playthrough::load(bytes, Path::new("slot1.save"), directory, &Workspace::default())
}

#[test]
fn advance_follows_doors_and_carries_the_inventory() {
    let directory = create_two_map_game();
    let mut game = start_game(&directory.path().join("a.tmx"));
    advance_game(&mut game, "100 right");
    assert_eq!(game.stage().path, directory.path().join("deep/b.tmx"));
    assert!(game.tick() == 100 && game.state().tick < 100);
    advance_game(&mut game, "300 right");
    assert!(game.is_over() && game.state().outcome == Some(Outcome::Won));
}

#[test]
fn step_waits_at_a_door_until_the_caller_supplies_the_map() {
    let directory = create_two_map_game();
    let mut expected = start_game(&directory.path().join("a.tmx"));
    let mut game = expected.clone();
    advance_game(&mut expected, "100 right");
    let right = inputs("1 right")[0];
    for _ in 0..100 {
        game.step(right);
    }
    assert!(game.tick() < 100 && !game.is_over());
    let transition = game.get_pending_transition().unwrap();
    assert_eq!(transition.start.belongings.count("key"), 1);
    game.enter_map(Arc::new(Workspace::default().stage(&transition.path).unwrap()));
    for _ in game.tick()..100 {
        game.step(right);
    }
    assert_eq!((game.state(), game.compute_hash()), (expected.state(), expected.compute_hash()));
}

#[test]
fn a_missing_map_is_an_error_that_leaves_the_game_unchanged() {
    let directory = create_two_map_game();
    std::fs::remove_file(directory.path().join("deep/b.tmx")).unwrap();
    let mut game = start_game(&directory.path().join("a.tmx"));
    for input in inputs("100 right") {
        game.step(input);
    }
    let hash = game.compute_hash();
    let error = game.advance(Input::default(), &Workspace::default()).unwrap_err();
    assert!(error.path.ends_with("deep/b.tmx") && game.compute_hash() == hash);
}

#[test]
fn a_game_saved_at_any_tick_continues_identically_in_another_directory() {
    let source = in_tree("tests/released/c0f63a2");
    let copy = tempfile::tempdir().unwrap();
    copy_directory(&source, copy.path());
    let workspace = Workspace::default();
    for name in ["platformer/meadow", "adventure/village", "tanks/outpost"] {
        let playtest = files::parse(&source.join(format!("{name}.win.inputs")), Playtest::read).unwrap();
        let mut game = start_game(&source.join(format!("{name}.tmx")));
        let mut restored = game.clone();
        for input in playtest.inputs().chain(inputs("60 right")) {
            if game.tick().is_multiple_of(97) || game.get_pending_transition().is_some() {
                restored =
                    Playthrough::load(&game.save(&source, &workspace), Path::new("save"), copy.path(), &workspace)
                        .unwrap();
                assert_eq!(restored.state(), game.state());
            }
            assert_eq!(restored.advance(input, &workspace), game.advance(input, &workspace));
            assert_eq!(restored.compute_hash(), game.compute_hash(), "{name} at tick {}", game.tick());
        }
    }
}

#[test]
fn an_invalid_saved_game_is_an_error_that_names_the_file_and_the_cause() {
    let directory = create_two_map_game();
    let mut game = start_game(&directory.path().join("a.tmx"));
    advance_game(&mut game, "2 right");
    let bytes = game.save(directory.path(), &Workspace::default());
    let changes = [
        ("/version", json!(2), "version 2, expected 1"),
        ("/tick_offset", json!(u32::MAX), "tick is"),
        ("/current/state/actors/0/entity/archetype", json!(999), "archetype 999"),
        ("/current/state/actors/0/entity/id", json!(50), "not strictly increasing"),
        ("/current/state/actors/0/memory", json!([]), "0 memory values"),
        ("/current/state/player_spawn/archetype", json!(999), "archetype 999"),
        ("/current/state/zone_memory", json!([1.0]), "zone_memory has 1 values"),
        ("/current/state/next_id", json!(1), "next_id"),
        ("/current/state/camera/screen", json!([i32::MAX, 0]), "camera screen"),
        ("/current/state/tick", json!("soon"), "invalid type"),
    ];
    for (pointer, value, expected_cause) in changes {
        let mut saved: Value = serde_json::from_slice(&bytes).unwrap();
        *saved.pointer_mut(pointer).unwrap() = value;
        let error = load_game(saved.to_string().as_bytes(), directory.path()).err().unwrap();
        assert!(error.path.ends_with("slot1.save") && error.cause.contains(expected_cause), "{pointer}: {error}");
    }
    assert!(load_game(&bytes[..bytes.len() / 2], directory.path()).is_err());
}

#[test]
fn a_saved_game_survives_tile_edits_but_not_added_entities() {
    let directory = tempfile::tempdir().unwrap();
    let bytes =
        start_game(&LevelBuilder::flat().save(directory.path(), "a.tmx")).save(directory.path(), &Workspace::default());
    LevelBuilder::flat().fill(b'#', [9, 9, 2, 2]).save(directory.path(), "a.tmx");
    assert!(load_game(&bytes, directory.path()).is_ok());
    LevelBuilder::flat().put("walker", 9, 10, json!({})).save(directory.path(), "a.tmx");
    assert!(load_game(&bytes, directory.path()).err().unwrap().cause.contains("a.tmx have changed"));
}

#[test]
fn infinite_trait_state_is_saved() {
    let directory = create_two_map_game();
    let bytes = start_game(&directory.path().join("a.tmx")).save(directory.path(), &Workspace::default());
    let mut saved: Value = serde_json::from_slice(&bytes).unwrap();
    saved["current"]["state"]["actors"][0]["memory"][0] = json!("-inf");
    let game = load_game(saved.to_string().as_bytes(), directory.path()).unwrap();
    assert_eq!(game.state().actors[0].memory[0], f64::NEG_INFINITY);
    assert_eq!(
        load_game(&game.save(directory.path(), &Workspace::default()), directory.path()).unwrap().state(),
        game.state()
    );
}
