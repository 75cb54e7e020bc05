//! Giving several versions of a map the same GIDs for the same tiles.

use indexmap::IndexMap;

use super::{Map, Name, TilesetSlot, replace_gids, slot_of};

/// Returns what identifies a tileset across versions of a map: its file, or the name of an embedded one.
pub(super) fn get_tileset_identity(slot: &TilesetSlot) -> Name {
    if slot.source.is_empty() { slot.tileset.name.clone() } else { slot.source.replace('\\', "/").into() }
}

/// Returns the identity of each slot, numbered from the second of equal ones.
pub(super) fn list_slot_keys(map: &Map) -> Vec<Name> {
    let mut counts = IndexMap::<Name, usize>::new();
    let create_key = |slot| {
        let identity = get_tileset_identity(slot);
        let count = counts.entry(identity.clone()).or_default();
        *count += 1;
        if *count == 1 { identity } else { format!("{identity} ({count})").into() }
    };
    map.tilesets.iter().map(create_key).collect()
}

/// Returns, for each slot, one more than the highest tile ID that the map uses of it, or 0.
pub(super) fn list_used_id_counts(map: &Map) -> Vec<u32> {
    let mut id_counts = vec![0; map.tilesets.len()];
    let mut previous_number = 0;
    for gid in map.gids() {
        if gid.number() != previous_number
            && let Some(index) = slot_of(&map.tilesets, gid)
        {
            previous_number = gid.number();
            id_counts[index] = id_counts[index].max(gid.number() - map.tilesets[index].first_gid + 1);
        }
    }
    id_counts
}

/// Renumbers `maps` so that a tileset has the same first GID in all that have it, and no two ranges overlap.
///
/// The first map keeps its numbering, unless another uses more tiles of a tileset than it has room for.
pub(super) fn unify_tilesets(maps: &mut [&mut Map]) {
    let tables: Vec<Vec<_>> = maps
        .iter()
        .map(|map| list_slot_keys(map).into_iter().zip(map.tilesets.iter().map(|slot| slot.first_gid)).collect())
        .collect();
    if tables.iter().all(|table| *table == tables[0]) {
        return;
    }
    // For each tileset, its first GID in the first map that has it, and the number of IDs that it needs.
    let mut ranges = IndexMap::<&Name, (u32, u32)>::new();
    for (map, table) in maps.iter().zip(&tables) {
        let mut slots: Vec<_> = table.iter().zip(&map.tilesets).zip(list_used_id_counts(map)).collect();
        slots.sort_by_key(|(((_, first_gid), _), _)| *first_gid);
        for (index, &(((key, first_gid), slot), used_id_count)) in slots.iter().enumerate() {
            // A tileset that has outgrown its range is not this function's concern.
            let capacity = slots.get(index + 1).map(|(((_, next_gid), _), _)| next_gid - first_gid);
            let declared_id_count = match capacity {
                Some(capacity) if slot.tileset.missing => capacity,
                _ => slot.tileset.id_span().min(capacity.unwrap_or(u32::MAX)),
            };
            let (_, id_count) = ranges.entry(key).or_insert((*first_gid, 1));
            *id_count = used_id_count.max(declared_id_count).max(*id_count);
        }
    }
    let mut next_gid = 1;
    for (first_gid, id_count) in ranges.values_mut() {
        *first_gid = next_gid.max(*first_gid);
        next_gid = first_gid.saturating_add(*id_count);
    }
    for (map, table) in maps.iter_mut().zip(&tables) {
        let old_slots = map.tilesets.clone();
        let first_gids: Vec<_> = table.iter().map(|(key, _)| ranges[key].0).collect();
        if table.iter().map(|(_, first_gid)| first_gid).eq(&first_gids) {
            continue;
        }
        replace_gids(map, |gid| match slot_of(&old_slots, gid) {
            Some(index) => gid.with_number(first_gids[index].saturating_add(gid.number() - old_slots[index].first_gid)),
            None => gid,
        });
        for (slot, first_gid) in map.tilesets.iter_mut().zip(first_gids) {
            slot.first_gid = first_gid;
        }
    }
}
