//! Converts a scene's quads and outlines to egui shapes.

use std::sync::Arc;

use egui::{Color32, Mesh, Painter, Rect, Stroke, Ui};

use crate::geometry;
use crate::geometry::{Color, DAffine2, DVec2, IRect};
use crate::map::{BlendMode, Map};
use crate::project::{Picture, Sprite, TilesetArt};
use crate::render::{Outline, Quad, Sink};
use crate::ui::render::compositor::DrawCommand;
use crate::ui::render::has_blended_layer;
use crate::ui::render::surface::{Surface, to_vec2};
use crate::ui::render::textures::{TextureRegion, Textures};
use crate::ui::theme::to_color32;

/// Batches quads into one mesh per run of equal textures. Dropping it paints the last batch.
pub struct MeshSink<'a> {
    painter: &'a Painter,
    textures: &'a mut Textures,
    surface: Surface,
    /// The current batch.
    mesh: Mesh,
    /// The id and texture region of the previous quad's image.
    last_region: Option<(u64, TextureRegion)>,
    /// The background colour and the commands so far, while a map with blend modes is recorded.
    recording: Option<(Color32, Vec<DrawCommand>)>,
    /// The opacity factor of subsequent quads and outlines.
    pub opacity: f32,
}

impl<'a> MeshSink<'a> {
    pub fn new(painter: &'a Painter, textures: &'a mut Textures, surface: Surface) -> Self {
        Self { painter, textures, surface, mesh: Mesh::default(), last_region: None, recording: None, opacity: 1.0 }
    }

    /// Creates a sink that also applies the blend modes of `map`'s layers, with `background` below the lowest layer.
    pub fn for_map(
        painter: &'a Painter,
        textures: &'a mut Textures,
        surface: Surface,
        map: &Map,
        background: Color32,
    ) -> Self {
        let mut sink = Self::new(painter, textures, surface);
        sink.recording = has_blended_layer(map).then(|| (background, Vec::new()));
        sink
    }

    fn flush(&mut self) {
        let next_mesh = Mesh::with_texture(self.mesh.texture_id);
        if !self.mesh.is_empty() {
            self.painter.add(std::mem::replace(&mut self.mesh, next_mesh));
        }
    }

    /// Draws the `source` pixels of `picture`, without tint or blending.
    pub fn picture(&mut self, picture: &Arc<Picture>, source: IRect, plane_from_unit: DAffine2) {
        self.quad(&Quad { picture, source, plane_from_unit, tint: Color::WHITE, blend: BlendMode::Normal });
    }
}

impl Drop for MeshSink<'_> {
    fn drop(&mut self) {
        if let Some((background, commands)) = self.recording.take() {
            let composited_count = commands.iter().rposition(DrawCommand::is_blended).map_or(0, |index| index + 1);
            let (composited, remaining) = commands.split_at(composited_count);
            if !composited.is_empty() {
                self.textures.compositor.paint(self.painter, self.surface, background, composited);
            }
            for command in remaining {
                command.replay(self);
            }
        }
        self.flush();
    }
}

impl Sink for MeshSink<'_> {
    fn quad(&mut self, quad: &Quad) {
        if let Some((_, commands)) = &mut self.recording {
            let Quad { picture, source, plane_from_unit, tint, blend } = *quad;
            commands.push(DrawCommand::Quad { picture: picture.clone(), source, plane_from_unit, tint, blend });
            return;
        }
        let region = match self.last_region {
            Some((id, region)) if id == quad.picture.id => region,
            _ => self.textures.get_or_upload(self.painter.ctx(), quad.picture),
        };
        self.last_region = Some((quad.picture.id, region));
        if region.texture != self.mesh.texture_id {
            self.flush();
            self.mesh.texture_id = region.texture;
        }
        let DAffine2 { matrix2: glam::DMat2 { x_axis: x_edge, y_axis: y_edge }, translation: corner } =
            quad.plane_from_unit;
        let is_axis_aligned = (x_edge.x * x_edge.y).abs() + (y_edge.x * y_edge.y).abs() < 1e-9;
        // Insets minified quads by half a texel, because linear filtering would sample adjacent atlas entries.
        let is_minified =
            (x_edge.length_squared() * self.surface.zoom.powi(2)) < f64::from(quad.source.size().x).powi(2) * 0.98;
        let texels = quad.source.as_rect().grown(if is_minified { -0.5 } else { -0.002 }).corners();
        let first_index = self.mesh.vertices.len() as u32;
        let color = to_color32(quad.tint).gamma_multiply(self.opacity);
        let vertices = [corner, corner + x_edge, corner + x_edge + y_edge, corner + y_edge]
            .into_iter()
            .zip(texels)
            .map(|(point, texel)| egui::epaint::Vertex {
                pos: if is_axis_aligned {
                    self.surface.to_snapped_position(point)
                } else {
                    self.surface.to_window_position(point)
                },
                uv: (region.origin + to_vec2(texel) * region.scale).to_pos2(),
                color,
            });
        self.mesh.vertices.extend(vertices);
        self.mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|index| first_index + index));
    }

    fn outline(&mut self, Outline { points, closed, color }: &Outline) {
        if let Some((_, commands)) = &mut self.recording {
            commands.push(DrawCommand::Outline { points: points.to_vec(), closed: *closed, color: *color });
            return;
        }
        self.flush();
        let color = to_color32(*color).gamma_multiply(self.opacity);
        if let [point] = points {
            self.painter.circle(
                self.surface.to_window_position(*point),
                4.5,
                color.gamma_multiply(0.4),
                Stroke::new(1.5, color),
            );
            return;
        }
        let corner = |index: usize| points[index % points.len()];
        let cross_products = || {
            (0..points.len())
                .map(|index| (corner(index + 1) - corner(index)).perp_dot(corner(index + 2) - corner(index + 1)))
        };
        if *closed
            && (cross_products().all(|product| product >= -1e-9) || cross_products().all(|product| product <= 1e-9))
        {
            let mut interior = Mesh::default();
            self.surface.fill_polygon(&mut interior, points, color.gamma_multiply(0.16));
            self.painter.add(interior);
        }
        self.painter.add(self.surface.create_line_shape(points, *closed, Stroke::new(1.5, color)));
    }
}

/// Paints tile `id`, centred in `rect`.
pub fn paint_tile(ui: &Ui, textures: &mut Textures, art: &TilesetArt, id: u32, rect: Rect) {
    let Some(pixels) = art.pixels(id) else { return };
    let area = geometry::Rect::new(DVec2::ZERO, pixels.area.size().as_dvec2());
    MeshSink::new(ui.painter(), textures, Surface::fitting(ui, rect, area, 8.0)).picture(
        pixels.picture,
        pixels.area,
        area.unit_transform(),
    );
}

/// Paints `sprite` without its atlas rotation, centred in `rect`.
pub fn paint_sprite(ui: &Ui, textures: &mut Textures, sprite: &Sprite, rect: Rect) {
    let upright_transform = sprite.frame.upright_from_unit();
    let area = geometry::Rect::new(DVec2::ZERO, DVec2::ONE).transformed(upright_transform);
    MeshSink::new(ui.painter(), textures, Surface::fitting(ui, rect, area, 2.0)).picture(
        &sprite.picture,
        sprite.frame.area,
        upright_transform,
    );
}
