//! A hash of the game state that is equal on every platform.
//!
//! `std::hash::Hash` is not used, because its output depends on byte order, pointer width and compiler version.
//! Structs are destructured exhaustively, so that a new field is a compile error until it is hashed.

use super::{
    Actor, Belongings, Button, Camera, Crossing, Destination, Entity, Input, Level, Outcome, Passage, Spawn, Start,
    State,
};
use crate::Keyword;
use crate::geometry::{DVec2, IVec2};

/// The increment of the SplitMix64 generator.
pub(super) const SPLITMIX_INCREMENT: u64 = 0x9e37_79b9_7f4a_7c15;

/// The output function of SplitMix64. Recorded playtests and saved games depend on these exact constants.
pub(super) fn mix_bits(value: u64) -> u64 {
    let mixed = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// Accumulates values into a 64-bit hash.
#[derive(Default)]
pub(crate) struct StableHasher(u64);

impl StableHasher {
    pub fn write(&mut self, value: &(impl StableHash + ?Sized)) {
        value.hash_into(self);
    }

    fn write_sequence(&mut self, items: impl ExactSizeIterator<Item = impl StableHash>) {
        self.write(&(items.len() as u64));
        for item in items {
            item.hash_into(self);
        }
    }

    pub fn finish(&self) -> u64 {
        self.0
    }
}

/// A value with a platform-independent hash.
pub(crate) trait StableHash {
    fn hash_into(&self, hasher: &mut StableHasher);
}

impl StableHash for u64 {
    fn hash_into(&self, hasher: &mut StableHasher) {
        hasher.0 = mix_bits(hasher.0.wrapping_add(SPLITMIX_INCREMENT) ^ self);
    }
}

/// Implements [`StableHash`] by converting `$value` to one integer.
macro_rules! hash_as_integer {
    ($($type:ty),+ => |$value:ident| $integer:expr) => {
        $(impl StableHash for $type {
            fn hash_into(&self, hasher: &mut StableHasher) {
                let $value = *self;
                hasher.write(&($integer as u64));
            }
        })+
    };
}

/// Implements [`StableHash`] for a struct, given all of its fields.
macro_rules! hash_fields {
    ($type:ident { $($field:ident),+ $(,)? } $(except $skipped_field:ident)?) => {
        impl StableHash for $type {
            fn hash_into(&self, hasher: &mut StableHasher) {
                let $type { $($field),+ $(, $skipped_field: _)? } = self;
                $($field.hash_into(hasher);)+
            }
        }
    };
}

hash_as_integer!(bool, u8, u16, u32, i32, i64 => |value| value);
hash_as_integer!(super::Direction, super::Team, super::Blocking, super::StoppedBy => |variant| variant);
hash_as_integer!(super::Tags, super::Link => |wrapper| wrapper.0);
// The sign and payload of a NaN differ between processors.
hash_as_integer!(f32, f64 => |number| if number.is_nan() { !0 } else { number.to_bits() });

hash_fields!(DVec2 { x, y });
hash_fields!(IVec2 { x, y });
hash_fields!(Spawn { id, archetype, feet });
hash_fields!(Actor { entity, memory });
hash_fields!(Start { at, arrival, belongings, kind, health, deaths, checkpoint, crossing });
hash_fields!(Crossing { player, camera_center, last_input, music });
hash_fields!(Destination { map, object, name, cell, facing, camera, passage });
hash_fields!(Camera { center, previous, framed, screen, room, slide });
hash_fields! {
    Entity {
        id, archetype, spawner_id, position, previous, size, velocity, drift, lifetime, distance, health, safe_until, dying,
        pose, pose_ticks, facing, tags, team, on_ground, riding, falls, climbing, stunned, blocking, stopped_by,
    }
}
// An error holds an absolute path, and `outcome` already tells that the game has stopped.
hash_fields! {
    State {
        tick, actors, player_id, belongings, broken, checkpoint, remote_checkpoint, deaths, defeated, message, music,
        camera, outcome, last_input, zone_memory, inside, player_spawn, next_id, seed,
    } except error
}

impl<T: StableHash + ?Sized> StableHash for &T {
    fn hash_into(&self, hasher: &mut StableHasher) {
        (**self).hash_into(hasher);
    }
}

impl<T: StableHash> StableHash for [T] {
    fn hash_into(&self, hasher: &mut StableHasher) {
        hasher.write_sequence(self.iter());
    }
}

impl<T: StableHash> StableHash for Option<T> {
    fn hash_into(&self, hasher: &mut StableHasher) {
        hasher.write(self.as_slice());
    }
}

impl<T: StableHash> StableHash for std::sync::Arc<T> {
    fn hash_into(&self, hasher: &mut StableHasher) {
        (**self).hash_into(hasher);
    }
}

impl<A: StableHash, B: StableHash> StableHash for (A, B) {
    fn hash_into(&self, hasher: &mut StableHasher) {
        hasher.write(&self.0);
        hasher.write(&self.1);
    }
}

impl StableHash for str {
    fn hash_into(&self, hasher: &mut StableHasher) {
        hasher.write(self.as_bytes());
    }
}

impl StableHash for crate::Name {
    fn hash_into(&self, hasher: &mut StableHasher) {
        hasher.write(self.as_str());
    }
}

impl StableHash for super::BrokenCells {
    fn hash_into(&self, hasher: &mut StableHasher) {
        hasher.write_sequence(self.iter());
    }
}

impl StableHash for Belongings {
    fn hash_into(&self, hasher: &mut StableHasher) {
        let Self { score, items, variables } = self;
        hasher.write(score);
        hasher.write_sequence(items.iter());
        hasher.write_sequence(variables.iter());
    }
}

impl StableHash for Input {
    fn hash_into(&self, hasher: &mut StableHasher) {
        hasher.write_sequence(Button::WORDS.iter().map(|(button, _)| self.holds(*button)));
        hasher.write(&self.goto);
    }
}

impl StableHash for Passage {
    fn hash_into(&self, hasher: &mut StableHasher) {
        match self {
            Self::Door => hasher.write(&0_u8),
            Self::Edge { scale, offset } => hasher.write(&(1_u8, (scale, offset))),
            Self::Respawn { feet } => hasher.write(&(2_u8, feet)),
        }
    }
}

impl StableHash for Outcome {
    fn hash_into(&self, hasher: &mut StableHasher) {
        match self {
            Self::Won => hasher.write(&0_u8),
            Self::Died => hasher.write(&1_u8),
            Self::Left(destination) => hasher.write(&(2_u8, destination)),
        }
    }
}

impl State {
    /// Returns a hash of every field that is equal on every platform.
    pub fn compute_hash(&self) -> u64 {
        let mut hasher = StableHasher::default();
        hasher.write(self);
        hasher.finish()
    }
}

impl Level {
    /// Returns a hash of what the indices in a [`State`] refer to: the archetypes, the archetype of each spawn, the
    /// zones, and the memory size of each trait. Cells, positions and field values are not part of it.
    pub(crate) fn compute_layout_hash(&self) -> u64 {
        let mut hasher = StableHasher::default();
        for archetype in &self.archetypes {
            let sizes: Vec<_> = archetype.traits.iter().map(|behavior| behavior.memory() as u64).collect();
            hasher.write(&(&archetype.kind, sizes.as_slice()));
        }
        hasher.write_sequence(self.spawns.iter().map(|spawn| (spawn.id, spawn.archetype)));
        for zone in self.zones() {
            let sizes: Vec<_> = zone.traits.iter().map(|behavior| behavior.memory() as u64).collect();
            hasher.write(&(zone.id, sizes.as_slice()));
        }
        hasher.finish()
    }
}
