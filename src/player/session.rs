//! A game as its players get it, in `playtile play` and on the web: with a pause menu, a HUD and saved progress.

use std::path::Path;
use std::sync::Arc;

use super::progress::LoadedProgress;
use super::{AudioCues, Command, Controls, GamepadButton, Hud, Menu, Player, Progress, TouchButton, TouchControls};
use crate::engine::{Button, Input, Start, TICK_RATE, cell_at};
use crate::geometry::DVec2;
use crate::playthrough::Playthrough;
use crate::project::{Error, Result, SoundSource, Stage};
use crate::{Keyword, Name};

/// The controls are listed for this many ticks after the game starts.
const CONTROL_HINT_TICKS: u32 = 4 * TICK_RATE;
/// The menu of an ending ignores the game's buttons for this long, because the player may still be pressing them.
const ENDING_DELAY_SECONDS: f64 = 0.75;
/// Progress is saved after this many ticks, plus one per entity, because saving takes time for each.
const MIN_SAVE_INTERVAL_TICKS: u32 = TICK_RATE;

/// Returns the buttons of `input` for which `predicate` holds.
fn filter_buttons(input: Input, predicate: impl Fn(Button) -> bool) -> Input {
    let buttons = Button::WORDS.iter().map(|(button, _)| *button);
    buttons.filter(|button| input.holds(*button) && predicate(*button)).fold(Input::default(), Input::with)
}

/// A running game. The shell supplies time, input and maps; it draws the result and runs the commands that are its own.
pub struct GameSession {
    /// The on-screen buttons, whose input is added to that of each frame.
    pub touch_controls: TouchControls,
    /// The menu items that follow the session's own.
    pub shell_commands: Vec<Command>,
    first_stage: Arc<Stage>,
    progress: Progress,
    player: Player,
    audio_cues: AudioCues,
    /// The game is stopped exactly while there is a menu.
    menu: Option<Menu>,
    menu_delay_seconds: f64,
    /// Whether the game was restored and has not run since. Walking then closes the menu.
    is_restored: bool,
    /// Shown while the menu is open, instead of the game's message.
    notice: Option<Name>,
    /// The buttons of the previous frame.
    previous_input: Input,
    /// The buttons that have been held since the menu was open. They do not reach the game.
    ignored_input: Input,
    /// The number of ticks since [`Self::take_progress`] last returned a value; `None` if nothing has changed since.
    unsaved_ticks: Option<u32>,
}

impl GameSession {
    /// Starts a new game on `stage`.
    pub fn new(stage: Arc<Stage>) -> Self {
        Self {
            touch_controls: TouchControls::default(),
            progress: Progress::new(stage.clone(), Start::default()),
            first_stage: stage,
            player: Player::default(),
            audio_cues: AudioCues::default(),
            shell_commands: Vec::new(),
            menu: None,
            menu_delay_seconds: 0.0,
            is_restored: false,
            notice: None,
            previous_input: Input::default(),
            ignored_input: Input::default(),
            unsaved_ticks: None,
        }
    }

    /// Continues from the result of [`load_progress`](super::load_progress), with the menu open.
    pub fn restore_progress(&mut self, loaded: Result<LoadedProgress>) {
        let mut heading = "Saved game";
        match loaded {
            Ok(LoadedProgress::Outdated) => return,
            Ok(LoadedProgress::Unchanged(progress)) if !progress.has_input() => return,
            Ok(LoadedProgress::Unchanged(progress)) => self.progress = progress,
            Ok(LoadedProgress::Restarted(progress)) => {
                self.progress = progress;
                self.notice = Some("The game has changed since it was saved, so this map starts again".into());
            }
            Err(error) => {
                heading = "New game";
                self.notice = Some(format!("The saved game cannot be continued. {error}").into());
            }
        }
        self.open_ending_menu();
        if self.menu.is_none() {
            self.open_pause_menu(heading);
            self.is_restored = true;
        }
    }

    /// The game.
    pub fn playthrough(&self) -> &Playthrough {
        &self.progress.playthrough
    }

    /// The game with its run.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The open menu. The game does not run while there is one.
    pub fn menu(&self) -> Option<&Menu> {
        self.menu.as_ref()
    }

    /// Whether time has an effect. If not, the shell needs no frames until there is input.
    pub fn is_animating(&self) -> bool {
        self.menu.is_none() || self.menu_delay_seconds > 0.0
    }

    /// Returns the on-screen buttons to draw on a canvas of `canvas_size` logical pixels.
    pub fn list_touch_buttons(&self, canvas_size: DVec2) -> Vec<TouchButton> {
        if self.menu.is_some() { Vec::new() } else { self.touch_controls.list_buttons(canvas_size) }
    }

    /// Returns the fraction of the last tick at which to draw the game.
    pub fn get_interpolation(&self) -> f64 {
        if self.menu.is_some() { 1.0 } else { self.player.get_interpolation_for(self.playthrough().state()) }
    }

    /// Returns the sounds that have begun since the previous call.
    pub fn take_sounds(&mut self) -> Vec<SoundSource> {
        self.audio_cues.take_sounds()
    }

    /// Returns the progress if it has changed and is due to be saved. With `is_closing`, any change is due.
    pub fn take_progress(&mut self, is_closing: bool) -> Option<&Progress> {
        let interval_ticks = MIN_SAVE_INTERVAL_TICKS + self.playthrough().state().actors.len() as u32;
        let is_stopped = is_closing || self.menu.is_some();
        self.unsaved_ticks.take_if(|tick_count| is_stopped || *tick_count >= interval_ticks)?;
        Some(&self.progress)
    }

    /// Shows `text` until the menu closes.
    pub fn show_notice(&mut self, text: impl Into<Name>) {
        self.notice = Some(text.into());
    }

    /// Returns the HUD. The ending is not in it, but is the heading of [`Self::menu`].
    pub fn create_hud(&self, controls: &Controls) -> Hud {
        let (level, state) = (self.playthrough().level(), self.playthrough().state());
        let mut hud = Hud { ending: None, ..Hud::new(level, state) };
        hud.message = self.notice.clone().or(hud.message);
        let shows_hints = self.playthrough().tick() < CONTROL_HINT_TICKS || self.menu.is_some();
        if hud.message.is_none() && shows_hints && !self.touch_controls.is_visible && !self.playthrough().is_over() {
            hud.message = Some(Name::from(controls.format_hints(level, state))).filter(|hints| !hints.is_empty());
        }
        hud
    }

    /// Returns the command of the key whose W3C `KeyboardEvent.code` is `code`, if it is a shortcut in every shell.
    pub fn find_key_command(&self, code: &str) -> Option<Command> {
        match code {
            "Enter" | "NumpadEnter" => Some(self.menu().map_or(Command::RestartMap, Menu::get_selected_command)),
            "Home" => Some(Command::NewGame),
            "F1" => Some(Command::OpenSettings),
            "F6" | "Pause" => Some(Command::TogglePause),
            "F11" => Some(Command::ToggleFullScreen),
            _ => None,
        }
    }

    /// Runs the commands of the gamepad's Start and Select buttons. Call it before [`Controls::take_input`].
    pub fn handle_gamepad_shortcuts(&mut self, controls: &mut Controls) {
        for (button, command) in
            [(GamepadButton::Start, Command::TogglePause), (GamepadButton::Select, Command::RestartMap)]
        {
            if controls.take_gamepad_press(button) {
                self.run_command(command);
            }
        }
    }

    /// Runs `command`, or returns it if it is the shell's.
    pub fn run_command(&mut self, command: Command) -> Option<Command> {
        let can_resume = self.menu().is_some_and(|menu| menu.commands.contains(&Command::Resume));
        match command {
            Command::Pause | Command::TogglePause if self.menu.is_none() => self.open_pause_menu("Paused"),
            Command::Resume | Command::TogglePause if can_resume => self.close_menu(),
            Command::Pause | Command::Resume | Command::TogglePause => {}
            Command::RestartMap => {
                self.progress.restart_map();
                self.unsaved_ticks = Some(u32::MAX);
                self.close_menu();
            }
            Command::NewGame => self.start_game(self.first_stage.clone(), Start::default()),
            Command::SaveRun | Command::ToggleFullScreen | Command::OpenSettings | Command::Quit => {
                return Some(command);
            }
        }
        None
    }

    /// Replaces the game and its run by new ones that begin on `stage`.
    pub fn start_game(&mut self, stage: Arc<Stage>, start: Start) {
        self.progress = Progress::new(stage, start);
        self.unsaved_ticks = Some(u32::MAX);
        self.close_menu();
    }

    /// Sends the player to `position`, in map pixels, if its kind walks by clicks.
    pub fn click_position(&mut self, position: DVec2) {
        if self.menu.is_none() {
            self.player.click_cell(cell_at(position / self.playthrough().stage().pixel));
        }
    }

    /// Advances the game or its menu by a frame of `elapsed_seconds`, in which `input` was held. Returns the shell's
    /// command if the menu has chosen one. For `poll_stage`, see [`Self::play_tick`].
    pub fn run_frame(
        &mut self,
        elapsed_seconds: f64,
        input: Input,
        mut poll_stage: impl FnMut(&Path) -> Option<Result<Arc<Stage>>>,
    ) -> Option<Command> {
        if input != Input::default() {
            self.touch_controls.is_visible = false;
        }
        let touch_input = self.touch_controls.take_input();
        let input = if self.menu.is_some() { input } else { input.merge(touch_input) };
        let previous_input = std::mem::replace(&mut self.previous_input, input);
        if self.menu.is_some() {
            self.ignored_input = filter_buttons(input, |button| !matches!(button, Button::Left | Button::Right));
            return self.navigate_menu(elapsed_seconds, filter_buttons(input, |button| !previous_input.holds(button)));
        }
        self.ignored_input = filter_buttons(self.ignored_input, |button| input.holds(button));
        let input = filter_buttons(input, |button| !self.ignored_input.holds(button));
        self.player.begin_frame(elapsed_seconds, input, self.progress.playthrough.state());
        while let Some(input) = self.player.take_tick() {
            if !self.play_tick(input, &mut poll_stage) {
                self.player.reset();
            }
        }
        None
    }

    /// Plays one tick, after completing any pending transition. `poll_stage` returns the map at a path, or `None` while
    /// that is loading. Returns `false` if no tick was played.
    pub fn play_tick(&mut self, input: Input, poll_stage: impl FnOnce(&Path) -> Option<Result<Arc<Stage>>>) -> bool {
        if self.menu.is_some() {
            return false;
        }
        if let Some(transition) = self.playthrough().get_pending_transition() {
            let visited_stage = self.playthrough().find_map(&transition.path).map(|(stage, _)| Ok(stage.clone()));
            match visited_stage.or_else(|| poll_stage(&transition.path)) {
                Some(Ok(stage)) => self.progress.enter_map(stage),
                Some(Err(error)) => {
                    self.open_error_menu(&error);
                    return false;
                }
                None => return false,
            }
        }
        if !self.playthrough().is_over() {
            let events = self.progress.play_tick(input);
            self.audio_cues.record_tick(&self.progress.playthrough, &events);
            self.unsaved_ticks = Some(self.unsaved_ticks.unwrap_or(0).saturating_add(1));
        }
        self.open_ending_menu();
        true
    }

    fn navigate_menu(&mut self, elapsed_seconds: f64, pressed: Input) -> Option<Command> {
        self.menu_delay_seconds -= elapsed_seconds;
        if self.menu_delay_seconds > 0.0 {
            return None;
        }
        if self.is_restored && pressed.direction().x != 0.0 {
            return self.run_command(Command::Resume);
        }
        let command = self.menu.as_mut()?.handle_buttons(pressed)?;
        self.run_command(command)
    }

    fn open_menu(&mut self, heading: String, session_commands: &[Command], delay_seconds: f64) {
        let commands = [session_commands, &self.shell_commands].concat();
        self.menu = Some(Menu { heading, commands, selected_index: 0 });
        self.menu_delay_seconds = delay_seconds;
    }

    fn open_pause_menu(&mut self, heading: &str) {
        self.open_menu(heading.into(), &[Command::Resume, Command::RestartMap, Command::NewGame], 0.0);
    }

    /// Does nothing unless the game is over.
    fn open_ending_menu(&mut self) {
        let playthrough = self.playthrough();
        if playthrough.is_over()
            && let Some(ending) = Hud::new(playthrough.level(), playthrough.state()).ending
        {
            self.open_menu(ending.to_string(), &[Command::RestartMap, Command::NewGame], ENDING_DELAY_SECONDS);
        }
    }

    fn open_error_menu(&mut self, error: &Error) {
        self.show_notice(error.to_string());
        let heading = "The next map cannot be loaded".into();
        self.open_menu(heading, &[Command::RestartMap, Command::NewGame], ENDING_DELAY_SECONDS);
    }

    fn close_menu(&mut self) {
        self.menu = None;
        self.notice = None;
        self.is_restored = false;
        self.player.reset();
    }
}
