//! What the player does in one tick.

use serde::{Deserialize, Serialize};

use crate::geometry::{DVec2, IVec2, dvec2};
use crate::keywords;

keywords! {
    /// One of the game's buttons.
    Button { Left = "left", Right = "right", Up = "up", Down = "down", Jump = "jump", Run = "run", Action = "action" }
}

/// The buttons held during a tick, and the cell clicked in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Input {
    buttons: u8,
    /// A cell to walk to.
    pub goto: Option<IVec2>,
}

impl Input {
    /// The input with just these buttons held.
    pub fn of(buttons: &[Button]) -> Self {
        buttons.iter().fold(Self::default(), |input, &button| input.with(button))
    }

    /// The same input with one more button held.
    pub fn with(self, button: Button) -> Self {
        Self { buttons: self.buttons | 1 << button as u8, ..self }
    }

    /// Returns the buttons of both inputs, with the `goto` of `later` if it has one.
    pub fn merge(self, later: Self) -> Self {
        Self { buttons: self.buttons | later.buttons, goto: later.goto.or(self.goto) }
    }

    /// Whether the button is down.
    pub fn holds(self, button: Button) -> bool {
        self.buttons & 1 << button as u8 != 0
    }

    /// The direction held: -1, 0 or 1 on each axis.
    pub fn direction(self) -> DVec2 {
        let axis = |less, more| f64::from(self.holds(more)) - f64::from(self.holds(less));
        dvec2(axis(Button::Left, Button::Right), axis(Button::Up, Button::Down))
    }
}
