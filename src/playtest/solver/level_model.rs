//! What is precomputed about a level, and shared between searches.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::cache::{Cache, compute_cache_key};
use super::distance_field::DistanceField;
use super::navigation_grid::{GridLayout, NavigationGrid};
use super::probes::{JumpRange, Reactions, measure_jump_range, measure_reactions};
use super::variables::{SlotLayouts, VariableId, find_autonomous_variables};
use crate::Name;
use crate::engine::rules::RuleFacts;
use crate::engine::{
    Ability, Activation, Archetype, Belongings, Button, Entity, Input, Level, Mechanism, Role, State, Tags, Trait, Zone,
};
use crate::geometry::Rect;

fn meets_requirement(state: &State, required_item: Option<&Name>) -> bool {
    required_item.is_none_or(|item| item.is_empty() || state.belongings.count(item) > 0)
}

/// Returns the roles of `zone` that are in effect with the items of `state`.
pub fn iter_active_roles(zone: &Zone, state: &State) -> impl Iterator<Item = Role> {
    let traits = zone.traits.iter().filter(|behavior| meets_requirement(state, behavior.required_item()));
    traits
        .map(|behavior| behavior.role())
        .filter(|role| !matches!(role, Role::Goal(item) if !meets_requirement(state, Some(item))))
}

fn find_rules(archetype: &Archetype) -> Option<&RuleFacts> {
    archetype.traits.iter().find_map(|behavior| Some(&behavior.as_rules()?.facts))
}

/// A level with lazily computed data. Each value is a pure function of the level and its key.
pub struct LevelModel {
    pub level: Arc<Level>,
    pub slot_layouts: SlotLayouts,
    pub has_arenas: bool,
    /// Whether rules, scripts or custom traits may attach a meaning to any entity.
    pub has_custom_logic: bool,
    player_archetype: u32,
    /// One value per archetype.
    reactions: Vec<OnceLock<Reactions>>,
    autonomous_variables: OnceLock<FxHashSet<VariableId>>,
    jump_ranges: Cache<JumpRange>,
    grids: Cache<NavigationGrid>,
    distance_fields: Cache<DistanceField>,
}

impl LevelModel {
    pub fn new(level: Arc<Level>) -> Self {
        let is_player = |archetype: &u32| level.prototype(*archetype).tags.has(Tags::PLAYER);
        let has_rules = |zone: &Zone| zone.traits.iter().any(|behavior| behavior.as_rules().is_some());
        Self {
            slot_layouts: SlotLayouts::new(&level),
            has_arenas: level.zones().iter().any(|zone| zone.is(Role::Arena)),
            has_custom_logic: level.has_custom_traits
                || level.spawns.iter().any(|spawn| find_rules(&level.archetypes[spawn.archetype as usize]).is_some())
                || level.zones().iter().any(has_rules),
            player_archetype: (0..level.archetypes.len() as u32).find(is_player).unwrap_or(0),
            reactions: vec![OnceLock::new(); level.archetypes.len()],
            autonomous_variables: OnceLock::new(),
            jump_ranges: Cache::default(),
            grids: Cache::default(),
            distance_fields: Cache::default(),
            level,
        }
    }

    /// Returns whether a rule of `entity` can change the game beyond the entity itself and its shots.
    pub fn has_effect_rules(&self, entity: &Entity) -> bool {
        find_rules(self.level.archetype(entity)).is_some_and(|facts| {
            let has_effects =
                !(facts.given_items.is_empty() && facts.set_variables.is_empty() && facts.signalled_links.is_empty());
            has_effects
                || facts.can_win
                || facts.can_teleport
                || (!entity.is_enemy() && !facts.spawned_kinds.is_empty())
        })
    }

    pub fn get_reactions(&self, entity: &Entity) -> &Reactions {
        self.reactions[entity.archetype as usize]
            .get_or_init(|| measure_reactions(&self.level, entity.archetype, self.player_archetype))
    }

    /// Returns the variables that change repeatedly while the player is idle.
    pub fn get_autonomous_variables(&self) -> &FxHashSet<VariableId> {
        self.autonomous_variables.get_or_init(|| find_autonomous_variables(self))
    }

    /// Returns the range of the jumps that `player` can make with the items of `state`.
    pub fn get_jump_range(&self, state: &State, player: &Entity) -> JumpRange {
        let items: Vec<_> = state.belongings.items.keys().collect();
        *self.jump_ranges.get_or_compute(compute_cache_key((player.archetype, &items)), || {
            let mut belongings = Belongings::default();
            for item in items {
                belongings.add(item, 1);
            }
            measure_jump_range(&self.level, player.archetype, belongings)
        })
    }

    /// Returns the buttons that the traits of the player, of the other entities of `state` and of the zones read.
    pub fn collect_buttons(&self, state: &State) -> Input {
        let traits = state.entities().flat_map(|entity| self.level.archetype(entity).traits.iter());
        // Zones do not declare their buttons.
        let zone_buttons: &[_] = if self.has_custom_logic { &[Button::Action, Button::Up, Button::Down] } else { &[] };
        traits.fold(Input::of(zone_buttons), |input, behavior| match behavior.mechanism() {
            Mechanism::Switch { activation: Activation::Action, .. } => input.with(Button::Action),
            _ => input.merge(Input::of(behavior.buttons())),
        })
    }

    /// Returns the trait that gives the player `ability` with the items of `state`.
    pub fn find_ability(&self, state: &State, ability: Ability) -> Option<&dyn Trait> {
        self.level.archetype(state.player()?).traits.iter().find(|behavior| {
            behavior.mechanism() == Mechanism::Ability(ability) && meets_requirement(state, behavior.required_item())
        })
    }

    pub fn get_grid(&self, layout: &GridLayout) -> Arc<NavigationGrid> {
        self.grids.get_or_compute(layout.cache_key, || {
            let terrain_key = compute_cache_key((layout.area.min, layout.area.max));
            let terrain = self.grids.get_or_compute(terrain_key, || NavigationGrid::new(&self.level, layout.area));
            terrain.with_layout(layout)
        })
    }

    /// Returns the distances within `grid` to the nearest of `areas`.
    pub fn get_distance_field(&self, grid: &NavigationGrid, areas: &[Rect]) -> Arc<DistanceField> {
        let cells: Vec<_> = areas.iter().flat_map(|&area| grid.iter_nearest_indices(area)).collect();
        let key = compute_cache_key((grid.cache_key, &cells));
        self.distance_fields.get_or_compute(key, || DistanceField::new(grid, &cells))
    }
}
