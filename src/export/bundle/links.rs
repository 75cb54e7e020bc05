//! Finds the references from one map to others, and rewrites them for the bundle's flat directory.

use std::path::PathBuf;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::MAP_EXTENSION;
use crate::engine::{Registry, Role, Setting};
use crate::export::ExportJob;
use crate::export::paths::get_file_reference;
use crate::map::{CustomTypes, ElementKey, HasParts, Map, Name, Property, PropertyValue};
use crate::project::binding::{self, PropertyResolver};
use crate::project::overwrite::FileType;
use crate::project::{Error, LoadedMap, Result, Rules, files, syntax_of};

/// A door trait of one object. Its destination may come from any property, default or binding.
struct Door {
    object_key: ElementKey,
    object_id: u32,
    /// The path of the destination relative to the map, or empty for a door within the map.
    destination: Name,
    /// The `TRAIT.FIELD` names of the fields whose value is `destination`.
    override_names: Vec<String>,
}

/// Builds the door traits of a resolved map as the level compiler does, in object order.
fn list_doors(map: &Map, rules: &Rules, registry: &Registry) -> Vec<Door> {
    let types = CustomTypes::default();
    let mut doors = Vec::new();
    for layer in map.all_layers() {
        let find_kind = rules.kinds_on(map, layer);
        for object in layer.objects().iter() {
            let Some(matched) = find_kind(object).filter(|matched| matched.is_zone) else { continue };
            let resolver = PropertyResolver { map, types: &types, object: Some(object), class: &object.class };
            for (trait_name, given) in &matched.kind.traits {
                let Some(trait_type) = registry.zone_traits.get(trait_name.as_str()) else { continue };
                let resolve_field =
                    |field: &(&str, _)| resolver.value(matched.kind, trait_name, field, given.get(field.0));
                let values: Vec<Setting> = trait_type.fields.iter().map(resolve_field).collect();
                let Role::Door(destination) = (trait_type.build)(&values).role() else { continue };
                let fields = trait_type.fields.iter().zip(&values);
                let names = fields.filter(|(_, value)| value.text() == destination.map).map(|((name, _), _)| *name);
                // Another field, such as `arrive_at`, may have the same text by coincidence.
                let mut names: Vec<&str> = names.collect();
                if names.contains(&"map") {
                    names = vec!["map"];
                }
                doors.push(Door {
                    object_key: *object.key,
                    object_id: object.id,
                    override_names: names.into_iter().map(|name| binding::property_name(trait_name, name)).collect(),
                    destination: destination.map,
                });
            }
        }
    }
    doors
}

/// Returns the maps that the doors of a resolved map lead to.
pub fn list_door_destinations(map: &Map, rules: &Rules, registry: &Registry) -> IndexSet<PathBuf> {
    let doors = list_doors(map, rules, registry).into_iter().filter(|door| !door.destination.is_empty());
    doors.map(|door| files::resolve(&map.directory, &door.destination)).collect()
}

/// Returns the destinations of the doors of a resolved map, and the maps that its properties refer to. A destination
/// or a `file` property with a map's extension is included even if it is missing.
pub fn list_linked_maps(map: &mut Map, rules: &Rules, registry: &Registry) -> IndexSet<PathBuf> {
    let mut paths = list_door_destinations(map, rules, registry);
    let mut references = IndexSet::new();
    map.visit_properties(|Property { name, value, .. }| {
        let is_file_property = matches!(value, PropertyValue::File(_));
        references.extend(get_file_reference(name, value).map(|text| (Name::from(text), is_file_property)));
    });
    for (reference, is_file_property) in references {
        let path = files::resolve(&map.directory, &reference);
        let is_required = is_file_property && FileType::from_name(&path) == Some(FileType::Map);
        if is_required || (syntax_of(&path).is_ok() && FileType::detect_type(&path) == Some(FileType::Map)) {
            paths.insert(path);
        }
    }
    paths
}

/// Rewrites the references of a resolved map so that under `bundled_rules` each door leads to the bundled copy of its
/// destination. Fails if one would not. `copied_paths` has the new value of each other `file` property.
pub fn rewrite_links(
    job: &ExportJob,
    map: &mut Map,
    loaded: &LoadedMap,
    bundled_rules: &Rules,
    copied_paths: &FxHashMap<String, String>,
) -> Result<()> {
    let registry = &job.workspace.registry;
    let mut expected_doors = list_doors(map, &loaded.project.rules, registry);
    for door in expected_doors.iter_mut().filter(|door| !door.destination.is_empty()) {
        if let Some(index) = job.find_map_index(&files::resolve(&map.directory, &door.destination)) {
            door.destination = job.get_map_file(index, MAP_EXTENSION).to_string_lossy().into();
        }
    }
    job.rewrite_file_properties(map, MAP_EXTENSION, |path| copied_paths.get(path).map_or(path, String::as_str).into());
    let list_wrong_doors = |map: &Map| -> Vec<&Door> {
        let pairs = expected_doors.iter().zip(list_doors(map, bundled_rules, registry));
        pairs
            .filter(|(expected, actual)| expected.destination != actual.destination)
            .map(|(expected, _)| expected)
            .collect()
    };

    let mut overrides = FxHashMap::<ElementKey, Vec<Property>>::default();
    for door in list_wrong_doors(map) {
        let create_override = |name: &String| Property::new(name, PropertyValue::File(door.destination.clone()));
        overrides.entry(door.object_key).or_default().extend(door.override_names.iter().map(create_override));
    }
    if overrides.is_empty() {
        return Ok(());
    }
    map.edit_objects(
        |object| overrides.contains_key(&object.key),
        |object| {
            for property in &overrides[&*object.key] {
                object.properties.remove(&property.name);
                object.properties.put(property.clone());
            }
        },
    );
    match list_wrong_doors(map).first() {
        None => Ok(()),
        Some(Door { object_id, destination, .. }) => Err(Error::new(
            &loaded.path,
            format!("the door with id {object_id} has no field that can refer to {destination} in the bundle"),
        )),
    }
}
