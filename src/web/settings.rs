//! The page's panel for volumes and bindings.

use serde::{Deserialize, Serialize};

use crate::Keyword;
use crate::engine::Button;
use crate::player::{Bindings, Control, PlayerSettings};

/// What the player does in the panel.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SettingsChange {
    Volume(f32),
    MusicVolume(f32),
    Muted(bool),
    /// Binds the next key or gamepad button that is pressed.
    Listen(Button),
    /// Removes the control at an index of [`BindingRow::controls`].
    Unbind(Button, usize),
    ResetBindings,
    Close,
}

#[derive(Serialize)]
pub struct BindingRow {
    button: Button,
    controls: Vec<String>,
    is_listening: bool,
}

/// The content of the panel.
#[derive(Serialize)]
pub struct SettingsView {
    volume: f32,
    music_volume: f32,
    muted: bool,
    bindings: Vec<BindingRow>,
}

/// Keys and gamepad buttons have some labels in common.
fn format_control(control: Control) -> String {
    if control.is_gamepad() { format!("Pad: {control}") } else { control.to_string() }
}

#[derive(Default)]
pub struct SettingsPanel {
    pub settings: PlayerSettings,
    pub is_open: bool,
    listening_button: Option<Button>,
    has_unsaved_change: bool,
}

impl SettingsPanel {
    pub fn apply_change(&mut self, change: SettingsChange) {
        let settings = &mut self.settings;
        self.listening_button = None;
        self.has_unsaved_change = true;
        match change {
            SettingsChange::Volume(volume) => settings.volume = volume,
            SettingsChange::MusicVolume(volume) => settings.music_volume = volume,
            SettingsChange::Muted(muted) => settings.muted = muted,
            SettingsChange::Listen(button) => self.listening_button = Some(button),
            SettingsChange::Unbind(button, index) => {
                let control = settings.bindings.iter_controls(button).nth(index);
                if let Some(control) = control {
                    settings.bindings.unbind(control);
                }
            }
            SettingsChange::ResetBindings => settings.bindings = Bindings::default(),
            SettingsChange::Close => self.is_open = false,
        }
    }

    /// Binds `control` if a button is waiting for one.
    pub fn bind_control(&mut self, control: Control) {
        if let Some(button) = self.listening_button.take() {
            self.settings.bindings.bind(button, control);
            self.has_unsaved_change = true;
        }
    }

    /// Stops waiting for a control, or else closes the panel.
    pub fn go_back(&mut self) {
        self.is_open = self.listening_button.take().is_some();
    }

    /// Returns the settings as JSON if they have changed since the previous call.
    pub fn take_unsaved_json(&mut self) -> Option<String> {
        std::mem::take(&mut self.has_unsaved_change).then(|| serde_json::to_string(&self.settings).ok())?
    }

    /// Returns `None` unless the panel is open.
    pub fn create_view(&self) -> Option<SettingsView> {
        let PlayerSettings { volume, music_volume, muted, ref bindings, .. } = self.settings;
        let create_row = |&(button, _): &(Button, &str)| BindingRow {
            button,
            controls: bindings.iter_controls(button).map(format_control).collect(),
            is_listening: self.listening_button == Some(button),
        };
        self.is_open.then(|| SettingsView {
            volume,
            music_volume,
            muted,
            bindings: Button::WORDS.iter().map(create_row).collect(),
        })
    }
}
