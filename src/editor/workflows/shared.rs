//! Form fields and background steps that several workflows use.

use std::path::{Path, PathBuf};

use crate::editor::Editor;
use crate::editor::control::gestures::commit_transaction;
use crate::editor::control::navigation::get_default_directory;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField};
use crate::editor::dialogs::path::{PathPurpose, ask_path, has_extension};
use crate::editor::document::{DocumentContent, DocumentId, DocumentKind};
use crate::editor::io::load::{get_current_workspace, load_single_file};
use crate::editor::io::refresh::{refresh_files, update_watched_files};
use crate::editor::io::write::{WriteBatch, WriteError, encode_content};
use crate::editor::tasks::{TaskKind, run_exclusively};
use crate::format::atlas::Grid;
use crate::format::limits;
use crate::geometry::IVec2;
use crate::map::{HasParts, Syntax};
use crate::project::overwrite::{FileType, check_overwrite};
use crate::project::{AssetCache, Error, Relocation, files};

/// The largest margin or spacing that a form accepts, in pixels.
const MAX_GAP: i32 = 1024;

/// Returns the fields for a map's size.
pub(super) fn create_size_fields(size: IVec2) -> Vec<FormField> {
    let create_field =
        |id, cell_count| FormField::new_number(id, cell_count, 1, limits::SIDE_CELLS).with_help("In tiles.");
    vec![create_field(FieldId::Width, size.x), create_field(FieldId::Height, size.y)]
}

/// Returns the fields that say how an image is cut.
pub(super) fn create_grid_fields(Grid { size, margin, spacing }: Grid) -> Vec<FormField> {
    vec![
        FormField::new_number(FieldId::TileWidth, size.x, 1, limits::IMAGE_SIDE),
        FormField::new_number(FieldId::TileHeight, size.y, 1, limits::IMAGE_SIDE),
        FormField::new_number(FieldId::Margin, margin, 0, MAX_GAP).with_help("Pixels around all tiles of the image."),
        FormField::new_number(FieldId::Spacing, spacing, 0, MAX_GAP)
            .with_help("Pixels between the tiles of the image."),
    ]
}

/// Returns the values of the fields from [`create_grid_fields`].
pub(super) fn get_grid(form: &FormDialog) -> Grid {
    Grid {
        size: form.get_size(FieldId::TileWidth, FieldId::TileHeight),
        margin: form.get(FieldId::Margin),
        spacing: form.get(FieldId::Spacing),
    }
}

/// Asks for an existing file, starting in the default directory.
pub fn ask_open_path(
    editor: &mut Editor,
    title: &str,
    extensions: &'static [&'static str],
    on_accept: impl FnOnce(&mut Editor, PathBuf) + 'static,
) {
    ask_path(editor, title, PathPurpose::Open, extensions, &get_default_directory(editor), on_accept);
}

/// Runs `load` on a background thread with up-to-date assets, and then `on_loaded` as one transaction. An error is shown.
pub(super) fn load_in_background<T: Send + 'static>(
    editor: &mut Editor,
    load: impl FnOnce(&AssetCache) -> Result<T, Error> + Send + 'static,
    on_loaded: impl FnOnce(&mut Editor, T) + 'static,
) {
    let workspace = editor.store.workspace().clone();
    editor.tasks.spawn(
        TaskKind::LoadFile,
        move |_| load(&get_current_workspace(&workspace).assets),
        |editor, result| {
            if let Some(value) = editor.notifications.report(result) {
                on_loaded(editor, value);
                commit_transaction(editor);
                update_watched_files(editor);
            }
        },
    );
}

/// Gives the tileset or template at `path` a document, and passes that to `on_loaded` unless the file is unreadable.
pub(super) fn load_document(
    editor: &mut Editor,
    kind: DocumentKind,
    path: PathBuf,
    on_loaded: impl FnOnce(&mut Editor, DocumentId, DocumentContent) + 'static,
) {
    let load = move |assets: &AssetCache| {
        let file = load_single_file(assets, kind, &path);
        if let DocumentContent::Tileset(tileset) = file.content.clone()? {
            assets.art(&tileset);
        }
        Ok(file)
    };
    load_in_background(editor, load, |editor, file| {
        let id = editor.store.insert_files([file.clone()])[0];
        // An existing document may predate the file that was just read.
        if editor.store.get_document(id).is_some_and(|document| document.file_version() != file.file_version) {
            editor.store.reload_files(vec![(id, file)]);
        }
        if let Some(content) = editor.store.get_document(id).map(|document| document.current().content.clone()) {
            on_loaded(editor, id, content);
        }
    });
}

/// Writes a tileset or template, whose paths are relative to `directory`, to a file of its own at `path`.
pub(super) fn write_new_document<T: HasParts + Send + 'static>(
    editor: &mut Editor,
    (mut value, directory): (T, PathBuf),
    into_content: fn(T) -> DocumentContent,
    path: PathBuf,
    on_written: impl FnOnce(&mut Editor) + 'static,
) {
    let assets = editor.store.workspace().assets.clone();
    let write = move |_: &_| -> Result<_, WriteError> {
        let mut relocation = Relocation::new(files::parent_directory(&path));
        value.visit_paths(|reference| *reference = relocation.reference(&directory, reference).into());
        let content = into_content(value);
        check_overwrite(
            &path,
            if content.kind() == DocumentKind::Tileset { FileType::Tileset } else { FileType::Template },
        )?;
        let mut batch = WriteBatch::default();
        batch.add_file(path.clone(), encode_content(&content, &path, Some(get_syntax(&path)), &assets)?.bytes);
        for (copy_path, bytes) in relocation.copies()? {
            batch.add_file(copy_path, bytes);
        }
        batch.write(&assets)
    };
    run_exclusively(editor, |editor| {
        editor.tasks.spawn(TaskKind::WriteFile, write, |editor, result| {
            if editor.notifications.report(result.map_err(|error| format!("Not saved. {error}"))).is_some() {
                refresh_files(editor, on_written);
            }
        });
    });
}

/// Returns the syntax of a tileset or template by its extension.
fn get_syntax(path: &Path) -> Syntax {
    if has_extension(path, &["tsj", "tj", "json"]) { Syntax::Json } else { Syntax::Xml }
}
