//! Coins, keys, hearts and bonuses.

use crate::Name;

use crate::engine::{Effect, Entity, Tags, Tick, Trait};

crate::settings! {
    /// Is collected when the player touches it.
    pub struct Pickup {
        /// Points that it gives.
        score: i32 = 0, 0..=1_000_000;
        /// The item that it adds to the inventory, such as `key`.
        item: Name = Name::default();
        /// Health that it restores.
        heal: f64 = 0.0, 0..=1000;
    }
}

impl Trait for Pickup {
    fn meets(&self) -> Tags {
        Tags::PLAYER
    }

    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.tags |= if self.item.is_empty() { Tags::PICKUP } else { Tags::PICKUP | Tags::KEY };
    }

    fn collides(&self, me: &mut Entity, _: &mut [f64], player: &Entity, tick: &mut Tick) {
        tick.defer(Effect::Score(self.score));
        tick.defer(Effect::Heal { target: player.id, points: self.heal });
        if !self.item.is_empty() {
            tick.defer(Effect::Give { item: self.item.clone(), count: 1 });
        }
        tick.defer(Effect::Remove(me.id));
        tick.emit("pickup", me);
    }
}
