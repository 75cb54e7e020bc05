//! The terrain brush.

use super::{Pointer, Scope, Tool, ToolOverlay, ToolType};
use crate::editor::commands::layers::require_tile_layer;
use crate::editor::commands::tiles::{get_terrain, paint_current_layer, require_terrain};
use crate::editor::document::EditKind;
use crate::editor::edit::stamp::Stamp;
use crate::editor::edit::terrain::stroke::{BrushMode, StrokeGeometry};
use crate::editor::edit::terrain::{Terrain, paint_terrain, solve_terrain};
use crate::editor::ids::ToolId;
use crate::editor::panels::PaletteTab;
use crate::editor::tab::{TabMut, TabRef};
use crate::geometry::{DVec2, IVec2};

pub const TOOL: ToolType = ToolType {
    id: ToolId::Terrain,
    name: "Terrain",
    key: "T",
    icon: "mountain",
    scope: Scope::Tiles,
    palette_tab: Some(PaletteTab::Terrains),
    hint: "Drag to paint terrain; neighbours follow. Ctrl paints whole tiles, Alt one corner or edge. Shift+click draws a line.",
    create: || Box::new(TerrainTool::default()),
};

const SAMPLES_PER_CELL: f64 = 4.0;

#[derive(Default)]
struct TerrainTool {
    /// The terrain of the stroke in progress.
    terrain: Option<Terrain>,
    /// The previous position, relative to the layer's offset.
    last_point: Option<DVec2>,
    /// The last site that this stroke painted.
    last_site: Option<IVec2>,
}

fn create_geometry<'a>(tab: TabRef<'a>, terrain: &'a Terrain, pointer: Pointer) -> Option<StrokeGeometry<'a>> {
    let mode = match pointer {
        Pointer { command: true, .. } => BrushMode::WholeTile,
        Pointer { alt: true, .. } => BrushMode::SingleSite,
        _ => BrushMode::Automatic,
    };
    Some(StrokeGeometry::new(tab.map(), tab.tile_layer()?, terrain, mode))
}

fn paint_sites(tab: &mut TabMut, terrain: &mut Terrain, sites: &[IVec2]) {
    if !sites.is_empty() {
        paint_current_layer(tab, EditKind::PaintTerrain, |map, target| paint_terrain(map, target, terrain, sites));
    }
}

impl Tool for TerrainTool {
    fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer) {
        self.terrain = require_terrain(tab).filter(|_| require_tile_layer(tab, EditKind::PaintTerrain));
        self.last_point.take_if(|_| !pointer.shift);
        self.last_site = None;
        self.handle_drag(tab, pointer);
    }

    fn handle_drag(&mut self, tab: &mut TabMut, pointer: Pointer) {
        let Some(terrain) = &mut self.terrain else { return };
        let Some(geometry) = create_geometry(tab.as_ref(), terrain, pointer) else { return };
        let end = pointer.position - tab.as_ref().layer_offset();
        let start = self.last_point.replace(end).unwrap_or(end);
        let cell_distance = start.distance(end) / tab.map().projection().tile_size.min_element();
        let step_count = (cell_distance * SAMPLES_PER_CELL).clamp(1.0, 1e5) as u32;
        let points: Vec<_> =
            (0..=step_count).map(|step| start.lerp(end, f64::from(step) / f64::from(step_count))).collect();
        let mut sites = geometry.list_stroke_sites(&points, self.last_site);
        let is_stroke_start = self.last_site.is_none();
        self.last_site = sites.last().copied().or(self.last_site);
        if is_stroke_start && let Some(&first_site) = sites.first() {
            sites.extend(geometry.find_continuation(start, first_site));
        }
        paint_sites(tab, terrain, &sites);
    }

    fn handle_release(&mut self, tab: &mut TabMut, pointer: Pointer) {
        let Some(mut terrain) = self.terrain.take() else { return };
        let Some(geometry) = create_geometry(tab.as_ref(), &terrain, pointer) else { return };
        let point = pointer.position - tab.as_ref().layer_offset();
        let sites = match self.last_site {
            Some(last_site) => Vec::from_iter(geometry.find_continuation(point, last_site)),
            None => geometry.list_click_sites(point),
        };
        paint_sites(tab, &mut terrain, &sites);
    }

    fn get_overlays(&self, tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay> {
        let Some((pointer, terrain)) = pointer.zip(get_terrain(tab)) else { return Vec::new() };
        let Some((layer, geometry)) = tab.tile_layer().zip(create_geometry(tab, &terrain, pointer)) else {
            return Vec::new();
        };
        let point = pointer.position - tab.layer_offset();
        let sites = geometry.list_click_sites(point);
        let mut overlays = Vec::new();
        if self.terrain.is_none() {
            let wang_ids = solve_terrain(tab.map(), layer, &terrain, &sites);
            let tiles = wang_ids.into_iter().map(|(cell, wang_id)| (cell, terrain.index.get_preview_tile(wang_id)));
            overlays.push(ToolOverlay::Tiles(Stamp::from_tiles(tiles).grid));
        }
        let outline = geometry.get_cursor_outline(point, &sites).map(|corner| corner + tab.layer_offset());
        overlays.push(ToolOverlay::Line { points: outline.into(), is_closed: true });
        overlays
    }
}
