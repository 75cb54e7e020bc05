//! The editor's window: `cargo bench --bench window [PART]`, where the parts are `automap`, `prefabs`, `frames`,
//! `panels`, `waits`, `world`, `runs`, `project` and `real`.
//!
//! The last needs Xvfb, openbox, xdotool and Tiled.

mod automap;
#[path = "../support/big_maps.rs"]
mod big_maps;
mod frames;
mod panels;
mod prefabs;
mod project_edits;
mod real;
mod runs;
#[path = "../../tests/support/screen.rs"]
mod screen;
#[path = "../game/times.rs"]
#[allow(dead_code, reason = "the benchmarks share it")]
mod times;
mod waits;
mod world;

use std::path::{Path, PathBuf};

use clap::Parser;
use playtile::editor::Editor;
use playtile::editor::settings::UserDirectories;
use playtile::editor::update::wait_until_idle;
use playtile::editor::workflows::open_file::open_file;
use playtile::project::Workspace;

#[derive(Parser)]
struct Options {
    /// Runs only the parts whose name contains this text.
    #[arg(default_value = "")]
    part: String,
    /// Uses only the maps whose name contains this text.
    #[arg(long, default_value = "")]
    map: String,
    /// Chooses the content of the generated maps.
    #[arg(long, default_value_t = 2)]
    seed: u64,
    /// Opens a window that pans over a map, and prints how long its frames take.
    #[arg(long, hide = true)]
    pan: Option<PathBuf>,
    /// Ignored. `cargo bench` always passes this flag.
    #[arg(long, hide = true)]
    bench: bool,
}

/// Opens `path` in an editor with recovery and background checks enabled.
fn open_editor(path: &Path) -> (Editor, tempfile::TempDir) {
    let directory = tempfile::tempdir().unwrap();
    let mut editor = Editor::new(
        Workspace::default(),
        Some(UserDirectories { config: directory.path().into(), state: directory.path().into() }),
    );
    open_file(&mut editor, path);
    wait_until_idle(&mut editor);
    (editor, directory)
}

/// Reads the field `field_name`, such as `VmRSS`, from the status file of `process`.
fn read_memory_mebibytes(process: &str, field_name: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    status
        .lines()
        .find(|line| line.starts_with(field_name))
        .and_then(|line| line.split_whitespace().nth(1)?.parse::<f64>().ok())
        .unwrap()
        / 1024.0
}

fn main() {
    let options = Options::parse();
    if let Some(map) = options.pan {
        return real::run_panning_window(&map);
    }
    if "automap".contains(&options.part) {
        automap::measure_live_strokes();
    }
    if "prefabs".contains(&options.part) {
        prefabs::measure_regions_and_prefabs();
    }
    let names = big_maps::BIG_MAPS.iter().map(|map| map.name).filter(|name| name.contains(&options.map));
    let maps: Vec<_> = names.map(|name| (name, big_maps::big_map(name, options.seed))).collect();
    for (name, part) in [
        ("waits", waits::run as fn(&[(&str, PathBuf)])),
        ("frames", frames::run),
        ("panels", panels::run),
        ("world", world::run),
        ("runs", runs::run),
        ("project", project_edits::run),
        ("real", real::run),
    ] {
        if name.contains(&options.part) {
            part(&maps);
        }
    }
}
