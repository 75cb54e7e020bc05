//! Editing while parallax is previewed.

use std::sync::Arc;

use playtile::editor::document::EditKind;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::geometry::{DVec2, dvec2};
use playtile::map::{Content, Gid, Layer, Object, ObjectLayer};

use super::WindowFixture;
use crate::fixture::EditorFixture;

#[test]
fn tiles_are_painted_and_objects_are_dragged_where_they_are_displayed() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.tab_mut().edit_map(EditKind::EditLayer, |map| {
        map.layers[0].parallax = DVec2::splat(0.75);
        let object = Object { id: 1, position: dvec2(16.0, 16.0), size: DVec2::splat(16.0), ..Object::default() };
        let objects = [Arc::new(object)].into_iter().collect();
        let layer = Layer::new("Far", Content::Objects(ObjectLayer { objects, ..ObjectLayer::default() }));
        map.layers.push(Layer { parallax: DVec2::splat(0.5), ..layer });
    });
    fixture.tab_mut().commit_transaction();
    fixture.run_action(ActionId::PreviewParallax);
    let mut window = WindowFixture::new(fixture, [1280.0, 720.0]);
    // From this centre, the ground shifts by (3, 2) cells and the far layer by (6, 4).
    window.tab_mut().view.viewport.center = dvec2(192.0, 128.0);
    window.wait_until_idle();
    window.drag((8.0, 8.0), (8.0, 8.0));
    assert!(window.get_ground_tile(5, 6) != Gid::EMPTY && window.get_ground_tile(8, 8) == Gid::EMPTY);
    window.run_action(ActionId::Tool(ToolId::Select));
    window.drag((7.0, 5.0), (11.0, 5.0));
    assert_eq!(window.map().objects().last().unwrap().position, dvec2(80.0, 16.0));
}
