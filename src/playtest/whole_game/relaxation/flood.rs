//! An over-approximation of the cells that the player's feet can be in, within one map.
//!
//! The player may move freely through open cells up to one height limit, which is one jump above the highest floor
//! that it has reached. Horizontal distance is not limited.

use rustc_hash::FxHashMap;

use super::super::model::{CellFlags, CellGrid, Movement};
use crate::engine::{CELL, cells_beside};
use crate::geometry::{IRect, IVec2};

#[derive(Clone, Copy, PartialEq)]
enum CellStatus {
    Unseen,
    Reached,
    /// It is beside a reached cell, but above the height limit.
    TooHigh,
    /// It is beside a reached cell, but inside a closed barrier.
    Blocked,
}

#[derive(Clone)]
pub struct Flood<'a> {
    /// `None` if every position counts as reached.
    grid: Option<&'a CellGrid>,
    statuses: Vec<CellStatus>,
    /// The number of closed barriers that cover each cell.
    barrier_counts: FxHashMap<IVec2, u32>,
    pending: Vec<IVec2>,
    deferred: Vec<IVec2>,
    /// The y of the highest floor that was reached.
    pub support_y: f64,
    /// The height of a jump, in px. It is infinite if the player can fly.
    pub rise: f64,
    half_height: f64,
    has_gravity: bool,
    /// The reached cells that are inside a neighbouring map.
    pub neighbor_cells: Vec<IVec2>,
    /// The union of the flags of the reached cells.
    pub reached_flags: CellFlags,
    has_changed: bool,
}

impl<'a> Flood<'a> {
    pub fn new(grid: Option<&'a CellGrid>, movement: &Movement) -> Self {
        Self {
            grid,
            statuses: vec![CellStatus::Unseen; grid.map_or(0, |grid| grid.flags.len())],
            barrier_counts: FxHashMap::default(),
            pending: Vec::new(),
            deferred: Vec::new(),
            support_y: f64::MAX,
            rise: if movement.gravity == 0.0 { f64::INFINITY } else { movement.rise },
            half_height: movement.max_size.y / 2.0,
            has_gravity: movement.gravity != 0.0,
            neighbor_cells: Vec::new(),
            reached_flags: if grid.is_some() { CellFlags::empty() } else { CellFlags::all() },
            has_changed: true,
        }
    }

    /// Makes every position count as reached.
    pub fn remove_walls(&mut self) {
        self.has_changed |= self.grid.take().is_some();
        self.reached_flags = CellFlags::all();
    }

    pub fn has_walls(&self) -> bool {
        self.grid.is_some()
    }

    /// Closes or opens a barrier that covers `cells`.
    pub fn set_barrier(&mut self, cells: IRect, is_closed: bool) {
        let Some(grid) = self.grid else { return };
        for cell in cells.intersection(grid.area).cells() {
            let count = self.barrier_counts.entry(cell).or_default();
            *count = if is_closed { *count + 1 } else { *count - 1 };
        }
        self.has_changed = true;
    }

    pub fn add_support(&mut self, y: f64) {
        // The tolerance ends a cycle of conversions between maps.
        if y < self.support_y - 1e-3 {
            self.support_y = y;
            self.has_changed = true;
        }
    }

    pub fn add_rise(&mut self, rise: f64) {
        self.has_changed |= self.rise.is_finite();
        self.rise += rise;
    }

    /// Puts the player's feet in each open cell of `cells`, whatever the height limit.
    pub fn add_seeds(&mut self, cells: IRect) {
        let Some(grid) = self.grid else { return };
        for cell in grid.clamp_cells(cells).cells() {
            let index = grid.get_index(cell);
            if self.statuses[index] != CellStatus::Reached && !grid.flags[index].contains(CellFlags::WALL) {
                if self.is_blocked(cell) {
                    self.defer_cell(grid, cell, CellStatus::Blocked);
                } else {
                    self.reach_cell(grid, cell);
                    self.pending.push(cell);
                }
            }
        }
    }

    fn is_blocked(&self, cell: IVec2) -> bool {
        self.barrier_counts.get(&cell).is_some_and(|count| *count > 0)
    }

    fn defer_cell(&mut self, grid: &CellGrid, cell: IVec2, status: CellStatus) {
        let previous_status = std::mem::replace(&mut self.statuses[grid.get_index(cell)], status);
        self.has_changed |= previous_status != status;
        if previous_status == CellStatus::Unseen {
            self.deferred.push(cell);
        }
    }

    fn reach_cell(&mut self, grid: &CellGrid, cell: IVec2) {
        let index = grid.get_index(cell);
        let flags = grid.flags[index];
        self.statuses[index] = CellStatus::Reached;
        self.reached_flags |= flags;
        self.has_changed = true;
        if flags.contains(CellFlags::FOOTHOLD) {
            self.add_support(f64::from(cell.y) * CELL);
        } else if flags.contains(CellFlags::FLOOR) {
            self.add_support(f64::from(cell.y + 1) * CELL);
        }
        if flags.contains(CellFlags::NEIGHBOR) {
            self.neighbor_cells.push(cell);
        }
    }

    fn try_cell(&mut self, grid: &CellGrid, cell: IVec2) {
        let index = grid.get_index(cell);
        let flags = grid.flags[index];
        if self.statuses[index] == CellStatus::Reached || flags.contains(CellFlags::WALL) {
            return;
        }
        // The player changes maps when its centre does, which is above its feet.
        let reach = if flags.contains(CellFlags::NEIGHBOR) { self.rise + self.half_height } else { self.rise };
        // A blocked cell is a seed, or has passed this test before.
        if self.statuses[index] != CellStatus::Blocked && f64::from(cell.y + 1) * CELL < self.support_y - reach {
            if self.statuses[index] == CellStatus::Unseen {
                self.defer_cell(grid, cell, CellStatus::TooHigh);
            }
        } else if self.is_blocked(cell) {
            self.defer_cell(grid, cell, CellStatus::Blocked);
        } else {
            self.reach_cell(grid, cell);
            // Below the map the player falls to its death, and inside a neighbour that map's flood continues.
            if !flags.contains(CellFlags::NEIGHBOR) && (cell.y + 1 < grid.area.max.y || !self.has_gravity) {
                self.pending.push(cell);
            }
        }
    }

    /// Spreads as far as possible. Returns whether anything has changed since the previous call.
    pub fn spread_cells(&mut self) -> bool {
        let has_changed = self.has_changed;
        while std::mem::take(&mut self.has_changed)
            && let Some(grid) = self.grid
        {
            self.deferred.retain(|&cell| self.statuses[grid.get_index(cell)] != CellStatus::Reached);
            for index in 0..self.deferred.len() {
                self.try_cell(grid, self.deferred[index]);
            }
            while let Some(cell) = self.pending.pop() {
                for next in cells_beside(cell).into_iter().filter(|next| grid.area.contains(*next)) {
                    self.try_cell(grid, next);
                }
            }
        }
        has_changed
    }

    /// Whether the player's feet can be in one of `cells`. With `includes_barriers`, running into a barrier counts.
    pub fn reaches_cells(&self, cells: IRect, includes_barriers: bool) -> bool {
        self.grid.is_none_or(|grid| {
            grid.clamp_cells(cells).cells().any(|cell| {
                let status = self.statuses[grid.get_index(cell)];
                status == CellStatus::Reached || (includes_barriers && status == CellStatus::Blocked)
            })
        })
    }
}
