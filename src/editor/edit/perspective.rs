//! Guesses whether a map is seen from the side or from above.

use crate::geometry::{DVec2, IVec2};
use crate::map::{Content, Gid, Map};
use crate::project::TileRule;

/// The number of cells along each side of the grid of samples.
const SAMPLE_GRID_SIDE: i32 = 48;
/// Words in the names of layers, tilesets and object classes that are typical of one perspective.
const SIDE_VIEW_WORDS: &[&str] = &[
    "sky",
    "cloud",
    "platform",
    "platformer",
    "parallax",
    "ladder",
    "oneway",
    "backdrop",
    "spike",
    "slope",
    "mountain",
];
const TOP_DOWN_WORDS: &[&str] = &[
    "fringe",
    "over",
    "above",
    "below",
    "roof",
    "floor",
    "road",
    "path",
    "town",
    "village",
    "overworld",
    "rpg",
    "dungeon",
    "npc",
    "warp",
    "building",
    "furniture",
    "topdown",
];

/// How a game looks at its maps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Perspective {
    SideView,
    TopDown,
}

impl Perspective {
    /// Returns the preset for a map of this perspective that has no rules of its own.
    pub fn get_preset(self) -> &'static str {
        match self {
            Self::SideView => "platformer",
            Self::TopDown => "top-down",
        }
    }
}

/// Returns the number of `words` that occur in the names of the layers, tilesets and object classes of `map`.
fn count_words(map: &Map, words: &[&str]) -> usize {
    let layer_names = map.all_layers().map(|layer| layer.name.as_str());
    let tileset_names = map.tilesets.iter().map(|slot| slot.tileset.name.as_str());
    let classes = map.objects().take(200).map(|object| object.class.as_str());
    let names = Vec::from_iter(layer_names.chain(tileset_names).chain(classes)).join(" ");
    let is_used = |word: &&&str| TileRule { layers: vec![(**word).into()], ..TileRule::default() }.names_layer(&names);
    words.iter().filter(is_used).count()
}

/// Returns the share of the cells that have a tile on a visible layer, in the upper and in the lower half of `map`.
fn measure_coverage(map: &Map) -> [f64; 2] {
    let layers = map.placed_layers();
    let is_scenery = |placed: &&crate::map::PlacedLayer| placed.visible && placed.parallax == DVec2::ONE;
    let grids: Vec<_> = layers.iter().filter(is_scenery).filter_map(|placed| placed.layer.grid()).collect();
    let bounds = map.cell_bounds();
    let mut covered_counts = [0; 2];
    for row in 0..SAMPLE_GRID_SIDE {
        for column in 0..SAMPLE_GRID_SIDE {
            let fraction = (IVec2::new(column, row).as_dvec2() + 0.5) / f64::from(SAMPLE_GRID_SIDE);
            let cell = bounds.min + (fraction * bounds.size().as_dvec2()).as_ivec2();
            let is_covered = grids.iter().any(|grid| grid.get(cell) != Gid::EMPTY);
            covered_counts[usize::from(row >= SAMPLE_GRID_SIDE / 2)] += i32::from(is_covered);
        }
    }
    covered_counts.map(|count| f64::from(count) / f64::from(SAMPLE_GRID_SIDE * SAMPLE_GRID_SIDE / 2))
}

/// Weighs the signs of each perspective. A floor covers a top-down map, while a side view has air above its ground.
pub fn guess_perspective(map: &Map) -> Perspective {
    let [upper_coverage, lower_coverage] = measure_coverage(map);
    let size = map.cell_bounds().size();
    let has_backdrop =
        |layer: &crate::map::Layer| matches!(layer.content, Content::Image(_)) || layer.parallax != DVec2::ONE;
    let side_view_signs = [
        (upper_coverage + lower_coverage < 1.6, 2),
        (lower_coverage > upper_coverage + 0.15, 1),
        (size.x >= 3 * size.y, 2),
        (map.all_layers().any(has_backdrop), 2),
    ];
    let is_floored = upper_coverage.min(lower_coverage) > 0.9;
    let side_view_score: usize = side_view_signs.iter().filter(|(applies, _)| *applies).map(|(_, weight)| weight).sum();
    let top_down_score = 2 * usize::from(is_floored) + 2 * count_words(map, TOP_DOWN_WORDS);
    if top_down_score > side_view_score + 2 * count_words(map, SIDE_VIEW_WORDS) {
        Perspective::TopDown
    } else {
        Perspective::SideView
    }
}
