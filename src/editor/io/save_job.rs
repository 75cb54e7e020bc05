//! The background part of Save and Save As, which also copies the built-in files that the map needs.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::auto_layer_files::{
    add_auto_layer_document, add_rules_file, is_auto_layer_document, list_unlisted_rule_maps, move_new_files,
};
use super::write::{WriteBatch, WriteError, WriteRequest, WriteResult, encode_content};
use crate::editor::document::DocumentContent;
use crate::editor::edit::references::MovedFiles;
use crate::format;
use crate::map::{HasParts, Map};
use crate::project::overwrite::{FileType, check_overwrite};
use crate::project::{
    AssetCache, Error, Relocation, SCRIPT_EXTENSION, WORLD_EXTENSION, export_mark, files, find_maps, is_builtin,
    read_map,
};

/// Writes `requests`. The one for `map_path` goes to `target`, and built-in tilesets go to their copies beside it.
/// `modified_paths` are the files that have unsaved edits in the editor, and `rule_paths` the rule maps of the map's
/// auto-layers.
pub(super) fn run_save_job(
    requests: Vec<WriteRequest>,
    map_path: &Path,
    target: &Path,
    modified_paths: &[PathBuf],
    rule_paths: Vec<PathBuf>,
    assets: &AssetCache,
) -> Result<WriteResult, WriteError> {
    let mut relocation = Relocation::new(files::parent_directory(target));
    let mut batch = WriteBatch::default();
    let rule_maps = list_unlisted_rule_maps(&requests, rule_paths, map_path, target);
    move_new_files(&requests, map_path, target, &mut relocation);
    for request in requests {
        match request.snapshot.content.clone() {
            DocumentContent::Map(map) if request.path == map_path => {
                let copied_files = list_copied_files(&map, &mut relocation);
                let mut relocated_map = relocation.map(&map).into_owned();
                if target != map_path {
                    check_overwrite(target, FileType::Map)?;
                    export_mark::remove_mark(&mut relocated_map);
                }
                let content = DocumentContent::Map(Arc::new(relocated_map));
                batch.add_relocated_document(request, &content, target.into(), copied_files, assets)?;
            }
            _ if is_auto_layer_document(&request, map_path) => {
                add_auto_layer_document(&mut batch, request, &mut relocation, assets)?
            }
            content if is_builtin(&request.path) => {
                let copy_path = find_copy_path(&request.path, modified_paths, &mut relocation)?;
                batch.add_relocated_document(request, &content, copy_path, MovedFiles::default(), assets)?;
            }
            _ => batch.add_document(request, assets)?,
        }
    }
    // The doors and the world of a built-in map lead to the maps beside it, and its kinds use the scripts there.
    if is_builtin(map_path) {
        relocation.move_file(map_path.into(), target.into());
        for sibling in find_maps(files::parent_directory(map_path))?.into_iter().filter(|sibling| sibling != map_path) {
            let copy_path = relocation.target(&sibling);
            if !copy_path.exists() {
                let content = DocumentContent::Map(Arc::new(relocation.map(&read_map(&sibling, assets)?).into_owned()));
                let bytes = encode_content(&content, &copy_path, None, assets)?.bytes;
                batch.add_file(copy_path, bytes);
            }
        }
        for extension in [WORLD_EXTENSION, SCRIPT_EXTENSION] {
            for path in assets.list_files(files::parent_directory(map_path), extension)?.iter() {
                let copy_path = relocation.target(path);
                if !copy_path.exists() {
                    let bytes = match extension {
                        WORLD_EXTENSION => copy_world(path, map_path, target)?,
                        _ => files::read(path)?.into_owned(),
                    };
                    batch.add_file(copy_path, bytes);
                }
            }
        }
    }
    add_rules_file(&mut batch, rule_maps, target, &mut relocation, assets)?;
    for (path, bytes) in relocation.copies()? {
        batch.add_file(path, bytes);
    }
    batch.write(assets)
}

/// Returns the content of the world at `path`, in which the map at `map_path` has the file name of `target`.
fn copy_world(path: &Path, map_path: &Path, target: &Path) -> Result<Vec<u8>, Error> {
    let mut world = files::parse(path, format::read_world)?;
    for entry in &mut world.maps {
        if files::resolve(files::parent_directory(path), &entry.file_name) == map_path {
            entry.file_name = files::name(target).as_ref().into();
        }
    }
    format::write_world(&world).map_err(|cause| Error::new(path, cause))
}

/// Returns the built-in and moved files that `map` references, each with its new path.
fn list_copied_files(map: &Map, relocation: &mut Relocation) -> MovedFiles {
    let mut copied_files = MovedFiles::default();
    if let Cow::Owned(_) = relocation.map(map) {
        map.clone().visit_paths(|reference| {
            let path = files::resolve(&map.directory, reference);
            if !files::is_anchored(reference) && relocation.target(&path) != path {
                copied_files.insert(path.clone(), relocation.target(&path));
            }
        });
    }
    copied_files
}

/// Returns where the edited built-in file at `path` is saved. A copy there with other edits is not replaced.
fn find_copy_path(path: &Path, modified_paths: &[PathBuf], relocation: &mut Relocation) -> Result<PathBuf, Error> {
    let copy_path = relocation.target(path);
    let has_saved_edits =
        files::read(&copy_path).is_ok_and(|copy| files::read(path).is_ok_and(|original| original != copy));
    if has_saved_edits || modified_paths.contains(&copy_path) {
        return Err(Error::new(&copy_path, "it is another edit of the built-in tileset; save in another directory"));
    }
    Ok(copy_path)
}
