//! Where the bytes of maps and assets come from: the file system, memory or the built-in files.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use path_clean::PathClean;

use super::{BuiltinSource, Error, Result, files, is_builtin};
use crate::format::limits;

/// A read-only tree of files.
pub trait AssetSource: Send + Sync {
    /// Returns the content of the file at `path`.
    fn read(&self, path: &Path) -> Result<Cow<'_, [u8]>>;

    /// Returns what is at `path`, following symbolic links; `None` if there is nothing.
    fn get_metadata(&self, path: &Path) -> Option<Metadata>;

    /// Returns the paths of the files and directories directly in `directory`, in any order; none if it is unreadable.
    fn list_directory(&self, directory: &Path) -> Vec<PathBuf>;

    /// Returns at most the first `length` bytes of the file at `path`.
    fn read_prefix(&self, path: &Path, length: usize) -> Result<Vec<u8>> {
        Ok(self.read(path)?.iter().copied().take(length).collect())
    }

    /// Returns `path` from the root, without `.` and `..`. By default a relative path starts at the root.
    fn to_absolute(&self, path: &Path) -> PathBuf {
        Path::new(std::path::MAIN_SEPARATOR_STR).join(path).clean()
    }

    /// Whether `path` is a symbolic link, which a recursive search must not follow.
    fn is_symlink(&self, _path: &Path) -> bool {
        false
    }

    /// Whether `path` is a regular file.
    fn is_file(&self, path: &Path) -> bool {
        matches!(self.get_metadata(path), Some(Metadata::File(_)))
    }

    /// Whether `path` is a directory.
    fn is_directory(&self, path: &Path) -> bool {
        self.get_metadata(path) == Some(Metadata::Directory)
    }
}

/// What is at a path of an [`AssetSource`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metadata {
    /// A regular file.
    File(FileVersion),
    /// A directory.
    Directory,
    /// A device, socket or pipe.
    Special,
}

/// Values of which at least one changes when a file does. A source sets those that it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FileVersion {
    /// The length in bytes.
    pub length: u64,
    /// The modification time.
    pub modified_at: Option<SystemTime>,
    /// The inode number, which changes when the file is replaced by a rename.
    pub inode: Option<u64>,
    /// The status change time in seconds and nanoseconds, which a program cannot restore.
    pub changed_at: Option<(i64, i64)>,
}

impl FileVersion {
    fn from_metadata(metadata: &fs::Metadata) -> Self {
        let version = Self { length: metadata.len(), modified_at: metadata.modified().ok(), ..Self::default() };
        #[cfg(unix)]
        let version = {
            use std::os::unix::fs::MetadataExt;
            Self { inode: Some(metadata.ino()), changed_at: Some((metadata.ctime(), metadata.ctime_nsec())), ..version }
        };
        version
    }
}

/// The directories of the file system. Relative paths start at the current directory.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileSystemSource;

impl FileSystemSource {
    /// Returns the length of a regular file. Anything else is refused, because reading a pipe could block forever.
    fn get_file_length(path: &Path) -> Result<u64> {
        let metadata = fs::metadata(path).map_err(|error| Error::io(path, &error))?;
        files::require_regular_file(path, &metadata)?;
        Ok(metadata.len())
    }
}

impl AssetSource for FileSystemSource {
    fn read(&self, path: &Path) -> Result<Cow<'_, [u8]>> {
        let length = Self::get_file_length(path)?;
        if length > limits::FILE_BYTES {
            let cause = format!("file has {length} bytes, over the limit of {} MiB", limits::FILE_BYTES >> 20);
            return Err(Error::new(path, cause));
        }
        fs::read(path).map(Cow::from).map_err(|error| Error::io(path, &error))
    }

    fn get_metadata(&self, path: &Path) -> Option<Metadata> {
        let metadata = fs::metadata(path).ok()?;
        Some(if metadata.is_file() {
            Metadata::File(FileVersion::from_metadata(&metadata))
        } else if metadata.is_dir() {
            Metadata::Directory
        } else {
            Metadata::Special
        })
    }

    fn list_directory(&self, directory: &Path) -> Vec<PathBuf> {
        fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    }

    fn read_prefix(&self, path: &Path, length: usize) -> Result<Vec<u8>> {
        Self::get_file_length(path)?;
        let mut prefix = Vec::new();
        let result = fs::File::open(path).and_then(|file| file.take(length as u64).read_to_end(&mut prefix));
        result.map_err(|error| Error::io(path, &error))?;
        Ok(prefix)
    }

    fn to_absolute(&self, path: &Path) -> PathBuf {
        files::absolute(path)
    }

    fn is_symlink(&self, path: &Path) -> bool {
        path.is_symlink()
    }
}

/// Files in memory, such as a bundle that is embedded in a game or was downloaded.
///
/// Collect it from pairs of a path and a content. `a/b.tmx` and `/a/b.tmx` are the same file.
#[derive(Clone, Debug, Default)]
pub struct MemorySource {
    /// Keyed by normalized path. Paths sort by component, so the files below a directory are adjacent.
    files: BTreeMap<PathBuf, Cow<'static, [u8]>>,
}

impl MemorySource {
    /// Adds or replaces the file at `path`. Either slash separates directories.
    pub fn insert(&mut self, path: impl AsRef<Path>, bytes: impl Into<Cow<'static, [u8]>>) {
        let path = path.as_ref().to_string_lossy().replace('\\', "/");
        self.files.insert(self.normalize_path(Path::new(&path)), bytes.into());
    }

    /// Returns `path` relative to the root, without a drive letter.
    fn normalize_path(&self, path: &Path) -> PathBuf {
        self.to_absolute(path).components().filter(|component| matches!(component, Component::Normal(_))).collect()
    }

    /// Returns the paths of all files below `directory`, relative to it.
    fn list_descendants(&self, directory: &Path) -> impl Iterator<Item = &Path> {
        let directory = self.normalize_path(directory);
        self.files.range(directory.clone()..).map_while(move |(path, _)| path.strip_prefix(&directory).ok())
    }
}

impl<P: AsRef<Path>, B: Into<Cow<'static, [u8]>>> FromIterator<(P, B)> for MemorySource {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> Self {
        let mut source = Self::default();
        for (path, bytes) in files {
            source.insert(path, bytes);
        }
        source
    }
}

impl AssetSource for MemorySource {
    fn read(&self, path: &Path) -> Result<Cow<'_, [u8]>> {
        let bytes = self.files.get(&self.normalize_path(path)).ok_or_else(|| Error::not_found(path))?;
        Ok(Cow::Borrowed(bytes))
    }

    fn get_metadata(&self, path: &Path) -> Option<Metadata> {
        match self.files.get(&self.normalize_path(path)) {
            Some(bytes) => Some(Metadata::File(FileVersion { length: bytes.len() as u64, ..FileVersion::default() })),
            None => self.list_descendants(path).next().map(|_| Metadata::Directory),
        }
    }

    fn list_directory(&self, directory: &Path) -> Vec<PathBuf> {
        let mut names: Vec<_> = self.list_descendants(directory).filter_map(|path| path.iter().next()).collect();
        names.dedup();
        names.into_iter().map(|name| directory.join(name)).collect()
    }
}

/// A source together with the built-in files, which have a root directory of their own.
pub(super) struct WithBuiltins<S>(pub S);

/// The file system and the built-in files.
pub(super) static DEFAULT_SOURCE: WithBuiltins<FileSystemSource> = WithBuiltins(FileSystemSource);

impl<S: AssetSource> WithBuiltins<S> {
    fn select_source(&self, path: &Path) -> &dyn AssetSource {
        if is_builtin(path) { &BuiltinSource } else { &self.0 }
    }
}

impl<S: AssetSource> AssetSource for WithBuiltins<S> {
    fn read(&self, path: &Path) -> Result<Cow<'_, [u8]>> {
        self.select_source(path).read(path)
    }

    fn get_metadata(&self, path: &Path) -> Option<Metadata> {
        self.select_source(path).get_metadata(path)
    }

    fn list_directory(&self, directory: &Path) -> Vec<PathBuf> {
        self.select_source(directory).list_directory(directory)
    }

    fn read_prefix(&self, path: &Path, length: usize) -> Result<Vec<u8>> {
        self.select_source(path).read_prefix(path, length)
    }

    fn to_absolute(&self, path: &Path) -> PathBuf {
        self.select_source(path).to_absolute(path)
    }

    fn is_symlink(&self, path: &Path) -> bool {
        self.select_source(path).is_symlink(path)
    }
}
