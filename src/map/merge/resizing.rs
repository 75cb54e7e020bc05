//! Repeating one side's resize of a map in the other versions, so that their cells line up.

use crate::geometry::{IRect, IVec2};
use crate::map::{Layer, Map, TileGrid, crop_content};

/// About this many cells are compared to score an offset.
const SAMPLE_COUNT: u64 = 1 << 16;

/// Returns `[base, ours, theirs]` with one size, or `None` if that would misplace or drop an edit.
pub(super) fn align_sizes(mut versions: [Map; 3]) -> Option<[Map; 3]> {
    let [base, ours, theirs] = &versions;
    if ours.infinite != base.infinite || theirs.infinite != base.infinite {
        return Some(versions);
    }
    if base.infinite {
        let size = super::Merger::default().pick_value([base.size, ours.size, theirs.size]);
        for map in &mut versions {
            map.size = size;
        }
        return Some(versions);
    }
    let resized_maps = [ours, theirs].into_iter().filter(|map| map.size != base.size);
    let blocks = resized_maps.map(|map| find_kept_block(base, map)).collect::<Option<Vec<_>>>()?;
    let Some(&block) = blocks.first() else { return Some(versions) };
    let is_dropping_edits = |map: &Map| map.size == base.size && has_changes_outside(base, map, block);
    if blocks.last() != Some(&block) || is_dropping_edits(ours) || is_dropping_edits(theirs) {
        return None;
    }
    for map in versions.iter_mut().filter(|map| map.size != block.size()) {
        crop_content(map, block);
    }
    Some(versions)
}

/// Returns whether `map` has a tile outside `block` that `base` lacks.
fn has_changes_outside(base: &Map, map: &Map, block: IRect) -> bool {
    map.all_layers().filter_map(|layer| Some((layer, layer.grid()?))).any(|(layer, grid)| {
        let base_grid = base.layer(*layer.key).and_then(Layer::grid).cloned().unwrap_or_default();
        let mut cells = grid.changed_chunks(&base_grid).into_iter().flat_map(IRect::cells);
        cells.any(|cell| !block.contains(cell) && !grid.get(cell).is_empty() && grid.get(cell) != base_grid.get(cell))
    })
}

/// Returns the cells of `base` that `resized` consists of, if most of its tiles are found there.
///
/// The candidates are the nine anchors of a resize, and the offsets by which the objects and the content have moved.
fn find_kept_block(base: &Map, resized: &Map) -> Option<IRect> {
    let grids: Vec<(&TileGrid, &TileGrid)> =
        resized.all_layers().filter_map(|layer| Some((base.layer(*layer.key)?.grid()?, layer.grid()?))).collect();
    let projection = base.projection();
    let mut origins = Vec::new();
    for object in resized.objects().take(8) {
        if let Some(base_object) = base.objects().find(|other| *other.key == *object.key) {
            let shift = projection.to_plane(base_object.position) - projection.to_plane(object.position);
            origins.push(projection.cell_at(projection.cell_center(IVec2::ZERO) + shift));
        }
    }
    origins
        .extend(IRect::new(IVec2::ZERO, IVec2::splat(3)).cells().map(|anchor| (base.size - resized.size) * anchor / 2));
    for (base_grid, grid) in &grids {
        let [base_bounds, bounds] = [base_grid, grid].map(|grid| grid.content_bounds());
        origins.extend([base_bounds.min - bounds.min, base_bounds.max - bounds.max]);
    }
    // An odd step does not sample the same columns in each row.
    let step = (base.cell_bounds().area() * grids.len() as u64 / SAMPLE_COUNT) as usize | 1;
    let samples: Vec<_> = grids
        .iter()
        .flat_map(|(base_grid, grid)| base_grid.tiles().step_by(step).map(move |tile| (tile, grid)))
        .collect();
    let count_matches =
        |origin: IVec2| samples.iter().filter(|((cell, gid), grid)| grid.get(*cell - origin) == *gid).count();
    // Among equal scores, the last of the reversed list is the first candidate.
    let origin = origins.into_iter().rev().max_by_key(|origin| count_matches(*origin))?;
    let block = IRect::new(origin, resized.size);
    let kept_count = samples.iter().filter(|((cell, _), _)| block.contains(*cell)).count();
    (count_matches(origin) * 4 >= kept_count * 3).then_some(block)
}
