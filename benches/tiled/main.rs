//! Playtile's commands beside Tiled's, and atlas loading: `cargo bench --bench tiled`.
//!
//! It needs `tiled`, `tmxrasterizer` and GNU `time`, and the public maps in `../shared/corpus`.

mod atlases;
mod automap;
#[path = "../support/big_maps.rs"]
mod big_maps;
mod exports;
mod measure;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use clap::Parser;
use playtile::geometry::IVec2;
use playtile::map::Gid;
use playtile::project::{AssetCache, AtlasSource, files, load_atlas, read_map, save_map_as};

use big_maps::big_map;
use measure::{compare, median};

const ATLAS_FRAMES: usize = 2_000;

#[derive(Parser)]
struct Options {
    /// Only the rows whose name has this in it.
    #[arg(default_value = "")]
    filter: String,
    /// Chooses the content of the generated maps.
    #[arg(long, default_value_t = 2)]
    seed: u64,
    /// How often each command runs.
    #[arg(long, default_value_t = 5)]
    runs: usize,
    /// Changes every tile layer of a map and saves it, which none of Playtile's commands does.
    #[arg(long, num_args = 2, hide = true)]
    resave: Vec<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

enum Work {
    /// To a file with this extension.
    Convert(&'static str),
    Resave,
    Render(&'static [&'static str]),
}

const BROWSERQUEST: &str = "browserquest/tools/maps/tmx/map.tmx";

/// Each row's name, map and work. A map with a slash is in the corpus.
const ROWS: &[(&str, &str, Work)] = &[
    ("Convert `large-csv` to JSON", "large-csv", Work::Convert("json")),
    ("Convert `large-array` to TMX", "large-array", Work::Convert("tmx")),
    ("Convert `crowd-zlib` to JSON", "crowd-zlib", Work::Convert("json")),
    ("Convert BrowserQuest to JSON", BROWSERQUEST, Work::Convert("json")),
    ("Convert AAAAXY to JSON", "aaaaxy/assets/maps/level.tmx", Work::Convert("json")),
    ("Resave `huge-zlib`, every layer changed", "huge-zlib", Work::Resave),
    ("Render `medium-csv`", "medium-csv", Work::Render(&[])),
    ("Render BrowserQuest", BROWSERQUEST, Work::Render(&[])),
    ("Render Goldenfields", "source-of-tales/maps/goldenfields/main.tmx", Work::Render(&[])),
    ("Render `large-csv` with `--size 2048`", "large-csv", Work::Render(&["--size", "2048"])),
];

fn main() {
    let options = Options::parse();
    if let [input, output] = &options.resave[..] {
        return resave(input, output);
    }
    let scratch = tempfile::tempdir().unwrap();
    let version = Command::new("tiled").arg("--version").env("QT_QPA_PLATFORM", "offscreen").output();
    let version = String::from_utf8(version.expect("Tiled is needed").stdout).unwrap();
    println!("{}, seed {}, medians of {} runs. Renders hide objects.\n", version.trim(), options.seed, options.runs);
    println!("| Work | Tiled | Playtile | Speed | Memory | File size |\n|---|---|---|---|---|---|");
    for (name, map, work) in ROWS.iter().filter(|(name, ..)| name.contains(&options.filter)) {
        let map = match map.contains('/') {
            true => Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus").join(map),
            false => big_map(map, options.seed),
        };
        println!("| {name} | {} |", row(&files::absolute(&map), work, scratch.path(), options.runs));
    }
    if "Automap".contains(&options.filter) {
        automap::time_automapping(scratch.path(), options.runs, &version);
    }
    if "Export".contains(&options.filter) {
        exports::time_exports(scratch.path(), options.seed, options.runs, &version);
    }
    if "Load atlases".contains(&options.filter) {
        time_atlases(scratch.path());
    }
}

fn row(map: &Path, work: &Work, scratch: &Path, runs: usize) -> String {
    let (mut theirs, mut ours) = (Command::new("tiled"), Command::new(env!("CARGO_BIN_EXE_playtile")));
    let extension = match *work {
        Work::Convert(extension) => {
            theirs.args(["--export-map", extension]);
            ours.arg("convert");
            extension
        }
        Work::Resave => {
            theirs.args(["--export-map", "tmx"]);
            ours = Command::new(std::env::current_exe().unwrap());
            ours.arg("--resave");
            "tmx"
        }
        Work::Render(flags) => {
            // Tiled 1.8 can hide objects only by their layers' names.
            let content = read_map(map, &AssetCache::default()).unwrap();
            let hidden = content.all_layers().filter(|layer| layer.is_object_layer());
            let hidden: Vec<_> = hidden.flat_map(|layer| ["--hide-layer", &layer.name]).collect();
            theirs = Command::new("tmxrasterizer");
            theirs.args(flags).args(&hidden);
            ours.arg("render").args(flags).args(&hidden);
            "png"
        }
    };
    let outputs = ["theirs", "ours"].map(|name| scratch.join(name).with_extension(extension));
    let [theirs, ours] = compare([theirs.arg(map).arg(&outputs[0]), ours.arg(map).arg(&outputs[1])], runs);
    let [their_size, our_size] = outputs.map(|path| path.metadata().unwrap().len() as f64);
    let [their_cost, our_cost] = [theirs, ours].map(|cost| format!("{:.3} s, {:.0} MiB", cost.seconds, cost.peak_mib));
    let (speed, memory, size) = (theirs.seconds / ours.seconds, ours.peak_mib / theirs.peak_mib, our_size / their_size);
    format!("{their_cost} | {our_cost} | {speed:.1}× | {memory:.2}× | {size:.2}×")
}

fn resave(input: &Path, output: &Path) {
    let assets = AssetCache::default();
    let mut map = read_map(input, &assets).unwrap();
    map.visit_layers_mut(|layer| {
        if let Some(grid) = layer.grid_mut() {
            grid.set(IVec2::ZERO, Gid(grid.get(IVec2::ZERO).0 + 1));
        }
    });
    save_map_as(&map, output, &assets).unwrap();
}

fn time_atlases(scratch: &Path) {
    println!("\n| Load an atlas | {ATLAS_FRAMES} frames | {} frames | Growth |\n|---|---|---|---|", 10 * ATLAS_FRAMES);
    let source = AtlasSource { file: scratch.join("atlas"), ..AtlasSource::default() };
    for (name, write) in atlases::LAYOUTS {
        let [usual, tenfold] = [ATLAS_FRAMES, 10 * ATLAS_FRAMES].map(|count| {
            std::fs::write(&source.file, write(count)).unwrap();
            median((0..15).map(|_| {
                let start = Instant::now();
                assert_eq!(load_atlas(&source, &AssetCache::default()).unwrap().atlas.frames.len(), count);
                start.elapsed().as_secs_f64() * 1000.0
            }))
        });
        println!("| {name} | {usual:.1} ms | {tenfold:.1} ms | {:.1}× |", tenfold / usual);
    }
}
