//! The assignment of keys and gamepad buttons to game buttons.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{GamepadButton, PhysicalKey};
use crate::engine::Button;

/// A key or a gamepad button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected the name of a key, such as `KeyA`, or of a gamepad button, such as `south`")]
pub enum Control {
    /// A key.
    Key(PhysicalKey),
    /// A button of any gamepad.
    Gamepad(GamepadButton),
}

impl Control {
    /// Whether it is on a gamepad.
    pub fn is_gamepad(self) -> bool {
        matches!(self, Self::Gamepad(_))
    }

    /// Returns the control under which this one is bound. Both Shift keys count as one.
    fn to_canonical(self) -> Self {
        if self == Self::Key(PhysicalKey::ShiftRight) { Self::Key(PhysicalKey::ShiftLeft) } else { self }
    }
}

impl fmt::Display for Control {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Key(key) => key.fmt(formatter),
            Self::Gamepad(button) => button.fmt(formatter),
        }
    }
}

/// The game button of each bound control. A button may have any number of controls.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Bindings(IndexMap<Control, Button>);

impl Default for Bindings {
    fn default() -> Self {
        use {GamepadButton as Pad, PhysicalKey as Key};
        let defaults: [(Button, &[Key], &[Pad]); 7] = [
            (Button::Left, &[Key::ArrowLeft, Key::KeyA], &[Pad::StickLeft, Pad::DpadLeft]),
            (Button::Right, &[Key::ArrowRight, Key::KeyD], &[Pad::StickRight, Pad::DpadRight]),
            (Button::Up, &[Key::ArrowUp, Key::KeyW], &[Pad::StickUp, Pad::DpadUp]),
            (Button::Down, &[Key::ArrowDown, Key::KeyS], &[Pad::StickDown, Pad::DpadDown]),
            (Button::Jump, &[Key::Space, Key::KeyZ], &[Pad::South]),
            (Button::Run, &[Key::ShiftLeft], &[Pad::West, Pad::RightTrigger]),
            (Button::Action, &[Key::KeyX], &[Pad::East, Pad::North]),
        ];
        let mut buttons = IndexMap::new();
        for (button, keys, gamepad_buttons) in defaults {
            buttons.extend(keys.iter().map(|key| (Control::Key(*key), button)));
            buttons.extend(gamepad_buttons.iter().map(|pad_button| (Control::Gamepad(*pad_button), button)));
        }
        Self(buttons)
    }
}

impl Bindings {
    /// Returns the game button that `control` is bound to.
    pub fn find_button(&self, control: Control) -> Option<Button> {
        self.0.get(&control.to_canonical()).copied()
    }

    /// Returns the controls of `button`, in the order in which they were bound.
    pub fn iter_controls(&self, button: Button) -> impl Iterator<Item = Control> {
        self.0.iter().filter(move |(_, bound_button)| **bound_button == button).map(|(control, _)| *control)
    }

    /// Binds `control` to `button` instead of any other. A [reserved](GamepadButton::is_reserved) one is ignored.
    pub fn bind(&mut self, button: Button, control: Control) {
        if !matches!(control, Control::Gamepad(gamepad_button) if gamepad_button.is_reserved()) {
            self.unbind(control);
            self.0.insert(control.to_canonical(), button);
        }
    }

    /// Removes the binding of `control`, if it has one.
    pub fn unbind(&mut self, control: Control) {
        self.0.shift_remove(&control.to_canonical());
    }
}
