//! Compares layouts with the pixels of their tiles: where a terrain ends, a tile's border differs from the interior's.

use glam::DVec4;
use indexmap::IndexMap;

use super::{
    EDGE_BITS, LayoutFamily, NEIGHBORS, TerrainLayout, get_enclosed_corners, get_quarter_area, get_quarter_state,
};
use crate::geometry::{IRect, IVec2};
use crate::project::{TilePixels, TilesetArt};

/// The fewest distinct masks that make a detected layout.
const MIN_DETECTED_MASKS: usize = 9;
/// The distance between two mean colours, with channels up to 255, below which they count as equal.
const COLOR_TOLERANCE: f64 = 12.0;
/// What a detected layout loses against a known one, because it is fitted to the pixels that score it.
const DETECTION_PENALTY: f64 = 0.15;
/// What a layout gains by using every tile of the block.
const COVERAGE_BONUS: f64 = 0.4;

/// Returns the pixel at `position` within `tile`.
pub(super) fn get_pixel(tile: TilePixels, position: IVec2) -> [u8; 4] {
    let position = (tile.area.min + position).min(tile.area.max - 1);
    tile.picture.pixels[position.y as usize * tile.picture.size.x as usize + position.x as usize]
}

fn get_mean(values: impl Iterator<Item = DVec4>) -> DVec4 {
    let (sum, count) = values.fold((DVec4::ZERO, 0.0_f64), |(sum, count), value| (sum + value, count + 1.0));
    sum / count.max(1.0)
}

/// The mean colours of the parts of one quarter of a tile.
#[derive(Clone, Copy)]
struct QuarterColors {
    /// Along the border, in the order of the bits of a quarter's state.
    border: [DVec4; 3],
    /// The part that touches the centre of the tile.
    center: DVec4,
}

fn measure_quarter(tile: TilePixels, quarter_index: usize) -> QuarterColors {
    let size = tile.area.size();
    let quarter = get_quarter_area(size, quarter_index);
    let get_color = |area: IRect| {
        let pixels = area.intersection(quarter).cells().map(|position| get_pixel(tile, position));
        get_mean(pixels.map(|pixel| DVec4::from_array(pixel.map(f64::from))))
    };
    let middle = IRect { min: size / 4, max: size - size / 4 };
    let thickness = (size / 8).max(IVec2::ONE);
    let border = [0, 1, 2].map(|bit| {
        let direction = NEIGHBORS[(2 * quarter_index + bit) % 8];
        let min = IVec2::select(direction.cmpgt(IVec2::ZERO), size - thickness, IVec2::ZERO);
        let is_centered = direction.cmpeq(IVec2::ZERO);
        get_color(IRect {
            min: IVec2::select(is_centered, middle.min, min),
            max: IVec2::select(is_centered, middle.max, min + thickness),
        })
    });
    QuarterColors { border, center: get_color(middle) }
}

/// Returns the correlation between the distances and the flags of `samples`, from -1 to 1.
fn get_correlation(samples: &[(f64, bool)]) -> f64 {
    let points = || samples.iter().map(|(distance, flag)| DVec4::new(*distance, f64::from(*flag), 0.0, 0.0));
    let mean = get_mean(points());
    let deviations = points().map(|point| point - mean);
    let moments =
        get_mean(deviations.map(|value| DVec4::new(value.x * value.x, value.y * value.y, value.x * value.y, 0.0)));
    moments.z / (moments.x * moments.y).sqrt().max(1e-9)
}

/// Returns the value that splits `distances` into two clusters with the largest variance between them, on a logarithmic
/// scale, so that a faint outline is not grouped with the noise of a texture.
fn find_threshold(mut distances: Vec<f64>) -> f64 {
    distances.sort_by(f64::total_cmp);
    let get_level =
        |part: &[f64]| part.iter().map(|value| (value + COLOR_TOLERANCE).ln()).sum::<f64>() / part.len() as f64;
    let get_variance = |index: &usize| {
        let (lower, upper) = distances.split_at(*index);
        (lower.len() * upper.len()) as f64 * (get_level(upper) - get_level(lower)).powi(2)
    };
    let split_index = (1..distances.len()).max_by(|left, right| get_variance(left).total_cmp(&get_variance(right)));
    split_index.map_or(f64::MAX, |index| distances[index - 1].midpoint(distances[index])).max(COLOR_TOLERANCE)
}

/// The colours of the tiles of a block that are not fully transparent, by tile id.
pub(super) struct BorderColors(IndexMap<u32, [QuarterColors; 4]>);

impl BorderColors {
    pub fn measure(art: &TilesetArt, ids: &[u32]) -> Self {
        let has_content = |tile: &TilePixels| {
            IRect::new(IVec2::ZERO, tile.area.size()).cells().any(|position| get_pixel(*tile, position)[3] > 0)
        };
        let tiles = ids.iter().filter_map(|id| Some((*id, art.pixels(*id).filter(has_content)?)));
        Self(tiles.map(|(id, tile)| (id, [0, 1, 2, 3].map(|index| measure_quarter(tile, index)))).collect())
    }

    /// Returns how well `layout` agrees with the pixels, or `None` if it uses a transparent tile.
    pub fn score_layout(&self, layout: &TerrainLayout) -> Option<f64> {
        let tiles: Vec<_> =
            layout.tiles.iter().map(|(mask, id)| Some((*mask, self.0.get(id)?))).collect::<Option<_>>()?;
        let mut border_samples = Vec::new();
        // For each quarter that the terrain ends in, how far that change has advanced at the centre of the tile.
        let mut center_shares = Vec::new();
        for quarter_index in 0..4 {
            let quarters =
                tiles.iter().map(|(mask, colors)| (get_quarter_state(*mask, quarter_index), colors[quarter_index]));
            let interior = || quarters.clone().filter(|(state, _)| *state == 0b111).map(|(_, colors)| colors);
            let interior_border = [0, 1, 2].map(|bit| get_mean(interior().map(|colors| colors.border[bit])));
            let interior_center = get_mean(interior().map(|colors| colors.center));
            for (state, colors) in quarters.clone() {
                let distances = [0, 1, 2].map(|bit| colors.border[bit].distance(interior_border[bit]));
                // An edge set need not fill the corners between connected edges.
                let bits = (0..3).filter(|bit| *bit != 1 || layout.family != LayoutFamily::Edges);
                border_samples.extend(bits.map(|bit| (distances[bit].sqrt(), state >> bit & 1 == 0)));
                if state == 0 {
                    center_shares.push(colors.center.distance(interior_center) / distances[1].max(COLOR_TOLERANCE));
                }
            }
        }
        let center_share = (center_shares.iter().sum::<f64>() / center_shares.len().max(1) as f64).min(1.0);
        let bias = match layout.family {
            LayoutFamily::Detected => -DETECTION_PENALTY,
            // The dual grid suits tiles whose terrain ends at their centre.
            _ if layout.is_dual_grid() => 0.02 * (center_share - 0.5),
            _ => 0.0,
        };
        Some(get_correlation(&border_samples) + COVERAGE_BONUS * tiles.len() as f64 / self.0.len() as f64 + bias)
    }

    /// Derives the mask of each tile from its border, whatever the arrangement.
    pub fn detect_layout(&self) -> Option<TerrainLayout> {
        let terrain_color = get_mean(self.0.values().flatten().map(|quarter| quarter.center));
        let get_deviation = |colors: &[QuarterColors; 4]| {
            colors.iter().flat_map(|quarter| quarter.border).map(|color| color.distance(terrain_color)).sum::<f64>()
        };
        let interior_index = (0..self.0.len())
            .min_by(|left, right| get_deviation(&self.0[*left]).total_cmp(&get_deviation(&self.0[*right])))?;
        let mut masks = vec![0_u8; self.0.len()];
        // The edges come first, because a corner counts only between two connected edges.
        for bit in [0, 2, 4, 6, 1, 3, 5, 7] {
            let get_distance = |index: usize| {
                let [color, interior_color] =
                    [index, interior_index].map(|index| self.0[index][bit / 2].border[bit % 2]);
                color.distance(interior_color)
            };
            let is_relevant = |index: &usize| (EDGE_BITS | get_enclosed_corners(masks[*index])) >> bit & 1 == 1;
            let indices = Vec::from_iter((0..masks.len()).filter(is_relevant));
            let threshold = find_threshold(indices.iter().map(|index| get_distance(*index)).collect());
            for index in indices {
                masks[index] |= u8::from(get_distance(index) < threshold) << bit;
            }
        }
        let mut ids_by_mask = IndexMap::new();
        for index in std::iter::once(interior_index).chain(0..masks.len()) {
            ids_by_mask.entry(masks[index]).or_insert(*self.0.get_index(index)?.0);
        }
        let layout = TerrainLayout { family: LayoutFamily::Detected, tiles: ids_by_mask.into_iter().collect() };
        (layout.tiles.len() >= MIN_DETECTED_MASKS).then_some(layout)
    }
}
