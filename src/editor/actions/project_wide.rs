//! The actions that find, replace and rename in a whole project, in groups for the Edit, File and Tileset menus.

use super::Action;
use crate::editor::Editor;
use crate::editor::control::docking::show_panel;
use crate::editor::ids::ActionId;
use crate::editor::panel_id::PanelId;
use crate::editor::tab::TabRef;
use crate::editor::workflows::project_wide::file_rename::{ask_rename_file, get_palette_tileset_path};
use crate::editor::workflows::project_wide::find::find_stamp_tile;
use crate::editor::workflows::project_wide::rearrangement::ask_match_tiles;
use crate::editor::workflows::project_wide::renames::{ask_rename_class, ask_rename_property};
use crate::editor::workflows::project_wide::replacements::{ask_replace_tile, ask_replace_value};

fn open_find_panel(editor: &mut Editor) {
    show_panel(editor, PanelId::Find);
    editor.find.focuses_query = true;
    editor.find.restart_search();
}

fn has_sheet_file(tab: TabRef) -> bool {
    tab.palette_tileset().and_then(|slot| slot.tileset.image.as_ref()).is_some_and(|image| !image.source.is_empty())
}

pub(super) fn create_edit_group() -> Vec<Action> {
    vec![
        Action::new(ActionId::Find, "Find in Project", open_find_panel).with_keys("Ctrl+F").with_icon("search"),
        Action::new_with_id(ActionId::ReplaceValue, "Replace Value…", ask_replace_value).with_icon("replace"),
        Action::new_with_id(ActionId::RenameClass, "Rename Class…", ask_rename_class).with_icon("box"),
        Action::new_with_id(ActionId::RenameProperty, "Rename Property…", ask_rename_property).with_icon("tag"),
    ]
}

pub(super) fn create_map_rename() -> Action {
    Action::new_with_id(ActionId::RenameMapFile, "Rename Map File…", |editor, map_id| {
        if let Some(path) = editor.get_tab(map_id).map(|tab| tab.document().path().to_owned()) {
            ask_rename_file(editor, map_id, path);
        }
    })
    .enabled_if_tab(|tab| tab.document().has_file())
}

pub(super) fn create_tileset_group() -> Vec<Action> {
    vec![
        Action::new(ActionId::FindTile, "Find Chosen Tile", |editor| {
            find_stamp_tile(editor);
            show_panel(editor, PanelId::Find);
        })
        .with_icon("scan-search")
        .enabled_if_tab(|tab| !tab.view.tool_options.stamp.area.is_empty()),
        Action::new_with_id(ActionId::ReplaceTile, "Replace Tile…", ask_replace_tile)
            .with_icon("replace-all")
            .enabled_if_tab(|tab| !tab.map().tilesets.is_empty()),
        Action::new_with_id(ActionId::MatchTiles, "Match Rearranged Image…", ask_match_tiles)
            .with_icon("shuffle")
            .enabled_if_tab(has_sheet_file),
        Action::new_with_id(ActionId::RenameTilesetFile, "Rename Tileset File…", |editor, map_id| {
            if let Some(path) = editor.get_tab(map_id).and_then(get_palette_tileset_path) {
                ask_rename_file(editor, map_id, path);
            }
        })
        .enabled_if_tab(|tab| {
            tab.palette_tileset().is_some_and(|slot| !slot.source.is_empty() && !slot.tileset.missing)
        }),
    ]
}
