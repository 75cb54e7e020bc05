//! Renaming classes, properties, members and enum values.

use playtile::editor::dialogs::cancel_dialog;
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::workflows::project_wide::renames::{ask_rename_member, rename_enum_value, rename_type};
use playtile::project::Workspace;

use super::*;
use crate::fixture::MEADOW;

impl EditorFixture {
    fn preview_rename(&mut self, action_id: ActionId, old_name: &str, new_name: &str, class: &str) {
        self.run_action(action_id);
        self.submit_form(&[(FieldId::OldName, old_name), (FieldId::NewName, new_name), (FieldId::OnlyClass, class)]);
    }

    fn apply_and_save(&mut self) {
        self.wait_until_idle();
        self.apply_preview();
        self.run_action(ActionId::Save);
    }
}

#[test]
fn a_class_rename_is_previewed_and_changes_only_the_name() {
    let mut fixture = create_project();
    let old_files = fixture.read_project();
    fixture.preview_rename(ActionId::RenameClass, "Villager", "Citizen", "");
    assert_eq!(fixture.list_previewed_files(), ["game.tiled-project", "guard.tx", "shop.tmj", "town.tmx"]);
    cancel_dialog(&mut fixture);
    assert!(!fixture.tab().is_modified());
    fixture.preview_rename(ActionId::RenameClass, "Villager", "Citizen", "");
    fixture.apply_and_save();
    fixture.assert_replaced(&old_files, &[TOWN, SHOP, TEMPLATE, TYPES], "Villager", "Citizen");
    assert!(!fixture.get_path("game/playtile.json").exists());
    fixture.assert_single_step(&old_files);
}

#[test]
fn a_property_rename_can_be_limited_to_a_class() {
    let mut fixture = create_project();
    let old_files = fixture.read_project();
    fixture.preview_rename(ActionId::RenameProperty, "pace", "speed", "Villager");
    let town = fixture.get_preview().files.iter().find(|file| file.name == "town.tmx").unwrap();
    assert_eq!(town.lines, ["Object 1 `Аня` on `People`: property `pace` → `speed`"]);
    fixture.apply_and_save();
    fixture.assert_replaced(&old_files, &[TOWN, SHOP, TYPES], "pace", "speed");
    assert_eq!(["pace=3", "speed=5"].map(|query| fixture.find_in_project(query)), [1, 1]);
    fixture.assert_single_step(&old_files);
}

#[test]
fn a_property_rename_that_would_lose_a_value_is_refused() {
    let mut fixture = create_project();
    fixture.preview_rename(ActionId::RenameProperty, "DEST_MAP", "next", "");
    assert!(fixture.list_errors()[0].contains("town.tmx") && fixture.dialogs().is_empty());
    assert!(!fixture.tab().is_modified());
}

#[test]
fn renames_in_the_editor_of_types_reach_the_maps() {
    let mut fixture = create_project();
    fixture.run_action(ActionId::EditTypes);
    let old_files = fixture.read_project();
    rename_enum_value(&mut fixture, 0, "calm".into(), "quiet".into());
    fixture.apply_and_save();
    fixture.assert_replaced(&old_files, &[TOWN, SHOP, TEMPLATE, TYPES], "calm", "quiet");
    fixture.assert_single_step(&old_files);

    let old_files = fixture.read_project();
    rename_type(&mut fixture, 0, "Temper".into());
    fixture.apply_and_save();
    fixture.assert_replaced(&old_files, &[TOWN, TEMPLATE, TYPES], "Mood", "Temper");

    let old_files = fixture.read_project();
    ask_rename_member(&mut fixture, 1);
    fixture.submit_form(&[(FieldId::OldName, "mood"), (FieldId::NewName, "humour")]);
    fixture.apply_and_save();
    fixture.assert_replaced(&old_files, &[TOWN, SHOP, TEMPLATE, TYPES], "mood", "humour");
}

#[test]
fn a_preview_is_computed_again_if_a_file_has_changed() {
    let mut fixture = create_project();
    fixture.preview_rename(ActionId::RenameClass, "Villager", "Citizen", "");
    fixture.change_externally(TOWN, "name=\"exit\"", "name=\"exit\" type=\"Villager\"");
    accept_dialog(&mut fixture, None);
    fixture.apply_and_save();
    assert_eq!(fixture.read_file(TOWN).matches("Citizen").count(), 2);
}

#[test]
fn the_game_is_unchanged_by_renaming_a_terrain_class_or_a_field() {
    let mut fixture = EditorFixture::with_starter();
    let describe_level = |fixture: &EditorFixture| {
        let stage = Workspace::default().stage(&fixture.get_path(MEADOW)).unwrap();
        let cells = stage.map.cell_bounds().cells();
        let wall_count =
            cells.filter(|cell| stage.level.terrain.cell(*cell).is_some_and(|cell| cell.is_wall())).count();
        let ridge = Workspace::default().stage(&fixture.get_path("game/ridge.tmx")).unwrap();
        (wall_count, Vec::from_iter(ridge.level.zones().iter().filter_map(|zone| zone.exit()).map(|it| it.map.clone())))
    };
    let expected_level = describe_level(&fixture);
    assert!(expected_level.0 > 0 && !expected_level.1.is_empty());
    fixture.preview_rename(ActionId::RenameClass, "ground", "earth", "");
    fixture.apply_and_save();
    fixture.preview_rename(ActionId::RenameProperty, "map", "destination", "");
    fixture.apply_and_save();
    assert!(fixture.read_file("game/ridge.tmx").contains("\"destination\""));
    assert_eq!(describe_level(&fixture), expected_level);
}
