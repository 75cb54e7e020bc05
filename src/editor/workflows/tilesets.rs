//! Adding tilesets and images to a map, and moving a tileset to a file of its own.

use std::path::PathBuf;
use std::sync::Arc;

use super::shared::{
    ask_open_path, create_grid_fields, get_grid, load_document, load_in_background, write_new_document,
};
use crate::editor::Editor;
use crate::editor::commands::tilesets::{add_tileset, edit_tileset};
use crate::editor::control::gestures::{choose_tool, commit_transaction};
use crate::editor::control::navigation::get_default_directory;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField};
use crate::editor::dialogs::path::{
    IMAGE_EXTENSIONS, PathPurpose, TILE_SOURCE_EXTENSIONS, TILESET_EXTENSIONS, ask_path, has_extension,
};
use crate::editor::document::{DocumentContent, DocumentId, DocumentKind, EditKind};
use crate::editor::edit::tilesets::{add_tile_image, create_collection, create_sheet_tileset, set_tileset_file};
use crate::editor::ids::ToolId;
use crate::editor::io::load::get_current_workspace;
use crate::editor::io::refresh::update_watched_files;
use crate::editor::panels::WindowKind;
use crate::editor::tab::TabMut;
use crate::editor::tasks::TaskKind;
use crate::format::atlas::Grid;
use crate::geometry::IVec2;
use crate::map::{Content, FORMAT_VERSION, Image, Tileset};
use crate::project::{Error, files};

/// Asks how to make a tileset for the tab `map_id`, with `image_path` preselected.
pub fn ask_new_tileset(editor: &mut Editor, map_id: DocumentId, image_path: Option<PathBuf>) {
    let Some(tab) = editor.get_tab(map_id) else { return };
    let image_help =
        "An image, or a tileset file from Tiled. Leave it empty for a collection, whose tiles each have an image.";
    let mut fields = vec![
        FormField::new_file(FieldId::Image, &image_path.unwrap_or_default(), TILE_SOURCE_EXTENSIONS)
            .with_help(image_help),
    ];
    fields.extend(create_grid_fields(Grid { size: tab.map().tile_size, margin: 0, spacing: 0 }));
    fields.push(
        FormField::new_flag(FieldId::Embed, true)
            .with_help("Otherwise it gets a file of its own, which other maps can share."),
    );
    let form = FormDialog::new("New Tileset", "Create", fields, move |editor, form| {
        let Some(directory) = editor.get_tab(map_id).map(|tab| tab.map().directory.0.clone()) else { return Ok(()) };
        let is_embedded = form.get(FieldId::Embed);
        match form.get_path(FieldId::Image) {
            None => add_new_tileset(editor, map_id, create_collection(&directory), is_embedded),
            Some(path) if has_extension(&path, TILESET_EXTENSIONS) => add_tileset_file(editor, map_id, path),
            Some(path) => {
                let workspace = editor.store.workspace().clone();
                let grid = get_grid(form);
                let create = move || -> Result<_, Error> {
                    let image_size = get_current_workspace(&workspace).assets.picture(&path, None)?.size;
                    create_sheet_tileset(&path, image_size, &directory, grid)
                };
                form.submit_in_background(editor, TaskKind::LoadFile, create, move |editor, tileset| {
                    add_new_tileset(editor, map_id, tileset, is_embedded)
                });
            }
        }
        Ok(())
    });
    form.with_directory(get_default_directory(editor)).open(editor);
}

fn add_new_tileset(editor: &mut Editor, map_id: DocumentId, tileset: Tileset, is_embedded: bool) {
    let Some(mut tab) = editor.get_tab_mut(map_id) else { return };
    let is_collection = tileset.image.is_none();
    add_tileset(&mut tab, &Arc::new(tileset), None);
    let slot_index = tab.view.tool_options.tileset_index;
    commit_transaction(editor);
    update_watched_files(editor);
    choose_tool(editor, ToolId::Stamp);
    if is_collection {
        editor.panels.open_window(WindowKind::TilesetEditor);
    }
    if !is_embedded {
        ask_extract_tileset(editor, map_id, slot_index);
    }
}

/// Adds the tileset file at `path` to the tab `map_id`.
pub fn add_tileset_file(editor: &mut Editor, map_id: DocumentId, path: PathBuf) {
    load_document(editor, DocumentKind::Tileset, path.clone(), move |editor, _, content| {
        if let Some((mut tab, tileset)) = editor.get_tab_mut(map_id).zip(content.as_tileset()) {
            add_tileset(&mut tab, tileset, Some(&path));
            choose_tool(editor, ToolId::Stamp);
        }
    });
}

/// Asks for a path, writes the tileset at `slot_index` there, and makes the map refer to that file.
pub fn ask_extract_tileset(editor: &mut Editor, map_id: DocumentId, slot_index: usize) {
    let Some(slot) = editor.get_tab(map_id).and_then(|tab| tab.map().tilesets.get(slot_index)) else { return };
    let first_gid = slot.first_gid;
    let mut tileset = Tileset::clone(&slot.tileset);
    if tileset.version.is_empty() {
        tileset.version = FORMAT_VERSION.into();
    }
    let old_id = editor.store.find_tileset_id(map_id, slot_index);
    let directory = tileset.directory.0.clone();
    let initial_path = get_default_directory(editor).join(format!("{}.tsx", files::safe_name(&tileset.name)));
    ask_path(
        editor,
        "Save Tileset As",
        PathPurpose::Save { own_file: None },
        TILESET_EXTENSIONS,
        &initial_path,
        move |editor, path| {
            let into_content = |tileset| DocumentContent::Tileset(Arc::new(tileset));
            write_new_document(editor, (tileset, directory), into_content, path.clone(), move |editor| {
                load_document(editor, DocumentKind::Tileset, path.clone(), move |editor, new_id, content| {
                    let Some((mut tab, tileset)) = editor.get_tab_mut(map_id).zip(content.as_tileset()) else { return };
                    tab.edit_map(EditKind::ExtractTileset, |map| {
                        set_tileset_file(map, first_gid, &path, tileset.clone())
                    });
                    // The edits are in the new file now, so the old one is not saved with this map any more.
                    if let Some(old_id) = old_id.filter(|old_id| *old_id != new_id) {
                        commit_transaction(editor);
                        editor.store.release_dependency(map_id, old_id);
                    }
                });
            });
        },
    );
}

/// Asks for an image, and passes its path and size to `on_loaded` in the active tab.
fn ask_image(editor: &mut Editor, title: &str, on_loaded: impl FnOnce(&mut TabMut, PathBuf, IVec2) + 'static) {
    let Some(map_id) = editor.tabs.active_id() else { return };
    ask_open_path(editor, title, IMAGE_EXTENSIONS, move |editor, path| {
        load_in_background(
            editor,
            |assets| Ok((assets.picture(&path, None)?.size, path)),
            move |editor, (size, path)| {
                if let Some(mut tab) = editor.get_tab_mut(map_id) {
                    on_loaded(&mut tab, path, size);
                }
            },
        );
    });
}

/// Asks for the image of the current image layer.
pub fn ask_layer_image(editor: &mut Editor) {
    let Some(key) = editor.active_tab().and_then(|tab| tab.view.layer) else { return };
    ask_image(editor, "Choose an Image", move |tab, path, size| {
        tab.edit_map(EditKind::EditLayer, |map| {
            let image = Image::new(&files::reference(&map.directory, &path), size);
            if let Some(Content::Image(content)) = map.layer_mut(key).map(|layer| &mut layer.content) {
                content.image = Some(image);
            }
        });
    });
}

/// Asks for an image to add to the collection in the palette.
pub fn ask_tile_image(editor: &mut Editor) {
    let Some(slot_index) = editor.active_tab().map(|tab| tab.view.tool_options.tileset_index) else { return };
    ask_image(editor, "Add a Tile", move |tab, path, size| {
        edit_tileset(tab, slot_index, |tileset| add_tile_image(tileset, &path, size))
    });
}
