//! Recovery files, and the user files of the released version.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use playtile::editor::control::navigation::show_tab;
use playtile::editor::document::EditKind;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::workflows::problems::find_conflict;
use playtile::project::files;
use serde_json::json;

use crate::fixture::{EditorFixture, HOLLOW, MEADOW, PROJECT, TILESET, encode_map};
use crate::support::in_tree;

impl EditorFixture {
    fn list_recovery_files(&self) -> Vec<PathBuf> {
        let paths = files::list(&self.get_path("state/recovery"));
        paths.into_iter().filter(|path| files::extension(path) == "recovery").collect()
    }

    /// Copies a released user file to `target`, with `@PROJECT@` replaced, and returns its text.
    fn install_released_file(&self, name: &str, target: &str) -> String {
        let project = self.get_path("game").to_string_lossy().replace('\\', "/");
        let text = fs::read_to_string(in_tree("tests/released/c0f63a2/user").join(name))
            .unwrap()
            .replace("@PROJECT@", &project);
        files::write_all([(self.get_path(target).as_path(), text.as_bytes())]).unwrap();
        text
    }
}

#[test]
fn all_documents_of_a_transaction_are_recovered_from_one_file() {
    let (mut fixture, ids) = EditorFixture::with_two_tabs();
    fixture.tab_mut().view.tool_options.zone_kind = Some("door".into());
    fixture.choose_tool(ToolId::Zone);
    fixture.drag((5, 3), (5, 4));
    fixture.run_action(ActionId::LinkBothWays);
    show_tab(&mut fixture, ids[1]);
    fixture.click((8, 6));
    fixture.set_tile_class(0, "ice");
    fixture.set_project_setting(&["world", "gravity"], 900);
    let expected_maps = ids.map(|id| encode_map(fixture.store().get_map(id)));
    for _ in 0..2 {
        fixture.crash_and_restart();
        assert!(fixture.tabs().map(|tab| encode_map(tab.map())).eq(expected_maps.clone()));
        assert!(fixture.tabs().all(|tab| find_conflict(tab).is_none()));
    }
    fixture.run_action(ActionId::SaveAll);
    assert!([MEADOW, HOLLOW].map(|path| fixture.read_file(path).into_bytes()) == expected_maps);
    assert!(fixture.read_file(TILESET).contains("\"ice\"") && fixture.read_file(PROJECT).contains("900"));
    fixture.run_action(ActionId::Quit);
    assert!(fixture.list_recovery_files().is_empty());
}

#[test]
fn the_released_settings_and_recovery_file_open() {
    let mut fixture = EditorFixture::with_copy_of("released/c0f63a2/platformer");
    fixture.install_released_file("settings.json", "config/settings.json");
    fixture.install_released_file("editor-sample.5.recovery", "state/recovery/editor-sample.5.recovery");
    // The file has the modification time that the recovery file recorded.
    let modified_at = UNIX_EPOCH + Duration::new(1_799_085_688, 872_385_293);
    fs::File::options().write(true).open(fixture.get_path(MEADOW)).unwrap().set_modified(modified_at).unwrap();
    fixture.crash_and_restart();
    assert!(!fixture.settings().grid && fixture.tabs().len() == 1 && fixture.tab().is_modified());
    fixture.run_action(ActionId::Save);
    let expected_text = fs::read_to_string(in_tree("tests/released/c0f63a2/user/meadow.recovered.tmx")).unwrap();
    assert!(fixture.read_file(MEADOW) == expected_text, "{:?}", fixture.list_errors());
}

#[test]
fn version_1_tileset_and_project_edits_are_recovered() {
    let mut fixture = EditorFixture::with_copy_of("released/c0f63a2/platformer");
    let map_text = fixture.read_file(MEADOW);
    let tileset_text = fixture.read_file(TILESET).replacen("ground", "ice", 1);
    let header = json!({
        "version": 1, "path": fixture.get_path(MEADOW), "untitled": false, "fingerprint": null,
        "project": [{ "world": {} }, { "world": { "gravity": 900 } }],
        "map_length": map_text.len(), "encodings": [], "tilesets": [[0, tileset_text.len(), null]],
    });
    let path = fixture.get_path("state/recovery/editor-old.1.recovery");
    fs::write(path, format!("{header}\n{map_text}{tileset_text}")).unwrap();
    fixture.crash_and_restart();
    assert!(fixture.get_tile_class(fixture.id(), 0) == "ice" && fixture.get_gravity(fixture.id()) == 900.0);
    assert_eq!(fixture.store().get_project_file(fixture.id()).json["world"]["wake_distance"], 4);
    assert!(!fixture.tab().document().is_modified());
}

#[test]
fn a_truncated_recovery_file_is_named_and_kept() {
    let mut fixture = EditorFixture::with_copy_of("released/c0f63a2/platformer");
    let target = "state/recovery/editor-sample.5.recovery";
    let text = fixture.install_released_file("editor-sample.5.recovery", target);
    fs::write(fixture.get_path(target), &text[..5000]).unwrap();
    fixture.crash_and_restart();
    assert!(fixture.list_errors()[0].contains("recovery file is truncated: expected 19035 bytes of meadow.tmx"));
    fixture.run_action(ActionId::Quit);
    assert_eq!(fixture.list_recovery_files().len(), 1);
}

#[test]
fn edits_of_a_map_that_was_deleted_or_changed_after_the_crash_are_recovered() {
    for is_deleted in [true, false] {
        let mut fixture = EditorFixture::with_starter();
        fixture.tab_mut().edit_map(EditKind::EditMap, |map| map.class = "mine".into());
        if is_deleted {
            fs::remove_file(fixture.get_path(MEADOW)).unwrap();
        } else {
            fixture.replace_in_file(MEADOW, "\"Scenery\"", "\"Props\"");
        }
        fixture.crash_and_restart();
        assert!(fixture.map().class == "mine" && fixture.map().layers.len() > 3);
        fixture.run_action(ActionId::Save);
        assert_eq!(fixture.read_file(MEADOW).contains("\"mine\""), is_deleted);
        assert_eq!(fixture.dialogs().is_empty(), is_deleted);
    }
}
