//! The tiles and traits of side-view games.

use playtile::engine::Direction;
use serde_json::json;

use crate::level_builder::{FIRST, Game, LevelBuilder};

/// The height of the floor of [`LevelBuilder::flat`].
const FLOOR: f64 = 176.0;

/// The player drops from above onto whatever is in cell 2,10.
fn dropping() -> LevelBuilder {
    LevelBuilder::flat().fill(b'.', [2, 10, 1, 1]).fill(b'P', [2, 7, 1, 1])
}

#[test]
fn go_runs_faster_than_it_walks_skids_and_stops() {
    let [mut walker, runner] = ["90 right", "90 right+run"].map(|inputs| LevelBuilder::flat().play(inputs));
    assert!(runner.player().velocity.x > 1.8 * walker.player().velocity.x);
    assert_eq!(walker.player().pose, "run");
    assert_eq!(walker.play("2 left").player().pose, "skid");
    assert_eq!((walker.play("60 -").player().velocity.x, walker.player().pose), (0.0, "idle"));
}

#[test]
fn jump_goes_higher_while_held_and_not_from_the_air() {
    let peak = |inputs| LevelBuilder::flat().play(inputs).peak();
    assert!(peak("5 -;30 jump") < peak("5 -;3 jump;27 -") - 32.0);
    assert_eq!(peak("5 -;3 jump;1 -;3 jump;30 -"), peak("5 -;3 jump;34 -"));
}

#[test]
fn coyote_time_allows_a_late_jump() {
    let jumps = |seconds: f64| {
        let ledge = LevelBuilder::flat().fill(b'.', [5, 11, 20, 1]);
        let mut game = ledge.traits("player", json!({ "jump": { "coyote_seconds": seconds } })).play("3 -");
        game.until("right", |game| !game.player().on_ground).play("2 right;2 right+jump").count("jump")
    };
    assert_eq!([jumps(0.0), jumps(0.1)], [0, 1]);
}

#[test]
fn corner_correction_slips_past_a_ceiling() {
    let peak = |px: i32| {
        let roofed = LevelBuilder::flat().fill(b'#', [3, 8, 1, 1]);
        let mut game = roofed.traits("player", json!({ "jump": { "corner_correction": px } })).play("3 -");
        game.state.actors[0].entity.position.x = 36.0;
        game.play("20 jump").peak()
    };
    assert_eq!(peak(0), 160.0);
    assert!(peak(4) < 128.0);
}

#[test]
fn the_fall_speed_can_be_capped() {
    let game = dropping().traits("player", json!({ "jump": { "max_fall_speed": 120 } })).play("20 -");
    let steps = game.trail.iter().map(|player| player.position.y - player.previous.y);
    assert!((steps.fold(0.0, f64::max) - 2.0).abs() < 1e-9);
}

#[test]
fn a_one_way_tile_is_passed_from_below_and_stood_on() {
    let game = LevelBuilder::flat().fill(b'=', [1, 8, 3, 1]).play("3 -;20 jump;60 -");
    assert_eq!((game.player().feet().y, game.player().on_ground), (128.0, true));
}

#[test]
fn a_partial_tile_is_stood_on_at_its_own_height() {
    assert_eq!(dropping().fill(b'_', [2, 10, 1, 1]).play("40 -").player().feet().y, FLOOR - 8.0);
}

#[test]
fn a_hill_is_walked_over_without_leaving_the_ground() {
    let hill = LevelBuilder::flat().fill(b'<', [5, 10, 1, 1]).fill(b'#', [6, 10, 2, 1]).fill(b'>', [8, 10, 1, 1]);
    let game = hill.play("3 -;90 right+run");
    assert_eq!((game.peak(), game.player().feet().y), (FLOOR - 16.0, FLOOR));
    assert!(game.player().position.x > 160.0 && game.trail[2..].iter().all(|player| player.on_ground));
}

#[test]
fn a_collision_object_is_solid() {
    let game = LevelBuilder::flat().zone("wall", [6, 5, 1, 6], json!({})).play("90 right");
    assert_eq!(game.player().bounds().max.x, 96.0);
}

#[test]
fn climb_goes_up_a_ladder_stands_on_its_top_and_comes_down() {
    let mut game = LevelBuilder::flat().fill(b'H', [2, 5, 1, 6]).put("player", 2, 10, json!({})).play("3 -;30 up");
    let held = game.player().position;
    assert_eq!((game.play("30 -").player().position, game.player().pose), (held, "climb"));
    assert_eq!(game.play("90 up;10 -").player().feet().y, 80.0);
    assert_eq!(game.play("120 down").player().feet().y, FLOOR);
}

#[test]
fn spikes_and_pits_kill() {
    assert!(LevelBuilder::flat().fill(b'^', [5, 10, 1, 1]).play("60 right").is_lost());
    assert!(LevelBuilder::flat().fill(b'.', [4, 11, 9, 1]).play("120 right").is_lost());
}

#[test]
fn breaker_breaks_a_tile_from_below() {
    let mut game = LevelBuilder::flat().fill(b'B', [2, 8, 1, 1]).play("3 -;20 jump;20 -");
    assert_eq!((game.count("break"), game.peak()), (1, 160.0));
    assert!(game.play("20 jump").peak() < 128.0);
}

#[test]
fn walk_turns_at_walls_and_at_ledges_if_asked() {
    let on_ledge =
        |properties| LevelBuilder::flat().fill(b'#', [20, 5, 3, 1]).put("walker", 21, 4, properties).play("240 -");
    assert_eq!(on_ledge(json!({})).entity(FIRST).feet().y, FLOOR);
    assert_eq!(on_ledge(json!({ "walk.minds_ledges": true })).entity(FIRST).feet().y, 80.0);
    let walled = LevelBuilder::flat().fill(b'#', [8, 10, 1, 1]).put("walker", 10, 10, json!({})).play("60 -");
    assert_eq!(walled.entity(FIRST).velocity.x, 30.0);
}

#[test]
fn harmful_takes_health_and_health_gives_a_safe_moment() {
    let met = LevelBuilder::flat().put("walker", 4, 10, json!({}));
    assert!(met.play("90 -").is_lost());
    let game = met.traits("player", json!({ "health": { "points": 3 } })).play("80 -");
    assert_eq!((game.player().health, game.count("hurt")), (2.0, 1));
}

#[test]
fn a_stomp_flattens_an_enemy_scores_drops_and_bounces() {
    let mut game = dropping().put("walker", 2, 10, json!({ "enemy.drops": "key" })).game();
    game.until("-", |game| game.count("stomp") == 1);
    assert_eq!((game.entity(FIRST).pose, game.player().velocity.y), ("flat", -400.0));
    game.play("60 -");
    assert!(!game.has(FIRST) && game.player().is_alive());
    assert_eq!((game.state.belongings.score, game.state.belongings.count("key")), (100, 1));
}

#[test]
fn a_shell_hides_is_kicked_and_knocks_others_out() {
    let level = dropping().put("shell", 2, 10, json!({ "walk.speed": 0 })).put("walker", 20, 10, json!({}));
    let mut game = level.game();
    assert_eq!(game.until("-", |game| game.count("stomp") == 1).play("1 -").entity(FIRST).pose, "hidden");
    assert_eq!(game.until("-", |game| game.count("kick") == 1).play("1 -").entity(FIRST).velocity.x, 240.0);
    game.until("-", |game| game.all("walker").is_empty());
    assert!(game.entity(FIRST).is_alive() && game.player().is_alive());
}

#[test]
fn a_shell_left_alone_comes_out() {
    let mut game = dropping().put("shell", 2, 10, json!({ "shell.hide_seconds": 1 })).game();
    game.until("-", |game| game.count("stomp") == 1).play("70 right");
    assert_eq!((game.entity(FIRST).pose, game.count("kick")), ("walk", 0));
}

#[test]
fn a_pickup_floats_scores_heals_and_goes() {
    let level =
        LevelBuilder::flat().put("coin", 4, 10, json!({})).put("coin", 9, 4, json!({})).put("heart", 5, 10, json!({}));
    let mut game = level.traits("player", json!({ "health": { "points": 3 } })).game();
    game.state.actors[0].entity.health = 1.0;
    game.play("60 right");
    assert_eq!((game.state.belongings.score, game.player().health, game.has(FIRST)), (10, 2.0, false));
    assert_eq!(game.entity(FIRST + 1).feet().y, 80.0);
}

#[test]
fn a_bonus_block_gives_once_and_is_solid() {
    let game = LevelBuilder::flat().put("bonus", 2, 7, json!({})).play("3 -;20 jump;20 -;20 jump;20 -");
    assert_eq!((game.all("coin").len(), game.entity(FIRST).pose, game.peak()), (1, "spent", 144.0));
}

#[test]
fn a_spring_throws_higher_than_a_jump() {
    assert!(dropping().put("spring", 2, 10, json!({})).play("60 -").peak() < FLOOR - 120.0);
}

#[test]
fn a_lock_needs_a_key_and_uses_it_up() {
    let locked = LevelBuilder::flat().put("lock", 6, 10, json!({})).put("lock", 9, 10, json!({}));
    assert_eq!(locked.play("200 right").player().bounds().max.x, 96.0);
    let game = locked.put("key", 4, 10, json!({})).play("200 right");
    assert_eq!((game.player().bounds().max.x, game.state.belongings.count("key")), (144.0, 0));
}

#[test]
fn a_cannon_fires_the_way_that_it_faces() {
    let facing = |way| LevelBuilder::flat().put("cannon", 8, 10, json!({ "facing": way }));
    assert!(facing("left").play("300 -").is_lost());
    let game = facing("right").play("200 -");
    assert_eq!(game.all("cannonball").iter().map(|ball| ball.facing).collect::<Vec<_>>(), [Direction::Right]);
}

#[test]
fn a_platform_follows_its_line_there_and_back_with_its_rider() {
    let level = dropping().put("platform", 2, 8, json!({ "path": FIRST + 1 })).line("", &[[2, 9], [7, 9], [7, 4]]);
    let mut game = level.play("10 -");
    let seat = |game: &Game| game.player().position - game.entity(FIRST).position;
    let (start, first_seat) = (level.game().entity(FIRST).position, seat(&game));
    assert!((game.play("230 -").entity(FIRST).position - start).abs_diff_eq([80.0, -80.0].into(), 1e-6));
    assert!(game.play("240 -").entity(FIRST).position.abs_diff_eq(start, 1e-6));
    assert!(seat(&game).abs_diff_eq(first_seat, 1e-6) && game.trail[10..].iter().all(|player| player.on_ground));
}

#[test]
fn the_player_comes_back_if_told_to() {
    let level =
        LevelBuilder::flat().fill(b'^', [5, 10, 1, 1]).traits("player", json!({ "player": { "respawn": "always" } }));
    let mut game = level.game();
    game.until("right", |game| game.count("respawn") == 1);
    assert_eq!((game.state.deaths, game.player().feet().x, game.state.outcome.clone()), (1, 40.0, None));
}
