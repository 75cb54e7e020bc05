//! Lists what the player can interact with in a phase.

use super::level_model::LevelModel;
use super::random::hash_pair;
use super::target::Target;
use super::variables::VariableReader;
use crate::engine::{Blocking, CELL, Entity, Mechanism, Role, State, Tags};
use crate::geometry::{DVec2, Rect, dvec2};

/// The maximum number of subgoals per phase. Those with the lowest weight and distance are kept.
const MAX_SUBGOALS: usize = 48;

/// What a task of the search steers towards.
#[derive(Clone, PartialEq)]
pub enum Objective {
    /// The nearest of these fixed areas.
    Areas(Vec<Rect>),
    /// The entity with this id, or for a spawned entity the nearest of its archetype.
    MovingEntity { id: u32, archetype: u32 },
    /// Positions that were rarely expanded.
    NewPositions,
    /// Values of transient variables that were not seen yet.
    NewValues,
}

impl Objective {
    fn for_entity(model: &LevelModel, entity: &Entity) -> Self {
        let is_falling = model.level.world.gravity > 0.0 && entity.falls && !entity.on_ground;
        if entity.is_enemy() || entity.tags.has(Tags::CARRIER) || entity.velocity.x != 0.0 || is_falling {
            Self::MovingEntity { id: entity.id, archetype: entity.archetype }
        } else if entity.blocking == Blocking::None {
            Self::Areas(vec![entity.bounds()])
        } else if model.get_reactions(entity).is_rewarding_from_below {
            Self::Areas(vec![Rect::new(entity.feet(), DVec2::ZERO).grown(1.0)])
        } else {
            // The areas extend beyond each side and omit the corners, where the player does not bump into it.
            let create_area = |margin: DVec2| Rect { min: entity.position - margin, max: entity.bounds().max + margin };
            let inset = -entity.size.min_element().min(CELL) / 4.0;
            Self::Areas(vec![create_area(dvec2(1.0, inset)), create_area(dvec2(inset, 1.0))])
        }
    }

    /// Returns whether it has no position to steer towards.
    pub fn is_exploratory(&self) -> bool {
        matches!(self, Self::NewPositions | Self::NewValues)
    }

    /// Returns the areas to steer towards in `state`.
    pub fn find_areas(&self, state: &State) -> Vec<Rect> {
        match *self {
            Self::Areas(ref areas) => areas.clone(),
            Self::MovingEntity { id, archetype } => {
                let origin = state.player().map_or(DVec2::ZERO, Entity::center);
                let is_match = |entity: &&Entity| {
                    let is_spawned = entity.id.min(id) >= Entity::FIRST_SPAWNED_ID;
                    entity.is_alive() && if is_spawned { entity.archetype == archetype } else { entity.id == id }
                };
                let centers = state.entities().filter(is_match).map(Entity::center);
                let nearest = centers.min_by_key(|center| center.distance_squared(origin) as u64);
                nearest.map(|center| Rect::new(center, DVec2::splat(1e-3))).into_iter().collect()
            }
            Self::NewPositions | Self::NewValues => Vec::new(),
        }
    }
}

/// An objective with its initial priority.
pub struct Subgoal {
    pub objective: Objective,
    /// Whether it is the search's target.
    pub is_target: bool,
    /// The factor on the cost of the ticks spent on it. Lower is more urgent.
    pub weight: f64,
    /// The straight-line distance from the player, in cells.
    pub distance: f64,
    /// Equal in all phases in which touching it is expected to have the same effect.
    pub interaction_key: u64,
}

fn hash_memory(id: u32, memory: &[f64]) -> u64 {
    memory.iter().fold(id.into(), |hash, &value| hash_pair(hash, u64::from(value != 0.0)))
}

/// Returns the weight of `entity` as a subgoal, or `None` if touching it has no known effect.
fn get_entity_weight(model: &LevelModel, reader: &VariableReader, state: &State, entity: &Entity) -> Option<f64> {
    let is_obstacle = entity.blocking == Blocking::Solid;
    if entity.is_enemy() {
        reader.is_opponent(entity).then_some(if model.level.world.win_when_clear { 1.0 } else { 3.0 })
    } else if entity.tags.has(Tags::KEY) {
        Some(2.0)
    } else if entity.tags.has(Tags::SWITCH) || model.has_effect_rules(entity) {
        Some(2.5)
    } else if entity.tags.has(Tags::LOCK) {
        let is_gate = model
            .level
            .archetype(entity)
            .traits
            .iter()
            .any(|behavior| matches!(behavior.mechanism(), Mechanism::Gate { .. }));
        (!is_gate && !state.belongings.items.is_empty()).then_some(3.0)
    } else if is_obstacle && (entity.tags.has(Tags::MORTAL) || model.get_reactions(entity).is_rewarding_from_below) {
        Some(3.0)
    } else {
        let may_be_scripted =
            model.level.has_custom_traits && reader.has_persistent_slots(entity) && !entity.tags.has(Tags::CARRIER);
        ((reader.tracks_all_entities || may_be_scripted) && !entity.tags.has(Tags::PROJECTILE)).then_some(4.0)
    }
}

/// Returns the subgoals of the phase that `state` is in.
pub fn collect_subgoals(model: &LevelModel, reader: &VariableReader, target: &Target, state: &State) -> Vec<Subgoal> {
    let origin = state.player().map_or(DVec2::ZERO, Entity::center);
    let target_ids = target.collect_entity_ids();
    let mut subgoals = Vec::new();
    let mut add_subgoal = |objective, weight: Option<f64>, position: DVec2, interaction_key| {
        let (is_target, weight) = (weight.is_none(), weight.unwrap_or(1.0));
        subgoals.push(Subgoal {
            objective,
            is_target,
            weight,
            distance: position.distance(origin) / CELL,
            interaction_key,
        });
    };
    let target_areas = target.find_areas(&model.level, state);
    if !target_areas.is_empty() {
        add_subgoal(Objective::Areas(target_areas), None, origin, 0);
    }
    add_subgoal(Objective::NewPositions, Some(4.0), origin, 0);
    let item_hash =
        state.belongings.items.keys().flat_map(|item| item.bytes()).fold(0, |hash, byte| hash_pair(hash, byte.into()));
    for actor in state.actors.iter().filter(|actor| actor.entity.id != state.player_id && actor.entity.is_alive()) {
        let entity = &actor.entity;
        let is_target = target_ids.contains(&entity.id) || (entity.is_enemy() && target.includes_death());
        let weight = get_entity_weight(model, reader, state, entity).filter(|_| !is_target);
        if is_target || weight.is_some() {
            let context = if entity.tags.has(Tags::LOCK) { item_hash } else { 0 };
            let interaction_key = hash_pair(hash_memory(entity.id, &actor.memory), context);
            add_subgoal(Objective::for_entity(model, entity), weight, entity.center(), interaction_key);
        }
    }
    for zone in model.level.zones() {
        let is_unknown = reader.tracks_all_entities && zone.roles.is_empty();
        if zone.is(Role::Switch) || is_unknown {
            let interaction_key = hash_memory(zone.id, state.memory_of(zone));
            let weight = if is_unknown { 4.0 } else { 2.5 };
            add_subgoal(Objective::Areas(vec![zone.area]), Some(weight), zone.area.center(), interaction_key);
        }
    }
    // Without anything to walk to, what remains is to wait for a timer or to operate a trait.
    let value_weight = if subgoals.len() == 1 {
        3.0
    } else if model.has_custom_logic {
        6.0
    } else {
        24.0
    };
    subgoals.push(Subgoal {
        objective: Objective::NewValues,
        is_target: false,
        weight: value_weight,
        distance: 0.0,
        interaction_key: 0,
    });
    subgoals.sort_by_key(|subgoal| (subgoal.weight * subgoal.distance) as u64);
    subgoals.truncate(MAX_SUBGOALS);
    subgoals
}
