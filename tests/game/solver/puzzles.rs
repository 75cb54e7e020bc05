//! The puzzle levels. The benchmark measures their time and memory.

use playtile::engine::{Outcome, Start};
use playtile::playtest::{Playtest, SearchOutcome, replay};

use super::search_for_win;
use crate::puzzle_files::load_puzzles;

#[test]
fn the_stored_inputs_win_each_puzzle() {
    let puzzles = load_puzzles();
    assert!(puzzles.len() >= 40);
    for puzzle in puzzles {
        let playtest = Playtest::read(&std::fs::read(&puzzle.inputs_path).unwrap()).unwrap();
        let end = replay(&puzzle.compile_level(), &Start::default(), playtest.inputs()).end;
        assert_eq!(end.outcome, Some(Outcome::Won), "{}", puzzle.name);
    }
}

#[test]
fn each_puzzle_is_solved_within_the_tick_budget() {
    let mut puzzles = load_puzzles();
    puzzles.retain(|puzzle| {
        let result = search_for_win(&puzzle.compile_level());
        (result.outcome, result.end.outcome) != (SearchOutcome::Reached, Some(Outcome::Won))
    });
    let unsolved_names: Vec<_> = puzzles.iter().map(|puzzle| &puzzle.name).collect();
    assert!(unsolved_names.is_empty(), "not solved: {unsolved_names:?}");
}
