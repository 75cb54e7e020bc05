//! The `playtile` program.

fn main() -> std::process::ExitCode {
    playtile::cli::main(playtile::engine::Registry::default())
}
