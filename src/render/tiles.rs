//! Tile layers: which cells are in view, in what order, and the quad of each.

use super::{Quad, Scene, Sink, View};
use crate::geometry::{DAffine2, DVec2, IRect, IVec2, Rect, dvec2, ivec2};
use crate::map::{Gid, Orientation, PlacedLayer, RenderOrder, TileGrid, TileRef};
use crate::project::{Picture, TilePixels, TilesetArt};

/// The pixels and placing of this many tiles are remembered while a layer is drawn.
const RECENT_TILES: usize = 256;

impl Scene<'_> {
    /// The pixels that a tile shows now and its natural size. A tile that has none shows a placeholder.
    #[inline]
    pub(super) fn pixels_of<'t>(&self, tile: TileRef, art: &'t TilesetArt, view: &View) -> (TilePixels<'t>, DVec2) {
        let shown = art.frame_at(tile.id, view.milliseconds).map_or(tile.id, |(frame, wait)| {
            self.next_change.set(self.next_change.get().min(wait));
            frame
        });
        match art.pixels(shown) {
            Some(pixels) if shown == tile.id => (pixels, pixels.area.size().as_dvec2()),
            // A frame is stretched to the size of the tile that is animated.
            Some(pixels) => (pixels, art.pixels(tile.id).unwrap_or(pixels).area.size().as_dvec2()),
            None => {
                let (picture, declared) = (Picture::placeholder(), tile.tileset.declared_size(shown));
                let size = if declared.min_element() > 0 { declared } else { self.map.tile_size };
                (TilePixels { picture, area: picture.area() }, size.as_dvec2())
            }
        }
    }

    /// How far from its cell's bounds any tile of the map can reach.
    pub fn tile_overhang(&self) -> f64 {
        let overhangs = self.map.tilesets.iter().map(|slot| {
            let extra = self.assets.art(&slot.tileset).max_size.max_element() - self.map.tile_size.min_element();
            f64::from(extra.max(0)) + slot.tileset.offset.as_dvec2().abs().max_element()
        });
        let leaning =
            if self.map.orientation == Orientation::Orthogonal { 0.0 } else { self.projection.tile_size.max_element() };
        overhangs.fold(0.0, f64::max) + leaning
    }

    /// Draws cells of a tile layer, or of something shown as one, such as a brush.
    pub fn draw_tiles(&self, grid: &TileGrid, layer: &PlacedLayer, shift: DVec2, view: &View, sink: &mut impl Sink) {
        let (projection, first_cell) = (&self.projection, layer.layer.first_cell());
        let area = view.area.translated(-shift).grown(self.tile_overhang());
        let mut cells = projection.cells_touching(area).intersection(grid.chunk_bounds().translated(first_cell));
        // Where cells are smaller than pixels, one stands for each block of them.
        let stride = (1.0 / (projection.tile_size.min_element() * view.scale)).clamp(1.0, 1e6).round() as i32;
        cells.min = cells.min.div_euclid(IVec2::splat(stride)) * stride;
        let mut slots: Vec<_> = self.map.tilesets.iter().map(|slot| (slot, self.assets.art(&slot.tileset))).collect();
        slots.sort_by_key(|(slot, _)| slot.first_gid);
        let look_of = |gid: Gid| {
            let (slot, art) = slots[..slots.partition_point(|(slot, _)| slot.first_gid <= gid.number())].last()?;
            let tile = TileRef { tileset: &slot.tileset, id: gid.number() - slot.first_gid, gid };
            let (pixels, size) = self.pixels_of(tile, art, view);
            Some((pixels, tile.in_cell(size, shift, projection)))
        };
        let mut recent = vec![(Gid::EMPTY, None); RECENT_TILES];
        let (tint, mut gid_at) = (layer.tint.faded(layer.opacity), grid.cursor());
        let row_shifts = self.rasterizer_layout.and_then(|layout| layout.get(&layer.layer.key).copied());
        self.visit_in_order(cells, area, stride, |cell| {
            let gid: Gid = gid_at(cell - first_cell);
            if gid.is_empty() || self.tile_filter.is_some_and(|shows| !shows(cell, gid)) {
                return;
            }
            let known = &mut recent[(gid.0 ^ gid.0 >> 24) as usize % RECENT_TILES];
            if known.0 != gid {
                *known = (gid, look_of(gid));
            }
            let Some((pixels, at_origin)) = known.1 else { return };
            let mut plane_from_unit = match stride {
                1 => DAffine2 { translation: at_origin.translation + projection.tile_origin(cell), ..at_origin },
                _ => projection.bounds(IRect::new(cell, IVec2::splat(stride))).translated(shift).unit_transform(),
            };
            if let Some(row_shifts) = row_shifts {
                plane_from_unit.translation += row_shifts[((cell.x ^ cell.y) & 1) as usize];
            }
            sink.quad(&Quad {
                picture: pixels.picture,
                source: pixels.area,
                plane_from_unit,
                tint,
                blend: layer.blend,
            });
        });
    }

    /// Visits every `stride`th cell from back to front.
    #[inline]
    fn visit_in_order(&self, cells: IRect, area: Rect, stride: i32, mut visit: impl FnMut(IVec2)) {
        if cells.is_empty() {
            return;
        }
        let projection = &self.projection;
        if self.map.orientation == Orientation::Isometric && stride == 1 {
            // Rows of the screen are diagonals of the map.
            let half = projection.tile_size / 2.0;
            let on_screen =
                IRect::covering(area.translated(dvec2(-projection.to_plane(DVec2::ZERO).x, 0.0)).scaled(half.recip()))
                    .grown(2);
            for sum in on_screen.min.y.max(cells.min.element_sum())..on_screen.max.y.min(cells.max.element_sum()) {
                let first = (sum.saturating_add(on_screen.min.x) / 2).max(cells.min.x).max(sum - cells.max.y + 1);
                let last = (sum.saturating_add(on_screen.max.x) / 2).min(cells.max.x - 1).min(sum - cells.min.y);
                (first..=last).for_each(|x| visit(ivec2(x, sum - x)));
            }
            return;
        }
        let order = if projection.is_staggered() { RenderOrder::RightDown } else { self.map.render_order };
        let leftwards = matches!(order, RenderOrder::LeftDown | RenderOrder::LeftUp);
        let upwards = matches!(order, RenderOrder::RightUp | RenderOrder::LeftUp);
        let count = (cells.size() + stride - 1) / stride;
        // Shifted columns stand half a row lower, so they come after the others of their row.
        let passes: &[_] = if projection.staggers_columns() { &[Some(false), Some(true)] } else { &[None] };
        for row in 0..count.y {
            for shifted in passes {
                for column in 0..count.x {
                    let place = ivec2(
                        if leftwards { count.x - 1 - column } else { column },
                        if upwards { count.y - 1 - row } else { row },
                    );
                    let cell = cells.min + place * stride;
                    if shifted.is_none_or(|shifted| shifted == projection.is_shifted(cell)) {
                        visit(cell);
                    }
                }
            }
        }
    }
}
