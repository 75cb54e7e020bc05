//! Breaking tiles from below.

use crate::engine::{Direction, Effect, Entity, Tick, Trait};
use crate::geometry::{DVec2, Rect, dvec2};

crate::settings! {
    /// Breaks breakable tiles by jumping against them.
    pub struct Breaker {}
}

impl Trait for Breaker {
    fn obstruct(&self, me: &mut Entity, _: &mut [f64], side: Direction, tick: &mut Tick) {
        if side == Direction::Up {
            tick.defer(Effect::Break(Rect::new(me.position - DVec2::Y, dvec2(me.size.x, 1.0))));
        }
    }
}
