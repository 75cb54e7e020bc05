//! Arranges maps that have no position in a world, each beside the door that leads to it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::world::find_free_offset;
use crate::geometry::{DVec2, IRect, IVec2, ivec2};
use crate::project::PlacedMap;

/// The gap between arranged maps, as a fraction of the median of their shorter sides.
const GAP_FRACTION: f64 = 0.25;
/// The preferred ratio of width to height for the rows of unconnected maps.
const ASPECT_RATIO: f64 = 1.8;

/// A point of a map, in its pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct MapPoint {
    pub map_path: PathBuf,
    pub position: DVec2,
}

/// A door from one map to another.
#[derive(Clone, Debug, PartialEq)]
pub struct DoorLink {
    pub source: MapPoint,
    pub target: MapPoint,
}

/// A link as seen from one of its maps.
struct Edge {
    position: DVec2,
    other_index: usize,
    other_position: DVec2,
}

struct DoorLayout {
    maps: Vec<PlacedMap>,
    edges: Vec<Vec<Edge>>,
    is_placed: Vec<bool>,
    gap: i32,
}

/// Returns `free_maps`, which must be at position zero, arranged around `fixed_maps`. They touch no other map, so
/// that storing the result in a world connects no edges.
pub fn arrange_by_doors(fixed_maps: &[PlacedMap], free_maps: Vec<PlacedMap>, links: &[DoorLink]) -> Vec<PlacedMap> {
    let mut short_sides: Vec<_> = free_maps.iter().map(|map| map.rect.size().min_element()).collect();
    short_sides.sort_unstable();
    let Some(median_side) = short_sides.get(short_sides.len() / 2) else { return free_maps };
    let gap = ((f64::from(*median_side) * GAP_FRACTION) as i32).max(16);
    let maps = [fixed_maps, &free_maps].concat();
    let is_placed = (0..maps.len()).map(|index| index < fixed_maps.len()).collect();
    let mut layout = DoorLayout { edges: list_edges(&maps, links), maps, is_placed, gap };

    let fixed_component = layout.place_component((0..fixed_maps.len()).collect());
    let mut components = Vec::new();
    for index in fixed_maps.len()..layout.maps.len() {
        if !std::mem::replace(&mut layout.is_placed[index], true) {
            components.push(layout.place_component(vec![index]));
        }
    }
    layout.pack_components(layout.compute_bounds(&fixed_component), &components);
    layout.maps.split_off(fixed_maps.len())
}

fn list_edges(maps: &[PlacedMap], links: &[DoorLink]) -> Vec<Vec<Edge>> {
    let indices: FxHashMap<&Path, usize> = maps.iter().enumerate().map(|(index, map)| (&*map.path, index)).collect();
    let mut edges: Vec<Vec<Edge>> = maps.iter().map(|_| Vec::new()).collect();
    // Outgoing edges come first, so that they decide where a map goes.
    let forward_ends = links.iter().map(|link| (&link.source, &link.target));
    for (near, far) in forward_ends.clone().chain(forward_ends.map(|(source, target)| (target, source))) {
        if let Some((&index, &other_index)) = indices.get(&*near.map_path).zip(indices.get(&*far.map_path)) {
            edges[index].push(Edge { position: near.position, other_index, other_position: far.position });
        }
    }
    edges
}

/// Returns the offset that puts `other` beside `map`, on the side that the two ends of `edge` suggest.
fn compute_side_offset(map: &PlacedMap, other: &PlacedMap, edge: &Edge, gap: i32) -> IVec2 {
    let door = edge.position + map.position.as_dvec2();
    let get_direction = |rect: IRect, point: DVec2| (point - rect.as_rect().center()) / rect.as_rect().size();
    // A door of a side view stands on the floor, which says little about up or down.
    let direction =
        (get_direction(map.rect, door) - get_direction(other.rect, edge.other_position)) * DVec2::new(1.0, 0.9);
    let axis = direction.abs().max_position();
    let mut offset = (door - edge.other_position).as_ivec2();
    offset[axis] = if direction[axis] >= 0.0 {
        map.rect.grown(gap).max[axis].saturating_sub(other.rect.min[axis])
    } else {
        map.rect.grown(gap).min[axis].saturating_sub(other.rect.max[axis])
    };
    offset
}

impl DoorLayout {
    /// Places every map that doors connect with the placed maps `indices`, breadth first. Returns all of them.
    fn place_component(&mut self, mut indices: Vec<usize>) -> Vec<usize> {
        let mut obstacles: Vec<_> = indices.iter().map(|&index| self.maps[index].rect).collect();
        let mut queue = VecDeque::from(indices.clone());
        while let Some(index) = queue.pop_front() {
            for edge in &self.edges[index] {
                if std::mem::replace(&mut self.is_placed[edge.other_index], true) {
                    continue;
                }
                let offset = compute_side_offset(&self.maps[index], &self.maps[edge.other_index], edge, self.gap);
                let other = &mut self.maps[edge.other_index];
                other.translate(offset);
                other.translate(find_free_offset(other.rect, &obstacles, self.gap));
                obstacles.push(other.rect);
                indices.push(edge.other_index);
                queue.push_back(edge.other_index);
            }
        }
        indices
    }

    fn compute_bounds(&self, indices: &[usize]) -> IRect {
        indices.iter().map(|&index| self.maps[index].rect).fold(IRect::default(), IRect::union)
    }

    /// Moves `components` into rows below `fixed_bounds`.
    fn pack_components(&mut self, fixed_bounds: IRect, components: &[Vec<usize>]) {
        let all_bounds: Vec<_> =
            components.iter().map(|indices| self.compute_bounds(indices).grown(self.gap)).collect();
        let total_area: f64 = all_bounds.iter().map(|bounds| bounds.area() as f64).sum();
        let row_width = ((total_area * ASPECT_RATIO).sqrt() as i32).max(fixed_bounds.size().x);
        let mut row = IRect::new(ivec2(fixed_bounds.min.x, fixed_bounds.max.y), IVec2::ZERO);
        for (indices, bounds) in components.iter().zip(all_bounds) {
            if row.size().x.saturating_add(bounds.size().x / 2) > row_width {
                row = IRect::new(ivec2(row.min.x, row.max.y), IVec2::ZERO);
            }
            let offset = ivec2(row.max.x, row.min.y).saturating_sub(bounds.min);
            row = row.union(bounds.translated(offset));
            for &index in indices {
                self.maps[index].translate(offset);
            }
        }
    }
}
