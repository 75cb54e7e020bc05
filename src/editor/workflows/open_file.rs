//! Opening any file as what it is: a map gets a tab, and other files are added to the active map.

use std::path::Path;

use super::atlases::add_atlas;
use super::library::open_stamp;
use super::new_map::ask_new_map;
use super::template_editing::open_template;
use super::tester_runs::{RUN_EXTENSIONS, add_tester_runs};
use super::tilesets::{add_tileset_file, ask_new_tileset};
use crate::editor::Editor;
use crate::editor::dialogs::path::{ASEPRITE_EXTENSIONS, IMAGE_EXTENSIONS, TEMPLATE_EXTENSIONS, has_extension};
use crate::editor::io::open::{open_map, show_opened_map};
use crate::editor::tasks::TaskKind;
use crate::format;
use crate::import::find_importer;
use crate::project::overwrite::FileType;
use crate::project::{AtlasSource, SCRIPT_EXTENSION, files};

/// The extensions that do not tell a file's type.
const AMBIGUOUS_EXTENSIONS: &[&str] = &["json", "xml", "atlas", "txt"];
/// A larger file with such an extension is taken to be a map without being parsed twice.
const MAX_INSPECTED_BYTES: u64 = 4 << 20;

/// Returns the type of a file with an ambiguous extension. It blocks.
fn inspect_file(path: &Path) -> FileType {
    if has_extension(path, ASEPRITE_EXTENSIONS) {
        let is_animation = files::read(path).is_ok_and(|bytes| format::art::is_aseprite_animation(&bytes));
        if is_animation { FileType::Atlas } else { FileType::Image }
    } else if !std::fs::metadata(path).is_ok_and(|metadata| metadata.len() < MAX_INSPECTED_BYTES) {
        FileType::Map
    } else if files::parse(path, format::read_tileset).is_ok() {
        FileType::Tileset
    } else if files::parse(path, format::atlas::read_atlas).is_ok() {
        FileType::Atlas
    } else {
        FileType::Map
    }
}

/// Opens a map or a project, or adds an image, tileset, template, stamp or atlas to the active map.
pub fn open_file(editor: &mut Editor, path: &Path) {
    let path = files::absolute(path);
    if has_extension(&path, AMBIGUOUS_EXTENSIONS)
        || has_extension(&path, ASEPRITE_EXTENSIONS) && editor.active_tab().is_some()
    {
        let kind = TaskKind::Open(path.clone());
        editor.tasks.spawn(
            kind,
            |_| (inspect_file(&path), path),
            |editor, (file_type, path)| open_as(editor, &path, file_type),
        );
    } else if has_extension(&path, &[SCRIPT_EXTENSION]) && editor.active_tab().is_some() {
        super::scripts::open_script(editor, path, None);
    } else if has_extension(&path, RUN_EXTENSIONS) {
        add_tester_runs(editor, path);
    } else if find_importer(&path).is_some() {
        super::import::ask_import(editor, path);
    } else if has_extension(&path, IMAGE_EXTENSIONS) {
        open_as(editor, &path, FileType::Image);
    } else if has_extension(&path, &[format::STAMP_EXTENSION]) {
        open_stamp(editor, &path);
    } else if has_extension(&path, TEMPLATE_EXTENSIONS) {
        open_as(editor, &path, FileType::Template);
    } else {
        let is_tileset = FileType::from_name(&path) == Some(FileType::Tileset);
        open_as(editor, &path, if is_tileset { FileType::Tileset } else { FileType::Map });
    }
}

fn open_as(editor: &mut Editor, path: &Path, file_type: FileType) {
    match (file_type, editor.tabs.active_id()) {
        (FileType::Image | FileType::Tileset, None) => ask_new_map(editor, Some(path.into())),
        (FileType::Image, Some(map_id)) => ask_new_tileset(editor, map_id, Some(path.into())),
        (FileType::Tileset, Some(map_id)) => add_tileset_file(editor, map_id, path.into()),
        (FileType::Template, _) => open_template(editor, path.into()),
        (FileType::Atlas, Some(map_id)) => {
            add_atlas(editor, map_id, AtlasSource { file: path.into(), ..AtlasSource::default() })
        }
        _ => open_map(editor, path, show_opened_map),
    }
}
