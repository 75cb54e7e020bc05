//! Redirecting references from a missing file to the location where it was found.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::json;

use crate::map::HasParts;
use crate::project::{Project, ProjectFile, files};

/// The new path of each file that has moved.
pub type MovedFiles = FxHashMap<PathBuf, PathBuf>;

fn redirect_reference(directory: &Path, reference: &str, moved_files: &MovedFiles) -> Option<String> {
    moved_files.get(&files::resolve(directory, reference)).map(|new_path| files::reference(directory, new_path))
}

/// Updates the references in a map or tileset whose paths are relative to `directory`.
pub fn redirect_references(owner: &mut impl HasParts, directory: &Path, moved_files: &MovedFiles) {
    owner.visit_paths(|reference| {
        if let Some(new_reference) = redirect_reference(directory, reference, moved_files) {
            *reference = new_reference.into();
        }
    });
}

/// Updates the references in `file`, and names the images of those atlases of `project` whose image has moved.
pub fn redirect_project_references(file: &mut ProjectFile, project: &Project, moved_files: &MovedFiles) {
    let directory = file.directory().to_owned();
    for (name, _, atlas) in &project.sprites.atlases {
        let get_moved_image =
            |image: &Result<PathBuf, crate::project::Error>| moved_files.get(&image.as_ref().err()?.path);
        if atlas.images.iter().any(|image| get_moved_image(image).is_some()) {
            let paths = atlas.images.iter().map_while(|image| get_moved_image(image).or(image.as_ref().ok()));
            let references: Vec<_> = paths.map(|path| files::reference(&directory, path)).collect();
            file.set(&["atlases", name, "images"], Some(json!(references)));
        }
    }
    ProjectFile::change_paths(Arc::make_mut(&mut file.json), |reference| {
        redirect_reference(&directory, reference, moved_files).unwrap_or_else(|| reference.into())
    });
}
