//! Answers the requests of the page.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use super::protocol::{self, Frame, Gamepad, Picture, PointerPhase, Request, Sound};
use super::saved_run::rename_maps;
use super::settings::{SettingsChange, SettingsPanel};
use super::{Manifest, Package};
use crate::Keyword;
use crate::engine::{Input, Registry};
use crate::geometry::DVec2;
use crate::player::{
    Command, Control, Controls, Counter, GameSession, GamepadAxis, GamepadButton, PhysicalKey, Screen, find_music,
    load_progress,
};
use crate::playtest::{Playtest, describe_game};
use crate::project::{AssetCache, Error, Project, Result, SoundSource, StageCache, Workspace, files};

/// The directory of the bundle in the asset source.
const GAME_DIRECTORY: &str = "/";

#[derive(Default, Serialize)]
struct Response {
    result: Value,
    error: Option<String>,
    /// The commands that the page must run.
    commands: Vec<Command>,
}

fn get_counter_class(counter: &Counter) -> &'static str {
    match counter {
        Counter::Health(_) => "health",
        Counter::Score(_) => "score",
        Counter::Item(..) => "item",
        Counter::Enemies(_) => "enemies",
        Counter::Music(_) => "music",
    }
}

fn create_sound(source: &SoundSource, gain: f32) -> Sound {
    Sound { path: source.file.to_string_lossy().into(), gain: gain * source.volume }
}

/// Fails if a kind of `project` has a trait that this player lacks. An export can only search a module for the name.
fn require_traits(project: &Project) -> Result<()> {
    for matched in project.rules.all_kinds() {
        let mut names = matched.kind.traits.keys();
        if let Some(name) = names.find(|name| project.registry.describe(name, matched.is_zone).is_none()) {
            let cause = format!("this web player lacks the trait `{name}` of the kind `{}`", matched.name);
            return Err(Error::new(&project.file.path, cause));
        }
    }
    Ok(())
}

/// The game of a page.
pub struct WebPlayer {
    manifest: Manifest,
    stages: StageCache,
    session: GameSession,
    controls: Controls,
    settings_panel: SettingsPanel,
    screen: Screen,
    /// The size of the canvas in device pixels, and the number of those per CSS pixel.
    canvas_size: DVec2,
    pixel_ratio: f64,
    /// The canvas size and the tick of the last picture, if the game was stopped.
    stopped_picture: Option<(DVec2, u32)>,
    gamepad_ids: Vec<u32>,
    pending_commands: Vec<Command>,
    /// The result of the last `ReadFile` request.
    file_content: Vec<u8>,
}

impl WebPlayer {
    /// Starts the game in the serialized [`Package`] `bytes`.
    pub fn new(bytes: &[u8], registry: Registry) -> Result<Self> {
        let package = Package::parse(bytes)?;
        let manifest = package.manifest.clone();
        let assets = Arc::new(AssetCache::new(package.into_source(), None));
        let stages = StageCache::new(Workspace { assets, ..Workspace::new(registry) });
        let stage = stages.load_stage(Path::new(&manifest.start))?;
        require_traits(&stage.project)?;
        Ok(Self {
            session: GameSession::new(stage),
            manifest,
            stages,
            controls: Controls::default(),
            settings_panel: SettingsPanel::default(),
            screen: Screen::default(),
            canvas_size: DVec2::ONE,
            pixel_ratio: 1.0,
            stopped_picture: None,
            gamepad_ids: Vec::new(),
            pending_commands: Vec::new(),
            file_content: Vec::new(),
        })
    }

    /// Handles a JSON request. The JSON response has its `result` or `error`, and the `commands` for the page to run.
    pub fn handle_request(&mut self, request: &[u8]) -> Vec<u8> {
        let request = serde_json::from_slice(request).map_err(|cause| Error::new(Path::new("request"), cause));
        let response = match request.and_then(|request| self.run_request(request)) {
            Ok(result) => Response { result, error: None, commands: std::mem::take(&mut self.pending_commands) },
            Err(error) => Response { error: Some(error.to_string()), ..Response::default() },
        };
        serde_json::to_vec(&response).expect("every map key in a response is a string")
    }

    fn run_request(&mut self, request: Request) -> Result<Value> {
        match request {
            Request::Restore { progress, settings, has_touch_screen, allows_full_screen } => {
                let commands = [Command::SaveRun, Command::ToggleFullScreen, Command::OpenSettings].into_iter();
                self.session.shell_commands =
                    commands.filter(|command| allows_full_screen || *command != Command::ToggleFullScreen).collect();
                self.session.touch_controls.is_visible = has_touch_screen;
                self.restore_storage(progress, settings);
            }
            Request::Key { code, is_down, is_repeat } => return Ok(self.handle_key(&code, is_down, is_repeat).into()),
            Request::Pointer { id, phase, position, is_touch } => self.handle_pointer(id, phase, position, is_touch),
            Request::Suspend => {
                self.controls.release_keys();
                // The page may open without the focus, or lose it to a tool, before anyone has played.
                if self.session.progress().has_input() {
                    self.run_command(Command::Pause);
                }
                return Ok(json!(self.take_progress(true)?));
            }
            Request::Command { command } => self.run_command(command),
            Request::Frame { seconds, canvas_size, pixel_ratio, gamepads } => {
                self.canvas_size = canvas_size;
                self.pixel_ratio = pixel_ratio;
                self.advance_game(seconds, &gamepads);
                return Ok(json!(self.create_frame()?));
            }
            Request::RecordRun => {
                let mut run = self.session.progress().record_run(&self.stages)?;
                let name = rename_maps(&mut run, &self.manifest);
                self.session.show_notice(format!("Send the downloaded file {name} to the game's designer"));
                return Ok(json!({ "name": name, "text": run.to_string() }));
            }
            Request::ReadFile { path } => {
                self.file_content = self.stages.workspace().assets.source().read(Path::new(&path))?.into();
                return Ok(json!({ "address": self.file_content.as_ptr().addr(), "length": self.file_content.len() }));
            }
            Request::ListSounds => {
                let sounds = self.session.playthrough().stage().project.rules.sounds.values();
                return Ok(sounds.filter(|source| source.has_file()).map(|source| json!(source.file)).collect());
            }
            Request::ChangeSettings { change } => self.settings_panel.apply_change(change),
            Request::Replay { inputs } => {
                self.replay_inputs(&inputs)?;
                return self.run_request(Request::GetStatus);
            }
            Request::GetStatus => {
                let playthrough = self.session.playthrough();
                return Ok(json!({
                    "tick": playthrough.tick(),
                    "map": files::name(&playthrough.stage().path),
                    "hash": format!("{:016x}", playthrough.compute_hash()),
                    "description": describe_game(playthrough),
                }));
            }
        }
        Ok(Value::Null)
    }

    fn restore_storage(&mut self, progress: Option<String>, settings: Option<String>) {
        self.settings_panel.settings = settings.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
        if let Some(text) = progress {
            let loaded = load_progress(&text, Path::new("browser storage"), Path::new(GAME_DIRECTORY), &self.stages);
            self.session.restore_progress(loaded);
        }
    }

    fn take_progress(&mut self, is_closing: bool) -> Result<Option<String>> {
        let progress = self.session.take_progress(is_closing);
        progress.map(|progress| progress.save(Path::new(GAME_DIRECTORY), &self.stages)).transpose()
    }

    fn run_command(&mut self, command: Command) {
        match self.session.run_command(command) {
            Some(Command::OpenSettings) => {
                self.session.run_command(Command::Pause);
                self.settings_panel.is_open = true;
            }
            command => self.pending_commands.extend(command),
        }
    }

    /// Returns whether the key has a function, so that the browser must ignore it.
    fn handle_key(&mut self, code: &str, is_down: bool, is_repeat: bool) -> bool {
        let is_press = is_down && !is_repeat;
        let is_panel_open = self.settings_panel.is_open;
        if let Some(key) = PhysicalKey::from_word(code) {
            self.controls.set_key(key, is_down);
            let is_bound = self.controls.bindings.find_button(Control::Key(key)).is_some();
            if is_press && key == PhysicalKey::KeyM && !is_bound && !is_panel_open {
                self.settings_panel.apply_change(SettingsChange::Muted(!self.settings_panel.settings.muted));
            }
            return is_bound || is_panel_open;
        }
        let command = match code {
            "Escape" | "F1" if is_panel_open => {
                if is_press {
                    self.settings_panel.go_back();
                }
                return true;
            }
            // The browser's own full screen mode also works where the page may not request it.
            "F11" => None,
            _ if is_panel_open => None,
            "Escape" => Some(Command::TogglePause),
            _ => self.session.find_key_command(code),
        };
        if let Some(command) = command.filter(|_| is_press) {
            self.run_command(command);
        }
        command.is_some()
    }

    fn handle_pointer(&mut self, id: u32, phase: PointerPhase, position: DVec2, is_touch: bool) {
        let (touch_controls, size) = (&mut self.session.touch_controls, self.canvas_size / self.pixel_ratio);
        match phase {
            PointerPhase::Down if is_touch && touch_controls.begin_touch(id.into(), position, size) => {}
            PointerPhase::Down => self.session.click_position(self.screen.to_map_position(position * self.pixel_ratio)),
            PointerPhase::Move => touch_controls.move_touch(id.into(), position, size),
            PointerPhase::Up => touch_controls.end_touch(id.into()),
        }
    }

    fn read_gamepads(&mut self, gamepads: &[Gamepad]) {
        let previous_ids = std::mem::replace(&mut self.gamepad_ids, gamepads.iter().map(|pad| pad.id).collect());
        for id in previous_ids.into_iter().filter(|id| !self.gamepad_ids.contains(id)) {
            self.controls.disconnect_gamepad(id);
        }
        for Gamepad { id, buttons, axes } in gamepads {
            for (index, is_down) in buttons.iter().enumerate() {
                if let Some(button) = GamepadButton::from_standard_index(index) {
                    self.controls.set_gamepad_button(*id, button, *is_down);
                }
            }
            for (axis, value) in [GamepadAxis::StickX, GamepadAxis::StickY].into_iter().zip(axes) {
                self.controls.set_gamepad_axis(*id, axis, *value);
            }
        }
    }

    fn advance_game(&mut self, seconds: f64, gamepads: &[Gamepad]) {
        self.read_gamepads(gamepads);
        self.controls.bindings.clone_from(&self.settings_panel.settings.bindings);
        if self.settings_panel.is_open {
            if self.controls.take_gamepad_press(GamepadButton::Start) {
                self.settings_panel.go_back();
            } else if let Some(control) = self.controls.pressed_controls().first() {
                self.settings_panel.bind_control(*control);
            }
            self.controls.take_input();
            return;
        }
        self.session.handle_gamepad_shortcuts(&mut self.controls);
        let input = self.controls.take_input();
        if let Some(command) = self.session.run_frame(seconds, input, |path| Some(self.stages.load_stage(path))) {
            self.run_command(command);
        }
    }

    fn replay_inputs(&mut self, text: &str) -> Result<()> {
        let playtest = Playtest::read(text.as_bytes()).map_err(|cause| Error::new(Path::new("inputs"), cause))?;
        let find_bundled_name = |map: &str| {
            let mut maps = self.manifest.maps.iter();
            let found = maps.find(|(_, source)| Path::new(source).ends_with(map));
            found.map(|(name, _)| name).ok_or_else(|| Error::not_found(Path::new(map)))
        };
        let name = playtest.map.as_deref().map_or(Ok(&self.manifest.start), find_bundled_name)?;
        self.session.start_game(self.stages.load_stage(Path::new(name))?, playtest.beginning());
        let mut play_tick = |input: Input| self.session.play_tick(input, |path| Some(self.stages.load_stage(path)));
        for input in playtest.inputs() {
            if !play_tick(input) {
                break;
            }
        }
        self.session.take_sounds();
        self.session.run_command(Command::Pause);
        self.stopped_picture = None;
        Ok(())
    }

    /// Returns `None` if the game is stopped and its last picture is still valid.
    fn draw_picture(&mut self) -> Option<Picture> {
        let playthrough = self.session.playthrough();
        let stopped_picture = self.session.menu().map(|_| (self.canvas_size, playthrough.tick()));
        if std::mem::replace(&mut self.stopped_picture, stopped_picture) == stopped_picture && stopped_picture.is_some()
        {
            return None;
        }
        let assets = &self.stages.workspace().assets;
        self.screen.draw_game(playthrough, assets, self.canvas_size, self.session.get_interpolation());
        let Screen { pixels, size, magnification, .. } = &self.screen;
        Some(Picture { address: pixels.as_ptr().addr(), size: *size, magnification: *magnification })
    }

    fn create_frame(&mut self) -> Result<Frame> {
        let hud = self.session.create_hud(&self.controls);
        let settings = &self.settings_panel.settings;
        let sound_gain = settings.get_sound_gain();
        let is_music_audible = self.session.menu().is_none() || self.settings_panel.is_open;
        let music_gain = if is_music_audible { settings.get_music_gain() } else { 0.0 };
        Ok(Frame {
            picture: self.draw_picture(),
            counters: hud.counters.iter().map(|counter| (get_counter_class(counter), counter.to_string())).collect(),
            message: hud.message,
            menu: self.session.menu().map(|menu| protocol::Menu {
                heading: menu.heading.clone(),
                items: menu.commands.iter().map(|command| (*command, command.get_label())).collect(),
                selected_index: menu.selected_index,
            }),
            touch_buttons: self.session.list_touch_buttons(self.canvas_size / self.pixel_ratio),
            settings: self.settings_panel.create_view(),
            sounds: self.session.take_sounds().iter().map(|source| create_sound(source, sound_gain)).collect(),
            music: find_music(self.session.playthrough()).map(|source| create_sound(source, music_gain)),
            unsaved_settings: self.settings_panel.take_unsaved_json(),
            unsaved_progress: self.take_progress(false)?,
        })
    }
}
