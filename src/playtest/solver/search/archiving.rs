//! Assigns the states of a rollout to phases and buckets.

use super::rollout::Rollout;
use super::{Search, rank_detour};
use crate::engine::cell_of_feet;
use crate::playtest::solver::archive::{Bucket, BucketId, Entry, compute_bucket_key, measure_platform_distance};
use crate::playtest::solver::distance_field::DISCONNECTED;
use crate::playtest::solver::guide::Placement;
use crate::playtest::solver::scheduler::Phase;
use crate::playtest::solver::search_tree::{NodeId, ROOT};
use crate::playtest::solver::variables::{Snapshot, compute_phase_key};

impl Search<'_> {
    /// Adds the rollout's pending moves to the tree, and returns the node of its state.
    pub(super) fn commit_path(&mut self, rollout: &mut Rollout) -> NodeId {
        rollout.node = self.tree.add_path(rollout.node, rollout.moves.drain(..));
        rollout.node
    }

    pub(super) fn store_state(&mut self, rollout: &mut Rollout) -> NodeId {
        let node = self.commit_path(rollout);
        self.tree.cache_state(node, rollout.state.clone());
        node
    }

    /// Assigns the rollout to the phase of its state, which is created if it is new.
    fn update_phase(&mut self, rollout: &mut Rollout) {
        self.reader.read_variables(&rollout.state, &mut self.variables);
        let phase_index = *self.phase_indices.entry(compute_phase_key(&self.variables)).or_insert(self.phases.len());
        if phase_index == self.phases.len() {
            let progress = self.start_snapshot.measure_progress(&Snapshot::new(&self.variables));
            self.reader.record_phase(&self.variables);
            let node = self.commit_path(rollout);
            self.phases.push(Phase::new(node, progress));
            let rank = rank_detour(progress, DISCONNECTED);
            if rank < self.closest.0 {
                self.closest = (rank, node);
            }
        }
        if std::mem::replace(&mut rollout.phase_index, phase_index) != phase_index {
            rollout.age = 0;
        }
    }

    /// Stores the rollout's state if it is new, or better than those in its bucket. `rise` is the jump height in cells.
    pub(super) fn archive_state(&mut self, rollout: &mut Rollout, rise: u8) {
        self.update_phase(rollout);
        let Some(actor) = rollout.state.actors.iter().find(|actor| actor.entity.id == rollout.state.player_id) else {
            return;
        };
        let has_gravity = self.level.world.gravity > 0.0;
        let key = compute_bucket_key(&self.reader, &rollout.state, actor, rollout.phase_index, has_gravity);
        let player = actor.entity;
        let speed = if has_gravity { player.velocity.x.abs() as f32 } else { 0.0 };
        let mut entry = Entry { node: ROOT, age: rollout.age, speed, take_off: rollout.take_off };
        let has_new_value = self.archive.record_values(rollout.phase_index, &self.variables);
        let known_bucket = self.archive.bucket_ids.get(&key).map(|&id| (id, &self.archive.buckets[id as usize]));
        let is_new = known_bucket.is_none();
        let needs_bucket = known_bucket.is_none_or(|(_, bucket)| bucket.is_superseded_by(&entry));
        let replacement = known_bucket
            .filter(|_| !needs_bucket)
            .and_then(|(id, bucket)| Some((id, bucket.find_replaceable_index(&entry, rollout.is_sampled)?)));
        if !needs_bucket && !has_new_value && replacement.is_none() {
            return;
        }
        entry.node = self.store_state(rollout);
        let placement = Placement::new(&player, rollout.take_off, rise);
        let is_grounded = self.is_grounded(&player);
        if is_new && is_grounded {
            let health_class = if self.seeks_death { player.health.ceil() as u32 } else { 0 };
            self.stall_detector.record_position(cell_of_feet(player.feet()), health_class, self.simulated_ticks);
            if rollout.phase_index == 0 {
                self.visited_cells.insert(cell_of_feet(player.feet()));
            }
        }
        let mut add_bucket = |is_for_value| {
            let bucket_id = self.archive.buckets.len() as BucketId;
            let mut bucket = Bucket::new(entry, placement, player.health, is_grounded);
            bucket.is_for_value = is_for_value;
            bucket.platform_distance = measure_platform_distance(&rollout.state, &player);
            self.archive.buckets.push(bucket);
            self.phases[rollout.phase_index].bucket_ids.push(bucket_id);
            bucket_id
        };
        if has_new_value {
            add_bucket(true);
            rollout.value_tick = rollout.tick_count;
        }
        if needs_bucket {
            let bucket_id = add_bucket(false);
            self.archive.bucket_ids.insert(key, bucket_id);
            rollout.novelty_tick = rollout.tick_count;
        } else if let Some((bucket_id, index)) = replacement
            && !has_new_value
            && let Some(node) = self.archive.buckets[bucket_id as usize].replace_entry(index, entry)
        {
            self.tree.evict_state(node);
        }
        if is_new || has_new_value {
            self.last_discovery_tick = self.simulated_ticks;
        }
    }
}
