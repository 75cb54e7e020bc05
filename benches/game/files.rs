//! Checks and exports, at a usual size and at ten times that.

use std::hint::black_box;

use playtile::export::{FORMATS, problems};
use playtile::project::Workspace;

use crate::ticks::{MIXED, storeys};
use crate::times::{Times, heading};

pub fn table(seed: u64) {
    let directory = tempfile::tempdir().unwrap();
    let maps = [(256, 2000), (808, 20_000)].map(|(side, objects)| {
        storeys(side, objects, MIXED, seed).save(&directory.path().join(side.to_string()), "map.tmx")
    });
    heading(&["Work, with reading the map", "256², 2000 objects", "808², 20000 objects", "Ratio"]);
    let row = |name: &str, work: &dyn Fn(&std::path::Path)| {
        let [usual, tenfold] = maps.each_ref().map(|map| Times::of(5, || work(map)).median());
        println!("| {name} | {usual:.1} ms | {tenfold:.1} ms | {:.1} |", tenfold / usual);
    };
    row("`check`", &|map| {
        let workspace = Workspace::default();
        black_box(problems(&workspace.open(map).unwrap(), &workspace));
    });
    for format in FORMATS {
        row(&format!("`export --format {}`", format.name), &|map| {
            let target = tempfile::tempdir_in(directory.path()).unwrap();
            format.prepare(&Workspace::default(), map, target.path()).unwrap().write(false).unwrap();
        });
    }
}
