//! A cache of square raster tiles that worker threads draw. It serves views with too many quads, blend modes while
//! editing, and the minimap. A stale tile, or one of another zoom, is shown until the current one is ready.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use egui::{Color32, ColorImage, Context, Painter, Rect, TextureHandle};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::editor::document::{DocumentId, MapDiff};
use crate::editor::edit::cells::to_block;
use crate::editor::tab::TabRef;
use crate::editor::threads::{count_background_threads, lower_thread_priority};
use crate::geometry;
use crate::geometry::{Color, DVec2, IRect, IVec2, ivec2};
use crate::map::{ElementKey, Map, PlacedLayer};
use crate::project::{AssetCache, Project};
use crate::render::{ObjectStyle, Scene, SpriteCache};
use crate::ui::render::surface::{Surface, to_vec2};
use crate::ui::render::{PIXEL_ART_FILTER, draw_image};

/// The side length of a raster tile, in screen pixels.
const TILE_SIZE: i32 = 256;
/// The longer side of the whole-map overview, in pixels.
const OVERVIEW_SIZE: f64 = 500.0;
const MAX_TILE_COUNT: usize = 400;
/// Above this count, the dirty areas are replaced by their bounding box.
const MAX_DIRTY_AREAS: usize = 64;

/// The bit pattern of a zoom, and a tile's grid coordinates at that zoom.
type TileKey = (u64, IVec2);

/// An immutable copy of everything that the workers draw from.
struct SceneSnapshot {
    map_id: DocumentId,
    version: u64,
    map: Arc<Map>,
    project: Arc<Project>,
    /// Reads files that are not cached, so only the workers use it.
    assets: Arc<AssetCache>,
    asset_revision: u64,
    highlighted: Option<ElementKey>,
}

/// A cache entry. It is current if `drawn_generation >= required_generation`.
struct RasterTile {
    texture: Option<TextureHandle>,
    /// The snapshot generation from which `texture` was drawn.
    drawn_generation: u64,
    /// The last generation that changed this tile's area.
    required_generation: u64,
    last_used_frame: u64,
}

/// The state shared between the UI thread and the workers.
#[derive(Default)]
struct RenderQueue {
    /// The tiles to draw, highest priority last.
    pending: Vec<TileKey>,
    /// The latest snapshot, with its generation.
    snapshot: Option<(u64, Arc<SceneSnapshot>)>,
    /// The tiles that are being drawn, or are in `completed`.
    in_progress: FxHashSet<TileKey>,
    /// Images that await upload, each with its generation.
    completed: Vec<(TileKey, u64, ColorImage)>,
}

/// The raster tiles of the active tab.
#[derive(Default)]
pub struct RasterTileCache {
    snapshot: Option<Arc<SceneSnapshot>>,
    /// Incremented for each new `snapshot`.
    generation: u64,
    tiles: FxHashMap<TileKey, RasterTile>,
    queue: Arc<Mutex<RenderQueue>>,
    worker_count: Arc<std::sync::atomic::AtomicUsize>,
    /// The missing or stale tiles requested in this frame, highest priority first.
    requested_keys: Vec<TileKey>,
    frame_number: u64,
    /// The zoom of the whole-map overview.
    overview_zoom: f64,
    /// The last zoom at which all visible tiles were current.
    last_zoom: f64,
}

fn lock_queue(queue: &Mutex<RenderQueue>) -> std::sync::MutexGuard<'_, RenderQueue> {
    queue.lock().unwrap_or_else(PoisonError::into_inner)
}

fn get_tile_area((zoom, coordinates): TileKey) -> geometry::Rect {
    IRect::new(coordinates * TILE_SIZE, IVec2::splat(TILE_SIZE))
        .as_rect()
        .scaled(DVec2::splat(f64::from_bits(zoom).recip()))
}

fn list_tile_keys(area: geometry::Rect, zoom: f64) -> impl Iterator<Item = TileKey> + Clone {
    let tiles = IRect::covering(area.scaled(DVec2::splat(zoom / f64::from(TILE_SIZE))).grown(-1e-6));
    let tiles = tiles.intersection(to_block(IVec2::ZERO).grown(i32::MAX / TILE_SIZE - 2));
    (tiles.min.y..tiles.max.y).flat_map(move |y| (tiles.min.x..tiles.max.x).map(move |x| (zoom.to_bits(), ivec2(x, y))))
}

/// Returns the map areas that differ between `old` and `new`, or `None` if everything may differ.
fn find_dirty_areas(
    old: &SceneSnapshot,
    new: &SceneSnapshot,
    cached_assets: &AssetCache,
) -> Option<Vec<geometry::Rect>> {
    let has_same_settings = Arc::ptr_eq(&old.project, &new.project)
        && (old.asset_revision, old.highlighted) == (new.asset_revision, new.highlighted);
    let diff = has_same_settings.then(|| MapDiff::new(&old.map, &new.map)).filter(|diff| !diff.has_structure_change)?;
    let scene = Scene::new(&new.map, &new.project, cached_assets, ObjectStyle::Kinds);
    let projection = new.map.projection();
    let layers: FxHashMap<ElementKey, PlacedLayer> =
        new.map.placed_layers().into_iter().map(|placed| (*placed.layer.key, placed)).collect();
    let tile_overhang = scene.tile_overhang();
    let object_overhang = scene.object_overhang(f64::INFINITY);
    let cells = diff.chunks.iter().map(|(key, block)| {
        projection
            .bounds(block.translated(layers[key].layer.first_cell()))
            .translated(layers[key].offset)
            .grown(tile_overhang)
    });
    let objects = diff.objects.iter().map(|(key, object)| {
        new.map.place(&projection, object).bounds().translated(layers[key].offset).grown(object_overhang)
    });
    let areas: Vec<_> = cells.chain(objects).collect();
    Some(if areas.len() > MAX_DIRTY_AREAS {
        Vec::from_iter(areas.into_iter().reduce(geometry::Rect::union))
    } else {
        areas
    })
}

impl RasterTileCache {
    /// Invalidates the tiles that `tab` changed, and uploads completed tiles.
    pub fn synchronize(&mut self, context: &Context, tab: TabRef, highlighted: Option<ElementKey>) {
        let assets = &tab.store.workspace().assets;
        if self.snapshot.as_ref().is_some_and(|snapshot| snapshot.map_id != tab.id()) {
            *self = Self::default();
        }
        self.frame_number += 1;
        if self.snapshot.as_ref().is_none_or(|snapshot| {
            (snapshot.version, snapshot.highlighted, snapshot.asset_revision)
                != (tab.version(), highlighted, assets.revision())
        }) {
            let snapshot = Arc::new(SceneSnapshot {
                map_id: tab.id(),
                version: tab.version(),
                map: tab.store.get_map(tab.id()).clone(),
                project: tab.project().clone(),
                assets: assets.clone(),
                asset_revision: assets.revision(),
                highlighted,
            });
            let dirty =
                self.snapshot.replace(snapshot.clone()).and_then(|old| find_dirty_areas(&old, &snapshot, tab.assets()));
            self.generation += 1;
            // Outlines extend up to 8 screen pixels beyond their objects.
            let is_dirty = |key: &TileKey| {
                dirty.as_ref().is_none_or(|areas| {
                    areas.iter().any(|area| area.grown(8.0 / f64::from_bits(key.0)).overlaps(get_tile_area(*key)))
                })
            };
            for (key, tile) in &mut self.tiles {
                if is_dirty(key) {
                    tile.required_generation = self.generation;
                }
            }
            self.overview_zoom = OVERVIEW_SIZE / tab.bounds().size().max_element().max(1.0);
        }
        let mut queue = lock_queue(&self.queue);
        for (key, generation, image) in std::mem::take(&mut queue.completed) {
            queue.in_progress.remove(&key);
            let Some(tile) = self.tiles.get_mut(&key) else { continue };
            tile.texture = Some(context.load_texture("raster tile", image, PIXEL_ART_FILTER));
            tile.drawn_generation = generation;
        }
    }

    /// Requests the tile `key` if it is missing or stale. Returns whether it is current.
    fn request_tile(&mut self, key: TileKey) -> bool {
        let tile = self.tiles.entry(key).or_insert(RasterTile {
            texture: None,
            drawn_generation: 0,
            required_generation: self.generation,
            last_used_frame: 0,
        });
        tile.last_used_frame = self.frame_number;
        if tile.drawn_generation < tile.required_generation {
            self.requested_keys.push(key);
        }
        tile.drawn_generation >= tile.required_generation
    }

    /// Paints `region` from the tiles of `zoom`. Returns `false` without painting if that takes more than 25 tiles, or
    /// if one is missing and `allow_partial` is false.
    fn paint_at_zoom(
        &self,
        painter: &Painter,
        surface: &Surface,
        region: geometry::Rect,
        zoom: f64,
        allow_partial: bool,
    ) -> bool {
        let texture = |key: TileKey| self.tiles.get(&key)?.texture.as_ref();
        let keys = list_tile_keys(region, zoom);
        if keys.clone().nth(25).is_some() || !allow_partial && keys.clone().any(|key| texture(key).is_none()) {
            return false;
        }
        for (area, texture) in keys.filter_map(|key| Some((get_tile_area(key), texture(key)?))) {
            let visible_area = geometry::Rect { min: area.min.max(region.min), max: area.max.min(region.max) };
            let [from, to] =
                [visible_area.min, visible_area.max].map(|corner| to_vec2((corner - area.min) / area.size()).to_pos2());
            painter.image(
                texture.id(),
                surface.to_window_rect(visible_area),
                Rect::from_min_max(from, to),
                Color32::WHITE,
            );
        }
        true
    }

    /// Paints the clip rectangle of `painter`. Returns whether all its tiles were current.
    pub fn paint(&mut self, painter: &Painter, surface: &Surface, bounds: geometry::Rect) -> bool {
        let view = surface.to_map_area(painter.clip_rect());
        let mut is_sharp = true;
        let mut visible: Vec<_> = list_tile_keys(view, surface.zoom).collect();
        visible.sort_by_key(|key| (get_tile_area(*key).center().distance(view.center()) * surface.zoom) as u32);

        for key in visible {
            is_sharp &= self.request_tile(key);
            let region = get_tile_area(key);
            let map_region = geometry::Rect { min: region.min.max(bounds.min), max: region.max.min(bounds.max) };
            let is_painted = self.paint_at_zoom(painter, surface, region, surface.zoom, false)
                || self.last_zoom > 0.0 && self.paint_at_zoom(painter, surface, region, self.last_zoom, false);
            if !is_painted {
                self.paint_at_zoom(painter, surface, map_region, self.overview_zoom, true);
            }
        }
        if is_sharp {
            self.last_zoom = surface.zoom;
        }
        is_sharp
    }

    pub fn paint_overview(&self, painter: &Painter, surface: &Surface, bounds: geometry::Rect) {
        self.paint_at_zoom(painter, surface, bounds, self.overview_zoom, true);
    }

    /// Evicts old tiles, and queues this frame's requests. The overview is not requested while `is_changing`.
    pub fn dispatch_requests(&mut self, context: &Context, bounds: geometry::Rect, is_changing: bool) {
        if !is_changing {
            for key in list_tile_keys(bounds, self.overview_zoom) {
                self.request_tile(key);
            }
        }
        let frame_number = self.frame_number;
        self.tiles.retain(|_, tile| tile.texture.is_some() || tile.last_used_frame + 60 > frame_number);
        if self.tiles.len() > MAX_TILE_COUNT {
            let mut last_used_frames: Vec<_> = self.tiles.values().map(|tile| tile.last_used_frame).collect();
            let eviction_frame = *last_used_frames.select_nth_unstable(MAX_TILE_COUNT / 4).1;
            self.tiles.retain(|_, tile| tile.last_used_frame > eviction_frame || tile.last_used_frame == frame_number);
        }
        let mut queue = lock_queue(&self.queue);
        queue.pending = self.requested_keys.drain(..).rev().filter(|key| !queue.in_progress.contains(key)).collect();
        queue.snapshot = self.snapshot.clone().map(|snapshot| (self.generation, snapshot));
        for _ in self.worker_count.load(Ordering::Relaxed)..count_background_threads().min(queue.pending.len()) {
            self.worker_count.fetch_add(1, Ordering::Relaxed);
            let queue = self.queue.clone();
            let worker_count = self.worker_count.clone();
            let context = context.clone();
            std::thread::spawn(move || run_worker(&queue, &worker_count, &context));
        }
    }
}

fn run_worker(queue: &Mutex<RenderQueue>, worker_count: &std::sync::atomic::AtomicUsize, context: &Context) {
    lower_thread_priority();
    let mut caches = [SpriteCache::default(), SpriteCache::default()];
    loop {
        let mut locked_queue = lock_queue(queue);
        let Some((key, (generation, snapshot))) = locked_queue.pending.pop().zip(locked_queue.snapshot.clone()) else {
            worker_count.fetch_sub(1, Ordering::Relaxed);
            return;
        };
        locked_queue.in_progress.insert(key);
        drop(locked_queue);
        let scene = Scene::new(&snapshot.map, &snapshot.project, &snapshot.assets, ObjectStyle::Kinds);
        let zoom = f64::from_bits(key.0);
        let image = draw_image(
            &scene,
            snapshot.highlighted,
            IRect::new(key.1 * TILE_SIZE, IVec2::splat(TILE_SIZE)),
            zoom,
            Color::default(),
            &mut caches[usize::from(zoom < 1.0)],
        );
        lock_queue(queue).completed.push((key, generation, image));
        // The delay batches several tiles into one frame, which leaves the workers more time under software GL.
        context.request_repaint_after(Duration::from_millis(30));
    }
}
