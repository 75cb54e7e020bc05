//! The Tileset menu.

use super::{Action, Menu};
use crate::editor::Editor;
use crate::editor::commands::tilesets::{is_stamp_solid, toggle_stamp_solid};
use crate::editor::dialogs::path::TILESET_EXTENSIONS;
use crate::editor::document::{DocumentId, EditKind};
use crate::editor::edit::tilesets::{embed_tileset, remove_tileset};
use crate::editor::ids::ActionId;
use crate::editor::panels::WindowKind;
use crate::editor::tab::TabMut;
use crate::editor::workflows::shared::ask_open_path;
use crate::editor::workflows::tilesets::{add_tileset_file, ask_extract_tileset, ask_new_tileset};
use crate::map::Map;

fn ask_add_tileset_file(editor: &mut Editor, map_id: DocumentId) {
    ask_open_path(editor, "Add Tileset", TILESET_EXTENSIONS, move |editor, path| {
        add_tileset_file(editor, map_id, path)
    });
}

fn ask_extract_palette_tileset(editor: &mut Editor, map_id: DocumentId) {
    if let Some(slot_index) = editor.get_tab(map_id).map(|tab| tab.view.tool_options.tileset_index) {
        ask_extract_tileset(editor, map_id, slot_index);
    }
}

/// Calls `edit` with the index of the tileset that the palette shows.
fn edit_palette_slot(tab: &mut TabMut, kind: EditKind, edit: fn(&mut Map, usize)) {
    let slot_index = tab.view.tool_options.tileset_index;
    tab.edit_map(kind, |map| edit(map, slot_index));
}

pub(super) fn create_menu() -> Menu {
    let groups = vec![
        vec![
            Action::new_with_id(ActionId::NewTileset, "New Tileset…", |editor, map_id| {
                ask_new_tileset(editor, map_id, None)
            })
            .with_icon("plus"),
            Action::new_with_id(ActionId::AddTilesetFile, "Add Tileset File…", ask_add_tileset_file)
                .with_icon("folder-open"),
        ],
        vec![
            Action::new(ActionId::EditTileset, "Edit Tileset…", |editor| {
                editor.panels.toggle_window(WindowKind::TilesetEditor)
            })
            .with_keys("Ctrl+T")
            .with_icon("pencil")
            .enabled_if_tab(|tab| tab.palette_tileset().is_some()),
            Action::new_on_tab(ActionId::SolidTiles, "Solid Tiles", toggle_stamp_solid)
                .with_icon("brick-wall")
                .enabled_if_tab(|tab| !tab.view.tool_options.stamp.area.is_empty())
                .checked_if_tab(is_stamp_solid),
        ],
        super::project_wide::create_tileset_group(),
        vec![
            Action::new_on_tab(ActionId::EmbedTileset, "Embed Tileset", |tab| {
                edit_palette_slot(tab, EditKind::EmbedTileset, embed_tileset)
            })
            .enabled_if_tab(|tab| {
                tab.palette_tileset().is_some_and(|slot| !slot.source.is_empty() && !slot.tileset.missing)
            }),
            Action::new_with_id(ActionId::SaveTilesetAs, "Save Tileset As…", ask_extract_palette_tileset)
                .enabled_if_tab(|tab| tab.palette_tileset().is_some_and(|slot| !slot.tileset.missing)),
            Action::new_on_tab(ActionId::RemoveTileset, "Remove Tileset", |tab| {
                edit_palette_slot(tab, EditKind::RemoveTileset, remove_tileset)
            })
            .with_icon("trash-2")
            .enabled_if_tab(|tab| tab.palette_tileset().is_some()),
        ],
    ];
    Menu { name: "Tileset", groups }
}
