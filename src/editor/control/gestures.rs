//! Choosing tools, and continuing, completing and cancelling their gestures.

use super::docking::select_palette;
use crate::editor::Editor;
use crate::editor::commands::layer_selection::has_several_layers;
use crate::editor::commands::layers::switch_to_tile_layer;
use crate::editor::commands::regions::capture_region_stamp;
use crate::editor::edit::resize::check_size;
use crate::editor::edit::stamp::Stamp;
use crate::editor::edit::tiles::{capture_stamp, find_layer_with_tiles};
use crate::editor::ids::ToolId;
use crate::editor::panels::PaletteTab;
use crate::editor::tab::TabMut;
use crate::editor::tools::{Gesture, LinkMode, Pointer, Scope, Tool};
use crate::editor::view::tool_options::PlacementItem;
use crate::geometry::{IRect, IVec2};
use crate::map::{ElementKey, slot_of};

/// Calls `run` with the active tool and the active tab.
pub(in crate::editor) fn run_tool<T>(
    editor: &mut Editor,
    run: impl FnOnce(&mut dyn Tool, &mut TabMut) -> T,
) -> Option<T> {
    let view = editor.tabs.get_view_mut(editor.tabs.active_id()?)?;
    let result = run(&mut *editor.tools.tool, &mut TabMut::new(&mut editor.store, view, &mut editor.notifications));
    editor.store.update_automapping();
    Some(result)
}

/// Ends the pending transaction.
pub fn commit_transaction(editor: &mut Editor) {
    editor.store.commit_transaction();
    editor.tabs.synchronize_with_store(&editor.store);
}

/// Shows why a transaction was reverted instead of committed, and returns whether one was.
pub fn report_limit_error(editor: &mut Editor) -> bool {
    let Some(error) = editor.store.take_limit_error() else { return false };
    editor.notifications.show_error(format!("Nothing was changed. {error}"));
    true
}

/// Reverts the pending transaction.
pub fn roll_back(editor: &mut Editor) {
    editor.store.roll_back();
    editor.tabs.synchronize_with_store(&editor.store);
}

pub fn choose_tool(editor: &mut Editor, id: ToolId) {
    if editor.tools.tool_type().id == id {
        return;
    }
    end_gesture(editor);
    editor.tools.set_tool(id);
    editor.tools.link_mode = None;
    let tool_type = editor.tools.tool_type();
    if let Some(palette) = tool_type.palette_tab {
        select_palette(editor, palette);
    }
    let Some(mut tab) = editor.active_tab_mut() else { return };
    tab.view.selection.points.clear();
    if let Some(palette_tab @ (PaletteTab::Tiles | PaletteTab::Terrains)) = tool_type.palette_tab {
        tab.view.tool_options.fills_terrain = palette_tab == PaletteTab::Terrains;
    }
    if tool_type.scope == Scope::Tiles {
        switch_to_tile_layer(&mut tab);
        tab.view.selection.set_objects(Vec::new());
    }
}

/// Makes a layer current, and chooses a tool that works on it unless the active one does.
pub fn choose_layer(editor: &mut Editor, key: ElementKey) {
    let scope = editor.tools.tool_type().scope;
    let Some(tab) = editor.active_tab_mut() else { return };
    tab.view.layer = Some(key);
    tab.view.selected_layers.clear();
    tab.view.selection.set_objects(Vec::new());
    match tab.map().layer(key) {
        Some(layer) if layer.is_object_layer() && scope == Scope::Tiles => choose_tool(editor, ToolId::Select),
        Some(layer) if layer.grid().is_some() && scope == Scope::Objects => choose_tool(editor, ToolId::Stamp),
        _ => {}
    }
}

/// Makes `stamp` current, and chooses a tool that uses it unless the active one does.
pub fn choose_stamp(editor: &mut Editor, stamp: Stamp) {
    editor.panels.reveals_stamp = true;
    let is_place_tool = editor.tools.tool_type().id == ToolId::Place;
    let Some(tab) = editor.active_tab_mut() else { return };
    tab.view.tool_options.stamp = stamp;
    tab.view.tool_options.fills_terrain = false;
    if is_place_tool && tab.view.tool_options.placement_item == PlacementItem::Tile {
        return;
    }
    if !editor.tools.tool.accepts_stamp_and_terrain() {
        choose_tool(editor, ToolId::Stamp);
    }
    select_palette(editor, PaletteTab::Tiles);
}

/// Makes the next click on the canvas complete a link, or with `None` cancels that.
pub fn set_link_mode(editor: &mut Editor, link_mode: Option<LinkMode>) {
    editor.tools.link_mode = link_mode;
}

/// Records that the pointer has left the canvas.
pub fn clear_pointer(editor: &mut Editor) {
    editor.tools.pointer = None;
}

pub fn move_pointer(editor: &mut Editor, pointer: Pointer) {
    let has_moved = editor.tools.pointer.replace(pointer) != Some(pointer);
    if has_moved && editor.tools.gesture == Some(Gesture::Tool) {
        run_tool(editor, |tool, tab| tool.handle_drag(tab, pointer));
    }
}

/// Releases either button, which completes the gesture as one transaction.
pub fn release_pointer(editor: &mut Editor, pointer: Pointer) {
    move_pointer(editor, pointer);
    match editor.tools.gesture.take() {
        Some(Gesture::Tool) => {
            let focuses_name = run_tool(editor, |tool, tab| {
                tool.handle_release(tab, pointer);
                tab.as_ref().store.has_pending_transaction() && tool.focuses_new_object(tab.as_ref())
            });
            editor.panels.focuses_name |= focuses_name == Some(true);
            commit_transaction(editor);
        }
        Some(Gesture::Capture(start_cell)) => capture_block(editor, start_cell, pointer),
        None => {}
    }
}

/// Makes the tiles between `start_cell` and the pointer the stamp: with Shift or several selected layers, a region.
fn capture_block(editor: &mut Editor, start_cell: IVec2, pointer: Pointer) {
    let Some(mut tab) = editor.active_tab_mut() else { return };
    let block = IRect::spanning(start_cell, tab.as_ref().get_cell_at(pointer.position));
    let stamp = if !pointer.shift && !has_several_layers(tab.as_ref()) {
        Some(capture_single_layer(&mut tab, block, pointer.command)).filter(|stamp| stamp.get_first_gid().is_some())
    } else if let Err(error) = check_size(block.size()) {
        tab.notifications.show_info(error);
        return;
    } else {
        capture_region_stamp(&mut tab, block)
    };
    let Some(stamp) = stamp else {
        choose_tool(editor, ToolId::Eraser);
        return;
    };
    if let Some(first_gid) = stamp.get_first_gid() {
        tab.view.tool_options.tileset_index = slot_of(&tab.map().tilesets, first_gid).unwrap_or(0);
    }
    choose_stamp(editor, stamp);
}

/// Captures `block` of the current layer. With `finds_layer`, or if a block of several cells is empty there, it first
/// goes to the layer that has tiles in it.
fn capture_single_layer(tab: &mut TabMut, block: IRect, finds_layer: bool) -> Stamp {
    let stamp = capture_stamp(tab.as_ref().tile_layer(), &[block]);
    if (finds_layer || block.area() > 1 && stamp.get_first_gid().is_none())
        && let Some(layer) = find_layer_with_tiles(tab.map(), block).filter(|layer| Some(*layer.key) != tab.view.layer)
    {
        let message = format!("Now on the layer “{}”.", layer.name);
        tab.view.layer = Some(*layer.key);
        tab.notifications.show_info(message);
        return capture_stamp(tab.as_ref().tile_layer(), &[block]);
    }
    stamp
}

/// Completes a gesture of several clicks.
pub fn finish_gesture(editor: &mut Editor) {
    run_tool(editor, |tool, tab| tool.finish(tab));
    commit_transaction(editor);
}

/// Releases a held button at the pointer's position, and commits the pending transaction.
pub fn end_gesture(editor: &mut Editor) {
    if editor.tools.gesture.is_some()
        && let Some(pointer) = editor.tools.pointer
    {
        release_pointer(editor, pointer);
    }
    editor.tools.gesture = None;
    commit_transaction(editor);
}

/// Cancels the gesture or link in progress, and returns whether there was one.
pub fn cancel_gesture(editor: &mut Editor) -> bool {
    let tools = &mut editor.tools;
    let was_busy = tools.gesture.take().is_some() | tools.link_mode.take().is_some() | tools.tool.is_busy();
    if was_busy {
        tools.reset_tool();
        roll_back(editor);
    }
    was_busy
}
