//! Drawing polygons and polylines, one click per point.

use super::{Pointer, Scope, Tool, ToolOverlay, ToolType};
use crate::editor::commands::layers::require_object_layer;
use crate::editor::commands::objects::add_objects_to_current_layer;
use crate::editor::document::EditKind;
use crate::editor::edit::collision_shapes::create_path_object;
use crate::editor::edit::hit_test::find_objects_touching;
use crate::editor::edit::objects::{LocatedObject, locate_objects};
use crate::editor::ids::ToolId;
use crate::editor::tab::{TabMut, TabRef};
use crate::engine::FieldType;
use crate::geometry::{DVec2, Rect};
use crate::map::{ElementKey, Name, Object, PropertyValue, Shape};

pub const TOOL: ToolType = ToolType {
    id: ToolId::Polygon,
    name: "Polygon",
    key: "P",
    icon: "waypoints",
    scope: Scope::Objects,
    palette_tab: None,
    hint: "Click each point. Click the first to close a polygon; Enter or right-click ends a line. One that starts on a platform is its path.",
    create: || Box::new(PolygonTool::default()),
};

/// What a click does to an unfinished path.
#[derive(PartialEq)]
pub(super) enum PathClick {
    AddPoint,
    /// It is on the first of at least three points.
    Close,
    /// It is on the last point.
    Finish,
}

/// Classifies a click on a path of `points`. `is_clicked` tells whether the click is on a point.
pub(super) fn classify_path_click(points: &[DVec2], is_clicked: impl Fn(DVec2) -> bool) -> PathClick {
    match points {
        [first, _, _, ..] if is_clicked(*first) => PathClick::Close,
        [.., last] if is_clicked(*last) => PathClick::Finish,
        _ => PathClick::AddPoint,
    }
}

#[derive(Default)]
struct PolygonTool {
    /// The points so far, on the plane.
    points: Vec<DVec2>,
    follower: Option<PathFollower>,
}

/// The entity on which the path began, and which will move along it.
struct PathFollower {
    key: ElementKey,
    title: String,
    /// The property that links it to its path.
    property: Name,
    bounds: Rect,
}

/// Returns the entity at or beside the pointer, if one of its traits has a link named `path`.
fn find_follower(tab: TabRef, pointer: Pointer) -> Option<PathFollower> {
    let has_path_field = |trait_name: &&Name| {
        let (_, fields) = tab.project().registry.describe(trait_name, false).unwrap_or_default();
        fields.iter().any(|(name, field)| *name == "path" && field.field_type == FieldType::Link)
    };
    let to_follower = |located: LocatedObject| {
        let kind = tab.get_kind(&located).filter(|kind| !kind.is_zone)?;
        let property = kind.property_for(kind.kind.traits.keys().find(has_path_field)?, "path")?;
        let title = located.get_title(tab.map(), tab.project());
        Some(PathFollower { key: located.handle.object, title, property, bounds: located.placement.bounds() })
    };
    let search_area =
        Rect::new(pointer.position, DVec2::ZERO).grown(tab.map().projection().tile_size.min_element() * 0.6);
    let nearby_handles = find_objects_touching(tab.map(), search_area);
    pointer.find_objects(tab).into_iter().chain(locate_objects(tab.map(), &nearby_handles)).find_map(to_follower)
}

impl PolygonTool {
    /// Returns where a click would add a point. The path of a follower keeps to whole cells from its centre.
    fn get_next_point(&self, tab: TabRef, pointer: Pointer) -> DVec2 {
        let snap = |position| Pointer { position, ..pointer }.to_snapped_position(tab);
        if let Some(PathFollower { bounds, .. }) = &self.follower {
            let grid_offset = bounds.center() - snap(bounds.center());
            return snap(pointer.position - grid_offset) + grid_offset;
        }
        if self.points.is_empty()
            && let Some(follower) = find_follower(tab, pointer)
        {
            return follower.bounds.center();
        }
        snap(pointer.position)
    }

    fn add_object(&mut self, tab: &mut TabMut, create_shape: fn(Vec<DVec2>) -> Shape) {
        let Self { points, follower } = std::mem::take(self);
        if points.len() < 2 || !require_object_layer(tab, EditKind::AddObject, "") {
            return;
        }
        let to_object_space = |point: &DVec2| tab.map().projection().to_object(point - tab.as_ref().layer_offset());
        let path = create_path_object(&Vec::from_iter(points.iter().map(to_object_space)), create_shape);
        add_objects_to_current_layer(tab, EditKind::AddObject, vec![path]);
        let path_id = tab.as_ref().single_selected_object().map(|path| path.object.id);
        if let Some((follower, path_id)) = follower.zip(path_id) {
            let link = |object: &mut Object| object.properties.set(&follower.property, PropertyValue::Object(path_id));
            tab.edit_map(EditKind::AddObject, |map| map.edit_objects(|object| *object.key == follower.key, link));
            tab.notifications.show_info(format!("This is now the path of {}.", follower.title));
        }
    }
}

impl Tool for PolygonTool {
    fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer) {
        let next_point = self.get_next_point(tab.as_ref(), pointer);
        if self.points.is_empty() {
            self.follower = find_follower(tab.as_ref(), pointer);
        }
        match classify_path_click(&self.points, |point| pointer.is_near(point) || point == next_point) {
            PathClick::AddPoint => self.points.push(next_point),
            PathClick::Close => self.add_object(tab, Shape::Polygon),
            PathClick::Finish if self.points.len() > 1 => self.finish(tab),
            PathClick::Finish => {}
        }
    }

    fn is_busy(&self) -> bool {
        !self.points.is_empty()
    }

    fn finish(&mut self, tab: &mut TabMut) {
        self.add_object(tab, Shape::Polyline);
    }

    fn get_overlays(&self, tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay> {
        let mut points = self.points.clone();
        points.extend(pointer.map(|pointer| self.get_next_point(tab, pointer)));
        let mut overlays = vec![ToolOverlay::Line { points: points.clone(), is_closed: false }];
        if let Some((follower, last_point)) = self.follower.as_ref().zip(points.last()) {
            let end_bounds = follower.bounds.translated(last_point - follower.bounds.center());
            overlays.push(ToolOverlay::Line { points: end_bounds.corners().into(), is_closed: true });
        }
        overlays.extend(points.into_iter().map(|position| ToolOverlay::Handle { position, is_highlighted: false }));
        overlays
    }
}
