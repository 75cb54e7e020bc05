//! Running left and right with momentum.

use crate::engine::{Button, DT, Direction, Entity, Tick, Trait};
use crate::geometry::DVec2;

crate::settings! {
    /// Runs left and right under the player's control, with momentum.
    pub struct Go {
        /// Gain in speed while a direction is held, in px/s².
        acceleration: f64 = 400.0, 0..=10000;
        /// Loss of speed while none is held, in px/s².
        deceleration: f64 = 300.0, 0..=10000;
        /// Drag when walking is 1 over this, so more is faster.
        walk_ease: f64 = 1500.0, 100..=1_000_000;
        /// Drag while `run` is held is 1 over this.
        run_ease: f64 = 7000.0, 100..=1_000_000;
    }
}

impl Trait for Go {
    fn buttons(&self) -> &'static [Button] {
        &[Button::Left, Button::Right, Button::Run]
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        if !is_enabled {
            me.velocity.x = 0.0;
        }
    }

    fn update(&self, me: &mut Entity, _: &mut [f64], tick: &mut Tick) {
        let (direction, speed) = (tick.input.direction().x, me.velocity.x.abs());
        if direction != 0.0 {
            me.velocity.x += self.acceleration * DT * direction;
            if me.on_ground {
                me.facing = Direction::of(DVec2::X * direction);
            }
        } else if speed == 0.0 {
            me.distance = 0.0;
        } else {
            me.velocity.x -= speed.min(self.deceleration * DT) * me.velocity.x.signum();
        }
        let drag = 1.0 / if tick.input.holds(Button::Run) { self.run_ease } else { self.walk_ease };
        // Drag may stop a runner but never turn it round.
        me.velocity.x -= (drag * speed).min(1.0) * me.velocity.x;
        me.distance += speed * DT;
        if me.distance > 0.0 && me.pose == "idle" {
            me.pose = if me.velocity.x * direction < 0.0 { "skid" } else { "run" };
        }
    }
}
