//! A state as a set of discrete variables, read from entities, belongings and the traits' declared slots.
//!
//! *Persistent* variables, such as an open lock, partition the search into phases. *Transient* ones, such as a timer,
//! would multiply the phases without limit, so the search only keeps one state for each of their values.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::level_model::LevelModel;
use super::random::hash_pair;
use crate::engine::{
    Actor, Archetype, Blocking, CELL, Entity, Input, Level, Mechanism, SlotType, SlotValue, Spawn, Start, State, Tags,
    cell_at, step,
};
use crate::geometry::DVec2;

/// Timers and plain numbers are compared in steps of this size.
const NUMBER_QUANTUM: f64 = 0.5;
/// Lengths in slots count only for entities within this many px of the player.
const NEAR_DISTANCE: f64 = 7.0 * CELL;
/// The duration of the idle simulation that finds autonomous variables.
const IDLE_TICKS: usize = 600;
/// The limit of ticks times entities in that simulation.
const MAX_IDLE_UPDATES: usize = 200_000;
/// A persistent variable becomes transient after it has had this many values.
const MAX_PERSISTENT_VALUES: u32 = 64;

/// The id of an entity or zone in the upper half, and a slot index or one of the constants below in the lower half.
pub type VariableId = u64;

/// Whether an entity exists, and whether it blocks.
const PRESENCE: u32 = u32::MAX;
const HEALTH: u32 = u32::MAX - 1;
/// The offset in cells of a solid entity from its spawn point.
const DISPLACEMENT: u32 = u32::MAX - 2;
const DEFEATED_COUNT: u32 = u32::MAX - 3;
/// Set in the index of a game variable, whose other bits are a hash of its name. That of an item is the hash alone.
const GAME_VARIABLE: u32 = 1 << 30;
/// The largest change of a game variable that counts as progress, in steps of [`NUMBER_QUANTUM`].
const MAX_VARIABLE_PROGRESS: u64 = 16;
/// The owner of the variables that belong to no entity or zone. No object has the id 0.
const GLOBAL: u32 = 0;

fn create_variable_id(owner: u32, index: u32) -> VariableId {
    u64::from(owner) << 32 | u64::from(index)
}

/// Spawned entities share their variables by archetype, because their ids depend on the path to a state.
fn get_owner(entity: &Entity) -> u32 {
    if entity.id < Entity::FIRST_SPAWNED_ID { entity.id } else { Entity::FIRST_SPAWNED_ID + entity.archetype }
}

/// The indices into one memory, by how their values are compared.
#[derive(Default)]
struct SlotLayout {
    discrete: Vec<usize>,
    /// The end of the leading part of `discrete` that can hold persistent state.
    persistent_count: usize,
    is_temporary_block: bool,
    /// The part of `discrete` that holds names.
    symbols: Vec<usize>,
    numbers: Vec<usize>,
    lengths: Vec<usize>,
}

impl SlotLayout {
    fn new<'a>(slots: impl Iterator<Item = SlotValue<'a>>) -> Self {
        let mut layout = Self::default();
        let slot_types = slots.flat_map(|value| std::iter::repeat_n(value.slot.slot_type, value.values.len()));
        for (index, slot_type) in slot_types.enumerate() {
            match slot_type {
                SlotType::Flag | SlotType::Integer => layout.discrete.push(index),
                SlotType::Seconds | SlotType::Number => layout.numbers.push(index),
                SlotType::Distance | SlotType::Point => layout.lengths.push(index),
                SlotType::Symbol => {
                    layout.discrete.push(index);
                    layout.symbols.push(index);
                }
                SlotType::Timestamp => {}
            }
        }
        layout.persistent_count = layout.discrete.len();
        layout
    }

    /// Makes the slots transient in which mechanisms record contacts. Only a switch's position is persistent, because
    /// the state of a gate is its `blocking`.
    fn classify_mechanisms(mut self, archetype: &Archetype) -> Self {
        let mut transient_indices = Vec::new();
        let mut offset = 0;
        for behavior in archetype.traits.iter() {
            let indices = offset..offset + behavior.memory();
            offset = indices.end;
            match behavior.mechanism() {
                Mechanism::Switch { .. } => {
                    transient_indices.extend(indices.skip(1 + usize::from(behavior.required_item().is_some())));
                }
                Mechanism::Gate { .. } => transient_indices.extend(indices),
                Mechanism::TemporaryBlock => {
                    transient_indices.extend(indices);
                    self.is_temporary_block = true;
                }
                _ => {}
            }
        }
        self.discrete.sort_by_key(|index| transient_indices.contains(index));
        self.persistent_count = self.discrete.partition_point(|index| !transient_indices.contains(index));
        self
    }
}

/// The slot layout of each archetype, and of each zone that has slots.
pub struct SlotLayouts {
    archetypes: Vec<SlotLayout>,
    /// Each layout with its index in [`Level::zones`].
    zones: Vec<(usize, SlotLayout)>,
}

impl SlotLayouts {
    pub fn new(level: &Level) -> Self {
        let archetypes = (0..level.archetypes.len() as u32).map(|archetype| {
            SlotLayout::new(level.iter_slots(&level.actor(Spawn { id: 0, archetype, feet: DVec2::ZERO })))
                .classify_mechanisms(&level.archetypes[archetype as usize])
        });
        let state = State::new(level, &Start::default());
        let zones = level.zones().iter().enumerate().filter(|(_, zone)| !state.memory_of(zone).is_empty());
        Self {
            archetypes: archetypes.collect(),
            zones: zones.map(|(index, zone)| (index, SlotLayout::new(state.iter_zone_slots(zone)))).collect(),
        }
    }
}

/// A variable with its value in one state.
#[derive(Clone, Copy)]
pub struct Variable {
    pub id: VariableId,
    pub value: i64,
    pub is_persistent: bool,
}

/// Reads variables from states, and classifies them for one search.
pub struct VariableReader<'a> {
    model: &'a LevelModel,
    /// The entities that the search's target names.
    target_ids: Vec<u32>,
    /// Whether every enemy and pickup is treated as progress, and not only those with a known effect.
    pub tracks_all_entities: bool,
    /// The variables that are transient although they are discrete.
    demoted_ids: FxHashSet<VariableId>,
    persistent_values: FxHashSet<(VariableId, i64)>,
    value_counts: FxHashMap<VariableId, u32>,
}

impl<'a> VariableReader<'a> {
    pub fn new(model: &'a LevelModel, target_ids: Vec<u32>, demoted_ids: FxHashSet<VariableId>) -> Self {
        Self {
            model,
            target_ids,
            tracks_all_entities: false,
            demoted_ids,
            persistent_values: FxHashSet::default(),
            value_counts: FxHashMap::default(),
        }
    }

    /// Returns whether damage to `entity` counts as progress.
    pub fn is_opponent(&self, entity: &Entity) -> bool {
        let level = &self.model.level;
        entity.is_enemy()
            && (level.world.win_when_clear
                || self.tracks_all_entities
                || self.target_ids.contains(&entity.id)
                || (self.model.has_custom_logic && self.model.has_effect_rules(entity))
                || self.model.get_reactions(entity).is_rewarding_on_death
                || (self.model.has_arenas && level.is_guard(entity)))
    }

    /// Returns whether `entity` moves, appears or disappears within a phase.
    pub fn is_temporary(&self, entity: &Entity) -> bool {
        let is_demoted = |index| self.demoted_ids.contains(&create_variable_id(get_owner(entity), index));
        entity.is_enemy()
            || self.model.slot_layouts.archetypes[entity.archetype as usize].is_temporary_block
            || (!self.demoted_ids.is_empty() && (is_demoted(PRESENCE) || is_demoted(DISPLACEMENT)))
    }

    /// Returns whether `entity` has a slot that can hold persistent state.
    pub fn has_persistent_slots(&self, entity: &Entity) -> bool {
        self.model.slot_layouts.archetypes[entity.archetype as usize].persistent_count > 0
    }

    /// Hashes the player's discrete slots, such as the number of air jumps used. Counters saturate.
    pub fn hash_player_slots(&self, player: &Actor) -> u64 {
        let layout = &self.model.slot_layouts.archetypes[player.entity.archetype as usize];
        let counts = layout.discrete.iter().map(|&index| (player.memory[index] as u64).min(3));
        counts.chain(layout.symbols.iter().map(|&index| player.memory[index] as u64)).fold(0, hash_pair)
    }

    /// Replaces `variables` with those of `state`. A variable that is absent has the value 0.
    pub fn read_variables(&self, state: &State, variables: &mut Vec<Variable>) {
        variables.clear();
        let mut add_variable = |owner, index, value: i64, is_discrete: bool| {
            if value != 0 {
                let id = create_variable_id(owner, index);
                variables.push(Variable { id, value, is_persistent: is_discrete && !self.demoted_ids.contains(&id) });
            }
        };
        let level = &*self.model.level;
        let player_center = state.player().map_or(DVec2::ZERO, Entity::center);
        let mut dying_count = 0;
        for Actor { entity, memory } in state.actors.iter().filter(|actor| !actor.entity.tags.has(Tags::PROJECTILE)) {
            let owner = get_owner(entity);
            let layout = &self.model.slot_layouts.archetypes[entity.archetype as usize];
            let is_near = (entity.center() - player_center).abs().max_element() < NEAR_DISTANCE;
            let is_object = entity.id != state.player_id && !entity.is_enemy();
            if entity.is_enemy() {
                dying_count += u32::from(!entity.is_alive());
                if self.is_opponent(entity) {
                    add_variable(owner, HEALTH, entity.health.ceil() as i64, true);
                }
                if !(is_near && self.model.has_custom_logic) {
                    continue;
                }
            } else if is_object && !layout.is_temporary_block {
                let is_tracked = self.tracks_all_entities
                    || (self.model.has_custom_logic && self.model.has_effect_rules(entity))
                    || self.target_ids.contains(&entity.id);
                if is_tracked || entity.tags.has(Tags::KEY | Tags::LOCK) || entity.blocking != Blocking::None {
                    add_variable(owner, PRESENCE, 1 + i64::from(entity.blocking != Blocking::None), true);
                    add_variable(owner, HEALTH, entity.health.ceil() as i64, true);
                }
                if entity.blocking == Blocking::Solid && !entity.tags.has(Tags::CARRIER | Tags::LOCK) {
                    let origin = level.spawn(entity.id).map_or(DVec2::ZERO, |spawn| spawn.feet);
                    let offset = cell_at(entity.feet() - origin + CELL / 2.0);
                    add_variable(owner, DISPLACEMENT, (i64::from(offset.y) << 32) + i64::from(offset.x), true);
                }
            }
            for (rank, &index) in layout.discrete.iter().enumerate() {
                add_variable(owner, index as u32, memory[index] as i64, is_object && rank < layout.persistent_count);
            }
            for &index in &layout.numbers {
                add_variable(owner, index as u32, (memory[index] / NUMBER_QUANTUM) as i64, false);
            }
            for &index in layout.lengths.iter().filter(|_| is_near && self.model.has_custom_logic && !entity.is_enemy())
            {
                add_variable(owner, index as u32, (memory[index] / CELL) as i64, false);
            }
        }
        for (zone_index, layout) in &self.model.slot_layouts.zones {
            let zone = &level.zones()[*zone_index];
            let memory = state.memory_of(zone);
            for &index in &layout.discrete {
                add_variable(zone.id, index as u32, memory[index] as i64, true);
            }
            for (indices, quantum) in [(&layout.numbers, NUMBER_QUANTUM), (&layout.lengths, CELL)] {
                for &index in indices {
                    add_variable(zone.id, index as u32, (memory[index] / quantum) as i64, false);
                }
            }
        }
        if level.world.win_when_clear || self.model.has_arenas {
            add_variable(GLOBAL, DEFEATED_COUNT, i64::from(state.defeated + dying_count), true);
        }
        for (item, &count) in state.belongings.items.iter() {
            add_variable(GLOBAL, FxBuildHasher.hash_one(item) as u32 >> 2, count.into(), true);
        }
        for (name, value) in state.belongings.variables.iter() {
            let index = FxBuildHasher.hash_one(name) as u32 >> 2 | GAME_VARIABLE;
            add_variable(GLOBAL, index, (value / NUMBER_QUANTUM).ceil() as i64, true);
        }
    }

    /// Counts the persistent values of a new phase, and demotes each variable that has had too many.
    pub fn record_phase(&mut self, variables: &[Variable]) {
        for variable in variables.iter().filter(|variable| variable.is_persistent) {
            if self.persistent_values.insert((variable.id, variable.value)) {
                let value_count = self.value_counts.entry(variable.id).or_default();
                *value_count += 1;
                if *value_count > MAX_PERSISTENT_VALUES && !matches!(variable.id as u32, HEALTH | DEFEATED_COUNT) {
                    self.demoted_ids.insert(variable.id);
                }
            }
        }
    }
}

/// Returns a hash of the persistent variables that does not depend on their order.
pub fn compute_phase_key(variables: &[Variable]) -> u64 {
    let persistent = variables.iter().filter(|variable| variable.is_persistent);
    persistent.fold(0, |hash, variable| hash.wrapping_add(hash_pair(variable.id, variable.value as u64)))
}

/// The persistent variables of one state, by id.
pub struct Snapshot(FxHashMap<VariableId, i64>);

impl Snapshot {
    pub fn new(variables: &[Variable]) -> Self {
        let mut values = FxHashMap::<_, i64>::default();
        for variable in variables.iter().filter(|variable| variable.is_persistent) {
            let value = values.entry(variable.id).or_default();
            *value = value.wrapping_add(variable.value);
        }
        Self(values)
    }

    /// Returns the id of each variable that differs in `other`, with the absolute difference.
    fn iter_differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (VariableId, u64)> {
        let changed = self.0.iter().map(|(id, value)| (*id, value.abs_diff(other.0.get(id).copied().unwrap_or(0))));
        let added = other.0.iter().filter(|(id, _)| !self.0.contains_key(id));
        changed.chain(added.map(|(id, value)| (*id, value.unsigned_abs()))).filter(|(_, difference)| *difference > 0)
    }

    /// Returns the number of persistent changes from this snapshot to `later`. Items are not counted, so that spending
    /// a key is no loss, and neither are spawned entities.
    pub fn measure_progress(&self, later: &Self) -> u64 {
        let changes = self.iter_differences(later).map(|(id, difference)| match ((id >> 32) as u32, id as u32) {
            (GLOBAL, DEFEATED_COUNT) => difference,
            (GLOBAL, index) if index & GAME_VARIABLE != 0 => difference.min(MAX_VARIABLE_PROGRESS) / 2,
            (GLOBAL | Entity::FIRST_SPAWNED_ID.., _) => 0,
            (_, HEALTH) => difference,
            _ => 1,
        });
        changes.sum()
    }
}

/// Simulates the level with an idle player, and returns the discrete variables that change more than once.
pub fn find_autonomous_variables(model: &LevelModel) -> FxHashSet<VariableId> {
    /// The sampling interval. It is prime, so that it aliases with few periods.
    const SAMPLE_TICKS: usize = 7;
    let mut level = Level::clone(&model.level);
    level.world.wake_distance = 0.0;
    let mut state = State::new(&level, &Start::default());
    for actor in state.actors.iter_mut().filter(|actor| actor.entity.tags.has(Tags::MORTAL)) {
        actor.entity.safe_until = f32::MAX;
    }
    let reader = VariableReader::new(model, Vec::new(), FxHashSet::default());
    let mut variables = Vec::new();
    let mut take_snapshot = |state: &State| {
        reader.read_variables(state, &mut variables);
        variables.retain(|variable| !matches!(variable.id as u32, HEALTH | DEFEATED_COUNT));
        Snapshot::new(&variables)
    };
    let mut previous = take_snapshot(&state);
    let mut change_counts = FxHashMap::<_, u32>::default();
    for _ in 0..IDLE_TICKS.min(MAX_IDLE_UPDATES / state.actors.len().max(1)) / SAMPLE_TICKS {
        for _ in 0..SAMPLE_TICKS {
            step(&level, &mut state, Input::default());
        }
        let snapshot = take_snapshot(&state);
        for (id, _) in previous.iter_differences(&snapshot) {
            *change_counts.entry(id).or_default() += 1;
        }
        previous = snapshot;
    }
    change_counts.into_iter().filter(|(_, change_count)| *change_count > 1).map(|(id, _)| id).collect()
}
