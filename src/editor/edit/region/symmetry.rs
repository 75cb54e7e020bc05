//! Flipping and rotating regions.

use serde::{Deserialize, Serialize};

use crate::editor::edit::objects::{find_objects, get_object_bounds};
use crate::editor::edit::prefab_marker::unlink_instances;
use crate::editor::edit::stamp::{Stamp, TileTransform};
use crate::editor::edit::transform::{apply_tile_transform, move_objects, rotate_objects};
use crate::geometry::{IRect, IVec2};
use crate::map::{Map, Orientation, crop_content};

/// Any sequence of flips and rotations, reduced to an optional horizontal flip followed by clockwise rotations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Symmetry {
    is_flipped: bool,
    turn_count: u8,
}

impl Symmetry {
    /// Returns this symmetry followed by `transform`, on a map of `orientation`.
    pub fn append_transform(self, transform: TileTransform, orientation: Orientation) -> Self {
        let full_turn = if orientation == Orientation::Hexagonal { 6 } else { 4 };
        let turns = i32::from(self.turn_count);
        let (is_flipped, turns) = match transform {
            TileTransform::FlipX => (!self.is_flipped, -turns),
            TileTransform::FlipY => (!self.is_flipped, full_turn / 2 - turns),
            TileTransform::RotateClockwise => (self.is_flipped, turns + 1),
            TileTransform::RotateAnticlockwise => (self.is_flipped, turns - 1),
        };
        Self { is_flipped, turn_count: turns.rem_euclid(full_turn) as u8 }
    }

    pub fn apply_to_region(self, region: &Map) -> Map {
        let mut region = region.clone();
        let half_turn = if region.orientation == Orientation::Hexagonal { 3 } else { 2 };
        // A vertical flip keeps objects upright, which a horizontal flip and a half turn would not.
        if self == (Self { is_flipped: true, turn_count: half_turn }) {
            transform_region(&mut region, TileTransform::FlipY);
            return region;
        }
        if self.is_flipped {
            transform_region(&mut region, TileTransform::FlipX);
        }
        for _ in 0..self.turn_count % (2 * half_turn) {
            transform_region(&mut region, TileTransform::RotateClockwise);
        }
        region
    }
}

/// Applies `transform` to the objects of `region`, about the centre of `pivot_cell`.
fn transform_objects(region: &mut Map, transform: TileTransform, pivot_cell: IVec2) {
    // Cells are transformed along the axes of object space, so the plane is made equal to that for the moment.
    let geometry = (region.orientation, region.tile_size);
    if !region.projection().is_staggered() {
        region.tile_size = region.projection().object_cell.as_ivec2();
        region.orientation = Orientation::Orthogonal;
    }
    let pivot = region.projection().cell_center(pivot_cell);
    let handles = find_objects(region, |_| true);
    let step_degrees = if region.orientation == Orientation::Hexagonal { 60.0 } else { 90.0 };
    match transform {
        TileTransform::RotateClockwise => rotate_objects(region, &handles, pivot, step_degrees),
        TileTransform::RotateAnticlockwise => rotate_objects(region, &handles, pivot, -step_degrees),
        TileTransform::FlipX | TileTransform::FlipY => {
            let offset = get_object_bounds(region, &handles).unwrap_or_default().center() - pivot;
            apply_tile_transform(region, &handles, transform);
            move_objects(region, &handles, transform.apply_to_vector(offset, step_degrees) - offset);
        }
    }
    (region.orientation, region.tile_size) = geometry;
}

/// Flips or rotates `region` as a whole. Prefab instances in it become plain tiles and objects.
fn transform_region(region: &mut Map, transform: TileTransform) {
    unlink_instances(region, |_| true);
    let projection = region.projection();
    let outline = Stamp { area: IRect::new(IVec2::ZERO, region.size), ..Stamp::default() };
    transform_objects(region, transform, if projection.is_staggered() { outline.get_anchor() } else { IVec2::ZERO });
    let mut new_area = outline.transform(&projection, transform).area;
    region.visit_layers_mut(|layer| {
        if let Some(grid) = layer.grid_mut() {
            let stamp = Stamp { grid: std::mem::take(grid), ..outline.clone() }.transform(&projection, transform);
            new_area = new_area.union(stamp.area);
            *grid = stamp.grid;
        }
    });
    crop_content(region, new_area);
}
