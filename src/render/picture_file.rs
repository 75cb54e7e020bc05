//! A whole map or world as a PNG file, drawn and compressed in bands on all cores.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};

use super::rasterizer_layout::{align_to_chunks, compute_layout};
use super::sampling::Pixel;
use super::{ObjectStyle, Raster, RasterizerLayout, Scene, SpriteCache, View};
use crate::format::atlas::{Frame, FrameRotation};
use crate::format::deflate::{Packer, Wrapper};
use crate::format::limits;
use crate::geometry::{DVec2, IRect, IVec2, Rect, ivec2};
use crate::map::{Content, Map, Object, Orientation, PlacedLayer};
use crate::parallel::map_with_scratch;
use crate::project::{AssetCache, LoadedMap, Picture};

/// About this many pixels are drawn and compressed as one piece of work.
const BAND_PIXELS: i32 = 1 << 20;
/// Below this level wide pictures of tiles double in size, and above it they gain little.
const PNG_LEVEL: u32 = 4;

/// How a map is drawn. The choices are those of Tiled's `tmxrasterizer`.
#[derive(Clone, Debug, Default)]
pub struct RenderOptions {
    /// Pixels per pixel of the map; 1 if not given.
    pub scale: Option<f64>,
    /// Overrules `scale`: each tile is this many pixels wide and high.
    pub tile_size: Option<u32>,
    /// Overrules both: the picture is shrunk to fit a square of this side.
    pub size: Option<u32>,
    /// Nearest-neighbour scaling.
    pub no_smoothing: bool,
    /// Also draws hidden layers.
    pub ignore_visibility: bool,
    /// Layers and groups to leave out, in any letter case.
    pub hide_layers: Vec<String>,
    /// If any are named, only these layers are drawn.
    pub show_layers: Vec<String>,
    /// Objects to leave out, in any letter case.
    pub hide_objects: Vec<String>,
    /// If any are named, only these objects are drawn.
    pub show_objects: Vec<String>,
    /// Leaves out all tile layers.
    pub hide_tile_layers: bool,
    /// Leaves out all object layers.
    pub hide_object_layers: bool,
    /// Leaves out all image layers.
    pub hide_image_layers: bool,
    /// The time for tile animations.
    pub milliseconds: u64,
    /// Draws entities as their sprites and zones in their colours.
    pub kinds: bool,
}

fn is_among(name: &str, names: &[String]) -> bool {
    names.iter().any(|listed| listed.to_lowercase() == name.to_lowercase())
}

impl RenderOptions {
    /// The layers to draw. Naming a group names all that is in it.
    fn layers<'m>(&self, map: &'m Map) -> Vec<PlacedLayer<'m>> {
        let (mut layers, mut path) = (map.placed_layers(), Vec::new());
        layers.retain(|placed| {
            path.truncate(placed.depth);
            path.push(&placed.layer.name);
            let is_named = |names| path.iter().any(|name| is_among(name, names));
            let hidden_by_type = match placed.layer.content {
                Content::Tiles(_) => self.hide_tile_layers,
                Content::Objects(_) => self.hide_object_layers,
                Content::Image(_) => self.hide_image_layers,
                Content::Group(_) => true,
            };
            !hidden_by_type
                && (placed.visible || self.ignore_visibility)
                && !is_named(&self.hide_layers)
                && (self.show_layers.is_empty() || is_named(&self.show_layers))
        });
        layers
    }

    fn hides(&self, object: &Object) -> bool {
        is_among(&object.name, &self.hide_objects)
            || !(self.show_objects.is_empty() || is_among(&object.name, &self.show_objects))
    }

    /// Returns the scale for `size` pixels of content. A world has no `tile_size`.
    fn get_scale(&self, tile_size: Option<IVec2>, size: DVec2) -> DVec2 {
        match (self.size.filter(|&side| side > 0), self.tile_size.filter(|&side| side > 0).zip(tile_size)) {
            (Some(side), _) => DVec2::splat((f64::from(side) / size.max_element()).min(1.0)),
            (_, Some((side, tile_size))) => f64::from(side) / tile_size.as_dvec2(),
            _ => DVec2::splat(self.scale.unwrap_or(1.0)),
        }
    }
}

fn round_outward(area: Rect) -> Rect {
    Rect { min: area.min.floor(), max: area.max.ceil() }
}

/// Returns the bounds of the cells of `map`, rounded as Tiled does.
fn compute_grid_bounds(map: &Map) -> Rect {
    let mut cells = map.cell_bounds();
    if map.infinite {
        cells = if cells.is_empty() { IRect::new(IVec2::ZERO, IVec2::ONE) } else { align_to_chunks(cells) };
    }
    // A rounding error must not move a corner across the edge of a pixel.
    let grid = Rect::around(map.projection().block_outline(cells).map(|corner| (corner * 1024.0).round() / 1024.0));
    match map.orientation {
        Orientation::Isometric => Rect::new(grid.min.trunc(), grid.size().floor()),
        _ => round_outward(grid),
    }
}

/// The part of the plane that a picture of the whole map shows.
pub fn picture_bounds(scene: &Scene) -> Rect {
    let map = scene.map;
    let mut bounds = compute_grid_bounds(map);
    // As in Tiled, the offsets of tile layers add a margin around the images too, and objects add nothing.
    let mut margin = Rect::default();
    for placed in map.placed_layers() {
        match &placed.layer.content {
            Content::Tiles(_) => margin = margin.union(round_outward(Rect::new(placed.offset, DVec2::ZERO))),
            Content::Image(content) => {
                let image = content.image.as_ref().filter(|image| !image.is_blank());
                let picture = image.and_then(|image| scene.assets.image(&map.directory, image).ok());
                let size = picture.map_or(DVec2::ZERO, |picture| picture.size.as_dvec2());
                let wider = bounds.union(round_outward(Rect::new(placed.offset, size)));
                let repeats = glam::BVec2::new(content.repeat_x, content.repeat_y);
                bounds.min = DVec2::select(repeats, bounds.min, wider.min);
                bounds.max = DVec2::select(repeats, bounds.max, wider.max);
            }
            Content::Objects(_) | Content::Group(_) => {}
        }
    }
    Rect { min: bounds.min + margin.min, max: bounds.max + margin.max }
}

/// The part of the plane that a picture shows, and its scale.
#[derive(Clone, Copy)]
struct PictureFrame {
    bounds: Rect,
    scale: DVec2,
}

impl PictureFrame {
    fn around_map(loaded: &LoadedMap, assets: &AssetCache, options: &RenderOptions) -> Self {
        let bounds = picture_bounds(&Scene::new(&loaded.map, &loaded.project, assets, ObjectStyle::Plain));
        Self { bounds, scale: options.get_scale(Some(loaded.map.tile_size), bounds.size()) }
    }

    /// Returns the size in pixels, unless it is empty or over a limit.
    fn check_size(self, max_pixels: u64, max_side: i32, advice: &str) -> Result<IVec2, String> {
        let size = (self.bounds.size() * self.scale).floor();
        if !size.is_finite() || size.min_element() < 1.0 {
            return Err("the picture would have no pixels".into());
        }
        if size.element_product() > max_pixels as f64 || size.max_element() > f64::from(max_side) {
            return Err(format!(
                "a picture of {}×{} is over the limit of {max_pixels} pixels, or {max_side} along a side{advice}",
                size.x, size.y
            ));
        }
        Ok(size.as_ivec2())
    }
}

/// A map with its position in a picture, ready to be drawn in parts.
struct MapRasterizer<'a> {
    loaded: &'a LoadedMap,
    assets: &'a AssetCache,
    options: &'a RenderOptions,
    /// The loaded map, with the objects that `options` exclude made invisible.
    map: Map,
    layout: RasterizerLayout,
    origin: DVec2,
    scale: DVec2,
}

impl<'a> MapRasterizer<'a> {
    /// `frame` is in the map's own plane.
    fn new(loaded: &'a LoadedMap, assets: &'a AssetCache, options: &'a RenderOptions, frame: PictureFrame) -> Self {
        let mut map = loaded.map.clone();
        if !options.hide_objects.is_empty() || !options.show_objects.is_empty() {
            map.edit_objects(|object| options.hides(object), |object| object.visible = false);
        }
        let layout = compute_layout(&Scene::new(&map, &loaded.project, assets, ObjectStyle::Plain));
        Self { loaded, assets, options, map, layout, origin: frame.bounds.min, scale: frame.scale }
    }

    /// Draws `area` of the picture over the premultiplied `pixels`.
    fn draw_area(&self, cache: &mut SpriteCache, area: IRect, pixels: &mut [Pixel]) {
        let Self { options, origin, scale, .. } = *self;
        let mut raster = Raster { pixels, area, scale, origin, smooth: !options.no_smoothing, cache };
        let view = View {
            area: raster.plane_area(),
            scale: scale.min_element(),
            milliseconds: options.milliseconds,
            eye: None,
        };
        let style = if options.kinds { ObjectStyle::Kinds } else { ObjectStyle::Plain };
        let mut scene = Scene::new(&self.map, &self.loaded.project, self.assets, style);
        scene.rasterizer_layout = (!options.kinds).then_some(&self.layout);
        for layer in options.layers(&self.map) {
            scene.draw_layer(&layer, &view, &mut raster);
        }
    }
}

/// Draws a map and returns the PNG file, or why there is none.
pub fn render_png(loaded: &LoadedMap, assets: &AssetCache, options: &RenderOptions) -> Result<Vec<u8>, String> {
    let frame = PictureFrame::around_map(loaded, assets, options);
    encode_maps(frame, &[MapRasterizer::new(loaded, assets, options, frame)])
}

/// Draws `maps` in order, each with its origin at its position, and returns the PNG file. As in `tmxrasterizer`, the
/// picture covers the maps' cells only, and [`RenderOptions::tile_size`] is ignored.
pub fn render_world_png(
    maps: &[(LoadedMap, IVec2)],
    assets: &AssetCache,
    options: &RenderOptions,
) -> Result<Vec<u8>, String> {
    let map_bounds =
        maps.iter().map(|(loaded, position)| compute_grid_bounds(&loaded.map).translated(position.as_dvec2()));
    let bounds = map_bounds.reduce(Rect::union).unwrap_or_default();
    let frame = PictureFrame { bounds, scale: options.get_scale(None, bounds.size()) };
    let rasterizers = maps.iter().map(|(loaded, position)| {
        MapRasterizer::new(
            loaded,
            assets,
            options,
            PictureFrame { bounds: bounds.translated(-position.as_dvec2()), ..frame },
        )
    });
    encode_maps(frame, &Vec::from_iter(rasterizers))
}

fn encode_maps(frame: PictureFrame, rasterizers: &[MapRasterizer]) -> Result<Vec<u8>, String> {
    let size = frame.check_size(limits::PICTURE_PIXELS, limits::PICTURE_SIDE, "; use --scale or --size")?;
    let draw_band = |cache: &mut SpriteCache, area: IRect, pixels: &mut [Pixel]| {
        for rasterizer in rasterizers {
            rasterizer.draw_area(cache, area, pixels);
        }
        for pixel in pixels.iter_mut().filter(|pixel| !matches!(pixel[3], 0 | 255)) {
            let alpha = u32::from(pixel[3]);
            for channel in &mut pixel[..3] {
                *channel = ((u32::from(*channel) * 255 + alpha / 2) / alpha).min(255) as u8;
            }
        }
    };
    encode_png(size, draw_band).map_err(|error| error.to_string())
}

/// Draws a map at scale 1 over its background color, as Tiled does for a map that is used as an image.
pub fn rasterize_map(loaded: &LoadedMap, assets: &AssetCache) -> Result<Picture, String> {
    let options = RenderOptions { no_smoothing: true, ..RenderOptions::default() };
    let frame = PictureFrame::around_map(loaded, assets, &options);
    let area = IRect::new(IVec2::ZERO, frame.check_size(limits::IMAGE_PIXELS, limits::IMAGE_SIDE, "")?);
    let mut pixels = vec![loaded.map.background.unwrap_or_default().premultiplied(); area.area() as usize];
    MapRasterizer::new(loaded, assets, &options, frame).draw_area(&mut SpriteCache::default(), area, &mut pixels);
    Ok(Picture::new(area.size(), pixels))
}

/// A PNG whose bands of straight RGBA pixels come from `draw`. Each band is compressed on its own, and the pieces
/// are joined into one zlib stream.
fn encode_png(size: IVec2, draw: impl Fn(&mut SpriteCache, IRect, &mut [Pixel]) + Sync) -> io::Result<Vec<u8>> {
    let rows = (BAND_PIXELS / size.x).min(size.y / 8).max(16).min(4 * BAND_PIXELS / size.x);
    let byte_count = AtomicU64::new(0);
    let bands: Vec<_> = IRect::new(IVec2::ZERO, size).bands(rows).collect();
    let compress = |(cache, pixels): &mut (SpriteCache, Vec<Pixel>), band: &IRect| {
        pixels.clear();
        pixels.resize(band.area() as usize, [0; 4]);
        draw(cache, *band, pixels);
        let mut packer = Packer::new(Wrapper::Zlib, PNG_LEVEL);
        // Each row starts with its filter: none, since repeated tiles compress best as they are.
        let mut parts = pixels.chunks(size.x as usize).flat_map(|row| [&[0], bytemuck::cast_slice(row)]);
        parts.try_for_each(|part| packer.write(part))?;
        let piece = packer.finish(band.max.y == size.y)?;
        if byte_count.fetch_add(piece.get_byte_count(), Ordering::Relaxed) > limits::PICTURE_BYTES {
            let limit = limits::PICTURE_BYTES >> 20;
            return Err(io::Error::other(format!("the PNG is over the limit of {limit} MiB; use --scale or --size")));
        }
        Ok(piece)
    };
    let pieces = map_with_scratch::<_, _, _, io::Result<_>>(&bands, compress)?;

    let mut file = Vec::with_capacity(byte_count.into_inner() as usize + 12 * bands.len() + 128);
    let mut encoder = png::Encoder::new(&mut file, size.x as u32, size.y as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    for part in Wrapper::Zlib.wrap_pieces(pieces) {
        writer.write_chunk(png::chunk::IDAT, &part)?;
    }
    writer.finish()?;
    Ok(file)
}

/// One frame of an atlas as a PNG: upright, at its untrimmed size, with its colours exactly as on `page`.
pub fn frame_png(frame: &Frame, page: &image::RgbaImage) -> io::Result<Vec<u8>> {
    let packed = frame.area.size();
    encode_png(frame.size.max(IVec2::ONE), |_, band, pixels| {
        for (pixel, at) in pixels.iter_mut().zip(band.cells().map(|at| at - frame.trim)) {
            let inside = match frame.turn {
                FrameRotation::None => at,
                FrameRotation::Clockwise => ivec2(packed.x - 1 - at.y, at.x),
                FrameRotation::Anticlockwise => ivec2(at.y, packed.y - 1 - at.x),
                FrameRotation::Half => packed - 1 - at,
            };
            let on_page = Some(frame.area.min + inside).filter(|&on_page| frame.area.contains(on_page));
            *pixel =
                on_page.and_then(|at| page.get_pixel_checked(at.x as u32, at.y as u32)).map_or([0; 4], |found| found.0);
        }
    })
}
