//! Finds the maps of a project directory.

use std::path::{Path, PathBuf};

use super::prefabs::is_prefab_file;
use super::rule_maps::is_rule_map_file;
use super::source::DEFAULT_SOURCE;
use super::{AssetSource, Error, PROJECT_FILE, ProjectFile, Result, Workspace, export_mark, files, is_world_path};

/// The maximum depth of the directories that are searched, below a project's root.
pub(super) const MAX_DIRECTORY_DEPTH: usize = 16;

/// Lists the files in `directory` and in up to `max_depth` levels of subdirectories, except hidden ones and build output.
pub(super) fn list_files(source: &dyn AssetSource, directory: &Path, max_depth: usize) -> Vec<PathBuf> {
    let mut entries = source.list_directory(directory);
    entries.retain(|path| !files::name(path).starts_with('.'));
    files::sort_naturally(&mut entries);
    let (subdirectories, mut paths): (Vec<_>, Vec<_>) = entries.into_iter().partition(|path| source.is_directory(path));
    for subdirectory in subdirectories {
        let is_build_output = ["target", "node_modules"].contains(&&*files::name(&subdirectory));
        if max_depth > 0 && !is_build_output && !source.is_symlink(&subdirectory) {
            paths.extend(list_files(source, &subdirectory, max_depth - 1));
        }
    }
    paths
}

/// Lists the files in and below `directory`, which is `depth` levels below a project's root.
#[cfg(feature = "check")]
pub(crate) fn files_below(directory: &Path, depth: usize) -> Vec<PathBuf> {
    list_files(&DEFAULT_SOURCE, directory, MAX_DIRECTORY_DEPTH.saturating_sub(depth))
}

fn is_map_file(source: &dyn AssetSource, path: &Path) -> bool {
    match &*files::extension(path) {
        "tmx" | "tmj" => true,
        "json" => source.read(path).is_ok_and(|bytes| {
            let keys = ["\"layers\"", "\"tilewidth\"", "\"tilesets\""];
            keys.iter().all(|key| memchr::memmem::find(&bytes, key.as_bytes()).is_some())
        }),
        _ => false,
    }
}

fn find_map_files_in_source(source: &dyn AssetSource, path: &Path) -> Result<Vec<PathBuf>> {
    if !source.is_directory(path) {
        return Ok(vec![path.into()]);
    }
    let maps = list_files(source, path, MAX_DIRECTORY_DEPTH).into_iter().filter(|path| is_map_file(source, path));
    let (exports, sources): (Vec<_>, Vec<_>) = maps.partition(|map| export_mark::is_marked_in_source(source, map));
    let maps = if sources.is_empty() { exports } else { sources };
    if maps.is_empty() { Err(Error::new(path, "there are no maps in this directory")) } else { Ok(maps) }
}

fn find_maps_in_source(source: &dyn AssetSource, path: &Path) -> Result<Vec<PathBuf>> {
    let maps = find_map_files_in_source(source, path)?;
    if maps.len() == 1 {
        return Ok(maps);
    }
    let is_level = |map: &PathBuf| !is_rule_map_file(source, map) && !is_prefab_file(source, map);
    let (levels, other_maps): (Vec<_>, Vec<_>) = maps.into_iter().partition(is_level);
    Ok(if levels.is_empty() { other_maps } else { levels })
}

fn find_first_map_in_source(source: &dyn AssetSource, path: &Path) -> Result<PathBuf> {
    let mut maps = find_maps_in_source(source, path)?;
    let project_path = path.join(PROJECT_FILE);
    if source.is_file(&project_path) {
        let project_file = ProjectFile::parse(&project_path, &source.read(&project_path)?)
            .map_err(|cause| Error::new(&project_path, cause))?;
        if let Some(start_path) = project_file.get_start_path() {
            return Ok(start_path);
        }
    }
    Ok(maps.swap_remove(0))
}

/// Returns the map at `path`, the maps of that world, or all maps in and below that directory. Hidden directories are
/// skipped, and so are exports, prefabs and automapping rule maps unless there are no other maps.
pub fn find_maps(path: &Path) -> Result<Vec<PathBuf>> {
    if is_world_path(path) {
        return Workspace::default().find_maps(path);
    }
    find_maps_in_source(&DEFAULT_SOURCE, path)
}

/// Returns the maps in and below `directory` as [`find_maps`] does, including prefabs and rule maps.
pub fn find_map_files(directory: &Path) -> Result<Vec<PathBuf>> {
    find_map_files_in_source(&DEFAULT_SOURCE, directory)
}

/// Returns the map at `path`, or the first map of the project or world there: its `start`, or else the first by name.
pub fn first_map(path: &Path) -> Result<PathBuf> {
    if is_world_path(path) {
        return Workspace::default().find_first_map(path);
    }
    find_first_map_in_source(&DEFAULT_SOURCE, path)
}

impl Workspace {
    /// As [`find_maps`], in the workspace's asset source.
    pub fn find_maps(&self, path: &Path) -> Result<Vec<PathBuf>> {
        if is_world_path(path) {
            return self.list_world_maps(path);
        }
        find_maps_in_source(self.assets.source(), path)
    }

    /// As [`first_map`], in the workspace's asset source.
    pub fn find_first_map(&self, path: &Path) -> Result<PathBuf> {
        if is_world_path(path) {
            return self.find_world_start(path);
        }
        find_first_map_in_source(self.assets.source(), path)
    }
}
