//! Times the solver, the engine, live edits, checks and exports, and prints Markdown tables.
//!
//! `cargo bench --bench game` runs everything. After `--`, the names in `main` choose tables, and a number is the
//! first seed. The seeds 1000 to 1999 are for figures: tune on any others.

#[path = "../support/big_maps.rs"]
#[allow(dead_code, reason = "other benchmarks use the rest")]
mod big_maps;
#[path = "../../tests/support/chromium.rs"]
mod chromium;
#[path = "../../tests/game/game_solver/game_generator.rs"]
mod game_generator;
#[path = "../../tests/game/generator.rs"]
mod generator;
#[path = "../../tests/support/level_builder.rs"]
mod level_builder;
#[path = "../../tests/support/puzzle_files.rs"]
mod puzzle_files;

mod audio;
mod files;
mod importing;
mod merging;
mod scripts;
mod solver;
mod starts;
mod ticks;
mod times;
mod web;
mod whole_games;

const REPORTED_SEED: u64 = 1000;

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let seed = words.iter().find_map(|word| word.parse().ok()).unwrap_or(REPORTED_SEED);
    let tables = [
        ("solver", solver::print_level_table as fn(u64)),
        ("puzzles", solver::print_puzzle_table),
        ("games", whole_games::print_table),
        ("ticks", ticks::table),
        ("scripts", scripts::print_table),
        ("web", web::print_table),
        ("audio", audio::print_table),
        ("starts", starts::table),
        ("files", files::table),
        ("importing", importing::print_table),
        ("merging", merging::print_table),
    ];
    let is_chosen = |name: &str| words.iter().any(|word| word == name);
    let all = !tables.iter().any(|(name, _)| is_chosen(name));
    tables.iter().filter(|(name, _)| all || is_chosen(name)).for_each(|(_, table)| table(seed));
}
