//! Play mode on the canvas: feeds the editor's game with time and keys, and paints it.

use egui::{Color32, Context, Painter, Rect};

use crate::editor::Editor;
use crate::editor::control::play_session::PlaySession;
use crate::editor::play::advance_game;
use crate::player::{Hud, get_clip_area};
use crate::project::{AssetCache, Stage};
use crate::ui::game_window::hud::{HudCaptions, paint_game_hud};
use crate::ui::game_window::scene::GameScene;
use crate::ui::render::surface::Surface;
use crate::ui::render::textures::Textures;
use crate::ui::widgets::buttons::format_icon_label;

#[derive(Default)]
pub struct GameScreen {
    /// The time of the previous frame, if the game was running in it.
    previous_time: Option<f64>,
}

impl GameScreen {
    pub fn advance(&mut self, context: &Context, editor: &mut Editor) {
        let time = context.input(|input| input.time);
        let seconds = self.previous_time.map_or(0.0, |previous_time| time - previous_time);
        let input = editor.devices_mut().controls.take_input();
        let get_tick = |editor: &Editor| editor.play().map(|play| play.timeline.tick());
        let previous_tick = get_tick(editor);
        advance_game(editor, if editor.dialogs().is_empty() { seconds } else { 0.0 }, input);
        let is_running = editor.play().is_some_and(|play| !play.is_paused && !play.is_over());
        self.previous_time = is_running.then_some(time);
        let is_catching_up = editor.play().is_some_and(|play| play.is_catching_up);
        if is_running || is_catching_up || get_tick(editor) != previous_tick {
            context.request_repaint();
        }
    }
}

/// Returns the part of the window that a running game may show, if its camera is bound to a screen or room.
pub fn get_game_clip_rect(play: &PlaySession, surface: &Surface) -> Option<Rect> {
    get_clip_area(play.timeline.playthrough(), play.get_interpolation())
        .filter(|_| !play.is_paused)
        .map(|area| surface.to_window_rect(area))
}

pub fn paint_game(
    painter: &Painter,
    textures: &mut Textures,
    play: &PlaySession,
    assets: &AssetCache,
    surface: Surface,
    backdrop: Color32,
) {
    // The tiles are the latest, but entities index into the level version of the current tick.
    let mut stage = Stage::clone(&play.stage);
    stage.level = play.timeline.level().clone();
    let (playthrough, interpolation) = (play.timeline.playthrough(), play.get_interpolation());
    GameScene { playthrough, stage: &stage, assets, interpolation, surface, backdrop }.paint(painter, textures);
}

pub fn paint_hud(painter: &Painter, play: &PlaySession) {
    let mut hud = Hud::new(play.timeline.level(), play.timeline.state());
    // The editor shows a script error in a banner of its own.
    let has_error = play.timeline.state().error.is_some();
    hud.ending.take_if(|_| !play.is_over() || has_error);
    hud.message.take_if(|_| has_error);
    let mode = if play.is_paused {
        Some(format_icon_label("pause", "Paused"))
    } else if play.is_watching && !play.is_over() {
        Some(format_icon_label("tv-minimal-play", "Watching; press a key to take over"))
    } else {
        None
    };
    let ending_hint = "Enter plays again · F9 keeps the run as a playtest · Esc returns";
    paint_game_hud(painter, &hud, &HudCaptions { mode, ending_hint });
}
