//! Setting up an auto-layer from a block of tiles in a common terrain layout.

use std::sync::Arc;

use super::creation::{DEFAULT_BEHAVIORS, DEFAULT_NAME, RuleTransaction, run_rule_transaction};
use crate::Keyword;
use crate::auto_layer::terrain::TerrainLayout;
use crate::auto_layer::{AutoLayer, CellBehavior, RuleGroup, import_tile, list_cell_types};
use crate::editor::Editor;
use crate::editor::commands::auto_layers::{
    add_and_choose_cell_type, choose_cell_type, get_cell_layer, get_cell_slot, get_chosen_cell_type,
};
use crate::editor::commands::tilesets::add_tileset;
use crate::editor::dialogs::form::FormError;
use crate::editor::dialogs::path::IMAGE_EXTENSIONS;
use crate::editor::document::{DocumentId, EditKind};
use crate::editor::edit::names::make_unique_name;
use crate::editor::edit::tilesets::create_sheet_tileset;
use crate::editor::panels::WindowKind;
use crate::editor::tab::TabRef;
use crate::editor::workflows::shared::{ask_open_path, load_in_background};
use crate::format::atlas::Grid;
use crate::map::{CELLS_CLASS, Gid, Map, TilesetSlot, find_tile_layer};
use crate::project::AssetCache;

/// Returns whether a terrain can be set up from the tileset in `slot`.
pub fn is_terrain_source(slot: &TilesetSlot) -> bool {
    slot.tileset.image.is_some() && slot.tileset.class != CELLS_CLASS
}

/// Opens the set-up window on a sheet of the map `map_id`, or asks for an image if it has none.
pub fn open_terrain_setup(editor: &mut Editor, map_id: DocumentId) {
    let Some(tab) = editor.get_tab_mut(map_id) else { return };
    let shown_index = tab.as_ref().palette_tileset().filter(|slot| is_terrain_source(slot));
    let shown_index = shown_index.map(|_| tab.view.tool_options.tileset_index);
    match shown_index.or_else(|| tab.map().tilesets.iter().position(is_terrain_source)) {
        Some(index) => {
            tab.view.tool_options.tileset_index = index;
            editor.panels.open_window(WindowKind::TerrainSetup);
        }
        None => ask_terrain_image(editor, map_id),
    }
}

/// Asks for an image, adds it to the map `map_id` as a tileset with the map's tile size, and opens the set-up window.
pub fn ask_terrain_image(editor: &mut Editor, map_id: DocumentId) {
    ask_open_path(editor, "Choose a Tileset Image", IMAGE_EXTENSIONS, move |editor, path| {
        let Some(map) = editor.get_tab(map_id).map(TabRef::map) else { return };
        let directory = map.directory.0.clone();
        let grid = Grid { size: map.tile_size, margin: 0, spacing: 0 };
        let load =
            move |assets: &AssetCache| create_sheet_tileset(&path, assets.picture(&path, None)?.size, &directory, grid);
        load_in_background(editor, load, move |editor, tileset| {
            if let Some(mut tab) = editor.get_tab_mut(map_id) {
                add_tileset(&mut tab, &Arc::new(tileset), None);
                editor.panels.open_window(WindowKind::TerrainSetup);
            }
        });
    });
}

/// Returns the name of the auto-layer that receives a terrain: the current one, or else the default.
fn get_target_name(tab: TabRef) -> String {
    let is_other_layer = |name: &str| find_tile_layer(tab.map(), name).is_some_and(|layer| !layer.is_cell_layer());
    get_cell_layer(tab).map_or_else(|| make_unique_name(DEFAULT_NAME, is_other_layer), |layer| layer.name.to_string())
}

/// Returns the index of the output layer for `layout`. Dual-grid terrains overlap their neighbours, so each has its own.
fn choose_output_layer(auto_layer: &mut AutoLayer, level: &Map, layout: &TerrainLayout) -> usize {
    let is_unused = auto_layer.groups.is_empty() && find_tile_layer(level, &auto_layer.output_layers[0].name).is_none();
    if is_unused {
        auto_layer.output_layers[0].is_dual_grid = layout.is_dual_grid();
        return 0;
    }
    let shared_index = auto_layer.output_layers.iter().position(|layer| !layer.is_dual_grid);
    shared_index
        .filter(|_| !layout.is_dual_grid())
        .unwrap_or_else(|| auto_layer.add_output_layer(layout.is_dual_grid()))
}

/// Chooses a cell type of the current layer that has `behavior` and no rules, which is added if necessary. Returns its
/// GID in the rule map.
fn choose_free_cell_type(
    transaction: &mut RuleTransaction,
    auto_layer: &AutoLayer,
    behavior: CellBehavior,
) -> Option<Gid> {
    let first_gid = auto_layer.cell_slot()?.first_gid;
    let used_gids = auto_layer.list_pattern_tiles();
    let mut tab = transaction.editor.get_tab_mut(transaction.step.origin)?;
    let cell_types = list_cell_types(&get_cell_slot(tab.as_ref())?.tileset);
    let mut candidates = get_chosen_cell_type(tab.as_ref()).into_iter().chain(cell_types);
    let id =
        match candidates.find(|(id, other)| other.behavior == behavior && !used_gids.contains(&Gid(first_gid + id))) {
            Some((id, _)) => id,
            None => add_and_choose_cell_type(&mut tab, transaction.step.kind, behavior)?,
        };
    choose_cell_type(&mut tab, id);
    Some(Gid(first_gid + id))
}

fn add_terrain(
    transaction: &mut RuleTransaction,
    source: &TilesetSlot,
    layout: &TerrainLayout,
    behavior: CellBehavior,
) -> Result<(), FormError> {
    let name = get_target_name(transaction.tab());
    let (rule_map_id, mut auto_layer) = transaction.ensure_auto_layer(&name, &DEFAULT_BEHAVIORS)?;
    let layer_index = choose_output_layer(&mut auto_layer, transaction.tab().map(), layout);
    transaction.store_auto_layer(rule_map_id, &auto_layer);
    let cell_gid = choose_free_cell_type(transaction, &auto_layer, behavior).ok_or("No terrain was added.")?;
    let type_name = get_chosen_cell_type(transaction.tab()).map(|(_, cell_type)| cell_type.name).unwrap_or_default();

    let path = transaction.find_free_path(&format!("{name} {type_name} tiles"), "tsx");
    let art = transaction.tab().assets().art(&source.tileset);
    let composed_tileset = layout.compose_tileset(&path, &source.tileset, &art)?;
    let composed_first_gid =
        composed_tileset.map_or(0, |tileset| transaction.add_tileset(&mut auto_layer, path, tileset));
    // With this slot alone, an id beyond the first GID of a later tileset still denotes a tile of the source.
    let source_map =
        Map { tilesets: vec![source.clone()], directory: transaction.tab().map().directory.clone(), ..Map::default() };
    let get_source_gid = |id| import_tile(&mut auto_layer.base, &source_map, Gid(source.first_gid + id));
    let mut rules = layout.create_rules(cell_gid, get_source_gid, composed_first_gid);
    for rule in &mut rules {
        rule.layer_index = layer_index;
    }
    auto_layer.groups.push(RuleGroup::new(&format!("{type_name}: {}", layout.family.word()), rules));
    transaction.store_auto_layer(rule_map_id, &auto_layer);
    transaction.finish();
    transaction.editor.notifications.show_info(format!("Paint with “{type_name}” on the layer “{name}”."));
    Ok(())
}

/// Gives the active map a cell type with `behavior` that is drawn with `layout` of the palette's tileset.
pub fn set_up_terrain(editor: &mut Editor, layout: TerrainLayout, behavior: CellBehavior) {
    let Some(tab) = editor.active_tab() else { return };
    let Some(source) = tab.palette_tileset().cloned() else { return };
    let map_id = tab.id();
    editor.panels.close_window(WindowKind::TerrainSetup);
    run_rule_transaction(editor, map_id, EditKind::SetUpTerrain, move |transaction| {
        add_terrain(transaction, &source, &layout, behavior)
    });
}
