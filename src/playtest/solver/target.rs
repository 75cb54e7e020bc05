//! What a search must reach.

use super::level_model::iter_active_roles;
use crate::Name;
use crate::engine::{Level, Outcome, Role, State, Tags, Zone};
use crate::geometry::Rect;

/// A test of a state, which searches on several threads may share.
pub type StatePredicate<'a> = &'a (dyn Fn(&State) -> bool + Sync);

/// The condition that ends a search.
#[derive(Clone)]
pub enum Target<'a> {
    /// The level is won.
    Win,
    /// The zone with this id has had its effect: a goal has won, an exit has been taken, a switch has fired, or an
    /// arena is cleared. Any other zone is reached when the player is inside it.
    Zone(u32),
    /// The entity with this id is consumed: a pickup is taken, a chest or a lock is opened, or an enemy is dead.
    Entity(u32),
    /// The player has more of this item than at the start of the search.
    Item(Name),
    /// The player's box overlaps this area, in px.
    Area(Rect),
    /// The player is dead. The search runs into enemies instead of fighting them.
    Death,
    /// A condition of the caller's.
    Predicate {
        /// Where the condition is expected to become true, in px. It only guides the search, and may be empty.
        areas: Vec<Rect>,
        /// Called after every tick, also for states that have an outcome.
        is_reached: StatePredicate<'a>,
    },
    /// Any of these targets.
    Any(Vec<Target<'a>>),
}

const CONSUMABLE: Tags = Tags(Tags::PICKUP.0 | Tags::LOCK.0);

impl Target<'_> {
    /// Returns whether `state` satisfies this target, in a search that began at `start`.
    pub(super) fn is_reached(&self, level: &Level, start: &State, state: &State) -> bool {
        match self {
            Self::Win => state.outcome == Some(Outcome::Won),
            Self::Zone(id) => level.zone(*id).is_some_and(|zone| is_zone_reached(zone, start, state)),
            Self::Entity(id) => state.entity(*id).is_none_or(|entity| {
                let was_consumable = start.entity(*id).is_some_and(|entity| entity.tags.has(CONSUMABLE));
                !entity.is_alive() || (was_consumable && !entity.tags.has(CONSUMABLE))
            }),
            Self::Item(item) => state.belongings.count(item) > start.belongings.count(item),
            Self::Area(area) => state.player().is_some_and(|player| player.bounds().overlaps(*area)),
            Self::Death => state.player().is_some_and(|player| !player.is_alive()),
            Self::Predicate { is_reached, .. } => is_reached(state),
            Self::Any(targets) => targets.iter().any(|target| target.is_reached(level, start, state)),
        }
    }

    /// Whether it is or contains [`Self::Death`].
    pub(super) fn includes_death(&self) -> bool {
        match self {
            Self::Any(targets) => targets.iter().any(Self::includes_death),
            _ => matches!(self, Self::Death),
        }
    }

    /// Returns the ids of the entities that it names.
    pub(super) fn collect_entity_ids(&self) -> Vec<u32> {
        match self {
            Self::Entity(id) => vec![*id],
            Self::Any(targets) => targets.iter().flat_map(Self::collect_entity_ids).collect(),
            _ => Vec::new(),
        }
    }

    /// Returns the fixed areas in which the target is expected to be reached from `state`.
    pub(super) fn find_areas(&self, level: &Level, state: &State) -> Vec<Rect> {
        let is_ready = |zone: &&Zone| {
            let is_ending = |role: &Role| matches!(role, Role::Goal(_) | Role::Door(_));
            !zone.roles.iter().any(is_ending) || iter_active_roles(zone, state).any(|role| is_ending(&role))
        };
        let get_area = |zone: &Zone| zone.area;
        match self {
            Self::Win => {
                level.zones().iter().filter(|zone| zone.goal().is_some()).filter(is_ready).map(get_area).collect()
            }
            Self::Zone(id) => level
                .zone(*id)
                .filter(|zone| is_ready(zone) && !zone.is(Role::Arena))
                .map(get_area)
                .into_iter()
                .collect(),
            Self::Entity(_) | Self::Item(_) | Self::Death => Vec::new(),
            Self::Area(area) => vec![*area],
            Self::Predicate { areas, .. } => areas.clone(),
            Self::Any(targets) => targets.iter().flat_map(|target| target.find_areas(level, state)).collect(),
        }
    }

    /// Returns areas of which the player must overlap one to reach the target, or `None` if it may be reached from
    /// elsewhere.
    pub(super) fn find_required_areas(&self, level: &Level) -> Option<Vec<Rect>> {
        match self {
            Self::Win if level.world.win_when_clear => None,
            Self::Win => {
                Some(level.zones().iter().filter(|zone| zone.goal().is_some()).map(|zone| zone.area).collect())
            }
            // A signal fires a switch from afar, and an arena can be cleared from outside.
            Self::Zone(id) => level
                .zone(*id)
                .filter(|zone| !zone.is(Role::Switch) && !zone.is(Role::Arena))
                .map(|zone| vec![zone.area]),
            Self::Area(area) => Some(vec![*area]),
            Self::Entity(_) | Self::Item(_) | Self::Death | Self::Predicate { .. } => None,
            Self::Any(targets) => {
                let areas: Option<Vec<_>> = targets.iter().map(|target| target.find_required_areas(level)).collect();
                Some(areas?.concat())
            }
        }
    }
}

fn is_zone_reached(zone: &Zone, start: &State, state: &State) -> bool {
    let is_inside = || state.player().is_some_and(|player| zone.holds(player));
    if zone.goal().is_some() {
        state.outcome == Some(Outcome::Won) && is_inside()
    } else if let Some(exit) = zone.exit() {
        matches!(&state.outcome, Some(Outcome::Left(destination)) if **destination == *exit) && is_inside()
    } else if zone.is(Role::Arena) {
        state.memory_of(zone) != start.memory_of(zone) && state.memory_of(zone).contains(&ARENA_CLEARED)
    } else if zone.is(Role::Switch) && !state.memory_of(zone).is_empty() {
        state.memory_of(zone) != start.memory_of(zone)
    } else {
        is_inside()
    }
}

/// The value of the `guarded` trait's phase slot once its enemies are defeated.
const ARENA_CLEARED: f64 = 2.0;
