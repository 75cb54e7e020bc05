//! Firing projectiles.

use crate::Name;

use crate::engine::{Button, CELL, DT, Direction, Effect, Entity, KindRef, StateSlot, Tick, Trait};
use crate::geometry::DVec2;
use crate::keywords;

crate::state_slots! {
    /// The time since the last shot, up to `reload_seconds`.
    RELOAD_ELAPSED = "reload progress": Seconds;
    /// Whether a trigger has switched it off.
    IS_DISABLED = "gun disabled": Flag;
}

keywords! {
    /// What makes a gun fire.
    Firing { Action = "action", Timer = "timer", Sight = "sight" }
}

crate::settings! {
    /// Fires the way that it faces, also while it stands still. A trigger switches it off and on.
    pub struct Gun {
        /// What it fires.
        projectile: KindRef = KindRef(None);
        /// When: on the `action` button, all the time, or when the player is in a clear line with it.
        fires_on: Firing = Firing::Action;
        /// Seconds between shots.
        reload_seconds: f64 = 0.5, 0.05..=60;
        /// How far it sees, in tiles.
        range: f64 = 12.0, 0..=100;
        /// Each of this item that the player holds speeds reloading up by half.
        boost_item: Name = Name::default();
    }
}

impl Gun {
    /// The way to the player, if a shot that way would hit.
    fn sighting(&self, me: &Entity, tick: &Tick) -> Option<Direction> {
        let player = tick.player?;
        let way = player.center() - me.center();
        let direction = Direction::of(way);
        let in_line = way.dot(direction.vector().perp()).abs() < player.size.min_element() / 2.0;
        (in_line && way.length() <= self.range * CELL && tick.sees(me.center(), player.center())).then_some(direction)
    }
}

impl Trait for Gun {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn buttons(&self) -> &'static [Button] {
        if self.fires_on == Firing::Action { &[Button::Action] } else { &[] }
    }

    fn start(&self, _: &mut Entity, memory: &mut [f64]) {
        if self.fires_on == Firing::Action {
            memory[RELOAD_ELAPSED] = self.reload_seconds;
        }
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        let pace = 1.0 + 0.5 * f64::from(tick.belongings().count(&self.boost_item));
        memory[RELOAD_ELAPSED] = (memory[RELOAD_ELAPSED] + DT * pace).min(self.reload_seconds);
        if memory[RELOAD_ELAPSED] < self.reload_seconds || memory[IS_DISABLED] != 0.0 {
            return;
        }
        let direction = match self.fires_on {
            Firing::Action => tick.input.holds(Button::Action).then_some(me.facing),
            Firing::Timer => Some(me.facing),
            Firing::Sight => self.sighting(me, tick),
        };
        if let Some(direction) = direction {
            me.facing = direction;
            memory[RELOAD_ELAPSED] = 0.0;
            let center = me.center() + direction.vector() * (me.size / 2.0 - 4.0).max(DVec2::ZERO);
            tick.defer(Effect::Spawn { kind: self.projectile, center, facing: Some(direction), spawner_id: me.id });
            tick.emit("shot", me);
        }
    }

    fn signal(&self, _: &mut Entity, memory: &mut [f64], _: &mut Tick) {
        memory[IS_DISABLED] = 1.0 - memory[IS_DISABLED];
    }
}
