//! The windows for sounds and for bindings, and gamepads in the editor.

use std::fs;

use egui::{Key, Role};
use playtile::devices::GamepadEvent;
use playtile::editor::dialogs::Dialog;
use playtile::editor::dialogs::accept_dialog;
use playtile::editor::ids::ActionId;
use playtile::engine::Button;
use playtile::player::{Bindings, GamepadAxis, GamepadButton};
use serde_json::{Value, json};

use super::WindowFixture;
use crate::fixture::{EditorFixture, PROJECT};

impl WindowFixture {
    fn get_sound_entry(&self, name: &str) -> Option<Value> {
        self.tab().project().file.get(&["sounds", name]).cloned()
    }

    fn choose_sound_file(&mut self, relative_path: &str) {
        let path = self.directory.path().join(relative_path);
        let Some(Dialog::Path(dialog)) = self.editor_mut().top_dialog_mut() else { panic!("expected a path dialog") };
        dialog.text = path.to_string_lossy().into();
        accept_dialog(self.editor_mut(), None);
        self.wait_until_idle();
    }

    fn send_gamepad_event(&mut self, event: GamepadEvent) {
        self.editor().devices().gamepads.create_sender(|| {}).send_event(7, event);
        self.wait_until_idle();
    }

    fn tap_gamepad_button(&mut self, button: GamepadButton) {
        for is_down in [true, false] {
            self.send_gamepad_event(GamepadEvent::Button(button, is_down));
        }
    }

    fn count_ticks_with(&self, button: Button) -> usize {
        self.editor().play().unwrap().timeline.inputs().iter().filter(|input| input.holds(button)).count()
    }
}

#[test]
fn files_are_chosen_previewed_removed_and_undone() {
    let mut fixture = EditorFixture::with_starter();
    fixture.change_externally(
        PROJECT,
        r#""type": "jump_at_player""#,
        r#""type": "emit_event", "event": "croak" }, { "type": "jump_at_player""#,
    );
    fs::write(fixture.get_path("game/croak.ogg"), include_bytes!("../../game/sounds/jump.ogg")).unwrap();
    fs::write(fixture.get_path("game/broken.wav"), "RIFF").unwrap();
    let mut window = WindowFixture::new(fixture, [1440.0, 1200.0]);
    window.run_action(ActionId::Sounds);
    let original_json = window.tab().project().file.json.clone();

    window.click("File of croak");
    window.choose_sound_file("game/broken.wav");
    assert!(window.has_label("broken.wav: expected a WAV or Ogg Vorbis file"));
    assert_eq!(window.get_sound_entry("croak"), None);
    window.click("File of croak");
    window.choose_sound_file("game/croak.ogg");
    assert_eq!(window.get_sound_entry("croak"), Some(json!("croak.ogg")));

    window.click("Stop croak");
    window.click("Preview default");
    assert!(window.editor().devices().audio.get_previewed_path().unwrap().ends_with("hills.wav"));
    window.click("Remove the file of jump");
    assert_eq!(window.get_sound_entry("jump"), None);

    window.click_role(Role::TextInput, "New event");
    window.type_text("hopper.jump");
    window.press_key(Key::Enter);
    window.choose_sound_file("game/croak.ogg");
    assert!(window.has_label("File of hopper.jump"));

    for _ in 0..3 {
        window.run_action(ActionId::Undo);
    }
    assert_eq!(window.tab().project().file.json, original_json);
    window.run_action(ActionId::Sounds);
    assert_eq!(window.editor().devices().audio.get_previewed_path(), None);
}

#[test]
fn a_captured_key_runs_no_shortcut_and_changes_the_game_and_its_hint() {
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1440.0, 900.0]);
    window.run_action(ActionId::PlayerSettings);
    let original_tool = window.editor().tools().tool_type().id;
    window.click("Add a key or button for jump");
    window.press_key(Key::Escape);
    assert_eq!(window.editor().devices().rebinding_button, None);
    window.click("Add a key or button for jump");
    window.press_key(Key::E);
    assert_eq!(window.editor().tools().tool_type().id, original_tool);
    window.click("Remove the key Space");

    window.run_action(ActionId::Play);
    assert!(window.has_label("Z or E jumps"));
    window.press_key(Key::Space);
    assert_eq!(window.count_ticks_with(Button::Jump), 0);
    window.press_key(Key::E);
    assert!(window.count_ticks_with(Button::Jump) > 0);
    window.click("Reset the controls");
    assert_eq!(window.editor().devices().controls.bindings, Bindings::default());
}

#[test]
fn a_gamepad_starts_plays_pauses_and_is_rebound() {
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1440.0, 900.0]);
    window.run_action(ActionId::PlayerSettings);
    window.send_gamepad_event(GamepadEvent::Connected("Test Pad".into()));
    assert!(window.has_label("Test Pad"));
    window.click("Add a key or button for jump");
    window.tap_gamepad_button(GamepadButton::LeftBumper);

    window.tap_gamepad_button(GamepadButton::Start);
    window.tap_gamepad_button(GamepadButton::LeftBumper);
    window.send_gamepad_event(GamepadEvent::Axis(GamepadAxis::StickX, 0.9));
    assert!(window.has_label("A or LB jumps") && window.count_ticks_with(Button::Jump) > 0);
    window.send_gamepad_event(GamepadEvent::Disconnected);
    let right_tick_count = window.count_ticks_with(Button::Right);
    window.wait_until_idle();
    assert!(right_tick_count > 0 && window.count_ticks_with(Button::Right) == right_tick_count);

    window.tap_gamepad_button(GamepadButton::Start);
    assert!(window.editor().play().unwrap().is_paused);
    window.harness.input_mut().focused = false;
    window.tap_gamepad_button(GamepadButton::Start);
    assert!(window.editor().play().unwrap().is_paused, "a window without focus ignores gamepads");
}
