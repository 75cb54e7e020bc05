//! Reads the traits and rules of a kind, and lists the built-in traits by what they can do.

use crate::Name;
use crate::engine::rules::RuleFacts;
use crate::engine::{Archetype, FieldType, Level, REQUIRES, Setting};
use crate::geometry::DVec2;
use crate::map::Object;
use crate::project::KindMatch;
use crate::project::index::TraitReader;

/// The entity traits that do not move their entity.
pub const STATIONARY_TRAITS: &[&str] = &[
    "block",
    "bonus_block",
    "breaker",
    "chest",
    "conveyor",
    "crumble",
    "enemy",
    "face",
    "float",
    "gate",
    "gun",
    "harmful",
    "health",
    "lock",
    "pickup",
    "plate",
    "reset",
    "spring",
    "stompable",
    "switch",
    "talk",
    "timed_block",
];
/// The traits that move an entity only sideways, and that do not make it push others.
pub const WALKER_TRAITS: &[&str] =
    &["enemy", "face", "harmful", "health", "pickup", "reset", "shell", "stompable", "walk"];
/// The traits of a player whose effect on the height of a jump is bounded by [`Movement`].
pub const BOUNDED_PLAYER_TRAITS: &[&str] = &[
    "air_jump",
    "breaker",
    "climb",
    "dash",
    "drop_through",
    "face",
    "go",
    "gun",
    "health",
    "jump",
    "melee",
    "player",
    "reset",
    "stomper",
    "wall_slide",
];
/// The other entity traits that are known.
const MOVING_TRAITS: &[&str] =
    &["chase", "click_walk", "follow_path", "patrol", "projectile", "roam", "steer", "wall_jump"];
/// The entity traits that can kill the player.
pub const DANGEROUS_TRAITS: &[&str] = &["follow_path", "gun", "harmful", "melee", "projectile", "shell", "stomper"];
/// The entity traits that can make their entity an obstacle.
pub const BLOCKING_TRAITS: &[&str] = &["block", "crumble", "gate", "timed_block"];
const ZONE_TRAITS: &[&str] = &[
    "checkpoint",
    "door",
    "flow",
    "goal",
    "guarded",
    "hazard",
    "message",
    "music",
    "reset",
    "room",
    "spawner",
    "trigger",
];

/// A kind, with the object whose properties override its fields.
#[derive(Clone, Copy)]
pub struct TraitSource<'a> {
    pub reader: TraitReader<'a>,
    pub level: &'a Level,
    pub kind: KindMatch<'a>,
    pub object: Option<&'a Object>,
    pub rule_facts: Option<&'a RuleFacts>,
    pub size: DVec2,
}

impl<'a> TraitSource<'a> {
    pub fn iter_trait_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.kind.kind.traits.keys().map(Name::as_str)
    }

    pub fn has_trait(&self, name: &str) -> bool {
        self.kind.kind.traits.contains_key(name)
    }

    pub fn has_any_trait(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has_trait(name))
    }

    /// Whether its entity is an obstacle at some time.
    pub fn may_block(&self) -> bool {
        self.has_any_trait(BLOCKING_TRAITS) || self.has_moving_rules()
    }

    /// Whether solid entities do not stop its entity at some time. If that is solid too, it pushes them.
    pub fn may_ignore_solids(&self) -> bool {
        self.has_any_trait(&["follow_path", "projectile"]) || self.read_flag("float", "through_walls")
    }

    pub fn has_only_traits(&self, names: &[&str]) -> bool {
        self.iter_trait_names().all(|name| names.contains(&name)) && !self.has_moving_rules()
    }

    pub fn has_moving_rules(&self) -> bool {
        self.rule_facts.is_some_and(|facts| facts.can_move)
    }

    pub fn has_unknown_trait(&self) -> bool {
        let entity_traits = [STATIONARY_TRAITS, WALKER_TRAITS, BOUNDED_PLAYER_TRAITS, MOVING_TRAITS];
        let lists = if self.kind.is_zone { &[ZONE_TRAITS][..] } else { &entity_traits };
        self.reader.has_custom_trait(self.kind)
            || self.iter_trait_names().any(|name| lists.iter().all(|list| !list.contains(&name)))
    }

    fn read_field(&self, trait_name: &str, field_name: &str) -> Option<Setting> {
        self.reader.read_field(self.kind, self.object, trait_name, field_name)
    }

    /// Returns a field, or 0 if the kind lacks the trait.
    pub fn read_number(&self, trait_name: &str, field_name: &str) -> f64 {
        self.read_field(trait_name, field_name).map_or(0.0, |value| value.number())
    }

    /// Returns a field, or an empty name if the kind lacks the trait.
    pub fn read_text(&self, trait_name: &str, field_name: &str) -> Name {
        self.read_field(trait_name, field_name).map(|value| value.text()).unwrap_or_default()
    }

    pub fn read_flag(&self, trait_name: &str, field_name: &str) -> bool {
        self.read_field(trait_name, field_name).is_some_and(|value| value.flag() == Some(true))
    }

    pub fn read_required_item(&self, trait_name: &str) -> Option<Name> {
        Some(self.read_text(trait_name, REQUIRES)).filter(|item| !item.is_empty())
    }

    /// Returns the items of `pickup` and `chest`, each with the name of its trait.
    pub fn list_items(&self) -> Vec<(&'static str, Name)> {
        let chest_items = self.read_text("chest", "item");
        let chest_items = chest_items.split(',').map(|item| ("chest", item.trim().into()));
        chest_items
            .chain([("pickup", self.read_text("pickup", "item"))])
            .filter(|(_, item): &(_, Name)| !item.is_empty())
            .collect()
    }

    /// Returns the rules of each archetype of its kind. A spawned entity may be of any of them.
    pub fn list_variant_rule_facts(&self) -> Vec<&'a RuleFacts> {
        let archetypes = self.level.archetypes.iter().filter(|archetype| archetype.kind == *self.kind.name);
        archetypes.filter_map(find_rule_facts).collect()
    }

    /// Returns the kinds that it spawns, each with the name of the trait that does so.
    pub fn list_spawned_kinds(&self) -> Vec<(&'a str, Self)> {
        let rules = &self.reader.loaded.project.rules;
        // An entity inherits the properties of the zone that spawns it, and then the spawn defaults.
        let inherited = self.object.filter(|_| self.kind.is_zone);
        let mut spawned_kinds = Vec::new();
        for trait_name in self.iter_trait_names() {
            let fields =
                self.reader.registry.describe(trait_name, self.kind.is_zone).map_or(&[][..], |(_, fields)| fields);
            for (field_name, _) in fields.iter().filter(|(_, field)| field.field_type == FieldType::Kind) {
                let kind = rules.kind_named(&self.read_text(trait_name, field_name));
                let Some(kind) = kind.filter(|kind| !kind.is_zone) else { continue };
                let objects = [None].into_iter().chain(inherited.map(Some));
                spawned_kinds
                    .extend(objects.map(|object| (trait_name, Self { kind, object, rule_facts: None, ..*self })));
            }
        }
        for &archetype in self.rule_facts.iter().flat_map(|facts| &facts.spawned_kinds) {
            let kind =
                self.level.archetypes.get(archetype as usize).and_then(|archetype| rules.kind_named(&archetype.kind));
            let objects = [None].into_iter().chain(inherited.map(Some));
            spawned_kinds.extend(
                objects.filter_map(|object| Some(("rules", Self { kind: kind?, object, rule_facts: None, ..*self }))),
            );
        }
        spawned_kinds
    }
}

pub fn find_rule_facts(archetype: &Archetype) -> Option<&RuleFacts> {
    Some(&archetype.traits.iter().find_map(|behavior| behavior.as_rules())?.facts)
}
