//! The history panel.

use egui_kittest::kittest::Queryable;

use super::WindowFixture;
use crate::fixture::EditorFixture;
use playtile::editor::ids::ActionId;

#[test]
fn clicking_a_step_undoes_or_redoes_up_to_it() {
    let mut fixture = EditorFixture::with_starter();
    let initial_count = fixture.map().layers.len();
    fixture.run_actions(&[ActionId::NewTileLayer, ActionId::NewObjectLayer, ActionId::History]);
    let mut window = WindowFixture::new(fixture, [1280.0, 720.0]);
    for (text, index, added_count) in [("Add layer", 0, 1), ("  Open", 0, 0), ("Add layer", 1, 2)] {
        window.harness.get_all_by_label_contains(text).nth(index).unwrap().click();
        window.wait_until_idle();
        assert_eq!(window.map().layers.len(), initial_count + added_count);
        assert_eq!(window.tab().is_modified(), added_count > 0);
    }
}

#[test]
fn saved_step_has_an_icon() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_actions(&[ActionId::NewTileLayer, ActionId::Save, ActionId::NewObjectLayer, ActionId::History]);
    let window = WindowFixture::new(fixture, [1280.0, 720.0]);
    // An icon is separated from its label by two spaces.
    assert_eq!(window.harness.query_all_by_label_contains("  Add layer").count(), 1);
    assert!(!window.has_label("  Open"));
}
