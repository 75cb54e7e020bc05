//! Several selected layers, and regions that are copied, moved and pasted with them.

use std::sync::Arc;

use playtile::editor::commands::layer_selection::{list_selected_layers, select_layer_range, toggle_layer_selection};
use playtile::editor::control::gestures::{choose_layer, commit_transaction};
use playtile::editor::document::EditKind;
use playtile::editor::edit::region::painting::{PasteOptions, paste_region};
use playtile::editor::edit::region::symmetry::Symmetry;
use playtile::editor::edit::region::{RegionSelection, capture_region, list_all_layers};
use playtile::editor::edit::stamp::TileTransform;
use playtile::editor::edit::tiles::get_gid;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::format::read_map;
use playtile::geometry::{IRect, dvec2, ivec2};
use playtile::map::{ElementKey, Gid, Layer, Map, Object, PropertyValue};

use crate::fixture::{EditorFixture, encode_map};

/// A map of 12×8 cells with a house from (1, 1) to (3, 3). Its tileset is `house.tsx`.
pub const TOWN: &str = "game/maps/town.tmx";
/// A map of that size with the layers `ground` and `Over`, whose GIDs 1 to 100 are of another tileset.
pub const FIELD: &str = "game/far/field.tmx";

fn format_layer(id: u32, attributes: &str, get_gid: impl Fn(i32, i32) -> u32) -> String {
    let cells = IRect::new(ivec2(0, 0), ivec2(12, 8)).cells().map(|cell| get_gid(cell.x, cell.y).to_string());
    let data = Vec::from_iter(cells).join(",");
    format!(r#"<layer id="{id}" {attributes} width="12" height="8"><data encoding="csv">{data}</data></layer>"#)
}

fn format_map(content: &[&str]) -> String {
    let geometry = r#"orientation="orthogonal" width="12" height="8" tilewidth="16" tileheight="16""#;
    format!(r#"<map version="1.10" {geometry} nextlayerid="9" nextobjectid="9">{}</map>"#, content.concat())
}

fn format_tileset(name: &str) -> String {
    let image = format!(r#"<image source="{name}.png" width="160" height="160"/>"#);
    format!(r#"<tileset name="{name}" tilewidth="16" tileheight="16" tilecount="100" columns="10">{image}</tileset>"#)
}

const HOUSE_OBJECTS: &str = r#"<objectgroup id="5" name="Warps" visible="0">
<object id="1" name="door" x="32" y="48" width="16" height="16"><properties>
<property name="bell" type="object" value="2"/><property name="sound" type="file" value="creak.wav"/>
<property name="well" type="object" value="3"/></properties></object>
<object id="2" name="bell" x="20" y="40"><point/></object>
<object id="3" name="well" x="160" y="96" width="16" height="16"/>
<object id="4" name="district" x="-64" y="-64" width="208" height="208"/></objectgroup>"#;

impl EditorFixture {
    /// Creates a project with [`TOWN`] and [`FIELD`], and opens the former.
    pub fn with_town() -> Self {
        let mut fixture = Self::new();
        let is_in_house = |x, y| (1..=3).contains(&x) && (1..=3).contains(&y);
        let town = format_map(&[
            r#"<tileset firstgid="1" source="../house.tsx"/>"#,
            &format_layer(1, r#"name="Ground""#, |x, y| if is_in_house(x, y) && y > 1 { 2 } else { 1 }),
            &format_layer(2, r#"name="Roof" opacity="0.5""#, |x, y| {
                u32::from(is_in_house(x, y) && y == 1) * (10 + x as u32)
            }),
            &format_layer(3, r#"name="Over""#, |_, _| 0),
            &format_layer(4, r#"name="Collision" visible="0""#, |x, y| u32::from(is_in_house(x, y) && y == 2) * 4),
            HOUSE_OBJECTS,
        ]);
        let field = format_map(&[
            r#"<tileset firstgid="1" source="../grass.tsx"/>"#,
            &format_layer(1, r#"name="ground""#, |_, _| 7),
            &format_layer(2, r#"name="Over""#, |x, y| u32::from((x, y) == (6, 5)) * 8),
        ]);
        let contents = [
            (TOWN, town),
            (FIELD, field),
            ("game/house.tsx", format_tileset("house")),
            ("game/grass.tsx", format_tileset("grass")),
            ("game/game.tiled-project", "{}".into()),
        ];
        for (path, text) in contents {
            fixture.write_file(path, &text);
        }
        fixture.open(TOWN);
        fixture
    }

    /// Writes a file, and creates its directory.
    #[track_caller]
    pub fn get_layer(&self, name: &str) -> &Layer {
        self.map().all_layers().find(|layer| layer.name == name).expect("the map has no such layer")
    }

    #[track_caller]
    pub fn get_layer_gid(&self, name: &str, cell: (i32, i32)) -> Gid {
        get_gid(self.get_layer(name), cell.into())
    }

    pub fn set_layer_gid(&mut self, name: &str, cell: (i32, i32), gid: Gid) {
        let key = *self.get_layer(name).key;
        self.tab_mut()
            .edit_map(EditKind::Paint, |map| map.layer_mut(key).unwrap().grid_mut().unwrap().set(cell.into(), gid));
        commit_transaction(self);
    }

    /// Returns the objects of this name, in file order.
    pub fn list_objects(&self, name: &str) -> Vec<Object> {
        self.map().objects().filter(|object| object.name == name).map(|object| Object::clone(object)).collect()
    }

    pub fn select_house(&mut self) {
        self.choose_tool(ToolId::SelectCells);
        self.drag((1, 1), (3, 3));
    }

    /// Clicks the first of the layers `names`, and the others with Ctrl.
    pub fn select_layers(&mut self, names: &[&str]) {
        let keys: Vec<ElementKey> = names.iter().map(|name| *self.get_layer(name).key).collect();
        choose_layer(self, keys[0]);
        for key in &keys[1..] {
            toggle_layer_selection(&mut self.tab_mut(), *key);
        }
    }

    fn list_selected_layer_names(&self) -> Vec<&str> {
        list_selected_layers(self.tab()).into_iter().map(|key| self.map().layer(key).unwrap().name.as_str()).collect()
    }
}

#[test]
fn a_house_is_pasted_into_another_map_with_its_roof_collision_and_door() {
    let mut fixture = EditorFixture::with_town();
    fixture.select_house();
    fixture.run_action(ActionId::CopyAllLayers);
    fixture.open(FIELD);
    let initial_bytes = encode_map(fixture.map());
    fixture.run_action(ActionId::Paste);
    assert!(!fixture.tab().is_modified());
    fixture.drag((6, 4), (8, 4));
    assert_eq!(fixture.list_layer_names(), ["ground", "Roof", "Over", "Collision", "Warps"]);
    assert_eq!(fixture.map().tilesets[1].source, "../house.tsx");
    assert_eq!(fixture.get_layer_gid("Roof", (5, 3)), Gid(111));
    assert_eq!(fixture.get_layer_gid("Collision", (7, 4)), Gid(104));
    assert_eq!(fixture.get_layer_gid("Over", (6, 5)), Gid::EMPTY);
    assert_eq!([(4, 4), (5, 4), (8, 4)].map(|cell| fixture.get_layer_gid("ground", cell).0), [7, 102, 7]);
    assert!(fixture.get_layer("Roof").opacity == 0.5 && !fixture.get_layer("Collision").visible);
    assert_eq!(fixture.map().objects().count(), 2);
    let door = &fixture.list_objects("door")[0];
    assert_eq!(door.position, dvec2(96.0, 80.0));
    assert_eq!(door.properties.get("bell"), Some(&PropertyValue::Object(fixture.list_objects("bell")[0].id)));
    assert_eq!(door.properties.get("well"), Some(&PropertyValue::Object(0)));
    assert_eq!(door.properties.get("sound"), Some(&PropertyValue::File("../maps/creak.wav".into())));

    fixture.run_action(ActionId::Undo);
    assert!(encode_map(fixture.map()) == initial_bytes);
    fixture.click((2, 2));
    fixture.click((9, 2));
    assert_eq!((fixture.map().tilesets.len(), fixture.map().layers.len()), (2, 5));
    assert_eq!(Vec::from_iter(fixture.map().objects().map(|object| object.id)), [9, 10, 11, 12]);
}

#[test]
fn moving_keeps_ids_and_links_and_skips_locked_layers() {
    let mut fixture = EditorFixture::with_town();
    fixture.select_layers(&["Collision"]);
    fixture.run_action(ActionId::ToggleLayerLock);
    fixture.select_layers(&["Warps", "Roof", "Collision"]);
    fixture.select_house();
    fixture.drag((2, 2), (7, 3));
    assert_eq!([(1, 1), (6, 2)].map(|cell| fixture.get_layer_gid("Roof", cell).0), [0, 11]);
    assert_eq!([(1, 2), (6, 3)].map(|cell| fixture.get_layer_gid("Collision", cell).0), [4, 0]);
    assert_eq!(fixture.get_layer_gid("Ground", (1, 2)), Gid(2));
    let door = fixture.list_objects("door").remove(0);
    assert_eq!((door.id, door.position), (1, dvec2(112.0, 64.0)));

    fixture.run_actions(&[ActionId::Cut, ActionId::Paste]);
    assert_eq!((fixture.get_layer_gid("Roof", (6, 2)), fixture.map().objects().count()), (Gid::EMPTY, 2));
    fixture.click((2, 5));
    assert_eq!(fixture.list_objects("door")[0].properties.get("well"), Some(&PropertyValue::Object(3)));
}

#[test]
fn layer_commands_capture_and_the_eraser_apply_to_all_selected_layers() {
    let mut fixture = EditorFixture::with_town();
    fixture.select_layers(&["Ground", "Roof"]);
    fixture.drag_secondary(fixture.get_pointer_at((1, 1)), fixture.get_pointer_at((1, 2)));
    fixture.click((8, 5));
    assert_eq!((fixture.get_layer_gid("Roof", (8, 4)).0, fixture.get_layer_gid("Ground", (8, 5)).0), (11, 2));
    assert_eq!(fixture.get_layer_gid("Collision", (8, 5)), Gid::EMPTY);
    fixture.choose_tool(ToolId::Eraser);
    fixture.click((8, 4));
    assert_eq!(["Ground", "Roof"].map(|name| fixture.get_layer_gid(name, (8, 4))), [Gid::EMPTY; 2]);

    let step_count = fixture.count_applied_steps();
    fixture.run_actions(&[ActionId::LowerLayer, ActionId::RaiseLayer, ActionId::DuplicateLayer]);
    assert_eq!(fixture.list_layer_names(), ["Over", "Ground", "Ground 2", "Roof", "Roof 2", "Collision", "Warps"]);
    assert_eq!(fixture.list_selected_layer_names(), ["Ground 2", "Roof 2"]);
    fixture.run_action(ActionId::ToggleLayerVisibility);
    assert!(!fixture.get_layer("Ground 2").visible && !fixture.get_layer("Roof 2").visible);
    fixture.run_action(ActionId::GroupLayer);
    assert_eq!(fixture.list_selected_layer_names(), ["Group", "Ground 2", "Roof 2"]);
    fixture.run_action(ActionId::DeleteLayer);
    fixture.select_layers(&["Over"]);
    let rows: Vec<_> = fixture.map().all_layers().map(|layer| *layer.key).collect();
    select_layer_range(&mut fixture.tab_mut(), &rows, rows[2]);
    fixture.run_action(ActionId::MergeDown);
    assert_eq!(fixture.list_layer_names(), ["Over", "Collision", "Warps"]);
    assert_eq!([(1, 1), (1, 2)].map(|cell| fixture.get_layer_gid("Over", cell).0), [11, 2]);
    assert_eq!(fixture.count_applied_steps(), step_count + 6);
}

fn capture_block(map: &Map, block: IRect) -> Map {
    capture_region(map, &RegionSelection::from_cells(map, &list_all_layers(map), &[block]))
}

#[test]
fn an_embedded_tileset_is_matched_by_its_image_and_grid() {
    let create_map = |tilesets: &[(u32, &str, u32)], gid: u32| {
        let format_slot = |(first_gid, name, size): &(u32, &str, u32)| {
            format!(
                r#"<tileset firstgid="{first_gid}" name="{name}" tilewidth="{size}" tileheight="16"><image source="a.png" width="64" height="64"/></tileset>"#
            )
        };
        let slots: String = tilesets.iter().map(format_slot).collect();
        read_map(format_map(&[&slots, &format_layer(1, r#"name="A""#, |_, _| gid)]).as_bytes()).unwrap()
    };
    let region = capture_block(&create_map(&[(1, "trees", 16)], 3), IRect::new(ivec2(0, 0), ivec2(1, 1)));
    let mut map = create_map(&[(1, "trees", 32), (9, "forest", 16)], 0);
    paste_region(&mut map, &region, ivec2(2, 2), PasteOptions::default());
    assert_eq!((map.tilesets.len(), get_gid(&map.layers[0], ivec2(2, 2))), (2, Gid(11)));
}

/// Returns the offsets on the plane from the door to the centre of each tile of the layer `Roof`.
fn list_roof_offsets(map: &Map) -> Vec<[i64; 2]> {
    let projection = map.projection();
    let door = map.objects().find(|object| object.name == "door").unwrap();
    let door_center = map.place(&projection, door).bounds().center();
    let roof = map.all_layers().find(|layer| layer.name == "Roof").unwrap();
    let mut tiles: Vec<_> = roof.grid().unwrap().tiles().collect();
    tiles.sort_by_key(|(_, gid)| gid.number());
    tiles
        .iter()
        .map(|(cell, _)| (projection.cell_center(*cell) - door_center).round().as_i64vec2().to_array())
        .collect()
}

#[test]
fn tiles_and_objects_keep_their_arrangement_in_every_orientation() {
    let fixture = EditorFixture::with_town();
    let text = fixture.read_file(TOWN);
    let staggers =
        ["y", "x"].map(|axis| format!(r#"hexagonal" hexsidelength="8" staggerindex="odd" staggeraxis="{axis}"#));
    for orientation in ["orthogonal", "isometric", &staggers[0], &staggers[1]] {
        let source = read_map(text.replace("orthogonal", orientation).as_bytes()).unwrap();
        let region = capture_block(&source, IRect::new(ivec2(1, 1), ivec2(4, 4)));
        for origin in [ivec2(5, 2), ivec2(6, 3)] {
            let mut map = Map { layers: Vec::new(), ..source.clone() };
            paste_region(&mut map, &region, origin, PasteOptions::default());
            assert_eq!(list_roof_offsets(&map), list_roof_offsets(&source), "{orientation} at {origin}");
        }
    }
}

#[test]
fn objects_are_flipped_and_rotated_with_the_tiles() {
    let fixture = EditorFixture::with_town();
    let region = Arc::new(capture_block(fixture.map(), IRect::new(ivec2(1, 1), ivec2(4, 3))));
    let mut expected_offsets = list_roof_offsets(&region);
    let mut symmetry = Symmetry::default();
    let transforms = [
        TileTransform::FlipY,
        TileTransform::RotateClockwise,
        TileTransform::FlipX,
        TileTransform::RotateAnticlockwise,
    ];
    for transform in transforms {
        symmetry = symmetry.append_transform(transform, region.orientation);
        for offset in &mut expected_offsets {
            *offset = transform
                .apply_to_vector(dvec2(offset[0] as f64, offset[1] as f64), 90.0)
                .round()
                .as_i64vec2()
                .to_array();
        }
        assert_eq!(list_roof_offsets(&symmetry.apply_to_region(&region)), expected_offsets, "{transform:?}");
    }
}
