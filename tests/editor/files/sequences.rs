//! Sequences of Save As, remap, undo, recovery and Quit in which an edit could be lost or replaced.

use std::fs;

use playtile::editor::Editor;
use playtile::editor::control::navigation::show_tab;
use playtile::editor::dialogs::question::AnswerId;
use playtile::editor::ids::ActionId;
use playtile::editor::io::session::start_session;
use playtile::editor::update::update_editor;
use playtile::editor::workflows::problems::find_conflict;
use playtile::project::Workspace;
use playtile::project::starter::STARTERS;

use crate::fixture::{EditorFixture, HOLLOW, MEADOW, PROJECT, TILESET};

const NESTED_MAP: &str = "game/deep/moved.tmx";

#[test]
fn a_remap_after_save_as_writes_references_for_the_new_directory() {
    let mut fixture = EditorFixture::with_starter();
    let expected_image = fixture.render_file(MEADOW);
    fixture.run_action(ActionId::SaveAs);
    fixture.submit_path(NESTED_MAP);
    fixture.widen_image_and_remap();
    assert!(fixture.read_file(NESTED_MAP).contains("\"../art/platformer/tiles.tsx\""));
    assert!(fixture.render_file(NESTED_MAP) == expected_image);
}

#[test]
fn undoing_a_remap_after_save_as_writes_references_for_the_new_directory() {
    let mut fixture = EditorFixture::with_starter();
    fixture.widen_image_and_remap();
    fixture.run_action(ActionId::SaveAs);
    fixture.submit_path(NESTED_MAP);
    fixture.run_action(ActionId::Undo);
    assert!(fixture.read_file(NESTED_MAP).contains("\"../art/platformer/tiles.tsx\""));
}

#[test]
fn redoing_a_reload_does_not_replace_a_newer_external_version_without_a_question() {
    let mut fixture = EditorFixture::with_starter();
    fixture.click((3, 3));
    fixture.change_externally(MEADOW, "\"Scenery\"", "\"First\"");
    fixture.run_actions(&[ActionId::Reload, ActionId::Undo]);
    fixture.change_externally(MEADOW, "\"First\"", "\"Second\"");
    fixture.run_actions(&[ActionId::Redo, ActionId::Save]);
    assert!(fixture.read_file(MEADOW).contains("\"Second\""));
}

#[test]
fn a_project_conflict_is_recovered_after_a_crash() {
    let mut fixture = EditorFixture::with_starter();
    fixture.set_project_setting(&["world", "wake_distance"], 5);
    fixture.change_externally(PROJECT, "\"wake_distance\": 4", "\"wake_distance\": 60");
    assert!(find_conflict(fixture.tab()).is_some());
    fixture.crash_and_restart();
    assert!(find_conflict(fixture.tab()).is_some());
    fixture.run_action(ActionId::Save);
    assert!(fixture.read_file(PROJECT).contains("\"wake_distance\": 60"));
}

#[test]
fn save_as_onto_a_closed_map_that_undo_has_modified_writes_the_active_map() {
    let mut fixture = EditorFixture::with_starter();
    let meadow_id = fixture.id();
    fixture.open(HOLLOW);
    let hollow_id = fixture.id();
    show_tab(&mut fixture, meadow_id);
    fixture.set_map_class("source");
    fixture.draw_door(5);
    fixture.run_action(ActionId::LinkBothWays);
    show_tab(&mut fixture, hollow_id);
    fixture.click((5, 5));
    fixture.run_actions(&[ActionId::Save, ActionId::Close, ActionId::Undo, ActionId::SaveAs]);
    fixture.submit_path(HOLLOW);
    fixture.answer(AnswerId::Replace);
    assert_eq!(fixture.list_errors(), [""; 0]);
    assert!(fixture.read_file(HOLLOW).contains("class=\"source\""));
}

#[test]
fn saving_the_sample_again_keeps_unsaved_edits_of_its_tileset_copy() {
    let mut fixture = EditorFixture::new();
    start_session(&mut fixture, &[]);
    fixture.wait_until_idle();
    fixture.run_action(ActionId::Save);
    fixture.submit_path("copy/first.tmx");
    fixture.answer(AnswerId::MapAndSettings);
    let first_id = fixture.id();
    fixture.set_first_tileset_class("unsaved");
    fixture.open(STARTERS[0].first_map());
    fixture.run_actions(&[ActionId::SolidTiles, ActionId::Save]);
    fixture.submit_path("copy/second.tmx");
    assert_eq!(fixture.store().get_map(first_id).tilesets[0].tileset.class, "unsaved");
}

#[test]
fn recovered_edits_of_a_deleted_tileset_are_shown_and_saved() {
    let mut fixture = EditorFixture::with_starter();
    fixture.set_first_tileset_class("edited");
    update_editor(&mut fixture);
    fixture.editor = Editor::new(Workspace::default(), None);
    fs::remove_file(fixture.get_path(TILESET)).unwrap();
    fixture.crash_and_restart();
    assert_eq!(fixture.get_first_tileset().class, "edited");
    fixture.run_action(ActionId::Save);
    assert!(fixture.read_file(TILESET).contains("edited"));
}

#[test]
fn a_file_at_the_suggested_path_of_an_untitled_map_opens_in_its_own_tab() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    let path = fixture.tab().document().path().to_owned();
    fs::copy(fixture.get_path(HOLLOW), &path).unwrap();
    fixture.open(path);
    assert_eq!(fixture.list_tab_titles(), ["meadow.tmx", "Untitled", "level.tmx"]);
}

#[test]
fn quitting_does_not_save_a_declined_tileset_with_another_tab() {
    let mut fixture = EditorFixture::with_starter();
    fixture.set_first_tileset_class("declined");
    fixture.open(HOLLOW);
    fixture.set_map_class("accepted");
    fixture.run_action(ActionId::Quit);
    fixture.answer(AnswerId::DontSave);
    fixture.answer(AnswerId::Save);
    assert!(fixture.files().may_quit());
    assert!(fixture.read_file(HOLLOW).contains("accepted"));
    assert!(!fixture.read_file(TILESET).contains("declined"));
}
