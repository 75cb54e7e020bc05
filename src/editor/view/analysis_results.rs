//! What checks, playtests, the solver and the last run have found out about a map.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::geometry::{DVec2, IVec2};
use crate::playtest::check::{ProblemCode, ProblemGroup, group_problems};
use crate::playtest::whole_game::MapReport;
use crate::playtest::{Playtest, PlaytestResult, Problem, Reach, Timeline};
use crate::project::Error;
use crate::project::sheet_layout::SheetLayoutChange;

/// A playtest file, and its result on the current version.
pub struct PlaytestEntry {
    pub path: PathBuf,
    pub result: Result<(Arc<Playtest>, Arc<PlaytestResult>), Error>,
}

impl PlaytestEntry {
    pub fn has_passed(&self) -> bool {
        self.result.as_ref().is_ok_and(|(_, result)| result.passed)
    }
}

/// A tileset whose image has gained columns.
#[derive(Clone, Debug, PartialEq)]
pub struct RemapOffer {
    /// The first GID of the tileset in the map.
    pub first_gid: u32,
    pub change: SheetLayoutChange,
    /// The directory whose maps and templates a remap searches.
    pub root: PathBuf,
}

/// A result with the map revision that it was computed for.
pub struct Versioned<T> {
    pub revision: u64,
    pub value: T,
}

/// What the Problems panel needs to list a check result without visiting every problem.
#[derive(Default)]
pub struct ProblemSummary {
    pub groups: Vec<ProblemGroup>,
    pub muted_counts: FxHashMap<ProblemCode, usize>,
}

impl ProblemSummary {
    pub fn new(problems: &[Problem], muted_problems: &[Problem]) -> Self {
        let mut muted_counts = FxHashMap::default();
        for problem in muted_problems {
            *muted_counts.entry(problem.code).or_default() += 1;
        }
        Self { groups: group_problems(problems), muted_counts }
    }
}

#[derive(Default)]
pub struct AnalysisResults {
    pub problems: Vec<Problem>,
    /// The problems whose codes the project mutes.
    pub muted_problems: Vec<Problem>,
    /// Describes `problems` and `muted_problems`.
    pub problem_summary: ProblemSummary,
    /// The playtests that were recorded on this map.
    pub playtests: Vec<PlaytestEntry>,
    /// The other playtests of its project.
    pub other_playtests: Vec<PlaytestEntry>,
    pub remap_offer: Option<RemapOffer>,
    /// The preset that the layers of a map without one suggest.
    pub suggested_preset: Option<&'static str>,
    pub is_preset_declined: bool,
    pub solve_result: Option<Versioned<MapReport>>,
    pub reach: Option<Versioned<Arc<Reach>>>,
    /// The cell of the problem that was last clicked.
    pub highlighted_cell: Option<IVec2>,
    pub last_run: Option<Versioned<Timeline>>,
    /// The positions of the player's deaths over all runs, in pixels of the game.
    pub deaths: Vec<DVec2>,
    /// The store version and file generation of the last check.
    pub(in crate::editor) checked_versions: (u64, u64),
}
