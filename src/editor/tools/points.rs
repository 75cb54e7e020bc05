//! Editing the points of a polygon or polyline.

use super::{Pointer, Scope, Tool, ToolOverlay, ToolType};
use crate::editor::commands::objects::edit_selected_objects;
use crate::editor::document::EditKind;
use crate::editor::edit::hit_test::HIT_RADIUS;
use crate::editor::edit::objects::LocatedObject;
use crate::editor::edit::transform::round_point;
use crate::editor::ids::ToolId;
use crate::editor::tab::{TabMut, TabRef};
use crate::geometry::DVec2;
use crate::map::{Shape, distance_to_segment};

pub const TOOL: ToolType = ToolType {
    id: ToolId::EditPoints,
    name: "Edit points",
    key: "O",
    icon: "spline",
    scope: Scope::Objects,
    palette_tab: None,
    hint: "Click a polygon or line, then drag its points. Drag a side to add a point; Delete removes the chosen ones.",
    create: || Box::new(PointsTool::default()),
};

#[derive(Default)]
struct PointsTool {
    dragged_index: Option<usize>,
}

/// Returns the points of the selected polygon or polyline on the plane, and whether it is closed.
fn get_outline(tab: TabRef) -> (Vec<DVec2>, bool) {
    match tab.single_selected_object() {
        Some(LocatedObject { object, placement, .. }) if object.shape.points().is_some() => {
            (placement.outline(&object.shape), matches!(object.shape, Shape::Polygon(_)))
        }
        _ => (Vec::new(), false),
    }
}

/// Returns the snapped pointer position relative to the selected object.
fn to_local_point(tab: TabRef, pointer: Pointer) -> DVec2 {
    let position = pointer.to_snapped_position(tab);
    let Some(located) = tab.single_selected_object() else { return position };
    round_point(located.placement.plane_from_local.inverse().transform_point2(position))
}

/// Inserts a point if the pointer is on a side of the selected object, and returns its index.
fn insert_point(tab: &mut TabMut, pointer: Pointer) -> Option<usize> {
    let (points, is_closed) = get_outline(tab.as_ref());
    let side_count = points.len().saturating_sub(usize::from(!is_closed));
    let is_on_side = |&side: &usize| {
        distance_to_segment(pointer.position, points[side], points[(side + 1) % points.len()])
            <= HIT_RADIUS * pointer.point_size
    };
    let index = (0..side_count).find(is_on_side)? + 1;
    let point = to_local_point(tab.as_ref(), Pointer { snaps: false, ..pointer });
    edit_selected_objects(tab, EditKind::EditPoints, |object| {
        if let Some(points) = object.shape.points_mut() {
            points.insert(index, point);
        }
    });
    tab.view.selection.points.clear();
    Some(index)
}

impl Tool for PointsTool {
    fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer) {
        let (points, _) = get_outline(tab.as_ref());
        self.dragged_index =
            points.iter().position(|point| pointer.is_near(*point)).or_else(|| insert_point(tab, pointer));
        match self.dragged_index {
            Some(index) if tab.view.selection.points.contains(&index) => {}
            Some(index) if pointer.shift => tab.view.selection.points.push(index),
            Some(index) => tab.view.selection.points = vec![index],
            None => {
                let hits = pointer.find_objects(tab.as_ref());
                let handle = hits.iter().find(|hit| hit.object.shape.points().is_some()).map(|hit| hit.handle);
                tab.view.layer = handle.map(|handle| handle.layer).or(tab.view.layer);
                tab.view.selection.set_objects(Vec::from_iter(handle));
            }
        }
    }

    fn handle_drag(&mut self, tab: &mut TabMut, pointer: Pointer) {
        let Some(dragged_index) = self.dragged_index else { return };
        let target = to_local_point(tab.as_ref(), pointer);
        let selected_indices = tab.view.selection.points.clone();
        edit_selected_objects(tab, EditKind::EditPoints, |object| {
            let Some(points) = object.shape.points_mut().filter(|points| dragged_index < points.len()) else { return };
            let offset = target - points[dragged_index];
            for &index in &selected_indices {
                if let Some(point) = points.get_mut(index) {
                    *point = round_point(*point + offset);
                }
            }
        });
    }

    fn get_overlays(&self, tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay> {
        let create_handle = |(index, position)| {
            let is_hovered = pointer.is_some_and(|pointer| pointer.is_near(position));
            ToolOverlay::Handle { position, is_highlighted: is_hovered || tab.view.selection.points.contains(&index) }
        };
        get_outline(tab).0.into_iter().enumerate().map(create_handle).collect()
    }
}
