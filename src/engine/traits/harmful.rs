//! Hurts the player on touch.

use crate::engine::{Entity, Hit, Tags, Tick, Trait};

crate::settings! {
    /// Hurts the player on touch, unless the player is stomping on it.
    pub struct Harmful {
        /// Health that a touch takes.
        damage: f64 = 1.0, 0..=1000;
    }
}

impl Trait for Harmful {
    fn meets(&self) -> Tags {
        Tags::PLAYER
    }

    fn collides(&self, me: &mut Entity, _: &mut [f64], player: &Entity, tick: &mut Tick) {
        if !me.stunned && !player.stomps(me) {
            tick.hurt(player, Hit::by(me, self.damage));
        }
    }
}
