//! The Object menu.

use playtile::editor::dialogs::form::FieldId;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::panels::WindowKind;
use playtile::editor::view::tool_options::PlacementItem;
use playtile::editor::workflows::kinds::get_chosen_kind;
use playtile::geometry::{DVec2, dvec2};
use playtile::map::PropertyValue;

use super::case::{ActionCase, DocumentEffect, RECTANGLE_POSITIONS};

const TEMPLATE_PATH: &str = "game/crate.tx";
const TEMPLATE_TEXT: &str = r#"<template><object name="crate" width="16" height="32"/></template>"#;

pub fn check_new_kind(case: &mut ActionCase, is_zone: bool, base_name: &str) -> DocumentEffect {
    case.run_tested_action();
    case.submit_form(&[(FieldId::Name, "derived"), (FieldId::BasedOn, base_name)]);
    let kinds = case.tab().project().rules.kinds(is_zone);
    assert!(kinds["derived"].traits.keys().eq(kinds[base_name].traits.keys()));
    assert_eq!(get_chosen_kind(case).as_deref(), Some("derived"));
    assert!(case.panels().is_open(WindowKind::KindEditor));
    DocumentEffect::Edit
}

pub fn check_add_atlas(case: &mut ActionCase) -> DocumentEffect {
    let image_path = case.get_path("game/art/platformer/hills.png");
    case.run_tested_action();
    case.submit_path(&image_path);
    case.submit_form(&[(FieldId::TileWidth, "160"), (FieldId::TileHeight, "160")]);
    assert_eq!(case.tab().project().rules.atlases["hills"].file, image_path);
    assert!(case.has_notification("Added 4 frames"));
    DocumentEffect::Edit
}

pub fn check_duplicate(case: &mut ActionCase) -> DocumentEffect {
    case.select_rectangles(&[1]);
    let original = case.get_selected_object();
    case.run_tested_action();
    let copy = case.get_selected_object();
    assert_eq!(case.list_rectangle_positions().len(), 4);
    assert_eq!(copy.position, original.position + dvec2(16.0, 0.0));
    assert_eq!(copy.size, original.size);
    assert_ne!(copy.id, original.id);
    DocumentEffect::Edit
}

pub fn check_link_both_ways(case: &mut ActionCase) -> DocumentEffect {
    let first_id = case.draw_door(5).id;
    case.run_tested_action();
    case.click((12, 8));
    let second_id = case.get_selected_object().id;
    for (door_id, target_id) in [(first_id, second_id), (second_id, first_id)] {
        let door = case.map().objects().find(|object| object.id == door_id).unwrap();
        assert_eq!(door.properties.get("target"), Some(&PropertyValue::Object(target_id)));
    }
    DocumentEffect::Edit
}

pub fn check_go_to_other_end(case: &mut ActionCase) -> DocumentEffect {
    let first_id = case.draw_door(5).id;
    case.run_action(ActionId::LinkBothWays);
    case.click((12, 8));
    case.run_tested_action();
    assert_eq!(case.get_selected_object().id, first_id);
    DocumentEffect::Unchanged
}

/// Runs the action on the rectangle `selected_index`. `expected_order` lists the rectangles from bottom to top.
pub fn check_reorder(case: &mut ActionCase, selected_index: usize, expected_order: [usize; 3]) -> DocumentEffect {
    case.select_rectangles(&[selected_index]);
    case.run_tested_action();
    assert_eq!(case.list_rectangle_positions(), expected_order.map(|index| RECTANGLE_POSITIONS[index]));
    DocumentEffect::Edit
}

/// `expected_positions` are those of the first two rectangles after they are aligned.
pub fn check_alignment(case: &mut ActionCase, expected_positions: [DVec2; 2]) -> DocumentEffect {
    case.select_rectangles(&[0, 1]);
    case.run_tested_action();
    assert_eq!(case.list_selected_positions(), expected_positions);
    DocumentEffect::Edit
}

pub fn check_place_template(case: &mut ActionCase) -> DocumentEffect {
    std::fs::write(case.get_path(TEMPLATE_PATH), TEMPLATE_TEXT).unwrap();
    case.run_tested_action();
    case.submit_path(TEMPLATE_PATH);
    case.click((7, 7));
    let object = case.get_selected_object();
    assert_eq!(object.size, dvec2(16.0, 32.0));
    assert_eq!(object.instance.unwrap().source, "crate.tx");
    DocumentEffect::Edit
}

pub fn check_save_as_template(case: &mut ActionCase) -> DocumentEffect {
    case.select_rectangles(&[1]);
    case.run_tested_action();
    case.submit_path("game/saved.tx");
    let template = playtile::format::read_template(case.read_file("game/saved.tx").as_bytes()).unwrap();
    assert_eq!(template.object.size, dvec2(64.0, 32.0));
    assert_eq!(case.tab().view.tool_options.placement_item, PlacementItem::Template(case.get_path("game/saved.tx")));
    assert_eq!(case.tools().tool_type().id, ToolId::Place);
    DocumentEffect::Unchanged
}

pub fn check_detach_template(case: &mut ActionCase) -> DocumentEffect {
    std::fs::write(case.get_path(TEMPLATE_PATH), TEMPLATE_TEXT).unwrap();
    case.open(TEMPLATE_PATH);
    case.click((7, 7));
    case.run_tested_action();
    let object = case.get_selected_object();
    assert!(object.instance.is_none());
    assert_eq!(object.name, "crate");
    assert_eq!(object.size, dvec2(16.0, 32.0));
    DocumentEffect::Edit
}

pub fn check_edit_types(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    assert!(case.panels_mut().close_window(playtile::editor::panels::WindowKind::TypeEditor));
    DocumentEffect::Unchanged
}
