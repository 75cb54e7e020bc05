//! The states that rollouts start from. Similar states share a bucket, which keeps a few of them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::guide::Placement;
use super::random::{Random, hash_pair};
use super::search_tree::NodeId;
use super::variables::{Variable, VariableId, VariableReader};
use crate::engine::{Actor, Blocking, CELL, Entity, State, Tags, cell_at};
use crate::geometry::{DVec2, IVec2, dvec2, ivec2};

/// A moving or temporary platform within this many px of the player is part of the bucket key.
const PLATFORM_RANGE: DVec2 = dvec2(9.0 * CELL, 6.0 * CELL);

/// A state supersedes a bucket if its age is below this share of that of the bucket, by a margin.
const SUPERSEDING_AGE_RATIO: f64 = 0.7;
/// That margin, in ticks.
const SUPERSEDING_AGE_MARGIN: f64 = 6.0;
/// The position of a platform is compared in steps of this many cells.
const PLATFORM_QUANTUM: f64 = 2.0;
/// Horizontal speeds on the ground are compared in steps of this many px/s.
const GROUND_SPEED_QUANTUM: f64 = 70.0;
/// The same in the air.
const AIR_SPEED_QUANTUM: f64 = 110.0;
/// An enemy within this many px of the player is part of the bucket key, so that a safe state is kept too.
const THREAT_RANGE: f64 = 2.5 * CELL;
/// Further values of a transient variable in one phase are ignored, because a clock never stops producing them.
const MAX_TRANSIENT_VALUES: u32 = 256;

/// An index into [`Archive::buckets`].
pub type BucketId = u32;

/// An archived state.
#[derive(Clone, Copy)]
pub struct Entry {
    pub node: NodeId,
    /// The ticks since the path to it entered its phase.
    pub age: u32,
    /// The absolute horizontal speed, in px/s.
    pub speed: f32,
    /// The height of the feet when they last left the ground.
    pub take_off: f64,
}

/// The entry with the lowest age, which has the most time left on a timed switch.
const EARLIEST: usize = 0;
/// The entry with the highest speed, which jumps furthest.
const FASTEST: usize = 1;
/// A recent entry. Replacing it at random samples everything that the bucket key omits.
const SAMPLED: usize = 2;

/// States with the same key.
pub struct Bucket {
    entries: [Entry; 3],
    /// The placement of the first state.
    pub placement: Placement,
    pub health: f32,
    /// Whether the player stands, which without gravity it always does.
    pub is_grounded: bool,
    /// The distance in cells to the nearest moving platform that the player does not ride.
    pub platform_distance: f32,
    /// Whether the key is a value of a transient variable, and not a position.
    pub is_for_value: bool,
}

impl Bucket {
    pub fn new(entry: Entry, placement: Placement, health: f32, is_grounded: bool) -> Self {
        Self { entries: [entry; 3], placement, health, is_grounded, platform_distance: 0.0, is_for_value: false }
    }

    pub fn get_earliest_entry(&self) -> Entry {
        self.entries[EARLIEST]
    }

    pub fn get_fastest_entry(&self) -> Entry {
        self.entries[FASTEST]
    }

    pub fn sample_entry(&self, random: &mut Random) -> Entry {
        random.choose_value(&self.entries)
    }

    /// Returns whether `entry` is so much earlier than this bucket's that what follows must be searched again.
    pub fn is_superseded_by(&self, entry: &Entry) -> bool {
        f64::from(entry.age) + SUPERSEDING_AGE_MARGIN < f64::from(self.entries[EARLIEST].age) * SUPERSEDING_AGE_RATIO
    }

    /// Returns the index of the entry that `entry` should replace.
    pub fn find_replaceable_index(&self, entry: &Entry, is_sampled: bool) -> Option<usize> {
        if entry.age < self.entries[EARLIEST].age {
            Some(EARLIEST)
        } else if entry.speed > self.entries[FASTEST].speed + 1.0 {
            Some(FASTEST)
        } else {
            is_sampled.then_some(SAMPLED)
        }
    }

    /// Stores `entry`, and returns the node that the bucket no longer refers to.
    pub fn replace_entry(&mut self, index: usize, entry: Entry) -> Option<NodeId> {
        let node = std::mem::replace(&mut self.entries[index], entry).node;
        self.entries.iter().all(|entry| entry.node != node).then_some(node)
    }
}

/// The buckets of all phases.
#[derive(Default)]
pub struct Archive {
    pub buckets: Vec<Bucket>,
    pub bucket_ids: FxHashMap<u64, BucketId>,
    /// A hash of each combination of phase, transient variable and value that has occurred.
    seen_values: FxHashSet<u64>,
    /// The number of recorded values, by phase index and variable.
    value_counts: FxHashMap<(usize, VariableId), u32>,
}

impl Archive {
    /// Records the transient values among `variables`, and returns whether any is new in the phase.
    pub fn record_values(&mut self, phase_index: usize, variables: &[Variable]) -> bool {
        let mut has_new_value = false;
        for variable in variables.iter().filter(|variable| !variable.is_persistent) {
            let key = hash_pair(variable.id, (variable.value as u64) << 20 ^ phase_index as u64);
            if !self.seen_values.contains(&key) {
                let value_count = self.value_counts.entry((phase_index, variable.id)).or_default();
                if *value_count < MAX_TRANSIENT_VALUES {
                    *value_count += 1;
                    has_new_value |= self.seen_values.insert(key);
                }
            }
        }
        has_new_value
    }
}

fn pack_cell(cell: IVec2) -> u64 {
    u64::from(cell.x as u32) << 32 | u64::from(cell.y as u32)
}

/// Returns the value of [`Bucket::platform_distance`].
pub fn measure_platform_distance(state: &State, player: &Entity) -> f32 {
    let carriers = state.entities().filter(|entity| entity.tags.has(Tags::CARRIER) && entity.id != player.riding);
    let distances =
        carriers.map(|carrier| carrier.bounds().keep_inside(player.feet(), DVec2::ZERO).distance(player.feet()));
    (distances.fold(PLATFORM_RANGE.x, f64::min) / CELL) as f32
}

/// Hashes the direction of the platform that the player rides, and the position of the nearest other one.
fn hash_platforms(reader: &VariableReader, state: &State, player: &Entity) -> u64 {
    let get_heading = |entity: &Entity| pack_cell(entity.velocity.clamp(-DVec2::ONE, DVec2::ONE).as_ivec2());
    let is_nearby_platform = |entity: &&Entity| {
        (entity.center() - player.center()).abs().cmplt(PLATFORM_RANGE + entity.size / 2.0).all()
            && entity.id != player.riding
            && (entity.tags.has(Tags::CARRIER) || (!entity.is_enemy() && reader.is_temporary(entity)))
    };
    let nearest = state
        .entities()
        .filter(is_nearby_platform)
        .min_by_key(|entity| entity.center().distance_squared(player.center()) as u64);
    let nearest_hash = nearest.map_or(0, |entity| {
        // The schedule of a stationary block is unknown, so the clock stands in for its position.
        let position = if entity.tags.has(Tags::CARRIER) {
            pack_cell(cell_at(entity.center() / PLATFORM_QUANTUM))
        } else {
            u64::from(state.tick / 30 % 4)
        };
        hash_pair(position, get_heading(entity) ^ u64::from(entity.blocking == Blocking::None) << 16)
    });
    hash_pair(nearest_hash, state.entity(player.riding).map_or(0, get_heading))
}

/// Returns the key of the bucket that `state` belongs to. `actor` is its player.
pub fn compute_bucket_key(
    reader: &VariableReader,
    state: &State,
    actor: &Actor,
    phase_index: usize,
    has_gravity: bool,
) -> u64 {
    let player = &actor.entity;
    let cell = cell_at(player.center());
    let reach = ivec2(1, if has_gravity { 4 } else { 1 });
    let broken_count = state.broken.iter().filter(|broken| (*broken - cell).abs().cmple(reach).all()).take(4).count();
    let (motion, speed_class) = match (has_gravity, player.on_ground) {
        (false, _) => (0, 0),
        (true, true) => (1, (player.velocity.x / GROUND_SPEED_QUANTUM).round() as i8),
        (true, false) => (2 + u8::from(player.velocity.y < 0.0), (player.velocity.x / AIR_SPEED_QUANTUM).round() as i8),
    };
    let health = player.health.ceil() as u8;
    let is_threat = |entity: &Entity| {
        entity.is_enemy()
            && entity.is_alive()
            && entity.center().distance_squared(player.center()) < THREAT_RANGE * THREAT_RANGE
    };
    let is_threatened = motion < 2 && state.entities().any(is_threat);
    let classes = u32::from_le_bytes([
        motion << 1 | u8::from(is_threatened),
        speed_class.clamp(-8, 8) as u8,
        broken_count as u8,
        health,
    ]);
    let platforms = if motion < 2 { hash_platforms(reader, state, player) } else { 0 };
    let key = hash_pair(pack_cell(cell), (phase_index as u64) << 32 | u64::from(classes));
    hash_pair(key ^ platforms, reader.hash_player_slots(actor))
}
