//! What lasts from map to map: each map's state, health, variables and checkpoints.

use std::path::Path;
use std::sync::Arc;

use playtile::engine::{Input, Start, step};
use playtile::geometry::ivec2;
use playtile::playthrough::Playthrough;
use playtile::project::{Workspace, files};
use serde_json::{Value, json};

use crate::level_builder::{FIRST, LevelBuilder, inputs};

/// A game on the maps of a temporary directory.
pub struct GameFixture {
    pub directory: tempfile::TempDir,
    pub workspace: Workspace,
    pub game: Playthrough,
    /// Every input so far.
    pub inputs: Vec<Input>,
    pub transition_count: usize,
}

impl GameFixture {
    /// Starts on `a.tmx` in `directory`.
    pub fn start(directory: tempfile::TempDir) -> Self {
        let workspace = Workspace::default();
        let game = Playthrough::new(workspace.stage(&directory.path().join("a.tmx")).unwrap(), Start::default());
        Self { directory, workspace, game, inputs: Vec::new(), transition_count: 0 }
    }

    pub fn play(&mut self, lines: &str) -> &mut Self {
        for input in inputs(lines) {
            self.transition_count += usize::from(self.game.get_pending_transition().is_some());
            self.game.advance(input, &self.workspace).unwrap();
            self.inputs.push(input);
        }
        self
    }

    /// Holds `buttons` until the first tick on the map `name`, which must be within a minute.
    #[track_caller]
    pub fn walk_to_map(&mut self, buttons: &str, name: &str) -> &mut Self {
        let has_arrived = (0..3600).any(|_| self.play(&format!("1 {buttons}")).get_map_name() == name);
        assert!(has_arrived, "{name} was not entered; the player is {:?}", self.game.state().player());
        self
    }

    pub fn get_map_name(&self) -> String {
        files::name(&self.game.stage().path).into()
    }

    fn get_health(&self) -> f32 {
        self.game.state().player().unwrap().health
    }
}

/// Adds a door in column 12 to `first`, and a door back in column 1 to `second`, which has no player object.
fn create_game(first: LevelBuilder, second: LevelBuilder, rules: Value) -> GameFixture {
    let directory = tempfile::tempdir().unwrap();
    let first = first.put("door", 12, 10, json!({ "map": "b.tmx", "door.x": 4, "door.y": 10 }));
    first.save(directory.path(), "a.tmx");
    let second =
        second.fill(b'.', [2, 10, 1, 1]).put("door", 1, 10, json!({ "map": "a.tmx", "door.x": 10, "door.y": 10 }));
    second.rules(rules).save(directory.path(), "b.tmx");
    GameFixture::start(directory)
}

fn create_lock_room() -> LevelBuilder {
    LevelBuilder::flat().put("coin", 4, 10, json!({})).put("key", 5, 10, json!({})).put("lock", 8, 10, json!({}))
}

fn list_remaining_objects(fixture: &mut GameFixture) -> [bool; 3] {
    fixture.walk_to_map("right", "b.tmx").walk_to_map("left", "a.tmx");
    [FIRST, FIRST + 1, FIRST + 2].map(|id| fixture.game.state().entity(id).is_some())
}

#[test]
fn pickups_and_locks_stay_gone_unless_their_kind_or_map_resets() {
    let create_fixture = |rules| create_game(create_lock_room(), LevelBuilder::flat(), rules);
    assert_eq!(list_remaining_objects(&mut create_fixture(json!({}))), [false; 3]);
    let coin_rules = json!({ "entities": { "coin": { "traits": { "reset": {} } } } });
    assert_eq!(list_remaining_objects(&mut create_fixture(coin_rules)), [true, false, false]);
    assert_eq!(list_remaining_objects(&mut create_fixture(json!({ "world": { "reset_on_entry": true } }))), [true; 3]);
}

#[test]
fn defeated_enemies_fired_triggers_and_broken_cells_last() {
    let first = LevelBuilder::flat()
        .put("walker", 30, 10, json!({}))
        .put("trigger", 6, 10, json!({ "target": FIRST, "trigger.action": "kill" }))
        .fill(b'B', [2, 8, 1, 1]);
    let rules = json!({ "entities": { "player": { "traits": { "breaker": {} } } } });
    let mut fixture = create_game(first, LevelBuilder::flat(), rules);
    fixture.play("3 -;20 jump;30 -").walk_to_map("right", "b.tmx").walk_to_map("left", "a.tmx").play("60 -");
    let state = fixture.game.state();
    assert_eq!((state.entity(FIRST), state.defeated), (None, 1));
    assert!(state.broken.contains(ivec2(2, 8)));
    assert_eq!(state.memory_of(fixture.game.level().zone(FIRST + 1).unwrap()), [1.0]);
    assert_eq!(fixture.game.tick() as usize, fixture.inputs.len());
}

#[test]
fn health_carries_over_unless_the_map_heals() {
    for (heals, expected_health) in [(false, 2.0), (true, 3.0)] {
        let health = json!({ "health": { "points": 3, "safe_seconds": 10, "knockback": 0 } });
        let rules = json!({ "world": { "heal_on_entry": heals }, "entities": { "player": { "traits": health } } });
        let mut fixture =
            create_game(LevelBuilder::flat().put("walker", 7, 10, json!({})), LevelBuilder::flat(), rules);
        assert_eq!(fixture.walk_to_map("right", "b.tmx").get_health(), expected_health);
        assert_eq!(fixture.walk_to_map("left", "a.tmx").get_health(), expected_health);
    }
}

#[test]
fn a_death_returns_to_the_last_checkpoint_on_any_map() {
    let first = create_lock_room().put("checkpoint", 6, 10, json!({}));
    let second = LevelBuilder::flat().fill(b'.', [10, 11, 20, 1]);
    let mut fixture = create_game(first.clone(), second.clone(), json!({}));
    fixture.walk_to_map("right", "b.tmx").walk_to_map("right", "a.tmx");
    let state = fixture.game.state();
    let player = state.player().unwrap();
    assert!(player.is_alive() && (player.feet().x - 104.0).abs() < 1.0, "{player:?}");
    assert_eq!((state.deaths, state.entity(FIRST + 2)), (1, None));
    assert_eq!(fixture.walk_to_map("right", "b.tmx").walk_to_map("right", "a.tmx").game.state().deaths, 2);

    // A later checkpoint replaces it, also after the player has left and re-entered its map.
    let mut fixture = create_game(first, second.put("checkpoint", 3, 10, json!({})), json!({}));
    fixture.walk_to_map("right", "b.tmx").walk_to_map("left", "a.tmx").walk_to_map("right", "b.tmx").play("400 right");
    assert!(fixture.game.state().deaths > 0 && fixture.transition_count == 3);
}

#[test]
fn a_door_that_names_no_position_leads_to_the_door_back_in_a_map_without_a_player() {
    let directory = tempfile::tempdir().unwrap();
    LevelBuilder::flat().put("door", 5, 10, json!({ "map": "b.tmx" })).save(directory.path(), "a.tmx");
    let second = LevelBuilder::flat().fill(b'.', [2, 10, 1, 1]).put("door", 3, 10, json!({ "map": "c.tmx" }));
    second.put("door", 20, 10, json!({ "map": "a.tmx" })).save(directory.path(), "b.tmx");
    let mut fixture = GameFixture::start(directory);
    fixture.walk_to_map("right", "b.tmx").play("30 -");
    assert!((fixture.game.state().player().unwrap().feet().x - 328.0).abs() < 1.0);
    assert_eq!(fixture.transition_count, 1);
}

#[test]
fn a_saved_game_holds_the_other_maps_the_checkpoint_and_the_variables() {
    let first = create_lock_room().put("checkpoint", 6, 10, json!({}));
    let mut fixture = create_game(first, LevelBuilder::flat().fill(b'.', [10, 11, 20, 1]), json!({}));
    let mut state = fixture.game.state().clone();
    state.belongings.variables.set("bridge", 2.5);
    step(fixture.game.level(), &mut state, Input::default());
    fixture.game = fixture.game.with_state(state);
    fixture.walk_to_map("right", "b.tmx");

    let GameFixture { directory, workspace, game, .. } = &mut fixture;
    let bytes = game.save(directory.path(), workspace);
    let mut restored = Playthrough::load(&bytes, Path::new("save"), directory.path(), workspace).unwrap();
    for input in inputs("400 right") {
        assert_eq!(restored.advance(input, workspace), game.advance(input, workspace));
        assert_eq!(restored.compute_hash(), game.compute_hash());
    }
    assert!(restored.state().deaths > 0);
    assert_eq!(restored.state().belongings.variables.get("bridge"), 2.5);
}

#[test]
fn a_map_that_was_edited_since_its_visit_keeps_its_state() {
    let mut fixture = create_game(create_lock_room(), LevelBuilder::flat(), json!({}));
    fixture.walk_to_map("right", "b.tmx");
    let edited = create_lock_room().put("door", 12, 10, json!({ "map": "b.tmx" })).put("coin", 20, 5, json!({}));
    let stage = Workspace::default().stage(&edited.save(fixture.directory.path(), "a.tmx")).unwrap();
    for input in inputs("200 left") {
        fixture.game.step(input);
    }
    fixture.game.enter_map(Arc::new(stage));
    assert_eq!([FIRST, FIRST + 4].map(|id| fixture.game.state().entity(id).is_some()), [false, true]);
}
