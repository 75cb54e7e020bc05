//! Background analysis of the active map: checks, playtests and the solver.

pub mod checks;
pub mod comparison;
pub mod playtests;
pub mod solver;
pub mod tester_runs;
pub mod world;
mod world_scan;
