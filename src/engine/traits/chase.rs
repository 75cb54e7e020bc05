//! Going after the player.

use crate::engine::{CELL, Entity, Tick, Trait};
use crate::geometry::DVec2;

crate::settings! {
    /// Goes straight for the player while the player is near and in sight. It goes after `roam`.
    pub struct Chase {
        /// How near, in tiles.
        range: f64 = 4.0, 0..=100;
        /// In px/s.
        speed: f64 = 45.0, 0..=1000;
    }
}

impl Trait for Chase {
    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        if !is_enabled {
            me.velocity = DVec2::ZERO;
        }
    }

    fn update(&self, me: &mut Entity, _: &mut [f64], tick: &mut Tick) {
        let near =
            |player: &DVec2| player.distance(me.center()) <= self.range * CELL && tick.sees(me.center(), *player);
        let (pulled, fall) = (me.falls && tick.level.world.gravity != 0.0, me.velocity.y);
        match tick.player.map(|player| player.center()).filter(near) {
            Some(player) => _ = me.walk_to(if pulled { player.with_y(me.center().y) } else { player }, self.speed),
            None if me.pose == "idle" => me.velocity = DVec2::ZERO,
            None => {}
        }
        if pulled {
            me.velocity.y = fall;
        }
    }
}
