//! The text that lists a game's controls.

use super::{Control, Controls, GamepadButton, PhysicalKey};
use crate::engine::{Button, Level, State, Tags};

const SEPARATOR: &str = " · ";
const DIRECTIONS: [Button; 4] = [Button::Up, Button::Left, Button::Down, Button::Right];
/// What each button does. `Right` stands for all of [`DIRECTIONS`].
const BUTTON_VERBS: [(Button, &str); 4] =
    [(Button::Right, "move"), (Button::Jump, "jumps"), (Button::Run, "runs"), (Button::Action, "attacks or acts")];

/// Returns the name of four controls in the order of [`DIRECTIONS`], such as `Arrows` or `WASD`.
fn format_direction_group(controls: &[Control]) -> String {
    use {GamepadButton as Pad, PhysicalKey as Key};
    let named_groups = [
        ("Arrows", [Key::ArrowUp, Key::ArrowLeft, Key::ArrowDown, Key::ArrowRight].map(Control::Key)),
        ("Stick", [Pad::StickUp, Pad::StickLeft, Pad::StickDown, Pad::StickRight].map(Control::Gamepad)),
        ("D-pad", [Pad::DpadUp, Pad::DpadLeft, Pad::DpadDown, Pad::DpadRight].map(Control::Gamepad)),
    ];
    if let Some((name, _)) = named_groups.iter().find(|(_, group)| group == controls) {
        return name.to_string();
    }
    let labels: Vec<String> = controls.iter().map(Control::to_string).collect();
    labels.join(if labels.iter().all(|label| label.len() == 1) { "" } else { "/" })
}

impl Controls {
    /// Lists the controls that the player's traits respond to, on the device that was used last. The result is empty
    /// if `state` has no player.
    pub fn format_hints(&self, level: &Level, state: &State) -> String {
        let Some(player) = state.player() else { return String::new() };
        let traits = &level.archetype(player).traits;
        let mut hints = self.list_hints(|button| traits.iter().any(|behavior| behavior.buttons().contains(&button)));
        if player.tags.has(Tags::CLICK_WALKER) {
            hints.push("A click walks there".into());
        }
        hints.join(SEPARATOR)
    }

    /// Lists the controls of a game that uses every button.
    pub fn format_all_hints(&self) -> String {
        self.list_hints(|_| true).join(SEPARATOR)
    }

    fn list_hints(&self, is_used: impl Fn(Button) -> bool) -> Vec<String> {
        let mut hints = Vec::new();
        for (button, verb) in BUTTON_VERBS.into_iter().filter(|(button, _)| is_used(*button)) {
            let labels = if button == Button::Right {
                self.list_direction_groups()
            } else {
                self.iter_device_controls(button).map(|control| control.to_string()).collect()
            };
            if !labels.is_empty() {
                hints.push(format!("{} {verb}", labels.join(" or ")));
            }
        }
        hints
    }

    /// Groups the first control of each direction, then the second, and so on.
    fn list_direction_groups(&self) -> Vec<String> {
        let mut iterators = DIRECTIONS.map(|button| self.iter_device_controls(button));
        let mut groups = Vec::new();
        loop {
            let controls: Vec<Control> = iterators.iter_mut().filter_map(Iterator::next).collect();
            if controls.is_empty() {
                return groups;
            }
            groups.push(format_direction_group(&controls));
        }
    }

    fn iter_device_controls(&self, button: Button) -> impl Iterator<Item = Control> {
        self.bindings.iter_controls(button).filter(|control| control.is_gamepad() == self.uses_gamepad)
    }
}
