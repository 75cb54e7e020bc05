//! Plays a game's sounds and music. The window's thread only sends commands: `worker` loads files and owns the device.

#[cfg(target_os = "linux")]
mod pulse;
mod stream;
mod worker;

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use kira::sound::static_sound::StaticSoundData;

use self::worker::{Command, Worker};
use crate::format::sound::normalize_sound;
use crate::format::{self, FormatError};
use crate::player::{PlayerSettings, find_music};
use crate::playthrough::Playthrough;
use crate::project::{AssetCache, Error, Project, SoundSource};

/// The interval at which an unchanged [`Playback`] is repeated while a game runs, to show that it still does.
const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(200);

/// What the output should be doing.
#[derive(Clone, Debug, Default, PartialEq)]
struct Playback {
    is_running: bool,
    music: Option<SoundSource>,
    sound_gain: f32,
    music_gain: f32,
}

/// What the worker reports to the window.
#[derive(Default)]
struct Status {
    device_error: Option<String>,
    file_errors: Vec<Error>,
    /// The id of the last preview that has ended.
    finished_preview_id: u64,
}

#[derive(Clone, Default)]
struct SharedStatus(Arc<Mutex<Status>>);

impl SharedStatus {
    fn lock(&self) -> MutexGuard<'_, Status> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Decodes a WAV or Ogg Vorbis file.
pub fn decode_sound(bytes: &[u8]) -> format::Result<StaticSoundData> {
    match StaticSoundData::from_cursor(Cursor::new(normalize_sound(bytes)?)) {
        Ok(sound) if sound.frames.is_empty() => Err(FormatError::new("sound has no decodable samples")),
        Ok(sound) => Ok(sound),
        Err(error) => Err(FormatError::new(format!("sound cannot be decoded: {error}"))),
    }
}

/// The audio output of a window. It connects to the device when there is something to play, and retries after a failure.
#[derive(Default)]
pub struct AudioOutput {
    sender: Option<Sender<Command>>,
    status: SharedStatus,
    /// The last state that was sent, and when.
    sent_playback: Playback,
    sent_at: Option<Instant>,
    /// The project whose sounds were last preloaded.
    preloaded_project: Weak<Project>,
    preview_id: u64,
    preview_path: PathBuf,
}

impl AudioOutput {
    /// Creates an output to the system's default device.
    pub fn open() -> Self {
        Self::spawn_worker(None)
    }

    /// Creates an output to the PulseAudio server at `socket_path`.
    #[cfg(target_os = "linux")]
    pub fn connect(socket_path: &Path) -> Self {
        Self::spawn_worker(Some(socket_path.into()))
    }

    fn spawn_worker(socket_path: Option<PathBuf>) -> Self {
        let (sender, receiver) = mpsc::channel();
        let mut output = Self::default();
        output.sender = Some(sender.clone());
        let status = output.status.clone();
        std::thread::spawn(move || Worker::new(socket_path, sender, status).run_commands(&receiver));
        output
    }

    fn send_command(&self, command: Command) {
        if let Some(sender) = &self.sender {
            _ = sender.send(command);
        }
    }

    /// Starts `sounds`, and plays the music of `playthrough`. Call it in every frame: the music stops when
    /// the calls do, as in a minimized window. While `is_paused` is set, the game is silent.
    pub fn update(
        &mut self,
        assets: &Arc<AssetCache>,
        settings: &PlayerSettings,
        playthrough: Option<&Playthrough>,
        is_paused: bool,
        sounds: Vec<SoundSource>,
    ) {
        let project = playthrough.map(|playthrough| &playthrough.stage().project);
        let project = project.filter(|project| !(project.rules.sounds.is_empty() && project.rules.music.is_empty()));
        if let Some(project) = project
            && self.preloaded_project.as_ptr() != Arc::as_ptr(project)
        {
            self.preloaded_project = Arc::downgrade(project);
            self.send_command(Command::Preload { assets: assets.clone(), project: project.clone() });
        }
        let playback = Playback {
            is_running: project.is_some() && !is_paused,
            music: playthrough.and_then(find_music).cloned(),
            sound_gain: settings.get_sound_gain(),
            music_gain: settings.get_music_gain(),
        };
        let is_heartbeat_due =
            playback.is_running && self.sent_at.is_none_or(|sent_at| sent_at.elapsed() >= HEARTBEAT_INTERVAL);
        if is_heartbeat_due || !sounds.is_empty() || playback != self.sent_playback {
            let sent_at = Instant::now();
            self.sent_at = Some(sent_at);
            self.sent_playback = playback.clone();
            self.send_command(Command::Update { assets: assets.clone(), playback, sounds, sent_at });
        }
    }

    /// Plays `source` once at `gain`, in place of any other preview.
    pub fn start_preview(&mut self, assets: &Arc<AssetCache>, source: &SoundSource, gain: f32) {
        self.preview_id += 1;
        self.preview_path = source.file.clone();
        let source = SoundSource { file: source.file.clone(), volume: source.volume * gain };
        self.send_command(Command::StartPreview { id: self.preview_id, assets: assets.clone(), source });
    }

    /// Stops the preview, if one is playing.
    pub fn stop_preview(&mut self) {
        if self.get_previewed_path().is_some() {
            self.preview_path.clear();
            self.send_command(Command::StopPreview);
        }
    }

    /// Returns the file of the preview that is loading or playing.
    pub fn get_previewed_path(&self) -> Option<&Path> {
        let is_active =
            !self.preview_path.as_os_str().is_empty() && self.status.lock().finished_preview_id < self.preview_id;
        is_active.then_some(&self.preview_path)
    }

    /// Returns why the last attempt to open the device failed.
    pub fn get_device_error(&self) -> Option<String> {
        self.status.lock().device_error.clone()
    }

    /// Returns the errors of the files that could not be played since the previous call.
    pub fn take_file_errors(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.status.lock().file_errors)
    }
}

impl Drop for AudioOutput {
    fn drop(&mut self) {
        self.send_command(Command::Quit);
    }
}
