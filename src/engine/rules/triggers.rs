//! The "when" of a rule.

use std::sync::LazyLock;

use super::catalog::catalog;
use super::context::count_down;
use super::{Catalog, Context, RuleFacts};
use crate::engine::{Button, CELL, DT, SlotType};

pub(super) static TRIGGERS: LazyLock<Catalog<dyn Trigger>> = LazyLock::new(|| {
    catalog! {
        dyn Trigger:
        "player_near", "the player is near", All: PlayerNear;
        "touch", "the player touches it", All: Touch;
        "player_leaves", "the player leaves it", All: PlayerLeaves;
        "interval", "a timer repeats", All: Interval;
        "land", "it lands", Entities: Land;
        "wall", "it runs into a wall", Entities: Wall;
        "hit", "it is hit", Entities: TakeHit;
        "death", "it dies", Entities: Death;
        "signal", "it gets a signal", All: Signal;
        "button", "a button is pressed", All: ButtonPress;
        "conditions_met", "its conditions become true", All: ConditionsMet;
        "start", "it starts", All: Start;
        "tick", "every tick", All: EveryTick;
    }
});

/// The hook of a rule set that is running.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hook {
    Update,
    PlayerContact,
    Wall,
    Hit,
    Death,
    Signal,
}

/// What a trigger is evaluated with.
pub(super) struct Poll<'a, 'b, 'tick> {
    pub hook: Hook,
    pub context: &'a mut Context<'b, 'tick>,
    /// The trigger's slot. It is discarded if the trigger declares none.
    pub value: f64,
    pub test_conditions: &'a dyn Fn(&mut Context) -> bool,
}

impl Poll<'_, '_, '_> {
    /// Whether the rule's conditions hold. Call it only once the event has occurred: it may draw a random number.
    fn test(&mut self) -> bool {
        (self.test_conditions)(self.context)
    }

    /// Stores `flag` in the slot, and returns the previous flag.
    fn replace_flag(&mut self, flag: bool) -> bool {
        std::mem::replace(&mut self.value, flag.into()) != 0.0
    }

    /// Fires while `is_present`: again after `repeat_seconds`, or with 0 only after an absence.
    fn poll_presence(&mut self, is_present: bool, repeat_seconds: f64) -> bool {
        if self.hook == Hook::Update {
            count_down(&mut self.value);
        }
        let is_firing = is_present && self.value == 0.0 && self.test();
        if is_firing || (is_present && repeat_seconds == 0.0 && self.value > 0.0) {
            // A countdown of two ticks that is renewed in each tick expires only when the presence ends.
            self.value = if repeat_seconds == 0.0 { 2.0 * DT } else { repeat_seconds };
        }
        is_firing
    }
}

pub(super) trait Trigger: Send + Sync {
    /// The hook in which it is polled, besides [`Hook::Update`] if it has a slot.
    fn hook(&self) -> Hook {
        Hook::Update
    }

    /// The label and the type of the slot that it needs.
    fn slot(&self) -> Option<(&'static str, SlotType)> {
        None
    }

    /// Returns whether the rule fires.
    fn poll(&self, poll: &mut Poll) -> bool {
        poll.test()
    }

    fn add_facts(&self, _facts: &mut RuleFacts) {}
}

crate::settings! {
    /// The player is within a distance of its box.
    struct PlayerNear {
        /// The distance, in tiles.
        tiles: f64 = 4.0, 0..=100;
        /// Seconds until it fires again while the player stays near. With 0, it fires once for each approach.
        repeat_seconds: f64 = 1.5, 0..=60;
    }
}

impl Trigger for PlayerNear {
    fn slot(&self) -> Option<(&'static str, SlotType)> {
        Some(("cooldown", SlotType::Seconds))
    }

    fn poll(&self, poll: &mut Poll) -> bool {
        poll.poll_presence(poll.context.is_player_within(self.tiles * CELL), self.repeat_seconds)
    }
}

crate::settings! {
    /// The player overlaps the entity, runs into it or stands on it, or is inside the zone.
    struct Touch {
        /// Seconds until it fires again while the contact lasts. With 0, it fires once for each contact.
        repeat_seconds: f64 = 0.0, 0..=60;
    }
}

impl Trigger for Touch {
    fn hook(&self) -> Hook {
        Hook::PlayerContact
    }

    fn slot(&self) -> Option<(&'static str, SlotType)> {
        Some(("cooldown", SlotType::Seconds))
    }

    fn poll(&self, poll: &mut Poll) -> bool {
        poll.poll_presence(poll.hook == Hook::PlayerContact, self.repeat_seconds)
    }
}

crate::settings! {
    /// The player stops touching it.
    struct PlayerLeaves {}
}

impl Trigger for PlayerLeaves {
    fn slot(&self) -> Option<(&'static str, SlotType)> {
        Some(("touched", SlotType::Flag))
    }

    fn poll(&self, poll: &mut Poll) -> bool {
        let is_touched = poll.context.is_player_within(0.0);
        poll.replace_flag(is_touched) && !is_touched && poll.test()
    }
}

crate::settings! {
    /// Some time has passed since the start, or since the rule last fired.
    struct Interval {
        /// The time, in seconds.
        seconds: f64 = 2.0, 0.02..=600;
    }
}

impl Trigger for Interval {
    fn slot(&self) -> Option<(&'static str, SlotType)> {
        Some(("timer", SlotType::Seconds))
    }

    fn poll(&self, poll: &mut Poll) -> bool {
        poll.value = (poll.value + DT).min(self.seconds);
        let is_firing = poll.value > self.seconds - DT / 2.0 && poll.test();
        if is_firing {
            poll.value = 0.0;
        }
        is_firing
    }
}

crate::settings! {
    /// It is back on the ground after a jump or a fall.
    struct Land {}
}

impl Trigger for Land {
    fn slot(&self) -> Option<(&'static str, SlotType)> {
        Some(("airborne", SlotType::Flag))
    }

    fn poll(&self, poll: &mut Poll) -> bool {
        // An entity that is placed on the ground has no contact with it in its first two ticks.
        let is_airborne =
            poll.context.subject.entity().is_some_and(|entity| !entity.on_ground && entity.lifetime > 1.5 * DT);
        poll.replace_flag(is_airborne) && !is_airborne && poll.test()
    }
}

/// Declares triggers that fire whenever one hook runs.
macro_rules! hook_triggers {
    ($(#[doc = $help:literal] $name:ident: $hook:ident;)*) => {$(
        crate::settings! {
            #[doc = $help]
            struct $name {}
        }

        impl Trigger for $name {
            fn hook(&self) -> Hook {
                Hook::$hook
            }
        }
    )*};
}

hook_triggers! {
    /// Something solid stops it: at its left or right, or without gravity on any side.
    Wall: Wall;
    /// It takes damage. Conditions see the health that the hit leaves.
    TakeHit: Hit;
    /// Its health reaches zero.
    Death: Death;
    /// A trigger, a switch, a rule or a script signals it.
    Signal: Signal;
    /// Fires 60 times a second, as long as the conditions hold.
    EveryTick: Update;
}

crate::settings! {
    /// The player presses a button.
    struct ButtonPress {
        /// The button.
        button: Button = Button::Action;
    }
}

impl Trigger for ButtonPress {
    fn poll(&self, poll: &mut Poll) -> bool {
        poll.context.tick.pressed(self.button) && poll.test()
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.buttons.push(self.button);
    }
}

crate::settings! {
    /// The conditions hold, and did not in the previous tick.
    struct ConditionsMet {}
}

impl Trigger for ConditionsMet {
    fn slot(&self) -> Option<(&'static str, SlotType)> {
        Some(("conditions", SlotType::Flag))
    }

    fn poll(&self, poll: &mut Poll) -> bool {
        let is_met = poll.test();
        !poll.replace_flag(is_met) && is_met
    }
}

crate::settings! {
    /// Its first tick.
    struct Start {}
}

impl Trigger for Start {
    fn slot(&self) -> Option<(&'static str, SlotType)> {
        Some(("started", SlotType::Flag))
    }

    fn poll(&self, poll: &mut Poll) -> bool {
        !poll.replace_flag(true) && poll.test()
    }
}
