//! Connects the editor to the keyboard, the gamepads and the audio output in each frame.

use egui::Context;

use crate::editor::Editor;
use crate::editor::actions::run_action;
use crate::editor::ids::ActionId;
use crate::editor::panels::WindowKind;
use crate::editor::play::audio::update_audio;
use crate::player::GamepadButton;
use crate::ui::game_window::frame_input::read_devices;

/// Reads the game's input, and runs the actions of Start and Select. Call it before the shortcuts are handled, which
/// must not see a key that is being bound.
pub fn begin_device_frame(context: &Context, editor: &mut Editor) {
    if !editor.panels().is_open(WindowKind::PlayerSettings) {
        editor.devices_mut().rebinding_button = None;
    }
    read_devices(context, editor.devices_mut());
    let start_action = match editor.play() {
        None => ActionId::Play,
        Some(session) if session.is_over() => ActionId::Restart,
        Some(_) => ActionId::Pause,
    };
    for (button, action) in [(GamepadButton::Start, start_action), (GamepadButton::Select, ActionId::Restart)] {
        if editor.devices_mut().controls.take_gamepad_press(button) && editor.dialogs().is_empty() {
            run_action(editor, action);
        }
    }
}

/// Plays this frame's audio, and discards the presses that no game has read.
pub fn end_device_frame(editor: &mut Editor) {
    editor.devices_mut().controls.take_input();
    editor.devices_mut().update_settings();
    update_audio(editor);
}
