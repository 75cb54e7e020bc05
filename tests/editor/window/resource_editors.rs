//! The pages of the tileset editor and the kind editor.

use egui::{Modifiers, Role, vec2};
use egui_kittest::kittest::Queryable;
use playtile::editor::edit::collision_shapes::get_collision_shapes;
use playtile::editor::ids::ActionId;
use playtile::geometry::dvec2;
use playtile::map::Shape;

use super::WindowFixture;
use crate::fixture::EditorFixture;

fn open_editor_window(id: ActionId) -> WindowFixture {
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1440.0, 900.0]);
    window.run_action(id);
    window
}

#[test]
fn collision_polygon_is_drawn_by_clicks_and_reshaped_by_a_drag() {
    let mut window = open_editor_window(ActionId::EditTileset);
    window.click("Collision");
    window.click_role(Role::Button, "Polygon");
    let canvas = window.harness.get_by_label("Collision shapes").rect().shrink(4.0);
    for position in [canvas.left_top(), canvas.right_top(), canvas.right_bottom(), canvas.left_top()] {
        window.drag_between(position, position);
    }
    window.drag_between(canvas.right_bottom(), canvas.center());
    let shapes = get_collision_shapes(&window.map().tilesets[0].tileset, 0);
    assert_eq!(shapes.len(), 1);
    assert_eq!(shapes[0].shape, Shape::Polygon(vec![dvec2(0.0, 0.0), dvec2(16.0, 0.0), dvec2(8.0, 8.0)]));
}

#[test]
fn animation_frame_is_removed() {
    let mut window = open_editor_window(ActionId::EditTileset);
    window.click("Animation");
    window.click("Add frames");
    let sheet = window.harness.get_all_by_label("Tiles of platformer").last().unwrap().rect();
    for column in [1.5, 2.5] {
        let position = sheet.min + vec2(column, 0.5) * sheet.width() / 8.0;
        window.drag_between(position, position);
    }
    window.click("Remove frame 1");
    let frames = &window.map().tilesets[0].tileset.tiles.get(0).unwrap().animation;
    assert_eq!(Vec::from_iter(frames.iter().map(|frame| (frame.tile, frame.milliseconds))), [(2, 150)]);
}

#[test]
fn clips_are_assigned_to_one_pose() {
    let mut window = open_editor_window(ActionId::EditKinds);
    window.click("Kind coin");
    window.click_role(Role::ComboBox, "Frames for");
    window.click_role(Role::Button, "walk");
    window.click("Search frames");
    window.type_text("shell walk");
    window.click("shell_walk");
    window.harness.get_by_label("shell_walk").click_modifiers(Modifiers::SHIFT);
    window.wait_until_idle();
    let sprite = &window.tab().project().rules.entities["coin"].sprite;
    assert_eq!(sprite.poses["walk"].frames, "shell_walk, shell_walk");
    assert_ne!(sprite.name, "shell");
}
