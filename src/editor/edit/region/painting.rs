//! Pasting, repeating and moving regions.

use super::adoption::{AdoptedLayer, LayerTargets, adopt_region};
use super::brush::{RegionBrush, sample_variation};
use super::frame::{RegionFrame, get_cell_corner};
use super::{RegionSelection, capture_region, erase_region, is_protected};
use crate::editor::edit::cells::{MASK_GID, build_mask, find_used_blocks, get_bounds};
use crate::editor::edit::objects::{ObjectHandle, add_objects, edit_objects};
use crate::editor::edit::stamp::{Stamp, translate_cell};
use crate::editor::edit::tiles::{PaintTarget, get_paintable_bounds, paint_blocks};
use crate::editor::edit::transform::round_point;
use crate::geometry::{IRect, IVec2};
use crate::map::{Gid, Map, Object, TileGrid, rewrite_blocks};

/// How a region is added to a map.
#[derive(Clone, Default)]
pub struct PasteOptions {
    /// Overrides the matching of layers.
    pub targets: LayerTargets,
    /// Whether a cell that has a tile on any layer of the region replaces the map's cell on all of them.
    pub is_opaque: bool,
    /// If set, only the cells that are not zero in this grid change.
    pub mask: Option<TileGrid>,
}

/// As [`adopt_region`], without the content for protected layers.
fn adopt_unprotected_layers(map: &mut Map, region: &Map, targets: LayerTargets) -> Vec<AdoptedLayer> {
    let mut layers = adopt_region(map, region, targets);
    layers.retain(|layer| map.placed_layer(layer.key).is_some_and(|placed| !is_protected(&placed)));
    layers
}

/// Returns a mask of the cells that have a tile in any of `grids`.
pub fn build_silhouette<'a>(grids: impl IntoIterator<Item = &'a TileGrid>) -> TileGrid {
    let mut silhouette = TileGrid::default();
    for grid in grids {
        let mut get_gid = grid.cursor();
        let blocks = grid.chunks().map(|(block, _)| block);
        rewrite_blocks(&mut silhouette, blocks, |cell, old| if get_gid(cell).is_empty() { old } else { MASK_GID });
    }
    silhouette
}

/// Adds `region` to `map` with its first cell on `origin`, and returns the added objects.
pub fn paste_region(map: &mut Map, region: &Map, origin: IVec2, options: PasteOptions) -> Vec<ObjectHandle> {
    let frame = RegionFrame::from_region(map, origin, region);
    let layers = adopt_unprotected_layers(map, region, options.targets);
    let silhouette = options.is_opaque.then(|| build_silhouette(layers.iter().map(|layer| &layer.tiles)));
    let mut new_objects = Vec::new();
    for AdoptedLayer { key, tiles, objects, .. } in layers {
        let coverage = silhouette.as_ref().unwrap_or(&tiles);
        let blocks: Vec<_> =
            coverage.chunks().map(|(block, _)| frame.to_map_block(block.intersection(frame.area()))).collect();
        let mut get_coverage = coverage.cursor();
        let mut get_gid = tiles.cursor();
        paint_blocks(map, &PaintTarget { layer: key, mask: options.mask.clone() }, &blocks, |map_cell, old_gid| {
            let cell = frame.to_region_cell(map_cell);
            if get_coverage(cell).is_empty() { old_gid } else { get_gid(cell) }
        });
        let position_object =
            |object: Object| Object { position: round_point(object.position + frame.corner()), ..object };
        new_objects.extend(objects.into_iter().map(|object| (key, position_object(object))));
    }
    add_objects(map, new_objects)
}

/// Covers `blocks` with repetitions of the tiles of `brush`, each a random variation.
pub fn fill_with_brush(map: &mut Map, target: &PaintTarget, blocks: &[IRect], brush: &RegionBrush) {
    let origin = get_bounds(blocks).min;
    let period = brush.variations.iter().fold(IVec2::ONE, |size, variation| size.max(variation.map.size));
    let seed = fastrand::u64(..);
    for (index, variation) in brush.variations.iter().enumerate() {
        let mut region = Map::clone(&variation.map);
        region.visit_layers_mut(|layer| {
            if let Some(objects) = layer.objects_mut() {
                *objects = Default::default();
            }
        });
        // Every layer and variation derives the same choice for a repetition from its coordinates.
        let is_chosen = |repetition: IVec2| {
            let hash = u64::from(repetition.x as u32) << 32 | u64::from(repetition.y as u32);
            sample_variation(&brush.variations, fastrand::Rng::with_seed(seed ^ hash).f64()) == index
        };
        let targets = brush.get_layer_targets(&region, Some(target.layer));
        for layer in adopt_unprotected_layers(map, &region, targets) {
            let mut get_gid = layer.tiles.cursor();
            let layer_target = PaintTarget { layer: layer.key, mask: target.mask.clone() };
            paint_blocks(map, &layer_target, blocks, |cell, old_gid| {
                let gid = get_gid((cell - origin).rem_euclid(period));
                if gid != Gid::EMPTY && is_chosen((cell - origin).div_euclid(period)) { gid } else { old_gid }
            });
        }
    }
}

/// Moves or copies the selected part of `map` so that the cell `from` lands on `to`, and returns the blocks that it
/// lands on. Moved objects keep their ids.
pub fn move_region(map: &mut Map, selection: &RegionSelection, from: IVec2, to: IVec2, is_copy: bool) -> Vec<IRect> {
    let projection = map.projection();
    let area = selection.bounds();
    let options = PasteOptions { is_opaque: true, ..PasteOptions::default() };
    let origin = translate_cell(&projection, area.min, from, to);
    if is_copy {
        paste_region(map, &capture_region(map, selection), origin, options);
    } else {
        let tile_selection = RegionSelection { objects: Vec::new(), ..selection.clone() };
        let region = capture_region(map, &tile_selection);
        erase_region(map, &tile_selection);
        paste_region(map, &region, origin, options);
        let offset = get_cell_corner(&projection, to) - get_cell_corner(&projection, from);
        edit_objects(map, &selection.objects, |object| object.position = round_point(object.position + offset));
    }
    let footprint = Stamp { grid: build_mask(selection.blocks.iter().copied()), area, ..Stamp::default() };
    let first_layer = selection.layers.first().and_then(|key| map.layer(*key));
    find_used_blocks(&footprint.translate(&projection, from, to, get_paintable_bounds(map, first_layer)))
}
