//! The window that lists the keyboard shortcuts.

use egui::{ScrollArea, Ui};

use crate::editor::actions::MENUS;
use crate::player::Controls;
use crate::ui::shell::keyboard::format_shortcut;
use crate::ui::widgets::rows::show_section;

pub fn show_shortcuts(ui: &mut Ui, controls: &Controls) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.label("Middle-drag or Space-drag pans. The wheel scrolls, and with Ctrl it zooms.");
        ui.label(format!("In the game: {}.", controls.format_all_hints()));
        for menu in MENUS.iter() {
            show_section(ui, menu.name, |_| {});
            for action in menu.groups.iter().flatten().filter(|action| !action.keys.is_empty()) {
                egui::Sides::new().show(
                    ui,
                    |ui| ui.label(action.label),
                    |ui| ui.weak(format_shortcut(ui.ctx(), action)),
                );
            }
        }
    });
}
