//! Editing everything in a file that has a class and properties.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::EditResult;
use crate::editor::edit::custom_types::{find_class, get_type_name, get_usage, is_class};
use crate::format::{TiledProject, write_class_member};
use crate::map::{ClassUsage, Map, Name, Object, Properties, Template, Tileset};

/// A map, layer, object, tileset, tile or terrain, or the definition of a class with its members as properties.
pub struct Owner<'a> {
    /// The type of the owner. A definition has every type that it applies to.
    pub usage: ClassUsage,
    /// The class that the owner stores itself.
    pub class: &'a mut Name,
    /// `class`, or else that of an object's template or tile.
    pub effective_class: Name,
    /// The name of an object, unless it is its template's.
    pub object_name: Option<&'a mut Name>,
    pub properties: &'a mut Properties,
}

impl<'a> Owner<'a> {
    fn new(usage: ClassUsage, class: &'a mut Name, properties: &'a mut Properties) -> Self {
        Self { usage, effective_class: class.clone(), class, object_name: None, properties }
    }
}

type OwnerEdit<'a> = dyn Fn(Owner) -> EditResult + 'a;

/// Returns the edited copy of `object`, or `None` if it is unchanged. `map` supplies its tile.
fn edit_object(object: &Object, map: &Map, edit: &OwnerEdit) -> Result<Option<Object>, String> {
    let mut class = object.class.clone();
    let mut name = object.name.clone();
    let mut properties = object.properties.clone();
    edit(Owner {
        effective_class: map.class_of(object).into(),
        object_name: object.overrides().is_none_or(|overrides| overrides.name).then_some(&mut name),
        ..Owner::new(ClassUsage::OBJECT, &mut class, &mut properties)
    })?;
    let is_changed = class != object.class || name != object.name || properties != object.properties;
    Ok(is_changed.then(|| Object { class, name, properties, ..object.clone() }))
}

/// Unchanged objects stay shared with copies of `map`.
pub(super) fn edit_map_owners(map: &mut Map, edit: &OwnerEdit) -> EditResult {
    let mut edited_objects = FxHashMap::default();
    for object in map.objects() {
        edited_objects.extend(edit_object(object, map, edit)?.map(|edited| (*object.key, edited)));
    }
    map.edit_objects(
        |object| edited_objects.contains_key(&*object.key),
        |object| object.clone_from(&edited_objects[&*object.key]),
    );
    for slot in map.tilesets.iter_mut().filter(|slot| slot.source.is_empty()) {
        edit_tileset_owners(Arc::make_mut(&mut slot.tileset), edit)?;
    }
    let mut result = edit(Owner::new(ClassUsage::MAP, &mut map.class, &mut map.properties));
    map.visit_layers_mut(|layer| {
        if result.is_ok() {
            result = edit(Owner::new(ClassUsage::LAYER, &mut layer.class, &mut layer.properties));
        }
    });
    result
}

pub(super) fn edit_tileset_owners(tileset: &mut Tileset, edit: &OwnerEdit) -> EditResult {
    edit(Owner::new(ClassUsage::TILESET, &mut tileset.class, &mut tileset.properties))?;
    for tile in tileset.tiles.iter_mut() {
        edit(Owner::new(ClassUsage::TILE, &mut tile.class, &mut tile.properties))?;
        if let Some(layer) = tile.collision.as_deref_mut() {
            edit(Owner::new(ClassUsage::LAYER, &mut layer.class, &mut layer.properties))?;
        }
    }
    let empty_map = Map::default();
    for shape in tileset.shapes_mut() {
        if let Some(edited) = edit_object(shape, &empty_map, edit)? {
            *shape = Arc::new(edited);
        }
    }
    let mut colors = Vec::from_iter(&mut tileset.terrains);
    for set in &mut tileset.wang_sets {
        edit(Owner::new(ClassUsage::WANGSET, &mut set.class, &mut set.properties))?;
        colors.extend(set.colors.iter_mut().chain(&mut set.corner_colors).chain(&mut set.edge_colors));
    }
    for color in colors {
        edit(Owner::new(ClassUsage::WANGCOLOR, &mut color.class, &mut color.properties))?;
    }
    Ok(())
}

pub(super) fn edit_template_owner(template: &mut Template, edit: &OwnerEdit) -> EditResult {
    if let Some(edited) = edit_object(&template.object, &template.create_object_map(), edit)? {
        template.object = edited;
    }
    Ok(())
}

/// Rewrites only the members that change, each at its position. A change of [`Owner::class`] is ignored.
pub(super) fn edit_definition_owners(project: &mut TiledProject, edit: &OwnerEdit) -> EditResult {
    let mut definitions = project.definitions().to_vec();
    for definition in definitions.iter_mut().filter(|definition| is_class(definition)) {
        let Some(class) = find_class(project, definition) else { continue };
        let mut members = class.members.clone();
        edit(Owner::new(get_usage(definition), &mut get_type_name(definition).into(), &mut members))?;
        for (old_member, new_member) in class.members.iter().zip(members.iter()).filter(|(old, new)| old != new) {
            let mut entries = definition["members"].as_array_mut().into_iter().flatten();
            if let Some(entry) = entries.find(|entry| entry["name"] == *old_member.name) {
                *entry = write_class_member(new_member, project.types()).map_err(|error| error.to_string())?;
            }
        }
    }
    if definitions != project.definitions() {
        *project = project.with_definitions(definitions).map_err(|error| error.to_string())?;
    }
    Ok(())
}
