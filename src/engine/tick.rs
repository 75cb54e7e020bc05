//! What a trait may see and ask for while it runs.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::hash::{SPLITMIX_INCREMENT, mix_bits};
use super::push::Pushes;
use super::spatial_hash::{SQUARE, SpatialHash};
use super::{
    Actor, Belongings, BrokenCells, Button, CELL, Effect, Entity, Event, Hit, Input, Level, State, Symbol, TICK_RATE,
    Zone,
};
use crate::geometry::{DVec2, IVec2, Rect};

/// The game as a trait sees it. Changes to anything but its own entity are asked for with [`Tick::defer`].
pub struct Tick<'a> {
    /// The level being played.
    pub level: &'a Level,
    /// What the player does in this tick.
    pub input: Input,
    /// The player as it was when the tick began, if it is alive.
    pub player: Option<Entity>,
    pub(super) state: &'a mut State,
    pub(super) effects: Vec<Effect>,
    pub(super) events: Vec<Event>,
    pub(super) enemies_expected: bool,
    pub(super) pushes: Pushes,
    /// The operations that scripts and rules have run in this tick.
    pub(super) operation_count: u64,
    pub(super) entity_index: OnceCell<Box<EntityIndex>>,
}

/// An index of the living entities, so that zones need not each scan all of them.
pub(super) struct EntityIndex {
    counts_by_spawner: FxHashMap<u32, usize>,
    /// The points that enemies guard.
    guard_points: SpatialHash,
}

impl Tick<'_> {
    /// The number of this tick, from 1.
    pub fn number(&self) -> u32 {
        self.state.tick
    }

    /// Whether the button went down in this tick.
    pub fn pressed(&self, button: Button) -> bool {
        self.input.holds(button) && !self.state.last_input.holds(button)
    }

    /// Whether the button went up in this tick.
    pub fn released(&self, button: Button) -> bool {
        !self.input.holds(button) && self.state.last_input.holds(button)
    }

    /// The cell that was clicked in this tick.
    pub fn clicked(&self) -> Option<IVec2> {
        self.input.goto.filter(|_| self.input.goto != self.state.last_input.goto)
    }

    /// Uses up one of an item at once, so that two locks cannot share a key. Returns whether there was one.
    pub fn take_item(&mut self, item: &str) -> bool {
        let held = self.state.belongings.count(item) > 0;
        if held {
            self.state.belongings.add(item, -1);
        }
        held
    }

    /// Keeps the level from counting as cleared in this tick, because more enemies are to come.
    pub fn expect_enemies(&mut self) {
        self.enemies_expected = true;
    }

    /// The player's score and items.
    pub fn belongings(&self) -> &Belongings {
        &self.state.belongings
    }

    /// Returns the game variable `name`, which is 0 until it is set.
    pub fn get_variable(&self, name: &str) -> f64 {
        self.state.belongings.variables.get(name)
    }

    /// Sets the game variable `name` at once. Variables last across maps and deaths.
    pub fn set_variable(&mut self, name: &str, value: f64) {
        self.state.belongings.variables.set(name, value);
    }

    /// The breakable cells that are gone.
    pub fn broken(&self) -> &BrokenCells {
        &self.state.broken
    }

    /// Whether a checkpoint has been reached, on any map.
    pub fn has_checkpoint(&self) -> bool {
        self.state.checkpoint.is_some() || self.state.remote_checkpoint.is_some()
    }

    /// The living entities. Looking through all of them each tick makes a level slow.
    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.state.entities().filter(|entity| entity.is_alive())
    }

    /// Returns the living entity with this id.
    pub fn find_entity(&self, id: u32) -> Option<&Entity> {
        self.state.entity(id).filter(|entity| entity.is_alive())
    }

    /// Returns the index, which is built on first use, and again after the entities have moved.
    fn get_entity_index(&self) -> &EntityIndex {
        self.entity_index.get_or_init(|| {
            let mut counts_by_spawner = FxHashMap::default();
            for entity in self.entities() {
                *counts_by_spawner.entry(entity.spawner_id).or_default() += 1;
            }
            let guard_points = self.entities().flat_map(|entity| self.level.get_guard_points(entity));
            Box::new(EntityIndex {
                counts_by_spawner,
                guard_points: SpatialHash::new(SQUARE, guard_points.map(|guard_point| (0, guard_point))),
            })
        })
    }

    /// How many living entities were made by the entity or zone with this id.
    pub fn count_spawned_by(&self, spawner_id: u32) -> usize {
        self.get_entity_index().counts_by_spawner.get(&spawner_id).copied().unwrap_or(0)
    }

    /// Whether a living enemy is inside the zone, or began inside and has strayed.
    pub fn is_guarded(&self, zone: &Zone) -> bool {
        let mut guarded = false;
        self.get_entity_index().guard_points.visit(zone.area, |_| guarded = true);
        guarded
    }

    /// The player, if its box is within `reach` px of `area`.
    pub fn player_near(&self, area: Rect, reach: f64) -> Option<Entity> {
        self.player.filter(|player| player.bounds().overlaps(area.grown(reach)))
    }

    /// Whether a box is on the map or a neighbour, and clear of solid terrain.
    pub fn is_free(&self, area: Rect) -> bool {
        self.level.is_free_at_edges(area) && self.level.terrain.is_free(area, &self.state.broken)
    }

    /// Whether no solid terrain lies between two points.
    pub fn sees(&self, from: DVec2, to: DVec2) -> bool {
        let steps = (from.distance(to) / (CELL / 4.0)) as u32 + 1;
        (1..steps).all(|step| {
            self.is_free(Rect::new(from.lerp(to, f64::from(step) / f64::from(steps)), DVec2::ZERO).grown(2.0))
        })
    }

    /// A number from 0 up to but not including 1. The seed is in the state, so a replay draws the same ones.
    pub fn random(&mut self) -> f64 {
        self.state.seed = self.state.seed.wrapping_add(SPLITMIX_INCREMENT);
        (mix_bits(self.state.seed) >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// A point of `area`, drawn by chance.
    pub fn random_point(&mut self, area: Rect) -> DVec2 {
        area.min + area.size() * DVec2::new(self.random(), self.random())
    }

    /// Asks for an effect, which applies once all entities have moved and met.
    pub fn defer(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    /// Asks for `target` to take a hit.
    pub fn hurt(&mut self, target: &Entity, hit: Hit) {
        self.defer(Effect::Hurt { target: target.id, hit });
    }

    /// Shows a line of text for some seconds.
    pub fn say(&mut self, text: &str, seconds: f64) {
        let until = self.state.tick.saturating_add((seconds * f64::from(TICK_RATE)) as u32);
        self.state.message = (!text.is_empty()).then(|| (text.into(), until));
    }

    /// Tells the game that something happened to `entity`, say for a sound.
    pub fn emit(&mut self, name: Symbol, entity: &Entity) {
        self.events.push(Event { name, entity: entity.id, at: entity.center() });
    }

    /// Whether an earlier trait of `entity` has emitted the event `name` during the current round of hooks.
    pub fn has_emitted(&self, name: &str, entity: &Entity) -> bool {
        self.events.iter().rev().take_while(|event| event.entity == entity.id).any(|event| event.name == name)
    }

    /// Runs `hook` for each trait of the actor at `index`, on a copy that is then put back.
    #[inline]
    pub(super) fn run(
        &mut self,
        index: usize,
        mut hook: impl FnMut(&dyn super::Trait, &mut Entity, &mut [f64], &mut Self),
    ) {
        self.with_actor(index, |actor, tick| {
            let traits = &tick.level.archetype(&actor.entity).traits;
            traits.run(&mut actor.memory, |behavior, memory| hook(behavior, &mut actor.entity, memory, tick));
        });
    }

    /// Lends out an actor. Meanwhile the others see its entity as it was.
    #[inline]
    pub(super) fn with_actor(&mut self, index: usize, work: impl FnOnce(&mut Actor, &mut Self)) {
        let stored = &mut self.state.actors[index];
        let mut actor = Actor { entity: stored.entity, memory: std::mem::take(&mut stored.memory) };
        work(&mut actor, self);
        let stored = &mut self.state.actors[index];
        stored.entity = actor.entity;
        stored.memory = actor.memory;
    }
}
