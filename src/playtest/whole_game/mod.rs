//! "Can the game be won, and can the player get stuck?"
//!
//! Wins and replays come from `graph`, whose edges are played in the real simulation. Proofs come from `relaxation`,
//! which over-approximates the game as `model` describes it.

mod check;
mod control;
mod coverage;
mod entries;
mod graph;
mod guidance;
mod map_report;
mod model;
mod relaxation;
mod replay;
mod search;
mod softlocks;
mod solution;
mod start;

pub use self::check::{GameProblem, GameReport, check_game};
pub use self::control::SearchProgress;
pub use self::map_report::{MapReport, MapRun, Reachability, solve_map};
pub use self::replay::{MapPosition, Replay};
pub use self::solution::{GameSolution, Verdict, solve_game};
pub use self::start::{GameScope, find_games};
