//! The pattern grid and the options of the selected rule.

use egui::{Rect, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo};

use super::RuleView;
use super::pictures::{get_square, paint_condition, paint_pattern};
use crate::auto_layer::{Condition, PatternRule, find_same_slot, import_tile, list_cell_types};
use crate::editor::commands::auto_layers::get_chosen_cell_type;
use crate::geometry::IVec2;
use crate::map::{Gid, Name};
use crate::ui::theme::{ACCENT_COLOR, ROW_HEIGHT};
use crate::ui::widgets::buttons::{show_icon_button, show_square_button};
use crate::ui::widgets::fields::{edit_number, edit_option, edit_pair};
use crate::ui::widgets::map_tiles::fit_cells;
use crate::ui::widgets::rows::{reserve_icon_space, show_labelled_row};

pub(super) const GRID_SIZE: f32 = 135.0;
/// The distances from the centre of the grid to its edge that can be chosen.
const GRID_RADII: [i32; 4] = [1, 2, 3, 4];
const MAX_MODULO: f64 = 1000.0;
const GRID_HELP: &str = "Click: must, must not, ignore. Shift+click: also this type. Right-click: ignore.";

impl RuleView<'_> {
    /// Returns the tiles that conditions can name, each with its label.
    pub(super) fn list_pattern_tiles(&self) -> Vec<(Gid, Name)> {
        let Some(slot) = self.auto_layer.cell_slot() else {
            return self.auto_layer.list_pattern_tiles().into_iter().map(|gid| (gid, "This tile".into())).collect();
        };
        // The level's copy of the tileset has the latest edits.
        let tileset = &find_same_slot(self.tab.map(), slot, &self.auto_layer.base.directory).unwrap_or(slot).tileset;
        list_cell_types(tileset).into_iter().map(|(id, cell_type)| (Gid(slot.first_gid + id), cell_type.name)).collect()
    }

    /// Returns the tile that clicks in the pattern use: the chosen one, or else the cell type of the brush.
    pub(super) fn get_pattern_tile(&self) -> Option<Gid> {
        self.selection.pattern_tile.unwrap_or_else(|| {
            let brush_type = self.auto_layer.cell_slot().zip(get_chosen_cell_type(self.tab));
            let brush_gid = brush_type.map(|(slot, (id, _))| Gid(slot.first_gid + id));
            brush_gid.or_else(|| Some(self.list_pattern_tiles().first()?.0))
        })
    }

    pub(super) fn show_pattern_tiles(&mut self, ui: &mut Ui) {
        let tiles = self.list_pattern_tiles().into_iter().map(|(gid, name)| (Some(gid), name));
        let chosen_tile = self.get_pattern_tile();
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = Vec2::splat(2.0);
            let mut chosen_name = Name::default();
            for (tile, name) in tiles.chain([(None, "Any type".into())]) {
                let (rect, response) = ui.allocate_exact_size(Vec2::splat(ROW_HEIGHT + 2.0), Sense::CLICK);
                let label = format!("Match {name}");
                response.widget_info(|| WidgetInfo::selected(egui::Role::Button, true, tile == chosen_tile, &label));
                paint_condition(ui, &mut self.create_painter(), &Condition::must(tile), rect.shrink(4.0));
                if tile == chosen_tile {
                    ui.painter().rect_stroke(rect, 4, Stroke::new(2.0, ACCENT_COLOR), StrokeKind::Inside);
                    chosen_name = name.clone();
                }
                if response.on_hover_text(&*name).clicked() {
                    self.selection.pattern_tile = Some(tile);
                }
            }
            if self.auto_layer.cell_slot().is_none()
                && show_icon_button(ui, "pipette", "Match the tile of the brush").clicked()
                && let Some(gid) = self.tab.view.tool_options.stamp.get_first_gid()
            {
                let level = self.tab.map();
                let gid = import_tile(&mut self.edit_rules().base, level, Gid(gid.number()));
                self.selection.pattern_tile = Some(Some(gid));
            }
            ui.add_space(4.0);
            ui.weak(&*chosen_name);
        });
    }

    pub(super) fn show_pattern(&mut self, ui: &mut Ui, rule: &PatternRule) {
        let min_radius = rule.get_pattern_reach().max(1);
        let radius = self.selection.grid_radius.max(min_radius);
        ui.vertical(|ui| {
            ui.set_width(GRID_SIZE);
            let (_, rect) = ui.allocate_space(Vec2::splat(GRID_SIZE));
            paint_pattern(ui, &mut self.create_painter(), rule, radius, rect);
            self.handle_pattern_clicks(ui, radius, rect);
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 1.0;
                ui.spacing_mut().button_padding.x = 4.0;
                for other_radius in GRID_RADII {
                    let label = egui::RichText::new(format!("{0}×{0}", 2 * other_radius + 1)).small();
                    let button = egui::Button::selectable(other_radius == radius, label);
                    if ui.add_enabled(other_radius >= min_radius, button).clicked() {
                        self.selection.grid_radius = other_radius;
                    }
                }
            });
        });
    }

    fn handle_pattern_clicks(&mut self, ui: &Ui, radius: i32, rect: Rect) {
        let get_cell_rect = fit_cells(rect, get_square(radius));
        let tile = self.get_pattern_tile();
        for cell in get_square(radius).cells() {
            let id = egui::Id::unique("pattern cell").with(cell);
            let response = ui.interact(get_cell_rect(cell), id, Sense::CLICK).on_hover_text(GRID_HELP);
            response
                .widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, format!("Cell {}, {}", cell.x, cell.y)));
            if response.hovered() {
                ui.painter().rect_stroke(response.rect, 2, Stroke::new(1.5, ACCENT_COLOR), StrokeKind::Inside);
            }
            if response.secondary_clicked() {
                self.edit_selected_rule(|rule| _ = rule.pattern.remove(&cell));
            } else if response.clicked() {
                match tile.filter(|_| ui.input(|input| input.modifiers.shift)) {
                    Some(tile) => self.edit_selected_rule(|rule| rule.toggle_condition_tile(cell, tile)),
                    None => self.edit_selected_rule(|rule| rule.cycle_condition(cell, tile)),
                }
            }
        }
    }

    pub(super) fn show_rule_options(&mut self, ui: &mut Ui, rule: &PatternRule) {
        ui.separator();
        show_labelled_row(ui, "Chance, %", "How often a match is used. Otherwise lower rules apply.", |ui| {
            if let Some(percent) =
                reserve_icon_space(ui, 2, |ui| edit_number(ui, rule.chance * 100.0, Some([0.0, 100.0])))
            {
                self.edit_selected_rule(|rule| rule.chance = percent / 100.0);
            }
            let show_toggle = |ui: &mut Ui, icon, label, is_set| {
                show_square_button(ui, icon, label, is_set, ROW_HEIGHT).on_hover_text(label).clicked()
            };
            if show_toggle(ui, "move-horizontal", "Also mirrored left to right", rule.mirrors_x) {
                self.edit_selected_rule(|rule| rule.mirrors_x ^= true);
            }
            if show_toggle(ui, "move-vertical", "Also mirrored top to bottom", rule.mirrors_y) {
                self.edit_selected_rule(|rule| rule.mirrors_y ^= true);
            }
        });
        let show_pair_row = |ui: &mut Ui, label, help, value: IVec2, minimum| {
            let edited =
                show_labelled_row(ui, label, help, |ui| edit_pair(ui, value.as_dvec2(), Some([minimum, MAX_MODULO])));
            edited.map(|edited| edited.round().as_ivec2()).filter(|edited| *edited != value)
        };
        if let Some(modulo) = show_pair_row(ui, "Modulo", "Applies only to every Nth column and row.", rule.modulo, 1.0)
        {
            self.edit_selected_rule(|rule| rule.modulo = modulo);
        }
        if rule.modulo != IVec2::ONE
            && let Some(offset) = show_pair_row(ui, "Offset", "The first such column and row.", rule.offset, 0.0)
        {
            self.edit_selected_rule(|rule| rule.offset = offset.min(rule.modulo - 1));
        }
        let names = self.auto_layer.output_layers.iter().map(|layer| layer.name.as_str());
        let options = names.chain(["New layer on top"]).enumerate();
        let help = "Tiles on a higher layer are drawn over the others, instead of replacing them.";
        if let Some(mut layer_index) =
            show_labelled_row(ui, "Draws on", help, |ui| edit_option(ui, rule.layer_index, options))
        {
            if layer_index == self.auto_layer.output_layers.len() {
                layer_index = self.edit_rules().add_output_layer(false);
            }
            self.edit_selected_rule(|rule| rule.layer_index = layer_index);
        }
    }
}
