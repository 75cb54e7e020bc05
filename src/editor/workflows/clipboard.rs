//! Copying, deleting and pasting the selected cells or objects.

use super::library::choose_brush;
use crate::editor::Editor;
use crate::editor::commands::layer_selection::has_several_layers;
use crate::editor::commands::layers::{require_tile_layer, switch_to_tile_layer};
use crate::editor::commands::objects::{add_objects, delete_selected_points, edit_selection};
use crate::editor::commands::regions::{get_selected_region, place_brush};
use crate::editor::commands::tiles::{erase_selected_cells, paint_current_layer};
use crate::editor::control::gestures::choose_tool;
use crate::editor::document::EditKind;
use crate::editor::edit::clipboard::{Clipboard, ClipboardContent};
use crate::editor::edit::prefab::remove_objects_and_instances;
use crate::editor::edit::region::brush::{BrushSource, RegionBrush};
use crate::editor::edit::region::capture_region;
use crate::editor::edit::tiles::{capture_stamp, paint_tiles};
use crate::editor::ids::ToolId;
use crate::editor::tab::TabRef;
use crate::editor::tools::Scope;

/// Returns whether the Edit commands apply to the selected objects rather than to the selected cells.
pub fn targets_objects(editor: &Editor) -> bool {
    editor.active_tab().is_some_and(|tab| {
        let selection = &tab.view.selection;
        selection.has_objects() && (editor.tools.tool_type().scope == Scope::Objects || !selection.has_cells())
    })
}

/// Returns whether anything has been copied.
pub fn can_paste(editor: &Editor) -> bool {
    editor.clipboard.is_some()
}

fn copy_region(tab: TabRef, uses_all_layers: bool) -> Option<Clipboard> {
    let selection = get_selected_region(tab, uses_all_layers)?;
    Some(Clipboard::from_region(tab.map(), capture_region(tab.map(), &selection), selection.bounds().min))
}

fn set_clipboard(editor: &mut Editor, clipboard: Option<Clipboard>) {
    if let Some((map_id, clipboard)) = editor.tabs.active_id().zip(clipboard) {
        editor.panels.clipboard_text = Some(format!("Playtile: {}", clipboard.get_description()));
        editor.clipboard = Some((map_id, clipboard));
    }
}

/// Copies the selected cells of all layers, with the objects in them.
pub fn copy_all_layers(editor: &mut Editor) {
    let clipboard = editor.active_tab().and_then(|tab| copy_region(tab, true));
    set_clipboard(editor, clipboard);
}

/// Copies the selected objects, or the selected cells of the selected layers.
pub fn copy_selection(editor: &mut Editor) {
    let copies_objects = targets_objects(editor);
    let Some(mut tab) = editor.active_tab_mut() else { return };
    let clipboard = if copies_objects {
        Some(Clipboard::from_objects(tab.map(), &tab.view.selection.objects))
    } else if has_several_layers(tab.as_ref()) {
        copy_region(tab.as_ref(), false)
    } else {
        switch_to_tile_layer(&mut tab);
        Some(Clipboard::from_tiles(tab.map(), capture_stamp(tab.as_ref().tile_layer(), tab.view.selection.blocks())))
    };
    set_clipboard(editor, clipboard);
}

/// Deletes the selected points, objects or cells.
pub fn delete_selection(editor: &mut Editor, kind: EditKind) {
    let deletes_objects = targets_objects(editor);
    let Some(mut tab) = editor.active_tab_mut() else { return };
    if !tab.view.selection.points.is_empty() {
        delete_selected_points(&mut tab);
    } else if deletes_objects {
        edit_selection(&mut tab, kind, remove_objects_and_instances);
    } else {
        erase_selected_cells(&mut tab, kind);
    }
}

/// Makes copied tiles or a region the stamp, or adds copied objects at the pointer. With `is_in_place`, they go where
/// they were copied from.
pub fn paste(editor: &mut Editor, is_in_place: bool) {
    let Some((source_id, clipboard)) = editor.clipboard.clone() else { return };
    let pointer = editor.tools.pointer;
    let Some(mut tab) = editor.active_tab_mut() else { return };
    let is_source_map = source_id == tab.view.id();
    match tab.edit_map(EditKind::Paste, |map| clipboard.translate_into(map, is_source_map)) {
        ClipboardContent::Region(region, origin) => {
            let brush = RegionBrush::from_region(BrushSource::Capture, region);
            tab.view.selection.clear_cells();
            if is_in_place {
                place_brush(&mut tab, EditKind::Paste, &brush, origin);
            } else {
                choose_brush(editor, brush);
            }
        }
        ClipboardContent::Tiles(stamp) => {
            tab.view.selection.clear_cells();
            if !is_in_place {
                tab.view.tool_options.stamp = stamp;
                tab.view.tool_options.is_random = false;
                choose_tool(editor, ToolId::Stamp);
            } else if require_tile_layer(&mut tab, EditKind::Paste) {
                paint_current_layer(&mut tab, EditKind::Paste, |map, target| paint_tiles(map, target, &stamp.grid));
            }
        }
        ClipboardContent::Objects(mut objects, center) => {
            if !is_in_place {
                let projection = tab.map().projection();
                let target = pointer.map_or(tab.view.viewport.center, |pointer| pointer.position);
                let cell_offset =
                    ((projection.to_object(target) - projection.to_object(center)) / projection.object_cell).round();
                for object in &mut objects {
                    object.position += cell_offset * projection.object_cell;
                }
            }
            if add_objects(&mut tab, EditKind::Paste, objects) {
                choose_tool(editor, ToolId::Select);
            } else {
                tab.roll_back();
            }
        }
    }
}
