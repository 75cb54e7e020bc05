//! Blocks that give something when hit from below.

use crate::engine::{CELL, Direction, Effect, Entity, KindRef, StateSlot, Tags, Tick, Trait};
use crate::geometry::DVec2;

crate::state_slots! {
    GIVEN_COUNT = "bonuses given": Integer;
}

crate::settings! {
    /// Puts something on top of itself when the player hits it from below. It needs `block`.
    pub struct BonusBlock {
        /// What comes out.
        contents: KindRef = KindRef(None);
        /// How often.
        times: i32 = 1, 1..=100;
    }
}

impl Trait for BonusBlock {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], _: &mut Tick) {
        if memory[GIVEN_COUNT] >= f64::from(self.times) {
            me.pose = "spent";
        }
    }

    fn bumped(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, side: Direction, tick: &mut Tick) {
        if side == Direction::Up && other.tags.has(Tags::PLAYER) && memory[GIVEN_COUNT] < f64::from(self.times) {
            memory[GIVEN_COUNT] += 1.0;
            let center = me.center() - DVec2::Y * (me.size.y + CELL) / 2.0;
            tick.defer(Effect::Spawn { kind: self.contents, center, facing: None, spawner_id: me.id });
            tick.emit("bonus", me);
        }
    }
}
