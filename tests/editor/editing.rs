//! Editing cells, objects and layers with the tools.

use std::collections::BTreeSet;

use playtile::editor::commands::objects::set_property;
use playtile::editor::control::gestures::{cancel_gesture, choose_stamp, release_pointer, set_link_mode};
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::edit::cells::{rasterize_ellipse, rasterize_line};
use playtile::editor::edit::stamp::{Stamp, TileTransform};
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::tools::{LinkMode, Pointer};
use playtile::editor::view::tool_options::PlacementItem;
use playtile::editor::workflows::pointer_input::{press_primary, press_secondary};
use playtile::geometry::{DVec2, IRect, IVec2, dvec2, ivec2};
use playtile::map::{Gid, Layer, Object, PropertyValue, Shape};
use playtile::project::starter::STARTERS;

use crate::fixture::{EditorFixture, create_pointer, encode_map};

pub const ORIENTATIONS: [&str; 5] = ["orthogonal", "isometric", "staggered", "hexagonal", "oblique"];

impl EditorFixture {
    /// Counts the cells of the current layer that are not empty.
    pub fn count_tiles(&self) -> usize {
        self.tab().tile_layer().unwrap().grid().unwrap().tiles().count()
    }

    pub fn count_selected_cells(&self) -> u64 {
        self.tab().view.selection.blocks().iter().map(|block| block.area()).sum()
    }

    /// Drags the primary button from one pointer to another.
    pub fn drag_primary(&mut self, start: Pointer, end: Pointer) {
        press_primary(self, start);
        release_pointer(self, end);
    }

    /// Drags the secondary button from one pointer to another.
    pub fn drag_secondary(&mut self, start: Pointer, end: Pointer) {
        press_secondary(self, start);
        release_pointer(self, end);
    }

    /// Drags the primary button between two points of the plane.
    pub fn drag_points(&mut self, start: DVec2, end: DVec2) {
        self.drag_primary(create_pointer(start), create_pointer(end));
    }

    /// Clicks a point of the plane.
    pub fn click_point(&mut self, point: DVec2) {
        self.drag_points(point, point);
    }

    /// Returns the selected object, of which there must be exactly one.
    #[track_caller]
    pub fn get_selected_object(&self) -> Object {
        self.tab().single_selected_object().expect("expected exactly one selected object").object.clone()
    }

    /// Returns the positions of the selected objects.
    pub fn list_selected_positions(&self) -> Vec<DVec2> {
        self.tab().selected_objects().map(|located| located.object.position).collect()
    }

    /// Returns the names of all layers in drawing order.
    pub fn list_layer_names(&self) -> Vec<&str> {
        self.map().all_layers().map(|layer| layer.name.as_str()).collect()
    }

    #[track_caller]
    pub fn get_current_layer(&self) -> &Layer {
        self.tab().placed_layer().expect("the map has no layer").layer
    }

    /// Places an entity of `kind` in `cell` with the Place tool.
    pub fn place_entity(&mut self, kind: &str, cell: (i32, i32)) {
        self.tab_mut().view.tool_options.placement_item = PlacementItem::Entity(kind.into());
        self.choose_tool(ToolId::Place);
        self.click(cell);
    }

    /// Drags a zone of `kind` from one cell to another, and returns it.
    pub fn draw_zone(&mut self, kind: &str, start: (i32, i32), end: (i32, i32)) -> Object {
        self.tab_mut().view.tool_options.zone_kind = Some(kind.into());
        self.choose_tool(ToolId::Zone);
        self.drag(start, end);
        self.get_selected_object()
    }

    /// Creates the starter with a new, empty map of 24×16 cells in front that uses `preset`.
    pub fn with_preset_map(preset: &str) -> Self {
        let mut fixture = Self::with_starter();
        fixture.add_blank_map(preset);
        fixture
    }

    /// Adds a tab with a new, empty map of 24×16 cells that uses `preset`.
    pub fn add_blank_map(&mut self, preset: &str) {
        self.run_action(ActionId::NewMap);
        self.submit_form(&[
            (FieldId::Game, preset),
            (FieldId::Width, "24"),
            (FieldId::Height, "16"),
            (FieldId::SameLayers, "false"),
        ]);
    }

    /// Returns whether any notification contains `text`.
    pub fn has_notification(&self, text: &str) -> bool {
        self.notifications().as_slice().iter().any(|notification| notification.text.contains(text))
    }
}

/// Creates a 2×2 stamp of the GIDs 1 to 4.
fn create_square_stamp() -> Stamp {
    Stamp::from_tiles([(ivec2(0, 0), Gid(1)), (ivec2(1, 0), Gid(2)), (ivec2(0, 1), Gid(3)), (ivec2(1, 1), Gid(4))])
}

#[test]
fn a_fast_drag_leaves_no_gaps_and_is_one_history_step() {
    for orientation in ORIENTATIONS {
        let mut fixture = EditorFixture::with_blank_map(orientation, false);
        fixture.drag((1, 2), (20, 11));
        let projection = fixture.map().projection();
        let cells = rasterize_line(&projection, ivec2(1, 2), ivec2(20, 11));
        for &[cell, next_cell] in cells.array_windows() {
            let next_outline = projection.cell_outline(next_cell);
            let shares_corner = projection.cell_outline(cell).iter().any(|corner| next_outline.contains(corner));
            assert!(shares_corner, "{orientation}: {cell} does not touch {next_cell}");
        }
        for cell in cells {
            assert_eq!(fixture.get_gid(cell.x, cell.y), Gid(1), "{orientation}: {cell}");
        }
        fixture.run_action(ActionId::Undo);
        assert_eq!(fixture.count_tiles(), 0, "{orientation}");
    }
}

#[test]
fn a_fill_stops_at_other_tiles_and_at_the_selection() {
    for orientation in ORIENTATIONS {
        let mut fixture = EditorFixture::with_blank_map(orientation, false);
        fixture.choose_tool(ToolId::Shape);
        fixture.drag((0, 4), (23, 5));
        fixture.choose_tool(ToolId::Fill);
        fixture.click((3, 1));
        assert_eq!(fixture.count_tiles(), 24 * 6, "{orientation}");
        fixture.choose_tool(ToolId::SelectCells);
        fixture.drag((2, 8), (5, 11));
        fixture.choose_tool(ToolId::Fill);
        fixture.click((3, 9));
        assert_eq!(fixture.count_tiles(), 24 * 6 + 16, "{orientation}");
    }
}

#[test]
fn an_infinite_map_stores_tiles_at_negative_coordinates() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", true);
    fixture.click((-500, -70));
    let parsed_map = playtile::format::read_map(&encode_map(fixture.map())).unwrap();
    assert_eq!(parsed_map.cell_bounds(), IRect::new(ivec2(-500, -70), IVec2::ONE));
}

#[test]
fn stamp_transforms_set_tile_flags_and_compose_to_the_identity() {
    use TileTransform::{FlipX, FlipY, RotateAnticlockwise, RotateClockwise};

    for orientation in ORIENTATIONS {
        let projection = EditorFixture::with_blank_map(orientation, false).map().projection();
        if orientation == "orthogonal" {
            let rotated = create_square_stamp().transform(&projection, RotateClockwise);
            assert_eq!(rotated.grid.get(rotated.area.min), Gid(3 | Gid::FLIP_X | Gid::DIAGONAL));
        }
        // Moves the tile with GID 1 to a fixed cell, which makes stamps comparable.
        let normalize_stamp = |stamp: &Stamp| {
            let (anchor, _) = stamp.grid.tiles().find(|(_, gid)| gid.number() == 1).unwrap();
            stamp.translate(&projection, anchor, ivec2(8, 8), IRect::default().grown(99))
        };
        let full_rotation = vec![RotateClockwise; if orientation == "hexagonal" { 6 } else { 4 }];
        for transforms in [&full_rotation[..], &[FlipX; 2], &[FlipY; 2], &[RotateClockwise, RotateAnticlockwise]] {
            let mut stamp = create_square_stamp();
            for &transform in transforms {
                stamp = stamp.transform(&projection, transform);
            }
            let expected_grid = normalize_stamp(&create_square_stamp());
            assert_eq!(normalize_stamp(&stamp), expected_grid, "{orientation}: {transforms:?}");
        }
    }
}

#[test]
fn an_ellipse_is_symmetric_and_touches_all_sides() {
    let rows = rasterize_ellipse(IRect::new(IVec2::ZERO, ivec2(9, 6)));
    let spans: Vec<_> = rows.iter().map(|row| (row.min.x, row.max.x)).collect();
    assert_eq!(spans, [(2, 7), (1, 8), (0, 9), (0, 9), (1, 8), (2, 7)]);
}

#[test]
fn the_secondary_button_captures_and_random_mode_samples_the_stamp() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    choose_stamp(&mut fixture, create_square_stamp());
    fixture.click((3, 3));
    fixture.drag_secondary(fixture.get_pointer_at((2, 2)), fixture.get_pointer_at((3, 2)));
    fixture.run_action(ActionId::RandomTiles);
    fixture.choose_tool(ToolId::Fill);
    fixture.click((10, 10));
    let cells = IRect::spanning(ivec2(5, 8), ivec2(23, 9)).cells();
    let gids: BTreeSet<_> = cells.map(|cell| fixture.get_gid(cell.x, cell.y).0).collect();
    assert_eq!(gids, [1, 2].into());
}

#[test]
fn selected_tiles_move_and_the_wands_select_by_tile() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.drag((1, 1), (3, 1));
    fixture.click((9, 9));
    fixture.choose_tool(ToolId::SameTile);
    fixture.click((1, 1));
    assert_eq!(fixture.count_selected_cells(), 4);
    fixture.choose_tool(ToolId::Wand);
    fixture.click((1, 1));
    fixture.choose_tool(ToolId::SelectCells);
    fixture.drag((2, 1), (3, 5));
    assert_eq!(fixture.get_gid(1, 1), Gid::EMPTY);
    for (x, y) in [(2, 5), (4, 5), (9, 9)] {
        assert_eq!(fixture.get_gid(x, y), Gid(1), "cell {x}, {y}");
    }
    fixture.run_action(ActionId::Delete);
    assert_eq!(fixture.count_tiles(), 1);
}

#[test]
fn pasting_into_another_map_adds_the_tileset() {
    let mut fixture = EditorFixture::with_starter();
    fixture.choose_tool(ToolId::SelectCells);
    fixture.drag((2, 15), (4, 16));
    let copied_gid = fixture.get_gid(2, 15);
    fixture.run_action(ActionId::Copy);
    fixture.open(STARTERS[2].first_map());
    fixture.run_action(ActionId::PasteInPlace);
    let pasted_tile = fixture.map().tile(fixture.get_gid(2, 15)).unwrap();
    assert_eq!(pasted_tile.tileset.name, "platformer");
    assert_eq!(pasted_tile.id, copied_gid.0 - 1);
    assert_eq!(fixture.map().tilesets.len(), 3);
    fixture.run_action(ActionId::Undo);
    assert_eq!(fixture.map().tilesets.len(), 2);
}

#[test]
fn entities_stand_in_the_clicked_cell_and_a_unique_entity_moves() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.choose_tool(ToolId::Place);
    fixture.click((2, 3));
    fixture.click((5, 6));
    let objects: Vec<_> = fixture.map().objects().map(|object| (object.class.as_str(), object.position)).collect();
    assert_eq!(objects, [("player", dvec2(81.0, 96.0))]);
    fixture.place_entity("walker", (7, 6));
    fixture.choose_tool(ToolId::Select);
    fixture.run_action(ActionId::SelectAll);
    fixture.drag((5, 6), (6, 8));
    assert_eq!(fixture.list_selected_positions(), [dvec2(97.0, 128.0), dvec2(128.0, 128.0)]);
}

#[test]
fn objects_resize_rotate_flip_and_align() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.choose_tool(ToolId::Zone);
    fixture.drag((2, 2), (5, 3));
    fixture.choose_tool(ToolId::Select);
    fixture.drag_points(dvec2(98.0, 66.0), dvec2(131.0, 99.0));
    assert_eq!(fixture.get_selected_object().position, dvec2(32.0, 32.0));
    assert_eq!(fixture.get_selected_object().size, dvec2(96.0, 64.0));
    fixture.run_action(ActionId::RotateRight);
    assert_eq!(fixture.get_selected_object().position, dvec2(112.0, 16.0));
    assert_eq!(fixture.get_selected_object().rotation, 90.0);
    let rotated_bounds = fixture.tab().selected_bounds().unwrap();
    fixture.run_action(ActionId::FlipHorizontally);
    assert!(fixture.tab().selected_bounds().unwrap().min.abs_diff_eq(rotated_bounds.min, 1e-6));
    fixture.run_actions(&[ActionId::Undo; 2]);
    fixture.run_actions(&[ActionId::Duplicate, ActionId::SelectAll, ActionId::AlignRight]);
    assert_eq!(fixture.list_selected_positions(), [dvec2(48.0, 32.0); 2]);
}

#[test]
fn a_polyline_is_drawn_edited_and_linked_to() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.choose_tool(ToolId::Polygon);
    for x in [32.0, 128.0, 128.0] {
        fixture.click_point(dvec2(x, 32.0));
    }
    fixture.choose_tool(ToolId::EditPoints);
    fixture.drag_points(dvec2(80.0, 32.0), dvec2(81.0, 63.0));
    let expected_points = vec![dvec2(0.0, 0.0), dvec2(48.0, 32.0), dvec2(96.0, 0.0)];
    assert_eq!(fixture.get_selected_object().shape, Shape::Polyline(expected_points));
    fixture.run_action(ActionId::Delete);
    let polyline = fixture.get_selected_object();
    assert_eq!(polyline.shape.points().unwrap().len(), 2);

    fixture.place_entity("platform", (10, 10));
    set_link_mode(&mut fixture, Some(LinkMode::Property { name: "path".into(), allowed_kinds: Vec::new() }));
    fixture.click_point(dvec2(60.0, 33.0));
    assert_eq!(fixture.get_selected_object().properties.get("path"), Some(&PropertyValue::Object(polyline.id)));
    fixture.run_actions(&[ActionId::SelectAll, ActionId::Duplicate]);
    let copies = fixture.get_selected_objects();
    assert_eq!(copies[1].properties.get("path"), Some(&PropertyValue::Object(copies[0].id)));
}

#[test]
fn cancelling_reverts_a_gesture_and_a_locked_layer_rejects_edits() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    let pointer = fixture.get_pointer_at((1, 1));
    press_primary(&mut fixture, pointer);
    assert_eq!(fixture.count_tiles(), 1);
    assert!(cancel_gesture(&mut fixture));
    release_pointer(&mut fixture, Pointer { shift: true, ..pointer });
    fixture.run_action(ActionId::ToggleLayerLock);
    fixture.click((2, 2));
    assert_eq!(fixture.count_tiles(), 0);
    assert!(fixture.has_notification("locked"));
}

#[test]
fn a_zone_on_the_hidden_layer_of_its_kind_leaves_the_layer_hidden() {
    let mut fixture = EditorFixture::with_preset_map("browserquest");
    fixture.draw_zone("door", (1, 1), (2, 2));
    assert_eq!(fixture.get_current_layer().name, "doors");
    fixture.run_actions(&[ActionId::ToggleLayerVisibility, ActionId::GoToLayerBelow]);
    let layer_count = fixture.map().layers.len();

    let zone = fixture.draw_zone("door", (5, 5), (7, 6));
    assert_eq!(zone.size, dvec2(48.0, 32.0));
    assert!(fixture.has_notification("hidden"));
    fixture.run_action(ActionId::Save);
    fixture.submit_path("game/zones.tmx");
    let saved_map = playtile::format::read_map(fixture.read_file("game/zones.tmx").as_bytes()).unwrap();
    let door_layer = saved_map.all_layers().find(|layer| layer.name == "doors").unwrap();
    assert!(!door_layer.visible);
    assert_eq!(door_layer.objects().len(), 2);
    assert_eq!(saved_map.layers.len(), layer_count);
}

#[test]
fn a_zone_whose_kind_has_no_layer_avoids_a_hidden_layer() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.draw_zone("goal", (1, 1), (2, 2));
    let hidden_key = *fixture.get_current_layer().key;
    fixture.run_action(ActionId::ToggleLayerVisibility);
    // While the hidden layer is current, the gesture is rejected.
    fixture.drag((5, 5), (7, 6));
    assert!(fixture.has_notification("hidden"));
    assert_eq!(fixture.map().objects().count(), 1);
    fixture.run_action(ActionId::GoToLayerBelow);
    fixture.draw_zone("goal", (5, 5), (7, 6));
    let hidden_layer = fixture.map().layer(hidden_key).unwrap();
    assert!(!hidden_layer.visible);
    assert_eq!(hidden_layer.objects().len(), 1);
    assert!(fixture.get_current_layer().visible);
    assert_eq!(fixture.get_current_layer().objects().len(), 1);
}

#[test]
fn resizing_moves_tiles_and_objects_by_the_same_offset() {
    for orientation in ORIENTATIONS {
        let mut fixture = EditorFixture::with_blank_map(orientation, false);
        fixture.click((5, 5));
        fixture.choose_tool(ToolId::Point);
        let cell_center = Pointer { snaps: false, ..fixture.get_pointer_at((5, 5)) };
        fixture.drag_primary(cell_center, cell_center);
        fixture.run_action(ActionId::ResizeMap);
        fixture.submit_form(&[
            (FieldId::Width, "27"),
            (FieldId::Height, "19"),
            (FieldId::HorizontalAnchor, "right"),
            (FieldId::VerticalAnchor, "bottom"),
        ]);
        let projection = fixture.map().projection();
        let object_cell = projection.cell_at(projection.to_plane(fixture.get_selected_object().position));
        assert_eq!(object_cell, ivec2(8, 8), "{orientation}");
        fixture.choose_tool(ToolId::Stamp);
        fixture.run_action(ActionId::CropToContent);
        assert_eq!(fixture.map().size, IVec2::ONE, "{orientation}");
        assert_eq!(fixture.get_gid(0, 0), Gid(1), "{orientation}");
    }
}

#[test]
fn layers_merge_group_and_reorder() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.click((1, 1));
    fixture.run_action(ActionId::NewTileLayer);
    fixture.click((2, 2));
    fixture.run_action(ActionId::MergeDown);
    assert_eq!(fixture.count_tiles(), 2);
    assert_eq!(fixture.map().layers.len(), 3);
    fixture.run_actions(&[ActionId::GroupLayer, ActionId::DuplicateLayer, ActionId::RaiseLayer]);
    assert_eq!(fixture.list_layer_names(), ["Group", "Ground", "Zones", "Group 2", "Ground", "Entities"]);
}

#[test]
fn rooms_cover_the_map_once_and_cause_no_problems() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_action(ActionId::CoverWithRooms);
    assert_eq!(fixture.get_selected_objects().len(), 6 * 2);
    fixture.run_action(ActionId::CoverWithRooms);
    assert_eq!(fixture.map().objects().filter(|object| object.class == "room").count(), 6 * 2);
    assert_eq!(fixture.tab().view.analysis.problems, []);
}

#[test]
fn a_template_is_saved_placed_and_detached() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.tab_mut().view.tool_options.placement_item = PlacementItem::Tile;
    fixture.choose_tool(ToolId::Place);
    fixture.click((2, 2));
    set_property(&mut fixture.tab_mut(), "worth", Some(PropertyValue::Int(3)));
    fixture.run_action(ActionId::SaveAsTemplate);
    fixture.submit_path("game/crate");
    fixture.click((6, 6));
    assert_eq!(fixture.get_selected_object().instance.unwrap().source, "crate.tx");
    fixture.run_action(ActionId::DetachTemplate);
    let detached = fixture.get_selected_object();
    assert_eq!(detached.gid, Gid(1));
    assert_eq!(detached.position, dvec2(96.0, 112.0));
    assert_eq!(detached.properties.get("worth"), Some(&PropertyValue::Int(3)));
}

#[test]
fn distant_tiles_of_an_infinite_map_survive_a_move_and_a_resize() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", true);
    fixture.click((-3000, -3000));
    fixture.click((3000, 3000));
    fixture.run_actions(&[ActionId::SelectAll, ActionId::NudgeRight, ActionId::ResizeMap]);
    fixture.submit_form(&[]);
    assert_eq!(fixture.count_tiles(), 2);
    assert_eq!(fixture.get_gid(6000, 6000), Gid(1));
}

#[test]
fn capturing_an_empty_block_switches_to_the_layer_that_has_tiles_there() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.drag((2, 2), (4, 2));
    fixture.run_action(ActionId::NewTileLayer);
    let start = fixture.get_pointer_at((2, 2));
    let end = fixture.get_pointer_at((4, 2));
    fixture.drag_secondary(start, start);
    assert_eq!(fixture.tools().tool_type().id, ToolId::Eraser);
    fixture.drag_secondary(start, end);
    assert_eq!(fixture.tools().tool_type().id, ToolId::Stamp);
    assert_eq!(fixture.count_tiles(), 3);
    assert_eq!(fixture.tab().view.tool_options.stamp.area.area(), 3);
}
