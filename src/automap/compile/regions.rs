//! Splitting a rule map into the regions of its rules.

use rustc_hash::FxHashMap;

use super::Compiler;
use super::layers::RuleLayers;
use crate::automap::Diagnostic;
use crate::automap::objects::get_object_cells;
use crate::automap::region::get_cell_bounds;
use crate::geometry::{IRect, IVec2};
use crate::map::{Layer, TileGrid};

/// The most cells along one side of a rule.
pub(super) const MAX_RULE_SIDE: i32 = 1024;
/// The most cells in all rules of a rule map.
const MAX_RULE_CELLS: usize = 1 << 22;

/// An 8-connected region. The cells are in row order.
#[derive(Default)]
pub(super) struct RuleRegion {
    pub bounds: IRect,
    pub input_cells: Vec<IVec2>,
    pub output_cells: Vec<IVec2>,
}

#[derive(Clone, Copy, Default)]
struct CellRoles {
    is_input: bool,
    is_output: bool,
}

impl Compiler<'_> {
    /// Returns the regions in the order of application.
    pub(super) fn find_regions(&self, layers: &RuleLayers) -> Result<Vec<RuleRegion>, Diagnostic> {
        let mut input_layers = Vec::from_iter([layers.regions, layers.input_regions].into_iter().flatten());
        if input_layers.is_empty() {
            let groups = layers.inputs.values().flat_map(|groups| groups.values());
            input_layers
                .extend(groups.flat_map(|group| group.required.iter().chain(&group.forbidden)).map(|pair| pair.0));
        }
        let mut output_layers = Vec::from_iter([layers.regions, layers.output_regions].into_iter().flatten());
        if output_layers.is_empty() {
            output_layers.extend(layers.outputs.values().flat_map(|group| &group.sources).map(|source| source.layer));
        }
        let mut roles = FxHashMap::default();
        for layer in input_layers {
            self.mark_cells(layer, &mut roles, |roles| roles.is_input = true)?;
        }
        for layer in output_layers {
            self.mark_cells(layer, &mut roles, |roles| roles.is_output = true)?;
        }

        let mut start_cells = Vec::from_iter(roles.keys().copied());
        sort_in_row_order(&mut start_cells);
        let mut regions = Vec::from_iter(start_cells.into_iter().filter_map(|cell| take_region(&mut roles, cell)));
        regions.sort_by_key(|region| (region.bounds.min.y, region.bounds.min.x));
        Ok(regions)
    }

    /// Calls `mark` for each cell that a tile or an object of `layer` occupies.
    fn mark_cells(
        &self,
        layer: &Layer,
        roles: &mut FxHashMap<IVec2, CellRoles>,
        mark: fn(&mut CellRoles),
    ) -> Result<(), Diagnostic> {
        let tiles = layer.grid().into_iter().flat_map(TileGrid::tiles).filter(|(_, gid)| !gid.is_empty());
        let object_cells = layer.objects().iter().flat_map(|object| get_object_cells(self.map, object).cells());
        for cell in tiles.map(|(cell, _)| cell).chain(object_cells) {
            mark(roles.entry(cell).or_default());
            if roles.len() > MAX_RULE_CELLS {
                return Err(self.create_error(
                    layer,
                    cell,
                    format!("the rules exceed the limit of {MAX_RULE_CELLS} cells"),
                ));
            }
        }
        Ok(())
    }
}

fn sort_in_row_order(cells: &mut [IVec2]) {
    cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
}

/// Removes the region around `start_cell` from `roles`, and returns it unless it was removed before.
fn take_region(roles: &mut FxHashMap<IVec2, CellRoles>, start_cell: IVec2) -> Option<RuleRegion> {
    let mut region = RuleRegion::default();
    let mut stack = vec![roles.remove_entry(&start_cell)?];
    while let Some((cell, CellRoles { is_input, is_output })) = stack.pop() {
        region.input_cells.extend(is_input.then_some(cell));
        region.output_cells.extend(is_output.then_some(cell));
        stack.extend(IRect::new(cell, IVec2::ONE).grown(1).cells().filter_map(|cell| roles.remove_entry(&cell)));
    }
    sort_in_row_order(&mut region.input_cells);
    sort_in_row_order(&mut region.output_cells);
    region.bounds = get_cell_bounds(&region.input_cells).union(get_cell_bounds(&region.output_cells));
    Some(region)
}
