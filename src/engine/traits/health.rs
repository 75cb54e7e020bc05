//! Lets an entity be hurt and die.

use crate::engine::{Cause, Entity, Hit, StoppedBy, Tags, Tick, Trait};

/// The speed at which a body is tossed up where there is gravity.
const TOSS: f64 = 260.0;

crate::settings! {
    /// Can be hurt, and dies at zero.
    pub struct Health {
        /// Health at the start.
        points: f64 = 1.0, 1..=1000;
        /// Seconds after a hit in which it cannot be hurt.
        safe_seconds: f64 = 0.0, 0..=10;
        /// How fast a blow throws it back, in px/s.
        knockback: f64 = 0.0, 0..=1000;
        /// Seconds that its body stays.
        body_seconds: f64 = 0.5, 0..=10;
    }
}

impl Trait for Health {
    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.tags |= Tags::MORTAL;
        me.health = self.points as f32;
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        // The player stays mortal, so that a fall still ends the game.
        me.tags.set(Tags::MORTAL, is_enabled || me.tags.has(Tags::PLAYER));
    }

    fn hit(&self, me: &mut Entity, _: &mut [f64], hit: &mut Hit, _: &mut Tick) {
        me.safe_until = (me.lifetime + self.safe_seconds) as f32;
        if hit.cause == Cause::Blow {
            me.drift = (me.center() - hit.from).normalize_or_zero() * self.knockback;
        }
    }

    fn died(&self, me: &mut Entity, _: &mut [f64], hit: &Hit, tick: &mut Tick) {
        me.dying = Some(self.body_seconds as f32);
        let fell_off = me.position.y > tick.level.bounds.max.y;
        if hit.cause != Cause::Stomp && tick.level.world.gravity > 0.0 && !fell_off {
            me.velocity.y = -TOSS;
            me.falls = true;
            me.stopped_by = StoppedBy::Nothing;
        }
    }
}
