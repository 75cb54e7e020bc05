//! The selected cells, objects and polygon points.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::editor::edit::cells::{MASK_GID, find_used_blocks};
use crate::editor::edit::objects::ObjectHandle;
use crate::geometry::IRect;
use crate::map::{ElementKey, Gid, TileGrid, rewrite_blocks};

/// How a new selection combines with the existing one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SelectionMode {
    Replace,
    Add,
    Subtract,
    Intersect,
}

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub objects: Vec<ObjectHandle>,
    /// The indices of the selected points of the single selected polygon or polyline.
    pub points: Vec<usize>,
    /// Not zero in each selected cell.
    mask: TileGrid,
    /// The cells of `mask` as disjoint blocks.
    blocks: Arc<Vec<IRect>>,
}

impl Selection {
    /// The selected cells as disjoint blocks.
    pub fn blocks(&self) -> &Arc<Vec<IRect>> {
        &self.blocks
    }

    /// A grid that is not zero in the selected cells, if there are any.
    pub fn mask(&self) -> Option<&TileGrid> {
        self.has_cells().then_some(&self.mask)
    }

    pub fn has_cells(&self) -> bool {
        !self.blocks.is_empty()
    }

    pub fn has_objects(&self) -> bool {
        !self.objects.is_empty()
    }

    pub fn contains_object(&self, key: ElementKey) -> bool {
        self.objects.iter().any(|handle| handle.object == key)
    }

    pub fn select_cells(&mut self, blocks: &[IRect], mode: SelectionMode) {
        let old_mask = self.mask.clone();
        if matches!(mode, SelectionMode::Replace | SelectionMode::Intersect) {
            self.mask = TileGrid::default();
        }
        let mut read_old_mask = old_mask.cursor();
        rewrite_blocks(&mut self.mask, blocks.iter().copied(), |cell, _| match mode {
            SelectionMode::Replace | SelectionMode::Add => MASK_GID,
            SelectionMode::Subtract => Gid::EMPTY,
            SelectionMode::Intersect => read_old_mask(cell),
        });
        self.blocks = Arc::new(find_used_blocks(&self.mask));
    }

    pub fn clear_cells(&mut self) {
        self.select_cells(&[], SelectionMode::Replace);
    }

    pub fn select_objects(&mut self, handles: Vec<ObjectHandle>, mode: SelectionMode) {
        let keys: FxHashSet<ElementKey> = handles.iter().map(|handle| handle.object).collect();
        self.objects.retain(|handle| match mode {
            SelectionMode::Replace => false,
            SelectionMode::Add | SelectionMode::Subtract => !keys.contains(&handle.object),
            SelectionMode::Intersect => keys.contains(&handle.object),
        });
        if matches!(mode, SelectionMode::Replace | SelectionMode::Add) {
            self.objects.extend(handles);
        }
        self.points.clear();
    }

    /// Replaces the selected objects.
    pub fn set_objects(&mut self, handles: Vec<ObjectHandle>) {
        self.objects = handles;
        self.points.clear();
    }
}
