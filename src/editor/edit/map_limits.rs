//! The limits of the file format that an edit can exceed.

use crate::format::limits;
use crate::geometry::{IRect, IVec2};
use crate::map::{CHUNK_SIDE, Content, Map};

/// A total that is over its limit, so that the map could not be saved.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("The map would have {count} {unit}, over the limit of {limit}.")]
pub struct LimitError {
    unit: &'static str,
    count: u64,
    limit: u64,
}

/// The unit and the limit of each total from [`count_totals`].
const LIMITS: [(&str, u64); 4] = [
    ("layers", limits::MAP_LAYERS as u64),
    ("objects", limits::MAP_OBJECTS as u64),
    ("cells in its tile layers", limits::MAP_CELLS),
    ("bytes of uncompressed tile data", limits::FILE_BYTES),
];

/// Returns the totals of `map` in the order of [`LIMITS`], without visiting any cell or object.
fn count_totals(map: &Map) -> [u64; 4] {
    let [mut layer_count, mut object_count, mut cell_count, mut byte_count] = [0; 4];
    for layer in map.all_layers() {
        layer_count += 1;
        object_count += layer.objects().len() as u64;
        let Content::Tiles(tiles) = &layer.content else { continue };
        let area = IRect::new(IVec2::ZERO, if layer.size == IVec2::ZERO { map.size } else { layer.size });
        if map.infinite {
            cell_count += tiles.grid.chunks().count() as u64 * CHUNK_SIDE.pow(2) as u64;
            continue;
        }
        cell_count += area.in_blocks(IVec2::splat(CHUNK_SIDE)).area() * CHUNK_SIDE.pow(2) as u64;
        byte_count += area.area() * limits::get_min_cell_bytes(*tiles.encoding, map.style.syntax);
    }
    [layer_count, object_count, cell_count, byte_count]
}

/// Fails if a total of `map` is over its limit and greater than in `previous_map`, so an oversized map can still shrink.
pub fn check_limits(map: &Map, previous_map: Option<&Map>) -> Result<(), LimitError> {
    for (index, (count, (unit, limit))) in count_totals(map).into_iter().zip(LIMITS).enumerate() {
        if count > limit && previous_map.is_none_or(|previous_map| count > count_totals(previous_map)[index]) {
            return Err(LimitError { unit, count, limit });
        }
    }
    Ok(())
}
