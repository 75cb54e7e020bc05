//! The stamp brush.

use super::region_preview::create_region_overlay;
use super::stroke::Stroke;
use super::{Pointer, Scope, Tool, ToolOverlay, ToolType};
use crate::editor::commands::regions::place_brush;
use crate::editor::commands::tiles::{get_paintable_bounds, get_visible_cells, paint_current_layer};
use crate::editor::document::EditKind;
use crate::editor::edit::cells::to_block;
use crate::editor::edit::region::brush::RegionBrush;
use crate::editor::edit::stamp::Stamp;
use crate::editor::edit::tiles::{fill_with_stamp, paint_stamp};
use crate::editor::ids::ToolId;
use crate::editor::panels::PaletteTab;
use crate::editor::tab::{TabMut, TabRef};
use crate::geometry::{IRect, IVec2};

pub const TOOL: ToolType = ToolType {
    id: ToolId::Stamp,
    name: "Stamp",
    key: "B",
    icon: "brush",
    scope: Scope::Tiles,
    palette_tab: Some(PaletteTab::Tiles),
    hint: "Drag to paint. Right-drag picks a block, with Shift from this layer up. Shift+click draws a line. X, Y flip; Z rotates.",
    create: || Box::new(StampTool::default()),
};

/// The most cells that are previewed. A larger stamp shows only its outline.
const MAX_PREVIEW_CELLS: u64 = 128 * 128;

#[derive(Default)]
struct StampTool(Stroke);

/// Places the next variation of the tab's region brush on each of `cells`.
fn place_regions(tab: &mut TabMut, cells: Vec<IVec2>) {
    for cell in cells {
        let Some(mut brush) = tab.view.tool_options.stamp.brush.clone() else { return };
        place_brush(tab, EditKind::Paint, &brush, brush.get_origin(cell));
        brush.choose_next_variation();
        tab.view.tool_options.stamp = Stamp::from_brush(brush);
    }
}

/// Returns the picture and the outline of the region that a click on `cell` would place.
fn preview_region(tab: TabRef, brush: &RegionBrush, cell: IVec2) -> Vec<ToolOverlay> {
    let region = brush.region();
    let origin = brush.get_origin(cell);
    let mut overlays = Vec::from_iter(create_region_overlay(tab, region, origin));
    overlays.push(ToolOverlay::Cells(vec![IRect::new(origin, region.size)]));
    overlays
}

fn paint_cells(tab: &mut TabMut, cells: Vec<IVec2>) {
    if cells.is_empty() {
        return;
    }
    let stamp = tab.view.tool_options.stamp.clone();
    if stamp.brush.is_some() {
        place_regions(tab, cells);
        return;
    }
    if stamp.area.is_empty() {
        tab.notifications.show_info("Pick a tile first. Tileset › New Tileset adds some.");
        return;
    }
    let paints_single_cells = tab.view.tool_options.is_random || stamp.area.area() == 1;
    paint_current_layer(tab, EditKind::Paint, |map, target| {
        if paints_single_cells {
            fill_with_stamp(map, target, &Vec::from_iter(cells.into_iter().map(to_block)), &stamp, true);
            return;
        }
        for cell in cells {
            paint_stamp(map, target, &stamp, cell);
        }
    });
}

impl Tool for StampTool {
    fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer) {
        // A region has layers of its own, so a locked or hidden current layer must not block it.
        if let Some(brush) = &tab.view.tool_options.stamp.brush {
            let cells = self.0.handle_region_press(tab.as_ref(), pointer, brush.is_repeatable());
            place_regions(tab, cells);
            return;
        }
        let cells = self.0.handle_press(tab, pointer, EditKind::Paint);
        paint_cells(tab, cells);
    }

    fn handle_drag(&mut self, tab: &mut TabMut, pointer: Pointer) {
        let cells = self.0.handle_drag(tab.as_ref(), pointer);
        paint_cells(tab, cells);
    }

    fn get_overlays(&self, tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay> {
        let Some(pointer) = pointer else { return Vec::new() };
        let options = &tab.view.tool_options;
        if let Some(brush) = &options.stamp.brush {
            return preview_region(tab, brush, tab.get_cell_at(pointer.position));
        }
        let single_tile = options.stamp.get_first_gid().filter(|_| options.is_random).map(Stamp::from_gid);
        let stamp = single_tile.as_ref().unwrap_or(&options.stamp);
        let bounds = get_visible_cells(tab).intersection(get_paintable_bounds(tab));
        let cells = self.0.preview(tab, pointer);
        let max_repeat_count = (MAX_PREVIEW_CELLS / stamp.area.area().max(64)) as usize;
        let mut overlays = Vec::new();
        for &cell in &cells[cells.len().saturating_sub(max_repeat_count)..] {
            overlays.push(ToolOverlay::Tiles(stamp.translate(
                &tab.map().projection(),
                stamp.get_anchor(),
                cell,
                bounds,
            )));
        }
        let cell = tab.get_cell_at(pointer.position);
        overlays.push(ToolOverlay::Cells(vec![stamp.area.translated(cell - stamp.get_anchor()).union(to_block(cell))]));
        overlays
    }
}
