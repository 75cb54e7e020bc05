//! Finding, adding, removing and reordering objects.

use rustc_hash::{FxHashMap, FxHashSet};

use super::layers::StackDirection;
use super::names::{format_object_title, get_object_title};
use crate::geometry::{DVec2, Rect};
use crate::map::{
    Aside, Content, DrawOrder, ElementKey, Gid, HasParts, Layer, Map, Object, ObjectList, PlacedLayer, Placement,
    PropertyValue, Template, TilesetSlot, slot_of,
};
use crate::project::{KindMatch, Project, detached, template_base};

/// Identifies an object in one version of a map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ObjectHandle {
    /// The key of its layer.
    pub layer: ElementKey,
    /// Its own key, which is stable across versions.
    pub object: ElementKey,
    /// Its index in the layer. [`refresh_handles`] updates it after an edit.
    pub index: usize,
}

/// An object with its position on the plane.
#[derive(Clone, Copy)]
pub struct LocatedObject<'a> {
    pub handle: ObjectHandle,
    pub object: &'a Object,
    /// Includes the offset of its layer.
    pub placement: Placement,
}

impl LocatedObject<'_> {
    /// Returns the kind that the object has by its class or its layer.
    pub fn get_kind<'p>(&self, map: &'p Map, project: &'p Project) -> Option<KindMatch<'p>> {
        project.rules.kinds_on(map, map.layer(self.handle.layer)?)(self.object)
    }

    /// As [`get_object_title`], but names the kind even if that comes from the layer.
    pub fn get_title(&self, map: &Map, project: &Project) -> String {
        match self.get_kind(map, project) {
            Some(kind) => format_object_title(self.object, kind.name),
            None => get_object_title(map, self.object),
        }
    }
}

/// Returns the objects that satisfy `predicate`, from bottom to top.
pub fn find_objects(map: &Map, predicate: impl Fn(&Object) -> bool) -> Vec<ObjectHandle> {
    let mut handles = Vec::new();
    for layer in map.all_layers() {
        let matches = layer.objects().iter().enumerate().filter(|(_, object)| predicate(object));
        handles.extend(matches.map(|(index, object)| ObjectHandle { layer: *layer.key, object: *object.key, index }));
    }
    handles
}

/// Updates `handles` for an edited `map`, and removes those whose object no longer exists.
pub fn refresh_handles(map: &Map, handles: &mut Vec<ObjectHandle>) {
    if handles.is_empty() {
        return;
    }
    let layers: FxHashMap<ElementKey, &Layer> = map.all_layers().map(|layer| (*layer.key, layer)).collect();
    let is_valid = |handle: &ObjectHandle| {
        let object = layers.get(&handle.layer).and_then(|layer| layer.objects().get(handle.index));
        object.is_some_and(|object| *object.key == handle.object)
    };
    if !handles.iter().all(is_valid) {
        let keys: FxHashSet<ElementKey> = handles.iter().map(|handle| handle.object).collect();
        *handles = find_objects(map, |object| keys.contains(&*object.key));
    }
}

/// Resolves `handles`, skipping those that are out of range.
pub fn locate_objects<'a>(map: &'a Map, handles: &[ObjectHandle]) -> impl Iterator<Item = LocatedObject<'a>> {
    let projection = map.projection();
    let layers: FxHashMap<ElementKey, PlacedLayer> =
        map.placed_layers().into_iter().map(|placed| (*placed.layer.key, placed)).collect();
    handles.iter().filter_map(move |&handle| {
        let placed = layers.get(&handle.layer)?;
        let object = placed.layer.objects().get(handle.index)?;
        let mut placement = map.place(&projection, object);
        placement.plane_from_local.translation += placed.offset;
        Some(LocatedObject { handle, object, placement })
    })
}

/// Resolves one handle.
pub fn locate_object(map: &Map, handle: ObjectHandle) -> Option<LocatedObject<'_>> {
    locate_objects(map, &[handle]).next()
}

/// Returns the bounding box of the objects on the plane.
pub fn get_object_bounds(map: &Map, handles: &[ObjectHandle]) -> Option<Rect> {
    locate_objects(map, handles).map(|located| located.placement.bounds()).reduce(Rect::union)
}

/// Applies `edit` to the objects, in the order of `handles`. All other objects stay shared with earlier snapshots.
pub fn edit_objects(map: &mut Map, handles: &[ObjectHandle], mut edit: impl FnMut(&mut Object)) {
    for layer_handles in handles.chunk_by(|a, b| a.layer == b.layer) {
        let Some(objects) = map.layer_mut(layer_handles[0].layer).and_then(Layer::objects_mut) else { continue };
        for handle in layer_handles {
            if let Some(object) = objects.get_mut(handle.index) {
                edit(object);
            }
        }
    }
}

/// Gives `objects` new ids from `map` and new keys. Links among them are updated to the new ids.
pub fn assign_new_ids(map: &mut Map, objects: &mut [Object]) {
    if objects.is_empty() {
        return;
    }
    let ids = map.take_object_ids(objects.len() as u32)..;
    let new_ids: FxHashMap<u32, u32> =
        objects.iter().map(|object| object.id).zip(ids.clone()).filter(|(old_id, _)| *old_id != 0).collect();
    for (object, id) in objects.iter_mut().zip(ids) {
        object.id = id;
        object.key = Aside::default();
        object.visit_properties(|property| {
            if let PropertyValue::Object(target) = &mut property.value
                && let Some(new_id) = new_ids.get(target)
            {
                *target = *new_id;
            }
        });
    }
}

/// Returns the id of an object, after assigning a new one if it has none or shares it, as in old maps.
pub fn ensure_unique_id(map: &mut Map, handle: ObjectHandle) -> u32 {
    let old_id = locate_object(map, handle).map_or(0, |located| located.object.id);
    if old_id != 0 && map.objects().filter(|object| object.id == old_id).count() == 1 {
        return old_id;
    }
    let new_id = map.take_object_ids(1);
    edit_objects(map, &[handle], |object| object.id = new_id);
    new_id
}

/// Appends each object to the layer that it is paired with, under a new id.
pub fn add_objects(map: &mut Map, entries: impl IntoIterator<Item = (ElementKey, Object)>) -> Vec<ObjectHandle> {
    let (layers, mut objects): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
    assign_new_ids(map, &mut objects);
    let mut objects = objects.into_iter();
    let mut handles = Vec::new();
    for layer_run in layers.chunk_by(|a, b| a == b) {
        let layer = layer_run[0];
        let mut list = map.layer_mut(layer).and_then(Layer::objects_mut);
        for object in objects.by_ref().take(layer_run.len()) {
            if let Some(list) = &mut list {
                handles.push(ObjectHandle { layer, object: *object.key, index: list.len() });
                list.push(object);
            }
        }
    }
    handles
}

/// Adds copies of the objects one cell to the right, and returns the copies.
pub fn duplicate_objects(map: &mut Map, handles: &[ObjectHandle]) -> Vec<ObjectHandle> {
    let offset = map.projection().object_cell * DVec2::X;
    let copy_object = |LocatedObject { handle, object, .. }| {
        (handle.layer, Object { position: object.position + offset, ..object.clone() })
    };
    let copies: Vec<_> = locate_objects(map, handles).map(copy_object).collect();
    add_objects(map, copies)
}

/// Calls `edit` with each object layer that `handles` refer to, and the keys of their objects.
fn edit_object_layers(
    map: &mut Map,
    handles: &[ObjectHandle],
    mut edit: impl FnMut(&mut ObjectList, &mut DrawOrder, &FxHashSet<ElementKey>),
) {
    let (layers, keys): (FxHashSet<_>, FxHashSet<_>) =
        handles.iter().map(|handle| (handle.layer, handle.object)).unzip();
    for layer in layers {
        if let Some(Layer { content: Content::Objects(content), .. }) = map.layer_mut(layer) {
            edit(&mut content.objects, &mut content.draw_order, &keys);
        }
    }
}

/// Removes the objects.
pub fn remove_objects(map: &mut Map, handles: &[ObjectHandle]) {
    edit_object_layers(map, handles, |objects, _, keys| objects.retain(|object| !keys.contains(&*object.key)));
}

/// Moves the objects within their layers' order: by one position, or with `is_to_end` as far as possible.
pub fn reorder_objects(map: &mut Map, handles: &[ObjectHandle], direction: StackDirection, is_to_end: bool) {
    let is_up = direction == StackDirection::Up;
    edit_object_layers(map, handles, |objects, draw_order, keys| {
        let belongs_later = |object: &Object| keys.contains(&*object.key) == is_up;
        let mut list: Vec<_> = objects.iter().cloned().collect();
        if is_to_end {
            list.sort_by_key(|object| belongs_later(object));
        }
        for step in 1..list.len() {
            let index = if is_up { list.len() - step } else { step };
            if belongs_later(&list[index - 1]) && !belongs_later(&list[index]) {
                list.swap(index - 1, index);
            }
        }
        *objects = list.into_iter().collect();
        // With `DrawOrder::TopDown` the new order would have no visible effect.
        *draw_order = DrawOrder::Index;
    });
}

/// Moves the objects to the object layer `layer`, keeping their ids, keys and positions on the plane.
pub fn move_objects_to_layer(map: &mut Map, handles: &[ObjectHandle], layer: ElementKey) {
    let Some(target) = map.placed_layer(layer).filter(|placed| placed.layer.is_object_layer()) else { return };
    let projection = map.projection();
    let mut moved_objects = Vec::new();
    for located in locate_objects(map, handles) {
        let mut object = located.object.clone();
        if map.placed_layer(located.handle.layer).is_some_and(|source| source.offset != target.offset) {
            object.position = projection.to_object(located.placement.plane_from_local.translation - target.offset);
        }
        moved_objects.push(object);
    }
    remove_objects(map, handles);
    if let Some(list) = map.layer_mut(layer).and_then(Layer::objects_mut) {
        list.extend(moved_objects);
    }
}

/// Creates a template of `object`, with paths relative to `map`. Returns `None` for an instance, and for a tile of an
/// embedded tileset.
pub fn create_template(map: &Map, object: &Object) -> Option<Template> {
    let slot = slot_of(&map.tilesets, object.gid).map(|index| &map.tilesets[index]);
    if object.instance.is_some() || slot.is_some_and(|slot| slot.source.is_empty()) {
        return None;
    }
    let gid = slot.map_or(Gid::EMPTY, |slot| object.gid.with_number(object.gid.number() - slot.first_gid + 1));
    Some(Template {
        tileset: slot.map(|slot| TilesetSlot { first_gid: 1, form: Aside::default(), ..slot.clone() }),
        object: Object { id: 0, gid, position: DVec2::ZERO, form: Aside::default(), ..object.clone() },
        ..Template::default()
    })
}

/// Turns template instances into plain objects with the values that they inherited.
pub fn detach_templates(map: &mut Map, handles: &[ObjectHandle]) {
    for &handle in handles {
        let Some(instance) = locate_object(map, handle).map(|located| located.object.clone()) else { continue };
        let Some(template) = instance.template() else { continue };
        let plain_object = detached(&instance, &template_base(template, map));
        edit_objects(map, &[handle], |object| object.clone_from(&plain_object));
    }
}

/// Sets a property of the objects, or removes it if `value` is `None`.
pub fn set_property(map: &mut Map, handles: &[ObjectHandle], name: &str, value: Option<&PropertyValue>) {
    edit_objects(map, handles, |object| match value {
        Some(value) => object.properties.set(name, value.clone()),
        None => object.properties.remove(name),
    });
}

/// As [`set_property`], for a field of the objects' kind.
///
/// If the kind is bound to the objects' layer and reads this field from `$class`, the value is stored as the class,
/// which is the convention of such maps.
pub fn set_field(
    map: &mut Map,
    project: &Project,
    handles: &[ObjectHandle],
    name: &str,
    value: Option<&PropertyValue>,
) {
    let get_bound_kind = |located: LocatedObject| {
        let kind = located.get_kind(map, project)?;
        let layer = map.layer(located.handle.layer)?;
        (kind.reads_class_for(name) && kind.kind.layer.eq_ignore_ascii_case(&layer.name)).then(|| kind.name.clone())
    };
    let common_kind = locate_objects(map, handles).map(get_bound_kind).reduce(|a, b| if a == b { a } else { None });
    let Some(Some(kind_name)) = common_kind else {
        set_property(map, handles, name, value);
        return;
    };
    let class = value.and_then(PropertyValue::as_str).filter(|class| !class.is_empty()).unwrap_or(&kind_name);
    edit_objects(map, handles, |object| {
        object.class = class.into();
        object.properties.remove(name);
    });
}
