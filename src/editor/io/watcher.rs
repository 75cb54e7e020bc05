//! A thread that watches the directories of the files that documents and assets come from.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecursiveMode, Watcher};
use rustc_hash::{FxHashMap, FxHashSet};

use super::load::get_real_path;
use crate::editor::tasks::Waker;
use crate::project::{AssetCache, SCRIPT_EXTENSION, WORLD_EXTENSION, files, is_builtin};

/// The delay between the first event and the signal, because other programs write in several steps.
const DEBOUNCE_DELAY: Duration = Duration::from_millis(120);
/// The interval at which files are compared while a directory cannot be watched.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

/// What the watcher tells the editor.
#[derive(Debug, PartialEq)]
pub(super) enum WatchSignal {
    /// A file in a directory of interest has changed.
    Changed,
    /// A change may have been missed, because a watch is new or has failed.
    Unsure,
    /// Watching has failed, with this cause.
    Failed(String),
}

enum Message {
    /// The documents' paths, and the cache whose files are watched too.
    Watch(Vec<PathBuf>, Arc<AssetCache>),
    Event(notify::Result<Event>),
    Stop,
}

pub(super) struct FileWatcher {
    messages: Sender<Message>,
    signals: Receiver<WatchSignal>,
}

impl FileWatcher {
    pub fn start(waker: Waker) -> Self {
        let (messages, message_receiver) = channel();
        let (signal_sender, signals) = channel();
        let event_sender = messages.clone();
        std::thread::spawn(move || {
            let watcher = notify::recommended_watcher(move |event| _ = event_sender.send(Message::Event(event)));
            let send_signal = |signal| {
                _ = signal_sender.send(signal);
                waker.wake();
            };
            WatchState::new(watcher, &send_signal).run(&message_receiver);
        });
        Self { messages, signals }
    }

    /// Replaces the set of watched files.
    pub fn set_files(&self, document_paths: Vec<PathBuf>, assets: Arc<AssetCache>) {
        _ = self.messages.send(Message::Watch(document_paths, assets));
    }

    pub fn take_signal(&self) -> Option<WatchSignal> {
        self.signals.try_recv().ok()
    }
}

impl Drop for FileWatcher {
    fn drop(&mut self) {
        _ = self.messages.send(Message::Stop);
    }
}

struct WatchState<'a, W> {
    watcher: notify::Result<W>,
    send_signal: &'a dyn Fn(WatchSignal),
    /// The files of interest, existing or not.
    paths: Vec<PathBuf>,
    /// The directories whose listing is of interest.
    listed_directories: Vec<PathBuf>,
    /// `paths` with and without symbolic links, and their ancestors.
    relevant_paths: FxHashSet<PathBuf>,
    /// The directories that contain an existing file of interest. Every change in them is relevant.
    content_directories: FxHashSet<PathBuf>,
    /// Each directory for which a watch was requested, and whether it succeeded.
    watches: FxHashMap<PathBuf, bool>,
}

impl<'a, W: Watcher> WatchState<'a, W> {
    fn new(watcher: notify::Result<W>, send_signal: &'a dyn Fn(WatchSignal)) -> Self {
        Self {
            watcher,
            send_signal,
            paths: Vec::new(),
            listed_directories: Vec::new(),
            relevant_paths: FxHashSet::default(),
            content_directories: FxHashSet::default(),
            watches: FxHashMap::default(),
        }
    }

    fn run(mut self, messages: &Receiver<Message>) {
        let mut debounce_deadline: Option<Instant> = None;
        loop {
            let has_failed_watch =
                self.content_directories.iter().any(|directory| self.watches.get(directory) == Some(&false));
            let idle_timeout = if has_failed_watch { POLL_INTERVAL } else { Duration::MAX };
            let timeout =
                debounce_deadline.map_or(idle_timeout, |deadline| deadline.saturating_duration_since(Instant::now()));
            let message =
                if timeout.is_zero() { Err(RecvTimeoutError::Timeout) } else { messages.recv_timeout(timeout) };
            match message {
                Ok(Message::Watch(document_paths, assets)) => {
                    self.paths =
                        document_paths.into_iter().chain(assets.paths()).filter(|path| !is_builtin(path)).collect();
                    self.listed_directories = assets.listed_directories();
                    if self.update_watches() {
                        (self.send_signal)(WatchSignal::Unsure);
                    }
                }
                Ok(Message::Event(event)) => {
                    if self.handle_event(event) {
                        debounce_deadline.get_or_insert_with(|| Instant::now() + DEBOUNCE_DELAY);
                    }
                }
                Err(RecvTimeoutError::Timeout) => {
                    self.update_watches();
                    (self.send_signal)(if debounce_deadline.take().is_some() {
                        WatchSignal::Changed
                    } else {
                        WatchSignal::Unsure
                    });
                }
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    /// Returns whether `event` may concern a file of interest.
    fn handle_event(&mut self, event: notify::Result<Event>) -> bool {
        let event = match event {
            Ok(event) => event,
            Err(error) => {
                (self.send_signal)(WatchSignal::Failed(error.to_string()));
                return true;
            }
        };
        // A directory that is removed or renamed loses its watch, even if another takes its name.
        if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
            self.watches.retain(|directory, _| !event.paths.iter().any(|path| directory.starts_with(path)));
        }
        let is_relevant = |path: &PathBuf| {
            self.relevant_paths.contains(path)
                || self.content_directories.contains(files::parent_directory(path))
                || ["tiled-project", WORLD_EXTENSION, SCRIPT_EXTENSION].contains(&&*files::extension(path))
        };
        !event.kind.is_access() && (event.need_rescan() || event.paths.iter().any(is_relevant))
    }

    /// Watches the nearest existing directory of each file, since saving often replaces a file. Returns whether a watch
    /// was added.
    fn update_watches(&mut self) -> bool {
        self.relevant_paths.clear();
        self.content_directories.clear();
        let mut directories: FxHashSet<_> =
            self.listed_directories.iter().filter(|directory| directory.is_dir()).cloned().collect();
        for path in self.paths.iter().flat_map(|path| [path.clone(), get_real_path(path)]) {
            if path.is_file() {
                self.content_directories.insert(files::parent_directory(&path).into());
            }
            directories.extend(path.ancestors().skip(1).find(|ancestor| ancestor.is_dir()).map(Path::to_owned));
            self.relevant_paths.extend(path.ancestors().map(Path::to_owned));
        }
        directories.retain(|directory| !self.watches.contains_key(directory));
        for directory in &directories {
            let result = self.watcher.as_mut().map_err(|error| error.to_string()).and_then(|watcher| {
                // On macOS and Windows a second watch does not replace the first.
                _ = watcher.unwatch(directory);
                watcher.watch(directory, RecursiveMode::NonRecursive).map_err(|error| error.to_string())
            });
            self.watches.insert(directory.clone(), result.is_ok());
            // A directory that was only searched for a project file may well be unreadable.
            if let Err(cause) = result
                && self.content_directories.contains(directory)
            {
                (self.send_signal)(WatchSignal::Failed(cause));
            }
        }
        !directories.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn a_watcher_that_cannot_start_is_reported_once_per_directory() {
        let directory = tempfile::tempdir().unwrap();
        let path = get_real_path(&directory.path().join("map.tmx"));
        std::fs::write(&path, "").unwrap();
        let signals = RefCell::new(Vec::new());
        let send_signal = |signal| signals.borrow_mut().push(signal);
        let mut state =
            WatchState::<notify::NullWatcher>::new(Err(notify::Error::generic("watch limit reached")), &send_signal);
        state.paths.push(path);
        assert!(state.update_watches() && !state.update_watches());
        assert!(state.handle_event(Err(notify::Error::generic("queue overflow"))));
        assert_eq!(
            signals.take(),
            ["watch limit reached", "queue overflow"].map(|cause| WatchSignal::Failed(cause.into()))
        );
    }
}
