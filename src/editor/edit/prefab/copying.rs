//! Copying instances with their overrides, and completing pasted ones.

use super::members::find_members;
use super::movement::lift_tiles;
use super::record::LayerRecord;
use super::{Instance, write_marker};
use crate::editor::edit::objects::{ObjectHandle, locate_objects};
use crate::editor::edit::prefab_marker::is_marker;
use crate::editor::edit::region::painting::build_silhouette;
use crate::editor::edit::region::{RegionSelection, capture_region};
use crate::editor::edit::tiles::get_gid;
use crate::geometry::IVec2;
use crate::map::{Map, TileGrid};

fn read_instances(map: &Map, handles: &[ObjectHandle]) -> Vec<Instance> {
    let markers = locate_objects(map, handles).filter(|located| is_marker(located.object));
    markers.filter_map(|located| Instance::read(map, located.object).ok()).collect()
}

/// Returns the objects of `handles` as a region, with the tiles and members of each marker among them, and the map cell
/// of the region's first cell. Returns `None` if there is no marker.
pub fn capture_instances(map: &Map, handles: &[ObjectHandle]) -> Option<(Map, IVec2)> {
    let instances = read_instances(map, handles);
    instances.first()?;
    let mut isolated_map = map.clone();
    isolated_map.visit_layers_mut(|layer| {
        if let Some(grid) = layer.grid_mut() {
            *grid = TileGrid::default();
        }
    });
    let mut objects = handles.to_vec();
    let mut layers = Vec::new();
    for instance in &instances {
        let member_handles = find_members(map, instance.marker.id).into_values().map(|(handle, _)| handle);
        objects.extend(member_handles.filter(|handle| !handles.contains(handle)));
        for (key, tiles) in lift_tiles(&mut map.clone(), instance, true) {
            let Some(layer) = isolated_map.layer_mut(key) else { continue };
            let first_cell = layer.first_cell();
            let Some(grid) = layer.grid_mut() else { continue };
            for (cell, gid) in tiles.tiles() {
                grid.set(instance.frame.to_map_cell(cell) - first_cell, gid);
            }
            layers.extend(tiles.tiles().next().map(|_| key));
        }
    }
    let selection = RegionSelection { layers, ..RegionSelection::from_objects(map, &objects) };
    Some((capture_region(&isolated_map, &selection), selection.bounds().min))
}

/// Makes the instances among the pasted objects `handles` record the tiles that they cover here, in place of those that
/// the originals covered. `previous_map` is `map` before the paste.
pub fn record_covered_tiles(map: &mut Map, previous_map: &Map, handles: &[ObjectHandle]) {
    if previous_map.tilesets.iter().zip(&map.tilesets).any(|(old, new)| old.first_gid != new.first_gid) {
        return;
    }
    for mut instance in read_instances(map, handles) {
        let silhouette = build_silhouette(instance.record.layers.iter().map(|layer| &layer.placed));
        let mut records = Vec::new();
        for layer in map.all_layers() {
            let key = *layer.key;
            let old_record = instance.record.find_layer(key);
            let placed = old_record.map(|record| record.placed.clone()).unwrap_or_default();
            let previous_layer = previous_map.layer(key);
            let mut covered = TileGrid::default();
            for cell in instance.frame.area().cells() {
                let map_cell = instance.frame.to_map_cell(cell);
                let gid = get_gid(layer, map_cell);
                let previous_gid = previous_layer.map(|previous| get_gid(previous, map_cell)).unwrap_or_default();
                let was_uncovered = old_record.is_none_or(|record| record.covered.get(cell).is_empty());
                let is_addition = was_uncovered && !gid.is_empty() && !silhouette.get(cell).is_empty();
                covered.set(cell, if is_addition || !placed.get(cell).is_empty() { previous_gid } else { gid });
            }
            let source_name = old_record.and_then(|record| record.source_name.clone());
            records.push(LayerRecord { key, source_name, placed, covered });
        }
        instance.record.layers = records;
        write_marker(map, *instance.marker.key, &instance.frame, &instance.record);
    }
}
