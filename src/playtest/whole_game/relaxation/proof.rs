//! Proves that a game cannot be won, by trying every way to spend the keys in the relaxation.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::super::model::{ActionEffect, GameModel};
use super::{Mode, ObjectRef, Relaxation};
use crate::Name;
use crate::playthrough::Playthrough;

/// The proof is abandoned after this many sets of opened locks.
const MAX_BRANCH_COUNT: usize = 2000;

impl Relaxation<'_> {
    /// Returns the closed locks that the player can reach with a key, each with that key.
    fn list_openable_locks(&self) -> Vec<(ObjectRef, Name)> {
        let mut locks = Vec::new();
        for (&map_index, progress) in &self.maps {
            for &action_index in &progress.pending_actions {
                let action = &self.game.maps[map_index].actions[action_index];
                if let ActionEffect::Unlock(key) = &action.effect
                    && progress.is_closed[action.object_index]
                    && self.is_enabled(map_index, action_index)
                {
                    locks.push(((map_index, action.object_index), key.clone()));
                }
            }
        }
        locks
    }

    pub(super) fn may_win(&self) -> bool {
        self.reaches_win || self.reaches_unknown
    }
}

/// Calls `visit` with the relaxation for each set of locks that the keys can open, until it returns false. Returns
/// whether it has visited them all. Each real run from `playthrough` then stays within one of them.
pub fn visit_key_orders<'a>(
    game: &'a GameModel,
    playthrough: &'a Playthrough,
    mut visit: impl FnMut(&Relaxation<'a>) -> bool,
) -> bool {
    let root = Relaxation::new(game, playthrough, Mode::CountedKeys, true);
    if !visit(&root) {
        return false;
    }
    let mut seen_lock_sets = FxHashSet::default();
    // Each entry is the locks that remain to be tried next, the locks that were opened, and their relaxation.
    let mut stack = vec![(root.list_openable_locks(), BTreeSet::new(), root)];
    while let Some((locks, opened_locks, parent)) = stack.last_mut() {
        let Some((lock, key)) = locks.pop() else {
            stack.pop();
            continue;
        };
        let mut opened_locks = opened_locks.clone();
        opened_locks.insert(lock);
        if !seen_lock_sets.insert(opened_locks.clone()) {
            continue;
        }
        let mut relaxation = parent.clone();
        *relaxation.spent_counts.entry(key).or_default() += 1;
        relaxation.open_barrier(lock);
        relaxation.run_to_fixpoint();
        if seen_lock_sets.len() > MAX_BRANCH_COUNT || !visit(&relaxation) {
            return false;
        }
        stack.push((relaxation.list_openable_locks(), opened_locks, relaxation));
    }
    true
}

/// Returns `None` unless it is proved that no inputs win from `playthrough`. The result is the relaxation that got
/// furthest.
pub fn prove_unwinnable<'a>(game: &'a GameModel, playthrough: &'a Playthrough) -> Option<Relaxation<'a>> {
    let mut furthest: Option<Relaxation> = None;
    let is_proved = visit_key_orders(game, playthrough, |relaxation| {
        if relaxation.may_win() {
            return false;
        }
        let is_further = furthest.as_ref().is_none_or(|furthest| relaxation.maps.len() > furthest.maps.len());
        if is_further && relaxation.list_openable_locks().is_empty() {
            furthest = Some(relaxation.clone());
        }
        true
    });
    furthest.filter(|_| is_proved)
}
