//! Tiles of a map, drawn into rectangles of the window.

use egui::{Pos2, Rect, Ui};

use crate::geometry;
use crate::geometry::{DVec2, IRect};
use crate::map::{Gid, Map};
use crate::project::{AssetCache, TilePixels};
use crate::ui::render::meshes::MeshSink;
use crate::ui::render::surface::{Surface, to_dvec2};
use crate::ui::render::textures::Textures;

/// Creates a sink whose plane is the window, in points.
pub fn create_window_sink<'a>(ui: &'a Ui, textures: &'a mut Textures) -> MeshSink<'a> {
    let pixels_per_point = f64::from(ui.pixels_per_point());
    MeshSink::new(ui.painter(), textures, Surface::new(Pos2::ZERO, DVec2::ZERO, pixels_per_point, pixels_per_point))
}

/// Returns the largest rectangle in the middle of `rect` that has the proportions of `pixels`.
pub fn fit_tile(pixels: TilePixels, rect: Rect) -> geometry::Rect {
    let size = pixels.area.size().as_dvec2();
    let fitted_size = size * (to_dvec2(rect.size()) / size).min_element();
    geometry::Rect::new(to_dvec2(rect.center().to_vec2()) - fitted_size / 2.0, fitted_size)
}

/// Divides the largest possible part of `rect`, around its centre, into a square for each of `cells`. Returns the
/// function that maps a cell to its square.
pub fn fit_cells(rect: Rect, cells: IRect) -> impl Fn(geometry::IVec2) -> Rect {
    let cell_count = cells.size().max(geometry::IVec2::ONE);
    let cell_count = egui::vec2(cell_count.x as f32, cell_count.y as f32);
    let side_length = (rect.size() / cell_count).min_elem();
    let side_length = if side_length > 2.0 { side_length.floor() } else { side_length };
    let origin = (rect.center() - cell_count * side_length / 2.0).round();
    move |cell| {
        let offset = egui::vec2((cell.x - cells.min.x) as f32, (cell.y - cells.min.y) as f32);
        Rect::from_min_size(origin + offset * side_length, egui::Vec2::splat(side_length))
    }
}

/// Paints the tiles of one map.
pub struct TilePainter<'a> {
    pub textures: &'a mut Textures,
    pub assets: &'a AssetCache,
    pub map: &'a Map,
}

impl TilePainter<'_> {
    /// Paints the tile `gid`, with its flips, fitted into `rect`.
    pub fn paint_tile(&mut self, ui: &Ui, gid: Gid, rect: Rect) {
        let Some(tile) = self.map.tile(gid) else { return };
        let art = self.assets.art(tile.tileset);
        let Some(pixels) = art.pixels(tile.id) else { return };
        let transform = tile.in_frame(pixels.area.size().as_dvec2(), fit_tile(pixels, rect), &self.map.projection());
        create_window_sink(ui, self.textures).picture(pixels.picture, pixels.area, transform);
    }
}
