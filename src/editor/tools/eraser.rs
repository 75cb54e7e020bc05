//! The eraser.

use super::stroke::Stroke;
use super::{Pointer, Scope, Tool, ToolOverlay, ToolType};
use crate::editor::commands::layer_selection::list_selected_layers;
use crate::editor::document::EditKind;
use crate::editor::edit::cells::to_block;
use crate::editor::edit::tiles::{PaintTarget, erase_blocks};
use crate::editor::ids::ToolId;
use crate::editor::tab::{TabMut, TabRef};
use crate::geometry::IVec2;

pub const TOOL: ToolType = ToolType {
    id: ToolId::Eraser,
    name: "Eraser",
    key: "E",
    icon: "eraser",
    scope: Scope::Tiles,
    palette_tab: None,
    hint: "Drag to erase on the selected layers. Shift+click erases a line.",
    create: || Box::new(EraserTool::default()),
};

#[derive(Default)]
struct EraserTool(Stroke);

/// Empties `cells` on every selected tile layer that is not locked.
fn erase_cells(tab: &mut TabMut, cells: Vec<IVec2>) {
    if cells.is_empty() {
        return;
    }
    let blocks: Vec<_> = cells.into_iter().map(to_block).collect();
    let mut layers = list_selected_layers(tab.as_ref());
    layers.retain(|key| tab.map().placed_layer(*key).is_some_and(|placed| !placed.locked));
    let mask = tab.view.selection.mask().cloned();
    tab.edit_map(EditKind::Erase, |map| {
        for layer in layers {
            erase_blocks(map, &PaintTarget { layer, mask: mask.clone() }, &blocks);
        }
    });
}

impl Tool for EraserTool {
    fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer) {
        let cells = self.0.handle_press(tab, pointer, EditKind::Erase);
        erase_cells(tab, cells);
    }

    fn handle_drag(&mut self, tab: &mut TabMut, pointer: Pointer) {
        let cells = self.0.handle_drag(tab.as_ref(), pointer);
        erase_cells(tab, cells);
    }

    fn get_overlays(&self, tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay> {
        let Some(pointer) = pointer else { return Vec::new() };
        vec![ToolOverlay::Cells(self.0.preview(tab, pointer).into_iter().map(to_block).collect())]
    }
}
