//! The lasting progress of a game: what differs from its initial state, apart from positions and timers.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::super::model::{Action, ActionEffect, GameModel, MapIndex, MapModel, ObjectModel, is_spawned_item};
use super::super::relaxation::ObjectRef;
use crate::Name;
use crate::engine::{SlotType, SlotValue, State, Tags};

/// Slots that follow from the player's position or inventory.
const DERIVED_SLOTS: [&str; 3] = ["gate occupied", "has required item", "switch touched"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fact {
    /// The entity or zone has changed. The value is its signature.
    Object { map_index: MapIndex, id: u32 },
    /// Items that were made during play lie in the map. The value is their count.
    SpawnedItems(MapIndex),
    /// The player holds the item. The value is its count.
    Item(Name),
    /// The variable is not 0. The value is its bits.
    Variable(Name),
}

pub type Facts = BTreeMap<Fact, u64>;

pub fn compute_hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn is_lasting(value: &SlotValue) -> bool {
    // An arena passes from phase 0 to 1 by itself.
    let is_idle_arena = value.slot.name == "guard phase" && value.values[0] < 2.0;
    // The slot of a rule's trigger follows from the player's position or from time.
    let is_trigger = value.slot.name.starts_with("rule ") && !value.slot.name.ends_with(" used");
    [SlotType::Flag, SlotType::Integer, SlotType::Symbol].contains(&value.slot.slot_type)
        && !is_trigger
        && !DERIVED_SLOTS.contains(&value.slot.name)
        && !is_idle_arena
}

/// Returns a hash of the lasting state of `object`.
pub fn compute_signature(map: &MapModel, object: &ObjectModel, state: &State) -> u64 {
    let entity = state.entity(object.id).filter(|entity| entity.is_alive());
    if entity.is_some_and(|entity| entity.is_enemy()) {
        return 0;
    }
    // Whether a gate blocks follows from its slots and from a variable.
    let blocking =
        entity.map(|entity| (entity.tags.has(Tags::KEY), object.gate.is_none().then_some(entity.blocking as u8)));
    let slots = object.iter_slots(&map.stage.level, state).filter(is_lasting);
    let is_gone = entity.is_none() && map.stage.level.zone(object.id).is_none();
    if is_gone {
        1
    } else {
        slots.fold(compute_hash(blocking), |hash, value| compute_hash((hash, value.values[0].to_bits())))
    }
}

/// Replaces the facts about the map `map_index` and the player's belongings by those of `state`.
pub fn update_facts(facts: &mut Facts, game: &GameModel, map_index: MapIndex, state: &State) {
    facts.retain(|fact, _| match fact {
        Fact::Object { map_index: index, .. } | Fact::SpawnedItems(index) => *index != map_index,
        Fact::Item(_) | Fact::Variable(_) => false,
    });
    let map = &game.maps[map_index];
    for object in map.objects.iter().filter(|object| game.is_relevant_object(map, object) && !map.is_player(object)) {
        let signature = compute_signature(map, object, state);
        if signature != compute_signature(map, object, &map.initial_state) {
            facts.insert(Fact::Object { map_index, id: object.id }, signature);
        }
    }
    let spawned_count = state.entities().filter(|entity| is_spawned_item(entity)).count();
    if spawned_count > 0 {
        facts.insert(Fact::SpawnedItems(map_index), spawned_count as u64);
    }
    let items = state.belongings.items.iter().filter(|(item, _)| game.is_relevant_item(item));
    facts.extend(items.map(|(item, count)| (Fact::Item(item.clone()), *count as u64)));
    let variables = state.belongings.variables.iter();
    facts.extend(variables.map(|(name, value)| (Fact::Variable(name.clone()), value.to_bits())));
}

impl Fact {
    /// Whether it holds in `state`, a state of the map `current_index`. A fact about another map counts as false.
    pub fn holds_in(&self, game: &GameModel, current_index: MapIndex, state: &State) -> bool {
        let map = &game.maps[current_index];
        match self {
            Self::Object { map_index, id } => {
                map.find_object(*id).filter(|_| *map_index == current_index).is_some_and(|object| {
                    compute_signature(map, object, state) != compute_signature(map, object, &map.initial_state)
                })
            }
            Self::SpawnedItems(map_index) => *map_index == current_index && state.entities().any(is_spawned_item),
            Self::Item(item) => state.belongings.count(item) > 0,
            Self::Variable(name) => state.belongings.variables.get(name) != 0.0,
        }
    }

    /// Whether it becomes true when the player uses the object of `used_fact`.
    pub fn follows_from(&self, game: &GameModel, used_fact: &Self) -> bool {
        let (Self::Object { map_index, .. }, Some(object)) = (used_fact, used_fact.find_object(game)) else {
            return false;
        };
        let is_source = |action: &Action| match (self, &action.effect) {
            (Self::Item(name), ActionEffect::Give { item, .. }) => name == item && !action.is_indirect,
            (Self::Variable(name), ActionEffect::SetVariable(variable)) => name == variable,
            _ => false,
        };
        self == used_fact || (!object.is_scripted && game.maps[*map_index].get_actions(object).iter().any(is_source))
    }

    /// Returns the indices of the object that it is about.
    pub fn find_object_ref(&self, game: &GameModel) -> Option<ObjectRef> {
        let Self::Object { map_index, id } = *self else { return None };
        Some((map_index, game.maps[map_index].find_object_index(id)?))
    }

    /// Returns the object that it is about.
    pub fn find_object<'a>(&self, game: &'a GameModel) -> Option<&'a ObjectModel> {
        if let Self::Object { map_index, id } = self { game.maps[*map_index].find_object(*id) } else { None }
    }
}

/// Whether a player with the progress `stronger` can probably do all that one with `weaker` can.
pub fn includes_progress(game: &GameModel, stronger: &Facts, weaker: &Facts) -> bool {
    let is_included = |(fact, value): (&Fact, &u64)| match fact {
        Fact::Item(item) => {
            let is_open = |&(map_index, id): &(MapIndex, u32)| stronger.contains_key(&Fact::Object { map_index, id });
            stronger.get(fact).is_some_and(|count| count >= value)
                || (!game.is_held_item(item) && game.get_locks(item).iter().all(is_open))
        }
        _ => stronger.get(fact) == Some(value),
    };
    // A switch that can be turned off again may be needed in either position.
    let is_reversible = |fact: &&Fact| fact.find_object(game).is_some_and(|object| object.is_reversible);
    weaker.iter().all(is_included) && stronger.keys().filter(is_reversible).all(|fact| weaker.contains_key(fact))
}
