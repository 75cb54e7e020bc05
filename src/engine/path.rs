//! Finding a way over cells.

use std::collections::VecDeque;

use super::cells_beside;
use crate::geometry::{IRect, IVec2};

/// A way is looked for within this many cells of the start.
const REACH: i32 = 48;

/// The first cell on a shortest way from `from` to `goal` over open cells, and the cell where that way ends: the goal,
/// or the nearest to it that can be reached. `None` if `from` is that cell.
pub fn next_cell_towards(from: IVec2, goal: IVec2, is_open: impl Fn(IVec2) -> bool) -> Option<(IVec2, IVec2)> {
    let area = IRect::new(from, IVec2::ONE).grown(REACH);
    let index = |cell: IVec2| ((cell.y - area.min.y) * area.size().x + cell.x - area.min.x) as usize;
    let gap = |cell: IVec2| cell.as_i64vec2().manhattan_distance(goal.as_i64vec2());
    let mut seen = vec![false; area.area() as usize];
    seen[index(from)] = true;
    let mut queue = VecDeque::from([(from, from)]);
    let mut best = (from, from);
    while let Some((first, cell)) = queue.pop_front() {
        if gap(cell) < gap(best.1) {
            best = (first, cell);
        }
        if cell == goal {
            break;
        }
        for next in cells_beside(cell) {
            if area.contains(next) && !std::mem::replace(&mut seen[index(next)], true) && is_open(next) {
                queue.push_back((if cell == from { next } else { first }, next));
            }
        }
    }
    Some(best).filter(|(first, _)| *first != from)
}
