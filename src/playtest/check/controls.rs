//! Checks that the traits which read the player's input are on the player, and that ability pickups have an effect.

use rustc_hash::FxHashMap;

use super::level::LevelChecker;
use super::{Location, ProblemCode};
use crate::engine::{Archetype, Entity, Tags, Trait, ZoneTrait};
use crate::project::KindMatch;

/// The presets' ability pickups, whose items have the same names, with the traits that they are meant for.
const ABILITY_PICKUPS: [(&str, &str); 3] = [("wings", "air_jump"), ("boots", "dash"), ("claws", "wall_jump")];

impl LevelChecker<'_, '_> {
    pub fn check_controls(&mut self) {
        let level = self.level;
        let project = &self.checker.loaded.project;
        let mut first_entities = FxHashMap::<u32, &Entity>::default();
        for entity in self.compiled.state.entities() {
            first_entities.entry(entity.archetype).or_insert(entity);
        }
        for (index, archetype) in (0..).zip(&level.archetypes) {
            let Some(kind) = project.rules.kind_named(&archetype.kind) else { continue };
            let entity = first_entities.get(&index);
            let location = entity.map(|entity| self.locate(entity.id, entity.bounds()));
            if let Some(location) = location.clone() {
                self.check_ability_pickup(kind, location);
            }
            // A kind without an object may be spawned during play, unless it serves as a base for others.
            let definitions = || project.merged["entities"].as_object().into_iter().flatten();
            let may_spawn = || {
                index as usize == kind.index && definitions().all(|(_, other)| other["extends"] != kind.name.as_str())
            };
            let prototype = level.prototype(index);
            if !prototype.tags.has(Tags::PLAYER)
                && let Some(trait_names) = self.list_input_traits(kind, archetype, &prototype)
                && let Some(location) = location.or_else(|| may_spawn().then(|| self.checker.locate_project_file()))
            {
                let message = format!(
                    "The kind `{}` is not the player, but follows the player's input through {trait_names}",
                    kind.name
                );
                let fix = "Use a rule or a trait that acts by itself, such as `walk`, or set `gun.fires_on`";
                self.checker.add_warning(ProblemCode::PlayerInput, location, message, fix);
            }
        }
    }

    /// Returns the names of the traits of `archetype` that read buttons or clicks, as a list for a message.
    fn list_input_traits(&self, kind: KindMatch, archetype: &Archetype, prototype: &Entity) -> Option<String> {
        let registry = self.checker.reader.registry;
        // An archetype has the registered traits of its kind, in the same order.
        let names = kind.kind.traits.keys().filter(|name| registry.describe(name, false).is_some());
        let mut input_names = Vec::new();
        for (name, behavior) in names.zip(archetype.traits.iter()) {
            if !behavior.buttons().is_empty() || (name == "click_walk" && prototype.tags.has(Tags::CLICK_WALKER)) {
                input_names.push(format!("`{name}`"));
            }
        }
        (!input_names.is_empty()).then(|| input_names.join(", "))
    }

    fn check_ability_pickup(&mut self, kind: KindMatch, location: Location) {
        let Some((item, trait_name)) = ABILITY_PICKUPS.into_iter().find(|(item, _)| item == kind.name) else { return };
        let level = self.level;
        let entity_items =
            level.archetypes.iter().flat_map(|archetype| archetype.traits.iter().filter_map(Trait::required_item));
        let zone_items = level
            .zones()
            .iter()
            .flat_map(|zone| zone.traits.iter().filter_map(ZoneTrait::required_item).chain(zone.goal()));
        let is_customized = self.checker.loaded.project.file.get(&["entities", item]).is_some();
        if !is_customized && entity_items.chain(zone_items).all(|required_item| required_item != item) {
            let message = format!("No trait requires the item `{item}`, so this pickup grants no ability");
            let fix =
                format!("In the kind editor, add `{trait_name}` to the player and set its `requires` to `{item}`");
            self.checker.add_warning(ProblemCode::UnusedAbility, location, message, fix);
        }
    }
}
