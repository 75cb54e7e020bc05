//! Playing, editing and testing a game across the maps of a world.

use playtile::editor::control::gestures::commit_transaction;
use playtile::editor::document::EditKind;
use playtile::editor::ids::ActionId;
use playtile::editor::play::playtests::watch_playtest;
use playtile::engine::{Button, Outcome};
use serde_json::json;

use crate::fixture::EditorFixture;
use crate::level_builder::{FIRST, LevelBuilder};

impl EditorFixture {
    /// Opens `a.tmx`, which has a key. To its right are `b.tmx` with a lock, and `c.tmx` with the goal.
    fn with_three_maps() -> Self {
        let mut fixture = Self::new();
        let directory = fixture.get_path("game");
        let corridor = LevelBuilder::flat().fill(b'.', [2, 10, 1, 1]);
        LevelBuilder::flat().put("key", 5, 10, json!({})).save(&directory, "a.tmx");
        corridor.clone().put("lock", 10, 10, json!({})).save(&directory, "b.tmx");
        corridor.fill(b'G', [20, 10, 1, 1]).save(&directory, "c.tmx");
        let maps = [("a.tmx", 0), ("b.tmx", 640), ("c.tmx", 1280)]
            .map(|(name, x)| json!({ "fileName": name, "x": x, "y": 0 }));
        std::fs::write(directory.join("game.world"), json!({ "type": "world", "maps": maps }).to_string()).unwrap();
        fixture.open("game/a.tmx");
        fixture
    }

    /// Runs frames of one tick each, and lets background tasks finish after every 50.
    fn play_frames(&mut self, buttons: &[Button], frame_count: u32) {
        for _ in 0..frame_count / 50 {
            self.hold_buttons(buttons, 50);
            self.wait_until_idle();
        }
    }

    fn keep_winning_run(&mut self) {
        self.run_action(ActionId::Play);
        self.play_frames(&[Button::Right], 1100);
        assert_eq!(self.get_game_state().outcome, Some(Outcome::Won));
        self.run_actions(&[ActionId::KeepRun, ActionId::Stop]);
    }

    fn disable_key(&mut self) {
        self.tab_mut().edit_map(EditKind::EditObject, |map| {
            map.edit_objects(|object| object.class == "key", |key| key.class = "coin".into())
        });
        commit_transaction(self);
        self.wait_until_idle();
    }
}

#[test]
fn edges_cost_no_tick_and_only_entered_maps_get_tabs() {
    let mut fixture = EditorFixture::with_three_maps();
    fixture.run_action(ActionId::Play);
    fixture.play_frames(&[Button::Right], 300);
    assert_eq!(fixture.tabs().len(), 1);
    fixture.play_frames(&[Button::Right], 200);
    assert_eq!((fixture.get_title(), fixture.tabs().len()), ("b.tmx".into(), 2));
    fixture.play_frames(&[Button::Right], 350);
    assert_eq!((fixture.get_title(), fixture.get_session().timeline.tick()), ("c.tmx".into(), 850));
    assert_eq!(fixture.get_session().timeline.count_edit_bytes(), 0);
    assert_eq!(fixture.list_errors(), [] as [String; 0]);
}

#[test]
fn an_unsaved_edit_fails_the_playtest_and_show_where_opens_the_next_map() {
    let mut recording_fixture = EditorFixture::with_three_maps();
    recording_fixture.keep_winning_run();
    assert_eq!(recording_fixture.list_playtest_results(), [true]);

    let mut fixture = EditorFixture::new();
    fixture.open(recording_fixture.get_path("game/a.tmx"));
    fixture.disable_key();
    let (playtest, result) = fixture.tab().view.analysis.playtests[0].result.clone().unwrap();
    assert!(!result.passed);
    watch_playtest(&mut fixture, &playtest, &result);
    fixture.play_frames(&[], 200);
    let session = fixture.get_session();
    assert_eq!((fixture.get_title(), session.is_paused), ("b.tmx".into(), true));
    assert_eq!(Some((session.timeline.tick(), session.timeline.state().player().unwrap().feet())), result.failure);
    assert_eq!(fixture.list_playtest_results(), [false]);
}

#[test]
fn an_edit_after_rewinding_replays_the_later_maps() {
    let mut fixture = EditorFixture::with_three_maps();
    fixture.run_action(ActionId::Play);
    fixture.play_frames(&[Button::Right], 1100);
    fixture.play_mut().unwrap().seek(1);
    fixture.hold_buttons(&[], 1);
    assert_eq!(fixture.get_title(), "a.tmx");
    fixture.disable_key();
    fixture.play_frames(&[], 100);
    fixture.play_mut().unwrap().timeline.catch_up(u32::MAX);
    fixture.play_mut().unwrap().seek(u32::MAX);
    fixture.hold_buttons(&[], 1);
    assert_eq!((fixture.get_title(), fixture.get_game_state().outcome.clone()), ("b.tmx".into(), None));
}

#[test]
fn a_change_to_a_map_that_was_left_applies_on_return_and_keeps_its_state() {
    let mut fixture = EditorFixture::with_three_maps();
    fixture.run_action(ActionId::Play);
    fixture.play_frames(&[Button::Right], 450);
    let edited = LevelBuilder::flat().put("key", 5, 10, json!({})).put("coin", 20, 3, json!({}));
    edited.save(&fixture.get_path("game"), "a.tmx");
    fixture.refresh();
    fixture.play_frames(&[], 50);
    fixture.play_frames(&[Button::Left], 200);
    assert_eq!(fixture.get_title(), "a.tmx");
    assert_eq!([FIRST, FIRST + 1].map(|id| fixture.get_game_state().entity(id).is_some()), [false, true]);
}

#[test]
fn a_restart_returns_to_the_entry_and_keeps_the_run_before_it() {
    let mut fixture = EditorFixture::with_three_maps();
    fixture.run_action(ActionId::Play);
    fixture.play_frames(&[Button::Right], 600);
    assert_eq!(fixture.get_game_state().belongings.count("key"), 0);
    let entry_tick = fixture.get_session().timeline.playthrough().entry_tick();
    fixture.run_action(ActionId::Restart);
    assert_eq!((fixture.get_title(), fixture.get_session().timeline.last_tick()), ("b.tmx".into(), entry_tick + 1));
    assert_eq!(fixture.get_game_state().belongings.count("key"), 1);
}
