//! The page shown while no map is open: starter projects and recent maps.

use egui::{Rect, RichText, ScrollArea, Sense, Ui, UiBuilder, Vec2, vec2};

use crate::editor::Editor;
use crate::editor::ids::ActionId;
use crate::editor::workflows::new_project::ask_new_project;
use crate::editor::workflows::open_file::open_file;
use crate::project::files;
use crate::project::starter::{STARTERS, Starter};
use crate::ui::render::thumbnails::Thumbnails;
use crate::ui::widgets::actions::show_action_button;
use crate::ui::widgets::buttons::format_icon_label;
use crate::ui::widgets::rows::{show_list_row, show_section};

const CARD_SIZE: Vec2 = vec2(220.0, 132.0);

pub fn show_start_page(ui: &mut Ui, editor: &mut Editor, thumbnails: &mut Thumbnails) {
    ui.painter().rect_filled(ui.max_rect(), 0, ui.visuals().panel_fill);
    if editor.active_tab().is_none() && editor.tasks().running().iter().any(|task| task.kind.get_label().is_some()) {
        ui.centered_and_justified(|ui| ui.weak("Opening…"));
        return;
    }
    let page = Rect::from_center_size(
        ui.max_rect().center(),
        vec2(3.0 * CARD_SIZE.x + 32.0, ui.max_rect().height().min(620.0) - 20.0),
    );
    ui.scope_builder(UiBuilder::new().max_rect(page), |ui| {
        ScrollArea::vertical().show(ui, |ui| {
            ui.label(RichText::new("Playtile").size(30.0).strong());
            ui.weak("Open a Tiled map, or drop one here. F5 plays it.");
            ui.add_space(8.0);
            ui.horizontal(|ui| {
                for id in [ActionId::Open, ActionId::NewMap, ActionId::NewProject] {
                    show_action_button(ui, editor, id);
                }
            });
            ui.add_space(12.0);
            ui.horizontal_top(|ui| {
                ui.spacing_mut().item_spacing.x = 16.0;
                for starter in STARTERS.iter() {
                    ui.vertical(|ui| show_starter_card(ui, editor, thumbnails, starter));
                }
            });
            if editor.settings().recent.is_empty() {
                return;
            }
            ui.add_space(8.0);
            show_section(ui, "Recent", |_| {});
            for path in editor.settings().recent.clone() {
                if show_list_row(ui, false, format_icon_label("map", &files::display_path(&path))).clicked() {
                    open_file(editor, &path);
                }
            }
        })
    });
}

fn show_starter_card(ui: &mut Ui, editor: &mut Editor, thumbnails: &mut Thumbnails, starter: &Starter) {
    ui.set_width(CARD_SIZE.x);
    let first_map = starter.first_map();
    let (rect, thumbnail) = ui.allocate_exact_size(CARD_SIZE, Sense::CLICK);
    thumbnails.paint(ui, editor, &first_map, rect);
    ui.strong(starter.title);
    ui.allocate_ui(vec2(CARD_SIZE.x, 34.0), |ui| {
        ui.set_min_height(34.0);
        ui.weak(starter.about)
    });
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 6.0;
        if ui.button("Start a Project…").accessible_name(format!("Start from {}", starter.title)).clicked() {
            ask_new_project(editor, starter.name);
        }
        if ui.button("Try It").accessible_name(format!("Try {}", starter.title)).clicked() || thumbnail.clicked() {
            open_file(editor, &first_map);
        }
    });
}
