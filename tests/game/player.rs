//! The clock, input mapping, hints, framing and HUD of a running game.

use playtile::engine::{Button, DT, Input, Start, Tags};
use playtile::geometry::{dvec2, ivec2};
use playtile::player::{Controls, Counter, Ending, Hud, PhysicalKey, Player, compute_framing, get_clip_area};
use playtile::playthrough::Playthrough;
use playtile::project::Workspace;
use serde_json::json;

use crate::level_builder::LevelBuilder;

fn run_frame(player: &mut Player, seconds: f64, input: Input) -> Vec<Input> {
    thread_local! {
        static STATE: playtile::engine::State = LevelBuilder::flat().game().state;
    }
    STATE.with(|state| player.begin_frame(seconds, input, state));
    std::iter::from_fn(|| player.take_tick()).collect()
}

#[test]
fn the_tick_rate_is_independent_of_the_frame_rate() {
    for frame_rate in [24, 60, 144, 1000] {
        let mut player = Player::default();
        let frames = (0..frame_rate * 2).map(|_| run_frame(&mut player, 1.0 / f64::from(frame_rate), Input::default()));
        let tick_count = frames.flatten().count();
        assert!((119..=120).contains(&tick_count), "{tick_count} ticks at {frame_rate} frames per second");
    }
}

#[test]
fn a_stall_is_not_simulated_in_a_burst() {
    assert!(run_frame(&mut Player::default(), 30.0, Input::default()).len() <= 12);
}

#[test]
fn a_tap_and_a_click_in_a_frame_without_a_tick_reach_exactly_one_tick() {
    let mut player = Player::default();
    let mut controls = Controls::default();
    controls.set_key(PhysicalKey::Space, true);
    controls.set_key(PhysicalKey::Space, false);
    assert_eq!(run_frame(&mut player, DT / 4.0, controls.take_input()), []);
    player.click_cell(ivec2(3, 4));
    let mut expected = Input::of(&[Button::Jump]);
    expected.goto = Some(ivec2(3, 4));
    assert_eq!(run_frame(&mut player, 2.0 * DT, controls.take_input()), [expected, Input::default()]);
}

#[test]
fn a_button_stays_held_while_any_of_its_keys_is_down() {
    let mut controls = Controls::default();
    controls.set_key(PhysicalKey::KeyA, true);
    controls.set_key(PhysicalKey::ArrowLeft, true);
    controls.take_input();
    controls.set_key(PhysicalKey::KeyA, false);
    assert_eq!(controls.take_input(), Input::of(&[Button::Left]));
    controls.release_keys();
    assert_eq!(controls.take_input(), Input::default());
}

#[test]
fn the_hud_does_not_count_projectiles_as_enemies() {
    let level =
        LevelBuilder::flat().put("cannon", 20, 5, json!({ "facing": "right" })).put("walker", 38, 10, json!({}));
    let mut game = level.rules(json!({ "world": { "win_when_clear": true } })).game();
    game.until("-", |game| !game.all("cannonball").is_empty());
    let tagged_count = game.state.entities().filter(|entity| entity.tags.has(Tags::ENEMY)).count();
    assert_eq!(tagged_count, 2, "the cannonball has the `enemy` trait");
    assert!(Hud::new(&game.level, &game.state).counters.contains(&Counter::Enemies(1)));
}

#[test]
fn the_hud_lists_health_score_items_and_the_ending() {
    let level = LevelBuilder::flat().put("key", 3, 10, json!({})).put("key", 4, 10, json!({}));
    let game = level.fill(b'G', [8, 10, 1, 1]).play("200 right");
    let hud = Hud::new(&game.level, &game.state);
    let score = Counter::Score(game.state.belongings.score);
    assert_eq!(hud.counters, [Counter::Health(1.0), score, Counter::Item("key".into(), 2)]);
    assert_eq!((hud.counters[2].to_string().as_str(), hud.ending), ("key ×2", Some(Ending::Won)));
}

#[test]
fn hints_list_only_the_controls_that_the_player_has() {
    let format_hints = |level: LevelBuilder| {
        let game = level.game();
        Controls::default().format_hints(&game.level, &game.state)
    };
    assert_eq!(format_hints(LevelBuilder::flat()), "Arrows or WASD move · Space or Z jumps · Shift runs");
    let expected = "Arrows or WASD move · X attacks or acts · A click walks there";
    assert_eq!(format_hints(LevelBuilder::field("adventure")), expected);
}

#[test]
fn framing_uses_an_integer_zoom_and_stays_inside_the_map() {
    let start_game = |camera| {
        let world = json!({ "view_width": 10, "view_height": 10, "camera": camera });
        let stage = LevelBuilder::flat().rules(json!({ "world": world })).stage_in(&Workspace::default());
        Playthrough::new(stage, Start::default())
    };
    let game = start_game("follow");
    let framing = compute_framing(&game, dvec2(900.0, 500.0), 1.0);
    assert_eq!((framing.zoom, framing.center.x), (3.0, 150.0));
    assert_eq!(compute_framing(&game, dvec2(240.0, 240.0), 1.0).zoom, 1.5);
    assert_eq!(get_clip_area(&game, 1.0), None);
    assert_eq!(get_clip_area(&start_game("screens"), 1.0).unwrap().size(), dvec2(160.0, 160.0));
}
