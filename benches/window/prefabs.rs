//! Copying and pasting a large region, and updating a prefab's instances in many maps.

use std::path::Path;
use std::sync::Arc;

use playtile::editor::actions::run_action;
use playtile::editor::edit::prefab::place_instance;
use playtile::editor::edit::region::symmetry::Symmetry;
use playtile::editor::ids::ActionId;
use playtile::editor::update::wait_until_idle;
use playtile::editor::view::selection::SelectionMode;
use playtile::editor::workflows::open_file::open_file;
use playtile::geometry::{IRect, IVec2, ivec2};
use playtile::map::{Aside, Content, Gid, Image, Map, Object, ObjectLayer, TileLayer, Tileset, rewrite_blocks};
use playtile::project::{PREFAB_CLASS, Workspace, files, save_map_as};

use crate::open_editor;
use crate::times::{Times, heading, timed};

const RUN_COUNT: usize = 5;
const TILE_LAYER_COUNT: usize = 4;
const MAP_COUNT: usize = 200;
const INSTANCES_PER_MAP: i32 = 5;

/// Creates a map with full tile layers of random tiles, and `object_count` objects.
fn create_map(directory: &Path, side: i32, tileset_name: &str, object_count: u32) -> Map {
    let mut random = fastrand::Rng::with_seed(side as u64);
    let mut map = Map { directory: Aside(directory.into()), ..Map::new(IVec2::splat(side), IVec2::splat(16)) };
    let image = Image::new(&format!("{tileset_name}.png"), IVec2::splat(256));
    let tileset =
        Tileset { directory: map.directory.clone(), ..Tileset::sheet(tileset_name, image, map.tile_size, 0, 0) };
    map.add_tileset("", Arc::new(tileset));
    for index in 0..TILE_LAYER_COUNT {
        let mut layer = map.new_layer(&format!("Layer {index}"), Content::Tiles(TileLayer::default()));
        rewrite_blocks(layer.grid_mut().unwrap(), [map.cell_bounds()], |_, _| Gid(random.u32(1..=256)));
        map.layers.push(layer);
    }
    let create_object = |id| {
        let position = ivec2(random.i32(0..side), random.i32(0..side)).as_dvec2() * 16.0;
        Object { id, position, size: IVec2::splat(16).as_dvec2(), ..Object::default() }
    };
    let objects = ObjectLayer { objects: (1..=object_count).map(create_object).collect(), ..ObjectLayer::default() };
    let layer = map.new_layer("Objects", Content::Objects(objects));
    map.layers.push(layer);
    map
}

fn save_map(map: &Map, name: &str) {
    save_map_as(map, &map.directory.join(name), &Workspace::default().assets).unwrap();
}

fn measure_region_paste() {
    let directory = tempfile::tempdir().unwrap();
    save_map(&create_map(directory.path(), 512, "source", 5000), "source.tmx");
    save_map(&create_map(directory.path(), 1024, "target", 0), "target.tmx");
    let (mut editor, _state) = open_editor(&directory.path().join("source.tmx"));
    let block = IRect::new(IVec2::ZERO, IVec2::splat(512));
    editor.active_tab_mut().unwrap().view.selection.select_cells(&[block], SelectionMode::Replace);
    Times::of(RUN_COUNT, || run_action(&mut editor, ActionId::CopyAllLayers))
        .row("Copying 512×512 cells of 4 layers with 5,000 objects");
    open_file(&mut editor, &directory.path().join("target.tmx"));
    let paste_and_undo = |_| {
        wait_until_idle(&mut editor);
        let (milliseconds, ()) = timed(|| run_action(&mut editor, ActionId::PasteInPlace));
        assert_eq!(editor.active_tab().unwrap().map().objects().count(), 5000);
        run_action(&mut editor, ActionId::Undo);
        milliseconds
    };
    Times::new((0..RUN_COUNT).map(paste_and_undo).collect())
        .row("Pasting that into a map of 1024×1024 with another tileset");
}

fn measure_prefab_update() {
    let directory = tempfile::tempdir().unwrap();
    let prefab_path = directory.path().join("house.tmx");
    let mut prefab = Map { class: PREFAB_CLASS.into(), ..create_map(directory.path(), 10, "tiles", 4) };
    let mut map = create_map(directory.path(), 64, "tiles", 50);
    for index in 0..INSTANCES_PER_MAP {
        place_instance(&mut map, &prefab_path, &prefab, Symmetry::default(), IVec2::splat(index * 12)).unwrap();
    }
    save_map(&map, "0.tmx");
    let bytes = files::read(&directory.path().join("0.tmx")).unwrap();
    for index in 1..MAP_COUNT {
        std::fs::write(directory.path().join(format!("{index}.tmx")), &bytes).unwrap();
    }
    prefab.layers[0].grid_mut().unwrap().replace(|gid| Gid(gid.0 % 256 + 1));
    prefab.edit_objects(|_| true, |object| object.name = "changed".into());
    save_map(&prefab, "house.tmx");
    let update_in_new_editor = |_| {
        let (mut editor, _state) = open_editor(&prefab_path);
        let (milliseconds, ()) = timed(|| {
            run_action(&mut editor, ActionId::UpdateInstances);
            wait_until_idle(&mut editor);
        });
        assert_eq!(editor.store().list_unsaved(editor.active_tab().unwrap().id()).count(), MAP_COUNT);
        milliseconds
    };
    Times::new((0..RUN_COUNT).map(update_in_new_editor).collect())
        .row("Updating 1,000 instances of a 10×10 prefab in 200 closed maps of 64×64");
}

pub fn measure_regions_and_prefabs() {
    heading(&["Regions and prefabs", "Median", "99th percentile", "Longest"]);
    measure_region_paste();
    measure_prefab_update();
}
