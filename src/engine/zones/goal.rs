//! Winning.

use crate::Name;

use crate::engine::{Effect, Entity, Outcome, Role, Tick, Zone, ZoneTrait};

crate::settings! {
    /// Wins the level when the player touches it.
    pub struct Goal {
        /// An item that the player must hold, if any.
        needs: Name = Name::default();
    }
}

impl ZoneTrait for Goal {
    fn role(&self) -> Role {
        Role::Goal(self.needs.clone())
    }

    fn inside(&self, _: &Zone, _: &mut [f64], _: &mut Entity, tick: &mut Tick) {
        if self.needs.is_empty() || tick.belongings().count(&self.needs) > 0 {
            tick.defer(Effect::End(Outcome::Won));
        } else {
            tick.say(&format!("You need: {}", self.needs), 0.5);
        }
    }
}
