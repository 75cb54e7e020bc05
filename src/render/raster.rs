//! Draws a scene into pixels, without a graphics card.

use rustc_hash::FxHashMap;
use tiny_skia::{FillRule, Paint, PathBuilder, PixmapMut, Stroke, Transform};

use super::sampling::{self, Patch, Pixel};
use super::{Outline, Quad, Sink};
use crate::geometry::{Color, DAffine2, DVec2, IRect, IVec2, Rect};
use crate::map::BlendMode;

/// Quads up to this many pixels are scaled once and then copied.
const MAX_CACHED_QUAD: u64 = 192 * 192;
const MAX_CACHED_PIXELS: usize = 1 << 22;
/// The same two limits for [`SpriteCache::with_large_quads`].
const MAX_LARGE_QUAD: u64 = 1 << 23;
const MAX_LARGE_CACHED_PIXELS: usize = 1 << 25;
/// The opacity of an outline's inside.
const FILL_OPACITY: f64 = 0.2;

#[derive(PartialEq, Eq, Hash)]
struct PatchKey {
    picture: u64,
    source: IRect,
    size: [i16; 2],
    /// Which of the eight flips and quarter turns.
    orientation: u8,
    tint: u32,
}

/// Tiles as they were last scaled, flipped and tinted. Keep one from picture to picture while `smooth` stays the same.
#[derive(Default)]
pub struct SpriteCache {
    patches: FxHashMap<PatchKey, Patch>,
    pixel_count: usize,
    has_large_quads: bool,
}

impl SpriteCache {
    /// A cache that also keeps backgrounds, for a raster that is redrawn in every frame.
    pub fn with_large_quads() -> Self {
        Self { has_large_quads: true, ..Self::default() }
    }
}

/// A block of pixels to draw into.
pub struct Raster<'a> {
    /// Premultiplied RGBA, row by row.
    pub pixels: &'a mut [Pixel],
    /// The pixels' place in the whole picture.
    pub area: IRect,
    /// Pixels per unit of the plane.
    pub scale: DVec2,
    /// The point of the plane at the whole picture's top left corner.
    pub origin: DVec2,
    /// Whether scaled pictures are filtered.
    pub smooth: bool,
    /// Saves scaling the same tile twice.
    pub cache: &'a mut SpriteCache,
}

/// Rounds as pixel centres decide: the same edge of two neighbours gives the same pixel.
#[inline]
fn to_pixel(point: DVec2) -> IVec2 {
    let round = |value: f64| ((value + 0.5 + 1e-6).clamp(-1e9, 1e9) + 2e9) as i64 - 2_000_000_000;
    IVec2::new(round(point.x) as i32, round(point.y) as i32)
}

impl Raster<'_> {
    /// The part of the plane that the pixels cover.
    pub fn plane_area(&self) -> Rect {
        self.area.as_rect().scaled(self.scale.recip()).translated(self.origin)
    }

    fn draw_patch(&mut self, patch: &Patch, destination: IRect, quad: &Quad) {
        composite(self.pixels, self.area, patch, destination, quad.blend, quad.tint.alpha());
    }
}

fn pixmap(pixels: &mut [Pixel], area: IRect) -> Option<PixmapMut<'_>> {
    PixmapMut::from_bytes(bytemuck::cast_slice_mut(pixels), area.size().x as u32, area.size().y as u32)
}

/// Combines a patch that covers `destination` with the `pixels` of `area`. The patch already includes `opacity`.
#[inline]
fn composite(pixels: &mut [Pixel], area: IRect, patch: &Patch, destination: IRect, blend: BlendMode, opacity: u8) {
    if !matches!(blend, BlendMode::Normal | BlendMode::Add) {
        if let Some(mut target) = pixmap(pixels, area) {
            sampling::blend(&mut target, destination.min - area.min, patch, blend);
        }
        return;
    }
    let part = destination.intersection(area);
    let (width, length) = ((area.max.x - area.min.x) as usize, (part.max.x - part.min.x) as usize);
    for y in part.min.y..part.max.y {
        let source_start = (y - destination.min.y) as usize * patch.width + (part.min.x - destination.min.x) as usize;
        let source = &patch.pixels[source_start..][..length];
        let target = &mut pixels[(y - area.min.y) as usize * width + (part.min.x - area.min.x) as usize..][..length];
        if blend == BlendMode::Add {
            sampling::add_row(target, source, opacity);
        } else if patch.opaque && length > 4 {
            target.copy_from_slice(source);
        } else {
            sampling::over(target, source);
        }
    }
}

impl Sink for Raster<'_> {
    #[inline]
    fn quad(&mut self, quad: &Quad) {
        let DAffine2 { matrix2, translation } = quad.plane_from_unit;
        let (across, down) = (matrix2.x_axis * self.scale, matrix2.y_axis * self.scale);
        let corner = (translation - self.origin) * self.scale;
        let is_zero = |a: f64, b: f64| a.abs() + b.abs() < 1e-6;
        let swapped = is_zero(across.x, down.y);
        if !swapped && !is_zero(across.y, down.x) {
            let pixel_from_unit = DAffine2::from_cols(across, down, corner);
            let place = IRect::covering(Rect::new(DVec2::ZERO, DVec2::ONE).transformed(pixel_from_unit))
                .intersection(self.area);
            if !place.is_empty() && !quad.source.is_empty() {
                self.draw_patch(&sampling::sample(quad, pixel_from_unit, place, self.smooth), place, quad);
            }
            return;
        }
        let (from, to) = (to_pixel(corner), to_pixel(corner + across + down));
        let place = IRect { min: from.min(to), max: from.max(to) };
        let visible = place.intersection(self.area);
        if visible.is_empty() || quad.source.is_empty() {
            return;
        }
        let snapped = || {
            let [x, y] = [DVec2::X, DVec2::Y].map(|axis| axis * (to.as_dvec2() - from.as_dvec2()));
            if swapped {
                DAffine2::from_cols(y, x, from.as_dvec2())
            } else {
                DAffine2::from_cols(x, y, from.as_dvec2())
            }
        };
        let has_large_quads = self.cache.has_large_quads;
        let max_area = if has_large_quads { MAX_LARGE_QUAD } else { MAX_CACHED_QUAD };
        if place.area() > max_area || place.size().max_element() > i16::MAX.into() {
            return self.draw_patch(&sampling::sample(quad, snapped(), visible, self.smooth), visible, quad);
        }
        let key = PatchKey {
            picture: quad.picture.id,
            source: quad.source,
            size: place.size().to_array().map(|side| side as i16),
            orientation: u8::from(swapped) | u8::from(from.x > to.x) << 1 | u8::from(from.y > to.y) << 2,
            tint: u32::from_ne_bytes(quad.tint.0),
        };
        if let Some(patch) = self.cache.patches.get(&key) {
            return composite(self.pixels, self.area, patch, place, quad.blend, quad.tint.alpha());
        }
        if self.cache.pixel_count > if has_large_quads { MAX_LARGE_CACHED_PIXELS } else { MAX_CACHED_PIXELS } {
            *self.cache = SpriteCache { has_large_quads, ..SpriteCache::default() };
        }
        let patch = sampling::sample(quad, snapped(), place, self.smooth);
        self.draw_patch(&patch, place, quad);
        self.cache.pixel_count += patch.pixels.len() + 16;
        self.cache.patches.insert(key, patch);
    }

    fn outline(&mut self, outline: &Outline) {
        let to_pixels = |point: &DVec2| {
            ((*point - self.origin) * self.scale - self.area.min.as_dvec2())
                .clamp(DVec2::splat(-1e6), DVec2::splat(1e6))
        };
        let bounds = Rect::around(outline.points.iter().map(to_pixels));
        if outline.points.len() > 1 && bounds.size().max_element() < 3.0 {
            // Too small for a shape to be made out, and far quicker as a dot.
            let place = IRect::covering(bounds.translated(self.area.min.as_dvec2()));
            let pixels = vec![outline.color.premultiplied(); place.area() as usize];
            if !place.intersection(self.area).is_empty() {
                let patch = Patch { width: place.size().x as usize, pixels, opaque: false };
                composite(self.pixels, self.area, &patch, place, BlendMode::Normal, 255);
            }
            return;
        }
        let mut path = PathBuilder::new();
        for (index, point) in outline.points.iter().map(|point| to_pixels(point).as_vec2()).enumerate() {
            match (index, outline.points.len()) {
                (0, 1) => path.push_circle(point.x, point.y, 5.0),
                (0, _) => path.move_to(point.x, point.y),
                _ => path.line_to(point.x, point.y),
            }
        }
        if outline.closed {
            path.close();
        }
        let (Some(path), Some(mut target)) = (path.finish(), pixmap(self.pixels, self.area)) else { return };
        let paint = |Color([r, g, b, a])| Paint {
            shader: tiny_skia::Shader::SolidColor(tiny_skia::Color::from_rgba8(r, g, b, a)),
            ..Paint::default()
        };
        let stroke = Stroke { width: if bounds.size().max_element() < 12.0 { 1.0 } else { 2.0 }, ..Stroke::default() };
        if outline.closed {
            target.fill_path(
                &path,
                &paint(outline.color.faded(FILL_OPACITY)),
                FillRule::EvenOdd,
                Transform::identity(),
                None,
            );
        }
        let shadow = Color([0, 0, 0, outline.color.alpha()]);
        target.stroke_path(&path, &paint(shadow), &stroke, Transform::from_translate(1.0, 1.0), None);
        target.stroke_path(&path, &paint(outline.color), &stroke, Transform::identity(), None);
    }
}
