//! The menu, the pause button and the touch buttons of `playtile play`.

use egui::{Align2, Area, Button, Color32, Context, FontId, Frame, Id, Painter, RichText, Sense, Stroke, Ui};

use crate::engine;
use crate::player::{Command, Menu, TouchButton};
use crate::ui::render::surface::to_vec2;
use crate::ui::widgets::buttons::{get_icon_glyph, show_square_button};

const MENU_WIDTH: f32 = 230.0;
const MENU_ITEM_HEIGHT: f32 = 32.0;
const PAUSE_BUTTON_SIDE: f32 = 36.0;

fn show_menu_items(ui: &mut Ui, title: &str, menu: &Menu) -> Option<Command> {
    ui.label(RichText::new(title).size(15.0));
    ui.label(RichText::new(&menu.heading).size(24.0).color(Color32::WHITE));
    ui.spacing_mut().item_spacing.y = 6.0;
    ui.add_space(4.0);
    let mut clicked_command = None;
    for (index, command) in menu.commands.iter().enumerate() {
        let label = RichText::new(command.get_label()).size(15.0).color(Color32::WHITE);
        // The items take no keyboard focus, because the session moves the selection.
        let button = Button::new(label).selected(index == menu.selected_index).sense(Sense::CLICK);
        if ui.add_sized([MENU_WIDTH, MENU_ITEM_HEIGHT], button).clicked() {
            clicked_command = Some(*command);
        }
    }
    clicked_command
}

/// Shows `menu` below the game's `title`, and returns the command that was clicked.
pub fn show_menu(context: &Context, title: &str, menu: &Menu) -> Option<Command> {
    let area = Area::new(Id::unique("game menu")).anchor(Align2::CENTER_CENTER, [0.0, 0.0]);
    let response = area.show(context, |ui| {
        let contents = Frame::popup(ui.style()).inner_margin(16).show(ui, |ui| {
            ui.set_width(MENU_WIDTH);
            ui.vertical_centered(|ui| show_menu_items(ui, title, menu)).inner
        });
        contents.inner
    });
    response.inner
}

/// Returns [`Command::Pause`] if the button was clicked.
pub fn show_pause_button(context: &Context) -> Option<Command> {
    let area = Area::new(Id::unique("pause button")).anchor(Align2::RIGHT_TOP, [-10.0, 10.0]);
    let response = area.show(context, |ui| {
        let frame = Frame::new().fill(Color32::from_black_alpha(185)).corner_radius(5);
        frame.show(ui, |ui| show_square_button(ui, "pause", "Pause", false, PAUSE_BUTTON_SIDE)).inner
    });
    response.inner.on_hover_text("Pause (F6)").clicked().then_some(Command::Pause)
}

pub fn paint_touch_button(painter: &Painter, button: &TouchButton) {
    let center = painter.clip_rect().min + to_vec2(button.center);
    let fill = if button.is_held { Color32::from_white_alpha(100) } else { Color32::from_black_alpha(100) };
    painter.circle(center, button.radius as f32, fill, Stroke::new(2.0, Color32::from_white_alpha(136)));
    // The window's font has no arrows.
    let label = match button.button {
        engine::Button::Left => get_icon_glyph("arrow-left"),
        engine::Button::Right => get_icon_glyph("arrow-right"),
        engine::Button::Up => get_icon_glyph("arrow-up"),
        engine::Button::Down => get_icon_glyph("arrow-down"),
        _ => button.label.into(),
    };
    painter.text(center, Align2::CENTER_CENTER, label, FontId::proportional(15.0), Color32::WHITE);
}
