//! "Can it be won?" on generated levels, on the starters and on the puzzle levels.

#[path = "../tiled/measure.rs"]
#[allow(dead_code, reason = "the comparison with Tiled uses the rest")]
mod measure;

use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use playtile::engine::{Outcome, Start};
use playtile::playtest::{Limits, Playtest, SolveResult, replay, solve};
use playtile::project::{Stage, Workspace, find_maps, starter::STARTERS};

use crate::generator::Generator;
use crate::puzzle_files::load_puzzles;
use crate::times::{Times, heading, timed};

const LEVEL_COUNT: u64 = 1000;

/// Returns the duration of a search in milliseconds, including its precomputation, and whether it won.
fn measure_solve(stage: &Stage) -> (f64, bool) {
    let limits = Limits { time: Duration::from_secs(5), cancel: &AtomicBool::new(false) };
    timed(|| matches!(solve(&stage.level, &Start::default(), limits), SolveResult::Won(_)))
}

/// Prints the time and the peak memory of `playtile solve`, from start to exit, by the first word of the puzzles'
/// names. It panics if a puzzle is not won.
pub fn print_puzzle_table(_: u64) {
    let mut results = Vec::new();
    for puzzle in load_puzzles() {
        let directory = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_playtile"));
        command.arg("solve").arg(puzzle.save_project(directory.path()));
        let [cost] = measure::compare([&command], 3);
        let stored_inputs = Playtest::read(&std::fs::read(&puzzle.inputs_path).unwrap()).unwrap();
        let end = replay(&puzzle.compile_level(), &Start::default(), stored_inputs.inputs()).end;
        assert_eq!(end.outcome, Some(Outcome::Won), "the stored inputs must win {}", puzzle.name);
        results.push((puzzle.name, cost));
    }
    let print_row = |label: &str, results: &[(String, measure::Cost)]| {
        let median_ms = measure::median(results.iter().map(|(_, cost)| cost.seconds * 1e3));
        let (name, slowest) =
            results.iter().max_by(|first, second| first.1.seconds.total_cmp(&second.1.seconds)).unwrap();
        let peak_mib = results.iter().map(|(_, cost)| cost.peak_mib).fold(0.0, f64::max);
        let longest_ms = slowest.seconds * 1e3;
        println!(
            "| {label} | {} | {median_ms:.0} ms | {longest_ms:.0} ms (`{name}`) | {peak_mib:.0} MiB |",
            results.len()
        );
    };
    heading(&["Puzzles", "Won", "Median", "Longest", "Peak memory"]);
    print_row("All", &results);
    for group in results.chunk_by(|first, second| get_category(&first.0) == get_category(&second.0)) {
        print_row(get_category(&group[0].0), group);
    }
}

fn get_category(puzzle_name: &str) -> &str {
    puzzle_name.split('-').next().unwrap_or_default()
}

pub fn print_level_table(first_seed: u64) {
    let (generator, workspace) = (Generator::new(), Workspace::default());
    let generated = (first_seed..first_seed + LEVEL_COUNT).map(|seed| {
        let (builder, inputs) = generator.level(seed);
        let end = replay(&builder.stage_in(&workspace).level, &Start::default(), inputs).end;
        assert_eq!(end.outcome, Some(Outcome::Won), "the run that level {seed} was built from must win it");
        let (milliseconds, is_won) = measure_solve(&builder.stage_in(&workspace));
        if !is_won || milliseconds > 1000.0 {
            eprintln!("seed {seed}: {} after {milliseconds:.0} ms", if is_won { "solved" } else { "not solved" });
        }
        (seed, (milliseconds, is_won))
    });
    let generated: Vec<_> = generated.collect();
    let print_row = |label: &str, results: Vec<(f64, bool)>| {
        let solved_count = results.iter().filter(|(_, is_won)| *is_won).count();
        Times::new(results.iter().map(|result| result.0).collect())
            .row(&format!("{label} | {solved_count} of {}", results.len()));
    };
    let select_results = |parities: &[u64]| {
        generated.iter().filter(|(seed, _)| parities.contains(&(seed % 2))).map(|(_, result)| *result).collect()
    };
    heading(&["Levels", "Solved", "Median", "99th percentile", "Longest"]);
    print_row(
        &format!("Generated, 200×30, seeds {first_seed} to {}", first_seed + LEVEL_COUNT - 1),
        select_results(&[0, 1]),
    );
    print_row("Those without walls", select_results(&[0]));
    print_row("Those with dead ends", select_results(&[1]));
    for starter in STARTERS {
        let maps = find_maps(starter.first_map().parent().unwrap()).unwrap();
        let results = maps.iter().map(|map| measure_solve(&workspace.stage(map).unwrap()));
        print_row(&format!("The {} starter", starter.name), results.collect());
    }
}
