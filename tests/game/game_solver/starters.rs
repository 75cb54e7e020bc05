//! The starter games, in which most steps of a survey fail.

use playtile::playtest::whole_game::{GameScope, SearchProgress, check_game};
use playtile::project::Workspace;
use playtile::project::starter::STARTERS;

use super::{create_limits, list_messages};

/// A few seconds of an optimized build.
const TICK_BUDGET: u64 = 1_500_000;

#[test]
fn the_small_starters_are_found_clean_within_the_tick_budget() {
    let workspace = Workspace::default();
    // The benchmark has the platformer, which takes longer than the others together.
    for starter in STARTERS.iter().filter(|starter| starter.name != "platformer") {
        let scope = GameScope::from_path(&workspace, starter.first_map().parent().unwrap()).unwrap();
        let report = check_game(&workspace, &scope, create_limits(), &SearchProgress::default()).unwrap();
        assert_eq!(list_messages(&report.problems), "", "{}", starter.name);
        assert!(
            report.is_complete && report.simulated_ticks < TICK_BUDGET,
            "{}: {}",
            starter.name,
            report.simulated_ticks
        );
    }
}
