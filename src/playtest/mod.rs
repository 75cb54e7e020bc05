//! Trying a level: recording and rewinding runs, replaying kept ones, searching for a win, and finding problems.
//! All of it runs the engine's one `step`.

#[cfg(feature = "check")]
pub mod check;
#[cfg(feature = "check")]
mod discovery;
mod inputs;
mod judging;
mod jump_guide;
mod recording;
mod replay;
mod runner;
mod solver;
mod start_map;
mod suggestions;
#[cfg(feature = "check")]
#[doc(hidden)]
pub mod tester_runs;
mod timeline;
#[cfg(feature = "check")]
pub mod whole_game;

#[cfg(feature = "check")]
pub use check::{Location, Problem, Severity, check};
#[cfg(feature = "check")]
#[doc(hidden)]
pub use discovery::{find_playtests, list_inputs_files, list_recorded_maps, playtests_of};
pub use inputs::{Expected, Playtest};
pub use judging::PlaytestResult;
#[doc(hidden)]
pub use jump_guide::{JumpArc, compute_ability_arcs, jump_arcs};
pub use replay::{Route, Run, describe_game, describe_outcome, follow_door, replay};
pub use runner::PlaytestRunner;
pub use solver::{
    Limits, SearchOptions, SearchOutcome, SearchResult, SolveResult, Solver, StatePredicate, Target, solve,
};
#[doc(hidden)]
pub use solver::{Reach, explore};
pub use timeline::{Mark, Timeline, Visit};
