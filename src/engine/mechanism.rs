//! What tools can know of a trait's effect on routes without running it.

use super::{Link, Tick};
use crate::{Name, keywords};

/// The part that a trait plays in a route through a level.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Mechanism {
    /// None of the following.
    #[default]
    None,
    /// It gives the player another move.
    Ability(Ability),
    /// It changes other objects when it is activated.
    Switch {
        /// The object that it signals at each change.
        target: Link,
        /// The variable that it writes, or an empty name.
        variable: Name,
        /// The variable that must not be 0 for it to work, or an empty name.
        condition: Name,
        /// What activates it.
        activation: Activation,
    },
    /// It is solid or open, and each signal inverts that.
    Gate {
        /// A variable that also inverts it, or an empty name.
        variable: Name,
        /// The lowest value of `variable` that does so.
        threshold: i32,
    },
    /// It is solid at some times and passable at others.
    TemporaryBlock,
    /// It moves what is on it.
    Conveyor,
}

/// A move beyond running and jumping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    /// Another jump in the air.
    AirJump,
    /// A burst of speed without gravity.
    Dash,
    /// A slower fall along a wall.
    WallSlide,
    /// A jump away from a wall.
    WallJump,
    /// A fall through a one-way floor.
    DropThrough,
}

keywords! {
    /// What activates a switch: the player's touch, the `action` button during a touch, a blow or a shot, or an
    /// entity that stays on it.
    Activation { Touch = "touch", Action = "action", Hit = "hit", Weight = "weight" }
}

impl Tick<'_> {
    /// Whether the `condition` of a [`Mechanism::Switch`] holds: it is empty, or names a variable that is not 0.
    pub fn meets_condition(&self, condition: &str) -> bool {
        condition.is_empty() || self.get_variable(condition) != 0.0
    }
}
