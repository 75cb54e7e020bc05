//! Renaming the file of a map, tileset or template.

use playtile::editor::dialogs::form::FieldId;
use playtile::editor::workflows::project_wide::file_rename::ask_rename_file;
use playtile::map::Gid;
use playtile::project::Workspace;
use playtile::project::starter::STARTERS;

use super::*;
use crate::support::{copy_directory, exits_with, playtile, shared};

impl EditorFixture {
    fn preview_file_rename(&mut self, path: &str, new_name: &str) {
        let (map_id, path) = (self.id(), self.get_path(path));
        ask_rename_file(self, map_id, path);
        self.submit_form(&[(FieldId::Name, new_name)]);
    }
}

#[test]
fn a_renamed_tileset_keeps_unsaved_edits_and_is_renamed_back_by_undo() {
    let mut fixture = create_project();
    let old_files = fixture.read_project();
    fixture.paint_gid(5, (0, 0));
    fixture.preview_file_rename(TILESET, "земля.tsx");
    fixture.apply_preview();
    fixture.assert_replaced(&old_files, &[TOWN, TEMPLATE], "tiles.tsx", "земля.tsx");
    let shop = Workspace::default().open(&fixture.get_path(SHOP)).unwrap();
    assert_eq!(shop.map.tilesets[0].source, "земля.tsx");
    assert!(!fixture.get_path(TILESET).exists() && fixture.get_gid(0, 0) == Gid(5) && fixture.tab().is_modified());
    assert!(fixture.store().find_tileset_id(fixture.id(), 0).is_some());
    fixture.run_action(ActionId::Undo);
    assert!(fixture.read_project() == old_files && fixture.get_gid(0, 0) == Gid(5));
    assert!(fixture.store().find_tileset_id(fixture.id(), 0).is_some());
    fixture.run_action(ActionId::Undo);
    assert!(!fixture.tab().is_modified() && fixture.list_errors().is_empty());
}

#[test]
fn text_properties_and_world_patterns_follow_a_map() {
    let mut fixture = create_project();
    let pattern = json!({ "regexp": "^cave()()\\.tmx", "multiplierX": 16, "multiplierY": 4, "offsetX": 32 });
    fixture.write_file("game/caves/caves.world", &json!({ "patterns": [pattern], "type": "world" }).to_string());
    let old_files = fixture.read_project();
    fixture.preview_file_rename(CAVE, "mine");
    fixture.apply_preview();
    let town = fixture.read_file(TOWN);
    assert!(town.contains(r#"value="caves/mine""#) && town.contains(r#"value="caves\mine.tmx""#), "{town}");
    let world = Workspace::default().assets.get_world_layout(&fixture.get_path("game/caves/caves.world")).unwrap();
    assert_eq!(world.find_map(&fixture.get_path("game/caves/mine.tmx")).unwrap().position.x, 32);
    fixture.assert_single_step(&old_files);
}

#[test]
fn the_starter_passes_its_playtests_after_every_map_is_renamed() {
    let mut fixture = EditorFixture::new();
    STARTERS[1].create(&fixture.get_path("game"), &Workspace::default()).unwrap();
    fixture.open("game");
    let old_files = fixture.read_project();
    let map_paths = playtile::project::find_map_files(&fixture.get_path("game")).unwrap();
    for (index, path) in map_paths.iter().enumerate() {
        fixture.preview_file_rename(path.to_str().unwrap(), &format!("map #{index}"));
        fixture.apply_preview();
    }
    assert!(fixture.tab().document().title().starts_with("map #") && !fixture.tab().is_modified());
    for (path, bytes) in fixture.read_project() {
        let text = format!("{}{}", path.display(), String::from_utf8_lossy(&bytes));
        assert!(
            ["village.tmx", "village.win", "crypt.tmx", "rock.rules"].iter().all(|name| !text.contains(name)),
            "{}",
            path.display()
        );
    }
    for command in ["check", "test"] {
        exits_with(0, playtile().arg(command).arg(fixture.get_path("game")));
    }
    fixture.run_actions(&vec![ActionId::Undo; map_paths.len()]);
    assert!(fixture.read_project() == old_files, "{:?}", fixture.list_errors());
}

#[test]
fn no_existing_file_is_replaced_by_a_rename_or_its_undo() {
    let mut fixture = create_project();
    fixture.preview_file_rename(TILESET, "other");
    assert!(fixture.list_errors()[0].contains("exists already"));
    fixture.notifications_mut().retain(|_| false);
    fixture.preview_file_rename(TOWN, "city");
    fixture.apply_preview();
    fixture.write_file(TOWN, "another file");
    let expected_files = fixture.read_project();
    fixture.run_action(ActionId::Undo);
    assert!(fixture.list_errors()[0].contains("exists already") && fixture.read_project() == expected_files);
    assert_eq!(fixture.tab().document().title(), "city.tmx");
}

#[test]
#[ignore = "needs the corpus"]
fn the_warps_and_the_world_of_a_real_game_follow_one_of_two_maps_of_the_same_name() {
    let mut fixture = EditorFixture::new();
    copy_directory(&shared("corpus/source-of-tales"), &fixture.get_path("game"));
    fixture.open("game/maps/goldenfields/pub.tmx");
    let old_files = fixture.read_project();
    fixture.preview_file_rename("game/maps/goldenfields/main.tmx", "fields");
    fixture.apply_preview();
    let paths = ["game/maps/goldenfields/pub.tmx", "game/maps/mountainwatch/main.tmx", "game/maps/outside.world"];
    fixture.assert_replaced(&old_files, &paths, "goldenfields/main", "goldenfields/fields");
    fixture.assert_single_step(&old_files);
}
