//! The file in which `playtile play` keeps a game's progress. It is written on another thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use crate::engine::StableHasher;
use crate::player::{LoadedProgress, Progress, load_progress};
use crate::project::{Error, Result, StageCache, files};

/// Returns the file, below `state_directory`, for the game that starts on the map at the absolute `start_path`.
pub fn get_progress_path(state_directory: &Path, start_path: &Path) -> PathBuf {
    let mut hasher = StableHasher::default();
    hasher.write(&*start_path.to_string_lossy());
    state_directory.join("progress").join(format!("{:016x}.json", hasher.finish()))
}

/// Returns `None` if there is no file at `path`.
pub fn read_progress(path: &Path, game_directory: &Path, stages: &StageCache) -> Option<Result<LoadedProgress>> {
    let load_bytes = |bytes: &[u8]| load_progress(&String::from_utf8_lossy(bytes), path, game_directory, stages);
    path.exists().then(|| load_bytes(&files::read(path)?))
}

fn write_progress(progress: &Progress, path: &Path, game_directory: &Path, stages: &StageCache) -> Result<()> {
    files::write_all([(path, progress.save(game_directory, stages)?.as_bytes())])
}

pub struct ProgressWriter {
    sender: Sender<Progress>,
    /// Its result is the error of the last write.
    thread: JoinHandle<Option<Error>>,
}

impl ProgressWriter {
    pub fn new(path: PathBuf, game_directory: PathBuf, stages: Arc<StageCache>) -> Self {
        let (sender, receiver) = mpsc::channel::<Progress>();
        let thread = std::thread::spawn(move || {
            let mut last_error = None;
            while let Ok(progress) = receiver.recv() {
                let latest = receiver.try_iter().last().unwrap_or(progress);
                last_error = write_progress(&latest, &path, &game_directory, &stages).err();
            }
            last_error
        });
        Self { sender, thread }
    }

    pub fn queue_progress(&self, progress: Progress) {
        _ = self.sender.send(progress);
    }

    /// Waits for the queued writes, and returns the error of the last.
    pub fn finish_writing(self) -> Option<Error> {
        drop(self.sender);
        self.thread.join().ok().flatten()
    }
}
