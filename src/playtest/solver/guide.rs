//! Turns a distance field into an estimate and a steering direction for the player.

use std::sync::Arc;

use super::distance_field::{DISCONNECTED, DistanceField};
use super::level_model::LevelModel;
use super::navigation_grid::{LADDER, NavigationGrid, WALL};
use crate::engine::{CELL, Entity, cell_at};
use crate::geometry::{DVec2, IVec2, Rect, dvec2, ivec2};

/// The neighbours of a cell, in the order of preference among equal distances.
const NEIGHBOR_OFFSETS: [IVec2; 8] =
    [ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1), ivec2(1, 1), ivec2(-1, 1), ivec2(1, -1), ivec2(-1, -1)];
/// The deceleration in px/s² that steering assumes when it aims at a point.
const BRAKING: f64 = 400.0;

fn get_sign(value: f64, tolerance: f64) -> i32 {
    i32::from(value > tolerance) - i32::from(value < -tolerance)
}

/// Returns the direction to hold, -1, 0 or 1, so that a player at `speed` px/s stops after `offset` px.
pub fn steer_horizontally(offset: f64, speed: f64) -> i32 {
    get_sign(offset - speed * speed.abs() / (2.0 * BRAKING), 0.75)
}

/// The part of the player's state that distance fields depend on.
#[derive(Clone, Copy)]
pub struct Placement {
    /// A point inside the lowest cell of the player's box.
    pub point: DVec2,
    half_width: f32,
    /// The cells that the current jump can still rise.
    rise_left: u8,
}

impl Placement {
    /// `take_off` is the height of the feet when they last left the ground, and `rise` that of a whole jump in cells.
    pub fn new(player: &Entity, take_off: f64, rise: u8) -> Self {
        let rise_left = if player.on_ground {
            u8::MAX
        } else if player.velocity.y < 0.0 {
            (rise + 1).saturating_sub(((take_off - player.feet().y) / CELL) as u8).max(2)
        } else {
            u8::from(player.velocity.y < 150.0)
        };
        let point = player.feet() - DVec2::Y * (player.size.y / 2.0).min(CELL / 2.0);
        Self { point, half_width: (player.size.x * 0.49) as f32, rise_left }
    }
}

/// The way to the nearest of some areas.
pub struct Guide {
    grid: Arc<NavigationGrid>,
    field: Arc<DistanceField>,
    pub areas: Vec<Rect>,
}

impl Guide {
    pub fn new(model: &LevelModel, grid: Arc<NavigationGrid>, areas: Vec<Rect>) -> Self {
        Self { field: model.get_distance_field(&grid, &areas), grid, areas }
    }

    /// Returns the estimated remaining distance, in cells.
    pub fn estimate_distance(&self, placement: Placement) -> f64 {
        // A player on the very edge of a ledge has its centre over the drop, so both sides of the box count.
        let [left, right] = [-placement.half_width, placement.half_width].map(|offset| {
            let cell = self.grid.get_index(cell_at(placement.point + DVec2::X * f64::from(offset)));
            self.field.get_distance(&self.grid, cell, placement.rise_left.into())
                + (self.grid.get_center(cell).x - placement.point.x).abs() / CELL / 2.0
        });
        left.min(right)
    }

    /// Returns the offset of the neighbour of `cell` that is closest to the target, if it is closer than `cell`.
    fn find_descent(&self, cell: usize, rise_left: u8, neighbor_count: usize) -> Option<IVec2> {
        let grid = &*self.grid;
        let get_neighbor =
            |offset: IVec2| cell.wrapping_add_signed(offset.y as isize * grid.width as isize + offset.x as isize);
        let is_open = |offset: IVec2| grid.flags[get_neighbor(offset)] & WALL == 0;
        let mut closest_neighbor = (self.field.get_distance(grid, cell, rise_left.into()), None);
        for &offset in &NEIGHBOR_OFFSETS[..neighbor_count] {
            if is_open(offset) && (is_open(offset.with_x(0)) || is_open(offset.with_y(0))) {
                let distance = self.field.get_distance(grid, get_neighbor(offset), rise_left.into());
                if distance < closest_neighbor.0 {
                    closest_neighbor = (distance, Some(offset));
                }
            }
        }
        closest_neighbor.1
    }

    /// Returns the vector from `player` to the centre of the nearest area, or straight into an area that is wider.
    fn get_final_approach(&self, player: &Entity) -> Option<DVec2> {
        let vectors = self.areas.iter().map(|area| area.keep_inside(player.center(), player.size) - player.center());
        vectors.min_by(|first, second| first.length_squared().total_cmp(&second.length_squared()))
    }

    /// Returns the direction that takes a climbing `player` off its ladder to the side `direction_x`. It also climbs
    /// until neither its head nor its feet are level with a wall on that side.
    fn steer_off_ladder(&self, player: &Entity, direction_x: i32) -> IVec2 {
        let is_beside_wall = |y: f64| {
            let cell = cell_at(player.center().with_y(y)) + IVec2::X * direction_x;
            self.grid.flags[self.grid.get_index(cell)] & WALL != 0
        };
        let bounds = player.bounds().grown(-1e-6);
        ivec2(direction_x, i32::from(is_beside_wall(bounds.min.y)) - i32::from(is_beside_wall(bounds.max.y)))
    }

    /// Returns the direction to hold, with -1, 0 or 1 on each axis, or `None` if no way is known.
    pub fn find_direction(&self, player: &Entity, placement: Placement) -> Option<IVec2> {
        let cell = self.grid.get_index(cell_at(placement.point));
        let distance = self.field.get_distance(&self.grid, cell, placement.rise_left.into());
        if distance >= DISCONNECTED {
            return None;
        }
        let to_center = self.grid.get_center(cell) - placement.point;
        if self.grid.jump_range.rise == 0 {
            let mut vector = match self.find_descent(cell, 0, 4) {
                Some(offset) => offset.as_dvec2() * CELL,
                None => self.get_final_approach(player)?,
            };
            // The player lines up with its row or column first, so that it fits through an opening of one cell.
            let cross_axis = vector.abs().min_position();
            if vector.abs().max_element() > CELL / 2.0 && to_center[cross_axis].abs() > 2.0 {
                vector = to_center;
                vector[1 - cross_axis] = 0.0;
            } else {
                vector[cross_axis] = 0.0;
            }
            return Some(ivec2(get_sign(vector.x, 0.0), get_sign(vector.y, 0.0)));
        }
        let vector = match self.find_descent(cell, placement.rise_left, 8) {
            Some(offset) if offset.y == 0 && player.climbing => return Some(self.steer_off_ladder(player, offset.x)),
            Some(offset) if offset.x != 0 => return Some(offset),
            Some(offset) => dvec2(to_center.x, f64::from(offset.y) * CELL),
            None if distance == 0.0 => self.get_final_approach(player)?,
            None => return None,
        };
        // Climbing has no momentum.
        let speed = if self.grid.flags[cell] & LADDER != 0 && player.on_ground { 0.0 } else { player.velocity.x };
        Some(ivec2(steer_horizontally(vector.x, speed), get_sign(vector.y, 4.0)))
    }
}
