//! Gates that open and close.

use super::solidity::{record_occupant, start_solid, update_blocking};
use crate::Name;
use crate::engine::{Blocking, DT, Entity, Mechanism, StateSlot, Tags, Tick, Trait};

crate::state_slots! {
    /// Whether a signal has inverted `open`.
    IS_TOGGLED = "gate toggled": Flag;
    /// The time until that inversion ends.
    TOGGLED_REMAINING = "gate resets in": Seconds;
    IS_OCCUPIED = "gate occupied": Flag;
}

crate::settings! {
    /// Is solid until a signal or a variable opens it, and closes again once nothing is in the way.
    pub struct Gate {
        /// Whether it starts open, so that a signal or the variable closes it.
        open: bool = false;
        /// A variable that opens it, also from another map.
        variable: Name = Name::default();
        /// The lowest value of that variable that opens it: 2 for two plates at once.
        threshold: i32 = 1, 1..=1_000_000;
        /// Seconds for which a signal lasts. With 0 it lasts until the next signal.
        seconds: f64 = 0.0, 0..=600;
    }
}

fn show_state(me: &mut Entity) {
    me.tags.set(Tags::LOCK, me.blocking != Blocking::None);
    if me.blocking == Blocking::None {
        me.pose = "open";
    }
}

impl Trait for Gate {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn meets(&self) -> Tags {
        Tags::MORTAL
    }

    fn mechanism(&self) -> Mechanism {
        Mechanism::Gate { variable: self.variable.clone(), threshold: self.threshold }
    }

    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        if self.open {
            me.blocking = Blocking::None;
        } else {
            start_solid(me);
        }
        show_state(me);
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        if memory[TOGGLED_REMAINING] > 0.0 {
            memory[TOGGLED_REMAINING] = (memory[TOGGLED_REMAINING] - DT).max(0.0);
            memory[IS_TOGGLED] = f64::from(memory[TOGGLED_REMAINING] > 0.0);
        }
        let is_inverted = memory[IS_TOGGLED] != 0.0
            || (!self.variable.is_empty() && tick.get_variable(&self.variable) >= f64::from(self.threshold));
        let was_closed = me.blocking != Blocking::None;
        let is_closed = update_blocking(me, self.open == is_inverted, &mut memory[IS_OCCUPIED], tick);
        if is_closed != was_closed {
            tick.emit(if is_closed { "close" } else { "open" }, me);
        }
        show_state(me);
    }

    fn collides(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, _: &mut Tick) {
        record_occupant(me, &mut memory[IS_OCCUPIED], other);
    }

    fn signal(&self, _: &mut Entity, memory: &mut [f64], _: &mut Tick) {
        memory[IS_TOGGLED] = if self.seconds > 0.0 { 1.0 } else { 1.0 - memory[IS_TOGGLED] };
        memory[TOGGLED_REMAINING] = self.seconds;
    }
}
