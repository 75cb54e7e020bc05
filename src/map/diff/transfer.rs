//! Making one part of a map as it is in another version.

use std::sync::Arc;

use super::{MapIndex, MapPart};
use crate::geometry::IRect;
use crate::map::numbering::{list_slot_keys, list_used_id_counts, unify_tilesets};
use crate::map::{Content, ElementKey, Layer, Map, Object, TilesetSlot, rewrite_blocks};

/// Makes `part` of `map` as it is in `source`, which has the keys of `map`. What `source` lacks is removed, and the
/// layers and tilesets that the part needs are added.
pub fn transfer_part(map: &mut Map, source: &Map, part: &MapPart) {
    if *part == MapPart::Whole {
        *map = Map { directory: map.directory.clone(), style: map.style.clone(), ..source.clone() };
        return;
    }
    let mut source = source.clone();
    unify_tilesets(&mut [map, &mut source]);
    let index = MapIndex::new(&source);
    match part {
        MapPart::Whole => {}
        MapPart::Attributes => transfer_attributes(map, &source),
        MapPart::Tileset(identity) => transfer_tileset(map, &source, identity),
        MapPart::Layer(key) => transfer_layer(map, &source, &index, *key),
        MapPart::Cells { layer, runs } => transfer_cells(map, &source, &index, *layer, runs),
        MapPart::Object(key) => transfer_object(map, &source, &index, *key),
    }
    let is_missing = |map: &Map, slot: &TilesetSlot| map.tilesets.iter().all(|other| other.first_gid != slot.first_gid);
    if source.tilesets.iter().any(|slot| is_missing(map, slot)) {
        let old_count = map.tilesets.len();
        map.tilesets.extend(Vec::from_iter(source.tilesets.iter().filter(|slot| is_missing(map, slot)).cloned()));
        let mut id_counts = list_used_id_counts(map).into_iter().enumerate();
        map.tilesets.retain(|_| id_counts.next().is_some_and(|(index, count)| index < old_count || count > 0));
    }
    map.tilesets.sort_by_key(|slot| slot.first_gid);
    map.next_layer_id = map.next_layer_id.max(source.next_layer_id);
    map.next_object_id = map.next_object_id.max(source.next_object_id);
}

/// The size and the kind of grid stay, because the cells depend on them.
fn transfer_attributes(map: &mut Map, source: &Map) {
    map.class.clone_from(&source.class);
    map.render_order = source.render_order;
    map.parallax_origin = source.parallax_origin;
    map.background = source.background;
    map.properties.clone_from(&source.properties);
    sort_layers(&mut map.layers, &source.layers);
}

/// Puts the layers that `source_layers` has too in its order. The others keep their indices.
fn sort_layers(layers: &mut [Layer], source_layers: &[Layer]) {
    let find_index = |layers: &[Layer], layer: &Layer| layers.iter().position(|other| *other.key == *layer.key);
    let old_indices: Vec<_> = source_layers.iter().filter_map(|layer| find_index(layers, layer)).collect();
    let sorted_layers: Vec<_> = old_indices.iter().map(|index| layers[*index].clone()).collect();
    let mut new_indices = old_indices;
    new_indices.sort_unstable();
    for (index, layer) in new_indices.into_iter().zip(sorted_layers) {
        layers[index] = layer;
    }
}

fn transfer_tileset(map: &mut Map, source: &Map, identity: &str) {
    let find_index = |map: &Map| list_slot_keys(map).iter().position(|key| key == identity);
    match (find_index(map), find_index(source).map(|index| &source.tilesets[index])) {
        (Some(index), Some(slot)) => map.tilesets[index].tileset = slot.tileset.clone(),
        (Some(index), None) if list_used_id_counts(map)[index] == 0 => _ = map.tilesets.remove(index),
        (None, Some(slot)) => map.tilesets.push(slot.clone()),
        _ => {}
    }
}

/// Returns `layer` without cells, objects or child layers.
fn clone_without_content(layer: &Layer) -> Layer {
    let mut layer = layer.clone();
    match &mut layer.content {
        Content::Tiles(tiles) => tiles.grid = Default::default(),
        Content::Objects(objects) => objects.objects = Default::default(),
        Content::Group(children) => children.clear(),
        Content::Image(_) => {}
    }
    layer
}

/// Inserts `layer` where `source` has it: in the same group, above the nearest sibling that `map` has too.
fn insert_layer(map: &mut Map, source: &Map, index: &MapIndex, layer: Layer) {
    let parent = index.layers[&*layer.key].parent;
    if let Some(parent) = parent {
        ensure_layer(map, source, index, parent);
    }
    let source_siblings = parent.map_or(&source.layers[..], Layer::children);
    let siblings = match parent {
        Some(parent) => map.layer_mut(*parent.key).and_then(Layer::children_mut),
        None => Some(&mut map.layers),
    };
    let Some(siblings) = siblings else { return };
    let lower_layers = source_siblings.iter().take_while(|sibling| *sibling.key != *layer.key);
    let lower_indices = lower_layers.filter_map(|lower| siblings.iter().position(|sibling| *sibling.key == *lower.key));
    siblings.insert(lower_indices.last().map_or(0, |index| index + 1), layer);
}

/// Adds an empty copy of a `layer` of `source`, unless `map` has that layer.
fn ensure_layer(map: &mut Map, source: &Map, index: &MapIndex, layer: &Layer) {
    if map.layer(*layer.key).is_none() {
        insert_layer(map, source, index, clone_without_content(layer));
    }
}

fn transfer_layer(map: &mut Map, source: &Map, index: &MapIndex, key: ElementKey) {
    let old_parent = MapIndex::new(map).layers.get(&key).map(|entry| entry.parent.map(|parent| *parent.key));
    let Some(entry) = index.layers.get(&key) else {
        if let Some((siblings, layer_index)) = map.siblings_mut(key) {
            siblings.remove(layer_index);
        }
        return;
    };
    let mut layer = clone_without_content(entry.layer);
    let Some((siblings, layer_index)) = map.siblings_mut(key) else {
        // Content that has moved to another parent stays there.
        let existing_keys = {
            let map_index = MapIndex::new(map);
            rustc_hash::FxHashSet::from_iter(map_index.layers.keys().chain(map_index.objects.keys()).copied())
        };
        layer = entry.layer.clone();
        layer.visit_mut(&mut |layer| {
            if let Some(children) = layer.children_mut() {
                children.retain(|child| !existing_keys.contains(&*child.key));
            } else if let Some(objects) = layer.objects_mut() {
                objects.retain(|object| !existing_keys.contains(&*object.key));
            }
        });
        insert_layer(map, source, index, layer);
        return;
    };
    let old_layer = siblings.remove(layer_index);
    layer.size = old_layer.size;
    layer.form = old_layer.form;
    match (&mut layer.content, old_layer.content) {
        (Content::Tiles(tiles), Content::Tiles(old_tiles)) => *tiles = old_tiles,
        (Content::Objects(objects), Content::Objects(old_objects)) => {
            let source_indices: rustc_hash::FxHashMap<_, usize> =
                entry.layer.objects().iter().map(|object| *object.key).zip(0..).collect();
            let mut sorted_objects: Vec<_> = old_objects.objects.iter().cloned().collect();
            sorted_objects.sort_by_key(|object| source_indices.get(&*object.key).copied().unwrap_or(usize::MAX));
            objects.objects = sorted_objects.into_iter().collect();
        }
        (Content::Group(children), Content::Group(old_children)) => {
            *children = old_children;
            sort_layers(children, entry.layer.children());
        }
        _ => {}
    }
    let new_parent = entry.parent.map(|parent| *parent.key);
    let mut contains_new_parent = false;
    layer.visit_mut(&mut |layer| contains_new_parent |= Some(*layer.key) == new_parent);
    if old_parent == Some(new_parent) || contains_new_parent {
        siblings.insert(layer_index, layer);
    } else {
        insert_layer(map, source, index, layer);
    }
}

fn transfer_cells(map: &mut Map, source: &Map, index: &MapIndex, key: ElementKey, runs: &[IRect]) {
    let source_layer = index.get_layer(key);
    if let Some(layer) = source_layer {
        ensure_layer(map, source, index, layer);
    }
    let source_grid = source_layer.and_then(Layer::grid).cloned().unwrap_or_default();
    let mut get_gid = source_grid.cursor();
    let bounds = (!map.infinite).then(|| map.cell_bounds());
    if let Some(grid) = map.layer_mut(key).and_then(Layer::grid_mut) {
        let runs = runs.iter().map(|run| bounds.map_or(*run, |bounds| run.intersection(bounds)));
        rewrite_blocks(grid, runs, |cell, _| get_gid(cell));
    }
}

fn transfer_object(map: &mut Map, source: &Map, index: &MapIndex, key: ElementKey) {
    let entry = index.get_object(key);
    map.visit_layers_mut(|layer| {
        if entry.is_none_or(|(source_layer, _)| *source_layer.key != *layer.key)
            && let Some(objects) = layer.objects_mut()
        {
            objects.retain(|object| *object.key != key);
        }
    });
    let Some((layer, object)) = entry else { return };
    ensure_layer(map, source, index, layer);
    let Some(objects) = map.layer_mut(*layer.key).and_then(Layer::objects_mut) else { return };
    if objects.iter().any(|other| *other.key == key) {
        objects.edit(
            |other| *other.key == key,
            |other| *other = Object { form: other.form.clone(), ..Object::clone(object) },
        );
    } else {
        objects.push(Arc::clone(object));
    }
}
