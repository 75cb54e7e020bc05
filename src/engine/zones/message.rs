//! Text for the player.

use crate::Name;

use crate::engine::{Entity, Tick, Zone, ZoneTrait};

crate::settings! {
    /// Shows a line of text while the player is inside.
    pub struct Message {
        /// The line.
        text: Name = Name::default();
        /// Seconds that it stays after the player has left.
        linger_seconds: f64 = 0.5, 0..=60;
    }
}

impl ZoneTrait for Message {
    fn inside(&self, _: &Zone, _: &mut [f64], _: &mut Entity, tick: &mut Tick) {
        tick.say(&self.text, self.linger_seconds);
    }
}
