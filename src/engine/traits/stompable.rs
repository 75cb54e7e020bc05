//! Being defeated from above.

use crate::engine::{Cause, Entity, Hit, Tags, Tick, Trait};

crate::settings! {
    /// Can be stomped on, and lies flat when that kills it.
    pub struct Stompable {}
}

impl Trait for Stompable {
    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.tags |= Tags::STOMPABLE;
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        me.tags.set(Tags::STOMPABLE, is_enabled);
    }

    fn died(&self, me: &mut Entity, _: &mut [f64], hit: &Hit, _: &mut Tick) {
        if hit.cause == Cause::Stomp {
            me.pose = "flat";
        }
    }
}
