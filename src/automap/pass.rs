//! Applying one rule map to a region.

use indexmap::IndexSet;

use super::matcher::{Matcher, WORD_BITS};
use super::objects::ObjectPlacement;
use super::options::Border;
use super::random::{mix_hash, sample_uniform};
use super::region::Region;
use super::rule::{CellTest, Output, RuleTile};
use super::run::{ERASED, Run, TargetLayer};
use super::tilesets::TilesetBinding;
use super::window::Window;
use super::{Rule, RuleId, RuleMap};
use crate::geometry::{IRect, IVec2, ivec2};
use crate::map::{Gid, TileGrid};
use crate::progress::track_items;

/// The pass stopped at an output tile whose tileset the map lacks. It is repeated once that is added.
pub(super) struct MissingTile(pub RuleTile);

/// The part of a [`TargetLayer`] that a pass can write.
pub(super) struct OutputWindow {
    pub cells: Window,
    pub written: Window,
    pub origins: Window,
    reference: Window,
    bounds: IRect,
    is_locked: bool,
    pub is_written: bool,
    /// The index of the input layer with the same name.
    input_index: Option<usize>,
}

/// What a pass did. It takes effect when [`Run`] merges it.
#[derive(Default)]
pub(super) struct PassResult {
    /// One for each output layer of the rule map.
    pub layers: Vec<OutputWindow>,
    /// The region, extended by the output regions of all matches.
    pub region: Region,
    /// The cells that `DeleteTiles` erased.
    pub erased_cells: Vec<IVec2>,
    pub placements: Vec<ObjectPlacement>,
    /// Indices in `RuleMap::layer_properties`, in the order of last use.
    pub property_indices: IndexSet<usize>,
    /// In a traced run, the cells that matches with `NoOverlappingOutput` competed for.
    pub contested_cells: Vec<IVec2>,
}

pub(super) struct Pass<'a> {
    run: &'a Run<'a>,
    rule_map_index: usize,
    rule_map: &'a RuleMap,
    /// A match must have a cell within the rule map's radius of it.
    region: &'a Region,
    /// Whether `region` is the whole map, so that every match is in it and none extends it.
    covers_map: bool,
    /// All cells that a match can read or write.
    area: IRect,
    border: Border,
    matcher: Matcher,
    /// The gid of each of `rule_map.output_tiles`.
    output_gids: Vec<Option<Gid>>,
    /// For each layer of a footprint, the number of the last rule that reserved each cell.
    reservations: Vec<Window>,
    result: PassResult,
}

/// A rule with the values that all its matches share.
struct ActiveRule<'a> {
    rule: &'a Rule,
    id: RuleId,
    /// Its position among all rules of the set, from 1.
    number: Gid,
    /// The bounds of its cells as offsets.
    relative_bounds: IRect,
    /// The hash states for `Probability` and for the output index.
    random_states: [u64; 2],
}

impl<'a> Pass<'a> {
    pub fn new(run: &'a Run<'a>, rule_map_index: usize, region: &'a Region) -> Self {
        let rule_map = &*run.rules.rule_maps[rule_map_index];
        let area = region.bounds().grown(rule_map.options.radius + rule_map.extent);
        let border = if run.map.infinite { Border::Empty } else { rule_map.options.border };
        let binding = TilesetBinding::new(&rule_map.tilesets, &run.map);
        let input_layers = rule_map.input_layers.iter().map(|name| run.get_tile_layer(name));
        let layers = rule_map.output_layers.iter().map(|output_layer| {
            let TargetLayer { grid, written, origins, reference, bounds, is_locked, .. } = &run.layers[output_layer];
            let stored_area = border.resolve_area(area, *bounds);
            OutputWindow {
                cells: Window::new(grid, stored_area),
                written: Window::new(written, stored_area),
                origins: Window::new(origins, stored_area),
                reference: Window::new(reference, stored_area),
                bounds: *bounds,
                is_locked: *is_locked,
                is_written: false,
                input_index: rule_map
                    .input_layers
                    .get_index_of(&output_layer.name)
                    .filter(|_| !output_layer.is_object_layer),
            }
        });
        Self {
            run,
            rule_map_index,
            rule_map,
            region,
            covers_map: region.covers(run.bounds),
            area,
            border,
            matcher: Matcher::new(rule_map, &binding, input_layers, area, border),
            output_gids: rule_map.output_tiles.iter().map(|tile| binding.get_gid(*tile)).collect(),
            reservations: (0..=rule_map.output_layers.len()).map(|_| Window::new(&TileGrid::default(), area)).collect(),
            result: PassResult { layers: layers.collect(), region: region.clone(), ..PassResult::default() },
        }
    }

    pub fn apply_rule_map(mut self) -> Result<PassResult, MissingTile> {
        let earlier_maps = &self.run.rules.rule_maps[..self.rule_map_index];
        let first_number = 1 + earlier_maps.iter().map(|rule_map| rule_map.rules.len()).sum::<usize>();
        if self.rule_map.options.deletes_tiles {
            self.delete_tiles(Gid(first_number as u32));
        }
        for (rule_index, rule) in track_items(&self.rule_map.rules).enumerate().filter(|(_, rule)| rule.is_enabled()) {
            self.apply_rule(&ActiveRule {
                rule,
                id: RuleId { rule_map_index: self.rule_map_index, rule_index },
                number: Gid((first_number + rule_index) as u32),
                relative_bounds: rule.bounds.translated(-rule.input_bounds.min),
                random_states: [0, 1].map(|stream| mix_hash(mix_hash(rule.hash, self.run.seed), stream)),
            })?;
            self.matcher.trim_cache();
        }
        Ok(self.result)
    }

    /// Erases all output layers, locked or not, wherever an input layer has a tile.
    fn delete_tiles(&mut self, origin_number: Gid) {
        let mut cells = self.matcher.list_occupied_cells();
        if !self.covers_map || self.run.layers.values().any(|layer| layer.bounds != self.run.bounds) {
            cells.retain(|cell| {
                self.region.intersects(IRect::new(*cell, IVec2::ONE).grown(self.rule_map.options.radius))
            });
        }
        let layers = self.result.layers.iter_mut().zip(&self.rule_map.output_layers);
        for (layer, _) in layers.filter(|(_, output_layer)| !output_layer.is_object_layer) {
            if !self.run.is_traced && layer.cells.is_blank() {
                continue;
            }
            for &cell in &cells {
                layer.write_cell(cell, Gid::EMPTY, self.run.is_traced);
                if self.run.is_traced {
                    layer.record_origin(cell, Gid::EMPTY, origin_number);
                }
                if let Some(input_index) = layer.input_index {
                    self.matcher.set_cell(input_index, cell, Gid::EMPTY);
                }
            }
        }
        self.result.erased_cells = cells;
    }

    /// Returns the positions at which `rule` is tried, and one that satisfies its modulus.
    fn get_positions(&self, rule: &Rule) -> (IRect, IVec2) {
        let options = &self.rule_map.options;
        let extent = rule.input_bounds.size() - 1;
        let restrict_positions = |cells: IRect| {
            let IRect { min, max } = cells.grown(options.radius);
            let positions = IRect { min: min - extent, max };
            if options.matches_outside || self.run.map.infinite {
                return positions;
            }
            positions.intersection(IRect::new(IVec2::ZERO, self.run.map.size - extent))
        };
        // Tiled derives the phase from the first position of the region, in unsigned arithmetic. Taking the region of
        // the whole map gives Tiled's result for it, and the same phase for every stroke.
        let first = restrict_positions(IRect::new(self.run.phase_origin, IVec2::ONE)).min;
        let shift = first.wrapping_add(rule.options.offset).as_uvec2() % rule.options.modulus;
        (restrict_positions(self.region.bounds()), first.wrapping_add(shift.as_ivec2()))
    }

    fn apply_rule(&mut self, active: &ActiveRule) -> Result<(), MissingTile> {
        let rule = active.rule;
        let inputs = Vec::from_iter(rule.inputs.iter().map(Vec::as_slice));
        if !inputs.iter().any(|tests| self.matcher.may_pass(tests)) {
            return Ok(());
        }
        let reads_own_output = self.rule_map.options.matches_in_order && self.reads_own_output(rule);
        let (positions, phase) = self.get_positions(rule);
        let is_in_phase =
            |value: i32, phase: i32, modulus: u32| modulus == 1 || value.abs_diff(phase).is_multiple_of(modulus);
        let modulus = rule.options.modulus;
        let columns = positions.min.x..positions.max.x;
        let mut words = vec![0; self.matcher.get_word_count()];
        let mut matches = words.clone();
        for y in (positions.min.y..positions.max.y).filter(|y| is_in_phase(*y, phase.y, modulus.y)) {
            matches.fill(0);
            for tests in &inputs {
                self.matcher.test_row(tests, y, &mut words);
                for (combined_word, word) in matches.iter_mut().zip(&words) {
                    *combined_word |= word;
                }
            }
            let is_column = |x: &i32| columns.contains(x) && is_in_phase(*x, phase.x, modulus.x);
            let first_column = self.area.min.x;
            for x in iter_set_bits(&matches).map(|bit| first_column + bit as i32).filter(is_column) {
                self.apply_match(active, ivec2(x, y))?;
                if reads_own_output {
                    // That match may have changed the cells which `matches` was computed from.
                    let remaining_columns = x + 1..columns.end;
                    self.apply_sequentially(active, &inputs, remaining_columns.filter(is_column).map(|x| ivec2(x, y)))?;
                    break;
                }
            }
        }
        Ok(())
    }

    fn reads_own_output(&self, rule: &Rule) -> bool {
        let mut tiles = rule.iter_outputs().flat_map(|output| &output.tiles);
        tiles.any(|tile| self.result.layers[tile.layer_index].input_index.is_some())
    }

    fn apply_sequentially(
        &mut self,
        active: &ActiveRule,
        inputs: &[&[CellTest]],
        positions: impl Iterator<Item = IVec2>,
    ) -> Result<(), MissingTile> {
        for position in positions {
            if inputs.iter().any(|tests| self.matcher.test_position(tests, position)) {
                self.apply_match(active, position)?;
            }
        }
        Ok(())
    }

    /// Writes the output for a match at `position`, unless the region, the probability or an overlap prevents it.
    fn apply_match(&mut self, active: &ActiveRule, position: IVec2) -> Result<(), MissingTile> {
        let ActiveRule { rule, random_states, .. } = *active;
        let get_input_area = || IRect::new(position, rule.input_bounds.size()).grown(self.rule_map.options.radius);
        let probability = rule.options.probability;
        if !self.covers_map && !self.region.intersects(get_input_area())
            || probability < 1.0 && sample_uniform(random_states[0], position) >= probability
        {
            return Ok(());
        }
        let random_index = match &rule.random_outputs[..] {
            [] => None,
            [_] => Some(0),
            [earlier @ .., (total_weight, _)] => {
                let threshold = sample_uniform(random_states[1], position) * total_weight;
                Some(earlier.partition_point(|(weight_sum, _)| *weight_sum <= threshold))
            }
        };
        let outputs = [Some(&rule.common_output), random_index.map(|index| &rule.random_outputs[index].1)];
        if rule.options.avoids_overlap && !self.reserve_footprints(active, outputs, position) {
            return Ok(());
        }
        for (output, random_index) in outputs.into_iter().zip([None, random_index]) {
            let Some(output) = output else { continue };
            self.write_output(rule, output, position)?;
            if !output.objects.is_empty() {
                self.result.placements.push(ObjectPlacement { rule_id: active.id, random_index, position });
            }
        }
        if self.run.is_traced {
            self.record_origins(active, position);
        } else if !self.covers_map
            && !self.region.covers(active.relative_bounds.translated(position).intersection(self.run.bounds))
        {
            let cells = rule.output_cells.iter().map(|cell| cell - rule.input_bounds.min + position);
            for cell in cells.filter(|cell| self.run.bounds.contains(*cell)) {
                self.result.region.insert(cell);
            }
        }
        Ok(())
    }

    /// Reserves the cells of `outputs`, and returns false instead if an earlier match of the rule has one of them.
    fn reserve_footprints(&mut self, active: &ActiveRule, outputs: [Option<&Output>; 2], position: IVec2) -> bool {
        let footprint = outputs.into_iter().flatten().flat_map(|output| &output.footprint);
        let cells = footprint.map(|&(layer_index, offset)| (layer_index, position + offset));
        if self.run.is_traced && active.rule.output_cells.len() > 1 {
            self.result.contested_cells.extend(cells.clone().map(|(_, cell)| cell));
        }
        if cells.clone().any(|(layer_index, cell)| self.reservations[layer_index].get(cell) == active.number) {
            return false;
        }
        for (layer_index, cell) in cells {
            self.reservations[layer_index].set(cell, active.number);
        }
        true
    }

    #[inline]
    fn write_output(&mut self, rule: &Rule, output: &Output, position: IVec2) -> Result<(), MissingTile> {
        for tile in &output.tiles {
            let layer = &mut self.result.layers[tile.layer_index];
            let Some(cell) = layer.resolve_target(position + tile.offset, rule, self.border) else { continue };
            let Some(gid) = self.output_gids[tile.tile_index] else {
                return Err(MissingTile(
                    self.rule_map.output_tiles[tile.tile_index].expect("the empty tile has a gid"),
                ));
            };
            layer.write_cell(cell, gid, self.run.is_traced);
            layer.is_written = true;
            if let Some(input_index) = layer.input_index.filter(|_| self.rule_map.options.matches_in_order) {
                self.matcher.set_cell(input_index, cell, gid);
            }
        }
        for &index in &output.property_indices {
            if rule.options.ignores_lock || !self.result.layers[self.rule_map.layer_properties[index].0].is_locked {
                self.result.property_indices.shift_remove(&index);
                self.result.property_indices.insert(index);
            }
        }
        Ok(())
    }

    /// Attributes to the rule each reference tile that any of its outputs has there. The output that was chosen does
    /// not matter, because the reference may come from another seed or from Tiled.
    fn record_origins(&mut self, active: &ActiveRule, position: IVec2) {
        for tile in active.rule.iter_outputs().flat_map(|output| &output.tiles) {
            let layer = &mut self.result.layers[tile.layer_index];
            if let Some(gid) = self.output_gids[tile.tile_index]
                && let Some(cell) = layer.resolve_target(position + tile.offset, active.rule, self.border)
            {
                layer.record_origin(cell, gid, active.number);
            }
        }
    }
}

impl OutputWindow {
    /// Returns the cell that `rule` writes for `cell`, if any.
    #[inline]
    fn resolve_target(&self, cell: IVec2, rule: &Rule, border: Border) -> Option<IVec2> {
        let cell = if border == Border::Wrap { border.resolve_cell(cell, self.bounds) } else { cell };
        (self.bounds.contains(cell) && (rule.options.ignores_lock || !self.is_locked)).then_some(cell)
    }

    #[inline]
    fn write_cell(&mut self, cell: IVec2, gid: Gid, is_traced: bool) {
        self.cells.set(cell, gid);
        if is_traced {
            self.written.set(cell, if gid.is_empty() { ERASED } else { gid });
        }
    }

    fn record_origin(&mut self, cell: IVec2, gid: Gid, rule_number: Gid) {
        if self.reference.get(cell) == gid {
            self.origins.set(cell, rule_number);
        }
    }
}

/// Returns the indices of the set bits in ascending order.
fn iter_set_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(word_index, &(mut word))| {
        std::iter::from_fn(move || {
            let bit = word.lowest_one()?;
            word &= word - 1;
            Some(word_index * WORD_BITS + bit as usize)
        })
    })
}
