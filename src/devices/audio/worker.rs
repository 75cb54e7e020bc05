//! The thread that owns the audio device, and makes it follow the commands of an `AudioOutput`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use kira::sound::PlaybackState;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::{AudioManager, AudioManagerSettings};

#[cfg(target_os = "linux")]
use super::pulse::PulseBackend as Backend;
use super::stream::{Stream, convert_to_decibels, create_fade};
use super::{Playback, SharedStatus, decode_sound};
use crate::project::{AssetCache, DerivedAsset, Project, Result, SoundSource};
#[cfg(not(target_os = "linux"))]
use kira::DefaultBackend as Backend;

pub type Device = AudioManager<Backend>;

/// The interval at which the timeouts below are checked while the device is needed or open.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// The music stops once the window has sent no update for this long. Sounds play to their end, as after a win.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_millis(1500);
/// A sound that could not start within this time is dropped, because it would no longer match the picture.
const MAX_SOUND_DELAY: Duration = Duration::from_millis(300);
/// The device is closed after this time without use, so that an idle editor mixes nothing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(5);
const RECONNECT_INTERVAL: Duration = Duration::from_secs(1);
/// The limit on simultaneous sounds. A further one replaces the oldest.
const MAX_VOICE_COUNT: usize = 16;

#[derive(Clone, Copy)]
pub enum StreamId {
    Music,
    Preview,
}

pub enum Command {
    Update { assets: Arc<AssetCache>, playback: Playback, sounds: Vec<SoundSource>, sent_at: Instant },
    Preload { assets: Arc<AssetCache>, project: Arc<Project> },
    StartPreview { id: u64, assets: Arc<AssetCache>, source: SoundSource },
    StopPreview,
    FinishLoading { stream_id: StreamId, path: PathBuf, result: Box<Result<StaticSoundData>> },
    Quit,
}

/// A decoded sound in the asset cache, which drops it when its file changes. Music is too large to keep there.
struct CachedSound(StaticSoundData);

impl DerivedAsset for CachedSound {
    fn load_asset(path: &Path, assets: &AssetCache) -> Result<Self> {
        assets.parse(path, decode_sound).map(Self)
    }
}

#[cfg(target_os = "linux")]
fn open_device(socket_path: Option<PathBuf>) -> std::result::Result<Device, String> {
    let settings = AudioManagerSettings { backend_settings: socket_path, ..AudioManagerSettings::default() };
    Device::new(settings).map_err(|error| error.to_string())
}

#[cfg(not(target_os = "linux"))]
fn open_device(_socket_path: Option<PathBuf>) -> std::result::Result<Device, String> {
    Device::new(AudioManagerSettings::default()).map_err(|error| error.to_string())
}

pub struct Worker {
    socket_path: Option<PathBuf>,
    /// For the threads that decode streams.
    sender: Sender<Command>,
    status: SharedStatus,
    /// The cache of the latest command.
    assets: Option<Arc<AssetCache>>,
    playback: Playback,
    updated_at: Instant,
    device: Option<Device>,
    used_at: Instant,
    failed_at: Option<Instant>,
    /// The sounds that are playing, oldest first.
    voices: Vec<StaticSoundHandle>,
    music: Stream,
    preview: Stream,
    preview_id: u64,
}

impl Worker {
    pub fn new(socket_path: Option<PathBuf>, sender: Sender<Command>, status: SharedStatus) -> Self {
        Self {
            socket_path,
            sender,
            status,
            assets: None,
            playback: Playback::default(),
            updated_at: Instant::now(),
            device: None,
            used_at: Instant::now(),
            failed_at: None,
            voices: Vec::new(),
            music: Stream::default(),
            preview: Stream::default(),
            preview_id: 0,
        }
    }

    /// Runs until [`Command::Quit`].
    pub fn run_commands(mut self, receiver: &Receiver<Command>) {
        loop {
            let is_polling = self.device.is_some() || self.is_game_audible();
            let command = if is_polling { receiver.recv_timeout(POLL_INTERVAL).ok() } else { receiver.recv().ok() };
            // The backlog of a slow connection attempt is applied at once, so that only the latest state is heard.
            for command in command.into_iter().chain(receiver.try_iter()) {
                if !self.apply_command(command) {
                    return;
                }
            }
            self.update_device();
            self.update_streams();
        }
    }

    fn is_game_audible(&self) -> bool {
        self.playback.is_running && self.playback.sound_gain > 0.0 && self.updated_at.elapsed() < HEARTBEAT_TIMEOUT
    }

    /// Returns `false` for [`Command::Quit`].
    fn apply_command(&mut self, command: Command) -> bool {
        match command {
            Command::Update { assets, playback, sounds, sent_at } => {
                let music = playback.music.clone();
                self.music
                    .set_source(music.map(|music| SoundSource { volume: music.volume * playback.music_gain, ..music }));
                self.playback = playback;
                self.updated_at = sent_at;
                for source in &sounds {
                    self.start_sound(&assets, source);
                }
                self.assets = Some(assets);
            }
            Command::Preload { assets, project } => {
                for source in project.rules.sounds.values().filter(|source| source.has_file()) {
                    let result = assets.get_derived::<CachedSound>(&source.file);
                    self.report_error(result);
                }
            }
            Command::StartPreview { id, assets, source } => {
                self.preview.set_source(None);
                self.preview.set_source(Some(source));
                self.preview_id = id;
                self.assets = Some(assets);
                self.failed_at = None;
            }
            Command::StopPreview => self.preview.set_source(None),
            Command::FinishLoading { stream_id, path, result } => {
                let sound = self.report_error(*result);
                self.get_stream(stream_id).finish_loading(&path, sound);
            }
            Command::Quit => return false,
        }
        true
    }

    fn report_error<T>(&self, result: Result<T>) -> Option<T> {
        let errors = &mut self.status.lock().file_errors;
        result.map_err(|error| errors.extend((!errors.contains(&error)).then_some(error))).ok()
    }

    fn get_stream(&mut self, stream_id: StreamId) -> &mut Stream {
        match stream_id {
            StreamId::Music => &mut self.music,
            StreamId::Preview => &mut self.preview,
        }
    }

    fn start_sound(&mut self, assets: &AssetCache, source: &SoundSource) {
        self.update_device();
        if self.is_game_audible()
            && let Some(device) = &mut self.device
            && let Ok(sound) = assets.get_derived::<CachedSound>(&source.file)
            && self.updated_at.elapsed() < MAX_SOUND_DELAY
        {
            if self.voices.len() == MAX_VOICE_COUNT {
                self.voices.remove(0).stop(create_fade());
            }
            let volume = convert_to_decibels(source.volume * self.playback.sound_gain);
            self.voices.extend(device.play(sound.0.volume(volume)).ok());
        }
    }

    /// Opens the device if it is needed, and closes it if it is idle or lost.
    fn update_device(&mut self) {
        self.voices.retain(|voice| voice.state() != PlaybackState::Stopped);
        let is_needed = self.is_game_audible() || self.preview.has_source() || !self.voices.is_empty();
        if is_needed {
            self.used_at = Instant::now();
        }
        // On other systems, kira follows changes of the device itself.
        #[cfg(target_os = "linux")]
        if self.device.take_if(|device| !device.backend_mut().is_connected()).is_some() {
            self.failed_at = Some(Instant::now());
        }
        self.device.take_if(|_| self.used_at.elapsed() > IDLE_TIMEOUT);
        if self.device.is_some() {
            return;
        }
        self.music.stop_playback();
        self.preview.stop_playback();
        self.voices.clear();
        if is_needed && self.failed_at.is_none_or(|failed_at| failed_at.elapsed() >= RECONNECT_INTERVAL) {
            let result = open_device(self.socket_path.clone());
            self.failed_at = result.is_err().then(Instant::now);
            self.status.lock().device_error = result.as_ref().err().cloned();
            self.device = result.ok();
        }
    }

    fn update_streams(&mut self) {
        if self.is_game_audible() {
            self.play_stream(StreamId::Music);
        } else {
            self.music.stop_playback();
        }
        if !self.playback.is_running || self.playback.sound_gain == 0.0 {
            for mut voice in self.voices.drain(..) {
                voice.stop(create_fade());
            }
        }
        self.play_stream(StreamId::Preview);
        if self.device.is_none() || self.preview.has_ended() {
            self.preview.set_source(None);
            self.status.lock().finished_preview_id = self.preview_id;
        }
    }

    fn play_stream(&mut self, stream_id: StreamId) {
        let (Some(device), Some(assets)) = (&mut self.device, &self.assets) else { return };
        let is_music = matches!(stream_id, StreamId::Music);
        let stream = if is_music { &mut self.music } else { &mut self.preview };
        stream.start_playback(device, is_music);
        if let Some(path) = stream.begin_loading() {
            let assets = assets.clone();
            let sender = self.sender.clone();
            std::thread::spawn(move || {
                let result = Box::new(assets.parse(&path, decode_sound));
                _ = sender.send(Command::FinishLoading { stream_id, path, result });
            });
        }
    }
}
