//! What the world view draws over its maps: labels, door arrows, and the lines and markers of overlays.

use std::path::Path;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, vec2};

use super::WorldPainter;
use crate::editor::view::world::{WorldMarker, WorldOverlayId};
use crate::geometry::DVec2;
use crate::ui::theme::{ACCENT_COLOR, ERROR_COLOR, SUCCESS_COLOR, WARNING_COLOR};
use crate::ui::widgets::buttons::get_icon_glyph;

pub(super) const LABEL_COLOR: Color32 = Color32::from_black_alpha(170);
const LINK_COLOR: Color32 = Color32::from_rgb(255, 204, 84);
/// The colour of the outline that separates a line from the picture below it.
const HALO_COLOR: Color32 = Color32::from_black_alpha(130);
const MARKER_RADIUS: f32 = 9.0;
/// Points of a polyline that are closer together than this are skipped, in points.
const MIN_SEGMENT_LENGTH: f32 = 1.5;

/// Paints white `text` on `fill` just inside `corner`, elided to `max_width`.
pub(super) fn paint_label(painter: &Painter, corner: Pos2, text: String, max_width: f32, fill: Color32) {
    let mut job = LayoutJob::simple_singleline(text, FontId::proportional(12.0), Color32::WHITE);
    // Rounding keeps the layout cached while the view is panned.
    job.wrap = TextWrapping::truncate_at_width((max_width / 8.0).floor() * 8.0);
    let galley = painter.layout_job(job);
    let rect = Rect::from_min_size(corner + vec2(4.0, 4.0), galley.size() + vec2(10.0, 4.0));
    painter.rect_filled(rect, 4, fill);
    painter.galley(rect.min + vec2(5.0, 2.0), galley, Color32::WHITE);
}

impl<'a> WorldPainter<'a> {
    /// Returns the window position of `point` in the pixels of the map at `map_path`, if that is displayed.
    fn to_window_position(&self, map_path: &Path, point: DVec2) -> Option<Pos2> {
        Some(self.surface.to_window_position(self.get_position(self.view.scene.layout.find_map(map_path)?) + point))
    }

    fn paint_arrow(&self, start: Pos2, end: Pos2, color: Color32) {
        let direction = (end - start).normalized();
        let head_length = (start.distance(end) / 3.0).min(10.0);
        let base = end - direction * head_length;
        let half_width = direction.rot90() * head_length * 0.45;
        self.painter.line_segment([start, base], Stroke::new(3.5, HALO_COLOR));
        self.painter.line_segment([start, base], Stroke::new(1.5, color));
        let head = vec![end, base - half_width, base + half_width];
        self.painter.add(Shape::convex_polygon(head, color, Stroke::new(0.5, HALO_COLOR)));
    }

    /// Paints an arrow from each door to its arrival. Those of the hovered or selected maps stand out.
    pub(super) fn paint_links(&self) {
        let is_focused =
            |path: &Path| self.hovered_map.map_or_else(|| self.view.selection.contains(path), |map| map.path == path);
        for link in &self.view.scan.links {
            let [start, end] =
                [&link.source, &link.target].map(|point| self.to_window_position(&point.map_path, point.position));
            if let Some((start, end)) = start.zip(end)
                && Rect::from_two_pos(start, end).expand(10.0).intersects(self.painter.clip_rect())
            {
                let is_emphasized = is_focused(&link.source.map_path) || is_focused(&link.target.map_path);
                self.paint_arrow(start, end, if is_emphasized { LINK_COLOR } else { Color32::from_gray(215) });
            }
        }
    }

    pub(super) fn paint_overlay_lines(&self) {
        for (id, overlay) in self.view.overlays() {
            let color = match id {
                WorldOverlayId::Trail => ACCENT_COLOR,
                WorldOverlayId::Route => SUCCESS_COLOR,
                WorldOverlayId::Problems => ERROR_COLOR,
            };
            let mut previous_end = None;
            for (map_path, points) in &overlay.points {
                let Some(map) = self.view.scene.layout.find_map(map_path) else { continue };
                let position = self.get_position(map);
                let mut line: Vec<_> =
                    points.iter().map(|point| self.surface.to_window_position(position + *point)).collect();
                line.dedup_by(|point, previous| point.distance(*previous) < MIN_SEGMENT_LENGTH);
                if let Some((&start, previous_end)) = line.first().zip(previous_end) {
                    // Longer dashes bound their count when the view is zoomed in.
                    let dash_length = (start.distance(previous_end) / 200.0).max(5.0);
                    self.painter.extend(Shape::dashed_line(
                        &[previous_end, start],
                        Stroke::new(2.0, color),
                        dash_length,
                        dash_length,
                    ));
                }
                previous_end = line.last().copied();
                if Rect::from_points(&line).intersects(self.painter.clip_rect()) {
                    self.painter.line(line.clone(), Stroke::new(4.5, HALO_COLOR));
                    self.painter.line(line, Stroke::new(2.5, color));
                }
            }
        }
    }

    /// Paints the markers of all overlays, and returns the topmost one at `pointer_position`.
    pub(super) fn paint_markers(&self, pointer_position: Option<Pos2>) -> Option<&'a WorldMarker> {
        let mut hovered_marker = None;
        for marker in self.view.overlays().values().flat_map(|overlay| &overlay.markers) {
            let Some(map) = self.view.scene.layout.find_map(&marker.map_path) else { continue };
            let point = marker.position.unwrap_or(map.rect.as_rect().center() - map.position.as_dvec2());
            let center = self.surface.to_window_position(self.get_position(map) + point);
            let fill = if marker.is_error { ERROR_COLOR } else { WARNING_COLOR };
            self.painter.circle(center, MARKER_RADIUS, fill, Stroke::new(1.5, HALO_COLOR));
            self.painter.text(
                center,
                Align2::CENTER_CENTER,
                get_icon_glyph("triangle-alert"),
                FontId::proportional(11.0),
                Color32::WHITE,
            );
            if pointer_position.is_some_and(|position| position.distance(center) <= MARKER_RADIUS) {
                hovered_marker = Some(marker);
            }
        }
        hovered_marker
    }
}
