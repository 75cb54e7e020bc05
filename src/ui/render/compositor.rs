//! Blend modes for scenes that change in every frame.
//!
//! egui's meshes have one fixed blend function. A frame with blended quads is therefore recorded, rasterized in
//! parallel bands up to its last blended quad, and uploaded as one texture. Later commands are drawn as meshes.

use std::sync::Arc;

use egui::{Color32, ColorImage, Painter, Pos2, Rect, TextureHandle, pos2};
use rayon::iter::{IndexedParallelIterator as _, ParallelIterator as _};
use rayon::slice::ParallelSliceMut as _;

use crate::geometry;
use crate::geometry::{Color, DAffine2, DVec2, IRect, IVec2, ivec2};
use crate::map::BlendMode;
use crate::project::Picture;
use crate::render::{Outline, Quad, Raster, Sink, SpriteCache};
use crate::ui::render::PIXEL_ART_FILTER;
use crate::ui::render::surface::Surface;

/// A larger view is rasterized at an integer fraction of its resolution, but never below one pixel per map pixel.
const MAX_PIXEL_COUNT: f64 = 400_000.0;
const BAND_HEIGHT: usize = 128;

/// A recorded call of a [`Sink`] method.
pub enum DrawCommand {
    Quad { picture: Arc<Picture>, source: IRect, plane_from_unit: DAffine2, tint: Color, blend: BlendMode },
    Outline { points: Vec<DVec2>, closed: bool, color: Color },
}

impl DrawCommand {
    pub fn is_blended(&self) -> bool {
        matches!(self, Self::Quad { blend, .. } if *blend != BlendMode::Normal)
    }

    pub fn replay(&self, sink: &mut impl Sink) {
        match *self {
            Self::Quad { ref picture, source, plane_from_unit, tint, blend } => {
                sink.quad(&Quad { picture, source, plane_from_unit, tint, blend });
            }
            Self::Outline { ref points, closed, color } => sink.outline(&Outline { points, closed, color }),
        }
    }
}

/// The buffers that are reused from frame to frame.
#[derive(Default)]
pub struct Compositor {
    texture: Option<TextureHandle>,
    /// One cache per band.
    caches: Vec<SpriteCache>,
    /// Whether the entries of `caches` were scaled with filtering.
    is_smooth: bool,
}

impl Compositor {
    /// Rasterizes `commands` over `background`, and paints the result into the clip rectangle of `painter`.
    pub fn paint(&mut self, painter: &Painter, surface: Surface, background: Color32, commands: &[DrawCommand]) {
        let view = surface.to_map_area(painter.clip_rect());
        let screen_pixel_count = view.size().element_product() * surface.zoom.powi(2);
        let divisor = (screen_pixel_count / MAX_PIXEL_COUNT).sqrt().ceil().min(surface.zoom.floor()).max(1.0);
        // A whole scale keeps all map pixels the same size.
        let scale = if divisor > 1.0 { (surface.zoom / divisor).floor() } else { surface.zoom };
        // The pixel grid starts at the view's corner, so that an entity that the camera follows does not jitter.
        let area = IRect::new(IVec2::ZERO, (view.size() * scale - 1e-3).ceil().as_ivec2());
        if area.is_empty() {
            return;
        }
        let [width, height] = area.size().to_array().map(|length| length as usize);
        let smooth = scale < 1.0;
        if std::mem::replace(&mut self.is_smooth, smooth) != smooth {
            self.caches.clear();
        }
        self.caches.resize_with(height.div_ceil(BAND_HEIGHT), SpriteCache::default);
        let mut pixels = vec![background.to_array(); width * height];
        pixels.par_chunks_mut(width * BAND_HEIGHT).zip(&mut self.caches).enumerate().for_each(
            |(index, (pixels, cache))| {
                let size = ivec2(width as i32, (pixels.len() / width) as i32);
                let area = IRect::new(ivec2(0, (index * BAND_HEIGHT) as i32), size);
                let mut raster = Raster { pixels, area, scale: DVec2::splat(scale), origin: view.min, smooth, cache };
                for command in commands {
                    command.replay(&mut raster);
                }
            },
        );
        let colors = pixels.into_iter().map(|[r, g, b, a]| Color32::from_rgba_premultiplied(r, g, b, a)).collect();
        let image = ColorImage::new([width, height], colors);
        let texture = match &mut self.texture {
            Some(texture) => {
                texture.set(image, PIXEL_ART_FILTER);
                texture
            }
            None => self.texture.insert(painter.ctx().load_texture("composited frame", image, PIXEL_ART_FILTER)),
        };
        let rect = surface.to_window_rect(geometry::Rect::new(view.min, area.size().as_dvec2() / scale));
        painter.image(texture.id(), rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    }
}
