//! The part of Save that writes the files of auto-layers, and lists their rule maps in a rules file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::write::{WriteBatch, WriteRequest, encode_content};
use crate::auto_layer::take_unsaved_image;
use crate::automap::{AUTO_LAYER_CLASS, RULES_FILE, RuleMap, find_rules_file, list_rule_maps, load_rules};
use crate::editor::document::{DocumentContent, RULE_MAP_DIRECTORY};
use crate::editor::edit::references::MovedFiles;
use crate::format;
use crate::map::{HasParts, Map};
use crate::project::{AssetCache, Error, Relocation, files, is_builtin, read_map};

fn is_auto_layer(request: &WriteRequest) -> bool {
    request.snapshot.content.as_map().is_some_and(|map| map.class == AUTO_LAYER_CLASS)
}

/// Returns whether `request` is for a file of an auto-layer of the map at `map_path` that has never been written.
fn is_new_file(request: &WriteRequest, map_path: &Path) -> bool {
    let rules_directory = files::parent_directory(map_path).join(RULE_MAP_DIRECTORY);
    request.file_version.is_none() && files::parent_directory(&request.path) == rules_directory
}

/// Makes the new files among `requests` move with the map at `map_path` to the directory of `target`.
pub(super) fn move_new_files(requests: &[WriteRequest], map_path: &Path, target: &Path, relocation: &mut Relocation) {
    if files::parent_directory(map_path) == files::parent_directory(target) {
        return;
    }
    let new_files = requests.iter().filter(|request| is_new_file(request, map_path));
    let paths = Vec::from_iter(new_files.map(|request| &request.path));
    let get_new_path = |directory: &Path, path: &Path| directory.join(&*files::name(path));
    let directory = files::free_name(&target.with_file_name(RULE_MAP_DIRECTORY), |directory| {
        let mut new_paths = paths.iter().map(|path| get_new_path(directory, path));
        new_paths.all(|path| !path.exists() && !path.with_extension("png").exists())
    });
    for path in paths {
        relocation.move_file(path.clone(), get_new_path(&directory, path));
    }
}

/// Returns whether [`add_auto_layer_document`] has to write `request`, which is not the saved map itself.
pub(super) fn is_auto_layer_document(request: &WriteRequest, map_path: &Path) -> bool {
    let has_unsaved_image = |tileset: &Arc<crate::map::Tileset>| {
        tileset.image.as_ref().is_some_and(|image| image.embedded.is_some() && !image.source.is_empty())
    };
    is_auto_layer(request)
        || is_new_file(request, map_path)
        || request.snapshot.content.as_tileset().is_some_and(has_unsaved_image)
}

/// Returns `rule_map` with its references as it needs them at `path`, and the files among them that have moved.
fn relocate_rule_map(rule_map: &Map, path: &Path, relocation: &mut Relocation) -> (DocumentContent, MovedFiles) {
    let mut relocated_map = rule_map.clone();
    let mut moved_files = MovedFiles::default();
    relocated_map.visit_paths(|reference| {
        if !files::is_anchored(reference) {
            let old_path = files::resolve(&rule_map.directory, reference);
            let new_path = relocation.target(&old_path);
            *reference = files::reference(files::parent_directory(path), &new_path).into();
            if new_path != old_path {
                moved_files.insert(old_path, new_path);
            }
        }
    });
    (DocumentContent::Map(Arc::new(relocated_map)), moved_files)
}

/// Adds a rule map, or a tileset with its generated image, to `batch`.
pub(super) fn add_auto_layer_document(
    batch: &mut WriteBatch,
    request: WriteRequest,
    relocation: &mut Relocation,
    assets: &AssetCache,
) -> Result<(), Error> {
    let mut content = request.snapshot.content.clone();
    let mut moved_files = MovedFiles::default();
    if is_builtin(&request.path) && request.file_version.is_some() {
        // A copy of a built-in rule map may have edits of its own.
        let free_path = files::free_name(&relocation.target(&request.path), |path| !path.exists());
        relocation.move_file(request.path.clone(), free_path);
    }
    let path = relocation.target(&request.path);
    match &mut content {
        DocumentContent::Map(rule_map) => (content, moved_files) = relocate_rule_map(rule_map, &path, relocation),
        DocumentContent::Tileset(tileset) => {
            // After the first save the image is the designer's to change.
            let image = take_unsaved_image(Arc::make_mut(tileset), &path);
            if let Some((image_path, bytes)) = image.filter(|(image_path, _)| !image_path.exists()) {
                batch.add_file(image_path, bytes.to_vec());
            }
        }
        _ => {}
    }
    batch.add_relocated_document(request, &content, path, moved_files, assets)
}

/// Returns the rule maps that a save has to list: the new ones, and those in `used_paths` if the map changes directory.
pub(super) fn list_unlisted_rule_maps(
    requests: &[WriteRequest],
    used_paths: Vec<PathBuf>,
    map_path: &Path,
    target: &Path,
) -> Vec<(PathBuf, Option<Arc<Map>>)> {
    let is_moving = files::parent_directory(map_path) != files::parent_directory(target);
    let mut rule_maps = Vec::from_iter(used_paths.into_iter().filter(|_| is_moving).map(|path| (path, None)));
    for request in requests.iter().filter(|request| is_auto_layer(request)) {
        let content = request.snapshot.content.as_map().cloned();
        match rule_maps.iter_mut().find(|(path, _)| *path == request.path) {
            Some(entry) => entry.1 = content,
            None if request.file_version.is_none() => rule_maps.push((request.path.clone(), content)),
            None => {}
        }
    }
    rule_maps
}

/// Returns `bytes`, the content of a rules file, with `lines` appended in its own line ending.
fn append_lines(path: &Path, bytes: &[u8], lines: &[String]) -> Result<Vec<u8>, Error> {
    let text = format::decode_text(bytes).map_err(|cause| Error::new(path, cause))?;
    let line_ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    // UTF-16 cannot be continued in UTF-8, so it is converted.
    let mut result = if bytes.contains(&0) { text.as_bytes() } else { bytes }.to_vec();
    if !text.is_empty() && !text.ends_with('\n') {
        result.extend(line_ending.bytes());
    }
    // A file name filter lasts to the end of the file.
    let last_filter = text.lines().map(str::trim).rfind(|line| line.starts_with('['));
    let filter_reset = last_filter.filter(|filter| *filter != "[*]").map(|_| "[*]");
    for line in filter_reset.into_iter().chain(lines.iter().map(String::as_str)) {
        result.extend(line.bytes().chain(line_ending.bytes()));
    }
    Ok(result)
}

/// Lists `rule_maps` in the rules file that governs the map saved at `target`, and copies those that are built in. The
/// content of each is given if `batch` writes it.
pub(super) fn add_rules_file(
    batch: &mut WriteBatch,
    rule_maps: Vec<(PathBuf, Option<Arc<Map>>)>,
    target: &Path,
    relocation: &mut Relocation,
    assets: &AssetCache,
) -> Result<(), Error> {
    let Some((first_path, _)) = rule_maps.first() else { return Ok(()) };
    let assets = &assets.without(&assets.find_stale_paths());
    // A new rule map that is saved from its own tab belongs to the levels in the directory above.
    let is_own_tab = first_path == target && files::parent_directory(target).ends_with(RULE_MAP_DIRECTORY);
    let directory = files::parent_directory(if is_own_tab { files::parent_directory(target) } else { target });
    let governing_path = find_rules_file(directory, assets)?;
    let listed_paths = governing_path.as_ref().and_then(|path| list_rule_maps(path, target, assets).ok());
    let listed_rules = governing_path.as_ref().and_then(|path| load_rules(path, target, assets).ok());
    let list_path = governing_path.clone().filter(|path| files::extension(path) == "txt");
    let list_path = list_path.unwrap_or_else(|| directory.join(RULES_FILE));
    let get_reference = |path: &Path| files::reference(files::parent_directory(&list_path), path);

    let mut lines = Vec::new();
    for (old_path, content) in rule_maps {
        let path = relocation.target(&old_path);
        let is_copied = content.is_none() && is_builtin(&old_path) && !path.exists();
        let rule_map = match content {
            Some(rule_map) => rule_map,
            None => Arc::new(read_map(&old_path, assets)?),
        };
        if is_copied {
            let (copy, _) = relocate_rule_map(&rule_map, &path, relocation);
            batch.add_file(path.clone(), encode_content(&copy, &path, None, assets)?.bytes);
        }
        if listed_paths.as_ref().is_some_and(|paths| paths.contains(&path)) {
            continue;
        }
        // Rules that write the layers of other levels' rules would clear those, so they apply to this level only.
        let compiled = RuleMap::compile(&old_path, rule_map, assets).ok();
        let mut used_layers =
            listed_rules.iter().flat_map(|rules| &rules.rule_maps).flat_map(|other| other.output_layers());
        if used_layers
            .any(|name| compiled.as_ref().is_some_and(|compiled| compiled.output_layers().any(|other| other == name)))
        {
            lines.extend([format!("[{}]", files::name(target)), get_reference(&path), "[*]".into()]);
        } else {
            lines.push(get_reference(&path));
        }
    }
    if lines.is_empty() {
        return Ok(());
    }
    // A new rules file overrides the project's single rule map, and so has to list it.
    lines.splice(..0, governing_path.filter(|path| *path != list_path).map(|path| get_reference(&path)));
    let old_bytes = if list_path.exists() { files::read(&list_path)? } else { Default::default() };
    batch.add_file(list_path.clone(), append_lines(&list_path, &old_bytes, &lines)?);
    Ok(())
}
