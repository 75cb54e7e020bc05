//! A standalone directory that plays exactly as its source: maps, the files that they refer to, and the rules.

mod copies;
mod links;
mod rules;
mod scripts;
mod sounds;
mod worlds;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::json;

use self::copies::CopiedFiles;
use super::{ExportJob, Format, gids, resolve, tmx};
use crate::map::{HasParts, Map, Name, Object, Property, PropertyValue, slot_of};
use crate::project::inheritance::PropertyChain;
use crate::project::{
    Error, LoadedMap, PRESET_PROPERTY, PROJECT_FILE, Result, Workspace, binding, export_mark, files, first_map,
    merge_patch, preset_named_by,
};

pub const FORMAT: Format = Format {
    name: export_mark::BUNDLE_FORMAT,
    about: "A standalone directory, for `playtile play` and for games built on the library.",
    extensions: &[],
    checkout_directories: &[],
    write,
    list_losses,
};

const MAP_EXTENSION: &str = "tmx";

fn list_losses(loaded: &LoadedMap, workspace: &Workspace) -> Vec<String> {
    let Ok(mut map) = resolve_for_bundle(loaded, workspace) else { return Vec::new() };
    let doors = links::list_door_destinations(&map, &loaded.project.rules, &workspace.registry);
    let targets = copies::list_property_files(&mut map).into_iter().filter(|(_, path)| !doors.contains(path));
    let problems = targets.filter_map(|(reference, path)| copies::find_copy_problem(&reference, &path));
    problems.chain(tmx::list_losses(map)).collect()
}

/// Resolves a map so that it compiles to the same level without the Tiled project.
///
/// Kind defaults are not added: the bundle has the kinds, and a zone would pass its defaults to what it spawns.
fn resolve_for_bundle(loaded: &LoadedMap, workspace: &Workspace) -> Result<Map> {
    let LoadedMap { map: source, project, .. } = loaded;
    let mut map = resolve::resolve_map(loaded, workspace)?;
    for kind_name in project.rules.entities.keys() {
        let defaults = binding::find_spawn_defaults(source, &project.types, kind_name);
        let members = PropertyChain::empty(&project.types).with_fallback(defaults).resolve_all();
        if !members.is_empty() {
            let property =
                Property::new(&binding::format_spawn_defaults_name(kind_name), PropertyValue::Class(members));
            map.properties.put(Property { custom_type: kind_name.clone(), ..property });
        }
    }
    // TMX output omits an unset color, which would then no longer override a default. The game reads both as "".
    map.visit_properties(|property| {
        if property.value == PropertyValue::Color(None) {
            property.value = PropertyValue::default();
        }
    });
    Ok(map)
}

/// Keeps tile objects from inheriting the class members that resolving has added to their tiles.
///
/// An object does not inherit from its tile's class, so each affected tileset gets a copy without those properties.
fn isolate_tile_objects(map: &mut Map) {
    let resolved = map.clone();
    let list_leaked_names = |object: &Object| -> Vec<Name> {
        let tile = resolved.tile(object.gid).and_then(|tile| tile.tile());
        let names = tile.into_iter().flat_map(|tile| tile.properties.iter()).map(|property| &property.name);
        names.filter(|name| object.properties.find(name).is_none()).cloned().collect()
    };
    let mut leaked_names = BTreeMap::<usize, FxHashSet<Name>>::new();
    for object in resolved.objects() {
        let names = list_leaked_names(object);
        if let Some(index) = slot_of(&resolved.tilesets, object.gid).filter(|_| !names.is_empty()) {
            leaked_names.entry(index).or_default().extend(names);
        }
    }
    let mut gid_offsets = vec![0; resolved.tilesets.len()];
    for (index, names) in leaked_names {
        let slot = &resolved.tilesets[index];
        let mut tileset = (*slot.tileset).clone();
        tileset.name += " (objects)";
        for tile in tileset.tiles.iter_mut() {
            tile.properties.0.retain(|property| !names.contains(&property.name));
        }
        gid_offsets[index] = map.add_tileset("", Arc::new(tileset)) - slot.first_gid;
    }
    map.edit_objects(
        |object| !list_leaked_names(object).is_empty(),
        |object| {
            let offset = slot_of(&resolved.tilesets, object.gid).map_or(0, |index| gid_offsets[index]);
            object.gid = object.gid.with_number(object.gid.number().saturating_add(offset));
        },
    );
}

/// Resolves the job's maps, and adds every map that they link to or touch in a world, transitively.
fn resolve_linked_maps(job: &mut ExportJob) -> Result<Vec<Map>> {
    let mut maps = Vec::new();
    while let Some(loaded) = job.maps.get(maps.len()).cloned() {
        let mut map = resolve_for_bundle(&loaded, job.workspace)?;
        let mut paths = links::list_linked_maps(&mut map, &loaded.project.rules, &job.workspace.registry);
        paths.extend(scripts::list_script_destinations(&loaded).into_iter().map(|(_, path)| path));
        paths.extend(worlds::list_neighbours(job, maps.len())?);
        for path in paths {
            job.add_source_map(&path).map_err(|error| {
                Error::new(&loaded.path, format!("it refers to a map that cannot be bundled: {error}"))
            })?;
        }
        maps.push(map);
    }
    Ok(maps)
}

fn write(job: &mut ExportJob) -> Result<()> {
    let start_index = job.add_source_map(&first_map(&job.source)?)?;
    let maps = resolve_linked_maps(job)?;
    let sources = job.maps.clone();
    let mut rule_groups: Vec<Vec<usize>> = Vec::new();
    for (index, loaded) in sources.iter().enumerate() {
        match rule_groups.iter_mut().find(|group| rules::has_same_rules(&sources[group[0]].project, &loaded.project)) {
            Some(group) => group.push(index),
            None => rule_groups.push(vec![index]),
        }
    }

    scripts::copy_scripts(job, &sources)?;
    let mut copies = CopiedFiles::default();
    let start_file = job.get_map_file(start_index, MAP_EXTENSION);
    let mut project_file = json!({ "version": 1, "preset": "none", "start": start_file.to_string_lossy() });
    project_file["title"] = sources[start_index].project.get_title().into();
    for (number, group) in (1..).zip(&rule_groups) {
        let project = &sources[group[0]].project;
        let group_maps: Vec<_> = group.iter().map(|index| &maps[*index]).collect();
        let mut rules_json = rules::export_rules(job, project, &group_maps, &mut copies)?;
        sounds::copy_sounds(job, project, &mut rules_json, &mut copies)?;
        let bundled_rules =
            serde_json::from_value(rules_json.clone()).map_err(|cause| Error::new(&project.file.path, cause))?;
        // With several groups, each map names its own rules file as its preset.
        let rules_file = (rule_groups.len() > 1).then(|| format!("rules-{number}.json"));
        for &index in group {
            let loaded = &sources[index];
            let mut map = maps[index].clone();
            isolate_tile_objects(&mut map);
            let mut warnings = gids::cover_stray_gids(&mut map, loaded)?;
            let copied_paths = copies.copy_property_files(job, &mut map, loaded, &mut warnings)?;
            links::rewrite_links(job, &mut map, loaded, &bundled_rules, &copied_paths)?;
            scripts::add_map_aliases(job, &mut map, loaded);
            job.rewrite_images(&mut map, |job, path| {
                copies.copy_file(job, &files::resolve(&loaded.map.directory, path), "images")
            })?;
            match &rules_file {
                Some(name) => map.properties.set(PRESET_PROPERTY, PropertyValue::String(name.into())),
                None if preset_named_by(&map).is_some() => map.properties.remove(PRESET_PROPERTY),
                None => {}
            }
            let bytes = tmx::serialize(map, loaded, &mut warnings)?;
            job.add_map_file(index, MAP_EXTENSION, bytes);
            job.add_warnings(index, warnings);
        }
        match rules_file {
            Some(name) => _ = job.add_file(Path::new(&name), format!("{rules_json:#}\n").into_bytes()),
            None => merge_patch(&mut project_file, &rules_json),
        }
    }
    job.add_file(Path::new(PROJECT_FILE), format!("{project_file:#}\n").into_bytes());
    worlds::add_world_files(job)
}
