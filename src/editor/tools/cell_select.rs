//! Selecting cells, and moving the selected tiles.

use std::sync::Arc;

use super::region_preview::create_region_overlay;
use super::{Pointer, Scope, Tool, ToolOverlay, ToolType};
use crate::editor::commands::layer_selection::has_several_layers;
use crate::editor::commands::layers::switch_to_tile_layer;
use crate::editor::commands::regions::get_selected_region;
use crate::editor::commands::tiles::{
    find_connected_cells, find_equal_cells, get_paintable_bounds, get_visible_cells, move_selected_cells,
};
use crate::editor::edit::cells::to_block;
use crate::editor::edit::region::capture_region;
use crate::editor::edit::resize::check_size;
use crate::editor::edit::stamp::Stamp;
use crate::editor::edit::tiles::capture_stamp;
use crate::editor::ids::ToolId;
use crate::editor::tab::{TabMut, TabRef};
use crate::editor::view::selection::SelectionMode;
use crate::geometry::{IRect, IVec2};
use crate::map::Map;

pub const RECTANGLE: ToolType = ToolType {
    id: ToolId::SelectCells,
    name: "Select cells",
    key: "R",
    icon: "square-dashed",
    scope: Scope::Tiles,
    palette_tab: None,
    hint: "Drag to select; Shift adds, Ctrl subtracts. Drag it to move, with Alt to copy. Ctrl+Shift+C copies all layers.",
    create: || Box::new(MarqueeTool::Idle),
};

pub const WAND: ToolType = ToolType {
    id: ToolId::Wand,
    name: "Wand",
    key: "W",
    icon: "wand-sparkles",
    hint: "Click to select an area of one tile; Shift adds, Ctrl subtracts.",
    create: || Box::new(MatchTool(|tab, cell| find_connected_cells(tab, cell, false))),
    ..RECTANGLE
};

pub const SAME_TILE: ToolType = ToolType {
    id: ToolId::SameTile,
    name: "Same tile",
    key: "S",
    icon: "grid-2x2-check",
    hint: "Click to select every cell with the same tile; Shift adds, Ctrl subtracts.",
    create: || Box::new(MatchTool(find_equal_cells)),
    ..RECTANGLE
};

/// The most cells that are previewed during a move. A larger selection shows only its outline.
const MAX_PREVIEW_CELLS: u64 = 256 * 256;

fn highlight_hovered_cell(tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay> {
    Vec::from_iter(pointer.map(|pointer| ToolOverlay::Cells(vec![to_block(tab.get_cell_at(pointer.position))])))
}

fn get_spanned_block(tab: TabRef, start: Pointer, end: Pointer) -> IRect {
    IRect::spanning(tab.get_cell_at(start.position), tab.get_cell_at(end.position))
}

/// Selects the cells that its function returns for the clicked cell.
struct MatchTool(fn(TabRef, IVec2) -> Vec<IRect>);

impl Tool for MatchTool {
    fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer) {
        switch_to_tile_layer(tab);
        let blocks = self.0(tab.as_ref(), tab.as_ref().get_cell_at(pointer.position));
        tab.view.selection.select_cells(&blocks, pointer.get_selection_mode());
    }

    fn get_overlays(&self, tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay> {
        highlight_hovered_cell(tab, pointer)
    }
}

enum MarqueeTool {
    Idle,
    Selecting {
        start: Pointer,
        end: Pointer,
    },
    /// With several layers, `region` is previewed, and `tiles` has only its area.
    Moving {
        tiles: Stamp,
        region: Option<Arc<Map>>,
        from: IVec2,
        to: IVec2,
    },
}

impl Tool for MarqueeTool {
    fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer) {
        switch_to_tile_layer(tab);
        let tab = tab.as_ref();
        let cell = tab.get_cell_at(pointer.position);
        let is_on_selection = tab.view.selection.mask().is_some_and(|mask| mask.get(cell).0 != 0);
        *self = if is_on_selection && pointer.get_selection_mode() == SelectionMode::Replace {
            let selection = has_several_layers(tab).then(|| get_selected_region(tab, false)).flatten();
            let region = selection.map(|selection| Arc::new(capture_region(tab.map(), &selection)));
            let tiles = capture_stamp(tab.tile_layer().filter(|_| region.is_none()), tab.view.selection.blocks());
            Self::Moving { tiles, region, from: cell, to: cell }
        } else {
            Self::Selecting { start: pointer, end: pointer }
        };
    }

    fn handle_drag(&mut self, tab: &mut TabMut, pointer: Pointer) {
        match self {
            Self::Idle => {}
            Self::Selecting { end, .. } => *end = pointer,
            Self::Moving { to, .. } => *to = tab.as_ref().get_cell_at(pointer.position),
        }
    }

    fn handle_release(&mut self, tab: &mut TabMut, pointer: Pointer) {
        match std::mem::replace(self, Self::Idle) {
            Self::Idle => {}
            Self::Selecting { start, end }
                if end.is_dragged_from(start.position) || start.get_selection_mode() != SelectionMode::Replace =>
            {
                let block =
                    get_spanned_block(tab.as_ref(), start, end).intersection(get_paintable_bounds(tab.as_ref()));
                match check_size(block.size().max(IVec2::ONE)) {
                    Ok(()) => tab.view.selection.select_cells(&[block], start.get_selection_mode()),
                    Err(error) => tab.notifications.show_info(error),
                }
            }
            Self::Moving { from, to, .. } if from != to => move_selected_cells(tab, from, to, pointer.alt),
            Self::Selecting { .. } | Self::Moving { .. } => tab.view.selection.clear_cells(),
        }
    }

    fn get_overlays(&self, tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay> {
        match self {
            Self::Idle => highlight_hovered_cell(tab, pointer),
            Self::Selecting { start, end } => vec![ToolOverlay::Cells(vec![get_spanned_block(tab, *start, *end)])],
            Self::Moving { tiles, region, from, to } => {
                let target = tiles.area.translated(to - from);
                let visible_block = get_visible_cells(tab).intersection(target.grown(1));
                let preview_block =
                    if visible_block.area() <= MAX_PREVIEW_CELLS { visible_block } else { IRect::default() };
                let preview = tiles.translate(&tab.map().projection(), *from, *to, preview_block);
                let region_overlay = region.as_ref().and_then(|region| create_region_overlay(tab, region, target.min));
                vec![region_overlay.unwrap_or(ToolOverlay::Tiles(preview)), ToolOverlay::Cells(vec![target])]
            }
        }
    }
}
