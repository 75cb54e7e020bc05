//! Finding or adding, in a map, the layer for each layer of a region.

use std::mem::discriminant;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::map::{AUTO_TILES_CLASS, Aside, Content, ElementKey, Layer, Map, ObjectLayer, TileLayer};

/// The key of the map's layer, by the key of the region's layer.
pub type LayerTargets = FxHashMap<ElementKey, ElementKey>;

/// Returns each layer with the names of its groups, from bottom to top.
fn list_with_group_names(map: &Map) -> Vec<(&Layer, Vec<&str>)> {
    let mut group_names = Vec::new();
    let mut entries = Vec::new();
    for placed in map.placed_layers() {
        group_names.truncate(placed.depth);
        entries.push((placed.layer, group_names.clone()));
        group_names.push(placed.layer.name.as_str());
    }
    entries
}

/// Adds to `targets` the layers of the same type that match, in this order of precedence: the same layer, the same name
/// in groups of the same names, and the same name in any letter case. No layer of `map` is used twice.
pub fn match_layers(map: &Map, region: &Map, targets: &mut LayerTargets) {
    type Entry<'a> = (&'a Layer, Vec<&'a str>);
    let criteria: [fn(&Entry, &Entry) -> bool; 3] = [
        |source, target| *source.0.key == *target.0.key,
        |source, target| source.0.name == target.0.name && source.1 == target.1,
        |source, target| source.0.name.eq_ignore_ascii_case(&target.0.name),
    ];
    let candidates = list_with_group_names(map);
    let sources = list_with_group_names(region);
    let mut used_keys: FxHashSet<_> = targets.values().copied().collect();
    for is_match in criteria {
        for source in &sources {
            let is_available = |target: &&Entry| {
                discriminant(&source.0.content) == discriminant(&target.0.content)
                    && !used_keys.contains(&*target.0.key)
            };
            if !targets.contains_key(&*source.0.key)
                && let Some((target, _)) =
                    candidates.iter().filter(is_available).find(|target| is_match(source, target))
            {
                targets.insert(*source.0.key, *target.key);
                used_keys.insert(*target.key);
            }
        }
    }
}

/// Returns the target of the layer `source` of `region`. A missing one is added beside the target of its nearest
/// sibling, or else in that of its group, and is passed to `initialize` first.
pub fn ensure_target_layer(
    map: &mut Map,
    region: &Map,
    source: &Layer,
    targets: &mut LayerTargets,
    initialize: &impl Fn(&mut Layer),
) -> ElementKey {
    if let Some(key) = targets.get(&*source.key) {
        return *key;
    }
    let content = match &source.content {
        Content::Tiles(_) => Content::Tiles(TileLayer::default()),
        Content::Objects(objects) => Content::Objects(ObjectLayer { objects: Default::default(), ..*objects }),
        Content::Group(_) | Content::Image(_) => Content::Group(Vec::new()),
    };
    let blank = map.new_layer(&source.name, content);
    let mut layer = Layer {
        id: blank.id,
        key: blank.key,
        size: blank.size + source.get_dual_grid_margin(region.size),
        content: blank.content,
        locked: source.locked && source.class == AUTO_TILES_CLASS,
        form: Aside::default(),
        ..source.clone()
    };
    initialize(&mut layer);
    let key = *layer.key;
    let parent = region.all_layers().find(|group| group.children().iter().any(|child| *child.key == *source.key));
    let siblings = parent.map_or(&region.layers[..], Layer::children);
    let source_index = siblings.iter().position(|sibling| *sibling.key == *source.key).unwrap_or(0);
    let get_target = |sibling: &Layer| targets.get(&*sibling.key).copied();
    let lower_key = siblings[..source_index].iter().rev().find_map(get_target);
    let neighbor_key = lower_key.or_else(|| siblings[source_index..].iter().find_map(get_target));
    if let Some((layers, index)) = neighbor_key.and_then(|key| map.siblings_mut(key)) {
        layers.insert(index + usize::from(lower_key.is_some()), layer);
    } else {
        let group_key = parent.map(|parent| ensure_target_layer(map, region, parent, targets, initialize));
        match group_key.and_then(|key| map.layer_mut(key)).and_then(Layer::children_mut) {
            Some(children) => children.push(layer),
            None => map.layers.push(layer),
        }
    }
    targets.insert(*source.key, key);
    key
}
