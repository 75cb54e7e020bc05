//! Characters and signs.

use crate::Name;

use crate::engine::{Entity, Tick, Trait};

crate::settings! {
    /// Says a line while the player stands near.
    pub struct Talk {
        /// The line.
        text: Name = Name::default();
        /// How near, in px.
        reach: f64 = 10.0, 0..=200;
    }
}

impl Trait for Talk {
    fn update(&self, me: &mut Entity, _: &mut [f64], tick: &mut Tick) {
        if !self.text.is_empty() && tick.player_near(me.bounds(), self.reach).is_some() {
            tick.say(&self.text, 0.5);
        }
    }
}
