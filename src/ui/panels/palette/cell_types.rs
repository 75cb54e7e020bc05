//! The palette of an auto-layer's cell types.

use egui::{Popup, ScrollArea, Ui};

use crate::Keyword;
use crate::auto_layer::{CellBehavior, CellType, list_cell_types};
use crate::editor::Editor;
use crate::editor::commands::auto_layers::{
    add_and_choose_cell_type, choose_cell_type, edit_cell_type, find_rule_path, get_cell_layer, get_chosen_cell_type,
};
use crate::editor::control::gestures::choose_stamp;
use crate::editor::document::EditKind;
use crate::editor::ids::ActionId;
use crate::editor::tab::TabMut;
use crate::map::TilesetSlot;
use crate::ui::render::meshes::paint_tile;
use crate::ui::render::textures::Textures;
use crate::ui::widgets::actions::show_action_button;
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::fields::{edit_keyword, edit_text_row, edit_value_row};
use crate::ui::widgets::rows::{show_heading, show_image_row};

fn show_cell_type_fields(ui: &mut Ui, tab: &mut TabMut, id: u32, mut cell_type: CellType) {
    if edit_text_row(ui, "Cell name", &mut cell_type.name)
        | edit_value_row(ui, "In the game", &mut cell_type.behavior, edit_keyword)
    {
        edit_cell_type(tab, id, &cell_type);
    }
}

/// Shows the cell types of `slot`, which is the current layer's.
pub fn show_cell_type_palette(ui: &mut Ui, editor: &mut Editor, textures: &mut Textures, slot: &TilesetSlot) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let Some(mut tab) = editor.active_tab_mut() else { return };
        show_heading(ui, "Cell types", |ui| {
            Popup::menu(&show_icon_button(ui, "plus", "Add a cell type")).show(|ui| {
                for (behavior, label) in CellBehavior::WORDS {
                    if ui.button(*label).clicked() {
                        add_and_choose_cell_type(&mut tab, EditKind::EditTileset, *behavior);
                    }
                }
            });
        });
        let art = tab.as_ref().assets().art(&slot.tileset);
        let chosen_type = get_chosen_cell_type(tab.as_ref());
        let mut new_stamp = None;
        for (id, cell_type) in list_cell_types(&slot.tileset) {
            let is_chosen = chosen_type.as_ref().is_some_and(|(chosen_id, _)| *chosen_id == id);
            let (response, image_rect) = show_image_row(ui, is_chosen, &cell_type.name);
            paint_tile(ui, textures, &art, id, image_rect.shrink(1.0));
            if response.clicked() {
                choose_cell_type(&mut tab, id);
                new_stamp = Some(tab.view.tool_options.stamp.clone());
            }
        }
        ui.separator();
        if let Some((id, cell_type)) = chosen_type {
            show_cell_type_fields(ui, &mut tab, id, cell_type);
            ui.separator();
        }
        let has_loaded_rules = tab.as_ref().store.get_rules(tab.view.id()).is_ok();
        if let Some(layer) = get_cell_layer(tab.as_ref())
            && has_loaded_rules
            && find_rule_path(tab.as_ref(), &layer.name).is_none()
        {
            let text =
                format!("No rules read a layer named “{}”. Rename it, or choose it in the rules' options.", layer.name);
            ui.colored_label(ui.visuals().warn_fg_color, text);
        }
        for id in [ActionId::EditRules, ActionId::SetUpTerrain] {
            show_action_button(ui, editor, id);
        }
        if let Some(stamp) = new_stamp {
            choose_stamp(editor, stamp);
        }
    });
}
