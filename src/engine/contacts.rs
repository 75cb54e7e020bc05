//! Finds the overlapping entities that have traits for each other, and runs those traits.

use std::cell::OnceCell;

use super::spatial_hash::{FEW, SQUARE, SpatialHash};
use super::{Actor, Entity, Level, State, Tags, Tick};
use crate::geometry::Rect;

/// Entities that have the same tags and collide with the same tags.
struct CollisionGroup {
    tags: Tags,
    mask: Tags,
    /// Each member's actor index and box.
    boxes: Vec<(u32, Rect)>,
    spatial_hash: OnceCell<SpatialHash>,
}

impl CollisionGroup {
    /// Calls `visit` with the index of each member and the index of each of `others` that it overlaps.
    fn visit_overlaps(&self, others: &Self, mut visit: impl FnMut(u32, u32)) {
        if self.boxes.len() <= FEW {
            for &(index, bounds) in &self.boxes {
                for &(other_index, other_bounds) in &others.boxes {
                    if other_bounds.overlaps(bounds) {
                        visit(index, other_index);
                    }
                }
            }
        } else {
            let spatial_hash = self.spatial_hash.get_or_init(|| SpatialHash::new(SQUARE, self.boxes.iter().copied()));
            for &(other_index, other_bounds) in &others.boxes {
                spatial_hash.visit(other_bounds, |index| visit(index, other_index));
            }
        }
    }
}

/// Appends the index of each living actor within `awake_area`, paired with each that it overlaps and has a trait for.
fn find_contacts(level: &Level, state: &State, awake_area: Option<Rect>, contacts: &mut Vec<(u32, u32)>) {
    if state.actors.len() < 2 {
        return;
    }
    let mut groups = Vec::<CollisionGroup>::new();
    for (index, entity) in (0..).zip(state.entities()) {
        let bounds = entity.bounds();
        if entity.is_alive() && awake_area.is_none_or(|area| area.overlaps(bounds)) {
            let tags = entity.tags;
            let mask = level.archetype(entity).meets;
            match groups.iter_mut().find(|group| group.tags == tags && group.mask == mask) {
                Some(group) => group.boxes.push((index, bounds)),
                None => groups.push(CollisionGroup {
                    tags,
                    mask,
                    boxes: vec![(index, bounds)],
                    spatial_hash: OnceCell::new(),
                }),
            }
        }
    }
    // A group whose mask holds only the player is never compared with itself.
    for subjects in &groups {
        for others in groups.iter().filter(|others| subjects.mask.has(others.tags)) {
            let mut add_contact = |index, other_index| {
                if index != other_index {
                    contacts.push((index, other_index));
                }
            };
            if subjects.boxes.len() <= others.boxes.len() {
                subjects.visit_overlaps(others, add_contact);
            } else {
                others.visit_overlaps(subjects, |other_index, index| add_contact(index, other_index));
            }
        }
    }
}

impl Tick<'_> {
    /// Runs the `collides` hooks in the order of the actors' indices. Each sees the other entity as it was before
    /// any hook ran.
    pub(super) fn resolve_contacts(&mut self) {
        let mut contacts = std::mem::take(&mut self.pushes.contacts);
        find_contacts(self.level, self.state, self.get_awake_area(), &mut contacts);
        if contacts.is_empty() {
            return;
        }
        contacts.sort_unstable_by_key(|&(index, other_index)| u64::from(index) << 32 | u64::from(other_index));
        contacts.dedup();
        // A hook modifies only its own entity, so one snapshot per subject suffices, however many contacts it has.
        let mut snapshots = Vec::<Entity>::new();
        let mut snapshot_indices = vec![u32::MAX; self.state.actors.len()];
        for subject_contacts in contacts.chunk_by(|first, second| first.0 == second.0) {
            let index = subject_contacts[0].0 as usize;
            snapshot_indices[index] = snapshots.len() as u32;
            snapshots.push(self.state.actors[index].entity);
            self.with_actor(index, |Actor { entity, memory }, tick| {
                let traits = &tick.level.archetype(entity).traits;
                for &(_, other_index) in subject_contacts {
                    let snapshot = snapshots.get(snapshot_indices[other_index as usize] as usize);
                    let other = *snapshot.unwrap_or(&tick.state.actors[other_index as usize].entity);
                    traits.run(memory, |behavior, memory| {
                        if behavior.meets().has(other.tags) {
                            behavior.collides(entity, memory, &other, tick);
                        }
                    });
                }
            });
        }
    }
}
