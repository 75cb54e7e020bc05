//! Changes that traits ask for, applied once all entities have moved and met.

use std::sync::Arc;

use crate::Name;

use super::{
    Camera, Destination, Direction, Entity, KindRef, Link, Outcome, Spawn, Symbol, Tags, Team, Tick, cell_rect,
};
use crate::geometry::{DVec2, Rect, dvec2};

/// Effects may ask for further effects; a loop among them ends after this many rounds.
const MAX_ROUNDS: usize = 16;
/// Nothing more is spawned while a level has this many entities made during play.
const MAX_SPAWNED: usize = 20_000;

/// Something that happened in a tick, for sounds, particles and tools.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// Such as `jump`, `hurt`, `died`, `pickup` or `music`.
    pub name: Symbol,
    /// The id of the entity that it happened to.
    pub entity: u32,
    /// Where.
    pub at: DVec2,
}

impl Event {
    /// An entity left the ground by itself.
    pub const JUMP: &str = "jump";
    /// An entity took a hit and lives.
    pub const HURT: &str = "hurt";
    /// An entity was killed.
    pub const DIED: &str = "died";
}

/// What a hit comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A touch, a blow or a shot.
    Blow,
    /// Being landed on.
    Stomp,
    /// A hazard or a fall, against which nothing protects.
    InstantKill,
}

/// Damage on its way to an entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Health to take away. A trait sets it to 0 to ward the hit off.
    pub damage: f64,
    /// What it comes from.
    pub cause: Cause,
    /// Entities of this team are spared.
    pub team: Team,
    /// Where it comes from.
    pub from: DVec2,
}

impl Hit {
    /// A hit that kills whatever it meets.
    pub const INSTANT_KILL: Self =
        Self { damage: f64::MAX, cause: Cause::InstantKill, team: Team::None, from: DVec2::ZERO };

    /// A blow dealt by `attacker`.
    pub fn by(attacker: &Entity, damage: f64) -> Self {
        Self { damage, cause: Cause::Blow, team: attacker.team, from: attacker.center() }
    }

    /// Whether it can harm `target` at all.
    pub fn concerns(&self, target: &Entity) -> bool {
        target.tags.has(Tags::MORTAL) && target.is_alive() && (self.team == Team::None || self.team != target.team)
    }
}

/// A change to the game beyond a trait's own entity.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Effect {
    /// Makes an entity with its centre at a point. It joins the team of `spawner_id` if it has none of its own.
    Spawn { kind: KindRef, center: DVec2, facing: Option<Direction>, spawner_id: u32 },
    /// Takes an entity out of the game without a death. The player dies instead.
    Remove(u32),
    /// Deals a hit to an entity.
    Hurt { target: u32, hit: Hit },
    /// Deals a hit to everything in an area.
    Strike { area: Rect, hit: Hit },
    /// Gives an entity health, as far as its kind starts with.
    Heal { target: u32, points: f64 },
    /// Throws an entity upwards at a speed.
    Bounce { target: u32, speed: f64 },
    /// Sets an entity's [`Entity::drift`], in px/s.
    Drift { target: u32, velocity: DVec2 },
    /// Tells an entity that blocks that another ran into it.
    Bump { target: u32, by: u32, side: Direction },
    /// Signals an entity or zone; for any other object, all entities within its bounds.
    Signal(Link),
    /// Breaks the breakable cells in an area.
    Break(Rect),
    /// Adds points.
    Score(i32),
    /// Adds to the count of an item, or takes from it.
    Give { item: Name, count: i32 },
    /// Sets where the player's feet are put after a death.
    Checkpoint(DVec2),
    /// Changes the music.
    Music(Name),
    /// Sends the player elsewhere.
    Travel(Arc<Destination>),
    /// Ends the game, unless it has ended.
    End(Outcome),
}

impl Tick<'_> {
    pub(super) fn apply_effects(&mut self) {
        if self.effects.is_empty() {
            return;
        }
        let mut removed = Vec::new();
        for _ in 0..MAX_ROUNDS {
            for effect in std::mem::take(&mut self.effects) {
                self.apply(effect, &mut removed);
            }
        }
        self.effects.clear();
        if !removed.is_empty() {
            removed.sort_unstable();
            let gone = self.state.actors.extract_if(.., |actor| removed.binary_search(&actor.entity.id).is_ok());
            self.state.defeated += gone.filter(|actor| actor.entity.is_enemy()).count() as u32;
        }
    }

    fn living(&mut self, id: u32) -> Option<(usize, &mut Entity)> {
        let index = self.state.index_of(id)?;
        Some((index, &mut self.state.actors[index].entity)).filter(|(_, entity)| entity.is_alive())
    }

    /// Returns `None` where the effect's target is gone.
    fn apply(&mut self, effect: Effect, removed: &mut Vec<u32>) -> Option<()> {
        let level = self.level;
        match effect {
            Effect::Spawn { kind, center, facing, spawner_id } => self.spawn(kind.0?, center, facing, spawner_id)?,
            // Without its player a game could never end.
            Effect::Remove(id) if id == self.state.player_id => {
                self.strike(self.state.index_of(id)?, Hit::INSTANT_KILL)
            }
            Effect::Remove(id) => removed.push(id),
            Effect::Hurt { target, hit } => self.strike(self.state.index_of(target)?, hit),
            Effect::Strike { area, hit } => {
                for index in 0..self.state.actors.len() {
                    if self.state.actors[index].entity.bounds().overlaps(area) {
                        self.strike(index, hit);
                    }
                }
            }
            Effect::Heal { target, points } => {
                let (_, entity) = self.living(target)?;
                let full = level.prototype(entity.archetype).health;
                entity.health = (entity.health + points as f32).min(full);
            }
            Effect::Bounce { target, speed } => {
                let (_, entity) = self.living(target)?;
                entity.velocity.y = -speed;
                entity.on_ground = false;
                entity.riding = 0;
            }
            Effect::Drift { target, velocity } => self.living(target)?.1.drift = velocity,
            Effect::Bump { target, by, side } => {
                let (other, (index, _)) = (*self.state.entity(by)?, self.living(target)?);
                self.run(index, |behavior, me, memory, tick| behavior.bumped(me, memory, &other, side, tick));
            }
            Effect::Signal(link) => self.signal(link)?,
            Effect::Break(area) => level.terrain.visit_cells(area, |cell, content| {
                let corner = cell_rect(cell).min;
                let struck = content
                    .colliders
                    .iter()
                    .any(|collider| collider.breakable && collider.translated(corner).overlaps(area));
                if struck && self.state.broken.insert(cell) {
                    self.events.push(Event { name: "break", entity: 0, at: cell_rect(cell).center() });
                }
            }),
            Effect::Score(points) => {
                self.state.belongings.score = self.state.belongings.score.saturating_add(points.into())
            }
            Effect::Give { item, count } => self.state.belongings.add(&item, count),
            Effect::Checkpoint(feet) => self.state.checkpoint = Some(feet),
            Effect::Music(name) => {
                if std::mem::replace(&mut self.state.music, name.clone()) != name {
                    self.emit("music", &self.player?);
                }
            }
            Effect::Travel(destination) => self.travel(destination)?,
            Effect::End(outcome) => _ = self.state.outcome.get_or_insert(outcome),
        }
        Some(())
    }

    fn spawn(&mut self, archetype: u32, center: DVec2, facing: Option<Direction>, spawner_id: u32) -> Option<()> {
        let spawned = self.state.actors.len()
            - self.state.actors.partition_point(|actor| actor.entity.id < Entity::FIRST_SPAWNED_ID);
        let size = self.level.archetypes.get(archetype as usize).filter(|_| spawned < MAX_SPAWNED)?.size;
        let id = self.state.next_id;
        self.state.next_id = id.checked_add(1)?;
        let mut actor = self.level.actor(Spawn { id, archetype, feet: center + dvec2(0.0, size.y / 2.0) });
        let entity = &mut actor.entity;
        entity.spawner_id = spawner_id;
        entity.facing = facing.unwrap_or(entity.facing);
        if entity.team == Team::None {
            entity.team = self.state.entity(spawner_id).map_or(Team::None, |spawner_id| spawner_id.team);
        }
        if !entity.tags.has(Tags::PROJECTILE) {
            self.state.move_out_of_walls(self.level, entity);
        }
        self.state.actors.push(actor);
        Some(())
    }

    fn strike(&mut self, index: usize, mut hit: Hit) {
        let target = self.state.actors[index].entity;
        let is_safe = target.lifetime < f64::from(target.safe_until) && hit.cause != Cause::InstantKill;
        if !hit.concerns(&target) || is_safe {
            return;
        }
        self.run(index, |behavior, me, memory, tick| behavior.hit(me, memory, &mut hit, tick));
        if hit.damage <= 0.0 {
            return;
        }
        let entity = &mut self.state.actors[index].entity;
        entity.health = (f64::from(entity.health) - hit.damage).max(0.0) as f32;
        if entity.health > 0.0 {
            return self.emit(Event::HURT, &target);
        }
        entity.die(0.0);
        self.state.deaths += u32::from(target.id == self.state.player_id);
        self.emit(Event::DIED, &target);
        self.run(index, |behavior, me, memory, tick| behavior.died(me, memory, &hit, tick));
    }

    fn signal(&mut self, link: Link) -> Option<()> {
        if let Some(zone) = self.level.zone(link.0) {
            self.run_zone(zone, |behavior, memory, tick| behavior.signal(zone, memory, tick));
            return Some(());
        }
        for id in self.linked_entities(link) {
            let (index, _) = self.living(id)?;
            self.run(index, |behavior, me, memory, tick| behavior.signal(me, memory, tick));
        }
        Some(())
    }

    /// The living entity that a link points to; for an object that is no entity, all within its bounds.
    pub fn linked_entities(&self, link: Link) -> Vec<u32> {
        let is_entity = self.level.spawn(link.0).is_some();
        let area = self.level.place(link).filter(|_| !is_entity).map(|place| place.area);
        let in_area = |entity: &Entity| {
            entity.id != self.state.player_id && area.is_some_and(|area| area.contains(entity.center()))
        };
        self.entities().filter(|entity| entity.id == link.0 || in_area(entity)).map(|entity| entity.id).collect()
    }

    fn travel(&mut self, destination: Arc<Destination>) -> Option<()> {
        let (index, &mut mut player) = self.living(self.state.player_id)?;
        self.emit("door", &player);
        if !destination.map.is_empty() {
            self.state.outcome.get_or_insert(Outcome::Left(destination));
            return Some(());
        }
        player.place(self.level.arrival(&destination, player.size)?);
        player.facing = destination.facing.unwrap_or(player.facing);
        self.state.disarm_doors(self.level, &player);
        self.state.camera = Camera::cut(self.level, Some(&player), &self.state.belongings, destination.camera);
        self.state.actors[index].entity = player;
        Some(())
    }
}
