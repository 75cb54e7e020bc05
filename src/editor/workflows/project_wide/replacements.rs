//! Replacing a value or a tile everywhere.

use std::sync::Arc;

use super::execution::{ApplyMode, EditPlan, EditRequest};
use super::renames::get_found_property;
use crate::editor::Editor;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormError, FormField};
use crate::editor::dialogs::preview::TileImage;
use crate::editor::document::{DocumentId, EditKind};
use crate::editor::edit::names::make_unique_name;
use crate::editor::edit::project_wide::tile_replacement::{ProjectTile, TileReplacement};
use crate::editor::edit::project_wide::value_replacement::ValueReplacement;
use crate::editor::edit::tiles::get_gid;
use crate::editor::tab::TabRef;
use crate::map::{Gid, Map, slot_of};
use crate::project::AssetCache;

/// Asks for a value and its replacement. It suggests the property of the current result of Find.
pub fn ask_replace_value(editor: &mut Editor, map_id: DocumentId) {
    let (property_name, old_value) = get_found_property(editor).unwrap_or_default();
    let fields = vec![
        FormField::new_text(FieldId::OldValue, old_value),
        FormField::new_text(FieldId::NewValue, ""),
        FormField::new_text(FieldId::OnlyProperty, property_name)
            .with_help("If empty, every property with the value changes."),
        FormField::new_flag(FieldId::Substrings, false)
            .with_help("Also replace it where it is a part of a longer text."),
        FormField::new_flag(FieldId::ObjectNames, false).with_help("Also replace it in the names of objects."),
    ];
    let form = FormDialog::new("Replace Value in Project", "Preview…", fields, move |editor, form| {
        let replacement = ValueReplacement {
            old_value: form.get(FieldId::OldValue),
            new_value: form.get(FieldId::NewValue),
            property_name: form.get_text(FieldId::OnlyProperty).into(),
            replaces_substrings: form.get(FieldId::Substrings),
            includes_object_names: form.get(FieldId::ObjectNames),
        };
        if replacement.old_value.is_empty() && replacement.property_name.is_empty() {
            return Err("Give the value to replace, or the property whose empty values change.".into());
        }
        let subject = format!("{} → {}", replacement.old_value, replacement.new_value);
        let mut request = EditRequest::new(map_id, EditKind::ReplaceValue, subject, move |_, _| {
            Ok(EditPlan::new(replacement.clone()))
        });
        request.mode = ApplyMode::Selective;
        request.start_edit(editor);
        Ok(())
    });
    form.open(editor);
}

/// Returns the slot index and the ID of the tile `gid`.
pub(super) fn split_gid(map: &Map, gid: Gid) -> Option<(usize, u32)> {
    let slot_index = slot_of(&map.tilesets, gid)?;
    Some((slot_index, gid.number() - map.tilesets[slot_index].first_gid))
}

/// Returns the tile that Find searches for, or else that of the first selected cell or tile object.
fn suggest_old_tile(editor: &Editor, tab: TabRef) -> Option<(usize, u32)> {
    let map = tab.map();
    let find_queried_tile = || {
        let pattern = editor.find.results.query.tile.as_ref()?;
        Some((map.tilesets.iter().position(|slot| pattern.matches_tileset(&slot.tileset))?, pattern.id?))
    };
    let cell_gid =
        tab.view.selection.blocks().first().zip(tab.tile_layer()).map(|(block, layer)| get_gid(layer, block.min));
    let mut selected_gids = cell_gid.into_iter().chain(tab.selected_objects().map(|located| located.object.gid));
    find_queried_tile().or_else(|| selected_gids.find_map(|gid| split_gid(map, gid)))
}

fn get_tile_image(tile: &ProjectTile, assets: &AssetCache) -> Option<TileImage> {
    let art = assets.art(&tile.slot.tileset);
    art.pixels(tile.id).map(|pixels| TileImage { picture: pixels.picture.clone(), area: pixels.area })
}

const TILE_FIELDS: [[FieldId; 2]; 2] = [[FieldId::Tileset, FieldId::Tile], [FieldId::NewTileset, FieldId::NewTile]];

fn start_tile_replacement(
    editor: &mut Editor,
    map_id: DocumentId,
    map: &Map,
    form: &FormDialog,
) -> Result<(), FormError> {
    let [old_tile, new_tile] = TILE_FIELDS.map(|[tileset_field, id_field]| ProjectTile {
        slot: map.tilesets[form.get_choice_index(tileset_field)].clone(),
        directory: map.directory.0.clone(),
        id: form.get::<i32>(id_field).unsigned_abs(),
    });
    if !editor.store.cached_assets().art(&new_tile.slot.tileset).ids.contains(&new_tile.id) {
        return Err(format!("`{}` has no tile {}.", new_tile.slot.tileset.name, new_tile.id).into());
    }
    let [old_name, new_name] = [&old_tile, &new_tile].map(|tile| format!("{}:{}", tile.slot.tileset.name, tile.id));
    let mut request =
        EditRequest::new(map_id, EditKind::ReplaceTile, format!("{old_name} → {new_name}"), move |scan, _| {
            let tile_changes = vec![[&old_tile, &new_tile].map(|tile| get_tile_image(tile, &scan.workspace.assets))];
            Ok(EditPlan {
                tile_changes,
                ..EditPlan::new(TileReplacement { old_tile: old_tile.clone(), new_tile: new_tile.clone() })
            })
        });
    request.mode = ApplyMode::Selective;
    request.start_edit(editor);
    Ok(())
}

/// Asks for a tile and its replacement, for which it suggests the first tile of the stamp.
pub fn ask_replace_tile(editor: &mut Editor, map_id: DocumentId) {
    let Some(tab) = editor.get_tab(map_id).filter(|tab| !tab.map().tilesets.is_empty()) else { return };
    let map = Arc::clone(tab.store.get_map(map_id));
    let mut names: Vec<String> = Vec::new();
    for slot in &map.tilesets {
        names.push(make_unique_name(&slot.tileset.name, |name| names.iter().any(|other| other == name)));
    }
    let new_tile = tab.view.tool_options.stamp.get_first_gid().and_then(|gid| split_gid(&map, gid)).unwrap_or_default();
    let tiles = [suggest_old_tile(editor, tab).unwrap_or(new_tile), new_tile];
    let mut fields = Vec::new();
    for ([tileset_field, id_field], (slot_index, id)) in TILE_FIELDS.into_iter().zip(tiles) {
        fields.push(FormField::new_choice(tileset_field, &names[slot_index], names.iter().map(String::as_str)));
        fields.push(FormField::new_number(id_field, id as i32, 0, i32::MAX));
    }
    let submit = move |editor: &mut Editor, form: &FormDialog| start_tile_replacement(editor, map_id, &map, form);
    FormDialog::new("Replace Tile in Project", "Preview…", fields, submit).open(editor);
}
