//! Distributes the tiles of one LDtk layer over tile layers, so that they are drawn in LDtk's order.

use rustc_hash::FxHashMap;

use super::catalog::{Catalog, MAX_PART_OFFSET, Part, TileStyle, get_flip_flags, get_flip_signs};
use super::rules::RulePlan;
use super::schema::{LayerInstance, Level, Tile, normalize_alpha, to_vector};
use super::source::LayerGrid;
use crate::format::limits;
use crate::geometry::{IRect, IVec2};
use crate::map::TileGrid;

/// When a tile is drawn: by its layer index, then its row, then its column.
type DrawOrder = (usize, i32, i32);

pub struct TileStack {
    /// The opacity and the tiles of each layer from bottom to top, starting with the output layers of the rules.
    pub layers: Vec<(f64, TileGrid)>,
    rule_layer_count: usize,
    grid: LayerGrid,
    style: TileStyle,
    /// The cells of the LDtk layer.
    bounds: IRect,
    /// For each such cell, the last tile that draws on it.
    top_tiles: FxHashMap<IVec2, DrawOrder>,
}

impl TileStack {
    /// Creates a stack with the empty output layers of `plan`.
    pub fn new(grid: LayerGrid, style: TileStyle, level: &Level, plan: Option<&RulePlan>) -> Self {
        let alphas = plan.iter().flat_map(|plan| &plan.alphas);
        Self {
            layers: alphas.map(|alpha| (*alpha, TileGrid::default())).collect(),
            rule_layer_count: plan.map_or(0, |plan| plan.rule_layer_count),
            grid,
            style,
            bounds: IRect::new(IVec2::ZERO, grid.count_cells(level)),
            top_tiles: FxHashMap::default(),
        }
    }

    /// Adds all tiles of `layer`. Those of a rule of `plan` go where that rule would put them, if their order allows it.
    pub fn add_tiles(
        &mut self,
        catalog: &mut Catalog,
        layer: &LayerInstance,
        plan: Option<&RulePlan>,
    ) -> Result<(), String> {
        let is_same_match =
            |left: &Tile, right: &Tile| (left.get_match(), left.f, left.a) == (right.get_match(), right.f, right.a);
        for tiles in layer.auto_layer_tiles.chunk_by(is_same_match) {
            let rule_match = tiles[0].get_match();
            let target = rule_match.and_then(|(uid, _)| plan?.targets.get(&(uid, tiles[0].f)));
            let layer_index = target.map(|target| target.layer_index);
            let anchor = rule_match.map(|(_, coordinate_id)| layer.get_cell(coordinate_id)).filter(|cell| {
                let is_near =
                    |tile: &Tile| (to_vector(tile.px) - cell * self.grid.size).abs().max_element() <= MAX_PART_OFFSET;
                target.is_some_and(|target| target.is_composed)
                    && self.bounds.contains(*cell)
                    && tiles.iter().all(is_near)
            });
            if let Some(cell) = anchor {
                self.place_tiles(catalog, tiles, cell, layer_index)?;
                continue;
            }
            for tile in tiles {
                self.place_tile(catalog, tile, layer_index)?;
            }
        }
        layer.grid_tiles.iter().try_for_each(|tile| self.place_tile(catalog, tile, None))
    }

    /// Returns the cells that `tile` draws on.
    fn get_footprint(&self, tile: &Tile) -> IRect {
        let pixels = IRect::new(to_vector(tile.px), IVec2::splat(self.style.tile_size));
        pixels.in_blocks(IVec2::splat(self.grid.size)).intersection(self.bounds)
    }

    /// Puts `tile` in the first cell that it draws on. LDtk clips a layer to its level, so one outside it is dropped.
    fn place_tile(&mut self, catalog: &mut Catalog, tile: &Tile, output_index: Option<usize>) -> Result<(), String> {
        let footprint = self.get_footprint(tile);
        if footprint.is_empty() {
            return Ok(());
        }
        self.place_tiles(catalog, std::slice::from_ref(tile), footprint.min, output_index)
    }

    /// Puts `tiles`, which have equal flips and alpha, in `cell` as one tile: on the output layer `output_index` if that
    /// draws it over all earlier tiles, and otherwise on the lowest further layer that does.
    fn place_tiles(
        &mut self,
        catalog: &mut Catalog,
        tiles: &[Tile],
        cell: IVec2,
        output_index: Option<usize>,
    ) -> Result<(), String> {
        let Tile { f: flip_bits, a: alpha, .. } = tiles[0];
        let alpha = normalize_alpha(alpha);
        let footprint =
            tiles.iter().map(|tile| self.get_footprint(tile)).fold(IRect::new(cell, IVec2::ONE), IRect::union);
        let top_tile = footprint.cells().filter_map(|cell| self.top_tiles.get(&cell)).max().copied();
        let is_suitable = |index: &usize| Some((*index, cell.y, cell.x)) > top_tile && self.layers[*index].0 == alpha;
        let first_index = top_tile.map_or(0, |(index, ..)| index).max(self.rule_layer_count);
        let layer_index = output_index.into_iter().chain(first_index..self.layers.len()).find(is_suitable);
        let layer_index = layer_index.unwrap_or(self.layers.len());
        if layer_index == self.layers.len() {
            if layer_index >= limits::MAP_LAYERS {
                return Err(format!("its stacked tiles need more layers than the limit of {}", limits::MAP_LAYERS));
            }
            self.layers.push((alpha, TileGrid::default()));
        }
        let parts = smallvec::SmallVec::<Part, 1>::from_iter(tiles.iter().map(|tile| Part {
            origin: to_vector(tile.src),
            offset: (to_vector(tile.px) - cell * self.grid.size) * get_flip_signs(flip_bits),
        }));
        let gid = catalog.get_gid(self.style, &parts).toggled(get_flip_flags(flip_bits));
        self.layers[layer_index].1.set(self.grid.get_anchor(cell), gid);
        self.top_tiles.extend(footprint.cells().map(|covered_cell| (covered_cell, (layer_index, cell.y, cell.x))));
        Ok(())
    }
}
