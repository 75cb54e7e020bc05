//! Jumping off walls.

use super::jump::{get_boost_seconds, sustain_boost};
use crate::engine::{Ability, Button, DT, Direction, Entity, Event, Mechanism, StateSlot, Tags, Tick, Trait};
use crate::geometry::DVec2;

crate::state_slots! {
    /// -1 for a wall on the left, 1 for one on the right, and 0 for none.
    WALL_SIDE = "wall side": Integer;
    /// The time left in which it can jump after losing contact with the wall.
    COYOTE_TIME = "wall coyote time": Seconds;
    /// The time left in which holding the button keeps it rising.
    BOOST = "wall jump boost": Seconds;
}

crate::settings! {
    /// Jumps away from a wall that it presses against in the air. It goes after `jump`.
    pub struct WallJump {
        /// Upward speed, in px/s.
        speed: f64 = 200.0, 0..=2000;
        /// Speed away from the wall, in px/s.
        push: f64 = 130.0, 0..=2000;
        /// Seconds for which holding the button keeps it rising.
        hold_seconds: f64 = 0.25, 0..=2;
        /// A press this many seconds after leaving the wall still counts.
        coyote_seconds: f64 = 0.12, 0..=1;
    }
}

fn release_wall(me: &mut Entity, memory: &mut [f64]) {
    memory[WALL_SIDE] = 0.0;
    memory[COYOTE_TIME] = 0.0;
    me.tags.set(Tags::AT_WALL, false);
}

impl Trait for WallJump {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn buttons(&self) -> &'static [Button] {
        &[Button::Jump]
    }

    fn mechanism(&self) -> Mechanism {
        Mechanism::Ability(Ability::WallJump)
    }

    fn set_enabled(&self, me: &mut Entity, memory: &mut [f64], _: bool) {
        release_wall(me, memory);
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        if memory[WALL_SIDE] != 0.0 {
            memory[COYOTE_TIME] -= DT;
            if !me.on_ground && tick.pressed(Button::Jump) && !tick.has_emitted(Event::JUMP, me) {
                me.velocity.x = -memory[WALL_SIDE] * self.push;
                me.facing = Direction::of(DVec2::NEG_X * memory[WALL_SIDE]);
                memory[BOOST] = get_boost_seconds(self.hold_seconds);
                tick.emit(Event::JUMP, me);
                release_wall(me, memory);
            } else if me.on_ground || memory[COYOTE_TIME] <= 0.0 {
                release_wall(me, memory);
            }
        }
        sustain_boost(me, &mut memory[BOOST], self.speed, tick);
    }

    fn obstruct(&self, me: &mut Entity, memory: &mut [f64], side: Direction, _: &mut Tick) {
        if side == Direction::Up {
            memory[BOOST] = 0.0;
        } else if side.is_sideways() && !me.on_ground {
            memory[WALL_SIDE] = side.vector().x;
            memory[COYOTE_TIME] = self.coyote_seconds;
            me.tags |= Tags::AT_WALL;
        }
    }
}
