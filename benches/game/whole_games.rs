//! `solve --whole-game` and `check --whole-game` on generated games. The times include reading the maps.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use playtile::playtest::Limits;
use playtile::playtest::check::ProblemCode;
use playtile::playtest::whole_game::{GameProblem, GameScope, SearchProgress, Verdict, check_game, solve_game};
use playtile::project::Workspace;
use playtile::project::starter::STARTERS;

use crate::game_generator::{GeneratedGame, PlantedSoftlock};
use crate::times::{Times, heading, timed};

const MAP_COUNT: usize = 20;
const SOLVED_GAME_COUNT: u64 = 100;
/// The number of games that are checked with each planted softlock, and without any.
const CHECKED_GAME_COUNT: u64 = 15;

/// Runs `measure` on each game, and prints the number for which it returns `Ok`, and its times.
fn print_row(
    label: &str,
    seeds: std::ops::Range<u64>,
    softlock: Option<PlantedSoftlock>,
    measure: impl Fn(&GeneratedGame, &Path) -> Result<(), String>,
) {
    let mut times = Vec::new();
    let mut success_count = 0;
    for seed in seeds {
        let directory = tempfile::tempdir().unwrap();
        let game = GeneratedGame::new(seed, MAP_COUNT, softlock);
        game.save_project(directory.path());
        let (milliseconds, result) = timed(|| measure(&game, directory.path()));
        times.push(milliseconds);
        match result {
            Ok(()) => success_count += 1,
            Err(failure) => eprintln!("seed {seed}, {:?} in {:?}: {failure}", softlock, directory.keep()),
        }
    }
    let label = format!("{label} | {success_count} of {}", times.len());
    Times::new(times).row(&label);
}

fn create_limits(seconds: u64) -> Limits<'static> {
    static NOT_CANCELLED: AtomicBool = AtomicBool::new(false);
    Limits { time: Duration::from_secs(seconds), cancel: &NOT_CANCELLED }
}

fn win_game(_: &GeneratedGame, directory: &Path) -> Result<(), String> {
    let workspace = Workspace::default();
    let scope = GameScope::from_path(&workspace, directory).unwrap();
    match solve_game(&workspace, &scope.start_path, create_limits(20), &SearchProgress::default()).unwrap().verdict {
        Verdict::Won => Ok(()),
        verdict => Err(format!("{verdict:?}")),
    }
}

/// Succeeds if the only problem is the planted softlock, proved, or if there is none of either.
fn find_planted_softlock(game: &GeneratedGame, directory: &Path) -> Result<(), String> {
    let workspace = Workspace::default();
    let scope = GameScope::from_path(&workspace, directory).unwrap();
    let report = check_game(&workspace, &scope, create_limits(120), &SearchProgress::default()).unwrap();
    let is_planted = |game_problem: &GameProblem, name: &String| {
        game_problem.is_proved
            && game_problem.problem.has_code(ProblemCode::Softlock)
            && game_problem.position.map_path.ends_with(name)
    };
    match (&report.problems[..], &game.softlock_map_name) {
        ([], None) if report.is_complete => Ok(()),
        ([game_problem], Some(name)) if is_planted(game_problem, name) => Ok(()),
        (problems, _) => {
            let describe_problem = |game_problem: &GameProblem| {
                format!("\n  {:?}: {}", game_problem.position, game_problem.problem.message)
            };
            Err(problems.iter().map(describe_problem).collect())
        }
    }
}

fn print_starter_table() {
    heading(&["`check --whole-game` on a starter", "Problems", "Simulated ticks", "Time"]);
    for starter in STARTERS {
        let workspace = Workspace::default();
        let (milliseconds, report) = timed(|| {
            let scope = GameScope::from_path(&workspace, starter.first_map().parent().unwrap()).unwrap();
            check_game(&workspace, &scope, create_limits(120), &SearchProgress::default()).unwrap()
        });
        let (name, problem_count) = (starter.name, report.problems.len());
        println!("| {name} | {problem_count} | {} | {milliseconds:.0} ms |", report.simulated_ticks);
    }
}

pub fn print_table(first_seed: u64) {
    print_starter_table();
    heading(&[&format!("Generated games of {MAP_COUNT} maps"), "Right", "Median", "99th percentile", "Longest"]);
    print_row("Won", first_seed..first_seed + SOLVED_GAME_COUNT, None, win_game);
    let seeds = first_seed..first_seed + CHECKED_GAME_COUNT;
    print_row("No softlock, and no problem reported", seeds.clone(), None, find_planted_softlock);
    let labels = ["A wrong lock", "A one-way drop", "A pit"];
    for (label, softlock) in labels.into_iter().zip(PlantedSoftlock::ALL) {
        print_row(
            &format!("{label}, proved as the only problem"),
            seeds.clone(),
            Some(softlock),
            find_planted_softlock,
        );
    }
}
