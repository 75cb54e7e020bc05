//! Compiling the output layers within one rule.

use super::layers::{OutputGroup, OutputSource};
use super::regions::{MAX_RULE_SIDE, RuleRegion};
use super::{Compiler, RuleCell};
use crate::Keyword;
use crate::automap::objects::{get_object_cells, overlaps_cells};
use crate::automap::rule::{Output, TileOutput};
use crate::automap::{Diagnostic, MatchType};
use crate::geometry::IVec2;

impl Compiler<'_> {
    /// Returns the output of one index, with offsets from `origin`; `None` if its layers are blank in `region`.
    pub(super) fn compile_output(
        &mut self,
        group: &OutputGroup,
        region: &RuleRegion,
        origin: IVec2,
    ) -> Result<Option<Output>, Diagnostic> {
        let mut output = Output::default();
        for source in &group.sources {
            let previous_count = output.footprint.len() + output.objects.len();
            if source.layer.is_object_layer() {
                self.add_objects(&mut output, source, region, origin)?;
            } else {
                self.add_tiles(&mut output, source, region, origin)?;
            }
            if output.footprint.len() + output.objects.len() > previous_count {
                output.property_indices.extend(source.property_index);
            }
        }
        Ok((!output.footprint.is_empty() || !output.objects.is_empty()).then_some(output))
    }

    fn add_tiles(
        &mut self,
        output: &mut Output,
        &OutputSource { layer, layer_index, .. }: &OutputSource,
        region: &RuleRegion,
        origin: IVec2,
    ) -> Result<(), Diagnostic> {
        for &cell in &region.output_cells {
            let offset = cell - origin;
            let tile = match self.read_cell(layer, cell)? {
                RuleCell::Blank => continue,
                RuleCell::Tile(tile) => Some(Some(tile)),
                RuleCell::Special(MatchType::Empty) => Some(None),
                RuleCell::Special(MatchType::Ignore) => None,
                RuleCell::Special(match_type) => {
                    self.add_warning(layer, Some(cell), format!("{} has no effect as an output", match_type.word()));
                    None
                }
            };
            if let Some(tile) = tile {
                let (tile_index, _) = self.rule_map.output_tiles.insert_full(tile);
                output.tiles.push(TileOutput { layer_index, offset, tile_index });
            }
            output.footprint.push((layer_index, offset));
        }
        Ok(())
    }

    fn add_objects(
        &mut self,
        output: &mut Output,
        &OutputSource { layer, layer_index, .. }: &OutputSource,
        region: &RuleRegion,
        origin: IVec2,
    ) -> Result<(), Diagnostic> {
        let is_output_cell =
            |cell: IVec2| region.output_cells.binary_search_by_key(&(cell.y, cell.x), |cell| (cell.y, cell.x)).is_ok();
        for object in layer.objects().iter() {
            let cells = get_object_cells(self.map, object);
            if !overlaps_cells(cells, region.bounds, is_output_cell) {
                continue;
            }
            let size = cells.union(region.bounds).size().max_element();
            if size > MAX_RULE_SIDE {
                let message = format!("object {} spans {size} cells, over the limit of {MAX_RULE_SIDE}", object.id);
                return Err(self.create_error(layer, cells.min, message));
            }
            self.resolve_gid(object.gid).map_err(|message| self.create_error(layer, cells.min, message))?;
            self.rule_map.extent = self.rule_map.extent.max(size - 1);
            output.objects.push((layer_index, object.clone()));
            output.footprint.extend(cells.cells().map(|cell| (self.rule_map.output_layers.len(), cell - origin)));
        }
        Ok(())
    }
}
