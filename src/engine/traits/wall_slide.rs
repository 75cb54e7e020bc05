//! Sliding down walls.

use crate::engine::{Ability, Direction, Entity, Mechanism, Tick, Trait};

crate::settings! {
    /// Falls slowly while it presses against a wall.
    pub struct WallSlide {
        /// The fastest that it falls there, in px/s.
        speed: f64 = 50.0, 0..=2000;
    }
}

impl Trait for WallSlide {
    fn mechanism(&self) -> Mechanism {
        Mechanism::Ability(Ability::WallSlide)
    }

    fn obstruct(&self, me: &mut Entity, _: &mut [f64], side: Direction, tick: &mut Tick) {
        if side.is_sideways() && !me.on_ground && me.velocity.y > 0.0 && tick.level.world.gravity > 0.0 {
            me.velocity.y = me.velocity.y.min(self.speed);
            me.facing = side;
            me.pose = "slide";
        }
    }
}
