//! The Layer menu.

use playtile::editor::control::docking::{is_panel_visible, show_panel};
use playtile::editor::control::gestures::choose_stamp;
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::panel_id::PanelId;
use playtile::geometry::ivec2;
use playtile::map::{Content, Gid, Layer, PropertyValue};

use super::case::{ActionCase, DocumentEffect};

/// Runs the action, which has to insert the layer `expected_name` above `Ground` and make it current.
fn check_layer_insertion(case: &mut ActionCase, expected_name: &str) {
    case.run_tested_action();
    assert_eq!(case.list_layer_names(), ["Ground", expected_name, "Tiles", "Objects", "Zones", "Entities"]);
    assert_eq!(case.get_current_layer().name, expected_name);
}

pub fn check_new_tile_layer(case: &mut ActionCase) -> DocumentEffect {
    check_layer_insertion(case, "Tiles 2");
    assert_eq!(case.count_tiles(), 0);
    DocumentEffect::Edit
}

pub fn check_new_object_layer(case: &mut ActionCase) -> DocumentEffect {
    check_layer_insertion(case, "Objects 2");
    assert!(case.get_current_layer().is_object_layer());
    assert_eq!(case.tools().tool_type().id, ToolId::Select);
    DocumentEffect::Edit
}

pub fn check_new_image_layer(case: &mut ActionCase) -> DocumentEffect {
    let get_image_source = |case: &ActionCase| match &case.get_current_layer().content {
        Content::Image(content) => content.image.as_ref().map(|image| image.source.to_string()),
        _ => panic!("the current layer is no image layer"),
    };
    check_layer_insertion(case, "Image");
    case.submit_path("game/art/platformer/hills.png");
    assert_eq!(get_image_source(case).as_deref(), Some("art/platformer/hills.png"));
    // Choosing the image is a history step of its own, because cancelling that dialog keeps the layer.
    case.run_action(ActionId::Undo);
    assert_eq!(get_image_source(case), None);
    DocumentEffect::Edit
}

pub fn check_group(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    let group = case.get_current_layer();
    assert_eq!(group.name, "Group");
    assert_eq!(Vec::from_iter(group.children().iter().map(|layer| layer.name.as_str())), ["Ground"]);
    DocumentEffect::Edit
}

pub fn check_rename(case: &mut ActionCase) -> DocumentEffect {
    show_panel(case, PanelId::History);
    case.run_tested_action();
    assert!(is_panel_visible(case, PanelId::Inspector));
    assert!(case.panels().focuses_name);
    DocumentEffect::Unchanged
}

pub fn check_duplicate(case: &mut ActionCase) -> DocumentEffect {
    check_layer_insertion(case, "Ground 2");
    let layers = &case.map().layers;
    assert!(layers[0].grid() == layers[1].grid());
    assert_ne!(layers[0].id, layers[1].id);
    DocumentEffect::Edit
}

pub fn check_merge_down(case: &mut ActionCase) -> DocumentEffect {
    check_order(case, &["Ground", "Objects", "Zones", "Entities"]);
    assert_eq!(case.get_gid(3, 3), Gid(1));
    assert_eq!(case.get_gid(5, 5), Gid(1));
    DocumentEffect::Edit
}

/// Runs the action on the layer `Tiles`, after which the layers have to be `expected_names`.
pub fn check_order(case: &mut ActionCase, expected_names: &[&str]) -> DocumentEffect {
    case.run_action(ActionId::GoToLayerAbove);
    case.run_tested_action();
    assert_eq!(case.list_layer_names(), expected_names);
    DocumentEffect::Edit
}

/// Runs the action on the layer `Tiles`, after which `expected_name` has to be current.
pub fn check_navigation(case: &mut ActionCase, expected_name: &str) -> DocumentEffect {
    case.tab_mut().view.layer = Some(*case.map().layers[1].key);
    case.run_tested_action();
    assert_eq!(case.get_current_layer().name, expected_name);
    DocumentEffect::Unchanged
}

pub fn check_flag_toggle(case: &mut ActionCase, get_flag: fn(&Layer) -> bool) -> DocumentEffect {
    let initial_flag = get_flag(case.get_current_layer());
    case.run_tested_action();
    assert_eq!(get_flag(case.get_current_layer()), !initial_flag);
    DocumentEffect::Edit
}

pub fn check_solid_layer(case: &mut ActionCase) -> DocumentEffect {
    case.run_action(ActionId::GoToLayerAbove);
    // A tile without data of its own has the flags of its layer.
    let tile_id = (0..).find(|&id| case.get_first_tileset().tiles.get(id).is_none()).unwrap();
    choose_stamp(case, Stamp::from_gid(Gid(1 + tile_id)));
    case.click((5, 5));
    assert!(!case.is_wall(ivec2(5, 5)));
    case.run_tested_action();
    assert_eq!(case.get_current_layer().properties.get("solid"), Some(&PropertyValue::Bool(true)));
    assert!(case.is_wall(ivec2(5, 5)));
    DocumentEffect::Edit
}
