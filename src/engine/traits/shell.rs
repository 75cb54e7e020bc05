//! Hiding in a shell that can be kicked.

use crate::engine::{Cause, DT, Direction, Entity, Hit, StateSlot, Tags, Team, Tick, Trait};
use crate::geometry::DVec2;

crate::state_slots! {
    HIDE_REMAINING = "hiding left": Seconds;
    /// The time since the kick, up to 1 s. It is 0 unless the shell slides.
    SLIDE_ELAPSED = "sliding for": Seconds;
}

/// For this long after a kick it does not hurt the kicker.
const KICK_GRACE: f64 = 0.25;

crate::settings! {
    /// Hides when stomped on. A touch then kicks it away, and it knocks out whatever it slides into.
    pub struct Shell {
        /// Seconds until it comes out again.
        hide_seconds: f64 = 5.0, 0.1..=60;
        /// Speed after a kick, in px/s.
        kick_speed: f64 = 240.0, 0..=2000;
        /// Health that it takes from what it slides into.
        damage: f64 = 1.0, 0..=1000;
    }
}

impl Shell {
    fn kick(me: &mut Entity, memory: &mut [f64], from: DVec2, tick: &mut Tick) {
        me.facing = if from.x <= me.center().x { Direction::Right } else { Direction::Left };
        memory[HIDE_REMAINING] = 0.0;
        memory[SLIDE_ELAPSED] = DT;
        tick.emit("kick", me);
    }
}

impl Trait for Shell {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn meets(&self) -> Tags {
        Tags::MORTAL
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], _: &mut Tick) {
        memory[HIDE_REMAINING] = (memory[HIDE_REMAINING] - DT).max(0.0);
        let sliding = memory[SLIDE_ELAPSED] > 0.0;
        me.stunned = sliding || memory[HIDE_REMAINING] > 0.0;
        if me.stunned {
            memory[SLIDE_ELAPSED] = if sliding { (memory[SLIDE_ELAPSED] + DT).min(1.0) } else { 0.0 };
            me.velocity.x = if sliding { me.facing.vector().x * self.kick_speed } else { 0.0 };
            me.pose = "hidden";
        }
    }

    fn obstruct(&self, me: &mut Entity, _: &mut [f64], side: Direction, _: &mut Tick) {
        if side.is_sideways() {
            me.facing = Direction::of(-side.vector());
        }
    }

    fn collides(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, tick: &mut Tick) {
        let is_player = other.tags.has(Tags::PLAYER);
        if other.stomps(me) {
            return;
        }
        if memory[SLIDE_ELAPSED] > if is_player { KICK_GRACE } else { 0.0 } {
            tick.hurt(other, Hit { team: Team::None, ..Hit::by(me, self.damage) });
        } else if is_player && memory[HIDE_REMAINING] > 0.0 && memory[HIDE_REMAINING] < self.hide_seconds - 4.0 * DT {
            Self::kick(me, memory, other.center(), tick);
        }
    }

    fn hit(&self, me: &mut Entity, memory: &mut [f64], hit: &mut Hit, tick: &mut Tick) {
        if hit.cause != Cause::Stomp {
            return;
        }
        hit.damage = 0.0;
        me.stunned = true;
        if memory[HIDE_REMAINING] > 0.0 {
            Self::kick(me, memory, hit.from, tick);
        } else {
            memory[HIDE_REMAINING] = self.hide_seconds;
            memory[SLIDE_ELAPSED] = 0.0;
        }
    }
}
