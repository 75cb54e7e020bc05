//! The names and paths of a scene's nodes. They are chosen before any node is written, because links refer to them.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::geometry::DVec2;
use crate::map::{Layer, Map, Name, Object, PlacedLayer};

/// Returns `text` without the characters that a node name cannot have.
pub fn sanitize_node_name(text: &str) -> Name {
    let is_invalid =
        |character: char| character.is_control() || matches!(character, '.' | ':' | '@' | '/' | '\\' | '"' | '%');
    let text = text.trim();
    if text.contains(is_invalid) { text.replace(is_invalid, "_").into() } else { text.into() }
}

/// Returns the path of the child `name` of the node at `parent_path`. The root's path is `.`.
pub fn join_path(parent_path: &str, name: &str) -> String {
    if parent_path == "." { name.into() } else { [parent_path, "/", name].concat() }
}

/// The names of the children of one node.
#[derive(Default)]
pub struct SiblingNames(FxHashSet<Name>);

impl SiblingNames {
    /// Returns `name` if it is neither empty nor in use, and otherwise it or `fallback` with `id` appended.
    pub fn claim_name(&mut self, name: &str, fallback: &str, id: u32) -> Name {
        let mut claimed_name = sanitize_node_name(name);
        let mut is_usable = !claimed_name.is_empty();
        if !is_usable {
            claimed_name = sanitize_node_name(fallback);
        }
        while !(is_usable && self.0.insert(claimed_name.clone())) {
            claimed_name.extend(["_", itoa::Buffer::new().format(id)]);
            is_usable = true;
        }
        claimed_name
    }
}

/// The node of a layer.
pub struct LayerNode {
    pub name: Name,
    pub path: String,
    pub parent_path: String,
    /// The name and the parent path of the `Parallax2D` that is its parent, if it has one.
    pub parallax_node: Option<(Name, String)>,
    /// The node name of each of its objects.
    pub object_names: Vec<Name>,
}

/// The nodes of the layers and objects of a resolved map.
#[derive(Default)]
pub struct NodePaths {
    /// By layer id. A layer that is not exported has no entry.
    pub layers: FxHashMap<u32, LayerNode>,
    /// The layer id and the index of each object, by its id. It is built for the first link.
    objects: OnceCell<FxHashMap<u32, (u32, usize)>>,
}

/// Whether the boolean property `name` of `layer` is set.
pub fn has_flag(layer: &Layer, name: &str) -> bool {
    layer.properties.get(name).is_some_and(|value| value.is_on())
}

impl NodePaths {
    /// Names the nodes of `layers`. `root_names` has the names of the root's other children.
    pub fn new(layers: &[PlacedLayer], root_names: SiblingNames) -> Self {
        let mut paths = Self::default();
        // The path and the children's names of the root and of each group around the current layer.
        let mut ancestors = vec![(String::from("."), root_names)];
        for placed in layers {
            let layer = placed.layer;
            ancestors.truncate(placed.depth + 1);
            let Some((group_path, names)) = ancestors.get_mut(placed.depth).filter(|_| !has_flag(layer, "noExport"))
            else {
                continue;
            };
            let name = names.claim_name(&layer.name, "Layer", layer.id);
            let parallax_node = (placed.parallax != DVec2::ONE && layer.children().is_empty())
                .then(|| (names.claim_name(&format!("{name}Parallax"), "", layer.id), group_path.clone()));
            let parent_path =
                parallax_node.as_ref().map_or_else(|| group_path.clone(), |(name, _)| join_path(group_path, name));
            let path = join_path(&parent_path, &name);
            ancestors.push((path.clone(), SiblingNames::default()));
            let mut names = SiblingNames(FxHashSet::with_capacity_and_hasher(layer.objects().len(), FxBuildHasher));
            let claim_name = |object: &Arc<Object>| {
                let fallback = if object.class.is_empty() { "Object" } else { &object.class };
                names.claim_name(&object.name, fallback, object.id)
            };
            let object_names = layer.objects().iter().map(claim_name).collect();
            paths.layers.insert(layer.id, LayerNode { name, path, parent_path, parallax_node, object_names });
        }
        paths
    }

    fn index_objects(&self, map: &Map) -> FxHashMap<u32, (u32, usize)> {
        let mut indices = FxHashMap::default();
        for layer in map.all_layers().filter(|layer| self.layers.contains_key(&layer.id)) {
            indices.extend(layer.objects().iter().enumerate().map(|(index, object)| (object.id, (layer.id, index))));
        }
        indices
    }

    /// Returns the path from the node at `origin_path` to the object `id`. It is empty if there is no such node.
    pub fn find_relative_path(&self, map: &Map, origin_path: &str, id: u32) -> String {
        let Some((layer_id, index)) = self.objects.get_or_init(|| self.index_objects(map)).get(&id) else {
            return String::new();
        };
        let layer = &self.layers[layer_id];
        let target: Vec<_> = layer.path.split('/').chain([layer.object_names[*index].as_str()]).collect();
        let origin: Vec<_> = origin_path.split('/').filter(|name| *name != ".").collect();
        let shared_count = origin.iter().zip(&target).take_while(|(a, b)| a == b).count();
        let steps = [&vec![".."; origin.len() - shared_count], &target[shared_count..]].concat();
        if steps.is_empty() { ".".into() } else { steps.join("/") }
    }
}
