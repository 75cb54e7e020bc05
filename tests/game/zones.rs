//! Each kind of zone.

use playtile::engine::{CELL, Direction, Outcome, cell_at};
use playtile::geometry::{dvec2, ivec2};
use playtile::playtest::follow_door;
use playtile::project::Workspace;
use serde_json::json;

use crate::level_builder::{FIRST, Game, LevelBuilder};

#[test]
fn a_goal_wins_on_overlap_and_may_need_an_item() {
    let mut game = LevelBuilder::flat().fill(b'G', [5, 10, 1, 1]).game();
    let player = game.until("right", Game::is_won).player();
    assert!(player.bounds().max.x > 80.0 && player.previous.x + player.size.x <= 80.0);
    let guarded = LevelBuilder::flat().put("goal", 5, 10, json!({ "needs": "key" }));
    assert_eq!(guarded.play("45 right").message(), Some("You need: key"));
    assert!(guarded.put("key", 3, 10, json!({})).play("60 right").is_won());
}

#[test]
fn a_hazard_kills_or_hurts() {
    let crossing = |properties| {
        let level = LevelBuilder::flat().put("hazard", 5, 10, properties);
        level.traits("player", json!({ "health": { "points": 3 } })).play("90 right")
    };
    assert!(crossing(json!({})).is_lost());
    assert_eq!(crossing(json!({ "hazard.damage": 1 })).player().health, 2.0);
    let enemy_in = |all| {
        LevelBuilder::flat().put("hazard", 20, 10, json!({ "hazard.harms_all": all })).put("walker", 20, 10, json!({}))
    };
    assert_eq!([false, true].map(|all| enemy_in(all).play("2 -").all("walker").len()), [1, 0]);
}

#[test]
fn a_checkpoint_brings_the_player_back() {
    let mut game = LevelBuilder::flat().put("checkpoint", 5, 10, json!({})).fill(b'^', [9, 10, 1, 1]).game();
    assert_eq!(game.until("right", |game| game.count("respawn") == 1).player().feet(), dvec2(88.0, 176.0));
}

#[test]
fn rooms_hold_the_camera_and_it_slides_between_them() {
    let level = LevelBuilder::new("adventure", &[[b'.'; 80]; 20]).fill(b'P', [38, 5, 1, 1]);
    let mut game = level.zone("room", [0, 0, 40, 14], json!({})).zone("room", [40, 3, 30, 14], json!({})).play("1 -");
    let corner = |game: &Game| game.state.camera.view(&game.level).min / CELL;
    assert_eq!(corner(&game), dvec2(10.0, 0.0));
    assert!((11.0..39.0).contains(&corner(game.play("30 right")).x));
    assert_eq!(corner(game.play("30 -")), dvec2(40.0, 3.0));
}

#[test]
fn a_door_leads_to_a_door_that_stays_shut_until_it_is_left() {
    let level = LevelBuilder::field("adventure").put("door", 4, 5, json!({ "target": FIRST + 1, "facing": "down" }));
    let mut game = level.put("door", 15, 8, json!({ "target": FIRST })).game();
    game.until("right", |game| game.count("door") == 1).play("30 -");
    assert_eq!((cell_at(game.player().center()), game.player().facing), (ivec2(15, 8), Direction::Down));
    game.play("20 down").until("up", |game| game.count("door") == 2);
    assert_eq!(cell_at(game.player().center()), ivec2(4, 5));
}

#[test]
fn a_door_leads_to_a_cell() {
    let mut game = LevelBuilder::field("adventure").put("door", 4, 5, json!({ "door.x": 9, "door.y": 1 })).game();
    assert_eq!(cell_at(game.until("right", |game| game.count("door") == 1).player().center()), ivec2(9, 1));
}

#[test]
fn a_door_leads_to_another_map_with_the_belongings() {
    let (directory, workspace) = (tempfile::tempdir().unwrap(), Workspace::default());
    LevelBuilder::flat().put("", 20, 10, json!({ "name": "porch" })).save(directory.path(), "two.tmx");
    let first = LevelBuilder::flat().put("door", 6, 10, json!({ "map": "two.tmx", "arrive_at": "porch" }));
    let stage = workspace.stage(&first.put("key", 4, 10, json!({})).save(directory.path(), "one.tmx")).unwrap();
    let state = Game::new(stage.level.clone(), &Default::default()).play("90 right").state.clone();
    let Some(Outcome::Left(door)) = &state.outcome else { panic!("{:?}", state.outcome) };
    let (next, start) = follow_door(&workspace, &stage, &state, door).unwrap();
    let game = Game::new(next.level, &start);
    assert_eq!((game.player().feet().x, game.state.belongings.count("key")), (328.0, 1));
}

#[test]
fn a_spawner_keeps_up_its_count_until_its_total() {
    let properties = json!({ "kind": "gem", "count": 2, "spawner.total": 3, "spawner.seconds": 1 });
    let mut game = LevelBuilder::field("adventure").zone("spawner", [8, 5, 4, 1], properties).play("200 -");
    assert_eq!(game.all("gem").len(), 2);
    game.play("200 right;200 left;200 right;200 left;200 -");
    assert_eq!((game.count("pickup"), game.all("gem").len()), (3, 0));
}

#[test]
fn a_roaming_zone_spawns_its_creature_or_else_its_class() {
    let level =
        LevelBuilder::field("browserquest").zone("roaming", [9, 2, 8, 8], json!({ "creature": "crab", "nb": 4 }));
    assert_eq!(level.play("2 -").all("crab").len(), 4);
    let by_layer = json!({ "zones": { "roaming": { "layer": "objects" } } });
    let level = LevelBuilder::new("browserquest", &[[b'.'; 9]; 9]).zone("rat", [0, 0, 8, 8], json!({ "creature": "" }));
    assert_eq!(level.rules(by_layer).play("2 -").all("rat").len(), 3);
}

#[test]
fn a_trigger_opens_starts_and_kills() {
    let pulled = |level: LevelBuilder, action| {
        let mut game = level.put("trigger", 4, 10, json!({ "target": FIRST, "trigger.action": action })).play("5 -");
        (game.clone(), game.play("40 right;20 -").clone())
    };
    let (before, after) = pulled(LevelBuilder::flat().put("lock", 20, 10, json!({})), "signal");
    assert!(before.has(FIRST) && !after.has(FIRST));
    let waiting = LevelBuilder::flat().put("platform", 20, 5, json!({ "path": FIRST + 1, "follow_path.waits": true }));
    let (before, after) = pulled(waiting.line("", &[[0, 0], [9, 0]]), "signal");
    assert_eq!([before, after].map(|game| game.entity(FIRST).velocity.x.round()), [0.0, 40.0]);
    let ambush = LevelBuilder::flat().zone("spawner", [20, 5, 3, 3], json!({ "kind": "coin", "spawner.waits": true }));
    assert_eq!(<[Game; 2]>::from(pulled(ambush, "signal")).map(|game| game.all("coin").len()), [0, 1]);
    let pen = LevelBuilder::flat().zone("", [20, 9, 9, 2], json!({})).put("walker", 24, 10, json!({}));
    assert_eq!(pulled(pen.put("walker", 35, 10, json!({})), "kill").1.all("walker").len(), 1);
}

#[test]
fn a_guarded_zone_rewards_the_last_kill() {
    let level =
        LevelBuilder::field("adventure").zone("guarded", [3, 3, 8, 5], json!({ "reward": "key", "target": FIRST + 1 }));
    let prey = json!({ "roam.speed": 0, "chase.speed": 0, "health.points": 1 });
    let mut game = level.put("gate", 15, 5, json!({})).put("slime", 3, 5, prey).play("40 -");
    assert_eq!((game.all("key").len(), game.has(FIRST + 1)), (0, true));
    assert_eq!((game.play("40 action").all("key").len(), game.has(FIRST + 1)), (1, false));
}

#[test]
fn wind_pushes_and_water_can_be_swum_in() {
    let windy = LevelBuilder::flat().zone("wind", [0, 0, 40, 11], json!({ "push_x": 60 })).play("61 -");
    assert!((windy.player().feet().x - 100.0).abs() < 1e-6);
    let strokes = "5 jump;3 -;".repeat(12);
    assert!(LevelBuilder::flat().zone("water", [0, 0, 40, 11], json!({})).play(&strokes).peak() < 32.0);
    assert!(LevelBuilder::flat().play(&strokes).peak() > 128.0);
}

#[test]
fn a_message_shows_while_inside() {
    let mut game = LevelBuilder::flat().put("message", 2, 10, json!({ "text": "Go right" })).play("60 -");
    assert_eq!(game.message(), Some("Go right"));
    assert_eq!(game.play("90 right").message(), None);
}

#[test]
fn music_is_announced_once_per_change() {
    let level = LevelBuilder::flat().put("music", 4, 10, json!({ "track": "cave" })).put(
        "music",
        7,
        10,
        json!({ "track": "cave" }),
    );
    let game = level.play("120 right");
    assert_eq!((game.state.music.as_str(), game.count("music")), ("cave", 1));
}

#[test]
fn a_spawner_of_pickups_does_not_hold_up_a_win() {
    let level = LevelBuilder::flat().put("walker", 9, 10, json!({})).zone(
        "hazard",
        [7, 10, 1, 1],
        json!({ "hazard.harms_all": "Yes" }),
    );
    let level = level.zone("spawner", [20, 2, 9, 3], json!({ "kind": "coin", "spawner.total": 3 }));
    assert!(level.rules(json!({ "world": { "win_when_clear": true } })).play("300 -").is_won());
}

#[test]
fn removing_the_player_is_a_death() {
    let level = LevelBuilder::flat().put(
        "trigger",
        4,
        10,
        json!({ "target": crate::level_builder::PLAYER, "trigger.action": "remove" }),
    );
    assert_eq!(level.game().until("right", Game::is_lost).count("died"), 1);
}

#[test]
fn the_player_faces_the_same_way_beyond_a_door_to_another_map() {
    let mut game = LevelBuilder::flat().put("door", 0, 10, json!({ "map": "b.tmx" })).game();
    let Some(Outcome::Left(door)) = game.until("left", |game| game.state.outcome.is_some()).state.outcome.clone()
    else {
        panic!()
    };
    let beyond = Game::new(LevelBuilder::flat().level(), &playtile::engine::Start::through(&door, &game.state));
    assert_eq!(beyond.player().facing, Direction::Left);
}
