//! Comparing and merging versions of a map.

mod command;
mod conflicts;
mod disjoint;

use std::sync::Arc;

use playtile::format::{read_map, write_map};
use playtile::geometry::{IRect, IVec2, dvec2};
use playtile::map::*;

/// Returns `map` as it is after saving and reading it, with new keys.
fn reload_map(map: &Map, syntax: Syntax) -> Map {
    read_map(&write_map(map, syntax, &CustomTypes::default()).unwrap().bytes).unwrap()
}

fn add_tileset(map: &mut Map, name: &str, tile_count: u32) -> u32 {
    let image = Image {
        source: format!("{name}.png").into(),
        size: IVec2::new(16 * tile_count as i32, 16),
        ..Image::default()
    };
    map.add_tileset("", Arc::new(Tileset::sheet(name, image, IVec2::splat(16), 0, 0)))
}

fn add_layer(map: &mut Map, name: &str, content: Content) {
    let layer = map.new_layer(name, content);
    map.layers.push(layer);
}

fn find_layer<'a>(map: &'a mut Map, name: &str) -> &'a mut Layer {
    let key = *map.all_layers().find(|layer| layer.name == name).unwrap().key;
    map.layer_mut(key).unwrap()
}

fn add_object(map: &mut Map, layer_name: &str, name: &str) -> u32 {
    let id = map.take_object_ids(1);
    let object =
        Object { id, name: name.into(), position: dvec2(32.0, 48.0), size: dvec2(16.0, 16.0), ..Object::default() };
    find_layer(map, layer_name).objects_mut().unwrap().push(object);
    id
}

fn find_object<'a>(map: &'a Map, name: &str) -> Option<&'a Arc<Object>> {
    map.objects().find(|object| object.name == name)
}

fn edit_object(map: &mut Map, name: &str, edit: impl FnMut(&mut Object)) {
    map.edit_objects(|object| object.name == name, edit);
}

fn remove_object(map: &mut Map, name: &str) {
    map.visit_layers_mut(|layer| {
        if let Some(objects) = layer.objects_mut() {
            objects.retain(|object| object.name != name);
        }
    });
}

fn move_object(map: &mut Map, name: &str, layer_name: &str) {
    let object = find_object(map, name).unwrap().clone();
    remove_object(map, name);
    find_layer(map, layer_name).objects_mut().unwrap().push(object);
}

fn paint_cell(map: &mut Map, layer_name: &str, cell: IVec2, gid: u32) {
    find_layer(map, layer_name).grid_mut().unwrap().set(cell, Gid(gid));
}

/// A 40×40 map with the tile layers `ground` and `decor`, and the objects `o0` to `o11` on `things` and `zones`.
fn create_base_map() -> Map {
    let mut map = Map::new(IVec2::splat(40), IVec2::splat(16));
    add_tileset(&mut map, "terrain", 20);
    for name in ["ground", "decor"] {
        add_layer(&mut map, name, Content::Tiles(TileLayer::default()));
    }
    let mut random = fastrand::Rng::with_seed(7);
    for cell in IRect::new(IVec2::ZERO, map.size).cells() {
        paint_cell(&mut map, "ground", cell, random.u32(1..=9));
    }
    for name in ["things", "zones"] {
        add_layer(&mut map, name, Content::Objects(ObjectLayer::default()));
    }
    for index in 0..12 {
        add_object(&mut map, if index < 8 { "things" } else { "zones" }, &format!("o{index}"));
    }
    map
}
