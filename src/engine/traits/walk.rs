//! Patrolling left and right.

use crate::engine::{DT, Direction, Entity, Tick, Trait};
use crate::geometry::{DVec2, Rect, dvec2};

crate::settings! {
    /// Walks sideways by itself and turns round at walls.
    pub struct Walk {
        /// In px/s. It sets off to the left if this is negative.
        speed: f64 = -30.0, -1000..=1000;
        /// Whether it also turns round rather than fall off a ledge.
        minds_ledges: bool = false;
    }
}

impl Trait for Walk {
    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.facing = Direction::of(DVec2::X * self.speed);
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        if !is_enabled {
            me.velocity.x = 0.0;
        }
    }

    fn update(&self, me: &mut Entity, _: &mut [f64], tick: &mut Tick) {
        if me.stunned {
            return;
        }
        let ahead = if me.facing == Direction::Left { -1.0 } else { 1.0 };
        let mut has_floor = !self.minds_ledges || !me.on_ground || me.riding != 0;
        if !has_floor {
            let probe =
                Rect::new(me.feet() + DVec2::X * ahead * me.size.x / 2.0, dvec2(0.0, me.size.x + 2.0)).grown(0.25);
            tick.level.terrain.visit_colliders(probe, tick.broken(), |collider| has_floor |= collider.overlaps(probe));
        }
        let direction = if has_floor { ahead } else { -ahead };
        me.facing = if direction < 0.0 { Direction::Left } else { Direction::Right };
        me.velocity.x = direction * self.speed.abs();
        me.distance += self.speed.abs() * DT;
        me.pose = "walk";
    }

    fn obstruct(&self, me: &mut Entity, _: &mut [f64], side: Direction, _: &mut Tick) {
        if side.is_sideways() {
            me.facing = Direction::of(-side.vector());
        }
    }
}
