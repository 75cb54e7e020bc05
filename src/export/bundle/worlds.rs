//! The worlds of a bundle. Each lists its maps by name, because the bundle renames them.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::MAP_EXTENSION;
use crate::export::ExportJob;
use crate::format;
use crate::map::{World, WorldEntry};
use crate::project::{Error, Result, WORLD_EXTENSION, WorldLayout, files};

/// Returns the maps that touch map `index` of the job in its world. Missing ones are reported as warnings.
pub fn list_neighbours(job: &mut ExportJob, index: usize) -> Result<Vec<PathBuf>> {
    let map_path = job.maps[index].path.clone();
    let Some(layout) = job.workspace.find_world(&map_path)? else { return Ok(Vec::new()) };
    let mut paths = Vec::new();
    for neighbour in layout.find_map(&map_path).into_iter().flat_map(|map| layout.find_neighbours(map)) {
        if job.workspace.assets.source().is_file(&neighbour.path) {
            paths.push(neighbour.path.clone());
        } else {
            let name = files::name(&neighbour.path);
            job.warnings.insert(format!("{}: {name} is missing, and is left out", files::name(&layout.path)));
        }
    }
    Ok(paths)
}

/// Adds a `.world` file for each world that a map of the job belongs to.
pub fn add_world_files(job: &mut ExportJob) -> Result<()> {
    let mut layouts = IndexMap::<PathBuf, Arc<WorldLayout>>::new();
    for loaded in &job.maps {
        layouts.extend(job.workspace.find_world(&loaded.path)?.map(|layout| (layout.path.clone(), layout)));
    }
    // A map that several worlds list belongs to the first by name, so a number keeps the precedence of the source.
    layouts.sort_by_cached_key(|path, _| {
        let preferred_index = job.workspace.preferred_worlds.iter().position(|layout| layout.path == *path);
        (preferred_index.unwrap_or(usize::MAX), Reverse(path.components().count()), path.clone())
    });
    for (number, layout) in (1..).zip(layouts.values()) {
        let prefix = if layouts.len() > 1 { format!("{number}-") } else { String::new() };
        let name = format!("{prefix}{}.{WORLD_EXTENSION}", files::safe_name(&files::stem(&layout.path)));
        let bytes = format::write_world(&create_world(job, layout)).map_err(|cause| Error::new(&layout.path, cause))?;
        job.add_file(Path::new(&name), bytes);
    }
    Ok(())
}

fn create_world(job: &ExportJob, layout: &WorldLayout) -> World {
    let maps = layout.maps().iter().filter_map(|map| {
        let file = job.get_map_file(job.find_map_index(&map.path)?, MAP_EXTENSION);
        let size = map.entry_index.map_or(map.rect.size(), |index| layout.world.maps[index].size);
        Some(WorldEntry { file_name: file.to_string_lossy().into(), position: map.position, size })
    });
    World { maps: maps.collect(), only_show_adjacent_maps: layout.world.only_show_adjacent_maps, ..World::default() }
}
