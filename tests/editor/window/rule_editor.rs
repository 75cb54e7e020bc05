//! The rule editor and the terrain set-up window.

use egui::vec2;
use egui_kittest::kittest::Queryable;
use playtile::editor::ids::ActionId;
use playtile::editor::workflows::auto_layers::open_rule;
use playtile::geometry::ivec2;
use playtile::map::find_tile_layer;

use super::WindowFixture;
use crate::fixture::EditorFixture;

impl WindowFixture {
    /// Drags between two tiles of the platformer's sheet in the front window.
    fn drag_on_sheet(&mut self, from: (f32, f32), to: (f32, f32)) {
        let sheet = self.harness.get_all_by_label("Tiles of platformer").last().unwrap().rect();
        let [from, to] = [from, to].map(|(x, y)| sheet.min + vec2(x + 0.5, y + 0.5) * sheet.width() / 8.0);
        self.drag_between(from, to);
    }

    /// Returns the tile ids of the output layer in column 2, from the top.
    fn list_output_column(&self) -> Vec<u32> {
        let tiles = find_tile_layer(self.map(), "Terrain (auto)").unwrap().grid().unwrap().tiles();
        tiles.filter(|(cell, _)| cell.x == 2).map(|(_, gid)| self.map().tile(gid).unwrap().id).collect()
    }
}

fn open_blank_window(mut fixture: EditorFixture) -> WindowFixture {
    fixture.tab_mut().view.viewport.zoom = 0.0;
    WindowFixture::new(fixture, [1440.0, 900.0])
}

#[test]
fn terrain_is_painted_after_four_actions() {
    let mut window = open_blank_window(EditorFixture::with_blank_map("orthogonal", false));
    window.run_action(ActionId::SetUpTerrain);
    window.drag_on_sheet((0.0, 0.0), (3.0, 3.0));
    let best_preview = window.harness.get_all_by_label("16-tile edge").next().unwrap().rect().center();
    window.drag_between(best_preview, best_preview);
    window.drag((2.0, 3.0), (2.0, 5.0));
    assert_eq!(window.list_output_column(), [3, 11, 19]);
}

#[test]
fn each_rule_edit_updates_the_map_and_is_undone() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.run_action(ActionId::NewAutoLayer);
    fixture.submit_form(&[]);
    fixture.drag((2, 3), (2, 5));
    let mut window = open_blank_window(fixture);
    window.click("Edit Rules…");
    window.click("Add rule");
    window.drag_on_sheet((4.0, 0.0), (4.0, 0.0));
    assert_eq!(window.list_output_column(), [4, 4, 4]);

    window.click("Add rule");
    window.drag_on_sheet((1.0, 0.0), (1.0, 0.0));
    window.click("Cell 0, -1");
    assert_eq!(window.list_output_column(), [4, 1, 1]);
    window.click("Cell 0, -1");
    assert_eq!(window.list_output_column(), [1, 4, 4]);
    window.click("Also mirrored top to bottom");
    assert_eq!(window.list_output_column(), [1, 4, 1]);
    window.click("Switch off rule 2 of Rules");
    assert_eq!(window.list_output_column(), [1, 1]);
    window.run_action(ActionId::Undo);

    let [upper, lower] =
        [1, 2].map(|number| window.harness.get_by_label(&format!("Select rule {number} of Rules")).rect());
    window.drag_between(lower.center(), upper.center_top() + vec2(0.0, 4.0));
    assert_eq!(window.list_output_column(), [4, 4, 4]);
    window.drag_on_sheet((5.0, 0.0), (5.0, 1.0));
    assert_eq!(window.list_output_column(), [5, 5, 5, 13]);
    window.click("Switch off Rules");
    assert_eq!(window.list_output_column(), [0; 0]);
    for _ in 0..3 {
        window.run_action(ActionId::Undo);
    }
    assert_eq!(window.list_output_column(), [1, 4, 1]);
}

#[test]
fn a_hand_made_rule_map_is_shown_and_not_modified() {
    let mut fixture = EditorFixture::with_starter();
    let create_layer = |name, cells| {
        format!(r#"<layer name="{name}" width="3" height="1"><data encoding="csv">{cells}</data></layer>"#)
    };
    let text = format!(
        r#"<map orientation="orthogonal" width="3" height="1" tilewidth="16" tileheight="16">
<tileset firstgid="1" source="art/platformer/tiles.tsx"/>{}{}</map>"#,
        create_layer("input_Ground", "1,0,2"),
        create_layer("output_Ground", "3,0,4"),
    );
    let path = fixture.get_path("game/ours.tmx");
    std::fs::write(&path, text).unwrap();
    std::fs::write(fixture.get_path("game/rules.txt"), "ours.tmx\n").unwrap();
    fixture.refresh();
    let mut window = open_blank_window(fixture);
    open_rule(window.editor_mut(), &path, ivec2(2, 0));
    window.wait_until_idle();
    assert!(window.has_label("At 0, 0") && window.has_label("At 2, 0") && !window.has_label("Add rule"));
    assert!(!window.tab().is_modified());
}
