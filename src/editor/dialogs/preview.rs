//! A dialog that lists what an edit of many files will change.

use std::sync::Arc;

use super::Dialog;
use crate::editor::Editor;
use crate::geometry::IRect;
use crate::project::Picture;

/// The changes in one file.
pub struct FilePreview {
    /// The path relative to the project's root.
    pub name: String,
    pub lines: Vec<String>,
    /// Whether the file is edited. Only a dialog with `allows_exclusion` changes it.
    pub is_included: bool,
}

/// The pixels of a tile.
#[derive(Clone)]
pub struct TileImage {
    pub picture: Arc<Picture>,
    pub area: IRect,
}

type AcceptCallback = Box<dyn FnOnce(&mut Editor, &[FilePreview])>;

pub struct PreviewDialog {
    pub title: String,
    /// What accepting does to the files.
    pub summary: String,
    /// What the edit cannot follow or keep.
    pub warnings: Vec<String>,
    /// Tiles that will look different, each before and after. `None` is no tile.
    pub tile_changes: Vec<[Option<TileImage>; 2]>,
    pub files: Vec<FilePreview>,
    pub allows_exclusion: bool,
    pub on_accept: AcceptCallback,
}

impl PreviewDialog {
    pub fn open(self, editor: &mut Editor) {
        editor.dialogs.push(Dialog::Preview(self));
    }

    pub(super) fn accept_input(self, editor: &mut Editor) {
        (self.on_accept)(editor, &self.files);
    }
}
