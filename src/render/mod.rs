//! A map or a running game as an ordered list of quads and outlines, and that list as pixels.
//!
//! The canvas, the minimap and PNG files all draw through [`Scene`]; they differ only in their [`Sink`].

mod cell_layers;
#[cfg(feature = "check")]
mod changes;
mod game;
mod objects;
#[cfg(feature = "raster")]
mod picture_file;
#[cfg(any(feature = "export", all(feature = "web", not(feature = "text"))))]
pub(crate) mod prerendered_text;
#[cfg(feature = "raster")]
mod raster;
#[cfg(feature = "raster")]
mod rasterizer_layout;
#[cfg(feature = "raster")]
mod sampling;
mod sprites;
#[cfg(feature = "text")]
mod text;
mod tiles;

use std::cell::Cell;
use std::sync::Arc;

#[cfg(feature = "check")]
pub use changes::{ChangeMark, get_change_color, list_change_marks, render_changes_png};
pub use game::{GameView, draw_entity};
#[cfg(feature = "raster")]
pub use picture_file::{RenderOptions, frame_png, picture_bounds, rasterize_map, render_png, render_world_png};
#[cfg(feature = "raster")]
pub use raster::{Raster, SpriteCache};

use crate::geometry::{Color, DAffine2, DVec2, IRect, IVec2, Rect};
use crate::map::{BlendMode, Content, ElementKey, Gid, ImageLayer, Map, PlacedLayer, Projection};
use crate::project::{AssetCache, Picture, Project};

/// For each tile layer that `tmxrasterizer` shifts, the shifts in pixels of the cells whose `x + y` is even and odd.
type RasterizerLayout = rustc_hash::FxHashMap<ElementKey, [DVec2; 2]>;

/// A repeated image is drawn at most this often in one view.
const MAX_REPEATS: u64 = 1 << 22;

/// A part of a picture, somewhere on the plane.
#[derive(Clone, Copy)]
pub struct Quad<'a> {
    /// The whole picture.
    pub picture: &'a Arc<Picture>,
    /// The pixels to show.
    pub source: IRect,
    /// Takes the unit square of `source` to the plane.
    pub plane_from_unit: DAffine2,
    /// Multiplies the pixels. Its alpha includes the opacity.
    pub tint: Color,
    /// How it combines with what is below.
    pub blend: BlendMode,
}

/// The shape of an object that has no picture. Its line is equally thick at any zoom.
pub struct Outline<'a> {
    /// On the plane. A single point is drawn as a ring.
    pub points: &'a [DVec2],
    /// Whether the last point joins the first.
    pub closed: bool,
    /// The line's colour. A closed shape is faintly filled with it.
    pub color: Color,
}

/// Receives what a scene shows, from back to front.
pub trait Sink {
    /// Draws a part of a picture.
    fn quad(&mut self, quad: &Quad);

    /// Draws a shape.
    fn outline(&mut self, outline: &Outline);
}

/// How objects are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectStyle {
    /// As Tiled does: tiles, text and outlines.
    Plain,
    /// Entities as their sprites, and zones in their kinds' colours.
    Kinds,
    /// As in the game: only pictures and text that are not entities.
    Scenery,
}

/// What is looked at.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// The part of the plane to draw.
    pub area: Rect,
    /// Pixels per unit of the plane.
    pub scale: f64,
    /// The time for tile animations.
    pub milliseconds: u64,
    /// The point that parallax layers are seen from. Without it they do not shift.
    pub eye: Option<DVec2>,
}

/// A map, ready to be drawn.
pub struct Scene<'a> {
    /// What is drawn.
    pub map: &'a Map,
    /// Gives objects their kinds, sprites and colours.
    pub project: &'a Project,
    /// Where the pictures come from.
    pub assets: &'a AssetCache,
    /// How objects look.
    pub objects: ObjectStyle,
    /// Leaves out the tiles for which it returns false.
    pub tile_filter: Option<&'a dyn Fn(IVec2, Gid) -> bool>,
    projection: Projection,
    /// If set, tiles are positioned and objects ordered as by `tmxrasterizer`.
    rasterizer_layout: Option<&'a RasterizerLayout>,
    next_change: Cell<u64>,
}

impl<'a> Scene<'a> {
    /// A scene that shows every tile.
    pub fn new(map: &'a Map, project: &'a Project, assets: &'a AssetCache, objects: ObjectStyle) -> Self {
        Self {
            map,
            project,
            assets,
            objects,
            tile_filter: None,
            projection: map.projection(),
            rasterizer_layout: None,
            next_change: Cell::new(u64::MAX),
        }
    }

    /// The milliseconds until an animated tile that was drawn changes, if there was one.
    pub fn next_change(&self) -> Option<u64> {
        Some(self.next_change.get()).filter(|&wait| wait != u64::MAX)
    }

    /// How far a layer is shifted on the plane when seen from `eye`.
    pub fn shift(map: &Map, layer: &PlacedLayer, eye: Option<DVec2>) -> DVec2 {
        layer.offset + eye.map_or(DVec2::ZERO, |eye| (eye - map.parallax_origin) * (1.0 - layer.parallax))
    }

    /// Draws every visible layer.
    pub fn draw(&self, view: &View, sink: &mut impl Sink) {
        self.map
            .placed_layers()
            .iter()
            .filter(|layer| layer.visible)
            .for_each(|layer| self.draw_layer(layer, view, sink));
    }

    /// Draws one layer, visible or not. A group draws nothing itself.
    pub fn draw_layer(&self, layer: &PlacedLayer, view: &View, sink: &mut impl Sink) {
        let shift = Self::shift(self.map, layer, view.eye);
        match &layer.layer.content {
            Content::Tiles(tiles) if layer.layer.is_cell_layer() && self.objects != ObjectStyle::Plain => {
                self.draw_cells(&tiles.grid, layer, shift, view, sink)
            }
            Content::Tiles(tiles) => self.draw_tiles(&tiles.grid, layer, shift, view, sink),
            Content::Objects(objects) => self.draw_objects(objects, layer, shift, view, sink),
            Content::Image(image) => self.draw_image(image, layer, shift, view, sink),
            Content::Group(_) => {}
        }
    }

    /// The picture of an image layer and its size, which is the declared one if the picture is missing.
    fn image_of(&self, layer: &ImageLayer) -> Option<(Arc<Picture>, DVec2)> {
        let image = layer.image.as_ref().filter(|image| !image.is_blank())?;
        Some(match self.assets.image(&self.map.directory, image) {
            Ok(picture) => (picture.clone(), picture.size.as_dvec2()),
            Err(_) => (Picture::placeholder().clone(), image.size.max(self.map.tile_size).as_dvec2()),
        })
    }

    fn draw_image(&self, content: &ImageLayer, layer: &PlacedLayer, shift: DVec2, view: &View, sink: &mut impl Sink) {
        let Some((picture, size)) = self.image_of(content) else { return };
        let in_view = IRect::covering(view.area.translated(-shift).scaled(size.recip()));
        let repeats = glam::BVec2::new(content.repeat_x, content.repeat_y);
        let allowed = IRect {
            min: IVec2::select(repeats, IVec2::MIN, IVec2::ZERO),
            max: IVec2::select(repeats, IVec2::MAX, IVec2::ONE),
        };
        for place in in_view.intersection(allowed).cells().take(MAX_REPEATS as usize) {
            let plane_from_unit = Rect::new(shift + place.as_dvec2() * size, size).unit_transform();
            sink.quad(&Quad {
                picture: &picture,
                source: picture.area(),
                plane_from_unit,
                tint: layer.tint.faded(layer.opacity),
                blend: layer.blend,
            });
        }
    }
}
