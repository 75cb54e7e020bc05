//! The menu bar, with the play button.

use egui::{Align, Button, Color32, Layout, RichText, ScrollArea, Ui, Vec2};

use crate::editor::Editor;
use crate::editor::actions::{Action, MENUS, get_action, run_action};
use crate::editor::ids::ActionId;
use crate::editor::workflows::open_file::open_file;
use crate::project::files;
use crate::ui::shell::keyboard::format_shortcut;
use crate::ui::shell::layout::show_panel_menu;
use crate::ui::shell::tab_bar::show_tab_bar;
use crate::ui::theme::{ERROR_COLOR, SUCCESS_COLOR};
use crate::ui::widgets::actions::show_menu_item;
use crate::ui::widgets::buttons::format_icon_label;

pub fn show_menu_bar(ui: &mut Ui, editor: &mut Editor) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 5.0;
        let max_height = ui.ctx().content_rect().height() - 60.0;
        for menu in MENUS.iter() {
            ui.menu_button(menu.name, |ui| {
                ScrollArea::vertical().max_height(max_height).min_scrolled_height(max_height).show(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 1.0;
                    for (index, group) in menu.groups.iter().enumerate() {
                        if index > 0 {
                            ui.separator();
                        }
                        show_group(ui, editor, group);
                        if group.iter().any(|action| action.id == ActionId::Open) {
                            show_recent_menu(ui, editor);
                        }
                    }
                })
            });
        }
        ui.separator();
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            show_play_button(ui, editor);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ScrollArea::horizontal()
                    .scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden)
                    .show(ui, |ui| show_tab_bar(ui, editor))
            });
        });
    });
}

/// Shows the items of `group`, those of the number keys in a submenu.
fn show_group(ui: &mut Ui, editor: &mut Editor, group: &[Action]) {
    let mut show_items = |ui: &mut Ui| {
        for action in group {
            show_menu_item(ui, editor, action);
            if action.id == ActionId::Panels {
                show_panel_menu(ui, editor);
            }
        }
    };
    if group.iter().any(|action| matches!(action.id, ActionId::ChooseStamp(_))) {
        ui.menu_button((egui::Atom::custom(egui::IdSalt::new("icon"), Vec2::splat(16.0)), "Number Keys"), show_items);
    } else {
        show_items(ui);
    }
}

fn show_recent_menu(ui: &mut Ui, editor: &mut Editor) {
    ui.add_enabled_ui(!editor.settings().recent.is_empty(), |ui| {
        ui.menu_button((egui::Atom::custom(egui::IdSalt::new("icon"), Vec2::splat(16.0)), "Open Recent"), |ui| {
            for path in editor.settings().recent.clone() {
                if ui.button(files::name(&path)).on_hover_text(files::display_path(&path)).clicked() {
                    open_file(editor, &path);
                }
            }
        })
    });
}

fn show_play_button(ui: &mut Ui, editor: &mut Editor) {
    let (id, fill) =
        if editor.play().is_some() { (ActionId::Stop, ERROR_COLOR) } else { (ActionId::Play, SUCCESS_COLOR) };
    let action = get_action(id);
    if !action.is_enabled(editor) {
        return;
    }
    let label = action.label;
    let text =
        RichText::new(format!("  {}   {}  ", format_icon_label(action.icon, label), format_shortcut(ui.ctx(), action)))
            .color(Color32::WHITE)
            .strong();
    if ui.add(Button::new(text).fill(fill.gamma_multiply(0.85))).accessible_name(format!("{label} the level")).clicked()
    {
        run_action(editor, action.id);
    }
}
