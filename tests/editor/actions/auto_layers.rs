//! The auto-layer actions of the Layer menu.

use playtile::editor::panels::WindowKind;

use super::case::{ActionCase, DocumentEffect};

pub fn check_new_auto_layer(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    case.submit_form(&[]);
    assert_eq!(case.list_layer_names()[..4], ["Ground", "Terrain", "Terrain (auto)", "Tiles"]);
    assert!(case.get_current_layer().is_cell_layer());
    DocumentEffect::Edit
}

pub fn check_terrain_setup(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    assert!(case.panels().is_open(WindowKind::TerrainSetup));
    DocumentEffect::Unchanged
}

pub fn check_rules_from_selection(case: &mut ActionCase) -> DocumentEffect {
    case.select_cell_block();
    case.run_tested_action();
    case.submit_form(&[]);
    assert_eq!(case.get_current_layer().name, "Ground cells");
    assert!(case.get_auto_layer().rules().count() > 0);
    DocumentEffect::Edit
}
