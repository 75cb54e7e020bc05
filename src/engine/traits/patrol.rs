//! Driving about in four directions.

use crate::engine::{DT, Direction, Entity, StateSlot, Tick, Trait};
use crate::geometry::DVec2;

crate::state_slots! {
    TURN_DELAY = "next turn in": Seconds;
}

crate::settings! {
    /// Drives in four directions by itself, turning at walls and now and then by chance.
    pub struct Patrol {
        /// In px/s.
        speed: f64 = 35.0, 0..=1000;
        /// The longest that it drives straight on, in seconds.
        turn_seconds: f64 = 4.0, 0.1..=60;
    }
}

impl Trait for Patrol {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn start(&self, _: &mut Entity, memory: &mut [f64]) {
        memory[TURN_DELAY] = self.turn_seconds / 2.0;
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        if !is_enabled {
            me.velocity = DVec2::ZERO;
        }
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        memory[TURN_DELAY] -= DT;
        if memory[TURN_DELAY] <= 0.0 {
            let is_open =
                |way: &Direction| *way != me.facing && tick.is_free(me.bounds().translated(way.vector() * 4.0));
            let open: Vec<_> = Direction::ALL.into_iter().filter(is_open).collect();
            me.facing = open.get((tick.random() * open.len() as f64) as usize).copied().unwrap_or(me.facing);
            memory[TURN_DELAY] = self.turn_seconds * (0.25 + 0.75 * tick.random());
        }
        me.walk(me.facing.vector() * self.speed);
    }

    fn obstruct(&self, _: &mut Entity, memory: &mut [f64], _: Direction, _: &mut Tick) {
        memory[TURN_DELAY] = memory[TURN_DELAY].min(0.2);
    }
}
