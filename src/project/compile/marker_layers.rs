//! Finds the layers that only mark collision for the designer, and that the game does not draw.

use rustc_hash::FxHashSet;

use super::tile_use::evaluate_rule;
use crate::map::{AUTO_TILES_CLASS, Content, ElementKey, Gid, Map, PlacedLayer, TileGrid};
use crate::project::inheritance::PropertyChain;
use crate::project::{TileRule, TileRules};

/// The number of a layer's tiles that are examined.
const MAX_SAMPLED_TILES: usize = 1024;
/// A layer with more different tiles than this is art, unless it is translucent or its tileset is named as markers.
const MAX_MARKER_TILE_COUNT: usize = 3;
/// The share of a marker layer's tiles that cover other art.
const MIN_COVERING_SHARE: f64 = 0.9;

/// Whether the tiles of `placed`, whose name says that it is for collision, are markers. Some teams paint their walls
/// on such a layer, and an auto-layer's output is art whatever its cells are called.
fn has_marker_tiles(map: &Map, layers: &[PlacedLayer], placed: &PlacedLayer, rule: &TileRule) -> bool {
    let Some(grid) = placed.layer.grid().filter(|_| placed.layer.class != AUTO_TILES_CLASS) else { return false };
    let others = layers.iter().filter(|other| other.visible && !rule.names_layer(&other.layer.name));
    let art_layers: Vec<_> = others.map(|other| other.layer).collect();
    let art_grids: Vec<&TileGrid> = art_layers.iter().filter_map(|layer| layer.grid()).collect();
    let has_image_layer = art_layers.iter().any(|layer| matches!(layer.content, Content::Image(_)));
    let tiles: Vec<_> = grid.tiles().take(MAX_SAMPLED_TILES).collect();
    let covering_count =
        tiles.iter().filter(|(cell, _)| art_grids.iter().any(|art| art.get(*cell) != Gid::EMPTY)).count();
    if covering_count == 0 && !has_image_layer {
        return false;
    }
    let gids: FxHashSet<_> = tiles.iter().map(|(_, gid)| gid.number()).collect();
    let is_from_marker_tileset =
        |number: &u32| map.tile(Gid(*number)).is_some_and(|tile| rule.names_layer(&tile.tileset.name));
    let is_covering = covering_count as f64 >= MIN_COVERING_SHARE * tiles.len() as f64;
    placed.opacity < 1.0
        || gids.iter().all(is_from_marker_tileset)
        || is_covering && gids.len() <= MAX_MARKER_TILE_COUNT
}

/// Returns the layers that `rules.marker` hides in the game, with all that their groups contain.
pub fn list_marker_layers(map: &Map, rules: &TileRules) -> Vec<ElementKey> {
    let layers = map.placed_layers();
    // For each enclosing group: its explicit value, and whether its name is a marker's.
    let mut groups: Vec<(Option<bool>, bool)> = Vec::new();
    let mut keys = Vec::new();
    for placed in &layers {
        let layer = placed.layer;
        groups.truncate(placed.depth);
        let (inherited_value, is_in_named_group) = groups.last().copied().unwrap_or_default();
        let chain = PropertyChain::for_layer(&rules.types, layer);
        let value = evaluate_rule(&rules.marker, &layer.class, &chain).or(inherited_value);
        let is_named = is_in_named_group || rules.marker.names_layer(&layer.name);
        groups.push((value, is_named));
        if value.unwrap_or_else(|| is_named && has_marker_tiles(map, &layers, placed, &rules.marker)) {
            keys.push(*layer.key);
        }
    }
    keys
}
