//! A short burst of speed.

use crate::engine::{Ability, Button, DT, Direction, Entity, Event, Mechanism, StateSlot, Tick, Trait};
use crate::geometry::{DVec2, dvec2};
use crate::keywords;

crate::state_slots! {
    DASH_REMAINING = "dash left": Seconds;
    COOLDOWN = "dash cooldown": Seconds;
    /// The number of dashes that began in the air since it was last on the ground.
    AIR_COUNT = "air dashes used": Integer;
    /// The unit vector of the current dash.
    HEADING = "dash heading": Point;
}

/// A downward speed in px/s that detects the ground, but over a whole dash sinks less than the collision tolerance.
const GROUND_PROBE_SPEED: f64 = 1e-8;

keywords! {
    /// The button that starts a dash.
    DashButton { Action = "action", Run = "run" }
}

crate::settings! {
    /// Bursts forward on a button, free of gravity. It goes after `go` and `jump`, or after `steer`.
    pub struct Dash {
        /// The button that starts it.
        button: DashButton = DashButton::Action;
        /// In px/s.
        speed: f64 = 280.0, 0..=2000;
        /// Seconds that it lasts.
        seconds: f64 = 0.18, 0.02..=2;
        /// Seconds from the end of one dash until the next can start.
        cooldown_seconds: f64 = 0.3, 0..=60;
        /// How many dashes can start in the air between landings.
        air_count: i32 = 1, 0..=100;
        /// The speed that it keeps afterwards where there is gravity, in px/s.
        exit_speed: f64 = 100.0, 0..=2000;
    }
}

impl Dash {
    fn start_dash(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        let has_gravity = tick.level.world.gravity != 0.0;
        if has_gravity && !me.on_ground {
            if memory[AIR_COUNT] >= f64::from(self.air_count) {
                return;
            }
            memory[AIR_COUNT] += 1.0;
        }
        let axes = if has_gravity { DVec2::X } else { DVec2::ONE };
        let heading = (tick.input.direction() * axes).normalize_or((me.facing.vector() * axes).normalize_or(DVec2::X));
        heading.write_to_slice(&mut memory[HEADING..]);
        memory[DASH_REMAINING] = self.seconds;
        me.facing = Direction::of(heading);
        me.climbing = false;
        tick.emit("dash", me);
    }
}

impl Trait for Dash {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn buttons(&self) -> &'static [Button] {
        match self.button {
            DashButton::Action => &[Button::Action],
            DashButton::Run => &[Button::Run],
        }
    }

    fn mechanism(&self) -> Mechanism {
        Mechanism::Ability(Ability::Dash)
    }

    fn set_enabled(&self, _: &mut Entity, memory: &mut [f64], _: bool) {
        memory.fill(0.0);
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        let has_gravity = tick.level.world.gravity != 0.0;
        if me.on_ground {
            memory[AIR_COUNT] = 0.0;
        }
        if memory[DASH_REMAINING] > 0.0 {
            memory[DASH_REMAINING] -= DT;
            if memory[DASH_REMAINING] <= 0.0 || tick.has_emitted(Event::JUMP, me) {
                if has_gravity {
                    me.velocity.x = me.velocity.x.clamp(-self.exit_speed, self.exit_speed);
                }
                memory[DASH_REMAINING] = 0.0;
                memory[COOLDOWN] = self.cooldown_seconds;
                memory[HEADING..].fill(0.0);
            }
        } else if memory[COOLDOWN] > 0.0 {
            memory[COOLDOWN] = (memory[COOLDOWN] - DT).max(0.0);
        } else if tick.pressed(self.buttons()[0]) {
            self.start_dash(me, memory, tick);
        }
        if memory[DASH_REMAINING] > 0.0 {
            let probe = dvec2(0.0, if has_gravity { GROUND_PROBE_SPEED } else { 0.0 });
            me.velocity = DVec2::from_slice(&memory[HEADING..]) * self.speed + probe;
            me.pose = "dash";
        }
    }
}
