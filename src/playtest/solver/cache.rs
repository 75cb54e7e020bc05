//! A size-limited memo table that threads share.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

/// The cache is cleared when its values exceed this size.
const MAX_BYTES: usize = 32 << 20;

/// Returns the key of the value that is computed from `arguments`.
pub fn compute_cache_key(arguments: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    arguments.hash(&mut hasher);
    hasher.finish()
}

/// A value that reports its memory use.
pub trait EstimateBytes: Sized {
    /// Returns the approximate size in bytes, heap included.
    fn estimate_bytes(&self) -> usize {
        size_of::<Self>()
    }
}

struct Table<V> {
    values: FxHashMap<u64, Arc<V>>,
    byte_count: usize,
}

/// Results of a pure function, by a key from [`compute_cache_key`].
pub struct Cache<V>(Mutex<Table<V>>);

impl<V> Default for Cache<V> {
    fn default() -> Self {
        Self(Mutex::new(Table { values: FxHashMap::default(), byte_count: 0 }))
    }
}

impl<V: EstimateBytes> Cache<V> {
    /// Returns the value of `key`. On a miss, `compute` runs without the lock held.
    pub fn get_or_compute(&self, key: u64, compute: impl FnOnce() -> V) -> Arc<V> {
        let lock_table = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = lock_table().values.get(&key) {
            return value.clone();
        }
        let value = Arc::new(compute());
        let mut table = lock_table();
        if table.byte_count > MAX_BYTES {
            table.values.clear();
            table.byte_count = 0;
        }
        table.byte_count += value.estimate_bytes();
        table.values.insert(key, value.clone());
        value
    }
}
