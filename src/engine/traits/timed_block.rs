//! Blocks that come and go in a cycle.

use super::solidity::{record_occupant, start_solid, update_blocking};
use crate::engine::{DT, Entity, Mechanism, StateSlot, TICK_RATE, Tags, Tick, Trait};

crate::state_slots! {
    /// The time into the cycle, which begins with the solid part.
    CYCLE_TIME = "cycle time": Seconds;
    IS_OCCUPIED = "block occupied": Flag;
}

/// The `warning` pose shows for this many ticks before the block goes, and for at most half of the solid part.
const WARNING_TICKS: u64 = 30;

crate::settings! {
    /// Is solid and passable in turn. All blocks of a map keep the same time.
    pub struct TimedBlock {
        /// Seconds for which it is solid.
        solid_seconds: f64 = 2.0, 0.1..=600;
        /// Seconds for which it is gone.
        gone_seconds: f64 = 2.0, 0.1..=600;
        /// How many seconds into the cycle it starts.
        offset_seconds: f64 = 0.0, 0..=1200;
    }
}

fn count_ticks(seconds: f64) -> u64 {
    (seconds * f64::from(TICK_RATE) + 0.5) as u64
}

impl Trait for TimedBlock {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn meets(&self) -> Tags {
        Tags::MORTAL
    }

    fn mechanism(&self) -> Mechanism {
        Mechanism::TemporaryBlock
    }

    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        start_solid(me);
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        let solid_ticks = count_ticks(self.solid_seconds);
        let cycle_ticks = (solid_ticks + count_ticks(self.gone_seconds)).max(1);
        // The tick number is used instead of a timer, so that a block that was asleep is still in phase.
        let cycle_tick = (u64::from(tick.number()) + count_ticks(self.offset_seconds)) % cycle_ticks;
        memory[CYCLE_TIME] = cycle_tick as f64 * DT;
        if !update_blocking(me, cycle_tick < solid_ticks, &mut memory[IS_OCCUPIED], tick) {
            me.pose = "gone";
        } else if cycle_tick + WARNING_TICKS.min(solid_ticks / 2) >= solid_ticks {
            me.pose = "warning";
        }
    }

    fn collides(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, _: &mut Tick) {
        record_occupant(me, &mut memory[IS_OCCUPIED], other);
    }
}
