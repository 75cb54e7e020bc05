//! Measures how long a search has gone without progress.

use rustc_hash::FxHashSet;

use super::distance_field::{DISCONNECTED, NO_JUMP_PATH_PENALTY};
use crate::engine::{CELL, cell_rect};
use crate::geometry::{IVec2, Rect};

/// The factor on the stall limit while the navigation grid has a path to the target.
const MODELED_PATH_FACTOR: u64 = 4;
/// The divisor of the stall limit while walls separate the target from a region that has been explored before.
const EXPLORED_REGION_DIVISOR: u64 = 4;

/// Progress is a state that is closer to the target than all before it, or one that stands in a new cell. Unlike a new
/// bucket, it runs out soon after the search has covered all that is easy to reach.
pub struct StallDetector {
    /// Each cell that the player has stood in, with its health if the search seeks death.
    seen_positions: FxHashSet<(IVec2, u32)>,
    /// Whether an earlier search has explored the region around the start, and has not come near the target.
    is_region_explored: bool,
    closest_rank: f64,
    last_progress_tick: u64,
    /// The longest time without progress that has ended, in ticks.
    pub longest_stall_ticks: u64,
}

impl StallDetector {
    /// `explored_cells` count as seen, unless the search must cross them to one of `target_areas` among them.
    pub fn new(explored_cells: Option<&FxHashSet<IVec2>>, target_areas: &[Rect]) -> Self {
        let is_near_target = |cell: &IVec2| target_areas.iter().any(|area| area.overlaps(cell_rect(*cell).grown(CELL)));
        let explored_cells =
            explored_cells.filter(|cells| !target_areas.is_empty() && !cells.iter().any(is_near_target));
        Self {
            seen_positions: explored_cells.into_iter().flatten().map(|&cell| (cell, 0)).collect(),
            is_region_explored: explored_cells.is_some(),
            closest_rank: f64::MAX,
            last_progress_tick: 0,
            longest_stall_ticks: 0,
        }
    }

    pub fn record_progress(&mut self, tick: u64) {
        self.longest_stall_ticks = self.longest_stall_ticks.max(tick - self.last_progress_tick);
        self.last_progress_tick = tick;
    }

    pub fn record_position(&mut self, cell: IVec2, health_class: u32, tick: u64) {
        if self.seen_positions.insert((cell, health_class)) {
            self.record_progress(tick);
        }
    }

    /// Records the rank of the closest state, and returns whether it has improved.
    pub fn record_rank(&mut self, rank: f64, tick: u64) -> bool {
        let is_closer = rank < self.closest_rank;
        if is_closer {
            self.closest_rank = rank;
            self.record_progress(tick);
        }
        is_closer
    }

    pub fn is_stalled(&self, tick: u64, stall_ticks: u64) -> bool {
        let limit = if self.closest_rank < NO_JUMP_PATH_PENALTY - 1.0 {
            stall_ticks.saturating_mul(MODELED_PATH_FACTOR)
        } else if self.is_region_explored && self.closest_rank >= DISCONNECTED {
            stall_ticks / EXPLORED_REGION_DIVISOR
        } else {
            stall_ticks
        };
        tick - self.last_progress_tick > limit
    }
}
