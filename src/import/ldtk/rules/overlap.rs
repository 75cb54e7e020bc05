//! Which rules can draw over one another, and so need different layers.

use super::draft::Draft;
use crate::auto_layer::{Condition, PatternRule};
use crate::geometry::{IRect, IVec2};
use crate::map::Gid;

/// With more relative positions than this, two rules are assumed to overlap.
const MAX_TESTED_SHIFTS: u64 = 400;
/// Stands for a cell type that no condition names.
const UNNAMED_GID: Gid = Gid((1 << 28) - 1);

/// A rule in one of its four orientations.
pub struct Variant {
    pub flip_bits: u8,
    /// Only its conditions are used.
    pub rule: PatternRule,
    /// The cells that it can draw on, relative to the cell under test.
    pub footprint: IRect,
}

fn compute_gcd(left: i32, right: i32) -> i32 {
    if right == 0 { left } else { compute_gcd(right, left % right) }
}

/// Whether `right` can match `shift` cells from a match of `left`, as far as their patterns tell.
fn are_patterns_compatible(left: &PatternRule, right: &PatternRule, shift: IVec2) -> bool {
    left.pattern.iter().all(|(&offset, left_condition)| {
        let Some(right_condition) = right.pattern.get(&(offset - shift)) else { return true };
        let conditions: [&Condition; 2] = [left_condition, right_condition];
        let mut gids = conditions.iter().flat_map(|condition| &condition.tiles).chain(&[Gid::EMPTY, UNNAMED_GID]);
        let may_be_outside = offset != IVec2::ZERO && offset != shift;
        gids.any(|gid| conditions.iter().all(|condition| condition.is_satisfied_by(*gid)))
            || may_be_outside && left.accepts_outside(left_condition) && right.accepts_outside(right_condition)
    })
}

/// Whether two variants with the given phases can draw on one cell, when the cell of the second is at a distance from
/// that of the first for which `predicate` holds.
pub fn may_overlap(
    [left, right]: [&Variant; 2],
    [left_phases, right_phases]: [&[(IVec2, IVec2)]; 2],
    predicate: impl Fn(IVec2) -> bool,
) -> bool {
    let shifts =
        IRect { min: left.footprint.min - right.footprint.max + 1, max: left.footprint.max - right.footprint.min };
    let is_in_phase = |shift: IVec2| {
        left_phases.iter().any(|(left_modulo, left_offset)| {
            right_phases.iter().any(|(right_modulo, right_offset)| {
                let distance = left_offset + shift - right_offset;
                (0..2).all(|axis| distance[axis] % compute_gcd(left_modulo[axis], right_modulo[axis]) == 0)
            })
        })
    };
    shifts.area() > MAX_TESTED_SHIFTS
        || shifts.cells().any(|shift| {
            predicate(shift) && is_in_phase(shift) && are_patterns_compatible(&left.rule, &right.rule, shift)
        })
}

fn may_cover(upper: &Draft, lower: &Draft) -> bool {
    let predicate = |shift| shift != IVec2::ZERO || !upper.rule.stops_later_rules;
    upper.variants.iter().any(|left| {
        lower.variants.iter().any(|right| may_overlap([left, right], [&upper.phases, &lower.phases], predicate))
    })
}

/// Gives each of `drafts`, which are in order of priority, the lowest layer that has its alpha and is above every draft
/// that it may cover. Returns the layer index of each draft, and the alpha of each layer.
pub fn assign_layers(drafts: &[&Draft]) -> (Vec<usize>, Vec<f64>) {
    let mut layers: Vec<(f64, Vec<&Draft>)> = Vec::new();
    let mut layer_indices = vec![0; drafts.len()];
    for (index, &draft) in drafts.iter().enumerate().rev() {
        let covered_index = layers.iter().rposition(|(_, members)| members.iter().any(|lower| may_cover(draft, lower)));
        let mut candidates = covered_index.map_or(0, |index| index + 1)..layers.len();
        layer_indices[index] = candidates.find(|index| layers[*index].0 == draft.alpha).unwrap_or_else(|| {
            layers.push((draft.alpha, Vec::new()));
            layers.len() - 1
        });
        layers[layer_indices[index]].1.push(draft);
    }
    (layer_indices, layers.into_iter().map(|(alpha, _)| alpha).collect())
}
