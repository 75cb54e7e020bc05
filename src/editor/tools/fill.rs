//! The bucket fill.

use super::{Pointer, Scope, Tool, ToolOverlay, ToolType};
use crate::editor::commands::layers::require_tile_layer;
use crate::editor::commands::tiles::{fill_blocks, find_connected_cells};
use crate::editor::document::EditKind;
use crate::editor::edit::cells::to_block;
use crate::editor::edit::stamp::Stamp;
use crate::editor::ids::ToolId;
use crate::editor::tab::{TabMut, TabRef};

pub const TOOL: ToolType = ToolType {
    id: ToolId::Fill,
    name: "Fill",
    key: "F",
    icon: "paint-bucket",
    scope: Scope::Tiles,
    palette_tab: None,
    hint: "Click to fill an area with the stamp or the terrain. Shift+click fills the whole selection.",
    create: || Box::new(FillTool),
};

struct FillTool;

impl Tool for FillTool {
    fn accepts_stamp_and_terrain(&self) -> bool {
        true
    }

    fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer) {
        if !require_tile_layer(tab, EditKind::Fill) {
            return;
        }
        let blocks = if pointer.shift && tab.view.selection.has_cells() {
            tab.view.selection.blocks().to_vec()
        } else {
            find_connected_cells(tab.as_ref(), tab.as_ref().get_cell_at(pointer.position), true)
        };
        fill_blocks(tab, EditKind::Fill, &blocks, false);
    }

    fn get_overlays(&self, tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay> {
        let Some(pointer) = pointer else { return Vec::new() };
        let cell = tab.get_cell_at(pointer.position);
        let options = &tab.view.tool_options;
        let tile = options.stamp.get_first_gid().filter(|_| !options.fills_terrain).map(|gid| (cell, gid));
        vec![ToolOverlay::Tiles(Stamp::from_tiles(tile).grid), ToolOverlay::Cells(vec![to_block(cell)])]
    }
}
