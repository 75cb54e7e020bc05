//! Changing the music.

use crate::Name;

use crate::engine::{Effect, Entity, Tick, Zone, ZoneTrait};

crate::settings! {
    /// Names the music to play from when the player enters. The game gets a `music` event.
    pub struct Music {
        /// The name of the piece.
        track: Name = Name::default();
    }
}

impl ZoneTrait for Music {
    fn enter(&self, _: &Zone, _: &mut [f64], _: &mut Entity, tick: &mut Tick) {
        tick.defer(Effect::Music(self.track.clone()));
    }
}
