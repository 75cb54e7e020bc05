//! The object panel's tree of groups, layers and objects.

use std::sync::Arc;

use egui::Modifiers;
use egui_kittest::kittest::Queryable;
use playtile::editor::commands::framing::reveal_object;
use playtile::editor::document::EditKind;
use playtile::editor::ids::ActionId;
use playtile::map::{Content, Layer, Object, ObjectLayer};

use super::WindowFixture;
use crate::fixture::EditorFixture;

/// Opens a map with the objects `chest 1` to `chest 500` on the layer Loot in the group Cellar.
fn open_tree() -> WindowFixture {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.tab_mut().edit_map(EditKind::AddObject, |map| {
        let objects =
            (1..=500).map(|id| Arc::new(Object { id, name: format!("chest {id}").into(), ..Object::default() }));
        let layer =
            Layer::new("Loot", Content::Objects(ObjectLayer { objects: objects.collect(), ..ObjectLayer::default() }));
        map.layers.push(Layer::new("Cellar", Content::Group(vec![layer])));
    });
    fixture.tab_mut().commit_transaction();
    fixture.run_action(ActionId::ObjectList);
    WindowFixture::new(fixture, [1280.0, 720.0])
}

#[test]
fn group_collapses_and_expands_for_an_object_that_is_selected_elsewhere() {
    let mut window = open_tree();
    let [group, layer, object] =
        ["Cellar (500)", "Loot (500)", "chest 1"].map(|label| window.harness.get_by_label(label).rect());
    assert!(group.left() < layer.left() && layer.left() < object.left());
    window.click("Cellar (500)");
    assert!(!window.has_label("Loot (500)") && !window.has_label("chest"));
    let key = *window.map().objects().nth(399).unwrap().key;
    reveal_object(&mut window.tab_mut(), key);
    window.wait_until_idle();
    assert!(window.has_label("chest 400") && !window.has_label("chest 100"));
}

#[test]
fn shift_click_selects_a_range_and_search_keeps_the_ancestors() {
    let mut window = open_tree();
    window.click("chest 2");
    window.harness.get_by_label("chest 5").click_modifiers(Modifiers::SHIFT);
    window.wait_until_idle();
    assert_eq!(Vec::from_iter(window.tab().selected_objects().map(|located| located.object.id)), [2, 3, 4, 5]);
    window.click("Hide chest 5");
    assert_eq!(Vec::from_iter(window.map().objects().filter(|object| !object.visible).map(|object| object.id)), [5]);
    window.click("Search names, classes, ids");
    window.type_text("loot 499");
    assert!(window.has_label("Cellar (1)") && window.has_label("chest 499"));
}
