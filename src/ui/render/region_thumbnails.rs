//! Thumbnails of maps that are in memory, such as stamps, drawn by background tasks.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use egui::{Id, Rect, TextureHandle, Ui};
use rustc_hash::FxHashMap;

use crate::editor::Editor;
use crate::editor::tasks::TaskKind;
use crate::geometry::{self, Color, DVec2, IRect};
use crate::map::Map;
use crate::render::{ObjectStyle, Outline, Quad, Scene, Sink, SpriteCache, View};
use crate::ui::render::{PIXEL_ART_FILTER, draw_image};

/// The longer side of a thumbnail, in pixels.
const THUMBNAIL_SIZE: f64 = 192.0;
/// The most that a small map is enlarged.
const MAX_ZOOM: f64 = 4.0;

/// The map that was last requested for a thumbnail, and the last texture, which may be of an earlier one.
type Thumbnail = (Arc<Map>, Option<TextureHandle>);

#[derive(Clone, Default)]
struct ThumbnailCache(Arc<Mutex<FxHashMap<Id, Thumbnail>>>);

impl ThumbnailCache {
    fn lock(&self) -> MutexGuard<'_, FxHashMap<Id, Thumbnail>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Grows a rectangle of the plane to contain every quad.
struct BoundsSink(geometry::Rect);

impl Sink for BoundsSink {
    fn quad(&mut self, quad: &Quad) {
        self.0 = self.0.union(geometry::Rect::new(DVec2::ZERO, DVec2::ONE).transformed(quad.plane_from_unit));
    }

    fn outline(&mut self, _: &Outline) {}
}

/// Returns the bounds of the cells of `scene` on the plane, with the parts of large tiles that overhang them.
fn measure_scene(scene: &Scene) -> geometry::Rect {
    let area = scene.map.projection().bounds(scene.map.cell_bounds());
    let mut sink = BoundsSink(area);
    scene.draw(&View { area, scale: 1.0, milliseconds: 0, eye: None }, &mut sink);
    sink.0
}

/// Starts drawing `map` as the thumbnail `id`.
fn request_thumbnail(ui: &Ui, editor: &mut Editor, cache: ThumbnailCache, id: Id, map: &Arc<Map>) {
    let Some(project) = editor.active_tab().map(|tab| tab.project().clone()) else { return };
    cache.lock().entry(id).and_modify(|thumbnail| thumbnail.0 = map.clone()).or_insert((map.clone(), None));
    let assets = editor.store().workspace().assets.clone();
    let context = ui.ctx().clone();
    let map = map.clone();
    let draw = move |_: &_| {
        let scene = Scene::new(&map, &project, &assets, ObjectStyle::Kinds);
        let bounds = measure_scene(&scene);
        let zoom = (THUMBNAIL_SIZE / bounds.size().max_element().max(1.0)).min(MAX_ZOOM);
        let area = IRect::covering(bounds.scaled(DVec2::splat(zoom)));
        if area.is_empty() {
            return;
        }
        let image = draw_image(&scene, None, area, zoom, Color::default(), &mut SpriteCache::default());
        let texture = context.load_texture("region thumbnail", image, PIXEL_ART_FILTER);
        cache.lock().entry(id).and_modify(|thumbnail| thumbnail.1 = Some(texture));
    };
    editor.tasks_mut().spawn(TaskKind::DrawThumbnail, draw, |_, ()| {});
}

/// Fits the thumbnail of `map` into `rect`. Until it is drawn, the previous thumbnail with this `id` stands in.
pub fn paint_region_thumbnail(ui: &Ui, editor: &mut Editor, id: Id, map: &Arc<Map>, rect: Rect) {
    let cache =
        ui.data_mut(|data| data.get_temp_mut_or_default::<ThumbnailCache>(Id::unique("region thumbnails")).clone());
    let thumbnail = cache.lock().get(&id).cloned();
    let is_current = thumbnail.as_ref().is_some_and(|(drawn_map, _)| Arc::ptr_eq(drawn_map, map));
    if !is_current && !editor.tasks().is_running(&TaskKind::DrawThumbnail) {
        request_thumbnail(ui, editor, cache, id, map);
    }
    if let Some((_, Some(texture))) = thumbnail {
        let size = texture.resolution_vec2();
        let fitted_rect = Rect::from_center_size(rect.center(), size * (rect.size() / size).min_elem());
        egui::Image::new(&texture).paint_at(ui, fitted_rect);
    }
}
