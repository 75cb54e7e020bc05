//! Exports a project's rules as a document that needs no preset, with the atlases that its maps use.

use std::path::PathBuf;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::MAP_EXTENSION;
use super::copies::{CopiedFiles, PROPERTY_FILE_DIRECTORY};
use crate::engine::{Direction, POSES};
use crate::export::ExportJob;
use crate::map::{HasParts, Map};
use crate::project::overwrite::FileType;
use crate::project::{Error, KindMatch, PoseRule, Project, Result, Rules, Values, files, names_map};

/// The keys of the rules that affect play.
const PLAY_KEYS: [&str; 4] = ["world", "tiles", "entities", "zones"];

/// Whether the maps of two projects can share one rules document.
pub fn has_same_rules(a: &Project, b: &Project) -> bool {
    // An atlas that is found relative to the map differs between maps with equal documents.
    let list_atlas_files = |project: &Project| -> Vec<PathBuf> {
        project.sprites.atlases.iter().flat_map(|(.., atlas)| atlas.files.clone()).collect()
    };
    a.merged == b.merged && list_atlas_files(a) == list_atlas_files(b)
}

/// Returns the flattened rules of `project`, and copies the atlases that the resolved `maps` use.
pub fn export_rules(job: &mut ExportJob, project: &Project, maps: &[&Map], copies: &mut CopiedFiles) -> Result<Value> {
    if let Some(error) = project.errors.first() {
        return Err(error.clone());
    }
    let flattened = Rules::flattened(&project.merged).map_err(|cause| Error::new(&project.file.path, cause))?;
    let mut rules = json!({ "version": 1, "preset": "none", "atlases": {} });
    for key in PLAY_KEYS.into_iter().filter(|key| flattened.get(key).is_some()) {
        rules[key] = flattened[key].clone();
    }
    for key in ["entities", "zones"] {
        for kind in rules.get_mut(key).and_then(Value::as_object_mut).into_iter().flat_map(|kinds| kinds.values_mut()) {
            copy_default_files(job, kind, maps, copies)?;
        }
    }
    if let Some(zones) = rules.get_mut("zones").and_then(Value::as_object_mut) {
        for kind in zones.values_mut() {
            rewrite_map_literals(job, kind, maps);
        }
    }
    let used_indices = find_used_atlases(project, maps);
    remove_unexported_sprites(&mut rules, project, &used_indices);
    for (index, (name, source, atlas)) in project.sprites.atlases.iter().enumerate() {
        if !used_indices.contains(&index) {
            continue;
        }
        let directory = format!("atlases/{}", files::safe_name(name));
        let (atlas_file, images) = copies.copy_atlas(job, atlas, source.grid.is_some(), &directory)?;
        let entry = [
            ("file", json!(atlas_file)),
            ("images", json!(images)),
            ("grid", json!(source.grid)),
            ("tile_size", json!(source.tile_size)),
            ("prefix", json!(source.prefix)),
        ];
        rules["atlases"][name.as_str()] =
            entry.into_iter().filter(|(_, value)| !value.is_null() && value != "").collect();
    }
    Ok(rules)
}

/// Removes the sprite of each kind whose atlas is not among `used_indices`, so that the bundle names no missing art.
fn remove_unexported_sprites(rules: &mut Value, project: &Project, used_indices: &IndexSet<usize>) {
    for KindMatch { name, kind, is_zone, .. } in project.rules.all_kinds() {
        let look = project.sprites.look(&kind.sprite, POSES[0], Direction::Right);
        if look.is_some_and(|look| !used_indices.contains(&look.clip.atlas))
            && let Some(json) = rules[if is_zone { "zones" } else { "entities" }][name.as_str()].as_object_mut()
        {
            json.shift_remove("sprite");
        }
    }
}

/// Copies the files, other than maps, that are the defaults of a kind's `file` fields, and rewrites the defaults.
///
/// A default is relative to each map. The first of `maps` for which the file exists wins.
fn copy_default_files(job: &mut ExportJob, kind: &mut Value, maps: &[&Map], copies: &mut CopiedFiles) -> Result<()> {
    let fields = kind.get_mut("fields").and_then(Value::as_object_mut).into_iter().flatten();
    for (_, field) in fields.filter(|(_, field)| field["type"] == "file") {
        let Some(default) = field["default"].as_str() else { continue };
        let path = maps.iter().map(|map| files::resolve(&map.directory, default)).find(|path| files::is_file(path));
        if let Some(path) = path.filter(|path| FileType::detect_type(path) != Some(FileType::Map)) {
            field["default"] = copies.copy_file(job, &path, PROPERTY_FILE_DIRECTORY)?.into();
        }
    }
    Ok(())
}

/// Rewrites the trait values and field defaults of a zone kind that refer to a bundled map.
///
/// Such a path is relative to each map, so it may have several targets. The first wins, and the objects for which it
/// is wrong get an override.
fn rewrite_map_literals(job: &ExportJob, kind: &mut Value, maps: &[&Map]) {
    let rewrite_literal = |literal: &mut Value| {
        let find_target = |map: &&Map| job.find_map_index(&files::resolve(&map.directory, literal.as_str()?));
        if let Some(index) = maps.iter().find_map(find_target) {
            *literal = json!(job.get_map_file(index, MAP_EXTENSION).to_string_lossy());
        }
    };
    for values in
        kind.get_mut("traits").and_then(Value::as_object_mut).into_iter().flat_map(|traits| traits.values_mut())
    {
        for (_, literal) in values.as_object_mut().into_iter().flatten().filter(|(name, _)| names_map(name)) {
            rewrite_literal(literal);
        }
    }
    for (name, field) in kind.get_mut("fields").and_then(Value::as_object_mut).into_iter().flatten() {
        if (names_map(name) || field["type"] == "file")
            && let Some(default) = field.get_mut("default")
        {
            rewrite_literal(default);
        }
    }
}

/// Returns the atlas indices of the player, of the kinds that the resolved `maps` place or name in any text, and of
/// the kinds that those kinds name, transitively.
fn find_used_atlases(project: &Project, maps: &[&Map]) -> IndexSet<usize> {
    let Project { rules, sprites, .. } = project;
    let get_kind_id = |matched: KindMatch| (matched.is_zone, matched.index);
    let mut kind_ids: IndexSet<(bool, usize)> = IndexSet::new();
    kind_ids.extend(rules.all_kinds().find(|matched| matched.kind.is_player()).map(get_kind_id));
    let mut texts = IndexSet::new();
    for &map in maps {
        for layer in map.all_layers() {
            let find_kind = rules.kinds_on(map, layer);
            for object in layer.objects().iter() {
                kind_ids.extend(find_kind(object).map(get_kind_id));
                texts.extend([object.class.clone(), object.name.clone()]);
            }
        }
        // An object's rules are JSON, in which a kind's name stands between quotes.
        map.clone().visit_properties(|property| {
            texts.extend(property.value.as_str().into_iter().flat_map(|text| text.split('"')).map(Into::into));
        });
    }
    kind_ids.extend(texts.iter().filter_map(|text| rules.kind_named(text)).map(get_kind_id));

    let mut atlas_indices = IndexSet::new();
    let mut visited_count = 0;
    while let Some(&(is_zone, index)) = kind_ids.get_index(visited_count) {
        let kind = &rules.kinds(is_zone)[index];
        let defaults = kind.fields.values().filter_map(|field| field.stated_default());
        let values = kind.traits.values().flat_map(Values::values).cloned().chain(defaults);
        kind_ids.extend(values.filter_map(|value| rules.kind_named(&value.text())).map(get_kind_id));
        let behaviour_texts = super::scripts::list_behaviour_texts(project, kind);
        kind_ids.extend(behaviour_texts.iter().filter_map(|text| rules.kind_named(text)).map(get_kind_id));
        let poses = kind.sprite.poses.keys().chain(&behaviour_texts).map(|pose| pose.as_str()).chain(POSES);
        let looks = poses.flat_map(|pose| Direction::ALL.map(|facing| sprites.look(&kind.sprite, pose, facing)));
        atlas_indices.extend(looks.flatten().map(|look| look.clip.atlas));
        let frame_names = kind.sprite.poses.values().flat_map(PoseRule::listed);
        atlas_indices.extend(frame_names.filter_map(|name| Some(sprites.clip(name)?.atlas)));
        let prefix = format!("{}_", kind.sprite.name);
        let prefixed_clips = sprites.clips.iter().filter(|(name, _)| name.starts_with(&prefix));
        atlas_indices.extend(prefixed_clips.map(|(_, clip)| clip.atlas));
        visited_count += 1;
    }
    atlas_indices
}
