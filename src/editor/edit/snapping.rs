//! Snapping objects to the grid.

use super::objects::LocatedObject;
use crate::geometry::{DVec2, dvec2};
use crate::map::Projection;

/// Returns the bottom centre of an entity of `size` that stands in the cell under `point`, all in object space.
pub fn get_standing_position(projection: &Projection, point: DVec2, size: DVec2) -> DVec2 {
    if projection.is_staggered() {
        return projection.cell_center(projection.cell_at(point));
    }
    let cell_size = projection.object_cell;
    // A thin, wide entity is a platform: its top is aligned with the top of the cell, level with the ground beside it.
    let is_platform = size.y <= cell_size.y / 2.0 && size.x > cell_size.x;
    let depth = if is_platform { size.y } else { cell_size.y };
    let width = (size.x / cell_size.x - 0.25).ceil().max(1.0) * cell_size.x;
    dvec2(
        ((point.x - width / 2.0) / cell_size.x).round() * cell_size.x + width / 2.0,
        (point.y / cell_size.y).floor() * cell_size.y + depth,
    )
}

/// Returns the vector of the plane nearest to `offset` that leaves an object on the grid: an entity by its bottom
/// centre, any other object by its position.
pub fn snap_offset(projection: &Projection, located: &LocatedObject, is_entity: bool, offset: DVec2) -> DVec2 {
    let plane_from_object = projection.plane_from_object.matrix2;
    let position = located.object.position + plane_from_object.inverse() * offset;
    let snapped_position = if is_entity {
        let frame = located.placement.frame;
        let probe_height = projection.object_cell.y.min(frame.size().y.max(1.0)) / 2.0;
        let probe = position + frame.bottom_center() - dvec2(0.0, probe_height);
        get_standing_position(projection, probe, frame.size()) - frame.bottom_center()
    } else {
        projection.snap(position)
    };
    plane_from_object * (snapped_position - located.object.position)
}
