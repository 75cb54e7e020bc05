//! The Tileset menu.

use playtile::editor::dialogs::form::FieldId;
use playtile::geometry::{IVec2, ivec2};
use playtile::map::Gid;

use super::case::{ActionCase, DocumentEffect};
use crate::fixture::TILESET;

/// Asserts that the map has a second tileset, and that its first tile is the stamp.
fn assert_second_tileset_is_chosen(case: &ActionCase) {
    let options = &case.tab().view.tool_options;
    assert_eq!(case.map().tilesets.len(), 2);
    assert_eq!(options.tileset_index, 1);
    assert_eq!(options.stamp.get_first_gid(), Some(Gid(case.map().tilesets[1].first_gid)));
}

pub fn check_new_tileset(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    case.submit_form(&[
        (FieldId::Image, "art/platformer/hills.png"),
        (FieldId::TileWidth, "32"),
        (FieldId::TileHeight, "32"),
    ]);
    assert_second_tileset_is_chosen(case);
    let slot = &case.map().tilesets[1];
    assert_eq!(slot.source, "");
    assert_eq!(slot.tileset.tile_size, IVec2::splat(32));
    assert_eq!(slot.tileset.id_span(), 10 * 10);
    DocumentEffect::Edit
}

pub fn check_add_tileset_file(case: &mut ActionCase) -> DocumentEffect {
    let path = case.get_path("game/art/platformer/added.tsx");
    std::fs::copy(case.get_path(TILESET), &path).unwrap();
    case.run_tested_action();
    case.submit_path(path);
    assert_second_tileset_is_chosen(case);
    assert_eq!(case.map().tilesets[1].source, "art/platformer/added.tsx");
    DocumentEffect::Edit
}

pub fn check_solid_tiles(case: &mut ActionCase) -> DocumentEffect {
    assert!(case.is_wall(ivec2(3, 3)));
    case.run_tested_action();
    assert!(!case.is_wall(ivec2(3, 3)));
    assert!(!case.tab().document().is_modified());
    DocumentEffect::Edit
}

pub fn check_embed(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    assert_eq!(case.map().tilesets[0].source, "");
    assert_eq!(case.get_first_tileset().image.as_ref().unwrap().source, "art/platformer/tiles.png");
    DocumentEffect::Edit
}

pub fn check_save_as(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    case.submit_path("game/extracted.tsx");
    assert_eq!(case.map().tilesets[0].source, "extracted.tsx");
    assert!(case.read_file("game/extracted.tsx").contains("source=\"art/platformer/tiles.png\""));
    DocumentEffect::Edit
}

pub fn check_remove(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    assert!(case.map().tilesets.is_empty());
    assert!(case.map().gids().all(|gid| gid.is_empty()));
    DocumentEffect::Edit
}
