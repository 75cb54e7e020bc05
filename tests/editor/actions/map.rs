//! The Map menu.

use playtile::editor::dialogs::form::FieldId;
use playtile::geometry::{dvec2, ivec2};
use playtile::map::Gid;

use super::case::{ActionCase, DocumentEffect, RECTANGLE_POSITIONS};

pub fn check_resize(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    case.submit_form(&[(FieldId::Width, "26"), (FieldId::Height, "12"), (FieldId::HorizontalAnchor, "right")]);
    assert_eq!(case.map().size, ivec2(26, 12));
    assert_eq!(case.get_gid(5, 3), Gid(1));
    assert_eq!(case.list_rectangle_positions()[0], RECTANGLE_POSITIONS[0] + dvec2(32.0, 0.0));
    DocumentEffect::Edit
}

pub fn check_crop_to_selection(case: &mut ActionCase) -> DocumentEffect {
    case.select_cell_block();
    case.run_tested_action();
    assert_eq!(case.map().size, ivec2(3, 3));
    assert_eq!(case.get_gid(1, 1), Gid(1));
    assert_eq!(case.count_tiles(), 1);
    DocumentEffect::Edit
}

pub fn check_crop_to_content(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    assert_eq!(case.map().size, ivec2(24, 8));
    assert_eq!(case.get_gid(3, 0), Gid(1));
    DocumentEffect::Edit
}

pub fn check_cover_with_rooms(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    let rooms = case.get_selected_objects();
    assert_eq!(rooms.len(), 2 * 2);
    for room in &rooms {
        assert_eq!(room.class, "room");
    }
    let covered_area = case.tab().selected_bounds().unwrap();
    assert_eq!(covered_area.union(case.tab().bounds()), covered_area);
    DocumentEffect::Edit
}
