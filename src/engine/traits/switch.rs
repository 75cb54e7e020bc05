//! Levers and buttons.

use crate::engine::{
    Activation, Button, Cause, DT, Effect, Entity, Hit, Link, Mechanism, StateSlot, StoppedBy, Tags, Tick, Trait,
};
use crate::{Name, keywords};

crate::state_slots! {
    IS_ON = "switch on": Flag;
    /// Whether the player touched it in the previous tick.
    IS_TOUCHED = "switch touched": Flag;
    /// The time until it turns itself off.
    ON_REMAINING = "switch off in": Seconds;
}

/// The largest gap between the player and the switch that counts as a touch, in px. A solid switch is never overlapped.
const TOUCH_DISTANCE: f64 = 0.5;

keywords! {
    /// What flips a switch.
    SwitchInput { Touch = "touch", Action = "action", Hit = "hit" }
}

crate::settings! {
    /// Flips between off and on, and signals a linked object each time.
    pub struct Switch {
        /// What it signals, such as a gate. Linked to a plain rectangle, it signals all in it.
        target: Link = Link(0);
        /// A variable that is 1 while it is on and 0 while it is off. Switches with the same one move together.
        variable: Name = Name::default();
        /// A variable that must not be 0 for the player to flip it.
        condition: Name = Name::default();
        /// What flips it: the player's touch, the `action` button during a touch, or a blow or shot.
        activation: SwitchInput = SwitchInput::Touch;
        /// Whether the player cannot turn it off.
        once: bool = false;
        /// Seconds after which it turns itself off. With 0 it stays on.
        seconds: f64 = 0.0, 0..=600;
    }
}

impl Switch {
    fn set_state(&self, me: &mut Entity, memory: &mut [f64], is_on: bool, tick: &mut Tick) {
        memory[IS_ON] = f64::from(is_on);
        memory[ON_REMAINING] = if is_on { self.seconds } else { 0.0 };
        tick.defer(Effect::Signal(self.target));
        tick.emit("switch", me);
    }

    fn flip_state(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        let is_on = memory[IS_ON] == 0.0;
        self.set_state(me, memory, is_on, tick);
        if !self.variable.is_empty() {
            tick.set_variable(&self.variable, f64::from(is_on));
        }
    }

    fn handle_activation(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        if !tick.meets_condition(&self.condition) {
            return;
        }
        if memory[IS_ON] != 0.0 && self.seconds > 0.0 {
            memory[ON_REMAINING] = self.seconds;
        } else if memory[IS_ON] == 0.0 || !self.once {
            self.flip_state(me, memory, tick);
        }
    }
}

impl Trait for Switch {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn mechanism(&self) -> Mechanism {
        let activation = match self.activation {
            SwitchInput::Touch => Activation::Touch,
            SwitchInput::Action => Activation::Action,
            SwitchInput::Hit => Activation::Hit,
        };
        let (variable, condition) = (self.variable.clone(), self.condition.clone());
        Mechanism::Switch { target: self.target, variable, condition, activation }
    }

    fn start(&self, me: &mut Entity, memory: &mut [f64]) {
        me.tags |= Tags::SWITCH;
        self.set_enabled(me, memory, true);
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        if self.activation == SwitchInput::Hit {
            me.tags.set(Tags::MORTAL, is_enabled);
            me.health = me.health.max(1.0);
            // Solids push every other mortal entity.
            me.stopped_by = StoppedBy::Terrain;
        }
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        if !self.variable.is_empty() {
            let is_set = tick.get_variable(&self.variable) != 0.0;
            if is_set != (memory[IS_ON] != 0.0) {
                self.set_state(me, memory, is_set, tick);
            }
        }
        if memory[ON_REMAINING] > 0.0 {
            memory[ON_REMAINING] -= DT;
            if memory[ON_REMAINING] <= 0.0 {
                self.flip_state(me, memory, tick);
            }
        }
        let is_touched = tick.player_near(me.bounds(), TOUCH_DISTANCE).is_some();
        let is_activated = match self.activation {
            SwitchInput::Touch => std::mem::replace(&mut memory[IS_TOUCHED], f64::from(is_touched)) == 0.0,
            SwitchInput::Action => tick.pressed(Button::Action),
            SwitchInput::Hit => false,
        };
        if is_touched && is_activated {
            self.handle_activation(me, memory, tick);
        }
        if memory[IS_ON] != 0.0 {
            me.pose = "on";
        }
    }

    fn hit(&self, me: &mut Entity, memory: &mut [f64], hit: &mut Hit, tick: &mut Tick) {
        if self.activation == SwitchInput::Hit && hit.cause != Cause::InstantKill {
            hit.damage = 0.0;
            self.handle_activation(me, memory, tick);
        }
    }
}
