//! Dispatching a press on the canvas to the game, a pending link or the active tool.

use super::automapping::origin::{open_rule_at, opens_rule_with_alt};
use super::door_linking::{link_doors, preview_door};
use super::world::navigation::click_neighbour;
use crate::editor::Editor;
use crate::editor::commands::objects::link_property;
use crate::editor::control::gestures::{end_gesture, finish_gesture, run_tool};
use crate::editor::edit::cells::to_block;
use crate::editor::play::click_game;
use crate::editor::tools::{Gesture, LinkMode, Pointer, Scope, ToolOverlay};
use crate::geometry::IRect;

/// Presses the primary button.
pub fn press_primary(editor: &mut Editor, pointer: Pointer) {
    end_gesture(editor);
    editor.tools.pointer = Some(pointer);
    if click_game(editor, pointer) || click_neighbour(editor, pointer) || editor.tabs.active_id().is_none() {
        return;
    }
    match editor.tools.link_mode.take() {
        Some(LinkMode::Property { name, allowed_kinds }) => {
            run_tool(editor, |_, tab| link_property(tab, &name, &allowed_kinds, pointer.position, pointer.point_size));
        }
        Some(LinkMode::Door { map_id, door }) => link_doors(editor, map_id, door, pointer),
        Some(LinkMode::Rule) => open_rule_at(editor, pointer),
        None if pointer.alt && opens_rule_with_alt(editor) => open_rule_at(editor, pointer),
        None => {
            editor.tools.gesture = Some(Gesture::Tool);
            run_tool(editor, |tool, tab| tool.handle_press(tab, pointer));
        }
    }
}

/// Presses the secondary button, which finishes a path, captures tiles, or selects the object for a context menu.
pub fn press_secondary(editor: &mut Editor, pointer: Pointer) {
    editor.tools.pointer = Some(pointer);
    if editor.tools.gesture.is_some() {
        return;
    }
    if editor.tools.tool.is_busy() {
        finish_gesture(editor);
    } else if editor.tools.tool_type().scope == Scope::Tiles {
        editor.tools.gesture = editor.active_tab().map(|tab| Gesture::Capture(tab.get_cell_at(pointer.position)));
    } else if let Some(tab) = editor.active_tab_mut()
        && let Some(handle) = pointer.find_objects(tab.as_ref()).first().map(|hit| hit.handle)
        && !tab.view.selection.contains_object(handle.object)
    {
        tab.view.selection.set_objects(vec![handle]);
    }
}

/// Returns what to draw over the canvas for the gesture, link or tool.
pub fn get_overlays(editor: &Editor) -> Vec<ToolOverlay> {
    let Some(tab) = editor.active_tab() else { return Vec::new() };
    match (editor.tools.pointer, editor.tools.gesture, &editor.tools.link_mode) {
        (Some(pointer), Some(Gesture::Capture(start_cell)), _) => {
            vec![ToolOverlay::Cells(vec![IRect::spanning(start_cell, tab.get_cell_at(pointer.position))])]
        }
        (Some(pointer), _, Some(LinkMode::Door { map_id, door })) => {
            let Some(new_door) = preview_door(editor, *map_id, *door, pointer) else { return Vec::new() };
            let corners = tab.map().place(&tab.map().projection(), &new_door).corners();
            vec![ToolOverlay::Line {
                points: corners.map(|corner| corner + tab.layer_offset()).into(),
                is_closed: true,
            }]
        }
        (Some(pointer), _, Some(LinkMode::Property { .. })) => {
            let line = tab.selected_bounds().map(|bounds| vec![bounds.center(), pointer.position]);
            Vec::from_iter(line.map(|points| ToolOverlay::Line { points, is_closed: false }))
        }
        (Some(pointer), _, Some(LinkMode::Rule)) => {
            vec![ToolOverlay::Cells(vec![to_block(tab.get_cell_at(pointer.position))])]
        }
        (pointer, ..) => editor.tools.tool.get_overlays(tab, pointer),
    }
}
