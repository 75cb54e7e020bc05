//! Merging the objects of a prefab into an instance, field by field.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::record::FieldChecksums;
use super::{Instance, MergeMode};
use crate::editor::edit::objects::{ObjectHandle, edit_objects, find_objects, locate_objects, remove_objects};
use crate::editor::edit::prefab_marker::{get_membership, is_bookkeeping_property, remove_membership, set_membership};
use crate::editor::edit::region::adoption::AdoptedLayer;
use crate::editor::edit::region::frame::RegionFrame;
use crate::editor::edit::transform::round_point;
use crate::geometry::{DVec2, IVec2};
use crate::map::{Aside, ElementKey, HasParts, Layer, Map, Name, Object, Property, PropertyValue, Shape};

/// Precedes the name of a custom property in the name of its field.
const PROPERTY_PREFIX: &str = ".";
const LAYER_FIELD: &str = "layer";

/// The members of an instance, by their ids in the prefab.
pub(super) type Members = BTreeMap<u32, (ObjectHandle, Object)>;

/// Returns the members of the marker `marker_id`. Of a member and its copies, that with the lowest id counts.
pub(super) fn find_members(map: &Map, marker_id: u32) -> Members {
    let handles = find_objects(map, |object| get_membership(object).is_some_and(|(id, _)| id == marker_id));
    let mut located_objects: Vec<_> = locate_objects(map, &handles).collect();
    located_objects.sort_by_key(|located| std::cmp::Reverse(located.object.id));
    let entries = located_objects.into_iter().map(|located| (located.handle, located.object.clone()));
    let mut members = Members::new();
    for (handle, object) in entries {
        members.extend(get_membership(&object).map(|(_, source_id)| (source_id, (handle, object))));
    }
    members
}

/// Formats `point` with fewer digits than a file keeps, so that saving does not change the text.
fn format_point(point: DVec2) -> String {
    let rounded = (point * 100.0).round() + 0.0;
    format!("{},{};", rounded.x, rounded.y)
}

fn format_shape(shape: &Shape) -> String {
    let points: String = shape.points().into_iter().flatten().copied().map(format_point).collect();
    match shape {
        Shape::Rectangle => "rectangle".into(),
        Shape::Ellipse => "ellipse".into(),
        Shape::Capsule => "capsule".into(),
        Shape::Point => "point".into(),
        Shape::Polygon(_) => format!("polygon {points}"),
        Shape::Polyline(_) => format!("polyline {points}"),
        Shape::Text(text) => {
            let flags = [text.wrap, text.bold, text.italic, text.underline, text.strikeout, text.kerning];
            let alignment = (text.horizontal as u8, text.vertical as u8);
            format!(
                "text {flags:?} {alignment:?} {} {} {} {}",
                text.pixel_size, text.color, text.font_family, text.text
            )
        }
    }
}

/// `source_ids` has the prefab's id of each member, so that a link between members reads the same in every instance.
fn format_property(property: &Property, source_ids: &FxHashMap<u32, u32>) -> String {
    match &property.value {
        PropertyValue::Object(id) if let Some(source_id) = source_ids.get(id) => format!("member {source_id}"),
        value if value.is_scalar() => value.to_text().into(),
        value => {
            let format_child = |child: &Property| format!("{}={};", child.name, format_property(child, source_ids));
            let mut children: Vec<_> = value.children().iter().map(format_child).collect();
            if matches!(value, PropertyValue::Class(_)) {
                children.sort();
            }
            children.concat()
        }
    }
}

/// Returns the checksums of the fields of `object` on `layer`, with its position relative to `corner`.
fn compute_checksums(
    map: &Map,
    (layer, object): (ElementKey, &Object),
    corner: DVec2,
    source_ids: &FxHashMap<u32, u32>,
) -> FieldChecksums {
    let tile = map.tile(object.gid).map(|tile| format!("{} {} {}", tile.tileset.name, tile.id, tile.gid.flags()));
    let size = map.tile_of(object).map_or(object.size, |tile| tile.resolve_object_size(object.size));
    let fields = [
        (LAYER_FIELD, map.layer(layer).map(|layer| layer.name.to_string()).unwrap_or_default()),
        ("name", object.name.to_string()),
        ("class", object.class.to_string()),
        ("tile", tile.unwrap_or_default()),
        ("position", format_point(object.position - corner)),
        ("size", format_point(size)),
        ("rotation", format_point(DVec2::splat(object.rotation))),
        ("opacity", format_point(DVec2::splat(object.opacity))),
        ("visible", object.visible.to_string()),
        ("shape", format_shape(&object.shape)),
        ("template", object.instance.as_ref().map(|instance| instance.source.to_string()).unwrap_or_default()),
    ];
    let custom_properties = object.properties.iter().filter(|property| !is_bookkeeping_property(&property.name));
    let property_fields = custom_properties
        .map(|property| (format!("{PROPERTY_PREFIX}{}", property.name).into(), format_property(property, source_ids)));
    let compute_checksum = |(name, text): (Name, String)| {
        let mut crc = flate2::Crc::new();
        crc.update(text.as_bytes());
        (name, crc.sum())
    };
    fields.into_iter().map(|(name, text)| (name.into(), text)).chain(property_fields).map(compute_checksum).collect()
}

/// Copies the field `name` from `source` to `target`.
fn copy_field(target: &mut Object, source: &Object, name: &str) {
    match name {
        "name" => target.name.clone_from(&source.name),
        "class" => target.class.clone_from(&source.class),
        "tile" => target.gid = source.gid,
        "position" => target.position = source.position,
        "size" => target.size = source.size,
        "rotation" => target.rotation = source.rotation,
        "opacity" => target.opacity = source.opacity,
        "visible" => target.visible = source.visible,
        "shape" => target.shape.clone_from(&source.shape),
        "template" => target.instance.clone_from(&source.instance),
        _ if let Some(property_name) = name.strip_prefix(PROPERTY_PREFIX) => {
            target.properties.remove(property_name);
            if let Some(property) = source.properties.find(property_name) {
                target.properties.put(property.clone());
            }
        }
        _ => {}
    }
}

/// Returns the names of the fields that a member takes from the prefab, and whether a change of the prefab is left out.
fn merge_fields([base, current, new]: [&FieldChecksums; 3], mode: MergeMode) -> (Vec<Name>, bool) {
    let names: FxHashSet<&Name> = current.keys().chain(new.keys()).collect();
    let mut taken_names = Vec::new();
    let mut has_conflict = false;
    for name in names.into_iter().filter(|name| current.get(*name) != new.get(*name)) {
        if mode == MergeMode::DiscardOverrides || current.get(name) == base.get(name) {
            taken_names.push(name.clone());
        } else {
            has_conflict |= new.get(name) != base.get(name);
        }
    }
    taken_names.sort();
    (taken_names, has_conflict)
}

/// Merges the objects of `layers`, which lie at `frame`, into the members of `old`, and returns their new record.
///
/// A member that the designer has deleted stays deleted. The cell of a member that keeps an override against a change
/// of the prefab is added to `kept_cells`.
pub(super) fn merge_members(
    map: &mut Map,
    old: &Instance,
    frame: &RegionFrame,
    layers: Vec<AdoptedLayer>,
    mode: MergeMode,
    kept_cells: &mut Vec<IVec2>,
) -> BTreeMap<u32, FieldChecksums> {
    let mut members = find_members(map, old.marker.id);
    let source_ids: FxHashMap<u32, u32> =
        members.iter().map(|(source_id, (_, member))| (member.id, *source_id)).collect();
    let sources: Vec<_> =
        layers.into_iter().flat_map(|layer| layer.objects.into_iter().map(move |object| (layer.key, object))).collect();
    let prefab_ids: FxHashMap<u32, u32> = sources.iter().map(|(_, source)| (source.id, source.id)).collect();
    let mut map_ids: FxHashMap<u32, u32> = source_ids.iter().map(|(id, source_id)| (*source_id, *id)).collect();
    let is_added = |id: &u32| {
        !members.contains_key(id) && (mode == MergeMode::DiscardOverrides || !old.record.objects.contains_key(id))
    };
    let added_ids: Vec<_> = sources.iter().map(|(_, source)| source.id).filter(is_added).collect();
    if !added_ids.is_empty() {
        map_ids.extend(added_ids.iter().copied().zip(map.take_object_ids(added_ids.len() as u32)..));
    }
    let projection = map.projection();
    let get_cell = |object: &Object| projection.cell_at(projection.to_plane(object.position));
    let mut record = BTreeMap::new();
    let mut removed_handles = Vec::new();
    let mut added_objects = Vec::new();
    for (layer, mut source) in sources {
        // Of objects with the same id, which a valid file does not have, the first counts.
        if record.contains_key(&source.id) {
            continue;
        }
        record.insert(source.id, compute_checksums(map, (layer, &source), DVec2::ZERO, &prefab_ids));
        source.position = round_point(source.position + frame.corner());
        let new_checksums = compute_checksums(map, (layer, &source), old.frame.corner(), &prefab_ids);
        source.visit_properties(|property| {
            if let PropertyValue::Object(id) = &mut property.value {
                *id = map_ids.get(id).copied().unwrap_or(0);
            }
        });
        let source_id = source.id;
        let Some((handle, mut member)) = members.remove(&source_id) else {
            if let Some(&id) = map_ids.get(&source_id) {
                set_membership(&mut source, old.marker.id, source_id);
                added_objects.push((layer, Object { id, key: Aside::default(), ..source }));
            }
            continue;
        };
        let base_checksums = old.record.objects.get(&source_id).unwrap_or(&new_checksums);
        let checksums = compute_checksums(map, (handle.layer, &member), old.frame.corner(), &source_ids);
        let (taken_names, has_conflict) = merge_fields([base_checksums, &checksums, &new_checksums], mode);
        kept_cells.extend(has_conflict.then(|| get_cell(&member)));
        for name in &taken_names {
            copy_field(&mut member, &source, name);
        }
        if taken_names.iter().any(|name| name == LAYER_FIELD) {
            removed_handles.push(handle);
            added_objects.push((layer, member));
        } else if !taken_names.is_empty() {
            edit_objects(map, &[handle], |object| object.clone_from(&member));
        }
    }
    // The prefab no longer has the remaining members.
    for (source_id, (handle, member)) in members {
        let mut checksums = compute_checksums(map, (handle.layer, &member), old.frame.corner(), &source_ids);
        let base_checksums = old.record.objects.get(&source_id);
        // Renaming a layer is no change of its objects.
        checksums.extend(base_checksums.and_then(|base| Some((LAYER_FIELD.into(), *base.get(LAYER_FIELD)?))));
        if mode == MergeMode::DiscardOverrides || base_checksums == Some(&checksums) {
            removed_handles.push(handle);
        } else {
            kept_cells.push(get_cell(&member));
            edit_objects(map, &[handle], remove_membership);
        }
    }
    remove_objects(map, &removed_handles);
    for (layer, object) in added_objects {
        if let Some(objects) = map.layer_mut(layer).and_then(Layer::objects_mut) {
            objects.push(object);
        }
    }
    record
}
