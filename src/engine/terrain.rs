//! What does not move: solids, slopes, ladders and hazards, cell by cell.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{CELL, cell_at, cell_rect};
use crate::geometry::{DVec2, IRect, IVec2, Rect, dvec2};

/// Boxes closer than this count as touching, which absorbs rounding.
pub(super) const TOUCH: f64 = 1e-7;
const BLOCK_SIDE: i32 = 16;
const BLOCK_SIZE: IVec2 = IVec2::splat(BLOCK_SIDE);
/// A block's codes for an empty cell, a plain wall, and the first cell of its palette.
const EMPTY: u16 = 0;
const WALL: u16 = 1;
const OTHER: u16 = 2;

/// A solid with upright sides, a flat bottom and a top that may slope.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collider {
    /// Its bounds.
    pub bounds: Rect,
    /// How far below the top of the bounds its surface is, at the left and at the right side.
    pub sag: [f64; 2],
    /// It only stops what comes from above.
    pub one_way: bool,
    /// It is gone once its cell is broken.
    pub breakable: bool,
}

impl Collider {
    /// A plain box.
    pub fn block(bounds: Rect) -> Self {
        Self { bounds, sag: [0.0; 2], one_way: false, breakable: false }
    }

    /// Whether its top is not level.
    pub fn slopes(&self) -> bool {
        self.sag != [0.0; 2]
    }

    /// The highest point of its surface between `left` and `right`.
    #[inline]
    pub fn top_between(&self, left: f64, right: f64) -> f64 {
        if !self.slopes() {
            return self.bounds.min.y;
        }
        let sag_at = |x: f64| {
            let along = ((x - self.bounds.min.x) / self.bounds.size().x).clamp(0.0, 1.0);
            self.sag[0] + (self.sag[1] - self.sag[0]) * along
        };
        self.bounds.min.y + sag_at(left).min(sag_at(right))
    }

    /// Whether a box is partly inside it.
    pub fn overlaps(&self, area: Rect) -> bool {
        self.bounds.overlaps(area.grown(-TOUCH)) && area.max.y - TOUCH > self.top_between(area.min.x, area.max.x)
    }

    /// Clockwise from the top left.
    pub fn corners(&self) -> [DVec2; 4] {
        let [a, b, c, d] = self.bounds.corners();
        [a + dvec2(0.0, self.sag[0]), b + dvec2(0.0, self.sag[1]), c, d]
    }

    /// The same piece elsewhere.
    pub fn translated(self, by: DVec2) -> Self {
        Self { bounds: self.bounds.translated(by), ..self }
    }
}

/// The content of one cell, measured from its top left corner.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    /// Its solids.
    pub colliders: SmallVec<Collider, 1>,
    /// Whether it can be climbed.
    pub ladder: bool,
    /// The part that kills.
    pub hazard: Option<Rect>,
}

impl Cell {
    /// All of a cell.
    pub const AREA: Rect = Rect { min: DVec2::ZERO, max: DVec2::splat(CELL) };

    /// A cell that is solid throughout, and nothing else.
    pub fn wall() -> Self {
        Self { colliders: [Collider::block(Self::AREA)].into(), ..Self::default() }
    }

    /// Whether it is solid throughout, and stays so.
    pub fn is_wall(&self) -> bool {
        self.colliders.contains(&Collider::block(Self::AREA))
    }

    /// Adds the content of another layer.
    pub fn merge(&mut self, other: &Self) {
        for collider in &other.colliders {
            if *collider == Collider::block(Self::AREA) {
                self.colliders.clear();
            }
            if !self.is_wall() && !self.colliders.contains(collider) {
                self.colliders.push(*collider);
            }
        }
        self.ladder |= other.ladder;
        self.hazard = self.hazard.into_iter().chain(other.hazard).reduce(Rect::union);
    }
}

/// A square of a [`CollisionGrid`]'s cells.
pub struct CellBlock {
    first: IVec2,
    /// Row by row.
    codes: [u16; (BLOCK_SIDE * BLOCK_SIDE) as usize],
    palette: Vec<Cell>,
}

#[inline]
fn get_index_in_block(cell: IVec2) -> usize {
    ((cell.y & (BLOCK_SIDE - 1)) * BLOCK_SIDE + (cell.x & (BLOCK_SIDE - 1))) as usize
}

impl CellBlock {
    /// The cells that it covers.
    pub fn area(&self) -> IRect {
        IRect::new(self.first, BLOCK_SIZE)
    }

    /// Merges `content` into a cell, if that is one of its own.
    pub fn add(&mut self, cell: IVec2, content: &Cell) {
        if !self.area().contains(cell) || *content == Cell::default() {
            return;
        }
        let code = &mut self.codes[get_index_in_block(cell)];
        if *code < OTHER {
            self.palette.push(if *code == WALL { Cell::wall() } else { Cell::default() });
            *code = OTHER + self.palette.len() as u16 - 1;
        }
        self.palette[usize::from(*code - OTHER)].merge(content);
    }

    /// Adds [`Cell::wall`], more quickly.
    #[inline]
    pub fn add_wall(&mut self, cell: IVec2) {
        let is_own = (cell - self.first).as_uvec2().max_element() < BLOCK_SIDE as u32;
        match &mut self.codes[get_index_in_block(cell)] {
            code @ ..OTHER if is_own => *code = WALL,
            _ => self.add(cell, &Cell::wall()),
        }
    }

    /// Lets cells that are alike share one entry of the palette.
    fn compact(&mut self) {
        let (separate, wall) = (std::mem::take(&mut self.palette), Cell::wall());
        for code in self.codes.iter_mut().filter(|code| **code >= OTHER) {
            let cell = &separate[usize::from(*code - OTHER)];
            *code = match self.palette.iter().position(|known| known == cell) {
                _ if *cell == wall => WALL,
                Some(index) => OTHER + index as u16,
                None => {
                    self.palette.push(cell.clone());
                    OTHER + self.palette.len() as u16 - 1
                }
            };
        }
    }
}

type Painter = dyn Fn(&mut CellBlock) + Send + Sync;

/// The cells of a level. They are worked out in blocks when first looked at, so a level of any size starts at once.
#[derive(Clone)]
pub struct CollisionGrid {
    bounds: IRect,
    /// The bounds, counted in blocks.
    block_area: IRect,
    blocks: Arc<[OnceLock<Arc<CellBlock>>]>,
    painter: Arc<Painter>,
    wall: Cell,
}

impl CollisionGrid {
    /// The most cells that the bounds of a level may span.
    pub const MAX_CELLS: u64 = 1 << 30;

    /// `painter` adds the content to an empty block. `None` if `bounds` are over [`Self::MAX_CELLS`].
    pub fn painted(bounds: IRect, painter: impl Fn(&mut CellBlock) + Send + Sync + 'static) -> Option<Self> {
        let block_area = bounds.in_blocks(BLOCK_SIZE);
        (block_area.area() <= Self::MAX_CELLS / (BLOCK_SIDE * BLOCK_SIDE) as u64).then(|| Self {
            bounds,
            block_area,
            blocks: (0..block_area.area()).map(|_| OnceLock::new()).collect(),
            painter: Arc::new(painter),
            wall: Cell::wall(),
        })
    }

    /// Takes over what `other` has worked out, where the two are known to differ only within `changed`.
    pub fn take_over(&mut self, other: &Self, changed: &[IRect]) {
        if self.block_area != other.block_area {
            return;
        }
        self.blocks = other.blocks.clone();
        for area in changed {
            for place in area.in_blocks(BLOCK_SIZE).intersection(self.block_area).cells() {
                let index = self.index_of(place);
                Arc::make_mut(&mut self.blocks)[index].take();
            }
        }
    }

    /// Estimates the heap bytes of the block table and of the blocks that no other table shares.
    pub(super) fn estimate_bytes(&self) -> usize {
        let unshared = self.blocks.iter().filter_map(OnceLock::get).filter(|block| Arc::strong_count(block) == 1);
        let block_bytes: usize = unshared.map(|block| size_of::<CellBlock>() + size_of_val(&*block.palette)).sum();
        size_of_val(&*self.blocks) + block_bytes
    }

    /// The cells that may hold something.
    pub fn bounds(&self) -> IRect {
        self.bounds
    }

    #[inline]
    fn index_of(&self, place: IVec2) -> usize {
        let IRect { min, max } = self.block_area;
        ((place.y - min.y) * (max.x - min.x) + place.x - min.x) as usize
    }

    /// The cell's content, or `None` if it is empty.
    #[inline]
    pub fn cell(&self, cell: IVec2) -> Option<&Cell> {
        let block = self.bounds.contains(cell).then(|| self.block(cell >> BLOCK_SIDE.ilog2()))?;
        match block.codes[get_index_in_block(cell)] {
            EMPTY => None,
            WALL => Some(&self.wall),
            code => Some(&block.palette[usize::from(code - OTHER)]),
        }
    }

    #[inline]
    fn block(&self, place: IVec2) -> &CellBlock {
        self.blocks[self.index_of(place)].get_or_init(|| self.build(place))
    }

    #[cold]
    fn build(&self, place: IVec2) -> Arc<CellBlock> {
        let mut block = CellBlock { first: place * BLOCK_SIDE, codes: [EMPTY; _], palette: Vec::new() };
        (self.painter)(&mut block);
        if !block.palette.is_empty() {
            block.compact();
        }
        Arc::new(block)
    }

    /// Visits the cells with content that `area` overlaps or touches.
    #[inline]
    pub fn visit_cells(&self, area: Rect, mut visit: impl FnMut(IVec2, &Cell)) {
        let (first, last) = (cell_at(area.min).max(self.bounds.min), cell_at(area.max).min(self.bounds.max - 1));
        for y in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                if let Some(content) = self.cell(IVec2::new(x, y)) {
                    visit(IVec2::new(x, y), content);
                }
            }
        }
    }

    /// Visits the solids near `area` that are still standing, in the level's coordinates.
    #[inline]
    pub fn visit_colliders(&self, area: Rect, broken: &BrokenCells, mut visit: impl FnMut(Collider)) {
        self.visit_cells(area, |cell, content| {
            for collider in content.colliders.iter().filter(|collider| !(collider.breakable && broken.contains(cell))) {
                visit(collider.translated(cell.as_dvec2() * CELL));
            }
            if content.ladder && !self.is_ladder(cell - IVec2::Y) {
                visit(Collider { one_way: true, ..Collider::block(cell_rect(cell)) });
            }
        });
    }

    /// As [`Self::visit_colliders`], but where all around is whole walls, only for those in the part `ahead`. That is
    /// nearly everywhere, and most of `visit` then folds away.
    #[inline(always)]
    pub(super) fn visit_ahead(&self, area: Rect, ahead: Rect, broken: &BrokenCells, mut visit: impl FnMut(Collider)) {
        let [place, far] = [area.min, area.max].map(|corner| cell_at(corner) >> BLOCK_SIDE.ilog2());
        let block = (place == far && self.block_area.contains(place)).then(|| self.block(place));
        let Some(block) = block.filter(|block| block.palette.is_empty()) else {
            return self.visit_colliders(area, broken, visit);
        };
        let (first, last) = (cell_at(ahead.min).max(self.bounds.min), cell_at(ahead.max).min(self.bounds.max - 1));
        for y in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                if block.codes[get_index_in_block(IVec2::new(x, y))] == WALL {
                    visit(Collider::block(cell_rect(IVec2::new(x, y))));
                }
            }
        }
    }

    /// Whether the cell can be climbed.
    pub fn is_ladder(&self, cell: IVec2) -> bool {
        self.cell(cell).is_some_and(|content| content.ladder)
    }

    /// Whether a box fits here. One-way floors are not in the way.
    pub fn is_free(&self, area: Rect, broken: &BrokenCells) -> bool {
        let mut free = true;
        self.visit_colliders(area, broken, |collider| free &= collider.one_way || !collider.overlaps(area));
        free
    }

    /// Whether a box touches the deadly part of a cell.
    pub fn is_hazardous(&self, area: Rect) -> bool {
        let mut deadly = false;
        self.visit_cells(area, |cell, content| {
            deadly |=
                content.hazard.is_some_and(|part| part.translated(cell.as_dvec2() * CELL).overlaps(area.grown(-TOUCH)));
        });
        deadly
    }
}

/// The breakable cells that are gone. Clones share the set until one of them changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BrokenCells(Option<Arc<BTreeSet<[i32; 2]>>>);

impl BrokenCells {
    /// Whether the cell is broken.
    pub fn contains(&self, cell: IVec2) -> bool {
        self.0.as_ref().is_some_and(|cells| cells.contains(&cell.to_array()))
    }

    /// All broken cells.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = IVec2> {
        self.0.as_deref().map(BTreeSet::iter).unwrap_or_default().map(|&cell| cell.into())
    }

    /// Breaks a cell. Returns whether it was whole.
    pub fn insert(&mut self, cell: IVec2) -> bool {
        !self.contains(cell) && Arc::make_mut(self.0.get_or_insert_default()).insert(cell.to_array())
    }
}
