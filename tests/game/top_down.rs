//! The traits and the camera of adventure and tank games.

use playtile::engine::{CELL, Direction, cell_at};
use playtile::geometry::{DVec2, Rect, dvec2, ivec2};
use playtile::project::Workspace;
use playtile::render::{GameView, Outline, Quad, Sink, View};
use serde_json::json;

use crate::level_builder::{FIRST, Game, LevelBuilder};

fn adventure() -> LevelBuilder {
    LevelBuilder::field("adventure")
}

fn tanks() -> LevelBuilder {
    LevelBuilder::field("tanks")
}

fn cell(game: &Game) -> [i32; 2] {
    cell_at(game.player().center()).into()
}

#[test]
fn steer_goes_eight_ways_or_four_at_one_speed() {
    let diagonal = adventure().play("5 right+down").player().velocity;
    assert!((diagonal.length() - 80.0).abs() < 1e-9 && diagonal.x == diagonal.y);
    assert_eq!(tanks().play("5 right;5 right+down").player().velocity, dvec2(0.0, 60.0));
    assert_eq!(adventure().play("90 up").player().position.y, 0.0, "the map's edge is a wall");
}

#[test]
fn steer_slips_into_a_doorway() {
    let level = adventure().fill(b'#', [5, 0, 1, 12]).fill(b'.', [5, 5, 1, 1]);
    assert!(cell(&level.play("3 down;90 right"))[0] > 6);
}

#[test]
fn click_walk_finds_a_way_round_and_keys_cancel_it() {
    let level = adventure().fill(b'#', [5, 0, 1, 10]);
    assert_eq!(cell(&level.play("1 goto:8,2;400 -")), [8, 2]);
    assert_eq!(cell(&level.play("1 goto:5,5;200 -")), [4, 5], "a wall is walked up to");
    assert_eq!(level.play("1 goto:8,2;20 -;1 left;5 -").player().velocity, DVec2::ZERO);
}

#[test]
fn melee_strikes_ahead_only_and_breaks_tiles() {
    let still = json!({ "roam.speed": 0, "chase.speed": 0 });
    let game = adventure().put("slime", 3, 5, still.clone()).put("slime", 1, 5, still).play("2 action");
    assert_eq!([game.entity(FIRST).health, game.entity(FIRST + 1).health], [1.0, 2.0]);
    assert!(game.entity(FIRST).position.x > 50.0, "a blow throws back");
    assert_eq!(adventure().fill(b'B', [3, 5, 1, 1]).play("2 action").count("break"), 1);
}

#[test]
fn roam_keeps_to_its_zone() {
    let mut game =
        adventure().put("slime", 14, 5, json!({ "zone": FIRST + 1 })).zone("", [12, 3, 6, 5], json!({})).game();
    let walked = Rect::around((0..1500).map(|_| game.play("1 -").entity(FIRST).center() / CELL));
    assert!(walked.size().min_element() > 1.0 && walked.min.x >= 12.0 && walked.max.x <= 18.0, "{walked:?}");
    assert!(walked.min.y >= 3.0 && walked.max.y <= 8.0, "{walked:?}");
}

#[test]
fn chase_goes_for_a_player_in_sight() {
    let level = adventure().put("slime", 5, 5, json!({ "roam.speed": 0 }));
    assert_eq!(level.play("90 -").count("hurt"), 1);
    assert_eq!(level.fill(b'#', [3, 0, 1, 12]).play("90 -").entity(FIRST).center().x, 88.0);
}

#[test]
fn talk_says_its_line_to_a_player_near_by() {
    let mut game = adventure().put("villager", 6, 5, json!({ "text": "Mind the well." })).play("5 -");
    assert_eq!(game.message(), None);
    assert_eq!(game.play("60 right").message(), Some("Mind the well."));
    assert_eq!(game.play("90 left").message(), None);
}

#[test]
fn a_chest_opens_once() {
    let game = adventure().put("chest", 4, 5, json!({ "items": "bow" })).play("40 right;20 left;40 right");
    assert_eq!((game.state.belongings.count("bow"), game.entity(FIRST).pose), (1, "open"));
}

#[test]
fn the_camera_slides_one_screen_in_half_a_second() {
    let mut game = LevelBuilder::new("adventure", &[[b'.'; 86]; 26]).fill(b'P', [31, 14, 1, 1]).game();
    let corner = |game: &Game| game.state.camera.view(&game.level).min / CELL;
    assert_eq!(corner(&game), dvec2(28.0, 12.0));
    game.until("left", |game| corner(game).x < 28.0);
    assert_eq!(cell_at(game.player().center()), ivec2(28, 14), "it starts on the outer ring");
    assert!((corner(game.play("14 -")).x - 14.0).abs() < 1e-6);
    assert!(corner(game.play("14 -")).x > 0.0);
    assert_eq!(corner(game.play("1 -")), dvec2(0.0, 12.0));
}

#[test]
fn creatures_far_from_the_view_sleep() {
    let level =
        LevelBuilder::new("adventure", &[[b'.'; 86]; 14]).fill(b'P', [2, 5, 1, 1]).put("slime", 70, 5, json!({}));
    assert_eq!(level.play("300 -").entity(FIRST), level.game().entity(FIRST));
}

#[test]
fn a_gun_fires_the_way_that_a_standing_tank_faces() {
    for (button, way) in ["right", "left", "up", "down"].into_iter().zip(Direction::ALL) {
        let game = tanks().play(&format!("1 {button};5 -;3 action"));
        let speeds: Vec<_> = game.all("rocket").iter().map(|rocket| rocket.velocity).collect();
        assert_eq!(speeds, [way.vector() * 160.0]);
    }
}

#[test]
fn a_star_reloads_faster() {
    let shots = |level: LevelBuilder| level.play("20 right;300 action").count("shot");
    assert!(shots(tanks().put("star", 3, 5, json!({}))) >= shots(tanks()) + 4);
}

#[test]
fn a_projectile_breaks_bricks_but_not_walls() {
    let game =
        tanks().fill(b'B', [5, 5, 1, 1]).fill(b'#', [7, 5, 1, 1]).fill(b'B', [9, 5, 1, 1]).play("1 right;200 action");
    assert_eq!(game.state.broken.iter().collect::<Vec<_>>(), [ivec2(5, 5)]);
}

#[test]
fn an_enemy_fires_on_sight_only() {
    let level = tanks().put("turret", 9, 5, json!({}));
    assert_eq!(level.play("160 -").player().health, 2.0);
    assert_eq!(level.fill(b'#', [5, 5, 1, 1]).play("160 -").count("shot"), 0);
    assert_eq!(tanks().put("turret", 9, 8, json!({})).play("160 -").count("shot"), 0);
}

#[test]
fn patrol_drives_in_all_four_directions() {
    let mut game = tanks().fill(b'#', [5, 0, 1, 12]).put("raider", 12, 5, json!({})).game();
    let speeds: Vec<_> = (0..3000).map(|_| game.play("1 -").entity(FIRST).velocity).collect();
    assert!(Direction::ALL.iter().all(|way| speeds.contains(&(way.vector() * 35.0))));
}

#[test]
fn tanks_block_each_other() {
    let game = tanks().put("turret", 5, 5, json!({ "gun.range": 0 })).play("90 right");
    assert_eq!(game.player().bounds().max.x, game.entity(FIRST).position.x);
}

#[test]
fn the_level_is_won_when_the_last_enemy_is_gone() {
    let blind = json!({ "gun.range": 0 });
    let mut game = tanks().put("turret", 6, 5, blind.clone()).put("turret", 9, 5, blind).play("1 right");
    assert!(!game.until("action", |game| game.state.defeated == 1).is_won());
    assert!(game.until("action", |game| game.state.defeated == 2).is_won());
    assert!(!tanks().play("10 -").is_won());
}

#[test]
fn a_trigger_can_clear_a_level() {
    let level = tanks().put("turret", 9, 8, json!({}));
    assert!(
        level.put("trigger", 4, 5, json!({ "target": FIRST, "trigger.action": "remove" })).play("60 right").is_won()
    );
}

/// The columns of the quads that are drawn, from back to front.
struct Columns(Vec<i32>);

impl Sink for Columns {
    fn quad(&mut self, quad: &Quad) {
        self.0.push(cell_at(quad.plane_from_unit.transform_point2(DVec2::splat(0.5))).x);
    }

    fn outline(&mut self, _: &Outline) {}
}

#[test]
fn entities_are_drawn_by_depth_between_the_ground_and_the_treetops() {
    let level = adventure().fill(b'H', [7, 0, 1, 1]).fill(b'#', [9, 9, 1, 1]);
    let level = level.put("gem", 4, 8, json!({})).put("gem", 5, 2, json!({}));
    let workspace = Workspace::default();
    let stage = level.rules(json!({ "tiles": { "above": { "classes": ["ladder"] } } })).stage_in(&workspace);
    let (game, mut drawn) = (Game::new(stage.level.clone(), &Default::default()), Columns(Vec::new()));
    let view = View { area: stage.level.bounds, scale: 1.0, milliseconds: 0, eye: None };
    GameView { stage: &stage, state: &game.state, assets: &workspace.assets, between: 1.0 }.draw(&view, &mut drawn);
    assert_eq!(drawn.0, [9, 5, 2, 4, 7]);
}
