//! Frame times on the UI thread at 1600×1000: update plus tessellation.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Event, Modifiers, PointerButton, Pos2, pos2, vec2};
use playtile::editor::Editor;
use playtile::editor::actions::run_action;
use playtile::editor::commands::framing::reveal_object;
use playtile::editor::commands::tiles::fill_blocks;
use playtile::editor::commands::tilesets::add_tileset;
use playtile::editor::document::EditKind;
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::edit::tilesets::add_tile_image;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::tab::{TabMut, TabRef};
use playtile::editor::update::wait_until_idle;
use playtile::geometry::{IRect, IVec2, ivec2};
use playtile::map::{BlendMode, Gid, Tileset};
use playtile::ui::App;

use crate::times::{Times, heading, timed};

const FRAME_COUNT: usize = 200;
pub const WINDOW_CENTER: Pos2 = pos2(800.0, 500.0);

pub struct WindowFixture {
    context: egui::Context,
    pub app: App,
    started: Instant,
    directory: tempfile::TempDir,
}

fn create_button_event(pos: Pos2, button: PointerButton, pressed: bool) -> Event {
    Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE }
}

impl WindowFixture {
    pub fn open(path: &Path) -> Self {
        let (editor, directory) = crate::open_editor(path);
        Self::new(editor, directory)
    }

    pub fn new(editor: Editor, directory: tempfile::TempDir) -> Self {
        let mut window =
            Self { context: egui::Context::default(), app: App::new(editor), started: Instant::now(), directory };
        window.app.attach(&window.context);
        for _ in 0..5 {
            window.run_frame(vec![Event::PointerMoved(WINDOW_CENTER)]);
        }
        window
    }

    /// Runs one frame and returns its milliseconds, then sleeps for the rest of 16 ms so that workers can run.
    pub fn run_frame(&mut self, events: Vec<Event>) -> f64 {
        let screen_rect = Some(egui::Rect::from_min_size(Pos2::ZERO, vec2(1600.0, 1000.0)));
        let input = egui::RawInput {
            screen_rect,
            events,
            time: Some(self.started.elapsed().as_secs_f64()),
            ..Default::default()
        };
        let (milliseconds, _) = timed(|| {
            let mut output = self.context.run_ui(input, |ui| self.app.show(ui));
            output.textures_delta.clear();
            self.context.tessellate(output.shapes, 1.0)
        });
        std::thread::sleep(Duration::from_secs_f64((16.0 - milliseconds).max(0.0) / 1e3));
        milliseconds
    }

    pub fn tab(&self) -> TabRef<'_> {
        self.app.editor.active_tab().unwrap()
    }

    pub fn tab_mut(&mut self) -> TabMut<'_> {
        self.app.editor.active_tab_mut().unwrap()
    }

    pub fn run_action(&mut self, id: ActionId) {
        run_action(&mut self.app.editor, id);
    }

    /// Drags in circles with `button`, which is released and pressed again every 50 frames. Returns the frame times.
    pub fn drag(&mut self, from: Pos2, button: PointerButton) -> Vec<f64> {
        let frame = |frame: usize| {
            let angle = (frame % 50) as f32 / 49.0 * std::f32::consts::TAU;
            let pos = from + vec2(angle.sin(), 1.0 - angle.cos()) * (100.0 + frame as f32 / 2.0);
            let mut events = vec![Event::PointerMoved(pos)];
            if matches!(frame % 50, 0 | 49) {
                events.push(create_button_event(pos, button, frame.is_multiple_of(50)));
            }
            self.run_frame(events)
        };
        (0..FRAME_COUNT).map(frame).collect()
    }

    fn zoom_in_and_out(&mut self) -> Vec<f64> {
        self.run_action(ActionId::FitMap);
        let step = (4.0 / self.tab().view.viewport.zoom).powf(2.0 / FRAME_COUNT as f64) as f32;
        (0..FRAME_COUNT)
            .map(|frame| {
                self.run_frame(vec![
                    Event::PointerMoved(WINDOW_CENTER),
                    Event::Zoom(if frame < FRAME_COUNT / 2 { step } else { step.recip() }),
                ])
            })
            .collect()
    }

    /// Measures `workload` at 200%, 100% and 25% zoom, and with the whole map visible.
    pub fn measure_at_each_zoom(&mut self, mut workload: impl FnMut(&mut Self) -> Vec<f64>) -> Times {
        let frames = [Some(2.0), Some(1.0), Some(0.25), None].into_iter().flat_map(|zoom| {
            self.run_action(ActionId::FitMap);
            if let Some(zoom) = zoom {
                self.tab_mut().view.viewport.zoom = zoom;
            }
            workload(self)
        });
        Times::new(frames.collect())
    }

    fn drag_object(&mut self) -> Vec<f64> {
        let key = *self.tab().map().objects().nth(7).unwrap().key;
        reveal_object(&mut self.tab_mut(), key);
        self.run_frame(Vec::new());
        let initial_version = self.tab().version();
        let center = self.tab().selected_bounds().unwrap().center();
        let frames = self.drag(self.app.to_window_position(center).unwrap(), PointerButton::Primary);
        assert_ne!(self.tab().version(), initial_version);
        frames
    }

    /// Measures play with the multiply blend mode on every tile layer, then undoes that edit.
    fn measure_blended_play(&mut self) -> Times {
        self.tab_mut().edit_map(EditKind::EditLayer, |map| {
            map.visit_layers_mut(|layer| {
                if layer.grid().is_some() {
                    layer.blend = BlendMode::Multiply;
                }
            })
        });
        self.tab_mut().commit_transaction();
        self.run_action(ActionId::Play);
        let times = Times::new((0..FRAME_COUNT).map(|_| self.run_frame(Vec::new())).collect());
        self.run_action(ActionId::Stop);
        self.run_action(ActionId::Undo);
        times
    }

    /// Fills the top layer from a collection of 300 pictures of different sizes.
    fn fill_from_collection(&mut self) {
        let directory = self.directory.path().to_owned();
        let mut random = fastrand::Rng::with_seed(1);
        let mut tileset =
            Tileset { name: "Collection".into(), directory: self.tab().map().directory.clone(), ..Tileset::default() };
        for index in 0..300 {
            let path = directory.join(format!("{index}.png"));
            let image = image::RgbaImage::from_pixel(
                random.u32(12..40),
                random.u32(12..40),
                image::Rgba([random.u8(..), random.u8(..), 90, 255]),
            );
            image.save(&path).unwrap();
            add_tile_image(&mut tileset, &path, ivec2(image.width() as i32, image.height() as i32));
        }
        let mut tab = self.tab_mut();
        add_tileset(&mut tab, &Arc::new(tileset), None);
        let first_gid = tab.map().tilesets[1].first_gid;
        tab.view.tool_options.stamp = Stamp::from_tiles((0..300).map(|id| (ivec2(id, 0), Gid(first_gid + id as u32))));
        tab.view.tool_options.is_random = true;
        let block = IRect::new(IVec2::ZERO, tab.map().size);
        fill_blocks(&mut tab, EditKind::Fill, &[block], false);
        tab.commit_transaction();
        // Loads the images, so that the measured frames draw them.
        wait_until_idle(&mut self.app.editor);
    }
}

pub fn run(maps: &[(&str, PathBuf)]) {
    heading(&["A frame", "Median", "99th percentile", "Longest"]);
    for (name, path) in maps {
        let mut window = WindowFixture::open(path);
        window
            .measure_at_each_zoom(|window| window.drag(WINDOW_CENTER, PointerButton::Middle))
            .row(&format!("`{name}`, panning"));
        Times::new(window.zoom_in_and_out()).row(&format!("`{name}`, zooming"));
        window
            .measure_at_each_zoom(|window| window.drag(WINDOW_CENTER, PointerButton::Primary))
            .row(&format!("`{name}`, painting"));
        window.run_action(ActionId::Tool(ToolId::Select));
        window.measure_at_each_zoom(WindowFixture::drag_object).row(&format!("`{name}`, dragging an object"));
        let measure_play_start = |_| {
            // Edits first, so that no cached compiled level is valid.
            wait_until_idle(&mut window.app.editor);
            window.run_action(ActionId::Duplicate);
            let (start_milliseconds, _) = timed(|| window.run_action(ActionId::Play));
            let first_frame = window.run_frame(Vec::new());
            window.run_action(ActionId::Stop);
            start_milliseconds + first_frame
        };
        Times::new((0..9).map(measure_play_start).collect()).row(&format!("`{name}`, F5 to the first frame"));
        window.measure_blended_play().row(&format!("`{name}`, playing with multiply layers"));
        if *name == "large-csv" {
            window.run_action(ActionId::Tool(ToolId::Stamp));
            window.fill_from_collection();
            window
                .measure_at_each_zoom(|window| window.drag(WINDOW_CENTER, PointerButton::Primary))
                .row(&format!("`{name}`, painting over a collection"));
        }
    }
}
