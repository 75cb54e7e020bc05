//! Editing templates, with their instances following.

use playtile::editor::commands::objects::edit_selected_objects;
use playtile::editor::control::gestures::{choose_stamp, commit_transaction};
use playtile::editor::document::{DocumentId, EditKind};
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::ids::ActionId;
use playtile::editor::workflows::template_editing::{
    edit_template, open_template_editor, save_template, use_picked_tile,
};
use playtile::map::{Gid, PropertyValue};
use playtile::project::files;

use crate::fixture::EditorFixture;
use crate::regions::{FIELD, TOWN};

const CHEST: &str = "game/things/chest.tx";

impl EditorFixture {
    fn write_template(&self) {
        let text = r#"<template><object name="chest" width="16" height="16"/></template>"#;
        self.write_file(CHEST, text);
    }

    fn place_chest(&mut self, cell: (i32, i32)) {
        self.run_action(ActionId::PlaceTemplate);
        self.submit_path(CHEST);
        self.click(cell);
    }

    fn open_chest_editor(&mut self) -> DocumentId {
        let path = self.get_path(CHEST);
        open_template_editor(self, path);
        self.wait_until_idle();
        self.library().edited_template.unwrap()
    }
}

#[test]
fn instances_in_all_tabs_follow_an_edit_except_where_they_override_it() {
    let mut fixture = EditorFixture::with_town();
    fixture.write_template();
    fixture.open(FIELD);
    fixture.place_chest((2, 2));
    fixture.place_chest((4, 2));
    edit_selected_objects(&mut fixture.tab_mut(), EditKind::EditObject, |object| object.rotation = 10.0);
    let field_id = fixture.id();
    fixture.open(TOWN);
    let id = fixture.open_chest_editor();
    choose_stamp(&mut fixture, Stamp::from_gid(Gid(5)));
    edit_template(&mut fixture.tab_mut(), id, |template| template.object.rotation = 45.0);
    use_picked_tile(&mut fixture.tab_mut(), id);
    let list_instances = |fixture: &EditorFixture| {
        let map = fixture.get_tab(field_id).unwrap().map();
        Vec::from_iter(map.objects().map(|object| (object.rotation, map.tile_of(object).map(|tile| tile.id))))
    };
    assert_eq!(list_instances(&fixture), [(45.0, Some(4)), (10.0, Some(4))]);
    commit_transaction(&mut fixture);
    fixture.run_action(ActionId::Undo);
    assert_eq!(list_instances(&fixture), [(0.0, None), (10.0, None)]);
    fixture.run_actions(&[ActionId::Redo, ActionId::Save]);
    let text = fixture.read_file(CHEST);
    assert!(text.contains(r#"source="../house.tsx""#) && text.contains(r#"rotation="45""#), "{text}");
}

#[test]
fn applying_overrides_rebases_paths_and_leaves_links_in_the_instance() {
    let mut fixture = EditorFixture::with_town();
    fixture.write_template();
    fixture.open(FIELD);
    fixture.place_chest((2, 2));
    edit_selected_objects(&mut fixture.tab_mut(), EditKind::EditProperty, |object| {
        object.properties.set("loot", PropertyValue::File("loot.json".into()));
        object.properties.set("owner", PropertyValue::Object(3));
    });
    fixture.run_action(ActionId::ApplyToTemplate);
    let instance = fixture.get_selected_object();
    assert_eq!(Vec::from_iter(instance.properties.iter().map(|property| property.name.as_str())), ["owner"]);
    let inherited = &instance.template().unwrap().object.properties;
    assert_eq!((inherited.0.len(), inherited.get("loot")), (1, Some(&PropertyValue::File("../far/loot.json".into()))));
}

#[test]
fn a_template_is_edited_and_saved_without_any_map() {
    let mut fixture = EditorFixture::new();
    fixture.write_template();
    let id = fixture.open_chest_editor();
    edit_template(&mut fixture.tab_mut(), id, |template| template.object.name = "trunk".into());
    assert_eq!(fixture.list_objects("trunk").len(), 1);
    save_template(&mut fixture, id);
    fixture.wait_until_idle();
    assert!(fixture.read_file(CHEST).contains("trunk") && !fixture.tab().is_modified());
    assert_eq!(files::list(&fixture.get_path("game/things")).len(), 1);
}
