//! The layout of the bars and panels around the canvas.

use egui::{Atom, Button, Frame, IdSalt, Margin, Panel, Ui, Vec2};

use crate::Keyword;
use crate::editor::Editor;
use crate::editor::control::docking::{is_panel_visible, toggle_panel};
use crate::editor::panel_id::{DockSide, PanelId};
use crate::editor::panels::WindowKind;
use crate::ui::App;
use crate::ui::panels::registry::describe_panel;
use crate::ui::panels::script_editor::show_script_editor;
use crate::ui::panels::timeline::show_timeline;
use crate::ui::shell::banners::show_banners;
use crate::ui::shell::dock::{DropZones, show_panel_drag};
use crate::ui::shell::menu_bar::show_menu_bar;
use crate::ui::shell::status_bar::show_status_bar;
use crate::ui::shell::toolbar::show_toolbar;
use crate::ui::widgets::buttons::format_icon_label;

fn show_bar(ui: &mut Ui, panel: Panel, vertical_margin: i8, add_contents: impl FnOnce(&mut Ui)) {
    let frame = Frame::side_top_panel(ui.style()).inner_margin(Margin::symmetric(8, vertical_margin));
    panel.frame(frame).resizable(false).show(ui, add_contents);
}

impl App {
    pub(in crate::ui) fn show_panels(&mut self, ui: &mut Ui) {
        let editor = &mut self.editor;
        show_bar(ui, Panel::top("menu"), 4, |ui| show_menu_bar(ui, editor));
        show_bar(ui, Panel::bottom("status"), 2, |ui| show_status_bar(ui, editor));
        if editor.active_tab().is_none() || editor.panels().is_open(WindowKind::StartPage) {
            return;
        }
        if editor.settings().panels && editor.world().is_shown {
            self.world_panel.show(ui, editor);
        }
        let had_focus_request = editor.panels().focuses_name;
        if had_focus_request {
            editor.settings_mut().panel_layout.select_tab(PanelId::Inspector);
        }
        let mut zones = DropZones::default();
        self.show_strips(ui, &[DockSide::Left, DockSide::Right], &mut zones);
        show_bar(ui, Panel::top("tools"), 4, |ui| show_toolbar(ui, &mut self.editor));
        show_banners(ui, &mut self.editor);
        self.show_strips(ui, &[DockSide::Bottom], &mut zones);

        let editor = &mut self.editor;
        // A request that a panel made in this frame stays for the next, in which the inspector is in front.
        editor.panels_mut().focuses_name &= !had_focus_request;
        if editor.play().is_some() {
            show_bar(ui, Panel::bottom("timeline"), 4, |ui| show_timeline(ui, editor));
        }
        show_script_editor(ui, editor);
        show_panel_drag(ui, editor, zones);
    }
}

/// Shows the submenu that opens and closes each panel.
pub fn show_panel_menu(ui: &mut Ui, editor: &mut Editor) {
    ui.menu_button((Atom::custom(IdSalt::new("icon"), Vec2::splat(16.0)), "Show Panel"), |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for &(id, _) in PanelId::WORDS {
            let description = describe_panel(id);
            let label = format_icon_label(description.icon, description.title);
            let button = Button::selectable(is_panel_visible(editor, id), label);
            if ui.add(button).accessible_name(description.title).clicked() {
                toggle_panel(editor, id);
            }
        }
    });
}
