//! The actions of zones.

use super::super::actions::{ActionEffect, Depletion};
use super::super::trait_source::TraitSource;
use super::Classifier;
use crate::engine::{Role, Zone};

/// Returns an upper bound on the share of gravity that is cancelled within `zone`, where overlapping flows add up.
fn sum_buoyancy(zone: &Zone, zones: &[(&Zone, TraitSource)]) -> f64 {
    let flows = zones.iter().filter(|(other, _)| other.is(Role::Medium) && other.area.grown(-0.01).overlaps(zone.area));
    flows.map(|(_, source)| source.read_number("flow", "buoyancy")).sum()
}

/// Whether clearing the arena `source` has no effect other than a pickup, whose item has an action of its own.
fn is_optional_arena(source: &TraitSource) -> bool {
    let is_pickup = |spawned: &TraitSource| {
        spawned.has_only_traits(&["float", "pickup"]) && spawned.list_variant_rule_facts().is_empty()
    };
    source.read_number("guarded", "target") == 0.0
        && source.list_spawned_kinds().iter().all(|(_, spawned)| is_pickup(spawned))
}

impl Classifier<'_> {
    /// `zones` are all zones of the map.
    pub(super) fn add_zone(&mut self, zone: &Zone, source: &TraitSource, zones: &[(&Zone, TraitSource)]) {
        let cells = Some(self.movement.get_contact_cells(zone.area));
        let size = self.movement.max_size;
        self.begin_object(zone.id, zone.area, source);
        for trait_name in source.iter_trait_names() {
            let effect = match trait_name {
                "goal" => {
                    let item = Some(source.read_text("goal", "needs")).filter(|item| !item.is_empty());
                    self.add_trait_action(source, "goal", ActionEffect::Win, cells).required_items.extend(item);
                    continue;
                }
                "door" => match (zone.exit(), zone.door().and_then(|door| self.level.arrival(door, size))) {
                    (Some(exit), _) => ActionEffect::Exit(exit.clone()),
                    (None, Some(feet)) => ActionEffect::Teleport(feet),
                    (None, None) => continue,
                },
                "checkpoint" => ActionEffect::Checkpoint(self.level.standing_point(zone.area, size)),
                "hazard" => ActionEffect::Kill,
                "flow" if sum_buoyancy(zone, zones) > 1.0 || source.read_number("flow", "push_y") < 0.0 => {
                    ActionEffect::Flight
                }
                "flow" if source.read_flag("flow", "swim") || source.read_number("flow", "buoyancy") > 0.0 => {
                    ActionEffect::Buoyancy(zone.area.min.y)
                }
                "guarded" if is_optional_arena(source) => continue,
                "guarded" => {
                    self.add_switch(source, "guarded", None, Depletion::Slot("guard phase", 2.0));
                    continue;
                }
                "trigger" => {
                    let is_final = source.read_flag("trigger", "once");
                    self.add_switch(
                        source,
                        "trigger",
                        cells,
                        if is_final { Depletion::Slot("fired", 1.0) } else { Depletion::Never },
                    );
                    // Its target may be the player. A signal fires it from anywhere.
                    if source.read_number("trigger", "target") as u32 == self.state.player_id {
                        self.add_action(ActionEffect::Kill, None);
                    }
                    continue;
                }
                _ => continue,
            };
            self.add_trait_action(source, trait_name, effect, cells);
        }
    }
}
