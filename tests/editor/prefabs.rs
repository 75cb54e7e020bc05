//! Prefabs: placing instances, updating them in open and closed maps, and keeping the designer's changes.

use playtile::editor::commands::objects::edit_selected_objects;
use playtile::editor::control::gestures::commit_transaction;
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::document::EditKind;
use playtile::editor::edit::gids::renumber_tiles;
use playtile::editor::edit::objects::find_objects;
use playtile::editor::edit::prefab::renumbering::renumber_with_records;
use playtile::editor::edit::prefab_marker::get_membership;
use playtile::editor::edit::resize::crop_map;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::workflows::prefabs::choose_prefab;
use playtile::geometry::{IRect, dvec2, ivec2};
use playtile::map::{Gid, Map, Object, PropertyValue};
use playtile::project::find_maps;

use crate::fixture::{EditorFixture, encode_map};
use crate::regions::{FIELD, TOWN};

const HOUSE: &str = "game/prefabs/house.tmx";

impl EditorFixture {
    /// Makes the house of [`TOWN`] a prefab, and saves [`FIELD`] with instances whose first cells are (1, 1) and (7, 3).
    fn with_instances() -> Self {
        let mut fixture = Self::with_town();
        fixture.select_house();
        fixture.run_action(ActionId::MakePrefab);
        fixture.submit_form(&[(FieldId::Name, "house")]);
        fixture.run_action(ActionId::Save);
        fixture.open(FIELD);
        fixture.place_house(&[], (2, 2));
        fixture.click((8, 4));
        fixture.run_action(ActionId::Save);
        fixture
    }

    fn place_house(&mut self, transforms: &[ActionId], cell: (i32, i32)) {
        let path = self.get_path(HOUSE);
        choose_prefab(self, path);
        self.wait_until_idle();
        self.run_actions(transforms);
        self.click(cell);
    }

    /// Selects the object at `index` among those named `name`.
    fn select_object(&mut self, name: &str, index: usize) {
        self.choose_tool(ToolId::Select);
        let handle = find_objects(self.map(), |object| object.name == name)[index];
        self.tab_mut().view.selection.set_objects(vec![handle]);
    }

    fn edit_object(&mut self, name: &str, index: usize, edit: impl FnMut(&mut Object)) {
        self.select_object(name, index);
        edit_selected_objects(&mut self.tab_mut(), EditKind::EditProperty, edit);
        commit_transaction(self);
    }

    fn edit_map(&mut self, edit: impl FnOnce(&mut Map)) {
        self.tab_mut().edit_map(EditKind::EditMap, edit);
        commit_transaction(self);
    }

    fn list_gids<const N: usize>(&self, layer_name: &str, cells: [(i32, i32); N]) -> [u32; N] {
        cells.map(|cell| self.get_layer_gid(layer_name, cell).0)
    }
}

#[test]
fn the_original_becomes_an_instance_and_the_prefab_is_no_level() {
    let mut fixture = EditorFixture::with_instances();
    fixture.open(TOWN);
    let door = fixture.list_objects("door").remove(0);
    assert_eq!((door.id, door.properties.get("well")), (1, Some(&PropertyValue::Object(3))));
    assert_eq!(get_membership(&door), Some((fixture.list_objects("house")[0].id, 1)));
    assert_eq!(fixture.list_gids("Roof", [(1, 1), (3, 1)]), [11, 13]);
    assert_eq!(find_maps(&fixture.get_path("game")).unwrap(), [FIELD, TOWN].map(|path| fixture.get_path(path)));
    fixture.open(HOUSE);
    fixture.run_action(ActionId::UpdateInstances);
    assert!(fixture.has_notification("up to date") && !fixture.tab().is_modified());
}

#[test]
fn an_update_reaches_open_and_closed_maps_as_one_step() {
    let mut fixture = EditorFixture::with_instances();
    fixture.run_action(ActionId::Close);
    let initial_texts = [TOWN, FIELD].map(|path| fixture.read_file(path));
    fixture.open(HOUSE);
    fixture.set_layer_gid("Roof", (1, 0), Gid(50));
    fixture.set_layer_gid("Ground", (0, 0), Gid::EMPTY);
    fixture.edit_object("door", 0, |door| door.properties.set("locked", PropertyValue::Bool(true)));
    fixture.select_object("bell", 0);
    fixture.run_action(ActionId::Duplicate);
    let new_bell_id = fixture.get_selected_object().id;
    fixture.edit_object("door", 0, |door| door.properties.set("bell", PropertyValue::Object(new_bell_id)));
    fixture.run_actions(&[ActionId::UpdateInstances, ActionId::Undo, ActionId::SaveAll]);
    assert_eq!([TOWN, FIELD].map(|path| fixture.read_file(path)), initial_texts);

    fixture.run_actions(&[ActionId::Redo, ActionId::SaveAll]);
    assert!(fixture.has_notification("Updated 3 instances of “house” in 2 maps"));
    assert_eq!(fixture.list_errors(), [""; 0]);
    fixture.crash_and_restart();
    fixture.open(FIELD);
    assert_eq!(fixture.list_gids("Roof", [(2, 1), (8, 3), (9, 3)]), [150, 150, 113]);
    assert_eq!(fixture.list_gids("ground", [(1, 1), (2, 1)]), [7, 101]);
    for (door, bell) in fixture.list_objects("door").iter().zip(&fixture.list_objects("bell")[2..]) {
        assert_eq!(door.properties.get("locked"), Some(&PropertyValue::Bool(true)));
        assert_eq!(door.properties.get("bell"), Some(&PropertyValue::Object(bell.id)));
    }
    assert_eq!(fixture.list_objects("bell").len(), 4);
    fixture.open(TOWN);
    assert_eq!(fixture.list_objects("door")[0].properties.get("well"), Some(&PropertyValue::Object(3)));
    assert_eq!(fixture.list_gids("Roof", [(2, 1)]), [50]);
}

#[test]
fn an_update_keeps_and_reports_overrides_and_a_reset_discards_them() {
    let mut fixture = EditorFixture::with_instances();
    fixture.set_layer_gid("Roof", (2, 1), Gid(9));
    fixture.set_layer_gid("Over", (1, 1), Gid(9));
    fixture.edit_object("door", 0, |door| door.name = "gate".into());
    fixture.select_object("bell", 1);
    fixture.run_action(ActionId::Delete);
    fixture.open(HOUSE);
    fixture.set_layer_gid("Roof", (1, 0), Gid(50));
    fixture.set_layer_gid("Roof", (2, 0), Gid(51));
    fixture.set_layer_gid("Over", (0, 0), Gid(52));
    fixture.edit_object("door", 0, |door| door.size.x = 12.0);
    fixture.run_action(ActionId::UpdateInstances);
    assert!(
        fixture.has_notification("Kept 2 changes") && fixture.has_notification("field.tmx (1, 1), field.tmx (2, 1)")
    );
    fixture.open(FIELD);
    assert_eq!(fixture.list_gids("Roof", [(2, 1), (3, 1), (8, 3)]), [9, 151, 150]);
    assert_eq!(fixture.list_gids("Over", [(1, 1), (7, 3)]), [9, 152]);
    assert_eq!(fixture.list_objects("gate")[0].size.x, 12.0);
    assert_eq!(fixture.list_objects("bell").len(), 1);

    for index in 0..2 {
        fixture.select_object("house", index);
        fixture.run_action(ActionId::ResetInstance);
    }
    assert_eq!((fixture.list_gids("Roof", [(2, 1)]), fixture.list_gids("Over", [(1, 1)])), ([150], [152]));
    assert_eq!(["door", "bell"].map(|name| fixture.list_objects(name).len()), [2, 2]);
}

#[test]
fn an_object_that_leaves_the_prefab_stays_only_where_it_was_changed() {
    let mut fixture = EditorFixture::with_instances();
    fixture.edit_object("bell", 1, |bell| bell.position.x += 3.0);
    fixture.open(HOUSE);
    fixture.select_object("bell", 0);
    fixture.run_actions(&[ActionId::Delete, ActionId::UpdateInstances]);
    fixture.open(FIELD);
    let bells = fixture.list_objects("bell");
    assert_eq!(Vec::from_iter(bells.iter().map(|bell| (bell.position.x, get_membership(bell)))), [(119.0, None)]);
}

#[test]
fn instances_survive_a_grown_prefab_renumbered_tiles_renamed_layers_and_flips() {
    let mut fixture = EditorFixture::with_instances();
    fixture.place_house(&[ActionId::FlipHorizontally], (5, 6));
    fixture.edit_map(|map| {
        renumber_tiles(map, 1, 200, |id| id);
        map.layers[1].name = "Roofs".into();
    });
    fixture.open(HOUSE);
    fixture.edit_map(|map| _ = crop_map(map, IRect::new(ivec2(-1, -1), ivec2(4, 4))).unwrap());
    fixture.set_layer_gid("Roof", (1, 0), Gid(60));
    fixture.run_action(ActionId::UpdateInstances);
    assert_eq!(fixture.list_errors(), [""; 0]);
    fixture.open(FIELD);
    assert_eq!(fixture.list_gids("Roofs", [(7, 2), (7, 3), (9, 3)]), [260, 211, 213]);
    assert_eq!(fixture.list_gids("Roofs", [(6, 4), (6, 5)]), [260 | Gid::FLIP_X, 211 | Gid::FLIP_X]);
    assert_eq!(fixture.list_objects("door")[1].position, dvec2(128.0, 80.0));
    assert_eq!(fixture.list_objects("house")[1].position, dvec2(96.0, 32.0));
    assert_eq!(fixture.map().layers.len(), 6);
}

#[test]
fn an_instance_follows_its_marker_and_uncovers_the_map() {
    let mut fixture = EditorFixture::with_instances();
    fixture.set_layer_gid("Roof", (7, 3), Gid(9));
    let initial_bytes = encode_map(fixture.map());
    fixture.choose_tool(ToolId::Select);
    fixture.drag((7, 3), (6, 1));
    assert_eq!(fixture.list_gids("Roof", [(6, 1), (8, 1), (7, 3)]), [9, 113, 0]);
    assert_eq!(fixture.list_gids("ground", [(6, 3), (9, 5)]), [102, 7]);
    assert_eq!(fixture.list_objects("door")[1].position, dvec2(112.0, 48.0));
    fixture.run_action(ActionId::Undo);
    assert!(encode_map(fixture.map()) == initial_bytes);

    fixture.select_object("house", 0);
    fixture.run_action(ActionId::Duplicate);
    fixture.run_actions(&[ActionId::NudgeDownByTile; 4]);
    assert_eq!(
        fixture.list_gids("Roof", [(1, 1), (2, 1), (3, 1), (4, 1), (2, 5), (4, 5)]),
        [111, 112, 113, 0, 111, 113]
    );
    assert_eq!(fixture.list_objects("door").len(), 3);
    fixture.run_action(ActionId::Delete);
    assert_eq!((fixture.list_gids("Roof", [(2, 5)]), fixture.list_gids("ground", [(2, 6)])), ([0], [7]));
    assert_eq!(["door", "house"].map(|name| fixture.list_objects(name).len()), [2, 2]);
}

#[test]
fn an_instance_in_a_pasted_region_stays_linked() {
    let mut fixture = EditorFixture::with_instances();
    fixture.select_house();
    fixture.run_action(ActionId::CopyAllLayers);
    fixture.open(TOWN);
    fixture.run_action(ActionId::Paste);
    fixture.click((7, 2));
    fixture.open(HOUSE);
    fixture.set_layer_gid("Roof", (1, 0), Gid(50));
    fixture.edit_object("door", 0, |door| door.size.x = 12.0);
    fixture.run_action(ActionId::UpdateInstances);
    assert_eq!(fixture.list_errors(), [""; 0]);
    fixture.open(TOWN);
    assert_eq!(fixture.list_gids("Roof", [(2, 1), (7, 1)]), [50, 50]);
    assert_eq!(Vec::from_iter(fixture.list_objects("door").iter().map(|door| door.size.x)), [12.0; 2]);
}

#[test]
fn a_cut_instance_is_pasted_into_another_map_with_its_overrides() {
    let mut fixture = EditorFixture::with_instances();
    fixture.set_layer_gid("Roof", (2, 1), Gid(150));
    fixture.select_object("house", 0);
    fixture.run_action(ActionId::Cut);
    assert_eq!((fixture.list_gids("Roof", [(2, 1)]), fixture.list_gids("ground", [(2, 2)])), ([0], [7]));
    fixture.open(TOWN);
    fixture.run_action(ActionId::Paste);
    fixture.click((7, 2));
    assert_eq!(fixture.list_gids("Roof", [(6, 1), (7, 1)]), [11, 50]);
    assert_eq!(fixture.list_objects("door").len(), 2);
    fixture.select_object("house", 1);
    fixture.run_action(ActionId::Delete);
    assert_eq!((fixture.list_gids("Roof", [(7, 1)]), fixture.list_gids("Ground", [(7, 2)])), ([0], [1]));
    assert_eq!(fixture.list_objects("door").len(), 1);
}

#[test]
fn covered_tiles_follow_a_rearranged_tileset() {
    let mut fixture = EditorFixture::with_instances();
    fixture.edit_map(|map| renumber_with_records(map, |map| renumber_tiles(map, 1, 100, |id| 99 - id)));
    fixture.select_object("house", 0);
    fixture.run_action(ActionId::Delete);
    assert_eq!(fixture.list_gids("ground", [(0, 0), (1, 1)]), [94, 94]);
}

#[test]
fn a_damaged_record_stops_the_update_and_names_its_map() {
    let mut fixture = EditorFixture::with_instances();
    fixture.run_action(ActionId::Close);
    fixture.replace_in_file(FIELD, r#"value="1:"#, r#"value="1:AAAA"#);
    fixture.open(HOUSE);
    fixture.set_layer_gid("Roof", (1, 0), Gid(50));
    fixture.run_action(ActionId::UpdateInstances);
    assert!(fixture.has_notification("field.tmx: the property prefab_record of object"));
    assert_eq!(fixture.count_applied_steps(), 1);
}
