//! Searches the real simulation for inputs that take one step.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::super::model::{ActionEffect, CellFlags, GameModel, MapIndex, MapModel, ObjectModel, Opening};
use super::facts::{Fact, compute_hash, compute_signature};
use super::settle::find_settling_inputs;
use super::steps::Step;
use crate::Name;
use crate::engine::{CELL, Entity, Input, Outcome, Role, State, cell_at, cell_rect, step};
use crate::geometry::{IVec2, Rect};
use crate::playtest::{Limits, SearchOptions, SearchResult, Target};
use crate::playthrough::Playthrough;

/// The tick budget at effort 0 for each cell of the map, and the limits of that budget.
const TICKS_PER_CELL: u64 = 50;
const MIN_TICK_BUDGET: u64 = 40_000;
const MAX_TICK_BUDGET: u64 = 500_000;
/// Each level of effort multiplies the tick budget by this.
pub const EFFORT_FACTOR: u64 = 8;
/// A search without side effects only improves on inputs that are known, so its tick budget is divided by this.
const CAREFUL_BUDGET_DIVISOR: u64 = 4;
/// From this effort on, a step may end in a state in which the player cannot simply come to rest.
pub const RECKLESS_EFFORT: u32 = 2;
/// Crossings of an edge whose velocities differ by less than this, in px/s, count as equal.
const CROSSING_SPEED_STEP: f64 = 120.0;

/// Returns the number of ticks that a search in `map` may simulate.
pub fn compute_tick_budget(map: &MapModel, effort: u32) -> u64 {
    let base_budget =
        (map.stage.level.terrain.bounds().area() * TICKS_PER_CELL).clamp(MIN_TICK_BUDGET, MAX_TICK_BUDGET);
    base_budget.saturating_mul(EFFORT_FACTOR.saturating_pow(effort))
}

/// Returns a hash of the cell and the rough velocity with which the player leaves the map in `state`.
pub fn classify_crossing(state: &State) -> u64 {
    compute_hash(
        state
            .player()
            .map(|player| (cell_at(player.center()), (player.velocity / CROSSING_SPEED_STEP).round().as_ivec2())),
    )
}

/// Returns a hash that tells apart the ways in which `step` can end: the crossings of an edge, or the regions in which
/// the player lands after using an object.
pub fn classify_end(map: &MapModel, step: Step, state: &State) -> u64 {
    match step {
        Step::Use(_) => compute_hash(state.player().and_then(|player| map.get_regions().find_region(player))),
        _ => classify_crossing(state),
    }
}

/// One step from one state, with the constraints on it.
pub struct StepSearch<'a> {
    game: &'a GameModel,
    map_index: MapIndex,
    map: &'a MapModel,
    start: &'a Playthrough,
    step: Step,
    effort: u32,
    /// A fact that must not become true.
    pub avoided_fact: Option<&'a Fact>,
    /// The value of [`SearchOptions::stall_ticks`].
    pub stall_ticks: u64,
    /// The value of [`SearchOptions::explored_cells`].
    pub explored_cells: Option<&'a FxHashSet<IVec2>>,
    /// The values of [`classify_end`] that the step must not repeat.
    pub known_ends: Vec<u64>,
    /// Whether the solver may open locks on the way. In the graph, each lock is a step of its own.
    pub may_spend_keys: bool,
    /// Whether the player must keep its health, and flip no latching switch other than the step's own object.
    pub is_careful: bool,
    object: Option<&'a ObjectModel>,
    opening: Option<Opening>,
    start_signature: u64,
}

impl<'a> StepSearch<'a> {
    pub fn new(game: &'a GameModel, map_index: MapIndex, start: &'a Playthrough, step: Step, effort: u32) -> Self {
        let map = &*game.maps[map_index];
        let object = if let Step::Use(id) = step { map.find_object(id) } else { None };
        let opening = if let Step::Edge(index) = step { map.list_openings().get(index).cloned() } else { None };
        let (avoided_fact, known_ends, may_spend_keys, is_careful) = Default::default();
        let mut search = Self {
            game,
            map_index,
            map,
            start,
            step,
            effort,
            avoided_fact,
            stall_ticks: u64::MAX,
            explored_cells: None,
            known_ends,
            may_spend_keys,
            is_careful,
            object,
            opening,
            start_signature: 0,
        };
        search.start_signature = search.compute_watched_signature(start.state());
        search
    }

    /// Returns a hash of the state that using the object is expected to change.
    fn compute_watched_signature(&self, state: &State) -> u64 {
        let Some(object) = self.object else { return 0 };
        if !object.is_scripted {
            return compute_signature(self.map, object, state);
        }
        let is_watched = |other: &&ObjectModel| {
            other.id == object.id || (!other.is_scripted && self.game.is_relevant_object(self.map, other))
        };
        let belongings_hash = compute_hash((&state.belongings.items, &state.belongings.variables));
        let watched_objects = self.map.objects.iter().filter(is_watched);
        watched_objects
            .fold(belongings_hash, |hash, other| compute_hash((hash, compute_signature(self.map, other, state))))
    }

    /// Returns the items that the object gives through the entities that it spawns.
    fn iter_indirect_items(&self) -> impl Iterator<Item = &'a Name> + use<'a> {
        let map = self.map;
        let actions = self.object.into_iter().flat_map(move |object| map.get_actions(object));
        actions.filter(|action| action.is_indirect).filter_map(|action| action.get_item())
    }

    fn is_used(&self, id: u32, state: &State) -> bool {
        let Some(object) = self.object else { return state.entity(id).is_none() };
        if state.outcome.is_some() {
            return object.is_scripted && state.outcome != Some(Outcome::Died);
        }
        // A script may change things without the player, so at first only a change near the player counts.
        let area = state.entity(id).map(Entity::bounds).or(self.map.stage.level.zone(id).map(|zone| zone.area));
        let is_near =
            || area.zip(state.player()).is_none_or(|(area, player)| area.grown(CELL).overlaps(player.bounds()));
        let has_more = |item: &Name| state.belongings.count(item) > self.start.state().belongings.count(item);
        let has_changed = || self.compute_watched_signature(state) != self.start_signature;
        (!object.is_scripted || self.effort > 0 || is_near()) && has_changed()
            || self.iter_indirect_items().any(has_more)
    }

    /// Whether the player, which leaves over an edge in `state`, can land in the next map or falls on through it.
    fn can_land(&self, state: &State) -> bool {
        let mut playthrough = self.start.with_state(state.clone());
        let next_index =
            playthrough.get_pending_transition().and_then(|transition| self.game.find_map(&transition.path));
        let Some(next_index) = next_index else { return true };
        playthrough.enter_map(self.game.maps[next_index].stage.clone());
        let has_left_downwards =
            state.player().is_some_and(|player| player.center().y > self.map.stage.level.bounds.max.y);
        find_settling_inputs(playthrough.level(), playthrough.state(), false).is_some()
            || (has_left_downwards && self.effort > 0)
    }

    fn repeats_known_end(&self, state: &State) -> bool {
        !self.known_ends.is_empty() && self.known_ends.contains(&classify_end(self.map, self.step, state))
    }

    fn is_crossed(&self, opening: &Opening, state: &State) -> bool {
        let neighbor = &self.map.stage.level.neighbors()[opening.neighbor_index];
        matches!(&state.outcome, Some(Outcome::Left(exit)) if Arc::ptr_eq(exit, &neighbor.destination))
            && state.player().is_some_and(|player| opening.outside.grown(CELL / 2.0).overlaps(player.bounds()))
            && !self.repeats_known_end(state)
            && (self.effort >= RECKLESS_EFFORT || self.can_land(state))
    }

    fn is_reached(&self, state: &State) -> bool {
        let level = &self.map.stage.level;
        let Some(player) = state.player() else { return false };
        match self.step {
            Step::Win => state.outcome == Some(Outcome::Won),
            Step::Door(id) => {
                matches!(&state.outcome, Some(Outcome::Left(exit)) if Some(&**exit) == level.zone(id).and_then(|zone| zone.exit()))
            }
            Step::Edge(_) => self.opening.as_ref().is_some_and(|opening| self.is_crossed(opening, state)),
            Step::Use(id) => player.is_alive() && self.is_used(id, state),
            Step::Visit(index) => {
                player.is_alive() && state.outcome.is_none() && self.map.get_regions().is_in_survey_area(index, player)
            }
            Step::Die => !player.is_alive(),
        }
    }

    /// Whether the step must end on the ground.
    fn must_land(&self) -> bool {
        matches!(self.step, Step::Use(_) | Step::Visit(_)) && self.map.movement.gravity != 0.0
    }

    /// Whether a key has been spent that the step does not call for.
    fn has_wasted_key(&self, state: &State) -> bool {
        let items = &self.start.state().belongings.items;
        let may_spend = || self.object.is_some_and(|object| object.is_scripted || self.is_used(object.id, state));
        let is_spent = |(item, count): (&Name, &i32)| {
            state.belongings.count(item) < *count && !self.game.get_locks(item).is_empty()
        };
        !self.may_spend_keys
            && !Arc::ptr_eq(items, &state.belongings.items)
            && items.iter().any(is_spent)
            && !may_spend()
    }

    fn has_lost_health(&self, state: &State) -> bool {
        state.player().zip(self.start.state().player()).is_some_and(|(player, start)| player.health < start.health)
    }

    pub fn has_flipped_switch(&self, state: &State) -> bool {
        let is_flipped = |object: &ObjectModel| {
            compute_signature(self.map, object, state) != compute_signature(self.map, object, self.start.state())
        };
        let mut switches =
            self.map.objects.iter().filter(|object| object.is_latching && self.step != Step::Use(object.id));
        // A switch that follows a variable flips by itself in the first tick after another map has changed that.
        let is_lagging = |object: &ObjectModel| {
            let variable = &object.followed_variable;
            !variable.is_empty()
                && state.belongings.variables.get(variable) == self.start.state().belongings.variables.get(variable)
        };
        switches.any(|object| is_flipped(object) && !is_lagging(object))
    }

    /// Whether the player has lost health, or flipped a latching switch other than the step's own object.
    pub fn has_side_effects(&self, state: &State) -> bool {
        self.has_lost_health(state) || self.has_flipped_switch(state)
    }

    /// Whether the step ends on the ground in `state`, in a known region or where the player cannot come to rest.
    fn is_rejected_landing(&self, state: &State) -> bool {
        let has_landed = self.must_land()
            && state.outcome.is_none()
            && state.player().is_some_and(|player| player.on_ground)
            && self.is_reached(state);
        let is_doomed =
            || self.effort < RECKLESS_EFFORT && find_settling_inputs(&self.map.stage.level, state, true).is_none();
        has_landed && (self.repeats_known_end(state) || is_doomed())
    }

    fn is_allowed(&self, state: &State) -> bool {
        // The solver's own targets also hold if the player dies after reaching them.
        let has_died = state.outcome != Some(Outcome::Won) && state.player().is_none_or(|player| !player.is_alive());
        !((has_died && self.step != Step::Die)
            || (self.is_careful && self.has_side_effects(state))
            || self.avoided_fact.is_some_and(|fact| fact.holds_in(self.game, self.map_index, state))
            || (self.effort < RECKLESS_EFFORT && self.has_wasted_key(state))
            || self.is_rejected_landing(state))
    }

    fn list_deadly_areas(&self) -> Vec<Rect> {
        let killers = self.map.actions.iter().filter(|action| action.effect == ActionEffect::Kill);
        let objects = killers.map(|action| &self.map.objects[action.object_index]);
        // The solver follows enemies by itself.
        let find_area = |object: &ObjectModel| match self.start.state().entity(object.id) {
            Some(entity) => (!entity.is_enemy() && !self.map.is_player(object)).then(|| entity.bounds()),
            None => self.map.stage.level.zone(object.id).map(|zone| zone.area),
        };
        let mut areas: Vec<_> = objects.filter_map(find_area).collect();
        if let Some(grid) = self.map.get_grid() {
            let is_deadly =
                |cell: &_| grid.get_flags(*cell) & (CellFlags::DEADLY | CellFlags::WALL) == CellFlags::DEADLY;
            areas.extend(grid.area.cells().filter(is_deadly).map(cell_rect));
        }
        areas
    }

    /// Returns the areas that guide the search, and the solver's own targets that are equivalent to the step.
    fn get_guidance(&self) -> (Vec<Rect>, Vec<Target<'a>>) {
        match self.step {
            Step::Win => (Vec::new(), vec![Target::Win]),
            Step::Door(id) => (Vec::new(), vec![Target::Zone(id)]),
            Step::Edge(_) => (self.opening.iter().map(|opening| opening.outside).collect(), Vec::new()),
            Step::Use(id) => {
                let mut targets: Vec<_> = self.iter_indirect_items().cloned().map(Target::Item).collect();
                let mut areas = Vec::new();
                match (self.start.state().entity(id).filter(|entity| entity.is_alive()), self.map.stage.level.zone(id))
                {
                    (Some(_), _) => targets.push(Target::Entity(id)),
                    (_, Some(zone)) if zone.is(Role::Arena) => targets.push(Target::Zone(id)),
                    (_, zone) => areas.extend(zone.map(|zone| zone.area)),
                }
                (areas, targets)
            }
            Step::Visit(index) => (self.map.get_regions().survey_areas[index].clone(), Vec::new()),
            Step::Die => (self.list_deadly_areas(), vec![Target::Death]),
        }
    }

    /// Returns the state after `inputs`, if they take the step.
    pub fn try_inputs(&self, inputs: &[Input]) -> Option<State> {
        let mut state = self.start.state().clone();
        for &input in inputs {
            if state.outcome.is_some() || state.player().is_none_or(|player| !player.is_alive()) {
                return None;
            }
            step(&self.map.stage.level, &mut state, input);
        }
        let is_landed = !self.must_land() || state.player().is_some_and(|player| player.on_ground);
        let is_valid = is_landed
            && (self.step == Step::Die || !self.has_lost_health(&state))
            && self.is_reached(&state)
            && self.is_allowed(&state);
        is_valid.then_some(state)
    }

    pub fn run_solver(&self, limits: Limits) -> SearchResult {
        let is_reached = |state: &State| self.is_reached(state);
        let is_allowed = |state: &State| self.is_allowed(state);
        let (areas, targets) = self.get_guidance();
        let mut targets: Vec<Target> = targets;
        if !matches!(self.step, Step::Win | Step::Door(_)) {
            targets.push(Target::Predicate { areas, is_reached: &is_reached });
        }
        let options = SearchOptions {
            tick_budget: compute_tick_budget(self.map, self.effort)
                / if self.is_careful { CAREFUL_BUDGET_DIVISOR } else { 1 },
            stall_ticks: self.stall_ticks,
            explored_cells: self.explored_cells,
            limits,
            is_allowed: Some(&is_allowed),
            ends_on_ground: self.must_land(),
        };
        self.map.solver.search(self.start.state(), &Target::Any(targets), &options)
    }
}
