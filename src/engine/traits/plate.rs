//! Pressure plates.

use crate::Name;
use crate::engine::{
    Activation, Blocking, DT, Direction, Effect, Entity, Link, Mechanism, StateSlot, Tags, Tick, Trait,
};

crate::state_slots! {
    IS_PRESSED = "plate pressed": Flag;
    /// The time until it rises, which each contact resets.
    PRESSED_REMAINING = "plate rises in": Seconds;
}

crate::settings! {
    /// Is pressed while an entity is on it, and signals a linked object when it sinks and when it rises.
    pub struct Plate {
        /// What it signals, such as a gate. Linked to a plain rectangle, it signals all in it.
        target: Link = Link(0);
        /// A variable that it adds 1 to while it is pressed, and that so counts the pressed plates.
        variable: Name = Name::default();
        /// A variable that must not be 0 for it to sink.
        condition: Name = Name::default();
        /// Whether only the player presses it, and not also enemies and solids that can fall.
        player_only: bool = false;
        /// Seconds that it stays pressed after it is left.
        seconds: f64 = 0.0, 0..=600;
    }
}

impl Plate {
    fn set_pressed(&self, me: &mut Entity, memory: &mut [f64], is_pressed: bool, tick: &mut Tick) {
        memory[IS_PRESSED] = f64::from(is_pressed);
        if !self.variable.is_empty() {
            let count = tick.get_variable(&self.variable) + if is_pressed { 1.0 } else { -1.0 };
            tick.set_variable(&self.variable, count.max(0.0));
        }
        tick.defer(Effect::Signal(self.target));
        tick.emit("switch", me);
    }

    fn press_with(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, tick: &mut Tick) {
        let has_weight = other.falls && (other.tags.has(Tags::MORTAL) || other.blocking != Blocking::None);
        let is_allowed = tick.meets_condition(&self.condition);
        if is_allowed && (other.tags.has(Tags::PLAYER) || (has_weight && !self.player_only)) {
            // The next update subtracts one tick before the contact can be renewed.
            memory[PRESSED_REMAINING] = self.seconds + 1.5 * DT;
            if memory[IS_PRESSED] == 0.0 {
                self.set_pressed(me, memory, true, tick);
            }
        }
    }
}

impl Trait for Plate {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn meets(&self) -> Tags {
        if self.player_only { Tags::PLAYER } else { Tags::ANY }
    }

    fn mechanism(&self) -> Mechanism {
        let (variable, condition) = (self.variable.clone(), self.condition.clone());
        Mechanism::Switch { target: self.target, variable, condition, activation: Activation::Weight }
    }

    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.tags |= Tags::SWITCH;
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        if memory[IS_PRESSED] == 0.0 {
            return;
        }
        memory[PRESSED_REMAINING] = (memory[PRESSED_REMAINING] - DT).max(0.0);
        if memory[PRESSED_REMAINING] > 0.0 {
            me.pose = "pressed";
        } else {
            self.set_pressed(me, memory, false, tick);
        }
    }

    fn collides(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, tick: &mut Tick) {
        self.press_with(me, memory, other, tick);
    }

    fn bumped(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, side: Direction, tick: &mut Tick) {
        if side == Direction::Down {
            self.press_with(me, memory, other, tick);
        }
    }
}
