//! The coloured cells of auto-layers, which show only in the editor and only where no tile stands for them.

use std::cell::RefCell;

use super::{ObjectStyle, Scene, Sink, View};
use crate::geometry::{DVec2, IVec2};
use crate::map::{Gid, PlacedLayer, TileGrid};

impl Scene<'_> {
    pub(super) fn draw_cells(
        &self,
        grid: &TileGrid,
        layer: &PlacedLayer,
        shift: DVec2,
        view: &View,
        sink: &mut impl Sink,
    ) {
        if self.objects == ObjectStyle::Scenery {
            return;
        }
        let covering_layers = self.map.list_covering_layers(layer.layer).into_iter();
        // A dual-grid tile overlaps four cells, so a cell is covered if both tiles on its diagonal are there.
        let readers = covering_layers.filter_map(|other| Some((other.grid()?.cursor(), other.offset != DVec2::ZERO)));
        let readers = RefCell::new(Vec::from_iter(readers));
        let is_uncovered = |cell: IVec2, _: Gid| {
            let mut readers = readers.borrow_mut();
            readers.iter_mut().all(|(get_gid, is_dual_grid)| {
                get_gid(cell).is_empty() || *is_dual_grid && get_gid(cell + 1).is_empty()
            })
        };
        let mut scene = Scene::new(self.map, self.project, self.assets, self.objects);
        scene.tile_filter = Some(&is_uncovered);
        scene.draw_tiles(grid, layer, shift, view, sink);
    }
}
