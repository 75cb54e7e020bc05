//! Translating a region into the layers, GIDs, paths and cell size of a map.

use rustc_hash::FxHashSet;

use super::frame::get_cell_corner;
pub use super::layer_matching::LayerTargets;
use super::layer_matching::{ensure_target_layer, match_layers};
use super::{clear_outside_links, is_protected};
use crate::editor::edit::tileset_adoption::adopt_tilesets;
use crate::editor::edit::transform::round_point;
use crate::geometry::{DVec2, IVec2};
use crate::map::{ElementKey, HasParts, Layer, Map, Name, Object, TileGrid};
use crate::project::Relocation;

/// The content of one layer of a region, ready to be added to a map.
pub struct AdoptedLayer {
    /// Its name in the region.
    pub source_name: Name,
    /// The map's layer.
    pub key: ElementKey,
    /// In the region's cells.
    pub tiles: TileGrid,
    /// With the region's ids, and with positions relative to the corner of its first cell.
    pub objects: Vec<Object>,
}

fn has_content(layer: &Layer) -> bool {
    !layer.objects().is_empty() || layer.grid().is_some_and(|grid| grid.tiles().next().is_some())
}

/// Returns the names of the protected layers of `map` that content of `region` belongs on.
pub fn list_protected_targets(map: &Map, region: &Map, mut targets: LayerTargets) -> Vec<Name> {
    match_layers(map, region, &mut targets);
    let used_layers = region.all_layers().filter(|layer| has_content(layer));
    let target_layers = used_layers.filter_map(|layer| map.placed_layer(*targets.get(&*layer.key)?));
    target_layers.filter(is_protected).map(|placed| placed.layer.name.clone()).collect()
}

/// Scales the position of `object`, and its size unless it shows a tile or comes from a template.
fn scale_object(object: &mut Object, scale: DVec2) {
    object.position *= scale;
    if object.gid.is_empty() && object.instance.is_none() {
        object.size *= scale;
        for point in object.shape.points_mut().into_iter().flatten() {
            *point *= scale;
        }
    }
}

/// Gives `map` the tilesets and layers that the content of `region` needs, and returns that content from bottom to top.
///
/// `targets` overrides the matching of layers. Links to objects outside the region are cleared, unless the region was
/// captured in `map`.
pub fn adopt_region(map: &mut Map, region: &Map, mut targets: LayerTargets) -> Vec<AdoptedLayer> {
    match_layers(map, region, &mut targets);
    let is_source_map = targets.iter().any(|(source, target)| source == target);
    let translate_gid = adopt_tilesets(map, &region.tilesets, &region.directory, &mut region.gids());
    let relocation = Relocation::new(&map.directory);
    let rebase_path = |path: &mut Name| *path = relocation.unmoved_reference(&region.directory, path).into();
    let ids: FxHashSet<u32> = region.objects().map(|object| object.id).collect();
    let adopt_parts = |object: &mut Object| {
        object.gid = translate_gid(object.gid);
        object.visit_paths(rebase_path);
        if !is_source_map {
            clear_outside_links(object, &ids);
        }
    };
    let initialize_layer = |layer: &mut Layer| {
        let mut owner = Object { properties: std::mem::take(&mut layer.properties), ..Object::default() };
        owner.visit_paths(rebase_path);
        clear_outside_links(&mut owner, &FxHashSet::default());
        layer.properties = owner.properties;
    };
    let projection = map.projection();
    let scale = projection.object_cell / region.projection().object_cell;
    let region_corner = get_cell_corner(&region.projection(), IVec2::ZERO);
    let mut adopted_layers = Vec::new();
    for placed in region.placed_layers() {
        let source = placed.layer;
        let clears_cells = source.grid().is_some() && targets.contains_key(&*source.key);
        if !clears_cells && !has_content(source) {
            continue;
        }
        let key = ensure_target_layer(map, region, source, &mut targets, &initialize_layer);
        let mut tiles = source.grid().cloned().unwrap_or_default();
        tiles.replace(&translate_gid);
        let target_offset = map.placed_layer(key).map_or(DVec2::ZERO, |target| target.offset);
        let shift = projection.to_object(placed.offset * scale - target_offset) - projection.to_object(DVec2::ZERO);
        let mut objects: Vec<_> = source.objects().iter().map(|object| Object::clone(object)).collect();
        for object in &mut objects {
            adopt_parts(object);
            object.position -= region_corner;
            scale_object(object, scale);
            object.position = round_point(object.position + shift);
        }
        adopted_layers.push(AdoptedLayer { source_name: source.name.clone(), key, tiles, objects });
    }
    adopted_layers
}
