//! Checks that object and layer IDs are unique, now and after the next edit, and that references to them resolve.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, Location, ProblemCode};
use crate::map::PropertyValue;

impl Checker<'_> {
    /// ID 0 stands for an absent attribute, which old files have, and is never reported.
    pub(super) fn check_ids(&mut self) {
        let map = &self.loaded.map;
        let mut object_ids = FxHashSet::default();
        for object in map.objects().filter(|object| object.id != 0) {
            if !object_ids.insert(object.id) {
                let message =
                    format!("Object ID {} is used more than once, so references to it are ambiguous", object.id);
                let fix = "Duplicate this object and delete the original, which assigns a new ID";
                self.add_error(ProblemCode::DuplicateId, self.locate_object(object), message, fix);
            }
        }
        let mut layer_names = FxHashMap::default();
        for layer in map.all_layers().filter(|layer| layer.id != 0) {
            if let Some(other_name) = layer_names.insert(layer.id, &layer.name) {
                let message = format!("Layers `{other_name}` and `{}` both have ID {}", layer.name, layer.id);
                let fix = "Duplicate one layer and delete the original, which assigns a new ID";
                self.add_error(ProblemCode::DuplicateId, Location::Map, message, fix);
            }
        }
        self.check_next_id("nextobjectid", map.next_object_id, object_ids.into_iter().max());
        self.check_next_id("nextlayerid", map.next_layer_id, layer_names.into_keys().max());
    }

    /// Reports object properties that refer to no object, except on objects whose link fields were reported already.
    pub(super) fn check_object_references(&mut self) {
        let map = &self.loaded.map;
        let object_ids = LazyCell::new(|| map.objects().map(|object| object.id).collect::<FxHashSet<_>>());
        let mut reported_keys = FxHashSet::default();
        for problem in self.problems.iter().filter(|problem| problem.code == ProblemCode::DanglingLink) {
            if let Location::Object { key, .. } = problem.location {
                reported_keys.insert(key);
            }
        }
        for object in map.objects().filter(|object| !reported_keys.contains(&*object.key)) {
            for property in object.properties.iter() {
                if let PropertyValue::Object(id @ 1..) = property.value
                    && !object_ids.contains(&id)
                {
                    let message = format!("`{}` links to object {id}, which does not exist", property.name);
                    let location = self.locate_object(object);
                    self.add_warning(ProblemCode::DanglingLink, location, message, "Pick its target again");
                }
            }
        }
    }

    fn check_next_id(&mut self, attribute: &str, next_id: u32, max_id: Option<u32>) {
        if let Some(max_id) = max_id.filter(|&max_id| (1..=max_id).contains(&next_id)) {
            let message =
                format!("`{attribute}` is {next_id} but ID {max_id} is in use, so Tiled may assign an ID twice");
            let fix = format!("Set `{attribute}` to {} in the file", u64::from(max_id) + 1);
            self.add_warning(ProblemCode::StaleNextId, Location::Map, message, fix);
        }
    }
}
