//! The editor for Wang sets, and for the terrains at each tile's corners and edges.

use egui::{Color32, Id, Pos2, Rect, Stroke, StrokeKind, Ui, vec2};
use rustc_hash::FxHashMap;

use crate::editor::edit::terrain::TerrainChoice;
use crate::editor::edit::terrain::lattice::SLOT_OFFSETS;
use crate::editor::edit::terrain::wang_index::list_wang_slots;
use crate::editor::edit::wang_sets::{
    DEFAULT_COLORS, MAX_COLOR_COUNT, add_wang_color, add_wang_set, get_wang_sets_mut, remove_wang_color, set_wang_slots,
};
use crate::ui::render::surface::to_vec2;
use crate::ui::theme::{ROW_HEIGHT, to_color32};
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::fields::{edit_color, edit_keyword, edit_text, edit_text_row, edit_value_row};
use crate::ui::widgets::focus::{request_field_focus, show_focus_target};
use crate::ui::widgets::rows::{reserve_icon_space, show_heading, show_list_row, show_section};
use crate::ui::widgets::tile_sheet::TileSheet;
use crate::ui::windows::tileset_editor::TilesetEditContext;

use crate::map::{WangId, WangKind, WangSet};

/// The selection and drag state of the terrain page.
#[derive(Default)]
pub struct TerrainEditor {
    /// The index of the selected Wang set.
    set_index: usize,
    /// The zero-based index of the selected terrain. Wang ids store this plus 1.
    color_index: usize,
    /// The window position at which the current drag began.
    drag_start: Option<Pos2>,
}

/// On each axis, `area` must contain the centre of `patch`, or only intersect it if `area` is the narrower.
fn is_patch_selected(patch: Rect, area: Rect) -> bool {
    [(patch.x_range(), area.x_range()), (patch.y_range(), area.y_range())].into_iter().all(|(patch, area)| {
        if area.span() < patch.span() { patch.intersects(area) } else { area.contains(patch.center()) }
    })
}

impl TerrainEditor {
    pub fn show_sets(&mut self, ui: &mut Ui, target: &mut TilesetEditContext) {
        let mut sets = target.tileset.terrain_sets();
        let original_sets = sets.clone();
        show_heading(ui, "Terrain sets", |ui| {
            if show_icon_button(ui, "plus", "New terrain set").clicked() {
                self.set_index = sets.len();
                self.color_index = 0;
                request_field_focus(ui, Id::unique(("terrain set name", self.set_index)));
                add_wang_set(&mut sets);
            }
            if self.set_index < original_sets.len()
                && show_icon_button(ui, "trash-2", "Delete this terrain set").clicked()
            {
                sets.remove(self.set_index);
            }
        });
        self.set_index = self.set_index.min(sets.len().saturating_sub(1));
        for (index, set) in sets.iter().enumerate() {
            if show_list_row(ui, index == self.set_index, &*set.name).clicked() {
                self.set_index = index;
            }
        }
        match sets.get_mut(self.set_index) {
            Some(set) => self.show_colors(ui, set),
            None => {
                ui.weak("A terrain set lets the terrain brush choose tiles by itself. Add one with +.");
            }
        }
        if sets == original_sets {
            return;
        }
        let first_gid = target.tab.map().tilesets[target.tab.view.tool_options.tileset_index].first_gid;
        target.tab.view.tool_options.terrain =
            Some(TerrainChoice { first_gid, set_index: self.set_index, color: self.color_index as u8 + 1 });
        target.edit_tileset(|tileset| *get_wang_sets_mut(tileset) = sets);
    }

    fn show_colors(&mut self, ui: &mut Ui, set: &mut WangSet) {
        show_focus_target(ui, Id::unique(("terrain set name", self.set_index)), |ui| {
            edit_text_row(ui, "Set's name", &mut set.name)
        });
        edit_value_row(ui, "Matches by", set.kind.get_or_insert_default(), edit_keyword);
        show_section(ui, "Terrains", |ui| {
            if set.colors.len() < MAX_COLOR_COUNT && show_icon_button(ui, "plus", "New terrain").clicked() {
                self.color_index = set.colors.len();
                add_wang_color(set);
                request_field_focus(ui, Id::unique(("terrain name", self.color_index)));
            }
        });
        let mut removed_index = None;
        for (index, terrain) in set.colors.iter_mut().enumerate() {
            ui.push_id(index, |ui| {
                ui.horizontal(|ui| {
                    ui.name_inputs(format!("Terrain {}", index + 1), |ui| {
                        if ui.radio(index == self.color_index, "").clicked() {
                            self.color_index = index;
                        }
                        terrain.color = ui
                            .allocate_ui(vec2(30.0, ROW_HEIGHT), |ui| {
                                edit_color(ui, terrain.color.unwrap_or(DEFAULT_COLORS[0]))
                            })
                            .inner
                            .or(terrain.color);
                        let edited = show_focus_target(ui, Id::unique(("terrain name", index)), |ui| {
                            reserve_icon_space(ui, 1, |ui| edit_text(ui, &terrain.name))
                        });
                        if let Some(name) = edited {
                            terrain.name = name;
                        }
                        if show_icon_button(ui, "x", &format!("Remove {}", terrain.name)).clicked() {
                            removed_index = Some(index);
                        }
                    })
                })
            });
        }
        if let Some(index) = removed_index {
            remove_wang_color(set, index);
        }
        self.color_index = self.color_index.min(set.colors.len().saturating_sub(1));
        ui.weak(
            "Click a corner or edge that has the chosen terrain, or drag a box over many. The right button clears.",
        );
    }

    pub fn handle_marking(&mut self, ui: &Ui, sheet: &TileSheet, target: &mut TilesetEditContext) {
        let Some(set) = target.tileset.terrain_sets().into_iter().nth(self.set_index) else { return };
        let slots = list_wang_slots(&set);
        let patch_fraction = if set.kind == Some(WangKind::Corner) { 0.5 } else { 1.0 / 3.0 };
        let get_patch_rect = |tile: Rect, slot: usize| {
            Rect::from_center_size(
                tile.center() + to_vec2(SLOT_OFFSETS[slot].as_dvec2()) * tile.size() * (1.0 - patch_fraction) / 2.0,
                tile.size() * patch_fraction,
            )
        };
        let ids: FxHashMap<u32, WangId> = set.tiles.iter().rev().map(|tile| (tile.tile, tile.id)).collect();
        for (id, rect) in sheet.iter_visible_tiles(ui) {
            ui.painter().rect_stroke(rect, 0, Stroke::new(1.0, Color32::from_black_alpha(70)), StrokeKind::Middle);
            for &slot in &slots {
                let Some(terrain) = ids.get(&id).and_then(|id| set.colors.get(usize::from(id.0[slot]).checked_sub(1)?))
                else {
                    continue;
                };
                ui.painter().rect_filled(
                    get_patch_rect(rect, slot).shrink(1.0),
                    2,
                    to_color32(terrain.color.unwrap_or(DEFAULT_COLORS[0]).faded(0.5)),
                );
            }
        }
        let Some(pos) = sheet.response.interact_pointer_pos().or(sheet.response.hover_pos()) else { return };
        self.drag_start = sheet
            .response
            .interact_pointer_pos()
            .map(|pos| self.drag_start.or(ui.input(|input| input.pointer.press_origin())).unwrap_or(pos));
        let area = Rect::from_two_pos(self.drag_start.unwrap_or(pos), pos);
        let patches = sheet
            .iter_visible_tiles(ui)
            .flat_map(|(tile, rect)| slots.iter().map(move |&slot| (tile, slot, get_patch_rect(rect, slot))));
        let selected_patches: Vec<_> = patches.filter(|(.., rect)| is_patch_selected(*rect, area)).collect();
        for (.., rect) in selected_patches.iter() {
            ui.painter().rect_stroke(*rect, 2, Stroke::new(1.5, Color32::WHITE), StrokeKind::Inside);
        }
        if self.drag_start.take_if(|_| ui.input(|input| input.pointer.any_released())).is_none() {
            return;
        }
        let should_clear = set.colors.is_empty() || ui.input(|input| input.pointer.secondary_released());
        let color = if should_clear { 0 } else { self.color_index as u8 + 1 };
        let tile_slots = selected_patches.into_iter().map(|(tile_id, slot, _)| (tile_id, slot));
        target
            .edit_tileset(|tileset| set_wang_slots(&mut get_wang_sets_mut(tileset)[self.set_index], tile_slots, color));
    }
}
