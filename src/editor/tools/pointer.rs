//! The pointer over the canvas.

use crate::editor::commands::parallax::get_displayed_map;
use crate::editor::edit::hit_test::{HIT_RADIUS, find_objects_at};
use crate::editor::edit::objects::{LocatedObject, locate_objects};
use crate::editor::tab::TabRef;
use crate::editor::view::selection::SelectionMode;
use crate::geometry::DVec2;

/// The distance from which a press counts as a drag, in screen points.
const DRAG_THRESHOLD: f64 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pointer {
    /// The position on the plane.
    pub position: DVec2,
    /// The size of a screen point on the plane.
    pub point_size: f64,
    pub shift: bool,
    /// Ctrl, or Cmd on macOS.
    pub command: bool,
    pub alt: bool,
    /// Whether objects snap to the grid: the setting, inverted while Ctrl is held.
    pub snaps: bool,
}

impl Pointer {
    /// Returns the selection mode that the modifier keys ask for.
    pub fn get_selection_mode(self) -> SelectionMode {
        match (self.shift, self.command) {
            (false, false) => SelectionMode::Replace,
            (true, false) => SelectionMode::Add,
            (false, true) => SelectionMode::Subtract,
            (true, true) => SelectionMode::Intersect,
        }
    }

    /// Returns whether it is far enough from a press at `start` to count as a drag.
    pub fn is_dragged_from(self, start: DVec2) -> bool {
        self.position.distance(start) > DRAG_THRESHOLD * self.point_size
    }

    /// Returns whether it is on a handle at `point`.
    pub fn is_near(self, point: DVec2) -> bool {
        self.position.distance(point) <= (HIT_RADIUS + 1.0) * self.point_size
    }

    /// Returns the objects under it, smallest first, each with the placement at which it is displayed.
    pub fn find_objects(self, tab: TabRef<'_>) -> Vec<LocatedObject<'_>> {
        let map = get_displayed_map(tab);
        let hits = find_objects_at(&map, self.position, self.point_size);
        let handles: Vec<_> = hits.iter().map(|hit| hit.handle).collect();
        let located_objects = locate_objects(tab.map(), &handles).zip(hits);
        located_objects.map(|(located, hit)| LocatedObject { placement: hit.placement, ..located }).collect()
    }

    /// Returns its position in the object space of the current layer, snapped to the grid or else to a pixel.
    pub fn to_object_point(self, tab: TabRef) -> DVec2 {
        let projection = tab.map().projection();
        let point = projection.to_object(self.position - tab.layer_offset());
        if self.snaps { projection.snap(point) } else { point.round() + 0.0 }
    }

    /// As [`Self::to_object_point`], on the plane.
    pub fn to_snapped_position(self, tab: TabRef) -> DVec2 {
        tab.map().projection().to_plane(self.to_object_point(tab)) + tab.layer_offset()
    }
}
