//! Doors that lead to each other, and the paths of platforms.

use playtile::editor::commands::objects::{edit_selected_objects, set_field, set_property};
use playtile::editor::control::gestures::{commit_transaction, finish_gesture};
use playtile::editor::control::navigation::show_tab;
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::document::EditKind;
use playtile::editor::edit::objects::find_objects;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::workflows::door_linking::list_arrival_names;
use playtile::engine::{Button, Input, Start, State, cell_at, step};
use playtile::geometry::{dvec2, ivec2};
use playtile::map::{Object, PropertyValue};

use crate::fixture::{EditorFixture, encode_map};

/// For a map with walls in row 10 and column 20: a door's size in cells, the clicked cell, and its top left cell.
const DOOR_PLACEMENTS: [[(i32, i32); 3]; 11] = [
    [(1, 1), (12, 4), (12, 4)],
    [(1, 1), (12, 9), (12, 9)],
    [(1, 1), (19, 4), (19, 4)],
    [(1, 2), (12, 4), (12, 4)],
    [(1, 2), (12, 8), (12, 8)],
    [(1, 2), (12, 9), (12, 8)],
    [(1, 2), (12, 15), (12, 14)],
    [(2, 1), (12, 4), (12, 4)],
    [(2, 1), (12, 9), (12, 9)],
    [(2, 1), (19, 4), (18, 4)],
    [(2, 1), (23, 4), (22, 4)],
];

impl EditorFixture {
    /// Draws a door of 1×2 cells in column `x`, on the floor of the corridor.
    pub fn draw_door(&mut self, x: i32) -> Object {
        self.draw_zone("door", (x, 8), (x, 9))
    }

    /// Adds a map with the walls of [`DOOR_PLACEMENTS`], and saves it to `path`.
    fn add_walled_map(&mut self, preset: &str, path: &str) {
        self.add_blank_map(preset);
        self.drag((0, 10), (23, 10));
        self.drag((20, 0), (20, 9));
        self.run_action(ActionId::Save);
        self.submit_path(path);
    }
}

/// Links a door of each of [`DOOR_PLACEMENTS`] to a new one, in the same map or with `uses_other_tab` in another.
fn check_door_placements(preset: &str, uses_other_tab: bool) {
    let mut fixture = EditorFixture::with_starter();
    fixture.add_walled_map(preset, "game/source.tmx");
    let source_id = fixture.id();
    if uses_other_tab {
        fixture.add_walled_map(preset, "game/target.tmx");
    }
    let target_id = fixture.id();
    for [(width, height), clicked_cell, (expected_x, expected_y)] in DOOR_PLACEMENTS {
        let context = format!("{preset}: a {width}×{height} door at {clicked_cell:?}");
        show_tab(&mut fixture, source_id);
        let source_door = fixture.draw_zone("door", (2, 2), (1 + width, 1 + height));
        fixture.run_action(ActionId::LinkBothWays);
        show_tab(&mut fixture, target_id);
        fixture.click(clicked_cell);
        let new_door = fixture.get_selected_object();
        assert_eq!(new_door.position, ivec2(expected_x, expected_y).as_dvec2() * 16.0, "{context}");
        assert_eq!(new_door.size, source_door.size, "{context}");
        show_tab(&mut fixture, source_id);
        fixture.run_actions(&[ActionId::Undo; 2]);
        assert_eq!(fixture.store().get_map(target_id).objects().count(), 0, "{context}");
    }
}

#[test]
fn a_new_door_starts_at_the_clicked_cell_in_a_side_view() {
    check_door_placements("platformer", false);
}

#[test]
fn a_new_door_starts_at_the_clicked_cell_in_a_top_down_view() {
    check_door_placements("adventure", false);
}

#[test]
fn a_new_door_starts_at_the_clicked_cell_in_another_tab() {
    check_door_placements("platformer", true);
    check_door_placements("adventure", true);
}

#[test]
fn a_door_gets_its_other_end_with_one_click_and_one_history_step() {
    let mut fixture = EditorFixture::with_corridor();
    let first_door = fixture.draw_door(5);
    fixture.run_action(ActionId::LinkBothWays);
    // The link refers to the door, whatever is selected by the time of the click.
    let other_objects = find_objects(fixture.map(), |object| *object.key != *first_door.key);
    fixture.tab_mut().view.selection.set_objects(other_objects);
    fixture.click((12, 9));
    let second_door = fixture.get_selected_object();
    assert_eq!(second_door.size, first_door.size);
    assert_eq!(second_door.properties.get("target"), Some(&PropertyValue::Object(first_door.id)));
    fixture.run_action(ActionId::Play);
    fixture.hold_buttons(&[Button::Right], 45);
    assert!(cell_at(fixture.get_game_state().player().unwrap().center()).x >= 12);
    fixture.run_actions(&[ActionId::Stop, ActionId::Undo]);
    let doors: Vec<_> = fixture.map().objects().filter(|object| object.class == "door").map(|door| &**door).collect();
    assert_eq!(doors, [&first_door]);
}

#[test]
fn linking_doors_of_two_maps_is_one_history_step_in_either_tab() {
    let mut fixture = EditorFixture::with_starter();
    fixture.add_walled_map("platformer", "game/target.tmx");
    let target_id = fixture.id();
    fixture.add_walled_map("platformer", "game/source.tmx");
    let source_id = fixture.id();
    fixture.draw_door(5);
    let encode_maps =
        |fixture: &EditorFixture| [source_id, target_id].map(|id| encode_map(fixture.store().get_map(id)));
    let unlinked_bytes = encode_maps(&fixture);
    fixture.run_action(ActionId::LinkBothWays);
    show_tab(&mut fixture, target_id);
    fixture.click((12, 9));
    let linked_bytes = encode_maps(&fixture);
    assert!(linked_bytes[0] != unlinked_bytes[0]);
    assert!(linked_bytes[1] != unlinked_bytes[1]);
    for id in [source_id, target_id] {
        show_tab(&mut fixture, id);
        fixture.run_action(ActionId::Undo);
        assert!(encode_maps(&fixture) == unlinked_bytes);
        fixture.run_action(ActionId::Redo);
        assert!(encode_maps(&fixture) == linked_bytes);
    }
}

#[test]
fn two_new_maps_are_saved_and_linked_and_a_round_trip_is_kept_as_one_playtest() {
    let mut fixture = EditorFixture::with_corridor();
    let first_id = fixture.id();
    fixture.draw_door(5);
    fixture.run_actions(&[ActionId::LinkBothWays, ActionId::NewMap]);
    fixture.submit_form(&[(FieldId::Width, "24"), (FieldId::Height, "16")]);
    fixture.click((3, 9));
    fixture.submit_path("game/a.tmx");
    fixture.submit_path("game/deep/b.tmx");
    let return_door = fixture.get_selected_object();
    assert_eq!(return_door.name, "a door");
    assert_eq!(return_door.properties.get("map"), Some(&PropertyValue::File("../a.tmx".into())));
    assert_eq!(Vec::from_iter(list_arrival_names(fixture.tab())), ["b door"]);
    fixture.run_action(ActionId::GoToOtherEnd);
    assert_eq!(fixture.id(), first_id);
    assert_eq!(fixture.get_selected_object().name, "b door");
    fixture.run_action(ActionId::GoToOtherEnd);
    fixture.choose_tool(ToolId::Stamp);
    // The new door covers rows 9 and 10, because the map had no floor yet.
    fixture.drag((0, 11), (23, 11));

    show_tab(&mut fixture, first_id);
    fixture.wait_until_idle();
    assert_eq!(fixture.tab().view.analysis.problems, []);
    fixture.run_action(ActionId::Play);
    fixture.hold_buttons(&[Button::Right], 90);
    assert_eq!(fixture.get_title(), "b.tmx");
    while fixture.id() != first_id && fixture.get_game_state().tick < 600 {
        fixture.hold_buttons(&[Button::Left], 1);
    }
    fixture.hold_buttons(&[Button::Action], 40);
    fixture.run_actions(&[ActionId::KeepRun, ActionId::Stop]);
    let text = fixture.read_file("game/a.run.inputs");
    let entered_maps =
        text.lines().filter(|line| line.starts_with("enter ")).filter_map(|line| line.rsplit(' ').next());
    assert_eq!(Vec::from_iter(entered_maps), ["deep/b.tmx", "a.tmx"]);
    assert_eq!(fixture.list_playtest_results(), [true]);

    edit_selected_objects(&mut fixture.tab_mut(), EditKind::EditObject, |door| door.name = "gate".into());
    commit_transaction(&mut fixture);
    fixture.wait_until_idle();
    assert!(fixture.tab().view.analysis.problems[0].message.contains("b.tmx leads back to `b door`"));
}

#[test]
fn a_polyline_that_starts_on_a_platform_becomes_its_path() {
    let mut fixture = EditorFixture::with_corridor();
    fixture.place_entity("platform", (8, 5));
    let platform_id = fixture.get_selected_object().id;
    let start = fixture.tab().selected_bounds().unwrap().center();
    fixture.choose_tool(ToolId::Polygon);
    fixture.click_point(start + 1.0);
    fixture.click_point(start + dvec2(50.0, -30.0));
    finish_gesture(&mut fixture);
    let level = fixture.tab_mut().compile_stage().unwrap().level;
    let mut state = State::new(&level, &Start::default());
    let expected_end = start + dvec2(48.0, -32.0);
    let mut min_distance = f64::INFINITY;
    for _ in 0..200 {
        step(&level, &mut state, Input::default());
        min_distance = min_distance.min(state.entity(platform_id).unwrap().center().distance(expected_end));
    }
    assert!(min_distance < 1.0, "the platform stayed {min_distance} pixels from the end of its path");
}

#[test]
fn an_entity_is_placed_on_the_ground_and_a_platform_snaps_to_the_top_of_a_cell() {
    let mut fixture = EditorFixture::with_corridor();
    fixture.place_entity("walker", (8, 10));
    assert_eq!(cell_at(fixture.tab().selected_bounds().unwrap().center()), ivec2(8, 9));
    fixture.place_entity("platform", (8, 4));
    fixture.choose_tool(ToolId::Select);
    fixture.drag_points(dvec2(136.0, 68.0), dvec2(168.0, 67.0));
    assert_eq!(fixture.get_selected_object().position, dvec2(144.0, 64.0));
}

#[test]
fn browserquest_objects_follow_the_conventions_of_that_game() {
    let mut fixture = EditorFixture::with_preset_map("browserquest");
    fixture.draw_zone("roaming", (1, 1), (3, 3));
    set_field(&mut fixture.tab_mut(), "creature", Some(PropertyValue::String("rat".into())));
    let roaming_zone = fixture.get_selected_object();
    assert_eq!(roaming_zone.class, "rat");
    assert_eq!(Vec::from_iter(roaming_zone.properties.iter().map(|property| property.name.as_str())), ["nb"]);

    fixture.draw_door(5);
    set_property(&mut fixture.tab_mut(), "cx", Some(PropertyValue::Int(1)));
    fixture.run_action(ActionId::LinkBothWays);
    fixture.click((12, 4));
    fixture.run_action(ActionId::GoToOtherEnd);
    let door = fixture.get_selected_object();
    // The target is the cell of the centre of the new door, which covers rows 4 and 5.
    for (name, expected) in [("x", Some(12.0)), ("y", Some(5.0)), ("cx", None)] {
        assert_eq!(door.properties.get(name).and_then(PropertyValue::as_f64), expected, "{name}");
    }
}
