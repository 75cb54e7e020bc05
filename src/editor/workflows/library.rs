//! The library of the active map's project: keeping it loaded, and choosing its entries.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::prefabs::choose_prefab;
use super::shared::load_in_background;
use super::templates::choose_template;
use crate::editor::Editor;
use crate::editor::control::docking::{is_panel_visible, show_panel};
use crate::editor::control::gestures::{choose_stamp, choose_tool};
use crate::editor::document::DocumentId;
use crate::editor::edit::region::brush::{BrushSource, RegionBrush};
use crate::editor::edit::stamp::Stamp;
use crate::editor::ids::ToolId;
use crate::editor::io::library::{EntryKind, Library, LibraryEntry, load_library, load_stamp};
use crate::editor::io::load::get_current_workspace;
use crate::editor::panel_id::PanelId;
use crate::editor::tasks::TaskKind;
use crate::project::is_builtin;

#[derive(Default)]
pub struct LibraryState {
    /// The last library that was read.
    library: Rc<Library>,
    /// The tab and the file generation that it was requested for.
    request: Option<(DocumentId, u64)>,
    is_loading: bool,
    /// The stamp whose name, key and variations the panel shows.
    pub inspected_path: Option<PathBuf>,
    /// The template in the template editor.
    pub edited_template: Option<DocumentId>,
}

/// Reads the library of the active tab, and passes it to `on_loaded` if that tab is still active.
pub fn with_library(editor: &mut Editor, on_loaded: impl FnOnce(&mut Editor, &Library) + 'static) {
    let Some(tab) = editor.active_tab() else { return };
    let map_id = tab.id();
    let map = tab.store.get_map(map_id).clone();
    let workspace = editor.store.workspace().clone();
    editor.library.request = Some((map_id, editor.files.generation()));
    editor.library.is_loading = true;
    let load = move |_: &_| load_library(&get_current_workspace(&workspace).assets, &map);
    editor.tasks.spawn(TaskKind::LoadLibrary, load, move |editor, library| {
        let library = Rc::new(library);
        editor.library.library = library.clone();
        editor.library.is_loading = false;
        if editor.tabs.active_id() == Some(map_id) {
            on_loaded(editor, &library);
        }
    });
}

fn is_library_outdated(editor: &Editor) -> bool {
    editor.library.request != editor.tabs.active_id().map(|map_id| (map_id, editor.files.generation()))
}

/// Returns the last library that was read, and reads it again if the tab or any file has changed.
pub fn request_library(editor: &mut Editor) -> Rc<Library> {
    if is_library_outdated(editor) && !editor.library.is_loading {
        with_library(editor, |_, _| {});
    }
    editor.library.library.clone()
}

/// Returns whether the active map has a directory that a library can be saved in, and otherwise says so.
pub(super) fn check_library_writable(editor: &mut Editor) -> bool {
    let is_writable = editor.active_tab().is_some_and(|tab| !is_builtin(&tab.map().directory));
    if !is_writable {
        editor.notifications.show_info("Save this map first. Stamps and prefabs are kept in its project.");
    }
    is_writable
}

/// Runs `choose`, which may bring a tool's palette to the front, without hiding the library's panel.
pub(super) fn keep_library_in_front(editor: &mut Editor, choose: impl FnOnce(&mut Editor)) {
    let was_visible = is_panel_visible(editor, PanelId::Library);
    choose(editor);
    if was_visible {
        show_panel(editor, PanelId::Library);
    }
}

/// Makes `brush` the stamp of the active tab.
pub(super) fn choose_brush(editor: &mut Editor, brush: RegionBrush) {
    let can_fill = matches!(brush.source, BrushSource::Stamp(_));
    keep_library_in_front(editor, |editor| {
        if !can_fill || !editor.tools.tool.accepts_stamp_and_terrain() {
            choose_tool(editor, ToolId::Stamp);
        }
        choose_stamp(editor, Stamp::from_brush(brush));
    });
    if let Some(tab) = editor.active_tab_mut().filter(|_| !can_fill) {
        tab.view.selection.clear_cells();
    }
}

/// Chooses a stamp or prefab for the stamp tool, or a template for the place tool.
pub fn choose_entry(editor: &mut Editor, entry: &LibraryEntry) {
    let Some(map_id) = editor.tabs.active_id() else { return };
    match entry.kind {
        EntryKind::Prefab => choose_prefab(editor, entry.path.clone()),
        EntryKind::Template => choose_template(editor, map_id, entry.path.clone()),
        EntryKind::Stamp => {
            editor.library.inspected_path = Some(entry.path.clone());
            if let Some(brush) = RegionBrush::new(BrushSource::Stamp(entry.path.clone()), entry.variations.clone()) {
                choose_brush(editor, brush);
            }
        }
    }
}

/// Chooses the stamp that is bound to the number `key`.
pub fn choose_stamp_by_key(editor: &mut Editor, key: u8) {
    let choose_from =
        move |editor: &mut Editor, library: &Library| match library.entries.iter().find(|entry| entry.key == Some(key))
        {
            Some(entry) => choose_entry(editor, entry),
            None => editor.notifications.show_info(format!("No stamp has the key {key}. Ctrl+{key} stores one.")),
        };
    let library = editor.library.library.clone();
    if is_library_outdated(editor) || editor.library.is_loading {
        with_library(editor, choose_from);
    } else {
        choose_from(editor, &library);
    }
}

/// Chooses the stamp file at `path`, which need not be in the project.
pub fn open_stamp(editor: &mut Editor, path: &Path) {
    if editor.tabs.active_id().is_none() {
        editor.notifications.show_info("Open a map first, to paint the stamp on.");
        return;
    }
    let path = path.to_owned();
    load_in_background(editor, move |assets| load_stamp(assets, &path), |editor, entry| choose_entry(editor, &entry));
}
