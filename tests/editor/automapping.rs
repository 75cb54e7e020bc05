//! Automapping while drawing, after edits of the rules, and the rule under the pointer.

use playtile::editor::control::gestures::{cancel_gesture, move_pointer, release_pointer};
use playtile::editor::document::EditKind;
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::workflows::automapping::origin::get_hovered_origin;
use playtile::editor::workflows::pointer_input::press_primary;
use playtile::geometry::{IRect, IVec2, ivec2};
use playtile::map::Gid;
use playtile::playtest::check::ProblemCode;
use playtile::project::{AssetCache, files, read_map};

use crate::fixture::EditorFixture;
use crate::rule_maps::{MapText, format_cells, write_tileset};

/// Creates `one.tmx` and `two.tmx`, and opens the first. On `X`, their rules put 5 on each 1 of `A`, and 6 on one
/// that has nothing to its right.
fn create_fixture(rule_map_class: &str) -> EditorFixture {
    let mut fixture = EditorFixture::new();
    write_tileset(&fixture.get_path("game"));
    let rule_map = MapText::new(&[("input_A", "1.1_"), ("output_X", "5.6.")]).with_properties("MatchOutsideMap=true");
    MapText { attributes: format!(r#"class="{rule_map_class}""#), ..rule_map }
        .write(&fixture.get_path("game/edges.tmx"));
    files::write(&fixture.get_path("game/rules.txt"), b"edges.tmx").unwrap();
    for name in ["game/one.tmx", "game/two.tmx"] {
        MapText::new(&[("X", "56......"), ("A", "11......")]).write(&fixture.get_path(name));
    }
    open_with_tile(&mut fixture, "game/one.tmx", "A", 1);
    fixture
}

/// Opens a map, and prepares painting `gid` on the layer `layer_name`.
fn open_with_tile(fixture: &mut EditorFixture, path: &str, layer_name: &str, gid: u32) {
    fixture.open(path);
    fixture.choose_tool(ToolId::Stamp);
    let tab = fixture.tab_mut();
    let key = tab.map().all_layers().find(|layer| layer.name == layer_name).map(|layer| *layer.key);
    tab.view.layer = key;
    tab.view.tool_options.stamp = Stamp::from_tiles([(IVec2::ZERO, Gid(gid))]);
}

fn get_output(fixture: &EditorFixture) -> String {
    format_cells(fixture.map(), "X")
}

fn read_output(fixture: &EditorFixture, path: &str) -> String {
    format_cells(&read_map(&fixture.get_path(path), &AssetCache::default()).unwrap(), "X")
}

#[test]
fn output_appears_during_the_stroke_and_in_its_undo_step() {
    let mut fixture = create_fixture("");
    fixture.click((6, 0));
    assert_eq!(get_output(&fixture), "56......");
    fixture.run_actions(&[ActionId::Undo, ActionId::AutoMapWhileDrawing]);
    let [start, end] = [(2, 0), (4, 0)].map(|cell| fixture.get_pointer_at(cell));
    press_primary(&mut fixture, start);
    assert_eq!(get_output(&fixture), "556.....");
    cancel_gesture(&mut fixture);
    assert_eq!(get_output(&fixture), "56......");
    press_primary(&mut fixture, start);
    move_pointer(&mut fixture, end);
    assert_eq!(get_output(&fixture), "55556...");
    release_pointer(&mut fixture, end);
    fixture.run_action(ActionId::Undo);
    assert!(!fixture.tab().is_modified());
}

#[test]
fn an_auto_layer_follows_every_tool_without_the_setting() {
    let mut fixture = create_fixture("auto_layer");
    for (tool, from, to, expected) in [
        (ToolId::Eraser, 1, 1, "6......."),
        (ToolId::Shape, 3, 4, "6..56..."),
        (ToolId::Fill, 6, 6, "6..55556"),
        (ToolId::SelectCells, 3, 4, "6..55556"),
        (ToolId::SelectCells, 3, 1, "556..556"),
    ] {
        fixture.choose_tool(tool);
        fixture.drag((from, 0), (to, 0));
        assert_eq!(get_output(&fixture), expected, "{tool:?}");
    }
    fixture.run_action(ActionId::Delete);
    assert_eq!(get_output(&fixture), "6....556");
    fixture.drag((5, 0), (6, 0));
    fixture.run_action(ActionId::CropToSelection);
    assert_eq!(get_output(&fixture), "56");
}

#[test]
fn a_running_game_collides_with_the_output() {
    let mut fixture = EditorFixture::with_corridor();
    fixture.run_action(ActionId::Save);
    fixture.submit_path("game/corridor.tmx");
    let mut rule_map = fixture.map().clone();
    rule_map.layers = Vec::from(["input_Marks", "output_Ground"].map(|name| {
        let mut layer = rule_map.new_layer(name, playtile::map::Content::Tiles(Default::default()));
        layer.grid_mut().unwrap().set(IVec2::ZERO, Gid(1));
        layer
    }));
    playtile::project::save_map_as(&rule_map, &fixture.get_path("game/walls.tmx"), &AssetCache::default()).unwrap();
    files::write(&fixture.get_path("game/rules.txt"), b"walls.tmx").unwrap();
    fixture.refresh();
    fixture.run_actions(&[ActionId::NewTileLayer, ActionId::AutoMapWhileDrawing]);
    let key = fixture.tab().view.layer.unwrap();
    fixture.tab_mut().edit_map(EditKind::EditLayer, |map| map.layer_mut(key).unwrap().name = "Marks".into());
    fixture.run_action(ActionId::Play);
    let pointer = fixture.get_pointer_at((8, 4));
    press_primary(&mut fixture, pointer);
    // The tile of `Marks` is solid too, so only the output is left.
    let ground = fixture.map().all_layers().find(|layer| layer.name == "Ground").unwrap();
    assert_eq!(ground.grid().unwrap().get(ivec2(8, 4)), Gid(1));
    fixture.hold_buttons(&[], 1);
    assert!(
        fixture.get_session().timeline.level().terrain.cell(ivec2(8, 4)).is_some_and(playtile::engine::Cell::is_wall)
    );
}

#[test]
fn an_unsaved_edit_of_a_rule_map_shows_at_once_and_is_one_step() {
    let mut fixture = create_fixture("auto_layer");
    let level_id = fixture.id();
    open_with_tile(&mut fixture, "game/edges.tmx", "output_X", 7);
    fixture.click((2, 0));
    assert_eq!(format_cells(fixture.store().get_map(level_id), "X"), "57......");
    fixture.run_action(ActionId::Undo);
    assert!(!fixture.get_tab(level_id).unwrap().is_modified());
}

#[test]
fn saving_a_rule_map_updates_open_and_closed_maps() {
    let mut fixture = create_fixture("");
    let level_id = fixture.id();
    open_with_tile(&mut fixture, "game/edges.tmx", "output_X", 7);
    fixture.click((2, 0));
    assert_eq!(format_cells(fixture.store().get_map(level_id), "X"), "56......");
    fixture.run_action(ActionId::Save);
    assert_eq!(format_cells(fixture.store().get_map(level_id), "X"), "57......");
    assert_eq!(read_output(&fixture, "game/two.tmx"), "57......");
    assert!(fixture.read_file("game/edges.tmx").contains(r#"source=":/automap-tiles.tsx""#));
    fixture.run_action(ActionId::Undo);
    assert_eq!(read_output(&fixture, "game/two.tmx"), "56......");
    assert_eq!(fixture.list_errors(), [""; 0]);
}

#[test]
fn a_rule_map_that_another_program_saves_updates_the_open_maps() {
    let mut fixture = create_fixture("");
    fixture.change_externally("game/edges.tmx", "5,0,6,0", "0,0,8,0");
    assert_eq!(get_output(&fixture), ".8......");
    assert_eq!(read_output(&fixture, "game/one.tmx"), "56......");
}

#[test]
fn a_broken_rule_is_a_problem_and_changes_nothing() {
    let mut fixture = create_fixture("");
    fixture.click((6, 0));
    fixture.change_externally("game/edges.tmx", "5,0,6,0", "5,0,99,0");
    fixture.run_action(ActionId::AutoMap);
    assert_eq!(get_output(&fixture), "56......");
    assert!(fixture.list_errors()[0].contains(r#"edges.tmx: layer "output_X", cell (2, 0)"#));
    assert!(fixture.tab().view.analysis.problems.iter().any(|problem| problem.has_code(ProblemCode::BrokenRule)));
}

#[test]
fn pointing_at_a_cell_names_its_rule() {
    let mut fixture = create_fixture("");
    fixture.hover_cell((1, 0));
    let origin = get_hovered_origin(&mut fixture).unwrap();
    assert_eq!(origin.format_label(), "X: rule 2 of edges.tmx");
    assert_eq!(origin.rule_bounds, IRect::new(ivec2(2, 0), ivec2(2, 1)));
    fixture.hover_cell((2, 0));
    assert_eq!(get_hovered_origin(&mut fixture), None);
}
