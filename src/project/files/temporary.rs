//! Temporary files, and the removal of those that a killed process left behind.
//!
//! While a process writes in a directory, it holds an exclusive lock on `.playtile-ID.tmp` there, and names its
//! temporary files `.playtile-ID.NUMBER.tmp`. The operating system releases the lock when the process ends, so files
//! whose lock file is unlocked or missing are abandoned. One lock for each directory, and not for each file, keeps a
//! large export within the limit on open files.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::parent_directory;

const PREFIX: &str = ".playtile-";
const SUFFIX: &str = ".tmp";
/// The directory entries that one write may scan, amortized. A burst of writes to a larger directory shares one scan,
/// so that the total time is linear in the number of files.
const SCANNED_ENTRIES_PER_WRITE: usize = 256;
/// A write that comes this long after a scan does not share it.
const SCAN_LIFETIME: Duration = Duration::from_secs(1);

/// The state of each directory that this process is writing to or has scanned recently.
static DIRECTORIES: Mutex<BTreeMap<PathBuf, DirectoryState>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct DirectoryState {
    lock_file: Weak<LockFile>,
    /// How many more writes share the last scan.
    skip_count: usize,
    scanned_at: Option<Instant>,
}

impl DirectoryState {
    fn can_skip_scan(&self) -> bool {
        self.skip_count > 0 && self.scanned_at.is_some_and(|time| time.elapsed() < SCAN_LIFETIME)
    }
}

fn lock_directories() -> MutexGuard<'static, BTreeMap<PathBuf, DirectoryState>> {
    DIRECTORIES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A locked file that marks the temporary files with its ID as live. Dropping it removes it.
struct LockFile {
    file: NamedTempFile,
    next_number: AtomicU64,
}

impl LockFile {
    fn create(directory: &Path) -> io::Result<Self> {
        // Unlike the default, `create_new` gives the usual permissions, so that a teammate's process can test the lock.
        let create_locked = |path: &Path| {
            let file = File::create_new(path)?;
            // Another process's scan may take the file for abandoned before it is locked; `AlreadyExists` makes the
            // builder try another name. On a file system without locks, no scan can lock and remove it either.
            if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || !path.exists() {
                return Err(io::ErrorKind::AlreadyExists.into());
            }
            Ok(file)
        };
        let file = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(directory, create_locked)?;
        Ok(Self { file, next_number: AtomicU64::new(0) })
    }

    /// Returns this process's lock file in `directory`, after removing abandoned files there.
    fn acquire(directory: &Path) -> io::Result<Arc<Self>> {
        let mut directories = lock_directories();
        let existing = directories.get(directory).and_then(|state| state.lock_file.upgrade());
        let lock_file = match existing {
            Some(lock_file) => lock_file,
            None => Arc::new(Self::create(directory)?),
        };
        let state = directories.entry(directory.into()).or_default();
        state.lock_file = Arc::downgrade(&lock_file);
        if state.can_skip_scan() {
            state.skip_count -= 1;
        } else {
            state.skip_count = remove_abandoned_files(directory) / SCANNED_ENTRIES_PER_WRITE;
            state.scanned_at = Some(Instant::now());
        }
        Ok(lock_file)
    }
}

impl Drop for LockFile {
    fn drop(&mut self) {
        let directory = parent_directory(self.file.path());
        let mut directories = lock_directories();
        if directories.get(directory).is_some_and(|state| state.lock_file.strong_count() == 0 && !state.can_skip_scan())
        {
            directories.remove(directory);
        }
    }
}

/// Removes the abandoned temporary files in `directory`, and returns the number of entries scanned.
fn remove_abandoned_files(directory: &Path) -> usize {
    let mut entry_count = 0;
    let mut paths_by_id = BTreeMap::<String, Vec<PathBuf>>::new();
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        entry_count += 1;
        if let Some(id) = entry.file_name().to_str().and_then(parse_lock_id)
            && entry.file_type().is_ok_and(|file_type| file_type.is_file())
        {
            paths_by_id.entry(id.into()).or_default().push(entry.path());
        }
    }
    for (id, paths) in paths_by_id {
        // The lock, if taken, is held until the files are removed.
        let lock_file = File::options().read(true).write(true).open(directory.join(format!("{PREFIX}{id}{SUFFIX}")));
        let is_abandoned = match &lock_file {
            Ok(file) => file.try_lock().is_ok(),
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        };
        if is_abandoned {
            for path in paths {
                _ = fs::remove_file(path);
            }
        }
    }
    entry_count
}

/// Returns the `ID` of `.playtile-ID.tmp` or `.playtile-ID.NUMBER.tmp`.
fn parse_lock_id(file_name: &str) -> Option<&str> {
    file_name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?.split('.').next()
}

/// A temporary file that no scan removes while this value exists. Dropping it removes the file, unless it was renamed.
pub(super) struct TemporaryFile {
    path: PathBuf,
    _lock_file: Arc<LockFile>,
}

impl TemporaryFile {
    /// Creates an empty file in `directory`, with the permissions of any new file, and opens it for writing.
    pub(super) fn create(directory: &Path) -> io::Result<(Self, File)> {
        let lock_file = LockFile::acquire(directory)?;
        let number = lock_file.next_number.fetch_add(1, Ordering::Relaxed);
        let path = lock_file.file.path().with_extension(format!("{number}{SUFFIX}"));
        let file = File::create_new(&path)?;
        Ok((Self { path, _lock_file: lock_file }, file))
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for TemporaryFile {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_of_writes_to_a_large_directory_shares_one_scan() {
        let directory = tempfile::tempdir().unwrap();
        for index in 0..2 * SCANNED_ENTRIES_PER_WRITE {
            fs::write(directory.path().join(format!("{index}.png")), "").unwrap();
        }
        TemporaryFile::create(directory.path()).unwrap();
        let abandoned_path = directory.path().join(".playtile-abc123.tmp");
        fs::write(&abandoned_path, "").unwrap();
        // Keeps the scan from expiring on a slow machine.
        lock_directories().get_mut(directory.path()).unwrap().scanned_at = Some(Instant::now() + 1000 * SCAN_LIFETIME);
        let exists_after_each_write = [(); 3].map(|()| {
            TemporaryFile::create(directory.path()).unwrap();
            abandoned_path.exists()
        });
        assert_eq!(exists_after_each_write, [true, true, false]);
    }
}
