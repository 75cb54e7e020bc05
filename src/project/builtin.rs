//! The presets, art and starter levels that are compiled into the binary. They have paths like any other file.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use include_dir::{Dir, DirEntry};

use super::{AssetSource, Error, FileVersion, Metadata, Result, files};

std::cfg_select! {
    // The web player plays bundles, which need no built-in file, and is itself one of the assets.
    all(feature = "web", target_arch = "wasm32") => {
        static ASSETS: Dir = Dir::new("", &[]);
        static MAPS: Dir = Dir::new("", &[]);
    }
    _ => {
        static ASSETS: Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/assets");
        static MAPS: Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/maps");
    }
}

/// On Windows it has a drive letter, so that [`files::absolute`] leaves built-in paths unchanged.
static ROOT: LazyLock<PathBuf> =
    LazyLock::new(|| files::absolute(Path::new(std::path::MAIN_SEPARATOR_STR)).join("(built in)"));

/// The path of a file of the source tree's `assets` or `maps`, such as `assets/icon.png`.
pub fn builtin_path(relative: &str) -> PathBuf {
    files::resolve(&ROOT, relative)
}

/// Whether `path` names a built-in file or directory.
pub fn is_builtin(path: &Path) -> bool {
    relative(path).is_some()
}

/// A built-in path relative to the root of the built-in files.
pub(super) fn relative(path: &Path) -> Option<&Path> {
    path.strip_prefix(&*ROOT).ok()
}

/// The built-in files, at the paths that [`builtin_path`] returns. Every workspace has them beside its own source.
#[derive(Clone, Copy, Debug, Default)]
pub struct BuiltinSource;

/// Returns the embedded tree that contains `path`, and the path within that tree.
fn find_tree(path: &Path) -> Option<(&'static Dir<'static>, &Path)> {
    let relative = relative(path)?;
    [("assets", &ASSETS), ("maps", &MAPS)]
        .into_iter()
        .find_map(|(name, tree)| Some((tree, relative.strip_prefix(name).ok()?)))
}

fn find_file(path: &Path) -> Option<&'static [u8]> {
    let (tree, inner_path) = find_tree(path)?;
    Some(tree.get_file(inner_path)?.contents())
}

fn find_directory(path: &Path) -> Option<&'static [DirEntry<'static>]> {
    let (tree, inner_path) = find_tree(path)?;
    Some(if inner_path.as_os_str().is_empty() { tree.entries() } else { tree.get_dir(inner_path)?.entries() })
}

impl AssetSource for BuiltinSource {
    fn read(&self, path: &Path) -> Result<Cow<'_, [u8]>> {
        find_file(path).map(Cow::Borrowed).ok_or_else(|| Error::not_found(path))
    }

    fn get_metadata(&self, path: &Path) -> Option<Metadata> {
        match find_file(path) {
            Some(bytes) => Some(Metadata::File(FileVersion { length: bytes.len() as u64, ..FileVersion::default() })),
            None => find_directory(path).map(|_| Metadata::Directory),
        }
    }

    fn list_directory(&self, directory: &Path) -> Vec<PathBuf> {
        let entries = find_directory(directory).unwrap_or_default();
        entries.iter().filter_map(|entry| Some(directory.join(entry.path().file_name()?))).collect()
    }
}
