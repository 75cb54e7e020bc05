//! Automapping beside Tiled. Both times include reading the rule maps, and exclude opening and saving the map.

#[path = "../support/automap_maps.rs"]
mod automap_maps;
#[path = "../../tests/support/tiled_automap.rs"]
mod tiled_automap;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use playtile::automap::{apply_rules, load_rules};
use playtile::project::{AssetCache, read_map};

use self::automap_maps::{copy_game, write_repeated_map};
use self::tiled_automap::automap_with_tiled;
use crate::measure::median;

/// `tiled_version` is the output of `tiled --version`.
pub fn time_automapping(scratch: &Path, run_count: usize, tiled_version: &str) {
    if natord::compare(tiled_version, "Tiled 1.12").is_lt() {
        println!("\nAutomapping is not measured: it needs Tiled 1.12, not {}.", tiled_version.trim());
        return;
    }
    println!("\n| Automap Source of Tales | Tiled | Playtile | Speed |\n|---|---|---|---|");
    let directory = scratch.join("source-of-tales");
    let rules_path = copy_game(&directory);
    for side in [256, 1024] {
        let measure_both = |_| {
            let map_path = write_repeated_map(&directory, side, "repeated.tmx");
            let mut map = read_map(&map_path, &AssetCache::default()).unwrap();
            let start = Instant::now();
            let rules = load_rules(&rules_path, &map_path, &AssetCache::default()).unwrap();
            apply_rules(&mut map, &rules, None, 0).unwrap();
            let seconds = start.elapsed().as_secs_f64();
            let tiled_seconds = automap_with_tiled(Command::new("tiled"), &[(map_path.clone(), &rules_path)])[0];
            let tiled_map = read_map(&map_path, &AssetCache::default()).unwrap();
            let [tile_count, expected_count] =
                [&map, &tiled_map].map(|map| map.gids().filter(|gid| !gid.is_empty()).count());
            assert_eq!(tile_count, expected_count);
            [tiled_seconds, seconds]
        };
        let samples = Vec::from_iter((0..run_count).map(measure_both));
        let [tiled_seconds, seconds] = [0, 1].map(|index| median(samples.iter().map(|sample| sample[index])));
        println!("| {side}×{side} | {tiled_seconds:.3} s | {seconds:.4} s | {:.1}× |", tiled_seconds / seconds);
    }
}
