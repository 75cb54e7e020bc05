//! A thread-safe table of cache entries.

use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use rustc_hash::FxHashMap;

use super::dependencies::{Dependencies, Invalidation};

/// A cached value and what it was computed from.
#[derive(Clone)]
pub(super) struct Entry<V> {
    pub value: V,
    pub dependencies: Arc<Dependencies>,
}

/// No lock is held while a value is computed, so a loader may use the cache.
pub(super) struct Table<K, V>(RwLock<FxHashMap<K, Entry<V>>>);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Clone + Hash + Eq, V: Clone> Table<K, V> {
    pub(super) fn read(&self) -> RwLockReadGuard<'_, FxHashMap<K, Entry<V>>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, FxHashMap<K, Entry<V>>> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Inserts `entry` unless another thread was first, and returns the entry that the table has.
    pub(super) fn insert(&self, key: K, entry: Entry<V>) -> Entry<V> {
        self.write().entry(key).or_insert(entry).clone()
    }

    pub(super) fn retain(&self, mut predicate: impl FnMut(&V) -> bool) {
        self.write().retain(|_, entry| predicate(&entry.value));
    }

    pub(super) fn invalidate(&self, invalidation: &mut Invalidation) {
        self.write().retain(|_, entry| !invalidation.affects(&entry.dependencies));
    }
}

impl<K: Clone + Hash + Eq, V: Clone> Clone for Table<K, V> {
    fn clone(&self) -> Self {
        Self(RwLock::new(self.read().clone()))
    }
}
