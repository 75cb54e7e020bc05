//! Renaming a kind, changing its base, and resizing entities.

use std::fs;

use playtile::editor::commands::entity_sizes::{reset_entity_size, set_entity_size};
use playtile::editor::commands::kinds::set_kind_base;
use playtile::editor::control::gestures::release_pointer;
use playtile::editor::dialogs::accept_dialog;
use playtile::editor::dialogs::form::{FieldId, get_top_form};
use playtile::editor::edit::kinds::list_possible_bases;
use playtile::editor::edit::objects::find_objects;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::workflows::pointer_input::press_primary;
use playtile::editor::workflows::project_wide::renames::ask_rename_kind;
use playtile::engine::Setting;
use playtile::geometry::{DVec2, dvec2};
use playtile::project::Workspace;
use serde_json::{Value, json};

use crate::fixture::{EditorFixture, create_pointer};

const FIRST_MAP: &str = "game/first.tmx";
const CLOSED_MAP: &str = "game/caves/closed.tmx";
const FOREIGN_MAP: &str = "game/other/foreign.tmx";
const PROJECT: &str = "game/playtile.json";

fn format_map(root: &str, objects: &str) -> String {
    format!(
        r#"<map version="1.10" orientation="orthogonal" width="30" height="20" tilewidth="16" tileheight="16" nextobjectid="20">
<tileset firstgid="1" source="{root}tiles.tsx"/><objectgroup id="1" name="objects">{objects}</objectgroup></map>"#
    )
}

/// Opens a map of a project that names `walker` in every possible way.
fn create_project() -> EditorFixture {
    let mut fixture = EditorFixture::new();
    let first_objects = r#"<object id="1" type="walker" x="16" y="16" width="16" height="16"/>
<object id="2" type="platform" x="64" y="64" width="16" height="16"/><object id="3" type="coin" x="200" y="32"><point/></object>"#;
    let closed_objects = r#"<object id="1" type="Walker" x="0" y="16"/><object id="2" template="../enemy.tx" x="32" y="16"/>
<object id="3" gid="1" x="64" y="16" width="16" height="16"/><object id="4" gid="2" x="96" y="16" width="16" height="16"/>
<object id="5" type="spawner" width="64" height="64"><properties><property name="kind" value="walker"/></properties></object>
<object id="6" type="message" width="16" height="16"><properties><property name="text" value="walker"/></properties></object>
<object id="7" type="shell"><properties><property name="enemy.drops" value="walker"/></properties></object>"#;
    let tile =
        |id, class| format!(r#"<tile id="{id}" type="{class}"><image source="t.png" width="16" height="16"/></tile>"#);
    let tiles = [tile(0, "walker"), tile(1, "hazard")].concat();
    let entities = json!({
        "walker": { "traits": { "walk": { "speed": 77 } } },
        "brute": { "extends": "walker", "traits": { "enemy": { "drops": "walker" } } },
        "heart": { "rules": [{ "when": { "type": "hit" }, "do": [{ "type": "spawn_entity", "kind": "walker" }] }] },
        "bonus": { "fields": { "contents": { "default": "walker" } } },
    });
    for (path, text) in [
        (FIRST_MAP, format_map("", first_objects)),
        (CLOSED_MAP, format_map("../", closed_objects)),
        (FOREIGN_MAP, format_map("../", r#"<object id="1" type="walker"/>"#)),
        ("game/other/playtile.json", "{}".into()),
        (PROJECT, json!({ "version": 1, "entities": entities }).to_string()),
        ("game/enemy.tx", r#"<template><object type="walker" width="16" height="16"/></template>"#.into()),
        (
            "game/tiles.tsx",
            format!(r#"<tileset name="t" tilewidth="16" tileheight="16" tilecount="2" columns="0">{tiles}</tileset>"#),
        ),
    ] {
        fs::create_dir_all(fixture.get_path(path).parent().unwrap()).unwrap();
        fs::write(fixture.get_path(path), text).unwrap();
    }
    image::RgbaImage::new(16, 16).save(fixture.get_path("game/t.png")).unwrap();
    fixture.open(FIRST_MAP);
    fixture
}

impl EditorFixture {
    fn open_rename_form(&mut self, kind_name: &str) {
        let project = self.tab().project().clone();
        ask_rename_kind(self, project.rules.kind_named(kind_name).unwrap());
    }

    fn rename_kind(&mut self, old_name: &str, new_name: &str) {
        self.open_rename_form(old_name);
        self.submit_form(&[(FieldId::Name, new_name)]);
        self.apply_preview();
    }

    /// Returns the kinds of the entities and then the zones of a map's file.
    fn read_kinds(&self, path: &str) -> Vec<String> {
        let level = Workspace::default().stage(&self.get_path(path)).unwrap().level;
        let entity_kinds = level.spawns.iter().map(|spawn| &level.archetypes[spawn.archetype as usize].kind);
        entity_kinds.chain(level.zones().iter().map(|zone| &zone.kind)).map(|kind| kind.to_string()).collect()
    }

    fn get_kinds_as_json(&self) -> Value {
        json!(self.tab().project().rules.entities)
    }

    fn select_ids(&mut self, ids: &[u32]) {
        let handles = find_objects(self.map(), |object| ids.contains(&object.id));
        self.tab_mut().view.selection.set_objects(handles);
    }

    /// Returns the bottom centre and the size of an entity's box in play.
    fn get_box(&mut self, id: u32) -> (DVec2, DVec2) {
        let level = self.tab_mut().compile_stage().unwrap().level;
        let entity = level.actor(level.spawn(id).unwrap()).entity;
        (entity.feet(), entity.size)
    }
}

#[test]
fn a_rename_reaches_every_file_of_the_project_and_is_one_undo_step() {
    let mut fixture = create_project();
    let old_kinds = fixture.get_kinds_as_json();
    fixture.rename_kind("walker", "берри");
    let expected_kinds =
        old_kinds.to_string().replace(r#""walker""#, r#""берри""#).replace(r#""name":"берри""#, r#""name":"walker""#);
    assert_eq!(fixture.get_kinds_as_json(), serde_json::from_str::<Value>(&expected_kinds).unwrap());
    fixture.run_action(ActionId::Save);
    assert_eq!(fixture.read_kinds(FIRST_MAP), ["берри", "platform", "coin"]);
    assert_eq!(fixture.read_kinds(CLOSED_MAP), ["берри", "берри", "берри", "shell", "hazard", "spawner", "message"]);
    assert_eq!(fixture.read_kinds(FOREIGN_MAP), ["walker"]);
    let closed_text = fixture.read_file(CLOSED_MAP);
    for expected_property in [r#""kind" value="берри""#, r#""enemy.drops" value="берри""#, r#""text" value="walker""#]
    {
        assert!(closed_text.contains(expected_property), "{closed_text}");
    }
    fixture.run_actions(&[ActionId::Undo, ActionId::Save]);
    assert_eq!(fixture.get_kinds_as_json(), old_kinds);
    for path in [FIRST_MAP, CLOSED_MAP, PROJECT, "game/enemy.tx", "game/tiles.tsx"] {
        assert!(!fixture.read_file(path).contains("берри"), "{path}");
    }
}

#[test]
fn renaming_twice_restores_the_kinds_and_another_tab_saves_the_closed_files() {
    let mut fixture = create_project();
    let old_kinds = fixture.get_kinds_as_json();
    fixture.rename_kind("walker", "berry");
    fixture.rename_kind("berry", "walker");
    assert_eq!(fixture.get_kinds_as_json(), old_kinds);

    fs::write(fixture.get_path("game/empty.tmx"), format_map("", "")).unwrap();
    fixture.open("game/empty.tmx");
    fixture.open(FIRST_MAP);
    fixture.rename_kind("shell", "snail");
    fixture.open("game/empty.tmx");
    fixture.run_action(ActionId::Save);
    assert_eq!(fixture.read_kinds(CLOSED_MAP)[3], "snail");
}

#[test]
fn a_kind_that_takes_the_name_of_a_removed_one_inherits_nothing_from_it() {
    let mut fixture = create_project();
    let brute = fixture.get_kinds_as_json()["brute"].clone();
    fixture.rename_kind("cannon", "turret");
    fixture.rename_kind("brute", "cannon");
    assert_eq!(fixture.get_kinds_as_json()["cannon"], brute);
}

#[test]
fn a_tile_class_that_marks_terrain_keeps_its_name() {
    let mut fixture = create_project();
    fixture.rename_kind("hazard", "acid");
    fixture.run_action(ActionId::Save);
    assert!(fixture.read_file("game/tiles.tsx").contains("hazard"));
    assert_eq!(fixture.read_kinds(CLOSED_MAP)[4], "acid");
}

#[test]
fn a_rename_is_refused_for_a_used_name_or_an_unreadable_map() {
    let mut fixture = create_project();
    fixture.open_rename_form("walker");
    get_top_form(&mut fixture).unwrap().set(FieldId::Name, Setting::Text("Goal".into()));
    accept_dialog(&mut fixture, None);
    assert!(get_top_form(&mut fixture).unwrap().error.as_ref().is_some_and(|error| error.contains("already")));
    fs::write(fixture.get_path("game/broken.tmx"), "<map").unwrap();
    fixture.submit_form(&[(FieldId::Name, "berry")]);
    assert!(fixture.list_errors()[0].contains("broken.tmx"));
    assert!(!fixture.tab().is_modified());
}

#[test]
fn a_rename_lists_the_scripts_that_contain_the_old_name() {
    let mut fixture = create_project();
    fs::write(fixture.get_path("game/nest.rhai"), r#"fn get_kind() { "walker" }"#).unwrap();
    fixture.refresh();
    fixture.open_rename_form("walker");
    fixture.submit_form(&[(FieldId::Name, "berry")]);
    assert!(fixture.get_preview().warnings[0].contains("nest.rhai"));
}

#[test]
fn the_base_of_a_kind_can_change_but_not_to_a_descendant() {
    let mut fixture = create_project();
    let project = fixture.tab().project().clone();
    let get_kind = |name| project.rules.kind_named(name).unwrap();
    let bases: Vec<_> = list_possible_bases(&project, get_kind("walker")).collect();
    assert!(bases.contains(&"coin") && !["walker", "shell", "brute"].iter().any(|name| bases.contains(name)));
    for (base, expected_traits) in [(Some("coin"), &["float", "pickup", "shell"][..]), (None, &["shell"])] {
        set_kind_base(&mut fixture.tab_mut(), get_kind("shell"), base);
        assert_eq!(Vec::from_iter(fixture.tab().project().rules.entities["shell"].traits.keys()), expected_traits);
    }
}

#[test]
fn a_side_handle_lengthens_the_box_of_a_platform() {
    let mut fixture = create_project();
    fixture.choose_tool(ToolId::Select);
    fixture.select_ids(&[2]);
    let old_box = fixture.get_box(2);
    assert_eq!(old_box, (dvec2(72.0, 80.0), dvec2(48.0, 8.0)));
    let handle_position = dvec2(96.0 + 4.0 * create_pointer(DVec2::ZERO).point_size, 76.0);
    press_primary(&mut fixture, create_pointer(handle_position));
    release_pointer(&mut fixture, create_pointer(handle_position + dvec2(33.0, 5.0)));
    assert_eq!(fixture.get_box(2), (dvec2(88.0, 80.0), dvec2(80.0, 8.0)));
    fixture.run_action(ActionId::Undo);
    assert_eq!(fixture.get_box(2), old_box);
    assert!(!fixture.tab().is_modified());
}

#[test]
fn a_resized_tile_object_gets_no_property_in_a_map_without_a_project() {
    for has_project in [true, false] {
        let mut fixture = create_project();
        if !has_project {
            fs::remove_file(fixture.get_path(PROJECT)).unwrap();
            fixture.crash_and_restart();
        }
        fixture.open(CLOSED_MAP);
        fixture.select_ids(&[3]);
        set_entity_size(&mut fixture.tab_mut(), DVec2::splat(32.0), glam::BVec2::TRUE);
        let object = &fixture.get_selected_objects()[0];
        assert_eq!((object.size, !object.properties.is_empty()), (DVec2::splat(32.0), has_project));
    }
}

#[test]
fn the_size_of_several_entities_is_set_and_reset_about_their_feet() {
    let mut fixture = create_project();
    fixture.select_ids(&[2, 3]);
    let old_boxes = [2, 3].map(|id| fixture.get_box(id));
    set_entity_size(&mut fixture.tab_mut(), dvec2(64.0, 8.0), glam::bvec2(true, false));
    assert_eq!([2, 3].map(|id| fixture.get_box(id)), old_boxes.map(|(feet, size)| (feet, size.with_x(64.0))));
    reset_entity_size(&mut fixture.tab_mut());
    assert_eq!([2, 3].map(|id| fixture.get_box(id)), old_boxes);
    assert!(fixture.get_selected_objects().iter().all(|object| object.properties.is_empty()));
}
