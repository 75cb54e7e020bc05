//! Keeping the output of rules up to date after an edit of their input, of the rules, or of the seed.
//!
//! The rules are evaluated twice: as they were before the change, and as they are. The first run identifies the cells
//! that rules made, so the second starts without them. Only cells for which the two runs differ are stored, which
//! removes stale output and keeps manual corrections.

pub(super) mod reach;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::reach::{
    get_owner_radius, get_reach, grow_area, include_contested_cells, list_affected_layers, list_generated_layers,
};
use super::objects::{ObjectChanges, get_object_cells};
use super::region::Region;
use super::rule::OutputLayer;
use super::run::{Run, find_grid, get_map_area, get_phase_origin};
use super::window::Window;
use super::{LimitError, RuleMap, RuleSet, get_seed};
use crate::Name;
use crate::geometry::{IRect, IVec2};
use crate::map::{Gid, Map, TileGrid};

/// The tiles that updates of one map have overwritten. They reappear when the output above them becomes stale.
#[derive(Clone, Default)]
pub struct CoveredTiles {
    grids: FxHashMap<Name, TileGrid>,
    /// The size and the first gids of the map. The grids are invalid once the map is resized or renumbered.
    map_size: IVec2,
    first_gids: Vec<u32>,
}

impl CoveredTiles {
    fn validate(&mut self, map: &Map) {
        let first_gids = Vec::from_iter(map.tilesets.iter().map(|slot| slot.first_gid));
        if self.map_size != map.size || !first_gids.starts_with(&self.first_gids) {
            self.grids.clear();
        }
        self.map_size = map.size;
        self.first_gids = first_gids;
    }
}

/// Which cells are stored besides those for which the two runs differ.
enum ForcedCells<'a> {
    /// The cells that an edit changed.
    Edited(&'a Region),
    /// All cells of the layers that are empty, to which the rules have evidently never been applied.
    EmptyLayers,
    All,
}

struct Update<'a> {
    previous_map: &'a Map,
    previous_rules: &'a RuleSet,
    rules: &'a RuleSet,
    /// The layers whose cells may be stale output. The first run starts with them empty.
    generated_layers: FxHashSet<OutputLayer>,
    /// The layers that may change; `None` for all.
    stored_layers: Option<&'a FxHashSet<OutputLayer>>,
    forced_cells: ForcedCells<'a>,
}

/// Applies `rules` around the cells in which their input layers differ between `previous_map` and `map`.
///
/// Unless the rules write an edited layer, the result is what [`apply_rules`](super::apply_rules) makes of the whole
/// map, without stale output. If they do, they are applied to the edited cells as Tiled applies them while drawing.
pub fn update_for_edit(
    map: &mut Map,
    previous_map: &Map,
    rules: &RuleSet,
    covered_tiles: &mut CoveredTiles,
) -> Result<(), LimitError> {
    let mut edited_cells = Region::default();
    let input_names = rules.rule_maps.iter().flat_map(|rule_map| rule_map.input_layers().cloned());
    let mut edited_layers = FxHashSet::from_iter(input_names);
    edited_layers.retain(|name| add_changed_cells(&mut edited_cells, map, previous_map, name));
    if edited_layers.is_empty() {
        return Ok(());
    }
    let affected_layers = list_affected_layers(rules, &edited_layers);
    if edited_layers.iter().any(|name| affected_layers.contains(&OutputLayer::for_tiles(name))) {
        let mut run = Run::new(map, rules, get_seed(map));
        run.apply_rule_maps(edited_cells, Some(edited_layers))?;
        return run.store_all(map);
    }

    for layer in affected_layers.iter().filter(|layer| !layer.is_object_layer) {
        add_changed_cells(&mut edited_cells, map, previous_map, &layer.name);
    }
    let affected_rules = select_writers(rules, &affected_layers);
    let phase_origins = [previous_map, map].map(|map| get_phase_origin(map, rules));
    let mut area = edited_cells.bounds();
    if phase_origins[0] != phase_origins[1] {
        area = area.union(get_map_area(map, |_| true));
    }
    let update = Update {
        previous_map,
        previous_rules: &affected_rules,
        rules: &affected_rules,
        generated_layers: affected_layers.clone(),
        stored_layers: Some(&affected_layers),
        forced_cells: ForcedCells::Edited(&edited_cells),
    };
    update.update_area(map, area, phase_origins, covered_tiles)
}

/// Changes the cells of `map` for which `rules` give another result than `previous_rules`. Rule maps that both sets
/// share count as unchanged. A map that has no input layer of a changed one is left alone.
pub fn update_for_rules(
    map: &mut Map,
    previous_rules: &RuleSet,
    rules: &RuleSet,
    covered_tiles: &mut CoveredTiles,
) -> Result<(), LimitError> {
    let is_shared = |rule_map: &Arc<RuleMap>| {
        [previous_rules, rules].iter().all(|set| set.rule_maps.iter().any(|other| Arc::ptr_eq(other, rule_map)))
    };
    let mut affected_layers = FxHashSet::default();
    for rule_map in previous_rules.rule_maps.iter().chain(&rules.rule_maps).filter(|rule_map| !is_shared(rule_map)) {
        if rule_map.input_layers().any(|name| find_grid(map, name).is_some()) {
            affected_layers.extend(rule_map.output_layers.iter().cloned());
        }
    }
    if affected_layers.is_empty() {
        return Ok(());
    }
    let changed_names = affected_layers.iter().map(|layer| layer.name.clone()).collect();
    affected_layers.extend(list_affected_layers(rules, &changed_names));
    let phase_origins = [previous_rules, rules].map(|set| get_phase_origin(map, set));
    let [previous_rules, rules] = [previous_rules, rules].map(|set| select_writers(set, &affected_layers));
    let generated_layers = &list_generated_layers(&previous_rules) | &list_generated_layers(&rules);
    let update = Update {
        previous_map: &map.clone(),
        previous_rules: &previous_rules,
        rules: &rules,
        generated_layers: &generated_layers & &affected_layers,
        stored_layers: Some(&affected_layers),
        forced_cells: ForcedCells::EmptyLayers,
    };
    update.update_area(map, get_map_area(map, |_| true), phase_origins, covered_tiles)
}

/// Removes what `rules` made of `previous_map`, which may have another seed, and applies them to all of `map`.
pub fn reapply_rules(
    map: &mut Map,
    previous_map: &Map,
    rules: &RuleSet,
    covered_tiles: &mut CoveredTiles,
) -> Result<(), LimitError> {
    if rules.rule_maps.is_empty() {
        return Ok(());
    }
    let phase_origins = [previous_map, map].map(|map| get_phase_origin(map, rules));
    let update = Update {
        previous_map,
        previous_rules: rules,
        rules,
        generated_layers: list_generated_layers(rules),
        stored_layers: None,
        forced_cells: ForcedCells::All,
    };
    update.update_area(map, get_map_area(map, |_| true), phase_origins, covered_tiles)
}

/// Returns the rule maps that write any of `layers`.
fn select_writers(rules: &RuleSet, layers: &FxHashSet<OutputLayer>) -> RuleSet {
    rules.filter_rule_maps(|rule_map| rule_map.output_layers.iter().any(|layer| layers.contains(layer)))
}

/// Adds the cells in which the layer `name` differs between the maps, and returns whether there are any. A layer that
/// was deleted has none, so its output stays.
fn add_changed_cells(region: &mut Region, map: &Map, previous_map: &Map, name: &Name) -> bool {
    let Some(grid) = find_grid(map, name) else { return false };
    let previous_grid = find_grid(previous_map, name).cloned().unwrap_or_default();
    let chunks = grid.changed_chunks(&previous_grid);
    for &chunk in &chunks {
        let [mut current, mut previous] = [grid, &previous_grid].map(|grid| Window::new(grid, chunk));
        region.insert_cells(chunk, current.get_cells().iter().zip(previous.get_cells()).map(|(new, old)| new != old));
    }
    !chunks.is_empty()
}

impl<'a> Update<'a> {
    /// Updates the cells that changes within `changed_area` can affect. `phase_origins` are those of the two runs.
    fn update_area(
        &self,
        map: &mut Map,
        changed_area: IRect,
        phase_origins: [IVec2; 2],
        covered_tiles: &mut CoveredTiles,
    ) -> Result<(), LimitError> {
        if changed_area.is_empty() {
            return Ok(());
        }
        covered_tiles.validate(map);
        let reach = get_reach(self.previous_rules).max(get_reach(self.rules));
        let is_local = matches!(self.forced_cells, ForcedCells::Edited(_));
        let grow = |area: IRect, distance: i32| grow_area(area, distance, map, self.rules);
        // The first run must be right wherever the second reads, and the second wherever it is stored.
        let mut area = if is_local { grow(changed_area, 3 * reach + 1) } else { changed_area };
        let (mut previous_run, mut run, base_grids, stored_area) = loop {
            let previous_run = self.run_previous_rules(map, area, phase_origins[0])?;
            let mut run = Run::new(map, self.rules, get_seed(map));
            run.phase_origin = phase_origins[1];
            let base_grids = self.remove_previous_output(&mut run, &previous_run, covered_tiles);
            run.apply_rule_maps(Region::new(area), None)?;
            if !is_local {
                let radius = self.rules.rule_maps.iter().map(|rule_map| rule_map.options.radius).max().unwrap_or(0);
                break (previous_run, run, base_grids, area.grown(reach + radius));
            }
            let mut affected_area = grow(changed_area, reach);
            let contested_cells = [&previous_run.contested_cells[..], &run.contested_cells[..]].concat();
            if !contested_cells.is_empty() {
                affected_area = grow(include_contested_cells(affected_area, &contested_cells), reach);
            }
            let required_area = grow(affected_area, 2 * reach + 1);
            if area.union(required_area) == area {
                // An output layer may be larger than the map.
                break (previous_run, run, base_grids, affected_area.grown(i32::from(!map.infinite)));
            }
            area = grow(required_area, required_area.size().max_element() / 2).union(area);
        };

        self.keep_unchanged_cells(&mut run, &previous_run, &base_grids, stored_area, covered_tiles);
        let objects = self.list_object_changes(&mut run, &mut previous_run, stored_area.grown(reach))?;
        run.store_result(objects, map, is_local);
        Ok(())
    }

    /// Runs the previous rules on the previous map, and finds their output among the cells of `map`.
    fn run_previous_rules(&self, map: &Map, area: IRect, phase_origin: IVec2) -> Result<Run<'a>, LimitError> {
        let mut run = Run::new(self.previous_map, self.previous_rules, get_seed(self.previous_map));
        run.map = map.clone();
        run.phase_origin = phase_origin;
        run.start_trace(&self.generated_layers);
        run.apply_rule_maps(Region::new(area), None)?;
        Ok(run)
    }

    /// Prepares `run`: its generated layers lose the output of `previous_run`. Returns the resulting grid of each layer.
    fn remove_previous_output(&self, run: &mut Run, previous_run: &Run, covered_tiles: &CoveredTiles) -> Vec<TileGrid> {
        run.add_layers(previous_run.layers.keys().cloned());
        run.map.tilesets.clone_from(&previous_run.map.tilesets);
        run.start_trace(&FxHashSet::default());
        for (target, layer) in run.layers.iter_mut().filter(|(target, _)| self.generated_layers.contains(*target)) {
            let Some(previous_layer) = previous_run.layers.get(target) else { continue };
            let covered_grid = covered_tiles.grids.get(&target.name).cloned().unwrap_or_default();
            for (chunk, origins) in previous_layer.origins.chunks() {
                let [mut cells, mut covered] = [&layer.grid, &covered_grid].map(|grid| Window::new(grid, chunk));
                for ((gid, covered_gid), origin) in
                    cells.get_cells().iter_mut().zip(covered.get_cells()).zip(&**origins)
                {
                    if !origin.is_empty() {
                        *gid = *covered_gid;
                    }
                }
                let cells = cells.get_cells().to_vec();
                layer.grid.write(chunk, &cells);
            }
        }
        run.layers.values().map(|layer| layer.grid.clone()).collect()
    }

    /// Resets the cells of `run` to those of the map, except for those in `area` that are forced or that the two runs
    /// wrote differently.
    fn keep_unchanged_cells(
        &self,
        run: &mut Run,
        previous_run: &Run,
        base_grids: &[TileGrid],
        area: IRect,
        covered_tiles: &mut CoveredTiles,
    ) {
        for ((target, layer), base_grid) in run.layers.iter_mut().zip(base_grids) {
            let result = std::mem::replace(&mut layer.grid, layer.reference.clone());
            if target.is_object_layer || self.stored_layers.is_some_and(|layers| !layers.contains(target)) {
                continue;
            }
            let previous_written = previous_run.layers.get(target).map(|it| it.written.clone()).unwrap_or_default();
            let owner_radius = get_owner_radius(self.rules, target);
            let is_layer_forced = match self.forced_cells {
                ForcedCells::Edited(_) => false,
                ForcedCells::EmptyLayers => owner_radius.is_some() || layer.reference.tiles().next().is_none(),
                ForcedCells::All => true,
            };
            let is_edited = |cell| match (&self.forced_cells, owner_radius) {
                (ForcedCells::Edited(region), None) => region.contains(cell),
                (ForcedCells::Edited(region), Some(radius)) => {
                    region.intersects(IRect::new(cell, IVec2::ONE).grown(radius))
                }
                _ => false,
            };
            let covered_grid = covered_tiles.grids.entry(target.name.clone()).or_default();
            for part in result.changed_chunks(&layer.reference).into_iter().map(|chunk| chunk.intersection(area)) {
                let grids = [&result, &layer.written, &previous_written, base_grid, &layer.grid, covered_grid];
                let [result, written, previous_written, base, mut stored, mut covered] = grids.map(|grid| {
                    let mut cells: Vec<Gid> = Vec::new();
                    grid.read(part, &mut cells);
                    cells
                });
                for (index, cell) in part.cells().enumerate() {
                    if is_layer_forced || written[index] != previous_written[index] || is_edited(cell) {
                        stored[index] = result[index];
                        if written[index] != Gid::EMPTY {
                            covered[index] = base[index];
                        }
                    }
                }
                layer.grid.write(part, &stored);
                covered_grid.write(part, &covered);
            }
        }
    }

    /// Returns the changes of objects for the matches at positions in `area`.
    fn list_object_changes(
        &self,
        run: &mut Run,
        previous_run: &mut Run,
        area: IRect,
    ) -> Result<ObjectChanges, LimitError> {
        let mut objects = ObjectChanges::from_run(run, |position| area.contains(position))?;
        previous_run.map.tilesets.clone_from(&run.map.tilesets);
        let previous_objects = ObjectChanges::from_run(previous_run, |position| area.contains(position))?;
        let keeps_deletions = match self.forced_cells {
            ForcedCells::Edited(region) => {
                if !objects.removed_keys.is_empty() {
                    let distant_objects =
                        run.map.objects().filter(|it| !region.intersects(get_object_cells(&run.map, it)));
                    objects.removed_keys = &objects.removed_keys - &distant_objects.map(|object| *object.key).collect();
                }
                true
            }
            ForcedCells::EmptyLayers => {
                objects.removed_keys.retain(|key| !previous_objects.removed_keys.contains(key));
                run.layers.iter().any(|(target, layer)| target.is_object_layer && layer.key.is_some())
            }
            ForcedCells::All => false,
        };
        objects.subtract_previous(&previous_objects, keeps_deletions);
        Ok(objects)
    }
}
