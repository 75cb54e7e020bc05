//! The Godot and Lua exports beside Tiled's, which exports a project with one process for each map.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use playtile::project::{files, find_maps};

use crate::big_maps::big_map;
use crate::measure::median;

/// Each row's generated map and the number of its copies.
const PROJECTS: [(&str, usize); 6] =
    [("small-csv", 1), ("medium-csv", 1), ("large-csv", 1), ("crowd-zlib", 1), ("small-csv", 10), ("medium-csv", 100)];

/// Our name of each format, and Tiled's, which is also its extension.
const FORMAT_NAMES: [(&str, &str); 2] = [("godot", "tscn"), ("lua", "lua")];

/// Creates a Godot project with `map_count` copies of `map`, because Tiled's exporter needs the images inside one.
fn create_project(directory: &Path, map: &Path, map_count: usize) -> PathBuf {
    let source = directory.join("maps");
    std::fs::create_dir_all(&source).unwrap();
    std::fs::write(directory.join("project.godot"), "config_version=5\n").unwrap();
    std::fs::copy(map.with_file_name("tiles.png"), source.join("tiles.png")).unwrap();
    for index in 0..map_count {
        std::fs::copy(map, source.join(format!("map{index}.tmx"))).unwrap();
    }
    source
}

fn measure_seconds(command: &mut Command) -> f64 {
    let start = Instant::now();
    let output = command.env("QT_QPA_PLATFORM", "offscreen").stdout(Stdio::null()).output().unwrap();
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    start.elapsed().as_secs_f64()
}

/// Returns the seconds that Tiled and Playtile take to export the maps in `source` to new directories beside it.
fn export_with_both(source: &Path, (format, tiled_format): (&str, &str)) -> [f64; 2] {
    let [tiled_output, output] = [(); 2].map(|()| tempfile::tempdir_in(files::parent_directory(source)).unwrap());
    let export_with_tiled = |map: &PathBuf| {
        let path = tiled_output.path().join(format!("{}.{tiled_format}", files::stem(map)));
        measure_seconds(
            Command::new("tiled").args(["--embed-tilesets", "--export-map", tiled_format]).arg(map).arg(path),
        )
    };
    let tiled_seconds = find_maps(source).unwrap().iter().map(export_with_tiled).sum();
    let mut command = Command::new(env!("CARGO_BIN_EXE_playtile"));
    [tiled_seconds, measure_seconds(command.args(["export", "--format", format]).arg(source).arg(output.path()))]
}

/// `tiled_version` is the output of `tiled --version`.
pub fn time_exports(scratch: &Path, seed: u64, run_count: usize, tiled_version: &str) {
    if natord::compare(tiled_version, "Tiled 1.12").is_lt() {
        println!("\nExports are not measured: they need Tiled 1.12, not {}.", tiled_version.trim());
        return;
    }
    println!("\n| Export | Maps | Tiled | Playtile | Speed |\n|---|---|---|---|---|");
    for names in FORMAT_NAMES {
        for (map_name, map_count) in PROJECTS {
            let directory = tempfile::tempdir_in(scratch).unwrap();
            let source = create_project(directory.path(), &big_map(map_name, seed), map_count);
            let samples = Vec::from_iter((0..run_count).map(|_| export_with_both(&source, names)));
            let [tiled_seconds, seconds] = [0, 1].map(|index| median(samples.iter().map(|sample| sample[index])));
            let (format, speed) = (names.0, tiled_seconds / seconds);
            println!(
                "| `{format}` | {map_count} × `{map_name}` | {tiled_seconds:.3} s | {seconds:.3} s | {speed:.1}× |"
            );
        }
    }
}
