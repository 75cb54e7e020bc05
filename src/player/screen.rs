//! Draws a running game into pixels, without a graphics card.

use std::path::PathBuf;

use super::{Framing, GameFrame, compute_framing, get_clip_area};
use crate::geometry::{Color, DVec2, IRect, IVec2, Rect};
use crate::map::Shape;
use crate::playthrough::Playthrough;
use crate::project::{AssetCache, Stage};
use crate::render::{Raster, SpriteCache};

/// A larger canvas is drawn at a fraction of its resolution, but never below one pixel per map pixel.
const MAX_PIXEL_COUNT: f64 = 600_000.0;
/// The same for a map with text objects, which are not pixel art.
const MAX_TEXT_PIXEL_COUNT: f64 = 2_100_000.0;
/// The background of a map that has no colour of its own.
const BACKDROP: Color = Color([0x2b, 0x30, 0x3b, 0xff]);
const BLACK: [u8; 4] = [0, 0, 0, 0xff];

/// Returns the pixels per map pixel with which to draw a canvas that shows `zoom` of them. It divides an integer
/// `zoom`, so that all pixels are enlarged equally.
fn choose_scale(zoom: f64, canvas_size: DVec2, max_pixel_count: f64) -> f64 {
    let max_scale = zoom * (max_pixel_count / canvas_size.element_product()).sqrt();
    if max_scale >= zoom || zoom <= 1.0 {
        return zoom;
    }
    let mut scales = (1..=max_scale as u32).rev().map(f64::from);
    scales.find(|scale| zoom.fract() != 0.0 || zoom % scale == 0.0).unwrap_or(1.0)
}

/// Returns the opaque background colour of `stage`, over black.
fn get_background(stage: &Stage) -> [u8; 4] {
    let [red, green, blue, _] = stage.map.background.unwrap_or(BACKDROP).premultiplied();
    [red, green, blue, 0xff]
}

/// Returns the rows of `part` in the `pixels` of `area`, which contains it.
fn iter_rows(pixels: &mut [[u8; 4]], area: IRect, part: IRect) -> impl Iterator<Item = &mut [[u8; 4]]> {
    let IRect { min, max } = part.translated(-area.min);
    let rows = pixels.chunks_exact_mut(area.size().x as usize).take(max.y as usize).skip(min.y as usize);
    rows.map(move |row| &mut row[min.x as usize..max.x as usize])
}

/// The picture of a game, redrawn for each frame.
pub struct Screen {
    /// Opaque RGBA, row by row.
    pub pixels: Vec<[u8; 4]>,
    /// The width and height of `pixels`.
    pub size: IVec2,
    /// Canvas pixels per pixel. The enlarged picture covers the canvas from its top left corner.
    pub magnification: f64,
    /// The map position of the top left corner.
    origin: DVec2,
    /// Pixels per map pixel.
    scale: f64,
    cache: SpriteCache,
    /// The pixels of a pass that is clipped.
    clipped_pixels: Vec<[u8; 4]>,
    /// The map of the last frame, and its limit on the number of pixels.
    pixel_limit: (PathBuf, f64),
}

impl Default for Screen {
    fn default() -> Self {
        Self {
            pixels: Vec::new(),
            size: IVec2::ZERO,
            magnification: 1.0,
            origin: DVec2::ZERO,
            scale: 1.0,
            cache: SpriteCache::with_large_quads(),
            clipped_pixels: Vec::new(),
            pixel_limit: (PathBuf::new(), MAX_PIXEL_COUNT),
        }
    }
}

impl Screen {
    /// Converts a position in canvas pixels to map pixels, as of the last frame.
    pub fn to_map_position(&self, canvas_position: DVec2) -> DVec2 {
        self.origin + canvas_position / (self.scale * self.magnification)
    }

    /// Returns the pixels that `area`, in map pixels, covers.
    fn to_pixel_area(&self, area: Rect) -> IRect {
        let [min, max] = [area.min, area.max].map(|point| ((point - self.origin) * self.scale + 0.500_001).floor());
        IRect { min: min.as_ivec2(), max: max.as_ivec2() }.intersection(IRect::new(IVec2::ZERO, self.size))
    }

    fn get_pixel_limit(&mut self, stage: &Stage) -> f64 {
        if self.pixel_limit.0 != stage.path {
            let has_text = stage.map.objects().any(|object| object.visible && matches!(object.shape, Shape::Text(_)));
            self.pixel_limit = (stage.path.clone(), if has_text { MAX_TEXT_PIXEL_COUNT } else { MAX_PIXEL_COUNT });
        }
        self.pixel_limit.1
    }

    /// Draws `playthrough` at the fraction `interpolation` of its last tick, for a canvas of `canvas_size` pixels.
    pub fn draw_game(
        &mut self,
        playthrough: &Playthrough,
        assets: &AssetCache,
        canvas_size: DVec2,
        interpolation: f64,
    ) {
        let stage = &**playthrough.stage();
        let canvas_size = canvas_size.max(DVec2::ONE);
        let Framing { center, zoom } = compute_framing(playthrough, canvas_size, interpolation);
        let scale = choose_scale(zoom, canvas_size, self.get_pixel_limit(stage));
        if scale != self.scale {
            self.cache = SpriteCache::with_large_quads();
        }
        self.scale = scale;
        self.magnification = zoom / scale;
        self.origin = -(canvas_size / 2.0 - center * zoom).round() / zoom;
        self.size = (canvas_size / self.magnification).ceil().as_ivec2();

        let whole_area = IRect::new(IVec2::ZERO, self.size);
        let canvas_area = Rect::new(self.origin, canvas_size / zoom);
        let clip_area = get_clip_area(playthrough, interpolation);
        let game_area = clip_area.map_or(whole_area, |area| self.to_pixel_area(area));
        self.pixels.clear();
        let margin_color = if clip_area.is_some() { BLACK } else { get_background(stage) };
        self.pixels.resize(whole_area.area() as usize, margin_color);
        let mut is_filled = clip_area.is_none();
        let frame = GameFrame { playthrough, stage, assets, interpolation };
        frame.visit_passes(clip_area.unwrap_or(canvas_area), |pass| {
            let area = pass.clip_area.map_or(game_area, |area| self.to_pixel_area(area).intersection(game_area));
            let fills_background = pass.fills_background || !std::mem::replace(&mut is_filled, true);
            let background = fills_background.then(|| get_background(pass.game.stage));
            self.draw_area(area, pass.offset, background, |raster| {
                pass.game.draw(&pass.create_view(raster.plane_area(), scale), raster);
            });
        });
    }

    /// Calls `draw` with a raster of `area`, for a map whose origin is at `offset`, after filling it with `background`.
    fn draw_area(&mut self, area: IRect, offset: DVec2, background: Option<[u8; 4]>, draw: impl FnOnce(&mut Raster)) {
        if area.is_empty() {
            return;
        }
        let Self { pixels, clipped_pixels, cache, origin, scale, size, .. } = self;
        let whole_area = IRect::new(IVec2::ZERO, *size);
        let draw_pixels = |pixels: &mut [[u8; 4]]| {
            if let Some(color) = background {
                pixels.fill(color);
            }
            let (origin, smooth) = (*origin - offset, *scale < 1.0);
            draw(&mut Raster { pixels, area, scale: DVec2::splat(*scale), origin, smooth, cache });
        };
        if area == whole_area {
            return draw_pixels(pixels);
        }
        clipped_pixels.clear();
        for row in iter_rows(pixels, whole_area, area) {
            clipped_pixels.extend_from_slice(row);
        }
        draw_pixels(clipped_pixels);
        for (row, drawn_row) in iter_rows(pixels, whole_area, area).zip(clipped_pixels.chunks(area.size().x as usize)) {
            row.copy_from_slice(drawn_row);
        }
    }
}
