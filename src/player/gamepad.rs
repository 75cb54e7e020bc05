//! The buttons and axes of a gamepad, by their position in the W3C standard layout.

use std::fmt;

use crate::{Keyword, keywords};

keywords! {
    /// A gamepad button, or a direction of the left stick. The buttons are in the order of the standard layout.
    GamepadButton {
        South = "south", East = "east", West = "west", North = "north",
        LeftBumper = "left_bumper", RightBumper = "right_bumper",
        LeftTrigger = "left_trigger", RightTrigger = "right_trigger",
        Select = "select", Start = "start", LeftThumb = "left_thumb", RightThumb = "right_thumb",
        DpadUp = "dpad_up", DpadDown = "dpad_down", DpadLeft = "dpad_left", DpadRight = "dpad_right",
        StickUp = "stick_up", StickDown = "stick_down", StickLeft = "stick_left", StickRight = "stick_right",
    }
}

impl GamepadButton {
    /// Returns the button at `index` in a browser's `Gamepad.buttons`.
    pub fn from_standard_index(index: usize) -> Option<Self> {
        (index <= Self::DpadRight as usize).then(|| Self::WORDS[index].0)
    }

    /// Whether the shells use it, so that it cannot be bound: Start pauses, and Select restarts.
    pub fn is_reserved(self) -> bool {
        matches!(self, Self::Start | Self::Select)
    }
}

impl fmt::Display for GamepadButton {
    /// Writes the button's label on an Xbox controller.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::South => "A",
            Self::East => "B",
            Self::West => "X",
            Self::North => "Y",
            Self::LeftBumper => "LB",
            Self::RightBumper => "RB",
            Self::LeftTrigger => "LT",
            Self::RightTrigger => "RT",
            Self::Select => "Select",
            Self::Start => "Start",
            Self::LeftThumb => "L3",
            Self::RightThumb => "R3",
            Self::DpadUp => "D-pad up",
            Self::DpadDown => "D-pad down",
            Self::DpadLeft => "D-pad left",
            Self::DpadRight => "D-pad right",
            Self::StickUp => "Stick up",
            Self::StickDown => "Stick down",
            Self::StickLeft => "Stick left",
            Self::StickRight => "Stick right",
        })
    }
}

/// An analog input of a gamepad. Each direction of it acts as a [`GamepadButton`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GamepadAxis {
    /// The left stick, from -1 (left) to 1 (right).
    StickX,
    /// The left stick, from -1 (up) to 1 (down).
    StickY,
    /// A D-pad that reports axes, from -1 (left) to 1 (right).
    DpadX,
    /// A D-pad that reports axes, from -1 (up) to 1 (down).
    DpadY,
    /// From 0 (released) to 1.
    LeftTrigger,
    /// From 0 (released) to 1.
    RightTrigger,
}

impl GamepadAxis {
    /// Returns the buttons of its directions, each with the sign of that direction.
    pub(super) fn get_directions(self) -> &'static [(GamepadButton, f32)] {
        match self {
            Self::StickX => &[(GamepadButton::StickLeft, -1.0), (GamepadButton::StickRight, 1.0)],
            Self::StickY => &[(GamepadButton::StickUp, -1.0), (GamepadButton::StickDown, 1.0)],
            Self::DpadX => &[(GamepadButton::DpadLeft, -1.0), (GamepadButton::DpadRight, 1.0)],
            Self::DpadY => &[(GamepadButton::DpadUp, -1.0), (GamepadButton::DpadDown, 1.0)],
            Self::LeftTrigger => &[(GamepadButton::LeftTrigger, 1.0)],
            Self::RightTrigger => &[(GamepadButton::RightTrigger, 1.0)],
        }
    }
}
