//! The actions that find, replace and rename in a whole project.

use playtile::editor::control::docking::is_panel_visible;
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::document::EditKind;
use playtile::editor::ids::ActionId;
use playtile::editor::panel_id::PanelId;
use playtile::map::{Gid, PropertyValue};

use super::case::{ActionCase, CASE_MAP, DocumentEffect};

pub fn check_find(case: &mut ActionCase, expected_query: &str) -> DocumentEffect {
    case.find_mut().query_text.clear();
    case.run_tested_action();
    assert!(is_panel_visible(case, PanelId::Find));
    assert_eq!(case.find().query_text, expected_query);
    DocumentEffect::Unchanged
}

/// Runs the action, submits its form with `values`, and accepts the preview.
fn apply_form(case: &mut ActionCase, values: &[(FieldId, &str)]) {
    case.run_tested_action();
    case.submit_form(values);
    case.apply_preview();
}

/// Gives the map the class `Hall`, and the property `motto` with the value `onward`.
fn label_map(case: &mut ActionCase) {
    let mut tab = case.tab_mut();
    tab.edit_map(EditKind::EditMap, |map| {
        map.class = "Hall".into();
        map.properties.set("motto", PropertyValue::String("onward".into()));
    });
    tab.commit_transaction();
}

pub fn check_replace_value(case: &mut ActionCase) -> DocumentEffect {
    label_map(case);
    apply_form(case, &[(FieldId::OldValue, "onward"), (FieldId::NewValue, "upward")]);
    assert_eq!(case.map().properties.get("motto").unwrap().as_str(), Some("upward"));
    DocumentEffect::Edit
}

pub fn check_rename_class(case: &mut ActionCase) -> DocumentEffect {
    label_map(case);
    apply_form(case, &[(FieldId::OldName, "Hall"), (FieldId::NewName, "Gallery")]);
    assert_eq!(case.map().class, "Gallery");
    DocumentEffect::Edit
}

pub fn check_rename_property(case: &mut ActionCase) -> DocumentEffect {
    label_map(case);
    apply_form(case, &[(FieldId::OldName, "motto"), (FieldId::NewName, "slogan")]);
    assert_eq!(case.map().properties.get("slogan").unwrap().as_str(), Some("onward"));
    DocumentEffect::Edit
}

pub fn check_replace_tile(case: &mut ActionCase) -> DocumentEffect {
    apply_form(case, &[(FieldId::Tile, "0"), (FieldId::NewTile, "4")]);
    assert_eq!(case.get_gid(3, 3), Gid(5));
    DocumentEffect::Edit
}

pub fn check_match_tiles(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    case.submit_form(&[(FieldId::PreviousImage, "tiles.png")]);
    assert!(case.notifications().as_slice()[0].text.contains("No tile"));
    DocumentEffect::Unchanged
}

pub fn check_file_rename(case: &mut ActionCase, old_path: &str) -> DocumentEffect {
    apply_form(case, &[(FieldId::Name, "renamed")]);
    assert!(!case.get_path(old_path).exists());
    case.run_action(ActionId::Undo);
    assert!(case.get_path(old_path).exists() && case.tab().document().path() == case.get_path(CASE_MAP));
    DocumentEffect::Unchanged
}
