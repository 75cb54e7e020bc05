//! Runs that testers send back: where each one went, and what they add up to on each map.

mod run;
mod statistics;

pub use run::{RunEnding, TesterRun, find_start_map};
pub use statistics::{DeathCluster, MapStatistics, RoomTime, Trail, compute_statistics};
