//! What the searches across maps have found out about a game.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::editor::document::DocumentId;
use crate::playtest::whole_game::{GameProblem, GameSolution, SearchProgress};

/// The result of a search for softlocks, unreachable maps and unobtainable items.
pub struct GameProblems {
    pub problems: Vec<GameProblem>,
    pub muted_count: usize,
    /// Whether the search ended before its timeout.
    pub is_complete: bool,
}

/// The results of the last search across maps.
#[derive(Default)]
pub struct GameAnalysis {
    /// The project file of the map from which the search was started. Tabs of other projects do not show the results.
    pub project_path: PathBuf,
    /// The progress of the running search.
    pub progress: Arc<SearchProgress>,
    pub solution: Option<GameSolution>,
    pub problems: Option<GameProblems>,
    /// Whether a document differs from what the search has read.
    pub is_outdated: bool,
    /// The revision of each document when the search started, or else when the document was first seen.
    pub(in crate::editor) revisions: FxHashMap<DocumentId, u64>,
    /// The store version that `is_outdated` was computed for.
    pub(in crate::editor) store_version: u64,
}
