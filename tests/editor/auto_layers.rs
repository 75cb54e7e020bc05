//! Creating, painting, saving and sharing auto-layers.

use std::path::Path;

use playtile::auto_layer::terrain::{LayoutFamily, find_layouts};
use playtile::auto_layer::{AutoLayer, CellBehavior};
use playtile::editor::commands::auto_layers::{choose_cell_type, find_rule_document, get_chosen_cell_type};
use playtile::editor::control::gestures::choose_layer;
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::dialogs::question::AnswerId;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::workflows::auto_layers::terrain_setup::set_up_terrain;
use playtile::geometry::{IRect, IVec2, ivec2};
use playtile::map::{Map, TileGrid, find_tile_layer};
use playtile::project::starter::STARTERS;
use playtile::project::{Workspace, files};

use crate::fixture::{EditorFixture, HOLLOW};
use crate::support::{exits_with, playtile};

const OUTPUT: &str = "Terrain (auto)";

fn get_grid<'a>(map: &'a Map, name: &str) -> &'a TileGrid {
    find_tile_layer(map, name).unwrap_or_else(|| panic!("no layer {name}")).grid().unwrap()
}

/// Removes the auto-layer from the platformer starter in `directory`, and leaves its tiles on the layer `Ground`.
pub fn flatten_starter(directory: &Path) {
    let assets = Workspace::default().assets;
    for path in playtile::project::find_maps(directory).unwrap() {
        let mut level = playtile::project::read_map(&path, &assets).unwrap();
        let tiles = get_grid(&level, "Earth (auto)").clone();
        level.layers.retain(|layer| !layer.name.starts_with("Earth"));
        level.tilesets.truncate(1);
        let key = *find_tile_layer(&level, "Ground").unwrap().key;
        let ground = level.layer_mut(key).unwrap().grid_mut().unwrap();
        for (cell, gid) in tiles.tiles() {
            ground.set(cell, gid);
        }
        std::fs::write(path, crate::fixture::encode_map(&level)).unwrap();
    }
    for name in ["rules.txt", "earth.rules.tmx"] {
        std::fs::remove_file(directory.join(name)).unwrap();
    }
}

impl EditorFixture {
    /// Returns the rules that read the current layer.
    pub fn get_auto_layer(&self) -> AutoLayer {
        let document = find_rule_document(self.tab(), &self.get_current_layer().name).expect("no rules read the layer");
        AutoLayer::from_rule_map(document.current().content.as_map().unwrap()).unwrap()
    }

    /// Sets up the layout of `family` for the block of `size` in the top left corner of the palette's tileset.
    fn set_up_terrain(&mut self, size: IVec2, family: LayoutFamily) {
        let art = self.tab().assets().art(&self.tab().palette_tileset().unwrap().tileset);
        let layouts = find_layouts(&art, IRect::new(IVec2::ZERO, size));
        set_up_terrain(self, layouts.into_iter().find(|layout| layout.family == family).unwrap(), CellBehavior::Solid);
        self.wait_until_idle();
        assert_eq!(self.list_errors(), [""; 0]);
    }

    fn list_output_ids(&self, row: i32) -> Vec<u32> {
        let tiles = get_grid(self.map(), OUTPUT).tiles().filter(|(cell, _)| cell.y == row);
        tiles.map(|(_, gid)| self.map().tile(gid).unwrap().id).collect()
    }

    /// Asserts that the saved map at `path` has no missing file, and that its rules on disk give its tiles.
    #[track_caller]
    fn check_saved_level(&self, path: &str) {
        let workspace = Workspace::default();
        let mut level = workspace.open(&self.get_path(path)).unwrap().map;
        assert_eq!(workspace.assets.preload(&level), []);
        let expected = get_grid(&level, OUTPUT).clone();
        assert!(expected.tiles().count() > 0);
        let key = *find_tile_layer(&level, OUTPUT).unwrap().key;
        *level.layer_mut(key).unwrap().grid_mut().unwrap() = TileGrid::default();
        let original_text = self.read_file(path);
        files::write(&self.get_path(path), &crate::fixture::encode_map(&level)).unwrap();
        exits_with(0, playtile().arg("automap").arg(self.get_path(path)));
        assert!(*get_grid(&Workspace::default().open(&self.get_path(path)).unwrap().map, OUTPUT) == expected);
        files::write(&self.get_path(path), original_text.as_bytes()).unwrap();
    }
}

#[test]
fn terrain_is_set_up_in_one_step_and_follows_brush_and_eraser() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    let art_stamp = fixture.tab().view.tool_options.stamp.clone();
    fixture.set_up_terrain(IVec2::splat(4), LayoutFamily::Edges);
    assert_eq!(fixture.count_applied_steps(), 1);
    fixture.drag((2, 5), (5, 5));
    assert_eq!(fixture.list_output_ids(5), [24, 25, 25, 26]);
    fixture.choose_tool(ToolId::Eraser);
    fixture.click((3, 5));
    assert_eq!(fixture.list_output_ids(5), [27, 24, 26]);
    assert!(fixture.tab_mut().compile_stage().unwrap().level.terrain.cell(ivec2(2, 5)).unwrap().is_wall());

    let ground_key = *fixture.map().layers[0].key;
    choose_layer(&mut fixture, ground_key);
    fixture.wait_until_idle();
    assert_eq!(fixture.tab().view.tool_options.stamp, art_stamp);

    fixture.run_actions(&[ActionId::Undo; 3]);
    assert!(find_tile_layer(fixture.map(), "Terrain").is_none());
    fixture.run_action(ActionId::Save);
    fixture.submit_path("game/plain.tmx");
    assert!(!fixture.get_path("game/rules").exists());

    fixture.run_actions(&[ActionId::Redo; 3]);
    fixture.run_action(ActionId::Save);
    fixture.check_saved_level("game/plain.tmx");
}

#[test]
fn files_of_an_unsaved_map_follow_it_to_another_directory() {
    for is_built_in in [false, true] {
        let mut fixture = EditorFixture::new();
        if is_built_in {
            fixture.open(STARTERS[0].first_map());
        } else {
            fixture = EditorFixture::with_blank_map("orthogonal", false);
        }
        fixture.set_up_terrain(IVec2::splat(3), LayoutFamily::Block);
        fixture.drag((2, 2), (5, 2));
        std::fs::create_dir(fixture.get_path("other")).unwrap();
        fixture.run_action(ActionId::Save);
        fixture.submit_path("other/level.tmx");
        if !fixture.dialogs().is_empty() {
            fixture.answer(AnswerId::MapAndSettings);
        }
        assert_eq!(fixture.list_errors(), [""; 0]);
        assert!(!fixture.tab().is_modified());
        assert!(!fixture.get_path("game/rules").exists());
        assert!(!fixture.read_file("other/rules/terrain-cells.tsx").contains("<data"));
        assert!(!fixture.read_file("other/rules/terrain.tmx").contains("built in"));
        fixture.check_saved_level("other/level.tmx");
        fixture.refresh();
        fixture.drag((2, 4), (4, 4));
        assert_eq!(fixture.list_output_ids(4).len(), 3);
    }
}

#[test]
fn existing_rules_files_are_extended_in_their_own_style() {
    let project_file = r#"{"automappingRulesFile": "shared/all.txt", "folders": ["."]}"#;
    let cases = [
        (None, "game/rules.txt", "\u{feff}# ours\r\n[town*]", "\r\n[*]\r\nrules/terrain.tmx\r\n"),
        (Some(project_file), "game/shared/all.txt", "// ours\n", "../rules/terrain.tmx\n"),
    ];
    for (project_file, rules_path, old_text, expected_suffix) in cases {
        let mut fixture = EditorFixture::with_starter();
        std::fs::create_dir(fixture.get_path("game/shared")).unwrap();
        std::fs::write(fixture.get_path(rules_path), old_text).unwrap();
        if let Some(text) = project_file {
            std::fs::write(fixture.get_path("game/game.tiled-project"), text).unwrap();
        }
        fixture.refresh();
        fixture.set_up_terrain(IVec2::splat(4), LayoutFamily::Edges);
        fixture.click((2, 2));
        fixture.run_action(ActionId::Save);
        fixture.click((3, 2));
        fixture.run_action(ActionId::Save);
        assert_eq!(fixture.read_file(rules_path), format!("{old_text}{expected_suffix}"));
        fixture.check_saved_level(crate::fixture::MEADOW);
    }
}

#[test]
fn a_second_level_shares_the_rules_and_a_second_terrain_gets_its_own_cell_type() {
    let mut fixture = EditorFixture::with_starter();
    fixture.set_up_terrain(IVec2::splat(4), LayoutFamily::Edges);
    fixture.open(HOLLOW);
    fixture.run_action(ActionId::NewAutoLayer);
    fixture.submit_form(&[(FieldId::Name, "Terrain")]);
    fixture.click((2, 2));
    assert_eq!(fixture.list_output_ids(2), [27]);

    fixture.set_up_terrain(IVec2::splat(3), LayoutFamily::Block);
    assert_eq!(get_chosen_cell_type(fixture.tab()).unwrap().1.name, "Solid 2");
    fixture.click((3, 2));
    choose_cell_type(&mut fixture.tab_mut(), 2);
    fixture.click((4, 2));
    assert_eq!(fixture.list_output_ids(2).len(), 2);
    fixture.run_action(ActionId::Save);
    fixture.check_saved_level(HOLLOW);
    assert_eq!(fixture.read_file("game/rules.txt").matches("rules/terrain").count(), 1);
}

#[test]
fn a_dual_grid_layer_covers_the_whole_map_also_after_cropping() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.set_up_terrain(IVec2::splat(4), LayoutFamily::DualGrid);
    fixture.choose_tool(ToolId::Fill);
    fixture.click((0, 0));
    assert_eq!(get_grid(fixture.map(), OUTPUT).tiles().count(), 25 * 17);
    fixture.choose_tool(ToolId::SelectCells);
    fixture.drag((1, 1), (4, 3));
    fixture.run_action(ActionId::CropToSelection);
    assert_eq!(get_grid(fixture.map(), OUTPUT).tiles().count(), 5 * 4);
}

#[test]
fn unsaved_rules_survive_a_crash() {
    let mut fixture = EditorFixture::with_starter();
    fixture.set_up_terrain(IVec2::splat(3), LayoutFamily::Block);
    fixture.click((2, 2));
    fixture.crash_and_restart();
    fixture.run_action(ActionId::SaveAll);
    assert_eq!(fixture.list_errors(), [""; 0]);
    fixture.check_saved_level(crate::fixture::MEADOW);
}

#[test]
fn rules_from_a_selection_redraw_the_starter_from_cells() {
    let mut fixture = EditorFixture::with_starter();
    let piece = IRect::spanning(ivec2(0, 8), ivec2(39, 19));
    fixture.choose_tool(ToolId::SelectCells);
    fixture.drag(piece.min.into(), (piece.max - 1).into());
    fixture.run_action(ActionId::RulesFromSelection);
    fixture.submit_form(&[(FieldId::RuleInput, "Ground")]);
    assert_eq!(fixture.list_errors(), [""; 0]);
    assert_eq!(fixture.count_applied_steps(), 1);
    let auto_layer = fixture.get_auto_layer();
    let group = auto_layer.groups.iter().find(|group| group.name.starts_with("Scenery")).unwrap();
    let output = get_grid(fixture.map(), &auto_layer.output_layers[group.rules[0].layer_index].name);
    let scenery = get_grid(fixture.map(), "Scenery");
    assert!(piece.cells().filter(|cell| !scenery.get(*cell).is_empty()).count() > 10);
    assert!(piece.cells().all(|cell| output.get(cell) == scenery.get(cell)));
}

#[test]
fn names_stay_inside_the_rules_directory() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_action(ActionId::NewAutoLayer);
    fixture.submit_form(&[(FieldId::Name, "../地形_<a>")]);
    fixture.run_action(ActionId::Save);
    assert_eq!(fixture.list_errors(), [""; 0]);
    assert_eq!(files::list(&fixture.get_path(Path::new("game/rules"))).len(), 3);
    fixture.refresh();
    assert_eq!(fixture.get_auto_layer().input_layer, "../地形_<a>");
}

#[test]
fn each_starter_has_an_auto_layer_that_is_editable_and_saved_with_it() {
    for starter in STARTERS {
        let mut fixture = EditorFixture::new();
        fixture.open(starter.first_map());
        let key = *fixture.map().all_layers().find(|layer| layer.is_cell_layer()).expect("no layer of cells").key;
        choose_layer(&mut fixture, key);
        fixture.wait_until_idle();
        let auto_layer = fixture.get_auto_layer();
        let output_name = &auto_layer.output_layers[0].name;
        fixture.run_action(ActionId::AutoMap);
        assert!(!fixture.tab().is_modified(), "{}: the tiles are not those of the rules", starter.name);

        fixture.run_action(ActionId::SaveAs);
        fixture.submit_path("level.tmx");
        if !fixture.dialogs().is_empty() {
            fixture.answer(AnswerId::MapAndSettings);
        }
        fixture.refresh();
        assert_eq!(fixture.get_auto_layer().groups, auto_layer.groups);
        assert!(get_grid(fixture.map(), output_name).get(ivec2(7, 4)).is_empty());
        fixture.click((7, 4));
        assert!(!get_grid(fixture.map(), output_name).get(ivec2(7, 4)).is_empty(), "{}", starter.name);
        assert_eq!(fixture.list_errors(), [""; 0]);
    }
}
