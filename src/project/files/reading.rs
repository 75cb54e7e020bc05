//! Uncached reading from the file system and the built-in files. Loading a map uses an `AssetCache` instead.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use super::sort_naturally;
use crate::project::source::DEFAULT_SOURCE;
use crate::project::{AssetSource, Error, Result};

/// Returns the content of a file.
pub fn read(path: &Path) -> Result<Cow<'static, [u8]>> {
    DEFAULT_SOURCE.read(path)
}

/// Reads a file and passes its content to `parse`, naming the file in any error.
pub fn parse<T, E: Display>(path: &Path, parse: impl FnOnce(&[u8]) -> std::result::Result<T, E>) -> Result<T> {
    parse(&read(path)?).map_err(|cause| Error::new(path, cause))
}

/// Whether `path` is a regular file.
pub fn is_file(path: &Path) -> bool {
    DEFAULT_SOURCE.is_file(path)
}

/// Returns the entries of `directory` in natural order; none if it is unreadable.
pub fn list(directory: &Path) -> Vec<PathBuf> {
    let mut paths = DEFAULT_SOURCE.list_directory(directory);
    sort_naturally(&mut paths);
    paths
}

/// Whether two paths are equal, or lead to the same existing file.
#[cfg(feature = "editing")]
pub fn same_file(left: &Path, right: &Path) -> bool {
    super::absolute(left) == super::absolute(right) || same_file::is_same_file(left, right).unwrap_or(false)
}

/// Fails unless `metadata`, which is that of `path`, describes a regular file.
pub(in crate::project) fn require_regular_file(path: &Path, metadata: &fs::Metadata) -> Result<()> {
    if metadata.is_file() {
        return Ok(());
    }
    let actual_type = if metadata.is_dir() { "a directory" } else { "a device, socket or pipe" };
    Err(Error::new(path, format!("expected a regular file, found {actual_type}")))
}
