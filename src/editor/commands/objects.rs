//! Commands on the selected objects.

use super::layers::require_object_layer;
use super::parallax::get_displayed_map;
use crate::editor::document::EditKind;
use crate::editor::edit::hit_test::find_objects_at;
use crate::editor::edit::objects::{self, LocatedObject, ObjectHandle};
use crate::editor::tab::TabMut;
use crate::geometry::DVec2;
use crate::map::{ElementKey, Map, Name, Object, PlacedLayer, PropertyValue, Shape};

/// Returns whether no selected object is on a locked layer, and otherwise notifies the designer.
pub fn check_selection_unlocked(tab: &mut TabMut) -> bool {
    let result = check_unlocked(tab.map(), &tab.view.selection.objects);
    result.map_err(|message| tab.notifications.show_info(message)).is_ok()
}

/// Fails with a message if one of `handles` is on a locked layer.
fn check_unlocked(map: &Map, handles: &[ObjectHandle]) -> Result<(), String> {
    let blocks_edit =
        |placed: &PlacedLayer| placed.locked && handles.iter().any(|handle| handle.layer == *placed.layer.key);
    match map.placed_layers().into_iter().find(blocks_edit) {
        Some(placed) => Err(format!("The layer “{}” is locked.", placed.layer.name)),
        None => Ok(()),
    }
}

/// Shows or hides one object, unless its layer is locked.
pub fn toggle_object_visibility(tab: &mut TabMut, handle: ObjectHandle) {
    match check_unlocked(tab.map(), &[handle]) {
        Ok(()) => tab.edit_map(EditKind::EditObject, |map| {
            objects::edit_objects(map, &[handle], |object| object.visible = !object.visible)
        }),
        Err(message) => tab.notifications.show_info(message),
    }
}

/// Calls `edit` with the selected objects, unless one is on a locked layer.
pub fn edit_selection<T>(
    tab: &mut TabMut,
    kind: EditKind,
    edit: impl FnOnce(&mut Map, &[ObjectHandle]) -> T,
) -> Option<T> {
    if !check_selection_unlocked(tab) {
        return None;
    }
    let handles = tab.view.selection.objects.clone();
    Some(tab.edit_map(kind, |map| edit(map, &handles)))
}

/// Applies `edit` to each selected object, unless one is on a locked layer.
pub fn edit_selected_objects(tab: &mut TabMut, kind: EditKind, edit: impl FnMut(&mut Object)) {
    edit_selection(tab, kind, |map, handles| objects::edit_objects(map, handles, edit));
}

/// Adds objects to a layer that suits the first one's class, and selects them. Returns whether any was added.
pub fn add_objects(tab: &mut TabMut, kind: EditKind, new_objects: Vec<Object>) -> bool {
    let Some(class) = new_objects.first().map(|object| Name::from(tab.map().class_of(object))) else { return false };
    if !require_object_layer(tab, kind, &class) {
        return false;
    }
    add_objects_to_current_layer(tab, kind, new_objects);
    true
}

/// Adds objects to the current layer, and selects them.
pub fn add_objects_to_current_layer(tab: &mut TabMut, kind: EditKind, new_objects: Vec<Object>) {
    if let Some(layer) = tab.view.layer {
        let handles =
            tab.edit_map(kind, |map| objects::add_objects(map, new_objects.into_iter().map(|object| (layer, object))));
        tab.view.selection.set_objects(handles);
    }
}

/// Duplicates the selected objects, and selects the copies.
pub fn duplicate_selected_objects(tab: &mut TabMut) {
    if let Some(copies) = edit_selection(tab, EditKind::DuplicateObjects, objects::duplicate_objects) {
        tab.view.selection.set_objects(copies);
    }
}

/// Moves the selected objects to the object layer `layer`, which becomes current.
pub fn move_selection_to_layer(tab: &mut TabMut, layer: ElementKey) {
    let move_objects = |map: &mut Map, handles: &[ObjectHandle]| objects::move_objects_to_layer(map, handles, layer);
    if edit_selection(tab, EditKind::MoveToLayer, move_objects).is_some() {
        tab.view.layer = Some(layer);
    }
}

/// Removes the selected points, or the object if too few would remain.
pub fn delete_selected_points(tab: &mut TabMut) {
    let indices = std::mem::take(&mut tab.view.selection.points);
    let spare_count = tab.as_ref().single_selected_object().map_or(0, |located| match &located.object.shape {
        Shape::Polygon(points) => points.len().saturating_sub(3),
        Shape::Polyline(points) => points.len().saturating_sub(2),
        _ => 0,
    });
    if indices.len() > spare_count {
        edit_selection(tab, EditKind::EditPoints, objects::remove_objects);
        return;
    }
    edit_selected_objects(tab, EditKind::EditPoints, |object| {
        if let Some(points) = object.shape.points_mut() {
            *points = (0..points.len()).filter(|index| !indices.contains(index)).map(|index| points[index]).collect();
        }
    });
}

/// Sets a property of the selected objects, or removes it if `value` is `None`.
pub fn set_property(tab: &mut TabMut, name: &str, value: Option<PropertyValue>) {
    edit_selection(tab, EditKind::EditProperty, |map, handles| {
        objects::set_property(map, handles, name, value.as_ref())
    });
}

/// As [`set_property`], for a field of the selected objects' kind.
pub fn set_field(tab: &mut TabMut, name: &str, value: Option<PropertyValue>) {
    let project = tab.project().clone();
    edit_selection(tab, EditKind::EditProperty, |map, handles| {
        objects::set_field(map, &project, handles, name, value.as_ref())
    });
}

/// Links `property` of the selected objects to the object at `point`. If `allowed_kinds` is not empty, the target has
/// to be of one of them.
pub fn link_property(tab: &mut TabMut, property: &str, allowed_kinds: &[Name], point: DVec2, point_size: f64) {
    let is_allowed = |located: &LocatedObject| {
        let has_allowed_kind = tab.as_ref().get_kind(located).is_some_and(|kind| allowed_kinds.contains(kind.name));
        !tab.view.selection.contains_object(located.handle.object) && (allowed_kinds.is_empty() || has_allowed_kind)
    };
    let Some(target) = find_objects_at(&get_displayed_map(tab.as_ref()), point, point_size)
        .into_iter()
        .find(is_allowed)
        .map(|located| located.handle)
    else {
        let expected = if allowed_kinds.is_empty() { "other object".into() } else { allowed_kinds.join(" or ") };
        tab.notifications.show_info(format!("There is no {expected} there."));
        return;
    };
    edit_selection(tab, EditKind::EditProperty, |map, handles| {
        let id = objects::ensure_unique_id(map, target);
        objects::set_property(map, handles, property, Some(&PropertyValue::Object(id)));
    });
    tab.commit_transaction();
}
