//! The ways into one map: its own start, the doors of other maps, and its edges.

use std::path::PathBuf;
use std::sync::Arc;

use super::model::{CellFlags, MapModel, Opening};
use crate::engine::{CELL, Start, State, cell_at, cell_rect, cells_under};
use crate::geometry::{DVec2, IRect, IVec2, Rect};
use crate::playthrough::find_fallback_arrival;
use crate::project::files;
use crate::project::index::ProjectIndex;

/// A player that comes up through an edge is assumed to land within this many cells.
const LANDING_DISTANCE: i32 = 6;

pub struct Entry {
    /// Such as `the door from hub.tmx`.
    pub label: String,
    /// The map that the player comes from, or `None` for the map's own start.
    pub source_path: Option<PathBuf>,
    pub start: Start,
    /// For an edge, the cells in which the player may appear.
    pub edge_area: Option<Rect>,
}

/// Returns a typical position for the feet of a player who has come in through `opening`.
fn find_edge_arrival(map: &MapModel, opening: &Opening) -> DVec2 {
    let level = &map.stage.level;
    let center = opening.inside.center();
    let get_feet = |cell| level.standing_point(cell_rect(cell), map.movement.max_size);
    let is_from_above = opening.outside.max.y <= opening.inside.min.y;
    let Some(grid) = map.get_grid().filter(|_| level.world.gravity != 0.0 && !is_from_above) else {
        return get_feet(cell_at(center));
    };
    let is_from_below = opening.outside.min.y >= opening.inside.max.y;
    let opening_cells = cells_under(opening.inside);
    let cells: IRect = if is_from_below { opening_cells.grown(LANDING_DISTANCE) } else { opening_cells };
    let is_floor = |cell: &IVec2| {
        !grid.get_flags(*cell).intersects(CellFlags::WALL | CellFlags::DEADLY | CellFlags::NEIGHBOR | CellFlags::VOID)
            && grid.get_flags(*cell + IVec2::Y).contains(CellFlags::OCCUPIED)
    };
    let origin = center.with_y(opening.inside.max.y - CELL / 2.0);
    let floors = cells.intersection(grid.area).cells().filter(is_floor);
    get_feet(
        floors.min_by_key(|cell| cell_rect(*cell).center().distance_squared(origin) as u64).unwrap_or(cell_at(center)),
    )
}

/// Returns the map's own start, if it has a player.
pub fn find_own_entry(map: &MapModel) -> Option<Entry> {
    State::new(&map.stage.level, &Start::default()).player()?;
    Some(Entry { label: "the start".into(), source_path: None, start: Start::default(), edge_area: None })
}

/// Returns the entries from other maps.
pub fn list_outer_entries(map: &MapModel, index: &ProjectIndex) -> Vec<Entry> {
    let stage = &map.stage;
    let mut entries = Vec::new();
    for (source_path, door) in index.get_incoming_doors(&stage.path) {
        let mut start = Start { arrival: Some(Arc::new(door.clone())), ..Start::default() };
        if State::new(&stage.level, &start).player().is_none() {
            start.at = Some(find_fallback_arrival(stage, source_path, map.movement.max_size));
        }
        let label = format!("the door from {}", files::name(source_path));
        entries.push(Entry { label, source_path: Some(source_path.clone()), start, edge_area: None });
    }
    for opening in map.list_openings() {
        let source_path = stage.map_beyond(&stage.level.neighbors()[opening.neighbor_index].destination);
        entries.push(Entry {
            label: format!("the edge from {}", files::name(&source_path)),
            source_path: Some(source_path),
            start: Start { at: Some(find_edge_arrival(map, &opening)), ..Start::default() },
            edge_area: Some(opening.inside),
        });
    }
    entries
}
