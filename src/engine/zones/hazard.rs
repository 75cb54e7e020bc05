//! Lava, spikes and pits.

use crate::engine::{Cause, Entity, Hit, Role, Team, Tick, Zone, ZoneTrait};

crate::settings! {
    /// Kills or hurts what touches it.
    pub struct Hazard {
        /// Health that it takes. With 0 it kills outright.
        damage: f64 = 0.0, 0..=1000;
        /// Whether it harms other entities as well as the player.
        harms_all: bool = false;
    }
}

impl ZoneTrait for Hazard {
    fn role(&self) -> Role {
        Role::Hazard
    }

    fn affects_all(&self) -> bool {
        self.harms_all
    }

    fn inside(&self, zone: &Zone, _: &mut [f64], entity: &mut Entity, tick: &mut Tick) {
        let blow = Hit { damage: self.damage, cause: Cause::Blow, team: Team::None, from: zone.area.center() };
        tick.hurt(entity, if self.damage == 0.0 { Hit::INSTANT_KILL } else { blow });
    }
}
