//! The outputs of the selected rule, and the tileset that they are picked from.

use egui::{Color32, ScrollArea, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo};

use super::RuleView;
use super::pattern::GRID_SIZE;
use super::pictures::{paint_icon, paint_output};
use crate::auto_layer::{Output, PatternRule, find_same_slot, import_tile};
use crate::geometry::{IRect, IVec2};
use crate::map::{CELLS_CLASS, Gid, Map, TilesetSlot};
use crate::ui::theme::ACCENT_COLOR;
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::fields::{edit_number, edit_option};
use crate::ui::widgets::rows::{reserve_icon_space, show_labelled_row};
use crate::ui::widgets::tile_sheet::TileSheet;

const CARD_SIZE: f32 = 38.0;
/// The most outputs that one pick adds.
const MAX_PICKED_OUTPUTS: usize = 64;
const WEIGHT_RANGE: [f64; 2] = [0.01, 1000.0];

impl RuleView<'_> {
    /// Shows the frame of the output at `index`, which a click selects, and returns the rectangle for its picture.
    fn show_output_card(&mut self, ui: &mut Ui, index: usize, label: &str, is_selected: bool) -> egui::Rect {
        let (rect, response) = ui.allocate_exact_size(Vec2::splat(CARD_SIZE), Sense::CLICK);
        response.widget_info(|| WidgetInfo::selected(egui::Role::Button, true, is_selected, label));
        let stroke = if is_selected { Stroke::new(2.0, ACCENT_COLOR) } else { Stroke::NONE };
        ui.painter().rect(rect, 4, ui.style().interact(&response).weak_bg_fill, stroke, StrokeKind::Inside);
        if response.on_hover_text(label).clicked() {
            self.selection.output_index = index;
        }
        rect.shrink(3.0)
    }

    pub(super) fn show_outputs(&mut self, ui: &mut Ui, rule: &PatternRule) {
        let selected_index = self.selection.output_index.min(rule.outputs.len());
        ScrollArea::vertical()
            .id_salt("outputs")
            .min_scrolled_height(GRID_SIZE)
            .max_height(GRID_SIZE)
            .auto_shrink(false)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing = Vec2::splat(3.0);
                for (index, output) in rule.outputs.iter().enumerate() {
                    ui.horizontal(|ui| {
                        let rect =
                            self.show_output_card(ui, index, &format!("Result {}", index + 1), index == selected_index);
                        paint_output(ui, &mut self.create_painter(), output, rect);
                        let label = format!("Weight {}", index + 1);
                        let edit = |ui: &mut Ui| {
                            ui.name_inputs(&label, |ui| edit_number(ui, output.weight, Some(WEIGHT_RANGE)))
                        };
                        let field = ui.scope(|ui| reserve_icon_space(ui, 1, edit));
                        field.response.on_hover_text("The weight of this result among the others.");
                        if let Some(weight) = field.inner {
                            self.edit_selected_rule(|rule| rule.outputs[index].weight = weight);
                        }
                        if show_icon_button(ui, "x", &format!("Remove result {}", index + 1)).clicked() {
                            self.edit_selected_rule(|rule| _ = rule.outputs.remove(index));
                        }
                    });
                }
                ui.horizontal(|ui| {
                    let is_selected = selected_index == rule.outputs.len();
                    let rect = self.show_output_card(ui, rule.outputs.len(), "Add a random alternative", is_selected);
                    paint_icon(ui, "plus", rect, ui.visuals().text_color());
                    if is_selected {
                        ui.add(
                            egui::Label::new(egui::RichText::new("Pick a tile or drag a stamp").small().weak()).wrap(),
                        );
                    }
                });
            });
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.add_enabled_ui(selected_index < rule.outputs.len(), |ui| {
                for (direction, shift) in
                    [("left", IVec2::NEG_X), ("up", IVec2::NEG_Y), ("down", IVec2::Y), ("right", IVec2::X)]
                {
                    if show_icon_button(ui, &format!("arrow-{direction}"), &format!("Move the result {direction}"))
                        .clicked()
                    {
                        self.edit_selected_rule(|rule| rule.outputs[selected_index].translate(shift));
                    }
                }
            });
            if show_icon_button(ui, "eraser", "Result: no tile").clicked() {
                self.edit_selected_rule(|rule| rule.set_output(selected_index, Output::from_gid(Gid::EMPTY)));
            }
        });
    }

    /// Returns the index of the level's tileset that has the first tile of `rule`, or else of its first with art.
    fn find_default_tileset(&self, rule: &PatternRule) -> Option<usize> {
        let (level, base) = (self.tab.map(), &self.auto_layer.base);
        let gid = rule.outputs.first().and_then(|output| output.tiles.values().max());
        let rule_slot =
            gid.and_then(|gid| crate::map::slot_of(&base.tilesets, *gid)).map(|index| &base.tilesets[index]);
        let slot =
            rule_slot.and_then(|slot| find_same_slot(level, slot, &base.directory)).or(self.tab.palette_tileset());
        let has_art = |slot: &TilesetSlot| slot.tileset.class != CELLS_CLASS;
        let preferred_index = level
            .tilesets
            .iter()
            .position(|other| has_art(other) && slot.is_some_and(|slot| slot.first_gid == other.first_gid));
        preferred_index.or_else(|| level.tilesets.iter().position(has_art))
    }

    pub(super) fn show_tile_picker(&mut self, ui: &mut Ui, rule: &PatternRule) {
        let level = self.tab.map();
        let chosen_index = self.selection.tileset_index.filter(|index| *index < level.tilesets.len());
        let Some(slot_index) = chosen_index.or_else(|| self.find_default_tileset(rule)) else {
            ui.weak("Add a tileset to the map to pick results from.");
            return;
        };
        let options = level.tilesets.iter().map(|slot| slot.tileset.name.as_str()).enumerate();
        let help = "Click a tile or drag over a stamp. With Shift, each tile becomes a random alternative.";
        if let Some(index) = show_labelled_row(ui, "Pick from", help, |ui| edit_option(ui, slot_index, options)) {
            self.selection.tileset_index = Some(index);
        }
        let slot = &level.tilesets[slot_index];
        let base = &self.auto_layer.base;
        let first_gid = find_same_slot(base, slot, &level.directory).map(|slot| slot.first_gid);
        let used_gids =
            Vec::from_iter(rule.outputs.iter().flat_map(|output| output.tiles.values()).map(|gid| gid.number()));
        let mut picked_tiles = Vec::new();
        TileSheet::show(ui, self.textures, &slot.tileset, self.tab.assets().art(&slot.tileset), 16.0, |ui, sheet| {
            for (_, rect) in sheet
                .iter_visible_tiles(ui)
                .filter(|(id, _)| first_gid.is_some_and(|first_gid| used_gids.contains(&(first_gid + id))))
            {
                ui.painter().rect_stroke(rect, 0, Stroke::new(2.0, ACCENT_COLOR), StrokeKind::Inside);
            }
            let id = sheet.response.id.with("block");
            if let Some(block) = sheet.get_dragged_block(ui) {
                ui.data_mut(|data| data.insert_temp(id, block));
                ui.painter().rect_stroke(
                    sheet.get_block_rect(block),
                    0,
                    Stroke::new(1.5, Color32::WHITE),
                    StrokeKind::Inside,
                );
            }
            if (sheet.response.clicked() || sheet.response.drag_stopped())
                && let Some(block) = ui.data_mut(|data| data.remove_temp::<IRect>(id))
            {
                picked_tiles.extend(
                    block.cells().filter_map(|cell| Some((cell, Gid(slot.first_gid + sheet.get_tile_id(cell)?)))),
                );
            }
        });
        if !picked_tiles.is_empty() {
            // With this slot alone, an id beyond the first GID of a later tileset still denotes one of its tiles.
            let source = Map { tilesets: vec![slot.clone()], directory: level.directory.clone(), ..Map::default() };
            self.set_picked_tiles(&source, picked_tiles, ui.input(|input| input.modifiers.shift));
        }
    }

    /// Makes `tiles` of `source` the selected output as a stamp, or with `adds_alternatives` one new output each.
    fn set_picked_tiles(&mut self, source: &Map, mut tiles: Vec<(IVec2, Gid)>, adds_alternatives: bool) {
        for (_, gid) in &mut tiles {
            *gid = import_tile(&mut self.auto_layer.base, source, *gid);
        }
        let output_index = self.selection.output_index;
        self.edit_selected_rule(|rule| {
            if adds_alternatives {
                rule.outputs.extend(tiles.iter().take(MAX_PICKED_OUTPUTS).map(|(_, gid)| Output::from_gid(*gid)));
            } else {
                rule.set_output(output_index, Output::from_stamp(tiles));
            }
        });
    }
}
