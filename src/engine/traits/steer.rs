//! Top-down movement.

use crate::engine::{Button, DT, Entity, Tick, Trait};
use crate::geometry::DVec2;

crate::settings! {
    /// Moves up, down, left and right under the player's control, seen from above.
    pub struct Steer {
        /// In px/s.
        speed: f64 = 80.0, 0..=1000;
        /// Whether it moves in eight directions rather than four.
        diagonals: bool = true;
        /// It slips this many px round a corner that is in its way.
        corner_slip: i32 = 6, 0..=12;
    }
}

impl Steer {
    /// The way sideways to an opening, if a wall is straight ahead.
    fn slip(&self, me: &Entity, ahead: DVec2, tick: &Tick) -> Option<DVec2> {
        let fits = |shift: DVec2| tick.is_free(me.bounds().translated(ahead + shift));
        let mut shifts =
            (1..=self.corner_slip).flat_map(|px| [ahead.perp(), -ahead.perp()].map(|side| side * f64::from(px)));
        if fits(DVec2::ZERO) { None } else { shifts.find(|&shift| fits(shift)) }
    }
}

impl Trait for Steer {
    fn buttons(&self) -> &'static [Button] {
        &[Button::Left, Button::Right, Button::Up, Button::Down]
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        if !is_enabled {
            me.velocity = DVec2::ZERO;
        }
    }

    fn update(&self, me: &mut Entity, _: &mut [f64], tick: &mut Tick) {
        let mut direction = tick.input.direction();
        let is_diagonal = direction.x != 0.0 && direction.y != 0.0;
        if is_diagonal && !self.diagonals {
            // The key pressed last wins.
            let turned_across = tick.pressed(Button::Left) || tick.pressed(Button::Right);
            let turned_along = tick.pressed(Button::Up) || tick.pressed(Button::Down);
            direction *= if turned_across || (me.facing.is_sideways() && !turned_along) { DVec2::X } else { DVec2::Y };
        }
        me.walk(direction.normalize_or_zero() * self.speed);
        if direction.length_squared() == 1.0
            && let Some(shift) = self.slip(me, direction, tick)
        {
            me.velocity += (shift / DT).clamp_length_max(self.speed);
        }
    }
}
