//! The tile palette's tabs, search, zoom and scrolling.

use std::sync::Arc;

use egui::{Rect, vec2};
use egui_kittest::kittest::Queryable;
use playtile::editor::commands::tilesets::add_tileset;
use playtile::editor::control::gestures::choose_stamp;
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::edit::tilesets::create_sheet_tileset;
use playtile::format::atlas::Grid;
use playtile::geometry::{IVec2, ivec2};
use playtile::map::Gid;

use super::WindowFixture;
use crate::fixture::EditorFixture;

/// Opens a map whose second tileset, `tall`, has 32 columns and 100 rows. Returns that tileset's first GID too.
fn open_with_tall_tileset() -> (WindowFixture, u32) {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    let path = fixture.get_path("game/tall.png");
    image::RgbaImage::new(512, 1600).save(&path).unwrap();
    let grid = Grid { size: IVec2::splat(16), margin: 0, spacing: 0 };
    let tileset = create_sheet_tileset(&path, ivec2(512, 1600), &fixture.map().directory, grid).unwrap();
    add_tileset(&mut fixture.tab_mut(), &Arc::new(tileset), None);
    fixture.tab_mut().commit_transaction();
    let first_gid = fixture.map().tilesets[1].first_gid;
    (WindowFixture::new(fixture, [1280.0, 720.0]), first_gid)
}

fn get_sheet_rect(window: &WindowFixture) -> Rect {
    window.harness.get_by_label("Tiles of tall").rect()
}

#[test]
fn picked_tile_is_scrolled_into_view_and_buttons_zoom() {
    let (mut window, first_gid) = open_with_tall_tileset();
    choose_stamp(window.editor_mut(), Stamp::from_gid(Gid(first_gid + 80 * 32 + 20)));
    window.wait_until_idle();
    let tile_center = get_sheet_rect(&window).min + vec2(20.5, 80.5) * 16.0;
    assert!(Rect::from_x_y_ranges(8.0..=200.0, 380.0..=690.0).contains(tile_center), "{tile_center}");
    window.click("Larger tiles");
    assert_eq!(get_sheet_rect(&window).width(), 22.0 * 32.0);
    window.click("Fit the tileset's width");
    assert_eq!(get_sheet_rect(&window).width(), 6.0 * 32.0);
}

#[test]
fn search_switches_to_the_tileset_with_a_match_and_lists_only_matches() {
    let (mut window, first_gid) = open_with_tall_tileset();
    window.click("Tileset platformer");
    assert_eq!(window.tab().view.tool_options.tileset_index, 0);
    window.click("Search tiles");
    window.type_text("3001");
    assert!(!window.has_label("Tileset platformer"));
    let position = get_sheet_rect(&window).min + vec2(5.0, 5.0);
    window.drag_between(position, position);
    assert_eq!(window.tab().view.tool_options.stamp.get_first_gid(), Some(Gid(first_gid + 3001)));
    window.click("Search tiles");
    window.type_text(" absent");
    assert!(window.has_label("No tile matches"));
}
