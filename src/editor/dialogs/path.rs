//! A dialog that asks for a path.

use std::path::{Path, PathBuf};

use super::Dialog;
use super::question::{AnswerId, ask_question};
use crate::editor::Editor;
use crate::editor::document::next_sequence_number;
use crate::editor::tasks::TaskKind;
use crate::project::files;

pub const IMAGE_EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "gif", "bmp", "webp", "svg", "aseprite", "ase"];
pub const ASEPRITE_EXTENSIONS: &[&str] = &["aseprite", "ase"];
/// The files that tiles can come from: images and tilesets.
pub const TILE_SOURCE_EXTENSIONS: &[&str] =
    &["png", "tsx", "tsj", "jpg", "jpeg", "gif", "bmp", "webp", "svg", "aseprite", "ase"];
pub const MAP_EXTENSIONS: &[&str] = &["tmx", "tmj", "json", "xml"];
/// The files that File › Open lists.
pub const OPENABLE_EXTENSIONS: &[&str] = &["tmx", "tmj", "json", "xml", "world", "ldtk"];
pub const TILESET_EXTENSIONS: &[&str] = &["tsx", "tsj", "json"];
pub const TEMPLATE_EXTENSIONS: &[&str] = &["tx", "tj"];

/// What a path is for.
#[derive(Clone, Debug, PartialEq)]
pub enum PathPurpose {
    /// A file that exists.
    Open,
    /// A file to write. Replacing one needs confirmation, unless it is `own_file`.
    Save { own_file: Option<PathBuf> },
    /// Any file or directory, for a field of a form.
    Any,
}

/// Where the cursor goes after the path text was replaced.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CursorRequest {
    SelectAll,
    MoveToEnd,
}

type PathCallback = Box<dyn FnOnce(&mut Editor, PathBuf)>;

pub struct PathDialog {
    pub title: String,
    pub purpose: PathPurpose,
    /// The extensions to list. For saving, the first is appended to a name that has none of them.
    pub extensions: &'static [&'static str],
    /// The path as typed.
    pub text: String,
    /// The directory that a relative `text` starts from.
    pub directory: PathBuf,
    /// Why the last attempt to accept it failed.
    pub error: Option<String>,
    /// Taken by the window when it shows the path field.
    pub cursor_request: Option<CursorRequest>,
    /// Identifies the dialog for the results of its tasks.
    id: u64,
    on_accept: PathCallback,
}

/// Returns whether the extension of `path` is one of `extensions`, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.contains(&files::extension(path).as_str())
}

/// Resolves a typed or pasted path, which may be quoted, start with `~`, or be relative to `directory`.
pub fn resolve_typed_path(text: &str, directory: &Path) -> PathBuf {
    let text = text.trim().trim_matches('"');
    let home_path = Path::new(text).strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    files::absolute(&home_path.unwrap_or_else(|| directory.join(text)))
}

/// Opens a path dialog at `initial_path`, which is a directory or a suggested file. The dialog opens at once, so
/// that it receives the next keys, and a task then corrects the path: for saving, to a name that is not in use.
pub fn ask_path(
    editor: &mut Editor,
    title: &str,
    purpose: PathPurpose,
    extensions: &'static [&'static str],
    initial_path: &Path,
    on_accept: impl FnOnce(&mut Editor, PathBuf) + 'static,
) {
    let is_directory = purpose == PathPurpose::Open && !has_extension(initial_path, extensions);
    let path = if is_directory { initial_path.join("") } else { initial_path.into() };
    let needs_free_name = matches!(&purpose, PathPurpose::Save { own_file } if own_file.as_ref() != Some(&path));
    let id = next_sequence_number();
    let initial_text = path.to_string_lossy().into_owned();
    editor.dialogs.push(Dialog::Path(PathDialog {
        title: title.into(),
        purpose,
        extensions,
        text: initial_text.clone(),
        directory: if is_directory { initial_path } else { files::parent_directory(initial_path) }.into(),
        error: None,
        cursor_request: None,
        id,
        on_accept: Box::new(on_accept),
    }));
    let initial_path = initial_path.to_owned();
    let inspect_path = move |_: &_| {
        let directory = initial_path.ancestors().find(|ancestor| ancestor.is_dir()).unwrap_or(&initial_path);
        let path = if needs_free_name {
            files::free_name(&directory.join(&*files::name(&initial_path)), |path| !path.exists())
        } else if directory == initial_path || is_directory && !initial_path.exists() {
            directory.join("")
        } else {
            initial_path.clone()
        };
        (directory.to_owned(), path)
    };
    editor.tasks.spawn(TaskKind::InspectPath, inspect_path, move |editor, (directory, path)| {
        let Some(dialog) = find_top_dialog(editor, id) else { return };
        dialog.directory = directory;
        if dialog.text == initial_text && path.to_string_lossy() != initial_text {
            dialog.text = path.to_string_lossy().into();
            dialog.cursor_request = Some(CursorRequest::SelectAll);
        }
    });
}

/// Returns the top dialog, if it is the path dialog `id`.
fn find_top_dialog(editor: &mut Editor, id: u64) -> Option<&mut PathDialog> {
    match editor.dialogs.last_mut() {
        Some(Dialog::Path(dialog)) if dialog.id == id => Some(dialog),
        _ => None,
    }
}

/// What an accepted path refers to.
#[derive(Clone, Copy, PartialEq)]
enum PathStatus {
    Directory,
    File,
    Missing,
}

/// Returns the status of `path`, with `default_extension` appended unless it is a directory. It blocks.
fn inspect_accepted_path(mut path: PathBuf, default_extension: Option<&str>) -> (PathBuf, PathStatus) {
    if path.is_dir() {
        return (path, PathStatus::Directory);
    }
    if let Some(extension) = default_extension {
        path.add_extension(extension);
    }
    let status = if path.exists() { PathStatus::File } else { PathStatus::Missing };
    (path, status)
}

impl PathDialog {
    /// The dialog stays open while a task inspects the path. Cancelling it meanwhile discards the result.
    pub(super) fn accept_input(self, editor: &mut Editor) {
        let path = resolve_typed_path(&self.text, &self.directory);
        if self.purpose == PathPurpose::Any {
            (self.on_accept)(editor, path);
            return;
        }
        let needs_extension = self.purpose != PathPurpose::Open && !has_extension(&path, self.extensions);
        let default_extension = self.extensions.first().copied().filter(|_| needs_extension);
        let id = self.id;
        let accepted_text = self.text.clone();
        editor.dialogs.push(Dialog::Path(self));
        let inspect_path = move |_: &_| inspect_accepted_path(path, default_extension);
        editor.tasks.spawn(TaskKind::InspectPath, inspect_path, move |editor, (path, status)| {
            let Some(dialog) = find_top_dialog(editor, id) else { return };
            if status == PathStatus::Directory {
                if dialog.text == accepted_text {
                    dialog.text = path.join("").to_string_lossy().into();
                    dialog.cursor_request = Some(CursorRequest::MoveToEnd);
                }
                dialog.directory = path;
                dialog.error = None;
            } else if status == PathStatus::Missing && dialog.purpose == PathPurpose::Open {
                dialog.error = Some(format!("{}: no such file", files::display_path(&path)));
            } else if let Some(Dialog::Path(dialog)) = editor.dialogs.pop() {
                dialog.confirm_path(editor, path, status);
                editor.store.commit_transaction();
            }
        });
    }

    /// Passes `path` on, after asking if that would replace another file.
    fn confirm_path(self, editor: &mut Editor, path: PathBuf, status: PathStatus) {
        if let PathPurpose::Save { own_file } = &self.purpose
            && status == PathStatus::File
            && own_file.as_ref() != Some(&path)
        {
            let text = format!("{} exists already.", files::display_path(&path));
            ask_question(editor, "Replace the file?", text, &[AnswerId::Replace], |editor, _| {
                (self.on_accept)(editor, path)
            });
        } else {
            (self.on_accept)(editor, path);
        }
    }
}
