//! Distances to a set of target cells, the search's heuristic. They are estimates only.

use super::cache::EstimateBytes;
use super::navigation_grid::{BREAKABLE, DEADLY, DOOR, FOOTING, NavigationGrid, ONE_WAY, WALL};

const UNKNOWN: u16 = u16::MAX;
/// Added where open cells connect to the target, but no modeled sequence of jumps does.
/// It exceeds every real distance.
pub const NO_JUMP_PATH_PENALTY: f64 = 1e5;
/// The distance from a cell that walls separate from every target.
pub const DISCONNECTED: f64 = 1e6;
/// Layers of a jump beyond its rise, for the cells that it crosses at its apex.
const HANG: u8 = 1;
/// With more states than this, gravity is left out of the estimate.
const MAX_STATES: usize = 1 << 24;

/// Distances in cells.
pub struct DistanceField {
    /// Through open cells, ignoring gravity.
    flying_distances: Vec<u16>,
    /// By running, jumping and falling: for each cell, one distance per number of cells that can still be risen.
    jumping_distances: Vec<u16>,
    layers: usize,
}

impl EstimateBytes for DistanceField {
    fn estimate_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.flying_distances) + size_of_val(&*self.jumping_distances)
    }
}

/// Returns the shortest distances from `sources` by Dial's algorithm, for integer edge lengths below 16.
fn compute_distances(
    node_count: usize,
    sources: impl IntoIterator<Item = usize>,
    mut visit_edges: impl FnMut(usize, &mut dyn FnMut(usize, u16)),
) -> Vec<u16> {
    let mut distances = vec![UNKNOWN; node_count];
    let mut buckets: [Vec<u32>; 16] = Default::default();
    for source in sources {
        distances[source] = 0;
        buckets[0].push(source as u32);
    }
    for distance in 0..UNKNOWN - 16 {
        if buckets.iter().all(Vec::is_empty) {
            break;
        }
        for node in std::mem::take(&mut buckets[usize::from(distance % 16)]) {
            if distances[node as usize] == distance {
                visit_edges(node as usize, &mut |other, length| {
                    if distance + length < distances[other] {
                        distances[other] = distance + length;
                        buckets[usize::from((distance + length) % 16)].push(other as u32);
                    }
                });
            }
        }
    }
    distances
}

fn get_cell_cost(flags: u8) -> u16 {
    1 + if flags & BREAKABLE != 0 { 3 } else { 0 } + if flags & (DEADLY | DOOR) != 0 { 8 } else { 0 }
}

impl DistanceField {
    pub fn new(grid: &NavigationGrid, targets: &[usize]) -> Self {
        let width = grid.width;
        // A target inside a wall would connect the two sides of that wall.
        let targets: Vec<_> = targets.iter().copied().filter(|&cell| grid.flags[cell] & WALL == 0).collect();
        let flying_distances = compute_distances(grid.flags.len(), targets.iter().copied(), |cell, visit_edge| {
            for source in [cell - 1, cell + 1, cell - width, cell + width] {
                if grid.flags[source] & WALL == 0 {
                    visit_edge(source, get_cell_cost(grid.flags[source]));
                }
            }
            for door in grid.iter_doors_to(cell) {
                visit_edge(door, 1);
            }
        });
        let layers = usize::from(grid.jump_range.rise + HANG) + 1;
        if grid.jump_range.rise == 0 || grid.flags.len() * layers > MAX_STATES {
            return Self { flying_distances, jumping_distances: Vec::new(), layers };
        }
        let top_layer = layers - 1;
        let is_open = |cell: usize| grid.flags[cell] & (WALL | DEADLY) == 0;
        let highest_layers = Self::compute_highest_layers(grid, top_layer);
        // Each edge is followed backwards: from where a move ends to where it may have begun.
        let sources = targets.iter().flat_map(|&cell| (0..layers).map(move |layer| cell * layers + layer));
        let jumping_distances = compute_distances(grid.flags.len() * layers, sources, |node, visit_edge| {
            let (cell, layer) = (node / layers, node % layers);
            let mut visit_source = |cell: usize, layer: usize, extra_cost: u8| {
                if is_open(cell) && layer <= usize::from(highest_layers[cell]) {
                    visit_edge(cell * layers + layer, get_cell_cost(grid.flags[cell]) + u16::from(extra_cost));
                }
            };
            // A cell with footing restores the full jump, so all of its layers are equivalent.
            let has_footing = grid.flags[cell] & FOOTING != 0;
            if has_footing && layer < top_layer {
                return;
            }
            let arrivals = if has_footing { 0..top_layer + 1 } else { layer..layer + 1 };
            let mut visit_diagonal_edges = |cell: usize, vertical_neighbor: usize, layers: std::ops::Range<usize>| {
                for step in [1, usize::MAX] {
                    let mut side_cell = cell;
                    let mut source_cell = vertical_neighbor;
                    for column_count in 0..=grid.jump_range.glide {
                        for layer in layers.clone() {
                            visit_source(source_cell, layer, column_count.saturating_sub(1));
                        }
                        side_cell = side_cell.wrapping_add(step);
                        source_cell = source_cell.wrapping_add(step);
                        if !is_open(source_cell) || !(is_open(side_cell) || is_open(vertical_neighbor)) {
                            break;
                        }
                    }
                }
            };
            let is_inside = |cell: usize| grid.flags[cell] & WALL == 0;
            if is_inside(cell + width) {
                visit_diagonal_edges(
                    cell,
                    cell + width,
                    (arrivals.start + 1).max(usize::from(HANG) + 1)..(arrivals.end + 1).min(layers),
                );
            }
            if arrivals.start == 0 && is_inside(cell - width) && grid.flags[cell] & ONE_WAY == 0 {
                visit_diagonal_edges(cell, cell - width, 0..layers);
            }
            for beside in [cell - 1, cell + 1] {
                for layer in arrivals.start + 1..(arrivals.end + 1).min(layers) {
                    visit_source(beside, layer, 0);
                }
                if arrivals.start == 0 {
                    for layer in 1..layers {
                        visit_source(beside, layer, 0);
                    }
                }
            }
            for door in grid.iter_doors_to(cell) {
                for layer in 0..layers {
                    visit_edge(door * layers + layer, 1);
                }
            }
        });
        Self { flying_distances, jumping_distances, layers }
    }

    /// Returns the maximum remaining rise in each cell, which prunes unreachable states.
    fn compute_highest_layers(grid: &NavigationGrid, top_layer: usize) -> Vec<u8> {
        let footholds = (0..grid.flags.len()).filter(|&cell| grid.flags[cell] & (FOOTING | WALL) == FOOTING);
        let spent_rises = compute_distances(grid.flags.len(), footholds, |cell, visit_edge| {
            let above = cell - grid.width;
            let beside_above =
                (1..=usize::from(grid.jump_range.glide)).flat_map(|step| [above.saturating_sub(step), above + step]);
            for next in [cell - 1, cell + 1, above].into_iter().chain(beside_above) {
                if grid.flags[next] & WALL == 0 {
                    visit_edge(next, 1);
                }
            }
        });
        spent_rises.into_iter().map(|spent_rise| top_layer.saturating_sub(spent_rise.into()) as u8).collect()
    }

    fn get_jumping_distance(&self, grid: &NavigationGrid, cell: usize, rise_left: usize) -> Option<u16> {
        let layer = if grid.flags[cell] & FOOTING != 0 { self.layers } else { rise_left };
        self.jumping_distances
            .get(cell * self.layers..=cell * self.layers + layer.min(self.layers - 1))?
            .iter()
            .copied()
            .min()
            .filter(|&distance| distance != UNKNOWN)
    }

    /// Returns the distance from a cell for a player who can still rise `rise_left` cells.
    #[inline]
    pub fn get_distance(&self, grid: &NavigationGrid, cell: usize, rise_left: usize) -> f64 {
        let flying_distance = f64::from(self.flying_distances[cell]);
        match self.get_jumping_distance(grid, cell, rise_left) {
            Some(distance) => distance.into(),
            None if self.flying_distances[cell] == UNKNOWN => DISCONNECTED,
            None if self.jumping_distances.is_empty() => flying_distance,
            None => flying_distance * 1.5 + NO_JUMP_PATH_PENALTY,
        }
    }
}
