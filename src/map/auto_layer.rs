//! The layers that an auto-layer has in a level, and the classes that mark them.

use super::{Content, ElementKey, Layer, Map, PropertyValue, TileLayer};
use crate::geometry::IVec2;

/// The class of an auto-layer's input layer, and of the tileset of its cell types.
pub const CELLS_CLASS: &str = "auto_layer_cells";
/// The class of a layer that an auto-layer's rules write.
pub const AUTO_TILES_CLASS: &str = "auto_layer_tiles";
/// The class of a rule map's output layer whose target is shifted up and left by half a cell.
pub const DUAL_GRID_CLASS: &str = "dual_grid";
/// The class of a rule map's output layer whose target holds intermediate results, and is hidden.
pub const STATE_LAYER_CLASS: &str = "auto_layer_state";
/// The tile property that names the zone kind which covers the cells of that tile.
pub const ZONE_PROPERTY: &str = "zone";
/// The opacity of a new layer of cells.
const CELL_OPACITY: f64 = 0.75;

/// Returns the tile layer that rules mean by `name`: the bottom-most one of that name.
pub fn find_tile_layer<'a>(map: &'a Map, name: &str) -> Option<&'a Layer> {
    map.all_layers().find(|layer| layer.name == name && layer.grid().is_some())
}

impl Layer {
    /// Whether it holds the coloured cells of an auto-layer, which the game collides with and does not draw.
    pub fn is_cell_layer(&self) -> bool {
        self.class == CELLS_CLASS && self.grid().is_some()
    }

    /// Returns the number of cells by which it is larger than a map of `map_size`: one for a dual-grid output layer,
    /// whose tiles are centred on the corners of the cells, and otherwise none.
    pub fn get_dual_grid_margin(&self, map_size: IVec2) -> i32 {
        i32::from(self.class == AUTO_TILES_CLASS && self.size == map_size + 1)
    }
}

impl Map {
    /// Returns the visible output layers that lie directly above `cell_layer`.
    pub fn list_covering_layers(&self, cell_layer: &Layer) -> Vec<&Layer> {
        let upper_layers = self.all_layers().skip_while(|layer| *layer.key != *cell_layer.key).skip(1);
        let output_layers = upper_layers.take_while(|layer| layer.class == AUTO_TILES_CLASS);
        output_layers.filter(|layer| layer.visible).collect()
    }

    /// Returns the key of the tile layer `name`. A missing one is passed to `initialize`, and inserted above `below`.
    fn ensure_tile_layer(
        &mut self,
        name: &str,
        below: Option<ElementKey>,
        initialize: impl FnOnce(&mut Layer),
    ) -> ElementKey {
        if let Some(layer) = find_tile_layer(self, name) {
            return *layer.key;
        }
        let mut layer = self.new_layer(name, Content::Tiles(TileLayer::default()));
        initialize(&mut layer);
        let key = *layer.key;
        match below.and_then(|below| self.siblings_mut(below)) {
            Some((siblings, index)) => siblings.insert(index + 1, layer),
            None => self.layers.push(layer),
        }
        key
    }

    /// Returns the key of the tile layer `name`. A missing one becomes a layer of cells above `below`, or else on top.
    pub fn ensure_cell_layer(&mut self, name: &str, below: Option<ElementKey>) -> ElementKey {
        self.ensure_tile_layer(name, below, |layer| {
            layer.class = CELLS_CLASS.into();
            layer.opacity = CELL_OPACITY;
        })
    }

    /// Adds the missing output layers of the auto-layer `rule_map` above its input layer, if the map has that.
    ///
    /// They are locked, because each run replaces their tiles, and not solid, so that the cells alone decide that.
    pub fn ensure_output_layers(&mut self, rule_map: &Self) {
        let input_name = rule_map.all_layers().find_map(|layer| layer.name.strip_prefix("input_"));
        let Some(input_layer) = input_name.and_then(|name| find_tile_layer(self, name)) else { return };
        let mut previous_key = *input_layer.key;
        let projection = self.projection();
        let half_cell = (projection.tile_origin(IVec2::ONE) - projection.tile_origin(IVec2::ZERO)) / 2.0;
        for source in rule_map.all_layers().filter(|layer| layer.grid().is_some()) {
            let Some(name) = source.name.strip_prefix("output_") else { continue };
            previous_key = self.ensure_tile_layer(name, Some(previous_key), |layer| {
                layer.class = AUTO_TILES_CLASS.into();
                layer.locked = true;
                layer.visible = source.class != STATE_LAYER_CLASS;
                layer.properties.set("solid", PropertyValue::Bool(false));
                if source.class == DUAL_GRID_CLASS {
                    layer.offset = -half_cell;
                    layer.size += IVec2::ONE;
                }
            });
        }
    }
}
