//! Chests.

use crate::Name;

use crate::engine::{Effect, Entity, StateSlot, Tags, Tick, Trait};

crate::state_slots! {
    IS_OPEN = "chest open": Flag;
}

crate::settings! {
    /// Opens when the player touches it, and gives what is inside.
    pub struct Chest {
        /// The item inside. Of several, joined by commas, one is drawn by chance.
        item: Name = Name::default();
        /// Points that it gives.
        score: i32 = 0, 0..=1_000_000;
    }
}

impl Trait for Chest {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.tags |= if self.item.is_empty() { Tags::PICKUP } else { Tags::PICKUP | Tags::KEY };
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        if memory[IS_OPEN] == 0.0 && tick.player_near(me.bounds(), 0.5).is_some() {
            memory[IS_OPEN] = 1.0;
            me.tags = me.tags.without(Tags::PICKUP | Tags::KEY);
            let items: Vec<_> = self.item.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
            if let Some(&item) = items.get((tick.random() * items.len() as f64) as usize) {
                tick.defer(Effect::Give { item: item.into(), count: 1 });
                tick.say(&format!("Found: {item}"), 2.0);
            }
            tick.defer(Effect::Score(self.score));
            tick.emit("pickup", me);
        }
        if memory[IS_OPEN] != 0.0 {
            me.pose = "open";
        }
    }
}
