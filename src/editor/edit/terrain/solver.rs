//! Choosing Wang ids so that adjacent tiles match.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lattice::{SLOT_OFFSETS, get_site, list_site_nodes};
use super::wang_index::WangIndex;
use crate::geometry::IVec2;
use crate::map::WangId;

/// The maximum distance from a painted site at which nodes are changed to fit transitions.
const MAX_SPREAD: u8 = 6;
/// The cost per transition step of deviating from a site whose colour is fixed.
const FIXED_SITE_WEIGHT: u32 = 1 << 12;
/// The same for a site that has a colour on the map.
const EXISTING_SITE_WEIGHT: u32 = 8;
/// The same for a site that has none.
const FREE_SITE_WEIGHT: u32 = 1;

/// The state of one solve.
struct TerrainSolver<'a, F> {
    index: &'a WangIndex,
    /// Returns the Wang id of a node on the map, or `None` if it matches anything.
    get_existing_id: F,
    is_in_bounds: &'a dyn Fn(IVec2) -> bool,
    fixed_sites: FxHashMap<IVec2, u8>,
    chosen_ids: FxHashMap<IVec2, WangId>,
    color: u8,
}

/// Returns the new Wang id of each node that has to change so that `sites` have `color`.
pub fn solve_sites(
    index: &WangIndex,
    get_existing_id: impl Fn(IVec2) -> Option<WangId>,
    is_in_bounds: &dyn Fn(IVec2) -> bool,
    sites: &[IVec2],
    color: u8,
) -> FxHashMap<IVec2, WangId> {
    let painted_nodes = sites.iter().flat_map(|&site| list_site_nodes(site)).map(|(node, _)| node);
    if color == 0 && !index.has_gaps {
        // No tile of such a set has an empty slot, so erasing removes whole tiles and constrains no neighbour.
        return painted_nodes.filter(|&node| is_in_bounds(node)).map(|node| (node, WangId::default())).collect();
    }
    let fixed_sites = sites.iter().map(|&site| (site, color)).collect();
    let mut solver =
        TerrainSolver { index, get_existing_id, is_in_bounds, fixed_sites, chosen_ids: FxHashMap::default(), color };
    let mut queue: VecDeque<_> = painted_nodes.map(|node| (node, 0)).collect();
    let mut changed_nodes = Vec::new();
    while let Some((node, depth)) = queue.pop_front() {
        if solver.chosen_ids.contains_key(&node) || !is_in_bounds(node) {
            continue;
        }
        let wang_id = solver.choose_id(node);
        solver.chosen_ids.insert(node, wang_id);
        changed_nodes.push(node);
        for &slot in &index.slots {
            let site = get_site(node, slot);
            let site_color = *solver.fixed_sites.entry(site).or_insert(wang_id.0[slot]);
            for (neighbour, neighbour_slot) in list_site_nodes(site) {
                let is_mismatched =
                    (solver.get_existing_id)(neighbour).is_some_and(|id| id.0[neighbour_slot] != site_color);
                if is_mismatched && depth < MAX_SPREAD {
                    queue.push_back((neighbour, depth + 1));
                }
            }
        }
    }
    solver.reduce_mismatches(changed_nodes);
    solver.chosen_ids
}

impl<F: Fn(IVec2) -> Option<WangId>> TerrainSolver<'_, F> {
    fn get_id(&self, node: IVec2) -> Option<WangId> {
        if !(self.is_in_bounds)(node) {
            return None;
        }
        self.chosen_ids.get(&node).copied().or_else(|| (self.get_existing_id)(node))
    }

    fn list_candidates(&self) -> impl Iterator<Item = WangId> + Clone {
        self.index.samplers.keys().copied().filter(|wang_id| self.index.has_gaps || *wang_id != WangId::default())
    }

    /// Returns the Wang id that keeps the fixed sites, changes the others least, and leaves each neighbour a tile.
    fn choose_id(&self, node: IVec2) -> WangId {
        let mut preferred_id = WangId::default();
        let mut weights = [0; 8];
        for &slot in &self.index.slots {
            let site = get_site(node, slot);
            let find_existing_color = || {
                let own_color = self.get_id(node).map(|wang_id| wang_id.0[slot]);
                own_color.or_else(|| list_site_nodes(site).find_map(|(other, slot)| Some(self.get_id(other)?.0[slot])))
            };
            let (color, weight) = match self.fixed_sites.get(&site) {
                Some(&color) => (color, FIXED_SITE_WEIGHT),
                None => {
                    find_existing_color().map_or((self.color, FREE_SITE_WEIGHT), |color| (color, EXISTING_SITE_WEIGHT))
                }
            };
            preferred_id.0[slot] = color;
            weights[slot] = weight;
        }
        if self.index.has_tile(preferred_id) && self.can_neighbours_match(node, preferred_id) {
            return preferred_id;
        }
        let get_cost = |wang_id: &WangId| {
            let get_slot_cost =
                |&slot: &usize| weights[slot] * self.index.get_distance(preferred_id.0[slot], wang_id.0[slot]);
            self.index.slots.iter().map(get_slot_cost).sum::<u32>()
        };
        let mut candidates: Vec<_> = self.list_candidates().collect();
        candidates.sort_by_cached_key(get_cost);
        let mut valid_candidates =
            candidates.iter().take_while(|wang_id| get_cost(wang_id) < FIXED_SITE_WEIGHT).take(16);
        let best = valid_candidates.find(|wang_id| self.can_neighbours_match(node, **wang_id));
        best.or(candidates.first()).copied().unwrap_or_default()
    }

    /// Returns whether each undecided neighbour would have a matching tile if `node` had `wang_id`.
    fn can_neighbours_match(&self, node: IVec2, wang_id: WangId) -> bool {
        let get_own_color =
            |site| list_site_nodes(site).find(|(other, _)| *other == node).map(|(_, slot)| wang_id.0[slot]);
        for neighbour in SLOT_OFFSETS.map(|offset| node + offset) {
            if self.chosen_ids.contains_key(&neighbour) || self.get_id(neighbour).is_none() {
                continue;
            }
            let mut required_colors = [None; 8];
            for &slot in &self.index.slots {
                let site = get_site(neighbour, slot);
                required_colors[slot] = self.fixed_sites.get(&site).copied().or_else(|| get_own_color(site));
            }
            let is_match = |candidate: WangId| {
                required_colors
                    .iter()
                    .zip(candidate.0)
                    .all(|(required, color)| required.is_none_or(|required| required == color))
            };
            if !self.list_candidates().any(is_match) {
                return false;
            }
        }
        true
    }

    /// Where the set lacks a tile, gives the nodes around `changed_nodes` the Wang ids with fewest mismatches.
    fn reduce_mismatches(&mut self, changed_nodes: Vec<IVec2>) {
        let list_neighbourhood = |node: IVec2| SLOT_OFFSETS.map(|offset| node + offset).into_iter().chain([node]);
        let mut queued_nodes = FxHashSet::default();
        let mut queue: VecDeque<_> =
            changed_nodes.into_iter().flat_map(list_neighbourhood).filter(|node| queued_nodes.insert(*node)).collect();
        while let Some(node) = queue.pop_front() {
            queued_nodes.remove(&node);
            let Some(current_id) = self.get_id(node) else { continue };
            let mut constraints = Vec::new();
            for &slot in &self.index.slots {
                for (other, other_slot) in list_site_nodes(get_site(node, slot)).filter(|(other, _)| *other != node) {
                    constraints.extend(self.get_id(other).map(|other_id| (slot, other_id.0[other_slot])));
                }
            }
            let count_mismatches =
                |wang_id: &WangId| constraints.iter().filter(|(slot, color)| wang_id.0[*slot] != *color).count();
            let mismatch_count = count_mismatches(&current_id);
            // Each change lowers the total number of mismatches, so the loop terminates.
            if mismatch_count > 0
                && let Some(best_id) = self.list_candidates().min_by_key(count_mismatches)
                && count_mismatches(&best_id) < mismatch_count
            {
                self.chosen_ids.insert(node, best_id);
                queue.extend(
                    SLOT_OFFSETS.iter().map(|offset| node + offset).filter(|other| queued_nodes.insert(*other)),
                );
            }
        }
    }
}
