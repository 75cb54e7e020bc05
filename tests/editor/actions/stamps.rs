//! The Stamps menu, and the actions on several layers.

use playtile::editor::commands::layer_selection::list_selected_layers;
use playtile::editor::commands::objects::edit_selected_objects;
use playtile::editor::control::gestures::{choose_stamp, commit_transaction};
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::document::EditKind;
use playtile::editor::edit::prefab_marker::is_marker;
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::geometry::dvec2;
use playtile::map::Gid;

use super::case::{ActionCase, DocumentEffect};

fn remove_directory(case: &ActionCase, path: &str) {
    std::fs::remove_dir_all(case.get_path(path)).unwrap();
}

pub fn check_select_all_layers(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    assert_eq!(list_selected_layers(case.tab()).len(), 5);
    case.run_tested_action();
    assert_eq!(list_selected_layers(case.tab()), [*case.get_current_layer().key]);
    DocumentEffect::Unchanged
}

pub fn check_copy_all_layers(case: &mut ActionCase) -> DocumentEffect {
    case.choose_tool(ToolId::SelectCells);
    case.drag((3, 1), (9, 5));
    case.run_tested_action();
    case.run_action(ActionId::Paste);
    let region = case.tab().view.tool_options.stamp.brush.as_ref().unwrap().region();
    assert_eq!(Vec::from_iter(region.all_layers().map(|layer| layer.name.as_str())), ["Ground", "Tiles", "Objects"]);
    DocumentEffect::Unchanged
}

pub fn check_save_stamp(case: &mut ActionCase) -> DocumentEffect {
    case.select_cell_block();
    case.run_tested_action();
    case.submit_form(&[(FieldId::Name, "dot")]);
    assert!(case.read_file("game/stamps/dot.stamp").contains(r#""name":"dot""#));
    remove_directory(case, "game/stamps");
    DocumentEffect::Unchanged
}

pub fn check_open_stamp(case: &mut ActionCase) -> DocumentEffect {
    case.select_cell_block();
    case.run_action(ActionId::StoreStamp(1));
    choose_stamp(case, Stamp::default());
    case.run_tested_action();
    case.submit_path("game/stamps/Stamp 1.stamp");
    assert_eq!(case.tab().view.tool_options.stamp.brush.as_ref().unwrap().region().size.to_array(), [3, 3]);
    remove_directory(case, "game/stamps");
    DocumentEffect::Unchanged
}

/// Stores a stamp on `key` and chooses it again, with the tested action as one of the two steps.
pub fn check_number_key(case: &mut ActionCase, key: u8) -> DocumentEffect {
    for id in [ActionId::StoreStamp(key), ActionId::ChooseStamp(key)] {
        choose_stamp(case, Stamp::from_gid(if id == ActionId::StoreStamp(key) { Gid(7) } else { Gid(1) }));
        if id == case.action_id {
            case.run_tested_action();
        } else {
            case.run_action(id);
        }
    }
    case.click((8, 8));
    assert_eq!(case.get_gid(8, 8), Gid(7));
    remove_directory(case, "game/stamps");
    DocumentEffect::Other
}

pub fn check_make_prefab(case: &mut ActionCase) -> DocumentEffect {
    case.select_cell_block();
    case.run_tested_action();
    case.submit_form(&[(FieldId::Name, "dot")]);
    assert!(case.read_file("game/prefabs/dot.tmx").contains(r#"class="prefab""#));
    assert_eq!(case.map().objects().filter(|object| is_marker(object)).count(), 1);
    remove_directory(case, "game/prefabs");
    DocumentEffect::Edit
}

/// Makes the cells from (2, 2) to (4, 4) an instance of the new prefab `name`, and selects its marker.
fn select_new_instance(case: &mut ActionCase, name: &str) {
    case.select_cell_block();
    case.run_action(ActionId::MakePrefab);
    case.submit_form(&[(FieldId::Name, name)]);
    select_marker(case);
}

fn select_marker(case: &mut ActionCase) {
    case.choose_tool(ToolId::Select);
    case.click((2, 2));
}

pub fn check_edit_prefab(case: &mut ActionCase) -> DocumentEffect {
    select_new_instance(case, "opened");
    case.run_tested_action();
    assert_eq!(case.tab().document().title(), "opened.tmx");
    remove_directory(case, "game/prefabs");
    DocumentEffect::Other
}

pub fn check_update_instances(case: &mut ActionCase) -> DocumentEffect {
    select_new_instance(case, "updated");
    case.replace_in_file("game/prefabs/updated.tmx", "0,1,0", "0,5,0");
    case.run_tested_action();
    assert_eq!(case.get_layer_gid("Ground", (3, 3)), Gid(5));
    remove_directory(case, "game/prefabs");
    DocumentEffect::Edit
}

pub fn check_reset_instance(case: &mut ActionCase) -> DocumentEffect {
    select_new_instance(case, "reset");
    case.set_layer_gid("Ground", (3, 3), Gid(5));
    case.run_tested_action();
    assert_eq!(case.get_layer_gid("Ground", (3, 3)), Gid(1));
    remove_directory(case, "game/prefabs");
    DocumentEffect::Edit
}

pub fn check_detach_instance(case: &mut ActionCase) -> DocumentEffect {
    select_new_instance(case, "detached");
    case.run_tested_action();
    assert!(!case.map().objects().any(|object| is_marker(object)));
    assert_eq!(case.get_layer_gid("Ground", (3, 3)), Gid(1));
    remove_directory(case, "game/prefabs");
    DocumentEffect::Edit
}

/// Places and selects an instance of a template of 16×32 pixels.
fn place_template(case: &mut ActionCase) {
    std::fs::write(case.get_path("game/barrel.tx"), r#"<template><object width="16" height="32"/></template>"#)
        .unwrap();
    case.run_action(ActionId::PlaceTemplate);
    case.submit_path("game/barrel.tx");
    case.click((7, 7));
}

pub fn check_edit_template(case: &mut ActionCase) -> DocumentEffect {
    place_template(case);
    case.run_tested_action();
    let id = case.library_mut().edited_template.take().unwrap();
    assert_eq!(case.store().get_document(id).unwrap().title(), "barrel.tx");
    DocumentEffect::Unchanged
}

/// Runs the action on an instance whose width is overridden by 8, after which both have `expected_width`.
pub fn check_template_overrides(case: &mut ActionCase, expected_width: f64) -> DocumentEffect {
    place_template(case);
    edit_selected_objects(&mut case.tab_mut(), EditKind::EditObject, |object| object.size.x = 8.0);
    commit_transaction(case);
    case.run_tested_action();
    let instance = case.get_selected_object();
    assert_eq!([instance.size, instance.template().unwrap().object.size], [dvec2(expected_width, 32.0); 2]);
    assert_eq!(instance.overrides(), Some(Default::default()));
    DocumentEffect::Edit
}
