//! Renumbering the tiles of a map.

use crate::map::{Map, replace_gids};

/// Replaces the ids of the tileset at `first_gid` by `get_new_id`, and shifts later tilesets so that it has room for
/// `id_count` ids.
pub fn renumber_tiles(map: &mut Map, first_gid: u32, id_count: u32, get_new_id: impl Fn(u32) -> u32) {
    let range = map.get_gid_range(first_gid);
    let shift = first_gid.saturating_add(id_count).saturating_sub(range.end);
    replace_gids(map, |gid| match gid.number() {
        number if range.contains(&number) => gid.with_number(first_gid.saturating_add(get_new_id(number - first_gid))),
        number if number >= range.end => gid.with_number(number.saturating_add(shift)),
        _ => gid,
    });
    for slot in map.tilesets.iter_mut().filter(|slot| slot.first_gid > first_gid) {
        slot.first_gid = slot.first_gid.saturating_add(shift);
    }
}

/// Returns whether `id_count` ids of the tileset at `first_gid` fit before the next tileset.
pub fn has_room_for_ids(map: &Map, first_gid: u32, id_count: u32) -> bool {
    first_gid.saturating_add(id_count) <= map.get_gid_range(first_gid).end
}
