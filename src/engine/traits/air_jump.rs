//! Jumping again in the air.

use super::drop_through::takes_jump_press;
use super::jump::{get_boost_seconds, sustain_boost};
use crate::engine::{Ability, Button, Direction, Entity, Event, Mechanism, StateSlot, Tags, Tick, Trait};

crate::state_slots! {
    /// The number of air jumps since it was last on the ground.
    USED_COUNT = "air jumps used": Integer;
    /// The time left in which holding the button keeps it rising.
    BOOST = "air jump boost": Seconds;
}

crate::settings! {
    /// Jumps again in the air: a double jump. It goes after `jump`.
    pub struct AirJump {
        /// How many jumps it has between landings.
        count: i32 = 1, 1..=100;
        /// Upward speed, in px/s.
        speed: f64 = 200.0, 0..=2000;
        /// Seconds for which holding the button keeps it rising.
        hold_seconds: f64 = 0.2, 0..=2;
    }
}

impl Trait for AirJump {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn buttons(&self) -> &'static [Button] {
        &[Button::Jump]
    }

    fn mechanism(&self) -> Mechanism {
        Mechanism::Ability(Ability::AirJump)
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        if me.on_ground {
            memory[USED_COUNT] = 0.0;
        } else if tick.pressed(Button::Jump)
            && memory[USED_COUNT] < f64::from(self.count)
            && !me.tags.has(Tags::AT_WALL)
            && !tick.has_emitted(Event::JUMP, me)
            && !takes_jump_press(me, tick)
        {
            memory[USED_COUNT] += 1.0;
            memory[BOOST] = get_boost_seconds(self.hold_seconds);
            tick.emit(Event::JUMP, me);
        }
        sustain_boost(me, &mut memory[BOOST], self.speed, tick);
    }

    fn obstruct(&self, _: &mut Entity, memory: &mut [f64], side: Direction, _: &mut Tick) {
        if side == Direction::Up {
            memory[BOOST] = 0.0;
        }
    }
}
