//! The thumbnails that switch the palette between a map's tilesets.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Rect, ScrollArea, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use crate::editor::tab::TabMut;
use crate::geometry::{IRect, IVec2};
use crate::map::Tileset;
use crate::project::{TilePixels, TilesetArt};
use crate::ui::render::meshes::paint_tile;
use crate::ui::render::textures::Textures;
use crate::ui::theme::{ACCENT_COLOR, get_backdrop_color};
use crate::ui::widgets::map_tiles::{create_window_sink, fit_tile};
use crate::ui::widgets::update_stored_value;

const TAB_SIZE: f32 = 30.0;
const TAB_SPACING: f32 = 2.0;
/// More rows of tabs than this scroll. The partial row shows that there are more.
const MAX_ROW_COUNT: f32 = 2.4;
/// The width that a tab needs to show its tileset's name.
const NAMED_TAB_WIDTH: f32 = 130.0;
/// The largest number of tiles along each side of a thumbnail.
const THUMBNAIL_TILE_COUNT: i32 = 6;

/// Paints the top left corner of a sheet, or the first tile of a collection.
fn paint_thumbnail(ui: &Ui, textures: &mut Textures, tileset: &Tileset, art: &TilesetArt, rect: Rect) {
    ui.painter().rect_filled(rect, 2, get_backdrop_color(ui));
    if let Some(picture) = &art.sheet {
        let side_length = tileset.tile_size.max_element().saturating_mul(THUMBNAIL_TILE_COUNT);
        let area = IRect::new(IVec2::ZERO, picture.size.min(IVec2::splat(side_length)));
        let transform = fit_tile(TilePixels { picture, area }, rect).unit_transform();
        create_window_sink(ui, textures).picture(picture, area, transform);
    } else if let Some(&id) = art.ids.first() {
        paint_tile(ui, textures, art, id, rect);
    }
}

/// Shows a tab for each tileset at `slot_indices`, with its name if the width allows.
pub fn show_tileset_tabs(ui: &mut Ui, tab: &mut TabMut, textures: &mut Textures, slot_indices: &[usize]) {
    let shown_index = tab.view.tool_options.tileset_index;
    // The shown tab is scrolled into view when it changes or the tabs wrap differently.
    let layout_key = (tab.view.id(), shown_index, ui.available_width(), slot_indices.len());
    let has_changed = update_stored_value(ui, ui.scope_id().with("shown tileset"), layout_key);
    let has_names = (ui.available_width() / NAMED_TAB_WIDTH).floor() * MAX_ROW_COUNT.floor()
        >= slot_indices.len() as f32
        && ui.available_width() >= 2.0 * NAMED_TAB_WIDTH;
    let mut clicked_index = None;
    let show_tabs = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing = Vec2::splat(TAB_SPACING);
        for &index in slot_indices {
            let tileset = &tab.map().tilesets[index].tileset;
            let is_shown = index == shown_index;
            let width = if has_names { NAMED_TAB_WIDTH - TAB_SPACING } else { TAB_SIZE };
            let (rect, response) = ui.allocate_exact_size(vec2(width, TAB_SIZE), Sense::CLICK);
            let label = || format!("Tileset {}", tileset.name);
            response.widget_info(|| WidgetInfo::selected(egui::Role::Tab, true, is_shown, label()));
            if ui.is_rect_visible(rect) {
                let visuals = ui.style().interact_selectable(&response, is_shown);
                let stroke = if is_shown { Stroke::new(1.5, ACCENT_COLOR) } else { Stroke::NONE };
                ui.painter().rect(rect, 4, visuals.weak_bg_fill, stroke, StrokeKind::Inside);
                let image_rect = Rect::from_min_size(rect.min, Vec2::splat(TAB_SIZE)).shrink(3.0);
                paint_thumbnail(ui, textures, tileset, &tab.as_ref().assets().art(tileset), image_rect);
                if has_names {
                    let font = egui::TextStyle::Button.resolve(ui.style());
                    let mut job = LayoutJob::simple_singleline(tileset.name.to_string(), font, visuals.text_color());
                    job.wrap = TextWrapping::truncate_at_width(width - TAB_SIZE - 6.0);
                    let galley = ui.painter().layout_job(job);
                    let position = rect.left_center() + vec2(TAB_SIZE + 2.0, -galley.size().y / 2.0);
                    ui.painter().galley(position, galley, visuals.text_color());
                }
            }
            if is_shown && has_changed {
                response.scroll_to_me(None);
            }
            if response.on_hover_text(tileset.name.as_str()).clicked() {
                clicked_index = Some(index);
            }
        }
    };
    let max_height = MAX_ROW_COUNT * (TAB_SIZE + TAB_SPACING);
    let area = ScrollArea::vertical().id_salt("tileset tabs").auto_shrink([false, true]).max_height(max_height);
    area.show(ui, |ui| ui.horizontal_wrapped(show_tabs));
    tab.view.tool_options.tileset_index = clicked_index.unwrap_or(shown_index);
}
