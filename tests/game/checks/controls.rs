//! Traits that read the player's input, and ability pickups.

use playtile::playtest::check::ProblemCode;
use serde_json::json;

use super::{assert_clean, assert_reports, create_level_with};
use crate::level_builder::{FIRST, LevelBuilder};

#[test]
fn a_trait_that_reads_buttons_is_reported_on_any_entity_but_the_player() {
    let jumping_walker = create_level_with("shell", json!({})).traits("shell", json!({ "jump": {} }));
    assert_reports(jumping_walker, ProblemCode::PlayerInput, "`jump`");
    assert_reports(create_level_with("cannon", json!({ "gun.fires_on": "action" })), ProblemCode::PlayerInput, "`gun`");
    let spawned = create_level_with("cannon", json!({})).traits("cannonball", json!({ "dash": { "requires": "key" } }));
    assert_reports(spawned.put("key", 5, 10, json!({})), ProblemCode::PlayerInput, "`dash`");
}

#[test]
fn action_switches_and_bases_of_the_player_are_not_reported() {
    let level = create_level_with("gate", json!({}));
    assert_clean(level.put("switch", 5, 10, json!({ "target": FIRST, "switch.activation": "action" })));
    let entities = json!({ "runner": { "traits": { "go": {} } }, "player": { "extends": "runner" } });
    assert_clean(LevelBuilder::flat().rules(json!({ "entities": entities })));
}

#[test]
fn an_ability_pickup_needs_a_trait_that_requires_it() {
    let level = create_level_with("wings", json!({}));
    assert_reports(level.clone(), ProblemCode::UnusedAbility, "`air_jump`");
    assert_clean(level.traits("player", json!({ "air_jump": { "requires": "wings" } })));
}

#[test]
fn a_trigger_that_sets_a_variable_needs_no_target() {
    assert_clean(create_level_with("trigger", json!({ "trigger.variable": "alarm" })));
}
