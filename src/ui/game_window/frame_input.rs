//! Translates egui's key events for the `player` module, and connects a window to its `Devices`.

use egui::{Context, Event, Key};

use crate::Keyword;
use crate::devices::Devices;
use crate::editor::settings::UserDirectories;
use crate::player::{Controls, PhysicalKey};

/// Returns the key at the position that egui calls `key`, if it can be bound.
fn to_physical_key(key: Key) -> Option<PhysicalKey> {
    match key {
        Key::OpenBracket => Some(PhysicalKey::BracketLeft),
        Key::CloseBracket => Some(PhysicalKey::BracketRight),
        Key::Backtick => Some(PhysicalKey::Backquote),
        Key::Equals => Some(PhysicalKey::Equal),
        // The state of Shift comes from the modifiers.
        Key::ShiftLeft | Key::ShiftRight => None,
        _ => ["", "Key", "Digit", "Arrow"]
            .iter()
            .find_map(|prefix| PhysicalKey::from_word(&format!("{prefix}{}", key.name()))),
    }
}

/// Passes this frame's key events to `controls`. Call it in every frame, so that no key release is missed. Keys that
/// go to a text field or are part of a shortcut press nothing.
fn read_key_events(context: &Context, controls: &mut Controls) {
    if context.text_edit_focused() {
        return controls.release_keys();
    }
    context.input(|input| {
        for event in &input.events {
            // Synthetic events, such as those of an on-screen keyboard, have no physical key.
            if let Event::Key { key, physical_key, pressed, modifiers, .. } = event
                && let Some(key) = to_physical_key(physical_key.unwrap_or(*key))
            {
                controls.set_key(key, *pressed && !modifiers.command);
            }
        }
        // egui clears `keys_down` when the window loses focus, and sends no release events then.
        if input.keys_down.is_empty() && !input.modifiers.shift {
            controls.release_keys();
        }
        controls.set_key(PhysicalKey::ShiftLeft, input.modifiers.shift && !input.modifiers.command);
    });
}

/// Opens the system's audio output and gamepads, with the user's settings.
pub fn open_devices(context: &Context) -> Devices {
    let mut devices = Devices::default();
    if let Some(directories) = UserDirectories::find() {
        devices.load_settings(&directories.config);
    }
    let context = context.clone();
    devices.open_hardware(move || context.request_repaint());
    devices
}

/// Passes this frame's key and gamepad events to `devices`. While a button is being rebound, it removes the key events
/// from `context`, so that they run no shortcut; Escape then cancels.
pub fn read_devices(context: &Context, devices: &mut Devices) {
    read_key_events(context, &mut devices.controls);
    devices.gamepads.poll(&mut devices.controls, context.input(|input| input.focused));
    if devices.rebinding_button.is_some() {
        context.input_mut(|input| {
            devices.rebinding_button.take_if(|_| input.key_pressed(Key::Escape));
            input.events.retain(|event| !matches!(event, Event::Key { .. } | Event::Text(_)));
        });
        devices.capture_binding();
    }
    devices.update_settings();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_physical_key_has_an_egui_key() {
        let mapped_keys: Vec<_> = Key::ALL.iter().filter_map(|key| to_physical_key(*key)).collect();
        for (key, word) in PhysicalKey::WORDS {
            assert_eq!(mapped_keys.contains(key), !word.starts_with("Shift"), "{word}");
        }
    }
}
