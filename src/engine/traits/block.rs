//! Makes an entity solid for others.

use crate::engine::{Blocking, Entity, Trait};

crate::settings! {
    /// Is solid for other entities, which can stand on it and ride along.
    pub struct Block {
        /// Whether others pass from below and from the sides.
        one_way: bool = false;
    }
}

impl Trait for Block {
    fn start(&self, me: &mut Entity, memory: &mut [f64]) {
        self.set_enabled(me, memory, true);
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        let blocking = if self.one_way { Blocking::Top } else { Blocking::Solid };
        me.blocking = if is_enabled { blocking } else { Blocking::None };
    }
}
