//! Checks `.world` files, and the entry that a map has in its world.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{Checker, Location, Problem, ProblemCode, ProblemReport};
use crate::geometry::IVec2;
use crate::map::{Aside, Map};
use crate::project::{Result, Workspace, compute_pixel_bounds, files, files_below, is_world_path};

/// Returns `path` if it is a world, or the worlds in and below it if it is a directory.
pub fn find_worlds(path: &Path) -> Vec<PathBuf> {
    let mut paths = if path.is_dir() { files_below(path, 0) } else { vec![path.into()] };
    paths.retain(|path| is_world_path(path));
    paths
}

/// Returns the problems of the `.world` file at `path`. Its maps are not checked.
pub fn check_world(workspace: &Workspace, path: &Path) -> Result<ProblemReport> {
    let layout = workspace.open_world(path)?;
    let directory = files::parent_directory(&layout.path);
    let mut problems = Vec::new();
    for cause in &layout.pattern_errors {
        let fix = "Correct it under `patterns`";
        problems.push(Problem::error(ProblemCode::WorldPattern, Location::Map, format!("Invalid {cause}"), fix));
    }
    let mut listed_paths = FxHashSet::default();
    for map in layout.maps() {
        let name = files::reference(directory, &map.path);
        let location = Location::File(map.path.clone());
        if !listed_paths.insert(&map.path) {
            let message = format!("The world has {name} more than once, and play uses the first position only");
            problems.push(Problem::warning(ProblemCode::WorldEntry, location, message, "Remove the other entries"));
        } else if !workspace.assets.source().is_file(&map.path) {
            let message = format!("The world lists {name}, which is missing");
            let fix = "Restore it, or remove it in the world view";
            problems.push(Problem::error(ProblemCode::MissingMap, location, message, fix));
        }
    }
    let empty_map = Map { directory: Aside(directory.into()), ..Map::default() };
    let project = workspace.project(workspace.assets.find_project_file(directory)?, &empty_map)?;
    Ok(ProblemReport::new(problems, &project.rules))
}

impl Checker<'_> {
    /// Reports a size in the world that is not the map's, because play finds neighbours by that size.
    pub(super) fn check_world_entry(&mut self) {
        let Ok(Some(layout)) = self.workspace.find_world(&self.loaded.path) else { return };
        let entry = layout.find_map(&self.loaded.path).and_then(|map| layout.world.maps.get(map.entry_index?));
        let Some(entry) = entry.filter(|entry| entry.size != IVec2::ZERO && !self.loaded.map.infinite) else { return };
        let actual_size = compute_pixel_bounds(&self.loaded.map).size();
        if entry.size != actual_size {
            let message = format!(
                "{} lists this map as {}×{} pixels, and it is {}×{}",
                files::name(&layout.path),
                entry.size.x,
                entry.size.y,
                actual_size.x,
                actual_size.y
            );
            let fix = "Move the map in the world view and back, which updates its size";
            self.add_warning(ProblemCode::WorldEntry, Location::Map, message, fix);
        }
    }
}
