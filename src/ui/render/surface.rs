//! The transform between map coordinates and window coordinates.

use egui::{Color32, Mesh, Pos2, Rect, Stroke, Ui, Vec2, vec2};

use crate::geometry;
use crate::geometry::{DVec2, dvec2};

pub fn to_vec2(point: DVec2) -> Vec2 {
    vec2(point.x as f32, point.y as f32)
}

pub fn to_dvec2(vector: Vec2) -> DVec2 {
    dvec2(vector.x.into(), vector.y.into())
}

/// The transform from map coordinates to window coordinates.
#[derive(Clone, Copy)]
pub struct Surface {
    /// The position of the map origin in the window, in screen pixels.
    origin: DVec2,
    /// Screen pixels per map unit.
    pub zoom: f64,
    /// Screen pixels per egui point.
    pub pixels_per_point: f64,
}

impl Surface {
    /// Creates a transform that puts the map point `center` at the centre of `rect`, at `zoom` screen pixels per map
    /// unit. The origin is rounded to a whole pixel, so that panning does not blur.
    pub fn centered(rect: Rect, center: DVec2, zoom: f64, pixels_per_point: f64) -> Self {
        let size = to_dvec2(rect.size()) * pixels_per_point;
        Self::new(rect.min, (size / 2.0 - center * zoom).round(), zoom, pixels_per_point)
    }

    /// Creates a transform whose map origin is `origin` screen pixels from `corner`.
    pub fn new(corner: Pos2, origin: DVec2, zoom: f64, pixels_per_point: f64) -> Self {
        Self { origin: (to_dvec2(corner.to_vec2()) * pixels_per_point).round() + origin, zoom, pixels_per_point }
    }

    /// Creates a transform that fits `area` into `rect`, at up to `max_zoom`. A zoom above 2 is rounded down.
    pub fn fitting(ui: &Ui, rect: Rect, area: geometry::Rect, max_zoom: f64) -> Self {
        let pixels_per_point = f64::from(ui.pixels_per_point());
        let size = to_dvec2(rect.size()) * pixels_per_point;
        let zoom = (size / area.size().max(DVec2::ONE)).min_element().min(max_zoom * pixels_per_point);
        Self::centered(rect, area.center(), if zoom > 2.0 { zoom.floor() } else { zoom }, pixels_per_point)
    }

    /// Returns the transform of a map whose origin is at the map point `offset`.
    pub fn translated(self, offset: DVec2) -> Self {
        Self { origin: self.origin + offset * self.zoom, ..self }
    }

    /// Converts a map point to window coordinates.
    pub fn to_window_position(self, plane: DVec2) -> Pos2 {
        to_vec2(
            ((plane * self.zoom + self.origin) / self.pixels_per_point).clamp(DVec2::splat(-1e6), DVec2::splat(1e6)),
        )
        .to_pos2()
    }

    /// Converts a map point to the nearest pixel boundary. It rounds as the rasterizer does, which avoids seams.
    pub fn to_snapped_position(self, plane: DVec2) -> Pos2 {
        let pixel = (plane * self.zoom + self.origin + 0.500_001 + 4e6).as_ivec2() - 4_000_000;
        to_vec2(pixel.as_dvec2() / self.pixels_per_point).to_pos2()
    }

    /// Converts a map area to a window rectangle on pixel boundaries.
    pub fn to_window_rect(self, area: geometry::Rect) -> Rect {
        Rect::from_min_max(self.to_snapped_position(area.min), self.to_snapped_position(area.max))
    }

    /// Converts a window position to map coordinates.
    pub fn to_map_position(self, pos: Pos2) -> DVec2 {
        (to_dvec2(pos.to_vec2()) * self.pixels_per_point - self.origin) / self.zoom
    }

    /// Converts a window rectangle to map coordinates.
    pub fn to_map_area(self, rect: Rect) -> geometry::Rect {
        geometry::Rect { min: self.to_map_position(rect.min), max: self.to_map_position(rect.max) }
    }

    /// Returns egui points per map unit.
    pub fn points_per_unit(&self) -> f64 {
        self.zoom / self.pixels_per_point
    }

    pub fn create_line_shape(&self, points: &[DVec2], closed: bool, stroke: Stroke) -> egui::Shape {
        let points = points.iter().map(|point| self.to_window_position(*point)).collect();
        if closed { egui::Shape::closed_line(points, stroke) } else { egui::Shape::line(points, stroke) }
    }

    /// Appends the convex polygon `points` to an untextured `mesh`.
    pub fn fill_polygon(&self, mesh: &mut Mesh, points: &[DVec2], color: Color32) {
        let first_index = mesh.vertices.len() as u32;
        for point in points.iter() {
            mesh.colored_vertex(self.to_snapped_position(*point), color);
        }
        for offset in 2..points.len() as u32 {
            mesh.add_triangle(first_index, first_index + offset - 1, first_index + offset);
        }
    }
}
