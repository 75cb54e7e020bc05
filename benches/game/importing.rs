//! LDtk imports, painting with imported rules, and art files, each at a small and a large size.

#[path = "../../tests/support/aseprite_file.rs"]
mod aseprite_file;
#[path = "../../tests/support/ldtk_project.rs"]
mod ldtk_project;

use playtile::automap::{CoveredTiles, load_rules, update_for_edit};
use playtile::geometry::ivec2;
use playtile::import::import_project;
use playtile::map::find_tile_layer;
use playtile::project::{AtlasSource, Picture, Workspace, load_atlas};

use self::aseprite_file::AsepriteFile;
use self::ldtk_project::LdtkProject;
use crate::times::{Times, heading};

const RULE_COUNT: i64 = 30;

pub fn print_table(seed: u64) {
    let root = tempfile::tempdir().unwrap();
    heading(&["Work", "Median", "99th percentile", "Slowest"]);
    for (level_count, side) in [(4, 32), (100, 32), (1, 256)] {
        let source = LdtkProject::generate(seed, RULE_COUNT, level_count, [side; 2]).save(root.path());
        let megabytes = std::fs::metadata(&source).unwrap().len() as f64 / 1e6;
        let run_import = || {
            import_project(&source, &tempfile::tempdir_in(root.path()).unwrap().keep(), &Workspace::default()).unwrap()
        };
        Times::of(5, run_import)
            .row(&format!("`import`: {level_count} × {side}² cells, {RULE_COUNT} rules, {megabytes:.1} MB"));
        if level_count == 1 {
            time_painting(&run_import().start_map).row(&format!("Painting a cell with those rules, {side}² cells"));
        }
    }
    for (side, frame_count) in [(32, 16), (256, 256)] {
        let file = root.path().join("sprite.aseprite");
        let colors = Vec::from_iter((0..frame_count).map(|index| [index as u8, 80, 160, 255]));
        std::fs::write(&file, AsepriteFile::with_colors([side; 2], &colors).to_bytes()).unwrap();
        let source = AtlasSource { file, ..AtlasSource::default() };
        let times = Times::of(5, || load_atlas(&source, &Workspace::default().assets).unwrap());
        times.row(&format!("An Aseprite atlas of {frame_count} frames of {side}² px"));
    }
    for (side, shape_count) in [(256, 100), (2048, 10_000)] {
        let circles = (0..shape_count)
            .map(|index| format!(r#"<circle cx="{}" cy="{}" r="9"/>"#, index * 37 % side, index * 91 % side));
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{side}" height="{side}">{}</svg>"#,
            String::from_iter(circles)
        );
        Times::of(5, || Picture::decode(svg.as_bytes(), None).unwrap())
            .row(&format!("An SVG image of {side}² px with {shape_count} shapes"));
    }
}

fn time_painting(path: &std::path::Path) -> Times {
    let workspace = Workspace::default();
    let mut map = workspace.open(path).unwrap().map;
    let rules = load_rules(&path.with_file_name("rules.txt"), path, &workspace.assets).unwrap();
    let key = *find_tile_layer(&map, "Walls").unwrap().key;
    let mut covered_tiles = CoveredTiles::default();
    let mut cell = ivec2(100, 100);
    Times::of(50, || {
        let previous_map = map.clone();
        let grid = map.layer_mut(key).unwrap().grid_mut().unwrap();
        let (_, stone) = grid.tiles().next().unwrap();
        cell.x += 1;
        grid.set(cell, if grid.get(cell).is_empty() { stone } else { Default::default() });
        update_for_edit(&mut map, &previous_map, &rules, &mut covered_tiles).unwrap();
    })
}
