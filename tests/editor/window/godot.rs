//! Setting a kind's Godot scene, and exporting with it.

use egui::{Key, Role};
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::ids::ActionId;

use super::WindowFixture;
use crate::fixture::EditorFixture;

#[test]
fn the_kind_editor_sets_the_godot_scene() {
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1440.0, 900.0]);
    window.run_action(ActionId::EditKinds);
    window.click("Kind coin");
    window.click_role(Role::TextInput, "Godot scene");
    window.type_text("res://coin.tscn ");
    window.press_key(Key::Enter);
    assert_eq!(window.tab().project().rules.entities["coin"].godot_scene, "res://coin.tscn");
    window.run_action(ActionId::Undo);
    assert_eq!(window.tab().project().rules.entities["coin"].godot_scene, "");
}

#[test]
fn the_export_form_writes_godot_scenes_and_lua_tables() {
    let mut fixture = EditorFixture::with_starter();
    for (format, file, expected) in [("godot", "meadow.tscn", "TileMapLayer"), ("lua", "meadow.lua", "tilelayer")] {
        let target = fixture.get_path(format);
        fixture.run_action(ActionId::ExportAs);
        fixture.submit_form(&[(FieldId::Format, format), (FieldId::Target, &target.to_string_lossy())]);
        assert!(fixture.read_file(&format!("{format}/{file}")).contains(expected));
    }
}
