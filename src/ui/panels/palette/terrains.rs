//! The terrain palette.

use egui::{Align2, Button, FontId, Label, Rect, RichText, Ui, Vec2, vec2};

use crate::editor::Editor;
use crate::editor::control::gestures::choose_tool;
use crate::editor::edit::terrain::TerrainChoice;
use crate::editor::edit::wang_sets::MAX_COLOR_COUNT;
use crate::editor::ids::{ActionId, ToolId};
use crate::ui::render::meshes::paint_tile;
use crate::ui::render::textures::Textures;
use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::actions::show_action_button;
use crate::ui::widgets::buttons::get_icon_glyph;

pub fn show_terrain_palette(ui: &mut Ui, editor: &mut Editor, textures: &mut Textures) {
    let Some(tab) = editor.active_tab_mut() else { return };
    let mut clicked_terrain = None;
    for slot in &tab.map().tilesets {
        let art = tab.as_ref().assets().art(&slot.tileset);
        for (index, set) in slot.tileset.terrain_sets().iter().enumerate() {
            ui.add(Label::new(RichText::new(&*set.name).weak()).truncate());
            for color in (1..=set.colors.len().min(MAX_COLOR_COUNT) as u8).chain([0]) {
                let choice = TerrainChoice { first_gid: slot.first_gid, set_index: index, color };
                let terrain = usize::from(color).checked_sub(1).map(|index| &set.colors[index]);
                let name = terrain.map_or("Eraser".into(), |terrain| {
                    if terrain.name.is_empty() { format!("Terrain {color}") } else { terrain.name.to_string() }
                });
                let button = Button::selectable(
                    tab.view.tool_options.fills_terrain && tab.view.tool_options.terrain == Some(choice),
                    (egui::Atom::custom(egui::IdSalt::new("tile"), Vec2::splat(26.0)), name, egui::Atom::grow()),
                );
                let response = ui.add(button.truncate().min_size(vec2(ui.available_width(), 32.0)));
                let rect = Rect::from_center_size(response.rect.left_center() + vec2(19.0, 0.0), Vec2::splat(26.0));
                let best_matching_tile = set
                    .tiles
                    .iter()
                    .max_by_key(|tile| tile.id.0.iter().filter(|tile_color| **tile_color == color).count())
                    .map(|tile| tile.tile);
                match terrain.and_then(|terrain| u32::try_from(terrain.tile).ok().or(best_matching_tile)) {
                    Some(id) => paint_tile(ui, textures, &art, id, rect),
                    None => {
                        ui.painter().text(
                            rect.center(),
                            Align2::CENTER_CENTER,
                            get_icon_glyph(if color == 0 { "eraser" } else { "mountain" }),
                            FontId::proportional(16.0),
                            ui.visuals().text_color(),
                        );
                    }
                }
                if response.clicked() {
                    clicked_terrain = Some(choice);
                }
            }
        }
    }
    if ui.min_rect().height() < ROW_HEIGHT {
        ui.weak("No tileset of this map has terrains yet. The tileset editor's Terrain page marks them.");
    }
    if clicked_terrain.is_some() {
        tab.view.tool_options.terrain = clicked_terrain;
        tab.view.tool_options.fills_terrain = true;
        if !editor.tools().tool().accepts_stamp_and_terrain() {
            choose_tool(editor, ToolId::Terrain);
        }
    }
    show_action_button(ui, editor, ActionId::EditTileset);
}
