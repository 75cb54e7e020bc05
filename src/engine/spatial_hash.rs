//! The broad phase: finds the boxes near a box without looking at all of them.

use super::{CELL, cell_at};
use crate::geometry::{IRect, IVec2, Rect};

/// The side of a square that suits entities.
pub const SQUARE: f64 = 4.0 * CELL;
/// Up to this many boxes, looking at all of them is quicker than sorting them.
pub const FEW: usize = 12;
/// A box that spans more squares than this is checked against everything instead.
const MAX_SQUARES: u64 = 64;

/// Numbered boxes, sorted into the squares of a hashed grid.
#[derive(Clone, Debug, Default)]
pub struct SpatialHash {
    /// Cells per px of a square's side.
    scale: f64,
    items: Vec<(u32, Rect)>,
    /// Indices into `items`, bucket by bucket.
    members: Vec<u32>,
    /// Where each bucket starts in `members`. Empty if there are few items.
    starts: Vec<u32>,
    oversized: Vec<u32>,
}

impl SpatialHash {
    /// `side` is the size of a square in px: about twice that of a usual box is best.
    pub fn new(side: f64, items: impl IntoIterator<Item = (u32, Rect)>) -> Self {
        let mut buckets = Self { scale: CELL / side, items: items.into_iter().collect(), ..Self::default() };
        if buckets.items.len() <= FEW {
            return buckets;
        }
        buckets.starts = vec![0; (2 * buckets.items.len()).next_power_of_two() + 1];
        let mut placed = Vec::with_capacity(2 * buckets.items.len());
        for (index, (_, area)) in (0..).zip(&buckets.items) {
            let squares = buckets.squares(*area);
            if squares.area() > MAX_SQUARES {
                buckets.oversized.push(index);
                continue;
            }
            let first = placed.len();
            for y in squares.min.y..squares.max.y {
                for x in squares.min.x..squares.max.x {
                    let entry = (buckets.bucket(IVec2::new(x, y)) as u32, index);
                    if !placed[first..].contains(&entry) {
                        placed.push(entry);
                        buckets.starts[entry.0 as usize] += 1;
                    }
                }
            }
        }
        let mut end = 0;
        for start in &mut buckets.starts {
            end += *start;
            *start = end;
        }
        buckets.members = vec![0; placed.len()];
        for (bucket, index) in placed.into_iter().rev() {
            buckets.starts[bucket as usize] -= 1;
            buckets.members[buckets.starts[bucket as usize] as usize] = index;
        }
        buckets
    }

    /// Adds a box that every search then has to look at, so it is for the odd one.
    pub fn insert(&mut self, number: u32, area: Rect) {
        self.oversized.push(self.items.len() as u32);
        self.items.push((number, area));
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    #[inline]
    fn squares(&self, area: Rect) -> IRect {
        IRect::spanning(cell_at(area.min * self.scale), cell_at(area.max * self.scale))
    }

    #[inline]
    fn bucket(&self, square: IVec2) -> usize {
        (square.x as u32).wrapping_add((square.y as u32).wrapping_mul(0x9e37_79b1)) as usize & (self.starts.len() - 2)
    }

    /// Visits once the number of each box that overlaps `area`, in no set order.
    #[inline]
    pub fn visit(&self, area: Rect, mut visit: impl FnMut(u32)) {
        let squares = if self.starts.is_empty() { IRect::default() } else { self.squares(area) };
        if self.starts.is_empty() || squares.area() > self.items.len() as u64 {
            for &(number, other) in &self.items {
                if other.overlaps(area) {
                    visit(number);
                }
            }
            return;
        }
        for square in squares.cells() {
            let bucket = self.bucket(square);
            for &index in &self.members[self.starts[bucket] as usize..self.starts[bucket + 1] as usize] {
                let (number, other) = self.items[index as usize];
                // Two boxes may share several squares; only the one at the corner of their overlap reports them.
                if other.overlaps(area) && cell_at(other.min.max(area.min) * self.scale) == square {
                    visit(number);
                }
            }
        }
        for &index in &self.oversized {
            let (number, other) = self.items[index as usize];
            if other.overlaps(area) {
                visit(number);
            }
        }
    }
}
