//! Writes an [`AutoLayer`] as a rule map.
//!
//! Every rule is a square of one size, filled with `Ignore` tiles, so that Tiled tests all rules on the same cells
//! while drawing. Tiled lets later rules overwrite earlier ones, so the squares are in reverse order of priority, after
//! one that clears the output layers. What Tiled has no notation for is on a layer that it skips. The rules of a
//! sequence are in order of priority instead.

use std::collections::BTreeMap;

use super::sequence::OUTSIDE_LAYER;
use super::{AutoLayer, MAX_REACH, PatternRule, RuleIndex};
use crate::automap::MatchType;
use crate::geometry::{IRect, IVec2, ivec2};
use crate::map::{
    Content, DUAL_GRID_CLASS, Gid, Map, Name, Object, ObjectLayer, Properties, PropertyValue, STATE_LAYER_CLASS,
    TileGrid, TileLayer,
};

/// The commented-out object layer that lists the groups and rules in order of priority.
pub(super) const INDEX_LAYER: &str = "//rules";
pub(super) const OPTIONS_LAYER: &str = "rule_options";
pub(super) const INDEX_VERSION: i64 = 1;
pub(super) const GROUP_CLASS: &str = "group";
/// The number of rules in one row of the rule map.
const COLUMN_COUNT: usize = 12;

/// Identifies a tile layer of the rule map. The order is that of the layers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LayerRole {
    Input {
        is_negated: bool,
        tile_index: usize,
    },
    /// A condition of a sequence on the layer `name`.
    OtherInput {
        name: Name,
        is_negated: bool,
        tile_index: usize,
    },
    Output {
        layer_index: usize,
    },
    /// Tiled has one probability for each output index, so each weight needs an index of its own.
    RandomOutput {
        output_index: usize,
        weight_bits: u64,
        layer_index: usize,
    },
    /// A hidden layer of a sequence.
    StateOutput {
        name: Name,
    },
    Outside,
}

impl LayerRole {
    pub const FIRST_INPUT: Self = Self::Input { is_negated: false, tile_index: 0 };
}

/// The tiles of one rule, each with its layer and its offset from the centre.
pub(super) type RuleTiles = Vec<(LayerRole, IVec2, Gid)>;

/// The positions of the rules in the rule map.
#[derive(Clone, Copy)]
pub(super) struct RuleGrid {
    /// The distance from a rule's centre to the edge of its square.
    pub radius: i32,
    /// The value of `AutomappingRadius`.
    pub output_reach: i32,
}

impl RuleGrid {
    fn get_area(self, square_index: usize) -> IRect {
        let side_length = 2 * self.radius + 1;
        let position = ivec2((square_index % COLUMN_COUNT) as i32, (square_index / COLUMN_COUNT) as i32);
        IRect::new(position * (side_length + 1), IVec2::splat(side_length))
    }

    /// Returns the `OffsetX` or `OffsetY` at which Tiled centres rules on the multiples of the modulus. Tiled starts to
    /// match `margin` cells outside the map, and adds that coordinate to the phase twice.
    pub fn get_zero_phase(self) -> i32 {
        let margin = 2 * self.radius + self.output_reach;
        2 * margin - self.radius
    }
}

/// A rule, or a mirror image of it, with its square.
struct PlacedRule {
    index: RuleIndex,
    rule: PatternRule,
    is_mirror_image: bool,
    area: IRect,
}

/// Returns `rule` with its pattern and outputs mirrored along the axes whose flags are in `flip_flags`.
fn mirror_rule(rule: &PatternRule, flip_flags: u32, is_dual_grid: bool) -> PatternRule {
    let is_flipped = glam::BVec2::new(flip_flags & Gid::FLIP_X != 0, flip_flags & Gid::FLIP_Y != 0);
    let mirror = |offset: IVec2, shift: i32| IVec2::select(is_flipped, -offset - shift, offset);
    let mut mirrored = rule.clone();
    // The centre of a dual-grid tile is the top left corner of the cell under test.
    let conditions = rule.pattern.iter();
    mirrored.pattern =
        conditions.map(|(offset, condition)| (mirror(*offset, is_dual_grid.into()), condition.clone())).collect();
    for output in &mut mirrored.outputs {
        output.tiles = output.tiles.iter().map(|(offset, gid)| (mirror(*offset, 0), gid.toggled(flip_flags))).collect();
    }
    mirrored
}

impl PatternRule {
    /// Returns the rule mirrored along the axes whose flags are in `flip_flags`, for a layer without a dual grid.
    pub fn to_mirror_image(&self, flip_flags: u32) -> Self {
        mirror_rule(self, flip_flags, false)
    }
}

fn create_object(map: &mut Map, area: IRect, properties: Properties) -> Object {
    let bounds = area.as_rect().scaled(map.tile_size.as_dvec2());
    map.next_object_id += 1;
    Object { id: map.next_object_id - 1, position: bounds.min, size: bounds.size(), properties, ..Object::default() }
}

/// Returns the boolean properties whose value in `flags` is true.
fn create_flags(flags: &[(&str, bool)]) -> Properties {
    let mut properties = Properties::default();
    for (name, _) in flags.iter().filter(|(_, is_set)| *is_set) {
        properties.set(name, PropertyValue::Bool(true));
    }
    properties
}

impl AutoLayer {
    pub(super) fn get_special_gid(&self, match_type: MatchType) -> Gid {
        Gid(self.special_first_gid + match_type as u32)
    }

    /// Returns `rule` and those of its mirror images that have a pattern of their own, highest priority first.
    fn list_variants(&self, rule: &PatternRule) -> Vec<PatternRule> {
        let is_dual_grid = self.output_layers.get(rule.layer_index).is_some_and(|layer| layer.is_dual_grid);
        let mut variants = vec![rule.clone()];
        for (flip_flags, is_enabled) in [
            (Gid::FLIP_X, rule.mirrors_x),
            (Gid::FLIP_Y, rule.mirrors_y),
            (Gid::FLIP_X | Gid::FLIP_Y, rule.mirrors_x && rule.mirrors_y),
        ] {
            if is_enabled {
                let mirrored = mirror_rule(rule, flip_flags, is_dual_grid);
                if variants.iter().all(|variant| variant.pattern != mirrored.pattern) {
                    variants.push(mirrored);
                }
            }
        }
        variants
    }

    /// Returns the rules and their mirror images with their squares, highest priority first.
    fn place_rules(&self) -> (RuleGrid, Vec<PlacedRule>) {
        let mut placed_rules = Vec::new();
        for (group_index, group) in self.groups.iter().enumerate() {
            for (rule_index, rule) in group.rules.iter().enumerate() {
                let index = RuleIndex { group: group_index, rule: rule_index };
                for (variant_index, rule) in self.list_variants(rule).into_iter().enumerate() {
                    let is_mirror_image = variant_index > 0;
                    placed_rules.push(PlacedRule { index, rule, is_mirror_image, area: IRect::default() });
                }
            }
        }
        let get_max_reach = |get_reach: fn(&PatternRule) -> i32| {
            placed_rules.iter().map(|placed| get_reach(&placed.rule)).max().unwrap_or(0).min(MAX_REACH)
        };
        let output_reach = get_max_reach(PatternRule::get_output_reach);
        let grid =
            RuleGrid { radius: get_max_reach(PatternRule::get_pattern_reach).max(output_reach).max(1), output_reach };
        let first_index = self.create_preparing_rules().len();
        let rule_count = placed_rules.len();
        for (index, placed) in placed_rules.iter_mut().enumerate() {
            let index = if self.sequence.is_some() { index } else { rule_count - 1 - index };
            placed.area = grid.get_area(first_index + index);
        }
        (grid, placed_rules)
    }

    /// Returns the rules that run before the designer's. The first clears the output layers.
    fn create_preparing_rules(&self) -> Vec<RuleTiles> {
        let empty_gid = self.get_special_gid(MatchType::Empty);
        let layer_indices = 0..self.output_layers.len();
        let clearing_tiles =
            layer_indices.map(|layer_index| (LayerRole::Output { layer_index }, IVec2::ZERO, empty_gid));
        let mut rules = vec![Vec::from_iter(clearing_tiles)];
        if let Some(sequence) = &self.sequence {
            rules[0].extend(sequence.list_clearing_tiles(empty_gid));
            rules.extend(sequence.create_copying_rules(self));
        }
        rules
    }

    /// Returns the rule that occupies `cell` of the rule map, itself or by a mirror image.
    pub fn find_rule_at(&self, cell: IVec2) -> Option<RuleIndex> {
        self.place_rules().1.iter().find(|placed| placed.area.contains(cell)).map(|placed| placed.index)
    }

    /// Returns the rule map, which Tiled runs with the same result as Playtile.
    pub fn to_rule_map(&self) -> Map {
        let (grid, placed_rules) = self.place_rules();
        let preparing_rules = self.create_preparing_rules().into_iter().enumerate();
        let mut squares = Vec::from_iter(preparing_rules.map(|(index, tiles)| (grid.get_area(index), tiles)));
        squares.extend(placed_rules.iter().map(|placed| (placed.area, self.list_rule_tiles(&placed.rule))));
        let bounds = squares.iter().map(|(area, _)| *area).fold(IRect::default(), IRect::union);
        let mut map = Map { size: bounds.max, next_layer_id: 1, next_object_id: 1, ..self.base.clone() };
        map.properties.set("AutomappingRadius", PropertyValue::Int(grid.output_reach.into()));
        map.properties.set("IgnoreLock", PropertyValue::Bool(true));
        map.properties.set("MatchOutsideMap", PropertyValue::Bool(true));
        map.properties.set("OverflowBorder", PropertyValue::Bool(self.extends_border && self.sequence.is_none()));
        if self.sequence.is_some() {
            map.properties.set("MatchInOrder", PropertyValue::Bool(true));
        }

        let mut grids = BTreeMap::<LayerRole, TileGrid>::new();
        for (area, tiles) in squares {
            let padding = vec![self.get_special_gid(MatchType::Ignore); area.area() as usize];
            grids.entry(LayerRole::FIRST_INPUT).or_default().write(area, &padding);
            let center = area.min + area.size() / 2;
            for (role, offset, gid) in tiles.into_iter().filter(|(_, offset, _)| area.contains(center + offset)) {
                grids.entry(role).or_default().set(center + offset, gid);
            }
        }
        self.add_tile_layers(&mut map, grids);
        self.add_options_layer(&mut map, grid, &placed_rules);
        self.add_index_layer(&mut map, &placed_rules);
        map
    }

    fn list_pattern_conditions(&self, rule: &PatternRule) -> RuleTiles {
        let mut tiles = RuleTiles::new();
        for (&offset, condition) in &rule.pattern {
            if condition.tiles.is_empty() {
                let match_type = if condition.is_negated { MatchType::Empty } else { MatchType::NonEmpty };
                tiles.push((LayerRole::FIRST_INPUT, offset, self.get_special_gid(match_type)));
            }
            for (tile_index, gid) in condition.tiles.iter().enumerate() {
                tiles.push((LayerRole::Input { is_negated: condition.is_negated, tile_index }, offset, *gid));
            }
        }
        tiles
    }

    fn list_rule_tiles(&self, rule: &PatternRule) -> RuleTiles {
        let mut tiles = match &self.sequence {
            Some(sequence) => sequence.list_condition_tiles(self, rule),
            None => self.list_pattern_conditions(rule),
        };
        let layer_index = rule.layer_index.min(self.output_layers.len().saturating_sub(1));
        for (output_index, output) in rule.outputs.iter().enumerate() {
            let role = if rule.outputs.len() == 1 && output.weight == 1.0 {
                LayerRole::Output { layer_index }
            } else {
                LayerRole::RandomOutput { output_index, weight_bits: output.weight.to_bits(), layer_index }
            };
            for (offset, gid) in &output.tiles {
                let gid = if gid.is_empty() { self.get_special_gid(MatchType::Empty) } else { *gid };
                tiles.push((role.clone(), *offset, gid));
            }
        }
        tiles
    }

    fn add_tile_layers(&self, map: &mut Map, grids: BTreeMap<LayerRole, TileGrid>) {
        // The weights that each output index has so far, in ascending order.
        let mut weights_by_index = BTreeMap::<usize, Vec<u64>>::new();
        for (role, grid) in grids {
            let mut layer = map.new_layer("", Content::Tiles(TileLayer { grid, ..TileLayer::default() }));
            let format_input_name =
                |is_negated, name: &Name| format!("input{}_{name}", if is_negated { "not" } else { "" }).into();
            match role {
                LayerRole::Input { is_negated, .. } => {
                    layer.name = format_input_name(is_negated, &self.input_layer);
                    let flips = ["IgnoreDiagonalFlip", "IgnoreHorizontalFlip", "IgnoreVerticalFlip"];
                    layer.properties = create_flags(&flips.map(|name| (name, true)));
                }
                LayerRole::OtherInput { name, is_negated, .. } => layer.name = format_input_name(is_negated, &name),
                LayerRole::StateOutput { name } => {
                    layer.name = format!("output_{name}").into();
                    layer.class = STATE_LAYER_CLASS.into();
                }
                LayerRole::Outside => layer.name = OUTSIDE_LAYER.into(),
                LayerRole::Output { layer_index } => {
                    let Some(output_layer) = self.output_layers.get(layer_index) else { continue };
                    layer.name = format!("output_{}", output_layer.name).into();
                    layer.class = if output_layer.is_dual_grid { DUAL_GRID_CLASS } else { "" }.into();
                }
                LayerRole::RandomOutput { output_index, weight_bits, layer_index } => {
                    let Some(output_layer) = self.output_layers.get(layer_index) else { continue };
                    let weights = weights_by_index.entry(output_index).or_default();
                    if !weights.contains(&weight_bits) {
                        weights.push(weight_bits);
                    }
                    layer.name = format!("output{}.{}_{}", output_index + 1, weights.len(), output_layer.name).into();
                    layer.properties.set("Probability", PropertyValue::Float(f64::from_bits(weight_bits)));
                }
            }
            map.layers.push(layer);
        }
    }

    fn add_options_layer(&self, map: &mut Map, grid: RuleGrid, placed_rules: &[PlacedRule]) {
        let mut content = ObjectLayer::default();
        for PlacedRule { index, rule, area, .. } in placed_rules {
            let is_enabled = rule.is_enabled && self.groups[index.group].is_enabled;
            let mut options = create_flags(&[("Disabled", !is_enabled)]);
            if rule.chance < 1.0 {
                options.set("Probability", PropertyValue::Float(rule.chance));
            }
            for (axis, modulo, offset) in [("X", rule.modulo.x, rule.offset.x), ("Y", rule.modulo.y, rule.offset.y)] {
                if modulo > 1 {
                    let phase = grid.get_zero_phase() + offset.rem_euclid(modulo);
                    options.set(&format!("Mod{axis}"), PropertyValue::Int(modulo.into()));
                    options.set(&format!("Offset{axis}"), PropertyValue::Int(phase.into()));
                }
            }
            if !options.is_empty() {
                content.objects.push(create_object(map, *area, options));
            }
        }
        let layer = map.new_layer(OPTIONS_LAYER, Content::Objects(content));
        map.layers.push(layer);
    }

    fn add_index_layer(&self, map: &mut Map, placed_rules: &[PlacedRule]) {
        let mut content = ObjectLayer::default();
        let mut originals = placed_rules.iter().filter(|placed| !placed.is_mirror_image);
        for group in &self.groups {
            let object = create_object(map, IRect::default(), create_flags(&[("disabled", !group.is_enabled)]));
            content.objects.push(Object { name: group.name.clone(), class: GROUP_CLASS.into(), ..object });
            for PlacedRule { rule, area, .. } in originals.by_ref().take(group.rules.len()) {
                // In a disabled group every rule has the option `Disabled`, so its own state is stored here.
                let is_disabled = !rule.is_enabled && !group.is_enabled;
                let flags = [("disabled", is_disabled), ("mirror_x", rule.mirrors_x), ("mirror_y", rule.mirrors_y)];
                content.objects.push(create_object(map, *area, create_flags(&flags)));
            }
        }
        let mut layer = map.new_layer(INDEX_LAYER, Content::Objects(content));
        layer.visible = false;
        layer.properties.set("version", PropertyValue::Int(INDEX_VERSION));
        map.layers.push(layer);
    }
}
