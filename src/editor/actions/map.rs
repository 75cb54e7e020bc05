//! The Map menu.

use super::{Action, Menu};
use crate::editor::commands::extent::{cover_with_rooms, crop_map};
use crate::editor::control::docking::show_panel;
use crate::editor::document::EditKind;
use crate::editor::edit::cells::get_bounds;
use crate::editor::edit::resize::get_content_bounds;
use crate::editor::ids::ActionId;
use crate::editor::panel_id::PanelId;
use crate::editor::panels::WindowKind;
use crate::editor::workflows::resize::ask_resize_map;

pub(super) fn create_menu() -> Menu {
    let groups = vec![
        vec![
            Action::new(ActionId::MapProperties, "Map Properties", |editor| show_panel(editor, PanelId::Map))
                .with_icon("map"),
            Action::new(ActionId::GameSettings, "Game Settings…", |editor| {
                editor.panels.toggle_window(WindowKind::GameSettings)
            })
            .with_icon("settings-2"),
            Action::new(ActionId::Sounds, "Sounds and Music…", |editor| {
                editor.panels.toggle_window(WindowKind::Sounds)
            })
            .with_icon("music"),
        ],
        vec![
            Action::new(ActionId::ResizeMap, "Resize Map…", ask_resize_map).with_icon("scaling"),
            Action::new_on_tab(ActionId::CropToSelection, "Crop to Selection", |tab| {
                crop_map(tab, EditKind::CropMap, get_bounds(tab.view.selection.blocks()))
            })
            .with_icon("crop")
            .enabled_if_tab(|tab| tab.view.selection.has_cells()),
            Action::new_on_tab(ActionId::CropToContent, "Crop to Content", |tab| {
                crop_map(tab, EditKind::CropMap, get_content_bounds(tab.map()))
            }),
        ],
        super::automapping::create_group(),
        vec![
            Action::new_on_tab(ActionId::CoverWithRooms, "Cover with Rooms", cover_with_rooms).with_icon("layout-grid"),
        ],
    ];
    Menu { name: "Map", groups }
}
