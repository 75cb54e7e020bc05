//! Solid entities push what they move into.
//!
//! A solid that other entities cannot stop, such as a platform on a path, pushes everything that falls or is mortal,
//! and crushes what cannot move. Any other solid, such as a tank, is stopped by solids. It pushes only mortals that
//! are not solid, and stops if they cannot move.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::motion::{Obstacle, Surroundings};
use super::spatial_hash::{SQUARE, SpatialHash};
use super::terrain::TOUCH;
use super::{Blocking, CELL, Effect, Entity, Hit, StoppedBy, Tags, Tick};
use crate::geometry::{DVec2, Rect};

/// A row of solids is pushed up to this length. The recursion depth is the same.
const MAX_CHAIN_LENGTH: usize = 256;
/// An entity stays in the broad phase while it is pushed by up to this many px.
const TARGET_MARGIN: f64 = CELL / 2.0;

/// The pushes of one tick. All indices refer to `State::actors`.
#[derive(Default)]
pub(super) struct Pushes {
    /// The pushable entities that do not block. It is built when a solid first moves.
    targets: Option<SpatialHash>,
    /// The entities that were pushed before their own move, whose `previous` is therefore already set.
    pub early_targets: BTreeSet<u32>,
    /// The blockers that were pushed, which may have left their boxes in the broad phase.
    pub moved_blockers: Vec<u32>,
    /// Each pusher with each entity that it pushed, in both orders. They touch without overlapping.
    pub contacts: Vec<(u32, u32)>,
}

/// The move of a solid along one axis.
#[derive(Clone, Copy)]
struct Sweep {
    pusher_id: u32,
    /// The pusher's box after the move.
    bounds: Rect,
    axis: usize,
    distance: f64,
}

impl Sweep {
    /// Returns the area that the pusher's front face passed through.
    fn get_area(&self) -> Rect {
        let mut area = self.bounds.grown(-TOUCH);
        if self.distance > 0.0 {
            area.min[self.axis] = self.bounds.max[self.axis] - self.distance - TOUCH;
        } else {
            area.max[self.axis] = self.bounds.min[self.axis] - self.distance + TOUCH;
        }
        area
    }

    /// Returns how far the pusher's front face is past the near face of `target`.
    fn measure_penetration(&self, target: &Entity) -> f64 {
        if self.distance > 0.0 {
            self.bounds.max[self.axis] - target.position[self.axis]
        } else {
            target.bounds().max[self.axis] - self.bounds.min[self.axis]
        }
    }

    /// Whether this move ran into `target`. An entity that overlapped the pusher beforehand is not hit.
    fn hits(&self, target: &Entity) -> bool {
        let penetration = self.measure_penetration(target);
        target.id != self.pusher_id
            && penetration > TOUCH
            && penetration <= self.distance.abs() + TOUCH
            && target.bounds().overlaps(self.get_area())
    }
}

/// Whether some solid can push `entity`. One that floats and is not mortal, such as a lock, is fixed like terrain.
fn is_pushable(entity: &Entity) -> bool {
    entity.is_alive() && entity.stopped_by == StoppedBy::Everything && (entity.falls || entity.tags.has(Tags::MORTAL))
}

impl Tick<'_> {
    /// Pushes what the solid `pusher` ran into when it moved from `start_position` along `axis`. If that stops it,
    /// moves it back and returns the obstacle.
    #[inline(never)]
    pub(super) fn push_entities(
        &mut self,
        pusher: &mut Entity,
        start_position: DVec2,
        axis: usize,
        blockers: &SpatialHash,
    ) -> Option<Obstacle> {
        let distance = pusher.position[axis] - start_position[axis];
        if distance == 0.0 {
            return None;
        }
        let root_index = self.state.index_of(pusher.id)? as u32;
        let sweep = Sweep { pusher_id: pusher.id, bounds: pusher.bounds(), axis, distance };
        let can_crush = pusher.stopped_by != StoppedBy::Everything;
        let penetration = self.push_targets(sweep, root_index, can_crush, 0, blockers);
        if penetration <= TOUCH {
            return None;
        }
        // On a slope, a partial move back along one axis would end inside the terrain.
        if pusher.position[1 - axis] == start_position[1 - axis] {
            pusher.position[axis] -= penetration.min(distance.abs()).copysign(distance);
        } else {
            pusher.position = start_position;
        }
        Some(0)
    }

    /// Returns the indices of the entities that `sweep` may push, farthest first, so that they make room for the rest.
    fn find_targets(&mut self, sweep: Sweep, can_crush: bool, blockers: &SpatialHash) -> SmallVec<u32, 4> {
        let state = &*self.state;
        let targets = self.pushes.targets.get_or_insert_with(|| {
            let entities = (0..).zip(state.entities());
            let entities = entities.filter(|(_, entity)| entity.blocking == Blocking::None && is_pushable(entity));
            SpatialHash::new(SQUARE, entities.map(|(index, entity)| (index, entity.bounds().grown(TARGET_MARGIN))))
        });
        let get_entity = |index: u32| &state.actors[index as usize].entity;
        let mut indices = SmallVec::<u32, 4>::new();
        let mut consider = |index| {
            let target = get_entity(index);
            let yields = can_crush || (target.tags.has(Tags::MORTAL) && target.blocking != Blocking::Solid);
            if yields && is_pushable(target) && sweep.hits(target) {
                indices.push(index);
            }
        };
        targets.visit(sweep.get_area(), &mut consider);
        blockers.visit(sweep.get_area(), &mut consider);
        for &index in &self.pushes.moved_blockers {
            consider(index);
        }
        let measure = |index: &u32| sweep.measure_penetration(get_entity(*index));
        indices.sort_unstable_by(|first, second| measure(first).total_cmp(&measure(second)).then(first.cmp(second)));
        indices.dedup();
        indices
    }

    /// Moves the targets of `sweep` out of its way. `root_index` is the entity whose own move started the push.
    /// Returns the deepest penetration that remains, which is 0 if `can_crush` is set.
    fn push_targets(
        &mut self,
        sweep: Sweep,
        root_index: u32,
        can_crush: bool,
        depth: usize,
        blockers: &SpatialHash,
    ) -> f64 {
        let mut max_penetration = 0.0_f64;
        for index in self.find_targets(sweep, can_crush, blockers) {
            let target = self.state.actors[index as usize].entity;
            // An earlier target may have pushed this one already.
            if !sweep.hits(&target) {
                continue;
            }
            if target.blocking == Blocking::Solid && depth < MAX_CHAIN_LENGTH {
                let mut moved = target;
                // Only terrain limits how far this solid pushes the next one.
                self.move_target(&mut moved, sweep, &SpatialHash::default());
                let distance = moved.position[sweep.axis] - target.position[sweep.axis];
                let next_sweep = Sweep { pusher_id: target.id, bounds: moved.bounds(), axis: sweep.axis, distance };
                self.push_targets(next_sweep, root_index, can_crush, depth + 1, blockers);
            }
            let mut target = self.state.actors[index as usize].entity;
            let has_moved_itself = target.blocking != Blocking::None && index < root_index;
            if !has_moved_itself && self.pushes.early_targets.insert(index) {
                target.previous = target.position;
            }
            let start_position = target.position;
            self.move_target(&mut target, sweep, blockers);
            let penetration = sweep.measure_penetration(&target);
            if !can_crush {
                max_penetration = max_penetration.max(penetration);
            } else if penetration > TOUCH {
                self.crush_entity(&mut target);
            }
            self.state.actors[index as usize].entity = target;
            self.record_push(sweep.pusher_id, index, target.position != start_position);
        }
        max_penetration
    }

    /// Moves `target` flush with the front of `sweep`, or as far as terrain and `blockers` allow.
    fn move_target(&self, target: &mut Entity, sweep: Sweep, blockers: &SpatialHash) {
        let surroundings = Surroundings { level: self.level, state: self.state, blockers, ignored: sweep.pusher_id };
        let distance = sweep.measure_penetration(target).copysign(sweep.distance);
        surroundings.move_along(target, sweep.axis, distance);
    }

    fn record_push(&mut self, pusher_id: u32, index: u32, has_moved: bool) {
        if let Some(pusher_index) = self.state.index_of(pusher_id) {
            self.pushes.contacts.extend([(pusher_index as u32, index), (index, pusher_index as u32)]);
        }
        let target = &self.state.actors[index as usize].entity;
        if has_moved && target.blocking != Blocking::None {
            self.pushes.moved_blockers.push(index);
        } else if (target.position - target.previous).abs().max_element() > TARGET_MARGIN
            && let Some(targets) = &mut self.pushes.targets
        {
            targets.insert(index, target.bounds());
        }
    }

    /// Kills `target`, or removes it if it is not mortal. It stops blocking at once, so that the push can continue.
    fn crush_entity(&mut self, target: &mut Entity) {
        target.blocking = Blocking::None;
        self.emit("crush", target);
        self.destroy_entity(target);
    }

    /// Kills `entity` whatever protects it, or removes it if it is not mortal.
    pub(super) fn destroy_entity(&mut self, entity: &Entity) {
        if entity.tags.has(Tags::MORTAL) {
            self.hurt(entity, Hit::INSTANT_KILL);
        } else {
            self.defer(Effect::Remove(entity.id));
        }
    }
}
