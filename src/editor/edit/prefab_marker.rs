//! The properties that link objects to a prefab instance.
//!
//! An instance has one *marker*, a rectangle over its cells. Its *members* are the objects that came from the prefab.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use crate::map::{Map, Object, PropertyValue};
use crate::project::files;

/// On a marker: the prefab's file.
pub const SOURCE_PROPERTY: &str = "prefab_source";
/// On a marker: the encoded record of what the instance placed and covered.
pub const RECORD_PROPERTY: &str = "prefab_record";
/// On a member: the link to its marker.
pub const INSTANCE_PROPERTY: &str = "prefab_instance";
/// On a member: its id in the prefab.
pub const MEMBER_PROPERTY: &str = "prefab_object";

/// Returns whether the property `name` is bookkeeping that a designer does not edit.
pub fn is_bookkeeping_property(name: &str) -> bool {
    [RECORD_PROPERTY, INSTANCE_PROPERTY, MEMBER_PROPERTY].contains(&name)
}

pub fn is_marker(object: &Object) -> bool {
    object.properties.get(RECORD_PROPERTY).is_some() && object.properties.get(SOURCE_PROPERTY).is_some()
}

/// Returns the absolute path of the prefab that `marker` is an instance of.
pub fn get_prefab_path(map: &Map, marker: &Object) -> Option<PathBuf> {
    let reference = marker.properties.get(SOURCE_PROPERTY)?.as_str().filter(|_| is_marker(marker))?;
    Some(files::resolve(&map.directory, reference))
}

/// Returns the id of the marker of `member`, and the member's id in the prefab.
pub fn get_membership(member: &Object) -> Option<(u32, u32)> {
    let PropertyValue::Object(marker_id) = member.properties.get(INSTANCE_PROPERTY)? else { return None };
    Some((*marker_id, member.properties.get(MEMBER_PROPERTY)?.as_f64()? as u32))
}

pub fn set_membership(member: &mut Object, marker_id: u32, source_id: u32) {
    member.properties.set(INSTANCE_PROPERTY, PropertyValue::Object(marker_id));
    member.properties.set(MEMBER_PROPERTY, PropertyValue::Int(source_id.into()));
}

pub fn remove_membership(member: &mut Object) {
    member.properties.remove(INSTANCE_PROPERTY);
    member.properties.remove(MEMBER_PROPERTY);
}

/// Removes the markers that satisfy `predicate`, and makes every member without a marker a plain object.
pub fn unlink_instances(map: &mut Map, predicate: impl Fn(&Object) -> bool) {
    map.visit_layers_mut(|layer| {
        if let Some(objects) = layer.objects_mut() {
            objects.retain(|object| !(is_marker(object) && predicate(object)));
        }
    });
    let marker_ids: FxHashSet<u32> = map.objects().filter(|object| is_marker(object)).map(|marker| marker.id).collect();
    map.edit_objects(
        |object| get_membership(object).is_some_and(|(marker_id, _)| !marker_ids.contains(&marker_id)),
        remove_membership,
    );
}
