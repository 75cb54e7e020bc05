//! A running game on the software raster.

use playtile::engine::{Input, Start, State, step};
use playtile::geometry::{DVec2, IRect, IVec2};
use playtile::project::{Stage, Workspace};
use playtile::render::{GameView, Raster, SpriteCache, View};
use serde_json::json;

use crate::samples::*;

/// A 4×4 sprite whose top left pixel is `sheet_pixel(4, 0)` in the first frame and `sheet_pixel(4, 4)` in the second.
fn write_project(directory: &Folder, repeat_count: u32, scale: f64) {
    let build_frame =
        |name, y| json!({ "filename": name, "frame": { "x": 4, "y": y, "w": 4, "h": 4 }, "duration": 100 });
    let tags = json!([{ "name": "hero", "from": 0, "to": 1, "repeat": repeat_count }]);
    let meta = json!({ "image": "tiles.png", "frameTags": tags, "scale": scale });
    directory.file(
        "hero.json",
        json!({ "frames": [build_frame("a 0", 0), build_frame("a 1", 4)], "meta": meta }).to_string(),
    );
    let entities = json!({ "player": { "box": [16, 16], "sprite": { "name": "hero" } } });
    let atlases = json!({ "hero": { "file": "hero.json" } });
    let project =
        json!({ "version": 1, "preset": "none", "world": { "gravity": 0 }, "atlases": atlases, "entities": entities });
    directory.file("playtile.json", project.to_string());
}

/// The 8×8 pixels of a map with the player in its bottom left cell, between `background` and `foreground`.
fn draw_game(directory: &Folder, [background, foreground]: [&str; 2], tick_count: u16) -> Vec<[u8; 4]> {
    let player = r#"<objectgroup><object id="1" type="player" x="0" y="4" width="4" height="4"/></objectgroup>"#;
    let workspace = Workspace::default();
    let loaded =
        workspace.open(&directory.file("a.tmx", tmx(&format!("{SHEET}{background}{player}{foreground}")))).unwrap();
    let stage = Stage::new(&loaded, &workspace.registry).unwrap();
    let mut state = State::new(&stage.level, &Start::default());
    for _ in 0..tick_count {
        step(&stage.level, &mut state, Input::default());
    }
    let mut pixels = vec![[0; 4]; 64];
    let mut raster = Raster {
        pixels: &mut pixels,
        area: IRect::new(IVec2::ZERO, IVec2::splat(8)),
        scale: DVec2::ONE,
        origin: DVec2::ZERO,
        smooth: false,
        cache: &mut SpriteCache::default(),
    };
    let view = View { area: raster.plane_area(), scale: 1.0, milliseconds: 0, eye: None };
    GameView { stage: &stage, state: &state, assets: &workspace.assets, between: 1.0 }.draw(&view, &mut raster);
    pixels
}

/// The index of the top left pixel of the player's cell.
const PLAYER_PIXEL: usize = 4 * 8;

#[test]
fn a_lighting_layer_blends_with_scenery_and_entities() {
    let directory = Folder::new();
    write_project(&directory, 0, 1.0);
    let lights = [
        csv_layer(r#"mode="add""#, "3,3,3,3"),
        r#"<objectgroup mode="add"><object gid="3" y="4"/><object gid="3" y="8"/></objectgroup>"#.into(),
        r#"<imagelayer mode="add"><image source="light.png"/></imagelayer>"#.into(),
    ];
    let light = image::RgbaImage::from_fn(8, 8, |_, _| image::Rgba(sheet_pixel(0, 4)));
    light.save(directory.path("light.png")).unwrap();
    for light in lights {
        let pixels = draw_game(&directory, [&csv_layer("", "2,0,0,0"), &light], 0);
        assert_eq!([pixels[0], pixels[PLAYER_PIXEL]], [[120, 120, 255, 255]; 2], "{light}");
    }
}

#[test]
fn an_animation_with_repeat_stays_on_its_last_frame() {
    let directory = Folder::new();
    for (repeat_count, expected) in [(0, sheet_pixel(4, 0)), (1, sheet_pixel(4, 4)), (2, sheet_pixel(4, 0))] {
        write_project(&directory, repeat_count, 1.0);
        assert_eq!(draw_game(&directory, [""; 2], 15)[PLAYER_PIXEL], expected, "repeat {repeat_count}");
    }
}

#[test]
fn a_sprite_of_a_scaled_atlas_has_its_original_size() {
    let directory = Folder::new();
    for (scale, expected_count) in [(1.0, 16), (2.0, 4)] {
        write_project(&directory, 0, scale);
        assert_eq!(draw_game(&directory, [""; 2], 0).iter().filter(|pixel| pixel[3] > 0).count(), expected_count);
    }
}
