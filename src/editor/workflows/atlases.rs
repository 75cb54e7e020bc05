//! Adding a sprite atlas to the project.

use std::path::PathBuf;

use super::shared::{create_grid_fields, get_grid, load_in_background};
use crate::editor::Editor;
use crate::editor::control::gestures::choose_tool;
use crate::editor::control::navigation::get_default_directory;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField};
use crate::editor::dialogs::path::{ASEPRITE_EXTENSIONS, IMAGE_EXTENSIONS, PathPurpose, ask_path, has_extension};
use crate::editor::document::{DocumentId, EditKind};
use crate::editor::edit::kinds;
use crate::editor::ids::ToolId;
use crate::editor::panels::WindowKind;
use crate::format::atlas::Grid;
use crate::format_count;
use crate::project::{AssetCache, AtlasSource, LoadedAtlas, files, is_builtin, load_atlas};

const ATLAS_EXTENSIONS: &[&str] =
    &["json", "xml", "atlas", "txt", "png", "jpg", "jpeg", "gif", "bmp", "webp", "svg", "aseprite", "ase"];

/// Asks for an atlas file or a plain image, starting beside the images of the active map.
pub fn ask_add_atlas(editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let map_id = tab.id();
    let mut image_paths =
        AssetCache::images_of(tab.map()).into_iter().map(|(directory, image)| files::resolve(directory, &image.source));
    let image_path = image_paths.find(|path| !is_builtin(path));
    let directory =
        image_path.map_or_else(|| get_default_directory(editor), |path| files::parent_directory(&path).into());
    ask_path(editor, "Add Atlas", PathPurpose::Open, ATLAS_EXTENSIONS, &directory, move |editor, file| {
        if has_extension(&file, IMAGE_EXTENSIONS) && !has_extension(&file, ASEPRITE_EXTENSIONS) {
            ask_frame_grid(editor, map_id, file);
        } else {
            add_atlas(editor, map_id, AtlasSource { file, ..AtlasSource::default() });
        }
    });
}

fn ask_frame_grid(editor: &mut Editor, map_id: DocumentId, image_path: PathBuf) {
    let Some(tab) = editor.get_tab(map_id) else { return };
    let mut fields = vec![FormField::new_file(FieldId::Image, &image_path, IMAGE_EXTENSIONS)];
    fields.extend(create_grid_fields(Grid { size: tab.map().tile_size, margin: 0, spacing: 0 }));
    let form = FormDialog::new("Cut the Image into Frames", "Add", fields, move |editor, form| {
        let file = form.get_path(FieldId::Image).ok_or("Choose an image.")?;
        add_atlas(editor, map_id, AtlasSource { file, grid: Some(get_grid(form)), ..AtlasSource::default() });
        Ok(())
    });
    form.with_directory(files::parent_directory(&image_path).into()).open(editor);
}

/// Adds an atlas to the project of the tab `map_id`, after asking for each of its images that is not found.
pub fn add_atlas(editor: &mut Editor, map_id: DocumentId, source: AtlasSource) {
    load_in_background(
        editor,
        |assets| Ok((load_atlas(&source, assets)?, source)),
        move |editor, (atlas, source)| match atlas.images.iter().position(Result::is_err) {
            Some(page_index) => ask_atlas_image(editor, map_id, source, atlas, page_index),
            None => insert_atlas(editor, map_id, &source, &atlas),
        },
    );
}

fn ask_atlas_image(
    editor: &mut Editor,
    map_id: DocumentId,
    mut source: AtlasSource,
    atlas: LoadedAtlas,
    page_index: usize,
) {
    let title = format!("Where is the image of {}?", files::name(&source.file));
    let directory = files::parent_directory(&source.file).to_owned();
    ask_path(editor, &title, PathPurpose::Open, IMAGE_EXTENSIONS, &directory, move |editor, image_path| {
        source.images = atlas.images.into_iter().take(page_index).flatten().chain([image_path]).collect();
        add_atlas(editor, map_id, source);
    });
}

fn insert_atlas(editor: &mut Editor, map_id: DocumentId, source: &AtlasSource, atlas: &LoadedAtlas) {
    let Some(mut tab) = editor.get_tab_mut(map_id) else { return };
    let project = tab.project().clone();
    let name = tab.edit_project(EditKind::EditProject, |file| kinds::add_atlas(file, &project, source, &atlas.atlas));
    tab.set_pending_subject(name.to_string());
    let frame_count = format_count(atlas.atlas.frames.len(), "frame");
    tab.notifications.show_info(format!("Added {frame_count} from {name}. Click one to give it to the kind."));
    tab.view.tool_options.atlas = Some(name);
    choose_tool(editor, ToolId::Place);
    editor.panels.open_window(WindowKind::KindEditor);
}
