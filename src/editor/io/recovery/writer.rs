//! The thread that writes this editor's recovery file, and the adoption of other editors' orphaned files.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::format::{EncodedEntry, RecoverySnapshot, encode_file};
use crate::editor::document::{DocumentId, DocumentStore, next_sequence_number};
use crate::editor::tasks::Waker;
use crate::editor::threads::{create_background_pool, run_in_pool};
use crate::project::{AssetCache, Error, files};

const EXTENSION: &str = "recovery";
/// The minimum time from the start of one write to the start of the next.
const WRITE_INTERVAL: Duration = Duration::from_millis(400);
const RETRY_INTERVAL: Duration = Duration::from_secs(2);
/// The age from which an unlocked lock file is removed. A younger one may be about to be locked.
const MIN_STALE_AGE: Duration = Duration::from_mins(10);

/// What the recovery file has to hold from now on.
#[derive(Default)]
struct WriteOrder {
    tabs: Vec<PathBuf>,
    documents: Vec<RecoverySnapshot>,
    /// Adopted files to remove once their content is in this editor's file.
    obsolete_files: Vec<PathBuf>,
    assets: Option<Arc<AssetCache>>,
}

pub(in crate::editor::io) struct RecoveryWriter {
    /// The stem of its name identifies this editor.
    lock_file: tempfile::NamedTempFile,
    orders: Option<Sender<WriteOrder>>,
    errors: Receiver<Error>,
    thread: Option<JoinHandle<()>>,
    /// The store version of the last order.
    written_version: Option<u64>,
    obsolete_files: Vec<PathBuf>,
}

fn get_recovery_path(lock_path: &Path, name: &str) -> PathBuf {
    lock_path.with_extension(format!("{name}.{EXTENSION}"))
}

/// Writes or removes the file at `path`. `encoded_entries` caches the documents of the previous write by revision.
fn write_order(
    path: &Path,
    order: &WriteOrder,
    encoded_entries: &mut FxHashMap<u64, EncodedEntry>,
) -> Result<(), Error> {
    let previous_entries = std::mem::take(encoded_entries);
    if let Some(assets) = order.assets.as_ref().filter(|_| !order.documents.is_empty()) {
        for document in &order.documents {
            encoded_entries
                .insert(document.revision, document.encode(previous_entries.get(&document.revision), assets)?);
        }
        files::write(
            path,
            &encode_file(&order.tabs, order.documents.iter().map(|document| &encoded_entries[&document.revision])),
        )?;
    } else {
        _ = fs::remove_file(path);
    }
    for obsolete_file in &order.obsolete_files {
        _ = fs::remove_file(obsolete_file);
    }
    Ok(())
}

/// Carries out the latest order. A failure is reported once, and retried until it succeeds.
fn run_writer(path: &Path, orders: &Receiver<WriteOrder>, report_error: impl Fn(Error)) {
    // A pool of its own, so that it never waits behind checks or thumbnails.
    let pool = create_background_pool();
    let mut encoded_entries = FxHashMap::default();
    let mut failed_order: Option<WriteOrder> = None;
    loop {
        let is_retry = failed_order.is_some();
        let first_order = match orders.recv_timeout(if is_retry { RETRY_INTERVAL } else { Duration::MAX }) {
            Err(RecvTimeoutError::Disconnected) => return,
            result => result.ok(),
        };
        let mut order = failed_order.take().unwrap_or_default();
        for mut newer_order in first_order.into_iter().chain(orders.try_iter()) {
            newer_order.obsolete_files.append(&mut order.obsolete_files);
            order = newer_order;
        }
        let started_at = Instant::now();
        if let Err(error) = run_in_pool(pool.as_ref(), || write_order(path, &order, &mut encoded_entries)) {
            failed_order = Some(order);
            if !is_retry {
                report_error(error);
            }
        }
        std::thread::park_timeout(WRITE_INTERVAL.saturating_sub(started_at.elapsed()));
    }
}

impl RecoveryWriter {
    pub fn start(directory: &Path, waker: Waker) -> Result<Self, Error> {
        let create_lock_file = || {
            fs::create_dir_all(directory)?;
            let lock_file = tempfile::Builder::new().prefix("editor-").suffix(".lock").tempfile_in(directory)?;
            lock_file.as_file().lock().map(|()| lock_file)
        };
        let lock_file = create_lock_file().map_err(|error| Error::io(directory, &error))?;
        let path = get_recovery_path(lock_file.path(), "edits");
        let (orders, order_receiver) = channel();
        let (error_sender, errors) = channel();
        let thread = std::thread::spawn(move || {
            run_writer(&path, &order_receiver, |error| {
                _ = error_sender.send(error);
                waker.wake();
            });
        });
        Ok(Self {
            lock_file,
            orders: Some(orders),
            errors,
            thread: Some(thread),
            written_version: None,
            obsolete_files: Vec::new(),
        })
    }

    /// Orders a write of the unsaved documents of the tabs `map_ids`, unless `store` is unchanged since the last order.
    pub fn update(&mut self, store: &DocumentStore, map_ids: impl Iterator<Item = DocumentId>) {
        if self.written_version.replace(store.version()) == Some(store.version()) && self.obsolete_files.is_empty() {
            return;
        }
        let mut documents = IndexMap::new();
        let mut tabs = Vec::new();
        for map_id in map_ids {
            let unsaved_documents: Vec<_> = store.list_unsaved(map_id).collect();
            if let Some(map) =
                store.get_document(map_id).filter(|map| !unsaved_documents.is_empty() && !map.needs_saving())
            {
                if map.is_untitled() {
                    documents.insert(map_id, map);
                } else {
                    tabs.push(map.path().into());
                }
            }
            documents.extend(unsaved_documents.into_iter().map(|document| (document.id(), document)));
        }
        let documents = documents.into_values().map(RecoverySnapshot::new).collect();
        self.send_order(WriteOrder {
            tabs,
            documents,
            obsolete_files: Vec::new(),
            assets: Some(store.workspace().assets.clone()),
        });
    }

    fn send_order(&mut self, mut order: WriteOrder) {
        order.obsolete_files = std::mem::take(&mut self.obsolete_files);
        if let Some(orders) = &self.orders {
            _ = orders.send(order);
        }
    }

    /// Returns the first failure of a series of writes.
    pub fn take_error(&self) -> Option<Error> {
        self.errors.try_recv().ok()
    }

    /// Removes an adopted file after the next write, which has to include its content.
    pub(super) fn mark_obsolete(&mut self, path: PathBuf) {
        self.obsolete_files.push(path);
    }

    /// Takes over the files of editors that are gone, and returns their new paths. The rename ensures that only one
    /// editor gets each.
    pub(super) fn adopt_orphans(&self) -> Vec<PathBuf> {
        let mut adopted_paths = Vec::new();
        for path in files::list(files::parent_directory(self.lock_file.path())) {
            let owner = files::name(&path).split('.').next().unwrap_or_default().to_owned();
            if File::open(path.with_file_name(format!("{owner}.lock")))
                .is_ok_and(|lock_file| lock_file.try_lock().is_err())
            {
                continue;
            }
            let age =
                fs::metadata(&path).and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
            let new_path = get_recovery_path(self.lock_file.path(), &format!("recovered-{}", next_sequence_number()));
            match files::extension(&path).as_str() {
                EXTENSION if fs::rename(&path, &new_path).is_ok() => adopted_paths.push(new_path),
                "lock" if age.is_some_and(|age| age > MIN_STALE_AGE) => _ = fs::remove_file(&path),
                _ => {}
            }
        }
        adopted_paths
    }

    /// Removes this editor's file, after every edit was saved or discarded.
    pub fn finish(mut self) {
        self.send_order(WriteOrder::default());
    }
}

impl Drop for RecoveryWriter {
    /// Waits for the last order, so that even a panic loses nothing.
    fn drop(&mut self) {
        self.orders = None;
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            _ = thread.join();
        }
    }
}
