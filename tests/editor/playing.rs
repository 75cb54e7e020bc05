//! Playing, rewinding and editing a running game.

use playtile::editor::commands::kinds::set_project_value;
use playtile::editor::control::gestures::{commit_transaction, move_pointer};
use playtile::editor::control::navigation::show_tab;
use playtile::editor::control::play_session::{PlaySession, get_latest_run};
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::dialogs::question::AnswerId;
use playtile::editor::document::EditKind;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::play::advance_game;
use playtile::editor::play::playtests::{ask_rename_playtest, ask_replace_playtest, keep_playtest};
use playtile::editor::tasks::TaskKind;
use playtile::editor::view::tool_options::PlacementItem;
use playtile::engine::{Button, DT, Input, Outcome, Setting, Start, State};
use playtile::map::PropertyValue;
use playtile::playtest::{Playtest, replay};
use playtile::project::starter::STARTERS;
use playtile::project::{Workspace, files};
use serde_json::Value;

use crate::fixture::{EditorFixture, HOLLOW, MEADOW, encode_map};

const MEADOW_PLAYTEST: &str = "game/meadow.win.inputs";

impl EditorFixture {
    /// Creates a new map with a floor in row 10, the player at its left end and a goal at its right end.
    pub fn with_corridor() -> Self {
        let mut fixture = Self::with_blank_map("orthogonal", false);
        fixture.drag((0, 10), (23, 10));
        fixture.choose_tool(ToolId::Place);
        fixture.click((1, 9));
        fixture.choose_tool(ToolId::Zone);
        fixture.drag((20, 8), (21, 9));
        fixture.choose_tool(ToolId::Stamp);
        fixture
    }

    /// Runs `tick_count` frames of one tick each with `buttons` held.
    pub fn hold_buttons(&mut self, buttons: &[Button], tick_count: u32) {
        for _ in 0..tick_count {
            advance_game(self, DT, Input::of(buttons));
        }
    }

    #[track_caller]
    pub fn get_session(&self) -> &PlaySession {
        self.play().expect("no game is running")
    }

    #[track_caller]
    pub fn get_game_state(&self) -> &State {
        self.get_session().timeline.state()
    }

    /// Returns the title of the active tab.
    pub fn get_title(&self) -> String {
        self.tab().document().title()
    }

    /// Returns whether each playtest of the active map has passed.
    pub fn list_playtest_results(&self) -> Vec<bool> {
        self.tab().view.analysis.playtests.iter().map(|entry| entry.has_passed()).collect()
    }

    /// Sets the value at `keys` in the project file, as one history step.
    pub fn set_project_setting(&mut self, keys: &[&str], value: impl Into<Value>) {
        set_project_value(&mut self.tab_mut(), keys, Some(value.into()));
        commit_transaction(self);
    }

    /// Moves the pointer to the centre of `cell`.
    pub fn hover_cell(&mut self, cell: (i32, i32)) {
        let pointer = self.get_pointer_at(cell);
        move_pointer(self, pointer);
    }

    /// Plays the first level of the starter up to its door, and returns the tick there.
    fn play_to_door(&mut self) -> u32 {
        self.run_action(ActionId::Play);
        for input in files::parse(&self.get_path(MEADOW_PLAYTEST), Playtest::read).unwrap().inputs() {
            advance_game(self, DT, input);
        }
        self.get_game_state().tick
    }

    /// Requests the map beyond the door that the player has reached, waits until it is loaded, and enters it.
    fn pass_door(&mut self) {
        advance_game(self, 0.0, Input::default());
        self.wait_until_idle();
        self.hold_buttons(&[], 1);
    }

    /// Replays the whole recording on the edited map, and returns the right edge of the player at its end.
    fn compute_final_player_x(&mut self) -> f64 {
        self.hold_buttons(&[], 1);
        let timeline = &mut self.play_mut().unwrap().timeline;
        timeline.catch_up(u32::MAX);
        timeline.trail().last().unwrap().unwrap().bounds().max.x
    }
}

#[test]
fn the_editor_plays_as_the_library_does_at_any_frame_rate() {
    let mut fixture = EditorFixture::with_starter();
    let level = Workspace::default().stage(&fixture.get_path(MEADOW)).unwrap().level;
    let input = Input::of(&[Button::Right]);
    for frame_rate in [24, 60, 144] {
        fixture.run_action(ActionId::Play);
        for _ in 0..frame_rate * 3 {
            advance_game(&mut fixture, 1.0 / f64::from(frame_rate), input);
        }
        let tick_count = fixture.get_game_state().tick;
        assert!((179..=180).contains(&tick_count), "{tick_count} ticks at {frame_rate} frames per second");
        assert_eq!(*fixture.get_game_state(), replay(&level, &Start::default(), vec![input; tick_count as usize]).end);
        fixture.run_action(ActionId::Stop);
    }
}

#[test]
fn stopping_restores_the_tab_and_viewport_and_leaves_the_map_unmodified() {
    let mut fixture = EditorFixture::with_starter();
    let initial_viewport = fixture.tab().view.viewport;
    let initial_bytes = encode_map(fixture.map());
    fixture.play_to_door();
    fixture.pass_door();
    assert_eq!(fixture.get_title(), "hollow.tmx");
    fixture.run_action(ActionId::Stop);
    assert_eq!(fixture.tab().view.viewport, initial_viewport);
    assert!(encode_map(fixture.map()) == initial_bytes);
    assert!(!fixture.tab().is_modified());
    assert!(get_latest_run(&fixture).is_some());
}

#[test]
fn an_edit_at_an_earlier_tick_replays_the_later_ticks_and_can_be_undone() {
    let mut fixture = EditorFixture::with_corridor();
    fixture.run_action(ActionId::Play);
    fixture.hold_buttons(&[Button::Right], 600);
    assert_eq!(fixture.get_game_state().outcome, Some(Outcome::Won));
    fixture.play_mut().unwrap().seek(20);
    fixture.click((10, 9));
    assert_eq!(fixture.compute_final_player_x(), 160.0);
    assert_eq!(fixture.get_game_state().tick, 20);
    fixture.run_action(ActionId::Undo);
    assert!(fixture.compute_final_player_x() > 320.0);
    fixture.run_action(ActionId::WatchRecording);
    fixture.hold_buttons(&[Button::Run], 600);
    assert_eq!(fixture.get_game_state().outcome, Some(Outcome::Won));
}

#[test]
fn deaths_accumulate_over_runs_and_a_map_without_a_player_starts_at_the_pointer() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    for run_count in 1..=2 {
        fixture.hover_cell((7, 3));
        fixture.run_action(ActionId::Play);
        assert_eq!(fixture.get_game_state().player().unwrap().center().x, 120.0);
        fixture.hold_buttons(&[], 45);
        fixture.run_action(ActionId::Stop);
        assert_eq!(fixture.tab().view.analysis.deaths.len(), run_count);
    }
}

#[test]
fn a_playtest_fails_once_an_edit_blocks_it() {
    let mut fixture = EditorFixture::with_corridor();
    fixture.run_action(ActionId::Play);
    fixture.hold_buttons(&[Button::Right], 600);
    fixture.run_action(ActionId::KeepRun);
    fixture.submit_path("game/corridor.tmx");
    fixture.run_action(ActionId::Stop);
    assert!(fixture.get_path("game/corridor.win.inputs").exists());
    assert_eq!(fixture.list_playtest_results(), [true]);
    fixture.click((10, 9));
    fixture.wait_until_idle();
    assert_eq!(fixture.list_playtest_results(), [false]);
}

#[test]
fn a_new_kind_plays_before_any_file_is_saved() {
    let mut fixture = EditorFixture::with_corridor();
    fixture.run_action(ActionId::NewEntityKind);
    fixture.submit_form(&[(FieldId::Name, "slime"), (FieldId::BasedOn, "walker")]);
    fixture.set_project_setting(&["entities", "slime", "traits", "walk", "speed"], 60);
    assert_eq!(fixture.tab().view.tool_options.placement_item, PlacementItem::Entity("slime".into()));
    fixture.click((8, 9));
    fixture.run_action(ActionId::Play);
    fixture.hold_buttons(&[], 30);
    assert_eq!(fixture.get_game_state().entities().last().unwrap().velocity.x, 60.0);
}

#[test]
fn playing_a_map_that_is_not_orthogonal_shows_an_error() {
    let mut fixture = EditorFixture::with_blank_map("isometric", false);
    fixture.run_action(ActionId::Play);
    assert!(fixture.play().is_none());
    assert!(fixture.list_errors()[0].contains("orthogonal"));
}

#[test]
fn unsaved_settings_apply_beyond_a_door_and_the_run_is_kept_as_one_playtest() {
    let mut fixture = EditorFixture::with_starter();
    fixture.set_project_setting(&["world", "slide_seconds"], 2);
    fixture.play_to_door();
    fixture.pass_door();
    fixture.hold_buttons(&[Button::Jump], 40);
    assert_eq!(fixture.get_title(), "hollow.tmx");
    assert_eq!(fixture.get_session().stage.level.world.slide_seconds, 2.0);
    fixture.run_actions(&[ActionId::KeepRun, ActionId::Stop]);
    let playtest = files::parse(&fixture.get_path("game/meadow.run.inputs"), Playtest::read).unwrap();
    assert_eq!(playtest.entries.iter().map(|(_, map)| map).collect::<Vec<_>>(), ["hollow.tmx"]);
    assert_eq!(fixture.list_playtest_results(), [true; 3]);
    // Both tabs share the project document, so the setting outlasts the game without modifying the second map.
    let second_tab = fixture.tabs().nth(1).unwrap();
    assert!(!second_tab.document().is_modified());
    assert_eq!(second_tab.project().rules.world["slide_seconds"], Setting::Number(2.0));
}

#[test]
fn a_door_may_lead_to_an_object_that_is_not_saved_yet() {
    let mut fixture = EditorFixture::with_starter();
    let meadow_id = fixture.id();
    fixture.tab_mut().edit_map(EditKind::EditObject, |map| {
        map.edit_objects(
            |object| object.class == "door",
            |door| door.properties.set("arrive_at", PropertyValue::String("New".into())),
        )
    });
    fixture.open(HOLLOW);
    fixture.tab_mut().edit_map(EditKind::EditObject, |map| {
        map.edit_objects(|object| object.class == "player", |player| player.name = "New".into())
    });
    show_tab(&mut fixture, meadow_id);
    fixture.wait_until_idle();
    assert_eq!(fixture.tab().view.analysis.problems, []);
}

#[test]
fn a_playtest_is_renamed_and_replaced_by_the_last_run() {
    let mut fixture = EditorFixture::with_starter();
    let original_path = fixture.get_path(MEADOW_PLAYTEST);
    ask_rename_playtest(&mut fixture, original_path);
    fixture.submit_form(&[(FieldId::Name, "../fast way")]);
    let renamed_path = fixture.tab().view.analysis.playtests[0].path.clone();
    assert_eq!(files::parent_directory(&renamed_path), fixture.get_path("game"));
    assert!(files::name(&renamed_path).ends_with("fast way.inputs"));
    fixture.run_action(ActionId::Play);
    fixture.hold_buttons(&[], 7);
    fixture.run_action(ActionId::Stop);
    ask_replace_playtest(&mut fixture, renamed_path.clone());
    fixture.answer(AnswerId::Replace);
    assert_eq!(files::parse(&renamed_path, Playtest::read).unwrap().inputs().count(), 7);
    assert_eq!(fixture.tab().view.analysis.playtests.len(), 2);
}

#[test]
fn a_run_that_is_kept_while_the_player_is_dead_passes() {
    let mut fixture = EditorFixture::with_corridor();
    fixture.set_project_setting(&["entities", "player", "traits", "player", "respawn"], "always");
    fixture.choose_tool(ToolId::Eraser);
    fixture.drag((0, 10), (3, 10));
    fixture.run_action(ActionId::Play);
    while fixture.get_game_state().player().unwrap().is_alive() && fixture.get_game_state().tick < 600 {
        fixture.hold_buttons(&[Button::Left], 1);
    }
    assert!(!fixture.get_game_state().player().unwrap().is_alive());
    fixture.run_action(ActionId::KeepRun);
    fixture.submit_path("game/corridor.tmx");
    let (_, result) = fixture.tab().view.analysis.playtests[0].result.as_ref().unwrap();
    assert!(result.passed, "{}", result.summary);
}

#[test]
fn reach_excludes_the_cells_behind_a_wall_and_can_be_switched_off() {
    let mut fixture = EditorFixture::with_corridor();
    fixture.drag((10, 0), (10, 9));
    fixture.run_action(ActionId::Reach);
    let reach = &fixture.tab().view.analysis.reach.as_ref().unwrap().value;
    assert_eq!(reach.missed.len(), 1);
    assert!(!reach.cells.is_empty());
    for cell in &reach.cells {
        assert!(cell.x < 10 || cell.y > 10, "{cell} is behind the wall");
    }
    fixture.run_action(ActionId::Reach);
    assert!(fixture.tab().view.analysis.reach.is_none());
}

#[test]
fn the_next_map_is_preloaded_and_rewinding_returns_to_the_previous_tab() {
    let mut fixture = EditorFixture::with_starter();
    let door_tick = fixture.play_to_door();
    assert_eq!(fixture.tabs().len(), 1);
    assert_eq!(fixture.get_session().timeline.tick(), door_tick);
    assert!(!fixture.get_session().is_over());
    fixture.hold_buttons(&[], 1);
    assert_eq!(fixture.get_title(), "hollow.tmx");
    assert_eq!(fixture.get_game_state().tick, 1);
    for (tick, expected_title) in [(10, "meadow.tmx"), (door_tick + 1, "hollow.tmx")] {
        fixture.play_mut().unwrap().seek(tick);
        fixture.hold_buttons(&[], 1);
        assert_eq!(fixture.get_title(), expected_title);
        assert_eq!(fixture.get_session().timeline.last_tick(), door_tick + 1);
    }
    fixture.run_action(ActionId::Stop);
    for tab in fixture.tabs() {
        assert_eq!(tab.view.analysis.last_run.as_ref().unwrap().value.map_path(), tab.document().path());
    }
}

#[test]
fn a_door_to_a_missing_map_ends_the_game_with_one_error() {
    let mut fixture = EditorFixture::with_starter();
    std::fs::remove_file(fixture.get_path(HOLLOW)).unwrap();
    fixture.play_to_door();
    fixture.pass_door();
    fixture.hold_buttons(&[], 5);
    assert!(fixture.get_session().is_over());
    assert!(!fixture.tasks().is_running(&TaskKind::Open(fixture.get_path(HOLLOW))));
    let errors = fixture.list_errors();
    assert_eq!(errors.len(), 1, "{errors:?}");
    assert!(errors[0].contains("hollow.tmx"));
}

#[test]
fn two_playtests_that_are_kept_at_once_get_different_names() {
    let mut fixture = EditorFixture::with_starter();
    let map_id = fixture.id();
    for tick_count in [3, 4] {
        keep_playtest(&mut fixture, map_id, Start::default(), vec![Input::default(); tick_count], None);
    }
    fixture.wait_until_idle();
    assert_eq!(fixture.tab().view.analysis.playtests.len(), 4);
}

#[test]
fn the_game_window_reads_keys_by_position() {
    use egui::{Event, Key, Modifiers};

    let workspace = Workspace::default();
    let stage = workspace.stage(&STARTERS[0].first_map()).unwrap();
    let mut harness = egui_kittest::Harness::builder()
        .with_step_dt(0.05)
        .build_eframe(|creation| playtile::ui::GameWindow::new(&creation.egui_ctx, workspace, stage));
    // On AZERTY, the key at the position of A is labelled Q, and the one at the position of W is labelled Z.
    for (key, physical_key, pressed_input) in [
        (Key::Q, Key::A, Input::of(&[Button::Left])),
        (Key::Z, Key::W, Input::of(&[Button::Up])),
        (Key::A, Key::Q, Input::default()),
    ] {
        for (pressed, expected_input) in [(true, pressed_input), (false, Input::default())] {
            let physical_key = Some(physical_key);
            harness.event(Event::Key { key, physical_key, pressed, repeat: false, modifiers: Modifiers::NONE });
            harness.run_steps(2);
            assert_eq!(harness.state().playthrough().state().last_input, expected_input);
        }
    }
    assert!(harness.state().playthrough().tick() > 20);
    harness.key_press(Key::Enter);
    harness.step();
    assert!(harness.state().playthrough().tick() < 10);
}
