//! Resizing and rearranging the docked panels, and storing their layout.

use egui::{Rect, pos2, vec2};
use egui_kittest::kittest::Queryable;
use playtile::Keyword;
use playtile::editor::control::docking::is_panel_visible;
use playtile::editor::ids::ActionId;
use playtile::editor::panel_id::{DockSide, PanelId};
use playtile::editor::panel_layout::{DropTarget, PanelLayout};
use serde_json::json;

use super::WindowFixture;
use crate::fixture::{EditorFixture, create_editor};

fn open_window() -> WindowFixture {
    WindowFixture::new(EditorFixture::with_starter(), [1280.0, 720.0])
}

fn get_rect(window: &WindowFixture, label: &str) -> Rect {
    window.harness.get_by_label(label).rect()
}

fn assert_lists_each_panel_once(layout: &PanelLayout) {
    let groups = || layout.strips().iter().flat_map(|strip| &strip.groups);
    for (id, _) in PanelId::WORDS {
        assert_eq!(groups().flat_map(|group| &group.tabs).filter(|tab| *tab == id).count(), 1, "{id:?} in {layout:?}");
    }
    assert!(groups().all(|group| group.tabs.contains(&group.active_panel()) && group.weight > 0.0));
}

#[test]
fn palette_is_resized_to_half_the_window_and_reset() {
    let mut window = open_window();
    let default_rect = window.harness.state().canvas_rect();
    window.drag_between(get_rect(&window, "Layers width splitter").center(), pos2(640.0, 300.0));
    assert!((window.harness.state().canvas_rect().left() - 640.0).abs() < 6.0);
    window.drag_between(get_rect(&window, "Tiles height splitter").center(), pos2(100.0, 120.0));
    assert!(get_rect(&window, "Tiles panel").top() < 130.0);
    window.drag_between(get_rect(&window, "Layers width splitter").center(), pos2(1279.0, 300.0));
    assert!(window.harness.state().canvas_rect().width() >= 200.0);
    window.run_action(ActionId::ResetLayout);
    assert_eq!(window.harness.state().canvas_rect(), default_rect);
}

#[test]
fn dragged_tab_is_shown_beside_the_inspector_and_restored_at_the_next_start() {
    let mut window = open_window();
    let tab_center = get_rect(&window, "Objects tab").center();
    window.drag_between(tab_center, tab_center + vec2(0.0, 70.0));
    assert!(get_rect(&window, "Objects panel").bottom() < get_rect(&window, "Inspector panel").top());

    let canvas = window.harness.state().canvas_rect();
    window.drag_between(
        get_rect(&window, "Layers panel").left_center() + vec2(9.0, 0.0),
        canvas.right_center() - vec2(20.0, 0.0),
    );
    assert!(get_rect(&window, "Layers panel").left() > canvas.center().x);
    assert!(!window.tab().is_modified());

    let restarted_editor = create_editor(window.directory.path());
    assert_eq!(restarted_editor.settings().panel_layout, window.editor().settings().panel_layout);
    assert!([PanelId::Objects, PanelId::Inspector].iter().all(|&id| is_panel_visible(&restarted_editor, id)));
}

#[test]
fn random_moves_keep_each_panel_once_and_round_trip() {
    let mut random = fastrand::Rng::with_seed(17);
    let mut layout = PanelLayout::default();
    for _ in 0..500 {
        assert_lists_each_panel_once(&layout);
        let [id, anchor] = [(); 2].map(|()| random.choice(PanelId::WORDS).unwrap().0);
        let side = random.choice([DockSide::Left, DockSide::Right, DockSide::Bottom]).unwrap();
        let targets =
            [DropTarget::Tab(anchor), DropTarget::Before(anchor), DropTarget::After(anchor), DropTarget::Edge(side)];
        layout.move_panel(id, random.choice(targets).unwrap());
        assert!(layout.is_in_front(id));
        assert_eq!(serde_json::from_value::<PanelLayout>(json!(layout)).unwrap(), layout);
    }
}

#[test]
fn stored_layout_with_unknown_repeated_or_missing_panels_is_repaired() {
    let group = json!({ "tabs": ["future", "zones", "zones"], "active_index": 9, "weight": -1, "is_open": true });
    let stored_layout = json!({ "strips": [{ "side": "bottom", "size": 70, "groups": [group] }] });
    let layout: PanelLayout = serde_json::from_value(stored_layout).unwrap();
    assert_lists_each_panel_once(&layout);
    assert_eq!(layout.get_strip(PanelId::Tiles).side, DockSide::Bottom);
    assert_eq!(serde_json::from_value::<PanelLayout>(json!("text")).unwrap(), PanelLayout::default());
}

#[test]
fn panel_keys_of_earlier_settings_apply() {
    let directory = tempfile::tempdir().unwrap();
    let settings = json!({ "minimap": false, "layout": { "left": 0.25 } }).to_string();
    std::fs::create_dir(directory.path().join("config")).unwrap();
    std::fs::write(directory.path().join("config/settings.json"), settings).unwrap();
    let editor = create_editor(directory.path());
    assert!(!is_panel_visible(&editor, PanelId::Minimap));
    assert_eq!(editor.settings().panel_layout.get_strip(PanelId::Tiles).size, 0.25);
}
