//! What makes a bucket more or less worth expanding, apart from its distance. All costs are in cells.

use super::archive::Bucket;
use super::navigation_grid::{BOARDING, FOOTING, GridLayout, NavigationGrid};
use crate::engine::cell_at;

/// The cost of each lost point of health.
const DAMAGE_COST: f64 = 6.0;
/// This much speed, in px/s, is worth a cell.
const SPEED_PER_CELL: f64 = 50.0;
/// This many ticks cost a cell, which favors short solutions.
const TICKS_PER_CELL: f64 = 1000.0;
/// The cost per cell of distance from a moving platform, for a player on the ground and for one in the air.
const GROUND_PLATFORM_COST: f64 = 0.5;
const AIR_PLATFORM_COST: f64 = 2.0;

pub struct Bias {
    /// The cost in a task that has a subgoal to steer towards.
    pub guided_cost: f64,
    /// The cost in a task that looks for new positions or values.
    pub exploratory_cost: f64,
    /// The factor on the revisit penalty.
    pub penalty_factor: u8,
}

/// `health_loss` is the health that the bucket's state is worse off by than the start. It is negative if the search
/// seeks damage.
pub fn compute_bias(bucket: &Bucket, health_loss: f32, layout: &GridLayout, grid: &NavigationGrid) -> Bias {
    let flags = grid.flags[grid.get_index(cell_at(bucket.placement.point))];
    // Most buckets are in mid-air, where the inputs change little unless the player has an ability for it.
    let penalty_factor = if bucket.is_grounded {
        1
    } else if flags & (FOOTING | BOARDING) == FOOTING || layout.can_wall_jump || layout.jump_range.has_air_jump {
        2
    } else {
        8
    };
    let air_cost = f64::from(penalty_factor - 1);
    // The grid has footing along the whole route of a platform, but only the platform itself gives any.
    let cost_per_cell = if bucket.is_grounded { GROUND_PLATFORM_COST } else { AIR_PLATFORM_COST };
    let platform_cost = if flags & BOARDING == 0 { 0.0 } else { f64::from(bucket.platform_distance) * cost_per_cell };
    let damage_cost = DAMAGE_COST * f64::from(health_loss);
    let age_cost = f64::from(bucket.get_earliest_entry().age) / TICKS_PER_CELL;
    let speed_bonus = f64::from(bucket.get_fastest_entry().speed) / SPEED_PER_CELL;
    Bias {
        guided_cost: damage_cost + air_cost + platform_cost + age_cost - speed_bonus,
        exploratory_cost: (damage_cost + air_cost) / 4.0,
        penalty_factor,
    }
}
