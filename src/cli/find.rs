//! `playtile find`.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{Status, fail, say};
use crate::parallel::map_in_parallel;
use crate::project::find::{Match, Query};
use crate::project::{AssetCache, Result, Workspace, files, find_map_files, read_map};

/// The matches in one map, and the external files that it uses.
struct MapResult {
    matches: Vec<Match>,
    tileset_paths: Vec<PathBuf>,
    template_paths: Vec<PathBuf>,
}

fn search_map(path: &Path, query: &Query, assets: &AssetCache) -> Result<MapResult> {
    let map = read_map(path, assets)?;
    let external_slots = map.tilesets.iter().filter(|slot| !slot.source.is_empty());
    Ok(MapResult {
        matches: query.find_in_map(&map, &assets.custom_types(&map.directory).unwrap_or_default()),
        tileset_paths: external_slots.map(|slot| files::resolve(&map.directory, &slot.source)).collect(),
        template_paths: map.instances().iter().map(|it| files::resolve(&map.directory, &it.source)).collect(),
    })
}

fn format_line(path: &str, found: &Match) -> String {
    let separator = if found.fields.is_empty() { "" } else { ": " };
    format!("{}: {}{separator}{}", path.replace(char::is_control, " "), found.format_title(), found.format_fields())
}

/// Prints the matches of `query_text` in the maps at `path`, and in their tilesets and templates. An unreadable map is
/// reported, and the others are still searched.
pub fn find_matches(workspace: &Workspace, path: &Path, query_text: &str, as_json: bool) -> Result<Status> {
    let query = Query::parse(query_text);
    if query.is_empty() {
        return Ok(fail("QUERY is empty"));
    }
    let assets = &workspace.assets;
    let path = &files::absolute(path);
    let map_paths = if path.is_dir() { find_map_files(path)? } else { workspace.find_maps(path)? };
    let map_paths = IndexSet::<_>::from_iter(map_paths);
    let results: Vec<_> = map_in_parallel(&map_paths, |path| search_map(path, &query, assets));
    let mut file_matches = Vec::new();
    let mut tileset_paths = IndexSet::new();
    let mut template_paths = IndexSet::new();
    let mut failure = None;
    for (path, result) in map_paths.into_iter().zip(results) {
        match result {
            Ok(result) => {
                file_matches.push((path, result.matches));
                tileset_paths.extend(result.tileset_paths);
                template_paths.extend(result.template_paths);
            }
            Err(error) => failure = Some(fail(error)),
        }
    }
    // Missing tilesets and templates are the concern of `check`.
    let get_types = |directory: &Path| assets.custom_types(directory).unwrap_or_default();
    for path in tileset_paths {
        if let Ok(tileset) = assets.tileset(&path) {
            file_matches.push((path, query.find_in_tileset(&tileset, &get_types(&tileset.directory))));
        }
    }
    for path in template_paths {
        if let Ok(template) = assets.template(&path) {
            file_matches.push((path, query.find_in_template(&template, &get_types(&template.directory))));
        }
    }
    file_matches.retain(|(_, matches)| !matches.is_empty());
    print_matches(&file_matches, as_json);
    Ok(failure.unwrap_or(if file_matches.is_empty() { Status::No } else { Status::Fine }))
}

fn print_matches(file_matches: &[(PathBuf, Vec<Match>)], as_json: bool) {
    let mut values = Vec::new();
    for (path, matches) in file_matches {
        let path = files::display_path(path);
        if as_json {
            for found in matches {
                let value = values.push_mut(json!({ "file": path }));
                crate::project::merge_patch(value, &json!(found));
            }
        } else {
            say(Vec::from_iter(matches.iter().map(|found| format_line(&path, found))).join("\n"));
        }
    }
    if as_json {
        say(Value::from(values));
    }
}
