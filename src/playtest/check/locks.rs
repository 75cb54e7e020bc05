//! Checks that whatever waits for an item or a signal can get it.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::level::LevelChecker;
use super::{Location, ProblemCode};
use crate::Name;
use crate::engine::{Entity, Link, Mechanism, Setting, Tags, Trait, ZoneTrait};
use crate::geometry::Rect;
use crate::playtest::suggestions::{find_similar_name, format_suggestion};
use crate::project::index::ItemSet;

/// The zone traits that signal their `target`.
const SIGNAL_TRAITS: [&str; 2] = ["trigger", "guarded"];

/// Everything that a zone of the level signals.
#[derive(Default)]
pub(super) struct SignalTargets {
    ids: FxHashSet<u32>,
    /// The bounds of the targets that are not entities. All entities inside them are signalled.
    areas: Vec<Rect>,
    /// Whether a trait that is not built in is in use. It may signal anything.
    has_custom_source: bool,
}

impl SignalTargets {
    pub fn contains_id(&self, id: u32) -> bool {
        self.ids.contains(&id)
    }

    fn may_contain_entity(&self, entity: &Entity) -> bool {
        self.has_custom_source
            || self.contains_id(entity.id)
            || self.areas.iter().any(|area| area.contains(entity.center()))
    }
}

/// Returns the variable of the first gate among `traits`, which may be empty.
fn find_gate_variable<'a>(mut traits: impl Iterator<Item = &'a (dyn Trait + 'static)>) -> Option<Name> {
    traits.find_map(
        |behavior| if let Mechanism::Gate { variable, .. } = behavior.mechanism() { Some(variable) } else { None },
    )
}

impl LevelChecker<'_, '_> {
    pub fn collect_signal_targets(&self) -> SignalTargets {
        let mut targets = SignalTargets::default();
        let reader = self.checker.reader;
        let rules = &reader.loaded.project.rules;
        targets.has_custom_source = rules.all_kinds().any(|kind| reader.has_custom_trait(kind));
        let mut links = Vec::new();
        for zone in self.level.zones() {
            let fields = SIGNAL_TRAITS.iter().filter_map(|trait_name| self.read_field(zone.id, trait_name, "target"));
            links.extend(fields.map(|target| Link(target.number() as u32)));
            links.extend(
                zone.traits.iter().filter_map(ZoneTrait::as_rules).flat_map(|rules| &rules.facts.signalled_links),
            );
        }
        for behavior in self.level.archetypes.iter().flat_map(|archetype| archetype.traits.iter()) {
            if let Mechanism::Switch { target, .. } = behavior.mechanism() {
                links.push(target);
            }
            links.extend(behavior.as_rules().iter().flat_map(|rules| &rules.facts.signalled_links));
        }
        for link in links {
            if targets.ids.insert(link.0) && self.level.spawn(link.0).is_none() {
                targets.areas.extend(self.level.place(link).map(|target| target.area));
            }
        }
        targets
    }

    /// Returns a trait field of the object behind the entity or zone `id`.
    fn read_field(&self, id: u32, trait_name: &str, field_name: &str) -> Option<Setting> {
        let (object, kind) = self.get_object(id)?;
        self.checker.reader.read_field(kind, Some(object), trait_name, field_name)
    }

    /// Returns the key of a lock, which may be an object or a spawn tile.
    fn read_lock_key(&self, lock: &Entity) -> Option<Name> {
        let reader = self.checker.reader;
        let kind = reader.loaded.project.rules.kind_named(&self.level.archetype(lock).kind)?;
        let object = self.get_object(lock.id).map(|(object, _)| object);
        reader.read_field(kind, object, "lock", "key").map(|key| key.text())
    }

    fn waits_for_signal(&self, id: u32, trait_name: &str) -> bool {
        self.read_field(id, trait_name, "waits").is_some_and(|waits| waits.flag() == Some(true))
    }

    pub fn check_locks(&mut self, signal_targets: &SignalTargets) {
        let level = self.level;
        let reader = self.checker.reader;
        let local_items = LazyCell::new(|| ItemSet::collect(reader, level));
        for zone in level.zones() {
            let mut items = zone.goal().into_iter().chain(zone.traits.iter().filter_map(ZoneTrait::required_item));
            if let Some(item) = items.find(|item| !item.is_empty() && !local_items.may_contain(item)) {
                self.check_project_item(item, &zone.kind, self.locate(zone.id, zone.area), &local_items);
            }
            let is_signalled = signal_targets.has_custom_source || signal_targets.contains_id(zone.id);
            if !is_signalled && self.waits_for_signal(zone.id, "spawner") {
                self.report_missing_trigger(&zone.kind, self.locate(zone.id, zone.area));
            }
        }
        for entity in self.compiled.state.entities() {
            let archetype = level.archetype(entity);
            // The player's abilities are the same in every map, and a project may not have placed their items yet.
            let items =
                archetype.traits.iter().filter_map(Trait::required_item).filter(|_| !entity.tags.has(Tags::PLAYER));
            for item in items.filter(|item| !local_items.may_contain(item)).take(1) {
                self.check_project_item(item, &archetype.kind, self.locate(entity.id, entity.bounds()), &local_items);
            }
        }
        let may_wait = |entity: &&Entity| entity.tags.has(Tags::LOCK | Tags::CARRIER);
        for entity in self.compiled.state.entities().filter(may_wait) {
            if signal_targets.may_contain_entity(entity) {
                continue;
            }
            let kind_name = &level.archetype(entity).kind;
            let location = self.locate(entity.id, entity.bounds());
            if level.archetype(entity).traits.iter().any(|behavior| behavior.as_rules().is_some()) {
                continue;
            }
            if let Some(variable) = find_gate_variable(level.archetype(entity).traits.iter()) {
                self.check_gate(&variable, kind_name, location, &local_items);
                continue;
            }
            // A lock that has health can be destroyed instead.
            match self.read_lock_key(entity).filter(|_| !entity.tags.has(Tags::MORTAL)) {
                Some(key) if key.is_empty() => self.report_missing_trigger(kind_name, location),
                Some(key) if !local_items.may_contain(&key) => {
                    self.check_project_item(&key, kind_name, location, &local_items)
                }
                None if self.waits_for_signal(entity.id, "follow_path") => {
                    self.report_missing_trigger(kind_name, location)
                }
                _ => {}
            }
        }
    }

    /// Reports `item`, which is not among `local_items`, unless another map gives it.
    fn check_project_item(&mut self, item: &str, kind_name: &str, location: Location, local_items: &ItemSet) {
        let project_items = &self.checker.get_project_index().items;
        if project_items.may_contain(item) {
            return;
        }
        let similar_name = find_similar_name(item, local_items.names.union(&project_items.names).map(Name::as_str));
        let fix = format_suggestion(similar_name, "Place a pickup or a chest that gives it");
        let message = format!("This `{kind_name}` needs the item `{item}`, which nothing in the project gives");
        self.checker.add_error(ProblemCode::MissingItem, location, message, fix);
    }

    /// Reports a closed gate that nothing signals, unless some map writes its `variable`.
    fn check_gate(&mut self, variable: &str, kind_name: &str, location: Location, local_items: &ItemSet) {
        if variable.is_empty() {
            self.report_missing_trigger(kind_name, location);
        } else if !local_items.may_write(variable) && !self.checker.get_project_index().items.may_write(variable) {
            let names = self.checker.get_project_index().items.variables.iter().map(Name::as_str);
            let fix = format_suggestion(
                find_similar_name(variable, names),
                "Give a switch, a plate or a trigger that variable",
            );
            let message =
                format!("This `{kind_name}` waits for the variable `{variable}`, which nothing in the project sets");
            self.checker.add_warning(ProblemCode::NoTrigger, location, message, fix);
        }
    }

    fn report_missing_trigger(&mut self, kind_name: &str, location: Location) {
        let message = format!("This `{kind_name}` waits for a signal, but nothing targets it");
        self.checker.add_warning(ProblemCode::NoTrigger, location, message, "Link a trigger or a guarded zone to it");
    }
}
