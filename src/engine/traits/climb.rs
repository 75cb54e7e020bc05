//! Ladders.

use crate::engine::{Button, DT, Direction, Entity, Tick, Trait, cell_at};
use crate::geometry::DVec2;

crate::settings! {
    /// Climbs ladder tiles with up and down.
    pub struct Climb {
        /// In px/s.
        speed: f64 = 70.0, 0..=1000;
    }
}

impl Trait for Climb {
    fn buttons(&self) -> &'static [Button] {
        &[Button::Up, Button::Down]
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        me.climbing &= is_enabled;
    }

    fn update(&self, me: &mut Entity, _: &mut [f64], tick: &mut Tick) {
        let direction = tick.input.direction();
        if !me.climbing && direction.y == 0.0 {
            return;
        }
        // Just above the feet when going up, so that it stops on the top; just below them when going down.
        let foothold = me.feet() + DVec2::Y * if direction.y > 0.0 { 1.0 } else { -0.01 };
        let at_ladder = [me.center(), foothold].iter().any(|&point| tick.level.terrain.is_ladder(cell_at(point)));
        let leaps = tick.input.holds(Button::Jump) && me.velocity.y < -self.speed;
        if me.climbing && !at_ladder {
            me.velocity.y = 0.0;
        }
        me.climbing = at_ladder && !leaps;
        if me.climbing {
            me.velocity = direction * self.speed;
            me.distance += direction.y.abs() * self.speed * DT;
            me.pose = "climb";
        }
    }

    fn obstruct(&self, me: &mut Entity, _: &mut [f64], side: Direction, _: &mut Tick) {
        me.climbing &= side != Direction::Down;
    }
}
