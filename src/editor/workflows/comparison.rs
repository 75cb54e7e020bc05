//! Comparing a map with another version, reverting single changes, and resolving the conflicts of a merge.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use super::shared::{ask_open_path, load_in_background};
use crate::editor::Editor;
use crate::editor::commands::framing::scroll_into_view;
use crate::editor::control::docking::show_panel;
use crate::editor::dialogs::path::MAP_EXTENSIONS;
use crate::editor::document::{DocumentId, EditKind};
use crate::editor::panel_id::PanelId;
use crate::editor::tab::TabMut;
use crate::editor::view::comparison::{Baseline, ComparedItem, Comparison};
use crate::format;
use crate::geometry::Rect;
use crate::map::diff::{MapPart, transfer_part};
use crate::map::{ElementKey, Map, Object};
use crate::project::merge_conflicts::{list_conflict_markers, remove_conflict_markers, take_their_side};
use crate::project::{Error, adopt_references, attach_map, files};

/// A side of a merge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MergeSide {
    Ours,
    Theirs,
}

/// Asks for a map file, and compares the tab with it.
pub fn ask_compare_with_file(editor: &mut Editor, map_id: DocumentId) {
    ask_open_path(editor, "Compare With", MAP_EXTENSIONS, move |editor, path| {
        let title = files::name(&path).into_owned();
        start_comparison(editor, map_id, title, move |_| Ok((files::parse(&path, format::read_map)?, path)));
    });
}

/// Compares the tab with its file in the last commit of its git repository.
pub fn compare_with_last_commit(editor: &mut Editor, map_id: DocumentId) {
    start_comparison(editor, map_id, "the last commit".into(), |path| Ok((read_committed_map(path)?, path.into())));
}

/// Returns the content of the file at `path` in the last commit. `cat-file` runs none of the filters or hooks that a
/// repository can configure.
pub(super) fn read_committed_file(path: &Path) -> Result<Vec<u8>, Error> {
    let mut command = Command::new("git");
    command.current_dir(files::parent_directory(path)).env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null());
    let output = command.args(["cat-file", "blob", &format!("HEAD:./{}", files::name(path))]).output();
    let output = output.map_err(|error| Error::new(path, format!("git could not be started: {error}")))?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(
            path,
            format!("git has no committed version of it ({})", cause.trim().trim_start_matches("fatal: ")),
        ));
    }
    Ok(output.stdout)
}

fn read_committed_map(path: &Path) -> Result<Map, Error> {
    format::read_map(&read_committed_file(path)?)
        .map_err(|cause| Error::new(path, format!("its committed version is unreadable: {cause}")))
}

/// `read_baseline` gets the path of the tab's map, and returns the other version with its own path.
fn start_comparison(
    editor: &mut Editor,
    map_id: DocumentId,
    title: String,
    read_baseline: impl FnOnce(&Path) -> Result<(Map, PathBuf), Error> + Send + 'static,
) {
    let Some(path) = editor.get_tab(map_id).map(|tab| tab.document().path().to_owned()) else { return };
    let map = editor.store.get_map(map_id).clone();
    let load_baseline = move |assets: &_| {
        let (mut baseline, baseline_path) = read_baseline(&path)?;
        baseline.directory.0 = files::parent_directory(&baseline_path).into();
        adopt_references(&mut baseline, &map);
        Ok(attach_map(baseline, &path, assets))
    };
    load_in_background(editor, load_baseline, move |editor, map| {
        if let Some(view) = editor.tabs.get_view_mut(map_id) {
            view.comparison =
                Comparison { baseline: Some(Baseline { title, map: Arc::new(map) }), ..Comparison::default() };
            show_panel(editor, PanelId::Changes);
        }
    });
}

/// Selects a row of the Changes panel, and scrolls to it.
pub fn select_compared_item(tab: &mut TabMut, item: ComparedItem) {
    let area = match &item {
        ComparedItem::Change(part) => {
            let list = &tab.view.comparison.change_list;
            let change_index = list.changes.iter().position(|change| change.part == *part);
            let marks = list.marks.iter().filter(|(_, mark)| Some(mark.change_index) == change_index);
            marks.map(|(bounds, _)| *bounds).reduce(Rect::union)
        }
        ComparedItem::Conflict(key) => {
            let map = tab.map();
            let marker = list_conflict_markers(map).find(|(_, marker)| *marker.key == *key);
            marker.map(|(_, marker)| map.place(&map.projection(), marker).bounds())
        }
    };
    if let Some(area) = area {
        scroll_into_view(tab, area);
    }
    set_selected_item(tab, Some(item));
}

fn set_selected_item(tab: &mut TabMut, item: Option<ComparedItem>) {
    let comparison = &mut tab.view.comparison;
    comparison.selected_item = item;
    comparison.preview = None;
    comparison.map_version = 0;
}

/// Makes `part` as it is in the baseline.
pub fn revert_change(tab: &mut TabMut, part: &MapPart) {
    let old_map = tab.view.comparison.change_list.old_map.clone();
    tab.edit_map(EditKind::RevertChange, |map| transfer_part(map, &old_map, part));
    tab.commit_transaction();
    set_selected_item(tab, None);
}

/// Resolves the conflict with the marker `key`, or without a key all conflicts, and selects the next one.
pub fn resolve_conflicts(editor: &mut Editor, key: Option<ElementKey>, side: MergeSide) {
    let Some(tab) = editor.active_tab() else { return };
    let is_chosen = |marker: &Object| key.is_none_or(|key| *marker.key == key);
    let mut map = tab.map().clone();
    if side == MergeSide::Theirs
        && let Err(cause) = take_their_side(&mut map, is_chosen, tab.assets())
    {
        let error = Error::new(tab.document().path(), format!("their version is unreadable: {cause}"));
        editor.notifications.show_error(error);
        return;
    }
    remove_conflict_markers(&mut map, is_chosen);
    let next_key = list_conflict_markers(&map).next().map(|(_, marker)| *marker.key);
    let Some(mut tab) = editor.active_tab_mut() else { return };
    tab.edit_map(EditKind::ResolveConflict, |current_map| *current_map = map);
    tab.commit_transaction();
    match next_key {
        Some(key) => select_compared_item(&mut tab, ComparedItem::Conflict(key)),
        None => {
            set_selected_item(&mut tab, None);
            editor.notifications.show_info("All conflicts are resolved. Save the map, and then commit it.");
        }
    }
}

/// Opens the Changes panel at the first conflict of the active map.
pub fn show_conflicts(editor: &mut Editor) {
    show_panel(editor, PanelId::Changes);
    let Some(mut tab) = editor.active_tab_mut() else { return };
    let key = list_conflict_markers(tab.map()).next().map(|(_, marker)| *marker.key);
    if let Some(key) = key {
        select_compared_item(&mut tab, ComparedItem::Conflict(key));
    }
}
