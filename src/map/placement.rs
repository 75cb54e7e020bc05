//! Where an object lies on the plane: for drawing, picking and resizing alike.
//!
//! Compiled levels depend on these results, so all trigonometry goes through `glam`, which is built with `libm`.

use std::f64::consts::TAU;

use glam::DMat2;

use super::{FillMode, Gid, Map, Object, Orientation, Projection, RenderSize, Shape, TileRef};
use crate::geometry::{DAffine2, DVec2, IVec2, Rect, dvec2};

/// Straight pieces in the outline of an ellipse or capsule.
const ROUND_SEGMENTS: u32 = 48;

/// An object's own space, whose origin is its position, and how that lies on the plane.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// Includes its position and rotation.
    pub plane_from_local: DAffine2,
    /// The object's box in its own space.
    pub frame: Rect,
}

impl Map {
    /// Places an object of this map, leaving out its layer's offset.
    pub fn place(&self, projection: &Projection, object: &Object) -> Placement {
        let mut plane_from_local = DAffine2::from_translation(projection.to_plane(object.position));
        if object.rotation != 0.0 {
            plane_from_local *= DAffine2::from_angle(object.rotation.to_radians());
        }
        let tile = self.tile_of(object);
        // Pictures and text stand upright on an isometric map; shapes lie on its ground.
        let upright = tile.is_some() || matches!(object.shape, Shape::Text(_));
        if !upright {
            plane_from_local.matrix2 *= projection.plane_from_object.matrix2;
        }
        let frame = match (tile, &object.shape) {
            (Some(tile), _) => {
                let size = tile.resolve_object_size(object.size);
                let default_anchor = dvec2(if self.orientation == Orientation::Isometric { 0.5 } else { 0.0 }, 1.0);
                Rect::new(-size * tile.tileset.alignment.anchor().unwrap_or(default_anchor), size)
            }
            (None, Shape::Point) => Rect::default(),
            (None, Shape::Polygon(points) | Shape::Polyline(points)) => Rect::around(points.iter().copied()),
            (None, _) => Rect::around([DVec2::ZERO, object.size]),
        };
        Placement { plane_from_local, frame }
    }
}

impl TileRef<'_> {
    /// The `size` of an object that shows this tile, with the tile's own width or height in place of zero.
    #[inline]
    pub fn resolve_object_size(self, size: DVec2) -> DVec2 {
        let is_unset = size.cmpeq(DVec2::ZERO);
        if is_unset.any() {
            DVec2::select(is_unset, self.tileset.declared_size(self.id).as_dvec2(), size)
        } else {
            size
        }
    }

    /// Places the unit square of a tile whose picture has `size`, in the cell whose bottom left corner is `origin`.
    #[inline]
    pub fn in_cell(self, size: DVec2, origin: DVec2, projection: &Projection) -> DAffine2 {
        let drawn = if self.tileset.render_size == RenderSize::Grid { projection.tile_size } else { size };
        self.in_frame(size, Rect::new(origin - dvec2(0.0, drawn.y), drawn), projection)
    }

    /// Places the unit square of a tile whose picture has `size` in `frame`, with its offset, flips and turns.
    #[inline]
    pub fn in_frame(self, size: DVec2, frame: Rect, projection: &Projection) -> DAffine2 {
        let (tileset, gid) = (self.tileset, self.gid);
        if gid.flags() == 0 && tileset.offset == IVec2::ZERO && frame.size() == size {
            return frame.unit_transform();
        }
        let mut scale = frame.size() / size;
        if tileset.fill_mode == FillMode::Fit {
            scale = DVec2::splat(scale.min_element());
        }
        let mut center = frame.center() + tileset.offset.as_dvec2() * scale;
        let mut axes = DMat2::from_diagonal(size * scale);
        let side = |flag| if gid.has(flag) { -1.0 } else { 1.0 };
        let flip = DMat2::from_diagonal(dvec2(side(Gid::FLIP_X), side(Gid::FLIP_Y)));
        if projection.orientation == Orientation::Hexagonal {
            let sixths = u8::from(gid.has(Gid::DIAGONAL)) + 2 * u8::from(gid.has(Gid::TURN_120));
            axes = DMat2::from_angle(f64::from(sixths) * TAU / 6.0) * flip * axes;
        } else if gid.has(Gid::DIAGONAL) {
            // Swapping the axes of a tile that is not square keeps its bottom left corner.
            center += (frame.size().y - frame.size().x) / 2.0;
            axes = flip * DMat2::from_cols(DVec2::Y, DVec2::X) * axes;
        } else {
            axes = flip * axes;
        }
        DAffine2::from_mat2_translation(axes, center - axes * DVec2::splat(0.5))
    }
}

impl Placement {
    /// The corners of the object's box on the plane, clockwise from its top left.
    pub fn corners(&self) -> [DVec2; 4] {
        self.frame.corners().map(|corner| self.plane_from_local.transform_point2(corner))
    }

    /// The object's bounds on the plane.
    pub fn bounds(&self) -> Rect {
        Rect::around(self.corners())
    }

    /// The outline of `shape` on the plane. It is closed for all but polylines.
    pub fn outline(&self, shape: &Shape) -> Vec<DVec2> {
        let half = self.frame.size() / 2.0;
        let rounded = |radius: DVec2| {
            let quarter = ROUND_SEGMENTS / 4;
            let corners = [dvec2(1.0, 1.0), dvec2(-1.0, 1.0), dvec2(-1.0, -1.0), dvec2(1.0, -1.0)];
            let arcs = (0..).zip(corners).flat_map(|(turn, corner)| {
                (0..=quarter).map(move |step| {
                    let angle = TAU * f64::from(turn * quarter + step) / f64::from(ROUND_SEGMENTS);
                    self.frame.center() + corner * (half - radius) + DVec2::from_angle(angle) * radius
                })
            });
            let mut points: Vec<_> = arcs.collect();
            points.dedup_by(|a, b| a.abs_diff_eq(*b, 1e-9));
            points
        };
        let mut points = match shape {
            Shape::Polygon(points) | Shape::Polyline(points) => points.clone(),
            Shape::Ellipse => rounded(half),
            Shape::Capsule => rounded(DVec2::splat(half.min_element())),
            Shape::Rectangle | Shape::Point | Shape::Text(_) => self.frame.corners().to_vec(),
        };
        points.iter_mut().for_each(|point| *point = self.plane_from_local.transform_point2(*point));
        points
    }

    /// Whether `point` on the plane is inside `shape` or within `reach` of its outline.
    pub fn is_hit(&self, shape: &Shape, point: DVec2, reach: f64) -> bool {
        if !self.bounds().grown(reach).contains(point) {
            return false;
        }
        let outline = self.outline(shape);
        let closed = !matches!(shape, Shape::Polyline(_));
        let ends = outline.iter().cycle().skip(1).take(outline.len().saturating_sub(usize::from(!closed)));
        let mut inside = false;
        for (&a, &b) in outline.iter().zip(ends) {
            if distance_to_segment(point, a, b) <= reach {
                return true;
            }
            if (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x) {
                inside = !inside;
            }
        }
        closed && inside
    }
}

/// The distance from `point` to the nearest point between `a` and `b`.
pub fn distance_to_segment(point: DVec2, a: DVec2, b: DVec2) -> f64 {
    let along = (point - a).dot(b - a) / (b - a).length_squared().max(f64::MIN_POSITIVE);
    point.distance(a.lerp(b, along.clamp(0.0, 1.0)))
}
