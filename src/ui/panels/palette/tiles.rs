//! The tile palette.

use std::sync::Arc;

use egui::{Color32, ComboBox, Stroke, StrokeKind, Ui};
use rustc_hash::FxHashSet;

use super::cell_types::show_cell_type_palette;
use super::tileset_tabs::show_tileset_tabs;
use crate::editor::Editor;
use crate::editor::commands::auto_layers::get_cell_slot;
use crate::editor::commands::palette::create_palette_stamp;
use crate::editor::commands::tile_search::{get_tile_title, search_tiles};
use crate::editor::control::gestures::choose_stamp;
use crate::editor::document::DocumentId;
use crate::editor::ids::ActionId;
use crate::editor::tab::{TabMut, TabRef};
use crate::map::{TilesetSlot, slot_of};
use crate::ui::render::textures::Textures;
use crate::ui::theme::{ACCENT_COLOR, ROW_HEIGHT};
use crate::ui::widgets::actions::{show_action_button, show_action_icon};
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::rows::reserve_icon_space;
use crate::ui::widgets::text::show_search_field;
use crate::ui::widgets::tile_sheet::{SheetOptions, TileSheet, ZoomRequest};

const ZOOM_STEP: f32 = std::f32::consts::SQRT_2;

/// Selects the tileset that the palette and the tileset editor show.
pub fn show_tileset_picker(ui: &mut Ui, tab: &mut TabMut) {
    let tilesets = &tab.map().tilesets;
    let Some(last_index) = tilesets.len().checked_sub(1) else { return };
    let mut index = tab.view.tool_options.tileset_index.min(last_index);
    let combo = ComboBox::from_id_salt("tileset").width(ui.available_width()).truncate();
    combo
        .show_index(ui, &mut index, tilesets.len(), |index| tilesets[index].tileset.name.as_str())
        .accessible_name("Tileset shown");
    tab.view.tool_options.tileset_index = index;
}

/// The search text, and its cached results.
#[derive(Default)]
pub struct TilePalette {
    search: String,
    /// The matching tile ids of each tileset of the map. It is empty without a search.
    matches: Vec<Arc<[u32]>>,
    /// The map, its version and the search text for which `matches` was computed.
    cache_key: Option<(DocumentId, u64, String)>,
}

impl TilePalette {
    /// Updates `matches`. After a change of the search, shows a tileset that has a match.
    fn refresh_matches(&mut self, tab: &mut TabMut) {
        let cache_key = Some((tab.view.id(), tab.as_ref().version(), self.search.clone()));
        let is_painting =
            tab.as_ref().store.has_pending_transaction() && self.matches.len() == tab.map().tilesets.len();
        if self.cache_key == cache_key || is_painting {
            return;
        }
        let is_new_search = self.cache_key.as_ref().is_none_or(|(.., search)| *search != self.search);
        self.cache_key = cache_key;
        self.matches.clear();
        for TilesetSlot { tileset, .. } in tab.map().tilesets.iter().filter(|_| !self.search.trim().is_empty()) {
            self.matches.push(search_tiles(tileset, &tab.as_ref().assets().art(tileset).ids, &self.search).into());
        }
        let shown_index = &mut tab.view.tool_options.tileset_index;
        if is_new_search && !self.has_match(*shown_index) {
            *shown_index = self.matches.iter().position(|ids| !ids.is_empty()).unwrap_or(*shown_index);
        }
    }

    fn has_match(&self, slot_index: usize) -> bool {
        self.matches.get(slot_index).is_none_or(|ids| !ids.is_empty())
    }

    /// Shows the search field and the zoom buttons.
    fn show_search_row(&mut self, ui: &mut Ui) -> Option<ZoomRequest> {
        let mut request = None;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            reserve_icon_space(ui, 3, |ui| show_search_field(ui, &mut self.search, "Search tiles"))
                .on_hover_text("By id, class, property, image name or tileset name.");
            for (icon, label, button_request) in [
                ("zoom-out", "Smaller tiles", ZoomRequest::Multiply(ZOOM_STEP.recip())),
                ("zoom-in", "Larger tiles", ZoomRequest::Multiply(ZOOM_STEP)),
                ("move-horizontal", "Fit the tileset's width", ZoomRequest::FitWidth),
            ] {
                if show_icon_button(ui, icon, label).clicked() {
                    request = Some(button_request);
                }
            }
        });
        request
    }

    /// Returns the id of the stamp's first tile if that is in the shown tileset, and clears a search that hides it.
    fn reveal_stamp(&mut self, tab: TabRef) -> Option<u32> {
        let gid = tab.view.tool_options.stamp.get_first_gid()?;
        let slot_index =
            slot_of(&tab.map().tilesets, gid).filter(|&index| index == tab.view.tool_options.tileset_index)?;
        let id = gid.number() - tab.map().tilesets[slot_index].first_gid;
        if self.matches.get(slot_index).is_some_and(|ids| !ids.contains(&id)) {
            self.search.clear();
            self.matches.clear();
        }
        Some(id)
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, textures: &mut Textures) {
        if let Some(slot) = editor.active_tab().and_then(get_cell_slot).cloned() {
            show_cell_type_palette(ui, editor, textures, &slot);
            return;
        }
        if editor.active_tab().is_none_or(|tab| tab.map().tilesets.is_empty()) {
            ui.weak("This map has no tileset yet.");
            for id in [ActionId::NewTileset, ActionId::AddTilesetFile, ActionId::SetUpTerrain] {
                show_action_button(ui, editor, id);
            }
            return;
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            ui.spacing_mut().interact_size.y = ROW_HEIGHT - 4.0;
            reserve_icon_space(ui, 3, |ui| editor.active_tab_mut().map(|mut tab| show_tileset_picker(ui, &mut tab)));
            for id in [ActionId::SolidTiles, ActionId::EditTileset, ActionId::NewTileset] {
                show_action_icon(ui, editor, id);
            }
        });
        let zoom_request = self.show_search_row(ui);
        let reveals_stamp = std::mem::take(&mut editor.panels_mut().reveals_stamp);
        let Some(mut tab) = editor.active_tab_mut() else { return };
        let revealed_id = if reveals_stamp { self.reveal_stamp(tab.as_ref()) } else { None };
        self.refresh_matches(&mut tab);
        let slot_indices: Vec<_> = (0..tab.map().tilesets.len()).filter(|&index| self.has_match(index)).collect();
        if tab.map().tilesets.len() > 1 {
            show_tileset_tabs(ui, &mut tab, textures, &slot_indices);
        }
        let filtered_ids = self.matches.get(tab.view.tool_options.tileset_index).cloned();
        if filtered_ids.as_ref().is_some_and(|ids| ids.is_empty()) {
            ui.weak("No tile matches the search.");
            return;
        }
        let options = SheetOptions { min_cell_width: 16.0, filtered_ids, zoom_request, revealed_id };
        show_palette_sheet(ui, editor, textures, options);
    }
}

fn show_palette_sheet(ui: &mut Ui, editor: &mut Editor, textures: &mut Textures, mut options: SheetOptions) {
    let Some(tab) = editor.active_tab() else { return };
    let Some(TilesetSlot { first_gid, tileset, .. }) = tab.palette_tileset().cloned() else {
        return;
    };
    if tileset.missing {
        ui.weak("This tileset's file is missing.");
    }
    let stamp_gids: FxHashSet<u32> =
        tab.view.tool_options.stamp.grid.tiles().take(10_000).map(|(_, gid)| gid.number()).collect();
    let art = tab.assets().art(&tileset);
    // A search that matches the whole tileset keeps the layout of its sheet.
    options.filtered_ids.take_if(|ids| ids.len() == art.ids.len());
    TileSheet::show_with_options(ui, textures, &tileset, art, options, |ui, sheet| {
        for (_, rect) in sheet.iter_visible_tiles(ui).filter(|(id, _)| stamp_gids.contains(&(first_gid + id))) {
            ui.painter().rect(
                rect,
                0,
                ACCENT_COLOR.gamma_multiply(0.25),
                Stroke::new(1.5, ACCENT_COLOR),
                StrokeKind::Inside,
            );
        }
        if let Some((id, rect)) = sheet.get_hovered_tile() {
            ui.painter().rect_stroke(rect, 0, Stroke::new(1.0, Color32::WHITE), StrokeKind::Inside);
            let title = tileset.tiles.get(id).map(get_tile_title).unwrap_or_default();
            sheet.response.clone().on_hover_text_at_pointer(format!("{id} {title}"));
        }
        let Some(selected_cells) = sheet.get_dragged_block(ui) else { return };
        let Some(mut tab) = editor.active_tab_mut() else { return };
        let stamp = create_palette_stamp(&mut tab, first_gid, selected_cells, |cell| sheet.get_tile_id(cell));
        choose_stamp(editor, stamp);
        editor.panels_mut().reveals_stamp = false;
    });
}
