//! Tells an edit that only paints tiles or moves objects, after which no object needs compiling again.

use std::sync::Arc;

use super::objects::{ObjectMeasurer, terrain_use};
use super::{Stage, TileFlags};
use crate::engine::LinkTarget;
use crate::map::{Object, PlacedLayer};
use crate::project::inheritance::PropertyChain;
use crate::project::{LoadedMap, has_fitted_box};

fn only_moved(then: &Object, now: &Object) -> bool {
    let mut moved = Object { position: now.position, size: now.size, rotation: now.rotation, ..then.clone() };
    if let Some((points, new_points)) = moved.shape.points_mut().zip(now.shape.points()) {
        points.clone_from(new_points);
    }
    moved == *now && *then.key == *now.key
}

impl Stage {
    /// Where the objects that have changed now are, or `None` if more about them may have changed than that.
    pub(super) fn moves_in(&self, LoadedMap { map, project, .. }: &LoadedMap) -> Option<Vec<LinkTarget>> {
        let (rules, before, after) = (&project.rules.tiles, self.map.placed_layers(), map.placed_layers());
        let uses = TileFlags::of_layers(rules, &after);
        let is_same_layer = |(then, now): (&PlacedLayer, &PlacedLayer)| {
            (*then.layer.key, &then.layer.name, then.offset) == (*now.layer.key, &now.layer.name, now.offset)
                && then.layer.objects().len() == now.layer.objects().len()
                && (rules.spawn_property(&now.layer.name).is_none() || then.layer.grid() == now.layer.grid())
        };
        let is_comparable = Arc::ptr_eq(project, &self.project)
            && (map.orientation, map.infinite) == (self.map.orientation, self.map.infinite)
            && self.cells.has_tiles_of(map)
            && uses == TileFlags::of_layers(rules, &before)
            && before.iter().zip(&after).all(is_same_layer);
        if !is_comparable {
            return None;
        }
        let (ruler, mut moves) = (ObjectMeasurer::new(map, self.pixel), Vec::new());
        for ((before, placed), layer_use) in before.iter().zip(&after).zip(uses) {
            let kind_of = project.rules.kinds_on(map, placed.layer);
            let (old, new) = (before.layer.objects(), placed.layer.objects());
            for (index, now) in new.not_shared_with(old) {
                let then = old.get(index)?;
                if Arc::ptr_eq(then, now) {
                    continue;
                }
                let is_solid = kind_of(now).is_none() && terrain_use(map, project, now, layer_use).is_some();
                let has_own_id = self.objects.get(&now.id) == Some(&*now.key);
                let changes_box = (then.size, then.rotation, &then.shape) != (now.size, now.rotation, &now.shape)
                    && has_fitted_box(&PropertyChain::for_object(&project.types, map, now));
                // The bounds of an infinite map follow its objects.
                if map.infinite || is_solid || changes_box || !has_own_id || !only_moved(then, now) {
                    return None;
                }
                moves.push(ruler.place(now.id, now, placed));
            }
        }
        Some(moves)
    }
}
