//! The header of a group of panels: its title, tabs, actions and context menu.

use egui::{Align, Button, Id, Label, Layout, Rect, Response, RichText, Sense, Ui, WidgetInfo, vec2};

use super::DropZones;
use crate::editor::Editor;
use crate::editor::control::docking::show_panel;
use crate::editor::ids::ActionId;
use crate::editor::io::session::store_session;
use crate::editor::panel_id::{DockSide, PanelId};
use crate::editor::panel_layout::{DropTarget, PanelGroup};
use crate::ui::panels::registry::describe_panel;
use crate::ui::widgets::actions::{show_action_button, show_menu_items};
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button, show_square_button};

const TAB_SIZE: f32 = 24.0;
/// The width that a tab with its title needs, in points.
const TITLED_TAB_WIDTH: f32 = 96.0;
/// The width that the button of an action needs, in points.
const ACTION_BUTTON_WIDTH: f32 = 120.0;

pub fn show_group_header(ui: &mut Ui, editor: &mut Editor, group: &PanelGroup, side: DockSide, zones: &mut DropZones) {
    let active_id = group.active_panel();
    let description = describe_panel(active_id);
    // Added first, so that the widgets of the header lie above it.
    let handle_rect = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), TAB_SIZE));
    let handle = ui.interact(handle_rect, Id::unique(("panel header", active_id)), Sense::CLICK | Sense::DRAG);
    handle.widget_info(|| WidgetInfo::labeled(egui::Role::TitleBar, true, format!("{} panel", description.title)));
    handle_panel_input(&handle.on_hover_cursor(egui::CursorIcon::Grab), editor, active_id);
    if description.has_heading && group.tabs.len() == 1 {
        return;
    }
    let spare_width = ui.available_width() - TAB_SIZE - group.tabs.len() as f32 * TITLED_TAB_WIDTH;
    let has_titled_tabs = group.tabs.len() > 1 && spare_width >= 0.0;
    let has_inline_actions = spare_width >= description.action_ids.len() as f32 * ACTION_BUTTON_WIDTH;
    let show_actions = |ui: &mut Ui, editor: &mut Editor| {
        for &action_id in description.action_ids {
            show_action_button(ui, editor, action_id);
        }
    };
    let header_layout = Layout::right_to_left(Align::Center);
    ui.allocate_ui_with_layout(handle_rect.size(), header_layout, |ui| {
        if side == DockSide::Bottom && show_icon_button(ui, "x", "Close the drawer").clicked() {
            editor.settings_mut().panel_layout.close_group(active_id);
        }
        if group.tabs.len() > 1 && !has_titled_tabs {
            ui.scope(|ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                let size = (ui.available_width() / group.tabs.len() as f32).min(TAB_SIZE);
                for &id in group.tabs.iter().rev() {
                    let response = show_square_button(ui, describe_panel(id).icon, "", id == active_id, size);
                    handle_tab_input(response, editor, id, zones);
                }
            });
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            if has_titled_tabs {
                for &id in &group.tabs {
                    let tab = describe_panel(id);
                    let response = ui.add(Button::selectable(id == active_id, format_icon_label(tab.icon, tab.title)));
                    handle_tab_input(response, editor, id, zones);
                }
            } else if !description.has_heading {
                ui.add(Label::new(RichText::new(description.title).strong()).truncate());
            }
            if has_inline_actions && !description.action_ids.is_empty() {
                ui.separator();
                show_actions(ui, editor);
            }
        });
    });
    if !has_inline_actions && !description.action_ids.is_empty() {
        ui.horizontal_wrapped(|ui| show_actions(ui, editor));
    }
}

fn handle_tab_input(response: Response, editor: &mut Editor, id: PanelId, zones: &mut DropZones) {
    let title = describe_panel(id).title;
    let response = response.interact(Sense::DRAG).accessible_name(format!("{title} tab")).on_hover_ui(|ui| {
        ui.label(title);
        ui.weak("Drag to move it. Right-click for more.");
    });
    zones.add_tab(id, response.rect);
    if response.clicked() {
        show_panel(editor, id);
    }
    handle_panel_input(&response, editor, id);
}

/// Makes `response` the drag handle of the panel `id`, with its context menu.
fn handle_panel_input(response: &Response, editor: &mut Editor, id: PanelId) {
    response.dnd_set_drag_payload(id);
    response.context_menu(|ui| {
        let layout = &mut editor.settings_mut().panel_layout;
        let previous_layout = layout.clone();
        let has_siblings = layout.get_group(id).tabs.len() > 1;
        if has_siblings && ui.button(format_icon_label("rows-2", "Show Beside the Others")).clicked() {
            layout.move_panel(id, DropTarget::Before(id));
        }
        for (side, icon, label) in [
            (DockSide::Left, "panel-left", "Move to the Left"),
            (DockSide::Right, "panel-right", "Move to the Right"),
            (DockSide::Bottom, "panel-bottom", "Move to the Bottom"),
        ] {
            if ui.button(format_icon_label(icon, label)).clicked() {
                layout.move_panel(id, DropTarget::Edge(side));
            }
        }
        if ui.button(format_icon_label("x", if has_siblings { "Close These Tabs" } else { "Close" })).clicked() {
            layout.close_group(id);
        }
        ui.separator();
        show_menu_items(ui, editor, &[ActionId::ResetLayout]);
        if editor.settings().panel_layout != previous_layout {
            store_session(editor);
        }
    });
}
