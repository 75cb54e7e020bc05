//! The pixels of tiles, and new images for the tiles that Godot cannot draw from their own.
//!
//! Godot centers a tile on its cell, shifts it by whole pixels and may flip or transpose it, and it needs the frames of
//! an animation side by side. *Cell space* has its origin at the center of a cell.

use std::sync::Arc;

use crate::format::limits;
use crate::geometry::{DAffine2, DVec2, IRect, IVec2, Rect, ivec2, without_noise};
use crate::map::{Gid, Image, Projection, TileRef, Tileset};
use crate::project::{AssetCache, Picture, TilePixels, TilesetArt};

/// The duration in seconds of the frame on which an animation stops.
const ENDLESS_SECONDS: f64 = 1e9;

/// A resolved tileset with its pixels.
#[derive(Clone)]
pub struct TileImages {
    pub tileset: Arc<Tileset>,
    pub art: Arc<TilesetArt>,
}

impl TileImages {
    pub fn new(tileset: &Arc<Tileset>, assets: &AssetCache) -> Self {
        Self { tileset: tileset.clone(), art: assets.art(tileset) }
    }

    /// Returns tile `id` with the flip bits `flags`.
    pub fn get_tile(&self, id: u32, flags: u32) -> TileRef<'_> {
        TileRef { tileset: &self.tileset, id, gid: Gid(flags) }
    }

    /// Returns the image that has the pixels of tile `id`.
    pub fn get_image(&self, id: u32) -> Option<&Image> {
        self.tileset.tiles.get(id).and_then(|tile| tile.image.as_ref()).or(self.tileset.image.as_ref())
    }

    /// Returns the pixels of tile `id`, or those of the placeholder if its image is missing.
    pub fn get_pixels(&self, id: u32) -> TilePixels<'_> {
        let placeholder = Picture::placeholder();
        self.art.pixels(id).unwrap_or(TilePixels { picture: placeholder, area: placeholder.area() })
    }

    /// Returns the size at which tile `id` is drawn.
    pub fn get_size(&self, id: u32) -> DVec2 {
        let size = self.art.pixels(id).map_or_else(|| self.tileset.declared_size(id), |pixels| pixels.area.size());
        size.max(IVec2::ONE).as_dvec2()
    }

    /// Returns the tile id and the seconds of each frame of tile `id`. It is empty for a still tile.
    pub fn list_frames(&self, id: u32) -> Vec<(u32, f64)> {
        let mut frames = Vec::new();
        for frame in self.tileset.tiles.get(id).map(|tile| tile.frames()).unwrap_or_default() {
            if frame.milliseconds == 0 {
                frames.push((frame.tile, ENDLESS_SECONDS));
                break;
            }
            frames.push((frame.tile, f64::from(frame.milliseconds) / 1000.0));
        }
        frames
    }

    /// Returns the transform from the unit square of tile `id`, with the flip bits `flags`, to cell space.
    pub fn place_tile(&self, id: u32, flags: u32, projection: &Projection) -> DAffine2 {
        let bottom_left = projection.tile_size * DVec2::new(-0.5, 0.5);
        self.get_tile(id, flags).in_cell(self.get_size(id), bottom_left, projection)
    }
}

/// Returns the smallest rectangle in cell space that covers a tile, lies on the pixel grid of cells of `cell_size`, and
/// has its center at whole coordinates.
pub fn compute_region(cell_from_unit: DAffine2, cell_size: DVec2) -> Rect {
    let bounds = Rect::new(DVec2::ZERO, DVec2::ONE).transformed(cell_from_unit).translated(cell_size / 2.0);
    let min = bounds.min.map(without_noise).floor();
    let max = bounds.max.map(without_noise).ceil().max(min + 1.0);
    let padding = (min + max - cell_size).rem_euclid(DVec2::splat(2.0));
    Rect { min, max: max + padding }.translated(-cell_size / 2.0)
}

/// Draws the `region` of cell space once for each of `tiles`, in rows of `column_count`. An error is the cause of a
/// failure.
pub fn draw_sheet(
    tiles: &[TilePixels],
    cell_from_unit: DAffine2,
    region: Rect,
    column_count: i32,
) -> Result<Picture, String> {
    let layout = ivec2(column_count, tiles.len().div_ceil(column_count as usize) as i32);
    let size = region.size() * layout.as_dvec2();
    if !(size.element_product() <= limits::IMAGE_PIXELS as f64 && size.max_element() <= limits::IMAGE_SIDE.into()) {
        return Err(format!("its image for Godot would have {}×{} pixels, which is over the limit", size.x, size.y));
    }
    let (size, tile_size) = (size.as_ivec2(), region.size().as_ivec2());
    let unit_from_cell = cell_from_unit.inverse();
    let mut pixels = vec![[0; 4]; size.element_product() as usize];
    for (tile, coordinates) in tiles.iter().zip(IRect::new(IVec2::ZERO, layout).cells()) {
        let source_area = tile.area.intersection(tile.picture.area());
        for point in IRect::new(IVec2::ZERO, tile_size).cells() {
            let unit_point = unit_from_cell.transform_point2(region.min + point.as_dvec2() + 0.5);
            let source = (unit_point * tile.area.size().as_dvec2()).floor().as_ivec2().saturating_add(tile.area.min);
            if source_area.contains(source) {
                let target = coordinates * tile_size + point;
                pixels[(target.y * size.x + target.x) as usize] =
                    tile.picture.pixels[(source.y * tile.picture.size.x + source.x) as usize];
            }
        }
    }
    Ok(Picture::new(size, pixels))
}

/// Whether all pixels of `tile` are transparent.
pub fn is_transparent(tile: TilePixels) -> bool {
    let mut points = tile.area.intersection(tile.picture.area()).cells();
    points.all(|point| tile.picture.pixels[(point.y * tile.picture.size.x + point.x) as usize][3] == 0)
}
