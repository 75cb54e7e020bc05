//! The zones that cells of an auto-layer stand for, such as water.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::geometry::{IRect, ivec2};
use crate::map::{CHUNK_SIDE, Content, Gid, Layer, Map, Object, ObjectLayer, TileGrid, ZONE_PROPERTY};

/// Returns the name of the zone kind for each GID that has one.
fn find_zone_tiles(map: &Map) -> FxHashMap<u32, &str> {
    let tiles = map.described_tiles();
    tiles.filter_map(|tile| Some((tile.gid.number(), tile.tile()?.properties.get(ZONE_PROPERTY)?.as_str()?))).collect()
}

/// Returns disjoint blocks that cover the cells of `zone_tiles` in `grid`, each with the name of its kind.
fn find_zone_blocks<'a>(grid: &TileGrid, zone_tiles: &FxHashMap<u32, &'a str>) -> Vec<(IRect, &'a str)> {
    let mut blocks: Vec<(IRect, &str)> = Vec::new();
    // The index of the block that a run would extend downwards.
    let mut open_blocks = FxHashMap::<(IRect, &str), usize>::default();
    for (area, chunk) in grid.chunks() {
        for (y, row) in (area.min.y..).zip(chunk.chunks(CHUNK_SIDE as usize)) {
            let mut x = area.min.x;
            for gids in row.chunk_by(|left, right| left.number() == right.number()) {
                let run = IRect::new(ivec2(x, y), ivec2(gids.len() as i32, 1));
                x = run.max.x;
                let Some(&kind_name) = zone_tiles.get(&gids[0].number()) else { continue };
                let index = open_blocks.remove(&(run, kind_name)).unwrap_or_else(|| {
                    blocks.push((run, kind_name));
                    blocks.len() - 1
                });
                blocks[index].0.max.y = run.max.y;
                open_blocks.insert((run.translated(ivec2(0, 1)), kind_name), index);
            }
        }
    }
    blocks
}

/// Returns `map` with an object for each block of cells whose tile names a zone kind.
pub fn with_cell_zones(map: &Map) -> Cow<'_, Map> {
    let mut result = Cow::Borrowed(map);
    for placed in map.placed_layers().iter().filter(|placed| placed.layer.is_cell_layer()) {
        let Some(grid) = placed.layer.grid() else { continue };
        let mut content = ObjectLayer::default();
        for (block, kind_name) in find_zone_blocks(grid, &find_zone_tiles(map)) {
            let area = map.projection().bounds(block.translated(placed.layer.first_cell())).translated(placed.offset);
            let object = Object { class: kind_name.into(), position: area.min, size: area.size(), ..Object::default() };
            content.objects.push(object);
        }
        result.to_mut().layers.push(Layer::new("", Content::Objects(content)));
    }
    result
}

/// Returns whether two versions of a map, with the same layers and tilesets, have the same zone cells.
pub fn have_same_cell_zones(old_map: &Map, new_map: &Map) -> bool {
    old_map.all_layers().zip(new_map.all_layers()).all(|(old_layer, new_layer)| {
        let Some((old_grid, new_grid)) = old_layer.grid().zip(new_layer.grid()).filter(|_| new_layer.is_cell_layer())
        else {
            return !old_layer.is_cell_layer();
        };
        let zone_tiles = find_zone_tiles(new_map);
        let get_kind = |gid: Gid| zone_tiles.get(&gid.number());
        let (mut get_old_gid, mut get_new_gid) = (old_grid.cursor(), new_grid.cursor());
        let mut changed_cells = old_grid.changed_chunks(new_grid).into_iter().flat_map(IRect::cells);
        old_layer.is_cell_layer()
            && changed_cells.all(|cell| get_kind(get_old_gid(cell)) == get_kind(get_new_gid(cell)))
    })
}
