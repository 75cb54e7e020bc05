//! Freehand strokes over cells.

use super::Pointer;
use crate::editor::commands::layers::require_tile_layer;
use crate::editor::document::EditKind;
use crate::editor::edit::cells::rasterize_line;
use crate::editor::tab::{TabMut, TabRef};
use crate::geometry::IVec2;

/// Yields the cells that a stroke passes, without gaps. A press with Shift continues from the previous stroke.
#[derive(Default)]
pub(super) struct Stroke {
    last_cell: Option<IVec2>,
    /// Whether the press found an editable layer.
    is_active: bool,
}

impl Stroke {
    /// Returns the cells that a press at `pointer` would cover.
    pub fn preview(&self, tab: TabRef, pointer: Pointer) -> Vec<IVec2> {
        let cell = tab.get_cell_at(pointer.position);
        match self.last_cell {
            Some(last_cell) if pointer.shift => rasterize_line(&tab.map().projection(), last_cell, cell),
            _ => vec![cell],
        }
    }

    /// Begins a stroke, and returns its first cells.
    pub fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer, kind: EditKind) -> Vec<IVec2> {
        self.is_active = require_tile_layer(tab, kind);
        let cells = if self.is_active { self.preview(tab.as_ref(), pointer) } else { Vec::new() };
        self.last_cell = cells.last().copied();
        cells
    }

    /// As [`Self::handle_press`], whatever the current layer is. Unless `is_repeated`, the stroke has only one cell.
    pub fn handle_region_press(&mut self, tab: TabRef, pointer: Pointer, is_repeated: bool) -> Vec<IVec2> {
        self.is_active = is_repeated;
        let cells = self.preview(tab, Pointer { shift: pointer.shift && is_repeated, ..pointer });
        self.last_cell = cells.last().copied();
        cells
    }

    /// Continues the stroke, and returns the cells that it newly covers.
    pub fn handle_drag(&mut self, tab: TabRef, pointer: Pointer) -> Vec<IVec2> {
        let cell = tab.get_cell_at(pointer.position);
        let Some(last_cell) = self.last_cell.filter(|last_cell| self.is_active && *last_cell != cell) else {
            return Vec::new();
        };
        self.last_cell = Some(cell);
        rasterize_line(&tab.map().projection(), last_cell, cell).split_off(1)
    }
}
