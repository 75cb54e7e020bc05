//! Matching the layers and objects of two maps that were read separately.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Aside, ElementKey, Layer, Map, Name, Object};

/// The keys of an old map by a signature that survives saving. Equal signatures are matched in file order.
struct KeyPool<S>(FxHashMap<S, VecDeque<ElementKey>>);

impl<S: Hash + Eq> KeyPool<S> {
    fn new(entries: impl Iterator<Item = (S, ElementKey)>) -> Self {
        let mut pool = FxHashMap::<S, VecDeque<_>>::default();
        for (signature, key) in entries {
            pool.entry(signature).or_default().push_back(key);
        }
        Self(pool)
    }

    fn take_key(&mut self, signature: &S) -> Option<Aside<ElementKey>> {
        self.0.get_mut(signature)?.pop_front().map(Aside)
    }
}

/// Returns the id, or the name in files that predate layer ids, and the type.
fn get_layer_signature(layer: &Layer) -> impl Hash + Eq + use<> {
    let name = if layer.id == 0 { layer.name.clone() } else { Name::default() };
    (layer.id, name, std::mem::discriminant(&layer.content))
}

/// Returns the id, or the position in files that predate object ids.
fn get_object_signature(object: &Object) -> (u32, [u64; 2]) {
    (object.id, if object.id == 0 { object.position.to_array().map(f64::to_bits) } else { [0; 2] })
}

/// Gives each layer and object of `map` the key that its counterpart has in `old_map`.
pub fn adopt_keys(map: &mut Map, old_map: &Map) {
    let mut layer_keys = KeyPool::new(old_map.all_layers().map(|layer| (get_layer_signature(layer), *layer.key)));
    let mut object_keys = KeyPool::new(old_map.objects().map(|object| (get_object_signature(object), *object.key)));
    map.visit_layers_mut(|layer| {
        if let Some(key) = layer_keys.take_key(&get_layer_signature(layer)) {
            layer.key = key;
        }
        for object in layer.objects_mut().into_iter().flat_map(|objects| objects.iter_mut()) {
            if let Some(key) = object_keys.take_key(&get_object_signature(object)) {
                Arc::make_mut(object).key = key;
            }
        }
    });
}
