//! The stamp library, and Tiled's `.stamp` files.

use std::collections::BTreeSet;
use std::rc::Rc;

use playtile::editor::control::gestures::choose_stamp;
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::dialogs::question::AnswerId;
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::io::library::Library;
use playtile::editor::workflows::library::{choose_entry, request_library};
use playtile::editor::workflows::stamps::{StampEdit, add_variation, ask_delete_stamp, edit_stamp};
use playtile::geometry::{IRect, ivec2};
use playtile::map::Gid;
use serde_json::{Value, json};

use crate::fixture::EditorFixture;
use crate::regions::FIELD;

impl EditorFixture {
    fn load_library(&mut self) -> Rc<Library> {
        self.refresh();
        request_library(self);
        self.wait_until_idle();
        request_library(self)
    }

    fn edit_stamp(&mut self, path: &str, edit: StampEdit) {
        let path = self.get_path(path);
        edit_stamp(self, path, edit);
        self.wait_until_idle();
    }

    fn read_json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read_file(path)).unwrap()
    }
}

/// Returns a stamp on the key 4 in the layout that Tiled writes, with one variation of 2×1 cells of `house.tsx`.
fn create_tiled_stamp() -> Value {
    let layer = json!({
        "data": [5, 0], "height": 1, "id": 0, "name": "Elsewhere", "opacity": 1, "type": "tilelayer", "visible": true,
        "width": 2, "x": 0, "y": 0,
    });
    let map = json!({
        "compressionlevel": -1, "height": 1, "infinite": false, "layers": [layer], "nextlayerid": 1, "nextobjectid": 1,
        "orientation": "orthogonal", "renderorder": "right-down", "tiledversion": "1.12.1", "tileheight": 16,
        "tilesets": [{ "firstgid": 1, "source": "../../house.tsx" }], "tilewidth": 16, "type": "map", "version": "1.10",
        "width": 2,
    });
    json!({ "name": "Стена", "quickStampIndex": 3, "variations": [{ "map": map, "probability": 1 }] })
}

#[test]
fn a_stamp_of_tiled_paints_on_the_current_layer_and_keeps_its_data_when_edited() {
    let mut fixture = EditorFixture::with_town();
    let path = "game/team/brushes/wall.STAMP";
    fixture.write_file(path, &format!("\u{feff}{}\r\n", create_tiled_stamp()));
    fixture.open(FIELD);
    fixture.select_layers(&["ground"]);
    fixture.run_action(ActionId::ChooseStamp(4));
    fixture.click((3, 3));
    assert_eq!([2, 3].map(|x| fixture.get_gid(x, 3).0), [105, 7]);
    assert_eq!(fixture.list_layer_names(), ["ground", "Over"]);

    fixture.edit_stamp(path, StampEdit::Rename("Wall".into()));
    let mut expected = create_tiled_stamp();
    expected["name"] = "Wall".into();
    assert_eq!(fixture.read_json(path), expected);

    choose_stamp(&mut fixture, Stamp::from_gid(Gid(3)));
    fixture.run_action(ActionId::StoreStamp(4));
    let stored = fixture.read_json("game/team/brushes/Stamp 4.stamp");
    assert_eq!(stored["quickStampIndex"], 3);
    assert_eq!(stored["variations"][0]["map"]["tilesets"], json!([{ "firstgid": 1, "source": "../../grass.tsx" }]));
    assert_eq!(fixture.read_json(path).get("quickStampIndex"), None);
}

#[test]
fn a_saved_region_has_its_layers_and_objects_in_another_map() {
    let mut fixture = EditorFixture::with_town();
    fixture.select_house();
    fixture.run_action(ActionId::SaveStamp);
    fixture.submit_form(&[(FieldId::Name, "../house"), (FieldId::AllLayers, "true")]);
    fixture.open(FIELD);
    let entry = fixture.load_library().entries[0].clone();
    assert_eq!(entry.path.parent(), Some(&*fixture.get_path("game/stamps")));
    choose_entry(&mut fixture, &entry);
    fixture.click((6, 4));
    assert_eq!(fixture.get_layer_gid("Roof", (5, 3)), Gid(111));
    assert_eq!(fixture.get_layer_gid("Over", (6, 5)), Gid(8));
    assert_eq!(fixture.list_objects("door")[0].position.to_array(), [96.0, 80.0]);

    ask_delete_stamp(&mut fixture, entry.path.clone());
    fixture.answer(AnswerId::Delete);
    assert!(!entry.path.exists() && fixture.load_library().entries.is_empty());
}

#[test]
fn variations_are_chosen_by_their_probabilities() {
    let mut fixture = EditorFixture::with_town();
    let path = "game/stamps/Stamp 1.stamp";
    choose_stamp(&mut fixture, Stamp::from_gid(Gid(21)));
    fixture.run_action(ActionId::StoreStamp(1));
    for gid in [22, 23, 24] {
        choose_stamp(&mut fixture, Stamp::from_gid(Gid(gid)));
        let path = fixture.get_path(path);
        add_variation(&mut fixture, path);
        fixture.wait_until_idle();
    }
    fixture.edit_stamp(path, StampEdit::RemoveVariation { index: 0 });
    fixture.edit_stamp(path, StampEdit::SetProbability { index: 1, probability: 0.0 });
    for (layer_name, tool) in [("Over", ToolId::Shape), ("Ground", ToolId::Stamp)] {
        fixture.select_layers(&[layer_name]);
        fixture.choose_tool(tool);
        for y in 0..8 {
            fixture.drag((0, y), (11, y));
        }
        let cells = IRect::new(ivec2(0, 0), ivec2(12, 8)).cells();
        let gids: BTreeSet<_> = cells.map(|cell| fixture.get_gid(cell.x, cell.y).0).collect();
        assert_eq!(Vec::from_iter(gids), [22, 24], "{tool:?}");
    }
}

#[test]
fn invalid_stamps_are_listed_with_their_causes() {
    let mut fixture = EditorFixture::with_town();
    let mut oversized = create_tiled_stamp();
    oversized["variations"][0]["map"]["width"] = 2_000_000_000.into();
    let cases = [
        ("{".to_owned(), "line 1"),
        ("[]".into(), "`variations` must be an array"),
        (r#"{"variations": []}"#.into(), "no variations"),
        (r#"{"variations": [{"map": 1}]}"#.into(), "variation 1"),
        (oversized.to_string(), "variation 1"),
    ];
    for (index, (text, _)) in cases.iter().enumerate() {
        fixture.write_file(&format!("game/{index}.stamp"), text);
    }
    let library = fixture.load_library();
    assert_eq!((library.entries.len(), library.errors.len()), (0, cases.len()));
    for (error, (_, expected_cause)) in library.errors.iter().zip(cases) {
        assert!(error.cause.contains(expected_cause), "{error}");
    }
}
