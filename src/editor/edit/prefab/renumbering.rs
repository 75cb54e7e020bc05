//! Keeping the records of instances valid while the tiles of a tileset get other ids.

use super::record::InstanceRecord;
use crate::editor::edit::prefab_marker::{RECORD_PROPERTY, is_marker};
use crate::map::{Content, Layer, Map, PropertyValue, TileGrid, TileLayer};

fn list_grids(record: &mut InstanceRecord) -> impl Iterator<Item = &mut TileGrid> {
    record.layers.iter_mut().flat_map(|layer| [&mut layer.placed, &mut layer.covered])
}

/// Runs `renumber`, which replaces GIDs in all tile layers of `map`, so that it reaches the recorded tiles too.
pub fn renumber_with_records<T>(map: &mut Map, renumber: impl FnOnce(&mut Map) -> T) -> T {
    let markers = map.objects().filter(|object| is_marker(object));
    let mut records: Vec<_> =
        markers.filter_map(|marker| Some((*marker.key, InstanceRecord::decode(map, marker).ok()?))).collect();
    // For the duration of `renumber`, each recorded grid is a layer of the map.
    let layer_count = map.layers.len();
    for grid in records.iter_mut().flat_map(|(_, record)| list_grids(record)) {
        map.layers.push(Layer::new("", Content::Tiles(TileLayer { grid: grid.clone(), ..TileLayer::default() })));
    }
    let result = renumber(map);
    let layers = map.layers.split_off(layer_count);
    for (grid, layer) in records.iter_mut().flat_map(|(_, record)| list_grids(record)).zip(&layers) {
        *grid = layer.grid().cloned().unwrap_or_default();
    }
    for (key, record) in records {
        // An external tileset gets its new layout only after the maps have been renumbered.
        let text = PropertyValue::String(record.encode(map, false));
        map.edit_objects(|object| *object.key == key, |marker| marker.properties.set(RECORD_PROPERTY, text.clone()));
    }
    result
}
