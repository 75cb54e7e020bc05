//! Making the tiles and members of an instance follow its marker.

use std::sync::Arc;

use super::cells::overlay_gid;
use super::members::find_members;
use super::record::LayerRecord;
use super::{Instance, write_marker};
use crate::editor::edit::objects::{add_objects, edit_objects};
use crate::editor::edit::prefab_marker::{RECORD_PROPERTY, is_marker, set_membership};
use crate::editor::edit::region::frame::{RegionFrame, find_cell_at_corner};
use crate::editor::edit::region::painting::build_silhouette;
use crate::editor::edit::tiles::{PaintTarget, paint_blocks};
use crate::editor::edit::transform::round_point;
use crate::map::{ElementKey, Map, Object, ObjectList, TileGrid};

/// A marker before and after an edit that moved, reshaped or duplicated it.
pub struct MarkerChange {
    before: Arc<Object>,
    after: Arc<Object>,
}

impl MarkerChange {
    fn is_copy(&self) -> bool {
        *self.before.key != *self.after.key
    }

    fn is_reshaped(&self) -> bool {
        (self.before.size, self.before.rotation) != (self.after.size, self.after.rotation)
    }
}

/// Returns the markers of `map` whose geometry differs from that in `previous_map`, and new copies of markers.
pub fn find_marker_changes(previous_map: &Map, map: &Map) -> Vec<MarkerChange> {
    let no_objects = ObjectList::default();
    let mut edited_markers = Vec::new();
    for layer in map.all_layers().filter(|layer| layer.is_object_layer()) {
        let previous_objects = previous_map.layer(*layer.key).map_or(&no_objects, |layer| layer.objects());
        let edited_objects = layer.objects().not_shared_with(previous_objects).into_iter();
        edited_markers.extend(edited_objects.map(|(_, object)| object).filter(|object| is_marker(object)));
    }
    if edited_markers.is_empty() {
        return Vec::new();
    }
    let previous_markers: Vec<_> = previous_map.objects().filter(|object| is_marker(object)).collect();
    let find_change = |after: &Arc<Object>| {
        let has_same_record =
            |before: &&&Arc<Object>| before.properties.get(RECORD_PROPERTY) == after.properties.get(RECORD_PROPERTY);
        let get_distance =
            |before: &Object| (*before.key != *after.key, before.position.distance(after.position) as u64);
        let before = previous_markers.iter().filter(has_same_record).min_by_key(|before| get_distance(before))?;
        let change = MarkerChange { before: Arc::clone(before), after: after.clone() };
        (change.is_copy() || change.is_reshaped() || before.position != after.position).then_some(change)
    };
    edited_markers.into_iter().filter_map(find_change).collect()
}

/// Returns the tiles that belong to `instance` on each layer: its own with their overrides, and those that the designer
/// has added over them. Unless `is_copy`, they are replaced by what they covered.
pub(super) fn lift_tiles(map: &mut Map, instance: &Instance, is_copy: bool) -> Vec<(ElementKey, TileGrid)> {
    let frame = &instance.frame;
    let silhouette = build_silhouette(instance.record.layers.iter().map(|layer| &layer.placed));
    let empty_grid = TileGrid::default();
    let mut lifted_layers = Vec::new();
    for key in Vec::from_iter(map.all_layers().map(|layer| *layer.key)) {
        let record = instance.record.find_layer(key);
        let [placed, covered] = record.map_or([&empty_grid; 2], |record| [&record.placed, &record.covered]);
        // Cells beyond the edge of the map are not visited, so they keep the prefab's tiles.
        let mut lifted = placed.clone();
        let block = frame.to_map_block(frame.area());
        paint_blocks(map, &PaintTarget { layer: key, mask: None }, &[block], |map_cell, gid| {
            let cell = frame.to_region_cell(map_cell);
            let is_addition = covered.get(cell).is_empty() && !silhouette.get(cell).is_empty();
            if placed.get(cell).is_empty() && !is_addition {
                return gid;
            }
            lifted.set(cell, gid);
            if is_copy { gid } else { covered.get(cell) }
        });
        lifted_layers.push((key, lifted));
    }
    lifted_layers
}

/// Paints `lifted_layers` at `frame`, and returns the records of the layers with the tiles that are now covered.
fn drop_tiles(
    map: &mut Map,
    instance: &Instance,
    frame: &RegionFrame,
    lifted_layers: Vec<(ElementKey, TileGrid)>,
) -> Vec<LayerRecord> {
    let mut records = Vec::new();
    for (key, lifted) in lifted_layers {
        let old_record = instance.record.find_layer(key);
        let placed = old_record.map(|record| record.placed.clone()).unwrap_or_default();
        let mut covered = TileGrid::default();
        let block = frame.to_map_block(frame.area());
        paint_blocks(map, &PaintTarget { layer: key, mask: None }, &[block], |map_cell, gid| {
            let cell = frame.to_region_cell(map_cell);
            if frame.area().contains(cell) {
                covered.set(cell, gid);
            }
            overlay_gid(lifted.get(cell), gid)
        });
        let source_name = old_record.and_then(|record| record.source_name.clone());
        records.push(LayerRecord { key, source_name, placed, covered });
    }
    records
}

/// Moves or copies the members that `instance` had in `previous_map` to `frame`.
fn move_members(map: &mut Map, previous_map: &Map, instance: &Instance, frame: &RegionFrame, change: &MarkerChange) {
    let members = find_members(map, change.after.id);
    let mut copies = Vec::new();
    for (source_id, (previous_handle, mut member)) in find_members(previous_map, change.before.id) {
        member.position = round_point(member.position + frame.corner() - instance.frame.corner());
        match members.get(&source_id) {
            Some((handle, _)) => edit_objects(map, &[*handle], |object| object.position = member.position),
            None if change.is_copy() => {
                set_membership(&mut member, change.after.id, source_id);
                copies.push((previous_handle.layer, member));
            }
            None => {}
        }
    }
    add_objects(map, copies);
}

/// Moves or copies the instances of `changes`, which lead from `previous_map` to `map`, to the cells of their markers.
/// A marker that was resized or rotated is restored.
pub fn follow_markers(map: &mut Map, previous_map: &Map, changes: &[MarkerChange]) {
    // All are lifted before any is dropped, from the top down, because they may cover one another.
    let mut lifted_instances = Vec::new();
    for change in changes.iter().rev() {
        if change.is_reshaped() {
            let Object { position, size, rotation, .. } = *change.before;
            map.edit_objects(
                |object| *object.key == *change.after.key,
                |marker| *marker = Object { position, size, rotation, ..marker.clone() },
            );
        } else if let Ok(instance) = Instance::read(map, &change.before) {
            lifted_instances.push((change, lift_tiles(map, &instance, change.is_copy()), instance));
        }
    }
    for (change, lifted_layers, mut instance) in lifted_instances.into_iter().rev() {
        let frame = instance.frame.with_origin(find_cell_at_corner(&map.projection(), change.after.position));
        instance.record.layers = drop_tiles(map, &instance, &frame, lifted_layers);
        move_members(map, previous_map, &instance, &frame, change);
        write_marker(map, *change.after.key, &frame, &instance.record);
    }
}
