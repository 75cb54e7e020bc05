//! Finding where each tile of a sheet is in another version of its image, by its pixels.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::geometry::IVec2;
use crate::map::Tileset;
use crate::project::Picture;
use crate::project::sheet_layout::SheetLayoutChange;

/// The share of the visible pixels that a retouched tile has in common with its original, at least.
const MIN_SIMILARITY: f64 = 0.75;
/// The most pixel comparisons in the search for retouched tiles. Above it, only equal tiles are matched.
const MAX_PIXEL_COMPARISONS: usize = 1 << 31;

/// How an old tile was found in the new image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TileMatch {
    /// A tile with equal pixels, to which no other old tile leads.
    Equal,
    /// A tile with equal pixels to which another old tile leads too, because a duplicate was removed.
    Merged,
    /// A tile with mostly equal pixels.
    Retouched,
    /// The tile at the same position, which has other pixels and is no other tile's match.
    Repainted,
    /// None. The tile gets an ID after the last one of the sheet.
    Missing,
}

/// The new ID of each tile of a sheet.
pub struct TileMapping {
    pub layout: SheetLayoutChange,
    /// By old ID.
    pub entries: Vec<(u32, TileMatch)>,
    /// The number of visible tiles that are at another position, with equal pixels.
    pub moved_count: usize,
}

impl TileMapping {
    /// Returns the new ID for `old_id`. An ID that the old image did not have stays.
    pub fn get_new_id(&self, old_id: u32) -> u32 {
        self.entries.get(old_id as usize).map_or(old_id, |(new_id, _)| *new_id)
    }
}

type TilePixels = Vec<[u8; 4]>;

fn extract_tiles(tileset: &Tileset, picture: &Picture, layout: IVec2) -> Vec<TilePixels> {
    let extract_tile = |id| {
        let area = tileset.sheet_rect(id, layout.x).intersection(picture.area());
        let row_starts = (area.min.y..area.max.y).map(|y| y as usize * picture.size.x as usize + area.min.x as usize);
        row_starts.flat_map(|start| &picture.pixels[start..][..area.size().x as usize]).copied().collect()
    };
    (0..layout.element_product() as u32).map(extract_tile).collect()
}

fn is_blank(pixels: &TilePixels) -> bool {
    pixels.iter().all(|pixel| pixel[3] == 0)
}

/// Returns the share of equal pixels among those that are visible in either tile.
fn measure_similarity(left: &TilePixels, right: &TilePixels) -> f64 {
    let mut visible_count = 0_u32;
    let mut equal_count = 0_u32;
    for (left, right) in left.iter().zip(right).filter(|(left, right)| left[3] != 0 || right[3] != 0) {
        visible_count += 1;
        equal_count += u32::from(left == right);
    }
    f64::from(equal_count) / f64::from(visible_count.max(1))
}

struct Matcher<'a> {
    layout: &'a SheetLayoutChange,
    old_tiles: &'a [TilePixels],
    new_tiles: &'a [TilePixels],
    /// The IDs of the new tiles with each content that may still be unclaimed, and the first ID with that content.
    new_ids_by_pixels: FxHashMap<&'a [u8], (VecDeque<usize>, usize)>,
    entries: Vec<Option<(usize, TileMatch)>>,
    is_claimed: Vec<bool>,
}

impl Matcher<'_> {
    /// Returns the new tile at the position of `old_id`, unless it is claimed.
    fn find_free_position(&self, old_id: usize) -> Option<usize> {
        let new_id = self.layout.remap_tile_id(old_id as u32)? as usize;
        (self.is_claimed.get(new_id) == Some(&false)).then_some(new_id)
    }

    fn claim_tile(&mut self, old_id: usize, new_id: usize, kind: TileMatch) {
        self.entries[old_id] = Some((new_id, kind));
        self.is_claimed[new_id] = true;
    }

    fn list_unmatched(&self, old_ids: &[usize]) -> Vec<usize> {
        old_ids.iter().copied().filter(|id| self.entries[*id].is_none()).collect()
    }

    /// Among duplicates, a tile keeps its position if it can, and the others keep their order.
    fn match_equal_tiles(&mut self, old_ids: &[usize]) {
        for &old_id in old_ids {
            if let Some(new_id) =
                self.find_free_position(old_id).filter(|id| self.new_tiles[*id] == self.old_tiles[old_id])
            {
                self.claim_tile(old_id, new_id, TileMatch::Equal);
            }
        }
        for old_id in self.list_unmatched(old_ids) {
            let Some((ids, first_id)) = self.new_ids_by_pixels.get_mut(self.old_tiles[old_id].as_flattened()) else {
                continue;
            };
            let free_id = std::iter::from_fn(|| ids.pop_front()).find(|id| !self.is_claimed[*id]);
            let (new_id, kind) = free_id.map_or((*first_id, TileMatch::Merged), |id| (id, TileMatch::Equal));
            self.claim_tile(old_id, new_id, kind);
        }
    }

    /// The most similar pairs are matched first, and of equally similar ones those at the same position.
    fn match_retouched_tiles(&mut self, old_ids: &[usize]) {
        let old_ids = self.list_unmatched(old_ids);
        let new_ids = (0..self.new_tiles.len()).filter(|id| !self.is_claimed[*id] && !is_blank(&self.new_tiles[*id]));
        let new_ids = Vec::from_iter(new_ids);
        let pixel_count = self.old_tiles.first().map_or(0, Vec::len);
        if old_ids.len().saturating_mul(new_ids.len()).saturating_mul(pixel_count) > MAX_PIXEL_COMPARISONS {
            return;
        }
        let mut pairs = Vec::new();
        for &old_id in &old_ids {
            for &new_id in &new_ids {
                let similarity = measure_similarity(&self.old_tiles[old_id], &self.new_tiles[new_id]);
                if similarity >= MIN_SIMILARITY {
                    pairs.push((similarity, self.find_free_position(old_id) == Some(new_id), old_id, new_id));
                }
            }
        }
        pairs.sort_by(|left, right| right.0.total_cmp(&left.0).then(right.1.cmp(&left.1)));
        for (_, _, old_id, new_id) in pairs {
            if self.entries[old_id].is_none() && !self.is_claimed[new_id] {
                self.claim_tile(old_id, new_id, TileMatch::Retouched);
            }
        }
    }

    fn match_remaining_tiles(&mut self, old_ids: &[usize]) {
        let mut missing_ids = self.new_tiles.len()..;
        for old_id in self.list_unmatched(old_ids) {
            match self.find_free_position(old_id).filter(|id| !is_blank(&self.new_tiles[*id])) {
                Some(new_id) => self.claim_tile(old_id, new_id, TileMatch::Repainted),
                None => self.entries[old_id] = missing_ids.next().map(|id| (id, TileMatch::Missing)),
            }
        }
    }
}

/// Matches the tiles that `tileset` cuts from `old_picture` with those from `new_picture`. Where duplicates compete,
/// the old IDs for which `is_used` holds come first.
pub fn match_tiles(
    tileset: &Tileset,
    old_picture: &Picture,
    new_picture: &Picture,
    is_used: impl Fn(u32) -> bool,
) -> TileMapping {
    let [old_layout, new_layout] = [old_picture, new_picture].map(|picture| tileset.sheet_layout(picture.size));
    let layout =
        SheetLayoutChange { tileset_name: tileset.name.clone(), old_layout, new_layout, image_size: new_picture.size };
    let old_tiles = extract_tiles(tileset, old_picture, old_layout);
    let new_tiles = extract_tiles(tileset, new_picture, new_layout);
    let mut matcher = Matcher {
        layout: &layout,
        old_tiles: &old_tiles,
        new_tiles: &new_tiles,
        new_ids_by_pixels: FxHashMap::default(),
        entries: vec![None; old_tiles.len()],
        is_claimed: vec![false; new_tiles.len()],
    };
    for (id, pixels) in new_tiles.iter().enumerate() {
        matcher.new_ids_by_pixels.entry(pixels.as_flattened()).or_insert((VecDeque::new(), id)).0.push_back(id);
    }
    let (mut old_ids, unused_ids): (Vec<_>, Vec<_>) = (0..old_tiles.len()).partition(|id| is_used(*id as u32));
    matcher.match_equal_tiles(&old_ids);
    matcher.match_equal_tiles(&unused_ids);
    old_ids.extend(unused_ids);
    matcher.match_retouched_tiles(&old_ids);
    matcher.match_remaining_tiles(&old_ids);
    let entries = Vec::from_iter(matcher.entries.into_iter().flatten().map(|(id, kind)| (id as u32, kind)));
    let has_moved = |(old_id, (new_id, kind)): &(usize, &(u32, TileMatch))| {
        *kind == TileMatch::Equal
            && layout.remap_tile_id(*old_id as u32) != Some(*new_id)
            && !is_blank(&old_tiles[*old_id])
    };
    let moved_count = entries.iter().enumerate().filter(has_moved).count();
    TileMapping { layout, entries, moved_count }
}
