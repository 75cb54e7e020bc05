//! A Wang set indexed for matching.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::editor::edit::stamp::{TileTransform, WeightedSampler};
use crate::map::{Gid, TilesetSlot, WangId, WangKind, WangSet};

/// The transition distance between colours that no chain of tiles connects.
const UNREACHABLE_DISTANCE: u32 = 16;

/// The tiles of a Wang set by their colours, and the reverse.
pub struct WangIndex {
    /// The slots that this type of set uses.
    pub slots: Vec<usize>,
    /// The tiles of each combination of colours. The combination without colours stands for an empty cell.
    pub(super) samplers: IndexMap<WangId, WeightedSampler>,
    /// The colours of each tile, in every orientation.
    wang_ids: FxHashMap<Gid, WangId>,
    /// For each pair of colours, the least number of transition tiles between them.
    distances: Vec<Vec<u32>>,
    /// Whether some tiles have slots without a colour, as those of a platform do. If not, empty cells match anything.
    pub(super) has_gaps: bool,
}

/// Returns the slots that `set` matches by.
pub fn list_wang_slots(set: &WangSet) -> Vec<usize> {
    match set.kind {
        Some(WangKind::Corner) => vec![1, 3, 5, 7],
        Some(WangKind::Edge) => vec![0, 2, 4, 6],
        _ => (0..8).collect(),
    }
}

fn transform_wang_id(WangId(colors): WangId, transform: TileTransform) -> WangId {
    WangId(std::array::from_fn(|slot| match transform {
        TileTransform::FlipX => colors[(8 - slot) % 8],
        TileTransform::FlipY => colors[(12 - slot) % 8],
        TileTransform::RotateClockwise => colors[(slot + 6) % 8],
        TileTransform::RotateAnticlockwise => colors[(slot + 2) % 8],
    }))
}

/// Returns every orientation of a tile that any sequence of `transforms` produces.
fn list_orientations(gid: Gid, wang_id: WangId, transforms: &[TileTransform]) -> IndexMap<Gid, WangId> {
    let mut orientations = IndexMap::from([(gid, wang_id)]);
    let mut index = 0;
    while let Some((&gid, &wang_id)) = orientations.get_index(index) {
        for &transform in transforms {
            orientations.insert(transform.apply_to_gid(gid), transform_wang_id(wang_id, transform));
        }
        index += 1;
    }
    orientations
}

impl WangIndex {
    /// Indexes `set`, which belongs to the tileset of `tileset_slot`.
    pub fn new(tileset_slot: &TilesetSlot, set: &WangSet) -> Self {
        let slots = list_wang_slots(set);
        let tileset = &tileset_slot.tileset;
        let options = &tileset.transformations;
        let transforms = [
            (options.flip_x, TileTransform::FlipX),
            (options.flip_y, TileTransform::FlipY),
            (options.rotate, TileTransform::RotateClockwise),
        ];
        let allowed_transforms: Vec<_> =
            transforms.into_iter().filter_map(|(is_allowed, transform)| is_allowed.then_some(transform)).collect();
        let mut wang_ids = FxHashMap::default();
        let mut weighted_tiles = IndexMap::<WangId, Vec<(Gid, f64)>>::new();
        for tile in &set.tiles {
            let wang_id = WangId(std::array::from_fn(|slot| if slots.contains(&slot) { tile.id.0[slot] } else { 0 }));
            let mut gid = Gid(tileset_slot.first_gid.saturating_add(tile.tile));
            for (is_set, flag) in
                [(tile.flip_x, Gid::FLIP_X), (tile.flip_y, Gid::FLIP_Y), (tile.flip_diagonal, Gid::DIAGONAL)]
            {
                if is_set {
                    gid = gid.toggled(flag);
                }
            }
            let colors = wang_id.0.iter().filter_map(|color| set.colors.get(usize::from(*color).checked_sub(1)?));
            let weight = colors.map(|color| color.probability).product::<f64>()
                * tileset.tiles.get(tile.tile).map_or(1.0, |tile| tile.probability);
            // Manually flipped tiles are recognised even if the brush may not flip tiles itself.
            for (variant, variant_id) in
                list_orientations(gid, wang_id, &[TileTransform::FlipX, TileTransform::RotateClockwise])
            {
                wang_ids.entry(variant).or_insert(variant_id);
            }
            wang_ids.insert(gid, wang_id);
            if wang_id == WangId::default() {
                continue;
            }
            for (variant, variant_id) in list_orientations(gid, wang_id, &allowed_transforms) {
                let variant_weight = if variant != gid && options.prefer_untransformed { 0.0 } else { weight };
                weighted_tiles.entry(variant_id).or_default().push((variant, variant_weight));
            }
        }
        let has_gaps = weighted_tiles.keys().any(|wang_id| slots.iter().any(|&slot| wang_id.0[slot] == 0));
        weighted_tiles.insert(WangId::default(), Vec::new());
        let distances = compute_distances(weighted_tiles.keys(), &slots);
        let samplers =
            weighted_tiles.into_iter().map(|(wang_id, tiles)| (wang_id, WeightedSampler::new(tiles))).collect();
        Self { slots, samplers, wang_ids, distances, has_gaps }
    }

    /// Returns the colours that a tile requires of its neighbours, or `None` if it matches anything.
    pub fn get_wang_id(&self, gid: Gid) -> Option<WangId> {
        self.wang_ids.get(&gid).copied().or(self.has_gaps.then(WangId::default))
    }

    /// Returns whether some tile has the colours `wang_id`.
    pub fn has_tile(&self, wang_id: WangId) -> bool {
        self.samplers.contains_key(&wang_id)
    }

    /// Returns `old_gid` if it has the colours `wang_id`, or else a random tile that has them.
    pub fn choose_tile(&mut self, wang_id: WangId, old_gid: Gid) -> Gid {
        if self.wang_ids.get(&old_gid).copied().unwrap_or_default() == wang_id {
            return old_gid;
        }
        self.samplers.get_mut(&wang_id).map_or(old_gid, WeightedSampler::sample)
    }

    /// Returns the first tile with the colours `wang_id`, for a preview that does not flicker.
    pub fn get_preview_tile(&self, wang_id: WangId) -> Gid {
        self.samplers.get(&wang_id).map_or(Gid::EMPTY, WeightedSampler::get_first_gid)
    }

    /// Returns the Wang id that has `color` in every used slot.
    pub fn get_uniform_id(&self, color: u8) -> WangId {
        WangId(std::array::from_fn(|slot| if self.slots.contains(&slot) { color } else { 0 }))
    }

    pub(super) fn get_distance(&self, from: u8, to: u8) -> u32 {
        let distance = self.distances.get(usize::from(from)).and_then(|row| row.get(usize::from(to)));
        distance.copied().unwrap_or(UNREACHABLE_DISTANCE)
    }
}

/// Runs Floyd-Warshall on the graph in which two colours are adjacent if a tile has both.
fn compute_distances<'a>(wang_ids: impl Iterator<Item = &'a WangId> + Clone, slots: &[usize]) -> Vec<Vec<u32>> {
    let color_count =
        wang_ids.clone().flat_map(|wang_id| wang_id.0).max().map_or(1, |highest| usize::from(highest) + 1);
    let mut distances = vec![vec![UNREACHABLE_DISTANCE; color_count]; color_count];
    for wang_id in wang_ids {
        for from in slots.iter().map(|&slot| usize::from(wang_id.0[slot])) {
            for to in slots.iter().map(|&slot| usize::from(wang_id.0[slot])) {
                distances[from][to] = u32::from(from != to);
            }
        }
    }
    for via in 0..color_count {
        for from in 0..color_count {
            for to in 0..color_count {
                distances[from][to] = distances[from][to].min(distances[from][via] + distances[via][to]);
            }
        }
    }
    distances
}
