//! Reads an [`AutoLayer`] from the tiles of its rule map, so that it includes edits made in Tiled.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::write::{GROUP_CLASS, INDEX_LAYER, INDEX_VERSION, OPTIONS_LAYER, RuleGrid};
use super::{AutoLayer, Condition, MAX_REACH, Output, OutputLayer, PatternRule, RuleGroup, Sequence};
use crate::automap::{AUTO_LAYER_CLASS, MatchType, SPECIAL_TILESET};
use crate::geometry::{IRect, IVec2, Rect, ivec2};
use crate::map::{DUAL_GRID_CLASS, Gid, Layer, Map, Object, Properties, PropertyValue, STATE_LAYER_CLASS};

fn get_number(properties: &Properties, name: &str) -> Option<f64> {
    properties.get(name)?.as_f64()
}

fn get_flag(properties: &Properties, name: &str) -> bool {
    properties.get(name).is_some_and(PropertyValue::is_on)
}

fn get_object_area(map: &Map, object: &Object) -> IRect {
    let [min, max] = [object.position, object.position + object.size].map(|point| point / map.tile_size.as_dvec2());
    IRect::covering(Rect { min, max })
}

/// Returns all that the layers of a rule map express, without ids, visibility and layers that are empty.
fn get_meaning(map: &Map) -> Vec<impl PartialEq> {
    let is_used = |layer: &&Layer| layer.grid().is_none_or(|grid| grid.tiles().next().is_some());
    let describe_layer = |layer: &Layer| {
        let describe_object = |object: &Object| Object { id: 0, ..object.clone() };
        let objects = Vec::from_iter(layer.objects().iter().map(|object| describe_object(object)));
        (layer.name.clone(), layer.class.clone(), layer.properties.clone(), layer.grid().cloned(), objects)
    };
    map.all_layers().filter(is_used).map(describe_layer).collect()
}

impl AutoLayer {
    /// Reads a rule map that [`Self::to_rule_map`] wrote. Returns `None` for any other, and for one that has been
    /// edited in a way that writing it again would not preserve.
    pub fn from_rule_map(map: &Map) -> Option<Self> {
        let find_layer = |name: &str| map.layers.iter().find(|layer| layer.name == name);
        let index_layer = find_layer(INDEX_LAYER).filter(|_| map.class == AUTO_LAYER_CLASS && !map.infinite)?;
        if index_layer.properties.get("version") != Some(&PropertyValue::Int(INDEX_VERSION)) {
            return None;
        }
        let read_output_layer = |layer: &Layer| {
            let name = layer.name.strip_prefix("output_").filter(|_| layer.class != STATE_LAYER_CLASS)?.into();
            Some(OutputLayer { name, is_dual_grid: layer.class == DUAL_GRID_CLASS })
        };
        let mut auto_layer = Self {
            input_layer: map.layers.iter().find_map(|layer| layer.name.strip_prefix("input_"))?.into(),
            output_layers: map.layers.iter().filter_map(read_output_layer).collect(),
            extends_border: get_flag(&map.properties, "OverflowBorder"),
            sequence: Sequence::from_rule_map(map),
            groups: Vec::new(),
            base: Map { layers: Vec::new(), ..map.clone() },
            special_first_gid: map.tilesets.iter().find(|slot| slot.source.ends_with(SPECIAL_TILESET))?.first_gid,
        };
        let option_objects = find_layer(OPTIONS_LAYER)?.objects().iter();
        let options_by_area: FxHashMap<_, _> =
            option_objects.map(|object| (get_object_area(map, object), &object.properties)).collect();
        let no_options = Properties::default();
        for object in index_layer.objects().iter() {
            let is_enabled = !get_flag(&object.properties, "disabled");
            if object.class == GROUP_CLASS {
                auto_layer.groups.push(RuleGroup { name: object.name.clone(), is_enabled, rules: Vec::new() });
                continue;
            }
            let area = get_object_area(map, object);
            if area.is_empty() || area.size().max_element() > 2 * MAX_REACH + 1 {
                return None;
            }
            let mut rule = auto_layer.read_tiles(map, area)?;
            let options = options_by_area.get(&area).copied().unwrap_or(&no_options);
            let output_reach = get_number(&map.properties, "AutomappingRadius")?.clamp(0.0, MAX_REACH.into()) as i32;
            read_options(&mut rule, options, RuleGrid { radius: area.size().x / 2, output_reach });
            rule.mirrors_x = get_flag(&object.properties, "mirror_x");
            rule.mirrors_y = get_flag(&object.properties, "mirror_y");
            let group = auto_layer.groups.last_mut()?;
            rule.is_enabled = is_enabled && !(group.is_enabled && get_flag(options, "Disabled"));
            group.rules.push(rule);
        }
        let rewritten_map = auto_layer.to_rule_map();
        let is_preserved =
            get_meaning(&rewritten_map) == get_meaning(map) && rewritten_map.properties == map.properties;
        (is_preserved && !auto_layer.output_layers.is_empty()).then_some(auto_layer)
    }

    /// Reads the pattern and the outputs of the rule in `area`.
    fn read_tiles(&self, map: &Map, area: IRect) -> Option<PatternRule> {
        let center = area.min + area.size() / 2;
        let [ignore_gid, empty_gid, non_empty_gid] = [MatchType::Ignore, MatchType::Empty, MatchType::NonEmpty]
            .map(|match_type| self.get_special_gid(match_type));
        let mut rule = PatternRule { stops_later_rules: self.sequence.is_none(), ..PatternRule::new([], Vec::new()) };
        let mut outputs = BTreeMap::<usize, Output>::new();
        let mut gids = Vec::new();
        for layer in &map.layers {
            let Some(grid) = layer.grid() else { continue };
            let (prefix, target_name) = layer.name.split_once('_').unwrap_or_default();
            let is_tile_output = prefix.starts_with("output") && layer.class != STATE_LAYER_CLASS;
            grid.read(area, &mut gids);
            for (cell, &gid) in area.cells().zip(&gids).filter(|(_, gid)| !gid.is_empty() && **gid != ignore_gid) {
                let offset = cell - center;
                if let Some(sequence) = self.sequence.as_ref().filter(|_| !is_tile_output) {
                    sequence.read_condition_tile(self, &mut rule, &layer.name, offset, gid);
                } else if let Some(index_text) = prefix.strip_prefix("output") {
                    rule.layer_index = self.output_layers.iter().position(|layer| layer.name == target_name)?;
                    let output_index = index_text.split('.').next()?.parse().unwrap_or(0);
                    let output = outputs.entry(output_index).or_insert_with(|| Output::new([]));
                    output.weight = get_number(&layer.properties, "Probability").unwrap_or(1.0);
                    output.tiles.insert(offset, if gid == empty_gid { Gid::EMPTY } else { gid });
                } else if gid == empty_gid || gid == non_empty_gid {
                    rule.pattern.insert(offset, Condition { tiles: Vec::new(), is_negated: gid == empty_gid });
                } else {
                    let condition = Condition { tiles: Vec::new(), is_negated: prefix == "inputnot" };
                    rule.pattern.entry(offset).or_insert(condition).tiles.push(gid);
                }
            }
        }
        rule.outputs = outputs.into_values().collect();
        Some(rule)
    }
}

fn read_options(rule: &mut PatternRule, options: &Properties, grid: RuleGrid) {
    let get_pair = |name: &str, default: i32| {
        let [x, y] = ["X", "Y"].map(|axis| get_number(options, &format!("{name}{axis}")));
        let [x, y] = [x, y].map(|value| value.map_or(default, |value| value.clamp(-1e6, 1e6) as i32));
        ivec2(x, y)
    };
    rule.chance = get_number(options, "Probability").unwrap_or(1.0);
    rule.modulo = get_pair("Mod", 1).max(IVec2::ONE);
    rule.offset = (get_pair("Offset", 0) - grid.get_zero_phase()).rem_euclid(rule.modulo);
}
