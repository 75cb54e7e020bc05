//! Edits of a world's entries, and the geometry of arranging maps.

use std::path::Path;

use crate::geometry::{DVec2, IRect, IVec2};
use crate::map::{World, WorldEntry};
use crate::project::{PlacedMap, WorldLayout, files};

/// Moves `entry` by `offset`, and updates its size to `map_size` unless the file omits it.
pub fn move_entry(entry: &mut WorldEntry, offset: IVec2, map_size: IVec2) {
    entry.position = entry.position.saturating_add(offset);
    if entry.size != IVec2::ZERO {
        entry.size = map_size;
    }
}

/// Appends an entry for `map` to the world at `world_path`.
pub fn add_entry(world: &mut World, world_path: &Path, map: &PlacedMap) {
    let file_name = files::reference(files::parent_directory(world_path), &map.path).into();
    world.maps.push(WorldEntry { file_name, position: map.position, size: map.rect.size() });
}

/// Removes the entries of the world at `world_path` for whose map `predicate` holds.
pub fn remove_entries(world: &mut World, world_path: &Path, predicate: impl Fn(&Path) -> bool) {
    let directory = files::parent_directory(world_path);
    world.maps.retain(|entry| !predicate(&files::resolve(directory, &entry.file_name)));
}

/// Returns the offset nearest to `offset` that puts `map` on `grid`. On each axis, an edge of a nearby map that is
/// within `tolerance` takes precedence. Maps for which `is_moving` holds are ignored.
pub fn snap_offset(
    layout: &WorldLayout,
    map: &PlacedMap,
    offset: DVec2,
    (grid, tolerance): (IVec2, f64),
    is_moving: impl Fn(&Path) -> bool,
) -> IVec2 {
    let position = map.position.as_dvec2();
    let grid = grid.max(IVec2::ONE).as_dvec2();
    let mut snapped_offset = ((position + offset) / grid).round() * grid - position;
    let rect = map.rect.as_rect();
    let mut distances = DVec2::splat(tolerance);
    for other in layout.find_maps_in(IRect::covering(rect.translated(offset).grown(tolerance))) {
        if is_moving(&other.path) {
            continue;
        }
        let other_rect = other.rect.as_rect();
        let candidates = [
            other_rect.min - rect.max,
            other_rect.max - rect.min,
            other_rect.min - rect.min,
            other_rect.max - rect.max,
        ];
        for candidate in candidates {
            let candidate_distances = (candidate - offset).abs();
            snapped_offset = DVec2::select(candidate_distances.cmplt(distances), candidate, snapped_offset);
            distances = distances.min(candidate_distances);
        }
    }
    snapped_offset.as_ivec2()
}

/// Returns the shortest offset along one axis after which `rect` is at least `gap` away from all `obstacles`.
pub fn find_free_offset(rect: IRect, obstacles: &[IRect], gap: i32) -> IVec2 {
    let find_offset = |(axis, sign): (usize, i64)| {
        // The interval on `axis`, mirrored for a negative `sign`.
        let get_interval = |rect: IRect| {
            let [start, end] = [rect.min[axis], rect.max[axis]].map(|value| i64::from(value) * sign);
            (start.min(end), start.max(end))
        };
        let is_in_path =
            |other: &IRect| other.min[1 - axis] < rect.max[1 - axis] && rect.min[1 - axis] < other.max[1 - axis];
        let mut intervals: Vec<_> =
            obstacles.iter().map(|other| other.grown(gap)).filter(is_in_path).map(get_interval).collect();
        intervals.sort_unstable();
        let (start, end) = get_interval(rect);
        let mut distance = 0;
        for (other_start, other_end) in intervals {
            if other_start < end + distance {
                distance = distance.max(other_end - start);
            }
        }
        IVec2::AXES[axis] * (distance.min(i32::MAX.into()) * sign) as i32
    };
    let offsets = [(0, 1), (1, 1), (0, -1), (1, -1)].map(find_offset);
    offsets.into_iter().min_by_key(|offset| offset.abs().max_element()).unwrap_or_default()
}
