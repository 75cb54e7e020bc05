//! Saving, external changes, recovery, settings and exports.

mod sequences;

use std::fs;
use std::time::SystemTime;

use playtile::editor::Editor;
use playtile::editor::commands::tilesets::edit_tileset;
use playtile::editor::control::gestures::{choose_stamp, commit_transaction};
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::dialogs::question::AnswerId;
use playtile::editor::dialogs::{Dialog, accept_dialog, cancel_dialog};
use playtile::editor::document::EditKind;
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::io::refresh::reload_document;
use playtile::editor::io::session::start_session;
use playtile::editor::tasks::{TaskKind, complete_task};
use playtile::editor::update::{update_editor, wait_until_idle};
use playtile::editor::workflows::problems::{find_conflict, go_to_problem};
use playtile::engine::Setting;
use playtile::map::{Gid, Tileset};
use playtile::playtest::Location;
use playtile::project::starter::STARTERS;
use playtile::project::{Workspace, files};

use crate::fixture::{EditorFixture, HOLLOW, MEADOW, PROJECT, TILESET, create_editor, encode_map, wait_until};
use crate::support::{exits_with, playtile};

const RECOVERY_DIRECTORY: &str = "state/recovery";

impl EditorFixture {
    /// Returns the first tileset of the active map.
    pub fn get_first_tileset(&self) -> &Tileset {
        &self.map().tilesets[0].tileset
    }

    /// Returns the titles of the tabs from left to right.
    pub fn list_tab_titles(&self) -> Vec<String> {
        self.tabs().map(|tab| tab.document().title()).collect()
    }

    /// Sets the class of the active map, as one history step.
    pub fn set_map_class(&mut self, class: &str) {
        self.tab_mut().edit_map(EditKind::EditMap, |map| map.class = class.into());
        commit_transaction(self);
    }

    /// Sets the class of the first tileset, as one history step.
    fn set_first_tileset_class(&mut self, class: &str) {
        edit_tileset(&mut self.tab_mut(), 0, |tileset| tileset.class = class.into());
        commit_transaction(self);
    }

    fn get_modification_time(&self, path: &str) -> SystemTime {
        fs::metadata(self.get_path(path)).unwrap().modified().unwrap()
    }

    fn count_recovery_files(&self) -> usize {
        let paths = files::list(&self.get_path(RECOVERY_DIRECTORY));
        paths.iter().filter(|path| files::extension(path) == "recovery").count()
    }

    /// Adds two columns to the image of the starter's tileset, and accepts the offer to remap.
    fn widen_image_and_remap(&mut self) {
        self.widen_image();
        self.accept_remap();
    }

    /// Quits, and starts a new session without waiting for its maps.
    fn quit_and_restart(&mut self) {
        self.run_action(ActionId::Quit);
        assert!(self.files().may_quit());
        self.editor = create_editor(self.directory.path());
        start_session(self, &[]);
    }
}

#[test]
fn erasing_a_row_changes_one_line_and_unmodified_files_are_not_written() {
    let mut fixture = EditorFixture::with_starter();
    let initial_text = fixture.read_file(MEADOW);
    let [map_time, tileset_time, project_time] =
        [MEADOW, TILESET, PROJECT].map(|path| fixture.get_modification_time(path));
    fixture.run_action(ActionId::Save);
    assert_eq!(fixture.get_modification_time(MEADOW), map_time);
    fixture.choose_tool(ToolId::Eraser);
    fixture.drag((0, 18), (20, 18));
    fixture.run_action(ActionId::Save);
    assert_eq!(initial_text.lines().zip(fixture.read_file(MEADOW).lines()).filter(|(old, new)| old != new).count(), 1);
    assert!(!fixture.tab().is_modified());
    assert_eq!(fixture.get_modification_time(TILESET), tileset_time);
    assert_eq!(fixture.get_modification_time(PROJECT), project_time);
    fixture.run_actions(&[ActionId::Undo, ActionId::Save]);
    assert_eq!(fixture.read_file(MEADOW), initial_text);
}

#[test]
fn tileset_and_project_edits_are_saved_and_reach_other_tabs() {
    const CLASS: &str = "<ice> & \"snow\"";
    let mut fixture = EditorFixture::with_starter();
    let initial_text = fixture.read_file(MEADOW);
    fixture.open(HOLLOW);
    fixture.open(MEADOW);
    edit_tileset(&mut fixture.tab_mut(), 0, |tileset| tileset.tiles.edit(5, |tile| tile.class = CLASS.into()));
    fixture.set_project_setting(&["world", "gravity"], 900);
    fixture.run_action(ActionId::Save);
    assert_eq!(fixture.read_file(MEADOW), initial_text);
    assert!(fixture.read_file(TILESET).contains("&lt;ice"));
    assert!(fixture.read_file(PROJECT).contains("900"));
    let other_tab = fixture.tabs().nth(1).unwrap();
    assert_eq!(other_tab.map().tilesets[0].tileset.tiles.get(5).unwrap().class, CLASS);
    assert_eq!(other_tab.project().rules.world["gravity"], Setting::Number(900.0));
    assert!(!other_tab.is_modified());
    fixture.run_actions(&[ActionId::Undo, ActionId::Undo, ActionId::Save]);
    assert!(!fixture.read_file(TILESET).contains("&lt;ice"));
    assert!(!fixture.read_file(PROJECT).contains("900"));
}

#[test]
fn the_sample_is_saved_with_all_of_its_dependencies() {
    const PATH: &str = "уровни/мой.tmj";
    let mut fixture = EditorFixture::new();
    start_session(&mut fixture, &[]);
    fixture.wait_until_idle();
    fixture.click((3, 3));
    fixture.run_actions(&[ActionId::SolidTiles, ActionId::Save]);
    fixture.submit_path(PATH);
    fixture.answer(AnswerId::MapAndSettings);
    assert!(!fixture.tab().is_modified(), "{:?}", fixture.list_errors());
    assert!(fixture.tab().document().has_file());
    exits_with(0, playtile().arg("check").arg(fixture.get_path("уровни")));
    fixture.run_actions(&[ActionId::Undo, ActionId::Undo, ActionId::Save]);
    assert!(fixture.read_file("уровни/playtile.json").contains("wake_distance"));
    assert!(fixture.read_file(PATH).starts_with('{'));
    assert!(!fixture.read_file(PATH).contains("built in"));
    STARTERS[0].create(&fixture.get_path("game"), &Workspace::default()).unwrap();
    assert!(fixture.render_file(PATH) == fixture.render_file(MEADOW));
    assert!(fixture.read_file("уровни/game.world").contains("мой.tmj"));
}

#[test]
fn an_invalid_file_is_named_in_an_error_and_open_edits_remain() {
    let mut fixture = EditorFixture::with_starter();
    fixture.click((3, 3));
    fs::write(fixture.get_path("truncated.tmx"), &fixture.read_file(MEADOW)[..900]).unwrap();
    fs::write(fixture.get_path("notes.json"), "{\"a\": 1}").unwrap();
    for (name, cause) in [("missing.tmx", "no such file"), ("truncated.tmx", "line"), ("notes.json", "not a Tiled map")]
    {
        fixture.open(name);
        let errors = fixture.list_errors();
        assert!(errors.iter().any(|error| error.contains(name) && error.contains(cause)), "{name}: {errors:?}");
    }
    assert_eq!(fixture.tabs().len(), 1);
    assert!(fixture.tab().is_modified());
}

#[test]
fn a_failed_save_keeps_the_file_and_the_edits() {
    let mut fixture = EditorFixture::with_starter();
    let initial_text = fixture.read_file(MEADOW);
    let mut permissions = fs::metadata(fixture.get_path(MEADOW)).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(fixture.get_path(MEADOW), permissions).unwrap();
    fixture.click((3, 3));
    fixture.run_action(ActionId::Quit);
    fixture.answer(AnswerId::Save);
    assert!(fixture.list_errors()[0].contains("meadow.tmx: it is read-only"));
    assert_eq!(fixture.read_file(MEADOW), initial_text);
    assert!(fixture.tab().is_modified());
    assert!(!fixture.files().may_quit());
}

#[test]
#[cfg(unix)]
fn saving_follows_symbolic_links_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let mut fixture = EditorFixture::with_starter();
    fixture.run_action(ActionId::Close);
    fs::set_permissions(fixture.get_path(MEADOW), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("meadow.tmx", fixture.get_path("game/link.tmx")).unwrap();
    fixture.open("game/link.tmx");
    fixture.click((3, 3));
    fixture.run_action(ActionId::Save);
    assert!(fixture.get_path("game/link.tmx").is_symlink());
    assert!(fixture.read_file(MEADOW).as_bytes() == encode_map(fixture.map()));
    assert_eq!(fs::metadata(fixture.get_path(MEADOW)).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn an_external_change_reloads_an_unmodified_map_and_conflicts_with_a_modified_map() {
    let mut fixture = EditorFixture::with_starter();
    let map_id = fixture.id();
    fixture.change_externally(MEADOW, "\"Scenery\"", "\"Props\"");
    assert!(fixture.list_layer_names().contains(&"Props"));
    assert!(!fixture.tab().is_modified());
    assert_eq!(fixture.count_applied_steps(), 0);

    fixture.click((3, 3));
    fixture.change_externally(MEADOW, "\"Props\"", "\"Things\"");
    assert_eq!(find_conflict(fixture.tab()).unwrap().id(), map_id);
    assert_eq!(fixture.get_gid(3, 3), Gid(1));
    fixture.run_action(ActionId::Save);
    assert!(matches!(fixture.dialogs(), [Dialog::Question(_)]));
    assert!(fixture.read_file(MEADOW).contains("Things"));
    cancel_dialog(&mut fixture);

    reload_document(&mut fixture, map_id, map_id);
    fixture.wait_until_idle();
    assert_eq!(fixture.get_gid(3, 3), Gid::EMPTY);
    fixture.run_actions(&[ActionId::Undo, ActionId::Save]);
    assert_eq!(fixture.get_gid(3, 3), Gid(1));
    assert!(fixture.read_file(MEADOW).contains("Things"));
    fixture.answer(AnswerId::Overwrite);
    assert!(fixture.read_file(MEADOW).contains("Props"));
}

#[test]
fn tilesets_and_the_project_reload_while_the_tab_has_unsaved_edits() {
    let mut fixture = EditorFixture::with_starter();
    fixture.set_project_setting(&["world", "gravity"], 900);
    fixture.click((3, 3));
    fixture.change_externally(TILESET, "name=\"platformer\"", "name=\"theirs\"");
    fixture.change_externally(PROJECT, "\"wake_distance\": 4", "\"wake_distance\": 40");
    fixture.run_action(ActionId::Undo);
    assert_eq!(fixture.get_first_tileset().name, "theirs");
    fixture.run_action(ActionId::Save);
    assert!(fixture.read_file(TILESET).contains("theirs"));
    assert!(fixture.read_file(PROJECT).contains("\"gravity\": 900"));
    assert!(fixture.read_file(PROJECT).contains("\"wake_distance\": 40"));

    fixture.run_action(ActionId::SolidTiles);
    fixture.change_externally(TILESET, "theirs", "theirs again");
    fixture.run_action(ActionId::Save);
    assert!(fixture.read_file(TILESET).contains("theirs again"));
    fixture.answer(AnswerId::Overwrite);
    assert!(!fixture.read_file(TILESET).contains("theirs again"));
}

#[test]
fn an_invalid_project_file_is_never_overwritten() {
    let mut fixture = EditorFixture::new();
    STARTERS[0].create(&fixture.get_path("game"), &Workspace::default()).unwrap();
    fs::write(fixture.get_path(PROJECT), "{ oops").unwrap();
    fixture.open(MEADOW);
    assert!(fixture.store().get_project_error(fixture.id()).is_some());
    fixture.set_project_setting(&["world", "gravity"], 900);
    fixture.run_action(ActionId::Save);
    assert_eq!(fixture.read_file(PROJECT), "{ oops");
    assert!(fixture.list_errors()[0].contains("playtile.json"));
}

#[test]
fn a_wider_image_is_remapped_in_open_and_closed_maps() {
    let mut fixture = EditorFixture::with_starter();
    let initial_images = [MEADOW, HOLLOW].map(|path| fixture.render_file(path));
    let initial_texts = [MEADOW, HOLLOW].map(|path| fixture.read_file(path));
    choose_stamp(&mut fixture, Stamp::from_gid(Gid(11)));
    fixture.click((3, 3));
    fixture.widen_image_and_remap();
    assert!([MEADOW, HOLLOW].map(|path| fixture.render_file(path)) == initial_images);
    exits_with(0, playtile().arg("test").arg(fixture.get_path("game")));
    assert_eq!(fixture.get_gid(3, 3), Gid(13));
    assert_eq!(fixture.tab().view.analysis.remap_offer, None);
    assert!(find_conflict(fixture.tab()).is_none());

    fixture.run_action(ActionId::Undo);
    assert_eq!(fixture.get_gid(3, 3), Gid(11));
    assert!([MEADOW, HOLLOW].map(|path| fixture.read_file(path)) == initial_texts);
    fixture.run_action(ActionId::Undo);
    assert!(!fixture.tab().is_modified());
    assert!(encode_map(fixture.map()) == fixture.read_file(MEADOW).as_bytes());
}

#[test]
fn a_missing_tileset_is_located() {
    let mut fixture = EditorFixture::new();
    STARTERS[0].create(&fixture.get_path("game"), &Workspace::default()).unwrap();
    crate::auto_layers::flatten_starter(&fixture.get_path("game"));
    fs::rename(fixture.get_path("game/art"), fixture.get_path("game/pictures")).unwrap();
    fixture.open(MEADOW);
    let location = Location::File(fixture.get_path(TILESET));
    let problem = fixture.tab().view.analysis.problems.iter().find(|problem| problem.location == location).cloned();
    go_to_problem(&mut fixture, &problem.unwrap());
    fixture.submit_path("game/pictures/platformer/tiles.tsx");
    assert_eq!(fixture.tab().view.analysis.problems, []);
}

#[test]
fn unsaved_maps_tilesets_and_projects_are_recovered_after_a_crash() {
    let mut fixture = EditorFixture::with_starter();
    let initial_text = fixture.read_file(MEADOW);
    fixture.set_map_class("été");
    fixture.set_first_tileset_class("edited");
    fixture.set_project_setting(&["world", "gravity"], 900);
    fixture.run_action(ActionId::NewMap);
    fixture.submit_form(&[]);
    fixture.click((3, 3));
    update_editor(&mut fixture);
    wait_until(|| fixture.count_recovery_files() == 1);

    let mut second_editor = create_editor(fixture.directory.path());
    start_session(&mut second_editor, &[]);
    wait_until_idle(&mut second_editor);
    for tab in second_editor.tabs() {
        assert!(!tab.is_modified(), "the edits of a running editor were recovered");
    }
    drop(second_editor);

    for _ in 0..2 {
        fixture.crash_and_restart();
        assert!(fixture.dialogs().is_empty());
        assert_eq!(fixture.list_tab_titles(), ["meadow.tmx", "Untitled"]);
        for tab in fixture.tabs() {
            assert!(tab.document().is_modified());
        }
    }
    let meadow_tab = fixture.tabs().next().unwrap();
    let untitled_tab = fixture.tabs().nth(1).unwrap();
    assert_eq!(untitled_tab.tile_layer().unwrap().grid().unwrap().tiles().count(), 1);
    assert_eq!(meadow_tab.map().class, "été");
    assert_eq!(meadow_tab.map().tilesets[0].tileset.class, "edited");
    assert_eq!(meadow_tab.project().rules.world["gravity"], Setting::Number(900.0));
    assert_eq!(fixture.read_file(MEADOW), initial_text);

    fixture.run_action(ActionId::Quit);
    fixture.answer(AnswerId::DontSave);
    fixture.answer(AnswerId::DontSave);
    assert!(fixture.files().may_quit());
    assert_eq!(fs::read_dir(fixture.get_path(RECOVERY_DIRECTORY)).unwrap().count(), 0);
}

#[test]
fn open_maps_views_and_settings_are_restored() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_actions(&[ActionId::LightTheme, ActionId::ZoomIn, ActionId::GoToLayerBelow]);
    fixture.quit_and_restart();
    fixture.wait_until_idle();
    assert!(fixture.settings().light);
    assert_eq!(fixture.tab().view.viewport.zoom, 3.0);
    assert_eq!(fixture.get_current_layer().name, "Scenery");
}

#[test]
fn exports_are_remembered_and_a_target_outside_the_project_is_confirmed_once() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_action(ActionId::Export);
    fixture.submit_form(&[(FieldId::Format, "json")]);
    fixture.set_map_class("unsaved");
    fixture.run_action(ActionId::Export);
    assert!(fixture.read_file("game/export/meadow.json").contains("unsaved"));
    assert!(fixture.dialogs().is_empty());

    fixture.change_externally(PROJECT, "export/meadow.json", "../outside.json");
    fixture.run_action(ActionId::Export);
    assert!(!fixture.get_path("outside.json").exists());
    fixture.answer(AnswerId::Export);
    fixture.run_action(ActionId::Export);
    assert!(fixture.get_path("outside.json").exists());
    assert!(fixture.dialogs().is_empty());
}

#[test]
fn export_after_save_as_does_not_export_the_previous_file() {
    let mut fixture = EditorFixture::with_starter();
    fs::remove_file(fixture.get_path(PROJECT)).unwrap();
    fixture.refresh();
    fixture.run_action(ActionId::Export);
    fixture.submit_form(&[(FieldId::Format, "json")]);
    fixture.run_action(ActionId::SaveAs);
    fixture.submit_path("game/renamed.tmx");
    fixture.set_map_class("unsaved");
    fixture.run_action(ActionId::Export);
    fixture.submit_form(&[(FieldId::Format, "json")]);
    assert!(fixture.read_file("game/export/renamed.json").contains("unsaved"));
}

#[test]
#[cfg(unix)]
fn the_external_game_gets_the_export_and_the_pointer_position_as_arguments() {
    let mut fixture = EditorFixture::with_starter();
    let script_path = fixture.get_path("my game.sh");
    let output_path = fixture.get_path("arguments");
    fs::write(&script_path, "test -f \"$2\" && echo \"$3 $4\" > \"$1.part\" && mv \"$1.part\" \"$1\"").unwrap();
    fixture.hover_cell((2, 3));
    fixture.run_action(ActionId::RunInMyGame);
    fixture.submit_form(&[(FieldId::Command, &format!("sh '{}' '{}'", script_path.display(), output_path.display()))]);
    assert_eq!(fixture.list_errors(), [""; 0]);
    wait_until(|| output_path.exists());
    assert_eq!(fixture.read_file("arguments"), "40 56\n");
    assert!(!fixture.read_file(PROJECT).contains("my game"));
}

#[test]
fn save_as_in_a_conflict_keeps_the_external_version() {
    let mut fixture = EditorFixture::with_starter();
    fixture.click((3, 3));
    fixture.change_externally(MEADOW, "\"Scenery\"", "\"Props\"");
    fixture.run_action(ActionId::Save);
    fixture.answer(AnswerId::SaveAs);
    accept_dialog(&mut fixture, None);
    fixture.wait_until_idle();
    assert!(fixture.read_file(MEADOW).contains("Props"));
    assert!(fixture.read_file("game/meadow-2.tmx").contains("Scenery"));
}

#[test]
fn a_tileset_that_is_restored_by_undo_or_paste_has_its_latest_content() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_actions(&[ActionId::SelectAll, ActionId::Copy, ActionId::RemoveTileset]);
    fixture.change_externally(TILESET, "name=\"platformer\"", "name=\"theirs\"");
    fixture.run_actions(&[ActionId::PasteInPlace, ActionId::Save]);
    assert_eq!(fixture.get_first_tileset().name, "theirs");
    fixture.run_actions(&[ActionId::Undo, ActionId::Undo, ActionId::Save]);
    assert_eq!(fixture.get_first_tileset().name, "theirs");
    assert!(fixture.read_file(TILESET).contains("theirs"));
}

#[test]
fn tileset_edits_undo_across_saves_and_recreate_a_deleted_file() {
    let mut fixture = EditorFixture::with_starter();
    fixture.set_first_tileset_class("first");
    fixture.run_action(ActionId::Save);
    fixture.click((3, 3));
    fixture.set_first_tileset_class("second");
    fixture.run_actions(&[ActionId::Save, ActionId::Undo, ActionId::Undo]);
    assert_eq!(fixture.get_first_tileset().class, "first");
    fs::remove_file(fixture.get_path(TILESET)).unwrap();
    fixture.set_first_tileset_class("third");
    fixture.run_action(ActionId::Save);
    assert!(fixture.read_file(TILESET).contains("third"));
}

#[test]
fn recovered_tileset_edits_do_not_replace_a_newer_file_without_a_question() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_action(ActionId::SolidTiles);
    fixture.crash_and_restart();
    // Dropping the editor releases its lock, so that the file changes while no editor is running.
    fixture.editor = Editor::new(Workspace::default(), None);
    fixture.replace_in_file(TILESET, "name=\"platformer\"", "name=\"theirs\"");
    fixture.crash_and_restart();
    fixture.run_action(ActionId::Save);
    assert!(fixture.read_file(TILESET).contains("theirs"));
    assert_eq!(fixture.dialogs().len(), 1);
}

#[test]
fn exporting_a_second_map_keeps_the_first_export() {
    let mut fixture = EditorFixture::with_starter();
    for path in ["game/one", "game/two"] {
        fixture.run_action(ActionId::NewMap);
        fixture.submit_form(&[]);
        fixture.run_action(ActionId::Save);
        fixture.submit_path(path);
        fixture.run_action(ActionId::ExportAs);
        fixture.submit_form(&[]);
    }
    assert!(fixture.get_path("game/export/one.tmx").exists());
    assert!(fixture.get_path("game/export-2/two.tmx").exists());
}

#[test]
fn tabs_are_restored_in_their_order_whichever_map_loads_first() {
    let mut fixture = EditorFixture::with_starter();
    fixture.open(HOLLOW);
    fixture.quit_and_restart();
    assert!(complete_task(&mut fixture, |task| task.kind == TaskKind::RestoreSession));
    let second_task = TaskKind::Open(fixture.get_path(HOLLOW));
    assert!(complete_task(&mut fixture, |task| task.kind == second_task));
    fixture.wait_until_idle();
    assert_eq!(fixture.list_tab_titles(), ["meadow.tmx", "hollow.tmx"]);
    assert_eq!(fixture.tab().document().path(), fixture.get_path(HOLLOW));
}

#[test]
fn a_new_map_has_the_layers_of_the_active_map_and_the_terrains_of_its_embedded_tileset() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_action(ActionId::EmbedTileset);
    let expected_sets = fixture.get_first_tileset().wang_sets.clone();
    assert!(!expected_sets.is_empty());
    fixture.run_action(ActionId::NewMap);
    fixture.submit_form(&[]);
    assert!(fixture.tab().document().is_untitled());
    assert_eq!(fixture.list_layer_names(), ["Hills", "Backdrop", "Scenery", "Ground", "Zones", "Entities"]);
    assert!(fixture.map().gids().all(|gid| gid.is_empty()));
    assert_eq!(fixture.map().objects().count(), 0);
    assert!(fixture.get_first_tileset().wang_sets == expected_sets);
}
