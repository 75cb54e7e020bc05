//! The state of the keyboard and the gamepads, as game input.

use super::{Bindings, Control, GamepadAxis, GamepadButton, PhysicalKey};
use crate::engine::Input;

/// The deflection at which a direction of an axis is pressed.
const AXIS_PRESS_THRESHOLD: f32 = 0.45;
/// The deflection below which it is released. The hysteresis keeps sensor noise from repeating the press.
const AXIS_RELEASE_THRESHOLD: f32 = 0.3;

/// Tracks key and gamepad events, and reports them once per frame. All gamepads control the same player.
#[derive(Clone, Debug, Default)]
pub struct Controls {
    /// The game button of each key and gamepad button.
    pub bindings: Bindings,
    /// Each control that is down, with the id of its gamepad or `None` for a key.
    held_controls: Vec<(Option<u32>, Control)>,
    /// The controls pressed since the last [`Self::take_input`], whether or not they are still held.
    pressed_controls: Vec<Control>,
    /// Whether the last press was on a gamepad.
    pub(super) uses_gamepad: bool,
}

impl Controls {
    /// Records that `key` went down or up. Key repeats have no effect.
    pub fn set_key(&mut self, key: PhysicalKey, is_down: bool) {
        self.set_control(None, Control::Key(key), is_down);
    }

    /// Releases every key, for a loss of focus, after which no key-up events arrive.
    pub fn release_keys(&mut self) {
        self.held_controls.retain(|(gamepad_id, _)| gamepad_id.is_some());
    }

    /// Records the state of a gamepad's `button`. Repeating a state has no effect.
    pub fn set_gamepad_button(&mut self, gamepad_id: u32, button: GamepadButton, is_down: bool) {
        self.set_control(Some(gamepad_id), Control::Gamepad(button), is_down);
    }

    /// Records the `value` of a gamepad's `axis`.
    pub fn set_gamepad_axis(&mut self, gamepad_id: u32, axis: GamepadAxis, value: f32) {
        for &(button, sign) in axis.get_directions() {
            let is_held = self.held_controls.contains(&(Some(gamepad_id), Control::Gamepad(button)));
            let threshold = if is_held { AXIS_RELEASE_THRESHOLD } else { AXIS_PRESS_THRESHOLD };
            self.set_gamepad_button(gamepad_id, button, value * sign >= threshold);
        }
    }

    /// Releases every button of a gamepad that was unplugged.
    pub fn disconnect_gamepad(&mut self, gamepad_id: u32) {
        self.held_controls.retain(|(id, _)| *id != Some(gamepad_id));
    }

    fn set_control(&mut self, gamepad_id: Option<u32>, control: Control, is_down: bool) {
        if !is_down {
            self.held_controls.retain(|held| *held != (gamepad_id, control));
        } else if !self.held_controls.contains(&(gamepad_id, control)) {
            self.held_controls.push((gamepad_id, control));
            self.uses_gamepad = control.is_gamepad();
            if !self.pressed_controls.contains(&control) {
                self.pressed_controls.push(control);
            }
        }
    }

    /// The controls that were pressed since the last [`Self::take_input`], bound or not, oldest first.
    pub fn pressed_controls(&self) -> &[Control] {
        &self.pressed_controls
    }

    /// Returns whether `button` was pressed since the last [`Self::take_input`], and consumes the press.
    pub fn take_gamepad_press(&mut self, button: GamepadButton) -> bool {
        self.pressed_controls.extract_if(.., |control| *control == Control::Gamepad(button)).count() > 0
    }

    /// Returns the buttons that are held, and those that were tapped since the previous call.
    pub fn take_input(&mut self) -> Input {
        let controls = self.pressed_controls.drain(..).chain(self.held_controls.iter().map(|(_, control)| *control));
        controls.filter_map(|control| self.bindings.find_button(control)).fold(Input::default(), Input::with)
    }
}
