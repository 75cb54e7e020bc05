//! The window of `playtile play`: a game with no editor.

pub(super) mod frame_input;
pub(super) mod hud;
mod overlay;
mod preloader;
mod progress_file;
pub(super) mod scene;

use std::path::Path;
use std::sync::Arc;

use egui::{
    CentralPanel, Color32, Context, Event, Key, Response, Sense, TouchPhase, Ui, Vec2, ViewportCommand, WidgetInfo,
    vec2,
};

use self::frame_input::{open_devices, read_devices};
use self::hud::{HudCaptions, paint_game_hud};
use self::overlay::{paint_touch_button, show_menu, show_pause_button};
use self::preloader::Preloader;
use self::progress_file::{ProgressWriter, get_progress_path, read_progress};
use self::scene::GameScene;
use crate::devices::Devices;
use crate::editor::settings::UserDirectories;
use crate::player::{Command, Framing, GameSession, GamepadButton, compute_framing, get_clip_area};
use crate::playthrough::Playthrough;
use crate::project::{Stage, Workspace};
use crate::ui::render::surface::{Surface, to_dvec2};
use crate::ui::render::textures::Textures;
use crate::ui::shell::launch::create_window_options;
use crate::ui::theme::{self, get_backdrop_color, to_color32};
use crate::ui::windows::player_settings::show_player_window;

const WINDOW_SIZE: Vec2 = vec2(1440.0, 900.0);

/// Plays a [`GameSession`] with the keyboard, gamepads, the mouse and a touch screen.
pub struct GameWindow {
    title: String,
    preloader: Preloader,
    session: GameSession,
    devices: Devices,
    shows_settings: bool,
    textures: Textures,
    /// The time of the previous frame, if the game was not paused in it.
    previous_time: Option<f64>,
    progress_writer: Option<ProgressWriter>,
}

impl GameWindow {
    /// Starts a new game on `stage`. If the map has no player, one starts in its middle.
    pub fn new(context: &Context, workspace: Workspace, stage: Stage) -> Self {
        theme::install(context);
        context.set_theme(egui::Theme::Dark);
        let mut preloader = Preloader::new(workspace);
        preloader.preload_maps(stage.list_next_maps());
        let title = stage.project.get_title();
        let mut session = GameSession::new(Arc::new(stage));
        session.shell_commands = vec![Command::ToggleFullScreen, Command::OpenSettings, Command::Quit];
        Self {
            title,
            preloader,
            session,
            devices: Devices::default(),
            shows_settings: false,
            textures: Textures::default(),
            previous_time: None,
            progress_writer: None,
        }
    }

    /// Continues the game that is saved below `state_directory`, if any, and saves it there from now on. It blocks.
    pub fn with_saved_progress(mut self, state_directory: &Path) -> Self {
        let (stage, stages) = (self.playthrough().stage().clone(), self.preloader.stages().clone());
        let path = get_progress_path(state_directory, &stage.path);
        if let Some(loaded) = read_progress(&path, &stage.map.directory, &stages) {
            self.session.restore_progress(loaded);
            self.preloader.preload_maps(self.session.playthrough().stage().list_next_maps());
        }
        self.progress_writer = Some(ProgressWriter::new(path, stage.map.directory.to_path_buf(), stages));
        self
    }

    pub fn playthrough(&self) -> &Playthrough {
        self.session.playthrough()
    }

    /// Runs one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        read_devices(&context, &mut self.devices);
        show_player_window(&context, &mut self.devices, &mut self.shows_settings);
        if self.shows_settings {
            self.session.run_command(Command::Pause);
            self.shows_settings = !self.devices.controls.take_gamepad_press(GamepadButton::Start);
            self.devices.controls.take_input();
        } else {
            self.handle_shortcuts(&context);
            self.advance_game(&context);
        }
        self.play_audio();
        CentralPanel::no_frame().show(ui, |ui| {
            let response = ui.allocate_response(ui.available_size(), Sense::CLICK);
            response.widget_info(|| WidgetInfo::labeled(egui::Role::Canvas, true, "Game"));
            let surface = self.paint_game(ui, &response);
            self.handle_pointer(ui, &response, surface);
            self.paint_hud(ui, &response);
        });
        let command = match self.session.menu() {
            Some(_) if self.shows_settings => None,
            Some(menu) => show_menu(&context, &self.title, menu),
            None => show_pause_button(&context),
        };
        if let Some(command) = command {
            self.run_command(&context, command);
        }
        self.save_progress(false);
        self.textures.evict_unused();
    }

    fn play_audio(&mut self) {
        let sounds = self.session.take_sounds();
        let playthrough = self.session.playthrough();
        // An ending has a sound of its own, and the volume is adjusted by ear.
        let is_paused = self.session.menu().is_some() && !playthrough.is_over() && !self.shows_settings;
        self.devices.play_audio(&self.preloader.stages().workspace().assets, Some(playthrough), is_paused, sounds);
    }

    fn save_progress(&mut self, is_closing: bool) {
        if let Some(writer) = &self.progress_writer
            && let Some(progress) = self.session.take_progress(is_closing)
        {
            writer.queue_progress(progress.clone());
        }
    }

    fn run_command(&mut self, context: &Context, command: Command) {
        match self.session.run_command(command) {
            Some(Command::ToggleFullScreen) => {
                context.send_viewport_cmd(ViewportCommand::Fullscreen(!is_full_screen(context)));
            }
            Some(Command::OpenSettings) => self.shows_settings = true,
            Some(Command::Quit) => context.send_viewport_cmd(ViewportCommand::Close),
            _ => {}
        }
        context.request_repaint();
    }

    fn handle_shortcuts(&mut self, context: &Context) {
        for event in context.input(|input| input.events.clone()) {
            let command = match event {
                Event::Key { key: Key::Escape, pressed: true, repeat: false, .. } => {
                    Some(if is_full_screen(context) { Command::ToggleFullScreen } else { Command::Quit })
                }
                Event::Key { key, pressed: true, repeat: false, .. } => self.session.find_key_command(key.name()),
                _ => None,
            };
            if let Some(command) = command {
                self.run_command(context, command);
            }
        }
    }

    fn advance_game(&mut self, context: &Context) {
        self.session.handle_gamepad_shortcuts(&mut self.devices.controls);
        let time = context.input(|input| input.time);
        let seconds = self.previous_time.replace(time).map_or(0.0, |previous_time| time - previous_time);
        let command = self.session.run_frame(seconds, self.devices.controls.take_input(), |path| {
            let stage = self.preloader.poll_stage(path)?;
            self.preloader.preload_maps(stage.iter().flat_map(|stage| stage.list_next_maps()));
            Some(stage)
        });
        if let Some(command) = command {
            self.run_command(context, command);
        }
        if self.session.is_animating() {
            context.request_repaint();
        } else {
            self.previous_time = None;
        }
    }

    fn handle_pointer(&mut self, ui: &Ui, response: &Response, surface: Surface) {
        let size = to_dvec2(response.rect.size());
        let touch_controls = &mut self.session.touch_controls;
        // A touch also arrives as a press of the pointer.
        let mut is_on_button = false;
        for event in ui.input(|input| input.events.clone()) {
            if let Event::Touch { id, phase, pos, .. } = event {
                let position = to_dvec2(pos - response.rect.min);
                match phase {
                    TouchPhase::Start => is_on_button |= touch_controls.begin_touch(id.0, position, size),
                    TouchPhase::Move => touch_controls.move_touch(id.0, position, size),
                    TouchPhase::End | TouchPhase::Cancel => touch_controls.end_touch(id.0),
                }
            }
        }
        if let Some(position) = response.interact_pointer_pos()
            && !is_on_button
            && ui.input(|input| input.pointer.primary_pressed())
        {
            self.session.click_position(surface.to_map_position(position));
        }
    }

    /// Paints the map and the entities, and returns the transform that it used.
    fn paint_game(&mut self, ui: &Ui, response: &Response) -> Surface {
        let playthrough = self.session.playthrough();
        let stage = playthrough.stage();
        let interpolation = self.session.get_interpolation();
        let pixels_per_point = f64::from(ui.pixels_per_point());
        let canvas_size = to_dvec2(response.rect.size()) * pixels_per_point;
        let Framing { center, zoom } = compute_framing(playthrough, canvas_size, interpolation);
        let surface = Surface::centered(response.rect, center, zoom, pixels_per_point);
        let clip_rect =
            get_clip_area(playthrough, interpolation).map_or(response.rect, |area| surface.to_window_rect(area));
        let painter = ui.painter_at(clip_rect);
        let backdrop = get_backdrop_color(ui);
        painter.rect_filled(clip_rect, 0, stage.map.background.map_or(backdrop, to_color32));
        let assets = &self.preloader.stages().workspace().assets;
        GameScene { playthrough, stage, assets, interpolation, surface, backdrop }.paint(&painter, &mut self.textures);
        surface
    }

    fn paint_hud(&self, ui: &Ui, response: &Response) {
        let painter = ui.painter_at(response.rect);
        for button in self.session.list_touch_buttons(to_dvec2(response.rect.size())) {
            paint_touch_button(&painter, &button);
        }
        paint_game_hud(&painter, &self.session.create_hud(&self.devices.controls), &HudCaptions::default());
    }
}

fn is_full_screen(context: &Context) -> bool {
    context.input(|input| input.viewport().fullscreen == Some(true))
}

impl Drop for GameWindow {
    fn drop(&mut self) {
        self.save_progress(true);
        if let Some(error) = self.progress_writer.take().and_then(ProgressWriter::finish_writing) {
            eprintln!("warning: the game's progress was not saved: {error}");
        }
    }
}

impl eframe::App for GameWindow {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        Color32::BLACK.to_normalized_gamma_f32()
    }
}

/// Opens a window that continues the saved game or plays from `stage`, and returns when it is closed.
pub fn run_game(workspace: Workspace, stage: Stage) -> eframe::Result {
    workspace.assets.preload(&stage.map);
    let viewport = egui::ViewportBuilder::default().with_title(stage.project.get_title()).with_inner_size(WINDOW_SIZE);
    eframe::run_native(
        "playtile",
        create_window_options(viewport),
        Box::new(|creation| {
            let mut window = GameWindow::new(&creation.egui_ctx, workspace, stage);
            window.devices = open_devices(&creation.egui_ctx);
            Ok(Box::new(match UserDirectories::find() {
                Some(directories) => window.with_saved_progress(&directories.state),
                None => window,
            }))
        }),
    )
}
