//! The way that an entity looks at first.

use crate::engine::{Direction, Entity, Trait};

crate::settings! {
    /// Starts out looking a set way.
    pub struct Face {
        /// The way.
        direction: Direction = Direction::Right;
    }
}

impl Trait for Face {
    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.facing = self.direction;
    }
}
