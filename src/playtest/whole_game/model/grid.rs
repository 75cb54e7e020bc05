//! The terrain of a map as flags for each cell, with a ring of cells that stands for everything outside the map.

use super::Movement;
use crate::engine::{CELL, Cell, Level, area_of, cell_rect};
use crate::geometry::{IRect, IVec2, Rect, ivec2};

/// Larger maps have no grid, and everything in them counts as reachable.
const MAX_CELL_COUNT: u64 = 1 << 22;

bitflags::bitflags! {
    /// What a cell means for a player whose feet are in it.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct CellFlags: u8 {
        const WALL = 1;
        /// It has a ladder or a collider of any kind.
        const OCCUPIED = 1 << 1;
        /// The player may jump from the cell's bottom.
        const FLOOR = 1 << 2;
        /// The player may jump from anywhere in the cell.
        const FOOTHOLD = 1 << 3;
        /// The player may die here.
        const DEADLY = 1 << 4;
        /// It is outside the map, and inside a neighbour.
        const NEIGHBOR = 1 << 5;
        /// It is outside the map and its neighbours.
        const VOID = 1 << 6;
    }
}

/// A part of a map's edge through which the player may walk into a neighbour.
#[derive(Clone, Debug)]
pub struct Opening {
    /// An index into [`Level::neighbors`].
    pub neighbor_index: usize,
    /// The cells just outside the map.
    pub outside: Rect,
    /// The cells just inside the map.
    pub inside: Rect,
}

pub struct CellGrid {
    /// The map's cells and the ring.
    pub area: IRect,
    pub flags: Vec<CellFlags>,
    pub openings: Vec<Opening>,
}

fn classify_outside_cell(level: &Level, cell: IVec2) -> CellFlags {
    let area = cell_rect(cell);
    let is_neighbor = level.neighbors().iter().any(|neighbor| neighbor.area.overlaps(area));
    let mut flags = if is_neighbor { CellFlags::NEIGHBOR } else { CellFlags::VOID };
    let bounds = level.terrain.bounds();
    let is_beside = !(bounds.min.x..bounds.max.x).contains(&cell.x);
    if !is_neighbor && level.world.walled && (is_beside || level.world.gravity == 0.0) {
        return flags | CellFlags::WALL;
    }
    if cell.y >= bounds.max.y && level.neighbors().iter().all(|neighbor| !contains_rect(neighbor.area, area)) {
        flags |= CellFlags::DEADLY;
    }
    if is_neighbor {
        level.visit_edge_colliders(area, true, |collider| {
            if collider.bounds.overlaps(area) {
                let is_wall = !collider.one_way && !collider.slopes() && contains_rect(collider.bounds, area);
                flags |= if is_wall { CellFlags::WALL | CellFlags::OCCUPIED } else { CellFlags::OCCUPIED };
            }
        });
    }
    flags
}

fn contains_rect(outer: Rect, inner: Rect) -> bool {
    outer.contains(inner.min) && outer.contains(inner.max)
}

fn classify_cell(content: &Cell) -> CellFlags {
    let mut flags = CellFlags::empty();
    flags.set(CellFlags::WALL, content.is_wall());
    flags.set(CellFlags::OCCUPIED, content.ladder || !content.colliders.is_empty());
    flags
}

impl CellGrid {
    /// Returns `None` if the level has too many cells.
    pub fn new(level: &Level, movement: &Movement) -> Option<Self> {
        let bounds = level.terrain.bounds();
        let area = Some(bounds.grown(1)).filter(|area| area.area() <= MAX_CELL_COUNT)?;
        let classify = |cell| {
            if bounds.contains(cell) {
                level.terrain.cell(cell).map(classify_cell).unwrap_or_default()
            } else {
                classify_outside_cell(level, cell)
            }
        };
        let mut grid = Self { area, flags: area.cells().map(classify).collect(), openings: Vec::new() };
        for cell in area.cells() {
            grid.mark_surroundings(level, movement, cell);
        }
        grid.find_openings(level);
        Some(grid)
    }

    /// Marks the cells from which the player can use or touch the content of `cell`.
    fn mark_surroundings(&mut self, level: &Level, movement: &Movement, cell: IVec2) {
        let content = level.terrain.cell(cell);
        if content.is_some_and(|content| content.hazard.is_some()) {
            self.mark_cells(movement.get_contact_cells(cell_rect(cell)), CellFlags::DEADLY);
        }
        let flags = self.get_flags(cell);
        if !flags.contains(CellFlags::OCCUPIED) {
            return;
        }
        // The player stands on a surface for as long as its box overhangs it.
        let overhang = ivec2((movement.max_size.x / 2.0 / CELL).ceil() as i32, 0);
        let row = IRect::spanning(cell - overhang, cell + overhang);
        if !self.get_flags(cell - IVec2::Y).contains(CellFlags::WALL) {
            self.mark_cells(row.translated(IVec2::NEG_Y), CellFlags::FLOOR);
        }
        if !flags.contains(CellFlags::WALL) {
            self.mark_cells(row, CellFlags::FOOTHOLD);
        }
        if content.is_some_and(|content| content.ladder) {
            // The player holds on to a ladder with its centre.
            let depth = (movement.max_size.y / 2.0 / CELL).ceil() as i32;
            self.mark_cells(IRect::spanning(cell, cell + IVec2::Y * depth), CellFlags::FOOTHOLD);
        }
    }

    fn mark_cells(&mut self, cells: IRect, flags: CellFlags) {
        for cell in cells.intersection(self.area).cells() {
            let index = self.get_index(cell);
            self.flags[index] |= flags;
        }
    }

    fn find_openings(&mut self, level: &Level) {
        let IRect { min, max } = level.terrain.bounds();
        let sides = [
            (IRect { min, max: max.with_x(min.x + 1) }, IVec2::NEG_X),
            (IRect { min: min.with_x(max.x - 1), max }, IVec2::X),
            (IRect { min, max: max.with_y(min.y + 1) }, IVec2::NEG_Y),
            (IRect { min: min.with_y(max.y - 1), max }, IVec2::Y),
        ];
        for (side, outward) in sides {
            let find_neighbor = |cell: IVec2| {
                let is_open = !(self.get_flags(cell) | self.get_flags(cell + outward)).contains(CellFlags::WALL);
                let outside = cell_rect(cell + outward);
                level.neighbors().iter().position(|neighbor| is_open && neighbor.area.overlaps(outside))
            };
            let cells: Vec<_> = side.cells().map(|cell| (cell, find_neighbor(cell))).collect();
            for run in cells.chunk_by(|first, second| first.1 == second.1) {
                if let Some(neighbor_index) = run[0].1 {
                    let inside = IRect::spanning(run[0].0, run[run.len() - 1].0);
                    let outside = area_of(inside.translated(outward));
                    self.openings.push(Opening { neighbor_index, outside, inside: area_of(inside) });
                }
            }
        }
    }

    /// Returns the index of `cell`, which must be within `area`.
    #[inline]
    pub fn get_index(&self, cell: IVec2) -> usize {
        let offset = cell - self.area.min;
        (offset.y * (self.area.max.x - self.area.min.x) + offset.x) as usize
    }

    /// Returns the flags of `cell`. There are none outside `area`.
    #[inline]
    pub fn get_flags(&self, cell: IVec2) -> CellFlags {
        if self.area.contains(cell) { self.flags[self.get_index(cell)] } else { CellFlags::empty() }
    }

    /// Returns the part of `cells` within `area`, where the ring also stands for the cells beyond it.
    pub fn clamp_cells(&self, cells: IRect) -> IRect {
        let clamp_cell = |cell: IVec2| cell.clamp(self.area.min, self.area.max - 1);
        IRect::spanning(clamp_cell(cells.min), clamp_cell((cells.max - 1).max(cells.min)))
    }
}
