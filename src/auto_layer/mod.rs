//! Auto-layers: pattern rules in the manner of LDtk, stored as an ordinary rule map of Tiled.
//!
//! An [`AutoLayer`] is the editable form of one rule map. [`AutoLayer::to_rule_map`] writes it, and
//! [`AutoLayer::from_rule_map`] reads it back. Nothing here needs the editor or accesses a file.

mod cell_types;
mod edit;
mod learn;
mod read;
mod sequence;
mod sheet;
pub mod terrain;
mod write;

use std::path::Path;

use rustc_hash::FxHashMap;

pub use self::cell_types::{
    CellBehavior, CellType, add_cell_type, add_marker_tile, create_cell_tileset, list_cell_types, set_cell_type,
};
pub use self::learn::{LearnError, LearnedRules, Sample, Variation, check_sample_area, learn_rules};
pub use self::sequence::{Mask, Sequence};
pub use self::sheet::take_unsaved_image;
use crate::automap::{AUTO_LAYER_CLASS, add_special_tileset};
use crate::geometry::IVec2;
use crate::map::{Aside, CELLS_CLASS, ElementKey, Gid, Map, Name, TilesetSlot, slot_of};
use crate::project::{AssetCache, adopt_slot, files};

/// The largest distance of a condition or an output tile from its rule's centre, in cells.
pub const MAX_REACH: i32 = 16;

/// The rules that turn one layer of cells into tiles.
///
/// Where several rules write one cell of one layer, the first in `groups` wins. Each run first clears the output
/// layers, so their content depends on the input layer and the seed alone.
#[derive(Clone, Debug, PartialEq)]
pub struct AutoLayer {
    /// The name of the layer that the patterns are matched against.
    pub input_layer: Name,
    /// The layers that rules write, from bottom to top.
    pub output_layers: Vec<OutputLayer>,
    /// Whether cells outside the map repeat the nearest cell inside. Otherwise they are empty.
    pub extends_border: bool,
    /// Set if the rules run one after another. `extends_border` then has no effect.
    pub sequence: Option<Sequence>,
    /// The rules, highest priority first.
    pub groups: Vec<RuleGroup>,
    /// The rule map without its layers. Every GID in `groups` refers to its tilesets.
    pub base: Map,
    /// The first GID of Tiled's special tiles in `base`.
    special_first_gid: u32,
}

/// A layer that rules write.
#[derive(Clone, Debug, PartialEq)]
pub struct OutputLayer {
    /// Its name in the level.
    pub name: Name,
    /// Whether it is shifted up and left by half a cell, so that each tile covers the corners of four cells.
    pub is_dual_grid: bool,
}

/// A named list of rules.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleGroup {
    /// Its label.
    pub name: Name,
    /// Whether its rules apply.
    pub is_enabled: bool,
    /// The rules, highest priority first.
    pub rules: Vec<PatternRule>,
}

/// A pattern of cells with the tiles that it produces. Positions are offsets from the cell under test, and those
/// beyond [`MAX_REACH`] are not stored.
#[derive(Clone, Debug, PartialEq)]
pub struct PatternRule {
    /// The conditions, all of which have to hold. Other cells are ignored.
    pub pattern: FxHashMap<IVec2, Condition>,
    /// The alternatives, of which each match writes one.
    pub outputs: Vec<Output>,
    /// The index in [`AutoLayer::output_layers`] of the layer that it writes.
    pub layer_index: usize,
    /// The probability, from 0 to 1, that a match is applied.
    pub chance: f64,
    /// The rule applies only to cells for which `cell % modulo == offset % modulo`.
    pub modulo: IVec2,
    /// See `modulo`.
    pub offset: IVec2,
    /// Whether it also applies with pattern and output mirrored left to right.
    pub mirrors_x: bool,
    /// Whether it also applies with pattern and output mirrored top to bottom.
    pub mirrors_y: bool,
    /// Whether it applies, if its group does.
    pub is_enabled: bool,
    /// In a [`Sequence`], whether a match keeps later rules from matching at the same cell.
    pub stops_later_rules: bool,
    /// In a [`Sequence`], the content of the cells outside the map. With `None` they satisfy no condition.
    pub outside: Option<Gid>,
    /// In a [`Sequence`], further conditions on other layers.
    pub masks: Vec<Mask>,
}

/// What one cell of a pattern must or must not hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The tiles, any of which satisfies it, with any flips. An empty list stands for every tile.
    pub tiles: Vec<Gid>,
    /// Whether the cell must not hold one of `tiles`.
    pub is_negated: bool,
}

/// One alternative result of a rule: a tile or a stamp.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// The tiles by offset. [`Gid::EMPTY`] erases what rules of lower priority wrote.
    pub tiles: FxHashMap<IVec2, Gid>,
    /// Its probability relative to the rule's other outputs. It is positive.
    pub weight: f64,
}

/// Identifies a rule of an [`AutoLayer`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RuleIndex {
    /// The index in [`AutoLayer::groups`].
    pub group: usize,
    /// The index in [`RuleGroup::rules`].
    pub rule: usize,
}

impl Condition {
    /// Creates the condition that a cell holds `tile`, or any tile if that is `None`.
    pub fn must(tile: impl Into<Option<Gid>>) -> Self {
        Self { tiles: Vec::from_iter(tile.into()), is_negated: false }
    }

    /// Creates the negation of [`Self::must`].
    pub fn must_not(tile: impl Into<Option<Gid>>) -> Self {
        Self { is_negated: true, ..Self::must(tile) }
    }

    /// Returns whether a cell that holds `gid` satisfies it.
    pub fn is_satisfied_by(&self, gid: Gid) -> bool {
        let is_listed = self.tiles.is_empty() || self.tiles.contains(&Gid(gid.number()));
        (!gid.is_empty() && is_listed) != self.is_negated
    }
}

impl Output {
    /// Creates an output of weight 1.
    pub fn new(tiles: impl IntoIterator<Item = (IVec2, Gid)>) -> Self {
        Self { tiles: tiles.into_iter().collect(), weight: 1.0 }
    }

    /// Creates an output of weight 1 that writes `gid` to the cell under test.
    pub fn from_gid(gid: Gid) -> Self {
        Self::new([(IVec2::ZERO, gid)])
    }
}

impl PatternRule {
    /// Creates an enabled rule for the first output layer, without chance, modulo or mirroring.
    pub fn new(pattern: impl IntoIterator<Item = (IVec2, Condition)>, outputs: Vec<Output>) -> Self {
        Self {
            pattern: pattern.into_iter().collect(),
            outputs,
            layer_index: 0,
            chance: 1.0,
            modulo: IVec2::ONE,
            offset: IVec2::ZERO,
            mirrors_x: false,
            mirrors_y: false,
            is_enabled: true,
            stops_later_rules: true,
            outside: None,
            masks: Vec::new(),
        }
    }

    /// Returns the largest distance of a condition from the centre.
    pub fn get_pattern_reach(&self) -> i32 {
        get_reach(self.pattern.keys())
    }

    /// Returns the largest distance of an output tile from the centre.
    pub fn get_output_reach(&self) -> i32 {
        get_reach(self.outputs.iter().flat_map(|output| output.tiles.keys()))
    }
}

fn get_reach<'a>(offsets: impl Iterator<Item = &'a IVec2>) -> i32 {
    offsets.map(|offset| offset.abs().max_element()).max().unwrap_or(0)
}

impl RuleGroup {
    /// Creates an enabled group.
    pub fn new(name: &str, rules: Vec<PatternRule>) -> Self {
        Self { name: name.into(), is_enabled: true, rules }
    }
}

impl AutoLayer {
    /// Creates an auto-layer without rules that reads `input_layer` and has one output layer. Its rule map will lie in
    /// `directory`.
    pub fn new(input_layer: &str, tile_size: IVec2, directory: &Path, assets: &AssetCache) -> Self {
        let mut base = Map {
            class: AUTO_LAYER_CLASS.into(),
            directory: Aside(directory.into()),
            ..Map::new(IVec2::ONE, tile_size)
        };
        let mut auto_layer = Self {
            input_layer: input_layer.into(),
            output_layers: Vec::new(),
            extends_border: true,
            sequence: None,
            groups: Vec::new(),
            special_first_gid: add_special_tileset(&mut base, assets),
            base,
        };
        auto_layer.add_output_layer(false);
        auto_layer
    }

    /// Adds an output layer on top of the others, and returns its index.
    pub fn add_output_layer(&mut self, is_dual_grid: bool) -> usize {
        let index = self.output_layers.len();
        let suffix = if index == 0 { String::new() } else { format!(" {}", index + 1) };
        let prefix = self.sequence.as_ref().map_or(&self.input_layer, |sequence| &sequence.name);
        let name = format!("{prefix} (auto{suffix})").into();
        self.output_layers.push(OutputLayer { name, is_dual_grid });
        index
    }

    /// Adds what `level` lacks of the input layer, the output layers and the cell types, above the layer `below` or else
    /// on top. Returns the key of the input layer.
    pub fn add_to_level(&self, level: &mut Map, below: Option<ElementKey>) -> ElementKey {
        if let Some(slot) = self.cell_slot() {
            import_tile(level, &self.base, Gid(slot.first_gid));
        }
        let input_key = level.ensure_cell_layer(&self.input_layer, below);
        level.ensure_output_layers(&self.to_rule_map());
        input_key
    }

    /// The slot of the tileset of cell types, unless the rules read a layer of ordinary tiles.
    pub fn cell_slot(&self) -> Option<&TilesetSlot> {
        find_cell_slot(&self.base)
    }

    /// Returns the rule at `index`.
    pub fn get_rule(&self, index: RuleIndex) -> Option<&PatternRule> {
        self.groups.get(index.group)?.rules.get(index.rule)
    }

    /// As [`Self::get_rule`], mutably.
    pub fn get_rule_mut(&mut self, index: RuleIndex) -> Option<&mut PatternRule> {
        self.groups.get_mut(index.group)?.rules.get_mut(index.rule)
    }

    /// Replaces every GID of the rules with the result of `replace`, which may add tilesets to `base`.
    pub fn replace_gids(&mut self, mut replace: impl FnMut(&mut Map, Gid) -> Gid) {
        let rule_gids = self.groups.iter_mut().flat_map(|group| &mut group.rules).flat_map(|rule| {
            let pattern_gids = rule.pattern.values_mut().flat_map(|condition| &mut condition.tiles);
            let output_gids = rule.outputs.iter_mut().flat_map(|output| output.tiles.values_mut());
            pattern_gids.chain(output_gids).chain(&mut rule.outside)
        });
        for gid in self.sequence.iter_mut().map(|sequence| &mut sequence.marker).chain(rule_gids) {
            *gid = replace(&mut self.base, *gid);
        }
    }

    /// All rules, highest priority first.
    pub fn rules(&self) -> impl Iterator<Item = &PatternRule> {
        self.groups.iter().flat_map(|group| &group.rules)
    }
}

/// Returns the slot of the first tileset of cell types in `map`.
pub fn find_cell_slot(map: &Map) -> Option<&TilesetSlot> {
    map.tilesets.iter().find(|slot| slot.tileset.class == CELLS_CLASS)
}

/// Returns whether two slots, of maps in the given directories, refer to one tileset. Embedded tilesets are compared by
/// their images and grids, as in Tiled.
fn is_same_tileset(slots: [(&TilesetSlot, &Path); 2]) -> bool {
    let [left, right] = slots.map(|(slot, directory)| {
        let tileset = &slot.tileset;
        if !slot.source.is_empty() {
            return (vec![files::resolve(directory, &slot.source)], None);
        }
        let image_paths = tileset.images().map(|image| files::resolve(directory, &image.source)).collect();
        (image_paths, Some((tileset.tile_size, tileset.margin, tileset.spacing, tileset.offset, tileset.id_span())))
    });
    left == right
}

/// Returns the slot of `target` that refers to the tileset of `slot`, which belongs to a map in `directory`.
pub fn find_same_slot<'a>(target: &'a Map, slot: &TilesetSlot, directory: &Path) -> Option<&'a TilesetSlot> {
    target.tilesets.iter().rfind(|other| is_same_tileset([(other, &target.directory), (slot, directory)]))
}

/// Returns the GID in `target` of the tile that `gid` denotes in `source`, and adds its tileset if `target` lacks it.
pub fn import_tile(target: &mut Map, source: &Map, gid: Gid) -> Gid {
    let Some(slot) = slot_of(&source.tilesets, gid).map(|index| &source.tilesets[index]) else { return Gid::EMPTY };
    let id = gid.number() - slot.first_gid;
    // A tileset that has grown since it was added may have no GID for `id` before the next tileset starts.
    let has_room = |first_gid: u32| {
        target.tilesets.iter().all(|other| other.first_gid <= first_gid || other.first_gid > first_gid + id)
    };
    let first_gid = match find_same_slot(target, slot, &source.directory) {
        Some(other) if has_room(other.first_gid) => other.first_gid,
        Some(other) => target.add_tileset(&other.source.clone(), slot.tileset.clone()),
        None => adopt_slot(target, slot, &source.directory),
    };
    gid.with_number(first_gid + id)
}
