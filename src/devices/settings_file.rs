//! `player.json`, which the editor and `playtile play` share.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use crate::format::{self, FormatError};
use crate::player::PlayerSettings;
use crate::project::{Error, Result, files};

/// Loads [`PlayerSettings`], and writes them when they change.
#[derive(Default)]
pub struct SettingsFile {
    /// `None` if nothing may be written.
    path: Option<PathBuf>,
    /// The content of the file once `writer` has ended.
    stored_settings: PlayerSettings,
    /// The latest settings, which wait while `writer` runs.
    latest_settings: PlayerSettings,
    writer: Option<JoinHandle<Result<()>>>,
    /// The error of the last read or write.
    pub error: Option<Error>,
}

impl SettingsFile {
    /// Reads the file in `config_directory`. An unreadable file gives the defaults, and is never overwritten.
    pub fn load(config_directory: &Path) -> (Self, PlayerSettings) {
        let path = config_directory.join("player.json");
        let parse = |bytes: &[u8]| Ok::<_, FormatError>(serde_json::from_str(&format::decode_text(bytes)?)?);
        let (settings, error) = match files::parse(&path, parse) {
            Ok(settings) => (settings, None),
            Err(error) => (PlayerSettings::default(), (!error.is_not_found()).then_some(error)),
        };
        let path = error.is_none().then_some(path);
        (
            Self { path, stored_settings: settings.clone(), latest_settings: settings.clone(), writer: None, error },
            settings,
        )
    }

    /// Starts writing `settings` if they have changed. Call it in every frame: one write runs at a time.
    pub fn save(&mut self, settings: &PlayerSettings) {
        if self.latest_settings != *settings {
            self.latest_settings = settings.clone();
        }
        if self.writer.as_ref().is_none_or(JoinHandle::is_finished) {
            self.start_next_write();
        }
    }

    /// Joins the running write, and starts another if the file is then outdated.
    fn start_next_write(&mut self) {
        if let Some(Ok(result)) = self.writer.take().map(JoinHandle::join) {
            self.error = result.err();
        }
        if self.latest_settings != self.stored_settings
            && let Some(path) = self.path.clone()
        {
            let settings = self.latest_settings.clone();
            self.stored_settings = settings.clone();
            self.writer = Some(std::thread::spawn(move || {
                let bytes = serde_json::to_vec_pretty(&settings).map_err(|cause| Error::new(&path, cause))?;
                files::write_all([(path.as_path(), &bytes[..])])
            }));
        }
    }
}

impl Drop for SettingsFile {
    /// Blocks until the latest settings are written.
    fn drop(&mut self) {
        while self.writer.is_some() {
            self.start_next_write();
        }
    }
}
