//! Finding or adding, in one map, the tilesets that tiles of another map belong to.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::gids::{has_room_for_ids, renumber_tiles};
use super::tilesets::get_tileset_path;
use crate::map::{Gid, Image, Map, Tileset, TilesetSlot, slot_of};
use crate::project::{adopt_slot, files};

/// Returns the distinct tile numbers of `gids` for each index of `slots` that has any.
pub fn group_numbers_by_slot(slots: &[TilesetSlot], gids: impl Iterator<Item = Gid>) -> BTreeMap<usize, Vec<u32>> {
    let mut numbers = FxHashSet::default();
    let mut previous_gid = Gid::EMPTY;
    for gid in gids {
        if std::mem::replace(&mut previous_gid, gid) != gid {
            numbers.insert(gid.number());
        }
    }
    let mut groups = BTreeMap::<usize, Vec<u32>>::new();
    for number in numbers {
        if let Some(index) = slot_of(slots, Gid(number)) {
            groups.entry(index).or_default().push(number);
        }
    }
    groups
}

/// Returns whether each tile id of `source` shows the same pixels in `target`.
fn has_same_pixels(source: &Tileset, target: &Tileset) -> bool {
    let is_same_image = |left: &Option<Image>, right: &Option<Image>| match (left, right) {
        (Some(left), Some(right)) if left.embedded.is_none() && right.embedded.is_none() => {
            left.color_key == right.color_key
                && files::resolve(&source.directory, &left.source) == files::resolve(&target.directory, &right.source)
        }
        _ => left == right,
    };
    if source.missing || target.missing || source.offset != target.offset {
        return false;
    }
    if source.image.is_none() {
        let mut tiles = source.tiles.iter();
        return target.image.is_none()
            && tiles
                .all(|tile| target.tiles.get(tile.id).is_some_and(|other| is_same_image(&tile.image, &other.image)));
    }
    let get_grid = |tileset: &Tileset| (tileset.tile_size, tileset.margin, tileset.spacing);
    get_grid(source) == get_grid(target) && is_same_image(&source.image, &target.image)
}

/// Returns the index of the tileset of `map` that stands for `slot`, whose paths are relative to `directory`.
///
/// That is the same file. If either is embedded, it is one with the same pixels and the same name or tile data.
fn find_matching_slot(map: &Map, slot: &TilesetSlot, directory: &Path) -> Option<usize> {
    let path = get_tileset_path(directory, slot);
    let rank_slot = |other: &TilesetSlot| {
        let other_path = get_tileset_path(&map.directory, other);
        if path.is_some() && other_path.is_some() {
            return (path == other_path).then_some(0);
        }
        if !has_same_pixels(&slot.tileset, &other.tileset) {
            return None;
        }
        match (slot.tileset.name == other.tileset.name, slot.tileset.tiles == other.tileset.tiles) {
            (true, true) => Some(1),
            (true, false) => Some(2),
            (false, true) if slot.tileset.properties == other.tileset.properties => Some(3),
            (false, _) => None,
        }
    };
    let candidates = map.tilesets.iter().enumerate().filter_map(|(index, other)| Some((rank_slot(other)?, index)));
    candidates.min().map(|(_, index)| index)
}

/// Gives `map` the tilesets of `gids` that it lacks, and returns the function from those GIDs to the ones of `map`.
///
/// `slots` are the tilesets that `gids` refer to, with paths relative to `directory`.
pub fn adopt_tilesets(
    map: &mut Map,
    slots: &[TilesetSlot],
    directory: &Path,
    gids: &mut dyn Iterator<Item = Gid>,
) -> impl Fn(Gid) -> Gid + use<> {
    let mut adopted_slots = Vec::new();
    for (source_index, numbers) in group_numbers_by_slot(slots, gids) {
        let slot = &slots[source_index];
        let index = find_matching_slot(map, slot, directory).or_else(|| {
            let first_gid = adopt_slot(map, slot, directory);
            slot_of(&map.tilesets, Gid(first_gid))
        });
        let Some(index) = index else { continue };
        let id_count = numbers.iter().max().map_or(0, |number| number - slot.first_gid + 1);
        let first_gid = map.tilesets[index].first_gid;
        if !has_room_for_ids(map, first_gid, id_count) {
            renumber_tiles(map, first_gid, id_count, |id| id);
        }
        adopted_slots.push((slot.first_gid, index, numbers));
    }
    // Making room may shift first GIDs, so they are read only now.
    let mut new_numbers = FxHashMap::default();
    for (old_first_gid, index, numbers) in adopted_slots {
        let first_gid = map.tilesets[index].first_gid;
        new_numbers.extend(numbers.into_iter().map(|number| (number, number - old_first_gid + first_gid)));
    }
    move |gid| new_numbers.get(&gid.number()).map_or(Gid::EMPTY, |&number| gid.with_number(number))
}
