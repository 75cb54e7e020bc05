//! A tileset as a clickable grid, used by the palette and the tileset editor.

use std::sync::Arc;

use egui::{Pos2, Rect, Response, ScrollArea, Sense, Ui, Vec2, WidgetInfo};

use crate::geometry::{IRect, IVec2, ivec2};
use crate::map::Tileset;
use crate::project::TilesetArt;
use crate::ui::render::surface::{to_dvec2, to_vec2};
use crate::ui::render::textures::Textures;
use crate::ui::theme::{get_backdrop_color, to_color32};
use crate::ui::widgets::map_tiles::{create_window_sink, fit_tile};

/// The side length of a cell for an image collection, in points.
const COLLECTION_CELL_SIZE: f32 = 44.0;
/// The smallest width of a cell at any zoom, which limits the number of visible tiles.
const MIN_CELL_WIDTH: f32 = 3.0;
const MIN_ZOOM: f32 = 0.1;
const MAX_ZOOM: f32 = 8.0;

/// A change of the zoom that does not come from the wheel.
#[derive(Clone, Copy)]
pub enum ZoomRequest {
    Multiply(f32),
    FitWidth,
}

/// What a [`TileSheet`] shows in one frame.
#[derive(Default)]
pub struct SheetOptions {
    /// The smallest width of a tile at a zoom of 1, in points.
    pub min_cell_width: f32,
    /// Lists only these tiles, in rows that fill the width.
    pub filtered_ids: Option<Arc<[u32]>>,
    pub zoom_request: Option<ZoomRequest>,
    /// The tile to scroll to, unless it is visible.
    pub revealed_id: Option<u32>,
}

/// The zoom and scroll position of one tileset.
#[derive(Clone, Copy)]
struct SheetView {
    zoom: f32,
    offset: Vec2,
    /// The size of the whole grid in the previous frame.
    content_size: Vec2,
}

/// The layout and input response of the grid in one frame.
pub struct TileSheet {
    pub response: Response,
    art: Arc<TilesetArt>,
    filtered_ids: Option<Arc<[u32]>>,
    /// The size of a tile in points.
    cell_size: Vec2,
    /// The range of cell coordinates.
    grid: IRect,
}

impl TileSheet {
    /// Shows the tiles in a scroll area that Ctrl+wheel zooms, then calls `add_overlay` to paint and handle input.
    pub fn show(
        ui: &mut Ui,
        textures: &mut Textures,
        tileset: &Tileset,
        art: Arc<TilesetArt>,
        min_cell_width: f32,
        add_overlay: impl FnOnce(&mut Ui, &Self),
    ) {
        let options = SheetOptions { min_cell_width, ..SheetOptions::default() };
        Self::show_with_options(ui, textures, tileset, art, options, add_overlay);
    }

    pub fn show_with_options(
        ui: &mut Ui,
        textures: &mut Textures,
        tileset: &Tileset,
        art: Arc<TilesetArt>,
        SheetOptions { min_cell_width, filtered_ids, zoom_request, revealed_id }: SheetOptions,
        add_overlay: impl FnOnce(&mut Ui, &Self),
    ) {
        let id = ui.scope_id().with((&tileset.name, filtered_ids.is_some()));
        let viewport = ui.available_rect_before_wrap();
        let width = viewport.width() - 2.0;
        let ids = filtered_ids.as_deref().unwrap_or(&art.ids);
        let fixed_column_count = Some(art.layout.x).filter(|&count| count > 0 && filtered_ids.is_none());
        let fitted_width = fixed_column_count.map_or(COLLECTION_CELL_SIZE, |count| width / count as f32);
        let base_width = fitted_width.clamp(min_cell_width, 56.0);

        let default_view = SheetView { zoom: 1.0, offset: Vec2::ZERO, content_size: Vec2::ZERO };
        let view = ui.data(|data| data.get_temp(id.with("view"))).unwrap_or(default_view);
        let pointer_position = ui.ctx().pointer_hover_pos().filter(|_| ui.rect_contains_pointer(viewport));
        let zoom = match zoom_request {
            Some(ZoomRequest::Multiply(factor)) => view.zoom * factor,
            Some(ZoomRequest::FitWidth) => fitted_width / base_width,
            None if pointer_position.is_some() => view.zoom * ui.input(egui::InputState::zoom_delta),
            None => view.zoom,
        }
        .clamp(MIN_ZOOM, MAX_ZOOM);
        let cell_width = (base_width * zoom + 1e-3).floor().max(MIN_CELL_WIDTH);
        let column_count = fixed_column_count.unwrap_or(((width / cell_width) as i32).max(1));
        let tile_size = if art.layout.x == 0 { IVec2::ONE } else { tileset.tile_size };
        let cell_size = to_vec2(tile_size.as_dvec2() / f64::from(tile_size.x)) * cell_width;
        let grid = IRect::new(IVec2::ZERO, ivec2(column_count, ids.len().div_ceil(column_count as usize) as i32));
        let content_size = to_vec2(grid.size().as_dvec2()) * cell_size;

        let mut offset = view.offset;
        if zoom != view.zoom && view.content_size.min_elem() > 0.0 {
            // Keeps the point under the pointer, or else the top left corner, in position.
            let anchor = pointer_position.map_or(Vec2::ZERO, |position| position - viewport.min);
            offset = (offset + anchor) * content_size / view.content_size - anchor;
        }
        if pointer_position.is_some() && ui.input(|input| input.pointer.middle_down()) {
            offset -= ui.input(|input| input.pointer.delta());
        }
        if let Some(index) = revealed_id.and_then(|revealed_id| ids.iter().position(|&id| id == revealed_id)) {
            let cell = ivec2(index as i32 % column_count, index as i32 / column_count);
            let rect = Rect::from_min_size((to_vec2(cell.as_dvec2()) * cell_size).to_pos2(), cell_size);
            if !Rect::from_min_size(offset.to_pos2(), viewport.size()).contains_rect(rect) {
                offset = rect.center().to_vec2() - viewport.size() / 2.0;
            }
        }
        let mut area = ScrollArea::both().id_salt(id).auto_shrink(false);
        if offset != view.offset {
            area = area.scroll_offset(offset.min(content_size - viewport.size()).max(Vec2::ZERO));
        }
        let output = area
            .scroll_source(egui::scroll_area::ScrollSource::SCROLL_BAR | egui::scroll_area::ScrollSource::MOUSE_WHEEL)
            .show(ui, |ui| {
                let (_, response) = ui.allocate_exact_size(content_size, Sense::CLICK | Sense::DRAG);
                response.widget_info(|| {
                    WidgetInfo::labeled(egui::Role::Canvas, true, format!("Tiles of {}", tileset.name))
                });
                let sheet = Self { response, art, filtered_ids, cell_size, grid };
                ui.painter().rect_filled(
                    sheet.response.rect,
                    0,
                    tileset.background.map_or(get_backdrop_color(ui), to_color32),
                );
                let mut sink = create_window_sink(ui, textures);
                for (pixels, rect) in
                    sheet.iter_visible_tiles(ui).filter_map(|(id, rect)| Some((sheet.art.pixels(id)?, rect)))
                {
                    sink.picture(pixels.picture, pixels.area, fit_tile(pixels, rect).unit_transform());
                }
                drop(sink);
                add_overlay(ui, &sheet);
            });
        let view = SheetView { zoom, offset: output.state.clamped_offset(), content_size };
        ui.data_mut(|data| data.insert_temp(id.with("view"), view));
    }

    /// Returns the grid cell nearest to `pos`.
    pub fn get_cell_at(&self, pos: Pos2) -> IVec2 {
        to_dvec2((pos - self.response.rect.min) / self.cell_size)
            .floor()
            .as_ivec2()
            .min(self.grid.max - 1)
            .max(IVec2::ZERO)
    }

    pub fn get_tile_id(&self, cell: IVec2) -> Option<u32> {
        self.filtered_ids.as_deref().unwrap_or(&self.art.ids).get((cell.y * self.grid.max.x + cell.x) as usize).copied()
    }

    pub fn get_cell_rect(&self, cell: IVec2) -> Rect {
        Rect::from_min_size(self.response.rect.min + to_vec2(cell.as_dvec2()) * self.cell_size, self.cell_size)
    }

    pub fn get_block_rect(&self, block: IRect) -> Rect {
        self.get_cell_rect(block.min).union(self.get_cell_rect(block.max - 1))
    }

    /// Returns the cells from the press to the pointer, while the primary button is held on the grid or was just clicked.
    pub fn get_dragged_block(&self, ui: &Ui) -> Option<IRect> {
        let is_active = self.response.is_pointer_button_down_on() && ui.input(|input| input.pointer.primary_down())
            || self.response.clicked();
        let pointer_position = self.response.interact_pointer_pos().filter(|_| is_active)?;
        let press_position = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer_position);
        Some(IRect::spanning(self.get_cell_at(press_position), self.get_cell_at(pointer_position)))
    }

    /// Iterates over the ids and rectangles of the tiles inside the clip rectangle.
    pub fn iter_visible_tiles(&self, ui: &Ui) -> impl Iterator<Item = (u32, Rect)> + use<'_> {
        let cells = IRect::spanning(self.get_cell_at(ui.clip_rect().min), self.get_cell_at(ui.clip_rect().max));
        cells.cells().filter_map(|cell| Some((self.get_tile_id(cell)?, self.get_cell_rect(cell))))
    }

    /// Returns the id and rectangle of the tile under the pointer.
    pub fn get_hovered_tile(&self) -> Option<(u32, Rect)> {
        let cell = self.get_cell_at(self.response.hover_pos()?);
        Some((self.get_tile_id(cell)?, self.get_cell_rect(cell)))
    }
}
