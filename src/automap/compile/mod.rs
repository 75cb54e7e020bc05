//! Compiling a rule map.

mod inputs;
mod layers;
mod outputs;
mod regions;

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use self::layers::RuleLayers;
use self::regions::{MAX_RULE_SIDE, RuleRegion};
use super::options::MapOptions;
use super::random::{mix_cell, mix_hash, mix_text};
use super::region::get_cell_bounds;
use super::rule::{Output, RuleTile};
use super::tilesets::RuleTileset;
use super::{Diagnostic, MatchType, Rule, RuleMap};
use crate::geometry::IVec2;
use crate::map::{CustomTypes, Gid, Layer, Map, TileGrid, TileRef, slot_of};
use crate::project::AssetCache;

/// The meaning of a cell of a rule map.
#[derive(Clone, Copy)]
enum RuleCell {
    Blank,
    Tile(RuleTile),
    Special(MatchType),
}

struct Compiler<'a> {
    map: &'a Map,
    types: Arc<CustomTypes>,
    /// The result so far.
    rule_map: RuleMap,
    resolved_gids: FxHashMap<Gid, RuleCell>,
    rule_hashes: FxHashSet<u64>,
}

impl RuleMap {
    /// Compiles `source`, the linked content of the file at `path`. Fails at its first error.
    pub fn compile(path: &Path, source: Arc<Map>, assets: &AssetCache) -> Result<Self, Diagnostic> {
        let types = match assets.custom_types(&source.directory) {
            Err(error) if error.is_pending() => return Err(error.into()),
            result => result.unwrap_or_default(),
        };
        // Every tileset is requested before a pending one fails, so that they load in one round.
        let tilesets = Vec::from_iter(source.tilesets.iter().map(|slot| RuleTileset::new(slot, &source, assets)));
        let rule_map = Self {
            path: path.into(),
            source: source.clone(),
            rules: Vec::new(),
            warnings: Vec::new(),
            options: MapOptions::default(),
            input_layers: IndexSet::new(),
            output_layers: IndexSet::new(),
            tilesets: tilesets.into_iter().collect::<Result<_, _>>()?,
            conditions: IndexSet::new(),
            output_tiles: IndexSet::new(),
            layer_properties: Vec::new(),
            extent: 0,
        };
        let mut compiler = Compiler {
            map: &source,
            types,
            rule_map,
            resolved_gids: FxHashMap::default(),
            rule_hashes: FxHashSet::default(),
        };
        let layers = compiler.classify_layers()?;
        compiler.rule_map.options.matches_in_order = layers.is_legacy();
        for name in compiler.rule_map.options.read_properties(&source.properties) {
            let message = format!("the property {name:?} is no option of a rule map");
            compiler.rule_map.warnings.push(Diagnostic::new(path, None, None, message));
        }
        for region in compiler.find_regions(&layers)? {
            compiler.add_rule(&layers, region)?;
        }
        Ok(compiler.rule_map)
    }
}

impl Compiler<'_> {
    fn add_warning(&mut self, layer: &Layer, cell: Option<IVec2>, message: impl Display) {
        self.rule_map.warnings.push(Diagnostic::new(&self.rule_map.path, Some(&layer.name), cell, message));
    }

    fn create_error(&self, layer: &Layer, cell: IVec2, message: impl Display) -> Diagnostic {
        Diagnostic::new(&self.rule_map.path, Some(&layer.name), Some(cell), message)
    }

    /// Returns an error about all of `layer`, located at its first tile or object.
    fn create_layer_error(&self, layer: &Layer, message: impl Display) -> Diagnostic {
        let tile_cells = layer.grid().into_iter().flat_map(TileGrid::tiles).map(|(cell, _)| cell);
        let object_cells = layer.objects().iter().map(|object| super::objects::get_object_cells(self.map, object).min);
        Diagnostic::new(&self.rule_map.path, Some(&layer.name), tile_cells.chain(object_cells).next(), message)
    }

    /// Returns a diagnostic about the rule that has `cell`, located on the first layer with a tile there.
    fn create_rule_diagnostic(&self, cell: IVec2, message: impl Display) -> Diagnostic {
        let layer = self.map.all_layers().find(|layer| layer.grid().is_some_and(|grid| !grid.get(cell).is_empty()));
        Diagnostic::new(&self.rule_map.path, layer.map(|layer| &layer.name), Some(cell), message)
    }

    fn read_cell(&mut self, layer: &Layer, cell: IVec2) -> Result<RuleCell, Diagnostic> {
        let gid = layer.grid().map_or(Gid::EMPTY, |grid| grid.get(cell));
        self.resolve_gid(gid).map_err(|message| self.create_error(layer, cell, message))
    }

    fn resolve_gid(&mut self, gid: Gid) -> Result<RuleCell, String> {
        if gid.is_empty() {
            return Ok(RuleCell::Blank);
        }
        if let Some(cell) = self.resolved_gids.get(&gid) {
            return Ok(*cell);
        }
        let slot_index =
            slot_of(&self.map.tilesets, gid).ok_or_else(|| format!("gid {} is in no tileset", gid.number()))?;
        let id = gid.number() - self.map.tilesets[slot_index].first_gid;
        let rule_tileset = &self.rule_map.tilesets[slot_index];
        rule_tileset.check_tile_id(id)?;
        let cell = match MatchType::of_tile(TileRef { tileset: &rule_tileset.tileset, id, gid }, &self.types) {
            Some(match_type) => RuleCell::Special(match_type),
            None => RuleCell::Tile(RuleTile { slot_index, id, flags: gid.flags() }),
        };
        self.resolved_gids.insert(gid, cell);
        Ok(cell)
    }

    fn add_rule(&mut self, layers: &RuleLayers, region: RuleRegion) -> Result<(), Diagnostic> {
        let first_cell = *region.input_cells.iter().chain(&region.output_cells).next().expect("a region has a cell");
        let size = region.bounds.size().max_element();
        if size > MAX_RULE_SIDE {
            let message = format!("the rule spans {size} cells, over the limit of {MAX_RULE_SIDE}");
            return Err(self.create_rule_diagnostic(first_cell, message));
        }
        let input_bounds = get_cell_bounds(&region.input_cells);
        let mut inputs = Vec::new();
        for groups in layers.inputs.values() {
            inputs.extend(self.compile_input(groups, &region.input_cells, input_bounds.min, layers.is_legacy())?);
        }
        let mut common_output = Output::default();
        let mut random_outputs = Vec::new();
        let mut total_weight = 0.0;
        for (index, group) in &layers.outputs {
            let output = self.compile_output(group, &region, input_bounds.min)?;
            let weight = group.weight.unwrap_or(1.0);
            // A legacy rule chooses among all indices, including the unnamed one and those that are blank.
            if index.is_empty() && !layers.is_legacy() {
                common_output = output.unwrap_or_default();
            } else if weight > 0.0 && (output.is_some() || layers.is_legacy()) {
                total_weight += weight;
                random_outputs.push((total_weight, output.unwrap_or_default()));
            }
        }
        if region.input_cells.is_empty() || region.output_cells.is_empty() {
            let missing_part = if region.input_cells.is_empty() { "input" } else { "output" };
            let message = format!("the rule is ignored, because it touches no {missing_part}");
            self.rule_map.warnings.push(self.create_rule_diagnostic(first_cell, message));
            return Ok(());
        }

        let RuleRegion { bounds, input_cells, output_cells } = region;
        let mut options = self.rule_map.options.rule_defaults;
        for (_, properties) in layers.option_areas.iter().filter(|(area, _)| area.intersection(bounds) == bounds) {
            options.read_properties(properties);
        }
        let mut rule = Rule {
            bounds,
            input_bounds,
            input_cells,
            output_cells,
            options,
            inputs,
            common_output,
            random_outputs,
            hash: 0,
        };
        rule.hash = self.hash_rule(&rule);
        // Equal rules must make independent choices.
        while !self.rule_hashes.insert(rule.hash) {
            rule.hash = mix_hash(rule.hash, self.rule_hashes.len() as u64);
        }
        self.rule_map.extent = self.rule_map.extent.max(size - 1);
        self.rule_map.rules.push(rule);
        Ok(())
    }

    /// Hashes the tests and output tiles of `rule`. Sums make it independent of the order of layers and tilesets.
    fn hash_rule(&self, rule: &Rule) -> u64 {
        let RuleMap { conditions, input_layers, output_layers, output_tiles, .. } = &self.rule_map;
        let hash_tile = |name: &str, offset: IVec2, tile: Option<RuleTile>| {
            let value = tile.map_or(0, |tile| u64::from(tile.id | tile.flags) + 1);
            mix_hash(mix_cell(mix_text(0, name), offset), value)
        };
        let input_hashes = rule.inputs.iter().flatten().flat_map(|test| {
            let condition = &conditions[test.condition_index];
            condition.patterns.iter().map(move |pattern| {
                let hash = hash_tile(&input_layers[condition.layer_index], test.offset, pattern.tile);
                mix_hash(hash, condition.is_negated.into())
            })
        });
        let output_hashes = rule
            .iter_outputs()
            .flat_map(|output| &output.tiles)
            .map(|tile| hash_tile(&output_layers[tile.layer_index].name, tile.offset, output_tiles[tile.tile_index]));
        input_hashes.chain(output_hashes).fold(0, u64::wrapping_add)
    }
}
