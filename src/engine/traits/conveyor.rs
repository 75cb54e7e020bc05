//! Conveyor belts.

use crate::engine::{DT, Direction, Effect, Entity, Mechanism, StateSlot, StoppedBy, Tags, Tick, Trait};

crate::state_slots! {
    /// Whether a signal has turned it round.
    IS_REVERSED = "conveyor reversed": Flag;
}

crate::settings! {
    /// Moves entities the way that it faces: with `block` those on top, and without it those inside. A signal
    /// reverses it.
    pub struct Conveyor {
        /// In px/s.
        speed: f64 = 40.0, 0..=1000;
    }
}

impl Conveyor {
    fn carry_entity(&self, me: &Entity, other: &Entity, tick: &mut Tick) {
        let is_movable = other.falls || other.tags.has(Tags::PLAYER);
        if is_movable && other.stopped_by == StoppedBy::Everything {
            tick.defer(Effect::Drift { target: other.id, velocity: me.facing.vector() * self.speed });
        }
    }
}

impl Trait for Conveyor {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn meets(&self) -> Tags {
        Tags::ANY
    }

    fn mechanism(&self) -> Mechanism {
        Mechanism::Conveyor
    }

    fn update(&self, me: &mut Entity, _: &mut [f64], _: &mut Tick) {
        me.distance += self.speed * DT;
    }

    fn collides(&self, me: &mut Entity, _: &mut [f64], other: &Entity, tick: &mut Tick) {
        if me.bounds().contains(other.center()) {
            self.carry_entity(me, other, tick);
        }
    }

    fn bumped(&self, me: &mut Entity, _: &mut [f64], other: &Entity, side: Direction, tick: &mut Tick) {
        if side == Direction::Down {
            self.carry_entity(me, other, tick);
        }
    }

    fn signal(&self, me: &mut Entity, memory: &mut [f64], _: &mut Tick) {
        memory[IS_REVERSED] = 1.0 - memory[IS_REVERSED];
        me.facing = Direction::of(-me.facing.vector());
    }
}
