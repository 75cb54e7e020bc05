//! A seeded pseudorandom generator, so that a search is deterministic.

/// Hashes two numbers by a folded 128-bit multiplication. Sums of results collide no more than the results do.
#[inline]
pub fn hash_pair(first: u64, second: u64) -> u64 {
    let fold = |product: u128| (product >> 64) as u64 ^ product as u64;
    let mixed = fold(u128::from(first ^ 0x2d35_8dcc_aa6c_78a5) * 0x8bb8_4b93_962e_acc9);
    fold(u128::from(mixed ^ second) * 0x4b33_a62e_d433_d4a3)
}

/// A counter-based generator.
#[derive(Default)]
pub struct Random {
    counter: u64,
}

impl Random {
    /// Returns a uniform integer in `0..limit`.
    #[inline]
    pub fn sample_below(&mut self, limit: u32) -> u32 {
        self.counter += 1;
        (((hash_pair(self.counter, 0) >> 32) * u64::from(limit)) >> 32) as u32
    }

    /// Returns true with `probability`.
    #[inline]
    pub fn sample_bool(&mut self, probability: f64) -> bool {
        f64::from(self.sample_below(u32::MAX)) < probability * f64::from(u32::MAX)
    }

    /// Returns one of `values`, each with the same probability.
    pub fn choose_value<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.sample_below(values.len() as u32) as usize]
    }

    /// Returns a roughly log-uniform tick count from `minimum` up to `minimum << octave_count`.
    pub fn sample_duration(&mut self, minimum: u32, octave_count: u32) -> u32 {
        let octave_start = minimum << self.sample_below(octave_count);
        octave_start + self.sample_below(octave_start)
    }
}
