//! The auto-layers of a tab: finding their rule maps, and choosing and editing cell types.

use std::path::PathBuf;

use crate::auto_layer::{
    CellBehavior, CellType, add_cell_type, find_cell_slot, find_same_slot, list_cell_types, set_cell_type,
};
use crate::editor::document::{Document, DocumentKind, EditKind};
use crate::editor::edit::stamp::Stamp;
use crate::editor::tab::{TabMut, TabRef};
use crate::map::{CELLS_CLASS, Gid, Layer, TilesetSlot, slot_of};

/// Returns the path of the auto-layer's rule map that reads the layer `layer_name`. The last one decides the result.
pub fn find_rule_path(tab: TabRef, layer_name: &str) -> Option<PathBuf> {
    let rules = tab.store.get_rules(tab.id()).ok()?;
    let mut auto_layers = rules.rule_maps.iter().filter(|rule_map| rule_map.is_auto_layer());
    let rule_map = auto_layers.rfind(|rule_map| rule_map.input_layers().any(|name| name == layer_name))?;
    Some(rule_map.path.clone())
}

/// Returns the document of [`find_rule_path`], once it is loaded.
pub fn find_rule_document<'a>(tab: TabRef<'a>, layer_name: &str) -> Option<&'a Document> {
    tab.store.find_document(DocumentKind::Map, &find_rule_path(tab, layer_name)?)
}

/// Returns the paths of the rule maps for the map's layers of cells.
pub fn list_used_rule_paths(tab: TabRef) -> Vec<PathBuf> {
    let Ok(rules) = tab.store.get_rules(tab.id()) else { return Vec::new() };
    let has_layer = |name: &crate::Name| tab.map().all_layers().any(|layer| layer.name == name);
    let auto_layers = rules.rule_maps.iter().filter(|rule_map| rule_map.is_auto_layer());
    let used_rule_maps = auto_layers.filter(|rule_map| rule_map.input_layers().any(has_layer));
    used_rule_maps.map(|rule_map| rule_map.path.clone()).collect()
}

/// Returns the current layer, if it is a layer of cells.
pub fn get_cell_layer(tab: TabRef<'_>) -> Option<&Layer> {
    tab.tile_layer().filter(|layer| layer.is_cell_layer())
}

/// Returns the map's tileset of the cell types that the current layer is painted with.
pub fn get_cell_slot(tab: TabRef<'_>) -> Option<&TilesetSlot> {
    let rule_document = find_rule_document(tab, &get_cell_layer(tab)?.name);
    let rule_map = rule_document.and_then(|document| document.current().content.as_map());
    let slot = rule_map.and_then(|rule_map| find_same_slot(tab.map(), find_cell_slot(rule_map)?, &rule_map.directory));
    slot.or_else(|| find_cell_slot(tab.map()))
}

/// Returns the id and the definition of the cell type that the stamp starts with, if the current layer has that type.
pub fn get_chosen_cell_type(tab: TabRef) -> Option<(u32, CellType)> {
    let slot = get_cell_slot(tab)?;
    let id = tab.view.tool_options.stamp.get_first_gid()?.number().checked_sub(slot.first_gid)?;
    list_cell_types(&slot.tileset).into_iter().find(|(other_id, _)| *other_id == id)
}

/// Makes the cell type `id` of the current layer the stamp. The previous stamp returns on any other layer.
pub fn choose_cell_type(tab: &mut TabMut, id: u32) {
    let Some(first_gid) = get_cell_slot(tab.as_ref()).map(|slot| slot.first_gid) else { return };
    let options = &mut tab.view.tool_options;
    let previous_stamp = std::mem::replace(&mut options.stamp, Stamp::from_gid(Gid(first_gid + id)));
    options.suspended_stamp.get_or_insert(previous_stamp);
    options.fills_terrain = false;
}

/// Keeps the stamp a cell type while a layer of cells is current, and restores the previous one afterwards.
pub fn update_cell_stamp(tab: &mut TabMut) {
    let stamp = &tab.view.tool_options.stamp;
    if let Some(slot) = get_cell_slot(tab.as_ref()) {
        let first_id = list_cell_types(&slot.tileset).first().map(|(id, _)| *id);
        if let Some(id) = first_id.filter(|_| stamp.brush.is_none() && get_chosen_cell_type(tab.as_ref()).is_none()) {
            choose_cell_type(tab, id);
        }
        return;
    }
    let tile = stamp.get_first_gid().and_then(|gid| tab.map().tile(gid));
    let is_cell_stamp = tile.is_some_and(|tile| tile.tileset.class == CELLS_CLASS);
    let options = &mut tab.view.tool_options;
    if let Some(suspended_stamp) = options.suspended_stamp.take().filter(|_| is_cell_stamp) {
        options.stamp = suspended_stamp;
    }
}

fn find_cell_slot_index(tab: TabRef) -> Option<usize> {
    slot_of(&tab.map().tilesets, Gid(get_cell_slot(tab)?.first_gid))
}

/// Adds a cell type for the current layer, and chooses it. Returns its id, unless the tileset has no spare tile.
pub fn add_and_choose_cell_type(tab: &mut TabMut, kind: EditKind, behavior: CellBehavior) -> Option<u32> {
    let mut new_id = None;
    tab.edit_tileset(kind, find_cell_slot_index(tab.as_ref())?, |tileset| new_id = add_cell_type(tileset, behavior));
    match new_id {
        Some(id) => choose_cell_type(tab, id),
        None => tab.notifications.show_error("No cell type was added: every tile of its tileset is one already."),
    }
    new_id
}

/// Changes the cell type `id` of the current layer.
pub fn edit_cell_type(tab: &mut TabMut, id: u32, cell_type: &CellType) {
    if let Some(slot_index) = find_cell_slot_index(tab.as_ref()) {
        tab.edit_tileset(EditKind::EditTileset, slot_index, |tileset| set_cell_type(tileset, id, cell_type));
    }
}
