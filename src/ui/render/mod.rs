//! Draws scenes in egui, as textured meshes or as raster tiles from worker threads. Independent of the editor's
//! documents, except for the caches of raster tiles, map pictures and thumbnails.

pub mod compositor;
pub mod map_pictures;
pub mod meshes;
pub mod raster_tiles;
pub mod region_thumbnails;
pub mod surface;
pub mod textures;
pub mod thumbnails;

use egui::{ColorImage, TextureOptions};

use crate::geometry::{Color, DVec2, IRect, IVec2};
use crate::map::{BlendMode, ElementKey, Map};
use crate::render::{Raster, Scene, Sink, SpriteCache, View};

/// The opacity factor of the other layers while one is highlighted.
const DIMMED_OPACITY: f64 = 0.3;

/// Draws the visible layers. If `highlighted` is set, all but that layer and its descendants are dimmed.
pub fn draw_map(scene: &Scene, highlighted: Option<ElementKey>, view: &View, sink: &mut impl Sink) {
    let mut highlighted_depth = None;
    for mut placed in scene.map.placed_layers() {
        highlighted_depth = if Some(*placed.layer.key) == highlighted {
            Some(placed.depth)
        } else {
            highlighted_depth.filter(|&depth| placed.depth > depth)
        };
        if highlighted.is_some() && highlighted_depth.is_none() {
            placed.opacity *= DIMMED_OPACITY;
        }
        if placed.visible {
            scene.draw_layer(&placed, view, sink);
        }
    }
}

/// Rasterizes `area`, which is in pixels at `zoom`.
pub fn draw_image(
    scene: &Scene,
    highlighted: Option<ElementKey>,
    area: IRect,
    zoom: f64,
    background: Color,
    cache: &mut SpriteCache,
) -> ColorImage {
    let mut pixels = vec![background.premultiplied(); area.area() as usize];
    let mut raster =
        Raster { pixels: &mut pixels, area, scale: DVec2::splat(zoom), origin: DVec2::ZERO, smooth: zoom < 1.0, cache };
    draw_map(
        scene,
        highlighted,
        &View { area: raster.plane_area(), scale: zoom, milliseconds: 0, eye: None },
        &mut raster,
    );
    to_color_image(area.size(), &pixels)
}

pub fn to_color_image(size: IVec2, pixels: &[[u8; 4]]) -> ColorImage {
    ColorImage::from_rgba_premultiplied([size.x as usize, size.y as usize], pixels.as_flattened())
}

/// Nearest-neighbour magnification with linear minification.
pub const PIXEL_ART_FILTER: TextureOptions =
    TextureOptions { minification: egui::TextureFilter::Linear, ..TextureOptions::NEAREST };

/// Returns whether a visible layer of `map` has a blend mode other than `Normal`.
pub fn has_blended_layer(map: &Map) -> bool {
    map.placed_layers().iter().any(|placed| placed.visible && placed.blend != BlendMode::Normal)
}
