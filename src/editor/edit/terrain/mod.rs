//! Painting with the colours of a Wang set instead of with tiles.

pub mod lattice;
mod solver;
pub mod stroke;
pub mod wang_index;

use rustc_hash::FxHashMap;

use self::lattice::{Lattice, get_site, list_site_nodes};
use self::wang_index::WangIndex;
use super::cells::{build_mask, find_used_blocks, to_block};
use super::tiles::{PaintTarget, get_gid, get_paintable_bounds, paint_blocks};
use crate::geometry::{IRect, IVec2};
use crate::map::{Layer, Map, TileGrid, WangId};

/// Identifies a colour of a Wang set in a map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TerrainChoice {
    /// The first GID of the tileset.
    pub first_gid: u32,
    /// The index of the Wang set.
    pub set_index: usize,
    /// The colour, counted from 1; 0 erases.
    pub color: u8,
}

/// A colour with its indexed Wang set.
pub struct Terrain {
    pub index: WangIndex,
    pub color: u8,
}

impl Terrain {
    /// Indexes the set of `choice`, if `map` has it.
    pub fn new(map: &Map, choice: TerrainChoice) -> Option<Self> {
        let slot = map.tilesets.iter().find(|slot| slot.first_gid == choice.first_gid)?;
        let index = WangIndex::new(slot, slot.tileset.terrain_sets().get(choice.set_index)?);
        Some(Self { index, color: choice.color })
    }
}

/// Returns the Wang id of each cell of `layer` that has to change so that `sites` have the colour of `terrain`.
pub fn solve_terrain(map: &Map, layer: &Layer, terrain: &Terrain, sites: &[IVec2]) -> FxHashMap<IVec2, WangId> {
    let lattice = Lattice(map.projection());
    let bounds = get_paintable_bounds(map, Some(layer));
    let get_existing_id = |node| terrain.index.get_wang_id(get_gid(layer, lattice.to_cell(node)));
    let is_in_bounds = |node| bounds.contains(lattice.to_cell(node));
    let wang_ids = solver::solve_sites(&terrain.index, get_existing_id, &is_in_bounds, sites, terrain.color);
    wang_ids.into_iter().map(|(node, wang_id)| (lattice.to_cell(node), wang_id)).collect()
}

/// Gives `sites` the colour of `terrain`, and adjusts the tiles around them.
pub fn paint_terrain(map: &mut Map, target: &PaintTarget, terrain: &mut Terrain, sites: &[IVec2]) {
    let Some(layer) = map.layer(target.layer) else { return };
    let wang_ids = solve_terrain(map, layer, terrain, sites);
    let blocks: Vec<_> = wang_ids.keys().copied().map(to_block).collect();
    paint_blocks(map, target, &blocks, |cell, old_gid| terrain.index.choose_tile(wang_ids[&cell], old_gid));
}

/// Covers `blocks` with `terrain`, solving only their border. With `is_inset`, transition tiles lie within the blocks.
pub fn fill_terrain(map: &mut Map, target: &PaintTarget, terrain: &mut Terrain, blocks: &[IRect], is_inset: bool) {
    let Some(layer) = map.layer(target.layer) else { return };
    let Terrain { ref index, color } = *terrain;
    let lattice = Lattice(map.projection());
    let bounds = get_paintable_bounds(map, Some(layer));
    let region = build_mask(blocks.iter().map(|block| block.intersection(bounds)));
    let mut interior_sampler = index.samplers.get(&index.get_uniform_id(color)).cloned();
    let solved_cells = if interior_sampler.is_some() {
        find_border_cells(&region, if lattice.0.is_staggered() { 2 } else { 1 })
    } else {
        region.tiles().map(|(cell, _)| cell).collect()
    };
    // In a set with gaps the outline is always inside the region, as a platform's is.
    let is_inset = color != 0 && (index.has_gaps || is_inset);
    let accepts_color = |(node, slot): (IVec2, usize)| {
        let cell = lattice.to_cell(node);
        let is_compatible = |wang_id: WangId| wang_id.0[slot] == color || index.has_gaps && wang_id.0[slot] != 0;
        region.get(cell).0 != 0
            || !bounds.contains(cell)
            || index.get_wang_id(get_gid(layer, cell)).is_none_or(is_compatible)
    };
    let all_sites = solved_cells
        .iter()
        .flat_map(|&cell| index.slots.iter().map(move |&slot| get_site(lattice.to_node(cell), slot)));
    let (inner_sites, outer_sites): (Vec<_>, Vec<_>) =
        all_sites.partition(|&site| !is_inset || list_site_nodes(site).all(accepts_color));
    let sites = if inner_sites.is_empty() { outer_sites } else { inner_sites };

    if let Some(sampler) = &mut interior_sampler {
        let border = build_mask(solved_cells.iter().copied().map(to_block));
        let mut read_border = border.cursor();
        paint_blocks(
            map,
            target,
            blocks,
            |cell, old_gid| if read_border(cell).0 != 0 { old_gid } else { sampler.sample() },
        );
    }
    paint_terrain(map, target, terrain, &sites);
}

/// Returns the cells of the mask `region` that have a cell outside it within `distance`.
fn find_border_cells(region: &TileGrid, distance: i32) -> Vec<IVec2> {
    let mut read_region = region.cursor();
    let mut border_cells = Vec::new();
    for block in find_used_blocks(region) {
        let interior = block.grown(-distance);
        for cell in block.cells().filter(|cell| !interior.contains(*cell)) {
            if to_block(cell).grown(distance).cells().any(|neighbour| read_region(neighbour).0 == 0) {
                border_cells.push(cell);
            }
        }
    }
    border_cells
}
