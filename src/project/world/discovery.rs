//! Finds the world of a map, and the maps of a world.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::{WORLD_EXTENSION, WorldLayout, is_world_path};
use crate::project::{AssetCache, Error, PROJECT_FILE, Result, Workspace, files, is_builtin};

/// Returns the `.world` files that may list a map in the absolute `directory`, nearest first: those in it and in its
/// ancestors, and in the direct subdirectories of those of them that are inside a project. Outside a project, only
/// subdirectories named `worlds` are searched.
pub(in crate::project) fn list_nearby_worlds(directory: &Path, assets: &AssetCache) -> Result<Vec<PathBuf>> {
    let project_root = assets.search_ancestors(directory, |ancestor| {
        let is_root =
            assets.is_file(&ancestor.join(PROJECT_FILE))? || !assets.list_files(ancestor, "tiled-project")?.is_empty();
        Ok(is_root.then(|| ancestor.to_owned()))
    })?;
    let mut directories = IndexSet::new();
    for ancestor in directory.ancestors().take_while(|ancestor| is_builtin(ancestor) == is_builtin(directory)) {
        directories.insert(ancestor.to_owned());
        if let Some(root) = &project_root {
            directories.extend(assets.list_files(ancestor, "")?.iter().cloned());
            if root == ancestor {
                break;
            }
        } else if assets.is_directory(&ancestor.join("worlds"))? {
            directories.insert(ancestor.join("worlds"));
        }
    }
    let mut paths = Vec::new();
    for directory in directories {
        paths.extend_from_slice(&assets.list_files(&directory, WORLD_EXTENSION)?);
    }
    Ok(paths)
}

impl Workspace {
    /// Returns the layout of the `.world` file at `path`.
    pub fn open_world(&self, path: &Path) -> Result<Arc<WorldLayout>> {
        let path = self.assets.source().to_absolute(path);
        match self.preferred_worlds.iter().find(|layout| layout.path == path) {
            Some(layout) => Ok(layout.clone()),
            None => self.assets.get_world_layout(&path),
        }
    }

    /// Returns the nearest world that has the map at `map_path`. Unreadable worlds are skipped, so this fails only if
    /// the answer is pending.
    pub fn find_world(&self, map_path: &Path) -> Result<Option<Arc<WorldLayout>>> {
        let map_path = self.assets.source().to_absolute(map_path);
        if let Some(layout) = self.preferred_worlds.iter().find(|layout| layout.find_map(&map_path).is_some()) {
            return Ok(Some(layout.clone()));
        }
        for world_path in self.assets.list_nearby_worlds(files::parent_directory(&map_path))?.iter() {
            match self.open_world(world_path) {
                Ok(layout) if layout.find_map(&map_path).is_some() => return Ok(Some(layout)),
                Err(error) if error.is_pending() => return Err(error),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Returns this workspace with the `.world` files among `paths` preferred by [`Self::find_world`]. Unreadable ones
    /// are skipped.
    pub fn prefer_worlds(&self, paths: &[impl AsRef<Path>]) -> Self {
        let world_paths = paths.iter().map(AsRef::as_ref).filter(|path| is_world_path(path));
        let layouts = world_paths.filter_map(|path| self.open_world(path).ok());
        Self { preferred_worlds: layouts.chain(self.preferred_worlds.iter().cloned()).collect(), ..self.clone() }
    }

    /// Returns the maps of the world at `path` that exist, each once. It is an error if there is none.
    pub(in crate::project) fn list_world_maps(&self, path: &Path) -> Result<Vec<PathBuf>> {
        let layout = self.open_world(path)?;
        let paths: IndexSet<_> = layout.maps().iter().map(|map| &map.path).collect();
        let paths: Vec<_> = paths.into_iter().filter(|path| self.assets.source().is_file(path)).cloned().collect();
        if !paths.is_empty() {
            return Ok(paths);
        }
        let missing_map = layout.maps().first().map(|map| format!("{} is missing", files::display_path(&map.path)));
        let cause = layout.pattern_errors.first().cloned().or(missing_map);
        let suffix = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
        Err(Error::new(path, format!("there are no maps in this world{suffix}")))
    }

    /// Returns the project's `start` if the world at `path` has it, else its first map with a player, else its first.
    pub(in crate::project) fn find_world_start(&self, path: &Path) -> Result<PathBuf> {
        let mut map_paths = self.list_world_maps(path)?;
        let project_file = self.assets.find_project_file(files::parent_directory(&map_paths[0]))?;
        let start_path = project_file.get_start_path().filter(|start_path| map_paths.contains(start_path));
        let has_player = |path: &&PathBuf| self.open(path).is_ok_and(|loaded| loaded.has_player());
        Ok(start_path
            .or_else(|| map_paths.iter().find(has_player).cloned())
            .unwrap_or_else(|| map_paths.swap_remove(0)))
    }
}
