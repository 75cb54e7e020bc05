//! Stamps that are captured from several layers.

use playtile::editor::commands::layers::edit_current_layer;
use playtile::editor::control::gestures::{choose_stamp, commit_transaction};
use playtile::editor::document::EditKind;
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::ids::ActionId;
use playtile::editor::tools::Pointer;
use playtile::geometry::ivec2;
use playtile::map::Gid;

use crate::fixture::{EditorFixture, encode_map};

/// Returns the GID, without flags, that each tile layer has in a cell, from bottom to top.
fn list_cell_gids(fixture: &EditorFixture, x: i32, y: i32) -> Vec<u32> {
    fixture.map().all_layers().filter_map(|layer| Some(layer.grid()?.get(ivec2(x, y)).number())).collect()
}

#[test]
fn a_multi_layer_stamp_replaces_each_layer_and_rotates_as_a_whole() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.drag((0, 2), (23, 2));
    for (gid, name, is_visible) in [(2, "Roofs", true), (3, "Collision", false), (4, "Notes", false)] {
        fixture.run_action(ActionId::NewTileLayer);
        choose_stamp(&mut fixture, Stamp::from_gid(Gid(gid)));
        fixture.click((1, 1));
        fixture.click((11, 2));
        edit_current_layer(&mut fixture.tab_mut(), EditKind::EditLayer, |layer| {
            layer.name = name.into();
            layer.visible = is_visible;
        });
        commit_transaction(&mut fixture);
    }
    fixture.run_actions(&[ActionId::GoToLayerBelow; 3]);
    let initial_bytes = encode_map(fixture.map());
    let start = fixture.get_pointer_at((1, 1));
    let end = Pointer { shift: true, ..fixture.get_pointer_at((3, 3)) };
    fixture.drag_secondary(start, end);
    fixture.click((12, 2));
    assert_eq!(list_cell_gids(&fixture, 11, 1), [0, 2, 3, 0]);
    assert_eq!(list_cell_gids(&fixture, 11, 2), [1, 0, 0, 4]);
    assert_eq!(fixture.store().get_history(fixture.id()).transactions().back().unwrap().subject, "2 layers");
    fixture.run_action(ActionId::Undo);
    assert!(encode_map(fixture.map()) == initial_bytes);

    fixture.run_action(ActionId::RotateRight);
    fixture.click((12, 8));
    assert_eq!(list_cell_gids(&fixture, 13, 7), [0, 2, 3, 0]);
    assert_eq!(list_cell_gids(&fixture, 12, 9), [1, 0, 0, 0]);

    fixture.run_action(ActionId::GoToLayerAbove);
    fixture.drag_secondary(start, end);
    fixture.click((20, 3));
    assert_eq!(list_cell_gids(&fixture, 19, 2), [1, 2, 3, 0]);
    assert_eq!(list_cell_gids(&fixture, 19, 3), [0; 4]);
}
