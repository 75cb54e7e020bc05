//! The Edit menu.

use playtile::editor::ids::{ActionId, ToolId};
use playtile::geometry::{DVec2, IRect, IVec2, dvec2, ivec2};
use playtile::map::Gid;

use super::case::{ActionCase, DocumentEffect, RECTANGLE_POSITIONS};

pub fn check_undo(case: &mut ActionCase) -> DocumentEffect {
    case.click((7, 7));
    case.click((8, 7));
    case.run_tested_action();
    assert_eq!(case.get_gid(7, 7), Gid(1));
    assert_eq!(case.get_gid(8, 7), Gid::EMPTY);
    DocumentEffect::Other
}

pub fn check_redo(case: &mut ActionCase) -> DocumentEffect {
    case.click((7, 7));
    case.run_action(ActionId::Undo);
    case.run_tested_action();
    assert_eq!(case.get_gid(7, 7), Gid(1));
    DocumentEffect::Edit
}

/// Asserts that pasting gives the block of [`ActionCase::select_cell_block`] as the stamp.
fn assert_clipboard_has_cell_block(case: &mut ActionCase) {
    case.run_action(ActionId::Paste);
    let stamp = &case.tab().view.tool_options.stamp;
    assert_eq!(Vec::from_iter(stamp.grid.tiles()), [(ivec2(3, 3), Gid(1))]);
    assert_eq!(stamp.area.size(), ivec2(3, 3));
}

/// Replaces the clipboard's content by the first rectangle.
fn copy_first_rectangle(case: &mut ActionCase) {
    case.select_rectangles(&[0]);
    case.run_action(ActionId::Copy);
}

pub fn check_cut(case: &mut ActionCase) -> DocumentEffect {
    copy_first_rectangle(case);
    case.select_cell_block();
    case.run_tested_action();
    assert_eq!(case.get_gid(3, 3), Gid::EMPTY);
    assert_clipboard_has_cell_block(case);
    DocumentEffect::Edit
}

pub fn check_copy(case: &mut ActionCase) -> DocumentEffect {
    copy_first_rectangle(case);
    case.select_cell_block();
    case.run_tested_action();
    assert_clipboard_has_cell_block(case);
    DocumentEffect::Unchanged
}

pub fn check_paste(case: &mut ActionCase) -> DocumentEffect {
    case.select_rectangles(&[2]);
    case.run_action(ActionId::Copy);
    case.hover_cell((2, 7));
    case.run_tested_action();
    assert_eq!(case.get_selected_object().position, dvec2(32.0, 112.0));
    assert_eq!(case.map().objects().count(), 6);
    DocumentEffect::Edit
}

pub fn check_paste_in_place(case: &mut ActionCase) -> DocumentEffect {
    case.select_cell_block();
    case.run_actions(&[ActionId::Copy, ActionId::GoToLayerAbove]);
    case.run_tested_action();
    assert_eq!(case.get_current_layer().name, "Tiles");
    assert_eq!(case.get_gid(3, 3), Gid(1));
    DocumentEffect::Edit
}

pub fn check_delete(case: &mut ActionCase) -> DocumentEffect {
    case.select_rectangles(&[0, 2]);
    case.run_tested_action();
    assert_eq!(case.list_rectangle_positions(), [RECTANGLE_POSITIONS[1]]);
    DocumentEffect::Edit
}

pub fn check_select_all(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    assert_eq!(case.count_selected_cells(), IRect::new(IVec2::ZERO, case.map().size).area());
    case.choose_tool(ToolId::Select);
    case.run_tested_action();
    assert_eq!(case.get_selected_objects().len(), 5);
    DocumentEffect::Unchanged
}

pub fn check_select_none(case: &mut ActionCase) -> DocumentEffect {
    case.select_cell_block();
    case.select_rectangles(&[0]);
    case.run_tested_action();
    assert!(!case.tab().view.selection.has_cells());
    assert!(!case.tab().view.selection.has_objects());
    DocumentEffect::Unchanged
}

/// Runs a transform with the Stamp tool active, where it has to give the stamp's tile `expected_flags`.
fn check_stamp_transform(case: &mut ActionCase, expected_flags: u32) {
    case.run_tested_action();
    assert_eq!(case.tab().view.tool_options.stamp.get_first_gid(), Some(Gid(1 | expected_flags)));
}

/// `expected_positions` are those of the first two rectangles after they are flipped together.
pub fn check_flip(case: &mut ActionCase, expected_flags: u32, expected_positions: [DVec2; 2]) -> DocumentEffect {
    check_stamp_transform(case, expected_flags);
    case.select_rectangles(&[0, 1]);
    case.run_tested_action();
    assert_eq!(case.list_selected_positions(), expected_positions);
    DocumentEffect::Edit
}

pub fn check_rotation(case: &mut ActionCase, expected_flags: u32, expected_degrees: f64) -> DocumentEffect {
    check_stamp_transform(case, expected_flags);
    case.select_rectangles(&[0]);
    case.run_tested_action();
    assert_eq!(case.get_selected_object().rotation.rem_euclid(360.0), expected_degrees);
    assert!(case.tab().selected_bounds().unwrap().center().abs_diff_eq(dvec2(144.0, 24.0), 1e-6));
    DocumentEffect::Edit
}

/// Cells move by one cell in `direction`, and objects by `pixel_count` pixels.
pub fn check_nudge(case: &mut ActionCase, direction: IVec2, pixel_count: f64) -> DocumentEffect {
    case.select_cell_block();
    case.run_tested_action();
    assert_eq!(case.get_gid(3, 3), Gid::EMPTY);
    assert_eq!(case.get_gid(3 + direction.x, 3 + direction.y), Gid(1));
    case.run_action(ActionId::Undo);
    case.select_rectangles(&[1]);
    case.run_tested_action();
    assert_eq!(case.get_selected_object().position, RECTANGLE_POSITIONS[1] + direction.as_dvec2() * pixel_count);
    DocumentEffect::Edit
}
