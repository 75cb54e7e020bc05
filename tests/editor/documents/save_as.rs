//! What Save As and exports may create or replace.

use playtile::editor::dialogs::form::FieldId;
use playtile::editor::dialogs::question::AnswerId;
use playtile::editor::ids::ActionId;
use playtile::project::find_maps;

use crate::fixture::{EditorFixture, MEADOW, PROJECT, TILESET};
use crate::support::{copy_directory, exits_with, in_tree, playtile};

#[test]
fn save_as_creates_a_project_file_only_when_asked_to() {
    for answer in [AnswerId::MapOnly, AnswerId::MapAndSettings] {
        let mut fixture = EditorFixture::with_starter();
        copy_directory(&in_tree("tests/cases/save-as-creates-project-file/other"), &fixture.get_path("other"));
        fixture.run_action(ActionId::SaveAs);
        fixture.submit_path("other/backup.tmx");
        fixture.answer(answer);
        assert!(fixture.render_file("other/backup.tmx") == fixture.render_file(MEADOW));
        assert!(!fixture.tab().is_modified());
        if answer == AnswerId::MapOnly {
            assert!(!fixture.get_path("other/playtile.json").exists());
            exits_with(0, playtile().arg("test").arg(fixture.get_path("other")));
        } else {
            let text = fixture.read_file("other/playtile.json");
            assert!(text.contains("wake_distance") && !text.contains("meadow"));
        }
    }
}

#[test]
fn a_new_map_takes_its_project_edits_along_and_leaves_no_file_behind() {
    let mut fixture = EditorFixture::with_copy_of("cases/use-as");
    fixture.open("game/map.tmx");
    fixture.run_action(ActionId::NewMap);
    fixture.submit_form(&[]);
    fixture.set_project_setting(&["world", "gravity"], 900);
    fixture.run_action(ActionId::Save);
    fixture.submit_path("elsewhere/new.tmx");
    fixture.answer(AnswerId::MapAndSettings);
    assert!(fixture.read_file("elsewhere/playtile.json").contains("900"));
    assert!(!fixture.get_path(PROJECT).exists() && fixture.get_gravity(fixture.id()) == 900.0);
}

#[test]
fn save_as_within_the_project_asks_nothing_and_undo_keeps_the_new_paths() {
    let mut fixture = EditorFixture::with_starter();
    fixture.click((3, 3));
    fixture.run_action(ActionId::SaveAs);
    fixture.submit_path("game/deep/copy.tmx");
    fixture.run_actions(&[ActionId::Undo, ActionId::Save]);
    assert!(fixture.dialogs().is_empty() && fixture.render_file("game/deep/copy.tmx") == fixture.render_file(MEADOW));
    fixture.open(MEADOW);
    assert_eq!(fixture.tabs().len(), 2);
}

#[test]
fn save_as_replaces_no_source_of_another_type() {
    let mut fixture = EditorFixture::with_starter();
    let tileset_as_xml = "game/tiles.xml";
    std::fs::copy(fixture.get_path(TILESET), fixture.get_path(tileset_as_xml)).unwrap();
    for path in [PROJECT, "game/art/platformer/sprites.json", tileset_as_xml] {
        let text_before = fixture.read_file(path);
        fixture.run_action(ActionId::SaveAs);
        fixture.submit_path(path);
        fixture.answer(AnswerId::Replace);
        assert!(fixture.read_file(path) == text_before && fixture.list_errors().last().unwrap().contains(&path[5..]));
    }
}

#[test]
fn an_export_that_is_saved_into_the_project_becomes_one_of_its_maps() {
    let mut fixture = EditorFixture::with_starter();
    exits_with(0, playtile().current_dir(fixture.get_path("game")).args(["export", "meadow.tmx", "out.tmx"]));
    fixture.open("game/out.tmx");
    fixture.run_action(ActionId::SaveAs);
    fixture.submit_path("game/copy.tmx");
    fixture.click((3, 3));
    fixture.run_actions(&[ActionId::Save, ActionId::Undo, ActionId::Save]);
    assert!(find_maps(&fixture.get_path("game")).unwrap().contains(&fixture.get_path("game/copy.tmx")));
}

#[test]
fn an_export_creates_no_project_file_and_is_remembered_all_the_same() {
    let mut fixture = EditorFixture::with_copy_of("cases/use-as");
    fixture.open("game/map.tmx");
    fixture.run_action(ActionId::Export);
    fixture.submit_form(&[(FieldId::Format, "json")]);
    std::fs::remove_file(fixture.get_path("game/export/map.json")).unwrap();
    fixture.crash_and_restart();
    fixture.run_action(ActionId::Export);
    assert!(fixture.get_path("game/export/map.json").exists() && !fixture.get_path(PROJECT).exists());
}
