//! Compiled rules. They are independent of the map that they are applied to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::Diagnostic;
use super::options::{MapOptions, RuleOptions};
use super::tilesets::RuleTileset;
use crate::Name;
use crate::geometry::{IRect, IVec2};
use crate::map::{Map, Object, Properties};

/// The class of the rule map of an auto-layer, which is applied while drawing whatever the user's setting is.
pub const AUTO_LAYER_CLASS: &str = "auto_layer";

/// The rule maps of one map.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    /// In the order of application.
    pub rule_maps: Vec<Arc<RuleMap>>,
}

/// Identifies a rule of a [`RuleSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RuleId {
    /// The index in [`RuleSet::rule_maps`].
    pub rule_map_index: usize,
    /// The index in [`RuleMap::rules`].
    pub rule_index: usize,
}

/// A compiled rule map.
#[derive(Debug)]
pub struct RuleMap {
    /// Its file.
    pub path: PathBuf,
    /// The map that it was compiled from.
    pub source: Arc<Map>,
    /// In the order of application: from top to bottom, then from left to right.
    pub rules: Vec<Rule>,
    /// What has no effect, and is probably a mistake.
    pub warnings: Vec<Diagnostic>,
    pub(super) options: MapOptions,
    /// The names of the tile layers that it reads.
    pub(super) input_layers: IndexSet<Name>,
    pub(super) output_layers: IndexSet<OutputLayer>,
    /// One for each slot of `source`.
    pub(super) tilesets: Vec<RuleTileset>,
    /// The distinct conditions of all rules.
    pub(super) conditions: IndexSet<Condition>,
    /// The distinct output tiles of all rules. `None` erases.
    pub(super) output_tiles: IndexSet<Option<RuleTile>>,
    /// The properties that an output copies to its layer, each with an index in `output_layers`.
    pub(super) layer_properties: Vec<(usize, Properties)>,
    /// The largest distance on either axis between two cells of one rule.
    pub(super) extent: i32,
}

/// A connected region of a rule map. Offsets are relative to `input_bounds.min`.
#[derive(Debug)]
pub struct Rule {
    /// The bounds of `input_cells` and `output_cells`.
    pub bounds: IRect,
    /// The bounds of `input_cells`.
    pub input_bounds: IRect,
    /// The input region, as cells of the rule map in row order.
    pub input_cells: Vec<IVec2>,
    /// The output region, as cells of the rule map in row order.
    pub output_cells: Vec<IVec2>,
    /// The options of the rule map, overridden by the `rule_options` objects that contain the rule.
    pub options: RuleOptions,
    /// One for each input index. The rule matches where all tests of any one pass.
    pub(super) inputs: Vec<Vec<CellTest>>,
    /// The output without an index, which every match applies.
    pub(super) common_output: Output,
    /// The outputs of which a match applies one, each with the sum of the weights up to and including its own.
    pub(super) random_outputs: Vec<(f64, Output)>,
    /// A hash of the content. Moving the rule, or editing another, leaves its random choices unchanged.
    pub(super) hash: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct OutputLayer {
    pub name: Name,
    pub is_object_layer: bool,
}

/// A tile of one of a rule map's tilesets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct RuleTile {
    pub slot_index: usize,
    pub id: u32,
    pub flags: u32,
}

/// A value that a cell is compared with. A `tile` of `None` is the empty cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Pattern {
    pub tile: Option<RuleTile>,
    pub ignored_flags: u32,
}

/// Holds for a cell that equals one of `patterns`, or if `is_negated` none of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Condition {
    /// The index in [`RuleMap::input_layers`].
    pub layer_index: usize,
    pub patterns: Vec<Pattern>,
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct CellTest {
    pub offset: IVec2,
    /// The index in [`RuleMap::conditions`].
    pub condition_index: usize,
}

/// The content of all output layers of one index within one rule.
#[derive(Debug, Default)]
pub(super) struct Output {
    pub tiles: Vec<TileOutput>,
    /// As in the rule map, each with an index in [`RuleMap::output_layers`].
    pub objects: Vec<(usize, Arc<Object>)>,
    /// The offsets that `NoOverlappingOutput` reserves, each with a layer index. All object layers share the index
    /// after the last layer.
    pub footprint: Vec<(usize, IVec2)>,
    /// Indices in [`RuleMap::layer_properties`].
    pub property_indices: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TileOutput {
    /// The index in [`RuleMap::output_layers`].
    pub layer_index: usize,
    pub offset: IVec2,
    /// The index in [`RuleMap::output_tiles`].
    pub tile_index: usize,
}

impl Condition {
    pub fn accepts_empty(&self) -> bool {
        self.patterns.iter().any(|pattern| pattern.tile.is_none()) != self.is_negated
    }
}

impl Rule {
    pub(super) fn iter_outputs(&self) -> impl Iterator<Item = &Output> {
        std::iter::once(&self.common_output).chain(self.random_outputs.iter().map(|(_, output)| output))
    }

    /// Whether the options let it apply at all.
    pub(super) fn is_enabled(&self) -> bool {
        !self.options.is_disabled && self.options.probability > 0.0
    }
}

impl RuleMap {
    /// Whether its class is [`AUTO_LAYER_CLASS`].
    pub fn is_auto_layer(&self) -> bool {
        self.source.class == AUTO_LAYER_CLASS
    }

    /// Whether both have the same layers and options, whatever their tilesets contain.
    pub fn has_same_rules(&self, other: &Self) -> bool {
        self.source.layers == other.source.layers && self.source.properties == other.source.properties
    }

    /// The names of the tile layers that it reads.
    pub fn input_layers(&self) -> impl Iterator<Item = &Name> {
        self.input_layers.iter()
    }

    /// The names of the tile layers that it writes.
    pub fn output_layers(&self) -> impl Iterator<Item = &Name> {
        self.output_layers.iter().filter(|layer| !layer.is_object_layer).map(|layer| &layer.name)
    }
}

impl RuleSet {
    /// Returns the set of those rule maps for which `predicate` holds.
    pub fn filter_rule_maps(&self, predicate: impl Fn(&RuleMap) -> bool) -> Self {
        Self { rule_maps: self.rule_maps.iter().filter(|rule_map| predicate(rule_map)).cloned().collect() }
    }

    /// Returns the rule map whose file is at `path`.
    pub fn find_rule_map(&self, path: &Path) -> Option<&Arc<RuleMap>> {
        self.rule_maps.iter().find(|rule_map| rule_map.path == path)
    }

    /// Whether the result can depend on the seed.
    pub fn has_random_choices(&self) -> bool {
        let mut rules = self.rule_maps.iter().flat_map(|rule_map| &rule_map.rules).filter(|rule| rule.is_enabled());
        rules.any(|rule| rule.options.probability < 1.0 || rule.random_outputs.len() > 1)
    }

    /// Returns a rule with its rule map.
    pub fn get_rule(&self, id: RuleId) -> (&RuleMap, &Rule) {
        let rule_map = &self.rule_maps[id.rule_map_index];
        (rule_map, &rule_map.rules[id.rule_index])
    }

    /// The ids of all rules in the order of application.
    pub(super) fn iter_rule_ids(&self) -> impl DoubleEndedIterator<Item = RuleId> {
        self.rule_maps.iter().enumerate().flat_map(|(rule_map_index, rule_map)| {
            (0..rule_map.rules.len()).map(move |rule_index| RuleId { rule_map_index, rule_index })
        })
    }
}
