//! What surrounds a running game: its clock, input mapping, control hints, camera framing, HUD and audio cues.
//!
//! Everything here is plain data. The shell supplies the elapsed time and the key events, and draws the result.
//!
//! ```
//! use playtile::engine::Start;
//! use playtile::player::{Controls, PhysicalKey, Player};
//! use playtile::playthrough::Playthrough;
//! use playtile::project::{Workspace, starter::STARTERS};
//!
//! let workspace = Workspace::default();
//! let mut playthrough = Playthrough::new(workspace.stage(&STARTERS[0].first_map())?, Start::default());
//! let mut player = Player::default();
//! let mut controls = Controls::default();
//! controls.set_key(PhysicalKey::KeyD, true);
//!
//! // Once per frame:
//! player.begin_frame(0.04, controls.take_input(), playthrough.state());
//! while let Some(input) = player.take_tick() {
//!     playthrough.advance(input, &workspace)?;
//! }
//! assert_eq!(playthrough.tick(), 2);
//! # Ok::<(), playtile::project::Error>(())
//! ```

mod audio_cues;
mod bindings;
mod controls;
mod framing;
mod gamepad;
mod hints;
mod hud;
mod keyboard;
mod menu;
mod neighbors;
mod progress;
mod scene;
#[cfg(feature = "raster")]
mod screen;
mod session;
mod settings;
mod touch;

pub use audio_cues::{AudioCues, BUILT_IN_EVENTS, find_music};
pub use bindings::{Bindings, Control};
pub use controls::Controls;
pub use framing::{Framing, compute_filling_framing, compute_framing, get_clip_area};
pub use gamepad::{GamepadAxis, GamepadButton};
pub use hud::{Counter, Ending, Hud};
pub use keyboard::PhysicalKey;
pub use menu::{Command, Menu};
pub use neighbors::{NeighborView, list_visible_neighbors};
pub use progress::{LoadedProgress, Progress, load_progress};
pub use scene::{GameFrame, ScenePass};
#[cfg(feature = "raster")]
pub use screen::Screen;
pub use session::GameSession;
pub use settings::PlayerSettings;
pub use touch::{TouchButton, TouchControls};

use crate::engine::{DT, Input, Outcome, Passage, State};
use crate::geometry::IVec2;

/// After a stall, time beyond this is dropped instead of being simulated in a burst.
const MAX_PENDING_SECONDS: f64 = 0.2;
/// The limit on entities times ticks in one frame, so that a large level slows the game and not the frame rate.
const MAX_ENTITY_UPDATES_PER_FRAME: usize = 60_000;

/// Converts frames of any length into ticks of [`DT`], each with its input.
#[derive(Clone, Debug, Default)]
pub struct Player {
    /// Elapsed time that has not been simulated yet.
    pending_seconds: f64,
    /// The input of the current frame.
    frame_input: Input,
    /// Buttons and clicks since the last tick, so that those of a frame without a tick are not lost.
    latched_input: Input,
}

impl Player {
    /// Adds `elapsed_seconds` of game time, during which `input` was held. `state` is the game that will be advanced.
    pub fn begin_frame(&mut self, elapsed_seconds: f64, input: Input, state: &State) {
        let max_ticks = (MAX_ENTITY_UPDATES_PER_FRAME / state.actors.len().max(1)).max(1);
        let max_seconds = MAX_PENDING_SECONDS.min((max_ticks as f64 + 0.99) * DT);
        self.pending_seconds = (self.pending_seconds + elapsed_seconds.max(0.0)).min(max_seconds);
        self.frame_input = input;
        self.latched_input = self.latched_input.merge(input);
    }

    /// Latches a click on `cell` for the next tick.
    pub fn click_cell(&mut self, cell: IVec2) {
        self.latched_input.goto = Some(cell);
    }

    /// The buttons and the click that the next tick will receive.
    pub fn latched_input(&self) -> Input {
        self.latched_input.merge(self.frame_input)
    }

    /// If a tick is due, consumes its time and returns its input.
    pub fn take_tick(&mut self) -> Option<Input> {
        if self.pending_seconds < DT {
            return None;
        }
        self.pending_seconds -= DT;
        Some(std::mem::take(&mut self.latched_input).merge(self.frame_input))
    }

    /// Returns the fraction of a tick, from 0 to 1, by which to draw between the previous state and the current one.
    pub fn get_interpolation(&self) -> f64 {
        (self.pending_seconds / DT).min(1.0)
    }

    /// Returns the fraction of the last tick at which to draw `state`. It is 1 once the game has stopped on this map,
    /// but not at an edge, where the motion continues.
    pub fn get_interpolation_for(&self, state: &State) -> f64 {
        match &state.outcome {
            Some(Outcome::Left(destination)) if matches!(destination.passage, Passage::Edge { .. }) => {
                self.get_interpolation()
            }
            Some(_) => 1.0,
            None => self.get_interpolation(),
        }
    }

    /// Drops the pending time and input, for resuming after a pause.
    pub fn reset(&mut self) {
        *self = Self::default();
    }
}
