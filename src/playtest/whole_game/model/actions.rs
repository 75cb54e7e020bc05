//! What the objects of a map can do, in the terms of the relaxation.

use std::ops::Range;

use crate::Name;
use crate::engine::{Blocking, Destination, Entity, Level, SlotType, SlotValue, State, Tags};
use crate::geometry::{DVec2, IRect, Rect};

/// The consequence of an [`Action`].
#[derive(Clone, Debug, PartialEq)]
pub enum ActionEffect {
    Win,
    /// Sends the player to another map.
    Exit(Destination),
    /// Puts the player's feet at this point of the same map.
    Teleport(DVec2),
    /// Makes the player respawn with its feet at this point.
    Checkpoint(DVec2),
    Kill,
    Heal,
    Give {
        item: Name,
        count: i64,
    },
    /// Opens the object's own barrier, and consumes this item.
    Unlock(Name),
    /// Signals, removes or kills the objects with these IDs.
    Signal(Vec<u32>),
    SetVariable(Name),
    /// Lets the player jump as if from a floor at this y.
    Support(f64),
    /// Lets the player keep the speed of a jump or a bounce up to this y.
    Buoyancy(f64),
    /// Raises every jump by this many px.
    ExtraRise(f64),
    /// Lets the player reach any height.
    Flight,
    /// May do anything, including winning.
    Unknown,
}

/// When an action can no longer happen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depletion {
    Never,
    /// When the entity is gone.
    Removal,
    /// When the state slot with this name has at least this value.
    Slot(&'static str, f64),
}

/// Something that an object may do.
#[derive(Clone, Debug)]
pub struct Action {
    /// An index into `MapModel::objects`.
    pub object_index: usize,
    pub effect: ActionEffect,
    /// The player's feet must be in one of these cells. With `None`, anywhere in the map will do.
    pub cells: Option<IRect>,
    pub required_items: Vec<Name>,
    /// A variable that must not be 0, or an empty name.
    pub condition: Name,
    pub depletion: Depletion,
    /// Whether the effect is that of an entity which the object spawns.
    pub is_indirect: bool,
}

impl Action {
    /// Returns the item that it gives.
    pub fn get_item(&self) -> Option<&Name> {
        if let ActionEffect::Give { item, .. } = &self.effect { Some(item) } else { None }
    }

    /// Whether this action of `object` can no longer happen in `state`, unless the object is reset.
    pub fn is_depleted(&self, object: &ObjectModel, level: &Level, state: &State) -> bool {
        let is_depleted = match self.depletion {
            Depletion::Never => false,
            Depletion::Removal => state.entity(object.id).is_none(),
            Depletion::Slot(name, limit) => object.read_slot(level, state, name).is_some_and(|value| value >= limit),
        };
        is_depleted && !(self.is_indirect && state.entities().any(is_spawned_item))
    }
}

/// Whether `entity` was made during play and gives an item.
pub fn is_spawned_item(entity: &Entity) -> bool {
    entity.id >= Entity::FIRST_SPAWNED_ID && entity.tags.has(Tags::KEY)
}

/// The settings of a `gate` trait.
#[derive(Clone, Debug, Default)]
pub struct GateSettings {
    pub starts_open: bool,
    pub variable: Name,
    pub threshold: f64,
}

/// An entity or zone that affects routes.
#[derive(Clone, Debug, Default)]
pub struct ObjectModel {
    pub id: u32,
    pub kind: Name,
    /// Its bounds at the start.
    pub area: Rect,
    pub action_indices: Range<usize>,
    /// The cells that the player's feet cannot be in while it is closed, if it is a solid that never moves.
    pub barrier_cells: Option<IRect>,
    pub gate: Option<GateSettings>,
    /// The variable that a `switch` follows, or an empty name.
    pub followed_variable: Name,
    /// The items and variables that its traits or rules test.
    pub tested_names: Vec<Name>,
    /// Whether it is a lock, a switch, an arena or scripted, so that its state is part of the game's progress.
    pub is_mechanism: bool,
    /// Whether it can return to its initial state during one visit.
    pub is_reversible: bool,
    /// Whether it is a switch or a trigger that stays as the player leaves it.
    pub is_latching: bool,
    /// Whether it has a script, a custom trait, or rules that change the game's progress.
    pub is_scripted: bool,
    /// Whether it returns to its initial state when the player enters the map.
    pub resets: bool,
}

impl ObjectModel {
    /// Returns the state slots of the entity or zone. There are none if the entity is gone.
    pub fn iter_slots<'a>(&self, level: &'a Level, state: &'a State) -> impl Iterator<Item = SlotValue<'a>> + use<'a> {
        let actor_index = state.actors.binary_search_by_key(&self.id, |actor| actor.entity.id).ok();
        let entity_slots = actor_index.into_iter().flat_map(|index| level.iter_slots(&state.actors[index]));
        entity_slots.chain(level.zone(self.id).into_iter().flat_map(|zone| state.iter_zone_slots(zone)))
    }

    pub fn read_slot(&self, level: &Level, state: &State, name: &str) -> Option<f64> {
        self.iter_slots(level, state).find(|value| value.slot.name == name).map(|value| value.values[0])
    }

    /// Whether one of its timers is running in `state`.
    pub fn has_running_timer(&self, level: &Level, state: &State) -> bool {
        self.iter_slots(level, state).any(|value| value.slot.slot_type == SlotType::Seconds && value.values[0] > 0.0)
    }

    /// Whether it is solid in `state`, and stays so until it is unlocked or signalled or its variable changes.
    /// `get_variable` reads the current variables, because those in the state of another map are outdated.
    pub fn is_closed(&self, level: &Level, state: &State, get_variable: impl Fn(&str) -> f64) -> bool {
        if state.entity(self.id).is_none_or(|entity| entity.blocking != Blocking::Solid) {
            return false;
        }
        self.gate.as_ref().is_none_or(|gate| {
            let Some(toggle) = self.read_slot(level, state, "gate toggled") else { return false };
            let is_inverted = toggle != 0.0 || get_variable(&gate.variable) >= gate.threshold;
            is_inverted == gate.starts_open && !self.has_running_timer(level, state)
        })
    }
}
