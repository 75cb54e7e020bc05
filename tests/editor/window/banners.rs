//! The banners for conflicts and for a widened tileset image.

use playtile::editor::commands::kinds::set_project_value;
use playtile::editor::commands::tilesets::edit_tileset;

use super::WindowFixture;
use crate::fixture::{EditorFixture, MEADOW, PROJECT, TILESET};

const WINDOW_SIZE: [f32; 2] = [1440.0, 900.0];

fn create_tileset_conflict() -> EditorFixture {
    let mut fixture = EditorFixture::with_starter();
    edit_tileset(&mut fixture.tab_mut(), 0, |tileset| tileset.name = "mine".into());
    fixture.tab_mut().commit_transaction();
    fixture.change_externally(TILESET, "name=\"platformer\"", "name=\"theirs\"");
    fixture
}

/// Adds two columns to the image of the starter's tileset.
#[test]
fn tileset_conflict_is_resolved_either_way() {
    for (button, expected_name, is_modified) in [("Load Theirs", "theirs", false), ("Keep Mine", "mine", true)] {
        let mut window = WindowFixture::new(create_tileset_conflict(), WINDOW_SIZE);
        assert!(window.has_label("tiles.tsx was changed elsewhere") && window.has_label("meadow.tmx •"));
        window.click(button);
        assert_eq!(window.map().tilesets[0].tileset.name, expected_name);
        assert_eq!(window.has_label("meadow.tmx •"), is_modified);
        assert!(!window.has_label("was changed elsewhere"));
    }
}

#[test]
fn conflicting_tileset_is_saved_to_another_file() {
    let mut window = WindowFixture::new(create_tileset_conflict(), WINDOW_SIZE);
    window.click("Save Mine As…");
    window.click("Save");
    assert_eq!(window.map().tilesets[0].source, "mine.tsx");
    assert!(!window.has_label("was changed elsewhere"));
    assert!(std::fs::read_to_string(window.directory.path().join(TILESET)).unwrap().contains("theirs"));
}

#[test]
fn project_conflict_offers_no_other_file() {
    let mut fixture = EditorFixture::with_starter();
    set_project_value(&mut fixture.tab_mut(), &["world", "gravity"], Some(500.into()));
    fixture.tab_mut().commit_transaction();
    fixture.change_externally(PROJECT, "\"walled\"", "\"gravity\": 700, \"walled\"");
    let window = WindowFixture::new(fixture, WINDOW_SIZE);
    assert!(window.has_label("playtile.json was changed elsewhere") && window.has_label("Keep Mine"));
    assert!(!window.has_label("Save Mine As…"));
}

#[test]
fn remap_is_offered_only_once_there_is_no_conflict() {
    let mut fixture = create_tileset_conflict();
    fixture.widen_image();
    let original_text = fixture.read_file(MEADOW);
    let mut window = WindowFixture::new(fixture, WINDOW_SIZE);
    assert!(window.tab().view.analysis.remap_offer.is_some() && !window.has_label("has grown"));
    window.click("Load Theirs");
    assert!(window.has_label("has grown from 8 to 10 columns"));
    window.click("Remap");
    assert!(!window.has_label("has grown"));
    assert_ne!(std::fs::read_to_string(window.directory.path().join(MEADOW)).unwrap(), original_text);
}

#[test]
fn declined_remap_keeps_the_tile_ids() {
    let mut fixture = EditorFixture::with_starter();
    fixture.widen_image();
    let mut window = WindowFixture::new(fixture, WINDOW_SIZE);
    let original_layers = window.map().layers.clone();
    window.click("Keep the Ids");
    assert!(window.map().layers == original_layers && window.tab().is_modified() && !window.has_label("has grown"));
}
