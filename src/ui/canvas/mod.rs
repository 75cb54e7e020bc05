//! The canvas, which shows the map or the running game and receives pointer input.

mod change_marks;
mod game;
mod input;
mod labels;
mod overlays;
mod playtest_overlays;
mod tester_runs;
pub mod world;

use std::time::Duration;

use egui::{Color32, Mesh, Rect, Sense, Stroke, StrokeKind, Ui, WidgetInfo};

use crate::editor::Editor;
use crate::editor::commands::framing::set_initial_viewport;
use crate::editor::commands::parallax::{get_current_layer_shift, get_displayed_map, has_parallax};
use crate::editor::edit::resize::get_approximate_bounds;
use crate::editor::play::follow_camera;
use crate::editor::view::viewport::Viewport;
use crate::geometry;
use crate::geometry::{DVec2, IVec2};
use crate::map::{Content, ImageLayer, Layer, Map, Orientation};
use crate::render::{ObjectStyle, Scene, View};
use crate::ui::canvas::game::{GameScreen, get_game_clip_rect, paint_game, paint_hud};
use crate::ui::canvas::input::PointerInput;
use crate::ui::canvas::overlays::Overlay;
use crate::ui::canvas::playtest_overlays::PlaytestOverlays;
use crate::ui::render::map_pictures::MapPictures;
use crate::ui::render::meshes::MeshSink;
use crate::ui::render::raster_tiles::RasterTileCache;
use crate::ui::render::surface::{Surface, to_dvec2};
use crate::ui::render::textures::Textures;
use crate::ui::render::{draw_map, has_blended_layer};
use crate::ui::theme::{ACCENT_COLOR, get_backdrop_color, get_canvas_color, to_color32};

/// A view with more quads than this is drawn from raster tiles.
const MAX_QUADS: usize = 14_000;
/// The cost of one object outline, in quads.
const OBJECT_COST: usize = 12;

/// The canvas state that persists between frames.
pub struct Canvas {
    /// The canvas rectangle in the last frame.
    pub rect: Rect,
    /// The tab version drawn in the last frame.
    pub version: u64,
    /// Whether the last frame was drawn without placeholder raster tiles.
    pub is_sharp: bool,
    pixels_per_point: f64,
    raster_tiles: RasterTileCache,
    map_pictures: MapPictures,
    pointer_input: PointerInput,
    game: GameScreen,
    playtest_overlays: PlaytestOverlays,
}

impl Default for Canvas {
    fn default() -> Self {
        Self {
            rect: Rect::NOTHING,
            version: 0,
            is_sharp: false,
            pixels_per_point: 1.0,
            raster_tiles: RasterTileCache::default(),
            map_pictures: MapPictures::default(),
            pointer_input: PointerInput::default(),
            game: GameScreen::default(),
            playtest_overlays: PlaytestOverlays::default(),
        }
    }
}

/// Returns whether the estimated cost of drawing `area` is at most `limit` quads.
fn is_within_quad_budget(map: &Map, area: geometry::Rect, limit: usize) -> bool {
    let projection = map.projection();
    let mut cost = 0;
    map.placed_layers().iter().filter(|placed| placed.visible).all(|placed| {
        let area = area.translated(-placed.offset);
        match &placed.layer.content {
            Content::Tiles(tiles) => {
                let cells = projection
                    .cells_touching(area)
                    .translated(-placed.layer.first_cell())
                    .intersection(tiles.grid.chunk_bounds());
                // Visiting an empty cell costs about 1/24 of a quad.
                cost += cells.area() as usize / 24;
                let mut get_tile = tiles.grid.cursor();
                let occupied_cells = tiles
                    .grid
                    .chunks_in(cells)
                    .flat_map(|(block, _)| block.intersection(cells).cells())
                    .filter(|&cell| get_tile(cell).0 != 0);
                cost += occupied_cells.take((limit + 1).saturating_sub(cost)).count();
            }
            Content::Objects(objects) => {
                cost += OBJECT_COST * map.objects_in(&objects.objects, area).take(limit / OBJECT_COST + 1).count()
            }
            Content::Image(ImageLayer { image: Some(image), repeat_x, repeat_y }) => {
                let repeats = area.size() / image.size.max(IVec2::splat(8)).as_dvec2();
                cost +=
                    DVec2::select(glam::bvec2(*repeat_x, *repeat_y), repeats, DVec2::ONE).element_product() as usize;
            }
            _ => {}
        }
        cost <= limit
    })
}

/// Previews parallax from the centre of the canvas, unless the view needs raster tiles, which cannot shift.
fn update_parallax_eye(editor: &mut Editor) {
    let is_enabled = editor.settings().parallax && editor.play().is_none();
    let Some(tab) = editor.active_tab_mut() else { return };
    tab.view.parallax_eye = (is_enabled && has_parallax(tab.map())).then_some(tab.view.viewport.center);
    let area = tab.view.viewport.area().translated(-get_current_layer_shift(tab.as_ref()));
    if tab.view.parallax_eye.is_some() && !is_within_quad_budget(&get_displayed_map(tab.as_ref()), area, 4 * MAX_QUADS)
    {
        tab.view.parallax_eye = None;
    }
}

impl Canvas {
    pub fn surface(&self, viewport: Viewport) -> Surface {
        Surface::new(self.rect.min, viewport.origin(), viewport.zoom, self.pixels_per_point)
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, textures: &mut Textures) {
        if editor.world().is_shown {
            self.show_world(ui, editor);
            return;
        }
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Canvas, true, "Canvas"));
        self.rect = response.rect;
        self.pixels_per_point = ui.pixels_per_point().into();
        self.game.advance(ui.ctx(), editor);
        self.update_viewport(ui, editor);
        self.pointer_input.handle_events(ui, &response, editor);
        self.update_viewport(ui, editor);
        update_parallax_eye(editor);

        let highlighted = editor.active_tab().and_then(|tab| tab.view.layer).filter(|_| editor.settings().dim_others);
        let needs_stage = editor.settings().collision || editor.settings().jump_guide;
        let stage = editor.active_tab_mut().filter(|_| needs_stage).and_then(|mut tab| tab.compile_stage().ok());
        let Some(tab) = editor.active_tab() else { return };
        let map = tab.map();
        let surface = self.surface(tab.view.viewport);
        let assets = tab.assets();
        self.version = tab.version();
        self.is_sharp = true;
        self.raster_tiles.synchronize(ui.ctx(), tab, highlighted);

        let is_covered = map.orientation == Orientation::Orthogonal
            && editor.play().is_none()
            && surface.to_window_rect(tab.bounds()).contains_rect(self.rect);
        // Skips a fill that the map covers, because overdraw is expensive under software GL.
        if !is_covered || map.background.is_some_and(|color| color.alpha() < 255) {
            painter.rect_filled(
                self.rect,
                0,
                if editor.play().is_some() { Color32::BLACK } else { get_canvas_color(ui) },
            );
        }
        let repeats =
            |layer: &Layer| matches!(&layer.content, Content::Image(image) if image.repeat_x || image.repeat_y);
        let dims_margins = editor.play().is_none() && !map.infinite && !is_covered && map.all_layers().any(repeats);
        if editor.play().is_none() && !is_covered && !dims_margins {
            self.paint_neighbours(ui, &[self.rect], editor, tab);
        }
        let painter = editor.play().map_or(painter.clone(), |play| {
            painter.with_clip_rect(get_game_clip_rect(play, &surface).unwrap_or(self.rect))
        });
        let area = surface.to_map_area(painter.clip_rect());
        let mut background_mesh = Mesh::default();
        let outline = if map.infinite || editor.play().is_some() {
            area.corners()
        } else {
            map.projection().block_outline(get_approximate_bounds(map))
        };
        let background = map.background.map_or(get_backdrop_color(ui), to_color32);
        surface.fill_polygon(&mut background_mesh, &outline, background);
        painter.add(background_mesh);

        let milliseconds = if editor.settings().animate { (ui.input(|input| input.time) * 1e3) as u64 } else { 0 };
        let displayed_map = get_displayed_map(tab);
        let layer_shift = get_current_layer_shift(tab);
        let layer_surface = surface.translated(layer_shift);
        let view = View { area: area.translated(-layer_shift), scale: surface.zoom, milliseconds, eye: None };
        let scene = Scene::new(&displayed_map, tab.project(), assets, ObjectStyle::Kinds);

        match editor.play() {
            Some(play) if play.follows_camera || is_within_quad_budget(map, area, 4 * MAX_QUADS) => {
                paint_game(&painter, textures, play, assets, surface, get_backdrop_color(ui))
            }
            None if tab.view.parallax_eye.is_some() => {
                let mut sink = MeshSink::for_map(&painter, textures, layer_surface, map, background);
                draw_map(&scene, highlighted, &view, &mut sink)
            }
            None if !has_blended_layer(map) && is_within_quad_budget(map, area, MAX_QUADS) => {
                draw_map(&scene, highlighted, &view, &mut MeshSink::new(&painter, textures, surface))
            }
            _ => self.is_sharp &= self.raster_tiles.paint(&painter, &surface, tab.bounds()),
        }
        if let Some(delay_milliseconds) = scene.next_change().filter(|_| editor.settings().animate) {
            ui.ctx().request_repaint_after(Duration::from_millis(delay_milliseconds));
        }

        if dims_margins {
            // Dims the area outside the map, because a repeating image layer hides the map's edges.
            let map_rect = surface.to_window_rect(tab.bounds()).intersect(self.rect);
            let margins = [
                self.rect.with_max_y(map_rect.top()),
                self.rect.with_min_y(map_rect.bottom()),
                map_rect.with_min_x(self.rect.left()).with_max_x(map_rect.left()),
                map_rect.with_min_x(map_rect.right()).with_max_x(self.rect.right()),
            ];
            for margin in margins.into_iter().filter(Rect::is_positive) {
                painter.rect_filled(margin, 0, get_canvas_color(ui).gamma_multiply(0.85));
            }
            self.paint_neighbours(ui, &margins, editor, tab);
        }
        let overlay = Overlay { painter: &painter, surface, editor, tab, area };
        self.playtest_overlays.paint(&overlay, stage.as_ref(), textures);
        Overlay { surface: layer_surface, area: view.area, ..overlay }.paint_editing_overlays(&scene, &view, textures);
        if let Some(play) = editor.play() {
            paint_hud(&ui.painter_at(self.rect), play);
        }
        self.raster_tiles.dispatch_requests(ui.ctx(), tab.bounds(), tab.store.has_pending_transaction());
    }

    fn update_viewport(&self, ui: &Ui, editor: &mut Editor) {
        let Some(mut tab) = editor.active_tab_mut() else { return };
        let [min, max, window] = [self.rect.min.to_vec2(), self.rect.max.to_vec2(), ui.ctx().content_rect().size()]
            .map(|point| to_dvec2(point) * self.pixels_per_point);
        let bounds = tab.as_ref().bounds();
        tab.view.viewport.set_canvas(geometry::Rect { min, max }, window, bounds);
        if tab.view.viewport.zoom <= 0.0 {
            set_initial_viewport(&mut tab, self.pixels_per_point);
        }
        follow_camera(editor);
    }

    /// Shows the whole-map overview. A press on it centres the viewport there.
    pub fn show_minimap(&self, ui: &mut Ui, editor: &mut Editor) {
        let Some(tab) = editor.active_tab_mut() else { return };
        let bounds = tab.as_ref().bounds();
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Canvas, true, "Minimap"));
        let surface = Surface::fitting(ui, response.rect, bounds, 2.0);
        painter.rect_filled(
            surface.to_window_rect(bounds),
            0,
            tab.map().background.map_or(get_backdrop_color(ui), to_color32),
        );
        self.raster_tiles.paint_overview(&painter, &surface, bounds);
        if let Some(pos) = response.interact_pointer_pos() {
            tab.view.viewport.center = surface.to_map_position(pos).clamp(bounds.min, bounds.max);
        }
        if tab.view.viewport.zoom > 0.0 {
            let viewport_rect = surface.to_window_rect(tab.view.viewport.area()).expand(1.0).intersect(response.rect);
            painter.rect(
                viewport_rect,
                0,
                ACCENT_COLOR.gamma_multiply(0.12),
                Stroke::new(1.5, ACCENT_COLOR),
                StrokeKind::Inside,
            );
        }
        if response.interact_pointer_pos().is_some()
            && let Some(play) = editor.play_mut()
        {
            play.follows_camera = !play.is_paused;
        }
    }
}
