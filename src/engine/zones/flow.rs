//! Water and wind.

use crate::engine::{DT, Entity, Role, Tick, Zone, ZoneTrait};
use crate::geometry::dvec2;

crate::settings! {
    /// Water or wind: pushes, slows and bears up what is inside.
    pub struct Flow {
        /// Push to the right, in px/s.
        push_x: f64 = 0.0, -1000..=1000;
        /// Push downwards, in px/s.
        push_y: f64 = 0.0, -1000..=1000;
        /// The share of speed lost each second.
        drag: f64 = 0.0, 0..=30;
        /// The share of gravity that is cancelled.
        buoyancy: f64 = 0.0, 0..=2;
        /// Whether one can jump anywhere inside.
        swim: bool = false;
    }
}

impl ZoneTrait for Flow {
    fn role(&self) -> Role {
        Role::Medium
    }

    fn affects_all(&self) -> bool {
        true
    }

    fn needs_center(&self) -> bool {
        true
    }

    fn inside(&self, _: &Zone, _: &mut [f64], entity: &mut Entity, tick: &mut Tick) {
        entity.drift = dvec2(self.push_x, self.push_y);
        entity.velocity.y -= tick.level.world.gravity * self.buoyancy * DT;
        entity.velocity *= 1.0 - self.drag * DT;
        entity.on_ground |= self.swim;
    }
}
