//! Worlds as documents, the world view, and the neighbours of an edited map.

use playtile::editor::actions::get_action;
use playtile::editor::commands::extent::crop_map;
use playtile::editor::control::gestures::release_pointer;
use playtile::editor::dialogs::question::AnswerId;
use playtile::editor::document::EditKind;
use playtile::editor::ids::ActionId;
use playtile::editor::workflows::pointer_input::press_primary;
use playtile::editor::workflows::problems::find_conflict;
use playtile::editor::workflows::world::pointer::{press_world_primary, release_world_pointer};
use playtile::geometry::{DVec2, IRect, IVec2, Rect, dvec2, ivec2};
use playtile::project::files;

use crate::fixture::{EditorFixture, create_pointer};
use crate::world_project::{WORLD_TEXT, format_map, write_project};

pub const WORLD: &str = "world/main.world";

impl EditorFixture {
    /// Writes the project to `world`, and opens its `.world` file.
    pub fn open_world_project(&mut self) {
        write_project(&self.get_path("world"));
        self.refresh();
        self.open(WORLD);
    }

    fn with_world() -> Self {
        let mut fixture = Self::new();
        fixture.open_world_project();
        fixture
    }

    /// Returns the displayed rectangle of the map `name`.
    pub fn get_world_rect(&self, name: &str) -> Option<IRect> {
        Some(self.world().scene.layout.find_map(&self.get_path("world").join(name))?.rect)
    }

    #[track_caller]
    fn get_world_position(&self, name: &str) -> IVec2 {
        self.get_world_rect(name).unwrap().min
    }

    /// Drags the map `name` by `offset`, with snapping.
    pub fn drag_world_map(&mut self, name: &str, offset: DVec2) {
        let start = self.get_world_rect(name).unwrap().as_rect().center();
        press_world_primary(self.world_mut(), create_pointer(start));
        release_world_pointer(self, create_pointer(start + offset));
        self.wait_until_idle();
    }

    fn list_neighbour_names(&self) -> Vec<String> {
        let area = Rect::new(DVec2::splat(-5000.0), DVec2::splat(10_000.0));
        let neighbours = self.world().scene.list_neighbours(self.tab().document().path(), area);
        neighbours.iter().map(|(map, _)| files::name(&map.path).into()).collect()
    }
}

#[test]
fn a_world_opens_in_the_view_with_its_doors_and_the_maps_behind_them() {
    let fixture = EditorFixture::with_world();
    let view = fixture.world();
    assert!(view.is_shown && !fixture.tab().is_modified());
    assert_eq!(fixture.tab().document().title(), "b.tmx");
    assert_eq!(Vec::from_iter(&view.scene.unlisted_paths), [&fixture.get_path("world/house.tmx")]);
    assert_eq!(view.scan.links.len(), 2);
    assert_eq!(view.scan.links[0].source.position, dvec2(296.0, 128.0));
    assert_eq!(view.scan.links[0].target.position.x, 24.0);
    assert!(fixture.get_world_position("house.tmx").x > 320);
}

#[test]
fn a_drag_snaps_and_is_one_step_that_saves_as_the_smallest_diff() {
    let mut fixture = EditorFixture::with_world();
    fixture.drag_world_map("c.tmx", dvec2(3.0, 37.0));
    assert_eq!(fixture.get_world_position("c.tmx"), ivec2(0, 512));
    let workspace = fixture.store().create_overlay_workspace();
    let layout = workspace.find_world(&fixture.get_path("world/a.tmx")).unwrap().unwrap();
    assert_eq!(layout.maps()[2].position, ivec2(0, 512));
    fixture.run_action(ActionId::Save);
    assert_eq!(fixture.read_file(WORLD), WORLD_TEXT.replace("480", "512"));
    fixture.run_actions(&[ActionId::Undo, ActionId::Save]);
    assert_eq!(fixture.read_file(WORLD), WORLD_TEXT);
}

#[test]
fn a_nearby_edge_takes_precedence_over_the_grid() {
    let mut fixture = EditorFixture::with_world();
    fixture.run_actions(&[ActionId::NudgeRight; 7]);
    fixture.drag_world_map("c.tmx", dvec2(330.0, -322.0));
    assert_eq!(fixture.get_world_position("c.tmx"), ivec2(327, 160));
}

#[test]
fn a_marquee_selects_maps_that_move_together_and_an_unlisted_one_is_added() {
    let mut fixture = EditorFixture::with_world();
    press_world_primary(fixture.world_mut(), create_pointer(dvec2(-50.0, 300.0)));
    release_world_pointer(&mut fixture, create_pointer(dvec2(900.0, 900.0)));
    let house_position = fixture.get_world_position("house.tmx");
    fixture.drag_world_map("c.tmx", dvec2(0.0, 64.0));
    assert_eq!(fixture.get_world_position("house.tmx"), house_position + ivec2(0, 64));
    assert!(fixture.world().scene.unlisted_paths.is_empty());
    assert_eq!(fixture.count_applied_steps(), 1);
}

#[test]
fn the_view_undoes_edits_that_were_made_from_another_tab() {
    let mut fixture = EditorFixture::with_world();
    fixture.drag_world_map("c.tmx", dvec2(0.0, 64.0));
    fixture.run_actions(&[ActionId::EditWorldMap, ActionId::WorldView]);
    assert!(fixture.tab().is_modified(), "saving any map of the world saves the world");
    fixture.drag_world_map("a.tmx", dvec2(-64.0, 0.0));
    fixture.run_actions(&[ActionId::Undo, ActionId::Undo]);
    assert!(!fixture.tab().is_modified());
    fixture.run_action(ActionId::Redo);
    assert_eq!(["a.tmx", "c.tmx"].map(|name| fixture.get_world_position(name)), [ivec2(0, 0), ivec2(0, 544)]);
}

#[test]
fn external_changes_merge_unless_they_concern_the_same_map() {
    let mut fixture = EditorFixture::with_world();
    fixture.drag_world_map("c.tmx", dvec2(0.0, 64.0));
    fixture.change_externally(WORLD, "\"x\": 320,", "\"x\": 336, \"note\": 1,");
    assert_eq!(fixture.get_world_position("b.tmx"), ivec2(336, 0));
    fixture.run_action(ActionId::Save);
    assert_eq!(
        fixture.read_file(WORLD),
        WORLD_TEXT.replace("\"x\": 320,", "\"x\": 336, \"note\": 1,").replace("480", "544")
    );

    fixture.drag_world_map("c.tmx", dvec2(0.0, 64.0));
    fixture.change_externally(WORLD, "544", "800");
    assert!(find_conflict(fixture.tab()).is_some());
    fixture.run_action(ActionId::Save);
    fixture.answer(AnswerId::Overwrite);
    assert!(fixture.read_file(WORLD).contains("608"));
}

#[test]
fn unsaved_edits_of_a_world_survive_a_crash() {
    let mut fixture = EditorFixture::with_world();
    fixture.drag_world_map("c.tmx", dvec2(0.0, 64.0));
    fixture.crash_and_restart();
    assert_eq!(fixture.get_world_position("c.tmx"), ivec2(0, 544));
    fixture.run_action(ActionId::Save);
    assert_eq!(fixture.read_file(WORLD), WORLD_TEXT.replace("480", "544"));
}

#[test]
fn cropping_a_map_keeps_its_content_in_position_and_the_view_shows_unsaved_edits() {
    let mut fixture = EditorFixture::with_world();
    fixture.run_action(ActionId::WorldView);
    crop_map(&mut fixture.tab_mut(), EditKind::CropMap, IRect::new(ivec2(2, 1), ivec2(10, 9)));
    fixture.run_action(ActionId::WorldView);
    let expected_rect = IRect::new(ivec2(352, 16), ivec2(160, 144));
    assert_eq!(fixture.get_world_rect("b.tmx"), Some(expected_rect));
    assert_eq!(fixture.world().scene.layout.world.maps[1].size, expected_rect.size());
    fixture.run_action(ActionId::Undo);
    assert!(!fixture.tab().is_modified());
}

#[test]
fn a_click_on_a_neighbour_goes_there_without_moving_the_picture() {
    let mut fixture = EditorFixture::with_world();
    fixture.run_action(ActionId::WorldView);
    assert_eq!(fixture.list_neighbour_names(), ["a.tmx", "c.tmx"]);
    fixture.run_action(ActionId::OnlyAdjacentMaps);
    assert_eq!(fixture.list_neighbour_names(), ["a.tmx"]);
    let center = fixture.tab().view.viewport.center;
    let pointer = create_pointer(dvec2(-100.0, 50.0));
    press_primary(&mut fixture, pointer);
    release_pointer(&mut fixture, pointer);
    fixture.wait_until_idle();
    assert_eq!(fixture.tab().document().title(), "a.tmx");
    assert_eq!(fixture.tab().view.viewport.center, center + dvec2(320.0, 0.0));
}

#[test]
fn without_a_world_maps_are_arranged_by_their_doors_and_no_file_is_added() {
    let mut fixture = EditorFixture::new();
    write_project(&fixture.get_path("world"));
    std::fs::remove_file(fixture.get_path(WORLD)).unwrap();
    fixture.open("world/a.tmx");
    fixture.run_actions(&[ActionId::WorldView, ActionId::Save]);
    let layout = &fixture.world().scene.layout;
    assert_eq!(layout.maps().len(), 4);
    for map in layout.maps() {
        assert_eq!(layout.find_neighbours(map).count(), 0, "{:?}", map.path);
    }
    assert_eq!(fixture.get_world_position("house.tmx") - fixture.get_world_position("c.tmx"), ivec2(360, -8));
    assert!(!fixture.get_path(WORLD).exists());
}

#[test]
fn the_start_map_of_a_world_without_a_project_file_is_stored_above_all_its_maps() {
    let mut fixture = EditorFixture::new();
    for name in ["east", "west"] {
        std::fs::create_dir_all(fixture.get_path("world").join(name)).unwrap();
        std::fs::write(fixture.get_path(format!("world/{name}/main.tmx")), format_map("")).unwrap();
    }
    let text = r#"{"maps": [{"fileName": "west/main.tmx"}, {"fileName": "east/main.tmx", "x": 320}]}"#;
    std::fs::write(fixture.get_path(WORLD), text).unwrap();
    fixture.open(WORLD);
    assert_eq!(fixture.world().scan.nearby_worlds, [fixture.get_path(WORLD)]);
    fixture.drag_world_map("east/main.tmx", DVec2::ZERO);
    fixture.run_actions(&[ActionId::SetStartMap, ActionId::Save]);
    assert!(fixture.read_file("world/playtile.json").contains(r#""start": "east/main.tmx""#));
    assert_eq!(fixture.read_file(WORLD), text);
}

#[test]
fn the_shortcuts_of_the_edit_menu_act_on_the_world_and_not_on_the_hidden_map() {
    let mut fixture = EditorFixture::with_world();
    let map = fixture.map().clone();
    fixture.run_actions(&[ActionId::Duplicate, ActionId::Duplicate]);
    assert_eq!(fixture.get_world_position("b-3.tmx"), ivec2(960, 0));
    fixture.run_actions(&[ActionId::SelectAll, ActionId::Delete]);
    assert!(fixture.world().scene.layout.world.maps.is_empty());
    assert!(!get_action(ActionId::DeleteLayer).is_enabled(&fixture));
    assert!(*fixture.map() == map);
}
