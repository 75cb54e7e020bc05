//! Gamepads on Windows and macOS, through gilrs.

use std::time::Duration;

use gilrs::{Axis, Button, EventType, Gilrs};

use super::{GamepadEvent, GamepadSender};
use crate::player::{GamepadAxis, GamepadButton};

/// The interval at which the thread checks whether it is still needed.
const WAIT_TIMEOUT: Duration = Duration::from_secs(1);

fn convert_button(button: Button) -> Option<GamepadButton> {
    Some(match button {
        Button::South => GamepadButton::South,
        Button::East => GamepadButton::East,
        Button::West => GamepadButton::West,
        Button::North => GamepadButton::North,
        Button::LeftTrigger => GamepadButton::LeftBumper,
        Button::RightTrigger => GamepadButton::RightBumper,
        Button::LeftTrigger2 => GamepadButton::LeftTrigger,
        Button::RightTrigger2 => GamepadButton::RightTrigger,
        Button::Select => GamepadButton::Select,
        Button::Start => GamepadButton::Start,
        Button::LeftThumb => GamepadButton::LeftThumb,
        Button::RightThumb => GamepadButton::RightThumb,
        Button::DPadUp => GamepadButton::DpadUp,
        Button::DPadDown => GamepadButton::DpadDown,
        Button::DPadLeft => GamepadButton::DpadLeft,
        Button::DPadRight => GamepadButton::DpadRight,
        _ => return None,
    })
}

/// Sends the events of all gamepads until `sender` closes.
pub(super) fn watch_gamepads(sender: &GamepadSender) {
    let Ok(mut gilrs) = Gilrs::new() else { return };
    for (id, gamepad) in gilrs.gamepads() {
        sender.send_event(usize::from(id) as u32, GamepadEvent::Connected(gamepad.name().into()));
    }
    while sender.is_open() {
        let Some(gilrs::Event { id, event, .. }) = gilrs.next_event_blocking(Some(WAIT_TIMEOUT)) else { continue };
        let event = match event {
            EventType::Connected => Some(GamepadEvent::Connected(gilrs.gamepad(id).name().into())),
            EventType::Disconnected => Some(GamepadEvent::Disconnected),
            EventType::ButtonPressed(button, _) | EventType::ButtonReleased(button, _) => convert_button(button)
                .map(|button| GamepadEvent::Button(button, matches!(event, EventType::ButtonPressed(..)))),
            EventType::AxisChanged(Axis::LeftStickX, value, _) => Some(GamepadEvent::Axis(GamepadAxis::StickX, value)),
            // In gilrs, up is positive.
            EventType::AxisChanged(Axis::LeftStickY, value, _) => Some(GamepadEvent::Axis(GamepadAxis::StickY, -value)),
            _ => None,
        };
        if let Some(event) = event {
            sender.send_event(usize::from(id) as u32, event);
        }
    }
}
