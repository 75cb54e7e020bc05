//! The sound files that a project assigns to events and music tracks.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use super::{ProjectFile, Rules};

/// The music track that plays while the game names none.
pub const DEFAULT_TRACK: &str = "default";
/// The extensions of the sound formats that every player decodes.
pub const SOUND_EXTENSIONS: &[&str] = &["wav", "ogg"];
/// The keys of `playtile.json` whose entries are [`SoundSource`]s.
const SOUND_SECTIONS: [&str; 2] = ["sounds", "music"];

/// A sound file with its volume. In JSON it is a path, or an object with `file` and `volume`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SoundSource {
    /// A WAV or Ogg Vorbis file. It is empty for silence.
    pub file: PathBuf,
    /// The factor on the file's amplitude, from 0 to [`Self::MAX_VOLUME`].
    pub volume: f32,
}

impl SoundSource {
    /// The largest `volume`.
    pub const MAX_VOLUME: f32 = 2.0;

    /// Whether it names a file.
    pub fn has_file(&self) -> bool {
        !self.file.as_os_str().is_empty()
    }
}

impl<'de> Deserialize<'de> for SoundSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(deserializer)?;
        let Some(file) = json.as_str().or(json["file"].as_str()) else {
            return Err(de::Error::custom(format!(
                "expected a path, or an object with a path as `file`, found {json}"
            )));
        };
        match json.get("volume").map_or(Some(1.0), Value::as_f64) {
            Some(volume) if (0.0..=f64::from(Self::MAX_VOLUME)).contains(&volume) => {
                Ok(Self { file: file.into(), volume: volume as f32 })
            }
            _ => Err(de::Error::custom(format!(
                "`volume` must be a number from 0 to {}, found {}",
                Self::MAX_VOLUME,
                json["volume"]
            ))),
        }
    }
}

impl Rules {
    /// Returns the files of `sounds` and then those of `music`, without duplicates.
    pub fn list_sound_files(&self) -> Vec<&Path> {
        let sources = self.sounds.values().chain(self.music.values()).filter(|source| source.has_file());
        sources.map(|source| source.file.as_path()).collect::<IndexSet<_>>().into_iter().collect()
    }
}

impl ProjectFile {
    /// Returns each non-empty path in the `sounds` and `music` of `json`.
    pub fn iter_sound_references(json: &mut Value) -> impl Iterator<Item = &mut String> {
        let sections = json.as_object_mut().into_iter().flatten();
        let sections = sections.filter(|(key, _)| SOUND_SECTIONS.contains(&key.as_str()));
        let entries = sections.filter_map(|(_, section)| section.as_object_mut()).flatten();
        entries.filter_map(|(_, entry)| match if entry.is_object() { entry.get_mut("file")? } else { entry } {
            Value::String(path) if !path.is_empty() => Some(path),
            _ => None,
        })
    }
}
