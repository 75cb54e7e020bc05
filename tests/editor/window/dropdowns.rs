//! Dropdown lists open above their dialog or window, and select by identity.

use egui::{Key, Role};
use egui_kittest::kittest::Queryable;
use playtile::editor::ids::ActionId;
use playtile::map::Object;

use super::WindowFixture;
use crate::fixture::EditorFixture;

#[test]
fn dropdowns_open_above_every_dialog_and_window() {
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1440.0, 900.0]);
    let cases =
        [ActionId::NewMap, ActionId::NewEntityKind, ActionId::ExportAs, ActionId::EditTileset, ActionId::EditKinds];
    for id in cases.repeat(3) {
        window.run_action(id);
        let context = window.harness.ctx.clone();
        let owner_layer = context.layer_id_at(context.content_rect().center());
        let positions: Vec<_> =
            window.harness.get_all_by_role(Role::ComboBox).map(|node| node.rect().center()).collect();
        // Excludes the dropdowns of the side panels.
        let canvas_rect = window.harness.state().canvas_rect();
        let position = positions.into_iter().find(|position| canvas_rect.contains(*position)).unwrap();
        window.harness.hover_at(position);
        window.harness.step();
        window.send_in_one_frame([true, false].map(|pressed| super::create_button_event(position, pressed)));
        assert!(egui::Popup::is_any_open(&context), "{id:?}: no list opened");
        assert_ne!(context.layer_id_at(position + egui::vec2(0.0, 25.0)), owner_layer, "{id:?}: the list is covered");
        window.press_key(Key::Escape);
        window.close_windows();
        window.wait_until_idle();
    }
}

#[test]
fn layer_field_distinguishes_layers_with_equal_names() {
    let object = Object { id: 1, ..Object::default() };
    let mut window = WindowFixture::with_selected_objects(vec![vec![object], Vec::new(), Vec::new()]);
    // The list is ordered from the top layer down.
    for (row_index, expected_counts) in [(1, [0, 1, 0]), (0, [1, 0, 0]), (2, [0, 0, 1])] {
        window.click_role(Role::ComboBox, "Layer");
        window.harness.get_all_by_role_and_label(Role::Button, "Things").nth(row_index).unwrap().click();
        window.wait_until_idle();
        let counts: Vec<_> = window.map().layers.iter().rev().take(3).map(|layer| layer.objects().len()).collect();
        assert_eq!(counts, expected_counts);
    }
}
