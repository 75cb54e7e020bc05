//! The tool of the tileset editor that draws and reshapes a tile's collision shapes, in the tile's pixels.

use super::polygon::{PathClick, classify_path_click};
use crate::editor::edit::collision_shapes::{
    create_path_object, create_rectangle, get_shape_outline, move_shape_corner,
};
use crate::geometry::{DVec2, Rect};
use crate::map::{Object, Shape};

/// What the held button is doing.
#[derive(Clone, Copy)]
enum Drag {
    /// It went down at this point, on no corner.
    New(DVec2),
    Corner {
        shape_index: usize,
        corner_index: usize,
        opposite_corner: DVec2,
        start: DVec2,
        has_moved: bool,
    },
}

#[derive(Default)]
pub struct CollisionShapeTool {
    draws_polygon: bool,
    /// The points of the unfinished polygon.
    points: Vec<DVec2>,
    drag: Option<Drag>,
}

/// Returns the shapes that the editor offers for a tile of `size`: a box, a rising slope and a falling slope.
pub fn create_preset_shapes(size: DVec2) -> [Object; 3] {
    let area = Rect::new(DVec2::ZERO, size);
    let [top_left, top_right, bottom_right, bottom_left] = area.corners();
    [
        create_rectangle(area),
        create_path_object(&[bottom_left, top_right, bottom_right], Shape::Polygon),
        create_path_object(&[top_left, bottom_right, bottom_left], Shape::Polygon),
    ]
}

impl CollisionShapeTool {
    /// Whether clicks draw a polygon. Otherwise a drag draws a box.
    pub fn draws_polygon(&self) -> bool {
        self.draws_polygon
    }

    /// Chooses between polygons and boxes, and discards an unfinished shape if that changes.
    pub fn set_draws_polygon(&mut self, draws_polygon: bool) {
        if self.draws_polygon != draws_polygon {
            *self = Self { draws_polygon, ..Self::default() };
        }
    }

    /// Begins a drag at `point`: of a corner within `hit_radius`, or else of a new shape.
    pub fn handle_press(&mut self, shapes: &[Object], point: DVec2, hit_radius: f64) {
        self.drag = Some(Drag::New(point));
        if !self.points.is_empty() {
            return;
        }
        for (shape_index, shape) in shapes.iter().enumerate() {
            let has_movable_corners = shape.rotation == 0.0 && !matches!(shape.shape, Shape::Ellipse | Shape::Capsule);
            let corners = get_shape_outline(shape);
            if has_movable_corners
                && let Some(corner_index) = corners.iter().position(|corner| corner.distance(point) <= hit_radius)
            {
                let opposite_corner = corners[(corner_index + 2) % corners.len()];
                self.drag =
                    Some(Drag::Corner { shape_index, corner_index, opposite_corner, start: point, has_moved: false });
                return;
            }
        }
    }

    /// Moves the held corner, if any, to `point`.
    pub fn handle_drag(&mut self, shapes: &mut [Object], point: DVec2) {
        if let Some(Drag::Corner { shape_index, corner_index, opposite_corner, start, has_moved }) = &mut self.drag
            && (*has_moved || point != *start)
            && let Some(shape) = shapes.get_mut(*shape_index)
        {
            *has_moved = true;
            move_shape_corner(shape, *corner_index, point, *opposite_corner);
        }
    }

    /// Ends the drag at `point`, which may add a shape or a point of the polygon.
    pub fn handle_release(&mut self, shapes: &mut Vec<Object>, point: DVec2, hit_radius: f64) {
        if !self.draws_polygon {
            shapes.extend(self.get_preview(point));
        } else if matches!(self.drag, Some(Drag::New(_) | Drag::Corner { has_moved: false, .. })) {
            match classify_path_click(&self.points, |other| other.distance(point) <= hit_radius) {
                PathClick::Close => shapes.push(create_path_object(&std::mem::take(&mut self.points), Shape::Polygon)),
                PathClick::Finish if self.points.last() == Some(&point) => {}
                PathClick::AddPoint | PathClick::Finish => self.points.push(point),
            }
        }
        self.drag = None;
    }

    /// Returns the unfinished shape, with the pointer at `point`.
    pub fn get_preview(&self, point: DVec2) -> Option<Object> {
        match self.drag {
            _ if !self.points.is_empty() => {
                Some(create_path_object(&[&self.points[..], &[point]].concat(), Shape::Polygon))
            }
            Some(Drag::New(start)) if !self.draws_polygon => Some(create_rectangle(Rect::around([start, point])))
                .filter(|rectangle| rectangle.size.min_element() > 0.0),
            _ => None,
        }
    }
}
