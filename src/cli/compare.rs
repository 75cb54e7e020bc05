//! `playtile diff` and `playtile merge`.

use std::path::Path;

use serde_json::{Value, json};

use super::{Status, say, warn};
use crate::map::Map;
use crate::map::diff::{Change, MapIndex, MapPart, align_versions, list_changes};
use crate::map::merge::{create_whole_conflict, merge_branches};
use crate::parallel::map_in_parallel;
use crate::project::merge_conflicts::{format_conflict, store_conflicts};
use crate::project::overwrite::{FileType, check_overwrite, find_referenced_images};
use crate::project::{
    Error, LoadedMap, ProjectFile, Result, Workspace, adopt_references, attach_map, files, save_map_as, syntax_of,
};
use crate::render::{list_change_marks, render_changes_png};
use crate::{format, format_count};

/// Reads the map in the file at `path` as if it were at `location`, so that its references resolve from there.
fn read_version(workspace: &Workspace, path: &Path, location: &Path) -> Result<Map> {
    Ok(attach_map(files::parse(path, format::read_map)?, location, &workspace.assets))
}

/// Prints the changes from the map at `old_path` to that at `new_path`.
pub fn diff_maps(
    workspace: &Workspace,
    old_path: &Path,
    new_path: &Path,
    as_json: bool,
    image_path: Option<&Path>,
) -> Result<Status> {
    let maps: Result<Vec<_>> = map_in_parallel([old_path, new_path], |path| read_version(workspace, path, path));
    let [mut old, mut new] = <[Map; 2]>::try_from(maps?).expect("two paths give two maps");
    adopt_references(&mut old, &new);
    align_versions(&mut old, &mut new);
    let changes = list_changes(&old, &new);
    if let Some(image_path) = image_path {
        write_image(workspace, &old, &new, new_path, &changes, image_path)?;
    }
    if as_json {
        let indices = [&new, &old].map(MapIndex::new);
        say(Value::from_iter(changes.iter().map(|change| convert_to_json(change, &indices))));
    } else if !changes.is_empty() {
        say(Vec::from_iter(changes.iter().map(Change::format_description)).join("\n"));
    }
    Ok(if changes.is_empty() { Status::Fine } else { Status::No })
}

fn write_image(
    workspace: &Workspace,
    old: &Map,
    new: &Map,
    path: &Path,
    changes: &[Change],
    output: &Path,
) -> Result<()> {
    if files::extension(output) != "png" {
        return Err(Error::new(output, "the output name must end in .png"));
    }
    check_overwrite(output, FileType::Image)?;
    if !find_referenced_images(&[output], path).is_empty() {
        return Err(Error::new(output, "a map, tileset or atlas uses this image; choose another name"));
    }
    let project = workspace.project(ProjectFile::empty(&new.directory), new)?;
    let loaded = LoadedMap { path: path.into(), map: new.clone(), project };
    let png = render_changes_png(&loaded, &workspace.assets, &list_change_marks(old, new, changes));
    files::write(output, &png.map_err(|cause| Error::new(path, cause))?)
}

fn convert_to_json(change: &Change, indices: &[MapIndex; 2]) -> Value {
    let describe_layer = |key| {
        indices.iter().find_map(|index| index.get_layer(key)).map(|layer| json!({ "id": layer.id, "name": layer.name }))
    };
    let mut value = match &change.part {
        MapPart::Whole | MapPart::Attributes => json!({ "part": "map" }),
        MapPart::Tileset(name) => json!({ "part": "tileset", "tileset": name }),
        MapPart::Layer(key) => json!({ "part": "layer", "layer": describe_layer(*key) }),
        MapPart::Cells { layer, runs } => {
            let cells: Vec<_> = runs.iter().flat_map(|run| run.cells()).map(|cell| cell.to_array()).collect();
            json!({ "part": "cells", "layer": describe_layer(*layer), "cells": cells })
        }
        MapPart::Object(key) => {
            let entry = indices.iter().find_map(|index| index.get_object(*key));
            let object = entry.map(|(_, object)| json!({ "id": object.id, "name": object.name }));
            json!({ "part": "object", "layer": entry.and_then(|(layer, _)| describe_layer(*layer.key)), "object": object })
        }
    };
    value["change"] = json!(change.kind);
    value["fields"] = json!(change.fields);
    value["description"] = change.format_description().into();
    value
}

/// Merges the maps at `[base, ours, theirs]` into `output`, or else into ours. `location` is where the map really is.
pub fn merge_maps(
    workspace: &Workspace,
    paths: [&Path; 3],
    output: Option<&Path>,
    location: Option<&Path>,
) -> Result<Status> {
    let [base_path, our_path, their_path] = paths;
    let assets = &workspace.assets;
    let is_relocated = location.is_none() && output.is_some();
    let location = location.unwrap_or(our_path);
    let output = output.unwrap_or(our_path);
    check_overwrite(output, FileType::Map)?;
    // git passes an empty base if both sides have added the file.
    let has_base = base_path.metadata().map_err(|error| Error::io(base_path, &error))?.len() > 0;
    let input_paths = [our_path, their_path].into_iter().chain(has_base.then_some(base_path));
    let maps: Vec<_> = map_in_parallel::<_, _, Result<_>>(input_paths, |path| read_version(workspace, path, location))?;
    let merge = match &maps[..] {
        [ours, theirs, base] => merge_branches(base, ours, theirs),
        _ => create_whole_conflict(&maps[0], &maps[1]),
    };
    let descriptions: Vec<_> = merge.conflicts.iter().map(format_conflict).collect();
    let map = store_conflicts(merge).map_err(|cause| Error::new(location, cause))?;
    let notes = if is_relocated && syntax_of(output).is_ok() {
        save_map_as(&map, output, assets)?
    } else {
        // The temporary files of git have no extension, and the references stay relative to `location`.
        let types = assets.custom_types(&map.directory).unwrap_or_default();
        let written =
            format::write_map(&map, maps[0].style.syntax, &types).map_err(|cause| Error::new(location, cause))?;
        files::write(output, &written.bytes)?;
        written.notes
    };
    let name = files::display_path(location);
    for note in notes {
        warn(format!("{name}: {note}"));
    }
    if descriptions.is_empty() {
        return Ok(Status::Fine);
    }
    say(Vec::from_iter(descriptions.iter().map(|description| format!("{name}: conflict: {description}"))).join("\n"));
    say(format!(
        "{}. Open the map in Playtile to choose a side for each.",
        format_count(descriptions.len(), "conflict")
    ));
    Ok(Status::No)
}
