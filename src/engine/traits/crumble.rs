//! Blocks that give way under the player.

use super::solidity::{record_occupant, start_solid, update_blocking};
use crate::engine::{DT, Direction, Entity, Mechanism, StateSlot, Tags, Tick, Trait};

crate::state_slots! {
    /// One of `INTACT`, `CRUMBLING` and `GONE`.
    PHASE = "crumble phase": Integer;
    PHASE_REMAINING = "crumble phase left": Seconds;
    IS_OCCUPIED = "block occupied": Flag;
}

const INTACT: f64 = 0.0;
const CRUMBLING: f64 = 1.0;
const GONE: f64 = 2.0;

crate::settings! {
    /// Is solid, and gives way soon after the player steps on it or a signal reaches it.
    pub struct Crumble {
        /// Seconds until it gives way.
        delay_seconds: f64 = 0.5, 0..=60;
        /// Seconds until it is back. With 0 it stays away.
        return_seconds: f64 = 3.0, 0..=600;
    }
}

impl Trait for Crumble {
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
        memory[PHASE_REMAINING] = (memory[PHASE_REMAINING] - DT).max(0.0);
        if memory[PHASE_REMAINING] == 0.0 {
            if memory[PHASE] == CRUMBLING {
                memory[PHASE] = GONE;
                memory[PHASE_REMAINING] = self.return_seconds;
                tick.emit("crumble", me);
            } else if self.return_seconds > 0.0 {
                memory[PHASE] = INTACT;
            }
        }
        if !update_blocking(me, memory[PHASE] != GONE, &mut memory[IS_OCCUPIED], tick) {
            me.pose = "gone";
        } else if memory[PHASE] == CRUMBLING {
            me.pose = "warning";
        }
    }

    fn collides(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, _: &mut Tick) {
        record_occupant(me, &mut memory[IS_OCCUPIED], other);
    }

    fn bumped(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, side: Direction, tick: &mut Tick) {
        // Without gravity nothing stands on it, so a push from any side counts.
        if other.tags.has(Tags::PLAYER) && (side == Direction::Down || tick.level.world.gravity == 0.0) {
            self.signal(me, memory, tick);
        }
    }

    fn signal(&self, _: &mut Entity, memory: &mut [f64], _: &mut Tick) {
        if memory[PHASE] == INTACT {
            memory[PHASE] = CRUMBLING;
            memory[PHASE_REMAINING] = self.delay_seconds;
        }
    }
}
