//! Traits, which make entities and zones act.

use super::rules::RuleSet;
use super::slot::count_slot_values;
use super::{Button, Direction, Entity, Hit, Link, Mechanism, Role, StateSlot, Tags, Tick, Zone};
use crate::Name;

/// One capability of an entity. The struct holds the designer's numbers and is shared; what differs from
/// entity to entity goes in `memory`, which starts as zeros and is part of the state.
#[expect(unused_variables, reason = "the default hooks do nothing")]
pub trait Trait: Send + Sync {
    /// The layout of `memory` for each entity, usually from [`state_slots!`](crate::state_slots).
    fn state_slots(&self) -> &[StateSlot] {
        &[]
    }

    /// The length of `memory`. Values beyond those of [`Self::state_slots`] are unnamed numbers.
    fn memory(&self) -> usize {
        count_slot_values(self.state_slots())
    }

    /// The buttons that it listens to. The solver tries these.
    fn buttons(&self) -> &'static [Button] {
        &[]
    }

    /// The entities that [`Self::collides`] is called for: those with one of these tags.
    fn meets(&self) -> Tags {
        Tags::NONE
    }

    /// The object that it moves along, if it does. The solver takes that as footing.
    fn follows(&self) -> Option<Link> {
        None
    }

    /// Whether the entity starts afresh when the player enters its map again.
    fn resets_on_entry(&self) -> bool {
        false
    }

    /// The item that its `requires` field names. A trait does not implement this itself.
    fn required_item(&self) -> Option<&Name> {
        None
    }

    /// Itself, if it is the trait that a list of rules compiles to.
    fn as_rules(&self) -> Option<&RuleSet> {
        None
    }

    /// Its part in a route, for the solver and the checks.
    fn mechanism(&self) -> Mechanism {
        Mechanism::None
    }

    /// Prepares a new entity.
    fn start(&self, me: &mut Entity, memory: &mut [f64]) {}

    /// The player gained or lost the [`Self::required_item`]. While it is missing no other hook runs, so this undoes
    /// and restores what lasts by itself, such as a tag. A trait that requires an item is disabled right after `start`.
    fn set_enabled(&self, me: &mut Entity, memory: &mut [f64], is_enabled: bool) {}

    /// Runs each tick, before the entity moves.
    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {}

    /// The entity ran into something solid on this side.
    fn obstruct(&self, me: &mut Entity, memory: &mut [f64], side: Direction, tick: &mut Tick) {}

    /// The entity overlaps `other`, which is as it was before the contact. Only for those that it [`Self::meets`].
    fn collides(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, tick: &mut Tick) {}

    /// `other` ran into this entity, which blocks, with its own `side`.
    fn bumped(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, side: Direction, tick: &mut Tick) {}

    /// The entity is about to take a hit, which may be changed here.
    fn hit(&self, me: &mut Entity, memory: &mut [f64], hit: &mut Hit, tick: &mut Tick) {}

    /// The entity was killed by `hit`.
    fn died(&self, me: &mut Entity, memory: &mut [f64], hit: &Hit, tick: &mut Tick) {}

    /// A trigger acted on the entity.
    fn signal(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {}
}

/// One capability of a zone. As with [`Trait`], `memory` is the zone's share of the state.
#[expect(unused_variables, reason = "the default hooks do nothing")]
pub trait ZoneTrait: Send + Sync {
    /// The layout of `memory` for each zone, usually from [`state_slots!`](crate::state_slots).
    fn state_slots(&self) -> &[StateSlot] {
        &[]
    }

    /// The length of `memory`. Values beyond those of [`Self::state_slots`] are unnamed numbers.
    fn memory(&self) -> usize {
        count_slot_values(self.state_slots())
    }

    /// What the zone is for.
    fn role(&self) -> Role {
        Role::None
    }

    /// The item that its `requires` field names. A trait does not implement this itself.
    fn required_item(&self) -> Option<&Name> {
        None
    }

    /// Itself, if it is the trait that a list of rules compiles to.
    fn as_rules(&self) -> Option<&RuleSet> {
        None
    }

    /// Its part in a route, for the solver and the checks.
    fn mechanism(&self) -> Mechanism {
        Mechanism::None
    }

    /// Whether [`Self::inside`] is called for all entities that fall, and not for the player alone.
    fn affects_all(&self) -> bool {
        false
    }

    /// Whether an entity is inside when its centre is, and not as soon as its box overlaps.
    fn needs_center(&self) -> bool {
        false
    }

    /// Whether the zone starts afresh, without the entities that it made, when the player enters its map again.
    fn resets_on_entry(&self) -> bool {
        false
    }

    /// Whether [`Self::update`] is called.
    fn updates(&self) -> bool {
        false
    }

    /// Runs each tick, if it says that it [`Self::updates`].
    fn update(&self, zone: &Zone, memory: &mut [f64], tick: &mut Tick) {}

    /// The player came in. A door that the player arrives on is not told.
    fn enter(&self, zone: &Zone, memory: &mut [f64], player: &mut Entity, tick: &mut Tick) {}

    /// Runs each tick for an entity that is inside.
    fn inside(&self, zone: &Zone, memory: &mut [f64], entity: &mut Entity, tick: &mut Tick) {}

    /// A trigger acted on the zone.
    fn signal(&self, zone: &Zone, memory: &mut [f64], tick: &mut Tick) {}
}
