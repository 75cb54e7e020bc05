//! Following the files that a map depends on.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::ThreadId;

use playtile::editor::Editor;
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::dialogs::question::AnswerId;
use playtile::editor::ids::ActionId;
use playtile::editor::io::refresh::reload_document;
use playtile::editor::play::advance_game;
use playtile::editor::update::update_editor;
use playtile::editor::workflows::problems::find_conflict;
use playtile::engine::{Input, Registry};
use playtile::project::{AssetSource, FileSystemSource, Metadata, Result, Workspace};

use crate::fixture::{EditorFixture, HOLLOW, MEADOW, PROJECT, TILESET, wait_until};

impl EditorFixture {
    /// Runs frames until the watcher has made `condition` hold.
    #[track_caller]
    fn wait_for_watcher(&mut self, condition: impl Fn(&Self) -> bool) {
        wait_until(|| {
            update_editor(self);
            condition(self)
        });
    }
}

#[test]
fn an_export_uses_the_tiled_project_as_it_is_now() {
    let mut fixture = EditorFixture::with_copy_of("cases/tiled-project-reload");
    fixture.open("game/map.tmx");
    let export_radius = |fixture: &mut EditorFixture| {
        fixture.run_action(ActionId::Export);
        let json: serde_json::Value = serde_json::from_str(&fixture.read_file("game/out.json")).unwrap();
        json["layers"][1]["objects"][0]["properties"][0]["value"].clone()
    };
    assert_eq!(export_radius(&mut fixture), 5);
    fixture.replace_in_file("game/p.tiled-project", "\"value\": 5", "\"value\": 77");
    assert_eq!(export_radius(&mut fixture), 77);
}

#[test]
fn the_watcher_reloads_every_kind_of_dependency() {
    let mut fixture = EditorFixture::with_copy_of("cases/remap-skips-files");
    let instance = "<object id=\"7\" template=\"templates/crate.tx\" x=\"16\" y=\"16\"/>\n</objectgroup>";
    fixture.replace_in_file("game/a.tmx", "</objectgroup>", instance);
    fixture.replace_in_file("game/a.tmx", "value=\"platformer\"", "value=\"base.json\"");
    fs::write(fixture.get_path("game/base.json"), r#"{"world": {"gravity": 11}}"#).unwrap();
    fixture.open("game/a.tmx");
    let map_id = fixture.id();

    fixture.replace_in_file("game/a.tmx", "name=\"Tiles\"", "name=\"Floor\"");
    fixture.wait_for_watcher(|fixture| fixture.map().layers[0].name == "Floor");
    fixture.replace_in_file("game/art/t.tsx", "solid", "ice");
    fixture.wait_for_watcher(|fixture| fixture.get_tile_class(map_id, 0) == "ice");
    fixture.replace_in_file("game/templates/crate.tx", "<object ", "<object name=\"box\" ");
    fixture.wait_for_watcher(|fixture| fixture.map().objects().any(|object| object.name == "box"));
    image::RgbaImage::new(32, 64).save(fixture.get_path("game/art/t.png")).unwrap();
    fixture.wait_for_watcher(|fixture| fixture.tab().assets().art(&fixture.map().tilesets[0].tileset).layout.y == 4);
    fixture.replace_in_file("game/base.json", "11", "22");
    fixture.wait_for_watcher(|fixture| fixture.get_gravity(map_id) == 22.0);
    fs::write(fixture.get_path(PROJECT), r#"{"world": {"gravity": 33}}"#).unwrap();
    fixture.wait_for_watcher(|fixture| fixture.get_gravity(map_id) == 33.0);
    let types = r#"{"propertyTypes": [{"id": 1, "name": "Lamp", "type": "class", "members": []}]}"#;
    fs::write(fixture.get_path("game/new.tiled-project"), types).unwrap();
    fixture.wait_for_watcher(|fixture| fixture.tab().project().types.classes.contains_key("Lamp"));

    // A checkout may remove a directory and create it again.
    let tileset_text = fixture.read_file("game/art/t.tsx");
    fs::remove_dir_all(fixture.get_path("game/art")).unwrap();
    fixture.wait_for_watcher(|fixture| fixture.tab().assets().art(&fixture.map().tilesets[0].tileset).sheet.is_none());
    fs::create_dir(fixture.get_path("game/art")).unwrap();
    for class in ["mud", "sand"] {
        fs::write(fixture.get_path("game/art/t.tsx"), tileset_text.replace("ice", class)).unwrap();
        fixture.wait_for_watcher(|fixture| fixture.get_tile_class(map_id, 0) == class);
    }
    assert!(!fixture.tab().is_modified() && fixture.count_applied_steps() == 0);
}

#[test]
fn a_project_file_that_appears_or_disappears_governs_the_map_accordingly() {
    let mut fixture = EditorFixture::with_copy_of("cases/remap-skips-files");
    fixture.open("game/world2/linked.tmx");
    fs::write(fixture.get_path("game/world2/playtile.json"), r#"{"world": {"gravity": 33}}"#).unwrap();
    fixture.refresh();
    assert_eq!(fixture.get_gravity(fixture.id()), 33.0);
    fs::remove_file(fixture.get_path("game/world2/playtile.json")).unwrap();
    fixture.refresh();
    assert_eq!(fixture.store().get_project_file(fixture.id()).path, fixture.get_path(PROJECT));
}

#[test]
fn the_same_project_value_changed_in_both_places_is_a_conflict() {
    let mut fixture = EditorFixture::with_starter();
    fixture.set_project_setting(&["world", "wake_distance"], 9);
    fixture.replace_in_file(PROJECT, "\"wake_distance\": 4", "\"wake_distance\": 7");
    fixture.run_action(ActionId::Save);
    assert!(fixture.read_file(PROJECT).contains("\"wake_distance\": 7"));
    fixture.answer(AnswerId::Overwrite);
    assert!(fixture.read_file(PROJECT).contains("\"wake_distance\": 9"));
}

#[test]
fn an_answer_covers_only_the_version_that_it_was_asked_about() {
    let mut fixture = EditorFixture::with_starter();
    fixture.click((3, 3));
    fixture.change_externally(MEADOW, "\"Scenery\"", "\"Props\"");
    fixture.run_action(ActionId::Save);
    fixture.change_externally(MEADOW, "\"Props\"", "\"Trees\"");
    fixture.answer(AnswerId::Overwrite);
    assert!(fixture.read_file(MEADOW).contains("Trees") && fixture.dialogs().len() == 1);
}

#[test]
fn undoing_load_theirs_brings_the_conflict_back() {
    let mut fixture = EditorFixture::with_starter();
    fixture.set_tile_class(0, "mine");
    fixture.change_externally(TILESET, "name=\"platformer\"", "name=\"theirs\"");
    let (map_id, tileset_id) = (fixture.id(), find_conflict(fixture.tab()).unwrap().id());
    reload_document(&mut fixture, map_id, tileset_id);
    fixture.wait_until_idle();
    assert!(!fixture.tab().is_modified() && fixture.map().tilesets[0].tileset.name == "theirs");
    fixture.run_actions(&[ActionId::Undo, ActionId::Save]);
    assert_eq!(fixture.get_tile_class(map_id, 0), "mine");
    assert!(fixture.read_file(TILESET).contains("theirs") && fixture.dialogs().len() == 1);
}

#[test]
fn a_file_that_is_rewritten_with_the_same_content_is_no_conflict() {
    let mut fixture = EditorFixture::with_starter();
    fixture.click((3, 3));
    fixture.change_externally(MEADOW, " <objectgroup id=\"5\"", " <!-- reviewed -->\n <objectgroup id=\"5\"");
    fixture.run_action(ActionId::Save);
    assert!(fixture.dialogs().is_empty() && fixture.read_file(MEADOW).contains("reviewed"));
    assert!(!fixture.get_gid(3, 3).is_empty() && !fixture.tab().is_modified());
}

/// The file system, with a record of the thread and path of each access.
struct RecordingSource(Arc<Mutex<Vec<(ThreadId, PathBuf)>>>);

impl RecordingSource {
    fn record_access(&self, path: &Path) -> FileSystemSource {
        self.0.lock().unwrap().push((std::thread::current().id(), path.into()));
        FileSystemSource
    }
}

impl AssetSource for RecordingSource {
    fn read(&self, path: &Path) -> Result<Cow<'_, [u8]>> {
        Ok(self.record_access(path).read(path)?.into_owned().into())
    }

    fn get_metadata(&self, path: &Path) -> Option<Metadata> {
        self.record_access(path).get_metadata(path)
    }

    fn list_directory(&self, directory: &Path) -> Vec<PathBuf> {
        self.record_access(directory).list_directory(directory)
    }
}

#[test]
fn nothing_is_read_on_the_editors_thread() {
    let mut fixture = EditorFixture::with_starter();
    let accesses = Arc::<Mutex<Vec<_>>>::default();
    fixture.editor = Editor::new(Workspace::with_source(Registry::default(), RecordingSource(accesses.clone())), None);
    fixture.open(MEADOW);
    fixture.change_externally(TILESET, "name=\"platformer\"", "name=\"theirs\"");
    fixture.change_externally(PROJECT, "\"wake_distance\": 4", "\"wake_distance\": 7");
    fs::copy(fixture.get_path("game/art/platformer/hills.png"), fixture.get_path("game/new.png")).unwrap();
    fixture.open("game/new.png");
    fixture.submit_form(&[]);
    fixture.run_action(ActionId::AddAtlas);
    fixture.submit_path("game/new.png");
    fixture.submit_form(&[]);
    assert!(fixture.tab().project().sprites.clip("new-0").is_some());
    fixture.set_project_setting(&["world", "gravity"], 900);
    fixture.run_actions(&[ActionId::Save, ActionId::Undo, ActionId::Undo, ActionId::Undo, ActionId::Play]);
    advance_game(&mut fixture, 0.1, Input::default());
    fixture.run_action(ActionId::Stop);
    fixture.open(HOLLOW);
    fixture.run_action(ActionId::NewMap);
    fixture.submit_form(&[(FieldId::Game, "tanks")]);

    let accesses = accesses.lock().unwrap();
    let own_accesses: Vec<_> =
        accesses.iter().filter(|(thread_id, _)| *thread_id == std::thread::current().id()).collect();
    assert!(accesses.iter().any(|(_, path)| path.ends_with("new.png")));
    assert!(own_accesses.is_empty(), "{own_accesses:#?}");
}
