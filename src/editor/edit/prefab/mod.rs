//! Prefab instances: ordinary tiles and objects, and a marker that records where they came from.
//!
//! Placing, updating and resetting an instance are one three-way merge. The record is the base, the map has
//! the designer's version, and the prefab has the new one.

mod cells;
pub mod copying;
mod members;
pub mod movement;
mod record;
pub mod renumbering;

use std::path::Path;

use rustc_hash::FxHashMap;

use self::cells::{find_alignment, merge_cells};
use self::members::merge_members;
use self::movement::lift_tiles;
use self::record::InstanceRecord;
use super::layers::add_layer;
use super::objects::{
    ObjectHandle, add_objects, edit_objects, ensure_unique_id, find_objects, locate_objects, remove_objects,
};
use super::prefab_marker::{
    RECORD_PROPERTY, SOURCE_PROPERTY, get_prefab_path, is_marker, set_membership, unlink_instances,
};
use super::region::adoption::{LayerTargets, adopt_region};
use super::region::frame::{RegionFrame, find_cell_at_corner, is_first_cell_shifted};
use super::region::symmetry::Symmetry;
use super::region::{RegionSelection, erase_region};
use crate::geometry::{IRect, IVec2};
use crate::map::{Content, ElementKey, Map, Object, ObjectLayer, PropertyValue};
use crate::project::files;

/// The name of the object layer that new markers go to.
pub const MARKER_LAYER: &str = "Prefabs";
/// The largest width and height of a prefab, in cells.
const MAX_PREFAB_SIDE: i32 = 256;
/// Objects without an id, as in old maps, are numbered from here in file order.
const FIRST_IMPLICIT_ID: u32 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum PrefabError {
    #[error("a prefab has from 1×1 to {MAX_PREFAB_SIDE}×{MAX_PREFAB_SIDE} cells, found {}×{}", .size.x, .size.y)]
    InvalidSize { size: IVec2 },
    #[error("the property {RECORD_PROPERTY} of object {marker_id} is damaged, or from a later version of Playtile")]
    InvalidRecord { marker_id: u32 },
}

pub fn check_prefab_size(size: IVec2) -> Result<(), PrefabError> {
    let is_valid = size.min_element() >= 1 && size.max_element() <= MAX_PREFAB_SIDE;
    if is_valid { Ok(()) } else { Err(PrefabError::InvalidSize { size }) }
}

/// Which version wins where the designer has changed an instance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MergeMode {
    KeepOverrides,
    DiscardOverrides,
}

/// An instance as it was last merged.
struct Instance {
    marker: Object,
    record: InstanceRecord,
    frame: RegionFrame,
}

impl Instance {
    fn read(map: &Map, marker: &Object) -> Result<Self, PrefabError> {
        Ok(Self::new(map, marker, InstanceRecord::decode(map, marker)?))
    }

    fn new(map: &Map, marker: &Object, record: InstanceRecord) -> Self {
        let origin = find_cell_at_corner(&map.projection(), marker.position);
        Self { marker: marker.clone(), frame: RegionFrame::new(map, origin, record.size, record.is_shifted), record }
    }

    /// Returns the layers of `map` that those of `region` went to before, which may have been renamed since.
    fn get_layer_targets(&self, map: &Map, region: &Map) -> LayerTargets {
        let mut targets = LayerTargets::default();
        for record in &self.record.layers {
            let is_object_layer = map.layer(record.key).is_some_and(|layer| layer.is_object_layer());
            let source = region.all_layers().find(|layer| {
                let has_type = if is_object_layer { layer.is_object_layer() } else { layer.grid().is_some() };
                has_type && record.source_name.as_ref() == Some(&layer.name) && !targets.contains_key(&*layer.key)
            });
            targets.extend(source.map(|source| (*source.key, record.key)));
        }
        targets
    }
}

/// Stores `record` in the marker `key`, and fits that to `frame`.
fn write_marker(map: &mut Map, key: ElementKey, frame: &RegionFrame, record: &InstanceRecord) {
    let text = PropertyValue::String(record.encode(map, true));
    let projection = map.projection();
    let size = if projection.is_staggered() {
        projection.bounds(IRect::new(frame.origin, frame.size)).max - frame.corner()
    } else {
        frame.size.as_dvec2() * projection.object_cell
    };
    map.edit_objects(
        |object| *object.key == key,
        |marker| {
            marker.position = frame.corner();
            marker.size = size;
            marker.properties.set(RECORD_PROPERTY, text.clone());
        },
    );
}

/// Returns `prefab`, which must be a region, as an instance with `symmetry` shows it.
fn orient_prefab(prefab: &Map, symmetry: Symmetry) -> Map {
    let mut region = symmetry.apply_to_region(prefab);
    let mut next_id = FIRST_IMPLICIT_ID;
    region.edit_objects(
        |object| object.id == 0,
        |object| {
            object.id = next_id;
            next_id += 1;
        },
    );
    region
}

/// Merges `region` into the instance of `marker`. Returns the cells at which a change of the prefab was left out in
/// favour of the designer's.
fn merge_instance(
    map: &mut Map,
    marker: &Object,
    mut read_record: impl FnMut(&Map) -> Result<InstanceRecord, PrefabError>,
    region: &Map,
    mode: MergeMode,
) -> Result<Vec<IVec2>, PrefabError> {
    let mut old = Instance::new(map, marker, read_record(map)?);
    let list_first_gids = |map: &Map| Vec::from_iter(map.tilesets.iter().map(|slot| slot.first_gid));
    let old_first_gids = list_first_gids(map);
    let layers = adopt_region(map, region, old.get_layer_targets(map, region));
    if list_first_gids(map) != old_first_gids {
        old.record = read_record(map)?;
    }
    let offset = if map.projection().is_staggered() { IVec2::ZERO } else { find_alignment(&old, &layers, region.size) };
    let frame = RegionFrame::from_region(map, old.frame.origin - offset, region);
    let mut kept_cells = Vec::new();
    let record = InstanceRecord {
        size: region.size,
        is_shifted: is_first_cell_shifted(region),
        symmetry: old.record.symmetry,
        layers: merge_cells(map, &old, &frame, &layers, mode, &mut kept_cells),
        objects: merge_members(map, &old, &frame, layers, mode, &mut kept_cells),
    };
    write_marker(map, *marker.key, &frame, &record);
    kept_cells.sort_by_key(|cell| (cell.y, cell.x));
    kept_cells.dedup();
    Ok(kept_cells)
}

/// Adds a marker without a record for the prefab at `path`.
fn add_marker(map: &mut Map, path: &Path, origin: IVec2) -> Object {
    let existing_layer =
        map.all_layers().rfind(|layer| layer.is_object_layer() && layer.name.starts_with(MARKER_LAYER));
    let layer = existing_layer.map(|layer| *layer.key);
    let layer = layer.unwrap_or_else(|| add_layer(map, MARKER_LAYER, Content::Objects(ObjectLayer::default()), None));
    let position = RegionFrame::new(map, origin, IVec2::ZERO, false).corner();
    let mut marker = Object { name: files::stem(path).into(), position, ..Object::default() };
    marker.properties.set(SOURCE_PROPERTY, PropertyValue::File(files::reference(&map.directory, path).into()));
    let handle = add_objects(map, [(layer, marker)])[0];
    map.layer(layer).expect("the layer was just found or added").objects()[handle.index].clone()
}

/// Adds an instance of `prefab`, the region of the file at `path`, with its first cell on `origin`.
pub fn place_instance(
    map: &mut Map,
    path: &Path,
    prefab: &Map,
    symmetry: Symmetry,
    origin: IVec2,
) -> Result<(), PrefabError> {
    check_prefab_size(prefab.size)?;
    let region = orient_prefab(prefab, symmetry);
    // Missing layers are added first, so that the layer of the markers lies above them.
    adopt_region(map, &region, LayerTargets::default());
    let marker = add_marker(map, path, origin);
    let read_record = |_: &Map| Ok(InstanceRecord { symmetry, ..InstanceRecord::default() });
    merge_instance(map, &marker, read_record, &region, MergeMode::KeepOverrides).map(drop)
}

/// Makes the part of `map` that `prefab` was captured from an instance of it. `object_keys` are the keys in `map` of the
/// prefab's objects, in the order of their ids. These objects keep their ids and links.
pub fn convert_to_instance(
    map: &mut Map,
    path: &Path,
    prefab: &Map,
    selection: &RegionSelection,
    object_keys: &[ElementKey],
) -> Result<(), PrefabError> {
    check_prefab_size(prefab.size)?;
    let nested_keys: Vec<_> = selection.objects.iter().map(|handle| handle.object).collect();
    unlink_instances(map, |marker| nested_keys.contains(&marker.key));
    erase_region(map, &RegionSelection { objects: Vec::new(), ..selection.clone() });
    let marker = add_marker(map, path, selection.bounds().min);
    let source_ids: FxHashMap<ElementKey, u32> = object_keys.iter().copied().zip(1..).collect();
    for handle in find_objects(map, |object| source_ids.contains_key(&*object.key)) {
        // Objects of old maps have no ids, which links between members need.
        ensure_unique_id(map, handle);
        edit_objects(map, &[handle], |object| set_membership(object, marker.id, source_ids[&handle.object]));
    }
    merge_instance(map, &marker, |_| Ok(InstanceRecord::default()), prefab, MergeMode::KeepOverrides).map(drop)
}

/// Returns the marker `key` with an id that no other object has, because members link to it by id.
fn get_unique_marker(map: &mut Map, key: ElementKey) -> Option<Object> {
    let handle = *find_objects(map, |object| *object.key == key && is_marker(object)).first()?;
    ensure_unique_id(map, handle);
    Some(map.layer(handle.layer)?.objects()[handle.index].clone())
}

/// Merges the region `prefab` into the instance of the marker `key`. Returns the cells at which a change of the prefab
/// was left out in favour of the designer's.
pub fn update_instance(
    map: &mut Map,
    key: ElementKey,
    prefab: &Map,
    mode: MergeMode,
) -> Result<Vec<IVec2>, PrefabError> {
    check_prefab_size(prefab.size)?;
    let Some(marker) = get_unique_marker(map, key) else { return Ok(Vec::new()) };
    let region = orient_prefab(prefab, InstanceRecord::decode(map, &marker)?.symmetry);
    merge_instance(map, &marker, |map| InstanceRecord::decode(map, &marker), &region, mode)
}

/// Returns the keys of the markers of the prefab at `path`.
pub fn list_markers(map: &Map, path: &Path) -> Vec<ElementKey> {
    let markers = map.objects().filter(|object| get_prefab_path(map, object).is_some_and(|other| other == path));
    markers.map(|marker| *marker.key).collect()
}

/// Removes the instance of the marker `key` with its members, and restores the tiles that it covered.
fn delete_instance(map: &mut Map, key: ElementKey) {
    let Some(marker) = get_unique_marker(map, key) else { return };
    if let Ok(old) = Instance::read(map, &marker) {
        lift_tiles(map, &old, false);
        merge_members(map, &old, &old.frame, Vec::new(), MergeMode::DiscardOverrides, &mut Vec::new());
    }
    unlink_instances(map, |marker| *marker.key == key);
}

/// Removes the objects, and for each marker among them its whole instance.
pub fn remove_objects_and_instances(map: &mut Map, handles: &[ObjectHandle]) {
    let mut markers: Vec<_> = locate_objects(map, handles).filter(|located| is_marker(located.object)).collect();
    // A later instance may cover an earlier one, so it goes first.
    markers.sort_by_key(|located| std::cmp::Reverse(located.object.id));
    for key in Vec::from_iter(markers.into_iter().map(|located| located.handle.object)) {
        delete_instance(map, key);
    }
    remove_objects(map, handles);
}
