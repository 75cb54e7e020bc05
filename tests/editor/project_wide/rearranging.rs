//! Following a tileset's image whose tiles have moved.

use playtile::editor::dialogs::form::FieldId;
use playtile::editor::workflows::project_wide::rearrangement::{find_rearranged_tileset, match_rearranged_tiles};
use playtile::map::Gid;
use playtile::project::Workspace;
use playtile::project::starter::STARTERS;

use super::*;

impl EditorFixture {
    fn replace_image(&mut self, path: &str, image: &image::RgbaImage) {
        image.save(self.get_path(path)).unwrap();
        self.refresh();
    }

    /// Clicks Match Tiles in the banner.
    fn preview_matching(&mut self) {
        let tileset = find_rearranged_tileset(self).expect("no matching is offered");
        let map_id = self.id();
        match_rearranged_tiles(self, map_id, &tileset);
        self.wait_until_idle();
    }

    fn render_maps(&self) -> Vec<Vec<u8>> {
        let paths = playtile::project::find_maps(&self.get_path("game")).unwrap();
        paths.iter().map(|path| self.render_file(path.to_str().unwrap())).collect()
    }
}

/// Returns `sheet` with its tiles of `side` pixels in a random order, in `column_count` columns.
fn shuffle_tiles(sheet: &image::RgbaImage, side: u32, column_count: u32, seed: u64) -> image::RgbaImage {
    let old_column_count = sheet.width() / side;
    let mut ids = Vec::from_iter(0..old_column_count * (sheet.height() / side));
    fastrand::Rng::with_seed(seed).shuffle(&mut ids);
    image::RgbaImage::from_fn(column_count * side, (ids.len() as u32).div_ceil(column_count) * side, |x, y| {
        let id = ids.get((y / side * column_count + x / side) as usize);
        id.map_or(image::Rgba([0; 4]), |id| {
            sheet[(id % old_column_count * side + x % side, id / old_column_count * side + y % side)]
        })
    })
}

#[test]
fn maps_and_tile_data_follow_the_pixels() {
    let mut fixture = create_project();
    let expected_pictures = fixture.render_maps();
    fixture.replace_image(IMAGE, &create_sheet(4, &[60, 0, 30, 77, 10, 50, 40, 20]));
    let old_files = fixture.read_project();
    fixture.preview_matching();
    assert_eq!(fixture.get_preview().warnings, [""; 0]);
    fixture.apply_preview();
    assert!(fixture.render_maps() == expected_pictures && find_rearranged_tileset(&fixture).is_none());
    let tileset = &fixture.map().tilesets[0].tileset;
    let tile = tileset.tiles.get(7).unwrap();
    assert!(tile.class == "Water" && tile.collision.is_some() && tile.properties.get("depth").is_some());
    assert_eq!(Vec::from_iter(tile.animation.iter().map(|frame| frame.tile)), [7, 2]);
    assert_eq!((tileset.wang_sets[0].tile, tileset.wang_sets[0].tiles[0].tile), (7, 7));
    fixture.assert_single_step(&old_files);
}

#[test]
fn retouched_and_missing_tiles_are_reported() {
    let mut fixture = create_project();
    let mut sheet = create_sheet(3, &[20, 10, 0, 60, 50, 40]);
    sheet[(0, 0)] = image::Rgba([255; 4]);
    fixture.replace_image(IMAGE, &sheet);
    fixture.preview_matching();
    let warnings = &fixture.get_preview().warnings;
    assert!(
        warnings[0].contains("(2): not found") && warnings[1].contains("(1): matched with a similar"),
        "{warnings:?}"
    );
    fixture.apply_preview();
    assert_eq!([0, 1, 3].map(|x| fixture.get_gid(x, 0)), [Gid(2), Gid(1), Gid(7)]);
}

#[test]
fn repainting_or_a_checkout_offers_no_matching() {
    let mut fixture = create_project();
    fixture.replace_image(IMAGE, &create_sheet(3, &[10, 21, 30, 40, 50, 60, 70, 80, 0]));
    assert!(find_rearranged_tileset(&fixture).is_none());
    fixture.replace_in_file(TOWN, "1,2,", "2,1,");
    fixture.replace_image(IMAGE, &create_sheet(3, &[21, 10, 30, 40, 50, 60]));
    assert!(find_rearranged_tileset(&fixture).is_none());
}

#[test]
fn a_tileset_switches_to_a_rearranged_copy_of_its_image() {
    let mut fixture = create_project();
    let expected_pictures = fixture.render_maps();
    create_sheet(2, &[60, 50, 40, 30, 20, 10]).save(fixture.get_path("game/packed.png")).unwrap();
    fixture.run_action(ActionId::MatchTiles);
    fixture.submit_form(&[(FieldId::NewImage, "packed.png")]);
    fixture.apply_preview();
    fs::remove_file(fixture.get_path(IMAGE)).unwrap();
    assert!(fixture.render_maps() == expected_pictures);
    fixture.replace_image("game/packed.png", &create_sheet(2, &[30, 10, 20, 60, 40, 50]));
    fixture.preview_matching();
    fixture.apply_preview();
    assert!(fixture.render_maps() == expected_pictures);
}

#[test]
fn the_starter_and_its_auto_layer_keep_their_look_through_two_shuffles() {
    const SHEET: &str = "game/art/platformer/tiles.png";
    let mut fixture = EditorFixture::new();
    STARTERS[0].create(&fixture.get_path("game"), &Workspace::default()).unwrap();
    fixture.open(crate::fixture::MEADOW);
    let expected_pictures = fixture.render_maps();
    for (seed, column_count) in [(1, 11), (2, 7)] {
        let sheet = image::open(fixture.get_path(SHEET)).unwrap().into_rgba8();
        fixture.replace_image(SHEET, &shuffle_tiles(&sheet, 16, column_count, seed));
        fixture.preview_matching();
        fixture.apply_preview();
        assert!(fixture.render_maps() == expected_pictures);
        assert!(!fixture.tab().is_modified() && fixture.count_applied_steps() == seed as usize);
    }
}

#[test]
fn a_stamp_follows_a_widened_and_a_rearranged_image() {
    const STAMP: &str = "game/shop.stamp";
    let mut fixture = create_project();
    let map: serde_json::Value = serde_json::from_str(&fixture.read_file(SHOP)).unwrap();
    fixture.write_file(STAMP, &json!({ "name": "shop", "variations": [{ "map": map, "probability": 1 }] }).to_string());
    let read_cells = |fixture: &EditorFixture| {
        let file = playtile::format::StampFile::parse(fixture.read_file(STAMP).as_bytes()).unwrap();
        Vec::from_iter(file.read_variations(|map| map).unwrap()[0].map.gids().take(4).map(|gid| gid.0))
    };
    fixture.replace_image(IMAGE, &create_sheet(4, &[10, 20, 30, 0, 40, 50, 60, 0]));
    fixture.accept_remap();
    assert_eq!(read_cells(&fixture), [2, 5, 6, 7]);
    fixture.replace_image(IMAGE, &create_sheet(4, &[60, 50, 40, 30, 20, 10, 0, 0]));
    fixture.preview_matching();
    fixture.apply_preview();
    assert_eq!(read_cells(&fixture), [5, 3, 2, 1]);
}
