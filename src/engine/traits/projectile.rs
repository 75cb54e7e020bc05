//! Rockets and cannonballs.

use crate::engine::{Blocking, Direction, Effect, Entity, Hit, StoppedBy, Tags, Tick, Trait};
use crate::geometry::DVec2;

crate::settings! {
    /// Flies the way that it faces until it hits something, and hurts the other team.
    pub struct Projectile {
        /// In px/s.
        speed: f64 = 160.0, 0..=2000;
        /// Health that it takes.
        damage: f64 = 1.0, 0..=1000;
        /// Whether it breaks breakable tiles.
        breaks: bool = false;
        /// Seconds until it is gone anyway.
        seconds: f64 = 6.0, 0.1..=60;
    }
}

impl Projectile {
    fn burst(me: &mut Entity, tick: &mut Tick) {
        me.die(0.2);
        tick.emit("burst", me);
    }
}

impl Trait for Projectile {
    fn meets(&self) -> Tags {
        Tags::ANY
    }

    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.tags |= Tags::PROJECTILE;
        me.falls = false;
        me.stopped_by = StoppedBy::Terrain;
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        if !is_enabled {
            me.velocity = DVec2::ZERO;
        }
    }

    fn update(&self, me: &mut Entity, _: &mut [f64], tick: &mut Tick) {
        me.velocity = me.facing.vector() * self.speed;
        if me.lifetime > self.seconds {
            tick.defer(Effect::Remove(me.id));
        }
    }

    fn obstruct(&self, me: &mut Entity, _: &mut [f64], side: Direction, tick: &mut Tick) {
        if self.breaks {
            tick.defer(Effect::Break(me.bounds().translated(side.vector())));
        }
        Self::burst(me, tick);
    }

    fn collides(&self, me: &mut Entity, _: &mut [f64], other: &Entity, tick: &mut Tick) {
        let hit = Hit::by(me, self.damage);
        if !me.is_alive() || other.id == me.spawner_id || other.stomps(me) {
            return;
        }
        let meets_shot = other.tags.has(Tags::PROJECTILE) && other.team != me.team;
        if hit.concerns(other) || meets_shot || other.blocking == Blocking::Solid {
            tick.hurt(other, hit);
            Self::burst(me, tick);
        }
    }
}
