//! Merging two versions of a map that were edited independently, as on two branches of a repository.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Merger;
use super::resizing::align_sizes;
use crate::map::diff::{Change, ChangeKind, MapIndex, MapPart, ORDER_FIELD, list_changes};
use crate::map::numbering::{list_slot_keys, list_used_id_counts, unify_tilesets};
use crate::map::{ElementKey, HasParts, Layer, Map, Object, Properties, Property, PropertyValue, adopt_keys};

/// The result of [`merge_branches`].
pub struct BranchMerge {
    /// All changes of both sides, with ours where they conflict.
    pub map: Map,
    /// The same, with theirs where they conflict.
    pub alternative: Map,
    /// The conflicts, as changes from `map` to `alternative`.
    pub conflicts: Vec<Change>,
}

/// Merges the changes from `base` to `ours` and to `theirs`, which were read separately.
///
/// IDs and first GIDs that both sides allocated are renumbered in `theirs`, and its links follow.
pub fn merge_branches(base: &Map, ours: &Map, theirs: &Map) -> BranchMerge {
    let mut versions = [base.clone(), ours.clone(), theirs.clone()];
    align_versions(&mut versions);
    let [base, aligned_ours, aligned_theirs] = &versions;
    let is_unchanged = |map: &Map| list_changes(base, map).is_empty();
    let merged = align_sizes(versions.clone()).and_then(|[base, ours, theirs]| {
        Some((merge_in_favor_of(&base, &ours, &theirs)?, merge_in_favor_of(&base, &theirs, &ours)?))
    });
    let (map, alternative) = match merged {
        Some(merged) => merged,
        None if is_unchanged(aligned_ours) => (theirs.clone(), theirs.clone()),
        None if is_unchanged(aligned_theirs) => (ours.clone(), ours.clone()),
        None => return create_whole_conflict(ours, theirs),
    };
    let mut conflicts = list_changes(&map, &alternative);
    remove_redundant_conflicts(&mut conflicts, &map, &alternative);
    BranchMerge { map, alternative, conflicts }
}

/// Returns the merge of two versions that cannot be combined, or that have no common base.
pub fn create_whole_conflict(ours: &Map, theirs: &Map) -> BranchMerge {
    let title = "The whole map".into();
    let conflict = Change { part: MapPart::Whole, kind: ChangeKind::Changed, title, fields: Vec::new() };
    BranchMerge {
        map: ours.clone(),
        alternative: theirs.clone(),
        conflicts: Vec::from_iter((ours != theirs).then_some(conflict)),
    }
}

/// Removes the differences in order that appending on both sides causes, the tilesets that follow their tiles, and
/// the content of layers that are conflicts themselves.
fn remove_redundant_conflicts(conflicts: &mut Vec<Change>, map: &Map, alternative: &Map) {
    let indices = [map, alternative].map(MapIndex::new);
    let is_shared = |key: ElementKey| indices.iter().all(|index| index.get_layer(key).is_some());
    conflicts.retain(|conflict| match &conflict.part {
        _ if conflict.fields.iter().any(|field| field.name == ORDER_FIELD) => false,
        MapPart::Tileset(_) => conflict.kind == ChangeKind::Changed,
        MapPart::Cells { layer, .. } => is_shared(*layer),
        MapPart::Layer(key) if conflict.kind != ChangeKind::Changed => {
            let mut parents = indices.iter().filter_map(|index| index.layers.get(key)?.parent);
            parents.all(|parent| is_shared(*parent.key))
        }
        MapPart::Object(key) if conflict.kind != ChangeKind::Changed => {
            indices.iter().filter_map(|index| index.get_object(*key)).all(|(layer, _)| is_shared(*layer.key))
        }
        _ => true,
    });
}

/// Gives `[base, ours, theirs]` the same GIDs for the same tiles, and the same IDs and keys for the same elements.
fn align_versions([base, ours, theirs]: &mut [Map; 3]) {
    let list_table = |map: &Map| (list_slot_keys(map), Vec::from_iter(map.tilesets.iter().map(|slot| slot.first_gid)));
    if list_table(ours) == list_table(base) {
        unify_tilesets(&mut [theirs, ours, base]);
    } else {
        unify_tilesets(&mut [ours, theirs, base]);
    }
    renumber_objects(base, ours, theirs);
    renumber_layers(base, ours, theirs);
    adopt_keys(ours, base);
    adopt_keys(theirs, ours);
    adopt_keys(theirs, base);
}

/// Passes the ID in each object reference of `properties` to `visit`.
fn visit_links(properties: &[Property], visit: &mut impl FnMut(u32)) {
    for property in properties {
        if let PropertyValue::Object(id) = property.value {
            visit(id);
        }
        visit_links(property.value.children(), visit);
    }
}

/// Gives new IDs to the objects of `theirs` whose IDs `ours` has given to other objects.
fn renumber_objects(base: &Map, ours: &Map, theirs: &mut Map) {
    let base_ids: FxHashSet<_> = base.objects().map(|object| object.id).collect();
    let list_added = |map: &Map| -> BTreeMap<u32, (u32, Arc<Object>)> {
        let objects = map.all_layers().flat_map(|layer| layer.objects().iter().map(|object| (layer.id, object)));
        let added_objects = objects.filter(|(_, object)| object.id != 0 && !base_ids.contains(&object.id));
        added_objects.map(|(layer_id, object)| (object.id, (layer_id, object.clone()))).collect()
    };
    let our_objects = list_added(ours);
    let mut their_objects = list_added(theirs);
    their_objects.retain(|id, _| our_objects.contains_key(id));
    // Equal objects are one addition that both sides have, unless they refer to objects that are not.
    let mut referrers = FxHashMap::<u32, Vec<u32>>::default();
    for (id, (_, object)) in &their_objects {
        visit_links(&object.properties.0, &mut |target_id| referrers.entry(target_id).or_default().push(*id));
    }
    let mut pending_ids: Vec<_> =
        their_objects.iter().filter(|(id, entry)| our_objects[id] != **entry).map(|(id, _)| *id).collect();
    let mut new_ids = BTreeMap::new();
    while let Some(id) = pending_ids.pop() {
        new_ids.insert(id, 0);
        pending_ids.extend(referrers.remove(&id).unwrap_or_default());
    }
    if new_ids.is_empty() {
        return;
    }
    theirs.next_object_id = theirs.next_object_id.max(ours.clone().take_object_ids(0));
    let first_id = theirs.take_object_ids(new_ids.len() as u32);
    for (offset, new_id) in new_ids.values_mut().enumerate() {
        *new_id = first_id.saturating_add(offset as u32);
    }
    theirs.edit_objects(|object| new_ids.contains_key(&object.id), |object| object.id = new_ids[&object.id]);
    // The references in a tileset are to collision shapes.
    let tilesets = std::mem::take(&mut theirs.tilesets);
    theirs.visit_properties(|property| {
        if let PropertyValue::Object(id) = &mut property.value {
            *id = new_ids.get(id).copied().unwrap_or(*id);
        }
    });
    theirs.tilesets = tilesets;
}

/// As [`renumber_objects`], for layers.
fn renumber_layers(base: &Map, ours: &Map, theirs: &mut Map) {
    let base_ids: FxHashSet<_> = base.all_layers().map(|layer| layer.id).collect();
    let our_layers: FxHashMap<_, _> = ours.all_layers().map(|layer| (layer.id, layer)).collect();
    let mut next_id = ours.clone().take_layer_id().max(theirs.clone().take_layer_id());
    let first_id = next_id;
    theirs.visit_layers_mut(|layer| {
        if layer.id != 0
            && !base_ids.contains(&layer.id)
            && our_layers.get(&layer.id).is_some_and(|ours| *ours != layer)
        {
            layer.id = next_id;
            next_id = next_id.saturating_add(1);
        }
    });
    if next_id != first_id {
        theirs.next_layer_id = next_id;
    }
}

/// Merges aligned versions. Where they conflict, `preferred` wins.
fn merge_in_favor_of(base: &Map, preferred: &Map, other: &Map) -> Option<Map> {
    let mut versions = [base.clone(), preferred.clone(), other.clone()];
    // The versions get one list of tilesets, and the merged map keeps those that a side has added or still uses.
    let slot_keys = versions.each_ref().map(list_slot_keys);
    let all_slots: BTreeMap<_, _> = [other, preferred, base]
        .iter()
        .flat_map(|map| &map.tilesets)
        .map(|slot| (slot.first_gid, slot.clone()))
        .collect();
    let has_equal_slots = slot_keys.iter().all(|keys| *keys == slot_keys[0]);
    if !has_equal_slots {
        for map in &mut versions {
            let mut slots = all_slots.clone();
            slots.extend(map.tilesets.drain(..).map(|slot| (slot.first_gid, slot)));
            map.tilesets = slots.into_values().collect();
        }
    }
    merge_moved_objects(&mut versions);
    merge_moved_layers(&mut versions);
    let [padded_base, padded_preferred, padded_other] = &versions;
    let mut map = Merger::default().merge_maps([padded_base, padded_preferred, padded_other])?;
    if !has_equal_slots {
        let mut id_counts = list_used_id_counts(&map).into_iter();
        map.tilesets.retain(|slot| {
            let presence =
                [base, preferred, other].map(|map| map.tilesets.iter().any(|other| other.first_gid == slot.first_gid));
            id_counts.next() != Some(0) || Merger::default().pick_value(presence)
        });
    }
    Some(map)
}

/// Returns the IDs of the objects that anything in `map` refers to.
fn list_link_targets(map: &Map) -> FxHashSet<u32> {
    let mut ids = FxHashSet::default();
    let owners = map.all_layers().map(|layer| &layer.properties).chain(map.objects().map(|object| &object.properties));
    for Properties(properties) in owners.chain([&map.properties]) {
        visit_links(properties, &mut |id| _ = ids.insert(id));
    }
    ids
}

/// Prepares `[base, preferred, other]` for a merge by layer, which sees a moved object as one removed and one added.
///
/// A moved object gets its merged content in all versions. Deleting an object conflicts with moving it, and with a new
/// reference to it.
fn merge_moved_objects(versions: &mut [Map; 3]) {
    let mut merged_objects = FxHashMap::default();
    let mut removed_keys: [FxHashSet<ElementKey>; 3] = Default::default();
    let [base, preferred, other] = versions.each_ref().map(MapIndex::new);
    let new_link_targets = &list_link_targets(&versions[1]) - &list_link_targets(&versions[0]);
    for (key, (base_layer, base_object)) in &base.objects {
        let is_moved = |layer: &Layer| *layer.key != *base_layer.key;
        match (preferred.get_object(*key), other.get_object(*key)) {
            (Some((preferred_layer, preferred)), Some((other_layer, other)))
                if is_moved(preferred_layer) || is_moved(other_layer) =>
            {
                merged_objects.insert(*key, Merger::default().merge_objects([base_object, preferred, other]));
                if is_moved(preferred_layer) && is_moved(other_layer) && *preferred_layer.key != *other_layer.key {
                    removed_keys[2].insert(*key);
                }
            }
            (None, Some((layer, _))) if is_moved(layer) => _ = removed_keys[2].insert(*key),
            (Some(_), None) if new_link_targets.contains(&base_object.id) => _ = removed_keys[0].insert(*key),
            _ => {}
        }
    }
    for (map, removed_keys) in versions.iter_mut().zip(removed_keys) {
        map.edit_objects(
            |object| merged_objects.contains_key(&*object.key),
            |object| *object = merged_objects[&*object.key].clone(),
        );
        map.visit_layers_mut(|layer| {
            if let Some(objects) = layer.objects_mut() {
                objects.retain(|object| !removed_keys.contains(&*object.key));
            }
        });
    }
}

/// As [`merge_moved_objects`], for layers that have moved to another group.
fn merge_moved_layers(versions: &mut [Map; 3]) {
    // In reverse drawing order, the content of a group comes before the group.
    let keys: Vec<_> = versions[0].all_layers().rev().map(|layer| *layer.key).collect();
    let parents = versions.each_ref().map(|map| -> FxHashMap<_, _> {
        let groups =
            map.all_layers().flat_map(|group| group.children().iter().map(|child| (*child.key, Some(*group.key))));
        groups.chain(map.layers.iter().map(|layer| (*layer.key, None))).collect()
    });
    for key in keys {
        let [base_parent, preferred_parent, other_parent] = parents.each_ref().map(|parents| parents.get(&key));
        let is_moved_by_other = other_parent.is_some() && other_parent != base_parent;
        let is_moved_by_preferred = preferred_parent != base_parent;
        if (is_moved_by_other || is_moved_by_preferred)
            && let [Some(base), Some(preferred), Some(other)] = versions.each_ref().map(|map| map.layer(key))
        {
            let merged_layer = Merger::default().merge_layers([base, preferred, other]);
            for layer in versions.iter_mut().filter_map(|map| map.layer_mut(key)) {
                *layer = merged_layer.clone();
            }
        }
        if is_moved_by_other
            && is_moved_by_preferred
            && preferred_parent != other_parent
            && let Some((siblings, index)) = versions[2].siblings_mut(key)
        {
            siblings.remove(index);
        }
    }
}
