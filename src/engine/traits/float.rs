//! Frees an entity from gravity.

use crate::engine::{Entity, StoppedBy, Trait};

crate::settings! {
    /// Is not pulled by gravity.
    pub struct Float {
        /// Whether it also passes through walls.
        through_walls: bool = false;
    }
}

impl Trait for Float {
    fn start(&self, me: &mut Entity, memory: &mut [f64]) {
        self.set_enabled(me, memory, true);
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        me.falls = !is_enabled;
        me.velocity.y = 0.0;
        if self.through_walls {
            me.stopped_by = if is_enabled { StoppedBy::Nothing } else { StoppedBy::Everything };
        }
    }
}
