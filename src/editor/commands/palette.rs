//! Choosing tiles in the palette.

use super::tilesets::reserve_tile_id;
use crate::editor::edit::stamp::Stamp;
use crate::editor::tab::TabMut;
use crate::geometry::{IRect, IVec2};
use crate::map::Gid;

/// Creates a stamp from `block` of the palette, whose cells `get_tile_id` maps to ids of the tileset at `first_gid`.
/// Later tilesets are renumbered if one of these ids has no GID yet.
pub fn create_palette_stamp(
    tab: &mut TabMut,
    first_gid: u32,
    block: IRect,
    get_tile_id: impl Fn(IVec2) -> Option<u32>,
) -> Stamp {
    reserve_tile_id(tab, first_gid, block.cells().filter_map(&get_tile_id).max().unwrap_or(0));
    Stamp::from_tiles(block.cells().filter_map(|cell| Some((cell - block.min, Gid(first_gid + get_tile_id(cell)?)))))
}
