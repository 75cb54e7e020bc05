//! The world view with 500 maps: the time until all are on screen, and the frame times of panning.

use std::path::{Path, PathBuf};

use egui::PointerButton;
use playtile::editor::Editor;
use playtile::editor::workflows::open_file::open_file;
use playtile::format::{write_map, write_world};
use playtile::geometry::ivec2;
use playtile::map::{Gid, PropertyValue, World, WorldEntry};
use playtile::project::starter::STARTERS;
use playtile::project::{Workspace, compute_pixel_bounds, files, read_map};

use crate::frames::{WINDOW_CENTER, WindowFixture};
use crate::times::{heading, timed};

const MAP_COUNT: i32 = 500;
const COLUMN_COUNT: i32 = 10;

/// Writes a world of copies of the starter's first map, each with other tiles and with its doors leading to the next.
pub fn write_large_world(directory: &Path) -> PathBuf {
    let workspace = Workspace::default();
    let model = read_map(&STARTERS[0].create(directory, &workspace).unwrap(), &workspace.assets).unwrap();
    let size = compute_pixel_bounds(&model).size();
    let mut random = fastrand::Rng::with_seed(1);
    let mut world = World::default();
    for index in 0..MAP_COUNT {
        let mut map = model.clone();
        let cell_count = map.size;
        map.visit_layers_mut(|layer| {
            if let Some(grid) = layer.grid_mut() {
                for _ in 0..20 {
                    grid.set(cell_count.map(|count| random.i32(0..count)), Gid(random.u32(1..9)));
                }
            }
        });
        let next_name = format!("map-{}.tmx", (index + 1) % MAP_COUNT);
        map.edit_objects(
            |object| object.properties.get("map").is_some(),
            |object| object.properties.set("map", PropertyValue::File(next_name.as_str().into())),
        );
        let file_name = format!("map-{index}.tmx");
        let bytes = write_map(&map, map.style.syntax, &Default::default()).unwrap().bytes;
        std::fs::write(directory.join(&file_name), bytes).unwrap();
        let position = ivec2(index % COLUMN_COUNT, index / COLUMN_COUNT) * size;
        world.maps.push(WorldEntry { file_name: file_name.into(), position, size });
    }
    let path = directory.join("large.world");
    files::write(&path, &write_world(&world).unwrap()).unwrap();
    path
}

pub fn run(_: &[(&str, PathBuf)]) {
    let directory = tempfile::tempdir().unwrap();
    let path = write_large_world(directory.path());
    let mut window = WindowFixture::new(Editor::new(Workspace::default(), None), directory);
    let (milliseconds, ()) = timed(|| {
        open_file(&mut window.app.editor, &path);
        while !(window.app.editor.world().is_shown && window.app.is_sharp()) {
            window.run_frame(Vec::new());
        }
    });
    assert!(window.app.editor.world().scene.layout.maps().len() >= MAP_COUNT as usize);
    heading(&["A world of 500 maps", "Takes"]);
    println!("| Opening it until every map is drawn | {milliseconds:.0} ms |");
    for (label, zoom) in
        [("all maps visible", window.app.editor.world().viewport.zoom), ("at 25%", 0.25), ("at 100%", 1.0)]
    {
        window.app.editor.world_mut().viewport.zoom = zoom;
        let mut frame_times = window.drag(WINDOW_CENTER, PointerButton::Middle);
        frame_times.sort_by(f64::total_cmp);
        let [median, slow] = [50, 99].map(|percentile| frame_times[frame_times.len() * percentile / 100]);
        println!("| A frame of panning, {label} | {median:.1} ms, 99th percentile {slow:.1} ms |");
    }
}
