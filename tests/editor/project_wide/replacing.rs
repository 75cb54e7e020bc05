//! Replacing a value or a tile.

use playtile::editor::dialogs::form::FieldId;
use playtile::map::Gid;

use super::*;

#[test]
fn a_value_is_replaced_in_the_included_files() {
    let mut fixture = create_project();
    let old_files = fixture.read_project();
    fixture.run_action(ActionId::ReplaceValue);
    fixture.submit_form(&[(FieldId::OldValue, "3"), (FieldId::NewValue, "7")]);
    assert_eq!(fixture.list_previewed_files(), ["caves/cave.tmx", "tiles.tsx", "town.tmx"]);
    fixture.get_preview().files.iter_mut().find(|file| file.name == "tiles.tsx").unwrap().is_included = false;
    fixture.apply_preview();
    fixture.run_action(ActionId::Save);
    fixture.assert_replaced(&old_files, &[TOWN, CAVE], "value=\"3\"", "value=\"7\"");
    assert!(fixture.read_file(TILESET).contains("value=\"3\""));
    fixture.assert_single_step(&old_files);
}

#[test]
fn a_value_of_another_type_is_refused() {
    let mut fixture = create_project();
    fixture.run_action(ActionId::ReplaceValue);
    fixture.submit_form(&[(FieldId::OldValue, "3"), (FieldId::NewValue, "fast"), (FieldId::OnlyProperty, "pace")]);
    assert!(fixture.list_errors()[0].contains("`pace` is of type int"));
}

#[test]
fn a_tile_is_replaced_by_one_of_a_tileset_that_other_maps_lack() {
    let mut fixture = create_project();
    let old_files = fixture.read_project();
    fixture.open(CAVE);
    fixture.run_action(ActionId::ReplaceTile);
    fixture.submit_form(&[
        (FieldId::Tileset, "copy"),
        (FieldId::Tile, "1"),
        (FieldId::NewTileset, "other"),
        (FieldId::NewTile, "0"),
    ]);
    assert_eq!(fixture.list_previewed_files(), ["caves/cave.tmx", "guard.tx", "shop.tmj", "town.tmx"]);
    fixture.apply_preview();
    fixture.run_action(ActionId::SaveAll);
    assert_eq!(["tile:tiles:1", "tile:other:0"].map(|query| fixture.find_in_project(query)), [0, 5]);
    fixture.open(TOWN);
    assert_eq!([fixture.get_gid(1, 0), fixture.get_gid(2, 0)], [Gid(7), Gid(7 | Gid::FLIP_X)]);
    fixture.run_actions(&[ActionId::Undo, ActionId::SaveAll]);
    assert!(fixture.read_project() == old_files);
}
