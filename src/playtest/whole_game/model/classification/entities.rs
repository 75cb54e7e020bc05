//! The actions of the player and of the placed entities.

use super::super::actions::{ActionEffect, Depletion, GateSettings};
use super::super::trait_source::{BLOCKING_TRAITS, BOUNDED_PLAYER_TRAITS, DANGEROUS_TRAITS, TraitSource};
use super::Classifier;
use crate::engine::{Blocking, Entity, Tags};
use crate::geometry::Rect;

impl Classifier<'_> {
    pub(super) fn add_player(&mut self, player: &Entity, source: &TraitSource) {
        self.begin_object(player.id, player.bounds(), source).is_mechanism = false;
        if self.level.world.win_when_clear {
            self.add_action(ActionEffect::Win, None);
        }
        for name in source.iter_trait_names() {
            let effect = match name {
                "air_jump" => ActionEffect::ExtraRise(self.movement.compute_air_jump_rise(source)),
                "dash" => ActionEffect::ExtraRise(self.movement.compute_dash_rise(source)),
                "health" if source.read_number("health", "knockback") > 0.0 => ActionEffect::Flight,
                "float" if source.read_flag("float", "through_walls") => ActionEffect::Unknown,
                _ if BOUNDED_PLAYER_TRAITS.contains(&name) => continue,
                "block" | "click_walk" | "float" | "steer" | "wall_jump" => ActionEffect::Flight,
                _ => ActionEffect::Unknown,
            };
            self.add_trait_action(source, name, effect, None);
        }
    }

    pub(super) fn add_entity(&mut self, entity: &Entity, source: &TraitSource) {
        let range = self.ranges.find_range(entity, source);
        let cells = range.map(|range| self.movement.get_contact_cells(range));
        self.begin_object(entity.id, entity.bounds(), source);
        if source.has_trait("player") {
            // A further player obeys the same inputs, and collects items and opens locks wherever it is.
            self.add_action(ActionEffect::Unknown, None);
        }
        self.add_support(entity, source, range);
        self.add_barrier(entity, source, range);
        for (trait_name, item) in source.list_items() {
            let depletion = if trait_name == "chest" { Depletion::Slot("chest open", 1.0) } else { Depletion::Removal };
            self.add_item(item, 1, cells, depletion).required_items.extend(source.read_required_item(trait_name));
        }
        if source.read_number("pickup", "heal") > 0.0 {
            self.add_trait_action(source, "pickup", ActionEffect::Heal, cells).depletion = Depletion::Removal;
        }
        let key = source.read_text("lock", "key");
        if !key.is_empty() {
            self.add_trait_action(source, "lock", ActionEffect::Unlock(key), cells).depletion = Depletion::Removal;
        }
        if source.has_trait("switch") {
            let is_touched = !source.read_text("switch", "activation").starts_with(['h', 'H']);
            let is_final = source.read_flag("switch", "once") && source.read_number("switch", "seconds") == 0.0;
            let depletion = if is_final { Depletion::Slot("switch on", 1.0) } else { Depletion::Never };
            self.add_switch(source, "switch", cells.filter(|_| is_touched), depletion);
            self.get_object().followed_variable = source.read_text("switch", "variable");
        }
        if source.has_trait("plate") {
            let is_touched = source.read_flag("plate", "player_only") || !self.may_be_weighted(range);
            self.add_switch(source, "plate", cells.filter(|_| is_touched), Depletion::Never);
        }
        let can_crush = source.may_block() && range.is_none();
        if can_crush || source.has_any_trait(DANGEROUS_TRAITS) {
            let has_long_reach = source.has_trait("gun") || source.has_trait("melee");
            // A shot outlasts the entity that has fired it.
            let depletion = if has_long_reach { Depletion::Never } else { Depletion::Removal };
            self.add_action(ActionEffect::Kill, cells.filter(|_| !has_long_reach)).depletion = depletion;
        }
        if source.has_trait("lock") || source.has_trait("gate") {
            self.get_object().is_mechanism = true;
        }
    }

    /// Whether an entity other than the player may press a plate that stays within `plate_range`.
    fn may_be_weighted(&self, plate_range: Option<Rect>) -> bool {
        self.weight_ranges.iter().any(|weight_range| {
            weight_range
                .zip(plate_range)
                .is_none_or(|(weight_range, plate_range)| weight_range.grown(1.0).overlaps(plate_range))
        })
    }

    /// Adds the height that the player gains by standing or bouncing on `entity`.
    fn add_support(&mut self, entity: &Entity, source: &TraitSource, range: Option<Rect>) {
        if source.has_trait("conveyor") && !entity.facing.is_sideways() {
            self.add_action(ActionEffect::Flight, range.map(|range| self.movement.get_contact_cells(range)));
        }
        let is_bouncy = source.has_trait("spring") || source.has_trait("stompable");
        if !is_bouncy && !source.has_any_trait(BLOCKING_TRAITS) {
            return;
        }
        let Some(range) = range else {
            self.add_action(ActionEffect::Flight, None);
            return;
        };
        let bounce = if source.has_trait("spring") {
            self.max_bounce
        } else if is_bouncy {
            self.movement.stomp_rise
        } else {
            0.0
        };
        let cells = if is_bouncy || range != entity.bounds() {
            self.movement.get_contact_cells(range)
        } else {
            self.movement.get_top_cells(range)
        };
        self.add_action(ActionEffect::Support(range.min.y - bounce), Some(cells));
    }

    fn add_barrier(&mut self, entity: &Entity, source: &TraitSource, range: Option<Rect>) {
        let is_solid = source.has_trait("gate") || entity.blocking == Blocking::Solid;
        let is_temporary = source.has_any_trait(&["crumble", "health", "pickup", "timed_block"])
            || ["block", "gate"].iter().any(|name| source.read_required_item(name).is_some())
            || entity.tags.has(Tags::MORTAL);
        let cells = self.movement.get_covered_cells(entity.bounds());
        let object = self.get_object();
        object.barrier_cells = (is_solid && !is_temporary && range == Some(entity.bounds())).then_some(cells);
        object.gate = source.has_trait("gate").then(|| GateSettings {
            starts_open: source.read_flag("gate", "open"),
            variable: source.read_text("gate", "variable"),
            threshold: source.read_number("gate", "threshold").trunc(),
        });
    }
}
