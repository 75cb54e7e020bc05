//! Which layers and cells a change can affect.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Name;
use crate::automap::RuleSet;
use crate::automap::options::Border;
use crate::automap::rule::{CellTest, OutputLayer};
use crate::automap::window::Window;
use crate::geometry::{IRect, IVec2};
use crate::map::{Gid, Map, TileGrid};

/// Returns the layers that rules write from `changed_layers`, directly or through other layers.
pub(super) fn list_affected_layers(rules: &RuleSet, changed_layers: &FxHashSet<Name>) -> FxHashSet<OutputLayer> {
    let mut affected_layers = FxHashSet::default();
    for rule_map in &rules.rule_maps {
        let is_changed =
            |name| changed_layers.contains(name) || affected_layers.contains(&OutputLayer::for_tiles(name));
        if rule_map.input_layers().any(is_changed) {
            affected_layers.extend(rule_map.output_layers.iter().cloned());
        }
    }
    affected_layers
}

/// Returns the tile layers that a rule can fill from nothing, as opposed to those that rules only modify in place.
pub(in crate::automap) fn list_generated_layers(rules: &RuleSet) -> FxHashSet<OutputLayer> {
    let mut layers = FxHashSet::default();
    for rule_map in &rules.rule_maps {
        for rule in &rule_map.rules {
            let tiles = rule.iter_outputs().flat_map(|output| &output.tiles);
            for layer_index in FxHashSet::from_iter(tiles.map(|tile| tile.layer_index)) {
                let layer = &rule_map.output_layers[layer_index];
                let input_index = rule_map.input_layers.get_index_of(&layer.name);
                let is_generator = |tests: &Vec<CellTest>| {
                    let conditions = tests.iter().map(|test| &rule_map.conditions[test.condition_index]);
                    let mut own_conditions = conditions.filter(|it| Some(it.layer_index) == input_index);
                    input_index.is_none()
                        || own_conditions.clone().count() < tests.len() && own_conditions.all(|it| it.accepts_empty())
                };
                if rule.inputs.iter().any(is_generator) {
                    layers.insert(layer.clone());
                }
            }
        }
    }
    layers
}

/// Returns the radius of the rules of the in-order auto-layer that writes `layer`, if there is one. An import fills such
/// a layer with the random choices of another program, which no run reproduces, so comparing runs cannot find stale cells.
pub(super) fn get_owner_radius(rules: &RuleSet, layer: &OutputLayer) -> Option<i32> {
    let mut owners = rules.rule_maps.iter().filter(|it| it.is_auto_layer() && it.options.matches_in_order);
    owners.find(|rule_map| rule_map.output_layers.contains(layer)).map(|rule_map| rule_map.extent / 2)
}

/// Returns the largest distance between a cell that is read and a cell that is written as a result.
pub(in crate::automap) fn get_reach(rules: &RuleSet) -> i32 {
    let mut reach_by_layer = FxHashMap::<&Name, i32>::default();
    for rule_map in &rules.rule_maps {
        let input_reach = rule_map.input_layers().filter_map(|name| reach_by_layer.get(name).copied()).max();
        // Rules that read the output of one another can reach arbitrarily far. Three steps of that are followed.
        let has_feedback = rule_map.options.matches_in_order
            && rule_map.output_layers().any(|name| rule_map.input_layers.contains(name));
        let reach = input_reach.unwrap_or(0) + rule_map.extent * if has_feedback { 3 } else { 1 };
        for layer in &rule_map.output_layers {
            let layer_reach = reach_by_layer.entry(&layer.name).or_default();
            *layer_reach = reach.max(*layer_reach);
        }
    }
    reach_by_layer.into_values().max().unwrap_or(0)
}

/// Returns a rectangle around the cells of `map` within `distance` of `area`, also across an edge that wraps.
pub(in crate::automap) fn grow_area(area: IRect, distance: i32, map: &Map, rules: &RuleSet) -> IRect {
    if map.infinite {
        return area.grown(distance);
    }
    let wraps = rules.rule_maps.iter().any(|rule_map| rule_map.options.border == Border::Wrap);
    if wraps { Border::Wrap } else { Border::Empty }.resolve_area(area.grown(distance), map.cell_bounds())
}

/// Returns the bounds of `area` and of those `contested_cells` that are connected to it. With `NoOverlappingOutput`, a
/// change of one match can decide any other among them.
pub(in crate::automap) fn include_contested_cells(mut area: IRect, contested_cells: &[IVec2]) -> IRect {
    let mut unvisited = Window::new(&TileGrid::default(), crate::automap::region::get_cell_bounds(contested_cells));
    for &cell in contested_cells {
        unvisited.set(cell, Gid(1));
    }
    let mut stack = Vec::from_iter(contested_cells.iter().copied().filter(|cell| area.contains(*cell)));
    while let Some(cell) = stack.pop() {
        area = area.union(IRect::new(cell, IVec2::ONE));
        for neighbour in IRect::new(cell, IVec2::ONE).grown(1).cells() {
            if !unvisited.get(neighbour).is_empty() {
                unvisited.set(neighbour, Gid::EMPTY);
                stack.push(neighbour);
            }
        }
    }
    area
}
