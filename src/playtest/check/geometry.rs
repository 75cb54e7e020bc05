//! Geometric queries of a level: its permanent walls, and the routes of its entities.

use rustc_hash::FxHashSet;

use crate::engine::{Cell, Entity, Level, cell_rect, cells_beside, cells_under};
use crate::geometry::{DVec2, IRect, IVec2, Rect};

/// The most cells that one query visits.
pub(super) const MAX_CELL_COUNT: usize = 1 << 20;
/// Overlaps up to this size, in px, are ignored.
const TOLERANCE: f64 = 0.5;
/// A partly solid cell is sampled at this many points along each axis.
const SAMPLE_COUNT: i32 = 8;

/// Whether `cell` is entirely solid and unbreakable.
pub(super) fn is_wall(level: &Level, cell: IVec2) -> bool {
    level.terrain.cell(cell).is_some_and(Cell::is_wall)
}

/// Whether any solid overlaps `area`.
pub(super) fn overlaps_solid(level: &Level, area: Rect) -> bool {
    !level.terrain.is_free(area.grown(-TOLERANCE), &Default::default())
}

/// Whether unbreakable solids cover all of `area`, be they whole cells or collision shapes.
pub(super) fn is_inside_walls(level: &Level, area: Rect) -> bool {
    let cells = cells_under(area);
    let is_covered = |cell: IVec2| {
        let Some(content) = level.terrain.cell(cell) else { return false };
        let local_area = area.translated(-cell_rect(cell).min);
        let part = Rect { min: local_area.min.max(Cell::AREA.min), max: local_area.max.min(Cell::AREA.max) };
        let is_solid_sample = |sample: IVec2| {
            let point = part.min + part.size() * (sample.as_dvec2() + 0.5) / f64::from(SAMPLE_COUNT);
            let mut walls = content.colliders.iter().filter(|collider| !collider.one_way && !collider.breakable);
            walls.any(|collider| collider.overlaps(Rect::new(point, DVec2::ZERO).grown(0.01)))
        };
        content.is_wall() || IRect::new(IVec2::ZERO, IVec2::splat(SAMPLE_COUNT)).cells().all(is_solid_sample)
    };
    !cells.is_empty() && cells.cells().take(MAX_CELL_COUNT).all(is_covered)
}

/// Whether more than half of the cells under `area` are walls.
pub(super) fn is_mostly_walls(level: &Level, area: Rect) -> bool {
    let cells = cells_under(area).intersection(level.terrain.bounds()).cells().take(MAX_CELL_COUNT);
    cells.map(|cell| if is_wall(level, cell) { 1 } else { -1 }).sum::<i32>() > 0
}

/// Returns the cells that `is_open` cells connect to `seeds`, or `None` if there are more than `max_cell_count`.
pub(super) fn flood_fill(
    seeds: impl IntoIterator<Item = IVec2>,
    max_cell_count: usize,
    is_open: impl Fn(IVec2) -> bool,
) -> Option<FxHashSet<IVec2>> {
    let mut pending: Vec<_> = seeds.into_iter().take(max_cell_count + 1).collect();
    let mut visited: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(cell) = pending.pop() {
        if visited.len() > max_cell_count {
            return None;
        }
        pending.extend(cells_beside(cell).into_iter().filter(|&next| is_open(next) && visited.insert(next)));
    }
    Some(visited)
}

/// Returns the vertices of the route of `entity`, relative to its initial position. `None` if it follows no path.
pub(super) fn get_route_offsets(level: &Level, entity: &Entity) -> Option<Vec<DVec2>> {
    let link = level.archetype(entity).traits.iter().find_map(|entity_trait| entity_trait.follows())?;
    let route = level.route(entity.id, link)?;
    Some(route.iter().map(|point| *point - route[0]).collect())
}

/// Returns the bounds of all positions of `entity` along its route, or its own bounds if it has none.
pub fn get_swept_bounds(level: &Level, entity: &Entity) -> Rect {
    let offsets = get_route_offsets(level, entity).unwrap_or_default();
    offsets.into_iter().map(|offset| entity.bounds().translated(offset)).fold(entity.bounds(), Rect::union)
}
