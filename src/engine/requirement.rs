//! The `requires` field, which makes any trait depend on an item.

use std::sync::LazyLock;

use super::{
    Button, Direction, Entity, Field, Hit, Link, Mechanism, Role, SlotType, StateSlot, Symbol, Tags, Tick, Trait, Zone,
    ZoneTrait,
};
use crate::Name;

/// The name of the field that every trait has in addition to those that it declares.
pub const REQUIRES: Symbol = "requires";

static REQUIREMENT_FIELD: LazyLock<(Symbol, Field)> = LazyLock::new(|| {
    let help = "An item that the player must hold for this trait to work. It is not used up.".into();
    (REQUIRES, Field { help, ..Field::default() })
});

/// Returns the [`REQUIRES`] field, unless `declared_fields` has a field of that name, which then takes precedence.
pub fn find_requirement_field(declared_fields: &[(Symbol, Field)]) -> Option<&'static (Symbol, Field)> {
    declared_fields.iter().all(|(name, _)| *name != REQUIRES).then(|| &*REQUIREMENT_FIELD)
}

/// Iterates over a trait's `declared_fields`, followed by [`REQUIRES`].
pub fn list_fields(declared_fields: &[(Symbol, Field)]) -> impl Iterator<Item = &(Symbol, Field)> + Clone {
    declared_fields.iter().chain(find_requirement_field(declared_fields))
}

/// A trait object that can be made to depend on an item.
pub trait Requirable {
    /// Wraps the trait so that its hooks run only while the player holds `item`.
    fn require_item(self: Box<Self>, item: Name) -> Box<Self>;
}

impl Requirable for dyn Trait {
    fn require_item(self: Box<Self>, item: Name) -> Box<Self> {
        let enabled_slot = StateSlot { name: "has required item", slot_type: SlotType::Flag };
        let slots = [&[enabled_slot], self.state_slots()].concat();
        Box::new(RequiringTrait { inner: self, item, slots })
    }
}

impl Requirable for dyn ZoneTrait {
    fn require_item(self: Box<Self>, item: Name) -> Box<Self> {
        Box::new(RequiringZoneTrait { inner: self, item })
    }
}

/// The index of the flag that holds the last argument of [`Trait::set_enabled`].
const IS_ENABLED: usize = 0;
/// The index at which the memory of the inner trait begins.
const INNER_MEMORY: usize = 1;

struct RequiringTrait {
    inner: Box<dyn Trait>,
    item: Name,
    slots: Vec<StateSlot>,
}

impl RequiringTrait {
    /// Enables or disables the inner trait if the inventory has changed. Returns its memory if it is enabled.
    fn check_item<'a>(&self, me: &mut Entity, memory: &'a mut [f64], tick: &Tick) -> Option<&'a mut [f64]> {
        let is_enabled = tick.belongings().count(&self.item) > 0;
        if me.is_alive() && is_enabled != (memory[IS_ENABLED] != 0.0) {
            self.set_enabled(me, memory, is_enabled);
        }
        is_enabled.then(|| &mut memory[INNER_MEMORY..])
    }
}

#[deny(clippy::missing_trait_methods, reason = "a hook that is not forwarded would never run")]
impl Trait for RequiringTrait {
    fn state_slots(&self) -> &[StateSlot] {
        &self.slots
    }

    fn memory(&self) -> usize {
        INNER_MEMORY + self.inner.memory()
    }

    fn buttons(&self) -> &'static [Button] {
        self.inner.buttons()
    }

    fn meets(&self) -> Tags {
        self.inner.meets()
    }

    fn follows(&self) -> Option<Link> {
        self.inner.follows()
    }

    fn resets_on_entry(&self) -> bool {
        self.inner.resets_on_entry()
    }

    fn as_rules(&self) -> Option<&super::rules::RuleSet> {
        self.inner.as_rules()
    }

    fn required_item(&self) -> Option<&Name> {
        Some(&self.item)
    }

    fn mechanism(&self) -> Mechanism {
        self.inner.mechanism()
    }

    fn start(&self, me: &mut Entity, memory: &mut [f64]) {
        self.inner.start(me, &mut memory[INNER_MEMORY..]);
        self.set_enabled(me, memory, false);
    }

    fn set_enabled(&self, me: &mut Entity, memory: &mut [f64], is_enabled: bool) {
        memory[IS_ENABLED] = f64::from(is_enabled);
        self.inner.set_enabled(me, &mut memory[INNER_MEMORY..], is_enabled);
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        if let Some(memory) = self.check_item(me, memory, tick) {
            self.inner.update(me, memory, tick);
        }
    }

    fn obstruct(&self, me: &mut Entity, memory: &mut [f64], side: Direction, tick: &mut Tick) {
        if let Some(memory) = self.check_item(me, memory, tick) {
            self.inner.obstruct(me, memory, side, tick);
        }
    }

    fn collides(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, tick: &mut Tick) {
        if let Some(memory) = self.check_item(me, memory, tick) {
            self.inner.collides(me, memory, other, tick);
        }
    }

    fn bumped(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, side: Direction, tick: &mut Tick) {
        if let Some(memory) = self.check_item(me, memory, tick) {
            self.inner.bumped(me, memory, other, side, tick);
        }
    }

    fn hit(&self, me: &mut Entity, memory: &mut [f64], hit: &mut Hit, tick: &mut Tick) {
        if let Some(memory) = self.check_item(me, memory, tick) {
            self.inner.hit(me, memory, hit, tick);
        }
    }

    fn died(&self, me: &mut Entity, memory: &mut [f64], hit: &Hit, tick: &mut Tick) {
        if let Some(memory) = self.check_item(me, memory, tick) {
            self.inner.died(me, memory, hit, tick);
        }
    }

    fn signal(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        if let Some(memory) = self.check_item(me, memory, tick) {
            self.inner.signal(me, memory, tick);
        }
    }
}

struct RequiringZoneTrait {
    inner: Box<dyn ZoneTrait>,
    item: Name,
}

impl RequiringZoneTrait {
    fn is_enabled(&self, tick: &Tick) -> bool {
        tick.belongings().count(&self.item) > 0
    }
}

#[deny(clippy::missing_trait_methods, reason = "a hook that is not forwarded would never run")]
impl ZoneTrait for RequiringZoneTrait {
    fn state_slots(&self) -> &[StateSlot] {
        self.inner.state_slots()
    }

    fn memory(&self) -> usize {
        self.inner.memory()
    }

    fn role(&self) -> Role {
        self.inner.role()
    }

    fn resets_on_entry(&self) -> bool {
        self.inner.resets_on_entry()
    }

    fn as_rules(&self) -> Option<&super::rules::RuleSet> {
        self.inner.as_rules()
    }

    fn required_item(&self) -> Option<&Name> {
        Some(&self.item)
    }

    fn mechanism(&self) -> Mechanism {
        self.inner.mechanism()
    }

    fn affects_all(&self) -> bool {
        self.inner.affects_all()
    }

    fn needs_center(&self) -> bool {
        self.inner.needs_center()
    }

    fn updates(&self) -> bool {
        self.inner.updates()
    }

    fn update(&self, zone: &Zone, memory: &mut [f64], tick: &mut Tick) {
        if self.is_enabled(tick) {
            self.inner.update(zone, memory, tick);
        }
    }

    fn enter(&self, zone: &Zone, memory: &mut [f64], player: &mut Entity, tick: &mut Tick) {
        if self.is_enabled(tick) {
            self.inner.enter(zone, memory, player, tick);
        }
    }

    fn inside(&self, zone: &Zone, memory: &mut [f64], entity: &mut Entity, tick: &mut Tick) {
        if self.is_enabled(tick) {
            self.inner.inside(zone, memory, entity, tick);
        }
    }

    fn signal(&self, zone: &Zone, memory: &mut [f64], tick: &mut Tick) {
        if self.is_enabled(tick) {
            self.inner.signal(zone, memory, tick);
        }
    }
}
