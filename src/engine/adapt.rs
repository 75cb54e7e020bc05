//! Carrying a running game over into an edited level.

use rustc_hash::FxHashMap;

use super::{Actor, Entity, Level, Spawn, State};
use crate::geometry::{DVec2, dvec2};

/// Finds spawns by id, for ids that are asked for in rising order.
fn finder(level: &Level) -> impl FnMut(u32) -> Option<Spawn> {
    let mut rest = level.spawns.iter().copied().peekable();
    move |id| {
        while rest.next_if(|spawn| spawn.id < id).is_some() {}
        rest.next_if(|spawn| spawn.id == id)
    }
}

/// The objects that do not begin as they did: of the same kind, in the same place, and following the same line.
fn touched_spawns(old: &Level, new: &Level) -> Vec<Spawn> {
    let mut earlier = finder(old);
    let is_touched = |now: &Spawn| {
        let Some(then) = earlier(now.id) else { return true };
        let (before, after) = (&old.archetypes[then.archetype as usize], &new.archetypes[now.archetype as usize]);
        let same_route = before.follows.and_then(|link| old.route(now.id, link))
            == after.follows.and_then(|link| new.route(now.id, link));
        !(then.feet == now.feet && before.kind == after.kind && same_route)
    };
    new.spawns.iter().copied().filter(is_touched).collect()
}

/// Whether entities of two archetypes begin alike, so that one can go on as the other.
fn begin_alike(old: &Level, before: u32, new: &Level, after: u32) -> bool {
    let first = |level: &Level, archetype| level.actor(Spawn { id: 0, archetype, feet: DVec2::ZERO });
    let (then, now) = (first(old, before), first(new, after));
    then.memory.len() == now.memory.len() && Entity { archetype: after, ..then.entity } == now.entity
}

/// An actor with the numbers of `archetype`. What its traits now set up differently is taken over; the rest goes on.
fn refitted(actor: &Actor, old: &Level, new: &Level, archetype: u32) -> Actor {
    let entity = actor.entity;
    let spawn = Spawn { id: entity.id, archetype: entity.archetype, feet: entity.feet() };
    let (then, fresh) = (old.actor(spawn).entity, new.actor(Spawn { archetype, ..spawn }));
    if fresh.memory.len() != actor.memory.len() || fresh.entity.tags != then.tags {
        return if entity.is_alive() { fresh } else { Actor { entity: Entity { archetype, ..entity }, ..fresh } };
    }
    fn edited<T: PartialEq>(then: T, now: T, current: T) -> T {
        if then == now { current } else { now }
    }
    let now = fresh.entity;
    let shift = (entity.size - now.size) * dvec2(0.5, 1.0);
    let mut entity = Entity {
        archetype,
        size: now.size,
        position: entity.position + shift,
        previous: entity.previous + shift,
        ..entity
    };
    if entity.is_alive() {
        entity.health = edited(then.health, now.health, entity.health);
        entity.facing = edited(then.facing, now.facing, entity.facing);
        entity.falls = edited(then.falls, now.falls, entity.falls);
        entity.blocking = edited(then.blocking, now.blocking, entity.blocking);
        entity.stopped_by = edited(then.stopped_by, now.stopped_by, entity.stopped_by);
    }
    Actor { entity, memory: actor.memory.clone() }
}

impl State {
    /// This game carried over into an edited level. Entities go on as they were, except those whose objects were
    /// added, moved, deleted or given another kind or path.
    pub fn adapted(&self, old: &Level, new: &Level) -> Self {
        let (mut like_archetypes, mut alike) = (FxHashMap::default(), FxHashMap::default());
        let (touched, mut spawn_of) = (touched_spawns(old, new), finder(new));
        let moved = |id| touched.binary_search_by_key(&id, |spawn| spawn.id).ok().map(|index| touched[index]);
        let mut state = self.clone();
        state.zone_memory = vec![0.0; new.zone_memory];
        state.actors.retain_mut(|actor| {
            let (Entity { id, archetype: before, .. }, area) = (actor.entity, actor.entity.bounds());
            let after = match spawn_of(id) {
                Some(spawn) => (id == self.player_id || moved(id).is_none()).then_some(spawn.archetype),
                None if id < Entity::FIRST_SPAWNED_ID && id != self.player_id => None,
                None => *like_archetypes.entry(before).or_insert_with(|| like_archetype(old, new, before)),
            };
            let Some(after) = after else { return false };
            if *alike.entry((before, after)).or_insert_with(|| begin_alike(old, before, new, after)) {
                actor.entity.archetype = after;
            } else {
                *actor = refitted(actor, old, new, after);
            }
            // Only what the edit has walled in is moved.
            if !new.terrain.is_free(actor.entity.bounds(), &self.broken) && old.terrain.is_free(area, &self.broken) {
                self.move_out_of_walls(new, &mut actor.entity);
            }
            true
        });
        state.actors.extend(touched.iter().filter(|spawn| spawn.id != self.player_id).map(|&spawn| new.actor(spawn)));
        state.actors.sort_by_key(|actor| actor.entity.id);
        let player = self.player_spawn.zip(state.player());
        state.player_spawn =
            player.map(|(spawn, player)| moved(spawn.id).unwrap_or(Spawn { archetype: player.archetype, ..spawn }));
        for zone in new.zones() {
            let before = old.zone(zone.id).map(|before| before.traits.memory());
            if let Some(before) = before.filter(|before| before.len() == zone.traits.memory().len()) {
                state.zone_memory[zone.traits.memory()].copy_from_slice(&self.zone_memory[before]);
            }
        }
        state
    }
}

/// For an entity that has no object: the same variant of its kind, by their order, or else the kind itself.
fn like_archetype(old: &Level, new: &Level, archetype: u32) -> Option<u32> {
    let kind = &old.archetypes[archetype as usize].kind;
    let variant = old.archetypes[..archetype as usize].iter().filter(|other| other.kind == *kind).count();
    let of_kind = || (0..).zip(&new.archetypes).filter(|(_, other)| other.kind == *kind).map(|(index, _)| index);
    of_kind().nth(variant).or_else(|| of_kind().next())
}
