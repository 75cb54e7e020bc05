//! The editor for a tile's collision shapes.

use egui::{Color32, Response, Sense, Ui, Vec2, WidgetInfo};

use crate::editor::edit::collision_shapes::{get_collision_shapes, get_shape_outline, set_collision_shapes};
use crate::editor::tools::collision_shape::{CollisionShapeTool, create_preset_shapes};
use crate::geometry;
use crate::geometry::{Color, DVec2};
use crate::map::Object;
use crate::render::{Outline, Sink};
use crate::ui::render::meshes::MeshSink;
use crate::ui::render::surface::Surface;
use crate::ui::render::textures::Textures;
use crate::ui::theme::get_backdrop_color;
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button};
use crate::ui::windows::tileset_editor::TilesetEditContext;

/// The state of the shape gesture in progress.
#[derive(Default)]
pub struct CollisionEditor {
    tool: CollisionShapeTool,
}

impl CollisionEditor {
    pub fn show(&mut self, ui: &mut Ui, target: &mut TilesetEditContext, textures: &mut Textures, id: u32) {
        let Some(pixels) = target.art.pixels(id) else { return };
        let tile_area = geometry::Rect::new(DVec2::ZERO, pixels.area.size().as_dvec2());
        let original_shapes = get_collision_shapes(&target.tileset, id);
        let mut shapes = original_shapes.clone();
        ui.horizontal(|ui| {
            let mut draws_polygon = self.tool.draws_polygon();
            ui.selectable_value(&mut draws_polygon, false, "Box");
            ui.selectable_value(&mut draws_polygon, true, "Polygon");
            self.tool.set_draws_polygon(draws_polygon);
            ui.separator();
            let buttons = [
                ("square", "Add a box of the whole tile"),
                ("trending-up", "Add a rising slope"),
                ("trending-down", "Add a falling slope"),
            ];
            for ((glyph, label), shape) in buttons.into_iter().zip(create_preset_shapes(tile_area.size())) {
                if show_icon_button(ui, glyph, label).clicked() {
                    shapes.push(shape);
                }
            }
        });
        let (response, painter) =
            ui.allocate_painter(Vec2::splat(ui.available_width().min(250.0)), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Canvas, true, "Collision shapes"));
        let surface = Surface::fitting(ui, response.rect.shrink(10.0), tile_area, 64.0);
        painter.rect_filled(surface.to_window_rect(tile_area), 0, get_backdrop_color(ui));
        MeshSink::new(&painter, textures, surface).picture(pixels.picture, pixels.area, tile_area.unit_transform());
        let point = response
            .interact_pointer_pos()
            .or(response.hover_pos())
            .map(|pos| surface.to_map_position(pos).round().clamp(tile_area.min, tile_area.max) + 0.0);
        let preview_shape = point
            .and_then(|point| self.handle_pointer(ui, &response, &mut shapes, point, 7.0 / surface.points_per_unit()));
        for shape in shapes.iter().chain(&preview_shape) {
            let corners = get_shape_outline(shape);
            MeshSink::new(&painter, textures, surface).outline(&Outline {
                points: &corners,
                closed: true,
                color: Color([255, 90, 200, 255]),
            });
            if corners.len() < 24 {
                for corner in &corners {
                    painter.circle_filled(surface.to_window_position(*corner), 3.0, Color32::WHITE);
                }
            }
        }
        ui.weak(if self.tool.draws_polygon() {
            "Click each corner, then the first again."
        } else {
            "Drag a new box, or a corner of a shape."
        });
        let mut removed_index = None;
        for index in 0..shapes.len() {
            if ui.button(format_icon_label("x", &format!("Remove shape {}", index + 1))).clicked() {
                removed_index = Some(index);
            }
        }
        if let Some(index) = removed_index {
            shapes.remove(index);
        }
        if shapes != original_shapes {
            target.edit_tileset(|tileset| set_collision_shapes(tileset, id, shapes));
        }
    }

    /// Applies the pointer at `point` to `shapes`. Returns the unfinished shape, for a preview.
    fn handle_pointer(
        &mut self,
        ui: &Ui,
        response: &Response,
        shapes: &mut Vec<Object>,
        point: DVec2,
        hit_radius: f64,
    ) -> Option<Object> {
        if response.contains_pointer() && ui.input(|input| input.pointer.primary_pressed()) {
            self.tool.handle_press(shapes, point, hit_radius);
        }
        if response.dragged() {
            self.tool.handle_drag(shapes, point);
        }
        if ui.input(|input| input.pointer.primary_released()) {
            self.tool.handle_release(shapes, point, hit_radius);
        }
        self.tool.get_preview(point)
    }
}
