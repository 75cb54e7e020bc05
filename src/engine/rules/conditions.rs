//! The "if" of a rule. Scripts call these as functions.

use std::sync::LazyLock;

use super::catalog::catalog;
use super::{Catalog, Context, RuleFacts, Subject};
use crate::Name;
use crate::engine::{Button, CELL, DEFAULT_SYMBOL, DT};

/// All conditions.
pub static CONDITIONS: LazyLock<Catalog<dyn Condition>> = LazyLock::new(|| {
    catalog! {
        dyn Condition:
        "is_in_state", "it is in a state", All: IsInState;
        "has_state_lasted", "its state has lasted", All: HasStateLasted;
        "is_health_below", "its health is below", Entities: IsHealthBelow;
        "has_item", "the player holds an item", All: HasItem;
        "is_variable_set", "a variable is set", All: IsVariableSet;
        "is_variable_at_least", "a variable is at least", All: IsVariableAtLeast;
        "is_player_within", "the player is within", All: IsPlayerWithin;
        "sees_player", "it sees the player", All: SeesPlayer;
        "is_on_ground", "it is on the ground", Entities: IsOnGround;
        "is_button_held", "a button is held", All: IsButtonHeld;
        "has_spawned", "what it spawned is alive", All: HasSpawned;
        "has_enemies_inside", "enemies are inside", Zones: HasEnemiesInside;
        "roll_chance", "by chance", All: RollChance;
    }
});

/// A test of the game's state.
pub trait Condition: Send + Sync {
    /// Returns whether it holds.
    fn test(&self, context: &mut Context) -> bool;

    /// Records what it reads.
    fn add_facts(&self, _facts: &mut RuleFacts) {}
}

crate::settings! {
    /// It is in a named state. Until `set_state` runs, that is `default`.
    struct IsInState {
        /// The name of the state.
        state: Name = DEFAULT_SYMBOL.into();
    }
}

impl Condition for IsInState {
    fn test(&self, context: &mut Context) -> bool {
        context.is_in_state(&self.state)
    }
}

crate::settings! {
    /// At least some time has passed since the start, or since `set_state` last ran.
    struct HasStateLasted {
        /// The time, in seconds.
        seconds: f64 = 1.0, 0..=60;
    }
}

impl Condition for HasStateLasted {
    fn test(&self, context: &mut Context) -> bool {
        context.get_state_seconds() > self.seconds - DT / 2.0
    }
}

crate::settings! {
    /// Its health is less than a number.
    struct IsHealthBelow {
        /// The number.
        points: f64 = 2.0, 0..=1000;
    }
}

impl Condition for IsHealthBelow {
    fn test(&self, context: &mut Context) -> bool {
        context.subject.entity().is_some_and(|entity| f64::from(entity.health) < self.points)
    }
}

crate::settings! {
    /// The player holds an item.
    struct HasItem {
        /// The name of the item.
        item: Name = "key".into();
        /// The minimum count.
        count: i32 = 1, 1..=1_000_000;
    }
}

impl Condition for HasItem {
    fn test(&self, context: &mut Context) -> bool {
        context.tick.belongings().count(&self.item) >= self.count
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.tested_items.push(self.item.clone());
    }
}

crate::settings! {
    /// A game variable is not 0.
    struct IsVariableSet {
        /// The name of the variable.
        variable: Name = "flag".into();
    }
}

impl Condition for IsVariableSet {
    fn test(&self, context: &mut Context) -> bool {
        context.tick.get_variable(&self.variable) != 0.0
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.tested_variables.push(self.variable.clone());
    }
}

crate::settings! {
    /// A game variable has reached a value.
    struct IsVariableAtLeast {
        /// The name of the variable.
        variable: Name = "counter".into();
        /// The value.
        value: f64 = 1.0;
    }
}

impl Condition for IsVariableAtLeast {
    fn test(&self, context: &mut Context) -> bool {
        context.tick.get_variable(&self.variable) >= self.value
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.tested_variables.push(self.variable.clone());
    }
}

crate::settings! {
    /// The player is within a distance of its box.
    struct IsPlayerWithin {
        /// The distance, in tiles.
        tiles: f64 = 4.0, 0..=100;
    }
}

impl Condition for IsPlayerWithin {
    fn test(&self, context: &mut Context) -> bool {
        context.is_player_within(self.tiles * CELL)
    }
}

crate::settings! {
    /// No solid terrain lies between its centre and the player's.
    struct SeesPlayer {
        /// The range, in tiles.
        tiles: f64 = 12.0, 0..=100;
    }
}

impl Condition for SeesPlayer {
    fn test(&self, context: &mut Context) -> bool {
        let center = context.subject.area().center();
        let Some(offset) = context.find_player_offset().filter(|offset| offset.length() <= self.tiles * CELL) else {
            return false;
        };
        context.tick.spend_operations((offset.length() / 4.0) as u64);
        context.tick.sees(center, center + offset)
    }
}

crate::settings! {
    /// It stands on something.
    struct IsOnGround {}
}

impl Condition for IsOnGround {
    fn test(&self, context: &mut Context) -> bool {
        context.subject.entity().is_some_and(|entity| entity.on_ground)
    }
}

crate::settings! {
    /// The player holds a button down.
    struct IsButtonHeld {
        /// The button.
        button: Button = Button::Action;
    }
}

impl Condition for IsButtonHeld {
    fn test(&self, context: &mut Context) -> bool {
        context.tick.input.holds(self.button)
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.buttons.push(self.button);
    }
}

crate::settings! {
    /// Enough of the entities that it has spawned or fired are alive.
    struct HasSpawned {
        /// The minimum count.
        count: i32 = 1, 1..=1000;
    }
}

impl Condition for HasSpawned {
    fn test(&self, context: &mut Context) -> bool {
        context.tick.count_spawned_by(context.subject.id()) >= self.count as usize
    }
}

crate::settings! {
    /// A living enemy is inside the zone, or began there.
    struct HasEnemiesInside {}
}

impl Condition for HasEnemiesInside {
    fn test(&self, context: &mut Context) -> bool {
        context.tick.spend_operations(context.tick.get_scan_cost());
        matches!(context.subject, Subject::Zone(zone) if context.tick.is_guarded(zone))
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.tests_enemies = true;
    }
}

crate::settings! {
    /// Holds at random. A replay draws the same numbers.
    struct RollChance {
        /// The probability, in percent.
        percent: f64 = 50.0, 0..=100;
    }
}

impl Condition for RollChance {
    fn test(&self, context: &mut Context) -> bool {
        context.tick.random() * 100.0 < self.percent
    }
}
