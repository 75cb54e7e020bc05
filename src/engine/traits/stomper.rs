//! Defeating things by landing on them.

use crate::engine::{Cause, DT, Effect, Entity, Hit, Tags, Tick, Trait};
use crate::geometry::{Rect, dvec2};

crate::settings! {
    /// Hurts stompable entities by landing on them, and bounces off.
    pub struct Stomper {
        /// Upward speed after a stomp, in px/s.
        bounce: f64 = 400.0, 0..=2000;
        /// Health that a stomp takes.
        damage: f64 = 1.0, 0..=1000;
    }
}

impl Trait for Stomper {
    fn meets(&self) -> Tags {
        Tags::STOMPABLE
    }

    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.tags |= Tags::STOMPER;
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        me.tags.set(Tags::STOMPER, is_enabled);
    }

    fn collides(&self, me: &mut Entity, _: &mut [f64], other: &Entity, tick: &mut Tick) {
        if me.stomps(other) {
            // Back on top, so that the next tick is not a touch from the side.
            let on_top = Rect::new(dvec2(me.position.x, other.position.y - me.size.y), me.size);
            if tick.level.terrain.is_free(on_top.union(me.bounds()), tick.broken()) {
                me.position = on_top.min;
            }
            me.safe_until = me.safe_until.max((me.lifetime + 4.0 * DT) as f32);
            tick.hurt(other, Hit { cause: Cause::Stomp, ..Hit::by(me, self.damage) });
            tick.defer(Effect::Bounce { target: me.id, speed: self.bounce });
            tick.emit("stomp", me);
        }
    }
}
