//! The Tools menu. Each tool is chosen and then used once.

use std::collections::BTreeSet;

use playtile::editor::commands::tiles::get_terrain;
use playtile::editor::control::gestures::choose_stamp;
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::geometry::{dvec2, ivec2};
use playtile::map::{Gid, Shape};

use super::case::{ActionCase, DocumentEffect, RECTANGLE_POSITIONS};

/// The tiles that the layer `Ground` starts with: the floor, and one above it.
const INITIAL_TILE_COUNT: usize = 24 + 1;

/// Clicks the corners of a right triangle at (16, 16), and then the first again.
fn draw_triangle(case: &mut ActionCase) {
    for (x, y) in [(16.0, 16.0), (80.0, 16.0), (16.0, 80.0), (16.0, 16.0)] {
        case.click_point(dvec2(x, y));
    }
}

pub fn check_tool(case: &mut ActionCase, tool_id: ToolId) -> DocumentEffect {
    match tool_id {
        ToolId::Stamp => case.choose_tool(ToolId::Eraser),
        ToolId::EditPoints => {
            case.choose_tool(ToolId::Polygon);
            draw_triangle(case);
        }
        ToolId::PlayPointer => case.run_actions(&[ActionId::Play, ActionId::Pause]),
        _ => {}
    }
    case.run_tested_action();
    assert_eq!(case.tools().tool_type().id, tool_id);
    use_tool(case, tool_id)
}

/// Makes one gesture with the active tool `tool_id`, and asserts its effect.
fn use_tool(case: &mut ActionCase, tool_id: ToolId) -> DocumentEffect {
    match tool_id {
        ToolId::Stamp => {
            case.drag((7, 7), (9, 7));
            assert_eq!(case.count_tiles(), INITIAL_TILE_COUNT + 3);
            assert_eq!(case.get_gid(8, 7), Gid(1));
            DocumentEffect::Edit
        }
        ToolId::Terrain => {
            case.drag((7, 6), (11, 6));
            assert_eq!(case.count_tiles(), INITIAL_TILE_COUNT + 5);
            assert_ne!(case.get_gid(7, 6), case.get_gid(9, 6));
            DocumentEffect::Edit
        }
        ToolId::Fill => {
            case.click((7, 13));
            assert_eq!(case.count_tiles(), INITIAL_TILE_COUNT + 24 * 5);
            DocumentEffect::Edit
        }
        ToolId::Shape => {
            case.drag((7, 2), (10, 4));
            assert_eq!(case.count_tiles(), INITIAL_TILE_COUNT + 4 * 3);
            DocumentEffect::Edit
        }
        ToolId::Eraser => {
            case.click((3, 3));
            assert_eq!(case.get_gid(3, 3), Gid::EMPTY);
            assert_eq!(case.count_tiles(), INITIAL_TILE_COUNT - 1);
            DocumentEffect::Edit
        }
        ToolId::SelectCells => {
            case.drag((7, 2), (10, 4));
            assert_eq!(case.count_selected_cells(), 4 * 3);
            DocumentEffect::Unchanged
        }
        ToolId::Wand => {
            case.click((0, 10));
            assert_eq!(case.count_selected_cells(), 24);
            DocumentEffect::Unchanged
        }
        ToolId::SameTile => {
            case.click((0, 10));
            assert_eq!(case.count_selected_cells(), INITIAL_TILE_COUNT as u64);
            DocumentEffect::Unchanged
        }
        ToolId::Select => {
            case.drag((13, 3), (13, 6));
            assert_eq!(case.get_selected_object().position, RECTANGLE_POSITIONS[1] + dvec2(0.0, 48.0));
            DocumentEffect::Edit
        }
        ToolId::Place => {
            case.click((7, 9));
            assert_eq!(case.get_selected_object().class, "player");
            assert_eq!(case.tab().selected_bounds().unwrap().bottom_center(), dvec2(120.0, 160.0));
            DocumentEffect::Edit
        }
        ToolId::Zone => {
            assert_eq!(drag_box_object(case), Shape::Rectangle);
            assert_eq!(case.get_selected_object().class, "goal");
            DocumentEffect::Edit
        }
        ToolId::Ellipse => {
            assert_eq!(drag_box_object(case), Shape::Ellipse);
            DocumentEffect::Edit
        }
        ToolId::Text => {
            assert!(matches!(drag_box_object(case), Shape::Text(_)));
            assert!(case.panels().focuses_name);
            DocumentEffect::Edit
        }
        ToolId::Point => {
            case.click_point(dvec2(33.0, 47.0));
            assert_eq!(case.get_selected_object().shape, Shape::Point);
            assert_eq!(case.get_selected_object().position, dvec2(32.0, 48.0));
            DocumentEffect::Edit
        }
        ToolId::Polygon => {
            draw_triangle(case);
            let expected_points = vec![dvec2(0.0, 0.0), dvec2(64.0, 0.0), dvec2(0.0, 64.0)];
            assert_eq!(case.get_selected_object().shape, Shape::Polygon(expected_points));
            DocumentEffect::Edit
        }
        ToolId::EditPoints => {
            case.drag_points(dvec2(80.0, 16.0), dvec2(96.0, 32.0));
            assert_eq!(case.get_selected_object().shape.points().unwrap()[1], dvec2(80.0, 16.0));
            DocumentEffect::Edit
        }
        ToolId::PlayPointer => {
            case.click((1, 9));
            assert_eq!(case.get_session().inspected_entity, Some(case.get_game_state().player().unwrap().id));
            DocumentEffect::Unchanged
        }
    }
}

/// Drags over 3×2 cells, asserts that the new object covers them, and returns its shape.
fn drag_box_object(case: &mut ActionCase) -> Shape {
    case.drag((1, 5), (3, 6));
    let object = case.get_selected_object();
    assert_eq!(object.position, dvec2(16.0, 80.0));
    assert_eq!(object.size, dvec2(48.0, 32.0));
    object.shape
}

pub fn check_random_tiles(case: &mut ActionCase) -> DocumentEffect {
    choose_stamp(case, Stamp::from_tiles([(ivec2(0, 0), Gid(2)), (ivec2(0, 1), Gid(3))]));
    case.run_tested_action();
    case.drag((0, 12), (23, 12));
    // Without the option, the stamp would paint two rows of one GID each.
    assert_eq!(case.count_tiles(), INITIAL_TILE_COUNT + 24);
    assert_eq!(BTreeSet::from_iter((0..24).map(|x| case.get_gid(x, 12).0)), [2, 3].into());
    DocumentEffect::Edit
}

pub fn check_fill_with_terrain(case: &mut ActionCase) -> DocumentEffect {
    case.choose_tool(ToolId::Shape);
    case.run_tested_action();
    case.drag((7, 2), (11, 6));
    let wang_index = get_terrain(case.tab()).unwrap().index;
    assert_eq!(wang_index.get_wang_id(case.get_gid(9, 4)), Some(wang_index.get_uniform_id(1)));
    assert_ne!(case.get_gid(7, 2), case.get_gid(9, 4));
    DocumentEffect::Edit
}

pub fn check_elliptical_shapes(case: &mut ActionCase) -> DocumentEffect {
    case.choose_tool(ToolId::Shape);
    case.run_tested_action();
    case.drag((7, 1), (15, 6));
    assert_eq!(case.get_gid(7, 1), Gid::EMPTY);
    assert_eq!(case.count_tiles(), INITIAL_TILE_COUNT + 2 * (5 + 7 + 9));
    DocumentEffect::Edit
}
