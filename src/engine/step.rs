//! One tick of the game.

use super::entry::RESPAWN_INVULNERABILITY_SECONDS;
use super::motion::{Obstacle, Surroundings};
use super::spatial_hash::{SQUARE, SpatialHash};
use super::{
    Actor, Blocking, CELL, Camera, Collider, DT, Direction, Effect, Entity, Event, Hit, Input, Level, Outcome, Spawn,
    State, Tick, Zone, ZoneTrait,
};
use crate::geometry::{DVec2, Rect};

/// The speed limit on each axis, in px/s.
const MAX_SPEED: f64 = 1e6;
/// The factor by which `Entity::drift` decays in each tick.
const DRIFT_DECAY: f64 = 0.85;
const X_AXIS: usize = 0;
const Y_AXIS: usize = 1;

/// Plays one tick and returns its events. Once `state` has an outcome, nothing changes.
///
/// In id order each entity's traits update, it moves along x and then y, and gravity applies; entities that block go
/// first, so that they push others and their riders move with them. Then entities collide, effects apply, zones act
/// and the camera moves.
pub fn step(level: &Level, state: &mut State, input: Input) -> Vec<Event> {
    if state.outcome.is_some() {
        return Vec::new();
    }
    state.tick += 1;
    state.camera.previous = state.camera.center;
    state.message.take_if(|(_, last_tick)| *last_tick < state.tick);
    let player = state.player().filter(|player| player.is_alive()).copied();
    let mut tick = Tick {
        level,
        input,
        player,
        state,
        effects: Vec::new(),
        events: Vec::new(),
        enemies_expected: false,
        entity_index: Default::default(),
        pushes: Default::default(),
        operation_count: 0,
    };
    tick.move_actors();
    tick.resolve_contacts();
    tick.apply_effects();
    tick.run_zones();
    tick.apply_effects();
    let Tick { state, events, enemies_expected, .. } = tick;

    if let Some(index) = state.index_of(state.player_id).filter(|&index| state.actors[index].entity.is_alive()) {
        let player = &state.actors[index].entity;
        state.camera.follow(level, player, &state.belongings);
        if let Some(neighbor) = state.find_entered_neighbor(level, player) {
            state.outcome.get_or_insert_with(|| Outcome::Left(neighbor.destination.clone()));
        }
    }
    if level.world.win_when_clear && state.defeated > 0 && !enemies_expected && !state.entities().any(Entity::is_enemy)
    {
        state.outcome.get_or_insert(Outcome::Won);
    }
    state.last_input = input;
    events
}

impl Tick<'_> {
    /// Returns the area in which entities are awake, or `None` if all are.
    pub(super) fn get_awake_area(&self) -> Option<Rect> {
        let distance = self.level.world.wake_distance;
        (distance > 0.0).then(|| self.state.camera.view(self.level).grown(distance * CELL))
    }

    fn move_actors(&mut self) {
        let predict_area =
            |entity: &Entity| entity.bounds().grown(CELL / 2.0 + entity.velocity.abs().max_element() * DT);
        let blocking = (0..).zip(self.state.entities()).filter(|(_, entity)| entity.blocking != Blocking::None);
        let predicted_areas: Vec<_> = blocking.map(|(index, entity)| (index, predict_area(entity))).collect();
        let mut blockers = SpatialHash::new(SQUARE, predicted_areas.iter().copied());
        let awake_area = self.get_awake_area();
        for &(index, predicted_area) in &predicted_areas {
            self.move_actor(index as usize, awake_area, &blockers);
            let bounds = self.state.actors[index as usize].entity.bounds();
            if predicted_area.union(bounds) != predicted_area {
                blockers.insert(index, bounds);
            }
            for pushed_index in self.pushes.moved_blockers.drain(..) {
                blockers.insert(pushed_index, self.state.actors[pushed_index as usize].entity.bounds());
            }
        }
        let mut moved_indices = predicted_areas.iter().map(|(index, _)| *index as usize).peekable();
        for index in (0..self.state.actors.len()).filter(|index| moved_indices.next_if_eq(index).is_none()) {
            self.move_actor(index, awake_area, &blockers);
        }
    }

    #[inline]
    fn move_actor(&mut self, index: usize, awake_area: Option<Rect>, blockers: &SpatialHash) {
        let entity = &mut self.state.actors[index].entity;
        if self.pushes.early_targets.is_empty() || !self.pushes.early_targets.contains(&(index as u32)) {
            entity.previous = entity.position;
        }
        if awake_area.is_none_or(|area| area.overlaps(entity.bounds()) || entity.id == self.state.player_id) {
            self.with_actor(index, |actor, tick| tick.advance_actor(actor, blockers));
        }
    }

    #[inline]
    fn advance_actor(&mut self, actor: &mut Actor, blockers: &SpatialHash) {
        let level = self.level;
        let traits = &level.archetype(&actor.entity).traits;
        let Actor { entity, memory } = actor;
        match &mut entity.dying {
            None => {
                let pose = std::mem::replace(&mut entity.pose, "idle");
                traits.run(memory, |behavior, memory| behavior.update(entity, memory, self));
                // The pointer comparison avoids a string comparison for nearly every entity.
                if !std::ptr::eq(entity.pose, pose) && entity.pose != pose {
                    entity.pose_ticks = 0;
                }
            }
            Some(seconds) if *seconds > 0.0 => *seconds -= DT as f32,
            Some(_) => return self.remove_or_respawn(actor),
        }
        if entity.riding != 0 {
            self.follow_carrier(entity, blockers);
        }
        let mut obstruct = |entity: &mut Entity, tick: &mut Self, side, obstacle: Obstacle| {
            if entity.is_alive() {
                traits.run(memory, |behavior, memory| behavior.obstruct(entity, memory, side, tick));
            }
            if obstacle != 0 {
                tick.defer(Effect::Bump { target: obstacle, by: entity.id, side });
            }
        };
        let to_distance = |velocity: f64, drift: f64| (velocity + drift).clamp(-MAX_SPEED, MAX_SPEED) * DT;
        let distance_x = to_distance(entity.velocity.x, entity.drift.x);
        if let Some(obstacle) = self.move_and_push(entity, X_AXIS, distance_x, blockers, 0) {
            entity.velocity.x = 0.0;
            obstruct(entity, self, if distance_x > 0.0 { Direction::Right } else { Direction::Left }, obstacle);
        }
        let distance_y = to_distance(entity.velocity.y, entity.drift.y);
        entity.on_ground = entity.climbing;
        entity.riding = 0;
        if let Some(obstacle) = self.move_and_push(entity, Y_AXIS, distance_y, blockers, 0) {
            entity.velocity.y = 0.0;
            if distance_y > 0.0 && level.world.gravity != 0.0 {
                entity.on_ground = true;
                entity.riding = obstacle;
            }
            obstruct(entity, self, if distance_y > 0.0 { Direction::Down } else { Direction::Up }, obstacle);
        }
        if entity.falls && !entity.climbing {
            entity.velocity.y += level.world.gravity * DT;
        }
        if entity.drift != DVec2::ZERO {
            entity.drift = if entity.drift.length_squared() < 1.0 { DVec2::ZERO } else { entity.drift * DRIFT_DECAY };
        }
        entity.lifetime += DT;
        entity.pose_ticks = entity.pose_ticks.saturating_add(1);
        if entity.position.y > level.bounds.max.y && entity.is_alive() && !self.is_entering_neighbor(entity) {
            self.destroy_entity(entity);
        }
    }

    fn is_entering_neighbor(&self, entity: &Entity) -> bool {
        entity.id == self.state.player_id && self.level.find_neighbor(entity.center()).is_some()
    }

    /// Moves `entity` by `distance` along `axis`, and returns what stopped it. The entity `ignored` is no obstacle.
    #[inline(always)]
    fn move_and_push(
        &mut self,
        entity: &mut Entity,
        axis: usize,
        distance: f64,
        blockers: &SpatialHash,
        ignored: u32,
    ) -> Option<Obstacle> {
        let start_position = entity.position;
        let surroundings = Surroundings { level: self.level, state: self.state, blockers, ignored };
        let obstacle = surroundings.move_along(entity, axis, distance);
        if entity.blocking != Blocking::Solid {
            return obstacle;
        }
        self.push_entities(entity, start_position, axis, blockers).or(obstacle)
    }

    /// Moves `rider` as far as the entity under it has moved in this tick.
    fn follow_carrier(&mut self, rider: &mut Entity, blockers: &SpatialHash) {
        let Some(&carrier) = self.state.entity(rider.riding).filter(|carrier| carrier.blocking != Blocking::None)
        else {
            return;
        };
        let mut offset = carrier.position - carrier.previous;
        if carrier.blocking == Blocking::Solid && offset.y < 0.0 {
            // A rising solid has already pushed its rider up, unless it moved out from under it.
            offset.y = (carrier.position.y - rider.bounds().max.y).clamp(offset.y, 0.0);
        }
        let start_position = rider.position;
        self.move_and_push(rider, X_AXIS, offset.x, blockers, carrier.id);
        self.move_and_push(rider, Y_AXIS, offset.y, blockers, carrier.id);
        // If a wall or a ceiling holds the rider back, it stays behind instead of ending up inside the carrier.
        if carrier.blocking == Blocking::Solid && Collider::block(carrier.bounds()).overlaps(rider.bounds()) {
            rider.position = start_position;
        }
    }

    /// Removes a dead entity, or respawns it if it is the player.
    fn remove_or_respawn(&mut self, actor: &mut Actor) {
        let Some(spawn) = self.state.player_spawn.filter(|spawn| spawn.id == actor.entity.id) else {
            return self.defer(Effect::Remove(actor.entity.id));
        };
        if let (None, Some(destination)) = (self.state.checkpoint, &self.state.remote_checkpoint) {
            self.state.outcome.get_or_insert(Outcome::Left(destination.clone()));
            return self.emit("respawn", &actor.entity);
        }
        *actor = self.level.actor(Spawn { feet: self.state.checkpoint.unwrap_or(spawn.feet), ..spawn });
        actor.entity.safe_until = RESPAWN_INVULNERABILITY_SECONDS;
        self.state.move_out_of_walls(self.level, &mut actor.entity);
        self.state.disarm_doors(self.level, &actor.entity);
        self.state.camera = Camera::cut(self.level, Some(&actor.entity), &self.state.belongings, None);
        self.emit("respawn", &actor.entity);
    }

    pub(super) fn run_zone(&mut self, zone: &Zone, mut hook: impl FnMut(&dyn ZoneTrait, &mut [f64], &mut Self)) {
        let mut memory = std::mem::take(&mut self.state.zone_memory);
        zone.traits.run(&mut memory, |behavior, memory| hook(behavior, memory, self));
        self.state.zone_memory = memory;
    }

    fn run_zones(&mut self) {
        let level = self.level;
        self.entity_index.take();
        for zone in level.updating_zones.iter().map(|&index| &level.zones()[index as usize]) {
            self.run_zone(zone, |behavior, memory, tick| behavior.update(zone, memory, tick));
        }
        let player_index = self.state.index_of(self.state.player_id);
        let affected_indices = if level.has_zone_for_all {
            0..self.state.actors.len()
        } else {
            player_index.map_or(0..0, |index| index..index + 1)
        };
        for index in affected_indices {
            let entity = &self.state.actors[index].entity;
            let is_player = Some(index) == player_index;
            if !entity.is_alive() || !(is_player || entity.falls) {
                continue;
            }
            let zones = level.zones_holding(entity);
            for &zone in zones.iter().filter(|zone| is_player || zone.affects_all) {
                let mut entity = self.state.actors[index].entity;
                let is_entering = is_player && !self.state.inside.contains(&zone.id);
                self.run_zone(zone, |behavior, memory, tick| {
                    if is_entering {
                        behavior.enter(zone, memory, &mut entity, tick);
                    }
                    if is_player || behavior.affects_all() {
                        behavior.inside(zone, memory, &mut entity, tick);
                    }
                });
                self.state.actors[index].entity = entity;
            }
            if is_player {
                self.state.inside.clear();
                self.state.inside.extend(zones.iter().map(|zone| zone.id));
                if level.terrain.is_hazardous(self.state.actors[index].entity.bounds()) {
                    self.defer(Effect::Hurt { target: self.state.player_id, hit: Hit::INSTANT_KILL });
                }
            }
        }
    }
}
