//! Editing the classes and enums of a `.tiled-project`.

use std::fs;

use playtile::editor::control::gestures::commit_transaction;
use playtile::editor::edit::custom_types::{TypeEdit, apply_type_edit};
use playtile::editor::edit::properties::{PropertyEdit, PropertyOperation};
use playtile::editor::ids::ActionId;
use playtile::editor::workflows::custom_types::{ask_import_object_types, edit_types};
use playtile::format::TiledProject;
use playtile::map::{ClassUsage, Properties, Property, PropertyValue};
use playtile::project::{Workspace, files};

use crate::fixture::{EditorFixture, HOLLOW, MEADOW};
use crate::support::shared;

const TYPES: &str = "game/game.tiled-project";
const SAMPLE: &str = "\u{feff}{\r\n\t\"folders\" : [\".\"],\r\n\t\"propertyTypes\": [\r\n\t\t{\"id\": 4, \"name\": \"Mood\", \"type\": \"enum\", \"values\": [\"calm\", \"wild\"]},\r\n\t\t{\"id\": 7, \"members\": [{\"name\": \"mood\", \"propertyType\": \"Mood\", \"type\": \"string\", \"value\": \"calm\"}, {\"name\": \"speed\", \"type\": \"float\", \"value\": 1.50}], \"name\": \"Npc\", \"type\": \"class\", \"useAs\": [\"object\", \"property\"]}\r\n\t]\r\n}";

fn set_member(index: usize, property: Property) -> TypeEdit {
    TypeEdit::EditMember(index, PropertyEdit { property, operation: PropertyOperation::Set }.into())
}

impl EditorFixture {
    fn apply_type_edits(&mut self, edits: impl IntoIterator<Item = TypeEdit>) {
        for edit in edits {
            assert!(edit_types(self, edit), "{:?}", self.list_errors());
            commit_transaction(self);
        }
        self.wait_until_idle();
    }

    fn get_class_member(&self, class: &str, name: &str) -> Option<PropertyValue> {
        self.tab().project().types.get_class_members(class, ClassUsage::OBJECT)?.get(name).cloned()
    }
}

#[test]
fn a_new_class_applies_in_every_tab_and_its_file_is_created_by_saving() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_actions(&[ActionId::EditTypes, ActionId::Save]);
    assert!(!fixture.get_path(TYPES).exists());
    let member = Property::new("<price>", PropertyValue::Int(5));
    fixture.apply_type_edits([TypeEdit::AddClass, TypeEdit::Rename(0, "Shop".into()), set_member(0, member)]);
    let overlay = fixture.store().create_overlay_workspace();
    assert!(overlay.open(&fixture.get_path(HOLLOW)).unwrap().project.types.classes.contains_key("Shop"));
    fixture.crash_and_restart();
    assert_eq!(fixture.get_class_member("Shop", "<price>"), Some(PropertyValue::Int(5)));
    fixture.run_action(ActionId::Save);
    fixture.open(HOLLOW);
    assert_eq!(fixture.get_class_member("Shop", "<price>"), Some(PropertyValue::Int(5)));
    assert!(Workspace::default().open(&fixture.get_path(MEADOW)).unwrap().project.types.classes.contains_key("Shop"));
}

#[test]
fn saving_changes_only_what_was_edited_and_undo_keeps_external_changes() {
    let mut fixture = EditorFixture::with_starter();
    fs::write(fixture.get_path(TYPES), SAMPLE).unwrap();
    fixture.refresh();
    fixture.run_action(ActionId::EditTypes);
    fixture.apply_type_edits([TypeEdit::Rename(0, "Temper".into())]);
    fixture.run_action(ActionId::Save);
    assert_eq!(fixture.read_file(TYPES), SAMPLE.replace("Mood", "Temper"));
    fixture.change_externally(TYPES, "1.50", "2.50");
    fixture.run_actions(&[ActionId::Undo, ActionId::Save]);
    assert_eq!(fixture.read_file(TYPES), SAMPLE.replace("1.50", "2.50"));
}

#[test]
fn invalid_edits_are_refused() {
    let project = TiledProject::parse(SAMPLE.as_bytes()).unwrap();
    let recursive_member =
        Property { custom_type: "Npc".into(), ..Property::new("friend", PropertyValue::Class(Properties::default())) };
    for edit in [
        set_member(1, recursive_member),
        TypeEdit::Rename(1, "Mood".into()),
        TypeEdit::SetUsage(1, ClassUsage::empty()),
    ] {
        assert!(apply_type_edit(&project, edit).is_err());
    }
}

#[test]
fn object_types_are_imported_in_one_step() {
    let mut fixture = EditorFixture::with_starter();
    let xml = r##"<objecttypes><objecttype name="chest" color="#ff0000"><property name="loot" type="file" default="loot.json"/></objecttype></objecttypes>"##;
    fs::write(fixture.get_path("game/art/objecttypes.xml"), xml).unwrap();
    fixture.run_action(ActionId::EditTypes);
    ask_import_object_types(&mut fixture);
    fixture.submit_path("game/art/objecttypes.xml");
    assert_eq!(fixture.get_class_member("chest", "loot"), Some(PropertyValue::File("art/loot.json".into())));
    fixture.run_action(ActionId::Undo);
    assert!(fixture.tab().project().types.classes.is_empty() && !fixture.tab().is_modified());
}

#[test]
#[ignore = "needs the corpus"]
fn adding_a_member_to_a_real_project_only_inserts_its_lines() {
    let bytes = files::read(&shared("corpus/aaaaxy/aaaaxy.tiled-project")).unwrap();
    let project = TiledProject::parse(&bytes).unwrap();
    assert_eq!(project.to_bytes().unwrap(), *bytes);
    let edited = apply_type_edit(&project, set_member(0, Property::new("armor", PropertyValue::Int(3)))).unwrap();
    let indent = " ".repeat(16);
    let lines = ["{", "    \"name\": \"armor\",", "    \"type\": \"int\",", "    \"value\": 3", "},"];
    let inserted_text: String = lines.map(|line| format!("{indent}{line}\n")).concat();
    let text = String::from_utf8(edited.to_bytes().unwrap()).unwrap();
    assert!(text.contains(&inserted_text) && text.replacen(&inserted_text, "", 1).as_bytes() == &*bytes);
}
