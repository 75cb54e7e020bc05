//! The dimmed maps around the edited one.

use egui::{Color32, CursorIcon, Rect, Stroke, StrokeKind, Ui};

use super::get_display_name;
use super::overlays::{LABEL_COLOR, paint_label};
use crate::editor::Editor;
use crate::editor::tab::TabRef;
use crate::editor::workflows::world::navigation::find_neighbour_at;
use crate::geometry::DVec2;
use crate::project::PlacedMap;
use crate::ui::canvas::Canvas;
use crate::ui::theme::{get_backdrop_color, get_canvas_color};

const DIMMED_OPACITY: f32 = 0.35;
const HOVERED_OPACITY: f32 = 0.6;

impl Canvas {
    /// Paints the neighbours of `tab` within `clip_rects`. The one that a click would go to is brighter, and is named.
    pub(in crate::ui::canvas) fn paint_neighbours(
        &mut self,
        ui: &Ui,
        clip_rects: &[Rect],
        editor: &Editor,
        tab: TabRef,
    ) {
        let view = editor.world();
        let surface = self.surface(tab.view.viewport);
        let pointer = editor.tools().pointer().filter(|_| editor.tools().gesture().is_none());
        let hovered = pointer.and_then(|pointer| find_neighbour_at(editor, pointer));
        let get_rect = |(map, offset): (&PlacedMap, DVec2)| {
            surface.to_window_rect(map.rect.as_rect().translated(offset - map.position.as_dvec2()))
        };
        self.map_pictures.begin_frame();
        for clip_rect in clip_rects.iter().filter(|rect| rect.is_positive()) {
            let painter = ui.painter_at(*clip_rect);
            let neighbours = view.scene.list_neighbours(tab.document().path(), surface.to_map_area(*clip_rect));
            // All fills come first, because the rectangles of isometric maps overlap.
            let fill = get_canvas_color(ui).lerp_to_gamma(get_backdrop_color(ui), DIMMED_OPACITY);
            for &neighbour in &neighbours {
                painter.rect_filled(get_rect(neighbour), 0, fill);
            }
            for &neighbour @ (map, offset) in &neighbours {
                let opacity = if hovered == Some(neighbour) { HOVERED_OPACITY } else { DIMMED_OPACITY };
                if let Some(summary) = view.scan.summaries.get(&map.path) {
                    self.map_pictures.paint_map(
                        &painter,
                        surface,
                        summary,
                        offset,
                        Color32::WHITE.gamma_multiply(opacity),
                    );
                }
                painter.rect_stroke(
                    get_rect(neighbour),
                    0,
                    Stroke::new(1.0, Color32::from_black_alpha(90)),
                    StrokeKind::Inside,
                );
            }
        }
        self.is_sharp &= self.map_pictures.end_frame(ui.ctx(), &editor.store().workspace().assets);
        if let Some(neighbour @ (map, _)) = hovered {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
            let rect = get_rect(neighbour).intersect(self.rect);
            let text = format!("Go to {}", get_display_name(view, map));
            paint_label(&ui.painter_at(self.rect), rect.min, text, (rect.width() - 16.0).max(60.0), LABEL_COLOR);
        }
    }
}
