//! The menu of a paused or finished game, as data.

use crate::engine::{Button, Input};
use crate::keywords;

keywords! {
    /// What a menu item or a shortcut does. [`GameSession`](super::GameSession) runs the first five, and the shell the
    /// others.
    Command {
        Resume = "resume", Pause = "pause", TogglePause = "toggle_pause", RestartMap = "restart_map",
        NewGame = "new_game", SaveRun = "save_run", ToggleFullScreen = "toggle_full_screen",
        OpenSettings = "open_settings", Quit = "quit",
    }
}

impl Command {
    /// Returns the text of its menu item or button.
    pub fn get_label(self) -> &'static str {
        match self {
            Self::Resume => "Continue",
            Self::Pause | Self::TogglePause => "Pause",
            Self::RestartMap => "Restart this map",
            Self::NewGame => "New game",
            Self::SaveRun => "Save my run",
            Self::ToggleFullScreen => "Full screen",
            Self::OpenSettings => "Sound and controls",
            Self::Quit => "Quit",
        }
    }
}

/// A list of commands, one of which is selected.
#[derive(Clone, Debug, PartialEq)]
pub struct Menu {
    /// Why the game has stopped, such as "Paused".
    pub heading: String,
    /// The items, from top to bottom. Never empty.
    pub commands: Vec<Command>,
    /// The index in `commands` of the selected item.
    pub selected_index: usize,
}

impl Menu {
    /// Returns the selected command.
    pub fn get_selected_command(&self) -> Command {
        self.commands[self.selected_index]
    }

    /// Moves the selection by the `pressed` buttons. Returns the selected command if they confirm it.
    pub(super) fn handle_buttons(&mut self, pressed: Input) -> Option<Command> {
        let index = self.selected_index as isize + pressed.direction().y as isize;
        self.selected_index = index.rem_euclid(self.commands.len() as isize) as usize;
        (pressed.holds(Button::Jump) || pressed.holds(Button::Action)).then(|| self.get_selected_command())
    }
}
