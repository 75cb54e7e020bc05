//! A reward for clearing an area.

use super::{NO_CELL, given_cell};
use crate::engine::{Effect, KindRef, Link, Role, StateSlot, Tick, Zone, ZoneTrait, cell_rect};

crate::state_slots! {
    /// 0 before any enemy was seen, 1 while there are some, 2 once rewarded.
    PHASE = "guard phase": Integer;
}

/// The enemies inside are counted once in this many ticks.
const LOOK_EVERY: u32 = 15;

crate::settings! {
    /// When the last enemy inside is gone, a reward appears and a linked object is signalled.
    pub struct Guarded {
        /// What appears.
        reward: KindRef = KindRef(None);
        /// The column that it appears in. Without this and the row, it appears in the middle.
        x: i32 = NO_CELL;
        /// The row that it appears in.
        y: i32 = NO_CELL;
        /// What is signalled, such as a lock.
        target: Link = Link(0);
    }
}

impl ZoneTrait for Guarded {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn updates(&self) -> bool {
        true
    }

    fn role(&self) -> Role {
        Role::Arena
    }

    fn update(&self, zone: &Zone, memory: &mut [f64], tick: &mut Tick) {
        if memory[PHASE] == 2.0 || tick.number() % LOOK_EVERY != 2 {
            return;
        }
        if tick.is_guarded(zone) {
            memory[PHASE] = 1.0;
        } else if memory[PHASE] == 1.0 {
            memory[PHASE] = 2.0;
            let center = given_cell(self.x, self.y).map_or(zone.area, cell_rect).center();
            tick.defer(Effect::Spawn { kind: self.reward, center, facing: None, spawner_id: zone.id });
            tick.defer(Effect::Signal(self.target));
        }
    }
}
