//! What each cache entry was computed from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::project::{AssetSource, Metadata, files};

/// The state of a path of the source, recorded just before it was used.
#[derive(PartialEq)]
pub(super) enum Observation {
    /// A file that was read, or a path that was probed. `metadata` is `None` if nothing was there.
    Path { path: PathBuf, metadata: Option<Metadata> },
    /// The entries of `directory` that have `extension`.
    Listing { directory: PathBuf, extension: &'static str, entries: Vec<PathBuf> },
}

/// Returns the entries of `directory` that have `extension` and are not hidden, in natural order.
pub(super) fn list_by_extension(source: &dyn AssetSource, directory: &Path, extension: &str) -> Vec<PathBuf> {
    let mut entries = source.list_directory(directory);
    entries.retain(|path| files::extension(path) == extension && !files::name(path).starts_with('.'));
    files::sort_naturally(&mut entries);
    entries
}

impl Observation {
    pub(super) fn path(&self) -> &Path {
        match self {
            Self::Path { path, .. } | Self::Listing { directory: path, .. } => path,
        }
    }

    /// Whether `source` no longer is as recorded.
    pub(super) fn is_stale(&self, source: &dyn AssetSource) -> bool {
        match self {
            Self::Path { path, metadata } => source.get_metadata(path) != *metadata,
            Self::Listing { directory, extension, entries } => {
                list_by_extension(source, directory, extension) != *entries
            }
        }
    }
}

/// The inputs of one cache entry.
#[derive(Default)]
pub(super) struct Dependencies {
    /// Its own accesses to the source.
    pub observations: Vec<Observation>,
    /// The dependencies of the entries that it used, by address.
    pub entries: FxHashMap<usize, Arc<Dependencies>>,
    /// Whether any change invalidates it, because not all its inputs are known: on a cycle, they were still loading.
    pub is_volatile: bool,
    /// Whether it used a pending entry, and so must not be cached.
    pub is_pending: bool,
}

/// Decides which entries depend on a set of paths, visiting each entry once.
pub(super) struct Invalidation {
    paths: FxHashSet<PathBuf>,
    /// The directory and extension of each path, which may be a new entry of a listing.
    listings: FxHashSet<(PathBuf, String)>,
    /// By address. The `Arc` keeps the address from being reused.
    results: FxHashMap<usize, (Arc<Dependencies>, bool)>,
}

impl Invalidation {
    pub(super) fn new(paths: FxHashSet<PathBuf>) -> Self {
        let listings = paths.iter().map(|path| (files::parent_directory(path).into(), files::extension(path)));
        Self { listings: listings.collect(), paths, results: FxHashMap::default() }
    }

    /// Whether an entry with these `dependencies` depends on one of the paths, directly or not.
    pub(super) fn affects(&mut self, dependencies: &Arc<Dependencies>) -> bool {
        let address = Arc::as_ptr(dependencies).addr();
        if let Some((_, is_affected)) = self.results.get(&address) {
            return *is_affected;
        }
        let is_affected = (dependencies.is_volatile && !self.paths.is_empty())
            || dependencies.observations.iter().any(|observation| self.affects_observation(observation))
            || dependencies.entries.values().any(|entry| self.affects(entry));
        self.results.insert(address, (dependencies.clone(), is_affected));
        is_affected
    }

    fn affects_observation(&self, observation: &Observation) -> bool {
        self.paths.contains(observation.path())
            || matches!(observation, Observation::Listing { directory, extension, .. }
                if self.listings.contains(&(directory.clone(), (*extension).into())))
    }
}
