//! The testers' runs that are shown on the maps.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::playtest::tester_runs::{MapStatistics, TesterRun};
use crate::project::{Error, StageCache};

pub struct RunEntry {
    pub run: Arc<TesterRun>,
    /// The maps that differ from those that it was played on.
    pub changed_maps: Vec<PathBuf>,
}

impl RunEntry {
    /// Whether it was played on an older version of the game.
    pub fn is_outdated(&self) -> bool {
        self.run.has_diverged || !self.changed_maps.is_empty()
    }
}

/// All runs with their statistics.
#[derive(Default)]
pub struct RunReport {
    pub entries: Vec<RunEntry>,
    /// The files that could not be loaded.
    pub errors: Vec<(PathBuf, Error)>,
    /// By map. Its run indices are those of `entries`.
    pub statistics: IndexMap<PathBuf, MapStatistics>,
}

#[derive(Default)]
pub struct TesterRuns {
    pub report: Arc<RunReport>,
    /// The file of the run whose trail is emphasized.
    pub selected_path: Option<PathBuf>,
    /// The files and directories that the next update loads, and the files that it drops.
    pub(in crate::editor) added_paths: Vec<PathBuf>,
    pub(in crate::editor) removed_paths: Vec<PathBuf>,
    /// The store version and file generation of the last update.
    pub(in crate::editor) versions: Option<(u64, u64)>,
    /// The cache of the last update. The running update has taken it.
    pub(in crate::editor) stages: Option<StageCache>,
}

impl TesterRuns {
    /// Returns the index of the selected run in the report.
    pub fn find_selected_index(&self) -> Option<usize> {
        let path = self.selected_path.as_ref()?;
        self.report.entries.iter().position(|entry| entry.run.path == *path)
    }
}
