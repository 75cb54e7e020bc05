//! Filled rectangles and ellipses of tiles.

use super::{Pointer, Scope, Tool, ToolOverlay, ToolType};
use crate::editor::commands::layers::require_tile_layer;
use crate::editor::commands::tiles::{fill_blocks, get_paintable_bounds};
use crate::editor::document::EditKind;
use crate::editor::edit::cells::{rasterize_ellipse, to_block};
use crate::editor::edit::resize::check_size;
use crate::editor::ids::{ActionId, ToolId};
use crate::editor::tab::{TabMut, TabRef};
use crate::geometry::{IRect, IVec2};

pub const TOOL: ToolType = ToolType {
    id: ToolId::Shape,
    name: "Shape",
    key: "P",
    icon: "shapes",
    scope: Scope::Tiles,
    palette_tab: None,
    hint: "Drag a rectangle or ellipse of the stamp or the terrain. Shift makes it even.",
    create: || Box::new(ShapeTool::default()),
};

/// The largest shape that is painted during the drag. A larger one is only outlined until the release.
const MAX_LIVE_CELLS: u64 = 64 * 64;

#[derive(Default)]
struct ShapeTool {
    start_cell: Option<IVec2>,
    block: IRect,
}

impl ShapeTool {
    fn paint_shape(&self, tab: &mut TabMut) {
        if require_tile_layer(tab, EditKind::DrawShape) {
            let blocks =
                if tab.view.tool_options.draws_ellipse { rasterize_ellipse(self.block) } else { vec![self.block] };
            fill_blocks(tab, EditKind::DrawShape, &blocks, true);
        }
    }
}

impl Tool for ShapeTool {
    fn get_toolbar_actions(&self) -> Option<&'static [ActionId]> {
        Some(&[ActionId::EllipticalShapes, ActionId::RandomTiles])
    }

    fn accepts_stamp_and_terrain(&self) -> bool {
        true
    }

    fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer) {
        self.start_cell =
            require_tile_layer(tab, EditKind::DrawShape).then(|| tab.as_ref().get_cell_at(pointer.position));
        self.block = IRect::default();
        self.handle_drag(tab, pointer);
    }

    fn handle_drag(&mut self, tab: &mut TabMut, pointer: Pointer) {
        let Some(start_cell) = self.start_cell else { return };
        let mut extent = tab.as_ref().get_cell_at(pointer.position) - start_cell;
        if pointer.shift {
            extent = IVec2::select(extent.cmplt(IVec2::ZERO), IVec2::NEG_ONE, IVec2::ONE) * extent.abs().max_element();
        }
        let block = IRect::spanning(start_cell, start_cell + extent);
        if std::mem::replace(&mut self.block, block) != block {
            tab.roll_back();
            if block.area() <= MAX_LIVE_CELLS {
                self.paint_shape(tab);
            }
        }
    }

    fn handle_release(&mut self, tab: &mut TabMut, _: Pointer) {
        if self.start_cell.take().is_none() || self.block.area() <= MAX_LIVE_CELLS {
            return;
        }
        match check_size(self.block.intersection(get_paintable_bounds(tab.as_ref())).size().max(IVec2::ONE)) {
            Ok(()) => self.paint_shape(tab),
            Err(error) => tab.notifications.show_info(error),
        }
    }

    fn get_overlays(&self, tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay> {
        let hovered_block = pointer.map(|pointer| to_block(tab.get_cell_at(pointer.position)));
        let block = self.start_cell.map(|_| self.block).or(hovered_block);
        Vec::from_iter(block.map(|block| ToolOverlay::Cells(vec![block])))
    }
}
