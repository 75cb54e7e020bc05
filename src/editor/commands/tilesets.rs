//! Commands on the tilesets of a map.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use crate::editor::document::EditKind;
use crate::editor::edit::gids::{has_room_for_ids, renumber_tiles};
use crate::editor::edit::stamp::Stamp;
use crate::editor::edit::terrain::TerrainChoice;
use crate::editor::edit::tilesets::{is_tile_solid, set_tiles_solid};
use crate::editor::tab::{TabMut, TabRef};
use crate::map::{Gid, Tileset, slot_of};
use crate::project::files;

/// Shifts the later tilesets if the one at `first_gid` has no room for `id_count` ids.
fn reserve_ids(tab: &mut TabMut, kind: EditKind, first_gid: u32, id_count: u32) {
    if !has_room_for_ids(tab.map(), first_gid, id_count) {
        tab.edit_map(kind, |map| renumber_tiles(map, first_gid, id_count, |id| id));
    }
}

/// Edits the tileset at `slot_index`, and makes room in the map for any tiles that it gains.
pub fn edit_tileset(tab: &mut TabMut, slot_index: usize, edit: impl FnOnce(&mut Tileset)) {
    tab.edit_tileset(EditKind::EditTileset, slot_index, edit);
    let Some(slot) = tab.map().tilesets.get(slot_index) else { return };
    let (first_gid, id_count, name) = (slot.first_gid, slot.tileset.id_span(), slot.tileset.name.to_string());
    reserve_ids(tab, EditKind::EditTileset, first_gid, id_count);
    tab.set_pending_subject(name);
}

/// Ensures that tile `tile_id` of the tileset at `first_gid` has a GID. It has none if the tileset has grown into the
/// next one's range since the map was saved.
pub fn reserve_tile_id(tab: &mut TabMut, first_gid: u32, tile_id: u32) {
    if has_room_for_ids(tab.map(), first_gid, tile_id.saturating_add(1)) {
        return;
    }
    let art = tab.map().tile(Gid(first_gid)).map(|tile| tab.as_ref().assets().art(tile.tileset));
    let highest_id = art.and_then(|art| art.ids.iter().max().copied()).unwrap_or(tile_id);
    reserve_ids(tab, EditKind::ReserveTileIds, first_gid, highest_id.saturating_add(1));
}

/// Adds a tileset, external if `path` is given and otherwise embedded, and chooses its first tile and terrain.
pub fn add_tileset(tab: &mut TabMut, tileset: &Arc<Tileset>, path: Option<&Path>) {
    let source = path.map(|path| files::reference(&tab.map().directory, path)).unwrap_or_default();
    let first_gid = tab.edit_map(EditKind::AddTileset, |map| map.adopt_tileset(tileset, &source));
    let first_id = tab.as_ref().assets().art(tileset).ids.first().copied().unwrap_or(0);
    let slot_index = slot_of(&tab.map().tilesets, Gid(first_gid)).unwrap_or(0);
    let options = &mut tab.view.tool_options;
    options.tileset_index = slot_index;
    options.stamp = Stamp::from_gid(Gid(first_gid + first_id));
    if !tileset.terrain_sets().is_empty() {
        options.terrain = Some(TerrainChoice { first_gid, set_index: 0, color: 1 });
    }
}

/// Returns whether the stamp has tiles and the game treats all of them as solid.
pub fn is_stamp_solid(tab: TabRef) -> bool {
    let stamp = &tab.view.tool_options.stamp;
    stamp.get_first_gid().is_some()
        && stamp.grid.tiles().all(|(_, gid)| is_tile_solid(tab.project(), tab.map().tile(gid)))
}

/// Makes the stamp's tiles solid, or not solid if they all are.
pub fn toggle_stamp_solid(tab: &mut TabMut) {
    let is_solid = !is_stamp_solid(tab.as_ref());
    let project = tab.project().clone();
    let mut ids_by_slot = BTreeMap::<usize, BTreeSet<u32>>::new();
    for (_, gid) in tab.view.tool_options.stamp.grid.tiles() {
        if let Some(slot_index) = slot_of(&tab.map().tilesets, gid) {
            ids_by_slot.entry(slot_index).or_default().insert(gid.number() - tab.map().tilesets[slot_index].first_gid);
        }
    }
    for (slot_index, tile_ids) in ids_by_slot {
        let tile_ids = Vec::from_iter(tile_ids);
        tab.edit_tileset(EditKind::MarkTiles, slot_index, |tileset| {
            set_tiles_solid(tileset, &project, &tile_ids, is_solid)
        });
    }
}
