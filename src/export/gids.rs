//! Makes the GIDs of a resolved map unambiguous: disjoint ranges, and no GID outside them.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::map::{Gid, Layer, Map, Orientation, TileGrid, Tileset, TilesetSlot, slot_of};
use crate::project::{AssetCache, Error, LoadedMap, Result};

/// One more than the highest tile number. The bits above it are flags.
const GID_LIMIT: u32 = Gid::TURN_120;
/// The maximum number of stray GIDs that a warning lists.
const MAX_LISTED_GIDS: usize = 8;

/// Returns the distinct nonzero GIDs, with their flags, of all cells and objects.
pub fn collect_used_gids(map: &Map) -> BTreeSet<Gid> {
    collect_distinct_gids(map.all_layers().filter_map(Layer::grid), map.objects().map(|object| object.gid))
}

/// Returns the distinct nonzero GIDs, with their flags, among the cells of `grids` and `other_gids`.
pub fn collect_distinct_gids<'a>(
    grids: impl IntoIterator<Item = &'a TileGrid>,
    other_gids: impl IntoIterator<Item = Gid>,
) -> BTreeSet<Gid> {
    let mut used_gids: BTreeSet<Gid> = BTreeSet::new();
    // A direct-mapped cache avoids a set lookup for almost every cell.
    let mut cache = vec![Gid::EMPTY; 1 << 16];
    let mut insert = |gid: Gid| {
        let entry = &mut cache[usize::from((gid.0 ^ (gid.0 >> 16)) as u16)];
        if *entry != gid && gid != Gid::EMPTY {
            *entry = gid;
            used_gids.insert(gid);
        }
    };
    for (_, chunk) in grids.into_iter().flat_map(TileGrid::chunks) {
        for gid in chunk.iter() {
            insert(*gid);
        }
    }
    for gid in other_gids {
        insert(gid);
    }
    used_gids
}

/// Replaces the GID of every cell and object by the result of `replace`, which must keep [`Gid::EMPTY`].
pub fn replace_gids(map: &mut Map, replace: impl Fn(Gid) -> Gid) {
    map.visit_layers_mut(|layer| {
        if let Some(grid) = layer.grid_mut() {
            grid.replace(&replace);
        }
    });
    map.edit_objects(|object| replace(object.gid) != object.gid, |object| object.gid = replace(object.gid));
}

/// Returns the warning about hexagonal rotation by 120°, if the map has any. [`remove_rotation`] clears that flag.
pub fn find_rotation_loss(map: &Map) -> Option<String> {
    let has_rotation = map.orientation == Orientation::Hexagonal && map.gids().any(|gid| gid.has(Gid::TURN_120));
    has_rotation.then(|| "Hex rotation by 120° is left out: neither the `tiled` crate nor Phaser 3 reads it".into())
}

/// Clears hexagonal rotation by 120°, and returns the warning if the map had any.
pub fn remove_rotation(map: &mut Map) -> Option<String> {
    let warning = find_rotation_loss(map)?;
    replace_gids(map, |gid| Gid(gid.0 & !Gid::TURN_120));
    Some(warning)
}

/// Starts the GID range of each tileset where the previous one ends, as Tiled does. The ranges must be disjoint.
pub fn close_gid_gaps(map: &mut Map) {
    let source_slots = map.tilesets.clone();
    let mut next_free_gid = 1;
    let mut shifts = Vec::new();
    for slot in &mut map.tilesets {
        shifts.push(slot.first_gid - next_free_gid);
        slot.first_gid = next_free_gid;
        next_free_gid += slot.tileset.id_span();
    }
    if shifts.iter().any(|shift| *shift != 0) {
        replace_gids(map, |gid| slot_of(&source_slots, gid).map_or(gid, |index| Gid(gid.0 - shifts[index])));
    }
}

/// Whether a resolved tileset has the tile `id`. It has every tile if its size is unknown for lack of an image.
fn has_tile(tileset: &Tileset, id: u32, assets: &AssetCache) -> bool {
    match &tileset.image {
        Some(image) => id < tileset.tile_count.unwrap_or(0) || assets.measure_image(&tileset.directory, image).is_err(),
        None => tileset.tiles.get(id).is_some() || tileset.images().next().is_none(),
    }
}

/// Clears the GIDs that refer to no tile, makes the GID ranges disjoint, and returns the warnings.
pub fn remove_stray_gids(map: &mut Map, loaded: &LoadedMap, assets: &AssetCache) -> Result<Vec<String>> {
    let used_gids = collect_used_gids(map);
    let is_stray =
        |gid: &&Gid| !gid.is_empty() && map.tile(**gid).is_none_or(|tile| !has_tile(tile.tileset, tile.id, assets));
    let stray_numbers: BTreeSet<u32> = used_gids.iter().filter(is_stray).map(|gid| gid.number()).collect();
    let mut warnings = Vec::new();
    if !stray_numbers.is_empty() {
        let mut listed: Vec<_> =
            stray_numbers.iter().take(MAX_LISTED_GIDS).map(|number| format!("GID {number}")).collect();
        listed.extend(
            (stray_numbers.len() > MAX_LISTED_GIDS).then(|| format!("{} more", stray_numbers.len() - MAX_LISTED_GIDS)),
        );
        warnings.push(format!("Tiles that belong to no tileset are left out: {}", listed.join(", ")));
    }
    warnings.extend(renumber_gids(map, &used_gids, &stray_numbers, loaded)?);
    Ok(warnings)
}

/// Makes the GID ranges disjoint and extends them over the stray GIDs, because on a solid layer those collide too.
pub fn cover_stray_gids(map: &mut Map, loaded: &LoadedMap) -> Result<Vec<String>> {
    let warnings = Vec::from_iter(remove_rotation(map));
    let lowest_first_gid = map.tilesets.first().map_or(u32::MAX, |slot| slot.first_gid);
    let is_below_tilesets = |gid: Gid| !gid.is_empty() && gid.number() < lowest_first_gid;
    map.edit_objects(|object| is_below_tilesets(object.gid), |object| object.gid = Gid::EMPTY);
    let used_gids = collect_used_gids(map);
    if used_gids.iter().copied().any(is_below_tilesets) {
        let tileset =
            Tileset { name: "stray tiles".into(), tile_size: map.tile_size, columns: Some(0), ..Tileset::default() };
        map.tilesets.insert(0, TilesetSlot { first_gid: 1, tileset: Arc::new(tileset), ..TilesetSlot::default() });
    }
    // A bundle is only read by the library, so its GIDs may change without a warning.
    renumber_gids(map, &used_gids, &BTreeSet::new(), loaded)?;
    Ok(warnings)
}

/// Clears the GIDs with `stray_numbers`, and moves each tileset that overlaps its predecessor past it. All other
/// tilesets keep their first GID. Returns a warning for each moved tileset.
fn renumber_gids(
    map: &mut Map,
    used_gids: &BTreeSet<Gid>,
    stray_numbers: &BTreeSet<u32>,
    loaded: &LoadedMap,
) -> Result<Vec<String>> {
    let source_slots = map.tilesets.clone();
    let find_slot = |gid: Gid| slot_of(&source_slots, gid).filter(|_| !stray_numbers.contains(&gid.number()));
    let mut used_spans = vec![0; source_slots.len()];
    for &gid in used_gids {
        if let Some(index) = find_slot(gid) {
            used_spans[index] = used_spans[index].max(gid.number() - source_slots[index].first_gid + 1);
        }
    }

    let mut warnings = Vec::new();
    let mut next_free_gid = 1;
    for (slot, used_span) in map.tilesets.iter_mut().zip(used_spans) {
        let name = slot.tileset.name.clone();
        if used_span > slot.tileset.id_span() {
            Arc::make_mut(&mut slot.tileset).tile_count = Some(used_span);
        }
        if slot.first_gid < next_free_gid {
            warnings.push(format!(
                "The first GID of tileset `{name}` changes from {} to {next_free_gid}, because an earlier tileset has grown",
                slot.first_gid
            ));
            slot.first_gid = next_free_gid;
        }
        next_free_gid = slot.first_gid.saturating_add(slot.tileset.id_span());
        if next_free_gid > GID_LIMIT {
            return Err(Error::new(&loaded.path, format!("the GIDs of tileset `{name}` exceed {}", GID_LIMIT - 1)));
        }
    }

    let unused_flags = if map.orientation == Orientation::Hexagonal { 0 } else { Gid::TURN_120 };
    let renumber = |gid: Gid| {
        let Some(index) = find_slot(gid) else { return Gid::EMPTY };
        let number = gid.number() - source_slots[index].first_gid + map.tilesets[index].first_gid;
        Gid(gid.with_number(number).0 & !unused_flags)
    };
    let replacements: FxHashMap<Gid, Gid> =
        used_gids.iter().map(|&gid| (gid, renumber(gid))).filter(|(old, new)| old != new).collect();
    if !replacements.is_empty() {
        replace_gids(map, |gid| replacements.get(&gid).copied().unwrap_or(gid));
    }
    Ok(warnings)
}
