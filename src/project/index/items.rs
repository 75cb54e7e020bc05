//! The inventory items that a map can give to the player, and the variables that it can write.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::TraitReader;
use crate::Name;
use crate::engine::rules::RuleSet;
use crate::engine::{Archetype, FieldType, Level, Trait, ZoneTrait};
use crate::map::Object;
use crate::project::KindMatch;

/// The names of obtainable items.
#[derive(Clone, Debug, Default)]
pub struct ItemSet {
    /// The items that built-in traits and rules give.
    pub names: BTreeSet<Name>,
    /// The variables that switches and rules write.
    pub variables: BTreeSet<Name>,
    /// Whether a trait that is not built in is in use. It may give any item and write any variable.
    pub has_custom_source: bool,
}

impl ItemSet {
    /// Collects the items of pickups and chests that are placed in a map, or that anything in it can spawn.
    /// `level` is the compiled map.
    pub fn collect(reader: TraitReader, level: &Level) -> Self {
        let mut collector = ItemCollector {
            reader,
            items: Self::default(),
            visited_kinds: FxHashSet::default(),
            spawned_kinds: FxHashSet::default(),
        };
        for (object, kind) in reader.iter_objects() {
            collector.visit_kind(kind, Some(object));
        }
        collector.visit_spawn_layer(level);
        collector.visit_rules(level);
        collector.items
    }

    /// Whether the player may obtain `item`.
    pub fn may_contain(&self, item: &str) -> bool {
        self.has_custom_source || self.names.contains(item)
    }

    /// Whether the variable `name` may be written.
    pub fn may_write(&self, name: &str) -> bool {
        self.has_custom_source || self.variables.contains(name)
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.variables.extend(other.variables.iter().cloned());
        self.names.extend(other.names.iter().cloned());
        self.has_custom_source |= other.has_custom_source;
    }
}

struct ItemCollector<'a> {
    reader: TraitReader<'a>,
    items: ItemSet,
    /// The indices of the entity kinds that were visited without an object.
    visited_kinds: FxHashSet<usize>,
    /// The indices of the entity kinds that something spawns.
    spawned_kinds: FxHashSet<usize>,
}

impl<'a> ItemCollector<'a> {
    fn visit_spawn_layer(&mut self, level: &Level) {
        let rules = &self.reader.loaded.project.rules;
        if rules.tiles.spawn.is_none() {
            return;
        }
        // The first archetypes are the kinds without overrides, which is what spawn tiles use.
        for spawn in level.spawns.iter().filter(|spawn| (spawn.archetype as usize) < rules.entities.len()) {
            if let Some(kind) = rules.kind_named(&level.archetypes[spawn.archetype as usize].kind) {
                self.visit_kind(kind, None);
            }
        }
    }

    /// Adds what the rules of the level's zones do, and those of the entities that are placed or that can be spawned.
    fn visit_rules(&mut self, level: &Level) {
        let rules = &self.reader.loaded.project.rules;
        let placed_archetypes: FxHashSet<_> = level.spawns.iter().map(|spawn| spawn.archetype as usize).collect();
        let mut pending: Vec<_> =
            level.zones().iter().flat_map(|zone| zone.traits.iter().filter_map(ZoneTrait::as_rules)).collect();
        let mut archetypes: Vec<_> = level.archetypes.iter().enumerate().collect();
        loop {
            let is_used = |(index, archetype): &mut (usize, &Archetype)| {
                let kind = rules.kind_named(&archetype.kind);
                placed_archetypes.contains(index)
                    || kind.is_some_and(|kind| kind.kind.is_player() || self.spawned_kinds.contains(&kind.index))
            };
            let used_archetypes = archetypes.extract_if(.., is_used);
            pending
                .extend(used_archetypes.flat_map(|(_, archetype)| archetype.traits.iter().filter_map(Trait::as_rules)));
            let Some(RuleSet { facts, .. }) = pending.pop() else { return };
            self.items.names.extend(facts.given_items.iter().cloned());
            self.items.variables.extend(facts.set_variables.iter().cloned());
            for archetype in facts.spawned_kinds.iter().filter_map(|index| level.archetypes.get(*index as usize)) {
                if let Some(kind) = rules.kind_named(&archetype.kind) {
                    self.spawned_kinds.insert(kind.index);
                    self.visit_kind(kind, None);
                }
            }
        }
    }

    /// Adds the items of `kind` and of every kind that it spawns, directly or indirectly.
    fn visit_kind(&mut self, kind: KindMatch<'a>, object: Option<&'a Object>) {
        let reader = self.reader;
        let mut pending = vec![(kind, object)];
        while let Some((kind, object)) = pending.pop() {
            if object.is_none() && !self.visited_kinds.insert(kind.index) {
                continue;
            }
            self.items.has_custom_source |= reader.has_custom_trait(kind);
            if let Some(item) = reader.read_field(kind, object, "pickup", "item") {
                self.items.names.insert(item.text());
            }
            if let Some(items) = reader.read_field(kind, object, "chest", "item") {
                self.items.names.extend(items.text().split(',').map(|item| item.trim().into()));
            }
            for trait_name in ["switch", "plate", "trigger"] {
                self.items
                    .variables
                    .extend(reader.read_field(kind, object, trait_name, "variable").map(|name| name.text()));
            }
            for trait_name in kind.kind.traits.keys() {
                let fields = reader.registry.describe(trait_name, kind.is_zone).map_or(&[][..], |(_, fields)| fields);
                for (field_name, _) in fields.iter().filter(|(_, field)| field.field_type == FieldType::Kind) {
                    let value = reader.read_field(kind, object, trait_name, field_name);
                    let spawned = value.and_then(|value| reader.loaded.project.rules.kind_named(&value.text()));
                    if let Some(spawned) = spawned.filter(|spawned| !spawned.is_zone) {
                        self.spawned_kinds.insert(spawned.index);
                        // An entity inherits the properties of the zone that spawns it.
                        pending.push((spawned, object.filter(|_| kind.is_zone)));
                    }
                }
            }
        }
    }
}
