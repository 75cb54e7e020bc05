//! An error that names its file.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

/// The category of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file does not exist.
    NotFound,
    /// A cache-only view has no entry for the file yet; see [`AssetCache::to_cache_only`](super::AssetCache).
    Pending,
    /// Maps use one another as images in a cycle, or nest too deeply.
    Cycle,
    /// Any other error of the operating system.
    Io,
    /// The content of the file, or the operation on it, is invalid.
    Invalid,
}

/// A file that cannot be read or written, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The file that the error is about.
    pub path: PathBuf,
    /// The category, for programs.
    pub kind: ErrorKind,
    /// The description, for users.
    pub cause: String,
}

/// The result of any operation that involves a file.
pub type Result<T> = std::result::Result<T, Error>;

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", super::files::display_path(&self.path), self.cause)
    }
}

impl std::error::Error for Error {}

impl Error {
    /// An error of the kind [`ErrorKind::Invalid`] about the file at `path`.
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self::with_kind(path, ErrorKind::Invalid, cause)
    }

    /// An error of the given `kind` about the file at `path`.
    pub fn with_kind(path: &Path, kind: ErrorKind, cause: impl Display) -> Self {
        Self { path: path.into(), kind, cause: cause.to_string() }
    }

    /// The error for a `path` that does not exist.
    pub fn not_found(path: &Path) -> Self {
        Self::with_kind(path, ErrorKind::NotFound, "no such file or directory")
    }

    /// An error of the operating system, without its numeric code.
    pub fn io(path: &Path, error: &io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound {
            return Self::not_found(path);
        }
        let text = error.to_string();
        Self::with_kind(path, ErrorKind::Io, text.split(" (os error").next().unwrap_or(&text).to_lowercase())
    }

    /// Whether the file does not exist.
    pub fn is_not_found(&self) -> bool {
        self.kind == ErrorKind::NotFound
    }

    /// Whether the file has only not been loaded yet.
    pub fn is_pending(&self) -> bool {
        self.kind == ErrorKind::Pending
    }
}
