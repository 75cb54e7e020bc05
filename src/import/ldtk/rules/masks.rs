//! Layers that stand for what LDtk's rules depend on and automapping lacks: noise, optional groups and biomes.

use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::auto_layer::PatternRule;
use crate::automap::sample_uniform;
use crate::geometry::{DVec2, IRect, IVec2, ivec2};
use crate::import::ldtk::schema::{LayerDefinition, Level, RuleDefinition, RuleGroupDefinition};
use crate::import::ldtk::source::LayerGrid;
use crate::map::{Gid, Name, TileGrid};

/// A hidden layer whose tiles enable rules.
pub struct MaskLayer<'a> {
    pub name: Name,
    pub source: MaskSource<'a>,
}

pub enum MaskSource<'a> {
    /// It is full in the levels that use the group, and otherwise empty.
    Group(&'a RuleGroupDefinition),
    /// The outcome of a rule's Perlin noise and chance. `variants` has the patterns of the rule and its mirror images.
    Noise { definition: &'a RuleDefinition, variants: Vec<PatternRule> },
}

/// Whether `group` of `layer` applies in `level`, by the level's biome or its optional groups.
pub fn is_group_applied(layer: &LayerDefinition, group: &RuleGroupDefinition, level: &Level) -> bool {
    let is_active = group.active.unwrap_or(true);
    let biome_field = level.field_instances.iter().find(|field| Some(field.def_uid) == layer.biome_field_uid);
    if let Some(field) = biome_field.filter(|_| is_active && !group.required_biome_values.is_empty()) {
        let biomes = field.value.as_array().map_or(std::slice::from_ref(&field.value), Vec::as_slice);
        let has_biome = |name: &Name| biomes.iter().filter_map(Value::as_str).any(|biome| biome == name);
        let mut required_biomes = group.required_biome_values.iter();
        return if group.biome_requirement_mode == 0 {
            required_biomes.any(has_biome)
        } else {
            required_biomes.all(has_biome)
        };
    }
    is_active && !group.is_optional
        || level.find_layer(layer.uid).is_some_and(|it| it.optional_rules.contains(&group.uid))
}

/// Whether smooth noise of the rule's scale, and its chance, let `definition` apply at `cell`.
fn sample_noise(definition: &RuleDefinition, cell: IVec2) -> bool {
    let seed = (definition.uid as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let point = cell.as_dvec2() * definition.perlin_scale.clamp(0.0, 1.0);
    let DVec2 { x: weight_x, y: weight_y } = point.fract();
    let sample_row = |y: i32| {
        let [left, right] = [0, 1].map(|x| sample_uniform(seed, point.as_ivec2() + ivec2(x, y)));
        left + (right - left) * weight_x
    };
    sample_row(0) * (1.0 - weight_y) + sample_row(1) * weight_y >= 0.5
        && sample_uniform(!seed, cell) < definition.chance.unwrap_or(1.0)
}

/// One layer of one level, as its rules read it.
pub struct MaskInput<'a> {
    pub definition: &'a LayerDefinition,
    pub level: &'a Level,
    pub grid: LayerGrid,
    /// The map cells of the IntGrid that the rules read.
    pub cells: &'a TileGrid,
    pub marker: Gid,
}

impl MaskInput<'_> {
    /// Returns the cells of `mask`. Where the pattern of a rule with noise matches, LDtk's tiles tell the outcome of the
    /// noise. The other cells get new noise, for later painting.
    pub fn create_mask(&self, mask: &MaskLayer) -> TileGrid {
        let bounds = IRect::new(IVec2::ZERO, self.grid.count_cells(self.level));
        let mut tiles = TileGrid::default();
        let mut set_cell = |cell: IVec2| tiles.set(self.grid.get_anchor(cell), self.marker);
        match &mask.source {
            MaskSource::Group(group) if !is_group_applied(self.definition, group, self.level) => {}
            MaskSource::Group(_) => {
                for cell in bounds.cells() {
                    set_cell(cell);
                }
            }
            MaskSource::Noise { definition, variants } => {
                let drawn_cells = self.collect_drawn_cells(definition);
                let is_match = |cell: IVec2, rule: &PatternRule| {
                    rule.pattern.iter().all(|(offset, condition)| {
                        if bounds.contains(cell + offset) {
                            condition.is_satisfied_by(self.cells.get(self.grid.get_anchor(cell + offset)))
                        } else {
                            rule.accepts_outside(condition)
                        }
                    })
                };
                for cell in bounds.cells() {
                    if drawn_cells.contains(&cell)
                        || sample_noise(definition, cell) && !variants.iter().any(|rule| is_match(cell, rule))
                    {
                        set_cell(cell);
                    }
                }
            }
        }
        tiles
    }

    fn collect_drawn_cells(&self, rule: &RuleDefinition) -> FxHashSet<IVec2> {
        let Some(layer) = self.level.find_layer(self.definition.uid) else { return FxHashSet::default() };
        let matches = layer.auto_layer_tiles.iter().filter_map(|tile| tile.get_match());
        matches.filter(|(uid, _)| *uid == rule.uid).map(|(_, coordinate_id)| layer.get_cell(coordinate_id)).collect()
    }
}
