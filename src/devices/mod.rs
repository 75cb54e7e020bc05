//! The native audio output and gamepads, and the file of the player's settings.
//!
//! Each works on threads of its own, so no call in a frame blocks. The `Default` of each accesses no device and no file.

mod audio;
mod gamepads;
mod settings_file;

use std::path::Path;
use std::sync::Arc;

pub use audio::{AudioOutput, decode_sound};
#[cfg(target_os = "linux")]
pub use gamepads::linux;
pub use gamepads::{GamepadEvent, GamepadSender, Gamepads};
use settings_file::SettingsFile;

use crate::engine::Button;
use crate::player::{Controls, PlayerSettings};
use crate::playthrough::Playthrough;
use crate::project::{AssetCache, Error, SoundSource};

/// The input and output of a window that plays a game.
#[derive(Default)]
pub struct Devices {
    /// The volumes and bindings. [`Self::update_settings`] applies and stores changes.
    pub settings: PlayerSettings,
    /// The state of the keyboard and the gamepads.
    pub controls: Controls,
    /// The audio output.
    pub audio: AudioOutput,
    /// The source of gamepad events.
    pub gamepads: Gamepads,
    /// The game button that the next pressed control is bound to.
    pub rebinding_button: Option<Button>,
    settings_file: SettingsFile,
}

impl Devices {
    /// Reads the settings in `config_directory`, and stores later changes there.
    pub fn load_settings(&mut self, config_directory: &Path) {
        (self.settings_file, self.settings) = SettingsFile::load(config_directory);
        self.update_settings();
    }

    /// Starts using the system's audio device and gamepads. `wake` is called after each gamepad event.
    pub fn open_hardware(&mut self, wake: impl Fn() + Send + Sync + 'static) {
        self.audio = AudioOutput::open();
        self.gamepads = Gamepads::open(wake);
    }

    /// Binds the first pressed control to [`Self::rebinding_button`], and consumes the presses. A reserved gamepad
    /// button cancels instead.
    pub fn capture_binding(&mut self) {
        if let Some(&control) = self.controls.pressed_controls().first()
            && let Some(button) = self.rebinding_button.take()
        {
            self.settings.bindings.bind(button, control);
            self.controls.take_input();
        }
    }

    /// Gives [`Self::controls`] the bindings of [`Self::settings`], and starts writing those if they have changed.
    pub fn update_settings(&mut self) {
        if self.controls.bindings != self.settings.bindings {
            self.controls.bindings = self.settings.bindings.clone();
        }
        self.settings_file.save(&self.settings);
    }

    /// Calls [`AudioOutput::update`] with [`Self::settings`].
    pub fn play_audio(
        &mut self,
        assets: &Arc<AssetCache>,
        playthrough: Option<&Playthrough>,
        is_paused: bool,
        sounds: Vec<SoundSource>,
    ) {
        self.audio.update(assets, &self.settings, playthrough, is_paused, sounds);
    }

    /// Returns the errors of sound files and of the settings file since the previous call.
    pub fn take_errors(&mut self) -> Vec<Error> {
        let mut errors = self.audio.take_file_errors();
        errors.extend(self.settings_file.error.take());
        errors
    }
}
