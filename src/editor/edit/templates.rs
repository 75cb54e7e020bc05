//! Editing templates, and exchanging values between a template and its instances.

use std::path::Path;
use std::sync::Arc;

use super::objects::create_template;
use super::prefab_marker::is_bookkeeping_property;
use crate::format::limits;
use crate::geometry::{DVec2, IRect, IVec2};
use crate::map::{
    Aside, Content, Gid, HasParts, Instance, Map, Object, ObjectLayer, Overrides, Property, PropertyValue, Template,
};
use crate::project::{Relocation, detached, files, template_base};

/// The cell size of a map that only shows a template, in pixels.
const PREVIEW_CELL_SIZE: i32 = 16;

/// Returns a template of `object` of `map` with paths relative to `directory`, or `None` if its tileset is embedded.
fn create_relocated_template(map: &Map, object: &Object, directory: &Path) -> Option<Template> {
    let mut template = create_template(map, object)?;
    let relocation = Relocation::new(directory);
    template.visit_paths(|path| *path = relocation.unmoved_reference(&map.directory, path).into());
    Some(template)
}

/// Makes `template` show the tile `gid` of `map`. Returns `false` if that is of an embedded tileset, which a template
/// cannot refer to.
pub fn set_template_tile(template: &mut Template, map: &Map, gid: Gid) -> bool {
    let tile_object = Object { gid, ..Object::default() };
    let Some(source) = create_relocated_template(map, &tile_object, &template.directory) else { return false };
    let had_tile_size = template.tileset.as_ref().is_none_or(|slot| {
        let id = template.object.gid.number().saturating_sub(slot.first_gid);
        slot.tileset.declared_size(id).as_dvec2() == template.object.size
    });
    if let Some(tile) = map.tile(gid).filter(|_| had_tile_size) {
        template.object.size = tile.resolve_object_size(DVec2::ZERO);
    }
    template.object.gid = source.object.gid;
    template.object.shape = source.object.shape;
    template.tileset = source.tileset;
    true
}

/// Returns the template of `instance` with the instance's overrides, except its links, which mean nothing in other maps.
/// Returns `None` if the template is missing or the tile is of an embedded tileset.
pub fn merge_overrides_into_template(map: &Map, instance: &Object) -> Option<Template> {
    let template = instance.template()?;
    let mut map = map.clone();
    let mut overriding = instance.clone();
    overriding.properties.0.retain(|property| !is_instance_specific(property));
    let object = detached(&overriding, &template_base(template, &mut map));
    let merged = create_relocated_template(&map, &object, &template.directory)?;
    let Object { position, key, form, .. } = template.object.clone();
    Some(Template {
        tileset: merged.tileset,
        object: Object { position, key, form, ..merged.object },
        ..template.clone()
    })
}

fn is_instance_specific(property: &Property) -> bool {
    matches!(property.value, PropertyValue::Object(_)) || is_bookkeeping_property(&property.name)
}

/// Removes all that `object` overrides of its template, except its position and its links.
pub fn reset_overrides(object: &mut Object) {
    let Some(mut instance) = object.instance.clone() else { return };
    let Some(template) = instance.template.clone() else { return };
    instance.overrides = Overrides::default();
    let mut properties = std::mem::take(&mut object.properties);
    properties.0.retain(is_instance_specific);
    *object = Object {
        id: object.id,
        key: object.key,
        position: object.position,
        class: Default::default(),
        gid: Gid::EMPTY,
        properties,
        instance: Some(instance),
        form: Aside::default(),
        ..template.object.clone()
    };
}

/// Creates a map beside the template at `path` that just contains one instance of it, with `margin` cells around it.
pub fn create_preview_map(path: &Path, template: &Arc<Template>, margin: i32) -> Map {
    let mut map = Map::new(IVec2::ONE, IVec2::splat(PREVIEW_CELL_SIZE));
    map.directory = Aside(files::parent_directory(path).into());
    let instance = Instance { source: files::name(path).into(), ..Instance::default() };
    let mut object = Object { id: map.take_object_ids(1), instance: Some(Box::new(instance)), ..Object::default() };
    object.adopt_template(template.clone());
    let cell_size = map.tile_size.as_dvec2();
    let bounds = map.place(&map.projection(), &object).bounds();
    let block = IRect::covering(bounds.scaled(cell_size.recip())).grown(margin);
    object.position = -block.min.as_dvec2() * cell_size;
    map.size = block.size().clamp(IVec2::ONE, IVec2::splat(limits::SIDE_CELLS));
    let objects = ObjectLayer { objects: [object].into_iter().collect(), ..ObjectLayer::default() };
    let layer = map.new_layer("Objects", Content::Objects(objects));
    map.layers.push(layer);
    map
}
