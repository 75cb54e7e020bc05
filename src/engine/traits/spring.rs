//! Springs.

use crate::engine::{DT, Effect, Entity, StateSlot, Tags, Tick, Trait};

crate::state_slots! {
    PRESSED_REMAINING = "pressed for": Seconds;
}

crate::settings! {
    /// Throws the player, or anything mortal, that falls on it into the air.
    pub struct Spring {
        /// Upward speed, in px/s.
        speed: f64 = 700.0, 0..=5000;
    }
}

impl Trait for Spring {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn meets(&self) -> Tags {
        Tags::MORTAL
    }

    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.tags |= Tags::SPRING;
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], _: &mut Tick) {
        if memory[PRESSED_REMAINING] > 0.0 {
            memory[PRESSED_REMAINING] -= DT;
            me.pose = "pressed";
        }
    }

    fn collides(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, tick: &mut Tick) {
        if other.position.y > other.previous.y {
            memory[PRESSED_REMAINING] = 0.15;
            tick.defer(Effect::Bounce { target: other.id, speed: self.speed });
            tick.emit("spring", me);
        }
    }
}
