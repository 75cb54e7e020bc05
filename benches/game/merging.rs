//! `playtile diff` and `playtile merge`, from start to exit.

use std::process::{Command, Stdio};

use playtile::geometry::ivec2;
use playtile::map::{Gid, Object};
use playtile::project::{AssetCache, read_map, save_map_as};

use crate::big_maps::big_map;
use crate::times::{Times, heading};

/// Each side changes this many cells of each layer, and adds and moves a tenth as many objects.
const EDIT_COUNT: usize = 1000;

pub fn print_table(seed: u64) {
    let directory = tempfile::tempdir().unwrap();
    let assets = AssetCache::default();
    heading(&["Map", "`diff`", "`merge`"]);
    for name in ["medium-csv", "large-csv", "huge-zlib"] {
        let base_path = big_map(name, seed);
        let [our_path, their_path] = [0, 1].map(|side| {
            let mut random = fastrand::Rng::with_seed(seed + side as u64);
            let mut map = read_map(&base_path, &assets).unwrap();
            let size = map.size;
            let mut ids = map.take_object_ids(EDIT_COUNT as u32)..;
            map.edit_objects(
                |object| object.id < EDIT_COUNT as u32 / 5 && object.id % 2 == side as u32,
                |object| object.position.x += 1.0,
            );
            map.visit_layers_mut(|layer| {
                if let Some(grid) = layer.grid_mut() {
                    for _ in 0..EDIT_COUNT {
                        grid.set(
                            ivec2(random.i32(0..size.x / 2) * 2 + side, random.i32(0..size.y)),
                            Gid(random.u32(1..9)),
                        );
                    }
                } else if let Some(objects) = layer.objects_mut() {
                    objects.extend(ids.by_ref().take(EDIT_COUNT / 10).map(|id| Object {
                        id,
                        rotation: random.f64(),
                        ..Object::default()
                    }));
                }
            });
            let path = directory.path().join(format!("{name}-{side}.tmx"));
            save_map_as(&map, &path, &assets).unwrap();
            path
        });
        let measure_command = |command: &mut Command, expected_status| {
            Times::of(5, || assert_eq!(command.stdout(Stdio::null()).status().unwrap().code(), Some(expected_status)))
                .median()
        };
        let create_command = || Command::new(env!("CARGO_BIN_EXE_playtile"));
        let diff_time = measure_command(create_command().arg("diff").args([&base_path, &our_path]), 1);
        let output = directory.path().join("merged.tmx");
        let merge_time = measure_command(
            create_command().arg("merge").args([&base_path, &our_path, &their_path]).arg("--out").arg(output),
            0,
        );
        println!("| `{name}` | {diff_time:.0} ms | {merge_time:.0} ms |");
    }
}
