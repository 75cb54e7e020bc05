//! Directory listings and image previews, which arrive from background tasks.

use egui::{Key, Modifiers};

use super::WindowFixture;
use crate::fixture::EditorFixture;
use playtile::editor::ids::ActionId;

fn open_starter() -> WindowFixture {
    WindowFixture::new(EditorFixture::with_starter(), [1280.0, 720.0])
}

#[test]
fn path_dialog_lists_filters_and_enters_directories() {
    let mut window = open_starter();
    window.run_action(ActionId::Open);
    assert!(window.has_label("hollow.tmx") && !window.has_label("playtile.json"));
    window.type_text("zzz");
    assert!(!window.has_label("hollow.tmx"));
    window.press_shortcut(Modifiers::COMMAND, Key::A);
    window.type_text("art");
    window.click("platformer");
    for _ in 0..2 {
        window.click("Up one folder");
    }
    window.click("hollow.tmx");
    window.click("Open");
    assert_eq!(window.tab().document().title(), "hollow.tmx");
}

#[test]
fn map_is_saved_into_an_empty_directory() {
    let fixture = EditorFixture::with_starter();
    std::fs::create_dir(fixture.get_path("game/empty")).unwrap();
    let mut window = WindowFixture::new(fixture, [1280.0, 720.0]);
    window.run_action(ActionId::SaveAs);
    window.click("empty");
    window.click("Save");
    assert!(window.directory.path().join("game/empty/meadow.tmx").is_file());
}

#[test]
fn file_finder_opens_a_map_of_the_project() {
    let mut window = open_starter();
    window.run_action(ActionId::GoToFile);
    window.type_text("holl");
    window.press_key(Key::Enter);
    assert_eq!(window.tab().document().title(), "hollow.tmx");
}

#[test]
fn form_previews_an_image_that_was_not_cached() {
    let fixture = EditorFixture::with_starter();
    image::RgbaImage::new(48, 32).save(fixture.get_path("game/new.png")).unwrap();
    let mut window = WindowFixture::new(fixture, [1280.0, 720.0]);
    window.run_action(ActionId::NewTileset);
    window.type_text("new.png");
    assert!(window.has_label("48×32 pixels make 3×2 tiles."));
}
