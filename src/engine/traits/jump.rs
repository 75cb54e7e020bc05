//! Jumping, higher the longer the button is held.

use super::drop_through::takes_jump_press;
use crate::engine::{Button, DT, Direction, Entity, Event, StateSlot, Tick, Trait};
use crate::geometry::DVec2;

crate::state_slots! {
    /// The time left in which a press can start a jump.
    BUFFER = "jump buffer": Seconds;
    /// The time left in which holding the button keeps it rising.
    BOOST = "jump boost": Seconds;
    /// The time left in which it can jump after leaving a ledge.
    COYOTE_TIME = "coyote time": Seconds;
}

crate::settings! {
    /// Jumps under the player's control, higher the longer the button is held.
    pub struct Jump {
        /// Upward speed, in px/s.
        speed: f64 = 200.0, 0..=2000;
        /// The share of its running speed that is added to that.
        run_bonus: f64 = 0.3, 0..=2;
        /// Seconds for which holding the button keeps it rising.
        hold_seconds: f64 = 0.3, 0..=2;
        /// A press this many seconds before landing still counts.
        buffer_seconds: f64 = 0.1, 0.01..=1;
        /// A press this many seconds after leaving a ledge still counts.
        coyote_seconds: f64 = 0.0, 0..=1;
        /// It slips this many px round a corner that its head would hit.
        corner_correction: i32 = 0, 0..=8;
        /// The fastest that it falls, in px/s. With 0 there is no limit.
        max_fall_speed: f64 = 0.0, 0..=5000;
    }
}

/// Returns the initial value of a boost timer. A jump rises for at least one tick, even if `hold_seconds` is 0.
pub(super) fn get_boost_seconds(hold_seconds: f64) -> f64 {
    hold_seconds.max(DT / 2.0)
}

/// Keeps `me` rising at `speed` until `boost_seconds` runs out or `jump` is released.
pub(super) fn sustain_boost(me: &mut Entity, boost_seconds: &mut f64, speed: f64, tick: &Tick) {
    if *boost_seconds > 0.0 && tick.input.holds(Button::Jump) {
        me.velocity.y = -speed;
        me.pose = "jump";
        *boost_seconds = (*boost_seconds - DT).max(0.0);
    } else {
        *boost_seconds = 0.0;
    }
}

impl Jump {
    fn slip_round_corner(&self, me: &mut Entity, tick: &Tick) {
        let above = me.bounds().translated(me.velocity * DT);
        let fits = |shift: f64| [above, me.bounds()].iter().all(|area| tick.is_free(area.translated(DVec2::X * shift)));
        let hits_ceiling = !tick.is_free(me.bounds().translated(DVec2::Y * me.velocity.y * DT));
        let mut shifts = (1..=self.corner_correction).flat_map(|px| [f64::from(px), -f64::from(px)]);
        if hits_ceiling && let Some(shift) = shifts.find(|&shift| fits(shift)) {
            me.position.x += shift;
        }
    }
}

impl Trait for Jump {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn buttons(&self) -> &'static [Button] {
        &[Button::Jump]
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        if tick.pressed(Button::Jump) && !takes_jump_press(me, tick) {
            memory[BUFFER] = self.buffer_seconds;
        } else if tick.released(Button::Jump) {
            memory[BUFFER] = 0.0;
            memory[BOOST] = 0.0;
        }
        memory[COYOTE_TIME] = if me.on_ground { self.coyote_seconds } else { (memory[COYOTE_TIME] - DT).max(0.0) };
        if memory[BUFFER] > 0.0 {
            if me.on_ground || (memory[COYOTE_TIME] > 0.0 && me.velocity.y >= 0.0) {
                memory[BOOST] = get_boost_seconds(self.hold_seconds);
                memory[BUFFER] = 0.0;
                memory[COYOTE_TIME] = 0.0;
                me.climbing = false;
                tick.emit(Event::JUMP, me);
            }
            memory[BUFFER] -= DT;
        }
        if memory[BOOST] > 0.0 {
            me.velocity.y = -(self.speed + self.run_bonus * me.velocity.x.abs());
            memory[BOOST] -= DT;
        }
        if self.max_fall_speed > 0.0 {
            me.velocity.y = me.velocity.y.min(self.max_fall_speed);
        }
        if self.corner_correction > 0 && me.velocity.y < 0.0 {
            self.slip_round_corner(me, tick);
        }
        if !me.climbing && (me.velocity.y < 0.0 || (!me.on_ground && me.lifetime > 2.0 * DT)) {
            me.pose = "jump";
        }
    }

    fn obstruct(&self, _: &mut Entity, memory: &mut [f64], side: Direction, _: &mut Tick) {
        if side == Direction::Up {
            memory[BUFFER] = 0.0;
            memory[BOOST] = 0.0;
        }
    }
}
