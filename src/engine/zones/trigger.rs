//! Zones that act on a linked object.

use crate::engine::{Activation, Effect, Entity, Hit, Link, Mechanism, Role, StateSlot, Tick, Zone, ZoneTrait};
use crate::{Name, keywords};

crate::state_slots! {
    HAS_FIRED = "fired": Flag;
}

keywords! {
    /// What a trigger does to its target.
    TriggerAction { Signal = "signal", Remove = "remove", Kill = "kill" }
}

crate::settings! {
    /// Acts on a linked entity or zone when the player enters. Linked to a plain rectangle, it acts on all in it.
    pub struct Trigger {
        /// What it acts on.
        target: Link = Link(0);
        /// A signal opens locks, and switches gates, platforms, guns and spawners.
        action: TriggerAction = TriggerAction::Signal;
        /// Whether it works only the first time.
        once: bool = true;
        /// A variable that it sets.
        variable: Name = Name::default();
        /// The value that it gives that variable.
        value: f64 = 1.0, -1_000_000..=1_000_000;
        /// A variable that must not be 0 for it to work.
        condition: Name = Name::default();
    }
}

impl Trigger {
    fn is_armed(&self, memory: &[f64], tick: &Tick) -> bool {
        (!self.once || memory[HAS_FIRED] == 0.0) && tick.meets_condition(&self.condition)
    }
}

impl ZoneTrait for Trigger {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn role(&self) -> Role {
        Role::Switch
    }

    fn mechanism(&self) -> Mechanism {
        let (variable, condition) = (self.variable.clone(), self.condition.clone());
        Mechanism::Switch { target: self.target, variable, condition, activation: Activation::Touch }
    }

    fn enter(&self, zone: &Zone, memory: &mut [f64], player: &mut Entity, tick: &mut Tick) {
        if self.is_armed(memory, tick) {
            tick.emit("trigger", player);
            self.signal(zone, memory, tick);
        }
    }

    fn signal(&self, _: &Zone, memory: &mut [f64], tick: &mut Tick) {
        if !self.is_armed(memory, tick) {
            return;
        }
        if !self.variable.is_empty() {
            tick.set_variable(&self.variable, self.value);
        }
        memory[HAS_FIRED] = 1.0 - memory[HAS_FIRED];
        let effect = match self.action {
            TriggerAction::Signal => return tick.defer(Effect::Signal(self.target)),
            TriggerAction::Remove => Effect::Remove,
            TriggerAction::Kill => |target| Effect::Hurt { target, hit: Hit::INSTANT_KILL },
        };
        for id in tick.linked_entities(self.target) {
            tick.defer(effect(id));
        }
    }
}
