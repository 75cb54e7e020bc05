//! Collision shapes as polygons that Godot can decompose.

use crate::geometry::{DAffine2, DVec2, IVec2, Rect, without_noise};
use crate::map::{Map, Orientation, Shape, TileRef};
use crate::project::{TileFlags, TileRules};

/// The thickness in pixels of the polygons that replace a line.
const LINE_THICKNESS: f64 = 1.0;
/// Points closer than this many pixels are merged, because they may coincide in single precision.
const MIN_EDGE_LENGTH: f64 = 0.01;

/// What a layer's class, name and properties say about its tiles or objects.
pub type LayerFlags = TileFlags<Option<bool>>;

/// The geometry of a collision shape.
pub enum Outline {
    /// A simple polygon.
    Polygon(Vec<DVec2>),
    /// A line, or the edges of a polygon that intersects itself or has no area.
    Segments(Vec<[DVec2; 2]>),
}

impl Outline {
    /// Classifies the `points` of an object of `shape`.
    pub fn new(mut points: Vec<DVec2>, shape: &Shape) -> Self {
        let is_closed = !matches!(shape, Shape::Polyline(_));
        points.retain(|point| point.is_finite());
        points.dedup_by(|a, b| a.distance(*b) < MIN_EDGE_LENGTH);
        if is_closed && points.len() > 1 && points[0].distance(points[points.len() - 1]) < MIN_EDGE_LENGTH {
            points.pop();
        }
        if is_closed && points.len() > 2 {
            let corners = remove_straight_corners(&points);
            if corners.len() > 2 && !has_intersection(&corners) {
                return Self::Polygon(corners);
            }
            points.push(points[0]);
        }
        Self::Segments(points.array_windows().copied().collect())
    }

    /// Returns it as polygons. As in the game, the thickness of a line is below it.
    pub fn into_polygons(self) -> Vec<Vec<DVec2>> {
        let thicken = |[start, end]: [DVec2; 2]| {
            let normal = (end - start).normalize().perp();
            let offset = normal * LINE_THICKNESS.copysign(if normal.y == 0.0 { normal.x } else { normal.y });
            vec![start, end, end + offset, start + offset]
        };
        match self {
            Self::Polygon(points) => vec![points],
            Self::Segments(segments) => segments.into_iter().map(thicken).collect(),
        }
    }
}

fn remove_straight_corners(points: &[DVec2]) -> Vec<DVec2> {
    let is_corner = |index: &usize| {
        let [previous, point, next] = [points.len() - 1, 0, 1].map(|step| points[(index + step) % points.len()]);
        (point - previous).normalize().perp_dot((next - point).normalize()).abs() > 1e-6
    };
    (0..points.len()).filter(is_corner).map(|index| points[index]).collect()
}

/// Whether two edges of the polygon that are not adjacent have a point in common.
fn has_intersection(points: &[DVec2]) -> bool {
    let count = points.len();
    let get_edge = |index: usize| [points[index], points[(index + 1) % count]];
    let straddles = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) <= 0.0;
    let mut edges: Vec<_> = (0..count).map(|index| (Rect::around(get_edge(index)), index)).collect();
    edges.sort_by(|a, b| a.0.min.x.total_cmp(&b.0.min.x));
    edges.iter().enumerate().any(|(rank, &(bounds, index))| {
        let mut candidates = edges[rank + 1..].iter().take_while(|(other, _)| other.min.x <= bounds.max.x);
        candidates.any(|&(other_bounds, other_index)| {
            let (edge, other_edge) = (get_edge(index), get_edge(other_index));
            ![1, count - 1].contains(&index.abs_diff(other_index))
                && other_bounds.min.y <= bounds.max.y
                && bounds.min.y <= other_bounds.max.y
                && straddles(edge, other_edge)
                && straddles(other_edge, edge)
        })
    })
}

/// A polygon that blocks movement.
#[derive(Clone, PartialEq)]
pub struct CollisionPolygon {
    pub points: Vec<DVec2>,
    pub is_one_way: bool,
}

/// Returns the blocking polygons of the shapes of `tile` on a layer with `layer_flags`, or `None` if it has no shapes.
/// `target_from_tile` maps the pixels of the tile's image to the space of the result.
pub fn list_tile_polygons(
    tile: TileRef,
    target_from_tile: DAffine2,
    rules: &TileRules,
    layer_flags: LayerFlags,
) -> Option<Vec<CollisionPolygon>> {
    let shapes = tile.tile()?.collision.as_ref()?.objects();
    let mut shapes = shapes.iter().filter(|shape| shape.shape != Shape::Point).peekable();
    shapes.peek()?;
    // The shapes are in a map of one cell of the tileset's grid, whose bottom is that of the image.
    let mut shape_map = Map::new(IVec2::ONE, IVec2::ONE);
    let mut offset = DVec2::ZERO;
    if let Some(grid) = tile.tileset.grid.as_ref().filter(|grid| grid.orientation == Orientation::Isometric) {
        (shape_map.orientation, shape_map.tile_size) = (grid.orientation, grid.size);
        offset.y = f64::from(tile.tileset.declared_size(tile.id).y) - f64::from(grid.size.y);
    }
    let tile_flags = TileFlags::of_tile(rules, Some(tile)).on_layer(layer_flags);
    let mut polygons = Vec::new();
    for shape in shapes.filter(|_| tile_flags.is_terrain()) {
        let shape_flags = TileFlags::of_object(rules, &shape_map, shape);
        let flags = if shape_flags.settled().is_terrain() { shape_flags.on_layer(layer_flags) } else { tile_flags };
        if flags.blocks() {
            let points = shape_map.place(&shape_map.projection(), shape).outline(&shape.shape).into_iter();
            let points = points.map(|point| target_from_tile.transform_point2(point + offset).map(without_noise));
            let parts = Outline::new(points.collect(), &shape.shape).into_polygons();
            polygons.extend(parts.into_iter().map(|points| CollisionPolygon { points, is_one_way: flags.one_way }));
        }
    }
    Some(polygons)
}
