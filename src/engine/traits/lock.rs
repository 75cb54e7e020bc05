//! Locks.

use crate::Name;

use crate::engine::{Blocking, Direction, Effect, Entity, Tags, Tick, Trait};

crate::settings! {
    /// Goes away when the player touches it with a key, or when a trigger signals it. It needs `block`.
    pub struct Lock {
        /// The item that opens it and is used up. If empty, only a trigger does.
        key: Name = "key".into();
    }
}

impl Trait for Lock {
    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.tags |= Tags::LOCK;
    }

    fn bumped(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, _: Direction, tick: &mut Tick) {
        if other.tags.has(Tags::PLAYER) && me.blocking != Blocking::None && tick.take_item(&self.key) {
            self.signal(me, memory, tick);
        }
    }

    fn signal(&self, me: &mut Entity, _: &mut [f64], tick: &mut Tick) {
        me.blocking = Blocking::None;
        tick.defer(Effect::Remove(me.id));
        tick.emit("unlock", me);
    }
}
