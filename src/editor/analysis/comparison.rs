//! Keeping the active tab's list of changes and its preview up to date.

use std::sync::Arc;

use crate::editor::Editor;
use crate::editor::tasks::TaskKind;
use crate::editor::view::comparison::{AlternativePreview, ChangeList, ComparedItem};
use crate::geometry::Rect;
use crate::map::Map;
use crate::map::diff::{align_versions, list_changes, transfer_part};
use crate::project::AssetCache;
use crate::project::merge_conflicts::{remove_conflict_markers, take_their_side};
use crate::render::list_change_marks;

fn create_change_list(baseline: &Map, map: &Map) -> ChangeList {
    let mut old_map = baseline.clone();
    let mut new_map = map.clone();
    align_versions(&mut old_map, &mut new_map);
    let changes = list_changes(&old_map, &new_map);
    let marks = list_change_marks(&old_map, &new_map, &changes);
    let marks = marks.into_iter().map(|mark| (Rect::around(mark.outline.iter().copied()), mark)).collect();
    ChangeList { old_map: Arc::new(old_map), changes, marks }
}

fn create_preview(map: &Map, item: &ComparedItem, old_map: &Map, assets: &AssetCache) -> Option<AlternativePreview> {
    let mut alternative = map.clone();
    let mut current = map.clone();
    match item {
        ComparedItem::Change(part) => transfer_part(&mut alternative, old_map, part),
        ComparedItem::Conflict(key) => take_their_side(&mut alternative, |marker| *marker.key == *key, assets).ok()?,
    }
    remove_conflict_markers(&mut alternative, |_| true);
    remove_conflict_markers(&mut current, |_| true);
    let marks = create_change_list(&alternative, &current).marks;
    let area = marks.into_iter().map(|(bounds, _)| bounds).reduce(Rect::union)?;
    Some(AlternativePreview { map: Arc::new(alternative), area })
}

/// Compares the active map again if it has changed: one comparison at a time, and never during an edit.
pub(in crate::editor) fn update_comparison(editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let comparison = &tab.view.comparison;
    let is_needed = comparison.baseline.is_some() || comparison.selected_item.is_some();
    let is_busy = editor.store.has_pending_transaction() || editor.tasks.is_running(&TaskKind::Compare);
    if !is_needed || is_busy || comparison.map_version == tab.version() {
        return;
    }
    let map_id = tab.id();
    let map_version = tab.version();
    let map = editor.store.get_map(map_id).clone();
    let baseline = comparison.baseline.as_ref().map(|baseline| baseline.map.clone());
    let item = comparison.selected_item.clone();
    let assets = editor.store.workspace().assets.clone();
    let compare_maps = move |_: &_| {
        let change_list = baseline.map(|baseline| create_change_list(&baseline, &map)).unwrap_or_default();
        let preview = item.and_then(|item| create_preview(&map, &item, &change_list.old_map, &assets));
        (change_list, preview)
    };
    if let Some(view) = editor.tabs.get_view_mut(map_id) {
        view.comparison.map_version = map_version;
    }
    editor.tasks.spawn(TaskKind::Compare, compare_maps, move |editor, (change_list, preview)| {
        // A new baseline or selection has reset the version.
        if let Some(view) = editor.tabs.get_view_mut(map_id).filter(|view| view.comparison.map_version == map_version) {
            view.comparison.change_list = change_list;
            view.comparison.preview = preview;
        }
    });
}
