//! The rule lists of the inspector, and the script editor.

use egui::{Key, Modifiers, Role};
use playtile::editor::commands::rules::get_object_rules;
use playtile::editor::ids::ActionId;
use playtile::editor::workflows::scripts::open_script;
use playtile::map::Object;
use serde_json::json;

use super::WindowFixture;
use crate::fixture::EditorFixture;

fn create_window(classes: &[&str]) -> WindowFixture {
    let create_object = |(id, class): (u32, &&str)| Object { id, class: (*class).into(), ..Object::default() };
    WindowFixture::with_selected_objects(vec![(1..).zip(classes).map(create_object).collect()])
}

#[test]
fn a_rule_of_a_kind_is_made_with_dropdowns() {
    let mut window = create_window(&["coin"]);
    for label in ["Add a rule", "For every coin"] {
        window.click(label);
    }
    window.click_role(Role::ComboBox, "When");
    for label in ["it is hit", "Add a condition", "it is in a state", "Choose the state", "angry"] {
        window.click(label);
    }
    window.click_role(Role::ComboBox, "Do");
    window.click("fire");
    let expected_rules = json!([{
        "when": { "type": "hit" },
        "if": [{ "type": "is_in_state", "state": "angry" }],
        "do": [{ "type": "fire", "kind": "cannonball" }],
    }]);
    let get_rules = |window: &WindowFixture| window.tab().project().file.get(&["entities", "coin", "rules"]).cloned();
    assert_eq!(get_rules(&window), Some(expected_rules.clone()));
    for label in ["Options of rule 1", "Delete Rule"] {
        window.click(label);
    }
    assert_eq!(get_rules(&window), None);
    window.run_action(ActionId::Undo);
    assert_eq!(get_rules(&window), Some(expected_rules));
}

#[test]
fn a_new_rule_goes_to_all_selected_entities() {
    let mut window = create_window(&["coin", "key", "area"]);
    for label in ["Add a rule", "For these objects"] {
        window.click(label);
    }
    window.click_role(Role::ComboBox, "Do");
    window.click("signal a link");
    assert!(window.has_label("Pick rules.object_link1"));
    let count_rules = |object: &std::sync::Arc<Object>| get_object_rules(window.tab(), object, false).unwrap().len();
    assert_eq!(window.map().objects().map(count_rules).collect::<Vec<_>>(), [1, 1, 0]);
}

#[test]
fn typing_indents_reports_errors_and_survives_escape() {
    let mut fixture = EditorFixture::with_starter();
    let path = fixture.get_path("game/empty.rhai");
    std::fs::write(&path, "").unwrap();
    open_script(&mut fixture, path.clone(), Some(1));
    let mut window = WindowFixture::new(fixture, [1440.0, 900.0]);
    window.type_text("fn update(me) {");
    window.press_key(Key::Enter);
    assert!(window.has_label("syntax error"));
    window.type_text("jump();");
    window.press_shortcut(Modifiers::COMMAND, Key::S);
    window.type_text(" }");
    window.type_text("//");
    assert!(window.has_label("No errors"));
    window.press_key(Key::Escape);
    window.run_action(ActionId::Save);
    assert_eq!(std::fs::read_to_string(path).unwrap(), "fn update(me) {\n    jump(); }//");
}
