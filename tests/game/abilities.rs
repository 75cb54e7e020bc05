//! Air jumps, dashes, wall moves, dropping through floors, and traits that require an item.

use playtile::engine::{Ability, Blocking, CELL, Mechanism, Start, Trait};
use playtile::playtest::{compute_ability_arcs, jump_arcs};
use playtile::project::Workspace;
use serde_json::{Value, json};

use crate::level_builder::{FIRST, Game, LevelBuilder};

/// The y of the feet of an entity on the floor of [`LevelBuilder::flat`].
const FLOOR_Y: f64 = 11.0 * CELL;

fn create_level(player_traits: Value) -> LevelBuilder {
    LevelBuilder::flat().traits("player", player_traits)
}

#[test]
fn air_jumps_are_counted_and_refilled_on_landing() {
    let inputs = "3 -;20 jump;1 -;14 jump;1 -;14 jump;1 -;14 jump;90 -";
    let plain = LevelBuilder::flat().play(inputs);
    for count in [1, 2] {
        let mut game = create_level(json!({ "air_jump": { "count": count } })).play(inputs);
        assert_eq!(game.count("jump"), 1 + count);
        assert!(game.peak() < plain.peak() - 2.0 * CELL * count as f64);
        assert_eq!(game.play(inputs).count("jump"), 2 * (1 + count));
    }
}

#[test]
fn a_jump_in_coyote_time_does_not_use_the_air_jump() {
    let level = create_level(json!({ "jump": { "coyote_seconds": 0.2 }, "air_jump": {} })).fill(b'.', [4, 11, 36, 1]);
    let mut game = level.play("3 -");
    game.until("right", |game| !game.player().on_ground).play("10 jump");
    assert_eq!(game.count("jump"), 1);
    assert_eq!(game.play("1 -;5 jump").count("jump"), 2);
}

#[test]
fn a_dash_crosses_a_gap_without_sinking_and_has_a_cooldown() {
    let level = create_level(json!({ "dash": {} })).fill(b'.', [3, 11, 2, 1]);
    let mut game = level.play("3 -;1 action;12 -;1 action;5 -");
    assert_eq!((game.count("dash"), game.player().feet().y), (1, FLOOR_Y));
    assert!(game.player().position.x > 5.0 * CELL);
    assert_eq!(game.play("20 -;1 action").count("dash"), 2);
}

#[test]
fn only_air_count_dashes_start_in_the_air() {
    let level = create_level(json!({ "dash": { "cooldown_seconds": 0 } }));
    let mut game = level.play("3 -;18 jump;1 action;13 -;1 action");
    assert_eq!(game.count("dash"), 1);
    assert_eq!(game.play("60 -;10 jump;1 action").count("dash"), 2);
}

#[test]
fn a_dash_without_gravity_follows_the_held_direction() {
    let level = LevelBuilder::field("adventure").traits("player", json!({ "dash": { "button": "run" } }));
    let start_position = level.game().player().position;
    let offset = level.play("1 down+run;20 -").player().position - start_position;
    assert!(offset.x == 0.0 && offset.y > 3.0 * CELL, "{offset}");
}

#[test]
fn a_wall_slide_limits_the_fall_speed() {
    let level = create_level(json!({ "wall_slide": { "speed": 30 } })).fill(b'#', [3, 0, 1, 11]);
    let game = level.play("3 -;20 right+jump;30 right");
    let player = game.player();
    assert_eq!(player.pose, "slide");
    assert!((player.position.y - player.previous.y - 0.5).abs() < 1e-9);
}

#[test]
fn wall_jumps_climb_a_shaft_and_take_precedence_over_air_jumps_in_any_order() {
    for traits in [json!({ "wall_jump": {}, "air_jump": {} }), json!({ "air_jump": {}, "wall_jump": {} })] {
        let level = create_level(traits).fill(b'#', [3, 0, 1, 11]).fill(b'#', [0, 0, 1, 11]);
        let mut game = level.play("3 -;15 right+jump;1 right;14 left+jump;1 left;14 right+jump;1 right");
        assert_eq!(game.count("jump"), 3);
        assert!(game.peak() < FLOOR_Y - 8.0 * CELL);
        let slots = game.level.iter_slots(&game.state.actors[0]).map(|value| format!("{} {value}", value.slot.name));
        assert!(slots.collect::<Vec<_>>().contains(&"air jumps used 0".into()));
        assert_eq!(game.play("1 jump").count("jump"), 4);
    }
}

#[test]
fn down_and_jump_drop_through_one_way_floors_only() {
    let level = create_level(json!({ "drop_through": {}, "air_jump": {} }));
    let on_tiles = level.clone().fill(b'=', [0, 8, 6, 1]);
    let on_platform = level.clone().put("platform", 2, 8, json!({}));
    for level in [on_tiles, on_platform] {
        let mut game = level.play("3 -;20 jump;60 -");
        assert!(game.player().feet().y < FLOOR_Y);
        game.play("5 down+jump;40 -");
        assert_eq!((game.player().feet().y, game.count("jump"), game.count("drop")), (FLOOR_Y, 1, 1));
        assert_eq!(game.play("5 down+jump").count("jump"), 2, "on solid ground it is a jump");
    }
    let half_solid = level.fill(b'=', [2, 8, 1, 1]).put("lock", 3, 8, json!({}));
    let mut game = half_solid.play("3 -;20 jump;60 -");
    game.until("right", |game| game.player().bounds().max.x > 3.0 * CELL + 2.0).play("1 down+jump");
    assert_eq!(game.count("drop"), 0);
}

#[test]
fn a_pickup_grants_the_ability_that_requires_it() {
    let level = create_level(json!({ "air_jump": { "requires": "wings" } })).put("wings", 5, 10, json!({}));
    let double_jump = "10 jump;1 -;10 jump;90 -";
    let mut game = level.play("3 -");
    assert_eq!(game.play(double_jump).count("jump"), 1);
    assert_eq!(game.play("60 right").play(double_jump).count("jump"), 3);
    let player = game.player();
    let air_jump = game.level.archetype(&player).traits.iter().last().unwrap();
    assert_eq!(Trait::required_item(air_jump).map(|item| item.as_str()), Some("wings"));
    assert_eq!(air_jump.mechanism(), Mechanism::Ability(Ability::AirJump));
}

#[test]
fn a_requirement_switches_lasting_effects_on_and_off() {
    let level = LevelBuilder::flat()
        .put("platform", 20, 5, json!({ "block.requires": "key" }))
        .put("platform", 24, 5, json!({}))
        .put("walker", 30, 10, json!({ "walk.requires": "key" }))
        .put("key", 4, 10, json!({}))
        .put("lock", 9, 10, json!({}));
    let get_state =
        |game: &Game| (game.entity(FIRST).blocking, game.entity(FIRST + 1).blocking, game.entity(FIRST + 2).velocity.x);
    let mut game = level.play("2 -");
    assert_eq!(get_state(&game), (Blocking::None, Blocking::Top, 0.0));
    game.until("right", |game| !game.has(FIRST + 3)).play("1 -");
    assert_eq!(get_state(&game), (Blocking::Top, Blocking::Top, -30.0));
    game.until("right", |game| !game.has(FIRST + 4)).play("1 -");
    assert_eq!(get_state(&game), (Blocking::None, Blocking::Top, 0.0));
}

#[test]
fn a_trait_of_the_game_can_require_an_item() {
    let level = LevelBuilder::flat().traits("walker", json!({ "hop": { "requires": "key" } }));
    let level = level.put("walker", 35, 10, json!({})).put("key", 4, 10, json!({}));
    let mut game = Game::new(level.stage_in(&Workspace::new(crate::hop::registry())).level, &Start::default());
    for _ in 0..180 {
        assert_eq!(game.play("1 -").entity(FIRST).feet().y, FLOOR_Y);
    }
    game.play("40 right").until("-", |game| game.entity(FIRST).feet().y < FLOOR_Y);
}

#[test]
fn a_zone_trait_can_require_an_item() {
    let level =
        LevelBuilder::flat().put("goal", 5, 10, json!({ "goal.requires": "boots" })).put("boots", 8, 10, json!({}));
    let mut game = level.play("90 right");
    assert!(!game.is_won() && !game.has(FIRST + 1));
    game.until("left", |game| game.is_won());
}

#[test]
fn the_jump_guide_has_an_arc_for_each_ability() {
    assert_eq!(compute_ability_arcs(&LevelBuilder::flat().level()), []);
    let traits = json!({ "air_jump": { "requires": "wings" }, "dash": { "button": "run" }, "wall_jump": {} });
    let level = create_level(traits).level();
    let running = jump_arcs(&level).pop().unwrap();
    let [wall_jump, air_jump, dash, both] = compute_ability_arcs(&level).try_into().unwrap();
    assert_eq!(
        [wall_jump.name, air_jump.name, dash.name, both.name],
        ["wall jump", "air jump", "dash", "dash + air jump"]
    );
    assert!(wall_jump.height() > 3.0 * CELL);
    assert!(air_jump.height() > running.height() + 2.0 * CELL);
    assert!(dash.length() > running.length() + CELL);
    assert!(both.length() > air_jump.length() + CELL);
}
