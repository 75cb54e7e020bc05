//! Music or a preview: one file that is decoded on a thread of its own, and that can be stopped and continued.

use std::path::{Path, PathBuf};
use std::time::Duration;

use kira::sound::PlaybackState;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::{Decibels, Tween};

use super::worker::Device;
use crate::project::SoundSource;

/// The duration of each fade and change of volume, which keeps them from clicking.
const FADE_DURATION: Duration = Duration::from_millis(60);

pub fn create_fade() -> Tween {
    Tween { duration: FADE_DURATION, ..Tween::default() }
}

pub fn convert_to_decibels(gain: f32) -> Decibels {
    Decibels((20.0 * gain.log10()).max(Decibels::SILENCE.0))
}

#[derive(Default)]
pub struct Stream {
    /// The file, with the final gain as its volume.
    source: Option<SoundSource>,
    /// `None` until the file is decoded, and `Some(None)` if it cannot be.
    sound: Option<Option<StaticSoundData>>,
    /// Whether a thread is decoding this file or an earlier one. One runs at a time.
    is_loading: bool,
    handle: Option<StaticSoundHandle>,
    /// The position at which playback continues, in seconds.
    position: f64,
}

impl Stream {
    /// Changes the file or the volume. Another file starts from its beginning.
    pub fn set_source(&mut self, source: Option<SoundSource>) {
        if source.as_ref().map(|source| &source.file) != self.source.as_ref().map(|source| &source.file) {
            self.stop_playback();
            self.sound = None;
            self.position = 0.0;
        } else if source != self.source
            && let (Some(handle), Some(source)) = (&mut self.handle, &source)
        {
            handle.set_volume(convert_to_decibels(source.volume), create_fade());
        }
        self.source = source;
    }

    pub fn has_source(&self) -> bool {
        self.source.is_some()
    }

    /// Returns the file to decode, if one is due. The caller must pass the result to [`Self::finish_loading`].
    pub fn begin_loading(&mut self) -> Option<PathBuf> {
        let source = self.source.as_ref().filter(|_| self.sound.is_none() && !self.is_loading)?;
        self.is_loading = true;
        Some(source.file.clone())
    }

    pub fn finish_loading(&mut self, path: &Path, sound: Option<StaticSoundData>) {
        self.is_loading = false;
        if self.source.as_ref().is_some_and(|source| source.file == path) {
            self.sound = Some(sound);
        }
    }

    /// Starts or continues playback, if the file is decoded and not playing.
    pub fn start_playback(&mut self, device: &mut Device, is_looping: bool) {
        if let (None, Some(Some(sound)), Some(source)) = (&self.handle, &self.sound, &self.source) {
            let mut sound = sound.volume(convert_to_decibels(source.volume)).start_position(self.position);
            if is_looping {
                sound = sound.loop_region(..).fade_in_tween(create_fade());
            }
            self.handle = device.play(sound).ok();
        }
    }

    pub fn stop_playback(&mut self) {
        if let Some(mut handle) = self.handle.take() {
            self.position = handle.position();
            handle.stop(create_fade());
        }
    }

    /// Whether it has played to its end, or its file cannot be decoded.
    pub fn has_ended(&self) -> bool {
        matches!(self.sound, Some(None))
            || self.handle.as_ref().is_some_and(|handle| handle.state() == PlaybackState::Stopped)
    }
}
