//! Bindings, gamepad state, and the hints that follow them.

use playtile::engine::{Button, Input};
use playtile::player::{Control, Controls, GamepadAxis, GamepadButton, PhysicalKey, PlayerSettings};
use serde_json::json;

#[test]
fn a_stick_has_a_dead_zone_with_hysteresis() {
    let mut controls = Controls::default();
    let directions = [0.4, 0.5, 0.35, 0.2, -1.0, 1.0].map(|value| {
        controls.set_gamepad_axis(0, GamepadAxis::StickX, value);
        controls.take_input().direction().x
    });
    assert_eq!(directions, [0.0, 1.0, 1.0, 0.0, -1.0, 1.0]);
}

#[test]
fn unplugging_a_gamepad_releases_only_its_buttons() {
    let mut controls = Controls::default();
    controls.set_key(PhysicalKey::ShiftRight, true);
    controls.set_gamepad_button(1, GamepadButton::South, true);
    controls.set_gamepad_button(1, GamepadButton::DpadLeft, true);
    controls.set_gamepad_button(2, GamepadButton::South, true);
    controls.take_input();
    controls.disconnect_gamepad(1);
    assert_eq!(controls.take_input(), Input::of(&[Button::Run, Button::Jump]));
    controls.release_keys();
    assert_eq!(controls.take_input(), Input::of(&[Button::Jump]));
}

#[test]
fn a_held_start_button_is_one_press_and_cannot_be_bound() {
    let mut controls = Controls::default();
    controls.bindings.bind(Button::Jump, Control::Gamepad(GamepadButton::Start));
    let presses = [true, true, false, true].map(|is_down| {
        controls.set_gamepad_button(0, GamepadButton::from_standard_index(9).unwrap(), is_down);
        let is_pressed = controls.take_gamepad_press(GamepadButton::Start);
        assert_eq!(controls.take_input(), Input::default());
        is_pressed
    });
    assert_eq!(presses, [true, false, false, true]);
}

#[test]
fn input_and_hints_follow_the_bindings_and_the_last_device() {
    let mut controls = Controls::default();
    controls.bindings.bind(Button::Action, Control::Key(PhysicalKey::Space));
    controls.bindings.unbind(Control::Key(PhysicalKey::ShiftRight));
    controls.bindings.unbind(Control::Key(PhysicalKey::KeyW));
    controls.bindings.bind(Button::Up, Control::Key(PhysicalKey::Digit2));
    controls.set_key(PhysicalKey::Space, true);
    controls.set_key(PhysicalKey::ShiftLeft, true);
    assert_eq!(controls.take_input(), Input::of(&[Button::Action]));
    assert_eq!(controls.format_all_hints(), "Arrows or 2ASD move · Z jumps · X or Space attacks or acts");
    controls.set_gamepad_axis(0, GamepadAxis::RightTrigger, 1.0);
    assert_eq!(controls.format_all_hints(), "Stick or D-pad move · A jumps · X or RT runs · B or Y attacks or acts");
}

#[test]
fn settings_keep_unknown_keys_and_limit_their_gain() {
    let stored = json!({ "version": 1, "volume": 9.0, "bindings": { "KeyK": "jump", "north": "run" }, "later": true });
    let mut settings: PlayerSettings = serde_json::from_str(&stored.to_string()).unwrap();
    assert_eq!(settings.bindings.find_button(Control::Gamepad(GamepadButton::North)), Some(Button::Run));
    let written: serde_json::Value = serde_json::from_str(&serde_json::to_string(&settings).unwrap()).unwrap();
    assert_eq!((&written["bindings"], &written["later"]), (&stored["bindings"], &stored["later"]));
    assert_eq!(settings.get_sound_gain(), 1.0);
    settings.muted = true;
    assert_eq!((settings.get_sound_gain(), settings.get_music_gain()), (0.0, 0.0));
}
