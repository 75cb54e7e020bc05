//! Random choices as a hash of the seed, the rule and the cell. The result is the same on every platform.

use crate::geometry::IVec2;
use crate::map::{Map, PropertyValue};

/// The integer property of a map that holds its seed.
pub const SEED_PROPERTY: &str = "AutomapSeed";

/// Returns the seed of `map`, which is 0 unless it has [`SEED_PROPERTY`].
pub fn get_seed(map: &Map) -> u64 {
    match map.properties.get(SEED_PROPERTY) {
        Some(PropertyValue::Int(seed)) => *seed as u64,
        value => value.and_then(PropertyValue::as_f64).unwrap_or(0.0) as u64,
    }
}

/// Combines `state` and `value` with the finalizer of SplitMix64.
pub(super) fn mix_hash(state: u64, value: u64) -> u64 {
    let mut hash = (state ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
    hash = (hash ^ (hash >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    hash = (hash ^ (hash >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ (hash >> 31)
}

pub(super) fn mix_cell(state: u64, cell: IVec2) -> u64 {
    mix_hash(state, u64::from(cell.x as u32) << 32 | u64::from(cell.y as u32))
}

pub(super) fn mix_text(state: u64, text: &str) -> u64 {
    text.bytes().map(u64::from).fold(state, mix_hash)
}

/// Returns a number in `0.0..1.0` that is uniformly distributed over cells.
pub(crate) fn sample_uniform(state: u64, cell: IVec2) -> f64 {
    (mix_cell(state, cell) >> 11) as f64 / (1_u64 << 53) as f64
}
