//! Applying all rule maps of a set to copies of a map's layers, and storing the result in the map.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::objects::{ObjectChanges, ObjectPlacement, find_overlapping_objects};
use super::pass::{MissingTile, Pass, PassResult};
use super::region::Region;
use super::rule::OutputLayer;
use super::tilesets::remove_unused_tilesets;
use super::{LimitError, RuleSet};
use crate::Name;
use crate::geometry::{IRect, IVec2};
use crate::map::find_tile_layer;
use crate::map::{CELL_RANGE, Content, ElementKey, Gid, HasParts, Layer, Map, ObjectLayer, TileGrid, TileLayer};
use crate::progress::track_items;
use crate::project::files;

/// The most cells in the bounds of a region: 8,192 × 8,192.
const MAX_REGION_CELLS: u64 = 1 << 26;
/// The side of the chunks in which Tiled stores an infinite layer.
const TILED_CHUNK_SIDE: i32 = 16;
/// Marks a cell of [`TargetLayer::written`] that a rule erased.
pub(super) const ERASED: Gid = Gid(Gid::FLIP_X);

/// The working copy of a layer that rules read or write.
#[derive(Default)]
pub(super) struct TargetLayer {
    /// `None` if the map has no such layer.
    pub key: Option<ElementKey>,
    pub grid: TileGrid,
    /// The cells that exist.
    pub bounds: IRect,
    pub is_locked: bool,
    /// In a traced run, the last value that was written to each cell.
    pub written: TileGrid,
    /// In a traced run, the cells that `origins` explains.
    pub reference: TileGrid,
    /// In a traced run, the number of the last rule that could have written each cell of `reference`.
    pub origins: TileGrid,
}

pub(super) struct Run<'a> {
    /// The map as it was, with the tilesets that outputs have needed.
    pub map: Map,
    pub rules: &'a RuleSet,
    pub seed: u64,
    /// Whether it records what it writes. The region of a traced run does not grow.
    pub is_traced: bool,
    /// The cells of the map; on an infinite map, all.
    pub bounds: IRect,
    /// The cell that `ModX` and `ModY` count from.
    pub phase_origin: IVec2,
    /// The output layers in order, then the other input layers.
    pub layers: IndexMap<OutputLayer, TargetLayer>,
    pub placements: Vec<ObjectPlacement>,
    /// The objects that `DeleteTiles` removes.
    pub deleted_objects: FxHashSet<ElementKey>,
    /// The index of a rule map, and one in its `layer_properties`.
    property_uses: Vec<(usize, usize)>,
    pub contested_cells: Vec<IVec2>,
}

/// Applies `rules` to the cells of `region`, or with `None` to all of `map`, as Tiled's AutoMap command does.
///
/// The result depends only on the arguments. On an error, `map` is unchanged.
pub fn apply_rules(map: &mut Map, rules: &RuleSet, region: Option<&[IRect]>, seed: u64) -> Result<(), LimitError> {
    let mut run = Run::new(map, rules, seed);
    let rectangles = match region {
        Some(rectangles) => rectangles.iter().map(|rectangle| rectangle.intersection(run.bounds)).collect(),
        None => vec![get_map_area(map, |_| true)],
    };
    check_area(rectangles.iter().copied().fold(IRect::default(), IRect::union))?;
    run.apply_rule_maps(Region::from_rectangles(&rectangles), None)?;
    run.store_all(map)
}

/// Returns the cells of a finite map, or Tiled's chunks around the layers of an infinite one that match `predicate`.
pub(super) fn get_map_area(map: &Map, predicate: impl Fn(&Layer) -> bool) -> IRect {
    if !map.infinite {
        return map.cell_bounds();
    }
    let grids = map.all_layers().filter(|layer| predicate(layer)).filter_map(Layer::grid);
    let bounds = grids.map(TileGrid::content_bounds).fold(IRect::default(), IRect::union);
    let chunks = bounds.in_blocks(IVec2::splat(TILED_CHUNK_SIDE));
    IRect { min: chunks.min * TILED_CHUNK_SIDE, max: chunks.max * TILED_CHUNK_SIDE }
}

/// Returns [`Run::phase_origin`]. Layers that are only written do not count, so that a second run has the same phase.
pub(super) fn get_phase_origin(map: &Map, rules: &RuleSet) -> IVec2 {
    let mut all_rules = rules.rule_maps.iter().flat_map(|rule_map| &rule_map.rules);
    if !map.infinite || all_rules.all(|rule| rule.options.modulus.max_element() == 1) {
        return IVec2::ZERO;
    }
    let is_output_only = |name: &Name| {
        rules.rule_maps.iter().any(|rule_map| rule_map.output_layers().any(|output_name| output_name == name))
            && !rules.rule_maps.iter().any(|rule_map| rule_map.input_layers.contains(name))
    };
    get_map_area(map, |layer| !is_output_only(&layer.name)).min
}

/// Returns the cells of the lowest tile layer called `name`.
pub(super) fn find_grid<'a>(map: &'a Map, name: &Name) -> Option<&'a TileGrid> {
    map.all_layers().filter(|layer| layer.name == *name).find_map(Layer::grid)
}

fn check_area(area: IRect) -> Result<(), LimitError> {
    if area.area() <= MAX_REGION_CELLS {
        return Ok(());
    }
    let IVec2 { x: width, y: height } = area.size();
    Err(LimitError(format!("the region to automap spans {width}×{height} cells, over the limit of {MAX_REGION_CELLS}")))
}

impl OutputLayer {
    pub fn for_tiles(name: &Name) -> Self {
        Self { name: name.clone(), is_object_layer: false }
    }

    /// Whether `layer` has this name and type. Rules use the lowest such layer.
    pub fn matches_layer(&self, layer: &Layer) -> bool {
        layer.name == self.name && if self.is_object_layer { layer.is_object_layer() } else { layer.grid().is_some() }
    }
}

impl<'a> Run<'a> {
    pub fn new(map: &Map, rules: &'a RuleSet, seed: u64) -> Self {
        let bounds = if map.infinite { IRect::default().grown(CELL_RANGE) } else { map.cell_bounds() };
        let mut run = Self {
            map: map.clone(),
            rules,
            seed,
            is_traced: false,
            bounds,
            phase_origin: get_phase_origin(map, rules),
            layers: IndexMap::new(),
            placements: Vec::new(),
            deleted_objects: FxHashSet::default(),
            property_uses: Vec::new(),
            contested_cells: Vec::new(),
        };
        let outputs = rules.rule_maps.iter().flat_map(|rule_map| rule_map.output_layers.iter().cloned());
        let inputs = rules.rule_maps.iter().flat_map(|rule_map| &rule_map.input_layers).map(OutputLayer::for_tiles);
        run.add_layers(outputs.chain(inputs));
        run
    }

    /// Adds a working copy for each of `targets` that has none.
    pub fn add_layers(&mut self, targets: impl IntoIterator<Item = OutputLayer>) {
        let placed_layers = self.map.placed_layers();
        for target in targets {
            self.layers.entry(target).or_insert_with_key(|target| {
                let mut copy = TargetLayer { bounds: self.bounds, ..TargetLayer::default() };
                if let Some(placed) = placed_layers.iter().find(|placed| target.matches_layer(placed.layer)) {
                    copy.key = Some(*placed.layer.key);
                    copy.grid = placed.layer.grid().cloned().unwrap_or_default();
                    copy.is_locked = placed.locked;
                    if !self.map.infinite && placed.layer.size.min_element() > 0 {
                        copy.bounds = IRect::new(IVec2::ZERO, placed.layer.size);
                    }
                }
                copy
            });
        }
    }

    /// Makes the run record what it writes, and explain the cells of `self.map`. `cleared_layers` start empty.
    pub fn start_trace(&mut self, cleared_layers: &FxHashSet<OutputLayer>) {
        self.is_traced = true;
        for (target, layer) in self.layers.iter_mut().filter(|(target, _)| !target.is_object_layer) {
            layer.reference = find_grid(&self.map, &target.name).cloned().unwrap_or_default();
            if cleared_layers.contains(target) {
                layer.grid = TileGrid::default();
            }
        }
    }

    pub fn get_tile_layer(&self, name: &Name) -> &TargetLayer {
        &self.layers[&OutputLayer::for_tiles(name)]
    }

    /// Applies the rule maps in order. Each also covers what the earlier ones wrote. With `changed_layers`, those that
    /// read neither one of them nor an earlier output are skipped.
    pub fn apply_rule_maps(
        &mut self,
        mut region: Region,
        mut changed_layers: Option<FxHashSet<Name>>,
    ) -> Result<(), LimitError> {
        for (rule_map_index, rule_map) in track_items(&self.rules.rule_maps).enumerate() {
            let is_affected = |names: &FxHashSet<Name>| rule_map.input_layers().any(|name| names.contains(name));
            if region.bounds().is_empty() || !changed_layers.as_ref().is_none_or(is_affected) {
                continue;
            }
            check_area(region.bounds())?;
            let mut result = loop {
                match Pass::new(self, rule_map_index, &region).apply_rule_map() {
                    Ok(result) => break result,
                    Err(MissingTile(tile)) => rule_map.tilesets[tile.slot_index].add_to_map(&mut self.map),
                }
            };
            if let Some(names) = &mut changed_layers {
                let written_layers = rule_map.output_layers.iter().zip(&result.layers).filter(|pair| pair.1.is_written);
                names.extend(written_layers.map(|(layer, _)| layer.name.clone()));
            }
            region = std::mem::take(&mut result.region);
            self.merge_pass(rule_map_index, result);
        }
        Ok(())
    }

    fn merge_pass(&mut self, rule_map_index: usize, result: PassResult) {
        for (target, window) in self.rules.rule_maps[rule_map_index].output_layers.iter().zip(result.layers) {
            let layer = &mut self.layers[target];
            layer.grid = window.cells.into_grid();
            layer.written = window.written.into_grid();
            layer.origins = window.origins.into_grid();
            if let Some(key) = layer.key.filter(|_| target.is_object_layer && !result.erased_cells.is_empty()) {
                self.deleted_objects.extend(find_overlapping_objects(&self.map, key, &result.erased_cells));
            }
        }
        self.placements.extend(result.placements);
        self.contested_cells.extend(result.contested_cells);
        self.property_uses.extend(result.property_indices.into_iter().map(|index| (rule_map_index, index)));
    }

    /// As [`Self::store_result`], with all objects that the run placed or deleted.
    pub fn store_all(mut self, map: &mut Map) -> Result<(), LimitError> {
        let objects = ObjectChanges::from_run(&mut self, |_| true)?;
        self.store_result(objects, map, false);
        Ok(())
    }

    /// Stores the grids, `objects` and the layer properties in `map`, which gains the layers and tilesets that they
    /// need. A new layer goes on top; with `keeps_rule_order`, below those top layers that later rules write.
    pub fn store_result(mut self, objects: ObjectChanges, map: &mut Map, keeps_rule_order: bool) {
        let tileset_count = map.tilesets.len();
        map.tilesets = std::mem::take(&mut self.map.tilesets);
        self.add_auto_layer_outputs(map);
        for index in 0..self.layers.len() {
            let (target, layer) = self.layers.get_index(index).expect("`index` is in range");
            if layer.key.is_none() && (objects.adds_to_layer(target) || layer.grid.tiles().next().is_some()) {
                let content = if target.is_object_layer {
                    Content::Objects(ObjectLayer::default())
                } else {
                    Content::Tiles(TileLayer::default())
                };
                let new_layer = map.new_layer(&target.name, content);
                let is_later_output = |other: &Layer| {
                    let mut later_targets =
                        self.layers.keys().skip(index + 1).filter(|later| later.matches_layer(other));
                    later_targets
                        .any(|later| self.rules.rule_maps.iter().any(|rules| rules.output_layers.contains(later)))
                };
                let covering_count =
                    map.layers.iter().rev().take_while(|other| keeps_rule_order && is_later_output(other)).count();
                self.layers[index].key = Some(*new_layer.key);
                map.layers.insert(map.layers.len() - covering_count, new_layer);
            }
            let layer = &self.layers[index];
            if let Some(grid) = layer.key.and_then(|key| map.layer_mut(key)?.grid_mut()) {
                grid.clone_from(&layer.grid);
            }
        }
        self.copy_properties(map);
        objects.store_objects(map, |target| self.layers.get(target)?.key);
        remove_unused_tilesets(map, tileset_count);
    }

    /// Creates the missing output layers of each auto-layer that has written to one, with their class and position.
    fn add_auto_layer_outputs(&mut self, map: &mut Map) {
        let is_needed = |layer: &TargetLayer| layer.key.is_none() && layer.grid.tiles().next().is_some();
        for rule_map in self.rules.rule_maps.iter().filter(|rule_map| rule_map.is_auto_layer()) {
            if rule_map.output_layers.iter().any(|target| is_needed(&self.layers[target])) {
                map.ensure_output_layers(&rule_map.source);
                for target in rule_map.output_layers.iter().filter(|target| !target.is_object_layer) {
                    self.layers[target].key = find_tile_layer(map, &target.name).map(|layer| *layer.key);
                }
            }
        }
    }

    fn copy_properties(&self, map: &mut Map) {
        let directory = map.directory.clone();
        for &(rule_map_index, property_index) in &self.property_uses {
            let rule_map = &self.rules.rule_maps[rule_map_index];
            let (layer_index, properties) = &rule_map.layer_properties[property_index];
            let key = self.layers[&rule_map.output_layers[*layer_index]].key;
            let Some(layer) = key.and_then(|key| map.layer_mut(key)) else { continue };
            let mut source = Layer { properties: properties.clone(), ..Layer::new("", Content::Group(Vec::new())) };
            source.visit_paths(|path| {
                *path = files::rebase_reference(&rule_map.source.directory, &directory, path).into()
            });
            for property in source.properties.0 {
                layer.properties.put(property);
            }
        }
    }
}
