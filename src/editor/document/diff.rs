//! The difference between two versions of a map, computed without visiting the data that they share.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::editor::edit::names::get_object_title;
use crate::format_count;
use crate::geometry::IRect;
use crate::map::{Chunk, Content, ElementKey, Layer, Map, Object, ObjectList, TileGrid, TilesetSlot};

/// The estimated memory of an unshared layer tree or tileset.
pub(super) const STRUCTURE_BYTES: usize = 256 << 10;

/// The difference between two maps.
#[derive(Default)]
pub struct MapDiff {
    /// Whether anything other than cells and objects differs, such as a tileset or the order of layers.
    pub has_structure_change: bool,
    /// The chunks that differ, each with its layer.
    pub chunks: Vec<(ElementKey, IRect)>,
    /// The object versions that only one of the maps has, each with its layer.
    pub objects: Vec<(ElementKey, Arc<Object>)>,
    /// The total length of the object runs that the maps do not share.
    unshared_object_count: usize,
}

/// Compares by pointer first, and then by value.
pub(super) fn is_equal<T: PartialEq>(a: &Arc<T>, b: &Arc<T>) -> bool {
    Arc::ptr_eq(a, b) || a == b
}

/// Returns `map` without its cells, objects and tilesets.
fn extract_structure(map: &Map) -> Map {
    let mut structure = Map { tilesets: Vec::new(), ..map.clone() };
    structure.visit_layers_mut(|layer| match &mut layer.content {
        Content::Tiles(tiles) => tiles.grid = TileGrid::default(),
        Content::Objects(objects) => objects.objects = ObjectList::default(),
        Content::Image(_) | Content::Group(_) => {}
    });
    structure
}

impl MapDiff {
    pub fn new(old: &Map, new: &Map) -> Self {
        let is_equal_slot = |(a, b): (&TilesetSlot, &TilesetSlot)| {
            a.first_gid == b.first_gid && a.source == b.source && is_equal(&a.tileset, &b.tileset)
        };
        let has_equal_tilesets =
            old.tilesets.len() == new.tilesets.len() && old.tilesets.iter().zip(&new.tilesets).all(is_equal_slot);
        let has_structure_change = !has_equal_tilesets || extract_structure(old) != extract_structure(new);
        let mut diff = Self { has_structure_change, ..Self::default() };
        let old_layers: FxHashMap<ElementKey, &Layer> = old.all_layers().map(|layer| (*layer.key, layer)).collect();
        for layer in new.all_layers() {
            let key = *layer.key;
            match (old_layers.get(&key).map(|old| &old.content), &layer.content) {
                (Some(Content::Tiles(old)), Content::Tiles(new)) => {
                    diff.has_structure_change |= *old.encoding != *new.encoding;
                    diff.chunks.extend(old.grid.changed_chunks(&new.grid).into_iter().map(|chunk| (key, chunk)));
                }
                (Some(Content::Objects(old)), Content::Objects(new)) => {
                    diff.compare_objects(key, &old.objects, &new.objects)
                }
                (None, _) => {
                    diff.has_structure_change = true;
                    diff.chunks
                        .extend(layer.grid().into_iter().flat_map(TileGrid::chunks).map(|(chunk, _)| (key, chunk)));
                    diff.compare_objects(key, &ObjectList::default(), layer.objects());
                }
                _ => {}
            }
        }
        diff
    }

    fn compare_objects(&mut self, layer: ElementKey, old_list: &ObjectList, new_list: &ObjectList) {
        let old_entries = old_list.not_shared_with(new_list);
        let new_entries = new_list.not_shared_with(old_list);
        self.unshared_object_count += new_entries.len();
        if old_list.len() == new_list.len() && old_entries.len() == new_entries.len() {
            for ((old_index, old), (new_index, new)) in old_entries.into_iter().zip(new_entries) {
                if old_index != new_index || !is_equal(old, new) {
                    self.objects.extend([(layer, old.clone()), (layer, new.clone())]);
                }
            }
            return;
        }
        let [old_pointers, new_pointers] = [&old_entries, &new_entries]
            .map(|entries| entries.iter().map(|(_, object)| Arc::as_ptr(object)).collect::<FxHashSet<_>>());
        for (_, object) in old_entries.into_iter().chain(new_entries) {
            let pointer = Arc::as_ptr(object);
            if !old_pointers.contains(&pointer) || !new_pointers.contains(&pointer) {
                self.objects.push((layer, object.clone()));
            }
        }
    }

    /// Names the layers or the objects that differ. `map` is the new version.
    pub fn get_summary(&self, map: &Map) -> Option<String> {
        let layers: FxHashSet<ElementKey> = self.chunks.iter().map(|(layer, _)| *layer).collect();
        let objects: FxHashSet<ElementKey> = self.objects.iter().map(|(_, object)| *object.key).collect();
        Some(match (layers.len(), objects.len()) {
            (0, 0) => return None,
            (0, 1) => get_object_title(map, &self.objects.last()?.1),
            (0, object_count) => format_count(object_count, "object"),
            (1, _) => map.layer(self.chunks[0].0)?.name.to_string(),
            (layer_count, _) => format_count(layer_count, "layer"),
        })
    }

    pub fn is_empty(&self) -> bool {
        !self.has_structure_change && self.chunks.is_empty() && self.objects.is_empty()
    }

    /// Estimates the memory that keeping both versions takes in addition to keeping one.
    pub fn estimate_bytes(&self) -> usize {
        self.chunks.len() * size_of::<Chunk>()
            + self.objects.len() * size_of::<Object>()
            + self.unshared_object_count * size_of::<usize>()
            + usize::from(self.has_structure_change) * STRUCTURE_BYTES
    }
}
