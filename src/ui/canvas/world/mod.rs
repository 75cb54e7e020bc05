//! The canvas of the world view, and the neighbours around an edited map.

mod input;
mod neighbours;
mod overlays;

use egui::{Align2, Color32, FontId, Painter, Rect, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2};

use self::overlays::{LABEL_COLOR, paint_label};
use super::Canvas;
use super::tester_runs::RunPainter;
use crate::editor::Editor;
use crate::editor::view::world::{WorldDrag, WorldView};
use crate::geometry::{self, DVec2, IRect};
use crate::project::{PlacedMap, files};
use crate::ui::render::map_pictures::MapPictures;
use crate::ui::render::surface::{Surface, to_dvec2};
use crate::ui::theme::{ACCENT_COLOR, ERROR_COLOR, SUCCESS_COLOR, get_backdrop_color, get_canvas_color};
use crate::ui::widgets::buttons::{format_icon_label, get_icon_glyph};

/// A map that is smaller than this on the screen has no label, in points.
const MIN_LABELLED_SIZE: egui::Vec2 = vec2(72.0, 30.0);
/// The opacity of a map that the displayed world does not list.
const UNLISTED_OPACITY: f32 = 0.6;

/// What the parts of the world view are painted with.
struct WorldPainter<'a> {
    ui: &'a Ui,
    painter: &'a Painter,
    surface: Surface,
    view: &'a WorldView,
    /// The map under the pointer.
    hovered_map: Option<&'a PlacedMap>,
}

impl Canvas {
    /// Shows the world view in place of the active map.
    pub(super) fn show_world(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Canvas, true, "World"));
        self.rect = response.rect;
        self.pixels_per_point = ui.pixels_per_point().into();
        self.version = editor.active_tab().map_or(0, |tab| tab.version());
        self.is_sharp = false;
        painter.rect_filled(self.rect, 0, get_canvas_color(ui));
        let view = editor.world_mut();
        view.viewport.size = (to_dvec2(self.rect.size()) * self.pixels_per_point).max(DVec2::ONE);
        if view.viewport.zoom <= 0.0 && view.scan.is_complete && !view.scene.layout.maps().is_empty() {
            view.fit_maps();
        }
        if view.viewport.zoom <= 0.0 || !view.scan.is_complete {
            painter.text(
                self.rect.center(),
                Align2::CENTER_CENTER,
                "Reading the maps…",
                FontId::proportional(13.0),
                ui.visuals().weak_text_color(),
            );
            return;
        }
        self.handle_world_input(ui, &response, editor);

        let view = editor.world();
        let surface = self.surface(view.viewport);
        let hover_position = response.hover_pos().filter(|_| view.drag.is_none());
        let hovered_map =
            hover_position.and_then(|position| view.scene.layout.find_map_at(surface.to_map_position(position)));
        let world_painter = WorldPainter { ui, painter: &painter, surface, view, hovered_map };
        let maps = world_painter.list_visible_maps();
        self.map_pictures.begin_frame();
        world_painter.paint_maps(&maps, &mut self.map_pictures);
        self.is_sharp = self.map_pictures.end_frame(ui.ctx(), &editor.store().workspace().assets);
        if editor.settings().labels {
            world_painter.paint_links();
        }
        if let Some(run_painter) = RunPainter::new(&painter, editor) {
            let get_surface = |map| surface.translated(world_painter.get_position(map));
            run_painter.paint_maps(maps.iter().map(|(map, _)| (map.path.as_path(), get_surface(map))));
        }
        world_painter.paint_overlay_lines();
        for (map, rect) in &maps {
            world_painter.paint_map_label(map, *rect, editor);
        }
        if let Some(WorldDrag::Marquee { start, end, .. }) = view.drag {
            let rect = surface.to_window_rect(geometry::Rect::around([start, end]));
            painter.rect(
                rect,
                0,
                ACCENT_COLOR.gamma_multiply(0.12),
                Stroke::new(1.0, ACCENT_COLOR),
                StrokeKind::Inside,
            );
        }
        let hovered_marker = world_painter.paint_markers(hover_position).cloned();
        input::handle_clicks(&response, editor, surface, hovered_marker);
    }
}

impl<'a> WorldPainter<'a> {
    /// Returns the position of the origin of `map`, including a drag in progress.
    fn get_position(&self, map: &PlacedMap) -> DVec2 {
        map.position.as_dvec2() + self.view.get_drag_offset(&map.path).as_dvec2()
    }

    fn is_unlisted(&self, map: &PlacedMap) -> bool {
        self.view.scene.world_id.is_some()
            && map.entry_index.is_none()
            && self.view.scene.unlisted_paths.contains(&map.path)
    }

    /// Returns the visible maps with their window rectangles, in drawing order. Dragged maps come last.
    fn list_visible_maps(&self) -> Vec<(&'a PlacedMap, Rect)> {
        let view = self.view;
        let area = IRect::covering(self.surface.to_map_area(self.painter.clip_rect()));
        let mut maps: Vec<_> = view.scene.layout.find_maps_in(area).collect();
        if matches!(view.drag, Some(WorldDrag::Move { .. })) {
            maps.retain(|map| !view.selection.contains(&map.path));
            maps.extend(view.selected_maps());
        }
        let get_rect = |map: &PlacedMap| {
            self.surface.to_window_rect(map.rect.translated(view.get_drag_offset(&map.path)).as_rect())
        };
        maps.into_iter().map(|map| (map, get_rect(map))).collect()
    }

    fn paint_maps(&self, maps: &[(&PlacedMap, Rect)], pictures: &mut MapPictures) {
        // Fills, pictures and outlines are separate passes, which keeps the untextured shapes in two draw calls.
        for (_, rect) in maps {
            self.painter.rect_filled(*rect, 0, get_backdrop_color(self.ui));
        }
        for (map, _) in maps {
            if let Some(summary) = self.view.scan.summaries.get(&map.path) {
                let opacity = if self.is_unlisted(map) { UNLISTED_OPACITY } else { 1.0 };
                pictures.paint_map(
                    self.painter,
                    self.surface,
                    summary,
                    self.get_position(map),
                    Color32::WHITE.gamma_multiply(opacity),
                );
            }
        }
        for (map, rect) in maps {
            if self.is_unlisted(map) {
                let corners =
                    [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom(), rect.left_top()];
                let stroke = Stroke::new(1.0, self.ui.visuals().text_color());
                for side in corners.map(|corner| self.painter.clip_rect().expand(2.0).clamp(corner)).windows(2) {
                    self.painter.extend(egui::Shape::dashed_line(side, stroke, 6.0, 4.0));
                }
            } else {
                self.painter.rect_stroke(
                    *rect,
                    0,
                    Stroke::new(1.0, Color32::from_black_alpha(110)),
                    StrokeKind::Inside,
                );
            }
        }
        for (map, rect) in maps {
            if self.view.selection.contains(&map.path) {
                self.painter.rect_stroke(*rect, 0, Stroke::new(2.0, ACCENT_COLOR), StrokeKind::Outside);
            } else if self.hovered_map.is_some_and(|hovered| std::ptr::eq(hovered, *map)) {
                self.painter.rect_stroke(
                    *rect,
                    0,
                    Stroke::new(1.5, self.ui.visuals().strong_text_color()),
                    StrokeKind::Outside,
                );
            }
        }
    }

    /// Paints the name of `map` in the visible top left corner of `rect`, and the flag of the start map.
    fn paint_map_label(&self, map: &PlacedMap, rect: Rect, editor: &Editor) {
        let visible_rect = rect.intersect(self.painter.clip_rect());
        let is_start = self.view.scan.start_path.as_ref().is_some_and(|path| path.as_os_str() == map.path.as_os_str());
        let is_hovered = self.hovered_map.is_some_and(|hovered| std::ptr::eq(hovered, map));
        let error = self.view.scan.summaries.get(&map.path).and_then(|summary| summary.loaded.as_ref().err());
        if let Some(error) = error {
            self.painter.rect_filled(rect.shrink(1.0), 0, self.ui.visuals().panel_fill);
            let wrap_width = (visible_rect.width() - 12.0).max(0.0);
            let text = if wrap_width < MIN_LABELLED_SIZE.x {
                get_icon_glyph("triangle-alert")
            } else {
                format_icon_label("triangle-alert", &error.cause)
            };
            let galley = self.painter.layout(text, FontId::proportional(12.0), ERROR_COLOR, wrap_width.max(16.0));
            // It stays below the label of a low map.
            let position = (visible_rect.center() - galley.size() / 2.0)
                .max(visible_rect.min + vec2(0.0, (visible_rect.height() - 16.0).min(24.0)));
            self.painter.with_clip_rect(visible_rect).galley(position, galley, ERROR_COLOR);
        }
        let fits = editor.settings().labels && visible_rect.size().min(MIN_LABELLED_SIZE) == MIN_LABELLED_SIZE;
        let mut text = String::new();
        if fits || is_hovered {
            text = get_display_name(self.view, map);
            if editor.tabs().any(|tab| tab.document().is_modified() && tab.document().path() == map.path) {
                text += " •";
            }
            if self.is_unlisted(map) {
                text += " (not in the world)";
            }
        }
        if is_start {
            text = format_icon_label("flag", &text).trim_end().into();
        }
        if !text.is_empty() {
            let fill = if is_start { SUCCESS_COLOR } else { LABEL_COLOR };
            let max_width = if is_hovered || !fits { f32::INFINITY } else { visible_rect.width() - 16.0 };
            paint_label(self.painter, visible_rect.min, text, max_width, fill);
        }
    }
}

/// Returns the path of `map` from the directory of its world or project, without the extension.
pub fn get_display_name(view: &WorldView, map: &PlacedMap) -> String {
    let directory = view.scene.layout.path.parent().unwrap_or(&view.scan.root);
    match map.path.strip_prefix(directory) {
        Ok(relative_path) => relative_path.with_extension("").to_string_lossy().into(),
        Err(_) => files::stem(&map.path).into(),
    }
}
