//! The preferences of the person who plays: volumes and bindings. They belong to no project.

use serde::{Deserialize, Serialize};

use super::Bindings;

const FORMAT_VERSION: u32 = 1;

/// The volumes and bindings, which each shell stores as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlayerSettings {
    version: u32,
    /// The position of the slider for all audio, from 0 to 1.
    pub volume: f32,
    /// The position of the slider for music, from 0 to 1.
    pub music_volume: f32,
    /// Whether all audio is off.
    pub muted: bool,
    /// The game button of each key and gamepad button.
    pub bindings: Bindings,
    /// Keys of later versions, which are written back.
    #[serde(flatten)]
    unknown_keys: serde_json::Map<String, serde_json::Value>,
}

impl Default for PlayerSettings {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            volume: 0.7,
            music_volume: 0.7,
            muted: false,
            bindings: Bindings::default(),
            unknown_keys: serde_json::Map::new(),
        }
    }
}

/// Returns the amplitude factor for a slider `position`. The square approximates perceived loudness.
fn convert_to_gain(position: f32) -> f32 {
    position.clamp(0.0, 1.0).powi(2)
}

impl PlayerSettings {
    /// Returns the factor on the amplitude of sounds, from 0 to 1.
    pub fn get_sound_gain(&self) -> f32 {
        if self.muted { 0.0 } else { convert_to_gain(self.volume) }
    }

    /// Returns the factor on the amplitude of music, from 0 to 1.
    pub fn get_music_gain(&self) -> f32 {
        self.get_sound_gain() * convert_to_gain(self.music_volume)
    }
}
