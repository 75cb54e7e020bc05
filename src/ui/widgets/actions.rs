//! Buttons and menu items that run editor actions.

use egui::{Align2, Button, FontId, Response, Ui, Vec2, vec2};

use crate::editor::Editor;
use crate::editor::actions::{Action, get_action, run_action};
use crate::editor::ids::ActionId;
use crate::ui::shell::keyboard::format_shortcut;
use crate::ui::theme::ACCENT_COLOR;
use crate::ui::widgets::buttons::{format_icon_label, get_icon_glyph, show_square_button};

const ICON_BUTTON_SIZE: f32 = 26.0;

/// Shows an icon button that runs the action `id`.
pub fn show_action_icon(ui: &mut Ui, editor: &mut Editor, id: ActionId) {
    let action = get_action(id);
    let side_length = ICON_BUTTON_SIZE.min(ui.spacing().interact_size.y + 4.0);
    let response = ui
        .add_enabled_ui(action.is_enabled(editor), |ui| {
            show_square_button(ui, action.icon, action.label, action.is_checked(editor) == Some(true), side_length)
        })
        .inner;
    if add_action_tooltip(response, action).clicked() {
        run_action(editor, action.id);
    }
}

fn add_action_tooltip(response: Response, action: &Action) -> Response {
    let tooltip = |ui: &mut Ui| {
        ui.horizontal(|ui| {
            ui.label(action.label);
            ui.weak(format_shortcut(ui.ctx(), action));
        });
    };
    response.on_hover_ui(tooltip).on_disabled_hover_ui(tooltip)
}

/// Shows a button with the icon and label of the action `id`.
pub fn show_action_button(ui: &mut Ui, editor: &mut Editor, id: ActionId) {
    let action = get_action(id);
    let button = Button::new(format_icon_label(action.icon, action.label))
        .selected(action.is_checked(editor) == Some(true))
        .truncate();
    if add_action_tooltip(ui.add_enabled(action.is_enabled(editor), button).accessible_name(action.label), action)
        .clicked()
    {
        run_action(editor, action.id);
    }
}

/// Shows `action` as a menu item with its shortcut.
pub fn show_menu_item(ui: &mut Ui, editor: &mut Editor, action: &Action) {
    let is_checked = action.is_checked(editor) == Some(true);
    let button = Button::new((egui::Atom::custom(egui::IdSalt::new("icon"), Vec2::splat(16.0)), action.label))
        .shortcut_text(format_shortcut(ui.ctx(), action));
    let response = ui.add_enabled(action.is_enabled(editor), button).accessible_name(action.label);
    let color = if is_checked {
        ACCENT_COLOR
    } else if response.enabled() {
        ui.visuals().text_color()
    } else {
        ui.visuals().weak_text_color()
    };
    ui.painter().text(
        response.rect.left_center() + vec2(10.0, 0.0),
        Align2::CENTER_CENTER,
        get_icon_glyph(if is_checked { "check" } else { action.icon }),
        FontId::proportional(14.0),
        color,
    );
    if response.clicked() {
        run_action(editor, action.id);
    }
}

pub fn show_menu_items(ui: &mut Ui, editor: &mut Editor, ids: &[ActionId]) {
    for &id in ids {
        show_menu_item(ui, editor, get_action(id));
    }
}
