//! Finding where rules match. Each distinct condition is evaluated once for a row of cells and cached as bits, so a
//! rule tests 64 positions with one shift and one `and` for each of its cells.

use smallvec::SmallVec;

use super::RuleMap;
use super::options::Border;
use super::rule::{CellTest, Condition};
use super::run::TargetLayer;
use super::tilesets::TilesetBinding;
use super::window::Window;
use crate::geometry::{IRect, IVec2, ivec2};
use crate::map::Gid;

pub(super) const WORD_BITS: usize = u64::BITS as usize;
/// The size above which the cached bits are dropped between two rules.
const MAX_CACHE_BYTES: usize = 64 << 20;

/// A [`Condition`] in the gids of one map.
pub(super) struct BoundCondition {
    pub layer_index: usize,
    /// Each is a mask and the value that a gid must have under it.
    patterns: SmallVec<(u32, u32), 2>,
    is_negated: bool,
}

impl BoundCondition {
    pub fn new(condition: &Condition, binding: &TilesetBinding) -> Self {
        let patterns = condition.patterns.iter().filter_map(|pattern| {
            let mask = if pattern.tile.is_some() { !pattern.ignored_flags } else { Gid(u32::MAX).number() };
            Some((mask, binding.get_gid(pattern.tile)?.0 & mask))
        });
        Self { layer_index: condition.layer_index, patterns: patterns.collect(), is_negated: condition.is_negated }
    }

    pub fn accepts(&self, gid: Gid) -> bool {
        self.patterns.iter().any(|&(mask, value)| gid.0 & mask == value) != self.is_negated
    }

    /// Returns [`Self::accepts`] for each of `cells`, the first in the lowest bit.
    fn evaluate_word(&self, cells: &[Gid; WORD_BITS]) -> u64 {
        let mut bytes = [0_u8; WORD_BITS];
        for &(mask, value) in &self.patterns {
            for (byte, gid) in bytes.iter_mut().zip(cells) {
                *byte |= u8::from(gid.0 & mask == value);
            }
        }
        // The product gathers the lowest bits of eight bytes in its highest byte.
        let pack_bytes = |group: &[u8; 8]| u64::from_le_bytes(*group).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let word = bytes.as_chunks().0.iter().rfold(0, |word, group| word << 8 | pack_bytes(group));
        if self.is_negated { !word } else { word }
    }
}

/// The results of one condition. Both vectors are empty until it is first used.
#[derive(Clone, Default)]
struct BitRows {
    words: Vec<u64>,
    /// For each row, the version of the layer's row that it was computed from, or 0.
    versions: Vec<u32>,
}

struct InputLayer {
    window: Window,
    bounds: IRect,
    /// For each row of `window`, a number that changes with each write.
    row_versions: Vec<u32>,
    is_blank: bool,
}

pub(super) struct Matcher {
    /// The cells that can be tested, including those beyond the edge of the map.
    area: IRect,
    border: Border,
    layers: Vec<InputLayer>,
    conditions: Vec<BoundCondition>,
    cache: Vec<BitRows>,
    cache_bytes: usize,
    /// The cells of one row of `area`, padded to whole words.
    row_cells: Vec<Gid>,
}

impl Border {
    /// Returns the cell of a layer with `bounds` that a rule sees at `cell`.
    #[inline]
    pub(super) fn resolve_cell(self, cell: IVec2, bounds: IRect) -> IVec2 {
        match self {
            _ if bounds.contains(cell) || bounds.is_empty() => cell,
            Self::Empty => cell,
            Self::Clamp => cell.clamp(bounds.min, bounds.max - 1),
            Self::Wrap => cell.rem_euclid(bounds.size()),
        }
    }

    /// Returns a rectangle within `bounds` that contains [`Self::resolve_cell`] of each cell of `area`.
    pub(super) fn resolve_area(self, mut area: IRect, bounds: IRect) -> IRect {
        if self == Self::Wrap {
            let crosses_edge = area.min.cmplt(bounds.min) | area.max.cmpgt(bounds.max);
            area.min = IVec2::select(crosses_edge, bounds.min, area.min);
            area.max = IVec2::select(crosses_edge, bounds.max, area.max);
        }
        area.intersection(bounds)
    }
}

impl Matcher {
    /// `layers` are the input layers of `rule_map`, in order.
    pub fn new<'a>(
        rule_map: &RuleMap,
        binding: &TilesetBinding,
        layers: impl Iterator<Item = &'a TargetLayer>,
        area: IRect,
        border: Border,
    ) -> Self {
        let layers = layers.map(|TargetLayer { grid, bounds, .. }| {
            let stored_area = border.resolve_area(area, *bounds);
            InputLayer {
                window: Window::new(grid, stored_area),
                bounds: *bounds,
                row_versions: vec![1; stored_area.size().y as usize],
                is_blank: grid.chunks_in(stored_area).next().is_none(),
            }
        });
        Self {
            area,
            border,
            layers: layers.collect(),
            conditions: rule_map.conditions.iter().map(|condition| BoundCondition::new(condition, binding)).collect(),
            cache: vec![BitRows::default(); rule_map.conditions.len()],
            cache_bytes: 0,
            row_cells: vec![Gid::EMPTY; (area.size().x as usize).next_multiple_of(WORD_BITS)],
        }
    }

    /// Returns the cells of the area that have a tile on any layer.
    pub fn list_occupied_cells(&mut self) -> Vec<IVec2> {
        let mut cells = Vec::new();
        for layer in self.layers.iter_mut().filter(|layer| !layer.is_blank) {
            let tiles = layer.window.area().cells().zip(layer.window.get_cells());
            cells.extend(tiles.filter(|(_, gid)| !gid.is_empty()).map(|(cell, _)| cell));
        }
        cells
    }

    /// Makes later tests see `gid` at `cell`.
    pub fn set_cell(&mut self, layer_index: usize, cell: IVec2, gid: Gid) {
        let layer = &mut self.layers[layer_index];
        if layer.window.area().contains(cell) && layer.window.get(cell) != gid {
            layer.window.set(cell, gid);
            layer.row_versions[(cell.y - layer.window.area().min.y) as usize] += 1;
            layer.is_blank = false;
        }
    }

    /// Returns false if `tests` fail everywhere, because they need a tile that the map lacks or a layer is blank.
    pub fn may_pass(&self, tests: &[CellTest]) -> bool {
        tests.iter().all(|test| {
            let condition = &self.conditions[test.condition_index];
            if self.layers[condition.layer_index].is_blank {
                condition.accepts(Gid::EMPTY)
            } else {
                condition.is_negated || !condition.patterns.is_empty()
            }
        })
    }

    /// Whether all `tests` pass at `position`.
    pub fn test_position(&mut self, tests: &[CellTest], position: IVec2) -> bool {
        tests.iter().all(|test| {
            let condition = &self.conditions[test.condition_index];
            let layer = &mut self.layers[condition.layer_index];
            condition.accepts(layer.window.get(self.border.resolve_cell(position + test.offset, layer.bounds)))
        })
    }

    /// Returns the number of words for one row of the area. Bit `i` stands for the column `area.min.x + i`.
    pub fn get_word_count(&self) -> usize {
        self.row_cells.len() / WORD_BITS
    }

    /// Sets `words` to the positions in row `y` at which all `tests` pass. Positions from which a test would leave the
    /// area get an arbitrary result.
    pub fn test_row(&mut self, tests: &[CellTest], y: i32, words: &mut [u64]) {
        words.fill(u64::MAX);
        for test in tests {
            let column = test.offset.x as usize;
            let bits = &self.get_bit_row(test.condition_index, y + test.offset.y)[column / WORD_BITS..];
            let mut remaining_bits = 0;
            for (word, &[low, high]) in words.iter_mut().zip(bits.array_windows()) {
                *word &= ((u128::from(high) << WORD_BITS | u128::from(low)) >> (column % WORD_BITS)) as u64;
                remaining_bits |= *word;
            }
            if remaining_bits == 0 {
                words.fill(0);
                return;
            }
        }
    }

    /// Returns the results of a condition in row `y`, followed by one word of padding.
    fn get_bit_row(&mut self, condition_index: usize, y: i32) -> &[u64] {
        let stride = self.get_word_count() + 1;
        let condition = &self.conditions[condition_index];
        let layer = &mut self.layers[condition.layer_index];
        let rows = &mut self.cache[condition_index];
        if rows.versions.is_empty() {
            rows.versions = vec![0; self.area.size().y as usize];
            rows.words = vec![0; stride * rows.versions.len()];
            self.cache_bytes += size_of_val(&rows.words[..]);
        }
        let row_index = (y - self.area.min.y) as usize;
        let words = &mut rows.words[row_index * stride..][..stride];
        let stored_area = layer.window.area();
        let stored_cell = self.border.resolve_cell(ivec2(stored_area.min.x, y), layer.bounds);
        let is_stored = stored_area.contains(stored_cell);
        let version = if is_stored { layer.row_versions[(stored_cell.y - stored_area.min.y) as usize] } else { 1 };
        if std::mem::replace(&mut rows.versions[row_index], version) == version {
            return words;
        }

        let IRect { min, max } = self.area;
        let inner = if is_stored { min.x.max(stored_area.min.x)..max.x.min(stored_area.max.x) } else { min.x..min.x };
        if !inner.is_empty() {
            let stored_cells = &layer.window.get_row(stored_cell.y)[(inner.start - stored_area.min.x) as usize..];
            self.row_cells[(inner.start - min.x) as usize..][..inner.len()]
                .copy_from_slice(&stored_cells[..inner.len()]);
        }
        for x in (min.x..inner.start).chain(inner.end..max.x) {
            self.row_cells[(x - min.x) as usize] =
                layer.window.get(self.border.resolve_cell(ivec2(x, y), layer.bounds));
        }
        for (word, cells) in words.iter_mut().zip(self.row_cells.as_chunks().0) {
            *word = condition.evaluate_word(cells);
        }
        words
    }

    /// Drops the cached results if they exceed [`MAX_CACHE_BYTES`].
    pub fn trim_cache(&mut self) {
        if self.cache_bytes > MAX_CACHE_BYTES {
            self.cache.fill(BitRows::default());
            self.cache_bytes = 0;
        }
    }
}
