//! Dialogs whose paths are inspected by background tasks.

use std::fs;

use playtile::editor::actions::run_action;
use playtile::editor::control::navigation::get_default_directory;
use playtile::editor::dialogs::form::{FieldId, get_top_form};
use playtile::editor::dialogs::path::PathDialog;
use playtile::editor::dialogs::{Dialog, accept_dialog, cancel_dialog};
use playtile::editor::ids::ActionId;
use playtile::editor::play::playtests::ask_rename_playtest;
use playtile::engine::Setting;

use crate::fixture::EditorFixture;

fn get_path_dialog(fixture: &mut EditorFixture) -> &mut PathDialog {
    let Some(Dialog::Path(dialog)) = fixture.top_dialog_mut() else { panic!("no path dialog is open") };
    dialog
}

#[test]
fn cancelling_while_the_path_is_inspected_writes_nothing() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_action(ActionId::SaveAs);
    get_path_dialog(&mut fixture).text = "copy".into();
    accept_dialog(&mut fixture, None);
    cancel_dialog(&mut fixture);
    fixture.wait_until_idle();
    assert!(!fixture.get_path("game/copy.tmx").exists());
}

#[test]
fn accepting_twice_saves_once_and_keeps_the_typed_name() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fs::write(fixture.get_path("game/level.tmx"), "").unwrap();
    run_action(&mut fixture, ActionId::SaveAs);
    get_path_dialog(&mut fixture).text = "copy".into();
    fixture.wait_until_idle();
    accept_dialog(&mut fixture, None);
    accept_dialog(&mut fixture, None);
    fixture.wait_until_idle();
    assert!(fixture.dialogs().is_empty());
    assert!(fixture.get_path("game/copy.tmx").exists());
}

#[test]
fn a_relative_name_resolves_in_the_entered_directory() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_action(ActionId::SaveAs);
    fixture.submit_path("game/art");
    get_path_dialog(&mut fixture).text = "copy".into();
    accept_dialog(&mut fixture, None);
    fixture.wait_until_idle();
    assert!(fixture.get_path("game/art/copy.tmx").exists());
}

#[test]
fn a_session_whose_directory_was_deleted_starts_without_it() {
    let mut fixture = EditorFixture::with_starter();
    fs::remove_dir_all(fixture.get_path("game")).unwrap();
    fixture.crash_and_restart();
    assert_eq!(fixture.list_errors(), [""; 0]);
    assert!(get_default_directory(&fixture).is_dir());
}

#[test]
fn renaming_a_playtest_replaces_no_other() {
    let mut fixture = EditorFixture::with_starter();
    let path = fixture.get_path("game/meadow.first.inputs");
    fs::write(&path, "# first").unwrap();
    fs::write(fixture.get_path("game/meadow.second.inputs"), "# second").unwrap();
    ask_rename_playtest(&mut fixture, path.clone());
    get_top_form(&mut fixture).unwrap().set(FieldId::Name, Setting::Text("second".into()));
    accept_dialog(&mut fixture, None);
    fixture.wait_until_idle();
    assert_eq!(get_top_form(&mut fixture).unwrap().error.as_deref(), Some("meadow.second.inputs exists already."));
    fixture.submit_form(&[(FieldId::Name, "third")]);
    assert_eq!(fixture.read_file("game/meadow.third.inputs"), "# first");
    assert!(!path.exists());
}
