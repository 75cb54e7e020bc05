//! Wandering about a zone.

use crate::engine::{CELL, DT, Direction, Entity, Link, StateSlot, Tick, Trait};
use crate::geometry::{DVec2, Rect};

crate::state_slots! {
    /// Whether `HOME` has been initialized.
    HAS_HOME = "has home": Flag;
    HOME = "home": Point;
    TARGET = "roam target": Point;
    REST_REMAINING = "rest left": Seconds;
}

crate::settings! {
    /// Wanders about: in the linked zone, else in the zone that spawned it, else near where it began.
    pub struct Roam {
        /// The area to stay in.
        zone: Link = Link(0);
        /// Without a zone, how many tiles it strays.
        radius: f64 = 3.0, 0..=100;
        /// In px/s.
        speed: f64 = 30.0, 0..=1000;
        /// The longest pause between walks, in seconds.
        rest_seconds: f64 = 2.0, 0..=60;
    }
}

impl Trait for Roam {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        if !is_enabled {
            me.velocity = DVec2::ZERO;
        }
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        if memory[HAS_HOME] == 0.0 {
            memory[HAS_HOME] = 1.0;
            me.center().write_to_slice(&mut memory[HOME..]);
            me.center().write_to_slice(&mut memory[TARGET..]);
        }
        if memory[REST_REMAINING] > 0.0 {
            memory[REST_REMAINING] -= DT;
            me.velocity = DVec2::ZERO;
        } else if me.walk_to(DVec2::from_slice(&memory[TARGET..]), self.speed) {
            let level = tick.level;
            let zone =
                level.place(self.zone).map(|place| place.area).or(level.zone(me.spawner_id).map(|zone| zone.area));
            let near_home = Rect::new(DVec2::from_slice(&memory[HOME..]), DVec2::ZERO).grown(self.radius * CELL);
            let area = zone.unwrap_or(near_home);
            area.keep_inside(tick.random_point(area), me.size).write_to_slice(&mut memory[TARGET..]);
            memory[REST_REMAINING] = self.rest_seconds * tick.random();
        }
    }

    fn obstruct(&self, me: &mut Entity, memory: &mut [f64], _: Direction, _: &mut Tick) {
        me.center().write_to_slice(&mut memory[TARGET..]);
    }
}
