//! Map thumbnails, produced on a worker thread.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError};

use egui::{ColorImage, Context, Rect, TextureHandle, TextureOptions, Ui, pos2};
use rustc_hash::FxHashMap;

use crate::editor::Editor;
use crate::editor::edit::resize::get_approximate_bounds;
use crate::editor::io::load::get_file_version;
use crate::editor::threads::run_at_low_priority;
use crate::geometry;
use crate::geometry::{DVec2, IRect, dvec2};
use crate::project::{FileVersion, LoadedMap, Workspace};
use crate::render::{ObjectStyle, Scene, SpriteCache};
use crate::ui::render::draw_image;
use crate::ui::theme::get_backdrop_color;

/// The longer side of a thumbnail, in pixels.
const THUMBNAIL_SIZE: f64 = 320.0;

/// By map path: the file's version when it was drawn, and the thumbnail if the map loaded.
type ThumbnailTextures = FxHashMap<PathBuf, (Option<FileVersion>, Option<TextureHandle>)>;

type Job = Box<dyn FnOnce() + Send>;

/// The thumbnail cache.
#[derive(Default)]
pub struct Thumbnails {
    textures: Arc<Mutex<ThumbnailTextures>>,
    /// The file generation in which each map was last requested.
    requested_generations: FxHashMap<PathBuf, u64>,
    /// The worker's queue. The thread starts with the first job.
    jobs: Option<Sender<Job>>,
}

fn lock_textures(textures: &Mutex<ThumbnailTextures>) -> std::sync::MutexGuard<'_, ThumbnailTextures> {
    textures.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Rasterizes the map at `path`, cropping an elongated map to its start. Returns `None` if it fails to load.
pub fn draw_thumbnail(workspace: &Workspace, path: &Path) -> Option<ColorImage> {
    let LoadedMap { map, project, .. } = workspace.open(path).ok()?;
    let bounds = map.projection().bounds(get_approximate_bounds(&map));
    let size = bounds.size().min(bounds.size().min_element() * dvec2(1.6, 1.0)).max(DVec2::ONE);
    let zoom = THUMBNAIL_SIZE / size.max_element();
    let area = IRect::covering(geometry::Rect::new(bounds.min, size).scaled(DVec2::splat(zoom)));
    let scene = Scene::new(&map, &project, &workspace.assets, ObjectStyle::Kinds);
    let image = draw_image(&scene, None, area, zoom, map.background.unwrap_or_default(), &mut SpriteCache::default());
    Some(image)
}

impl Thumbnails {
    /// Queues the thumbnail of `path`, unless it was queued in the current file generation.
    pub fn request_thumbnail(&mut self, context: &Context, editor: &Editor, path: &Path) {
        let generation = editor.files().generation();
        if self.requested_generations.insert(path.into(), generation) == Some(generation) {
            return;
        }
        let jobs = self.jobs.get_or_insert_with(|| {
            let (jobs, receiver) = std::sync::mpsc::channel::<Job>();
            std::thread::spawn(move || {
                for job in receiver {
                    job();
                }
            });
            jobs
        });
        let workspace = editor.store().workspace().clone();
        let textures = self.textures.clone();
        let context = context.clone();
        let path = path.to_owned();
        _ = jobs.send(Box::new(move || {
            let file_version = get_file_version(&workspace.assets, &path);
            if lock_textures(&textures).get(&path).is_some_and(|(drawn_version, _)| *drawn_version == file_version) {
                return;
            }
            let texture = run_at_low_priority(|| draw_thumbnail(&workspace, &path))
                .map(|image| context.load_texture("thumbnail", image, TextureOptions::LINEAR));
            lock_textures(&textures).insert(path, (file_version, texture));
            context.request_repaint();
        }));
    }

    /// Fills `rect` with the thumbnail of `path`, or with the backdrop until that is ready.
    pub fn paint(&mut self, ui: &Ui, editor: &Editor, path: &Path, rect: Rect) {
        self.request_thumbnail(ui.ctx(), editor, path);
        self.paint_thumbnail(ui, path, rect);
    }

    /// As [`Self::paint`], for a thumbnail that has been requested.
    pub fn paint_thumbnail(&self, ui: &Ui, path: &Path, rect: Rect) {
        ui.painter().rect_filled(rect, 3, get_backdrop_color(ui));
        let Some(texture) = lock_textures(&self.textures).get(path).and_then(|(_, texture)| texture.clone()) else {
            return;
        };
        let visible_size = rect.size() / texture.resolution_vec2();
        egui::Image::new(&texture)
            .uv(Rect::from_center_size(pos2(0.5, 0.5), visible_size / visible_size.max_elem()))
            .corner_radius(3)
            .paint_at(ui, rect);
    }
}
