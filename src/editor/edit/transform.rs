//! Moving, scaling, rotating, flipping and aligning objects.

use super::objects::{LocatedObject, ObjectHandle, edit_objects, get_object_bounds, locate_object, locate_objects};
use super::stamp::TileTransform;
use crate::geometry::{DAffine2, DVec2, Rect, dvec2};
use crate::map::{Gid, Map, Object, Placement, Shape};
use crate::project::template_base;

/// Rounds to a thousandth of a pixel, which removes the rounding error of projecting to the plane and back.
pub fn round_point(point: DVec2) -> DVec2 {
    // Adding zero turns -0.0 into 0.0.
    (point * 1e3).round() / 1e3 + 0.0
}

/// Returns the equivalent angle in (-180, 180], rounded like a coordinate.
fn normalize_degrees(degrees: f64) -> f64 {
    round_point(DVec2::splat(180.0 - (180.0 - degrees).rem_euclid(360.0))).x
}

/// Returns the box for resize handles: a single object's own, or the bounding box of several.
pub fn get_transform_frame(map: &Map, handles: &[ObjectHandle]) -> Option<Placement> {
    match handles {
        [handle] => locate_object(map, *handle).map(|located| located.placement),
        _ => get_object_bounds(map, handles).map(|frame| Placement { plane_from_local: DAffine2::IDENTITY, frame }),
    }
}

/// Applies `reshape` to each object, and moves it by the vector of the plane that `get_offset` returned beforehand.
fn transform_objects(
    map: &mut Map,
    handles: &[ObjectHandle],
    get_offset: impl FnMut(LocatedObject) -> DVec2,
    mut reshape: impl FnMut(&mut Object),
) {
    let object_from_plane = map.projection().plane_from_object.matrix2.inverse();
    let offsets: Vec<_> = locate_objects(map, handles).map(get_offset).collect();
    let mut offsets = offsets.into_iter();
    edit_objects(map, handles, |object| {
        reshape(object);
        let offset = object_from_plane * offsets.next().unwrap_or_default();
        // A coordinate that does not move keeps all of its digits.
        let is_unchanged = round_point(offset).cmpeq(DVec2::ZERO);
        object.position = DVec2::select(is_unchanged, object.position, round_point(object.position + offset));
    });
}

fn get_origin_offset(plane_transform: DAffine2, located: &LocatedObject) -> DVec2 {
    let origin = located.placement.plane_from_local.translation;
    plane_transform.transform_point2(origin) - origin
}

/// Moves the objects by `offset` on the plane.
pub fn move_objects(map: &mut Map, handles: &[ObjectHandle], offset: DVec2) {
    transform_objects(map, handles, |_| offset, |_| {});
}

/// Scales the objects along the axes of `frame`, about `pivot` in the frame's coordinates.
pub fn scale_objects(map: &mut Map, handles: &[ObjectHandle], frame: &Placement, pivot: DVec2, scale: DVec2) {
    let local_transform =
        DAffine2::from_translation(pivot) * DAffine2::from_scale(scale) * DAffine2::from_translation(-pivot);
    let plane_transform = frame.plane_from_local * local_transform * frame.plane_from_local.inverse();
    let old_sizes: Vec<_> = locate_objects(map, handles).map(|located| located.placement.frame.size()).collect();
    let mut old_sizes = old_sizes.into_iter();
    let resize = |object: &mut Object| {
        let old_size = old_sizes.next().unwrap_or(object.size);
        let Some(points) = object.shape.points_mut() else {
            object.size = round_point(old_size * scale);
            return;
        };
        for point in points {
            *point = round_point(*point * scale);
        }
    };
    transform_objects(map, handles, |located| get_origin_offset(plane_transform, &located), resize);
}

/// Gives each object its entry of `sizes`, keeping its bottom centre. A point becomes a rectangle, and polygons and
/// polylines are left as they are.
pub fn resize_about_feet(map: &mut Map, handles: &[ObjectHandle], sizes: &[DVec2]) {
    let get_feet = |located: LocatedObject| {
        located.placement.plane_from_local.transform_point2(located.placement.frame.bottom_center())
    };
    let mut old_feet = Vec::from_iter(locate_objects(map, handles).map(get_feet)).into_iter();
    let mut sizes = sizes.iter();
    edit_objects(map, handles, |object| {
        if let Some(size) = sizes.next().filter(|_| object.shape.points().is_none()) {
            object.size = round_point(*size);
            if object.shape == Shape::Point {
                object.shape = Shape::Rectangle;
            }
        }
    });
    transform_objects(map, handles, |located| old_feet.next().unwrap_or_default() - get_feet(located), |_| {});
}

/// Rotates the objects clockwise about `pivot` on the plane.
pub fn rotate_objects(map: &mut Map, handles: &[ObjectHandle], pivot: DVec2, degrees: f64) {
    let plane_transform =
        DAffine2::from_angle_translation(degrees.to_radians(), pivot) * DAffine2::from_translation(-pivot);
    let rotate = |object: &mut Object| object.rotation = normalize_degrees(object.rotation + degrees);
    transform_objects(map, handles, |located| get_origin_offset(plane_transform, &located), rotate);
}

/// Flips the objects, or rotates them by 90°, about the centre of their bounding box.
pub fn apply_tile_transform(map: &mut Map, handles: &[ObjectHandle], transform: TileTransform) {
    let Some(pivot) = get_object_bounds(map, handles).map(Rect::center) else { return };
    match transform {
        TileTransform::FlipX => flip_objects(map, handles, pivot, dvec2(-1.0, 1.0), Gid::FLIP_X),
        TileTransform::FlipY => flip_objects(map, handles, pivot, dvec2(1.0, -1.0), Gid::FLIP_Y),
        TileTransform::RotateClockwise => rotate_objects(map, handles, pivot, 90.0),
        TileTransform::RotateAnticlockwise => rotate_objects(map, handles, pivot, -90.0),
    }
}

fn flip_objects(map: &mut Map, handles: &[ObjectHandle], pivot: DVec2, mirror: DVec2, gid_flag: u32) {
    let get_center =
        |located: LocatedObject| located.placement.plane_from_local.transform_point2(located.placement.frame.center());
    let new_centers: Vec<_> =
        locate_objects(map, handles).map(|located| pivot + (get_center(located) - pivot) * mirror).collect();
    // The flip flag is part of the GID, so an instance first takes over the GID of its template.
    let templates: Vec<_> = locate_objects(map, handles)
        .filter(|located| located.object.gid.is_empty())
        .filter_map(|located| Some((located.handle, located.object.instance.as_ref()?.template.clone()?)))
        .collect();
    for (handle, template) in templates {
        let gid = template_base(&template, map).gid;
        edit_objects(map, &[handle], |object| object.gid = gid);
    }
    edit_objects(map, handles, |object| {
        object.gid = object.gid.toggled(gid_flag);
        object.rotation = -object.rotation + 0.0;
        for point in object.shape.points_mut().into_iter().flatten() {
            *point = *point * mirror + 0.0;
        }
    });
    let mut new_centers = new_centers.into_iter();
    transform_objects(map, handles, |located| new_centers.next().unwrap_or_default() - get_center(located), |_| {});
}

/// Aligns the objects along `axis`. `fraction` is 0 for the left or top edges, 0.5 for the centres, and 1 for the
/// right or bottom edges.
pub fn align_objects(map: &mut Map, handles: &[ObjectHandle], axis: DVec2, fraction: f64) {
    let Some(bounds) = get_object_bounds(map, handles) else { return };
    let get_reference = |bounds: Rect| bounds.min.lerp(bounds.max, fraction);
    let get_offset =
        |located: LocatedObject| (get_reference(bounds) - get_reference(located.placement.bounds())) * axis;
    transform_objects(map, handles, get_offset, |_| {});
}
