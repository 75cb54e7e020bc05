//! The requests of the page's script, and the response to a frame.

use serde::{Deserialize, Serialize};

use super::settings::{SettingsChange, SettingsView};
use crate::Name;
use crate::geometry::{DVec2, IVec2};
use crate::player::{Command, TouchButton};

/// The state of a gamepad, in the standard mapping of the Gamepad API.
#[derive(Deserialize)]
pub struct Gamepad {
    pub id: u32,
    pub buttons: Vec<bool>,
    pub axes: Vec<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PointerPhase {
    Down,
    Move,
    Up,
}

/// Positions are in CSS pixels.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    /// Supplies what the browser has stored. It is the first request.
    Restore {
        progress: Option<String>,
        settings: Option<String>,
        has_touch_screen: bool,
        allows_full_screen: bool,
    },
    /// `code` is that of a `KeyboardEvent`. The response says whether the game uses the key.
    Key {
        code: String,
        is_down: bool,
        is_repeat: bool,
    },
    Pointer {
        id: u32,
        phase: PointerPhase,
        position: DVec2,
        is_touch: bool,
    },
    /// The page has lost the focus or was hidden. The response is the progress to store, if that has changed.
    Suspend,
    Command {
        command: Command,
    },
    /// `canvas_size` is in device pixels, of which a CSS pixel has `pixel_ratio`. The response is a [`Frame`].
    Frame {
        seconds: f64,
        canvas_size: DVec2,
        pixel_ratio: f64,
        gamepads: Vec<Gamepad>,
    },
    /// The response has the `name` and the `text` of an inputs file.
    RecordRun,
    /// The response is the `address` and `length` of a file's content, which are valid until the next request.
    ReadFile {
        path: String,
    },
    /// The response lists the paths of the sounds, without the music.
    ListSounds,
    ChangeSettings {
        change: SettingsChange,
    },
    /// Plays an inputs file from its start, and pauses. The response is that of `GetStatus`.
    Replay {
        inputs: String,
    },
    /// The response has the `tick`, `map`, `hash` and `description` of the game.
    GetStatus,
}

/// The pixels of a frame, in the module's memory.
#[derive(Serialize)]
pub struct Picture {
    pub address: usize,
    pub size: IVec2,
    /// Device pixels per pixel.
    pub magnification: f64,
}

#[derive(Serialize)]
pub struct Menu {
    pub heading: String,
    /// Each command with its label.
    pub items: Vec<(Command, &'static str)>,
    pub selected_index: usize,
}

#[derive(Serialize)]
pub struct Sound {
    pub path: String,
    pub gain: f32,
}

#[derive(Serialize)]
pub struct Frame {
    /// `None` if the previous picture is still valid.
    pub picture: Option<Picture>,
    /// The CSS class and the text of each counter.
    pub counters: Vec<(&'static str, String)>,
    pub message: Option<Name>,
    pub menu: Option<Menu>,
    pub touch_buttons: Vec<TouchButton>,
    /// `None` unless the settings are open.
    pub settings: Option<SettingsView>,
    /// The sounds to start.
    pub sounds: Vec<Sound>,
    pub music: Option<Sound>,
    /// These two are the texts to store, if they have changed.
    pub unsaved_settings: Option<String>,
    pub unsaved_progress: Option<String>,
}
