//! The Edit menu.

use super::{Action, Menu};
use crate::editor::Editor;
use crate::editor::commands::objects::edit_selection;
use crate::editor::commands::tiles::{move_selected_cells, select_all_cells};
use crate::editor::document::{EditKind, HistoryDirection};
use crate::editor::edit::hit_test::list_editable_objects;
use crate::editor::edit::stamp::TileTransform;
use crate::editor::edit::transform::{apply_tile_transform, move_objects};
use crate::editor::ids::ActionId;
use crate::editor::ids::ToolId;
use crate::editor::tab::TabRef;
use crate::editor::tools::Scope;
use crate::editor::view::selection::Selection;
use crate::editor::workflows::clipboard::{
    can_paste, copy_all_layers, copy_selection, delete_selection, paste, targets_objects,
};
use crate::editor::workflows::history::step_history;
use crate::geometry::{DVec2, IVec2};

fn has_selection(tab: TabRef) -> bool {
    tab.view.selection.has_cells() || tab.view.selection.has_objects()
}

fn cut_selection(editor: &mut Editor) {
    copy_selection(editor);
    delete_selection(editor, EditKind::Cut);
}

fn select_all(editor: &mut Editor) {
    let selects_objects = editor.tools.tool_type().scope == Scope::Objects;
    let Some(mut tab) = editor.active_tab_mut() else { return };
    if selects_objects {
        let handles = list_editable_objects(tab.map());
        tab.view.selection.set_objects(handles);
    } else {
        select_all_cells(&mut tab);
    }
}

/// Creates the action that applies `transform` to what the active tool works on: the selected objects or the stamp.
fn create_transform(id: ActionId, label: &'static str, transform: TileTransform) -> Action {
    Action::new(id, label, move |editor| {
        let tool_type = editor.tools.tool_type();
        let Some(mut tab) = editor.active_tab_mut() else { return };
        if tool_type.scope == Scope::Objects && tool_type.id != ToolId::Place {
            let is_flip = matches!(transform, TileTransform::FlipX | TileTransform::FlipY);
            let kind = if is_flip { EditKind::FlipObjects } else { EditKind::RotateObjects };
            edit_selection(&mut tab, kind, |map, handles| apply_tile_transform(map, handles, transform));
        } else {
            tab.view.tool_options.stamp = tab.view.tool_options.stamp.transform(&tab.map().projection(), transform);
        }
    })
}

/// Creates the action that moves the selection in `direction`: objects by a pixel or a tile, and cells by a cell.
fn create_nudge(id: ActionId, label: &'static str, direction: IVec2, is_by_tile: bool) -> Action {
    let run = move |editor: &mut Editor| {
        let moves_objects = targets_objects(editor);
        let Some(mut tab) = editor.active_tab_mut() else { return };
        if moves_objects {
            let step = if is_by_tile { tab.map().projection().tile_size } else { DVec2::ONE };
            edit_selection(&mut tab, EditKind::MoveObjects, |map, handles| {
                move_objects(map, handles, direction.as_dvec2() * step)
            });
        } else {
            move_selected_cells(&mut tab, IVec2::ZERO, direction, false);
        }
    };
    Action::new(id, label, run).enabled_if_tab(has_selection)
}

pub(super) fn create_menu() -> Menu {
    let groups = vec![
        vec![
            Action::new_with_id(ActionId::Undo, "Undo", |editor, map_id| {
                step_history(editor, map_id, HistoryDirection::Undo)
            })
            .with_keys("Ctrl+Z")
            .with_icon("undo-2")
            .enabled_if_tab(|tab| {
                tab.store.has_pending_transaction() || tab.store.get_history(tab.id()).applied_count() > 0
            }),
            Action::new_with_id(ActionId::Redo, "Redo", |editor, map_id| {
                step_history(editor, map_id, HistoryDirection::Redo)
            })
            .with_keys("Ctrl+Y Ctrl+Shift+Z")
            .with_icon("redo-2")
            .enabled_if_tab(|tab| tab.store.get_history(tab.id()).get_next(HistoryDirection::Redo).is_some()),
        ],
        vec![
            Action::new(ActionId::Cut, "Cut", cut_selection)
                .with_keys("Ctrl+X")
                .with_icon("scissors")
                .enabled_if_tab(has_selection),
            Action::new(ActionId::Copy, "Copy", copy_selection)
                .with_keys("Ctrl+C")
                .with_icon("copy")
                .enabled_if_tab(has_selection),
            Action::new(ActionId::CopyAllLayers, "Copy All Layers", copy_all_layers)
                .with_keys("Ctrl+Shift+C")
                .with_icon("layers")
                .enabled_if_tab(|tab| tab.view.selection.has_cells()),
            Action::new(ActionId::Paste, "Paste", |editor| paste(editor, false))
                .with_keys("Ctrl+V")
                .with_icon("clipboard-paste")
                .enabled_if(can_paste),
            Action::new(ActionId::PasteInPlace, "Paste in Place", |editor| paste(editor, true))
                .with_keys("Ctrl+Shift+V")
                .enabled_if(can_paste),
            Action::new(ActionId::Delete, "Delete", |editor| delete_selection(editor, EditKind::Delete))
                .with_keys("Delete Backspace")
                .with_icon("trash-2")
                .enabled_if_tab(has_selection),
        ],
        vec![
            Action::new(ActionId::SelectAll, "Select All", select_all).with_keys("Ctrl+A"),
            Action::new_on_tab(ActionId::SelectNone, "Select None", |tab| tab.view.selection = Selection::default())
                .with_keys("Ctrl+Shift+A Escape")
                .enabled_if(|editor| editor.play.is_none())
                .enabled_if_tab(has_selection),
        ],
        super::project_wide::create_edit_group(),
        vec![
            create_transform(ActionId::FlipHorizontally, "Flip Horizontally", TileTransform::FlipX)
                .with_keys("X")
                .with_icon("flip-vertical-2"),
            create_transform(ActionId::FlipVertically, "Flip Vertically", TileTransform::FlipY)
                .with_keys("Y")
                .with_icon("flip-horizontal-2"),
            create_transform(ActionId::RotateRight, "Rotate Right", TileTransform::RotateClockwise)
                .with_keys("Z")
                .with_icon("rotate-cw"),
            create_transform(ActionId::RotateLeft, "Rotate Left", TileTransform::RotateAnticlockwise)
                .with_keys("Shift+Z")
                .with_icon("rotate-ccw"),
        ],
        vec![
            create_nudge(ActionId::NudgeLeft, "Nudge Left", IVec2::NEG_X, false).with_keys("Left"),
            create_nudge(ActionId::NudgeRight, "Nudge Right", IVec2::X, false).with_keys("Right"),
            create_nudge(ActionId::NudgeUp, "Nudge Up", IVec2::NEG_Y, false).with_keys("Up"),
            create_nudge(ActionId::NudgeDown, "Nudge Down", IVec2::Y, false).with_keys("Down"),
            create_nudge(ActionId::NudgeLeftByTile, "Nudge Left by a Tile", IVec2::NEG_X, true).with_keys("Shift+Left"),
            create_nudge(ActionId::NudgeRightByTile, "Nudge Right by a Tile", IVec2::X, true).with_keys("Shift+Right"),
            create_nudge(ActionId::NudgeUpByTile, "Nudge Up by a Tile", IVec2::NEG_Y, true).with_keys("Shift+Up"),
            create_nudge(ActionId::NudgeDownByTile, "Nudge Down by a Tile", IVec2::Y, true).with_keys("Shift+Down"),
        ],
    ];
    Menu { name: "Edit", groups }
}
