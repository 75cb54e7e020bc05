//! Translates the traits of a map's objects into actions.
//!
//! Proofs rely on the actions covering everything that can happen. So a trait that is not listed in `trait_source` has
//! the effect [`ActionEffect::Unknown`].

mod entities;
mod spawned_kinds;
mod zones;

use rustc_hash::FxHashMap;

use super::Movement;
use super::actions::{Action, ActionEffect, Depletion, ObjectModel};
use super::ranges::RangeFinder;
use super::trait_source::{TraitSource, find_rule_facts};
use crate::Name;
use crate::engine::rules::RuleFacts;
use crate::engine::{Entity, Level, Link, State, Tags};
use crate::geometry::{DVec2, IRect, Rect};
use crate::project::index::TraitReader;
use crate::project::{LoadedMap, Stage};

/// The count of an item that can be obtained again and again.
const UNLIMITED_COUNT: i64 = 1 << 32;

/// Whether rules can change more than how things move.
fn changes_progress(facts: &RuleFacts) -> bool {
    let name_lists = [&facts.given_items, &facts.taken_items, &facts.set_variables];
    facts.can_win
        || facts.can_teleport
        || !facts.signalled_links.is_empty()
        || name_lists.iter().any(|names| !names.is_empty())
}

/// Whether `entity` has weight at some time.
fn may_press_plates(entity: &Entity, source: &TraitSource) -> bool {
    let may_fall = entity.falls || source.read_required_item("float").is_some();
    may_fall && (entity.tags.has(Tags::MORTAL) || source.has_any_trait(&["health", "switch"]) || source.may_block())
}

/// Whether `source` spawns an entity that may press a plate, or that may spawn one.
fn may_spawn_weights(source: &TraitSource) -> bool {
    let is_plain_shot = |spawned: &TraitSource| {
        spawned.has_only_traits(&["projectile"]) && spawned.list_variant_rule_facts().is_empty()
    };
    source.list_spawned_kinds().iter().any(|(_, spawned)| !is_plain_shot(spawned))
}

/// The objects of one map, and what they can do.
pub struct Classification {
    pub movement: Movement,
    /// The height of the highest bounce in the map, in px.
    pub max_bounce: f64,
    /// Sorted by ID.
    pub objects: Vec<ObjectModel>,
    pub actions: Vec<Action>,
}

/// Collects the objects and actions of one map.
pub struct Classifier<'a> {
    level: &'a Level,
    state: &'a State,
    movement: Movement,
    ranges: RangeFinder<'a>,
    /// The height of the highest bounce in the map.
    max_bounce: f64,
    /// The ranges of the entities other than the player that can press a plate. `None` stands for the whole map.
    weight_ranges: Vec<Option<Rect>>,
    objects: Vec<ObjectModel>,
    actions: Vec<Action>,
}

impl<'a> Classifier<'a> {
    /// `state` is the initial state of `stage`.
    pub fn classify_map(stage: &Stage, state: &State) -> Classification {
        let level = &*stage.level;
        let loaded = LoadedMap { path: stage.path.clone(), map: stage.map.clone(), project: stage.project.clone() };
        let reader = TraitReader { loaded: &loaded, registry: &loaded.project.registry };
        let rules = &loaded.project.rules;
        let objects_by_key: FxHashMap<_, _> =
            reader.iter_objects().map(|(object, kind)| (*object.key, (object, kind))).collect();
        let find_source = |id: u32, kind_name: &str, size| {
            let object = stage.objects.get(&id).and_then(|key| objects_by_key.get(key));
            let kind = object.map(|(_, kind)| *kind).or_else(|| rules.kind_named(kind_name))?;
            let zone_rules =
                level.zone(id).and_then(|zone| zone.traits.iter().find_map(|behavior| behavior.as_rules()));
            let entity_facts = state.entity(id).and_then(|entity| find_rule_facts(level.archetype(entity)));
            let rule_facts = zone_rules.map(|rules| &rules.facts).or(entity_facts);
            Some(TraitSource { reader, level, kind, object: object.map(|(object, _)| *object), rule_facts, size })
        };
        let placed_entities = state.entities().filter(|entity| level.spawn(entity.id).is_some());
        let mut entities: Vec<_> = placed_entities
            .filter_map(|entity| Some((*entity, find_source(entity.id, &level.archetype(entity).kind, entity.size)?)))
            .collect();
        let zones: Vec<_> = level
            .zones()
            .iter()
            .filter_map(|zone| Some((zone, find_source(zone.id, &zone.kind, DVec2::ZERO)?)))
            .collect();
        let mut players: Vec<_> = entities.extract_if(.., |(entity, _)| entity.id == state.player_id).collect();
        if players.is_empty() {
            // The player keeps the kind that it had on the previous map.
            for kind in rules.all_kinds().filter(|kind| !kind.is_zone && kind.kind.is_player()) {
                let entity = Entity { id: Entity::FIRST_SPAWNED_ID, ..level.prototype(kind.index as u32) };
                let rule_facts = find_rule_facts(level.archetype(&entity));
                players
                    .push((entity, TraitSource { reader, level, kind, object: None, rule_facts, size: entity.size }));
            }
        }
        let movement =
            Movement::new(level.world.gravity, &players.iter().map(|(_, source)| *source).collect::<Vec<_>>());
        let ranges = RangeFinder::new(level, state, &entities);
        let weights = entities.iter().filter(|(entity, source)| may_press_plates(entity, source));
        let mut weight_ranges: Vec<_> = weights.map(|(entity, source)| ranges.find_range(entity, source)).collect();
        let entity_sources = players.iter().chain(&entities).map(|(_, source)| source);
        if entity_sources.chain(zones.iter().map(|(_, source)| source)).any(may_spawn_weights) {
            weight_ranges.push(None);
        }
        let bounces =
            entities.iter().map(|(_, source)| movement.compute_rise(source.read_number("spring", "speed"), 0.0));
        let max_bounce = bounces.fold(movement.stomp_rise, f64::max);
        let (objects, actions) = Default::default();
        let mut classifier = Classifier { level, state, movement, ranges, max_bounce, weight_ranges, objects, actions };
        for (entity, source) in &players {
            classifier.add_player(entity, source);
        }
        for (entity, source) in &entities {
            classifier.add_entity(entity, source);
        }
        for (zone, source) in &zones {
            classifier.add_zone(zone, source, &zones);
        }
        classifier.into_classification()
    }

    fn into_classification(mut self) -> Classification {
        self.objects.retain(|object| {
            !object.action_indices.is_empty() || object.is_mechanism || !object.tested_names.is_empty()
        });
        self.objects.sort_by_key(|object| object.id);
        for (object_index, object) in self.objects.iter().enumerate() {
            for action in &mut self.actions[object.action_indices.clone()] {
                action.object_index = object_index;
            }
        }
        let Self { movement, max_bounce, objects, actions, .. } = self;
        Classification { movement, max_bounce, objects, actions }
    }

    /// Adds an object, to which the following actions belong.
    fn begin_object(&mut self, id: u32, area: Rect, source: &TraitSource) -> &mut ObjectModel {
        let is_scripted = source.has_unknown_trait() || source.rule_facts.is_some_and(changes_progress);
        self.objects.push(ObjectModel {
            id,
            kind: source.kind.name.clone(),
            area,
            action_indices: self.actions.len()..self.actions.len(),
            tested_names: source.iter_trait_names().filter_map(|name| source.read_required_item(name)).collect(),
            is_mechanism: is_scripted,
            is_reversible: is_scripted,
            is_scripted,
            resets: self.level.world.reset_on_entry || source.read_flag("reset", "on_entry"),
            ..ObjectModel::default()
        });
        if source.has_unknown_trait() {
            self.add_action(ActionEffect::Unknown, None);
        }
        if let Some(facts) = source.rule_facts {
            self.add_rules(facts);
        }
        self.add_spawned_kinds(source);
        self.get_object()
    }

    /// Adds every command of the rules as if it could fire at any time, whatever its conditions.
    fn add_rules(&mut self, facts: &RuleFacts) {
        let tested_names = facts.tested_items.iter().chain(&facts.taken_items).chain(&facts.tested_variables);
        self.get_object().tested_names.extend(tested_names.cloned());
        for item in &facts.given_items {
            self.add_item(item.clone(), UNLIMITED_COUNT, None, Depletion::Never);
        }
        let signalled_ids = facts.signalled_links.iter().flat_map(|link| self.list_signalled_ids(*link)).collect();
        if facts.can_move || !facts.signalled_links.is_empty() {
            let is_placed = self.objects.last().is_some_and(|object| self.level.spawn(object.id).is_some());
            self.add_action(ActionEffect::Kill, None).depletion =
                if is_placed { Depletion::Removal } else { Depletion::Never };
        }
        let optional_effects = [
            (changes_progress(facts), ActionEffect::Signal(signalled_ids)),
            (facts.can_move, ActionEffect::Flight),
            (facts.can_win, ActionEffect::Win),
            (facts.can_teleport, ActionEffect::Unknown),
        ];
        let effects = optional_effects.into_iter().filter_map(|(is_possible, effect)| is_possible.then_some(effect));
        for effect in effects.chain(facts.set_variables.iter().cloned().map(ActionEffect::SetVariable)) {
            self.add_action(effect, None);
        }
    }

    fn get_object(&mut self) -> &mut ObjectModel {
        self.objects.last_mut().expect("`begin_object` has been called")
    }

    fn add_action(&mut self, effect: ActionEffect, cells: Option<IRect>) -> &mut Action {
        self.get_object().action_indices.end += 1;
        let (required_items, condition) = Default::default();
        let depletion = Depletion::Never;
        self.actions.push_mut(Action {
            object_index: 0,
            effect,
            cells,
            required_items,
            condition,
            depletion,
            is_indirect: false,
        })
    }

    /// Adds an action of the trait `trait_name`, which may require an item.
    fn add_trait_action(
        &mut self,
        source: &TraitSource,
        trait_name: &str,
        effect: ActionEffect,
        cells: Option<IRect>,
    ) -> &mut Action {
        let action = self.add_action(effect, cells);
        action.required_items.extend(source.read_required_item(trait_name));
        action
    }

    fn add_item(&mut self, item: Name, count: i64, cells: Option<IRect>, depletion: Depletion) -> &mut Action {
        let count = if self.get_object().resets || depletion == Depletion::Never { UNLIMITED_COUNT } else { count };
        let action = self.add_action(ActionEffect::Give { item, count }, cells);
        action.depletion = depletion;
        action
    }

    /// Returns the IDs of the objects that a signal to `link` may reach.
    fn list_signalled_ids(&self, link: Link) -> Vec<u32> {
        let is_area = self.level.spawn(link.0).is_none();
        let area = self.level.place(link).filter(|_| is_area).map(|target| target.area);
        let is_inside = |entity: &&Entity| area.is_some_and(|area| area.contains(entity.center()));
        self.state.entities().filter(is_inside).map(|entity| entity.id).chain([link.0]).collect()
    }

    fn add_switch(&mut self, source: &TraitSource, trait_name: &str, cells: Option<IRect>, depletion: Depletion) {
        let link = Link(source.read_number(trait_name, "target") as u32);
        let variable = Some(source.read_text(trait_name, "variable")).filter(|name| !name.is_empty());
        let signal = ActionEffect::Signal(self.list_signalled_ids(link));
        for effect in [signal].into_iter().chain(variable.map(ActionEffect::SetVariable)) {
            let action = self.add_trait_action(source, trait_name, effect, cells);
            action.condition = source.read_text(trait_name, "condition");
            action.depletion = depletion;
        }
        let object = self.get_object();
        object.is_mechanism = true;
        object.is_reversible |= depletion == Depletion::Never;
        object.is_latching |=
            trait_name == "trigger" || (trait_name == "switch" && source.read_number("switch", "seconds") == 0.0);
    }
}
