//! The View menu, and the actions of other menus that toggle a setting, window or panel.

use playtile::editor::actions::get_action;
use playtile::editor::control::docking::is_panel_visible;
use playtile::editor::panel_id::{DockSide, PanelId};
use playtile::editor::panel_layout::DropTarget;
use playtile::editor::panels::WindowKind;
use playtile::editor::settings::Settings;
use playtile::geometry::dvec2;

use super::case::{ActionCase, DocumentEffect};
use crate::fixture::{HOLLOW, MEADOW};

/// `expected_zoom` is the result from a zoom of 4.
pub fn check_zoom(case: &mut ActionCase, expected_zoom: f64) -> DocumentEffect {
    case.tab_mut().view.viewport.zoom = 4.0;
    case.run_tested_action();
    assert_eq!(case.tab().view.viewport.zoom, expected_zoom);
    DocumentEffect::Unchanged
}

pub fn check_fit_map(case: &mut ActionCase) -> DocumentEffect {
    case.tab_mut().view.viewport.zoom = 16.0;
    case.run_tested_action();
    assert_eq!(case.tab().view.viewport.center, dvec2(192.0, 128.0));
    assert_eq!(case.tab().view.viewport.zoom, 2.0);
    DocumentEffect::Unchanged
}

/// Each run has to invert the flag that `get_flag` selects, and no other setting.
pub fn check_setting_toggle(case: &mut ActionCase, get_flag: fn(&mut Settings) -> &mut bool) -> DocumentEffect {
    let mut expected_settings = case.settings().clone();
    for _ in 0..2 {
        *get_flag(&mut expected_settings) ^= true;
        case.run_tested_action();
        assert_eq!(*case.settings(), expected_settings);
        assert_eq!(get_action(case.action_id).is_checked(case), Some(*get_flag(&mut expected_settings)));
    }
    DocumentEffect::Unchanged
}

pub fn check_window_toggle(case: &mut ActionCase, window: WindowKind) -> DocumentEffect {
    for is_expected_open in [true, false] {
        case.run_tested_action();
        assert_eq!(case.panels().is_open(window), is_expected_open);
    }
    DocumentEffect::Unchanged
}

pub fn check_panel_toggle(case: &mut ActionCase, id: PanelId) -> DocumentEffect {
    let was_visible = is_panel_visible(case, id);
    for is_expected_visible in [!was_visible, was_visible] {
        case.run_tested_action();
        assert_eq!(is_panel_visible(case, id), is_expected_visible);
    }
    DocumentEffect::Unchanged
}

pub fn check_shown_panel(case: &mut ActionCase, expected_id: PanelId) -> DocumentEffect {
    case.settings_mut().panels = false;
    case.run_tested_action();
    assert!(is_panel_visible(case, expected_id));
    DocumentEffect::Unchanged
}

pub fn check_reset_layout(case: &mut ActionCase) -> DocumentEffect {
    let expected_settings = case.settings().clone();
    case.settings_mut().panel_layout.move_panel(PanelId::Objects, DropTarget::Edge(DockSide::Left));
    case.settings_mut().panels = false;
    case.run_tested_action();
    assert_eq!(*case.settings(), expected_settings);
    DocumentEffect::Unchanged
}

/// `expected_titles` are the active tabs after three runs, which start from the last of three tabs.
pub fn check_tab_cycle(case: &mut ActionCase, expected_titles: [&str; 3]) -> DocumentEffect {
    case.open(MEADOW);
    case.open(HOLLOW);
    for expected_title in expected_titles {
        case.run_tested_action();
        assert_eq!(case.get_title(), expected_title);
    }
    DocumentEffect::Unchanged
}

pub fn check_interface_scale(case: &mut ActionCase, expected_scale: f32) -> DocumentEffect {
    case.run_tested_action();
    assert_eq!(case.settings().scale, expected_scale);
    DocumentEffect::Unchanged
}
