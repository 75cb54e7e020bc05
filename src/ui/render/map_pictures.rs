//! Pictures of the maps in the world view and around the edited map, drawn on worker threads. Each map has a small
//! overview, and tiles at power-of-two zooms. An outdated or coarser picture is shown until the right one is ready.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use egui::{Color32, Context, Painter, Rect, TextureFilter, TextureHandle, TextureOptions};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::editor::threads::create_background_pool;
use crate::editor::view::world::MapSummary;
use crate::geometry::{self, DVec2, IRect, IVec2};
use crate::project::AssetCache;
use crate::render::{ObjectStyle, Scene, SpriteCache};
use crate::ui::render::surface::{Surface, to_vec2};
use crate::ui::render::{PIXEL_ART_FILTER, draw_image};

/// The side length of a tile, in pixels.
const TILE_SIZE: i32 = 256;
/// The longer side of an overview is at most this many pixels, and more than half of it.
const OVERVIEW_SIZE: f64 = 128.0;
/// The most tiles that are queued at once. It bounds the work that a change of the view makes useless.
const MAX_QUEUED_TILES: usize = 192;
/// Above this many pixels, the tiles that the last frame did not use are dropped.
const MAX_CACHED_PIXELS: u64 = 32 << 20;

thread_local! {
    /// A worker's scaled sprites, for the filtered and the unfiltered zooms. Maps mostly share their art.
    static SPRITE_CACHES: RefCell<[SpriteCache; 2]> = RefCell::default();
}

/// Identifies a tile of one map. Its zoom is 2 to the power of `-level`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TileKey {
    /// The hash of the map's path.
    map_hash: u64,
    level: i32,
    coordinates: IVec2,
}

#[derive(Default)]
struct Tile {
    /// The texture, with the area of the map that it shows.
    picture: Option<(TextureHandle, geometry::Rect)>,
    /// The id of the summary that `picture` was drawn from.
    drawn_id: u64,
    pixel_count: u64,
    is_queued: bool,
    last_used_frame: u64,
}

type DrawnTile = (TileKey, Tile);

/// The cache of pictures.
pub struct MapPictures {
    tiles: FxHashMap<TileKey, Tile>,
    /// The missing or outdated tiles of this frame.
    requests: Vec<(TileKey, Arc<MapSummary>)>,
    queued_count: usize,
    frame_number: u64,
    results: (Sender<DrawnTile>, Receiver<DrawnTile>),
    /// Created with the first request. The shared pool would make pictures wait behind checks.
    pool: Option<rayon::ThreadPool>,
}

impl Default for MapPictures {
    fn default() -> Self {
        Self {
            tiles: FxHashMap::default(),
            requests: Vec::new(),
            queued_count: 0,
            frame_number: 0,
            results: channel(),
            pool: None,
        }
    }
}

fn get_zoom(level: i32) -> f64 {
    f64::from(-level).exp2()
}

fn get_overview_level(summary: &MapSummary) -> i32 {
    (f64::from(summary.bounds.size().max_element()) / OVERVIEW_SIZE).log2().ceil().max(0.0) as i32
}

/// Returns the pixels that the whole map covers at `level`.
fn get_pixel_bounds(summary: &MapSummary, level: i32) -> IRect {
    IRect::covering(summary.bounds.as_rect().scaled(DVec2::splat(get_zoom(level))))
}

fn get_tile_pixels(summary: &MapSummary, key: TileKey) -> IRect {
    let bounds = get_pixel_bounds(summary, key.level);
    IRect::new(bounds.min.saturating_add(key.coordinates * TILE_SIZE), IVec2::splat(TILE_SIZE)).intersection(bounds)
}

fn get_tile_area(summary: &MapSummary, key: TileKey) -> geometry::Rect {
    get_tile_pixels(summary, key).as_rect().scaled(DVec2::splat(get_zoom(-key.level)))
}

fn draw_tile(
    context: &Context,
    assets: &AssetCache,
    summary: &MapSummary,
    key: TileKey,
    caches: &mut [SpriteCache; 2],
) -> DrawnTile {
    let picture = summary.loaded.as_ref().ok().map(|loaded| {
        let scene = Scene::new(&loaded.map, &loaded.project, assets, ObjectStyle::Kinds);
        let background = loaded.map.background.unwrap_or_default();
        let cache = &mut caches[usize::from(key.level == 0)];
        let image = draw_image(&scene, None, get_tile_pixels(summary, key), get_zoom(key.level), background, cache);
        let filter = if key.level == 0 { PIXEL_ART_FILTER } else { TextureOptions::LINEAR };
        let mipmap_mode = (key.level == get_overview_level(summary)).then_some(TextureFilter::Linear);
        (
            context.load_texture("map picture", image, TextureOptions { mipmap_mode, ..filter }),
            get_tile_area(summary, key),
        )
    });
    (key, Tile { picture, drawn_id: summary.id, pixel_count: get_tile_pixels(summary, key).area(), ..Tile::default() })
}

impl MapPictures {
    /// Takes in the finished tiles. Call it once before a frame's [`Self::paint_map`].
    pub fn begin_frame(&mut self) {
        self.frame_number += 1;
        for (key, tile) in self.results.1.try_iter() {
            self.queued_count -= 1;
            self.tiles.insert(key, tile);
        }
    }

    fn request_tile(&mut self, key: TileKey, summary: &Arc<MapSummary>) {
        let tile = self.tiles.entry(key).or_default();
        tile.last_used_frame = self.frame_number;
        if tile.drawn_id != summary.id && !tile.is_queued {
            self.requests.push((key, summary.clone()));
        }
    }

    /// Paints the visible part of a map whose origin is at `position` of `surface`, multiplied by `tint`.
    pub fn paint_map(
        &mut self,
        painter: &Painter,
        surface: Surface,
        summary: &Arc<MapSummary>,
        position: DVec2,
        tint: Color32,
    ) {
        let Ok(loaded) = &summary.loaded else { return };
        let map_hash = FxBuildHasher.hash_one(loaded.path.as_os_str());
        let overview_level = get_overview_level(summary);
        let level = (-surface.zoom.log2().ceil() as i32).clamp(0, overview_level);
        if level < overview_level {
            self.request_tile(TileKey { map_hash, level: overview_level, coordinates: IVec2::ZERO }, summary);
        }
        let visible_area = surface.to_map_area(painter.clip_rect()).translated(-position);
        let bounds = get_pixel_bounds(summary, level);
        let visible_pixels = IRect::covering(visible_area.scaled(DVec2::splat(get_zoom(level)))).intersection(bounds);
        let map_area = summary.bounds.as_rect();
        for coordinates in visible_pixels.translated(-bounds.min).in_blocks(IVec2::splat(TILE_SIZE)).cells() {
            let key = TileKey { map_hash, level, coordinates };
            self.request_tile(key, summary);
            let mut fallback_keys = (level..=overview_level).map(|other| TileKey {
                map_hash,
                level: other,
                coordinates: coordinates >> (other - level),
            });
            let Some((texture, texture_area)) = fallback_keys.find_map(|key| self.tiles.get(&key)?.picture.as_ref())
            else {
                continue;
            };
            let tile_area = get_tile_area(summary, key);
            let area = geometry::Rect { min: tile_area.min.max(map_area.min), max: tile_area.max.min(map_area.max) };
            let [min, max] =
                [area.min, area.max].map(|corner| to_vec2((corner - texture_area.min) / texture_area.size()).to_pos2());
            painter.image(texture.id(), surface.to_window_rect(area.translated(position)), Rect { min, max }, tint);
        }
    }

    /// Queues this frame's requests, the coarsest first, and evicts old tiles. Returns whether all were current.
    pub fn end_frame(&mut self, context: &Context, assets: &Arc<AssetCache>) -> bool {
        let mut requests = std::mem::take(&mut self.requests);
        let is_sharp = requests.is_empty() && self.queued_count == 0;
        if !is_sharp && self.tiles.values().map(|tile| tile.pixel_count).sum::<u64>() > MAX_CACHED_PIXELS {
            self.tiles.retain(|_, tile| tile.last_used_frame == self.frame_number || tile.is_queued);
        }
        requests.sort_by_key(|(key, _)| -key.level);
        requests.truncate(MAX_QUEUED_TILES - self.queued_count);
        if requests.is_empty() {
            return is_sharp;
        }
        self.pool = self.pool.take().or_else(create_background_pool);
        let Some(pool) = &self.pool else { return is_sharp };
        self.queued_count += requests.len();
        for (key, summary) in requests {
            self.tiles.entry(key).or_default().is_queued = true;
            let results = self.results.0.clone();
            let context = context.clone();
            let assets = assets.clone();
            pool.spawn_fifo(move || {
                _ = results
                    .send(SPRITE_CACHES.with_borrow_mut(|caches| draw_tile(&context, &assets, &summary, key, caches)));
                // The delay batches several tiles into one frame.
                context.request_repaint_after(Duration::from_millis(30));
            });
        }
        is_sharp
    }
}
