//! Three-way merge of maps and tilesets.
//!
//! [`Merger`] applies the difference from `base` to `target` to `current`, and `current` wins where both changed a
//! value. It needs versions with the same keys and GIDs; [`merge_branches`] accepts any.

/// Merges the listed fields into `$merged` by [`Merger::pick_value`]. The pattern makes a new field a compile error.
macro_rules! merge_fields {
    ($merger:expr, $merged:ident: $type:ident = $versions:expr, [$($field:ident),*], except [$($other:ident),*]) => {
        let $type { $($field: _,)* $($other: _,)* } = &$merged;
        $($merged.$field = $merger.pick_value($versions.map(|version| &version.$field)).clone();)*
    };
}

mod branches;
mod map;
mod resizing;
mod tileset;
#[cfg(feature = "gui")]
mod world;

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::branches::{BranchMerge, create_whole_conflict, merge_branches};
use super::{Properties, Property, PropertyValue};

/// `[base, current, target]`.
pub(crate) type Versions<'a, T> = [&'a T; 3];

/// Holds the state of one merge.
#[derive(Default)]
pub(crate) struct Merger {
    /// Whether `current` and `target` changed the same value differently.
    pub has_collision: bool,
}

impl Merger {
    /// Merges a value that is not divided further.
    pub fn pick_value<T: PartialEq>(&mut self, [base, current, target]: [T; 3]) -> T {
        if target == base || target == current {
            current
        } else if current == base {
            target
        } else {
            self.has_collision = true;
            current
        }
    }

    /// Merges a value that some versions may lack. `merge` is used if all have it.
    pub fn merge_optional<T: PartialEq + Clone>(
        &mut self,
        versions: [Option<&T>; 3],
        merge: impl FnOnce(&mut Self, Versions<T>) -> T,
    ) -> Option<T> {
        match versions {
            [base, current, target] if base == target => current.cloned(),
            [Some(base), Some(current), Some(target)] => Some(merge(self, [base, current, target])),
            _ => self.pick_value(versions).cloned(),
        }
    }

    /// Merges lists whose entries are identified by a key. `merge_entry` returns `None` to remove an entry.
    ///
    /// The order is that of `current` if it added, removed or reordered entries, and otherwise that of `target`.
    pub fn merge_lists<'a, K: Hash + Eq + Clone, T: 'a, R>(
        &mut self,
        lists: [impl Iterator<Item = (K, &'a T)>; 3],
        mut merge_entry: impl FnMut(&mut Self, &K, [Option<&'a T>; 3]) -> Option<R>,
    ) -> Vec<R> {
        // A repeated key is distinguished by its occurrence index.
        let entries = lists.map(|list| {
            let mut entries = IndexMap::<(K, usize), &T, FxBuildHasher>::default();
            let mut repeat_counts = FxHashMap::<K, usize>::default();
            for (key, value) in list {
                let mut indexed_key = (key, 0);
                if entries.contains_key(&indexed_key) {
                    let repeat_count = repeat_counts.entry(indexed_key.0.clone()).or_default();
                    *repeat_count += 1;
                    indexed_key.1 = *repeat_count;
                }
                entries.insert(indexed_key, value);
            }
            entries
        });
        let [base, current, target] = &entries;
        let (primary, secondary) = if base.keys().eq(current.keys()) { (target, current) } else { (current, target) };
        let mut keys_after = FxHashMap::<_, Vec<_>>::default();
        let mut previous_key = None;
        for key in secondary.keys() {
            if primary.contains_key(key) {
                previous_key = Some(key);
            } else {
                keys_after.entry(previous_key).or_default().push(key);
            }
        }
        let mut merged = Vec::new();
        for anchor in std::iter::once(None).chain(primary.keys().map(Some)) {
            for key in anchor.into_iter().chain(keys_after.remove(&anchor).unwrap_or_default()) {
                merged.extend(merge_entry(self, &key.0, entries.each_ref().map(|entries| entries.get(key).copied())));
            }
        }
        merged
    }

    pub fn merge_properties(&mut self, versions: Versions<Properties>) -> Properties {
        let lists = versions.map(|properties| properties.iter().map(|property| (&property.name, property)));
        Properties(self.merge_lists(lists, |merger, _, versions| merger.merge_optional(versions, Self::merge_property)))
    }

    /// Merges a class value by member, and any other value as a whole.
    fn merge_property(&mut self, versions: Versions<Property>) -> Property {
        let [_, current, _] = versions;
        match versions.map(|property| &property.value) {
            [PropertyValue::Class(base), PropertyValue::Class(members), PropertyValue::Class(target)]
                if versions.iter().all(|property| property.custom_type == current.custom_type) =>
            {
                Property {
                    value: PropertyValue::Class(self.merge_properties([base, members, target])),
                    ..current.clone()
                }
            }
            _ => self.pick_value(versions).clone(),
        }
    }
}
