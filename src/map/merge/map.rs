//! Merging maps by cell, object, layer and property.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Merger, Versions};
use crate::map::{Content, Layer, Map, Object, ObjectList, TileGrid, TilesetSlot, get_declared_layout, rewrite_blocks};

/// Returns what determines the meaning of cell coordinates and object positions.
fn get_geometry(map: &Map) -> impl PartialEq {
    (map.size, map.infinite, map.tile_size, map.orientation, map.stagger_axis, map.stagger_index)
}

/// Returns what determines the meaning of GIDs.
fn get_numbering(map: &Map) -> Vec<impl PartialEq> {
    let get_entry = |slot: &TilesetSlot| {
        (slot.first_gid, slot.source.clone(), get_declared_layout(&slot.tileset).map(|layout| layout.x))
    };
    map.tilesets.iter().map(get_entry).collect()
}

/// Counts the layers and objects that repeat an earlier one's key or id.
fn count_duplicates(map: &Map) -> usize {
    let mut keys = FxHashSet::default();
    let mut ids = FxHashSet::default();
    let layers = map.all_layers().map(|layer| (*layer.key, layer.id, true));
    let elements = layers.chain(map.objects().map(|object| (*object.key, object.id, false)));
    elements.filter(|&(key, id, is_layer)| !keys.insert(key) || id != 0 && !ids.insert((id, is_layer))).count()
}

impl Merger {
    pub fn merge_maps(&mut self, versions: Versions<Map>) -> Option<Map> {
        let [base, current, target] = versions;
        let [base_numbering, current_numbering, target_numbering] = versions.map(get_numbering);
        let is_compatible = get_geometry(base) == get_geometry(current)
            && get_geometry(base) == get_geometry(target)
            && current_numbering.starts_with(&base_numbering)
            && target_numbering == base_numbering;
        if !is_compatible && base != current {
            return None;
        }
        let mut map = current.clone();
        merge_fields!(
            self,
            map: Map = versions,
            [
                version, tiled_version, class, orientation, render_order, size, tile_size, infinite, hex_side,
                stagger_axis, stagger_index, skew, parallax_origin, background, editor_settings
            ],
            except [next_layer_id, next_object_id, properties, tilesets, layers, compression_level, directory, style, form]
        );
        // Both sides may have allocated ids, which is no collision.
        let merge_counter = |[base, current, target]: [u32; 3]| {
            [current, target].into_iter().filter(|counter| *counter != base).max().unwrap_or(base)
        };
        map.next_layer_id = merge_counter(versions.map(|map| map.next_layer_id));
        map.next_object_id = merge_counter(versions.map(|map| map.next_object_id));
        map.properties = self.merge_properties(versions.map(|map| &map.properties));
        if is_compatible {
            for (index, slot) in map.tilesets.iter_mut().enumerate().take(base.tilesets.len()) {
                slot.tileset = self.merge_tilesets(versions.map(|map| &map.tilesets[index].tileset))?;
            }
        } else {
            map.tilesets.clone_from(&target.tilesets);
        }
        map.layers = self.merge_layer_lists(versions.map(|map| &map.layers));
        // An element that one side moved to another parent and the other side edited would now exist twice.
        let duplicate_count = count_duplicates(&map);
        (duplicate_count == 0 || duplicate_count <= count_duplicates(current).max(count_duplicates(target)))
            .then_some(map)
    }

    fn merge_layer_lists(&mut self, versions: Versions<Vec<Layer>>) -> Vec<Layer> {
        let lists = versions.map(|layers| layers.iter().map(|layer| (*layer.key, layer)));
        self.merge_lists(lists, |merger, _, versions| match versions {
            // `PartialEq` ignores the cell encoding, so equal layers are merged too.
            [Some(base), Some(current), Some(target)] => Some(merger.merge_layers([base, current, target])),
            _ => merger.pick_value(versions).cloned(),
        })
    }

    pub(super) fn merge_layers(&mut self, versions: Versions<Layer>) -> Layer {
        let mut layer = versions[1].clone();
        merge_fields!(
            self,
            layer: Layer = versions,
            [id, name, class, position, size, visible, locked, opacity, tint, offset, parallax, blend],
            except [properties, content, key, form]
        );
        layer.properties = self.merge_properties(versions.map(|layer| &layer.properties));
        match (&mut layer.content, versions.map(|layer| &layer.content)) {
            (Content::Tiles(tiles), [Content::Tiles(base), Content::Tiles(current), Content::Tiles(target)]) => {
                *tiles.encoding = self.pick_value([*base.encoding, *current.encoding, *target.encoding]);
                self.merge_cells(&base.grid, &mut tiles.grid, &target.grid);
            }
            (
                Content::Objects(objects),
                [Content::Objects(base), Content::Objects(current), Content::Objects(target)],
            ) => {
                objects.color = self.pick_value([base.color, current.color, target.color]);
                objects.draw_order = self.pick_value([base.draw_order, current.draw_order, target.draw_order]);
                objects.objects = self.merge_object_lists([&base.objects, &current.objects, &target.objects]);
            }
            (Content::Group(children), [Content::Group(base), Content::Group(current), Content::Group(target)]) => {
                *children = self.merge_layer_lists([base, current, target]);
            }
            (content, versions) => content.clone_from(self.pick_value(versions)),
        }
        layer
    }

    fn merge_cells(&mut self, base: &TileGrid, current: &mut TileGrid, target: &TileGrid) {
        let mut read_base = base.cursor();
        let mut read_target = target.cursor();
        rewrite_blocks(current, base.changed_chunks(target), |cell, gid| {
            self.pick_value([read_base(cell), gid, read_target(cell)])
        });
    }

    fn merge_object_lists(&mut self, versions: Versions<ObjectList>) -> ObjectList {
        let [base, current, target] = versions;
        if base.len() == target.len() && base.not_shared_with(target).is_empty() {
            return current.clone();
        }
        let lists = versions.map(|objects| objects.iter().map(|object| (*object.key, object)));
        let merge_shared = |merger: &mut Self, versions: Versions<Arc<Object>>| {
            Arc::new(merger.merge_objects(versions.map(|object| &**object)))
        };
        self.merge_lists(lists, |merger, _, versions| merger.merge_optional(versions, merge_shared))
            .into_iter()
            .collect()
    }

    pub fn merge_objects(&mut self, versions: Versions<Object>) -> Object {
        let mut object = versions[1].clone();
        merge_fields!(
            self,
            object: Object = versions,
            [id, name, class, gid, position, size, rotation, opacity, visible, shape, instance],
            except [properties, key, form]
        );
        object.properties = self.merge_properties(versions.map(|object| &object.properties));
        object
    }
}
