//! Finding the rule that made a cell.

use super::matcher::BoundCondition;
use super::region::Region;
use super::rule::{CellTest, Output, OutputLayer, TileOutput};
use super::run::{Run, find_grid};
use super::tilesets::TilesetBinding;
use super::update::reach::{get_reach, grow_area, include_contested_cells, list_generated_layers};
use super::{RuleId, RuleMap, RuleSet};
use crate::Name;
use crate::geometry::{IRect, IVec2};
use crate::map::{Gid, Map};

/// The most cells that are evaluated for rules with `NoOverlappingOutput`.
const MAX_SEARCH_CELLS: u64 = 1 << 14;

/// Returns the rule that made the tile at `cell` of the layer `layer_name`. No record is kept in the map: the rules are
/// evaluated around the cell, and the last one that outputs this tile there is returned.
pub fn find_origin(map: &Map, rules: &RuleSet, layer_name: &str, cell: IVec2, seed: u64) -> Option<RuleId> {
    let name = Name::from(layer_name);
    let gid = find_grid(map, &name)?.get(cell);
    let target = OutputLayer::for_tiles(&name);
    if gid.is_empty() || !rules.rule_maps.iter().any(|rule_map| rule_map.output_layers.contains(&target)) {
        return None;
    }
    let generated_layers = list_generated_layers(rules);
    let cell_area = IRect::new(cell, IVec2::ONE);
    let margin = get_reach(rules) + 1;
    let mut area = grow_area(cell_area, margin, map, rules);
    let run = loop {
        let mut run = Run::new(map, rules, seed);
        run.start_trace(&generated_layers);
        run.apply_rule_maps(Region::new(area), None).ok()?;
        let required_area = grow_area(include_contested_cells(cell_area, &run.contested_cells), margin, map, rules);
        if area.union(required_area) == area || area.area() > MAX_SEARCH_CELLS {
            break run;
        }
        area = grow_area(area, area.size().max_element() / 2, map, rules);
    };
    let rule_number = run.layers[&target].origins.get(cell).0 as usize;
    match rule_number.checked_sub(1) {
        Some(index) => rules.iter_rule_ids().nth(index),
        None => find_replacing_rule(map, rules, &target, cell, gid),
    }
}

/// Returns the last rule that replaces its own input, and whose output and remaining input are present around `cell`.
/// Such a rule no longer matches once it is applied.
fn find_replacing_rule(map: &Map, rules: &RuleSet, target: &OutputLayer, cell: IVec2, gid: Gid) -> Option<RuleId> {
    for (rule_map_index, rule_map) in rules.rule_maps.iter().enumerate().rev() {
        let Some(layer_index) = rule_map.output_layers.get_index_of(target) else { continue };
        let binding = TilesetBinding::new(&rule_map.tilesets, map);
        let is_at_cell = |tile: &&TileOutput| {
            tile.layer_index == layer_index && binding.get_gid(rule_map.output_tiles[tile.tile_index]) == Some(gid)
        };
        for (rule_index, rule) in rule_map.rules.iter().enumerate().rev().filter(|(_, rule)| rule.is_enabled()) {
            for output in rule.iter_outputs() {
                for position in output.tiles.iter().filter(is_at_cell).map(|tile| cell - tile.offset) {
                    let is_present =
                        |tests: &Vec<CellTest>| is_applied(map, rule_map, &binding, tests, output, position);
                    if rule.inputs.iter().any(is_present) {
                        return Some(RuleId { rule_map_index, rule_index });
                    }
                }
            }
        }
    }
    None
}

/// Whether `output` overwrites the cell of one of `tests`, and the other tests pass at `position`.
fn is_applied(
    map: &Map,
    rule_map: &RuleMap,
    binding: &TilesetBinding,
    tests: &[CellTest],
    output: &Output,
    position: IVec2,
) -> bool {
    let get_layer_name =
        |test: &CellTest| &rule_map.input_layers[rule_map.conditions[test.condition_index].layer_index];
    let is_overwritten = |test: &CellTest| {
        let mut tiles = output.tiles.iter().filter(|tile| tile.offset == test.offset);
        tiles.any(|tile| rule_map.output_layers[tile.layer_index].name == *get_layer_name(test))
    };
    let passes = |test: &CellTest| {
        let gid = find_grid(map, get_layer_name(test)).map_or(Gid::EMPTY, |grid| grid.get(position + test.offset));
        BoundCondition::new(&rule_map.conditions[test.condition_index], binding).accepts(gid)
    };
    tests.iter().any(is_overwritten) && tests.iter().all(|test| is_overwritten(test) || passes(test))
}
