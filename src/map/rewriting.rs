//! Rewriting the cells of a map in bulk.

use super::{CHUNK_SIDE, Content, Gid, Map, StaggerIndex, TileGrid};
use crate::geometry::{DVec2, IRect, IVec2, ivec2, without_noise};

/// Replaces each cell of `blocks` by the result of `get_gid(cell, old_gid)`.
pub fn rewrite_blocks(
    grid: &mut TileGrid,
    blocks: impl IntoIterator<Item = IRect>,
    mut get_gid: impl FnMut(IVec2, Gid) -> Gid,
) {
    let mut buffer = Vec::new();
    for band in blocks.into_iter().filter(|block| !block.is_empty()).flat_map(|block| block.bands(CHUNK_SIDE)) {
        buffer.resize(band.area() as usize, Gid::EMPTY);
        for (y, row) in (band.min.y..).zip(buffer.chunks_exact_mut(band.size().x as usize)) {
            grid.read_row(ivec2(band.min.x, y), row);
            for (x, gid) in (band.min.x..).zip(row) {
                *gid = get_gid(ivec2(x, y), *gid);
            }
        }
        grid.write(band, &buffer);
    }
}

/// Replaces the GID of every cell and tile object by the result of `get_gid`.
pub fn replace_gids(map: &mut Map, get_gid: impl Fn(Gid) -> Gid) {
    map.visit_layers_mut(|layer| {
        if let Some(grid) = layer.grid_mut() {
            grid.replace(&get_gid);
        }
    });
    map.edit_objects(
        |object| !object.gid.is_empty() && get_gid(object.gid) != object.gid,
        |object| object.gid = get_gid(object.gid),
    );
}

/// Makes `block` the whole map, and returns how far the content moved on the plane. No object is removed.
pub fn crop_content(map: &mut Map, block: IRect) -> DVec2 {
    let old_projection = map.projection();
    let old_size = std::mem::replace(&mut map.size, block.size());
    // An odd shift along the stagger axis exchanges the shifted and unshifted rows.
    if old_projection.is_shifted(block.min) != old_projection.is_shifted(IVec2::ZERO) {
        let was_even = map.stagger_index == Some(StaggerIndex::Even);
        map.stagger_index = Some(if was_even { StaggerIndex::Odd } else { StaggerIndex::Even });
    }
    let new_projection = map.projection();
    let plane_offset = new_projection.tile_origin(IVec2::ZERO) - old_projection.tile_origin(block.min);
    let object_offset =
        new_projection.to_object(old_projection.to_plane(DVec2::ZERO) + plane_offset).map(without_noise);
    map.visit_layers_mut(|layer| {
        let size = block.size() + layer.get_dual_grid_margin(old_size);
        let source = IRect::new(block.min - layer.first_cell(), size);
        match &mut layer.content {
            Content::Tiles(tiles) => {
                let old_grid = std::mem::take(&mut tiles.grid);
                let mut get_gid = old_grid.cursor();
                let blocks =
                    old_grid.chunks_in(source).map(|(chunk, _)| chunk.intersection(source).translated(-source.min));
                rewrite_blocks(&mut tiles.grid, blocks, |cell, _| get_gid(cell + source.min));
                layer.size = size;
                layer.position = DVec2::ZERO;
            }
            Content::Image(_) => {
                layer.offset = layer.own_offset() + plane_offset;
                layer.position = DVec2::ZERO;
            }
            Content::Objects(_) | Content::Group(_) => {}
        }
    });
    map.edit_objects(|_| object_offset != DVec2::ZERO, |object| object.position += object_offset);
    plane_offset
}
