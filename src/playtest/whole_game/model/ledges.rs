//! Divides a map into regions, and finds those that the player may be unable to leave.
//!
//! The ledges form a graph whose edges are easy jumps and falls, and a region is a strongly connected component of it.
//! A real trap has no such edge leading out, so it contains a sink component.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ActionEffect, CellFlags, CellGrid, MapModel};
use crate::engine::{CELL, Entity, Role, area_of, cell_of_feet};
use crate::geometry::{DVec2, IRect, IVec2, Rect, ivec2};

/// The number of cells that an easy jump moves sideways.
const JUMP_LENGTH: i32 = 3;
/// The height limit of an easy jump, in cells.
const MAX_JUMP_HEIGHT: f64 = 8.0;

struct LedgeFinder<'a> {
    map: &'a MapModel,
    grid: &'a CellGrid,
    barrier_cells: FxHashSet<IVec2>,
}

impl LedgeFinder<'_> {
    fn is_solid(&self, cell: IVec2) -> bool {
        let content = self.map.stage.level.terrain.cell(cell);
        self.barrier_cells.contains(&cell)
            || content.is_some_and(|content| {
                content.hazard.is_some() || content.colliders.iter().any(|collider| !collider.one_way)
            })
    }

    /// Whether the player fits with its feet in `cell`.
    fn is_free(&self, cell: IVec2) -> bool {
        let height = (self.map.movement.max_size.y / CELL).ceil() as i32;
        self.map.stage.level.terrain.bounds().contains(cell)
            && (0..height).all(|offset| !self.is_solid(cell - IVec2::Y * offset))
    }

    fn is_ledge(&self, cell: IVec2) -> bool {
        let below = cell + IVec2::Y;
        let is_hazard = self.map.stage.level.terrain.cell(below).is_some_and(|content| content.hazard.is_some());
        self.grid.get_flags(below).contains(CellFlags::OCCUPIED) && !is_hazard && self.is_free(cell)
    }

    /// Returns the ledges, and for each cell the index of the ledge that a fall from it ends on.
    fn find_ledges(&self) -> (Vec<IRect>, FxHashMap<IVec2, usize>) {
        let bounds = self.map.stage.level.terrain.bounds();
        let mut ledges: Vec<IRect> = Vec::new();
        let mut landings = FxHashMap::default();
        for cell in
            (bounds.min.y..bounds.max.y).rev().flat_map(|y| (bounds.min.x..bounds.max.x).map(move |x| ivec2(x, y)))
        {
            if self.is_ledge(cell) {
                match ledges.last_mut().filter(|ledge| ledge.contains(cell - IVec2::X)) {
                    Some(ledge) => ledge.max.x += 1,
                    None => ledges.push(IRect::new(cell, IVec2::ONE)),
                }
                landings.insert(cell, ledges.len() - 1);
            } else if let Some(&index) = landings.get(&(cell + IVec2::Y)).filter(|_| self.is_free(cell)) {
                landings.insert(cell, index);
            }
        }
        (ledges, landings)
    }

    /// Returns the cells that easy moves from `ledge` pass through.
    fn list_jump_cells(&self, ledge: IRect, jump_height: i32) -> Vec<IVec2> {
        let mut cells = Vec::new();
        for start in ledge.cells() {
            if self.map.stage.level.terrain.is_ladder(start + IVec2::Y) {
                cells.push(start + IVec2::Y);
            }
            for height in (0..=jump_height).take_while(|height| self.is_free(start - IVec2::Y * *height)) {
                let apex = start - IVec2::Y * height;
                let length = if height == 0 { 1 } else { JUMP_LENGTH };
                for direction in [IVec2::X, IVec2::NEG_X] {
                    cells.extend(
                        (0..=length).map(|step| apex + direction * step).take_while(|cell| self.is_free(*cell)),
                    );
                }
            }
        }
        cells
    }
}

/// Returns the vertices in the order in which a depth-first search finishes them.
fn list_postorder(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut is_visited = vec![false; successors.len()];
    let mut postorder = Vec::new();
    for root in 0..successors.len() {
        if std::mem::replace(&mut is_visited[root], true) {
            continue;
        }
        let mut stack = vec![(root, successors[root].iter())];
        while let Some((vertex, remaining)) = stack.last_mut() {
            if let Some(&next) = remaining.find(|next| !is_visited[**next]) {
                is_visited[next] = true;
                stack.push((next, successors[next].iter()));
            } else {
                postorder.push(*vertex);
                stack.pop();
            }
        }
    }
    postorder
}

/// Returns for each vertex one representative vertex of its strongly connected component, by Kosaraju's algorithm.
fn find_components(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (vertex, next_vertices) in successors.iter().enumerate() {
        for &next in next_vertices {
            predecessors[next].push(vertex);
        }
    }
    let mut representatives = vec![None; successors.len()];
    for root in list_postorder(successors).into_iter().rev() {
        let mut pending = vec![root];
        while let Some(vertex) = pending.pop() {
            if representatives[vertex].is_none() {
                representatives[vertex] = Some(root);
                pending.extend(&predecessors[vertex]);
            }
        }
    }
    representatives.into_iter().flatten().collect()
}

/// Identifies a region within its map. It is one of its cells.
pub type RegionId = IVec2;

#[derive(Default)]
pub struct Regions {
    /// The region of each cell of a ledge.
    ids_by_cell: FxHashMap<IVec2, RegionId>,
    /// The regions that an easy move leads out of.
    open_ids: FxHashSet<RegionId>,
    /// Where the player may be trapped: the sinks, the arrivals of doors within the map, the checkpoints, and wind and
    /// water. Each is a list of areas for the player's feet.
    pub survey_areas: Vec<Vec<Rect>>,
}

impl Regions {
    pub fn new(map: &MapModel) -> Self {
        let level = &map.stage.level;
        let grid = map.get_grid().filter(|_| level.world.gravity > 0.0);
        let mut regions = grid.map(|grid| Self::from_ledges(map, grid)).unwrap_or_default();
        for action in &map.actions {
            if let ActionEffect::Teleport(feet) | ActionEffect::Checkpoint(feet) = action.effect {
                regions.survey_areas.push(vec![Rect::new(feet - DVec2::Y, DVec2::ZERO).grown(CELL / 2.0)]);
            }
        }
        let flows = level.zones().iter().filter(|zone| zone.is(Role::Medium));
        regions.survey_areas.extend(flows.map(|zone| vec![zone.area]));
        regions
    }

    fn from_ledges(map: &MapModel, grid: &CellGrid) -> Self {
        let barriers = map.objects.iter().filter_map(|object| object.barrier_cells);
        let barrier_cells = barriers.flat_map(|cells| cells.intersection(grid.area).cells()).collect();
        let finder = LedgeFinder { map, grid, barrier_cells };
        let jump_height = (map.movement.standing_rise / CELL).min(MAX_JUMP_HEIGHT) as i32;
        let (ledges, landings) = finder.find_ledges();
        let find_successors = |ledge: &IRect| {
            let cells = finder.list_jump_cells(*ledge, jump_height);
            let mut indices: Vec<_> = cells.iter().filter_map(|cell| landings.get(cell).copied()).collect();
            indices.sort_unstable();
            indices.dedup();
            indices
        };
        let successors: Vec<_> = ledges.iter().map(find_successors).collect();
        let region_ids: Vec<_> = find_components(&successors).into_iter().map(|index| ledges[index].min).collect();
        let mut regions = Self::default();
        for (ledge_index, &region_id) in region_ids.iter().enumerate() {
            regions.ids_by_cell.extend(ledges[ledge_index].cells().map(|cell| (cell, region_id)));
            if successors[ledge_index].iter().any(|&next| region_ids[next] != region_id) {
                regions.open_ids.insert(region_id);
            }
        }
        let mut sink_areas = indexmap::IndexMap::<_, Vec<_>>::new();
        for (ledge, region_id) in ledges.iter().zip(region_ids).filter(|(_, region_id)| regions.is_sink(*region_id)) {
            sink_areas.entry(region_id).or_default().push(area_of(*ledge));
        }
        regions.survey_areas = sink_areas.into_values().collect();
        regions
    }

    /// Whether the feet of `player` are in the survey area with this `index`.
    pub fn is_in_survey_area(&self, index: usize, player: &Entity) -> bool {
        self.survey_areas[index].iter().any(|area| area.contains(player.feet() - DVec2::Y))
    }

    /// Whether no easy move leads out of the region.
    pub fn is_sink(&self, region_id: RegionId) -> bool {
        !self.open_ids.contains(&region_id)
    }

    /// Returns the region of the ledge that `player` stands on.
    pub fn find_region(&self, player: &Entity) -> Option<RegionId> {
        let offsets = [0.0, -0.49, 0.49].map(|share| DVec2::X * share * player.size.x);
        let mut cells = offsets.into_iter().map(|offset| cell_of_feet(player.feet() + offset));
        cells.find_map(|cell| self.ids_by_cell.get(&cell).copied()).filter(|_| player.on_ground)
    }
}
