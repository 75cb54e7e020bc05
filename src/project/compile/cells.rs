//! What tiles and collision objects mean to the engine, cell by cell.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::tile_use::{PartialTileFlags, TileFlags};
use super::{colliders, within_reach};
use crate::engine::{CELL, Cell, CellBlock, Collider, SpatialHash, area_of, cell_at, cell_rect, cells_under};
use crate::geometry::{DVec2, IRect, IVec2, Rect, ivec2};
use crate::map::{CHUNK_SIDE, Gid, Map, Shape, TileGrid};
use crate::project::Project;

/// Shapes are looked for this many cells beyond their own.
const MAX_REACH: i32 = 32;

/// A shape with a meaning.
#[derive(PartialEq)]
pub struct Body {
    bounds: Rect,
    colliders: Vec<Collider>,
    meaning: TileFlags,
}

impl Body {
    pub fn new(outline: &[DVec2], shape: &Shape, meaning: TileFlags) -> Self {
        let mut colliders = if matches!(shape, Shape::Polyline(_)) {
            colliders::of_line(outline)
        } else {
            colliders::of_polygon(outline)
        };
        colliders
            .iter_mut()
            .for_each(|collider| (collider.one_way, collider.breakable) = (meaning.one_way, meaning.breakable));
        Self {
            bounds: colliders.iter().map(|collider| collider.bounds).reduce(Rect::union).unwrap_or_default(),
            colliders,
            meaning,
        }
    }

    /// Visits what the body, moved by `shift`, adds to each of the cells of `area`.
    fn visit_cells(&self, area: IRect, shift: DVec2, mut visit: impl FnMut(IVec2, Cell)) {
        for collider in self.colliders.iter().map(|collider| collider.translated(shift)) {
            let lowest_top = collider.corners()[0].y.max(collider.corners()[1].y);
            for cell in cells_under(collider.bounds).intersection(area).cells() {
                let Some(part) = colliders::clipped(&collider, cell_rect(cell)) else { continue };
                // The top of a one-way body is its only floor.
                let blocks = self.meaning.blocks() && (!part.one_way || cell_rect(cell).min.y <= lowest_top);
                let (colliders, hazard) = (blocks.then_some(part), self.meaning.hazard.then_some(part.bounds));
                visit(cell, Cell { colliders: colliders.into_iter().collect(), ladder: self.meaning.ladder, hazard });
            }
        }
    }
}

/// A map's collision objects.
pub struct Bodies {
    list: Vec<Body>,
    buckets: SpatialHash,
}

impl Bodies {
    pub fn new(list: Vec<Body>) -> Self {
        Self { buckets: SpatialHash::new(32.0 * CELL, (0..).zip(list.iter().map(|body| body.bounds))), list }
    }

    /// The cells of those that are not in both lists, and maybe of some others.
    fn changes_since(&self, old: &Self) -> Vec<IRect> {
        let first = self.list.iter().zip(&old.list).take_while(|(a, b)| a == b).count();
        let (now, then) = (&self.list[first..], &old.list[first..]);
        let same_end = now.iter().rev().zip(then.iter().rev()).take_while(|(a, b)| a == b).count();
        [now, then]
            .iter()
            .flat_map(|list| &list[..list.len() - same_end])
            .map(|body| cells_under(body.bounds))
            .collect()
    }
}

/// What a tile adds to its own cell and those around it.
enum Imprint {
    Wall,
    Parts(Vec<(IVec2, Cell)>),
}

/// All that decides what a layer's tiles come to, besides the tilesets and the rules.
#[derive(PartialEq)]
struct Reading {
    said: PartialTileFlags,
    /// Whether its tiles' own classes, properties and shapes count.
    hears_tiles: bool,
    /// Its offset, in whole cells and in px beyond those.
    shift: IVec2,
    fraction: DVec2,
    /// How many cells beyond its own a tile may reach.
    reach: i32,
}

struct SourceLayer {
    grid: TileGrid,
    reading: Reading,
    imprints: Mutex<FxHashMap<Gid, Imprint>>,
}

/// Works out blocks of cells on demand, from a snapshot of the map.
pub struct CellSource {
    /// The map without its layers.
    map: Map,
    project: Arc<Project>,
    pixel: DVec2,
    layers: Vec<SourceLayer>,
    pub bodies: Arc<Bodies>,
}

/// How many cells beyond its own the collision shapes of any tile may reach, however it is flipped.
fn reach_of_shapes(map: &Map) -> i32 {
    let (projection, cell) = (map.projection(), map.tile_size.as_dvec2().max(DVec2::ONE));
    let reaches = map.described_tiles().filter_map(|tile| {
        let shapes = tile.tile()?.collision.as_ref()?.objects().iter();
        let size = tile.tileset.declared_size(tile.id).as_dvec2().max(DVec2::ONE);
        let all =
            shapes.map(|shape| map.place(&projection, shape).bounds()).fold(Rect::new(DVec2::ZERO, size), Rect::union);
        let extent = all.size() + tile.tileset.offset.as_dvec2().abs();
        Some((extent * (cell / size).max_element().max(1.0)).max_element() / cell.min_element())
    });
    reaches.fold(0.0, f64::max).ceil().min(MAX_REACH.into()) as i32
}

impl CellSource {
    pub fn new(map: &Map, project: Arc<Project>, pixel: DVec2, bodies: Arc<Bodies>) -> Self {
        let (rules, placed, reach) = (&project.rules.tiles, map.placed_layers(), reach_of_shapes(map));
        let tiles_speak =
            map.described_tiles().any(|tile| PartialTileFlags::of_tile(rules, Some(tile)).settled().is_terrain());
        let layers = placed.iter().zip(PartialTileFlags::of_layers(rules, &placed)).filter_map(|(placed, said)| {
            let hears_tiles = rules.uses_tile_flags(placed);
            let matters = (hears_tiles && tiles_speak) || said.settled().is_terrain();
            let grid = placed.layer.grid().filter(|_| matters && rules.spawn_property(&placed.layer.name).is_none())?;
            let offset = within_reach(placed.offset / pixel);
            let (shift, fraction) =
                (cell_at(offset) + placed.layer.first_cell(), offset - cell_rect(cell_at(offset)).min);
            let reading =
                Reading { said, hears_tiles, shift, fraction, reach: reach + i32::from(fraction != DVec2::ZERO) };
            Some(SourceLayer { grid: grid.clone(), reading, imprints: Mutex::default() })
        });
        let layers = layers.collect();
        Self { layers, map: Map { layers: Vec::new(), ..map.clone() }, project, pixel, bodies }
    }

    /// Whether `map` has the very tilesets, and the cell size, that this was made from.
    pub fn has_tiles_of(&self, map: &Map) -> bool {
        let identities = |map: &Map| -> Vec<_> {
            map.tilesets.iter().map(|slot| (slot.first_gid, Arc::as_ptr(&slot.tileset))).collect()
        };
        self.map.tile_size == map.tile_size && identities(&self.map) == identities(map)
    }

    /// The areas outside which its cells are those of `old`, or `None` if any may differ.
    pub fn changes_since(&self, old: &Self) -> Option<Vec<IRect>> {
        let reads_alike = old.has_tiles_of(&self.map)
            && self.project.rules.tiles == old.project.rules.tiles
            && self.layers.iter().map(|layer| &layer.reading).eq(old.layers.iter().map(|layer| &layer.reading));
        let painted = self.layers.iter().zip(&old.layers).flat_map(|(SourceLayer { grid, reading, .. }, before)| {
            grid.changed_chunks(&before.grid)
                .into_iter()
                .map(|area| area.translated(reading.shift).grown(reading.reach))
        });
        reads_alike.then(|| painted.chain(self.bodies.changes_since(&old.bodies)).collect())
    }

    /// Adds the tiles and collision objects that reach into a block.
    pub fn paint(&self, block: &mut CellBlock) {
        let area = block.area();
        for SourceLayer { grid, reading, imprints } in &self.layers {
            let mut imprints = imprints.lock().unwrap_or_else(PoisonError::into_inner);
            let near = area.translated(-reading.shift).grown(reading.reach);
            for (chunk_area, chunk) in grid.chunks_in(near) {
                let IRect { min, max } = chunk_area.intersection(near);
                for y in min.y..max.y {
                    let first = (y - chunk_area.min.y) * CHUNK_SIDE + min.x - chunk_area.min.x;
                    for (x, &gid) in (min.x..max.x).zip(&chunk[first as usize..]).filter(|(_, gid)| !gid.is_empty()) {
                        let cell = ivec2(x, y) + reading.shift;
                        match imprints.entry(gid).or_insert_with(|| self.imprint(gid, reading)) {
                            Imprint::Wall => block.add_wall(cell),
                            Imprint::Parts(parts) => parts.iter().for_each(|(at, part)| block.add(cell + at, part)),
                        }
                    }
                }
            }
        }
        let mut near = Vec::new();
        self.bodies.buckets.visit(area_of(area), |index| near.push(index as usize));
        near.sort_unstable();
        for index in near {
            self.bodies.list[index].visit_cells(area, DVec2::ZERO, |cell, part| block.add(cell, &part));
        }
    }

    #[cold]
    fn imprint(&self, gid: Gid, layer: &Reading) -> Imprint {
        let (around, mut parts) = (IRect::new(IVec2::ZERO, IVec2::ONE).grown(layer.reach), Vec::new());
        for body in self.bodies_of(gid, layer) {
            body.visit_cells(around, layer.fraction, |cell, part| parts.push((cell, part)));
        }
        if parts == [(IVec2::ZERO, Cell::wall())] { Imprint::Wall } else { Imprint::Parts(parts) }
    }

    /// A tile's shapes, or the whole cell if it has none, from the corner of its cell.
    fn bodies_of(&self, gid: Gid, layer: &Reading) -> Vec<Body> {
        let (rules, tile) = (&self.project.rules.tiles, self.map.tile(gid).filter(|_| layer.hears_tiles));
        let said = PartialTileFlags::of_tile(rules, tile);
        let meaning = said.on_layer(layer.said);
        if !meaning.is_terrain() {
            return Vec::new();
        }
        let mut bodies = Vec::new();
        if let Some((tile, shapes)) = tile.and_then(|tile| Some((tile, tile.tile()?.collision.as_ref()?))) {
            let size = tile.tileset.declared_size(tile.id).as_dvec2().max(DVec2::ONE);
            let (projection, cell) = (self.map.projection(), self.map.tile_size.as_dvec2());
            let placed = tile.in_cell(size, DVec2::Y * cell.y, &projection);
            for shape in shapes.objects().iter().filter(|shape| shape.shape != Shape::Point) {
                let outline = self.map.place(&projection, shape).outline(&shape.shape);
                let outline: Vec<_> = outline
                    .into_iter()
                    .map(|point| within_reach(placed.transform_point2(point / size) / self.pixel))
                    .collect();
                let own = PartialTileFlags::of_object(rules, &self.map, shape);
                bodies.push(Body::new(
                    &outline,
                    &shape.shape,
                    if own.settled().is_terrain() { own.on_layer(layer.said) } else { meaning },
                ));
            }
        }
        if bodies.is_empty() {
            bodies.push(Body::new(&Cell::AREA.corners(), &Shape::Rectangle, meaning));
        }
        bodies
    }
}
