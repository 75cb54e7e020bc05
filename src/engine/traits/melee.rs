//! A blow at close range.

use crate::engine::{Button, DT, Effect, Entity, Hit, StateSlot, Tick, Trait};
use crate::geometry::DVec2;

crate::state_slots! {
    SWING_REMAINING = "swing left": Seconds;
}

crate::settings! {
    /// Strikes what is in front of it on the `action` button, breakable tiles included.
    pub struct Melee {
        /// Health that a blow takes.
        damage: f64 = 1.0, 0..=1000;
        /// How far it reaches, in px.
        reach: f64 = 14.0, 1..=100;
        /// Seconds that a swing takes, during which it stands still.
        seconds: f64 = 0.25, 0.02..=5;
    }
}

impl Trait for Melee {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn buttons(&self) -> &'static [Button] {
        &[Button::Action]
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        if memory[SWING_REMAINING] <= 0.0 && tick.pressed(Button::Action) {
            memory[SWING_REMAINING] = self.seconds;
            let ahead = me.facing.vector();
            let arc = me.bounds().union(me.bounds().translated(ahead * self.reach));
            tick.defer(Effect::Strike { area: arc.grown(3.0), hit: Hit::by(me, self.damage) });
            tick.defer(Effect::Break(arc));
            tick.emit("swing", me);
        }
        if memory[SWING_REMAINING] > 0.0 {
            memory[SWING_REMAINING] -= DT;
            me.velocity *= if tick.level.world.gravity == 0.0 { DVec2::ZERO } else { DVec2::Y };
            me.pose = "attack";
        }
    }
}
