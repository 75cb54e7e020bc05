//! Moving along a drawn line.

use crate::engine::{DT, Entity, Link, StateSlot, StoppedBy, Tags, Tick, Trait};
use crate::geometry::DVec2;

crate::state_slots! {
    /// The distance into the current lap, which on an open path includes the return.
    PATH_DISTANCE = "path distance": Distance;
    /// Whether a trigger has inverted `waits`.
    IS_TOGGLED = "path toggled": Flag;
}

crate::settings! {
    /// Moves as a polyline goes, there and back, or round a polygon. It starts from where it stands.
    pub struct FollowPath {
        /// The polyline or polygon. For any other object, it moves there and back.
        path: Link = Link(0);
        /// In px/s.
        speed: f64 = 40.0, 0..=1000;
        /// Whether it stands still until a trigger signals it.
        waits: bool = false;
    }
}

/// The way from a path's start to the point `distance` along it, turning back at the end of an open one.
fn offset_along(points: &[DVec2], distance: f64) -> (DVec2, f64) {
    let length: f64 = points.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
    let lap = if points.first() == points.last() { length } else { 2.0 * length };
    if lap == 0.0 {
        return (DVec2::ZERO, 0.0);
    }
    let on_lap = distance % lap;
    let mut left = if on_lap > length { lap - on_lap } else { on_lap };
    for leg in points.windows(2) {
        let leg_length = leg[0].distance(leg[1]);
        if left < leg_length {
            return (leg[0].lerp(leg[1], left / leg_length) - points[0], on_lap);
        }
        left -= leg_length;
    }
    (points[points.len() - 1] - points[0], on_lap)
}

impl Trait for FollowPath {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn follows(&self) -> Option<Link> {
        Some(self.path)
    }

    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.tags |= Tags::CARRIER;
        me.falls = false;
        me.stopped_by = StoppedBy::Nothing;
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        if !is_enabled {
            me.velocity = DVec2::ZERO;
        }
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        me.velocity = DVec2::ZERO;
        let Some(route) = tick.level.route(me.id, self.path).filter(|_| self.waits == (memory[IS_TOGGLED] != 0.0))
        else {
            return;
        };
        let (before, _) = offset_along(&route, memory[PATH_DISTANCE]);
        let (after, travelled) = offset_along(&route, memory[PATH_DISTANCE] + self.speed * DT);
        memory[PATH_DISTANCE] = travelled;
        me.walk((after - before) / DT);
    }

    fn signal(&self, _: &mut Entity, memory: &mut [f64], _: &mut Tick) {
        memory[IS_TOGGLED] = 1.0 - memory[IS_TOGGLED];
    }
}
