//! The pixels of each tile of a tileset.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{AssetCache, Picture};
use crate::geometry::{IRect, IVec2};
use crate::map::{AnimationFrame, Tileset};

/// The most tiles that one sheet is divided into.
const MAX_SHEET_TILES: u32 = 1 << 22;

/// A part of a picture.
#[derive(Clone, Copy)]
pub struct TilePixels<'a> {
    /// The whole picture.
    pub picture: &'a Arc<Picture>,
    /// The pixels of the part.
    pub area: IRect,
}

/// A tileset with its pictures loaded. Sizes come from the pictures, not from the tileset file.
pub struct TilesetArt {
    /// The sheet, unless it is missing or there is none.
    pub sheet: Option<Arc<Picture>>,
    /// The columns and rows of the sheet, as declared if it is missing.
    pub layout: IVec2,
    /// The size of the largest tile.
    pub max_size: IVec2,
    /// The ids of all tiles, in display order.
    pub ids: Vec<u32>,
    sheet_areas: Vec<IRect>,
    tile_images: FxHashMap<u32, (Arc<Picture>, IRect)>,
    animations: FxHashMap<u32, (u64, Vec<AnimationFrame>)>,
}

impl TilesetArt {
    pub(super) fn new(tileset: &Tileset, assets: &AssetCache) -> Self {
        let sheet = tileset.image.as_ref().and_then(|image| assets.image(&tileset.directory, image).ok());
        let size = sheet.as_ref().map(|sheet| sheet.size).or(tileset.image.as_ref().map(|image| image.size));
        let layout = size.map_or(IVec2::ZERO, |size| tileset.sheet_layout(size));
        let sheet_tile_count = (layout.element_product() as u32).min(MAX_SHEET_TILES);
        let tile_images: FxHashMap<_, _> = (tileset.tiles.iter())
            .filter_map(|tile| {
                let picture = assets.image(&tileset.directory, tile.image.as_ref()?).ok()?;
                let crop = IRect::new(tile.crop_origin, tile.crop_size).intersection(picture.area());
                Some((tile.id, (picture.clone(), if crop.is_empty() { picture.area() } else { crop })))
            })
            .collect();
        let animations = tileset.tiles.iter().filter_map(|tile| {
            let frames = Some(tile.frames()).filter(|frames| !frames.is_empty())?;
            Some((tile.id, (frames.iter().map(|frame| u64::from(frame.milliseconds)).sum(), frames)))
        });
        let tiles_beyond_sheet =
            tileset.tiles.iter().filter(|tile| tile.image.is_some() && tile.id >= sheet_tile_count);
        Self {
            layout,
            max_size: tile_images.values().map(|(_, area)| area.size()).fold(tileset.tile_size, IVec2::max),
            ids: (0..sheet_tile_count).chain(tiles_beyond_sheet.map(|tile| tile.id)).collect(),
            sheet_areas: (0..sheet_tile_count)
                .filter(|_| sheet.is_some())
                .map(|id| tileset.sheet_rect(id, layout.x))
                .collect(),
            sheet,
            tile_images,
            animations: animations.collect(),
        }
    }

    /// A tile's own pixels; `None` if it has none.
    #[inline]
    pub fn pixels(&self, id: u32) -> Option<TilePixels<'_>> {
        match self.tile_images.get(&id) {
            Some((picture, area)) => Some(TilePixels { picture, area: *area }),
            None => Some(TilePixels { picture: self.sheet.as_ref()?, area: *self.sheet_areas.get(id as usize)? }),
        }
    }

    /// The frame of tile `id` at `milliseconds`, and its remaining milliseconds. `None` if it is not animated.
    #[inline]
    pub fn frame_at(&self, id: u32, milliseconds: u64) -> Option<(u32, u64)> {
        let (period, frames) = self.animations.get(&id)?;
        // As in Tiled, an animation stops on a frame that has no duration.
        let loops = frames.iter().all(|frame| frame.milliseconds > 0);
        let mut elapsed = if loops { milliseconds % period } else { milliseconds };
        for frame in frames {
            match elapsed.checked_sub(frame.milliseconds.into()) {
                _ if frame.milliseconds == 0 => return Some((frame.tile, u64::MAX)),
                Some(remainder) => elapsed = remainder,
                None => return Some((frame.tile, u64::from(frame.milliseconds) - elapsed)),
            }
        }
        None
    }
}
