//! An unbounded grid of tiles whose copies share all that they have in common.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::Gid;
use crate::geometry::{IRect, IVec2, ivec2};

/// Cells along each side of a chunk.
pub const CHUNK_SIDE: i32 = 32;
const SIDE: usize = CHUNK_SIDE as usize;
const CHUNK_SIZE: IVec2 = IVec2::splat(CHUNK_SIDE);

/// A square of cells, row by row.
pub type Chunk = [Gid; SIDE * SIDE];
const EMPTY_CHUNK: Chunk = [Gid::EMPTY; SIDE * SIDE];
type ChunkRow = BTreeMap<i32, Arc<Chunk>>;

/// The cells of a tile layer. Cloning is free; an edit copies one chunk and the two small tables above it.
#[derive(Clone, Debug, Default)]
pub struct TileGrid {
    rows: Arc<BTreeMap<i32, Arc<ChunkRow>>>,
}

fn chunk_area(place: IVec2) -> IRect {
    IRect::new(place * CHUNK_SIDE, CHUNK_SIZE)
}

fn index_in_chunk(cell: IVec2) -> usize {
    (cell.y & (CHUNK_SIDE - 1)) as usize * SIDE + (cell.x & (CHUNK_SIDE - 1)) as usize
}

/// Each row that a chunk has in common with `area`: where it lies among the cells of the one and of the other.
fn shared_rows(chunk: IRect, area: IRect) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + Clone {
    let part = chunk.intersection(area);
    let (width, length) = (area.size().x as usize, part.size().x as usize);
    (part.min.y..part.max.y).map(move |y| {
        let in_chunk = index_in_chunk(ivec2(part.min.x, y));
        let in_area = (y - area.min.y) as usize * width + (part.min.x - area.min.x) as usize;
        (in_chunk..in_chunk + length, in_area..in_area + length)
    })
}

impl TileGrid {
    fn chunk(&self, place: IVec2) -> Option<&Arc<Chunk>> {
        self.rows.get(&place.y)?.get(&place.x)
    }

    fn chunk_mut(&mut self, place: IVec2) -> &mut Chunk {
        let row = Arc::make_mut(Arc::make_mut(&mut self.rows).entry(place.y).or_default());
        Arc::make_mut(row.entry(place.x).or_insert_with(|| Arc::new(EMPTY_CHUNK)))
    }

    /// The tile in a cell.
    pub fn get(&self, cell: IVec2) -> Gid {
        self.chunk(cell.div_euclid(CHUNK_SIZE)).map_or(Gid::EMPTY, |chunk| chunk[index_in_chunk(cell)])
    }

    /// A reader that is quicker than [`Self::get`] while it stays near its last cell.
    pub fn cursor(&self) -> impl FnMut(IVec2) -> Gid {
        let mut last = (IVec2::MAX, &EMPTY_CHUNK);
        move |cell| {
            let place = cell >> CHUNK_SIDE.ilog2();
            if place != last.0 {
                last = (place, self.chunk(place).map_or(&EMPTY_CHUNK, |chunk| chunk));
            }
            last.1[index_in_chunk(cell)]
        }
    }

    /// A rectangle of whole chunks around all tiles. It is quick, and may be larger than needed.
    pub fn chunk_bounds(&self) -> IRect {
        let ends = self
            .rows
            .iter()
            .flat_map(|(&y, row)| [row.keys().next(), row.keys().next_back()].map(|x| Some(ivec2(*x?, y))));
        ends.flatten().map(chunk_area).fold(IRect::default(), IRect::union)
    }

    /// Puts a tile in a cell.
    pub fn set(&mut self, cell: IVec2, gid: Gid) {
        if self.get(cell) != gid {
            self.chunk_mut(cell.div_euclid(CHUNK_SIZE))[index_in_chunk(cell)] = gid;
        }
    }

    /// Copies the cells from `start` rightwards into `out`.
    pub fn read_row(&self, start: IVec2, out: &mut [Gid]) {
        out.fill(Gid::EMPTY);
        self.copy_stored(IRect::new(start, ivec2(out.len() as i32, 1)), out);
    }

    /// Makes `out` the cells of `area`, row by row.
    pub fn read(&self, area: IRect, out: &mut Vec<Gid>) {
        out.clear();
        out.resize(area.area() as usize, Gid::EMPTY);
        self.copy_stored(area, out);
    }

    fn copy_stored(&self, area: IRect, out: &mut [Gid]) {
        for (covered, chunk) in self.chunks_in(area) {
            for (in_chunk, in_area) in shared_rows(covered, area) {
                out[in_area].copy_from_slice(&chunk[in_chunk]);
            }
        }
    }

    /// Replaces the cells of `area` with `cells`, given row by row.
    pub fn write(&mut self, area: IRect, cells: &[Gid]) {
        for place in area.in_blocks(CHUNK_SIZE).cells() {
            let rows = shared_rows(chunk_area(place), area);
            let before = self.chunk(place).map_or(&EMPTY_CHUNK, |chunk| chunk);
            let as_bytes = bytemuck::cast_slice::<Gid, u8>;
            if rows.clone().any(|(in_chunk, in_area)| as_bytes(&before[in_chunk]) != as_bytes(&cells[in_area])) {
                let chunk = self.chunk_mut(place);
                rows.for_each(|(in_chunk, in_area)| chunk[in_chunk].copy_from_slice(&cells[in_area]));
            }
        }
    }

    /// Every stored chunk with the cells that it covers. All other cells are empty.
    pub fn chunks(&self) -> impl Iterator<Item = (IRect, &Arc<Chunk>)> {
        self.rows.iter().flat_map(|(&y, row)| row.iter().map(move |(&x, chunk)| (chunk_area(ivec2(x, y)), chunk)))
    }

    /// The stored chunks that `area` touches.
    pub fn chunks_in(&self, area: IRect) -> impl Iterator<Item = (IRect, &Arc<Chunk>)> {
        let IRect { min, max } = area.in_blocks(CHUNK_SIZE);
        self.rows
            .range(min.y..max.y)
            .flat_map(move |(&y, row)| row.range(min.x..max.x).map(move |(&x, chunk)| (chunk_area(ivec2(x, y)), chunk)))
    }

    /// Every cell that is not zero, chunk by chunk.
    pub fn tiles(&self) -> impl Iterator<Item = (IVec2, Gid)> {
        self.chunks().flat_map(|(area, chunk)| area.cells().zip(chunk.iter().copied())).filter(|(_, gid)| gid.0 != 0)
    }

    /// Passes every cell that is not zero through `change`.
    pub fn replace(&mut self, change: impl Fn(Gid) -> Gid) {
        for (area, chunk) in self.clone().chunks() {
            self.write(area, &chunk.map(|gid| if gid.0 == 0 { gid } else { change(gid) }));
        }
    }

    /// The smallest rectangle around all tiles.
    pub fn content_bounds(&self) -> IRect {
        let mut bounds = IRect::default();
        for (area, chunk) in self.chunks() {
            if bounds.union(area) == bounds {
                continue;
            }
            for (y, row) in (area.min.y..).zip(chunk.as_chunks::<SIDE>().0) {
                let used = |gid: &Gid| gid.0 != 0;
                if let (Some(first), Some(last)) = (row.iter().position(used), row.iter().rposition(used)) {
                    let cell = |x: usize| ivec2(area.min.x + x as i32, y);
                    bounds = bounds.union(IRect::spanning(cell(first), cell(last)));
                }
            }
        }
        bounds
    }

    /// The chunks in which the two grids differ. Shared parts are skipped without a look.
    pub fn changed_chunks(&self, other: &Self) -> Vec<IRect> {
        let mut changed = Vec::new();
        if Arc::ptr_eq(&self.rows, &other.rows) {
            return changed;
        }
        for &y in self.rows.keys().chain(other.rows.keys()).collect::<BTreeSet<_>>() {
            let rows = [self.rows.get(&y), other.rows.get(&y)];
            if rows[0].map(Arc::as_ptr) == rows[1].map(Arc::as_ptr) {
                continue;
            }
            for &x in rows.iter().flatten().flat_map(|row| row.keys()).collect::<BTreeSet<_>>() {
                let [a, b] = rows.map(|row| row.and_then(|row| row.get(&x)).map_or(&EMPTY_CHUNK, |chunk| chunk));
                if !std::ptr::eq(a, b) && a != b {
                    changed.push(chunk_area(ivec2(x, y)));
                }
            }
        }
        changed
    }
}

impl PartialEq for TileGrid {
    fn eq(&self, other: &Self) -> bool {
        self.changed_chunks(other).is_empty()
    }
}
