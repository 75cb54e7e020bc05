//! Text that the user goes on typing reaches a field and runs no shortcut.

use egui::{Event, Key, Modifiers, Role};
use playtile::editor::control::docking::show_panel;
use playtile::editor::ids::ToolId;
use playtile::editor::panel_id::PanelId;
use playtile::map::{Object, PropertyValue};

use super::WindowFixture;
use crate::fixture::EditorFixture;

/// Returns the key and text events of typing `text`, in which a line feed stands for Enter.
fn create_typing_events(text: &str) -> Vec<Event> {
    let mut events = Vec::new();
    for character in text.chars() {
        let key = if character == '\n' { Key::Enter } else { Key::from_name(&character.to_string()).unwrap() };
        let create_key_event =
            |pressed| Event::Key { key, physical_key: Some(key), pressed, repeat: false, modifiers: Modifiers::NONE };
        events.push(create_key_event(true));
        if key != Key::Enter {
            events.push(Event::Text(character.into()));
        }
        events.push(create_key_event(false));
    }
    events
}

fn type_slowly(window: &mut WindowFixture, text: &str) {
    for character in text.chars() {
        window.send_in_one_frame(create_typing_events(&character.to_string()));
    }
}

fn open_with_one_object() -> WindowFixture {
    WindowFixture::with_selected_objects(vec![vec![Object { id: 1, ..Object::default() }]])
}

fn get_property(window: &mut WindowFixture, name: &str) -> Option<PropertyValue> {
    window.map().objects().next().unwrap().properties.get(name).cloned()
}

#[test]
fn value_of_a_new_property_has_focus() {
    for (type_name, text, expected) in [
        ("string", "box", PropertyValue::String("box".into())),
        ("int", "42", PropertyValue::Int(42)),
        ("bool", "box", PropertyValue::Bool(false)),
    ] {
        let mut window = open_with_one_object();
        window.click_role(Role::ComboBox, "Type");
        window.click_role(Role::Button, type_name);
        window.click("New property");
        type_slowly(&mut window, &format!("p\n{text}\n"));
        assert_eq!(get_property(&mut window, "p"), Some(expected));
        assert_eq!(window.editor().tools().tool_type().id, ToolId::Select);
    }
}

#[test]
fn text_typed_within_one_frame_follows_the_focus() {
    let mut window = open_with_one_object();
    window.click("New property");
    window.send_in_one_frame(create_typing_events("p\nbox\n"));
    assert_eq!(get_property(&mut window, "p"), Some(PropertyValue::String("box".into())));
}

#[test]
fn new_zone_is_named_after_the_pointer_moves_and_from_any_sidebar_tab() {
    for panel_id in [PanelId::Inspector, PanelId::Objects, PanelId::Map] {
        let mut window = WindowFixture::new(EditorFixture::with_blank_map("orthogonal", false), [1280.0, 720.0]);
        show_panel(window.editor_mut(), panel_id);
        window.click("Zones tab");
        window.click("Zone message");
        window.drag((2.0, 2.0), (3.0, 3.0));
        window.harness.hover_at(window.harness.state().canvas_rect().center() + egui::vec2(300.0, 200.0));
        window.wait_until_idle();
        type_slowly(&mut window, "box\nexit\n");
        assert_eq!(window.map().objects().next().unwrap().name, "box");
        assert_eq!(get_property(&mut window, "text"), Some(PropertyValue::String("exit".into())));
        window.press_key(Key::B);
        assert_eq!(window.editor().tools().tool_type().id, ToolId::Stamp);
    }
}

#[test]
fn typing_after_adding_a_kind_field_runs_no_shortcut() {
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1440.0, 1200.0]);
    let tool_id = window.editor().tools().tool_type().id;
    window.press_shortcut(Modifiers::COMMAND, Key::K);
    window.click("New field");
    type_slowly(&mut window, "mood\nfee");
    assert_eq!(window.editor().tools().tool_type().id, tool_id);
}

#[test]
fn names_of_a_new_terrain_set_and_terrain_have_focus() {
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1440.0, 900.0]);
    window.press_shortcut(Modifiers::COMMAND, Key::T);
    window.click("Terrain");
    window.click("New terrain set");
    type_slowly(&mut window, "cave\n");
    window.click("New terrain");
    type_slowly(&mut window, "moss\n");
    let set = window.map().tilesets[0].tileset.wang_sets.last().unwrap().clone();
    assert_eq!((set.name.as_str(), set.colors[1].name.as_str()), ("cave", "moss"));
}

#[test]
fn first_number_field_of_a_dialog_has_focus() {
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1280.0, 720.0]);
    window.press_shortcut(Modifiers::COMMAND, Key::N);
    type_slowly(&mut window, "33\n");
    assert_eq!(window.map().size.x, 33);
}
