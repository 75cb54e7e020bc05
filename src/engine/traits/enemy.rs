//! Puts an entity on the side against the player.

use crate::engine::{Cause, Effect, Entity, Hit, KindRef, Tags, Team, Tick, Trait};

crate::settings! {
    /// Is on the side against the player, and counts as an enemy left in the level.
    pub struct Enemy {
        /// Points for defeating it.
        score: i32 = 100, 0..=1_000_000;
        /// What it leaves behind.
        drops: KindRef = KindRef(None);
    }
}

impl Trait for Enemy {
    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.tags |= Tags::ENEMY;
        me.team = Team::Enemy;
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        me.tags.set(Tags::ENEMY, is_enabled);
    }

    fn died(&self, me: &mut Entity, _: &mut [f64], hit: &Hit, tick: &mut Tick) {
        if hit.cause != Cause::InstantKill {
            tick.defer(Effect::Score(self.score));
            tick.defer(Effect::Spawn { kind: self.drops, center: me.center(), facing: None, spawner_id: 0 });
        }
    }
}
