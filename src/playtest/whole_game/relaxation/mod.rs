//! A relaxation of the game, in which the player never loses access to anything that it has reached.
//!
//! It over-approximates every real run from a given state. So if the relaxation does not reach something, it is proved
//! that no inputs do.

mod explanation;
mod flood;
mod proof;

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use self::explanation::Explanation;
use self::flood::Flood;
pub use self::proof::{prove_unwinnable, visit_key_orders};
use super::model::{Action, ActionEffect, CellFlags, GameModel, MapIndex, MapModel};
use crate::Name;
use crate::engine::{CELL, DT, Destination, Entity, Neighbor, Passage, State, cell_rect, cells_under};
use crate::geometry::{DVec2, IRect, IVec2, Rect, dvec2};
use crate::playthrough::Playthrough;

/// The distance that a drift of 1 px/s moves an entity before it has decayed, rounded up.
const DRIFT_DISTANCE: f64 = 7.0 * DT;

/// Which actions take effect. Only the last two over-approximate the game.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Mode {
    /// Only those that move the player.
    Movement,
    /// Also those of switches.
    Signals,
    /// All, and a key opens any number of locks.
    ReusableKeys,
    /// All, but a lock opens by itself only if there are keys for every lock of its kind.
    CountedKeys,
}

/// An object, by the index of its map and its index in that map.
pub type ObjectRef = (MapIndex, usize);

/// The relaxation within a map that the player has entered.
#[derive(Clone)]
struct MapProgress<'a> {
    flood: Flood<'a>,
    /// For each action, whether the player can be where it happens.
    is_touched: Vec<bool>,
    /// The indices of the actions that have not happened.
    pending_actions: Vec<usize>,
    /// For each object, whether it is a closed barrier.
    is_closed: Vec<bool>,
    /// For each object, whether it may act without being touched.
    is_signalled: Vec<bool>,
}

#[derive(Clone)]
pub struct Relaxation<'a> {
    game: &'a GameModel,
    playthrough: &'a Playthrough,
    mode: Mode,
    /// Whether doors, edges and respawns lead to other maps.
    leaves_map: bool,
    /// The state of each visited map.
    states: Rc<FxHashMap<MapIndex, &'a State>>,
    maps: IndexMap<MapIndex, MapProgress<'a>, FxBuildHasher>,
    /// The number of each item that was held or given.
    obtained_counts: FxHashMap<Name, i64>,
    spent_counts: FxHashMap<Name, i64>,
    written_variables: FxHashSet<Name>,
    /// The objects whose requirements are ignored.
    forced_objects: FxHashSet<ObjectRef>,
    /// An object that the player does not use.
    avoided_object: Option<ObjectRef>,
    respawn_points: Vec<(MapIndex, DVec2)>,
    has_changed: bool,
    /// The pairs of maps that the player can go between, in that direction.
    pub links: FxHashSet<(MapIndex, MapIndex)>,
    /// Whether something that is known to kill the player is within reach.
    pub can_die: bool,
    pub reaches_win: bool,
    /// Whether the player may meet something whose effects are unknown, so that nothing is proved.
    pub reaches_unknown: bool,
}

impl<'a> Relaxation<'a> {
    /// Runs the relaxation from `playthrough`, whose current map must be in `game`.
    pub fn new(game: &'a GameModel, playthrough: &'a Playthrough, mode: Mode, leaves_map: bool) -> Self {
        Self::with_avoided_object(game, playthrough, mode, leaves_map, None)
    }

    /// As [`Self::new`], but only for the runs in which `avoided_object` neither acts nor opens.
    pub fn with_avoided_object(
        game: &'a GameModel,
        playthrough: &'a Playthrough,
        mode: Mode,
        leaves_map: bool,
        avoided_object: Option<ObjectRef>,
    ) -> Self {
        let map_index = game.find_map(&playthrough.stage().path).expect("the current map has been loaded");
        let mut states = FxHashMap::from_iter([(map_index, playthrough.state())]);
        if leaves_map {
            states.extend(
                playthrough.iter_maps().filter_map(|(stage, state)| Some((game.find_map(&stage.path)?, state))),
            );
        }
        let items = playthrough.state().belongings.items.iter();
        let (maps, spent_counts, written_variables, forced_objects, respawn_points, links) = Default::default();
        let mut relaxation = Self {
            game,
            playthrough,
            mode,
            leaves_map,
            states: Rc::new(states),
            maps,
            obtained_counts: items.map(|(item, count)| (item.clone(), i64::from(*count))).collect(),
            spent_counts,
            written_variables,
            forced_objects,
            avoided_object,
            respawn_points,
            has_changed: true,
            links,
            can_die: false,
            reaches_win: false,
            reaches_unknown: false,
        };
        relaxation.add_start(map_index);
        relaxation.run_to_fixpoint();
        relaxation
    }

    fn add_start(&mut self, map_index: MapIndex) {
        let (game, playthrough) = (self.game, self.playthrough);
        let map = &game.maps[map_index];
        if let Some((path, feet)) = playthrough.find_checkpoint() {
            self.respawn_points.extend(game.find_map(&path).map(|index| (index, feet)));
        } else if map.movement.always_respawns {
            let entry_state = State::new(playthrough.level(), playthrough.start());
            self.respawn_points.extend(entry_state.player().map(|player| (map_index, player.feet())));
        }
        let Some(player) = playthrough.state().player() else { return };
        self.can_die = !player.is_alive();
        self.put_body(map_index, player.feet(), player.size);
        let momentum_rise = map.movement.compute_rise((-player.velocity.y).max(0.0), 0.0);
        let support_y = player.feet().y - momentum_rise + player.drift.y.min(0.0) * DRIFT_DISTANCE;
        self.enter_map(map_index).flood.add_support(support_y);
    }

    fn get_state(&self, map_index: MapIndex) -> &'a State {
        self.states.get(&map_index).copied().unwrap_or(&self.game.maps[map_index].initial_state)
    }

    fn get_variable(&self, name: &str) -> f64 {
        self.playthrough.state().belongings.variables.get(name)
    }

    fn create_map_progress(&self, map_index: MapIndex) -> MapProgress<'a> {
        let map = &*self.game.maps[map_index];
        let (level, state) = (&map.stage.level, self.get_state(map_index));
        let mut flood = Flood::new(map.get_grid(), &map.movement);
        let mut is_closed = Vec::new();
        for object in &map.objects {
            let is_closed_in = |state| object.is_closed(level, state, |name| self.get_variable(name));
            let cells = object
                .barrier_cells
                .filter(|_| is_closed_in(state) && (!object.resets || is_closed_in(&map.initial_state)));
            if let Some(cells) = cells {
                flood.set_barrier(cells, true);
            }
            is_closed.push(cells.is_some());
        }
        // A running timer flips a switch by itself, and so does a variable that it follows.
        let is_signalled = map.objects.iter().map(|object| {
            let is_on = || object.read_slot(level, state, "switch on").is_none_or(|value| value != 0.0);
            let follows_variable = !object.followed_variable.is_empty();
            object.is_mechanism && object.has_running_timer(level, state)
                || follows_variable
                    && (object.resets || is_on() != (self.get_variable(&object.followed_variable) != 0.0))
        });
        MapProgress {
            flood,
            is_touched: vec![false; map.actions.len()],
            pending_actions: (0..map.actions.len()).collect(),
            is_closed,
            is_signalled: is_signalled.collect(),
        }
    }

    fn enter_map(&mut self, map_index: MapIndex) -> &mut MapProgress<'a> {
        if !self.maps.contains_key(&map_index) {
            self.maps.insert(map_index, self.create_map_progress(map_index));
            self.has_changed = true;
        }
        &mut self.maps[&map_index]
    }

    /// Adds a position of the player, with the bottom centre of its box at `feet`.
    pub fn put_player(&mut self, map_index: MapIndex, feet: DVec2) {
        self.put_body(map_index, feet, self.game.maps[map_index].movement.max_size);
    }

    /// As [`Self::put_player`], for a player whose box is no larger than `size`.
    fn put_body(&mut self, map_index: MapIndex, feet: DVec2, size: DVec2) {
        let map = &*self.game.maps[map_index];
        let body = Entity::new(0, 0, feet, size).bounds().grown(-0.01);
        let is_free = map.stage.level.terrain.is_free(body, &self.get_state(map_index).broken);
        self.enter_map(map_index);
        // A solid does not stop an entity that already overlaps it.
        for (object_index, object) in map.objects.iter().enumerate() {
            if object.barrier_cells.is_some() && object.area.overlaps(body) {
                self.open_barrier((map_index, object_index));
            }
        }
        let flood = &mut self.enter_map(map_index).flood;
        if is_free {
            flood.add_seeds(cells_under(Rect::new(feet - dvec2(0.0, 0.01), DVec2::ZERO).grown(0.001)));
            flood.add_support(feet.y);
        } else {
            flood.remove_walls();
        }
        self.has_changed = true;
    }

    /// Lets the player enter the map `map_index` anywhere in `area`, at any speed.
    pub fn put_flying_player(&mut self, map_index: MapIndex, area: Rect) {
        let flood = &mut self.enter_map(map_index).flood;
        flood.add_seeds(cells_under(area));
        flood.add_rise(f64::INFINITY);
    }

    /// Lets the player be anywhere in the map `map_index`.
    pub fn remove_walls(&mut self, map_index: MapIndex) {
        self.enter_map(map_index).flood.remove_walls();
        self.run_to_fixpoint();
    }

    fn open_barrier(&mut self, (map_index, object_index): ObjectRef) {
        let cells = self.game.maps[map_index].objects[object_index].barrier_cells;
        let progress = self.enter_map(map_index);
        if let Some(cells) = cells.filter(|_| std::mem::take(&mut progress.is_closed[object_index])) {
            progress.flood.set_barrier(cells, false);
            self.has_changed = true;
        }
    }

    /// Spreads the floods and applies actions until nothing changes.
    pub fn run_to_fixpoint(&mut self) {
        self.has_changed = true;
        while std::mem::take(&mut self.has_changed) {
            let mut position = 0;
            while let Some((&map_index, _)) = self.maps.get_index(position) {
                self.advance_map(map_index);
                position += 1;
            }
            if self.may_die() && self.mode >= Mode::ReusableKeys {
                for (map_index, feet) in std::mem::take(&mut self.respawn_points) {
                    if self.leaves_map || self.maps.contains_key(&map_index) {
                        self.put_player(map_index, feet);
                    }
                }
            }
        }
    }

    fn advance_map(&mut self, map_index: MapIndex) {
        let map = &*self.game.maps[map_index];
        let progress = &mut self.maps[&map_index];
        if progress.flood.spread_cells() {
            for (action, is_touched) in map.actions.iter().zip(&mut progress.is_touched) {
                let is_lock = matches!(action.effect, ActionEffect::Unlock(_));
                *is_touched =
                    *is_touched || action.cells.is_none_or(|cells| progress.flood.reaches_cells(cells, is_lock));
            }
            self.can_die |= progress.flood.reached_flags.contains(CellFlags::DEADLY);
            self.has_changed = true;
            if self.leaves_map {
                for neighbor in map.stage.level.neighbors() {
                    self.cross_edge(map_index, neighbor);
                }
            }
        }
        for (object_index, object) in map.objects.iter().enumerate() {
            if object.gate.as_ref().is_some_and(|gate| self.written_variables.contains(&gate.variable)) {
                self.open_barrier((map_index, object_index));
            }
        }
        let mut pending_actions = std::mem::take(&mut self.maps[&map_index].pending_actions);
        pending_actions.retain(|&action_index| !self.try_action(map_index, action_index));
        self.maps[&map_index].pending_actions = pending_actions;
    }

    fn cross_edge(&mut self, map_index: MapIndex, neighbor: &Neighbor) {
        let map = &*self.game.maps[map_index];
        let Passage::Edge { scale, offset } = neighbor.destination.passage else { return };
        let flood = &self.maps[&map_index].flood;
        let cell_areas = flood.neighbor_cells.iter().map(|&cell| cell_rect(cell));
        let areas: Vec<_> = cell_areas.filter(|area| area.overlaps(neighbor.area)).collect();
        let (has_walls, support_y, rise) = (flood.has_walls(), flood.support_y, flood.rise);
        // Outside all maps the player may get to the parts of a neighbour that this map does not touch.
        let surroundings = map.stage.level.bounds.grown(CELL);
        let crosses_void = flood.reached_flags.contains(CellFlags::VOID) && self.may_cross_void(map, flood);
        if areas.is_empty() && has_walls && !crosses_void {
            return;
        }
        let Some(next_index) = self.follow_exit(map_index, &neighbor.destination) else { return };
        let next_map = &*self.game.maps[next_index];
        let next_flood = &mut self.enter_map(next_index).flood;
        let convert = |area: Rect| area.scaled(scale).translated(offset);
        let next_cells = next_map.stage.level.terrain.bounds();
        for area in areas {
            let cells = cells_under(convert(area).grown(-0.01)).intersection(next_cells);
            if !cells.is_empty() {
                next_flood.add_seeds(cells);
            }
        }
        if !has_walls {
            next_flood.remove_walls();
        } else if crosses_void {
            let IRect { min, max } = next_cells;
            let corners = [min, min.with_x(max.x - 1), max - 1, min.with_y(max.y - 1), min];
            let border = corners.array_windows().flat_map(|[first, second]| IRect::spanning(*first, *second).cells());
            for cell in border.filter(|&cell| !convert(surroundings).contains(cell_rect(cell).center())) {
                next_flood.add_seeds(IRect::spanning(cell, cell));
            }
        }
        // A respawn at the point of entry recharges the abilities in mid-air.
        let may_recharge = next_map.movement.always_respawns && next_map.movement.extra_rise > 0.0;
        if scale == DVec2::ONE && next_map.movement == map.movement && rise.is_finite() && !may_recharge {
            next_flood.add_support(support_y + offset.y);
        } else {
            next_flood.add_rise(f64::INFINITY);
        }
        self.has_changed = true;
    }

    /// Whether the player can be above or beside `map`, outside all maps.
    fn may_cross_void(&self, map: &MapModel, flood: &Flood) -> bool {
        map.get_grid().is_some_and(|grid| {
            let IRect { min, max } = grid.area;
            let corners = [min.with_y(max.y - 2), min, min.with_x(max.x - 1), (max - 1).with_y(max.y - 2)];
            let mut ring = corners.array_windows().flat_map(|[first, second]| IRect::spanning(*first, *second).cells());
            ring.any(|cell| {
                grid.get_flags(cell).contains(CellFlags::VOID)
                    && flood.reaches_cells(IRect::spanning(cell, cell), false)
            })
        })
    }

    /// Returns the map that `exit` leads to, unless it cannot be loaded.
    fn follow_exit(&mut self, map_index: MapIndex, exit: &Destination) -> Option<MapIndex> {
        let destination = self.game.get_destination(map_index, exit);
        self.reaches_unknown |= destination.is_none();
        let next_index = *destination?.as_ref().ok()?;
        self.links.insert((map_index, next_index));
        Some(next_index)
    }

    /// Returns the first item that `action` requires and that the player cannot have had.
    fn find_missing_item<'b>(&self, action: &'b Action) -> Option<&'b Name> {
        action.required_items.iter().find(|item| !self.obtained_counts.contains_key(*item))
    }

    fn meets_condition(&self, action: &Action) -> bool {
        let name = &action.condition;
        name.is_empty() || self.get_variable(name) != 0.0 || self.written_variables.contains(name)
    }

    fn count_available(&self, item: &str) -> i64 {
        let get_count = |counts: &FxHashMap<Name, i64>| counts.get(item).copied().unwrap_or(0);
        get_count(&self.obtained_counts) - get_count(&self.spent_counts)
    }

    /// Whether the player can be where the action happens, and it is not depleted.
    pub fn is_available(&self, map_index: MapIndex, action_index: usize) -> bool {
        let map = &self.game.maps[map_index];
        let action = &map.actions[action_index];
        let object = &map.objects[action.object_index];
        let may_reset = object.resets && (self.leaves_map || self.mode >= Mode::ReusableKeys);
        self.maps.get(&map_index).is_some_and(|progress| progress.is_touched[action_index])
            && (may_reset || !action.is_depleted(object, &map.stage.level, self.get_state(map_index)))
    }

    /// Whether the action is available, and the player has the items and variables for it.
    pub fn is_enabled(&self, map_index: MapIndex, action_index: usize) -> bool {
        let action = &self.game.maps[map_index].actions[action_index];
        let has_key = if let ActionEffect::Unlock(key) = &action.effect { self.count_available(key) > 0 } else { true };
        self.is_available(map_index, action_index)
            && has_key
            && self.find_missing_item(action).is_none()
            && self.meets_condition(action)
    }

    /// Applies the action if it can happen. Returns whether it needs no further attempts.
    fn try_action(&mut self, map_index: MapIndex, action_index: usize) -> bool {
        let map = &*self.game.maps[map_index];
        let action = &map.actions[action_index];
        let object = &map.objects[action.object_index];
        let object_ref = (map_index, action.object_index);
        let is_switch = matches!(action.effect, ActionEffect::Signal(_) | ActionEffect::SetVariable(_));
        if is_switch && self.avoided_object == Some(object_ref) {
            return true;
        }
        let is_signalled = self.maps[&map_index].is_signalled[action.object_index]
            || self.written_variables.contains(&object.followed_variable);
        let is_forced = self.forced_objects.contains(&object_ref) && self.is_available(map_index, action_index);
        if !(is_switch && is_signalled || is_forced || self.is_enabled(map_index, action_index)) {
            return false;
        }
        match &action.effect {
            ActionEffect::Win => self.reaches_win = true,
            ActionEffect::Exit(door) if self.leaves_map => match self.follow_exit(map_index, door) {
                Some(next_index) => match self.game.maps[next_index].find_arrival(door) {
                    Some(feet) => self.put_player(next_index, feet),
                    None => self.enter_map(next_index).flood.remove_walls(),
                },
                None => self.reaches_win |= is_forced,
            },
            ActionEffect::Teleport(feet) => self.put_player(map_index, *feet),
            ActionEffect::Checkpoint(feet) => self.respawn_points.push((map_index, *feet)),
            ActionEffect::Kill => self.can_die = true,
            ActionEffect::Support(y) => self.enter_map(map_index).flood.add_support(*y),
            ActionEffect::Buoyancy(y) => {
                let support_y = y - self.game.max_bounce;
                self.enter_map(map_index).flood.add_support(support_y);
            }
            ActionEffect::ExtraRise(rise) => self.enter_map(map_index).flood.add_rise(*rise),
            ActionEffect::Flight => self.enter_map(map_index).flood.add_rise(f64::INFINITY),
            ActionEffect::Unknown => {
                self.reaches_unknown = true;
                self.enter_map(map_index).flood.add_rise(f64::INFINITY);
            }
            ActionEffect::Signal(ids) if self.mode >= Mode::Signals => {
                for object_index in ids.iter().filter_map(|&id| map.find_object_index(id)) {
                    if self.avoided_object == Some((map_index, object_index)) {
                        continue;
                    }
                    self.open_barrier((map_index, object_index));
                    self.enter_map(map_index).is_signalled[object_index] = true;
                }
            }
            ActionEffect::SetVariable(name) if self.mode >= Mode::Signals => self.write_variable(name),
            ActionEffect::Give { item, count } if self.mode >= Mode::ReusableKeys => self.give_item(item, *count),
            ActionEffect::Unlock(key) if self.mode >= Mode::ReusableKeys => {
                let spent_count = self.spent_counts.get(key).copied().unwrap_or(0);
                let has_spare_keys = self.count_available(key) >= self.game.get_locks(key).len() as i64 - spent_count;
                if self.mode == Mode::CountedKeys && !has_spare_keys && !is_forced {
                    return !self.maps[&map_index].is_closed[action.object_index];
                }
                self.open_barrier(object_ref);
            }
            _ => return true,
        }
        self.has_changed = true;
        true
    }

    pub fn give_item(&mut self, item: &Name, count: i64) {
        *self.obtained_counts.entry(item.clone()).or_default() += count;
    }

    pub fn write_variable(&mut self, name: &Name) {
        self.written_variables.insert(name.clone());
    }

    /// Whether the player may die, of a known or an unknown cause.
    pub fn may_die(&self) -> bool {
        self.can_die || self.reaches_unknown
    }

    /// Iterates over the maps that the player can enter.
    pub fn iter_maps(&self) -> impl Iterator<Item = MapIndex> {
        self.maps.keys().copied()
    }

    pub fn reaches_map(&self, map_index: MapIndex) -> bool {
        self.maps.contains_key(&map_index)
    }

    /// Returns the last cell, in row order, that the player's feet can be in. It identifies a pit.
    pub fn find_lowest_cell(&self, map_index: MapIndex) -> Option<IVec2> {
        let flood = &self.maps.get(&map_index)?.flood;
        let cells = self.game.maps[map_index].get_grid()?.area.cells();
        cells.filter(|&cell| flood.reaches_cells(IRect::spanning(cell, cell), false)).last()
    }

    /// Whether the player's feet can be in `area` of the map `map_index`.
    pub fn reaches_area(&self, map_index: MapIndex, area: Rect) -> bool {
        self.maps.get(&map_index).is_some_and(|progress| progress.flood.reaches_cells(cells_under(area), false))
    }
}
