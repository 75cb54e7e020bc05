//! Inspector edits with several objects selected change only the edited value.

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use playtile::geometry::dvec2;
use playtile::map::{Object, Properties, Property, PropertyValue, Shape, Text};

use super::WindowFixture;

fn create_object(id: u32, value: Option<PropertyValue>) -> Object {
    let properties = Properties(value.into_iter().map(|value| Property::new("p", value)).collect());
    Object { id, position: dvec2(32.0 * f64::from(id), 32.0), size: dvec2(16.0, 16.0), properties, ..Object::default() }
}

fn open_with_values(values: &[Option<PropertyValue>]) -> WindowFixture {
    let objects = values.iter().zip(1..).map(|(value, id)| create_object(id, value.clone())).collect();
    WindowFixture::with_selected_objects(vec![objects])
}

fn get_values(window: &mut WindowFixture) -> Vec<Option<PropertyValue>> {
    window.map().objects().map(|object| object.properties.get("p").cloned()).collect()
}

fn create_string(text: &str) -> PropertyValue {
    PropertyValue::String(text.into())
}

fn create_class(a: &str, b: &str) -> Option<PropertyValue> {
    let members = vec![Property::new("a", create_string(a)), Property::new("b", create_string(b))];
    Some(PropertyValue::Class(Properties(members)))
}

fn create_list(items: &[&str]) -> Option<PropertyValue> {
    Some(PropertyValue::List(items.iter().map(|item| Property::new("", create_string(item))).collect()))
}

fn replace_text(window: &mut WindowFixture, label: &str, text: &str) {
    window.click_role(Role::TextInput, label);
    window.press_shortcut(Modifiers::COMMAND, Key::A);
    window.type_text(text);
    window.press_key(Key::Enter);
}

#[test]
fn adding_a_property_keeps_existing_values_of_any_type() {
    let values = [None, Some(create_string("kept")), Some(PropertyValue::Int(7))];
    for first_index in 0..values.len() {
        let mut values = values.clone();
        values.rotate_left(first_index);
        let mut window = open_with_values(&values);
        window.click("New property");
        window.type_text("p");
        window.press_key(Key::Enter);
        assert_eq!(get_values(&mut window), values.map(|value| value.or(Some(create_string("")))));
    }
}

#[test]
fn editing_a_class_member_keeps_the_other_members() {
    let mut window = open_with_values(&[create_class("1", "2"), create_class("3", "4"), Some(PropertyValue::Int(7))]);
    replace_text(&mut window, "a", "new");
    assert_eq!(
        get_values(&mut window),
        [create_class("new", "2"), create_class("new", "4"), Some(PropertyValue::Int(7))]
    );
}

#[test]
fn editing_a_list_keeps_the_other_items() {
    let mut window = open_with_values(&[create_list(&["a", "b"]), create_list(&["c", "d", "e"]), None]);
    replace_text(&mut window, "1", "new");
    assert_eq!(get_values(&mut window), [create_list(&["a", "new"]), create_list(&["c", "new", "e"]), None]);
    window.click("Remove 0");
    window.click("Add item");
    assert_eq!(
        get_values(&mut window),
        [create_list(&["new", "new"]), create_list(&["new", "e", "new"]), create_list(&["new"])]
    );
    window.click("Remove p");
    assert_eq!(get_values(&mut window), [None, None, None]);
}

#[test]
fn setting_a_value_replaces_a_different_custom_type() {
    let mut objects = vec![create_object(1, Some(create_string("a"))), create_object(2, create_class("1", "2"))];
    objects[1].properties.0[0].custom_type = "Stats".into();
    let mut window = WindowFixture::with_selected_objects(vec![objects]);
    replace_text(&mut window, "p", "new");
    let property = window.map().objects().last().unwrap().properties.0[0].clone();
    assert_eq!((property.value, property.custom_type.as_str()), (create_string("new"), ""));
}

#[test]
fn editing_one_text_style_keeps_the_other_styles() {
    let objects = [(1, 10), (2, 30)].map(|(id, pixel_size)| Object {
        shape: Shape::Text(Text { pixel_size, ..Text::default() }.into()),
        ..create_object(id, None)
    });
    let mut window = WindowFixture::with_selected_objects(vec![objects.into()]);
    window.click_role(Role::CheckBox, "Bold");
    let Shape::Text(text) = window.map().objects().last().unwrap().shape.clone() else { panic!("expected text") };
    assert_eq!((text.bold, text.pixel_size), (true, 30));
}

fn get_field_value(window: &WindowFixture, label: &str) -> String {
    window.harness.get_by_role_and_label(Role::TextInput, label).value().unwrap_or_default()
}

#[test]
fn properties_of_all_objects_are_listed_and_differing_values_are_blank() {
    let mut objects = vec![create_object(1, Some(create_string("a"))), create_object(2, Some(create_string("b")))];
    objects[1].properties.set("second", create_string("only"));
    for object in &mut objects {
        object.properties.set("shared", create_string("same"));
    }
    let mut window = WindowFixture::with_selected_objects(vec![objects]);
    assert_eq!(["p", "second", "shared"].map(|label| get_field_value(&window, label)), ["", "only", "same"]);
    assert!(window.has_label("on 1 of 2"));
    replace_text(&mut window, "p", "a");
    assert_eq!(get_values(&mut window), [Some(create_string("a")), Some(create_string("a"))]);
    assert_eq!(get_field_value(&window, "p"), "a");
}

#[test]
fn number_that_equals_the_first_value_replaces_mixed_values() {
    let mut window = open_with_values(&[Some(PropertyValue::Int(7)), Some(PropertyValue::Int(9))]);
    window.click_role(Role::SpinButton, "p");
    window.type_text("7");
    window.press_key(Key::Enter);
    assert_eq!(get_values(&mut window), [Some(PropertyValue::Int(7)), Some(PropertyValue::Int(7))]);
}

#[test]
fn focusing_a_mixed_field_without_typing_changes_nothing() {
    for (role, values) in [
        (Role::SpinButton, [PropertyValue::Int(7), PropertyValue::Int(9)]),
        (Role::TextInput, [create_string("a"), create_string("b")]),
    ] {
        let values = values.map(Some);
        let mut window = open_with_values(&values);
        window.click_role(role, "p");
        window.press_key(Key::Enter);
        assert_eq!(get_values(&mut window), values);
    }
}

#[test]
fn long_text_wraps_while_it_is_typed_and_opens_in_the_multi_line_editor() {
    let mut window = open_with_values(&[Some(create_string(""))]);
    let text = "a sentence that is far too long for the row of its property";
    window.click_role(Role::TextInput, "p");
    for word in text.split_inclusive(' ') {
        window.type_text(word);
    }
    window.press_key(Key::Enter);
    assert_eq!(get_values(&mut window), [Some(create_string(text))]);
    assert!(window.harness.get_by_role_and_label(Role::MultilineTextInput, "p").rect().height() > 30.0);

    for (button, expected_text) in [("Cancel", text.to_owned()), ("Apply", format!("{text}\nmore"))] {
        window.click("Edit p in a large field");
        window.press_key(Key::Enter);
        window.type_text("more");
        window.click(button);
        assert_eq!(get_values(&mut window), [Some(create_string(&expected_text))]);
    }
    window.press_shortcut(Modifiers::COMMAND, Key::Z);
    assert_eq!(get_values(&mut window), [Some(create_string(text))]);
}
