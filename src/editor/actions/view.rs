//! The View and Help menus.

use super::{Action, Menu};
use crate::editor::commands::framing::fit_map;
use crate::editor::control::docking::{is_panel_visible, reset_layout, show_panel, toggle_panel};
use crate::editor::control::navigation::show_tab;
use crate::editor::ids::ActionId;
use crate::editor::panel_id::PanelId;
use crate::editor::panels::WindowKind;
use crate::editor::tools::Scope;
use crate::editor::view::viewport::Viewport;

/// Creates the action that zooms to `get_zoom`, about the pointer or else the centre of the canvas.
fn create_zoom(id: ActionId, label: &'static str, get_zoom: fn(&Viewport) -> f64) -> Action {
    Action::new(id, label, move |editor| {
        let pointer = editor.tools.pointer;
        let Some(tab) = editor.active_tab_mut() else { return };
        let viewport = &mut tab.view.viewport;
        viewport.zoom_at(
            pointer.map_or(viewport.size / 2.0, |pointer| viewport.to_screen(pointer.position)),
            get_zoom(viewport),
        );
    })
}

/// Creates the action that activates the tab `offset` positions to the right, wrapping around.
fn create_tab_switch(id: ActionId, label: &'static str, offset: isize) -> Action {
    Action::new_with_id(id, label, move |editor, map_id| {
        let views = editor.tabs.views();
        let index = views.iter().position(|view| view.id() == map_id).unwrap_or(0);
        show_tab(editor, views[(index as isize + offset).rem_euclid(views.len() as isize) as usize].id());
    })
}

/// Creates the action that shows the panel `panel_id`, or closes it if it is visible.
pub(super) fn create_panel_toggle(id: ActionId, label: &'static str, panel_id: PanelId) -> Action {
    Action::new(id, label, move |editor| toggle_panel(editor, panel_id))
        .checked_if(move |editor| is_panel_visible(editor, panel_id))
}

fn create_scale_step(id: ActionId, label: &'static str, step: f32) -> Action {
    Action::new_global(id, label, move |editor| editor.settings.scale = (editor.settings.scale + step).clamp(0.75, 3.0))
}

pub(super) fn create_menu() -> Menu {
    let groups = vec![
        vec![
            create_zoom(ActionId::ZoomIn, "Zoom In", Viewport::get_larger_zoom)
                .with_keys("Ctrl+Equals Ctrl+Plus")
                .with_icon("zoom-in"),
            create_zoom(ActionId::ZoomOut, "Zoom Out", Viewport::get_smaller_zoom)
                .with_keys("Ctrl+Minus")
                .with_icon("zoom-out"),
            create_zoom(ActionId::ActualSize, "Actual Size", |_| 1.0).with_keys("Ctrl+0"),
            Action::new_on_tab(ActionId::FitMap, "Fit Map", fit_map).with_keys("Ctrl+Slash").with_icon("maximize"),
        ],
        vec![
            toggle_setting!(Grid, "Grid", grid).with_keys("Ctrl+G").with_icon("grid-3x3"),
            toggle_setting!(DimOtherLayers, "Dim Other Layers", dim_others).with_keys("H").with_icon("layers"),
            toggle_setting!(Labels, "Labels and Links", labels).with_icon("tag"),
            toggle_setting!(AnimateTiles, "Animate Tiles", animate).with_icon("film"),
            toggle_setting!(PreviewParallax, "Preview Parallax", parallax).with_icon("gallery-horizontal-end"),
            toggle_setting!(Collision, "Collision", collision)
                .with_keys("F3")
                .with_icon("brick-wall")
                .with_scope(Scope::Play),
            toggle_setting!(CameraFrame, "Camera Frame", camera_frame).with_keys("K").with_icon("video"),
            toggle_setting!(JumpGuide, "Jump Guide", jump_guide).with_keys("J").with_icon("rainbow"),
        ],
        vec![
            toggle_setting!(Panels, "Panels", panels).with_keys("Tab"),
            create_panel_toggle(ActionId::Minimap, "Minimap", PanelId::Minimap),
            Action::new(ActionId::ObjectList, "Object List", |editor| show_panel(editor, PanelId::Objects))
                .with_icon("list"),
            Action::new(ActionId::History, "History", |editor| show_panel(editor, PanelId::History))
                .with_icon("history"),
            Action::new(ActionId::ProjectFiles, "Project Files", |editor| show_panel(editor, PanelId::Files))
                .with_icon("folder"),
            Action::new_global(ActionId::ResetLayout, "Reset Layout", reset_layout).with_icon("layout-dashboard"),
            create_tab_switch(ActionId::NextTab, "Next Tab", 1).with_keys("Ctrl+Tab"),
            create_tab_switch(ActionId::PreviousTab, "Previous Tab", -1).with_keys("Ctrl+Shift+Tab"),
        ],
        vec![
            toggle_setting!(LightTheme, "Light Theme", light).with_icon("sun"),
            create_scale_step(ActionId::LargerInterface, "Larger Interface", 0.25),
            create_scale_step(ActionId::SmallerInterface, "Smaller Interface", -0.25),
        ],
    ];
    Menu { name: "View", groups }
}

pub(super) fn create_help_menu() -> Menu {
    let actions = vec![
        Action::new_global(ActionId::CommandPalette, "Command Palette…", |editor| {
            editor.panels.toggle_window(WindowKind::CommandPalette)
        })
        .with_keys("Ctrl+Shift+P")
        .with_icon("command"),
        Action::new_global(ActionId::Shortcuts, "Shortcuts", |editor| {
            editor.panels.toggle_window(WindowKind::Shortcuts)
        })
        .with_keys("F1")
        .with_icon("keyboard"),
    ];
    Menu { name: "Help", groups: vec![actions] }
}
