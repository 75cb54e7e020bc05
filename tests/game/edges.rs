//! Walking off the edge of a map into its neighbour.

use std::fs;

use playtile::engine::{Entity, Outcome};
use playtile::geometry::{DVec2, dvec2};
use playtile::player::{compute_framing, list_visible_neighbors};
use serde_json::{Value, json};

use crate::lasting_state::GameFixture;
use crate::level_builder::{FIRST, LevelBuilder};

/// Writes `a.tmx` at the origin of a world, and `b.tmx` at `position` in pixels with tiles of `tile_size`.
pub fn create_world(first: LevelBuilder, second: LevelBuilder, position: [i32; 2], tile_size: u32) -> GameFixture {
    let directory = tempfile::tempdir().unwrap();
    let sizes = format!(r#"tilewidth="{tile_size}" tileheight="{tile_size}""#);
    let second_text = second.tmx().replacen(r#"tilewidth="16" tileheight="16""#, &sizes, 1);
    fs::write(directory.path().join("b.tmx"), second_text).unwrap();
    first.save(directory.path(), "a.tmx");
    let [x, y] = position;
    let maps = json!([{ "fileName": "a.tmx", "x": 0, "y": 0 }, { "fileName": "b.tmx", "x": x, "y": y }]);
    fs::write(directory.path().join("game.world"), json!({ "type": "world", "maps": maps }).to_string()).unwrap();
    GameFixture::start(directory)
}

/// A side view of 40 by 12 cells with a floor and no player.
pub fn create_corridor() -> LevelBuilder {
    LevelBuilder::flat().fill(b'.', [2, 10, 1, 1])
}

fn get_player(fixture: &GameFixture) -> Entity {
    *fixture.game.state().player().unwrap()
}

/// Asserts that `lines` move the player over two maps exactly as over one map that is cut in two.
#[track_caller]
fn assert_seamless(preset: &str, rows: &[&str], axis: usize, cut: usize, rules: Value, lines: &str) -> usize {
    let (mut before, mut after) = if axis == 0 {
        rows.iter().map(|row| row.split_at(cut)).unzip()
    } else {
        (rows[..cut].to_vec(), rows[cut..].to_vec())
    };
    let mut position = [0; 2];
    position[axis] = cut as i32 * 16;
    let mut origin = DVec2::ZERO;
    if after.iter().any(|row| row.contains('P')) {
        std::mem::swap(&mut before, &mut after);
        origin[axis] = position[axis].into();
        position[axis] *= -1;
    }
    let first = LevelBuilder::new(preset, &before).rules(rules.clone());
    let mut fixture = create_world(first, LevelBuilder::new(preset, &after), position, 16);
    let expected_trail = LevelBuilder::new(preset, rows).rules(rules).play(lines).trail;
    for (input, expected) in crate::level_builder::inputs(lines).into_iter().zip(expected_trail) {
        fixture.transition_count += usize::from(fixture.game.get_pending_transition().is_some());
        fixture.game.advance(input, &fixture.workspace).unwrap();
        let offset = if fixture.get_map_name() == "a.tmx" { DVec2::ZERO } else { position.map(f64::from).into() };
        let player = get_player(&fixture);
        let error = (player.position + offset + origin).distance(expected.position);
        assert!(error < 1e-6, "tick {}: {player:?}, expected {expected:?}", fixture.game.tick());
        assert!(player.velocity.distance(expected.velocity) < 1e-6 && player.is_alive() == expected.is_alive());
    }
    fixture.transition_count
}

#[test]
fn a_jump_continues_over_a_side_edge_as_on_one_map() {
    let air = "........................";
    let rows = [air, air, air, air, air, air, air, ".P...........<#>........", "########################"];
    for walled in [false, true] {
        for run_ticks in [40, 55, 62, 70, 90] {
            let lines = format!("{run_ticks} right+run;25 right+jump;40 right;130 left");
            let rules = json!({ "world": { "walled": walled } });
            let transition_count = assert_seamless("platformer", &rows, 0, 12, rules, &lines);
            assert!((1..=2).contains(&transition_count), "{transition_count} transitions");
        }
    }
}

#[test]
fn the_player_falls_and_climbs_over_the_top_and_bottom_edges() {
    let rows = ["........", ".P......", "###.#H##", "#....H.#", "#....H.#", "#....H.#", "#....H.#", "########"];
    let lines = "25 right;60 -;25 right;20 up;120 up;20 -";
    assert!(assert_seamless("platformer", &rows, 1, 4, json!({}), lines) >= 1);
    let ladder_rows = ["........", "........", "#H######", "#H.....#", "#H.....#", "#H.....#", "#HP....#", "########"];
    assert_eq!(assert_seamless("platformer", &ladder_rows, 1, 4, json!({}), "40 left;120 up;120 down"), 2);
}

#[test]
fn a_top_down_player_crosses_all_four_sides_and_no_other_edge() {
    let floor = "........";
    for (axis, player_row, row_index, there, back) in [
        (0, ".P......", 3, "right", "left"),
        (0, "......P.", 3, "left", "right"),
        (1, "...P....", 1, "down", "up"),
        (1, "...P....", 6, "up", "down"),
    ] {
        let mut rows = [floor; 8];
        rows[row_index] = player_row;
        let lines = format!("150 {there};150 {back}");
        // At this speed no tick ends exactly at a wall, where rounding would decide whether it is hit.
        let player = json!({ "traits": { "steer": { "speed": 71 } } });
        let rules = json!({ "world": { "walled": true }, "entities": { "player": player } });
        assert_eq!(assert_seamless("adventure", &rows, axis, 4, rules, &lines), 2, "{there}");
    }
}

#[test]
fn a_click_on_a_neighbor_walks_into_it() {
    let second = LevelBuilder::field("adventure").fill(b'.', [2, 5, 1, 1]);
    let mut fixture = create_world(LevelBuilder::field("adventure"), second, [320, 0], 16);
    fixture.play("1 goto:23,5").walk_to_map("-", "b.tmx").play("60 -");
    assert_eq!(fixture.transition_count, 1);
}

#[test]
fn the_wall_of_a_neighbor_stops_the_player_on_its_own_map() {
    let mut fixture = create_world(LevelBuilder::flat(), create_corridor().fill(b'#', [0, 0, 1, 11]), [640, 0], 16);
    fixture.play("600 right");
    assert_eq!((fixture.transition_count, get_player(&fixture).bounds().max.x), (0, 640.0));
}

#[test]
fn a_lock_at_the_edge_of_a_neighbor_needs_its_key() {
    let second = create_corridor().put("lock", 0, 10, json!({}));
    let mut fixture = create_world(LevelBuilder::flat(), second.clone(), [640, 0], 16);
    fixture.play("600 right");
    assert_eq!((fixture.transition_count, get_player(&fixture).bounds().max.x), (1, 0.0));
    assert_eq!(fixture.play("60 left").get_map_name(), "a.tmx");

    let mut fixture = create_world(LevelBuilder::flat().put("key", 5, 10, json!({})), second, [640, 0], 16);
    fixture.play("500 right");
    assert!(fixture.transition_count == 1 && get_player(&fixture).position.x > 32.0);
}

#[test]
fn maps_with_different_tile_sizes_meet_at_their_floors() {
    for tile_size in [8, 24, 32] {
        let top = 11 * (16 - tile_size as i32);
        let mut fixture = create_world(LevelBuilder::flat(), create_corridor(), [640, top], tile_size);
        let speed = get_player(fixture.play("200 right")).velocity.x;
        let player = get_player(fixture.walk_to_map("right", "b.tmx"));
        assert!((player.velocity.x - speed).abs() < 1.0 && player.on_ground && player.center().x < 16.0, "{player:?}");
        assert!((player.feet().y - 176.0).abs() < 1e-6);
        fixture.play("30 right").walk_to_map("left", "a.tmx").play("30 left");
        assert!(fixture.transition_count == 2 && get_player(&fixture).on_ground);
    }
}

#[test]
fn a_fall_kills_only_where_no_neighbor_is_below() {
    for (neighbor_x, expected_outcome) in [(0, None), (400, Some(Outcome::Died))] {
        let first = LevelBuilder::flat().fill(b'.', [0, 11, 6, 1]);
        let mut fixture = create_world(first, create_corridor(), [neighbor_x, 192], 16);
        assert_eq!(fixture.play("120 -").game.state().outcome, expected_outcome);
    }
}

#[test]
fn enemies_turn_at_an_edge_with_a_neighbor() {
    let first =
        LevelBuilder::flat().fill(b'.', [2, 10, 1, 1]).fill(b'P', [38, 10, 1, 1]).put("walker", 1, 10, json!({}));
    let mut fixture = create_world(first, create_corridor(), [-640, 0], 16);
    let walker = *fixture.play("120 -").game.state().entity(FIRST).unwrap();
    assert!(walker.is_alive() && walker.position.x >= 0.0 && walker.velocity.x > 0.0, "{walker:?}");
}

#[test]
fn the_view_slides_over_an_edge_without_a_jump_and_shows_both_maps() {
    let mut fixture = create_world(LevelBuilder::flat(), create_corridor(), [640, 0], 16);
    let canvas_size = dvec2(1000.0, 450.0);
    let mut previous_x = None;
    let mut neighbor_frame_count = 0;
    for _ in 0..480 {
        let game = &fixture.play("1 right").game;
        let framing = compute_framing(game, canvas_size, 1.0);
        let x = framing.center.x + if game.entry_tick() > 0 { 640.0 } else { 0.0 };
        assert!((x - previous_x.replace(x).unwrap_or(x)).abs() < 20.0, "tick {}", game.tick());
        let size = canvas_size / framing.zoom;
        let area = playtile::geometry::Rect::new(framing.center - size / 2.0, size).grown(-0.01);
        for neighbor in list_visible_neighbors(game, game.stage(), area) {
            assert!(neighbor.state.player().is_none() && neighbor.offset.x.abs() == 640.0);
            neighbor_frame_count += 1;
        }
    }
    assert!((20..40).contains(&neighbor_frame_count), "{neighbor_frame_count} frames");
}
