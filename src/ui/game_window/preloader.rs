//! Loads the maps that a game can enter next, on other threads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::project::{Result, Stage, StageCache, Workspace};

pub struct Preloader {
    stages: Arc<StageCache>,
    /// The maps that are loaded or being loaded.
    requested_paths: FxHashSet<PathBuf>,
}

impl Preloader {
    pub fn new(workspace: Workspace) -> Self {
        Self { stages: Arc::new(StageCache::new(workspace)), requested_paths: FxHashSet::default() }
    }

    pub fn stages(&self) -> &Arc<StageCache> {
        &self.stages
    }

    /// Starts loading those of `paths` that have not been requested before.
    pub fn preload_maps(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let new_paths: Vec<_> = paths.into_iter().filter(|path| self.requested_paths.insert(path.clone())).collect();
        if new_paths.is_empty() {
            return;
        }
        let stages = self.stages.clone();
        std::thread::spawn(move || {
            for path in new_paths {
                _ = stages.preload_stage(&path);
            }
        });
    }

    /// Returns the map at `path` if its loading has ended, and otherwise makes sure that it has started.
    pub fn poll_stage(&mut self, path: &Path) -> Option<Result<Arc<Stage>>> {
        self.preload_maps([path.to_owned()]);
        self.stages.find_stage(path)
    }
}
