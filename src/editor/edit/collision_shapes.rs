//! The collision shapes of a tile, in the tile's pixels.

use super::transform::round_point;
use crate::geometry::{DAffine2, DVec2, Rect};
use crate::map::{Content, DrawOrder, Layer, Object, ObjectLayer, Placement, Shape, Tileset};

/// Returns the shapes of a tile.
pub fn get_collision_shapes(tileset: &Tileset, tile_id: u32) -> Vec<Object> {
    let layer = tileset.tiles.get(tile_id).and_then(|tile| tile.collision.as_deref());
    layer.iter().flat_map(|layer| layer.objects().iter()).map(|shape| Object::clone(shape)).collect()
}

/// Replaces the shapes of a tile, and assigns ids to those that have none.
pub fn set_collision_shapes(tileset: &mut Tileset, tile_id: u32, mut shapes: Vec<Object>) {
    let mut last_id = shapes.iter().map(|shape| shape.id).max().unwrap_or(0);
    for shape in shapes.iter_mut().filter(|shape| shape.id == 0) {
        last_id = last_id.saturating_add(1);
        shape.id = last_id;
    }
    tileset.tiles.edit(tile_id, |tile| {
        if shapes.is_empty() {
            tile.collision = None;
            return;
        }
        let content = Content::Objects(ObjectLayer { draw_order: DrawOrder::Index, ..ObjectLayer::default() });
        let layer = tile.collision.get_or_insert_with(|| Layer::new("", content).into());
        if let Some(objects) = layer.objects_mut() {
            *objects = shapes.into_iter().collect();
        }
    });
}

/// Returns the outline of `shape`.
pub fn get_shape_outline(shape: &Object) -> Vec<DVec2> {
    let frame =
        shape.shape.points().map_or(Rect::new(DVec2::ZERO, shape.size), |points| Rect::around(points.iter().copied()));
    let plane_from_local = DAffine2::from_angle_translation(shape.rotation.to_radians(), shape.position);
    Placement { plane_from_local, frame }.outline(&shape.shape)
}

/// Creates a rectangle object.
pub fn create_rectangle(area: Rect) -> Object {
    Object { position: area.min, size: area.size(), ..Object::default() }
}

/// Creates a polygon or polyline object, by `create_shape`, whose position is the first of `points`.
pub fn create_path_object(points: &[DVec2], create_shape: fn(Vec<DVec2>) -> Shape) -> Object {
    let position = round_point(points.first().copied().unwrap_or_default());
    let shape = create_shape(points.iter().map(|point| round_point(point - position)).collect());
    Object { position, shape, ..Object::default() }
}

/// Moves a corner of `shape` to `target`. A rectangle is resized so that `opposite_corner` stays fixed.
pub fn move_shape_corner(shape: &mut Object, corner_index: usize, target: DVec2, opposite_corner: DVec2) {
    let Some(points) = shape.shape.points_mut() else {
        let area = Rect::around([opposite_corner, target]);
        shape.position = area.min;
        shape.size = area.size();
        return;
    };
    if let Some(point) = points.get_mut(corner_index) {
        *point = target - shape.position;
    }
}
