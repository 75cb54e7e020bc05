//! Atomic writing: the content goes to a temporary file, is synced, and is renamed to its target.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::temporary::TemporaryFile;
use super::{absolute, parent_directory, require_regular_file};
use crate::project::{Error, Result, is_builtin};

/// The longest chain of symbolic links that is followed.
const MAX_SYMLINK_DEPTH: usize = 40;
/// The delays before each retry of a rename, about one second in total.
const RETRY_DELAYS_MILLISECONDS: [u64; 7] = [5, 15, 40, 80, 160, 300, 400];

/// The new content of a file, synced to a temporary file beside it. Dropping it leaves the target unchanged.
pub struct Staged {
    temporary: TemporaryFile,
    /// The file to replace, with symbolic links resolved.
    target: PathBuf,
    /// The path as the caller gave it, for errors.
    requested_path: PathBuf,
}

impl Staged {
    /// Writes and syncs `bytes`. Symbolic links are followed, and an existing file's permissions are kept.
    pub fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        Self::stage(path, |writer| writer.write_all(bytes))
    }

    /// As [`Self::new`], but streams the content from `write`, and first creates the parent directories.
    pub fn with_writer(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self> {
        if !is_builtin(path) {
            fs::create_dir_all(parent_directory(&absolute(path)))
                .map_err(|error| Error::io(parent_directory(path), &error))?;
        }
        Self::stage(path, write)
    }

    fn stage(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self> {
        let mut target = absolute(path);
        if is_builtin(&target) {
            return Err(Error::new(path, "it is built in; save a copy elsewhere"));
        }
        for _ in 0..MAX_SYMLINK_DEPTH {
            let Ok(link) = fs::read_link(&target) else { break };
            target = parent_directory(&target).join(link);
        }
        let existing = fs::metadata(&target).ok();
        if let Some(metadata) = &existing {
            require_regular_file(path, metadata)?;
            if metadata.permissions().readonly() {
                return Err(Error::new(path, "it is read-only"));
            }
        }
        let write_temporary = || {
            let (temporary, file) = TemporaryFile::create(parent_directory(&target))?;
            if let Some(metadata) = existing {
                file.set_permissions(metadata.permissions())?;
            }
            let mut writer = BufWriter::new(file);
            write(&mut writer)?;
            writer.into_inner()?.sync_all()?;
            Ok(temporary)
        };
        let temporary = write_temporary().map_err(|error| Error::io(path, &error))?;
        Ok(Self { temporary, target, requested_path: path.into() })
    }

    /// Renames the temporary file to the target.
    pub fn commit(self) -> Result<()> {
        Self::commit_all(vec![self])
    }

    /// Renames each temporary file to its target, in order, and syncs each directory once.
    pub fn commit_all(staged_files: Vec<Self>) -> Result<()> {
        let mut directories = BTreeSet::new();
        for staged in &staged_files {
            retry_while(is_sharing_violation, || fs::rename(staged.temporary.path(), &staged.target))
                .map_err(|error| Error::io(&staged.requested_path, &error))?;
            directories.insert(parent_directory(&staged.target));
        }
        // Makes the renames durable on the systems that can open a directory.
        for directory in directories {
            _ = fs::File::open(directory).and_then(|directory| directory.sync_all());
        }
        Ok(())
    }
}

/// Whether Windows refused a rename because another program, such as a virus scanner, has one of the files open.
fn is_sharing_violation(error: &io::Error) -> bool {
    const ERROR_ACCESS_DENIED: i32 = 5;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    const ERROR_LOCK_VIOLATION: i32 = 33;
    cfg!(windows)
        && matches!(error.raw_os_error(), Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION))
}

/// Runs `operation`, and retries it a bounded number of times while its error `is_transient`.
fn retry_while(is_transient: fn(&io::Error) -> bool, mut operation: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    for delay in RETRY_DELAYS_MILLISECONDS {
        match operation() {
            Err(error) if is_transient(&error) => std::thread::sleep(Duration::from_millis(delay)),
            result => return result,
        }
    }
    operation()
}

/// Replaces a file atomically: at any moment it has either its old content or `bytes`.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    Staged::new(path, bytes)?.commit()
}

/// Writes several files, creating their directories. None is replaced unless all could be staged.
pub fn write_all<'a>(files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result<()> {
    let stage_file = |(path, bytes): &(&Path, &[u8])| Staged::with_writer(path, |writer| writer.write_all(bytes));
    let results = crate::parallel::map_blocking(&Vec::from_iter(files), stage_file);
    Staged::commit_all(results.into_iter().collect::<Result<Vec<_>>>()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns whether `retry_while` succeeded, and its attempt count, if the first `failure_count` attempts fail.
    fn count_attempts(failure_count: usize, kind: io::ErrorKind) -> (bool, usize) {
        let mut attempt_count = 0;
        let operation = || {
            attempt_count += 1;
            if attempt_count <= failure_count { Err(kind.into()) } else { Ok(()) }
        };
        let result = retry_while(|error| error.kind() == io::ErrorKind::ResourceBusy, operation);
        (result.is_ok(), attempt_count)
    }

    #[test]
    fn only_transient_errors_are_retried_and_not_forever() {
        assert_eq!(count_attempts(2, io::ErrorKind::ResourceBusy), (true, 3));
        assert_eq!(count_attempts(2, io::ErrorKind::NotFound), (false, 1));
        assert_eq!(count_attempts(usize::MAX, io::ErrorKind::ResourceBusy), (false, 8));
    }
}
