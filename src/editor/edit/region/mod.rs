//! Regions: pieces of a map with several layers and their objects.
//!
//! A region is itself a small finite [`Map`], which is also what a stamp's variation and a prefab are.

pub mod adoption;
pub mod brush;
pub mod frame;
mod layer_matching;
pub mod painting;
pub mod symmetry;

use rustc_hash::FxHashSet;

use super::cells::{build_mask, get_bounds};
use super::objects::{ObjectHandle, assign_new_ids, get_object_bounds, remove_objects};
use super::prefab_marker::{is_marker, unlink_instances};
use super::resize::get_full_bounds;
use super::tiles::{PaintTarget, capture_stamp, erase_blocks};
use super::tileset_adoption::group_numbers_by_slot;
use crate::geometry::{DVec2, IRect, Rect};
use crate::map::{
    AUTO_TILES_CLASS, Aside, Content, ElementKey, HasParts, Layer, Map, Object, ObjectLayer, PlacedLayer,
    PropertyValue, TileLayer, crop_content,
};

/// An object that is more than this many times as wide or high as a selection is not part of it, as a room is not.
const MAX_OBJECT_SCALE: f64 = 2.0;

/// Returns whether region edits leave a layer alone. The output of an auto-layer is locked only against painting.
pub fn is_protected(placed: &PlacedLayer) -> bool {
    placed.locked && placed.layer.class != AUTO_TILES_CLASS
}

/// Returns every layer that scrolls with the map, hidden and locked ones included.
pub fn list_all_layers(map: &Map) -> Vec<ElementKey> {
    let layers = map.placed_layers().into_iter().filter(|placed| placed.parallax == DVec2::ONE);
    layers.map(|placed| *placed.layer.key).collect()
}

/// The part of a map that a region is made from.
#[derive(Clone)]
pub struct RegionSelection {
    /// The tile layers.
    pub layers: Vec<ElementKey>,
    pub blocks: Vec<IRect>,
    pub objects: Vec<ObjectHandle>,
}

impl RegionSelection {
    /// Selects `blocks` of `layers`, and the objects of those layers whose centre lies in `blocks`.
    pub fn from_cells(map: &Map, layers: &[ElementKey], blocks: &[IRect]) -> Self {
        let mut selection = Self { layers: Vec::new(), blocks: blocks.into(), objects: Vec::new() };
        let projection = map.projection();
        let area = projection.bounds(get_bounds(blocks));
        let mask = build_mask(blocks.iter().copied());
        for placed in map.placed_layers().into_iter().filter(|placed| layers.contains(&placed.layer.key)) {
            let layer = *placed.layer.key;
            selection.layers.extend(placed.layer.grid().map(|_| layer));
            for (index, object) in map.objects_in(placed.layer.objects(), area.translated(-placed.offset)) {
                let bounds = map.place(&projection, object).bounds().translated(placed.offset);
                let fits = if is_marker(object) {
                    area.grown(0.5).union(bounds) == area.grown(0.5)
                } else {
                    bounds.size().cmple(area.size() * MAX_OBJECT_SCALE).all()
                };
                if fits && !mask.get(projection.cell_at(bounds.center())).is_empty() {
                    selection.objects.push(ObjectHandle { layer, object: *object.key, index });
                }
            }
        }
        selection
    }

    /// Selects `objects` alone, in the block of cells around them.
    pub fn from_objects(map: &Map, objects: &[ObjectHandle]) -> Self {
        let bounds = get_object_bounds(map, objects).unwrap_or_default();
        // An edge on a cell boundary does not count as touching the next cell.
        let inset = DVec2::splat(1e-3).min(bounds.size() / 2.0);
        let area = Rect { min: bounds.min + inset, max: bounds.max - inset };
        Self { layers: Vec::new(), blocks: vec![map.projection().cells_touching(area)], objects: objects.into() }
    }

    /// Returns it without what lies on protected layers.
    pub fn without_protected_layers(mut self, map: &Map) -> Self {
        let protected_layers = map.placed_layers().into_iter().filter(is_protected);
        let protected_keys: FxHashSet<_> = protected_layers.map(|placed| *placed.layer.key).collect();
        self.layers.retain(|key| !protected_keys.contains(key));
        self.objects.retain(|handle| !protected_keys.contains(&handle.layer));
        self
    }

    /// The bounding block of the cells.
    pub fn bounds(&self) -> IRect {
        get_bounds(&self.blocks)
    }
}

/// Returns `layer` with `content`, and without its file layout.
fn copy_layer(layer: &Layer, content: Content) -> Layer {
    Layer { content, position: DVec2::ZERO, form: Aside::default(), ..layer.clone() }
}

/// Copies the selected part of `layers`. Empty tile layers are kept, because they decide the order of added layers.
fn capture_layers(layers: &[Layer], selection: &RegionSelection) -> Vec<Layer> {
    let capture_layer = |layer: &Layer| {
        let content = match &layer.content {
            Content::Tiles(tiles) if selection.layers.contains(&layer.key) => Content::Tiles(TileLayer {
                grid: capture_stamp(Some(layer), &selection.blocks).grid,
                encoding: tiles.encoding,
                ..TileLayer::default()
            }),
            Content::Objects(content) => {
                let handles = selection.objects.iter().filter(|handle| handle.layer == *layer.key);
                let mut indices: Vec<_> = handles.map(|handle| handle.index).collect();
                indices.sort_unstable();
                indices.first()?;
                let objects = indices.into_iter().filter_map(|index| content.objects.get(index).cloned()).collect();
                Content::Objects(ObjectLayer { objects, ..*content })
            }
            Content::Group(children) => {
                Content::Group(Some(capture_layers(children, selection)).filter(|children| !children.is_empty())?)
            }
            Content::Tiles(_) | Content::Image(_) => return None,
        };
        Some(copy_layer(layer, content))
    };
    layers.iter().filter_map(capture_layer).collect()
}

/// Returns the selected part of `map` as a region, with only the tilesets that it uses. Layers and objects keep their
/// keys and ids.
pub fn capture_region(map: &Map, selection: &RegionSelection) -> Map {
    let mut region = Map {
        orientation: map.orientation,
        render_order: map.render_order,
        hex_side: map.hex_side,
        stagger_axis: map.stagger_axis,
        stagger_index: map.stagger_index,
        skew: map.skew,
        directory: map.directory.clone(),
        layers: capture_layers(&map.layers, selection),
        ..Map::new(map.size, map.tile_size)
    };
    crop_content(&mut region, selection.bounds());
    let used_indices = group_numbers_by_slot(&map.tilesets, region.gids()).into_keys();
    region.tilesets = used_indices.map(|index| map.tilesets[index].clone()).collect();
    unlink_instances(&mut region, |_| false);
    region
}

/// Empties the selected cells, and removes the selected objects.
pub fn erase_region(map: &mut Map, selection: &RegionSelection) {
    for &layer in &selection.layers {
        erase_blocks(map, &PaintTarget { layer, mask: None }, &selection.blocks);
    }
    if !selection.objects.is_empty() {
        remove_objects(map, &selection.objects);
        unlink_instances(map, |_| false);
    }
}

/// Returns whether `region` has neither a tile nor an object.
pub fn is_region_empty(region: &Map) -> bool {
    region.objects().next().is_none() && region.gids().all(|gid| gid.is_empty())
}

/// Sets each link of `object` to 0 unless it leads to one of `ids`.
pub fn clear_outside_links(object: &mut Object, ids: &FxHashSet<u32>) {
    object.visit_properties(|property| {
        if let PropertyValue::Object(id) = &mut property.value
            && !ids.contains(id)
        {
            *id = 0;
        }
    });
}

/// Prepares a captured `region` for a file of its own: ids start at 1, and nothing refers to the map that it came from.
/// Returns the keys that its objects had, in the order of their new ids.
pub fn make_standalone(region: &mut Map) -> Vec<ElementKey> {
    unlink_instances(region, |_| true);
    let mut objects: Vec<Object> = region.objects().map(|object| Object::clone(object)).collect();
    let old_keys = objects.iter().map(|object| *object.key).collect();
    let ids = objects.iter().map(|object| object.id).collect();
    for object in &mut objects {
        clear_outside_links(object, &ids);
    }
    assign_new_ids(&mut Map::default(), &mut objects);
    region.next_object_id = objects.len() as u32 + 1;
    let mut objects = objects.into_iter();
    let mut layer_count = 0;
    region.visit_layers_mut(|layer| {
        layer_count += 1;
        layer.id = layer_count;
        layer.key = Aside::default();
        layer.locked &= layer.class == AUTO_TILES_CLASS;
        if let Some(list) = layer.objects_mut() {
            *list = objects.by_ref().take(list.len()).collect();
        }
    });
    region.next_layer_id = layer_count + 1;
    old_keys
}

/// Returns any map as a region: finite, with all layers starting at the first cell, and without prefab instances.
pub fn convert_to_region(map: &Map) -> Map {
    let mut region = map.clone();
    unlink_instances(&mut region, |_| true);
    if region.infinite || region.all_layers().any(|layer| layer.grid().is_some() && layer.position != DVec2::ZERO) {
        let bounds = get_full_bounds(&region);
        region.infinite = false;
        crop_content(&mut region, bounds);
    }
    region
}
