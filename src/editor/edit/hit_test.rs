//! Finding the editable objects at a point or in an area of the plane.

use rustc_hash::FxHashSet;

use super::layers::list_editable_layers;
use super::objects::{LocatedObject, ObjectHandle, find_objects, locate_objects};
use crate::geometry::{DVec2, Rect};
use crate::map::{Map, Object, Placement, Shape};

/// The distance within which a pointer hits a line, in screen points.
pub const HIT_RADIUS: f64 = 5.0;

/// Returns the visible objects of editable layers near `area` for which `predicate(object, placement, layer_offset)`
/// holds, from bottom to top.
fn find_editable_objects(
    map: &Map,
    area: Rect,
    predicate: impl Fn(&Object, &Placement, DVec2) -> bool,
) -> Vec<ObjectHandle> {
    let projection = map.projection();
    let mut handles = Vec::new();
    for placed in list_editable_layers(map) {
        for (index, object) in map.objects_in(placed.layer.objects(), area.translated(-placed.offset)) {
            if object.visible && predicate(object, &map.place(&projection, object), placed.offset) {
                handles.push(ObjectHandle { layer: *placed.layer.key, object: *object.key, index });
            }
        }
    }
    handles
}

/// Returns the objects at `point`, smallest first, so that a zone never hides its content. `point_size` is the size of
/// a screen point on the plane.
pub fn find_objects_at(map: &Map, point: DVec2, point_size: f64) -> Vec<LocatedObject<'_>> {
    let radius = HIT_RADIUS * point_size;
    let is_hit = |object: &Object, placement: &Placement, layer_offset: DVec2| {
        let is_thin = placement.frame.size().min_element() < radius || matches!(object.shape, Shape::Polyline(_));
        placement.is_hit(&object.shape, point - layer_offset, if is_thin { radius * 1.5 } else { point_size })
    };
    let handles = find_editable_objects(map, Rect::new(point, DVec2::ZERO).grown(radius * 2.0), is_hit);
    // A polyline sorts like an object of four cells, so that it does not hide an entity that follows it.
    let polyline_area = 4.0 * map.projection().tile_size.element_product();
    let get_area = |located: &LocatedObject| match located.object.shape {
        Shape::Polyline(_) => polyline_area,
        _ => located.placement.frame.size().element_product(),
    };
    let mut hits: Vec<_> = locate_objects(map, &handles).collect();
    hits.reverse();
    hits.sort_by(|a, b| get_area(a).total_cmp(&get_area(b)));
    hits
}

/// Returns the objects that intersect `area`, except those that contain it.
pub fn find_objects_touching(map: &Map, area: Rect) -> Vec<ObjectHandle> {
    find_editable_objects(map, area, |_, placement, layer_offset| {
        let bounds = placement.bounds().translated(layer_offset);
        bounds.union(area) != bounds
    })
}

/// Returns all visible objects of editable layers.
pub fn list_editable_objects(map: &Map) -> Vec<ObjectHandle> {
    let layers: FxHashSet<_> = list_editable_layers(map).map(|placed| *placed.layer.key).collect();
    let mut handles = find_objects(map, |object| object.visible);
    handles.retain(|handle| layers.contains(&handle.layer));
    handles
}
