//! The actions of the entities that are made during play. They belong to the object that spawns them.

use rustc_hash::FxHashSet;

use super::super::actions::{ActionEffect, Depletion};
use super::super::trait_source::{BLOCKING_TRAITS, DANGEROUS_TRAITS, TraitSource};
use super::{Classifier, changes_progress};

/// The traits whose effects are modelled only for a placed entity.
const UNMODELED_TRAITS: &[&str] = &["conveyor", "follow_path", "plate", "player", "switch"];

impl Classifier<'_> {
    /// Adds what the entities that `source` spawns can do, directly or through those that they spawn.
    pub(super) fn add_spawned_kinds(&mut self, source: &TraitSource) {
        let mut pending = Vec::new();
        for (trait_name, spawned) in source.list_spawned_kinds() {
            let times = source.read_number("bonus_block", "times");
            let (count, depletion) = match trait_name {
                "enemy" => (1, Depletion::Removal),
                "bonus_block" => (times as i64, Depletion::Slot("bonuses given", times)),
                "guarded" => (1, Depletion::Slot("guard phase", 2.0)),
                _ => (0, Depletion::Never),
            };
            pending.push((spawned, count, depletion));
        }
        let mut visited_kinds = FxHashSet::default();
        let mut added_items = Vec::new();
        while let Some((spawned, count, depletion)) = pending.pop() {
            for (trait_name, item) in spawned.list_items() {
                let item_key = (trait_name, item.clone(), depletion);
                if !added_items.contains(&item_key) {
                    added_items.push(item_key);
                    self.add_item(item, count, None, depletion).is_indirect = true;
                }
            }
            if visited_kinds.insert((spawned.kind.index, spawned.object.is_some())) {
                self.add_spawned_effects(&spawned);
                pending.extend(spawned.list_spawned_kinds().into_iter().map(|(_, kind)| (kind, 0, Depletion::Never)));
            }
        }
    }

    /// Adds the effects other than items of an entity of the kind `spawned`, which may be anywhere.
    fn add_spawned_effects(&mut self, spawned: &TraitSource) {
        let rule_facts = spawned.list_variant_rule_facts();
        let has_other_rules = rule_facts.iter().any(|facts| changes_progress(facts) || !facts.spawned_kinds.is_empty());
        let may_block = spawned.has_any_trait(BLOCKING_TRAITS) || rule_facts.iter().any(|facts| facts.can_move);
        let may_push_barriers = may_block && spawned.may_ignore_solids();
        if spawned.has_unknown_trait()
            || spawned.has_any_trait(UNMODELED_TRAITS)
            || has_other_rules
            || may_push_barriers
        {
            self.add_action(ActionEffect::Unknown, None);
        }
        let may_move_others = may_block || spawned.has_trait("spring");
        if may_move_others || spawned.has_trait("stompable") {
            self.add_action(ActionEffect::Flight, None);
        }
        if may_move_others || spawned.has_any_trait(DANGEROUS_TRAITS) {
            self.add_action(ActionEffect::Kill, None);
        }
    }
}
