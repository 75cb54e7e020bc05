//! One rule of LDtk as pattern rules, in the cells of its layer.

use rustc_hash::FxHashSet;

use super::overlap::{Variant, may_overlap};
use crate::auto_layer::{Condition, MAX_REACH, Output, PatternRule};
use crate::automap::sample_uniform;
use crate::geometry::{DVec2, IRect, IVec2, dvec2, ivec2};
use crate::import::ldtk::catalog::{Catalog, MAX_PART_OFFSET, Part, TileStyle, get_flip_flags, get_flip_signs};
use crate::import::ldtk::cells::CellPalette;
use crate::import::ldtk::schema::{LayerDefinition, RuleDefinition, clamp_pivot, normalize_alpha};
use crate::import::ldtk::source::LayerGrid;
use crate::map::Gid;

/// The pattern value for any cell type.
const ANY_VALUE: i64 = 1_000_001;
/// A pattern value from here on is `(group_uid + 1) * GROUP_FACTOR`.
const GROUP_FACTOR: i64 = 1000;
/// The number of alternatives up to which a rule's tiles are repeated with different random offsets.
const OFFSET_ALTERNATIVE_COUNT: usize = 24;

/// What the rules of one layer have in common.
pub struct RuleContext<'a, 's> {
    pub layer: &'a LayerDefinition,
    pub grid: LayerGrid,
    pub stacks_mirror_images: bool,
    pub style: TileStyle,
    pub palette: &'a CellPalette,
    pub catalog: &'a mut Catalog<'s>,
}

/// A rule of LDtk, or one of its mirror images.
pub struct Draft {
    /// Without its modulo, offset and layer.
    pub rule: PatternRule,
    /// The pairs of modulo and offset at which it applies: two for a checker pattern.
    pub phases: Vec<(IVec2, IVec2)>,
    /// `rule` and those of its mirror images that it draws on the same layer.
    pub variants: Vec<Variant>,
    /// Whether a match writes one composed tile, instead of tiles of the tileset.
    pub is_composed: bool,
    pub alpha: f64,
}

fn list_phases(definition: &RuleDefinition) -> Vec<(IVec2, IVec2)> {
    let modulo = ivec2(definition.x_modulo.into(), definition.y_modulo.into()).max(IVec2::ONE);
    let offset = ivec2(definition.x_offset.into(), definition.y_offset.into()).rem_euclid(modulo);
    // A checker pattern ignores the offset on its axis, and shifts every other row or column back by one cell.
    let (axis, other_axis) = match definition.checker.as_str() {
        "Horizontal" => (IVec2::X, IVec2::Y),
        "Vertical" => (IVec2::Y, IVec2::X),
        _ => return vec![(modulo, offset)],
    };
    let period = modulo + modulo * other_axis;
    let offsets = [offset * other_axis, (offset + modulo) * other_axis - axis];
    offsets.map(|offset| (period, offset.rem_euclid(period))).into()
}

/// Returns the smallest and the largest pixel offset of the rule's tiles.
fn get_offset_range(definition: &RuleDefinition) -> IRect {
    let fixed_offset = ivec2(definition.tile_x_offset.into(), definition.tile_y_offset.into());
    let min = ivec2(definition.tile_random_x_min.into(), definition.tile_random_y_min.into());
    let max = ivec2(definition.tile_random_x_max.into(), definition.tile_random_y_max.into());
    IRect::spanning(min, max).translated(fixed_offset)
}

/// Returns at most `count` of the offsets in `range`.
fn sample_offsets(range: IRect, count: usize, seed: u64) -> Vec<IVec2> {
    if range.area() <= count as u64 {
        return range.cells().collect();
    }
    let sample_offset = |index: i32| {
        let fraction = DVec2::from_array([0, 1].map(|axis| sample_uniform(seed, ivec2(index, axis))));
        range.min + (fraction * range.size().as_dvec2()).as_ivec2()
    };
    (0..count as i32).map(sample_offset).collect()
}

impl RuleContext<'_, '_> {
    /// Returns the conditions of the pattern, or `None` if it requires a value that does not exist.
    fn convert_pattern(&self, definition: &RuleDefinition) -> Option<Vec<(IVec2, Condition)>> {
        let size = i32::from(definition.size);
        let mut conditions = Vec::new();
        for (offset, &code) in
            IRect::new(IVec2::splat(-(size / 2)), IVec2::splat(size)).cells().zip(&definition.pattern)
        {
            let value = i64::from(code).abs();
            let tiles = match value {
                0 => continue,
                ANY_VALUE => Vec::new(),
                GROUP_FACTOR.. => self.palette.list_group_gids(value / GROUP_FACTOR - 1),
                _ => Vec::from_iter(self.palette.find_gid(value)),
            };
            if value == ANY_VALUE || !tiles.is_empty() {
                conditions.push((offset, Condition { tiles, is_negated: code < 0 }));
            } else if code > 0 {
                return None;
            }
        }
        Some(conditions)
    }

    /// Returns the parts of each tile or stamp that the rule chooses from, without the rule's offset.
    fn list_alternatives(&self, definition: &RuleDefinition) -> Vec<Vec<Part>> {
        let is_stamp = definition.tile_mode == "Stamp";
        let id_lists: Vec<&[Option<u32>]> = match &definition.tile_ids {
            Some(ids) if is_stamp => vec![ids],
            Some(ids) => ids.chunks(1).collect(),
            None => definition.tile_rects_ids.iter().map(Vec::as_slice).collect(),
        };
        let sheet = &self.catalog.sheets[&self.style.tileset_uid];
        let pivot = clamp_pivot(dvec2(definition.pivot_x, definition.pivot_y));
        let list_parts = |ids: &[Option<u32>]| {
            let cells = ids.iter().flatten().map(|id| IRect::new(sheet.get_tile_cell(*id), IVec2::ONE));
            let bounds = cells.fold(IRect::default(), IRect::union);
            let anchor = bounds.min.as_dvec2() + pivot * (bounds.size() - 1).as_dvec2() - self.layer.get_tile_pivot();
            let create_part = |id: &u32| {
                let offset = (sheet.get_tile_cell(*id).as_dvec2() - anchor) * f64::from(self.grid.size);
                let offset = offset.clamp(DVec2::splat(-1e6), DVec2::splat(1e6)).as_ivec2();
                Part { origin: sheet.get_tile_origin(*id), offset: if is_stamp { offset } else { IVec2::ZERO } }
            };
            Vec::from_iter(ids.iter().flatten().map(create_part))
        };
        id_lists.into_iter().map(list_parts).filter(|parts| !parts.is_empty()).collect()
    }

    /// Whether each part of each of `alternatives` can be a tile in a cell of its own.
    fn fits_cells(&self, alternatives: &[Vec<Part>], offset_range: IRect) -> bool {
        let fits_alternative = |parts: &Vec<Part>| {
            let offsets = FxHashSet::from_iter(parts.iter().map(|part| part.offset + offset_range.min));
            let is_cell = |offset: &IVec2| {
                offset % self.grid.size == IVec2::ZERO
                    && (offset / self.grid.size).abs().max_element() * self.grid.scale <= MAX_REACH
            };
            offsets.len() == parts.len() && offsets.iter().all(is_cell)
        };
        offset_range.area() == 1 && self.style.tile_size == self.grid.size && alternatives.iter().all(fits_alternative)
    }

    fn create_outputs(
        &mut self,
        definition: &RuleDefinition,
        alternatives: &[Vec<Part>],
        is_composed: bool,
    ) -> Vec<Output> {
        let mut outputs = Vec::new();
        let offset_count = (OFFSET_ALTERNATIVE_COUNT / alternatives.len()).max(1);
        for (seed, parts) in (0..).zip(alternatives) {
            for shift in sample_offsets(get_offset_range(definition), offset_count, seed << 32) {
                let parts = Vec::from_iter(parts.iter().map(|part| Part { offset: part.offset + shift, ..*part }));
                outputs.push(if is_composed {
                    Output::from_gid(self.catalog.get_gid(self.style, &parts))
                } else {
                    Output::new(parts.iter().map(|part| {
                        let gid = self.catalog.get_gid(self.style, &[Part { offset: IVec2::ZERO, ..*part }]);
                        (part.offset / self.grid.size, gid)
                    }))
                });
            }
        }
        outputs
    }

    /// Returns the drafts for `definition`, highest priority first: none if it can draw nothing. The error is the reason
    /// why it cannot be converted.
    pub fn create_drafts(&mut self, definition: &RuleDefinition) -> Result<Vec<Draft>, String> {
        let alternatives = self.list_alternatives(definition);
        let Some(pattern) = self.convert_pattern(definition).filter(|_| !alternatives.is_empty()) else {
            return Ok(Vec::new());
        };
        let offset_range = get_offset_range(definition);
        let part_ranges = alternatives.iter().flatten().map(|part| offset_range.translated(part.offset));
        let part_range = part_ranges.fold(IRect::default(), IRect::union);
        let alpha = normalize_alpha(definition.alpha);
        let sheet = &self.catalog.sheets[&self.style.tileset_uid];
        // LDtk also discards the later matches of a cell for which a rule has drawn an opaque tile.
        let is_opaque = alpha == 1.0
            && offset_range == IRect::new(IVec2::ZERO, IVec2::ONE)
            && !definition.break_on_match
            && alternatives.iter().all(|parts| parts.iter().any(|part| sheet.is_opaque(part.origin)));
        let mut rule = PatternRule {
            chance: definition.chance.unwrap_or(1.0).clamp(0.0, 1.0),
            mirrors_x: definition.flip_x,
            mirrors_y: definition.flip_y,
            is_enabled: definition.active.unwrap_or(true),
            stops_later_rules: definition.break_on_match || is_opaque,
            outside: definition.out_of_bounds_value.map(|value| self.palette.find_gid(value).unwrap_or(Gid::EMPTY)),
            ..PatternRule::new(pattern, Vec::new())
        };
        if rule.get_pattern_reach() * self.grid.scale > MAX_REACH {
            return Err(format!("its pattern reaches further than {MAX_REACH} cells of the map"));
        }
        if part_range.min.abs().max(part_range.max.abs()).max_element() > MAX_PART_OFFSET {
            return Err(format!("it draws further than {MAX_PART_OFFSET} pixels from its cell"));
        }

        let phases = list_phases(definition);
        let flip_mask = u8::from(definition.flip_x) | u8::from(definition.flip_y) << 1;
        let create_variant = |flip_bits: u8| {
            let signs = get_flip_signs(flip_bits);
            let origins = IRect::spanning(part_range.min * signs, (part_range.max - 1) * signs);
            let pixels = IRect { min: origins.min, max: origins.max - 1 + self.style.tile_size };
            let footprint = pixels.in_blocks(IVec2::splat(self.grid.size)).union(IRect::new(IVec2::ZERO, IVec2::ONE));
            Variant { flip_bits, rule: rule.to_mirror_image(get_flip_flags(flip_bits)), footprint }
        };
        let variants = Vec::from_iter((0..4).filter(|flip_bits| flip_bits & !flip_mask == 0).map(create_variant));
        let is_single_cell = variants[0].footprint.area() == 1;
        let pairs = Vec::from_iter(variants.iter().flat_map(|left| variants.iter().map(move |right| [left, right])));
        let overlaps_itself = pairs.iter().any(|pair| may_overlap(*pair, [&phases; 2], |shift| shift != IVec2::ZERO));
        let has_competing_mirror_images = !definition.break_on_match
            && pairs.iter().any(|pair @ [left, right]| {
                left.flip_bits < right.flip_bits && may_overlap(*pair, [&phases; 2], |shift| shift == IVec2::ZERO)
            });
        // A random stamp is one tile, so that repainting a part of the map never leaves a part of it.
        let is_random = rule.chance < 1.0 || alternatives.len() > 1 || definition.perlin_active;
        let is_composed = !self.fits_cells(&alternatives, offset_range)
            || !is_single_cell && (overlaps_itself || is_random || has_competing_mirror_images);
        rule.outputs = self.create_outputs(definition, &alternatives, is_composed);
        let draft = Draft { rule, phases, variants, is_composed, alpha };
        // On one layer, the first mirror image that matches keeps the others from its cell.
        Ok(if has_competing_mirror_images && self.stacks_mirror_images {
            draft.split_mirror_images()
        } else {
            vec![draft]
        })
    }
}

impl Draft {
    /// Returns one draft for each variant, because they can match at one cell. LDtk draws the last on top, and lets
    /// none of them stop another, so rules without tiles do the stopping afterwards.
    fn split_mirror_images(self) -> Vec<Self> {
        let Self { rule, phases, variants, is_composed, alpha } = self;
        let create_draft = |rule, variants| Self { rule, phases: phases.clone(), variants, is_composed, alpha };
        let mut drafts = Vec::from_iter(variants.into_iter().rev().map(|variant| {
            let mirror_image = rule.to_mirror_image(get_flip_flags(variant.flip_bits));
            let rule = PatternRule { mirrors_x: false, mirrors_y: false, stops_later_rules: false, ..mirror_image };
            create_draft(rule, vec![variant])
        }));
        if rule.stops_later_rules && rule.chance == 1.0 {
            drafts.push(create_draft(PatternRule { outputs: Vec::new(), ..rule }, Vec::new()));
        }
        drafts
    }

    /// Returns its rules in the cells of the map, one for each phase.
    pub fn to_map_rules(&self, grid: LayerGrid, layer_index: usize) -> Vec<PatternRule> {
        let mut rule = PatternRule { layer_index, ..self.rule.clone() };
        rule.pattern = rule.pattern.drain().map(|(offset, condition)| (offset * grid.scale, condition)).collect();
        for output in &mut rule.outputs {
            output.tiles = output.tiles.drain().map(|(offset, gid)| (offset * grid.scale, gid)).collect();
        }
        let create_rule = |&(modulo, offset): &(IVec2, IVec2)| PatternRule {
            modulo: modulo * grid.scale,
            offset: grid.get_anchor(offset),
            ..rule.clone()
        };
        self.phases.iter().map(create_rule).collect()
    }
}
