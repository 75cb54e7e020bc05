//! Where the player comes back.

use crate::engine::{Effect, Entity, Role, Tick, Zone, ZoneTrait};

crate::settings! {
    /// After a death the player comes back at the checkpoint entered last.
    pub struct Checkpoint {
        /// Whether the player also starts here when the map has no player object.
        start: bool = false;
    }
}

impl ZoneTrait for Checkpoint {
    fn role(&self) -> Role {
        if self.start { Role::Start } else { Role::Checkpoint }
    }

    fn enter(&self, zone: &Zone, _: &mut [f64], player: &mut Entity, tick: &mut Tick) {
        tick.defer(Effect::Checkpoint(tick.level.standing_point(zone.area, player.size)));
        tick.emit("checkpoint", player);
    }
}
