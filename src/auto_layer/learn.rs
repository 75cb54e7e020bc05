//! Learns rules from a decorated piece of a map.
//!
//! Cells with the same 3×3 neighbourhood form a class, and the tile that most of a class have becomes its rule. Of the
//! remaining tiles, those that one more condition predicts get a wider pattern, and all others become variations.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::terrain::NEIGHBORS;
use super::{Condition, Output, PatternRule};
use crate::geometry::{IRect, IVec2};
use crate::map::{Gid, Map, TileGrid};

/// The most cells along a side of the piece.
const MAX_SIDE_LENGTH: i32 = 128;
/// The most rules that one layer may yield.
const MAX_RULE_COUNT: usize = 1000;
/// The largest distance of a learned condition from its rule's centre.
const MAX_CONDITION_REACH: i32 = 3;
/// The largest distance of a learned tile from its rule's centre.
const MAX_OUTPUT_REACH: i32 = 8;
/// The fewest cells that a wider pattern has to predict.
const MIN_SUPPORT: usize = 3;

/// How tiles are learned that the cells around them do not predict, such as scattered flowers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variation {
    /// They keep their positions, and repeat with the size of the piece as their period.
    Repeated,
    /// They appear at random, as often as in the piece.
    Random,
}

/// One tile layer of a decorated piece of a map.
pub struct Sample<'a> {
    /// The map whose tilesets the GIDs of `tiles` refer to.
    pub map: &'a Map,
    /// The piece.
    pub area: IRect,
    /// Returns the value of the input layer, without flips, in any cell in or near `area`.
    pub get_input: &'a dyn Fn(IVec2) -> Gid,
    /// The tiles to reproduce. Those outside `area` are ignored.
    pub tiles: &'a TileGrid,
}

/// The result of [`learn_rules`].
pub struct LearnedRules {
    /// The rules, highest priority first. Conditions hold GIDs of [`Sample::get_input`], and outputs of [`Sample::tiles`].
    pub rules: Vec<PatternRule>,
    /// The number of leading `rules` that are variations.
    pub variation_count: usize,
    /// The number of tiles that no rule reproduces, because they are too far from any input cell.
    pub skipped_count: usize,
}

/// Why nothing was learned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LearnError {
    /// The piece has this size, which is over the limit.
    TooLarge(IVec2),
    /// One layer would need this many rules.
    TooManyRules(usize),
}

impl std::fmt::Display for LearnError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::TooLarge(IVec2 { x, y }) => {
                write!(formatter, "The selection has {x}×{y} cells; the limit is {MAX_SIDE_LENGTH} along each side.")
            }
            Self::TooManyRules(count) => write!(
                formatter,
                "One layer needs at least {count} rules; the limit is {MAX_RULE_COUNT}. Select less, or use random variations."
            ),
        }
    }
}

impl std::error::Error for LearnError {}

/// A set of conditions: for each offset, a value and whether the cell has it.
type Pattern = Vec<(IVec2, Gid, bool)>;

fn create_rule(pattern: &Pattern, output: Output) -> PatternRule {
    let conditions = pattern.iter().map(|&(offset, value, is_equal)| {
        let tiles = Vec::from_iter((!value.is_empty()).then_some(value));
        (offset, Condition { tiles, is_negated: is_equal == value.is_empty() })
    });
    PatternRule::new(conditions, vec![output])
}

/// Returns whether `pattern` requires a cell that is not empty. Any other would match on maps without the input layer.
fn requires_input(pattern: &Pattern) -> bool {
    pattern.iter().any(|(_, value, is_equal)| *is_equal && !value.is_empty())
}

/// The state of learning one layer.
struct Learner<'a> {
    sample: &'a Sample<'a>,
    /// The tiles of the piece that are not part of a sprite.
    tiles: TileGrid,
}

impl Learner<'_> {
    /// Returns the class of `cell`. A diagonal neighbour counts only if `has_corners` and both edges beside it continue.
    fn get_pattern(&self, cell: IVec2, has_corners: bool) -> Pattern {
        let get_input = |offset| (self.sample.get_input)(cell + offset);
        let center = get_input(IVec2::ZERO);
        let mut pattern = vec![(IVec2::ZERO, center, true)];
        for offset in NEIGHBORS {
            let is_enclosed = [offset.with_x(0), offset.with_y(0)].map(get_input) == [center; 2];
            if offset.element_product() == 0 || has_corners && is_enclosed {
                let value = if center.is_empty() { get_input(offset) } else { center };
                pattern.push((offset, value, get_input(offset) == value));
            }
        }
        pattern
    }

    fn group_cells(&self, get_pattern: impl Fn(IVec2) -> Pattern) -> IndexMap<Pattern, Vec<IVec2>> {
        let mut classes = IndexMap::<_, Vec<_>>::new();
        for cell in self.sample.area.cells() {
            classes.entry(get_pattern(cell)).or_default().push(cell);
        }
        classes
    }

    /// Returns the most frequent tile of `cells`. A tie goes to the lowest GID, and so to no tile.
    fn find_majority(&self, cells: &[IVec2]) -> Gid {
        let mut counts = FxHashMap::<Gid, usize>::default();
        for cell in cells {
            *counts.entry(self.tiles.get(*cell)).or_default() += 1;
        }
        counts.into_iter().max_by_key(|(gid, count)| (*count, Reverse(*gid))).map_or(Gid::EMPTY, |(gid, _)| gid)
    }

    /// Returns whether `cell` and `cell + step` hold tiles that are neighbours in the same way in their tileset.
    fn continues_sprite(&self, cell: IVec2, step: IVec2) -> bool {
        let [first, second] = [cell, cell + step].map(|cell| self.sample.map.tile(self.sample.tiles.get(cell)));
        let Some((first, second)) = first.zip(second) else { return false };
        let Some(image) = &first.tileset.image else { return false };
        let mirror = |flag| if first.gid.has(flag) { -1 } else { 1 };
        let column_count = first.tileset.sheet_layout(image.size).x;
        let id_step = step.x * mirror(Gid::FLIP_X) + step.y * mirror(Gid::FLIP_Y) * column_count;
        std::ptr::eq(first.tileset, second.tileset) && first.gid.0.wrapping_add_signed(id_step) == second.gid.0
    }

    /// Removes the sprites of several tiles that stand in empty input cells from `self.tiles`, and returns their cells.
    fn take_sprites(&mut self) -> Vec<Vec<IVec2>> {
        let is_free = |cell| self.sample.area.contains(cell) && (self.sample.get_input)(cell).is_empty();
        let mut sprites = Vec::new();
        for start in self.sample.area.cells().filter(|cell| is_free(*cell)) {
            if self.tiles.get(start).is_empty() {
                continue;
            }
            let mut cells = vec![start];
            let mut index = 0;
            while let Some(cell) = cells.get(index).copied() {
                for step in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
                    if is_free(cell + step) && self.continues_sprite(cell, step) && !cells.contains(&(cell + step)) {
                        cells.push(cell + step);
                    }
                }
                index += 1;
            }
            if cells.len() > 1 {
                for cell in &cells {
                    self.tiles.set(*cell, Gid::EMPTY);
                }
                sprites.push(cells);
            }
        }
        sprites
    }

    /// Returns the condition that selects the most of `cells` which all have one tile other than `majority`.
    fn find_predictor(&self, cells: &[IVec2], majority: Gid) -> Option<(IVec2, Gid, Vec<IVec2>)> {
        let mut candidates = Vec::new();
        for offset in IRect::new(IVec2::ZERO, IVec2::ONE).grown(MAX_CONDITION_REACH).cells() {
            let mut cells_by_value = IndexMap::<_, Vec<_>>::new();
            for cell in cells {
                cells_by_value.entry((self.sample.get_input)(*cell + offset)).or_default().push(*cell);
            }
            for (value, subset) in cells_by_value {
                let gid = self.tiles.get(subset[0]);
                if subset.len() >= MIN_SUPPORT
                    && gid != majority
                    && subset.iter().all(|cell| self.tiles.get(*cell) == gid)
                {
                    candidates.push((offset, value, subset));
                }
            }
        }
        candidates.into_iter().min_by_key(|(offset, _, subset)| (Reverse(subset.len()), offset.length_squared()))
    }

    /// Appends the rules of one class to `rules`, and returns the cells whose tiles they do not predict.
    fn learn_class(&self, pattern: &Pattern, mut cells: Vec<IVec2>, rules: &mut Vec<PatternRule>) -> Vec<IVec2> {
        let majority = if requires_input(pattern) { self.find_majority(&cells) } else { Gid::EMPTY };
        if requires_input(pattern) {
            while let Some((offset, value, subset)) = self.find_predictor(&cells, majority) {
                let wider_pattern = [&pattern[..], &[(offset, value, true)]].concat();
                rules.push(create_rule(&wider_pattern, Output::from_gid(self.tiles.get(subset[0]))));
                cells.retain(|cell| (self.sample.get_input)(*cell + offset) != value);
            }
        }
        if !majority.is_empty() {
            rules.push(create_rule(pattern, Output::from_gid(majority)));
        }
        cells.retain(|cell| self.tiles.get(*cell) != majority);
        cells
    }

    /// Returns rules for the neighbourhoods that the piece lacks, for each input value that always has a tile.
    fn learn_fallbacks(&self) -> Vec<PatternRule> {
        let mut by_center = self.group_cells(|cell| self.get_pattern(cell, false)[..1].into());
        by_center.retain(|pattern, cells| {
            requires_input(pattern) && cells.iter().all(|cell| !self.tiles.get(*cell).is_empty())
        });
        let mut by_edges = self.group_cells(|cell| self.get_pattern(cell, false));
        // Where no corner is enclosed, the class itself has this pattern.
        by_edges.retain(|pattern, cells| {
            by_center.contains_key(&pattern[..1]) && self.get_pattern(cells[0], true).len() > pattern.len()
        });
        let classes = by_edges.iter().chain(&by_center);
        classes.map(|(pattern, cells)| create_rule(pattern, Output::from_gid(self.find_majority(cells)))).collect()
    }

    /// Returns the cell that a variation on `cells` is attached to: the nearest whose class requires an input cell.
    fn find_anchor(&self, cells: &[IVec2]) -> Option<IVec2> {
        let candidates =
            IRect::new(cells[0], IVec2::ONE).grown(MAX_OUTPUT_REACH).intersection(self.sample.area).cells();
        let is_in_reach =
            |anchor: &IVec2| cells.iter().all(|cell| cell.chebyshev_distance(*anchor) <= MAX_OUTPUT_REACH as u32);
        let mut candidates = Vec::from_iter(candidates.filter(is_in_reach));
        // A sprite is attached to the ground below it rather than to a wall beside it.
        let get_distance = |anchor: &IVec2| cells.iter().map(|cell| cell.distance_squared(*anchor)).min();
        candidates.sort_by_cached_key(|anchor| (get_distance(anchor), -anchor.y));
        candidates.into_iter().find(|anchor| requires_input(&self.get_pattern(*anchor, true)))
    }
}

/// Checks that rules can be learned from a piece of the size of `area`.
pub fn check_sample_area(area: IRect) -> Result<(), LearnError> {
    if area.size().max_element() > MAX_SIDE_LENGTH { Err(LearnError::TooLarge(area.size())) } else { Ok(()) }
}

/// Returns rules that draw the tiles of `sample` from its input. With [`Variation::Repeated`] they reproduce the piece.
pub fn learn_rules(sample: &Sample, variation: Variation) -> Result<LearnedRules, LearnError> {
    check_sample_area(sample.area)?;
    let size = sample.area.size();
    let mut learner = Learner { sample, tiles: sample.tiles.clone() };
    let mut variations = learner.take_sprites();
    let classes = learner.group_cells(|cell| learner.get_pattern(cell, true));
    let mut class_rules = Vec::new();
    for (pattern, cells) in &classes {
        let unpredicted_cells = learner.learn_class(pattern, cells.clone(), &mut class_rules);
        variations.extend(unpredicted_cells.into_iter().map(|cell| vec![cell]));
    }

    let mut rules: Vec<PatternRule> = Vec::new();
    let mut skipped_count = 0;
    for cells in variations {
        let Some(anchor) = learner.find_anchor(&cells) else {
            skipped_count += cells.len();
            continue;
        };
        let pattern = learner.get_pattern(anchor, true);
        let output = Output::new(cells.iter().map(|cell| (*cell - anchor, sample.tiles.get(*cell))));
        let rule = create_rule(&pattern, output);
        let frequency = 1.0 / classes[&pattern].len() as f64;
        if variation == Variation::Repeated {
            rules.push(PatternRule { modulo: size, offset: anchor.rem_euclid(size), ..rule });
        } else if let Some(same_rule) =
            rules.iter_mut().find(|other| other.pattern == rule.pattern && other.outputs == rule.outputs)
        {
            same_rule.chance = (same_rule.chance + frequency).min(1.0);
        } else {
            rules.push(PatternRule { chance: frequency, ..rule });
        }
        if rules.len() > MAX_RULE_COUNT {
            break;
        }
    }
    let variation_count = rules.len();
    rules.extend(class_rules);
    rules.extend(learner.learn_fallbacks());
    if rules.len() > MAX_RULE_COUNT {
        return Err(LearnError::TooManyRules(rules.len()));
    }
    Ok(LearnedRules { rules, variation_count, skipped_count })
}
