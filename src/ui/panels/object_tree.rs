//! The rows of the object tree: groups, their object layers, and the objects that match a search.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::editor::edit::objects::ObjectHandle;
use crate::map::{ElementKey, Layer, Map};

#[derive(Clone, Copy)]
pub enum RowContent {
    /// A group or an object layer, with the number of matching objects in it.
    Layer {
        key: ElementKey,
        match_count: usize,
    },
    Object(ObjectHandle),
}

#[derive(Clone, Copy)]
pub struct Row {
    pub content: RowContent,
    pub depth: usize,
}

impl Row {
    pub fn get_handle(&self) -> Option<ObjectHandle> {
        match self.content {
            RowContent::Object(handle) => Some(handle),
            RowContent::Layer { .. } => None,
        }
    }
}

/// The rows, topmost layer first.
#[derive(Default)]
pub struct ObjectTree {
    /// All rows, including those inside collapsed layers.
    pub rows: Vec<Row>,
    /// The indices into `rows` of those that are not inside a collapsed layer.
    pub visible_indices: Vec<usize>,
    pub match_count: usize,
}

impl ObjectTree {
    /// Lists the objects whose name, class, id and layer name together contain every word of `search`.
    pub fn new(map: &Map, search: &str) -> Self {
        let search = search.to_lowercase();
        let mut tree = Self::default();
        tree.add_layers(map, &map.layers, 0, &Vec::from_iter(search.split_whitespace()));
        tree
    }

    fn add_layers(&mut self, map: &Map, layers: &[Layer], depth: usize, words: &[&str]) {
        for layer in layers.iter().rev() {
            let key = *layer.key;
            let row_index = self.rows.len();
            let previous_count = self.match_count;
            self.rows.push(Row { content: RowContent::Layer { key, match_count: 0 }, depth });
            self.add_layers(map, layer.children(), depth + 1, words);
            self.add_objects(map, layer, depth + 1, words);
            self.rows[row_index].content = RowContent::Layer { key, match_count: self.match_count - previous_count };
            if self.rows.len() == row_index + 1 && !(layer.is_object_layer() && words.is_empty()) {
                self.rows.pop();
            }
        }
    }

    fn add_objects(&mut self, map: &Map, layer: &Layer, depth: usize, words: &[&str]) {
        let layer_name = layer.name.to_lowercase();
        let words: Vec<_> = words.iter().filter(|word| !layer_name.contains(**word)).collect();
        let mut text = String::new();
        for (index, object) in layer.objects().iter().enumerate() {
            if !words.is_empty() {
                text.clear();
                _ = write!(text, "{} {} {}", object.name, map.class_of(object), object.id);
                let text = text.to_lowercase();
                if !words.iter().all(|word| text.contains(**word)) {
                    continue;
                }
            }
            let handle = ObjectHandle { layer: *layer.key, object: *object.key, index };
            self.rows.push(Row { content: RowContent::Object(handle), depth });
            self.match_count += 1;
        }
    }

    pub fn update_visible_rows(&mut self, collapsed_layers: &FxHashSet<ElementKey>) {
        self.visible_indices.clear();
        let mut max_depth = usize::MAX;
        for (index, row) in self.rows.iter().enumerate() {
            if row.depth <= max_depth {
                let is_collapsed =
                    matches!(row.content, RowContent::Layer { key, .. } if collapsed_layers.contains(&key));
                max_depth = if is_collapsed { row.depth } else { usize::MAX };
                self.visible_indices.push(index);
            }
        }
    }

    /// Returns the index into `rows` of the object `key`.
    pub fn find_object(&self, key: ElementKey) -> Option<usize> {
        self.rows.iter().position(|row| row.get_handle().is_some_and(|handle| handle.object == key))
    }

    /// Returns the layers that contain the row at `row_index`.
    pub fn list_ancestors(&self, row_index: usize) -> Vec<ElementKey> {
        let mut depth = self.rows[row_index].depth;
        let mut keys = Vec::new();
        for row in self.rows[..row_index].iter().rev() {
            if let RowContent::Layer { key, .. } = row.content
                && row.depth < depth
            {
                depth = row.depth;
                keys.push(key);
            }
        }
        keys
    }

    pub fn iter_layer_keys(&self) -> impl Iterator<Item = ElementKey> {
        self.rows.iter().filter_map(|row| match row.content {
            RowContent::Layer { key, .. } => Some(key),
            RowContent::Object(_) => None,
        })
    }
}
