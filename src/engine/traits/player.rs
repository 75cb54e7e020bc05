//! Makes an entity the player.

use crate::engine::{Effect, Entity, Hit, Outcome, Tags, Team, Tick, Trait};
use crate::keywords;

keywords! {
    /// When a dead player comes back.
    Respawn { Checkpoint = "checkpoint", Always = "always", Never = "never" }
}

crate::settings! {
    /// The entity that the camera follows and zones react to.
    pub struct Player {
        /// When it comes back after a death: once a checkpoint is reached, always, or never.
        respawn: Respawn = Respawn::Checkpoint;
    }
}

impl Trait for Player {
    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.tags |= Tags::PLAYER | Tags::MORTAL;
        me.team = Team::Player;
        me.health = me.health.max(1.0);
    }

    fn died(&self, _: &mut Entity, _: &mut [f64], _: &Hit, tick: &mut Tick) {
        if self.respawn == Respawn::Never || (self.respawn == Respawn::Checkpoint && !tick.has_checkpoint()) {
            tick.defer(Effect::End(Outcome::Died));
        }
    }
}
