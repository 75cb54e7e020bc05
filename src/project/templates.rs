//! Making an object independent of its template.

use std::path::Path;
use std::sync::Arc;

use super::files;
use crate::map::{HasParts, Map, Object, Template, Tileset, TilesetSlot};

/// Returns `tileset` with its paths relative to `directory`.
pub fn rebased_tileset(tileset: &Tileset, directory: &Path) -> Tileset {
    let mut rebased = tileset.clone();
    let absolute_directory = files::absolute(directory);
    rebased.visit_paths(|path| *path = files::rebase_reference(&tileset.directory, &absolute_directory, path).into());
    *rebased.directory = directory.into();
    rebased
}

/// The first gid that `map` has, or now gets, for the tileset of a slot whose paths start from `directory`.
pub fn adopt_slot(map: &mut Map, slot: &TilesetSlot, directory: &Path) -> u32 {
    if slot.source.is_empty() {
        let tileset = if directory == *map.directory {
            slot.tileset.clone()
        } else {
            Arc::new(rebased_tileset(&slot.tileset, &map.directory))
        };
        return map.adopt_tileset(&tileset, "");
    }
    let path = files::resolve(directory, &slot.source);
    let own = map
        .tilesets
        .iter()
        .find(|own| !own.source.is_empty() && files::resolve(&map.directory, &own.source) == path)
        .map(|own| own.first_gid);
    own.unwrap_or_else(|| map.add_tileset(&files::reference(&map.directory, &path), slot.tileset.clone()))
}

/// A template's object with its paths and its tile as `map` spells them. The map gains the tileset if it lacks it.
#[cfg(feature = "editing")]
pub fn template_base(template: &Template, map: &mut Map) -> Object {
    let mut base = template.object.clone();
    let map_directory = files::absolute(&map.directory);
    base.visit_paths(|path| *path = files::rebase_reference(&template.directory, &map_directory, path).into());
    if let Some(slot) = template.tileset.as_ref().filter(|_| !base.gid.is_empty()) {
        let first_gid = adopt_slot(map, slot, &template.directory);
        base.gid = base.gid.with_number(first_gid + base.gid.number().saturating_sub(slot.first_gid));
    }
    base
}

/// Gives `instance` the name and size of `base` where its own are empty, which in Tiled is no override.
fn inherit_empty_fields(instance: &mut Object, base: &Object) {
    if instance.name.is_empty() {
        instance.name.clone_from(&base.name);
    }
    if instance.size.min_element() <= 0.0 {
        instance.size = base.size;
    }
}

/// Returns `source` with the tilesets of its templates added, and with the empty names and sizes of its instances
/// replaced by those of their templates.
pub(super) fn link_template_defaults(source: &Map) -> Map {
    let has_empty_override = |object: &Object| {
        object.template().is_some_and(|Template { object: base, .. }| {
            (object.name.is_empty() && object.name != base.name)
                || (object.size.min_element() <= 0.0 && object.size != base.size)
        })
    };
    let mut map = source.clone();
    for template in source.instances().into_iter().filter_map(|instance| instance.template.as_deref()) {
        if let Some(slot) = &template.tileset {
            adopt_slot(&mut map, slot, &template.directory);
        }
    }
    map.edit_objects(has_empty_override, |object| {
        if let Some(template) = object.instance.as_ref().and_then(|instance| instance.template.clone()) {
            inherit_empty_fields(object, &template.object);
        }
    });
    map
}

/// Returns `instance` as a plain object, with everything that it inherits from the template object `base`.
#[cfg(feature = "editing")]
pub fn detached(instance: &Object, base: &Object) -> Object {
    let mut object = Object { instance: None, ..instance.clone() };
    object.properties.inherit(&base.properties);
    inherit_empty_fields(&mut object, base);
    if object.class.is_empty() {
        object.class.clone_from(&base.class);
    }
    if object.gid.is_empty() {
        object.gid = base.gid;
    }
    object
}
