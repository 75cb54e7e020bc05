//! The part of a map that rules are learned from.

use rustc_hash::FxHashMap;

use super::tiles::get_cell_reader;
use crate::auto_layer::{CellBehavior, LearnError, MAX_REACH, check_sample_area};
use crate::geometry::{DVec2, IRect};
use crate::map::{AUTO_TILES_CLASS, Gid, Layer, Map, Name, TileGrid, rewrite_blocks};
use crate::project::{Project, TileFlags};

/// A block of a map, in map coordinates.
pub struct DecoratedPiece {
    pub area: IRect,
    /// The input layer in and around `area`, without flips. Beyond a finite map it repeats the border, as rules see it.
    input: TileGrid,
    /// The name and the tiles of each layer to learn, from bottom to top.
    pub layers: Vec<(Name, TileGrid)>,
}

/// The cell type that stands for each tile of a layer of finished terrain.
pub struct LayerShape {
    /// Tiles that are absent count as background.
    behaviors_by_gid: FxHashMap<Gid, CellBehavior>,
    behaviors: Vec<CellBehavior>,
}

fn get_behavior(flags: TileFlags) -> CellBehavior {
    let candidates = [
        (flags.solid || flags.breakable, CellBehavior::Solid),
        (flags.ladder, CellBehavior::Ladder),
        (flags.one_way, CellBehavior::Platform),
        (flags.hazard, CellBehavior::Hazard),
    ];
    candidates.into_iter().find(|(is_set, _)| *is_set).map_or(CellBehavior::Decoration, |(_, behavior)| behavior)
}

impl LayerShape {
    /// Classifies the tiles of `layer`, the input of `piece`, by what they are to the game. If the layer fills the piece,
    /// the tiles on the piece's border are background, like the grass around a pond.
    pub fn new(map: &Map, project: &Project, layer: &Layer, piece: &DecoratedPiece) -> Self {
        let rules = &project.rules.tiles;
        let mut layer_flags = map.all_layers().zip(TileFlags::of_layers(rules, &map.placed_layers()));
        let layer_flags =
            layer_flags.find(|(other, _)| *other.key == *layer.key).map(|(_, flags)| flags).unwrap_or_default();
        let list_gids = || piece.area.cells().map(|cell| (cell, piece.input.get(cell)));
        let classify = |gid| get_behavior(TileFlags::of_tile(rules, map.tile(gid)).on_layer(layer_flags));
        let mut behaviors_by_gid = FxHashMap::default();
        for (_, gid) in piece.input.tiles() {
            behaviors_by_gid.entry(gid).or_insert_with(|| classify(gid));
        }
        if list_gids().all(|(_, gid)| !gid.is_empty()) {
            let mut foreground = behaviors_by_gid.clone();
            for (_, gid) in list_gids().filter(|(cell, _)| !piece.area.grown(-1).contains(*cell)) {
                foreground.remove(&gid);
            }
            if list_gids().any(|(_, gid)| foreground.contains_key(&gid)) {
                behaviors_by_gid = foreground;
            }
        }
        // The most frequent type comes first, which is the one that the brush starts with.
        let mut counts = indexmap::IndexMap::<CellBehavior, usize>::new();
        for (cell, gid) in piece.input.tiles() {
            if let Some(behavior) = behaviors_by_gid.get(&gid) {
                *counts.entry(*behavior).or_default() += usize::from(piece.area.contains(cell));
            }
        }
        counts.sort_by(|_, left, _, right| right.cmp(left));
        Self { behaviors_by_gid, behaviors: counts.into_keys().collect() }
    }

    /// Returns the behaviour of each cell type, by id.
    pub fn list_behaviors(&self) -> Vec<CellBehavior> {
        self.behaviors.clone()
    }

    /// Returns the id of the cell type for the tile `gid`, unless it is background.
    pub fn get_type_id(&self, gid: Gid) -> Option<u32> {
        let behavior = self.behaviors_by_gid.get(&Gid(gid.number()))?;
        Some(self.behaviors.iter().position(|other| other == behavior)? as u32)
    }
}

impl DecoratedPiece {
    /// Captures `area` of `input_layer`, without any layer to learn.
    pub fn capture(map: &Map, input_layer: &Layer, area: IRect) -> Result<Self, LearnError> {
        check_sample_area(area)?;
        let mut get_gid = get_cell_reader(Some(input_layer));
        let mut input = TileGrid::default();
        rewrite_blocks(&mut input, [area.grown(MAX_REACH)], |cell, _| {
            Gid(get_gid(if map.infinite { cell } else { cell.min(map.size - 1).max(Default::default()) }).number())
        });
        Ok(Self { area, input, layers: Vec::new() })
    }

    /// Captures the visible tile layers that are painted by hand. `input_layer` is one of them only if it has a `shape`,
    /// and then without its background. Where the input has gaps, a layer without any is a backdrop and is left out.
    pub fn add_layers(&mut self, map: &Map, input_layer: &Layer, shape: Option<&LayerShape>) {
        let is_background = |gid: Gid| shape.map_or(gid.is_empty(), |shape| shape.get_type_id(gid).is_none());
        let input_has_gaps = self.area.cells().any(|cell| is_background(self.input.get(cell)));
        for placed in map.placed_layers() {
            let layer = placed.layer;
            let is_input = *layer.key == *input_layer.key;
            let is_aligned = placed.parallax == DVec2::ONE && layer.offset == input_layer.offset;
            let is_painted = layer.grid().is_some() && !layer.is_cell_layer() && layer.class != AUTO_TILES_CLASS;
            if !(placed.visible && is_aligned && is_painted) || is_input && shape.is_none() {
                continue;
            }
            let mut get_gid = get_cell_reader(Some(layer));
            let mut tiles = TileGrid::default();
            rewrite_blocks(&mut tiles, [self.area], |cell, _| {
                Some(get_gid(cell)).filter(|gid| !is_input || !is_background(*gid)).unwrap_or_default()
            });
            if !input_has_gaps || (tiles.tiles().count() as u64) < self.area.area() {
                self.layers.push((layer.name.clone(), tiles));
            }
        }
    }

    /// Returns the input with each of its tiles passed through `get_gid`.
    pub fn map_input(&self, mut get_gid: impl FnMut(Gid) -> Gid) -> TileGrid {
        let mut new_gids = FxHashMap::default();
        let mut result = self.input.clone();
        rewrite_blocks(&mut result, [self.area.grown(MAX_REACH)], |_, gid| {
            *new_gids.entry(gid).or_insert_with(|| get_gid(gid))
        });
        result
    }
}
